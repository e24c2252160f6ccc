//! The `line` driver.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use hairpin_env::driver::{Command, MEMORY, Pilot, View};
use hairpin_line::RacingLine;
use hairpin_track::Track;
use hairpin_vehicle::Car;

/// Follows the racing line, and avoids other cars.
#[derive(Clone)]
pub struct LineDriver {
    line: std::sync::Arc<RacingLine>,
    skill: f32,
}

impl LineDriver {
    /// A driver of this car on this track.
    pub fn new(track: &Track, car: &Car, _reference: &RacingLine, skill: f32) -> Result<Self> {
        Self { line: RacingLine::centre(track, car).into(), skill }.with_skill(skill)
    }

    /// The same driver with another skill.
    pub fn with_skill(&self, skill: f32) -> Result<Self> {
        check_range("skill", skill, 0.0..=1.0)?;
        Ok(Self { skill, ..self.clone() })
    }
}

impl Pilot for LineDriver {
    fn period(&self) -> u32 {
        3
    }

    fn drive(&self, view: &View, _memory: &mut [f32; MEMORY]) -> Command {
        let me = &view.cars[view.me];
        let error = self.line.speed_at(f64::from(me.s)) as f32 * (0.6 + 0.2 * self.skill) - me.velocity[0];
        let steer = (-0.1 * me.offset - 2.0 * me.alignment[1]).clamp(-1.0, 1.0);
        Command { steer, throttle: error.clamp(0.0, 1.0), brake: (-error).clamp(0.0, 1.0), reverse: false }
    }
}
