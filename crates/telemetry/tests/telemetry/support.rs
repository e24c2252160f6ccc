//! A drive with known answers, and ways to write it down.

use std::f64::consts::TAU;

use hairpin_base::Result;
use hairpin_telemetry::{Columns, Lap, Reading, read_laps};

/// The circuit is a circle of this radius round the origin, driven clockwise from due north.
pub const RADIUS: f64 = 200.0;
pub const LENGTH: f64 = TAU * RADIUS;
/// Seconds a lap, which no rate of sampling divides.
pub const LAP: f64 = 40.037;
pub const HOME: [f64; 2] = [45.6, 9.3];

/// The car at one moment.
#[derive(Clone, Copy)]
pub struct Moment {
    /// Seconds since it first crossed the line.
    pub time: f64,
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub speed: f64,
    pub throttle: f64,
    pub brake: f64,
    /// 0 before the first crossing.
    pub lap: i32,
    pub lap_time: f64,
    pub fraction: f64,
}

impl Moment {
    pub fn at(time: f64) -> Self {
        let (sine, cosine) = libm::sincos(TAU * time / LAP);
        let turns = time / LAP + 0.3 * sine / TAU;
        let (east, north) = libm::sincos(TAU * turns);
        Self {
            time,
            x: RADIUS * east,
            y: RADIUS * north,
            z: 10.0 + 3.0 * east,
            speed: LENGTH / LAP * (1.0 + 0.3 * cosine),
            throttle: (-sine).max(0.0),
            brake: 0.6 * sine.max(0.0),
            lap: turns.floor() as i32 + 1,
            lap_time: time.rem_euclid(LAP),
            fraction: turns.rem_euclid(1.0),
        }
    }

    /// Latitude and longitude, by the metres in a degree of each at [`HOME`].
    pub fn degrees(&self) -> [f64; 2] {
        [HOME[0] + self.y / 111_143.5, HOME[1] + self.x / 78_019.6]
    }
}

/// The moments from `start` to `end`, counted in laps, at `rate` a second.
pub fn drive(start: f64, end: f64, rate: f64) -> Vec<Moment> {
    (0..=((end - start) * LAP * rate) as usize).map(|row| Moment::at(start * LAP + row as f64 / rate)).collect()
}

/// Three laps, with parts of others before and after.
pub fn stint(rate: f64) -> Vec<Moment> {
    drive(-0.3, 3.2, rate)
}

pub fn table(header: &str, moments: &[Moment], row: impl Fn(&Moment) -> String) -> String {
    moments.iter().fold(format!("{header}\n"), |text, moment| text + &row(moment) + "\n")
}

/// A table that needs nothing worked out.
pub fn plain(moments: &[Moment]) -> String {
    table("time,x,y,speed,lap", moments, |m| format!("{:.3},{:.3},{:.3},{:.3},{}", m.time, m.x, m.y, m.speed, m.lap))
}

pub fn read_with(content: impl AsRef<[u8]>, columns: &[(&str, &str)]) -> Result<Reading> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("log"), content).unwrap();
    let columns: Columns = columns.iter().map(|&(key, name)| (key.into(), name.into())).collect();
    read_laps(&folder.path().join("log"), &columns)
}

pub fn read(content: impl AsRef<[u8]>) -> Vec<Lap> {
    read_with(content, &[]).unwrap().laps
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, bytes).unwrap();
    packer.finish().unwrap()
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}

/// Square metres inside a lap: negative if it runs clockwise.
pub fn area(lap: &Lap) -> f64 {
    let xy = &lap.samples().xy;
    xy.iter().zip(xy.iter().cycle().skip(1)).map(|(a, b)| 0.5 * (a[0] * b[1] - a[1] * b[0])).sum()
}

/// That there are `count` laps, of the circuit's time, length, size and direction.
#[track_caller]
pub fn assert_laps(laps: &[Lap], count: usize) {
    assert_eq!(laps.len(), count);
    for lap in laps {
        assert_near(lap.duration(), LAP, 0.02);
        assert_near(lap.length(), LENGTH, 0.005 * LENGTH);
        assert_near(area(lap) / (0.5 * LENGTH * RADIUS), -1.0, 0.01);
    }
}

/// That the laps start at the line, and have the pedals of the drive.
#[track_caller]
pub fn assert_pedals(laps: &[Lap]) {
    for samples in laps.iter().map(Lap::samples) {
        for (index, moment) in samples.time.iter().map(|&time| Moment::at(time)).enumerate() {
            assert_near(samples.throttle.as_ref().unwrap()[index], moment.throttle, 0.03);
            assert_near(samples.brake.as_ref().unwrap()[index], moment.brake, 0.03);
        }
    }
}
