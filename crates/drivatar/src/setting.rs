//! One car on one circuit: its reference lap, and what the network sees of each cell.
//!
//! The inputs are shares of the car's limits, some seconds ahead and behind, so they mean the same for a kart on a kart
//! track as for a formula car at Monza.

use hairpin_line::parts::{Limits, Path, Place, Profile};
use hairpin_vehicle::{Car, GRAVITY};

use crate::cells::{CHANNELS, Cells, LINE, interpolate, mean};
use crate::circuit::Circuit;

/// How many inputs are the same in a mirror, and how many change sign.
pub const EVEN: usize = 20;
pub const ODD: usize = 10;

/// What is expected before any lap is seen, in each channel and in units of [`Setting::shape`]: the spread from lap to
/// lap, and the network's error.
pub const LAP_SPREAD: [f64; CHANNELS] = [0.6, 0.03, 0.2, 0.2];
pub const MISFIT: [f64; CHANNELS] = [1.0, 0.06, 0.3, 0.3];

#[derive(Debug)]
pub struct Setting {
    pub cells: Cells,
    /// The car's fastest lap of the spine.
    pub reference: Vec<f64>,
    /// How much each of a lap's values tends to vary, up to about 1. Speed varies more in corners, for one.
    pub shape: Vec<f64>,
    pub even: Vec<[f64; EVEN]>,
    pub odd: Vec<[f64; ODD]>,
    /// The size of a metre of line here, which is less on a narrow track.
    pub metre: f64,
}

impl Setting {
    pub fn new(circuit: &Circuit, car: &Car) -> Self {
        let (cells, track, limits) = (circuit.cells, &circuit.track, Limits::of(car));
        let places = spine(circuit).places;
        let squares = Profile::new(&places, cells.closed, &limits).reached;
        let demands: Vec<_> = (0..places.len()).map(|index| demand(car, &limits, &places, &squares, index)).collect();
        let [throttle, brake, turn] = [0, 1, 2].map(|part| cells.averages(|s| demands[station(circuit, s)][part]));
        let log_speed = log_speeds(circuit, &squares);
        let metre = mean(track.stations().iter().map(|at| at.width_left + at.width_right)) / 12.0;
        let room = cells.averages(|s| (track.at(s).width_right - track.at(s).width_left) / (10.0 * metre));
        let reference = [vec![0.0; cells.count], log_speed.clone(), throttle.clone(), brake.clone()].concat();

        let clock = Clock::new(cells, &reference);
        let usage: Vec<_> = turn.iter().map(|turn| turn.abs()).collect();
        let (usual, blur) = (mean(log_speed.iter().copied()), |values: &[f64], seconds| clock.blurred(values, seconds));
        let (turning, braking, lifting) = (blur(&usage, 0.5), blur(&brake, 0.5), blur(&throttle, 0.6));
        let (after_turn, swing, side) = (blur(&usage, 1.5), blur(&turn, 0.5), blur(&room, 0.3));
        let top = libm::log(limits.top_speed().into());
        let even = (0..cells.count).map(|cell| {
            let at = |values: &[f64], seconds| clock.at(values, cell, seconds);
            let gain = |seconds: f64| (at(&log_speed, seconds) - log_speed[cell]) * 3.0 / seconds.abs().sqrt();
            [
                throttle[cell] - 0.6,
                brake[cell],
                usage[cell] - 0.5,
                (log_speed[cell] - top + 0.5).max(-1.5),
                gain(-4.0),
                gain(-1.2),
                gain(-0.4),
                gain(0.4),
                gain(1.2),
                gain(3.0),
                at(&brake, 0.3),
                at(&braking, 0.8),
                braking[cell],
                at(&braking, -0.8),
                lifting[cell] - 0.6,
                at(&turning, 1.0) - 0.5,
                turning[cell] - 0.5,
                at(&turning, -1.0) - 0.5,
                at(&after_turn, -2.5) - 0.5,
                turning[cell] * (log_speed[cell] - usual).max(-1.5),
            ]
            .map(|input| input.clamp(-2.0, 2.0))
        });
        let odd = (0..cells.count).map(|cell| {
            let at = |values: &[f64], seconds| clock.at(values, cell, seconds);
            let slope = |values: &[f64], by: isize| {
                values[cells.series().shifted(cell, by)] - values[cells.series().shifted(cell, -by)]
            };
            [
                side[cell],
                swing[cell],
                slope(&side, 1) * 40.0 * metre / cells.step(),
                at(&side, 1.0) - at(&side, -1.0),
                at(&side, 1.0) + at(&side, -1.0) - 2.0 * side[cell],
                at(&swing, -2.0),
                at(&swing, -0.8),
                at(&swing, 0.8),
                at(&swing, 2.0),
                at(&side, 2.5) + at(&side, -2.5),
            ]
            .map(|input| input.clamp(-2.0, 2.0))
        });
        let shape = |value: &dyn Fn(usize) -> f64, least: f64| {
            (0..cells.count).map(|cell| least + (1.0 - least) * value(cell).min(1.0)).collect()
        };
        let shape: [Vec<f64>; CHANNELS] = [
            vec![metre; cells.count],
            shape(&|cell| turning[cell] + 2.0 * braking[cell], 0.35),
            shape(&|cell| 3.0 * (1.0 - lifting[cell]).min(lifting[cell] + 0.1) + 0.7 * turning[cell], 0.2),
            shape(&|cell| 3.0 * braking[cell] + 0.15 * turning[cell], 0.08),
        ];
        Self { cells, reference, shape: shape.concat(), even: even.collect(), odd: odd.collect(), metre }
    }

    /// The unit of a channel's values in the network.
    pub fn unit(&self, channel: usize) -> f64 {
        if channel == LINE { self.metre } else { 1.0 }
    }

    /// Each channel's root mean square of some `errors`, in units of the shape.
    pub fn sizes(&self, errors: &[f64]) -> [f64; CHANNELS] {
        let ratios: Vec<_> = errors.iter().zip(&self.shape).map(|(error, shape)| error / shape).collect();
        std::array::from_fn(|channel| {
            mean(self.cells.channel(&ratios, channel).iter().map(|ratio| ratio * ratio)).sqrt()
        })
    }

    /// The shape, with each channel at a size.
    pub fn sized(&self, sizes: [f64; CHANNELS]) -> Vec<f64> {
        self.shape.iter().enumerate().map(|(index, shape)| shape * sizes[index / self.cells.count]).collect()
    }
}

pub fn spine(circuit: &Circuit) -> Path {
    Path::new(&circuit.track, vec![0.0; circuit.track.stations().len()])
}

/// The log of the speed in each cell, given its square at each station.
pub fn log_speeds(circuit: &Circuit, squares: &[f32]) -> Vec<f64> {
    let speeds = circuit.cells.averages(|s| f64::from(squares[station(circuit, s)]).sqrt());
    speeds.into_iter().map(|speed| libm::log(speed.max(0.1))).collect()
}

fn station(circuit: &Circuit, s: f64) -> usize {
    ((s / circuit.track.step()).round() as usize).min(circuit.track.stations().len() - 1)
}

/// The shares of the throttle, the brakes and the cornering that a lap takes at one place. The last is signed.
fn demand(car: &Car, limits: &Limits, places: &[Place], squares: &[f32], index: usize) -> [f64; 3] {
    let (place, squared, next) = (&places[index], squares[index], squares[(index + 1).min(squares.len() - 1)]);
    let acceleration = 0.5 * (next - squared) / place.length.max(1e-3);
    let coasting = -(car.drag_factor() / car.mass * squared + car.rolling_resistance * GRAVITY + place.climb);
    let [most, least] = limits.accelerations(&Place { curvature: 0.0, lateral: [0.0; 2], ..*place }, squared);
    let share = |full: f32| ((acceleration - coasting) * full.signum() / full.abs().max(1e-3)).clamp(0.0, 1.0);
    let turn = limits.usage(place, squared).min(1.0).copysign(place.curvature);
    [share((most - coasting).max(0.0)), share((least - coasting).min(-1e-3)), turn].map(f64::from)
}

/// When a lap reaches each cell.
struct Clock {
    cells: Cells,
    times: Vec<f64>,
    total: f64,
}

impl Clock {
    fn new(cells: Cells, lap: &[f64]) -> Self {
        let mut total = 0.0;
        let middle = |seconds: f64| {
            total += seconds;
            total - 0.5 * seconds
        };
        let times = cells.seconds(lap).into_iter().map(middle).collect();
        Self { cells, times, total }
    }

    /// A value some seconds after a cell.
    fn at(&self, values: &[f64], cell: usize, seconds: f64) -> f64 {
        let time = self.times[cell] + seconds;
        interpolate(&self.times, values, if self.cells.closed { time.rem_euclid(self.total) } else { time })
    }

    /// Values averaged over about so many seconds either way.
    fn blurred(&self, values: &[f64], seconds: f64) -> Vec<f64> {
        const WEIGHTS: [f64; 7] = [1.0, 2.0, 3.0, 4.0, 3.0, 2.0, 1.0];
        let part =
            |cell, (weight, step): (&f64, i32)| weight / 16.0 * self.at(values, cell, 0.6 * seconds * f64::from(step));
        (0..values.len()).map(|cell| WEIGHTS.iter().zip(-3..).map(|pair| part(cell, pair)).sum()).collect()
    }
}
