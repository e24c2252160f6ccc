//! Getting past the car ahead: the tow, and the choice of side.

use hairpin_base::simd::{Mask, Simd};

use super::neighbour::{Neighbour, Outlook};
use super::scan::Scan;
use super::traffic::{AMPLE_ROOM, Advice};

/// A driver pulls out this many lengths behind a slower car, and earlier by this many seconds of closing.
const PULL_OUT_GAP: f32 = 1.4;
const PULL_OUT_TIME: f32 = 0.8;
/// For a car that is under this share of its own speed, it pulls out by this many seconds of closing instead.
const OFF_PACE: f32 = 0.61;
const WIDE_BERTH: f32 = 3.5;
/// Once it has pulled out, it gives up this many lengths further back.
const PERSISTENCE: f32 = 1.3;
/// It only takes a lane that allows this multiple of that car's speed, so passes begin on straights.
const PASSING_RESERVE: f32 = 1.28;
/// What the inside of the next corner, and the lane that it is already in, are worth in choosing a side: in widths.
const INSIDE: f32 = 2.5;
const COMMITMENT: f32 = 2.1;
/// A tow is worth moving over for with this many seconds of straight left, by up to this many widths.
const TOW_TIME: f32 = 1.7;
const TOW_REACH: f32 = 2.5;

/// Sits in a car's wake until it is close enough, and then takes the better side, if one is free, wide and quick. A
/// driver that `is_riled` tries even if it is no faster, and one that `is_meek` only if the car is far off the pace.
#[inline(always)]
pub fn attack<S: Simd>(
    outlook: &Outlook<S>,
    other: &Neighbour<S>,
    scan: &Scan<S>,
    [is_riled, is_meek]: [Mask<S>; 2],
    advice: &mut Advice<S>,
) {
    let (length, width, theirs) = (outlook.length, outlook.width, other.velocity[0]);
    let is_quicker = scan.quarry.is_found() & (other.speeds[0].gt(theirs) | other.closing.gt(0.0) | is_riled);
    let is_off_pace = theirs.lt(OFF_PACE * other.speeds[0]);
    let reach = PULL_OUT_GAP + PERSISTENCE * outlook.weights[0].max(outlook.weights[1]);
    // A car far off the pace gives no tow, and may do anything.
    let warning = is_off_pace.select(WIDE_BERTH, PULL_OUT_TIME);
    let is_close = other.gap.lt(reach * length + warning * other.closing.max(0.0) + outlook.habits.following * theirs);

    let (mut merits, is_stopped) = ([theirs; 2], outlook.is_stopped(other));
    for (side, outward) in [(0, 1.0), (1, -1.0)] {
        // To get round a car that has stopped, it will put two wheels over the edge of the wider side.
        let least_room =
            is_stopped.then(other.room[side].lt(other.room[1 - side]).select(AMPLE_ROOM * width, -0.5 * width));
        let is_quick = other.speeds[1 + side].gt(PASSING_RESERVE * theirs);
        let is_usable = other.room[side].gt(least_room) & is_quick & !advice.lanes[1 - side];
        let free = ((scan.free[side] - other.gap) * (0.25 / length)).clamp(0.0, 1.0);
        let worth = free + outward * INSIDE * outlook.road().turn + COMMITMENT * outlook.weights[side];
        merits[side] =
            is_usable.select(other.room[side].min(width) - 2.0 * outward * other.beside + width * worth, f32::MIN);
    }
    let passes = is_quicker & (!is_meek | is_off_pace) & is_close & merits[0].max(merits[1]).gt(f32::MIN);
    outlook.keep_clear(other, merits[0].gt(merits[1]), passes, advice);

    let is_worth_it = other.across.abs().lt(TOW_REACH * width) & outlook.road().clear.gt(TOW_TIME);
    let is_towed = scan.quarry.is_found() & is_worth_it & theirs.gt(0.85 * other.speeds[0]) & other.is_racing;
    advice.lean =
        (is_towed & !advice.lanes[0] & !advice.lanes[1] & advice.lean.is(0.0)).select(other.across, advice.lean);
}
