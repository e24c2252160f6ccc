//! Setting off: at speed from anywhere, and after a spin or a crash.

use hairpin_base::random::Stream;
use hairpin_env::driver::Command;
use hairpin_line::RacingLine;
use hairpin_race::Start;

use crate::support::{Meeting, Outing, scenario};

/// Starts all round a track and across it, at up to `pace` of the centre line's speed.
fn rolling_starts(outing: &Outing, count: usize, pace: f64) -> Vec<Start> {
    let (centre, mut random) = (RacingLine::centre(&outing.track, &outing.car), Stream::new(1));
    let starts = (0..count).map(|_| {
        let (s, half) = (random.uniform(0.0, outing.track.length()), 0.5 * f64::from(outing.car.width));
        let at = outing.track.at(s);
        let offset = random.uniform(half - at.width_right, at.width_left - half);
        let speed = pace * random.uniform(0.3, 1.0) * centre.speed_at(s);
        Start { s: Some(s), offset: Some(offset), speed: Some(speed), ..Start::default() }
    });
    starts.collect()
}

#[test]
fn rolling_starts_from_anywhere_are_clean() {
    for outing in ["larkhill", "falcon-ridge", "harbour-street"].map(|track| Outing::built_in(track, "gt3")) {
        let starts = rolling_starts(&outing, 128, 0.9);
        let results = Meeting::new(scenario(vec![outing.venue([outing.seat(1.0)])], 1), starts.clone()).run(10);
        for (start, cars) in starts.iter().zip(results) {
            assert!(!cars[0].tally.lap_spoiled && cars[0].progress_m > 100.0, "{}: {start:?}", outing.track.name());
        }
    }
}

#[test]
fn the_driver_gets_going_again_after_a_spin_or_a_wall() {
    for (track, car) in [("larkhill", "gt3"), ("harbour-street", "road"), ("atrium", "f1tenth")] {
        let outing = Outing::built_in(track, car);
        for (steer, seconds) in [(1.0, 2.5), (-0.3, 5.0)] {
            let command = Command { steer, throttle: 1.0, ..Command::default() };
            let starts = rolling_starts(&outing, 32, 1.0);
            let results =
                Meeting::new(scenario(vec![outing.venue([outing.mishap(command, [0.0, seconds])])], 1), starts.clone())
                    .finish();
            assert!(results.iter().filter(|cars| cars[0].tally.clean_laps == 0).count() > 24, "too few mishaps");
            for (start, cars) in starts.iter().zip(results) {
                let tally = cars[0].tally;
                assert!(tally.finished && tally.race_s < outing.reference_s + 40.0, "{car}: {start:?} {tally:?}");
            }
        }
    }
}
