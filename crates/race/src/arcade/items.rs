//! Boxes, boosts, hazards and shells. A car has at most one hazard on the road, and one shell in the air.

use hairpin_env::driver::Item;
use hairpin_vehicle::TICK;

use super::{Arcade, draw, has_passed};
use crate::EventKind;
use crate::pack::Pack;

/// A box, and a hazard, reach a car whose middle is within this many of its widths.
const BOX_REACH: f32 = 0.9;
const HAZARD_REACH: f32 = 0.75;

/// One tick of one car's items.
pub fn play(pack: &mut Pack, lane: usize, seat: usize, arcade: &Arcade) {
    fly_shell(pack, lane, seat, arcade);
    let runner = &pack.runners[seat];
    if runner.racing[lane] == 0.0 || runner.laps.finished[lane] > 0.0 {
        return;
    }
    match Item::numbered(runner.kit.item[lane]) {
        Some(item) if runner.kit.wishes[0][lane] > 0.0 => use_item(pack, lane, seat, arcade, item),
        Some(_) => {}
        None => open_box(pack, lane, seat, arcade),
    }
    meet_hazards(pack, lane, seat, arcade);
}

/// Whether a car has just driven over a spot, given in widths how near is enough.
fn drove_over(pack: &Pack, lane: usize, seat: usize, [s, offset]: [f32; 2], reach: f32) -> bool {
    let (runner, width) = (&pack.runners[seat], 2.0 * pack.chassis[seat].half_size[1][lane]);
    has_passed(runner, lane, s) && (runner.place.offset[lane] - offset).abs() < reach * width
}

fn open_box(pack: &mut Pack, lane: usize, seat: usize, arcade: &Arcade) {
    if arcade.branches.iter().any(|branch| drove_over(pack, lane, seat, [branch.span[1], branch.offset], BOX_REACH)) {
        let share = (pack.position(seat, lane) - 1) as f32 / (pack.racers(lane).count() - 1).max(1) as f32;
        pack.runners[seat].kit.item[lane] = arcade.items.draw(share, draw(pack, lane, seat)).into();
        pack.log(lane, seat, EventKind::Pickup);
    }
}

fn use_item(pack: &mut Pack, lane: usize, seat: usize, arcade: &Arcade, item: Item) {
    let (distance, length) = (pack.distance(seat, lane), 2.0 * pack.chassis[seat].half_size[0][lane]);
    let (place, period) = (pack.runners[seat].place, pack.courses.extent.period[lane]);
    let kit = &mut pack.runners[seat].kit;
    let kind = match item {
        Item::Boost => {
            kit.boost[lane] = arcade.items.boost_s;
            EventKind::Boost
        }
        Item::Hazard => {
            let s = place.s[lane] - length;
            let spot = [1.0, if s < 0.0 { s + period } else { s }, place.offset[lane]];
            kit.hazard.iter_mut().zip(spot).for_each(|(column, value)| column[lane] = value);
            EventKind::HazardDropped
        }
        _ if kit.shell[0][lane] > 0.0 => return,
        _ => {
            (kit.shell[0][lane], kit.shell[1][lane]) = (1.0, distance as f32);
            EventKind::ShellFired
        }
    };
    kit.item[lane] = 0.0;
    pack.log(lane, seat, kind);
}

fn meet_hazards(pack: &mut Pack, lane: usize, seat: usize, arcade: &Arcade) {
    for owner in 0..pack.runners.len() {
        let [dropped, s, offset] = &pack.runners[owner].kit.hazard;
        let is_hit = dropped[lane] > 0.0 && drove_over(pack, lane, seat, [s[lane], offset[lane]], HAZARD_REACH);
        if is_hit && pack.runners[seat].body.airborne[lane] == 0.0 {
            pack.runners[owner].kit.hazard[0][lane] = 0.0;
            pack.runners[seat].kit.stun(lane, arcade.items.hazard_s);
            pack.log(lane, seat, EventKind::HazardHit).other = Some(owner);
        }
    }
}

/// A shell flies over the field, and comes down on whoever leads when it gets there, even its owner.
fn fly_shell(pack: &mut Pack, lane: usize, owner: usize, arcade: &Arcade) {
    let [flying, reached] = &mut pack.runners[owner].kit.shell;
    if flying[lane] == 0.0 {
        return;
    }
    reached[lane] += arcade.shell_speed * TICK;
    let (reached, leader) = (f64::from(reached[lane]), pack.leader_on_road(lane));
    if leader.is_none_or(|leader| reached >= pack.distance(leader, lane)) {
        pack.runners[owner].kit.shell[0][lane] = 0.0;
        if let Some(leader) = leader {
            pack.runners[leader].kit.stun(lane, arcade.items.shell_s);
            pack.log(lane, leader, EventKind::ShellHit).other = Some(owner);
        }
    }
}
