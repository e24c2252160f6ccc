//! Real logs, from the folder that `HAIRPIN_REFERENCE_DATA` names. The figures are their sources' own.

use std::path::{Path, PathBuf};

use hairpin_base::files::MB;
use hairpin_base::table::Table;
use hairpin_telemetry::{Columns, Lap, read_laps};

use crate::support::*;

const CLOCKWISE: f64 = -1.0;
const ANTICLOCKWISE: f64 = 1.0;

fn logs() -> Option<PathBuf> {
    let folder = std::env::var_os("HAIRPIN_REFERENCE_DATA").map(|data| Path::new(&data).join("telemetry"));
    if folder.is_none() {
        eprintln!("skipped: HAIRPIN_REFERENCE_DATA is not set");
    }
    folder
}

fn laps(path: &Path) -> Vec<Lap> {
    read_laps(path, &Columns::new()).unwrap().laps
}

#[test]
fn laps_take_the_times_that_their_sources_give() {
    let Some(logs) = logs() else { return };
    let kart = [58.648, 57.32, 56.479, 55.889, 55.834, 55.942, 55.821, 56.173, 55.826, 55.896, 55.604, 56.044, 57.003];
    let files: [(&str, &[f64]); 13] = [
        ("assetto-corsa-csv/monza_driver_c_run1.csv", &[91.199, 107.188, 90.901]),
        ("assetto-corsa-csv/monza_driver_c_run2.csv", &[91.083, 96.974]),
        ("assetto-corsa-csv/road_driver_a_run1.csv", &[173.678]),
        ("assetto-corsa-csv/road_driver_b_run1.csv", &[156.94]),
        ("assetto-corsa-csv/road_driver_b_run2.csv", &[140.683, 134.513, 138.718, 173.678, 188.101, 176.192]),
        ("forza-fm7-csv", &[28.87, 79.11, 472.982, 70.695]),
        ("forza-packets/dash_lap.311.bin", &[64.298]),
        ("forza-packets/dash_lap.json.gz", &[64.298]),
        ("forza-packets/fh5_free_roam.324.bin", &[28.765]),
        ("gt7", &[32.651, 32.679, 32.559, 32.722]),
        ("iracing-garage61", &[102.797, 103.402, 104.845, 78.8]),
        ("track-day-loggers/kart-okc-driver_a.dovex", &kart),
        ("track-day-loggers/session_20251231_111318_tianma_lap9_v3.csv", &[76.329]),
    ];
    for (file, times) in files {
        let laps = laps(&logs.join(file));
        assert_eq!(laps.len(), times.len(), "{file}");
        laps.iter().zip(times).for_each(|(lap, time)| assert_near(lap.duration(), *time, 0.02));
    }
}

#[test]
fn circuits_have_their_true_length_and_direction() {
    let Some(logs) = logs() else { return };
    for (file, length, direction) in [
        ("assetto-corsa-csv/monza_driver_c_run1.csv", 5793.0, CLOCKWISE),
        ("f1-2025-races/melbourne", 5278.0, CLOCKWISE),
        ("f1-2025-races/original_json/shanghai", 5451.0, CLOCKWISE),
        ("f1-2026-bahrain-test", 5412.0, CLOCKWISE),
        ("forza-fm7-csv/nurburgring.csv", 25_100.0, CLOCKWISE),
        ("gr86-cup-2025/barber", 3690.0, CLOCKWISE),
        ("gr86-cup-2025/indianapolis", 3890.0, CLOCKWISE),
        ("gt7", 1702.0, CLOCKWISE),
        ("iracing-garage61/imola_ferrari296_driver_b_01.42.797.csv", 4909.0, ANTICLOCKWISE),
        ("iracing-garage61/road_atlanta_driver_a_lap1.csv", 4054.7, CLOCKWISE),
    ] {
        let mut laps = laps(&logs.join(file));
        laps.iter().for_each(|lap| assert_eq!(area(lap).signum(), direction, "{}", lap.name()));
        // The median, since the speed is faulty in two of Bahrain's laps.
        laps.sort_by(|a, b| a.length().total_cmp(&b.length()));
        assert_near(laps[laps.len() / 2].length(), length, 0.02 * length);
    }
}

#[test]
fn every_lap_in_an_index_is_found_with_its_time() {
    let Some(logs) = logs() else { return };
    for set in ["f1-2025-races", "f1-2026-bahrain-test", "gr86-cup-2025"] {
        let reading = read_laps(&logs.join(set), &Columns::new()).unwrap();
        let index = Table::read(&logs.join(set).join("laps.csv"), MB).unwrap();
        let listed = reading.laps.iter().filter(|lap| !lap.name().starts_with("original_json"));
        assert_eq!((listed.count(), &reading.notes), (index.len(), &Vec::new()));
        for row in 0..index.len() {
            let cell = |keys: &[&str]| index.find(keys).map(|column| index.text(row, column));
            let [circuit, driver, lap] = ["circuit", "driver", "lap"].map(|key| cell(&[key]).unwrap_or_default());
            let by_driver = || format!("{circuit}/{driver}.csv.gz, lap {}", lap.parse::<u32>().unwrap() + 1);
            let name = cell(&["file"]).map_or_else(by_driver, |file| format!("{file}, lap 1"));
            let lap = reading.laps.iter().find(|lap| lap.name() == name).unwrap();
            assert_near(lap.duration(), cell(&["laptime", "duration"]).unwrap().parse().unwrap(), 0.03);
        }
    }
}

#[test]
fn a_lap_through_the_pit_lane_is_not_joined_to_the_next() {
    let Some(logs) = logs() else { return };
    let laps = laps(&logs.join("track-day-loggers/racebox-lignano.vbo"));
    assert_eq!(laps.len(), 14);
    laps.iter().for_each(|lap| assert_near(lap.length(), 1200.0, 100.0));
}

#[test]
fn logs_with_no_position_say_so() {
    let Some(logs) = logs() else { return };
    for file in ["motec-ld/Sample1.ld", "forza-packets/sled_lap.232.bin", "forza-packets/sled_lap.json.gz"] {
        assert_refused(read_laps(&logs.join(file), &Columns::new()), "no position");
    }
}
