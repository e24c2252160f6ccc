//! Racing the cars next to it: the tow, the pass, one move in defence, the reply, and giving way.

use hairpin_base::columns;
use hairpin_base::simd::{Lanes, Mask, Simd, Wide};
use hairpin_env::driver::{Briefs, Manner, Presence};

use super::field::Field;
use super::mood::Mood;
use super::neighbour::{Neighbour, Outlook};
use super::scan::{Intent, Nearest, Scan};
use super::tactics::Situation;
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
/// A driver covers the inside from a car within this many lengths, between these seconds before the braking.
const THREAT: f32 = 4.0;
const COVERING: [f32; 2] = [1.0, 4.0];
/// It has turned in once the corner takes this share of its grip.
const TURNING_IN: f32 = 0.7;
/// Seconds for which a driver that has been passed tries to pass back, and the skill that it finds for that.
const REPLY_TIME: f32 = 10.0;
const REPLY_SKILL: f32 = 0.1;
/// It gives way to a car within this many lengths. It slows to a share of that car's speed, down to a share of its own.
const YIELDING_GAP: f32 = 2.6;
const YIELDING: f32 = 0.85;
const SLOWEST: f32 = 0.88;
/// The seconds of straight that it needs for that, and the share of its braking that it uses.
const YIELDING_ROOM: f32 = 0.4;
const LIFT: f32 = 0.29;
/// Until it can let a car by, it drives as fast as it can while that car is within this many lengths.
const HURRY_GAP: f32 = 3.0;
/// Seconds that a driver with no skill hangs on beside a car that is ahead of it, and more with full skill or aggression.
const NERVE: [f32; 2] = [1.0, 12.0];
/// Then it drops back at this share of that car's speed.
const CONCEDING: f32 = 0.95;

columns! {
    /// How eight drivers' fights stand.
    pub struct Duel {
        /// One more than the seat of the car that was close behind.
        chaser: Lanes,
        /// Seconds left of trying to pass back.
        reply: Lanes,
        /// The side that it is covering: 1 for the left, -1 for the right, or 0.
        cover: Lanes,
        /// 1 once it has made its move on this straight.
        has_moved: Lanes,
        /// Seconds for which it has been beside a car that is ahead of it.
        trailing: Lanes,
        /// From 0 to 1, how far it is hurrying so as not to hold up a car that it has yet to let by.
        hurry: Lanes,
    }
}

impl Duel {
    /// Each driver's skill at pace, given what it would be with nobody near.
    #[inline(always)]
    pub fn spurred<S: Simd>(&self, skill: Wide<S>) -> Wide<S> {
        let simd = skill.simd();
        (skill + self.reply.load(simd).min(1.0) * REPLY_SKILL).towards(1.0, self.hurry)
    }

    #[inline(always)]
    pub fn intent<S: Simd>(&self, briefs: &Briefs, mood: &Mood, is_racing: Mask<S>, seats: Wide<S>) -> Intent<S> {
        let (simd, manner) = (seats.simd(), briefs.manner.load(seats.simd()));
        let chaser = self.chaser.load(simd) - 1.0;
        // The player has nobody to pick on but whoever is trying to pass it.
        let victim = seats.is(0.0).select(chaser, 0.0);
        Intent {
            victim: (mood.is_hostile.load(simd).gt(0.0) & is_racing).select(victim, -1.0),
            master: manner.is(Manner::StayBehind).select(0.0, -1.0),
            chaser,
        }
    }

    /// Adds each driver's attack and defence to the advice.
    #[inline(always)]
    pub fn fight<S: Simd>(
        &mut self,
        outlook: &Outlook<S>,
        situation: &Situation<S>,
        scan: &Scan<S>,
        mood: &Mood,
        advice: &mut Advice<S>,
    ) {
        let Situation { field, briefs, seconds, .. } = *situation;
        let (simd, length) = (outlook.pace.simd(), outlook.length);
        let (manner, is_racing) = (briefs.manner.load(simd), outlook.me.presence.load(simd).is(Presence::Racing));
        let (keeps_order, fights) = (manner.is(Manner::KeepOrder), is_racing & !manner.is(Manner::StayBehind));
        let reply =
            (scan.is_passed & fights & !keeps_order).select(REPLY_TIME, (self.reply.load(simd) - seconds).max(0.0));
        self.reply = reply.store();
        self.hurry = (self.hurry.load(simd) - seconds).max(0.0).store();
        let nerve = briefs.pace.load(simd).max(0.0).squared().max(briefs.aggression);
        self.concede(
            outlook,
            scan,
            fights.then(keeps_order.select((!scan.is_outranked).then(1.0), nerve)),
            seconds,
            advice,
        );
        if scan.quarry.is_found().any() {
            let quarry = look_at(outlook, field, &scan.quarry);
            attack(outlook, &quarry, scan, [reply.gt(0.0), keeps_order & quarry.is_favoured], advice);
        }
        if !scan.chaser.is_found().any() {
            (self.chaser, self.cover) = Default::default();
            return self.forget_move(outlook);
        }

        let (chaser, is_chased) = (look_at(outlook, field, &scan.chaser), scan.chaser.is_found());
        self.chaser = (is_chased & chaser.gap.lt(length)).then(scan.chaser.seat + 1.0).store();
        let is_owed = chaser.is_lapping | !is_racing | (manner.is(Manner::StayBehind) & scan.chaser.seat.is(0.0));
        let is_quicker = chaser.closing.gt(0.0) | chaser.gap.lt(length);
        let yields = is_chased & (is_owed | (keeps_order & chaser.is_favoured & is_quicker));
        // A civilian keeps its speed, which makes it easier to pass.
        if !situation.is_civilian {
            give_way(outlook, &chaser, yields, advice);
        }
        let is_in_front =
            chaser.gap.gt(0.0) & chaser.gap.lt(HURRY_GAP * length) & chaser.beside.abs().lt(chaser.touching);
        let hurries = is_chased & keeps_order & chaser.is_favoured & is_in_front;
        self.hurry = (self.hurry + hurries.then(4.0 * seconds)).min(1.0).store();
        let defends = is_chased
            & fights
            & !yields
            & (!keeps_order | scan.chaser.seat.is(0.0))
            & !chaser.is_lapped
            & mood.is_defensive.load(simd).gt(0.0);
        self.defend(outlook, &chaser, defends, advice);
        self.forget_move(outlook);
    }

    /// Backs out of a fight that has gone on too long. Two abreast are both slow, and nobody can pass them.
    #[inline(always)]
    fn concede<S: Simd>(
        &mut self,
        outlook: &Outlook<S>,
        scan: &Scan<S>,
        nerve: Wide<S>,
        seconds: f32,
        advice: &mut Advice<S>,
    ) {
        let trailing = scan.abreast.lt(f32::MAX).then(self.trailing.load(nerve.simd()) + seconds);
        self.trailing = trailing.store();
        let easing = outlook.match_speed(CONCEDING * scan.abreast.min(1e3)).max(-0.15 * outlook.braking);
        let concedes = trailing.gt(NERVE[0] + NERVE[1] * nerve);
        advice.acceleration = concedes.select(easing, f32::MAX).min(advice.acceleration);
    }

    /// Moves to the inside of the next corner once, before the other car has, and stays there until it turns in.
    #[inline(always)]
    fn defend<S: Simd>(&mut self, outlook: &Outlook<S>, chaser: &Neighbour<S>, wants: Mask<S>, advice: &mut Advice<S>) {
        let (road, simd, length) = (outlook.road(), outlook.pace.simd(), outlook.length);
        let is_threat =
            chaser.gap.gt(0.25 * length) & chaser.gap.lt(THREAT * length) & chaser.closing.gt(-0.1 * length);
        let is_open = (chaser.beside * road.turn).lt(0.4 * chaser.touching);
        let is_time = road.clear.gt(COVERING[0]) & road.clear.lt(COVERING[1]) & self.has_moved.load(simd).is(0.0);
        let moves = wants & is_threat & is_open & is_time & !advice.lanes[0] & !advice.lanes[1];
        let cover = moves.select(road.turn, self.cover);
        // It never closes the door on a car that is already there.
        let is_taken = (cover.gt(0.0) & advice.lanes[1]) | (cover.lt(0.0) & advice.lanes[0]);
        let cover = (outlook.usage().lt(TURNING_IN) & !is_taken).then(cover);
        (self.cover, self.has_moved) = (cover.store(), moves.select(1.0, self.has_moved).store());
        advice.lanes = [advice.lanes[0] | cover.gt(0.0), advice.lanes[1] | cover.lt(0.0)];
    }

    #[inline(always)]
    fn forget_move<S: Simd>(&mut self, outlook: &Outlook<S>) {
        self.has_moved = outlook.road().clear.gt(0.0).then(self.has_moved).store();
    }
}

#[inline(always)]
fn look_at<S: Simd>(outlook: &Outlook<S>, field: &Field, nearest: &Nearest<S>) -> Neighbour<S> {
    outlook.measure(&field.chosen(nearest.seat.simd(), nearest.seat.max(0.0).indices()))
}

/// Sits in a car's wake until it is close enough, and then takes the better side, if one is free, wide and quick.
#[inline(always)]
fn attack<S: Simd>(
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
    let is_close = other.gap.lt(reach * length + warning * other.closing.max(0.0));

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

/// Where it `applies`, leaves the way to the car behind, and lifts on a straight once that car has room to pass.
///
/// Everyone gives way to the right, as traffic does. Two that chose different sides would block the road.
#[inline(always)]
fn give_way<S: Simd>(outlook: &Outlook<S>, chaser: &Neighbour<S>, applies: Mask<S>, advice: &mut Advice<S>) {
    let (road, length) = (outlook.road(), outlook.length);
    let applies = applies & chaser.gap.lt(YIELDING_GAP * length + 2.0 * chaser.closing.max(0.0));
    // Off the line in a corner it would only hold the other up for longer.
    let applies = applies
        & (road.clear.gt(YIELDING_ROOM) | chaser.gap.lt(0.0) | (road.clear.gt(0.0) & outlook.weights[1].gt(0.9)));
    advice.lanes[1] = advice.lanes[1] | (applies & !advice.lanes[0]);

    let lifts = applies & chaser.beside.abs().gt(chaser.touching);
    let speed = (YIELDING * chaser.velocity[0]).max(SLOWEST * road.speed * outlook.pace);
    let easing = outlook.match_speed(speed).max(-LIFT * outlook.braking);
    advice.acceleration = lifts.select(easing, f32::MAX).min(advice.acceleration);
}
