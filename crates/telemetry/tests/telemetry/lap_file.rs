//! Our own file.

use std::fs;
use std::path::PathBuf;

use hairpin_telemetry::{Columns, Conduct, Lap, Provenance, append_laps, read_laps, save_laps};
use hairpin_track::Track;
use hairpin_vehicle::Car;
use tempfile::TempDir;

use crate::support::*;

fn scratch() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/me.laps");
    (folder, path)
}

/// Three short laps.
fn laps() -> Vec<Lap> {
    read(plain(&stint(1.0)))
}

fn simulated(track: &Track) -> Lap {
    let mut samples = laps()[0].samples().clone();
    let thirds = |scale: f64| Some(samples.time.iter().map(|time| scale * time / 123.0).collect());
    (samples.z, samples.throttle, samples.brake) = (thirds(-7.0), thirds(1.0), thirds(0.1));
    let provenance = Provenance {
        name: "a \"lap\"\nof ours".into(),
        circuit: Some("Nürburgring".into()),
        driver: Some("Ada".into()),
        vehicle: Some("Abarth 500".into()),
        origin: Some([0.1 + 0.2, -1.0 / 3.0]),
        track: Some(track.clone()),
        car: Some(Car::built_in("kart").unwrap()),
        spoiled: true,
        conduct: Some(Conduct { closeness: -1.0 / 7.0, faults: 2.0, ..Conduct::default() }),
    };
    Lap::with_provenance(samples, provenance).unwrap()
}

#[test]
fn laps_come_back_bit_for_bit() {
    let ((_folder, path), track) = (scratch(), Track::generate(3));
    let renamed = Track::from_saved_text(" odd\tname, ", &track.saved_text()).unwrap();
    let written = [simulated(&track), laps().remove(1), simulated(&renamed)];
    save_laps(&path, &written).unwrap();
    for found in [read_laps(&path, &Columns::new()).unwrap().laps, read(gzip(&fs::read(&path).unwrap()))] {
        assert_eq!(format!("{found:?}"), format!("{written:?}"));
        let stored = found[2].provenance().track.as_ref().unwrap();
        assert_eq!((stored.name(), stored.fingerprint()), (" odd\tname, ", track.fingerprint()));
    }
}

#[test]
fn appending_makes_the_file_that_saving_does_with_its_track_once() {
    let ((_folder, path), lap) = (scratch(), simulated(&Track::generate(3)));
    (0..3).for_each(|_| append_laps(&path, std::slice::from_ref(&lap)).unwrap());
    let appended = fs::read(&path).unwrap();
    save_laps(&path, &[lap.clone(), lap.clone(), lap]).unwrap();
    assert!(appended == fs::read(&path).unwrap());
    assert_eq!(String::from_utf8_lossy(&appended).matches("hairpin-track").count(), 1);
}

#[test]
fn a_crash_anywhere_in_a_write_loses_no_finished_lap() {
    let ((_folder, path), laps) = (scratch(), laps());
    save_laps(&path, &laps[..2]).unwrap();
    let finished = fs::read(&path).unwrap().len();
    save_laps(&path, &laps).unwrap();
    let whole = fs::read(&path).unwrap();
    for end in (finished..finished + 24).chain((finished + 24..whole.len()).step_by(97)) {
        for zeros in [0, whole.len() - end] {
            fs::write(&path, [&whole[..end], &vec![0; zeros]].concat()).unwrap();
            assert_eq!(read_laps(&path, &Columns::new()).unwrap().laps.len(), 2);
            append_laps(&path, &laps[2..]).unwrap();
            assert!(fs::read(&path).unwrap() == whole);
        }
    }
}

#[test]
fn damage_is_noted_and_never_makes_appending_drop_later_laps() {
    let ((_folder, path), laps) = (scratch(), laps());
    save_laps(&path, &laps[..1]).unwrap();
    let second = fs::read(&path).unwrap().len();
    save_laps(&path, &laps).unwrap();
    let whole = fs::read(&path).unwrap();
    for (place, left) in [(second + 6, 1), (second + 500, 2)] {
        let mut damaged = whole.clone();
        damaged[place] ^= 1;
        fs::write(&path, &damaged).unwrap();
        let reading = read_laps(&path, &Columns::new()).unwrap();
        assert_eq!((reading.laps.len(), reading.notes.len()), (left, 1));
        append_laps(&path, &laps).ok();
        assert!(fs::read(&path).unwrap().starts_with(&damaged));
    }
}

#[test]
fn other_files_and_newer_versions_are_refused_untouched() {
    let (folder, _) = scratch();
    let path = folder.path().join("mine");
    for (content, words) in [("time,x,y\n", "not a lap file"), ("hairpin-laps 2\n", "version 2 is newer")] {
        fs::write(&path, content).unwrap();
        assert_refused(append_laps(&path, &laps()), words);
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
    assert_refused(read_laps(&path, &Columns::new()), "version 2 is newer");
}

#[test]
#[cfg(unix)]
fn a_file_that_appears_at_any_moment_is_appended_to() {
    let folder = tempfile::tempdir().unwrap();
    let [path, aside] = ["me.laps", "aside"].map(|name| folder.path().join(name));
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (0..500).for_each(|_| append_laps(&path, &[]).unwrap()));
        while !writer.is_finished() {
            fs::rename(&path, &aside).and_then(|()| fs::rename(&aside, &path)).ok();
        }
    });
    assert_eq!(fs::read(&path).unwrap(), b"hairpin-laps 1\n");
}

#[test]
fn writers_at_once_lose_nothing() {
    let ((_folder, path), laps) = (scratch(), laps());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..5).for_each(|_| append_laps(&path, &laps).unwrap()));
        }
    });
    assert_eq!(read_laps(&path, &Columns::new()).unwrap().laps.len(), 60);
}
