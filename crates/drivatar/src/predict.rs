//! A Drivatar's lap of any track, in that track's own terms.

use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_line::RacingLine;
use hairpin_rivals::{Intention, LineDriver};
use hairpin_track::{Series, Track};
use hairpin_vehicle::Car;

use crate::Drivatar;
use crate::belief::Belief;
use crate::cells::{BRAKE, Cells, LINE, SPEED, THROTTLE, add, difference, interpolate, within};
use crate::circuit::{Circuit, Outline, Placement, place};
use crate::drivatar::Visit;
use crate::trace::short_way;

/// Laps that are drawn for a driver to blend. Half are the others' opposites, so that their mean is the usual lap.
const PLANS: usize = 8;
/// Cars whose laps are within this share are driven at the same speeds, as far as they can be.
const LIKE_CAR: f64 = 0.05;
/// Two surveys of one circuit differ by metres. Over this share of a lap, such a difference is not the driver's.
const SURVEY_ERROR: f64 = 0.025;
/// The slowest and fastest that is ever predicted, in m/s.
const SPEEDS: [f64; 2] = [0.5, 150.0];

/// A driver's next lap, with a value for each of the track's stations.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prediction {
    /// Metres along the centre line.
    pub s: Vec<f64>,
    /// Metres east and north.
    pub xy: Vec<[f64; 2]>,
    /// Metres to the left of the centre line.
    pub offset: Vec<f64>,
    /// Its standard deviation: the driver's own from lap to lap, and the model's doubt.
    pub offset_std: Vec<f64>,
    /// M/s.
    pub speed: Vec<f64>,
    /// Likewise.
    pub speed_std: Vec<f64>,
    /// From 0 to 1.
    pub throttle: Vec<f64>,
    /// From 0 to 1.
    pub brake: Vec<f64>,
    /// Seconds.
    pub lap_time: f64,
}

/// A belief about a circuit, laid on a track.
struct Forecast {
    belief: Belief,
    cells: Cells,
    /// At each of the track's stations, the circuit's `s` and the offset of the mean line.
    along: Vec<f64>,
    offset: Vec<f64>,
    /// -1 if the track is the circuit in a mirror, or else 1.
    side: f64,
}

impl Drivatar {
    /// Its next lap of a track, in its own car or another.
    pub fn predict(&self, track: &Track, car: Option<&Car>) -> Result<Prediction> {
        let forecast = self.forecast(track, car.unwrap_or(&self.car))?;
        let (mean, deviations) = (&forecast.belief.mean, forecast.belief.deviations());
        let Intention { offset, speed } = forecast.intention(&vec![0.0; mean.len()]);
        let offset: Vec<_> = offset
            .iter()
            .zip(track.stations())
            .map(|(offset, at)| offset.clamp(-at.width_right, at.width_left))
            .collect();
        let s: Vec<_> = (0..offset.len()).map(|index| index as f64 * track.step()).collect();
        let xy: Vec<_> =
            s.iter().zip(&offset).map(|(&s, &offset)| track.point(s, offset)).map(|[x, y, _]| [x, y]).collect();
        let read = |lap, channel, range| {
            forecast.read(lap, channel).into_iter().map(|value| within(value, range)).collect::<Vec<_>>()
        };
        let shares = read(&deviations, SPEED, [1e-4, 2.0]);
        Ok(Prediction {
            offset_std: read(&deviations, LINE, [1e-3, 100.0]),
            speed_std: shares.iter().zip(&speed).map(|(share, speed)| share * speed).collect(),
            throttle: read(mean, THROTTLE, [0.0, 1.0]),
            brake: read(mean, BRAKE, [0.0, 1.0]),
            lap_time: seconds(&xy, &speed, track.is_closed()).iter().sum(),
            s,
            xy,
            offset,
            speed,
        })
    }

    /// It, at the wheel of a car whose racing line on a track is `reference`.
    #[doc(hidden)]
    pub fn driver(&self, track: &Track, car: &Car, reference: &RacingLine) -> Result<LineDriver> {
        let (forecast, mut random) = (self.forecast(track, car)?, Stream::new(0).named("plans"));
        let (cells, belief) = (forecast.cells, &forecast.belief);
        let mut laps = Vec::new();
        for _ in 0..PLANS / 2 {
            let error = belief.laps.draw(cells, libm::exp(cells.log_time(&belief.mean)), &mut random);
            laps.extend(
                [1.0, -1.0].map(|sign| forecast.intention(&error.iter().map(|value| sign * value).collect::<Vec<_>>())),
            );
        }
        LineDriver::imitating(track, car, reference, &forecast.intention(&vec![0.0; belief.mean.len()]), &laps)
    }

    /// The circuit that it has driven which a track is, and where that lies on the track.
    pub(crate) fn visit_of(&self, track: &Track) -> Result<Option<(&Visit, Placement)>> {
        if let Some(visit) = self.visits.iter().find(|visit| visit.circuit.track.fingerprint() == track.fingerprint()) {
            return Ok(Some((visit, Placement::as_it_is(0.0))));
        }
        let is_near = |visit: &&Visit| (visit.circuit.cells.length / track.length() - 1.0).abs() < 0.15;
        for visit in self.visits.iter().rev().filter(is_near) {
            if let Some(placement) = place(&Outline::of_spine(&visit.circuit.track), &*self.ground(track)?, true) {
                return Ok(Some((visit, placement)));
            }
        }
        Ok(None)
    }

    fn forecast(&self, track: &Track, car: &Car) -> Result<Forecast> {
        let by_style = || {
            let circuit = if *car == self.car { self.ground(track)? } else { Circuit::of(track, car)?.into() };
            Ok(Forecast::new(
                self.belief_unseen(&self.setting(&circuit, car)),
                &circuit,
                &Placement::as_it_is(0.0),
                track,
            ))
        };
        let Some((visit, placement)) = self.visit_of(track)? else { return by_style() };
        let mut forecast = Forecast::new(self.belief_in(visit, car), &visit.circuit, &placement, track);
        if !placement.is_identity() {
            let (styled, series) =
                (by_style()?.offset, Series { len: forecast.offset.len(), closed: track.is_closed() });
            let error =
                series.blurred(&difference(&forecast.offset, &styled), (SURVEY_ERROR * series.len as f64) as usize);
            add(&mut forecast.offset, &error, -1.0);
        }
        Ok(forecast)
    }

    /// On a circuit that it has driven, in any car. In an unlike one it keeps how it departs from its style.
    fn belief_in(&self, visit: &Visit, car: &Car) -> Belief {
        let (mut belief, cells) = (self.belief_on(visit), visit.circuit.cells);
        if *car != self.car {
            let setting = self.setting(&visit.circuit, car);
            if (setting.best_time - visit.setting.best_time).abs() > LIKE_CAR {
                let change = difference(&self.style(&setting), &self.style(&visit.setting));
                add(&mut belief.mean[SPEED * cells.count..], &change[SPEED * cells.count..], 1.0);
            }
        }
        belief
    }
}

impl Forecast {
    fn new(belief: Belief, circuit: &Circuit, placement: &Placement, track: &Track) -> Self {
        let (cells, spine, length) = (circuit.cells, &circuit.track, track.length());
        let (mut reached, mut lists) = (placement.start * length / cells.length, [const { Vec::new() }; 3]);
        // A circuit's first station is taken again at the end.
        for s in (0..spine.stations().len() + usize::from(cells.closed)).map(|index| index as f64 * spine.step()) {
            let [x, y, _] = spine.point(s, cells.at(cells.channel(&belief.mean, LINE), s));
            let (there, offset) = track.project_near(placement.apply([x, y]), reached);
            let advance = short_way(track, there - reached);
            reached += if s == 0.0 { advance } else { advance.max(0.0) };
            lists.iter_mut().zip([reached, s, offset]).for_each(|(list, value)| list.push(value));
        }
        let [theirs, ours, offsets] = lists;
        let lapped = |s: f64| if cells.closed { theirs[0] + (s - theirs[0]).rem_euclid(length) } else { s };
        let at_stations = |values: &[f64]| {
            (0..track.stations().len())
                .map(|index| interpolate(&theirs, values, lapped(index as f64 * track.step())))
                .collect()
        };
        Self { belief, cells, along: at_stations(&ours), offset: at_stations(&offsets), side: placement.side() }
    }

    /// One channel of a lap, at the track's stations.
    fn read(&self, lap: &[f64], channel: usize) -> Vec<f64> {
        self.along.iter().map(|&s| self.cells.at(self.cells.channel(lap, channel), s)).collect()
    }

    /// The lap that differs from the mean by an `error`.
    fn intention(&self, error: &[f64]) -> Intention {
        let (mut offset, mut speed) = (self.offset.clone(), self.read(&self.belief.mean, SPEED));
        add(&mut offset, &self.read(error, LINE), self.side);
        add(&mut speed, &self.read(error, SPEED), 1.0);
        let speed = speed.into_iter().map(|log| within(libm::exp(log), SPEEDS)).collect();
        Intention { offset: offset.into_iter().map(|metres| within(metres, [-1e3, 1e3])).collect(), speed }
    }
}

/// Seconds from each point of a lap to the next.
pub fn seconds(xy: &[[f64; 2]], speed: &[f64], closed: bool) -> Vec<f64> {
    let link = |from: usize| {
        let to = Series { len: xy.len(), closed }.shifted(from, 1);
        libm::hypot(xy[to][0] - xy[from][0], xy[to][1] - xy[from][1]) / speed[from].midpoint(speed[to])
    };
    (0..xy.len()).map(link).collect()
}
