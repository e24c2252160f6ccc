//! A director's file. docs/directors.md explains each key.

use std::sync::Arc;

use hairpin_base::settings::{self, check_range};
use hairpin_base::{Context, Result, ensure};
use hairpin_env::driver::Director;
use hairpin_line::RacingLine;
use hairpin_race::{Arcade, Items, MAX_CARS, Ramps};
use hairpin_track::Track;
use hairpin_vehicle::Car;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::band::Band;
use super::layout;
use crate::LineDriver;

const FORMAT_VERSION: u32 = 1;
const MAX_POINTS: usize = 100;
const MAX_METRES: f32 = 10_000.0;
const SHIPPED: [(&str, &str); 4] = [
    ("catch-up", include_str!("../../../../configs/directors/catch-up.toml")),
    ("roles", include_str!("../../../../configs/directors/roles.toml")),
    ("pure", include_str!("../../../../configs/directors/pure.toml")),
    ("arcade", include_str!("../../../../configs/directors/arcade.toml")),
];

/// What a director does, on any track.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    /// Metres either side of its point within which a rival is left alone. Raise it if close racing feels rigged.
    pub(super) dead_zone: f32,
    /// The least number of seconds in which an effect can go from nothing to its cap.
    pub(super) response: f32,
    /// Seconds in which a steady pull on a rival that is ahead doubles, so that it settles on its point and not beyond
    /// it. With 0 it never does.
    pub(super) settling: f32,
    /// Seconds at the start in which every rival has full skill.
    pub(super) flat_out: f32,
    /// The last share of the race, over which the band fades to nothing.
    pub(super) ease_off: f32,
    /// The lowest that a rival's skill is taken. Put it below 0 to wait for a very slow player.
    pub(super) least_skill: f32,
    /// A factor on the groups' points. Without it, they shrink with a race that is shorter than `full_distance`.
    pub(super) scale: Option<f32>,
    pub(super) full_distance: f32,
    /// The help for a rival that is behind its point.
    pub(super) behind: Pull,
    /// What is taken from one that is ahead of it.
    pub(super) ahead: Pull,
    /// From the front of the grid to the back. With none, every rival's point is the player.
    pub(super) groups: Vec<Group>,
    pub(super) items: Items,
    pub(super) ramps: Ramps,
}

/// One side of the band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pull {
    /// Metres beyond the dead zone over which the effects grow to their caps. Lower it for a tighter pack.
    pub ramp: f32,
    /// Points of skill.
    pub skill: f32,
    /// A share of the engine's torque.
    pub power: f32,
    /// A share of the tyres' friction.
    pub grip: f32,
}

/// Rivals that share a point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    /// How many there are in a full field. Another field is shared out in proportion.
    #[serde(default = "one")]
    pub count: usize,
    /// Metres ahead of the player, at even steps from the start to the flag.
    pub points: Vec<f32>,
    /// Metres beyond its point that it aims, to allow for the ground that it loses to a fast player.
    #[serde(default)]
    pub in_hand: f32,
    #[serde(default)]
    pub role: Role,
}

/// How a group treats the player, besides aiming for its point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It races, and lets others by when it is well ahead of its point.
    #[default]
    Racer,
    /// It never lets anyone by.
    Teaser,
    /// It passes the player only after the player errs.
    Stalker,
    /// It never passes the player.
    Backmarker,
}

fn one() -> usize {
    1
}

impl Script {
    /// The directors that have names.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> + Clone {
        SHIPPED.into_iter().map(|(name, _)| name)
    }

    /// The director that a name stands for.
    pub fn built_in(name: &str) -> Option<Self> {
        let (_, text) = SHIPPED.into_iter().find(|(known, _)| *known == name)?;
        Some(Self::from_toml(text).expect("the shipped files are valid"))
    }

    /// Reads the text of a director's file.
    pub fn from_toml(text: &str) -> Result<Self> {
        let script: Self = settings::from_toml(text, FORMAT_VERSION)?;
        script.check()?;
        ensure!(
            script.has_band() || script.has_arcade(),
            "this director does nothing; give `skill`, `power` or `grip` under `[behind]` or `[ahead]`"
        );
        Ok(script)
    }

    /// This director with some keys changed.
    pub fn with(&self, changes: Map<String, Value>) -> Result<Self> {
        let mut values = json!(self);
        settings::merge(&mut values, changes.into());
        let script: Self = settings::from_value(values)?;
        script.check().map(|()| script)
    }

    /// This director with no pull on the rivals, and no roles. Its items and ramps stay.
    pub fn without_band(&self) -> Self {
        Self { items: self.items.clone(), ramps: self.ramps.clone(), ..Self::default() }
    }

    /// Whether it pulls on the rivals at all.
    pub fn has_band(&self) -> bool {
        [self.behind, self.ahead].iter().any(|pull| pull.skill + pull.power + pull.grip > 0.0)
    }

    /// How many cars its groups are written for, with the player.
    pub fn num_cars(&self) -> Option<usize> {
        (!self.groups.is_empty()).then(|| 1 + self.groups.iter().map(|group| group.count).sum::<usize>())
    }

    /// The band on so many `rivals`, where `reference` is the racing line of the player's `car`.
    pub fn band(&self, track: &Track, car: &Car, reference: &RacingLine, rivals: usize) -> Arc<dyn Director> {
        Arc::new(Band::new(self, track, car, reference, rivals))
    }

    /// Whether it has items or ramps.
    pub fn has_arcade(&self) -> bool {
        self.items.boxes + self.ramps.count > 0
    }

    /// Its items and ramps, placed to suit a `driver` of the player's `car`.
    pub fn arcade(&self, track: &Track, car: &Car, driver: &LineDriver) -> Arcade {
        layout::arcade(self, track, car, driver.routes())
    }

    fn check(&self) -> Result<()> {
        check_range("dead_zone", self.dead_zone, 0.0..=MAX_METRES)?;
        check_range("response", self.response, 0.0..=600.0)?;
        check_range("settling", self.settling, 0.0..=600.0)?;
        check_range("flat_out", self.flat_out, 0.0..=600.0)?;
        check_range("ease_off", self.ease_off, 0.0..=1.0)?;
        check_range("least_skill", self.least_skill, -20.0..=1.0)?;
        self.scale.map_or(Ok(()), |scale| check_range("scale", scale, 0.0..=10.0))?;
        check_range("full_distance", self.full_distance, 0.0..=1e7)?;
        self.behind.check().within("`behind`")?;
        self.ahead.check().within("`ahead`")?;
        for (index, group) in self.groups.iter().enumerate() {
            group.check().within(format_args!("group `{}`", group.name))?;
            let is_new = self.groups[..index].iter().all(|other| other.name != group.name);
            ensure!(is_new, "two groups are named `{}`", group.name);
        }
        let cars = self.num_cars().unwrap_or(1);
        ensure!(cars <= MAX_CARS, "the groups have {} rivals, over the limit of {}", cars - 1, MAX_CARS - 1);
        self.items.check().within("`items`").and(self.ramps.check().within("`ramps`"))
    }
}

impl Pull {
    fn check(&self) -> Result<()> {
        check_range("ramp", self.ramp, 0.0..=MAX_METRES)?;
        check_range("skill", self.skill, 0.0..=20.0)?;
        check_range("power", self.power, 0.0..=0.5)?;
        check_range("grip", self.grip, 0.0..=0.5)
    }
}

impl Group {
    fn check(&self) -> Result<()> {
        ensure!(!self.name.trim().is_empty() && self.name.len() <= 100, "`name` must have 1 to 100 letters");
        check_range("in_hand", self.in_hand, 0.0..=MAX_METRES)?;
        check_range("count", self.count, 1..=MAX_CARS - 1)?;
        ensure!((1..=MAX_POINTS).contains(&self.points.len()), "`points` must have 1 to {MAX_POINTS} numbers");
        self.points.iter().try_for_each(|&point| check_range("points", point, -MAX_METRES..=MAX_METRES))
    }
}
