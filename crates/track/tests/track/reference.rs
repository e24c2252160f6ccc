//! Real circuits, from the folder that `HAIRPIN_REFERENCE_DATA` names.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use hairpin_base::files::MB;
use hairpin_base::table::Table;
use hairpin_track::Track;

use crate::support::*;

fn circuits() -> Option<PathBuf> {
    let folder = std::env::var_os("HAIRPIN_REFERENCE_DATA").map(|data| Path::new(&data).join("circuits"));
    if folder.is_none() {
        eprintln!("skipped: HAIRPIN_REFERENCE_DATA is not set");
    }
    folder
}

fn track_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_track = |path: &PathBuf| {
        path.extension()
            .is_some_and(|ending| ["csv", "json", "geojson", "gpx", "ai"].iter().any(|known| ending == *known))
    };
    paths.flat_map(|path| if path.is_dir() { track_files(&path) } else { vec![path] }).filter(is_track).collect()
}

#[test]
fn every_real_circuit_loads_as_a_sound_loop() {
    for path in circuits().iter().flat_map(|folder| track_files(folder)) {
        let track = Track::load(&path).unwrap();
        assert!(track.is_closed() && sharpest_crest(&track) > 150.0, "{}", path.display());
        assert_sound(&track);
    }
}

#[test]
fn clean_centre_lines_pass_through_their_points_with_their_widths() {
    for path in circuits().iter().flat_map(|folder| track_files(&folder.join("tumftm/tracks"))) {
        let (track, table) = (Track::load(&path).unwrap(), Table::read(&path, MB).unwrap());
        let [x, y, right, left] = [0, 1, 2, 3].map(|column| table.numbers(column).unwrap());
        let (mut s, mut moved) = (0.0, 0);
        for row in 0..table.len() {
            let offset;
            (s, offset) = track.project_near([x[row], y[row]], s);
            let at = track.at(s);
            moved += usize::from(offset.abs() > 0.02);
            let misses = [at.width_left - offset - left[row], at.width_right + offset - right[row]];
            let allowed = if at.curvature.abs() > 0.02 { 0.7 } else { 0.05 };
            assert!(misses.iter().all(|miss| miss.abs() < allowed), "{}, row {row}: {misses:?}", track.name());
        }
        assert!(moved <= 12, "{}: only a repaired corner may move, not {moved} points", track.name());
    }
}

#[test]
fn lengths_and_directions_agree_with_the_real_circuits() {
    let Some(folder) = circuits() else { return };
    let known = [
        ("f1-geojson/it-1922.geojson", 5793.0, -1.0),
        ("f1-geojson/jp-1962.geojson", 5807.0, 0.0),
        ("assetto-corsa-gym/imola.csv", 4909.0, 1.0),
        ("gpx/OscherslebenLap.gpx", 3696.0, -1.0),
        ("tum-3d/mount_panorama_bounds_3d.csv", 6213.0, 1.0),
        ("road-atlanta/1abff7ea90d155b2ff16104e4b7b5b50--road-atlanta.json", 4088.0, -1.0),
    ];
    for (file, length, turns) in known {
        let track = Track::load(folder.join(file)).unwrap();
        assert!((track.length() / length - 1.0).abs() < 0.015, "{track:?}");
        assert_eq!(((track.at(-1.0).heading - track.at(0.0).heading) / TAU).round(), turns, "{track:?}");
        assert!((18..=40).contains(&track.segments().len()), "{track:?}");
    }
}
