//! What becomes of a car whose agent's episode has ended: it stops, it is removed, or it respawns.

use hairpin_env::driver::Command;

use crate::pack::{Pack, Runner};
use crate::recovery::put_back;
use crate::scoring::{self, Term};
use crate::{OnCrash, Race};

/// Deals with each agent whose episode the step has ended, before the step is paid for.
#[inline(never)]
pub fn follow_endings(race: &Race, pack: &mut Pack) {
    for lane in 0..pack.worlds {
        let Some(on_crash) = pack.on_crash[lane] else { continue };
        for seat in 0..pack.agents.len() {
            if pack.agents[seat].ending[lane] == 0.0 || pack.runners[seat].retired[lane] > 0.0 {
                continue;
            }
            let is_removed = match (scoring::has_crashed(pack, seat, lane), on_crash) {
                (true, OnCrash::Respawn) => {
                    respawn(race, pack, seat, lane);
                    continue;
                }
                (true, _) => on_crash == OnCrash::Remove,
                // A winner with nobody at the wheel would block the finish for the other agents.
                (false, _) => pack.agents.len() > 1 && pack.runners[seat].laps.finished[lane] > 0.0,
            };
            let runner = &mut pack.runners[seat];
            runner.retired[lane] = 1.0;
            runner.present[lane] *= f32::from(!is_removed);
            // It no longer counts for passing, and its going must not look like a pass.
            scoring::measure_leads(race.level, pack, lane);
        }
    }
}

fn respawn(race: &Race, pack: &mut Pack, seat: usize, lane: usize) {
    let lost = put_back(pack, lane, race.venue(pack, lane), seat, race.level);
    let incidents = &mut pack.runners[seat].incidents;
    // Ground that it must cover again would otherwise be paid for twice.
    incidents.terms[Term::Progress as usize][lane] -= lost;
    incidents.respawns[lane] += 1.0;
    scoring::reprieve(pack, seat, lane);
}

/// Takes the place of a retired agent's action. It begins a step after the end, so the state that ended it can be read.
#[cold]
pub fn abandon(runner: &mut Runner, lane: usize) {
    let brakes = Command { brake: 1.0, ..Command::default() };
    runner.obey(lane, brakes);
    runner.wish(lane, brakes);
    if runner.present[lane] == 0.0 {
        // No wall would stop it, and it must not slide on to gain places or to finish.
        let body = &mut runner.body;
        for column in body.velocity.iter_mut().chain(&mut body.rim_speed).chain([&mut body.yaw_rate]) {
            column[lane] = 0.0;
        }
        // Only a car on the track moves its shell on, so this one would hang over the leader for good.
        runner.kit.shell[0][lane] = 0.0;
    }
}
