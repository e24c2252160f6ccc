//! How fast a driver means to go, traffic aside.

use hairpin_base::simd::{Simd, Wide};
use hairpin_env::driver::{Condition, SKILL_COST};

use super::memory::Memory;
use super::neighbour::Outlook;
use super::routes::Road;
use super::tracking::Tracking;

/// What poor braking and consistency together cost on a track, as a multiple of what poor braking does; and the least
/// of a skill's cost that is left to pace.
const SLOPPINESS: f32 = 2.0;
const LEAST_PACE_COST: f32 = 0.08;
/// The share of the tarmac's grip that a driver counts on beyond the kerbs.
const RUN_OFF_GRIP: f32 = 0.55;
/// The share of its speed that a driver gives up between routes, where nobody has worked the speeds out.
const MIXTURE_RESERVE: f32 = 0.014;
/// And for each width that it is well off its route.
const OFF_ROUTE_RESERVE: f32 = 0.11;
/// A driver that has misjudged a corner takes it at this multiple of the limit.
const RECKLESSNESS: f32 = 1.085;

/// How fast eight drivers can go just now, and how fast they will.
pub struct Form<S: Simd> {
    /// Their cars', on the surface that they are on.
    pub condition: Condition,
    /// Their cars could take corners at this multiple of the plan's speed.
    pub allowance: Wide<S>,
    /// The share of that which they use.
    pub tempo: Wide<S>,
    pub braking_skill: Wide<S>,
}

/// A lesser driver drives the best one's lap in slow motion. On a track where the worst braking adds a share
/// `braking_cost` to a lap, this makes up the rest of what a skill should cost.
#[inline(always)]
pub fn tempo<S: Simd>(pace: Wide<S>, braking_cost: f32) -> Wide<S> {
    let (lack, cost) = ((1.0 - pace).max(0.0), (SKILL_COST - SLOPPINESS * braking_cost).max(LEAST_PACE_COST));
    // Below 0 only pace is left to fall, so it carries a skill's whole cost.
    1.0 / (1.0 + cost * lack + (SKILL_COST - cost) * (lack - 1.0).max(0.0))
}

/// The share of the tarmac's grip that cars of this `width` have at these offsets.
#[inline(always)]
pub fn surface<S: Simd>(offset: Wide<S>, road: &Road<S>, width: f32) -> Wide<S> {
    let beyond = (offset - road.edges[0]).max(road.edges[1] - offset) * (1.0 / width);
    1.0 - (1.0 - RUN_OFF_GRIP) * (beyond - 0.1).clamp(0.0, 1.0)
}

/// The speed from which each driver means to take the corners ahead, and the acceleration that keeps to it.
#[inline(always)]
pub fn cornering<S: Simd>(
    outlook: &Outlook<S>,
    tracking: &Tracking<S>,
    form: &Form<S>,
    memory: &Memory,
) -> [Wide<S>; 2] {
    // Nobody is careless with a car just ahead.
    let is_reckless = memory.mood.is_reckless.load(form.tempo.simd()).gt(memory.resolve.is_crowded);
    let (mark, [timid, timid_rate]) = (&outlook.mark, outlook.road().timid);
    let widths_off = (tracking.error.abs() + outlook.nudge.abs()) * (1.0 / outlook.width);
    let mixed = (4.0 * (outlook.weights[0] + outlook.weights[1])).min(1.0);
    let doubt = MIXTURE_RESERVE * mixed + OFF_ROUTE_RESERVE * (widths_off - 0.6).clamp(0.0, 2.0);
    let confidence = 1.0 - doubt * (1.5 - outlook.road().clear).clamp(0.0, 1.0);
    let pace = is_reckless.select(RECKLESSNESS * form.allowance, outlook.pace) * confidence;
    let timidity = (!is_reckless).then(1.0 - form.braking_skill);
    let share = 1.0 + (timid - 1.0) * timidity;
    let rate = mark.ceiling_rate * share.squared() + timid_rate * timidity;
    [mark.ceiling * share * pace, rate * pace.squared()]
}
