//! What a driver is good at.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use serde::Serialize;

/// The share of a lap's time that going from skill 1 to skill 0 adds.
pub const SKILL_COST: f32 = 0.15;

/// A driver's character. Each part is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Skills {
    /// How near the limit it corners and accelerates.
    pub pace: f32,
    /// How late it brakes.
    pub braking: f32,
    /// How little its line and pace wander, and how seldom it errs.
    pub consistency: f32,
    /// How often it lands a trick.
    pub tricks: f32,
    /// How often it tries to knock the player off.
    pub aggression: f32,
}

impl Skills {
    /// A fair driver, equally good at everything.
    pub const fn even(skill: f32) -> Self {
        Self { pace: skill, braking: skill, consistency: skill, tricks: skill, aggression: 0.0 }
    }

    /// Refuses a part that is off the scale.
    pub fn check(&self) -> Result<()> {
        let Self { pace, braking, consistency, tricks, aggression } = *self;
        let names = ["pace", "braking", "consistency", "tricks", "aggression"];
        let mut parts = names.into_iter().zip([pace, braking, consistency, tricks, aggression]);
        parts.try_for_each(|(name, value)| check_range(name, value, 0.0..=1.0))
    }
}
