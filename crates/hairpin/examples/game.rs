//! Hairpin as a game would use it: a race against a policy and a Drivatar, stepped a frame at a time.
//!
//! ```sh
//! cargo run --release --example game
//! ```

use hairpin::ndarray::array;
use hairpin::{CarState, Drivatar, FitOptions, Options, Result, Track, VecEnv};

const TRACK: &str = "larkhill";
const NAMES: [&str; 3] = ["you", "the policy", "ada"];

fn main() -> Result<()> {
    let mut cars: Vec<_> = NAMES.into_iter().zip(race()?).collect();
    cars.sort_by_key(|(_, car)| car.tally.position);
    for (name, car) in cars {
        println!("{}. {name} in {:.2} s", car.tally.position, car.tally.race_s);
    }
    Ok(())
}

/// Each car at the end of a race.
fn race() -> Result<Vec<CarState>> {
    // A game would keep its players' laps. A scripted driver stands in for Ada.
    let laps = hairpin::record_laps("line:skill=0.7,apex=0.5", &Options::new().set("track", TRACK).set("laps", 3))?;
    let ada = Drivatar::fit("ada", &laps, &FitOptions::default())?;
    let policy = hairpin::policy("racer-gt3")?;

    let mut options = Options::new().set("track", TRACK).set("laps", 1).set("step_s", 1.0 / 60.0);
    let opponents = [options.name_policy(&policy)?, options.name_drivatar(&ada)?];
    let options = options.set("opponents", opponents).set("num_cars", NAMES.len()).set("wait_for_field", true);
    let mut race = VecEnv::race(1, &options)?;
    race.reset(0)?;
    loop {
        // A game would draw the cars here, and read its gamepad.
        let [steer, pedal] = gamepad(race.track(0)?, &race.state(0)?[0]);
        let outcome = race.step(array![[steer, pedal]].view())?.outcomes[0];
        if outcome.terminated || outcome.truncated {
            return race.state(0);
        }
    }
}

/// A timid player, who steers for the middle of the road and slows for what is coming.
fn gamepad(track: &Track, car: &CarState) -> [f32; 2] {
    let (s, speed) = (f64::from(car.s), libm::hypotf(car.velocity[0], car.velocity[1]));
    let [x, y, _] = track.point(s + 5.0 + 0.4 * f64::from(speed), 0.0);
    let bearing = libm::atan2(y - car.xyz[1], x - car.xyz[0]) as f32 - car.heading;
    let tightest = (0..20).map(|step| track.at(s + 4.0 * f64::from(step)).curvature.abs()).fold(0.008, f64::max);
    [libm::sinf(bearing), (9.0 / tightest).sqrt() as f32 - speed]
}

#[test]
fn all_three_finish_and_the_policy_wins() {
    let cars = race().unwrap();
    assert!(cars.iter().all(|car| car.tally.finished));
    assert_eq!(cars.iter().map(|car| car.tally.position).collect::<Vec<_>>(), [3, 1, 2]);
}
