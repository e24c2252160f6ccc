//! The `line` driver alone on a track, against the reference lap.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hairpin_line::RacingLine;
use hairpin_race::{CarState, Scenario};
use hairpin_rivals::{LineDriver, WaypointDriver};
use hairpin_track::Track;
use hairpin_vehicle::Car;

use crate::support::{Meeting, Outing, mean, scenario};

fn time_trials(outings: &[Outing]) -> Scenario {
    scenario(outings.iter().map(|outing| outing.venue([outing.seat(1.0)])).collect(), 2)
}

/// A car on each shipped track that it fits.
fn shipped(car: &str) -> Vec<Outing> {
    let tracks = Track::BUILT_IN.iter().map(|name| Track::built_in(name).unwrap());
    let tracks = tracks.filter(|track| (track.stations()[0].width_left < 2.0) == (car == "f1tenth"));
    tracks.map(|track| Outing::new(track, car)).collect()
}

/// Both laps from the grid are clean, and the flying one is within a share of the reference.
fn assert_clean_and_within(outings: &[Outing], share: f32) {
    for (outing, cars) in outings.iter().zip(Meeting::from_grid(time_trials(outings)).finish()) {
        let (tally, name) = (cars[0].tally, format!("{} on {}", outing.car.name, outing.track.name()));
        assert!(tally.finished && tally.clean_laps == tally.laps, "{name}: {tally:?}");
        let excess = tally.last_lap_s / outing.reference_s - 1.0;
        assert!((-0.01..share).contains(&excess), "{name}: {:+.2}%", 100.0 * excess);
    }
}

#[test]
fn every_car_laps_every_shipped_track_that_it_fits_untouched() {
    for (car, share) in Car::built_in_names().map(|car| (car, if car == "gt3" { 0.02 } else { 0.03 })) {
        assert_clean_and_within(&shipped(car), share);
    }
}

#[test]
fn skill_one_is_clean_and_within_two_percent_on_generated_circuits() {
    assert_clean_and_within(&(0..32).map(|seed| Outing::new(Track::generate(seed), "gt3")).collect::<Vec<_>>(), 0.02);
}

/// Every file below a folder that holds a circuit.
fn circuits(folder: &Path) -> Vec<PathBuf> {
    let is_other = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        ["LICENSE", "SOURCE", "raceline", "racing_line", "_map"].iter().any(|word| name.contains(word))
    };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| !is_other(path));
    paths.flat_map(|path| if path.is_dir() { circuits(&path) } else { vec![path] }).collect()
}

#[test]
fn skill_one_is_clean_and_within_two_percent_on_real_circuits() {
    let Some(data) = std::env::var_os("HAIRPIN_REFERENCE_DATA") else {
        return eprintln!("skipped: HAIRPIN_REFERENCE_DATA is not set");
    };
    let outings = circuits(&Path::new(&data).join("circuits")).into_iter().map(|path| {
        let is_model = path.parent().unwrap().ends_with("f1tenth");
        Outing::new(Track::load(&path).unwrap(), if is_model { "f1tenth" } else { "gt3" })
    });
    assert_clean_and_within(&outings.collect::<Vec<_>>(), 0.02);
}

#[test]
fn a_centre_line_alone_yields_a_racing_line_and_a_clean_lap() {
    let rows: String =
        Track::generate(5).stations().iter().step_by(8).map(|at| format!("{},{}\n", at.x, at.y)).collect();
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    fs::write(&file, rows).unwrap();
    assert_clean_and_within(&[Outing::new(Track::load(&file).unwrap(), "gt3")], 0.02);
}

#[test]
fn each_tenth_of_skill_costs_about_one_and_a_half_percent() {
    for (track, car) in [("larkhill", "gt3"), ("copper-bowl", "formula"), ("thistle-kart", "kart")] {
        let outing = Outing::built_in(track, car);
        let venues = (0..=10).flat_map(|step| vec![outing.venue([outing.seat(1.0 - step as f32 / 10.0)]); 24]);
        let races = Meeting::from_grid(scenario(venues.collect(), 3)).finish();
        let flying_lap = |cars: &Vec<CarState>| 0.5 * (cars[0].tally.race_s - cars[0].tally.first_lap_s);
        let laps: Vec<_> =
            races.chunks(24).map(|races| mean(races.iter().map(flying_lap)) / outing.reference_s).collect();
        assert!(laps.windows(2).all(|pair| (0.01..0.022).contains(&(pair[1] - pair[0]))), "{car} on {track}: {laps:?}");
        assert!((laps[10] - laps[0] - 0.15).abs() < 0.015, "{car} on {track}: {laps:?}");
    }
}

#[test]
fn waypoints_laps_every_shipped_track_well_off_the_pace() {
    for car in Car::built_in_names() {
        let outings = shipped(car);
        let baseline = |outing: &Outing| {
            outing.venue([outing.seat_for(Arc::new(WaypointDriver::new(&outing.track, &outing.car)))])
        };
        for (outing, cars) in
            outings.iter().zip(Meeting::from_grid(scenario(outings.iter().map(baseline).collect(), 2)).finish())
        {
            let (tally, name) = (cars[0].tally, format!("{car} on {}", outing.track.name()));
            assert!(tally.finished && tally.clean_laps == tally.laps, "{name}: {tally:?}");
            assert!((1.03..1.6).contains(&(tally.last_lap_s / outing.reference_s)), "{name}: {tally:?}");
        }
    }
}

#[test]
fn the_driver_allows_for_grip_mass_and_power() {
    let outings = ["larkhill", "falcon-ridge", "harbour-street"].map(|track| Outing::built_in(track, "gt3"));
    for (grip, mass, power) in [(0.6, 1.0, 1.0), (1.0, 1.4, 1.0), (1.15, 0.9, 1.3)] {
        let mut scenario = time_trials(&outings);
        let randomise = &mut scenario.rules.randomise;
        (randomise.grip, randomise.mass, randomise.power) = ([grip; 2], [mass; 2], [power; 2]);
        for (outing, cars) in outings.iter().zip(Meeting::from_grid(scenario).finish()) {
            assert_eq!(cars[0].tally.clean_laps, 2, "grip {grip} and mass {mass} on {}", outing.track.name());
            assert_eq!(cars[0].tally.last_lap_s < outing.reference_s, grip > 1.0);
        }
    }
}

#[test]
fn another_tracks_line_is_refused() {
    let Outing { track, car, .. } = Outing::built_in("thistle-kart", "kart");
    assert!(LineDriver::new(&track, &car, &RacingLine::centre(&Track::generate(1), &car)).is_err());
}
