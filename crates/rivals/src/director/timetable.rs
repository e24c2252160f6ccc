//! How long the reference lap takes to reach each place.

use hairpin_line::RacingLine;
use hairpin_track::Track;

/// Points in the table.
const STEPS: usize = 1024;

/// A gap in metres shrinks in every corner and grows on every straight, whatever the drivers do. As a difference of
/// these times it holds still.
#[derive(Debug)]
pub struct Timetable {
    /// Seconds from `s` = 0, at even steps up to the track's end.
    times: Vec<f64>,
    length: f64,
    is_closed: bool,
}

impl Timetable {
    /// A stage's reference starts from rest, so speeds under `least_speed` count as that.
    pub fn new(track: &Track, reference: &RacingLine, least_speed: f64) -> Self {
        let (step, mut times) = (track.length() / STEPS as f64, vec![0.0]);
        for index in 0..STEPS {
            times.push(times[index] + step / reference.speed_at((index as f64 + 0.5) * step).max(least_speed));
        }
        Self { times, length: track.length(), is_closed: track.is_closed() }
    }

    /// The time at `s`, which runs on through later laps, and beyond the ends of a stage.
    #[inline]
    pub fn at(&self, s: f64) -> f64 {
        let laps = if self.is_closed { (s / self.length).floor() } else { 0.0 };
        let place = (s / self.length - laps) * STEPS as f64;
        let index = (place as usize).min(STEPS - 1);
        laps * self.times[STEPS]
            + self.times[index]
            + (self.times[index + 1] - self.times[index]) * (place - index as f64)
    }

    pub fn mean_speed(&self) -> f64 {
        self.length / self.times[STEPS]
    }
}
