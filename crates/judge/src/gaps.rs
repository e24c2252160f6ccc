//! Where the opponents were against the driver, over the course of the race.

use hairpin_race::{Racer, Venue};
use serde::{Deserialize, Serialize};

/// The race is measured at the start, and at the end of each of this many equal parts.
const PARTS: usize = 100;

/// The opponents' mean lead over the driver, at 101 even shares of the driver's race distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gaps {
    /// From 0 at the line to 1 at the flag.
    pub share: Vec<f64>,
    /// In how many races the driver got that far.
    pub races: Vec<usize>,
    /// Each of the director's groups; with no director, the whole field.
    pub groups: Vec<GroupGap>,
}

/// One group's gaps, in metres. Each is `None` at a share that the driver never reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupGap {
    /// Its name.
    pub group: String,
    /// How many opponents are in it.
    pub cars: usize,
    /// Their mean lead over the driver; negative behind it.
    pub lead_m: Vec<Option<f64>>,
    /// The mean lead that the director wanted of them, if there is one.
    pub target_m: Option<Vec<Option<f64>>>,
}

/// Each seat's lead and target at each mark that the driver has reached, in one race.
pub struct GapTrace {
    /// The driver's distance at the first mark and the last.
    span: [f64; 2],
    marks: Vec<Vec<[f64; 2]>>,
}

/// The sum of many races' traces. It is kept in whole millimetres, so the order in which races end cannot change it.
#[derive(Default, Serialize, Deserialize)]
pub struct GapTotals {
    races: Vec<usize>,
    sums: Vec<Vec<[i64; 2]>>,
    /// Each group's name and seats, and whether a director sets their targets.
    groups: Vec<(String, Vec<usize>)>,
    has_director: bool,
}

impl GapTrace {
    /// On a stage the grid is beyond the line, so the driver's race begins where it stands.
    pub fn new(grid: &[Racer], race_length: f64) -> Self {
        Self { span: [grid[0].distance_m.max(0.0), race_length], marks: Vec::new() }
    }

    /// Notes each mark that the driver reached during a step, with every car where it was at that moment.
    pub fn follow(&mut self, before: &[Racer], after: &[Racer]) {
        let (from, to) = (before[0].distance_m, after[0].distance_m);
        while self.marks.len() <= PARTS {
            let mark = self.span[0] + (self.span[1] - self.span[0]) * self.marks.len() as f64 / PARTS as f64;
            if to < mark && !after[0].finished {
                return;
            }
            let part = if to > from { ((mark - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 };
            let gap = |(before, after): (&Racer, &Racer)| {
                let leads = [before.distance_m - from, after.distance_m - to];
                [leads[0] + (leads[1] - leads[0]) * part, after.target_m.into()]
            };
            self.marks.push(before.iter().zip(after).map(gap).collect());
        }
    }
}

impl GapTotals {
    pub fn add(&mut self, trace: &GapTrace) {
        let millimetres =
            |gaps: &Vec<[f64; 2]>| gaps.iter().map(|gap| gap.map(|metres| (1000.0 * metres).round() as i64)).collect();
        self.join(&Self {
            races: vec![1; trace.marks.len()],
            sums: trace.marks.iter().map(millimetres).collect(),
            ..Self::default()
        });
    }

    /// Adds the totals of other races.
    pub fn join(&mut self, other: &Self) {
        self.races.resize(PARTS + 1, 0);
        self.sums.resize(PARTS + 1, Vec::new());
        self.races.iter_mut().zip(&other.races).for_each(|(races, more)| *races += more);
        for (sums, more) in self.sums.iter_mut().zip(&other.sums) {
            sums.resize(sums.len().max(more.len()), [0; 2]);
            sums.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(sum, more)| *sum += more);
        }
    }

    /// Takes its groups from the field at a venue.
    pub fn grouped(mut self, venue: &Venue) -> Self {
        for seat in 1..venue.racers().len() {
            let name = venue.director.as_ref().map_or("field", |director| director.group(seat - 1));
            match self.groups.iter_mut().find(|(known, _)| known == name) {
                Some((_, seats)) => seats.push(seat),
                None => self.groups.push((name.into(), vec![seat])),
            }
        }
        Self { has_director: venue.director.is_some(), ..self }
    }

    /// Each group's means, if there are opponents.
    pub fn means(&self) -> Option<Gaps> {
        let groups = self.groups.iter().map(|(name, seats)| GroupGap {
            group: name.clone(),
            cars: seats.len(),
            lead_m: self.mean(seats, 0),
            target_m: self.has_director.then(|| self.mean(seats, 1)),
        });
        let share = (0..=PARTS).map(|mark| mark as f64 / PARTS as f64).collect();
        (groups.len() > 0).then(|| Gaps { share, races: self.races.clone(), groups: groups.collect() })
    }

    fn mean(&self, seats: &[usize], column: usize) -> Vec<Option<f64>> {
        let mean = |(sums, &races): (&Vec<[i64; 2]>, &usize)| {
            let millimetres = || seats.iter().map(|&seat| sums[seat][column] as f64).sum::<f64>();
            (races > 0).then(|| (millimetres() / (races * seats.len()) as f64).round() / 1000.0)
        };
        self.sums.iter().zip(&self.races).map(mean).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_exact_between_steps_and_stop_where_the_driver_does() {
        // The driver starts 20 m back at 37 m a step, and its rival gains a tenth of each metre that the driver covers.
        let field = |step: u32| {
            let covered = 37.0 * f64::from(step) - 20.0;
            [covered, 5.0 + 1.1 * covered].map(|distance_m| Racer { distance_m, ..Racer::default() })
        };
        let mut totals = GapTotals::default();
        for steps in [15, 30] {
            let mut trace = GapTrace::new(&field(0), 1000.0);
            (0..steps).for_each(|step| trace.follow(&field(step), &field(step + 1)));
            totals.add(&trace);
        }
        assert_eq!(totals.mean(&[1], 0), (0..=100).map(|mark| Some(5.0 + f64::from(mark))).collect::<Vec<_>>());
        assert_eq!([0, 53, 54, 100].map(|mark| totals.races[mark]), [2, 2, 1, 1]);
    }
}
