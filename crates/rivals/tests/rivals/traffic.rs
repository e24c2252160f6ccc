//! The `line` driver among other cars.

use std::sync::Arc;

use hairpin_env::driver::{Command, Pilot};
use hairpin_race::{Start, Tally, Venue};
use hairpin_track::Track;

use crate::support::{Meeting, Mishap, Outing, scenario};

/// A skill 1 player, last on a grid of rivals with skills from 0.9 down to 0.6.
fn field(outing: &Outing, cars: usize) -> Venue {
    let rivals = (0..cars - 1).map(|slot| outing.pilot(0.9 - 0.3 * slot as f32 / (cars - 2) as f32));
    outing.venue([outing.pilot(1.0)].into_iter().chain(rivals))
}

fn outings() -> Vec<Outing> {
    let shipped = ["larkhill", "vellano", "harbour-street", "twin-loops"].map(|name| Track::built_in(name).unwrap());
    shipped.into_iter().chain((0..12).map(Track::generate)).map(|track| Outing::new(track, "gt3")).collect()
}

#[test]
fn a_field_races_with_few_contacts_and_the_fastest_car_gets_past() {
    let outings = outings();
    for (cars, most_faults) in [(8, 0.03), (20, 0.1)] {
        let races =
            Meeting::from_grid(scenario(outings.iter().map(|outing| field(outing, cars)).collect(), 3)).finish();
        let tallies: Vec<Tally> = races.iter().flatten().map(|car| car.tally).collect();
        let sum = |part: fn(&Tally) -> u32| tallies.iter().map(part).sum::<u32>() as f32;
        assert!(tallies.iter().all(|tally| tally.laps >= 2), "someone was left behind");
        assert!(sum(|tally| tally.faults) < most_faults * sum(|tally| tally.laps), "{cars} cars");
        assert!(sum(|tally| tally.clean_laps) > 0.97 * sum(|tally| tally.laps), "{cars} cars");
        let positions: u32 = races.iter().map(|cars| cars[0].tally.position).sum();
        assert!(positions as usize <= races.len() * cars * 2 / 3, "{positions} places in all, of {cars} cars");
    }
}

#[test]
fn a_parked_car_is_passed_untouched() {
    for (track, car) in [("larkhill", "gt3"), ("harbour-street", "gt3"), ("thistle-kart", "kart")] {
        let outing = Outing::built_in(track, car);
        let command = Command { brake: 1.0, ..Command::default() };
        let parked: Arc<dyn Pilot> = Arc::new(Mishap { command, seconds: f32::MAX, then: outing.driver.clone() });
        // The driver sets off from right behind it, and comes upon it again at full speed a lap later.
        let starts = (0..32).map(|step| f64::from(step) / 32.0 * outing.track.length());
        let starts = starts.map(|s| Start { s: Some(s), ..Start::default() }).collect();
        let races = Meeting::new(scenario(vec![outing.venue([outing.pilot(0.9), parked])], 2), starts).finish();
        assert!(races.iter().all(|cars| cars[0].tally.contacts == 0), "{track}");
        let in_time = |tally: Tally| tally.finished && tally.race_s < 2.0 * outing.reference_s + 40.0;
        let passed = races.iter().filter(|cars| in_time(cars[0].tally)).count();
        assert_eq!(passed, 32, "{track}");
    }
}
