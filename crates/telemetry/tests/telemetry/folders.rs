//! Folders, and gzip.

use hairpin_base::Result;
use hairpin_telemetry::{Columns, Reading, read_laps};

use crate::support::*;

fn read_folder(files: &[(&str, &str)]) -> Result<Reading> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        hairpin_base::files::write(&folder.path().join(name), text.as_bytes()).unwrap();
    }
    read_laps(folder.path(), &Columns::new())
}

fn names(reading: &Reading) -> Vec<&str> {
    reading.laps.iter().map(|lap| lap.name()).collect()
}

const BROKEN: (&str, &str) = ("broken.csv", "time,speed\n0,1\n1,2\n");
const ASIDES: [(&str, &str); 4] = [
    ("SOURCE.md", "Columns are x y speed\nand so on and on\n"),
    ("LICENSE", "Permission is hereby granted, free of charge.\n"),
    ("laps.csv", "driver,lap,lap_time_s\nA,1,90.1\nA,2,90.4\n"),
    ("laptimes.json", r#"{"time": [90.1, NaN], "lap": [1, 2]}"#),
];

#[test]
fn a_folder_is_read_in_natural_order_and_notes_only_broken_telemetry() {
    let lap = plain(&drive(-0.1, 1.1, 10.0));
    let logs = [("day/lap10.csv", &*lap), ("day/lap2.csv", &lap), ("day/.draft", &lap), BROKEN];
    let reading = read_folder(&[logs, ASIDES].concat()).unwrap();
    assert_eq!(names(&reading), ["day/lap2.csv, lap 1", "day/lap10.csv, lap 1"]);
    assert!(matches!(&reading.notes[..], [note] if note.starts_with("broken.csv: there is no position")));
}

#[test]
fn dated_files_come_oldest_first() {
    let on = |date: f64| {
        plain(&drive(-0.1, 1.1, 10.0).iter().map(|m| Moment { time: date + m.time, ..*m }).collect::<Vec<_>>())
    };
    let reading = read_folder(&[("a.csv", &on(1.8e9)), ("b.csv", &on(1.7e9))]).unwrap();
    assert_eq!(names(&reading), ["b.csv, lap 1", "a.csv, lap 1"]);
}

#[test]
fn a_folder_with_no_laps_gives_the_reasons() {
    assert_refused(read_folder(&[BROKEN, ASIDES[1]]), "broken.csv: there is no position");
    assert_refused(read_folder(&[]), "there are no laps in");
}

#[test]
fn gzip_that_is_cut_short_keeps_its_whole_laps() {
    let packed = gzip(plain(&stint(10.0)).as_bytes());
    let reading = read_with(&packed[..packed.len() * 3 / 4], &[]).unwrap();
    assert_laps(&reading.laps, 2);
    assert!(reading.notes[0].contains("cut short"));
}

#[test]
fn gzip_cannot_unpack_beyond_the_limit() {
    assert_refused(read_with(gzip(&vec![b'0'; 1 << 20]).repeat(513), &[]), "over the limit of 512 MB");
}
