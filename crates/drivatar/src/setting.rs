//! One driver and car on one circuit: the lap that physics gives, and what the network sees of each cell.
//!
//! The inputs are shares of their limits, some seconds ahead and behind, so they mean the same for a kart on a kart
//! track as for a formula car at Monza.

use hairpin_line::parts::{Limits, Place};
use hairpin_vehicle::{Car, GRAVITY};

use crate::cells::{BRAKE, CHANNELS, Cells, LINE, SPEED, THROTTLE, interpolate, mean};
use crate::circuit::Circuit;
use crate::commitment::{Commitment, Pass};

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
    /// The log of the time of the car's fastest lap of the spine.
    pub best_time: f64,
    /// The lap that physics gives for the driver's commitment.
    pub reference: Vec<f64>,
    /// How much each of a lap's values tends to vary, up to about 1. Speed varies more in corners, for one.
    pub shape: Vec<f64>,
    pub even: Vec<[f64; EVEN]>,
    pub odd: Vec<[f64; ODD]>,
    /// The size of a metre of line here, which is less on a narrow track.
    pub metre: f64,
}

impl Setting {
    pub fn new(circuit: &Circuit, car: &Car, commitment: &Commitment) -> Self {
        let (cells, track, limits) = (circuit.cells, &circuit.track, Limits::of(car));
        let metre = mean(track.stations().iter().map(|at| at.width_left + at.width_right)) / 12.0;
        let room = cells.averages(|s| (track.at(s).width_right - track.at(s).width_left) / (10.0 * metre));
        let ((best, best_turn), (reference, turn)) =
            (lap(circuit, car, &limits, &Commitment::FULL), lap(circuit, car, &limits, commitment));
        let [log_speed, throttle, brake] = [SPEED, THROTTLE, BRAKE].map(|channel| cells.channel(&reference, channel));

        let clock = Clock::new(cells, &reference);
        let usage: Vec<_> = turn.iter().map(|turn| turn.abs()).collect();
        let (usual, blur) = (mean(log_speed.iter().copied()), |values: &[f64], seconds| clock.blurred(values, seconds));
        let (turning, braking, lifting) = (blur(&usage, 0.5), blur(brake, 0.5), blur(throttle, 0.6));
        let (after_turn, swing, side) = (blur(&usage, 1.5), blur(&turn, 0.5), blur(&room, 0.3));
        let top = libm::log(limits.top_speed().into());
        let even = (0..cells.count).map(|cell| {
            let at = |values: &[f64], seconds| clock.at(values, cell, seconds);
            let gain = |seconds: f64| (at(log_speed, seconds) - log_speed[cell]) * 3.0 / seconds.abs().sqrt();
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
                at(brake, 0.3),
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
        let (even, odd) = (even.collect(), odd.collect());
        Self {
            cells,
            shape: shape(cells, &best, &best_turn, metre),
            best_time: cells.log_time(&best),
            reference,
            even,
            odd,
            metre,
        }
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

/// The lap that physics gives for a commitment, and the signed share of its cornering that each cell takes.
fn lap(circuit: &Circuit, car: &Car, limits: &Limits, commitment: &Commitment) -> (Vec<f64>, Vec<f64>) {
    let pass = commitment.pass(circuit, limits);
    let demands: Vec<_> = (0..pass.squares.len()).map(|point| demand(car, limits, &pass, point)).collect();
    let [throttle, brake, turn] = [0, 1, 2].map(|part| pass.averages(circuit, |point| demands[point][part]));
    let line = circuit.cells.averages(|s| commitment.middling * circuit.middle(s));
    ([line, pass.log_speeds(circuit), throttle, brake].concat(), turn)
}

/// The shares of the car's throttle and brakes that a pass takes at one point, and of the driver's cornering.
fn demand(car: &Car, limits: &Limits, pass: &Pass, point: usize) -> [f64; 3] {
    let (place, squares) = (&pass.path.places[point], &pass.squares);
    let (squared, next) = (squares[point], *squares.get(point + 1).unwrap_or(&squares[0]));
    let acceleration = if place.length > 0.0 { 0.5 * (next - squared) / place.length } else { 0.0 };
    let coasting = -(car.drag_factor() / car.mass * squared + car.rolling_resistance * GRAVITY + place.climb);
    let [most, least] = limits.accelerations(&Place { curvature: 0.0, lateral: [0.0; 2], ..*place }, squared);
    let share = |full: f32| ((acceleration - coasting) * full.signum() / full.abs().max(1e-3)).clamp(0.0, 1.0);
    let turn = pass.limits.usage(place, squared).min(1.0).copysign(place.curvature);
    [share((most - coasting).max(0.0)), share((least - coasting).min(-1e-3)), turn].map(f64::from)
}

/// [`Setting::shape`], from the car's `best` lap and the `turn` in that, so that it is the same for every driver.
fn shape(cells: Cells, best: &[f64], turn: &[f64], metre: f64) -> Vec<f64> {
    let (clock, usage) = (Clock::new(cells, best), turn.iter().map(|turn| turn.abs()).collect::<Vec<_>>());
    let (turning, braking) = (clock.blurred(&usage, 0.5), clock.blurred(cells.channel(best, BRAKE), 0.5));
    let lifting = clock.blurred(cells.channel(best, THROTTLE), 0.6);
    let from = |least: f64, value: &dyn Fn(usize) -> f64| {
        (0..cells.count).map(|cell| least + (1.0 - least) * value(cell).min(1.0)).collect()
    };
    let shape: [Vec<f64>; CHANNELS] = [
        vec![metre; cells.count],
        from(0.35, &|cell| turning[cell] + 2.0 * braking[cell]),
        from(0.2, &|cell| 3.0 * (1.0 - lifting[cell]).min(lifting[cell] + 0.1) + 0.7 * turning[cell]),
        from(0.08, &|cell| 3.0 * braking[cell] + 0.15 * turning[cell]),
    ];
    shape.concat()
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
