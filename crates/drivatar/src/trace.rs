//! A lap in a circuit's cells.
//!
//! Positions say where a lap is, but may jitter along the road; speed says smoothly how far it has come, but drifts.
//! So a sample's `s` is its distance by speed, corrected by the blurred difference from its position's. The more the
//! positions jitter, the wider the blur.

use hairpin_telemetry::Lap;
use hairpin_track::{Series, Track};

use crate::cells::{BRAKE, CHANNELS, Cells, LINE, SPEED, THROTTLE, difference, interpolate, mean, quantile, square};
use crate::circuit::{Circuit, Placement};
use crate::setting::Setting;

/// The most samples that are projected on to the spine.
const PROJECTED: usize = 2400;
/// Metres of blur for each square metre of jitter.
const BLUR: f64 = 600.0;
/// A speed is taken to be at least this share of the lap's mean, so that a stop has a log.
const SLOWEST: f64 = 0.03;
/// The most that a mended lap falls under its usual share of the car's speed, as a log.
const MISTAKE: f64 = 0.2;

#[derive(Clone, Debug)]
pub struct Trace {
    /// A pedal that was not recorded is all zeros.
    pub values: Vec<f64>,
    pub has: [bool; CHANNELS],
    /// Where it begins.
    pub start: f64,
    /// The metres by which its positions get furthest ahead of its speeds within a short way, and where.
    pub leap: [f64; 2],
}

impl Trace {
    pub fn new(lap: &Lap, circuit: &Circuit, placement: &Placement) -> Self {
        let (samples, cells) = (lap.samples(), circuit.cells);
        let (mut driven, stride) = (lap.distances(), samples.time.len().div_ceil(PROJECTED));
        let total = lap.length().max(1e-6);
        driven.iter_mut().for_each(|metres| *metres *= cells.length / total);
        let some: Vec<_> = driven.iter().copied().step_by(stride).collect();
        let positions = samples.xy.iter().step_by(stride).map(|&xy| placement.apply(xy));
        let (leads, offsets) = follow(circuit, positions, &some, placement.start);

        let fine = Cells { count: 4 * cells.count, closed: false, ..cells };
        let on_fine =
            |xs: &[f64], ys: &[f64]| (0..fine.count).map(|at| interpolate(xs, ys, fine.middle(at))).collect::<Vec<_>>();
        let (leads, speeds) = (on_fine(&some, &leads), on_fine(&driven, &samples.speed));
        let smooth = steadied(&leads, &speeds, fine);
        let mut reached = f64::MIN;
        let along = driven.iter().map(|&metres| {
            reached = reached.max(metres + fine.at(&smooth, metres));
            reached
        });
        let along: Vec<_> = along.collect();
        let sparse: Vec<_> = along.iter().copied().step_by(stride).collect();

        let lapped = |s: f64| if cells.closed { along[0] + (s - along[0]).rem_euclid(cells.length) } else { s };
        let channel = |xs: &[f64], ys: &[f64]| cells.averages(|s| interpolate(xs, ys, lapped(s)));
        let pedal = |ys: &Option<Vec<f64>>| ys.as_ref().map_or(vec![0.0; cells.count], |ys| channel(&along, ys));
        let least = (SLOWEST * total / lap.duration()).max(1e-3);
        let mut channels = [const { Vec::new() }; CHANNELS];
        channels[LINE] = channel(&sparse, &offsets);
        channels[SPEED] =
            channel(&along, &samples.speed).into_iter().map(|speed| libm::log(speed.max(least))).collect();
        (channels[THROTTLE], channels[BRAKE]) = (pedal(&samples.throttle), pedal(&samples.brake));
        let has = [true, true, samples.throttle.is_some(), samples.brake.is_some()];
        let [leap, at] = leap(&leads, fine);
        let leap = [leap, (at + along[0]).rem_euclid(cells.length)];
        Self { values: channels.concat(), has, start: along[0], leap }
    }

    /// Makes a flying lap of one from a standing start: from the speed that it ends with to its first peak.
    pub fn fly(&mut self, cells: Cells) {
        let (first, speeds) = ((self.start / cells.step()).floor() as isize, &mut self.values[SPEED * cells.count..]);
        let cell = |by: usize| cells.series().shifted(0, first + by as isize);
        let peak = (2..cells.count / 4).find(|&by| speeds[cell(by + 2)] < speeds[cell(by)]).unwrap_or(cells.count / 4);
        let [from, to] = [cell(cells.count - 3), cell(peak)].map(|cell| speeds[cell]);
        for by in (0..peak).chain(cells.count - 2..cells.count) {
            let share = if by < peak { by as f64 / peak as f64 } else { 0.0 };
            speeds[cell(by)] = speeds[cell(by)].max(from + (to - from) * share);
        }
    }

    /// Takes the mistakes out of a lap. Its line is kept to the road, and its speed near its usual share of the car's.
    pub fn mend(&mut self, track: &Track, setting: &Setting) {
        let (cells, reference) = (setting.cells, setting.cells.channel(&setting.reference, SPEED));
        let usual = quantile(difference(cells.channel(&self.values, SPEED), reference), 0.5).min(0.0);
        for (cell, reference) in reference.iter().enumerate() {
            let (at, [line, speed]) =
                (track.at(cells.middle(cell)), [LINE, SPEED].map(|part| cells.span(part).start + cell));
            self.values[line] = self.values[line].clamp(-0.8 * at.width_right, 0.8 * at.width_left);
            self.values[speed] = self.values[speed].clamp(reference + usual - MISTAKE, *reference);
        }
    }
}

/// For each position, its `s` less the distance `driven`, and its offset.
fn follow(
    circuit: &Circuit,
    positions: impl Iterator<Item = [f64; 2]>,
    driven: &[f64],
    start: f64,
) -> (Vec<f64>, Vec<f64>) {
    let (track, mut lead) = (&circuit.track, start);
    let places = positions.zip(driven).map(|(xy, driven)| {
        let mut place = track.project_near(xy, driven + lead);
        if place.1.abs() > circuit.tolerance() {
            // It may have crossed to another part of the circuit.
            place = Some(track.project(xy)).filter(|other| other.1.abs() < 0.5 * place.1.abs()).unwrap_or(place);
        }
        lead += short_way(track, place.0 - driven - lead);
        (lead, place.1)
    });
    places.unzip()
}

/// A difference in `s`, the short way round.
pub fn short_way(track: &Track, metres: f64) -> f64 {
    if track.is_closed() { metres - track.length() * (metres / track.length()).round() } else { metres }
}

/// The leads, blurred as their jitter calls for. An error in timing moves a slow car least, so slow parts count most.
fn steadied(leads: &[f64], speeds: &[f64], fine: Cells) -> Vec<f64> {
    let (near, usual) = (fine.series().blurred(leads, 3), mean(speeds.iter().copied()).max(1e-3));
    let jitter = 1.5 * quantile(leads.iter().zip(&near).map(|(lead, near)| (lead - near).abs()), 0.5);
    let radius = ((BLUR * square(jitter) / fine.step()) as usize).clamp(2, fine.count / 4);
    let weights: Vec<_> = speeds.iter().map(|speed| 1.0 / square(speed.max(0.3 * usual))).collect();
    let weighted: Vec<_> = leads.iter().zip(&weights).map(|(lead, weight)| lead * weight).collect();
    // A lap ends with about the lead that it began with, and a stage's ends would otherwise count many times over.
    let series = Series { len: fine.count, closed: radius > 8 };
    let [sums, weights] = [weighted, weights].map(|values| series.blurred(&values, radius));
    sums.into_iter().zip(weights).map(|(sum, weight)| sum / weight).collect()
}

/// The most that the lead grows, and stays grown, over a fortieth of the lap; and the distance driven there.
fn leap(leads: &[f64], fine: Cells) -> [f64; 2] {
    let blocks: Vec<_> = leads.chunks(fine.count / 80).map(|block| quantile(block.iter().copied(), 0.5)).collect();
    let leaps = blocks.windows(3).zip(1..).map(|(three, at)| [three[2] - three[0], fine.length * f64::from(at) / 80.0]);
    leaps.max_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or_default()
}
