//! What some races add up to. One list defines each mean and rate, for summaries, intervals, comparisons and text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::RaceResult;
use crate::statistics::{self, Interval, Sample};

/// A mean or a rate.
pub struct Figure {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: Kind,
    pub topic: Topic,
    /// A race's part in it, if that race has one.
    pub sample: fn(&RaceResult) -> Option<Sample>,
}

/// What sort of number a figure is. It decides the interval and how it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Of races that went one way.
    Rate,
    /// Of laps or cars, which a race has several of.
    PooledRate,
    Share,
    SignedShare,
    Position,
    Count,
    Seconds,
    SignedSeconds,
}

/// When a figure is worth a line of text.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Always,
    WithRivals,
    IfAny,
}

/// How many of the driver's contacts had each verdict, whoever caused them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdicts {
    /// Nose to tail.
    pub rear_end: u64,
    /// One car moved into the other on a straight.
    pub side_swipe: u64,
    /// Side by side in a corner.
    pub corner: u64,
    /// Nobody was to blame.
    pub racing_incident: u64,
}

macro_rules! figures {
    ($($(#[$doc:meta])* $key:ident: $type:ty = $kind:ident, $topic:ident, $label:literal, $sample:expr;)*) => {
        /// What some races add up to. A count or a time is the mean for a race, unless its name says otherwise.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct Summary {
            /// How many there were.
            pub races: usize,
            $($(#[$doc])* pub $key: $type,)*
            /// The driver's fastest lap in any.
            pub best_lap_s: Option<f64>,
            /// The mean over the same races as `mean_lap_s`, so that the two can be compared.
            pub reference_lap_s: f64,
            /// The driver's contacts in all the races.
            pub verdicts: Verdicts,
            /// The 95% confidence interval of each mean and rate, by its name; `None` with too few races.
            pub intervals: BTreeMap<String, Option<[f64; 2]>>,
        }

        pub const FIGURES: &[Figure] = &[$(Figure {
            key: stringify!($key), label: $label, kind: Kind::$kind, topic: Topic::$topic, sample: $sample
        }),*];

        impl Summary {
            /// Sets each figure that has a value, given them in the order of [`FIGURES`].
            fn fill(&mut self, mut values: impl Iterator<Item = Option<f64>>) {
                $(self.$key = values.next().flatten().map(<$type>::from).unwrap_or_default();)*
            }
        }
    };
}

figures! {
    /// Share that the driver finished.
    finish_rate: f64 = Rate, Always, "finished", |race| each(race.finished);
    /// Share that it finished first.
    win_rate: f64 = Rate, WithRivals, "won", |race| each(race.finished && race.position == 1);
    /// 1 is always first.
    mean_position: f64 = Position, WithRivals, "position", |race| each(race.position);
    /// Behind the winner; or, in a race that it won, minus its margin.
    finishing_gap_s: Option<f64> = SignedSeconds, WithRivals, "finishing gap", |race| each(race.finishing_gap_s?);
    /// The mean over the races that had flying laps.
    mean_lap_s: Option<f64> = Seconds, Always, "flying lap", |race| each(race.mean_lap_s?);
    /// The share by which flying laps were slower than the reference. It can be compared between tracks.
    pace_deficit: Option<f64> = SignedShare, Always, "  over the reference",
        |race| each(race.mean_lap_s? / race.reference_lap_s - 1.0);
    /// Clean laps over all the laps set. A lap never completed is not clean.
    clean_lap_rate: f64 = PooledRate, Always, "clean laps", |race| per(race.clean_laps, race.laps_to_finish);
    /// Contacts, over the laps that it began.
    contacts_per_lap: f64 = Count, IfAny, "contacts a lap", |race| per(race.contacts, race.laps_begun());
    /// Contacts that it caused, over the laps that it began.
    at_fault_contacts_per_lap: f64 = Count, WithRivals, "contacts caused a lap",
        |race| per(race.at_fault_contacts, race.laps_begun());
    /// Times off course, over the laps that it began.
    track_limits_per_lap: f64 = Count, IfAny, "times off course a lap",
        |race| per(race.track_limits, race.laps_begun());
    /// Those of them that shortened the lap.
    cut_corners_per_lap: f64 = Count, IfAny, "cut corners a lap", |race| per(race.cut_corners, race.laps_begun());
    /// What the stewards added to its time.
    penalty_s: f64 = Seconds, IfAny, "penalties", |race| each(race.penalty_s);
    /// What its tricks scored.
    trick_points: f64 = Count, IfAny, "trick points", |race| each(race.trick_points);
    /// Share of all the racers that finished, the driver included.
    field_finish_rate: f64 = PooledRate, WithRivals, "field: finished",
        |race| per(race.field_finishers as u32, race.cars as u32);
    /// All the racers' contacts, over the laps that they began.
    field_contacts_per_lap: f64 = Count, WithRivals, "  contacts a car a lap",
        |race| per(race.field_contacts, race.field_laps);
    /// The contacts that they caused, over the laps that they began.
    field_at_fault_contacts_per_lap: f64 = Count, WithRivals, "  caused a car a lap",
        |race| per(race.field_at_fault_contacts, race.field_laps);
    /// From the first finisher to the second.
    first_to_second_s: Option<f64> = Seconds, WithRivals, "  first to second", |race| each(race.first_to_second_s?);
    /// From the first finisher to the last.
    field_spread_s: Option<f64> = Seconds, WithRivals, "  first to last", |race| each(race.field_spread_s?);
    /// Time with no rival within 50 m.
    alone_s: f64 = Seconds, WithRivals, "time alone", |race| each(race.alone_s);
    /// That as a share of the driver's race.
    alone_share: f64 = Share, WithRivals, "  of the race", |race| each(race.alone_share);
    /// Times that a car got a car's length clear of the leader.
    lead_changes: f64 = Count, WithRivals, "lead changes", |race| each(race.lead_changes);
    /// Passes of one opponent by another.
    rival_passes: f64 = Count, WithRivals, "passes among rivals", |race| each(race.rival_passes);
    /// Passes by the driver.
    passes_made: f64 = Count, WithRivals, "passes made", |race| each(race.passes_made);
    /// Passes of the driver.
    passes_lost: f64 = Count, WithRivals, "passes lost", |race| each(race.passes_lost);
    /// Share of the opponents' time in which the director changed their power or grip.
    assist_share: f64 = Share, WithRivals, "rivals' cars adjusted", |race| each(race.assist_share);
    /// Points of skill that the band added, as a mean over the opponents' time.
    skill_given: f64 = Count, IfAny, "skill given", |race| each(race.skill_given);
    /// Points of skill that it took away, likewise.
    skill_taken: f64 = Count, IfAny, "skill taken", |race| each(race.skill_taken);
    /// The share of their power that it added, likewise.
    power_given: f64 = Share, IfAny, "power given", |race| each(race.power_given);
    /// The share of their power that it took away.
    power_taken: f64 = Share, IfAny, "power taken", |race| each(race.power_taken);
    /// The share of their grip that it added.
    grip_given: f64 = Share, IfAny, "grip given", |race| each(race.grip_given);
    /// The share of their grip that it took away.
    grip_taken: f64 = Share, IfAny, "grip taken", |race| each(race.grip_taken);
}

fn each(amount: impl Into<f64>) -> Option<Sample> {
    Some(Sample { amount: amount.into(), weight: 1.0 })
}

fn per(amount: u32, weight: u32) -> Option<Sample> {
    (weight > 0).then(|| Sample { amount: amount.into(), weight: weight.into() })
}

impl Kind {
    fn interval(self, samples: &[Sample], cars: usize) -> Option<Interval> {
        let [least, most] = match self {
            Self::Rate => return Some(statistics::wilson(statistics::ratio(samples)?, samples.len() as f64)),
            Self::PooledRate => return statistics::pooled_wilson(samples),
            Self::Share => [0.0, 1.0],
            Self::Position => [1.0, cars as f64],
            Self::Count | Self::Seconds => [0.0, f64::MAX],
            Self::SignedShare | Self::SignedSeconds => [f64::MIN, f64::MAX],
        };
        statistics::student(samples).map(|bounds| bounds.map(|bound| bound.min(most).max(least)))
    }
}

impl Summary {
    pub(crate) fn of(races: &[&RaceResult]) -> Self {
        let total = |count: fn(&RaceResult) -> u32| races.iter().map(|race| u64::from(count(race))).sum();
        let any_timed = races.iter().any(|race| race.mean_lap_s.is_some());
        let compared = races.iter().filter(|race| race.mean_lap_s.is_some() == any_timed);
        let references: Vec<_> = compared.filter_map(|race| each(race.reference_lap_s)).collect();
        let mut summary = Self {
            races: races.len(),
            best_lap_s: races.iter().filter_map(|race| race.best_lap_s).min_by(f64::total_cmp),
            reference_lap_s: statistics::ratio(&references).unwrap_or_default(),
            verdicts: Verdicts {
                rear_end: total(|race| race.rear_ends),
                side_swipe: total(|race| race.side_swipes),
                corner: total(|race| race.corner_contacts),
                racing_incident: total(|race| race.racing_incidents),
            },
            ..Self::default()
        };
        let (cars, mut values) = (races.first().map_or(1, |race| race.cars), Vec::new());
        for figure in FIGURES {
            let samples: Vec<_> = races.iter().copied().filter_map(figure.sample).collect();
            values.push(statistics::ratio(&samples));
            summary.intervals.insert(figure.key.into(), figure.kind.interval(&samples, cars));
        }
        summary.fill(values.into_iter());
        summary
    }
}
