//! The `line` driver in a field.

use std::sync::Arc;

use hairpin_base::{invalid, simd};
use hairpin_env::driver::Command;
use hairpin_race::{Race, Seat, Start, StartKind, Tally};
use hairpin_rivals::WaypointDriver;
use hairpin_track::Track;

use crate::support::{Meeting, Outing, mean, scenario, script, speed, stories};

fn outings() -> Vec<Outing> {
    let shipped = ["larkhill", "vellano", "harbour-street", "twin-loops"].map(|name| Track::built_in(name).unwrap());
    shipped.into_iter().chain((0..12).map(Track::generate)).map(|track| Outing::new(track, "gt3")).collect()
}

/// Over three laps at each outing, several times: everyone finishes, few contacts, and the player's mean place.
fn race(outings: &[Outing], cars: usize, times: usize) -> f32 {
    let venues = outings.iter().flat_map(|outing| vec![outing.field(outing.seat(1.0), cars); times]);
    let mut scenario = scenario(venues.collect(), 3);
    scenario.rules.wait_for_field = true;
    let races = Meeting::from_grid(scenario).finish();
    let tallies: Vec<Tally> = races.iter().flatten().map(|car| car.tally).collect();
    let sum = |part: fn(&Tally) -> u32| tallies.iter().map(part).sum::<u32>() as f32;
    assert!(tallies.iter().all(|tally| tally.finished), "someone was left behind");
    assert!(sum(|tally| tally.contacts) < 0.1 * sum(|tally| tally.laps), "{cars} cars");
    assert!(sum(|tally| tally.clean_laps) > 0.97 * sum(|tally| tally.laps), "{cars} cars");
    mean(races.iter().map(|cars| cars[0].tally.position as f32))
}

#[test]
fn a_field_races_with_few_contacts_and_the_fastest_car_gets_past() {
    let outings = outings();
    for (cars, times, worst) in [(8, 3, 3.5), (20, 1, 12.0)] {
        let position = race(&outings, cars, times);
        assert!(position <= worst, "{position} of {cars}");
    }
}

#[test]
fn on_real_circuits_the_best_driver_comes_from_last_to_third() {
    let Some(data) = std::env::var_os("HAIRPIN_REFERENCE_DATA") else {
        return eprintln!("skipped: HAIRPIN_REFERENCE_DATA is not set");
    };
    let files = std::path::Path::new(&data).join("circuits/tumftm/tracks").read_dir().unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let position =
        race(&paths.iter().map(|path| Outing::new(Track::load(path).unwrap(), "gt3")).collect::<Vec<_>>(), 8, 6);
    assert!(position <= 3.0, "{position}");
}

#[test]
fn a_parked_car_is_passed_untouched() {
    for (track, car) in [("larkhill", "gt3"), ("harbour-street", "gt3"), ("thistle-kart", "kart")] {
        let outing = Outing::built_in(track, car);
        let parked = outing.mishap(Command { brake: 1.0, ..Command::default() }, [0.0, f32::MAX]);
        // The driver sets off from right behind it, and comes upon it again at full speed a lap later.
        let starts = (0..128).map(|step| f64::from(step) / 128.0 * outing.track.length());
        let starts = starts.map(|s| Start { s: Some(s), ..Start::default() }).collect();
        let races = Meeting::new(scenario(vec![outing.venue([outing.seat(0.9), parked])], 2), starts).finish();
        let failures =
            |fails: &dyn Fn(Tally) -> bool| (0..128).filter(|&race| fails(races[race][0].tally)).collect::<Vec<_>>();
        assert_eq!(failures(&|tally| tally.contacts > 0), [0; 0], "{track}");
        assert_eq!(
            failures(&|tally| !tally.finished || tally.race_s > 2.0 * outing.reference_s + 40.0),
            [0; 0],
            "{track}"
        );
    }
}

#[test]
fn a_pack_gets_past_a_leader_that_stops_dead_and_seldom_piles_up() {
    let outing = Outing::built_in("larkhill", "gt3");
    let venues = (0..64).map(|step| {
        let mut venue = outing.field(outing.seat(0.5), 12);
        venue.seats[1] =
            outing.mishap(Command { brake: 1.0, ..Command::default() }, [8.0 + 0.5 * step as f32, f32::MAX]);
        venue
    });
    let races = Meeting::from_grid(scenario(venues.collect(), 2)).run(120);
    assert!(
        races.iter().all(|cars| cars.iter().filter(|car| car.progress_m < cars[1].progress_m + 200.0).count() == 1)
    );
    assert!(mean(races.iter().flatten().map(|car| car.tally.faults as f32)) < 0.1);
}

#[test]
fn civilians_keep_right_and_slow_are_passed_cleanly_and_take_no_place() {
    let (outing, road) = (Outing::built_in("larkhill", "gt3"), Outing::built_in("larkhill", "road"));
    let mut venue = outing.field(outing.seat(1.0), 4);
    venue.seats.extend(vec![Seat { civilian: true, ..road.seat_for(Arc::new(road.driver.civilian())) }; 8]);
    let stories = stories(venue, 8, 2);
    let civilians = || stories.iter().flat_map(|story| &story.steps).flat_map(|cars| &cars[4..]);
    assert!(civilians().all(|car| car.civilian && car.tally.position == 0 && speed(car) < 5.1 * road.car.length));
    assert!(mean(civilians().map(|car| f32::from(car.offset < 0.0))) > 0.95);
    for cars in stories.iter().map(|story| story.end()) {
        assert!(cars[0].tally.finished && cars[0].tally.race_s < 2.4 * outing.reference_s);
        assert!(cars[4..].iter().all(|car| car.progress_m > 1000.0));
    }
    assert!(mean(stories.iter().flat_map(|story| &story.end()[..4]).map(|car| car.tally.contacts as f32)) < 0.2);
}

#[test]
fn a_rolling_start_sets_off_in_formation_from_the_line() {
    let outing = Outing::built_in("larkhill", "gt3");
    let race = |start| {
        let mut scenario = scenario(vec![outing.field(outing.seat(1.0), 12); 8], 1);
        scenario.rules.start = start;
        Meeting::from_grid(scenario)
    };
    let cars: Vec<_> = Race::cars(&race(StartKind::Rolling).races, 0, false).collect();
    assert!(
        cars.iter().all(|car| (15.0..26.0).contains(&speed(car)))
            && libm::remainder(cars[1].s.into(), outing.track.length()).abs() < 0.1
    );
    assert!(cars[1..].windows(2).all(|pair| pair[0].offset * pair[1].offset < 0.0));
    let [rolling, standing] = [StartKind::Rolling, StartKind::Grid].map(|start| race(start).run(20));
    assert!(rolling.iter().flatten().all(|car| car.tally.contacts == 0));
    assert!(rolling[0][1].progress_m > standing[0][1].progress_m + 50.0);
}

/// Mixed classes and pilots, traffic, a band, items and ramps.
fn carnival(level: simd::Level, threads: usize) -> Meeting {
    let [gt3, road] = ["gt3", "road"].map(|car| Outing::built_in("larkhill", car));
    let mut venue = gt3.field(gt3.seat(0.5), 10);
    venue.seats[3] = road.seat(0.2);
    venue.seats[8] = gt3.seat_for(Arc::new(WaypointDriver::new(&gt3.track, &gt3.car)));
    venue.seats[5].skills.aggression = 1.0;
    venue.seats.push(Seat { civilian: true, ..road.seat_for(Arc::new(road.driver.civilian())) });
    let venue = gt3.direct(venue, &script("pure:items.boxes=5,ramps.count=2"));
    Meeting::on(level, threads, scenario(vec![venue], 1), vec![Start::default(); 19])
}

#[test]
fn a_seed_gives_one_race_at_any_simd_level_on_any_threads_and_through_a_snapshot() {
    let run = |meeting: &mut Meeting, steps: usize| {
        (0..steps).for_each(|_| drop(meeting.step()));
        hairpin_race::snapshot(&meeting.races).unwrap()
    };
    let mut meeting = carnival(simd::Level::new(), 1);
    let (early, late) = (run(&mut meeting, 201), run(&mut meeting, 600));
    for (name, level) in simd::levels() {
        assert!(run(&mut carnival(level, 2), 201) == early, "{name}");
    }
    let mut other = carnival(simd::Level::new(), 3);
    hairpin_race::restore(&mut other.races, &early, |_| Err(invalid!("none"))).unwrap();
    assert!(run(&mut other, 600) == late);
}
