//! Each agent's reward, and the end of its episode.

use hairpin_base::columns;
use hairpin_base::simd::{LANES, Lanes, Level, Simd, Wide, dispatch};
use hairpin_env::Outcome;
use hairpin_vehicle::{TICK, TICKS_PER_SECOND};

use crate::pack::{Pack, Runner};
use crate::{Ending, Penalties, RewardTerms, Rules, Venue};

/// An agent's lead counts for passing from 40 m behind a rival to 20 m ahead of it.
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

/// The cars in every seat but one.
#[inline(always)]
fn others(runners: &[Runner], seat: usize) -> impl Iterator<Item = &Runner> {
    runners[..seat].iter().chain(&runners[seat + 1..])
}

/// The sum of an agent's leads. Rewarding its change pays nothing for dropping back and passing again.
#[inline(always)]
fn lead<S: Simd>(simd: S, pack: &Pack, seat: usize) -> Wide<S> {
    let (player, mut sum) = (&pack.runners[seat].place, Wide::new(simd, 0.0));
    for rival in others(&pack.runners, seat) {
        let laps = player.wraps.load(simd) - rival.place.wraps;
        let lead = laps * pack.courses.extent.period + (player.s.load(simd) - rival.place.s);
        sum += rival.racing.load(simd).gt(rival.retired).then(lead.clamp(PASSING_RANGE[0], PASSING_RANGE[1]));
    }
    sum
}

/// Notes the leads from which one race's agents are next paid for passing.
pub fn measure_leads(level: Level, pack: &mut Pack, lane: usize) {
    for seat in 0..pack.agents.len() {
        pack.agents[seat].lead[lane] = dispatch!(level, simd => lead(simd, pack, seat).store()[lane]);
    }
}

/// An agent's speed, times the square of the share of its width that is beyond an edge.
#[inline(always)]
fn overhang<S: Simd>(simd: S, pack: &Pack, seat: usize) -> Wide<S> {
    let Runner { body, place, .. } = &pack.runners[seat];
    let room = (place.width[0] - place.offset.load(simd)).min(place.width[1] + place.offset.load(simd));
    let beyond = (0.5 - room / (pack.chassis[seat].half_size[1].load(simd) * 2.0)).clamp(0.0, 1.0);
    beyond.squared() * (body.velocity[0].load(simd).squared() + body.velocity[1].load(simd).squared()).sqrt()
}

/// How nearly an agent is running into each other car, summed. Unlike a contact, it shows a learner which way is out.
#[inline(always)]
fn crowding<S: Simd>(simd: S, pack: &Pack, seat: usize) -> Wide<S> {
    let (player, size, mut sum) = (&pack.runners[seat].place, &pack.chassis[seat].half_size, Wide::new(simd, 0.0));
    let [length, width] = [size[0].load(simd) * 2.0, size[1].load(simd) * 2.0];
    for rival in others(&pack.runners, seat) {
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

/// The unweighted terms of one agent's last step.
#[inline]
pub fn terms(pack: &Pack, seat: usize, lane: usize) -> RewardTerms {
    let [progress, off_course, wall, tyre_slip, passing, contact, rear_end, unsporting, overhang, crowding, trick] =
        &pack.runners[seat].incidents.terms;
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

/// Completes one agent's terms for a step of `ticks`, and finds whether its episode is over.
#[inline(always)]
pub fn assess<S: Simd>(simd: S, pack: &mut Pack, seat: usize, ticks: f32) {
    let (lead, overhang, crowding) = (lead(simd, pack, seat), overhang(simd, pack, seat), crowding(simd, pack, seat));
    let Runner { body, incidents, retired, .. } = &mut pack.runners[seat];
    let mut slip = Wide::new(simd, 0.0);
    for wheel in 0..4 {
        slip += body.slip_ratio[wheel].load(simd).abs().min(1.0) * body.side_slip[wheel].load(simd).abs().min(1.0);
    }
    incidents.terms[Term::TyreSlip as usize] = (slip * (-10.0 * TICK * ticks)).store();
    incidents.terms[Term::Overhang as usize] = (overhang * (-TICK * ticks)).store();
    incidents.terms[Term::Crowding as usize] = (crowding * (-10.0 * TICK * ticks)).store();
    incidents.terms[Term::Passing as usize] = (lead - pack.agents[seat].lead).store();
    incidents.terms[Term::Contact as usize] = incidents.contact_age.load(simd).lt(ticks).then(-1.0).store();
    pack.agents[seat].lead = lead.store();
    let is_retired = retired.load(simd).gt(0.0);
    if is_retired.any() {
        for term in &mut incidents.terms {
            *term = (!is_retired).then(*term).store();
        }
    }
    let ending = ending(simd, pack, seat, ticks);
    pack.agents[seat].ending = is_retired.select(pack.agents[seat].ending, ending).store();
}

/// Writes each agent's outcome, race by race, and says in which races every agent's episode is over.
#[inline(always)]
pub fn pay<S: Simd>(simd: S, pack: &Pack, outcomes: &mut [Outcome]) -> [bool; LANES] {
    let mut is_over = [true; LANES];
    for (seat, (agent, runner)) in pack.agents.iter().zip(&pack.runners).enumerate() {
        let mut reward = Wide::new(simd, 0.0);
        for (term, weight) in runner.incidents.terms.iter().zip(&pack.criteria.weights) {
            reward += term.load(simd) * *weight;
        }
        let reward = reward.store();
        for (lane, is_over) in is_over.iter_mut().enumerate().take(pack.worlds) {
            let (has_ended, truncated) = (agent.ending[lane] > 0.0, agent.ending[lane] == code(Ending::TimeLimit));
            let outcome = Outcome::new(reward[lane], has_ended && !truncated, truncated);
            outcomes[lane * pack.agents.len() + seat] = outcome;
            *is_over &= has_ended;
        }
    }
    is_over
}

/// Whether an agent's episode is over because of a mishap.
pub fn has_crashed(pack: &Pack, seat: usize, lane: usize) -> bool {
    MISHAPS.map(code).contains(&pack.agents[seat].ending[lane])
}

/// Takes back the ending of an agent that has crashed. It is judged afresh from where it now is.
pub fn reprieve(pack: &mut Pack, seat: usize, lane: usize) {
    let (progress, tick) = (pack.progress(seat, lane) as f32, pack.marshal.tick[lane]);
    let agent = &mut pack.agents[seat];
    (agent.furthest[lane], agent.landmark[0][lane], agent.landmark[1][lane]) = (progress, progress, tick);
    agent.ending[lane] = if tick < pack.criteria.time_limit[lane] { 0.0 } else { code(Ending::TimeLimit) };
}

/// One agent's reason to end in each race, or 0.
#[inline(always)]
fn ending<S: Simd>(simd: S, pack: &mut Pack, seat: usize, ticks: f32) -> Wide<S> {
    let (marshal, agent, player) = (&pack.marshal, &mut pack.agents[seat], &pack.runners[seat]);
    let (tick, length) = (marshal.tick.load(simd), pack.chassis[seat].half_size[0].load(simd) * 2.0);
    let distance =
        player.place.wraps.load(simd) * pack.courses.extent.period + (player.place.s.load(simd) - marshal.line);
    let progress = distance - player.laps.start;
    let moved_on = progress.gt(length + agent.landmark[0]);
    agent.furthest = progress.max(agent.furthest).store();
    agent.landmark =
        [moved_on.select(progress, agent.landmark[0]).store(), moved_on.select(tick, agent.landmark[1]).store()];

    let happened = [
        player.incidents.wall_age.load(simd).lt(ticks),
        player.incidents.contact_age.load(simd).lt(ticks),
        player.incidents.off_course_age.load(simd).lt(ticks),
        (progress + length * WRONG_WAY_LENGTHS).lt(agent.furthest),
        !(tick - agent.landmark[1]).lt(STUCK_TICKS),
    ];
    let is_late = !tick.lt(pack.criteria.time_limit);
    let mut ending = is_late.then(code(Ending::TimeLimit));
    for index in (0..MISHAPS.len()).rev() {
        ending = (happened[index] & pack.criteria.fatal[index].load(simd).gt(0.0)).select(code(MISHAPS[index]), ending);
    }
    let mut running = Wide::new(simd, 0.0);
    for rival in others(&pack.runners, seat) {
        running = running.max(rival.racing.load(simd) - rival.laps.finished - rival.retired);
    }
    let is_over = is_late | !(running * pack.criteria.wait_for_field).gt(0.0);
    player.laps.finished.load(simd).gt(0.0).select(is_over.then(code(Ending::Finished)), ending)
}

fn code(ending: Ending) -> f32 {
    f32::from(ending as u8)
}
