//! The player's reward, and the end of its episode.

use hairpin_env::Outcome;
use hairpin_vehicle::TICKS_PER_SECOND;

use crate::pack::Pack;
use crate::{Ending, RewardTerms, Rules, Venue};

/// The player's lead counts for passing from 40 m behind a rival to 20 m ahead of it.
const PASSING_RANGE: [f64; 2] = [-40.0, 20.0];
const STUCK_TICKS: f32 = 5.0 * TICKS_PER_SECOND as f32;
const WRONG_WAY_LENGTHS: f32 = 5.0;

/// The sum of the player's leads. Rewarding its change pays nothing for dropping back and passing again.
pub fn lead(pack: &Pack, lane: usize) -> f32 {
    let lead = |seat| (pack.distance(0, lane) - pack.distance(seat, lane)).clamp(PASSING_RANGE[0], PASSING_RANGE[1]);
    pack.seats(lane).skip(1).fold(0.0, |sum, seat| sum + lead(seat) as f32)
}

/// The unweighted terms of a step of `ticks`.
pub fn terms(pack: &Pack, lane: usize, ticks: u32) -> RewardTerms {
    let incidents = &pack.runners[0].incidents;
    let [progress, off_course, wall, tyre_slip] = [0, 1, 2, 3].map(|term| incidents.terms[term][lane]);
    let contact = if incidents.contact_age[lane] < ticks as f32 { -1.0 } else { 0.0 };
    RewardTerms { progress, off_course, wall, tyre_slip, passing: pack.marshal.passing[lane], contact }
}

/// Scores a step of `ticks` in one race.
pub fn score(pack: &mut Pack, lane: usize, ticks: u32, venue: &Venue, rules: &Rules) -> Outcome {
    let lead = lead(pack, lane);
    pack.marshal.passing[lane] = lead - std::mem::replace(&mut pack.marshal.lead[lane], lead);
    let reward = terms(pack, lane, ticks).values().zip(rules.reward.values()).map(|(term, weight)| term * weight).sum();
    let ending = ending(pack, lane, ticks, venue, rules);
    pack.marshal.ending[lane] = ending.map_or(0.0, |ending| f32::from(ending as u8));
    let truncated = ending == Some(Ending::TimeLimit);
    Outcome { reward, terminated: ending.is_some() && !truncated, truncated }
}

fn ending(pack: &mut Pack, lane: usize, ticks: u32, venue: &Venue, rules: &Rules) -> Option<Ending> {
    let (progress, length) = (pack.progress(0, lane) as f32, venue.seats[0].entry.car.length);
    let (marshal, player) = (&mut pack.marshal, &pack.runners[0]);
    let tick = marshal.tick[lane];
    marshal.furthest[lane] = marshal.furthest[lane].max(progress);
    if progress > marshal.landmark[0][lane] + length {
        (marshal.landmark[0][lane], marshal.landmark[1][lane]) = (progress, tick);
    }
    let happened = |ending: &Ending| match ending {
        Ending::OffCourse => player.incidents.off_course_age[lane] < ticks as f32,
        Ending::Wall => player.incidents.wall_age[lane] < ticks as f32,
        Ending::Contact => player.incidents.contact_age[lane] < ticks as f32,
        Ending::Stuck => tick - marshal.landmark[1][lane] >= STUCK_TICKS,
        Ending::WrongWay => progress < marshal.furthest[lane] - WRONG_WAY_LENGTHS * length,
        Ending::Finished => player.laps.finished[lane] > 0.0,
        Ending::TimeLimit => tick >= venue.time_limit(rules),
    };
    [Ending::Finished].iter().chain(&rules.end_on).chain(&[Ending::TimeLimit]).copied().find(happened)
}
