//! From a person's keys, stick or wheel to a car's controls.
//!
//! A key is all or nothing, and full lock at speed is many times what the tyres can use. So a key or a stick asks for a
//! share of the tightest turn that the car can hold, and these hands find the angle for that, and catch a slide. They
//! work only the controls: the car is the same as everyone's. A wheel goes to the car as it is.

use hairpin_line::parts::Limits;
use hairpin_race::CarState;
use hairpin_vehicle::{Car, GRAVITY, TICK, Tyre};
use serde::Deserialize;

/// Seconds that a held key takes to turn in fully, and that a released one takes to straighten.
const TURNING_S: [f32; 2] = [0.3, 0.12];
/// Likewise for a pedal to go down, and to come up.
const PRESSING_S: [f32; 2] = [0.15, 0.05];
/// Seconds of brake at rest after which it drives backwards.
const REVERSING_S: f32 = 0.4;
/// The steering that is added for a shortfall in yaw, as a share of what would make it up with no slip.
const YAW_GAIN: f32 = 1.5;
/// A pedal is eased from this share of the slip at which a tyre's grip peaks, to all but nothing at that.
const EASING: [f32; 2] = [0.7, 1.3];

/// What a person is doing with the controls.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Input {
    pub device: Device,
    /// From -1, right, to 1, left.
    pub steer: f32,
    pub throttle: f32,
    pub brake: f32,
    pub item: bool,
    pub trick: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Device {
    #[default]
    Keys,
    Pad,
    Wheel,
}

pub struct Hands {
    car: Car,
    limits: Limits,
    /// The share of the tightest turn that is asked for, and the two pedals.
    turn: f32,
    pedals: [f32; 2],
    /// Seconds for which the brake has been held since the car came to rest.
    stopped_s: f32,
}

impl Hands {
    pub fn new(car: &Car) -> Self {
        Self { car: car.clone(), limits: Limits::of(car), turn: 0.0, pedals: [0.0; 2], stopped_s: 0.0 }
    }

    /// One tick's action: steer, pedal, reverse, item and trick.
    pub fn act(&mut self, input: &Input, state: &CarState) -> [f32; 5] {
        let (steer, wanted) = (input.steer.clamp(-1.0, 1.0), [input.throttle, input.brake].map(|x| x.clamp(0.0, 1.0)));
        if input.device == Device::Keys {
            let is_turning_in = steer * self.turn >= 0.0 && steer != 0.0;
            self.turn = towards(self.turn, steer, TURNING_S[usize::from(!is_turning_in)]);
            for (pedal, wanted) in self.pedals.iter_mut().zip(wanted) {
                *pedal = towards(*pedal, wanted, PRESSING_S[usize::from(wanted < *pedal)]);
            }
        } else {
            (self.turn, self.pedals) = (steer, wanted);
        }

        let (sin, cos) = libm::sincosf(state.heading);
        let ([east, north, _], [throttle, brake]) = (state.velocity, self.pedals);
        let velocity = [east * cos + north * sin, north * cos - east * sin];
        let is_stopped = velocity[0] < 0.1 * self.car.length && wanted[1] > wanted[0].max(0.2);
        self.stopped_s = if is_stopped { self.stopped_s + TICK } else { 0.0 };
        let is_reversing = self.stopped_s > REVERSING_S;
        let pedal = if is_reversing { brake } else { throttle * (1.0 - brake) - brake };
        let [steer, pedal] = match input.device {
            Device::Wheel => [steer, pedal],
            _ if velocity[0] < self.car.length => [self.turn, pedal],
            _ => [self.angle(velocity, state.yaw_rate) / self.car.steering_lock, pedal * self.ease(state, pedal)],
        };
        [steer, pedal, is_reversing.into(), input.item.into(), input.trick.into()]
    }

    /// The front wheels' angle, for a velocity forward and to the left.
    fn angle(&self, [forward, left]: [f32; 2], yaw_rate: f32) -> f32 {
        let Car { wheelbase, mass, steering_lock, front_tyre, rear_tyre, .. } = &self.car;
        let most = self.limits.cornering(GRAVITY + self.car.downforce_factor() * forward * forward / mass);
        let curvature = self.turn * (most / (forward * forward)).min(libm::tanf(*steering_lock) / wheelbase);
        let understeer = curvature * forward * forward / most * (peak_slip(front_tyre) - 0.5 * peak_slip(rear_tyre));
        let shortfall = (curvature - yaw_rate / forward) * wheelbase;
        // Beyond their peak the front tyres only scrub. Keeping them within it is also what steers into a slide.
        let travel = libm::atanf((left + self.car.axle_distances()[0] * yaw_rate) / forward);
        (libm::atanf(curvature * wheelbase) + understeer * self.turn.abs() + YAW_GAIN * shortfall)
            .clamp(travel - peak_slip(front_tyre), travel + peak_slip(front_tyre))
    }

    /// The share of a pedal that is kept as the tyres let go: the rear ones, and under the brake the front ones too.
    fn ease(&self, state: &CarState, pedal: f32) -> f32 {
        let usage = |wheel: usize| match wheel {
            0 | 1 if pedal > 0.0 || self.car.abs => 0.0,
            0 | 1 => 0.6 * state.slip_ratio[wheel].abs() / peak_slip(&self.car.front_tyre),
            _ => libm::hypotf(0.6 * state.slip_ratio[wheel], state.slip_angle[wheel]) / peak_slip(&self.car.rear_tyre),
        };
        let [front, rear] = [0, 2].map(|left| usage(left).min(usage(left + 1)));
        // A car that is sideways can only be stopped, so it keeps its brakes.
        let is_lost = pedal < 0.0 && state.sideslip.abs() > 0.6;
        if is_lost { 1.0 } else { ((EASING[1] - front.max(rear)) / (EASING[1] - EASING[0])).clamp(0.15, 1.0) }
    }
}

fn peak_slip(tyre: &Tyre) -> f32 {
    3.0 / tyre.stiffness
}

/// One tick of a move that would go from 0 to 1 in so many `seconds`.
fn towards(value: f32, target: f32, seconds: f32) -> f32 {
    value + (target - value).clamp(-TICK / seconds, TICK / seconds)
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use hairpin_line::RacingLine;

    use super::*;
    use crate::play::heat::Heat;
    use crate::{Options, names};

    /// Ticks that a person takes to react, and between changes of key.
    const REACTION: usize = 12;
    const KEYSTROKE: usize = 4;

    /// Drives two laps by keys alone, as a person might: looking a second ahead, and reacting a fifth of a second late.
    /// It gives the clean laps, and the last lap's time over the reference's.
    fn drive(track: &str, car: &str, device: Device) -> (u32, f64) {
        let options = Options::new().set("track", track).set("car", car).set("laps", 2).set("opponents", "none");
        let (mut heat, track) = (Heat::new("me", &options, 0, &[]).unwrap(), names::track(track).unwrap());
        let car = names::car(car).unwrap();
        let line = RacingLine::optimise(&track, &car, 1.2 * f64::from(car.width)).unwrap();
        let (mut inputs, mut input) = (VecDeque::from([Input::default(); REACTION]), Input::default());
        for tick in 0..(180.0 * line.lap_time()) as usize {
            let me = heat.player().unwrap();
            if me.tally.finished {
                return (me.tally.clean_laps, f64::from(me.tally.last_lap_s) / line.lap_time());
            }
            let ([east, north, _], s) = (me.velocity.map(f64::from), f64::from(me.s));
            let (speed, length) = (libm::hypot(east, north), f64::from(car.length));
            let ahead = (s + (0.9 * speed).max(2.0 * length)) % track.length();
            let aim = line.xy()[line.s().partition_point(|&s| s < ahead) % line.s().len()];
            let bearing =
                libm::atan2(aim[1] - me.xyz[1], aim[0] - me.xyz[0]) - f64::from(me.heading + 0.5 * me.sideslip);
            let error = libm::sin(bearing) - 0.45 * f64::from(me.yaw_rate);
            let wanted = [0.0, 0.4, 0.8].map(|seconds| 0.85 * line.speed_at(s + seconds * speed));
            let wanted = wanted.into_iter().fold(f64::MAX, f64::min);
            if tick % KEYSTROKE == 0 {
                let steer = f32::from(error > 0.012) - f32::from(error < -0.012);
                let [throttle, brake] = [speed < wanted, speed > 1.05 * wanted].map(f32::from);
                input = Input { device, steer, throttle, brake, ..input };
            }
            inputs.push_back(input);
            heat.tick(&inputs.pop_front().unwrap()).unwrap();
        }
        (0, f64::MAX)
    }

    #[test]
    fn keys_lap_cleanly_in_every_car_and_cannot_without_smoothing() {
        let outings = [
            ("larkhill", "gt3"),
            ("vellano", "gt3"),
            ("falcon-ridge", "road"),
            ("vellano", "formula"),
            ("twin-loops", "rally"),
            ("thistle-kart", "kart"),
            ("atrium", "f1tenth"),
        ];
        let results = [Device::Keys, Device::Wheel].map(|device| outings.map(|(track, car)| drive(track, car, device)));
        assert!(results[0].iter().all(|&(clean, pace)| clean == 2 && pace < 1.35), "{results:?}");
        assert!(results[1].iter().filter(|&&(clean, _)| clean == 2).count() <= 2, "{results:?}");
    }

    #[test]
    fn the_brake_stops_the_car_and_then_backs_it_up_until_the_throttle_is_pressed() {
        let mut heat = Heat::new("me", &Options::new().set("opponents", "none"), 0, &[]).unwrap();
        let mut hold = |throttle: f32, brake: f32, ticks: usize| {
            (0..ticks).for_each(|_| heat.tick(&Input { throttle, brake, ..Input::default() }).unwrap());
            let me = heat.player().unwrap();
            me.velocity[0] * libm::cosf(me.heading) + me.velocity[1] * libm::sinf(me.heading)
        };
        assert!(hold(1.0, 0.0, 120) > 10.0);
        assert!(hold(0.0, 1.0, 180) < -3.0);
        assert!(hold(1.0, 0.0, 240) > 3.0);
    }
}
