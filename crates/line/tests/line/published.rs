//! Lines on real circuits. These tests read the folder that `HAIRPIN_REFERENCE_DATA` names.

use std::fs;
use std::path::{Path, PathBuf};

use hairpin_line::RacingLine;
use hairpin_track::Track;

use crate::support::{assert_near, car, through};

fn tum_folder() -> Option<PathBuf> {
    let data = std::env::var_os("HAIRPIN_REFERENCE_DATA");
    if data.is_none() {
        eprintln!("skipped: HAIRPIN_REFERENCE_DATA is not set");
    }
    Some(Path::new(&data?).join("circuits/tumftm"))
}

/// A flying lap of a GT3-like point mass, which shares nothing with the speed profile under test.
fn point_mass_time(xy: Vec<[f64; 2]>) -> f64 {
    let (friction, power, drag, downforce) = (1.4, 400e3 / 1300.0, 0.72 / 1300.0, 1.8 / 1300.0);
    let track = through(xy, true, |_| {});
    let (bends, step): (Vec<_>, _) = (track.stations().iter().map(|at| at.curvature.abs()).collect(), track.step());
    let mut squares: Vec<_> =
        bends.iter().map(|bend| friction * 9.81 / (bend - friction * downforce).max(1e-3)).collect();
    let count = bends.len();
    for driving in [true, false] {
        for done in 0..2 * count {
            let [from, to] = [done, done + 1].map(|done| if driving { done } else { 2 * count - done } % count);
            let (squared, grip) = (squares[from], friction * (9.81 + downforce * squares[from]));
            let spare = (grip * grip - bends[from] * bends[from] * squared * squared).max(0.0).sqrt();
            let gain =
                if driving { spare.min(power / squared.sqrt()) - drag * squared } else { spare + drag * squared };
            squares[to] = squares[to].min(squared + 2.0 * gain * step);
        }
    }
    squares.iter().map(|squared| step / squared.sqrt()).sum()
}

#[test]
fn our_lines_are_no_slower_than_the_published_ones() {
    let Some(folder) = tum_folder() else { return };
    for file in fs::read_dir(folder.join("tracks")).unwrap().map(Result::unwrap) {
        let ours = RacingLine::optimise(&Track::load(file.path()).unwrap(), &car("gt3"), 0.7).unwrap();
        let text = fs::read_to_string(folder.join("racelines").join(file.file_name())).unwrap();
        let rows = text.lines().skip(1).filter_map(|row| row.split_once(','));
        let published = rows.map(|(x, y)| [x, y].map(|cell| cell.trim().parse().unwrap())).collect();
        let times = [ours.xy().iter().copied().step_by(5).collect(), published].map(point_mass_time);
        assert!(times[0] < times[1], "{:?}: {times:?}", file.file_name());
    }
}

#[test]
fn the_gt3_laps_at_real_gt3_pace() {
    let Some(folder) = tum_folder() else { return };
    for (name, seconds) in [("Monza", 107.0), ("BrandsHatch", 83.0)] {
        let track = Track::load(folder.join(format!("tracks/{name}.csv"))).unwrap();
        assert_near(RacingLine::reference(&track, &car("gt3")).unwrap().lap_time(), seconds, 0.02, name);
    }
}
