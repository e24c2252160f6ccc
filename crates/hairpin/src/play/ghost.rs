//! The player's best lap, to chase.

use hairpin_telemetry::Lap;
use hairpin_track::Track;
use hairpin_vehicle::Car;
use serde_json::{Value, json};

/// Each sample's time, metres from the line, x, y, z and heading.
pub struct Ghost(Vec<[f64; 6]>);

impl Ghost {
    /// The fastest of the laps that were driven in this car from this `line` on this track, clean if any was.
    pub fn best(laps: &[Lap], track: &Track, car: &Car, line: f64) -> Option<Self> {
        let is_alike = |lap: &&Lap| {
            let ([x, y], provenance) = (lap.samples().xy[0], lap.provenance());
            let (start, at) = (track.at(line), track.at(track.project_near([x, y], line).0));
            provenance.car.as_ref() == Some(car)
                && provenance.track.as_ref().map(Track::fingerprint) == Some(track.fingerprint())
                && (!track.is_closed() || libm::hypot(at.x - start.x, at.y - start.y) < f64::from(car.length))
        };
        let rank = |lap: &&Lap| (lap.provenance().spoiled, (1e3 * lap.duration()) as u64);
        let samples = laps.iter().filter(is_alike).min_by_key(rank)?.samples();
        let (mut s, mut covered) = (if track.is_closed() { line } else { track.project(samples.xy[0]).0 }, 0.0);
        covered += s - line;
        let rows = samples.xy.iter().enumerate().map(|(index, &[x, y])| {
            let (next, offset) = track.project_near([x, y], s);
            let gained = next - std::mem::replace(&mut s, next);
            covered += gained - track.length() * (gained / track.length()).round();
            let [from, to] = [index.saturating_sub(1), (index + 1).min(samples.xy.len() - 1)].map(|at| samples.xy[at]);
            let heading = if from == to { track.at(s).heading } else { libm::atan2(to[1] - from[1], to[0] - from[0]) };
            let z = samples.z.as_ref().map_or_else(|| track.point(s, offset)[2], |z| z[index]);
            [samples.time[index] - samples.time[0], covered, x, y, z, heading]
        });
        Some(Self(rows.collect()))
    }

    /// Where it is so many `seconds` into the lap, and by how many it beat a car that has then `covered` so many metres.
    pub fn against(&self, seconds: f64, covered: f64) -> Value {
        let ([_, distance, x, y, z, heading], [then, ..]) = (self.at(0, seconds), self.at(1, covered));
        json!({ "x": x, "y": y, "z": z, "heading": heading, "distance": distance, "delta": seconds - then })
    }

    /// The row at which one `column` first reaches a value.
    fn at(&self, column: usize, value: f64) -> [f64; 6] {
        let next = self.0.iter().position(|row| row[column] >= value).unwrap_or(self.0.len() - 1).max(1);
        let (from, to) = (self.0[next - 1], self.0[next]);
        let share = ((value - from[column]) / (to[column] - from[column]).max(1e-9)).clamp(0.0, 1.0);
        // Headings wrap, so they are not blended.
        std::array::from_fn(|part| if part == 5 { to[part] } else { from[part] + (to[part] - from[part]) * share })
    }
}
