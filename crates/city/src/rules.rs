//! The settings of an episode.

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_env::{Ending, OnCrash};
use serde::{Deserialize, Serialize};

/// The most cars with seats in one town.
pub const MAX_CARS: usize = 16;
pub(crate) const MOST_WANTED: u32 = 5;

/// What the agents are to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mission {
    /// Each reaches a destination of its own, lawfully.
    Errand,
    /// They are police, and catch a fugitive.
    Chase,
    /// The first is a fugitive, and everyone else is police.
    Flee,
    /// Everyone races through the same checkpoints.
    Race,
}

/// How episodes begin, end and are scored.
#[derive(Clone, Debug, Serialize)]
pub struct Rules {
    pub mission: Mission,
    /// The least and the most metres to a destination, or from one checkpoint to the next, 20 to 50,000.
    pub trip_m: [f32; 2],
    /// How many a race has, 1 to 100.
    pub checkpoints: u32,
    /// The fugitive's wanted level at the start, 1 to 5.
    pub wanted: u32,
    /// From 0.01 s to a day. `None` is ample time to arrive, or two minutes for a chase.
    pub max_episode_s: Option<f64>,
    /// The mishaps that end an episode.
    pub end_on: Vec<Ending>,
    /// What follows one of those. With `None` a lone agent drives on, and one of several is removed.
    pub on_crash: Option<OnCrash>,
    /// The weight of each term.
    pub reward: CityRewardTerms,
    #[serde(skip)]
    pub abilities: Abilities,
}

hairpin_base::switches! {
    Abilities:
    /// A struck car switches to full physics.
    full_physics,
    /// A car that is off its rails finds its way back, and merges into a free slot.
    merging,
    /// Drivers try out each lane before they choose one.
    lane_choice,
    /// Drivers simulate where others will be, and do not take them to stand still.
    foresight,
    /// The car that an agent shifts out of carries on with its goal.
    carrying_on,
    /// The wanted level rises in sight of the police, and falls out of it.
    escalation,
    /// Blows damage the fugitive's car, until it is wrecked.
    damage,
}

hairpin_env::reward_terms! {
    /// A number for each term of a city's reward: its weight, or its unweighted value in a step.
    CityRewardTerms {
        /// Metres nearer the goal than ever before. In a chase, metres closed on the fugitive, or gained on the police.
        progress,
        /// 1 for arriving, for a checkpoint, or for winning a chase; -1 for losing one.
        goal,
        /// Minus 1 for each contact with a car, a person, an animal or a wall.
        contact,
        /// Minus 1 for each of those that was its own fault.
        at_fault,
        /// Minus 1 when the car leaves the carriageway.
        off_course,
        /// Minus 1 for each red light or stop sign that it runs.
        controls,
        /// Minus 1 for each junction that it enters without approval.
        right_of_way,
        /// Minus the metres that it gains by going over the limit.
        speeding,
        /// Minus the metres driven, times the square of its metres from the middle of a lawful lane, at most 4.
        lane,
        /// Minus the seconds spent too near a car ahead or alongside, or a line that it must stop at, each counting from 0 to 1.
        headway,
        /// Minus the seconds spent standing, with nothing to wait for.
        idling,
        /// Minus the squares of the changes in steer and pedal.
        comfort,
    }
}

impl Rules {
    /// The defaults of a mission. Only an errand is scored on the law.
    pub fn of(mission: Mission) -> Self {
        use Ending::{Contact, OffCourse, Stuck, Wall, WrongWay};
        let lawless = CityRewardTerms { progress: 1.0, goal: 100.0, contact: 5.0, ..CityRewardTerms::default() };
        let (end_on, reward) = match mission {
            Mission::Errand => {
                let reward = CityRewardTerms {
                    goal: 20.0,
                    contact: 50.0,
                    at_fault: 100.0,
                    off_course: 100.0,
                    controls: 60.0,
                    right_of_way: 40.0,
                    speeding: 4.0,
                    lane: 0.5,
                    headway: 30.0,
                    idling: 4.0,
                    comfort: 0.2,
                    ..lawless
                };
                (vec![OffCourse, Wall, Contact, Stuck, WrongWay], reward)
            }
            _ => (vec![Stuck], lawless),
        };
        let (trip_m, abilities) = ([300.0, 700.0], Abilities::default());
        Self {
            mission,
            trip_m,
            checkpoints: 3,
            wanted: 2,
            max_episode_s: None,
            end_on,
            on_crash: None,
            reward,
            abilities,
        }
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        let [least, most] = self.trip_m;
        self.trip_m.into_iter().try_for_each(|metres| check_range("trip_m", metres, 20.0..=50_000.0))?;
        ensure!(least <= most, "`trip_m` must be [least, most], not [{least}, {most}]");
        check_range("checkpoints", self.checkpoints, 1..=100)?;
        check_range("wanted", self.wanted, 1..=MOST_WANTED)?;
        self.max_episode_s.map_or(Ok(()), |seconds| check_range("max_episode_s", seconds, 0.01..=86_400.0))?;
        self.reward.check()
    }

    /// Seconds until an episode is cut short.
    pub fn time_limit_s(&self) -> f64 {
        let trip = f64::from(self.trip_m[1]);
        self.max_episode_s.unwrap_or(match self.mission {
            Mission::Errand => 250.0 + 0.5 * trip,
            Mission::Race => 60.0 + 0.2 * trip * f64::from(self.checkpoints),
            Mission::Chase | Mission::Flee => 120.0,
        })
    }
}
