//! Ramps and tricks. A ramp is only ground that rises and then ends: the flight is the physics' own.

use hairpin_vehicle::TICK;

use super::{Arcade, draw, has_passed};
use crate::EventKind;
use crate::pack::Pack;
use crate::scoring::Term;

/// The chance that a driver with no skill lands a trick.
const BEGINNERS_LUCK: f32 = 0.2;

/// One tick of one car on the ramps and in the air.
pub fn jump(pack: &mut Pack, lane: usize, seat: usize, arcade: &Arcade, skill: f32) {
    let runner = &mut pack.runners[seat];
    let (s, direction) = (runner.place.s[lane], runner.track_direction(lane));
    if let Some(wedge) = arcade.wedges.iter().find(|wedge| (wedge.span[0]..wedge.span[1]).contains(&s)) {
        runner.ground.height[lane] += wedge.slope * (s - wedge.span[0]);
        runner.ground.gradient.iter_mut().zip(direction).for_each(|(rise, part)| rise[lane] += wedge.slope * part);
    }
    if arcade.wedges.iter().any(|wedge| has_passed(runner, lane, wedge.span[1])) {
        (runner.body.airborne[lane], runner.kit.jumping[lane]) = (1.0, 1.0);
        pack.log(lane, seat, EventKind::Jump);
    } else if runner.kit.jumping[lane] > 0.0 && runner.body.airborne[lane] == 0.0 {
        land(pack, lane, seat, arcade, skill);
    } else if runner.kit.jumping[lane] > 0.0 && runner.kit.trick[lane] + runner.kit.wishes[1][lane] > 0.0 {
        runner.kit.trick[lane] += TICK;
    }
}

fn land(pack: &mut Pack, lane: usize, seat: usize, arcade: &Arcade, skill: f32) {
    let runner = &mut pack.runners[seat];
    runner.kit.jumping[lane] = 0.0;
    let seconds = std::mem::take(&mut runner.kit.trick[lane]);
    if seconds == 0.0 || runner.laps.finished[lane] > 0.0 {
        return;
    }
    let skill = (skill + runner.handicap.skill[lane]).clamp(0.0, 1.0);
    let is_lucky = draw(pack, lane, seat) <= BEGINNERS_LUCK + (1.0 - BEGINNERS_LUCK) * skill;
    let runner = &mut pack.runners[seat];
    if is_lucky && seconds >= arcade.ramps.trick_s {
        runner.kit.points[lane] += arcade.ramps.points as f32;
        runner.incidents.terms[Term::Trick as usize][lane] += 1.0;
        pack.log(lane, seat, EventKind::Trick);
    } else {
        runner.kit.stun(lane, arcade.ramps.crash_s);
        pack.log(lane, seat, EventKind::TrickFailed);
    }
}
