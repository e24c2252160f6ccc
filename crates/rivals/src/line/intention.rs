//! A lap as somebody would drive it, and the nearest that a car can come to it on a track.

use hairpin_line::parts::{Limits, Path, Profile};
use hairpin_line::reference_margin;
use hairpin_track::{Series, Track};
use hairpin_vehicle::Car;

use super::persona::{SLACK, near};
use super::plan::Plan;

/// Where a line is too tight for the speed that is wanted, it may move further: by this factor in each of some rounds.
const WIDENING: f64 = 3.0;
const ROUNDS: usize = 4;
/// The share of the wanted speed that a line may lack before that.
const SHORTFALL: f64 = 0.002;
/// Car lengths over which such a change is spread.
const REACH: f64 = 9.0;
/// Seconds over which one lap's departure from the usual line is smooth, and the share of the lap that it may cost.
const SMOOTHING: f64 = 0.45;
const DETOUR: f64 = 0.004;

/// A lap, with a value for each of the track's stations.
#[derive(Clone, Debug, Default)]
pub struct Intention {
    /// Metres to the left of the centre line.
    pub offset: Vec<f64>,
    /// M/s.
    pub speed: Vec<f64>,
}

impl Intention {
    /// The lap that is a `share` of the way to another, or beyond it.
    pub(super) fn towards(&self, other: &Self, share: f64) -> Self {
        let blend = |(from, to): (&f64, &f64)| from + (to - from) * share;
        let speeds = self.speed.iter().zip(&other.speed).map(|pair| blend(pair).max(0.5 * pair.0));
        Self { offset: self.offset.iter().zip(&other.offset).map(blend).collect(), speed: speeds.collect() }
    }

    /// Seconds that it would take along a path.
    pub(super) fn time(&self, path: &Path) -> f64 {
        let speed = |index: usize| read(&self.speed, path, index as f64 + 0.5);
        path.places.iter().enumerate().map(|(index, place)| f64::from(place.length) / speed(index)).sum()
    }

    /// The plan along a path that takes the `time`, with its speeds scaled by at `most` this much.
    pub(super) fn plan(&self, path: &Path, limits: &Limits, time: f64, most: f64) -> Plan {
        let speeds: Vec<_> = (0..path.places.len()).map(|index| read(&self.speed, path, index as f64)).collect();
        let profile = |scale: f64| {
            Profile::capped(&path.places, path.closed, limits, |at| (scale * scale * speeds[at] * speeds[at]) as f32)
        };
        let first = (self.time(path) / time).min(most);
        let scale = (0..2).fold(first, |scale, _| (scale * profile(scale).time(&path.places) / time).min(most));
        Plan { path: path.clone(), profile: profile(scale) }
    }

    /// A smooth path that keeps to its line, except where that would be too tight for its speeds.
    pub(super) fn path(&self, track: &Track, car: &Car, limits: &Limits) -> Path {
        let mut slacks = vec![SLACK; self.offset.len()];
        let attempt = |slacks: &[f64]| near(track, car, |index| [self.offset[index], slacks[index]], limits);
        let mut path = attempt(&slacks);
        for _ in 0..ROUNDS {
            let short = self.shortfalls(&path, track, car, limits);
            if short.iter().all(|&share| share == 0.0) {
                break;
            }
            slacks.iter_mut().zip(short).for_each(|(slack, share)| *slack *= 1.0 + (WIDENING - 1.0) * share);
            path = attempt(&slacks);
        }
        path
    }

    /// The `usual` lap's path, moved as this one differs from it, as far as the edges and its speeds allow.
    pub(super) fn path_beside(&self, usual: &Self, base: &Path, track: &Track, car: &Car, limits: &Limits) -> Path {
        let (series, margin) = (Series { len: self.offset.len(), closed: base.closed }, reference_margin(car));
        let speed = self.speed.iter().sum::<f64>() / series.len as f64;
        let radius = (SMOOTHING * speed / track.step()).ceil() as usize;
        let moves: Vec<_> = self.offset.iter().zip(&usual.offset).map(|(ours, usual)| ours - usual).collect();
        let mut moves = series.blurred(&moves, radius);
        let offsets = super::persona::at_stations(track, base);
        // Each round takes off most of what lies beyond the margins, and keeps the rest smooth.
        for _ in 0..8 {
            let beyond = track.stations().iter().zip(&offsets).zip(&moves).map(|((at, offset), by)| {
                by - by.min((at.width_left - margin - offset).max(0.0)).max((margin - at.width_right - offset).min(0.0))
            });
            let beyond = series.blurred(&beyond.collect::<Vec<_>>(), radius);
            moves.iter_mut().zip(beyond).for_each(|(by, beyond)| *by -= 1.8 * beyond);
        }
        let moved = |moves: &[f64]| {
            Path::new(
                track,
                base.offset.iter().zip(0..).map(|(offset, index)| offset + read(moves, base, index.into())).collect(),
            )
        };
        let short = self.shortfalls(&moved(&moves), track, car, limits);
        moves.iter_mut().zip(short).for_each(|(by, share)| *by *= 1.0 - 0.7 * share);
        // What is left may still cost a fast car dear, as where a banking begins.
        let time = |path: &Path| self.plan(path, limits, self.time(path), 1.0).time();
        let affordable = (1.0 + DETOUR) * time(base);
        let mut paths = [1.0, 0.5, 0.25, 0.1]
            .into_iter()
            .map(|share| moved(&moves.iter().map(|by| share * by).collect::<Vec<_>>()));
        paths.find(|path| time(path) < affordable).unwrap_or_else(|| base.clone())
    }

    /// For each station, from 0 to 1, how near it is to a corner of the path that cannot be taken at this lap's speed.
    fn shortfalls(&self, path: &Path, track: &Track, car: &Car, limits: &Limits) -> Vec<f64> {
        let series = Series { len: self.speed.len(), closed: path.closed };
        let is_short = self.speed.iter().enumerate().map(|(index, &speed)| {
            let (place, speed) = (&path.places[index * path.places.len() / series.len], (1.0 - SHORTFALL) * speed);
            f64::from(limits.usage(place, (speed * speed) as f32) * limits.steering_cost(place.curvature) > 1.0)
        });
        let radius = (REACH * f64::from(car.length) / track.step()) as usize;
        let is_near =
            series.averaged(&is_short.collect::<Vec<_>>(), radius).into_iter().map(|share| f64::from(share > 1e-6));
        series.blurred(&is_near.collect::<Vec<_>>(), radius / 3).into_iter().map(|share| share.max(0.0)).collect()
    }
}

/// The stations' values at a place on a path, counted in its points.
fn read(values: &[f64], path: &Path, place: f64) -> f64 {
    let ends = usize::from(!path.closed);
    let place = place * (values.len() - ends) as f64 / (path.places.len() - ends) as f64;
    let series = Series { len: values.len(), closed: path.closed };
    let [from, to] = [0, 1].map(|by| values[series.shifted(place as usize, by)]);
    from + (to - from) * place.fract()
}
