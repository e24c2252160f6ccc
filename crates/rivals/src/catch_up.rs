//! The classic rubber band: rivals speed up behind the player, and slow down ahead.

use hairpin_base::Result;
use hairpin_base::settings::{self, check_range};
use hairpin_base::{Context, ensure};
use hairpin_env::driver::{Director, Handicap, Standing};
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;
const STANDARD: &str = include_str!("../../../configs/directors/catch-up.toml");

/// A director that pulls each rival towards the player, the harder the further away it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CatchUp {
    kind: Kind,
    /// Metres either side of the player within which a rival is left alone. Raise it if close racing feels rigged.
    dead_zone: f32,
    /// Metres beyond the dead zone over which the effect grows to its cap. Lower it for a tighter pack.
    ramp: f32,
    /// The least number of seconds in which an effect can go from nothing to its cap.
    response: f32,
    /// The most help that a rival behind the player gets.
    #[serde(default)]
    behind: Caps,
    /// The most that is taken from a rival ahead of the player.
    #[serde(default)]
    ahead: Caps,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    #[serde(rename = "catch-up")]
    CatchUp,
}

/// The size of each effect at the end of the ramp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Caps {
    /// Points of skill.
    skill: f32,
    /// A share of the engine's torque.
    power: f32,
    /// A share of the tyres' friction.
    grip: f32,
}

impl CatchUp {
    /// The director that the name `catch-up` stands for.
    pub fn standard() -> Self {
        Self::from_toml(STANDARD).expect("the shipped file is valid")
    }

    /// Reads the text of a director's file.
    pub fn from_toml(text: &str) -> Result<Self> {
        let band: Self = settings::from_toml(text, FORMAT_VERSION)?;
        check_range("dead_zone", band.dead_zone, 0.0..=10_000.0)?;
        check_range("ramp", band.ramp, 0.0..=10_000.0)?;
        check_range("response", band.response, 0.0..=600.0)?;
        band.behind.check().within("`behind`")?;
        band.ahead.check().within("`ahead`")?;
        ensure!(
            band.behind != Caps::default() || band.ahead != Caps::default(),
            "this director does nothing; give `skill`, `power` or `grip` under `[behind]` or `[ahead]`"
        );
        Ok(band)
    }
}

impl Caps {
    fn check(&self) -> Result<()> {
        check_range("skill", self.skill, 0.0..=1.0)?;
        check_range("power", self.power, 0.0..=0.5)?;
        check_range("grip", self.grip, 0.0..=0.5)
    }
}

impl Director for CatchUp {
    fn direct(&self, standing: Standing, current: Handicap, elapsed: f32) -> Handicap {
        let beyond = standing.lead.abs() - self.dead_zone;
        let pull = if beyond > 0.0 { (beyond / self.ramp).min(1.0) } else { 0.0 };
        let haste = if elapsed < self.response { elapsed / self.response } else { f32::MAX };
        let follow = |current: f32, cap: fn(&Caps) -> f32| {
            let (help, hindrance) = (cap(&self.behind), cap(&self.ahead));
            let target = if standing.lead < 0.0 { pull * help } else { -pull * hindrance };
            let most = haste * help.max(hindrance);
            target.min(current + most).max(current - most)
        };
        Handicap {
            skill: follow(current.skill, |caps| caps.skill),
            power: follow(current.power, |caps| caps.power),
            grip: follow(current.grip, |caps| caps.grip),
        }
    }
}
