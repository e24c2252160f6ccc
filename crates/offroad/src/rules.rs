//! The settings of an episode.

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_env::Ending;
use serde::{Deserialize, Serialize};

/// The most hunters in one world.
pub const MAX_HUNTERS: usize = 2000;

/// What an episode is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mission {
    /// The courier takes its cargo to a depot.
    Deliver,
    /// There is no courier, and factions fight until one is left.
    Skirmish,
}

/// How episodes begin, end and are scored.
#[derive(Clone, Debug, Serialize)]
pub struct Rules {
    pub mission: Mission,
    /// The least and the most that the cheapest way to the depot costs, in metres of easy ground, 40 to 3,000.
    pub trip_m: [f32; 2],
    /// How many the courier sets out with, 1 to 16.
    pub crates: u32,
    /// From 0.01 s to a day. `None` is ample time to arrive, or five minutes for a skirmish.
    pub max_episode_s: Option<f64>,
    /// The mishaps that end an episode, besides losing the cargo or the car.
    pub end_on: Vec<Ending>,
    /// The weight of each term.
    pub reward: CourierRewardTerms,
    #[serde(skip)]
    pub abilities: Abilities,
}

hairpin_base::switches! {
    Abilities:
    /// Cars feel hills, cliffs and ravines.
    slopes,
    /// Each material has its own grip and drag.
    materials,
    /// Cars hit tall rocks, and jolt over low ones.
    rocks,
    /// Water slows, pushes and drowns cars.
    water,
    /// Props are published to the mesh, and so is a parked truck.
    publishing,
    /// Ground, rocks and props block sight.
    sight_lines,
    /// Tall grass hides whoever keeps low or still.
    grass,
    /// Hunters hear engines, shots and running feet.
    hearing,
    /// Those on foot probe ahead for rocks.
    probing,
    /// A runner who treads on a rock stumbles.
    stumbling,
    /// A deep current knocks them down.
    currents,
    /// So does a fall.
    falls,
    /// A place counts as cover only if it passes a collision test.
    cover,
    /// A firing place must also give a line of fire to someone who stands up.
    lines_of_fire,
    /// Hunters far from the courier think and move less often.
    detail,
}

hairpin_env::reward_terms! {
    /// A number for each term of a courier's reward: its weight, or its unweighted value in a step.
    CourierRewardTerms {
        /// Metres by which the cheapest way to the depot has shrunk.
        progress,
        /// On arriving, the share of the crates that it still has.
        goal,
        /// Minus the share of the crates that hunters took, or plus that which it took back.
        stolen,
        /// Minus the damage taken, of which 1 wrecks the car.
        damage,
        /// Minus 1 when the episode ends in any way but arriving or running out of time.
        failure,
        /// Minus the seconds spent in a hunter's sight.
        seen,
        /// Minus the squares of the changes in steer and pedal.
        comfort,
    }
}

impl Rules {
    /// The defaults of a mission.
    pub fn of(mission: Mission) -> Self {
        let reward = CourierRewardTerms {
            progress: 1.0,
            goal: 200.0,
            stolen: 200.0,
            damage: 200.0,
            failure: 200.0,
            seen: 0.0,
            comfort: 0.1,
        };
        let (end_on, abilities) = (vec![Ending::Stuck], Abilities::default());
        Self { mission, trip_m: [500.0, 800.0], crates: 2, max_episode_s: None, end_on, reward, abilities }
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        check_trip(self.trip_m)?;
        check_range("crates", self.crates, 1..=16)?;
        self.max_episode_s.map_or(Ok(()), |seconds| check_range("max_episode_s", seconds, 0.01..=86_400.0))?;
        let is_possible = |ending: &Ending| matches!(ending, Ending::Stuck | Ending::Wall | Ending::Contact);
        ensure!(self.end_on.iter().all(is_possible), "off road, `end_on` can name only stuck, wall and contact");
        self.reward.check()
    }

    /// Seconds until an episode is cut short.
    pub fn time_limit_s(&self) -> f64 {
        self.max_episode_s.unwrap_or(match self.mission {
            Mission::Deliver => 60.0 + 0.2 * f64::from(self.trip_m[1]),
            Mission::Skirmish => 300.0,
        })
    }
}

pub(crate) fn check_trip(trip_m @ [least, most]: [f32; 2]) -> Result<()> {
    trip_m.into_iter().try_for_each(|metres| check_range("trip_m", metres, 40.0..=3000.0))?;
    ensure!(least <= most, "`trip_m` must be [least, most], not [{least}, {most}]");
    Ok(())
}
