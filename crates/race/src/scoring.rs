//! The player's reward, and the end of its episode.

use hairpin_base::columns;
use hairpin_base::simd::{LANES, Lanes, Simd, Wide};
use hairpin_env::Outcome;
use hairpin_vehicle::{TICK, TICKS_PER_SECOND};

use crate::pack::{Pack, Runner};
use crate::{Ending, Penalties, RewardTerms, Rules, Venue};

/// The player's lead counts for passing from 40 m behind a rival to 20 m ahead of it.
const PASSING_RANGE: [f32; 2] = [-40.0, 20.0];
/// Crowding looks this far ahead in time, and this many car widths to each side.
const CROWDING_TICKS: f32 = TICKS_PER_SECOND as f32;
const CROWDING_WIDTHS: f32 = 1.6;
const STUCK_TICKS: f32 = 5.0 * TICKS_PER_SECOND as f32;
const WRONG_WAY_LENGTHS: f32 = 5.0;
/// The endings that `end_on` can name. If several come in one step, the first counts.
const MISHAPS: [Ending; 5] = [Ending::Wall, Ending::Contact, Ending::OffCourse, Ending::WrongWay, Ending::Stuck];

/// The reward's terms, in the order of [`RewardTerms::values`].
pub enum Term {
    Progress,
    OffCourse,
    Wall,
    TyreSlip,
    Passing,
    Contact,
    RearEnd,
    Unsporting,
    Overhang,
    Crowding,
    Trick,
}

pub const TERMS: usize = RewardTerms::NAMES.len();

columns! {
    /// How each race is scored.
    pub struct Criteria {
        weights: [Lanes; TERMS],
        /// 1 for each mishap that ends the episode.
        fatal: [Lanes; MISHAPS.len()],
        time_limit: Lanes,
        /// 1 if the episode goes on until the whole field has finished.
        wait_for_field: Lanes,
        /// Seconds for a contact, for track limits and for a cut corner.
        pub penalties: [Lanes; 3],
    }
}

impl Criteria {
    pub fn set(&mut self, lane: usize, venue: &Venue, rules: &Rules) {
        self.weights.iter_mut().zip(rules.reward.values()).for_each(|(column, weight)| column[lane] = weight);
        self.fatal
            .iter_mut()
            .zip(MISHAPS)
            .for_each(|(column, mishap)| column[lane] = rules.end_on.contains(&mishap).into());
        self.time_limit[lane] = venue.time_limit(rules);
        self.wait_for_field[lane] = rules.wait_for_field.into();
        let Penalties { contact, track_limits, cut_corner } = rules.penalties;
        self.penalties.iter_mut().zip([contact, track_limits, cut_corner]).for_each(|(to, from)| to[lane] = from);
    }
}

/// The sum of the player's leads. Rewarding its change pays nothing for dropping back and passing again.
#[inline(always)]
pub fn lead<S: Simd>(simd: S, pack: &Pack) -> Wide<S> {
    let (player, mut sum) = (&pack.runners[0].place, Wide::new(simd, 0.0));
    for rival in &pack.runners[1..] {
        let laps = player.wraps.load(simd) - rival.place.wraps;
        let lead = laps * pack.courses.extent.period + (player.s.load(simd) - rival.place.s);
        sum += rival.racing.load(simd).gt(0.0).then(lead.clamp(PASSING_RANGE[0], PASSING_RANGE[1]));
    }
    sum
}

/// The player's speed, times the square of the share of its width that is beyond an edge.
#[inline(always)]
fn overhang<S: Simd>(simd: S, pack: &Pack) -> Wide<S> {
    let Runner { body, place, .. } = &pack.runners[0];
    let room = (place.width[0] - place.offset.load(simd)).min(place.width[1] + place.offset.load(simd));
    let beyond = (0.5 - room / (pack.chassis[0].half_size[1].load(simd) * 2.0)).clamp(0.0, 1.0);
    beyond.squared() * (body.velocity[0].load(simd).squared() + body.velocity[1].load(simd).squared()).sqrt()
}

/// How nearly the player is running into each other car, summed. Unlike a contact, it shows a learner which way is out.
#[inline(always)]
fn crowding<S: Simd>(simd: S, pack: &Pack) -> Wide<S> {
    let (player, size, mut sum) = (&pack.runners[0].place, &pack.chassis[0].half_size, Wide::new(simd, 0.0));
    let [length, width] = [size[0].load(simd) * 2.0, size[1].load(simd) * 2.0];
    for rival in &pack.runners[1..] {
        let ahead = pack.courses.extent.shortest(rival.place.s.load(simd) - player.s);
        let closed = (player.gained.load(simd) - rival.place.gained).max(0.0) * CROWDING_TICKS;
        // Lengths between their centres, as they will be soon. A car that is clear behind is its own driver's concern.
        let apart = ahead.gt(0.0).select(ahead - closed, ahead * -2.0) / length;
        let beside = (rival.place.offset.load(simd) - player.offset).abs() / width;
        let nearness = (2.0 - apart).clamp(0.0, 1.0) * (1.0 - beside * (1.0 / CROWDING_WIDTHS)).max(0.0);
        sum += rival.present.load(simd).gt(0.0).then(nearness);
    }
    sum
}

/// The unweighted terms of one race's last step.
#[inline]
pub fn terms(pack: &Pack, lane: usize) -> RewardTerms {
    let [progress, off_course, wall, tyre_slip, passing, contact, rear_end, unsporting, overhang, crowding, trick] =
        &pack.runners[0].incidents.terms;
    RewardTerms {
        progress: progress[lane],
        off_course: off_course[lane],
        wall: wall[lane],
        tyre_slip: tyre_slip[lane],
        passing: passing[lane],
        contact: contact[lane],
        rear_end: rear_end[lane],
        unsporting: unsporting[lane],
        overhang: overhang[lane],
        crowding: crowding[lane],
        trick: trick[lane],
    }
}

/// Scores a step of `ticks`.
#[inline(always)]
pub fn score<S: Simd>(simd: S, pack: &mut Pack, ticks: f32) -> [Outcome; LANES] {
    let (lead, overhang, crowding) = (lead(simd, pack), overhang(simd, pack), crowding(simd, pack));
    let Runner { body, incidents, .. } = &mut pack.runners[0];
    let mut slip = Wide::new(simd, 0.0);
    for wheel in 0..4 {
        slip += body.slip_ratio[wheel].load(simd).abs().min(1.0) * body.side_slip[wheel].load(simd).abs().min(1.0);
    }
    incidents.terms[Term::TyreSlip as usize] = (slip * (-10.0 * TICK * ticks)).store();
    incidents.terms[Term::Overhang as usize] = (overhang * (-TICK * ticks)).store();
    incidents.terms[Term::Crowding as usize] = (crowding * (-10.0 * TICK * ticks)).store();
    incidents.terms[Term::Passing as usize] = (lead - pack.marshal.lead).store();
    incidents.terms[Term::Contact as usize] = incidents.contact_age.load(simd).lt(ticks).then(-1.0).store();
    pack.marshal.lead = lead.store();
    let mut reward = Wide::new(simd, 0.0);
    for (term, weight) in incidents.terms.iter().zip(&pack.criteria.weights) {
        reward += term.load(simd) * *weight;
    }
    pack.marshal.ending = ending(simd, pack, ticks).store();

    let (mut outcomes, reward) = ([Outcome::default(); LANES], reward.store());
    for (lane, outcome) in outcomes.iter_mut().enumerate() {
        let ending = pack.marshal.ending[lane];
        let truncated = ending == code(Ending::TimeLimit);
        *outcome = Outcome { reward: reward[lane], terminated: ending > 0.0 && !truncated, truncated };
    }
    outcomes
}

/// Each race's reason to end, or 0.
#[inline(always)]
fn ending<S: Simd>(simd: S, pack: &mut Pack, ticks: f32) -> Wide<S> {
    let (marshal, player) = (&mut pack.marshal, &pack.runners[0]);
    let (tick, length) = (marshal.tick.load(simd), pack.chassis[0].half_size[0].load(simd) * 2.0);
    let distance =
        player.place.wraps.load(simd) * pack.courses.extent.period + (player.place.s.load(simd) - marshal.line);
    let progress = distance - player.laps.start;
    let moved_on = progress.gt(length + marshal.landmark[0]);
    marshal.furthest = progress.max(marshal.furthest).store();
    marshal.landmark =
        [moved_on.select(progress, marshal.landmark[0]).store(), moved_on.select(tick, marshal.landmark[1]).store()];

    let happened = [
        player.incidents.wall_age.load(simd).lt(ticks),
        player.incidents.contact_age.load(simd).lt(ticks),
        player.incidents.off_course_age.load(simd).lt(ticks),
        (progress + length * WRONG_WAY_LENGTHS).lt(marshal.furthest),
        !(tick - marshal.landmark[1]).lt(STUCK_TICKS),
    ];
    let is_late = !tick.lt(pack.criteria.time_limit);
    let mut ending = is_late.then(code(Ending::TimeLimit));
    for index in (0..MISHAPS.len()).rev() {
        ending = (happened[index] & pack.criteria.fatal[index].load(simd).gt(0.0)).select(code(MISHAPS[index]), ending);
    }
    let mut running = Wide::new(simd, 0.0);
    for rival in &pack.runners[1..] {
        running = running.max(rival.racing.load(simd) - rival.laps.finished);
    }
    let is_over = is_late | !(running * pack.criteria.wait_for_field).gt(0.0);
    player.laps.finished.load(simd).gt(0.0).select(is_over.then(code(Ending::Finished)), ending)
}

fn code(ending: Ending) -> f32 {
    f32::from(ending as u8)
}
