//! Turning a race into the player's laps, with how it behaved among other cars.

use hairpin_race::{CarState, Venue};
use hairpin_telemetry::{Conduct, Provenance, Samples};

/// Seconds within which a rival is company, and a car ahead is being followed or could be passed.
const COMPANY: f64 = 1.0;
const FOLLOWING: f64 = 2.5;
/// A driver that is closing by more than this share of its speed is catching a car, and not yet following it.
const CATCHING: f64 = 0.03;
/// Seconds that are added to a gap, so that a moment nose to tail does not outweigh the rest.
const CLOSEST: f64 = 0.05;
/// Seconds after the start in which cars are side by side because the grid is.
const GETAWAY: f64 = 20.0;

/// The player's part in one race.
#[derive(Clone, Default)]
pub struct Tape {
    /// The time, x, y, z, speed, throttle and brake, since the line.
    rows: Vec<[f64; 7]>,
    /// The car as it was at the last step, and at the line.
    last: CarState,
    at_line: CarState,
    conduct: Conduct,
    /// Whether the lap from the grid is kept too.
    keeps_first: bool,
    /// Those that it has completed, until they are taken.
    pub laps: Vec<(Samples, Provenance)>,
}

impl Tape {
    /// A tape of every lap, and not only of the flying ones. It should first be shown the race as the car meets the line.
    pub fn whole() -> Self {
        Self { keeps_first: true, ..Self::default() }
    }

    /// Whether it has been shown nothing yet.
    pub fn is_blank(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn follow(&mut self, cars: &[CarState], venue: &Venue) {
        let (me, track) = (cars[0], &venue.course.track);
        let [x, y, z] = me.xyz;
        let row = [me.tally.time_s, x, y, z, speed(&me), me.controls[1].into(), me.controls[2].into()];
        let before = self.rows.last().copied().unwrap_or(row);
        self.watch(cars, venue, row[0] - before[0]);
        if me.tally.laps > self.last.tally.laps {
            let share = ((f64::from(me.tally.race_s) - before[0]) / (row[0] - before[0])).clamp(0.0, 1.0);
            let line: [f64; 7] = std::array::from_fn(|part| before[part] + (row[part] - before[part]) * share);
            self.rows.push(line);
            let rows = std::mem::replace(&mut self.rows, vec![line]);
            // Where the lap from the grid is not kept, how the driver behaved in it counts towards the next.
            if self.keeps_first || me.tally.laps > 1 || !track.is_closed() {
                let provenance = Provenance {
                    circuit: Some(track.name().into()),
                    track: Some(track.clone()),
                    car: Some(venue.seats[0].entry.car.clone()),
                    spoiled: me.tally.clean_laps == self.at_line.tally.clean_laps,
                    conduct: (venue.racers().len() > 1).then(|| std::mem::take(&mut self.conduct)),
                    ..Provenance::default()
                };
                self.laps.push((samples(&rows), provenance));
            }
            self.at_line = me;
        }
        self.rows.push(row);
        self.last = me;
    }

    /// Adds so many seconds to the driver's conduct.
    fn watch(&mut self, cars: &[CarState], venue: &Venue, seconds: f64) {
        let (me, car, track) = (&cars[0], &venue.seats[0].entry.car, &venue.course.track);
        self.conduct.faults += f64::from(me.tally.faults - self.last.tally.faults);
        let lead = |other: &CarState| {
            let metres = f64::from(other.s - me.s);
            if track.is_closed() { metres - track.length() * (metres / track.length()).round() } else { metres }
        };
        let gap = |other: &CarState| (lead(other).abs() - f64::from(car.length)).max(0.0) / speed(me).max(1e-3);
        let rivals = cars[1..].iter().filter(|other| other.present && !other.civilian && !other.tally.finished);
        if speed(me) < 2.0 * f64::from(car.length) || me.tally.finished {
            return;
        }
        self.conduct.company_s += seconds * f64::from(rivals.clone().any(|other| gap(other) < COMPANY));
        let Some(ahead) = rivals.filter(|other| lead(other) > 0.0).min_by(|a, b| lead(a).total_cmp(&lead(b))) else {
            return;
        };
        let is_out = (ahead.offset - me.offset).abs() > car.width;
        let is_steady = (speed(me) - speed(ahead)).abs() < CATCHING * speed(me);
        if gap(ahead) < FOLLOWING && !is_out && is_steady {
            self.conduct.following_s += seconds;
            self.conduct.closeness += seconds / (gap(ahead) + CLOSEST);
        }
        if gap(ahead) < COMPANY && me.tally.time_s > GETAWAY {
            self.conduct.chances_s += seconds;
            self.conduct.attempts_s += seconds * f64::from(gap(ahead) == 0.0 && speed(me) > speed(ahead));
        }
    }
}

fn speed(car: &CarState) -> f64 {
    car.velocity.iter().map(|part| part * part).sum::<f32>().sqrt().into()
}

fn samples(rows: &[[f64; 7]]) -> Samples {
    let (mut samples, column) = (Samples::default(), |part: usize| rows.iter().map(|row| row[part]).collect());
    (samples.time, samples.xy, samples.speed) =
        (column(0), rows.iter().map(|row| [row[1], row[2]]).collect(), column(4));
    [samples.z, samples.throttle, samples.brake] = [3, 5, 6].map(|part| Some(column(part)));
    samples
}
