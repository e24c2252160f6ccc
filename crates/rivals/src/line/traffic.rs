//! Keeping clear of another car.
//!
//! One that is in the way sets a safe speed. One that is alongside is kept to its side: the driver takes the lane on
//! the other, and moves further over if that is not enough. Sides are left, then right.

use hairpin_base::simd::{Mask, Real, Simd, Wide};

use super::neighbour::{Neighbour, Outlook};

/// A car ahead and to one side is left room from this many lengths away, and further by this many seconds of closing.
const COURTESY_GAP: f32 = 1.5;
const COURTESY_TIME: f32 = 1.3;
/// Likewise a car behind, which has less claim to it.
const MIRROR_GAP: f32 = 0.86;
const MIRROR_TIME: f32 = 2.4;
/// A car counts as to one side beyond this share of touching distance, once there is a gap between them.
const ASIDE: f32 = 0.54;
/// The gap that is left beside another car, in widths.
const ELBOW_ROOM: f32 = 0.59;
/// Widths to spare that make a gap beside a stopped car as good as any wider one.
pub const AMPLE_ROOM: f32 = 0.8;
/// A car ahead is in the way within this many widths.
const CLEARANCE: f32 = 0.21;
/// The gap that is left behind another car: in lengths, and more in seconds.
const HEADWAY_GAP: f32 = 0.06;
const HEADWAY_TIME: f32 = 0.03;
/// The seconds that are left instead behind an agent or a person, who may brake anywhere.
pub const REACTION_TIME: f32 = 0.14;
/// M/s² for each m/s that a driver is over a safe speed, and the share of the braking ahead that it copies at once.
const FOLLOWING_GAIN: f32 = 8.4;
const IMITATION: f32 = 0.85;
/// A driver that may not pass a stopped car waits this many lengths back, which leaves others a way through.
const QUEUE: f32 = 4.0;
/// Car lengths a second at which a driver creeps past.
const CREEP: f32 = 0.5;
/// A racer with this many seconds of straight left is trusted not to brake, and is closed on with this share of the
/// driver's own braking.
const TRUSTED: f32 = 1.6;
const RUN_UP: f32 = 0.45;
/// A driver that is squeezed slows to this share of the other car's speed.
const DROPPING_BACK: f32 = 0.964;
/// Seconds for which a car's sideways motion is expected to go on.
const ANTICIPATION: f32 = 0.75;
/// A car that is more than this many times clear of the driver needs no lane.
const LANE_SPAN: f32 = 5.0;
/// A car that is being caught is steered round from this many seconds away.
const STEERING_ROUND: f32 = 4.3;

/// What the traffic asks of eight drivers.
#[derive(Clone, Copy)]
pub struct Advice<S: Simd> {
    /// The most acceleration that is safe.
    pub acceleration: Wide<S>,
    /// Whether to take each lane. Both mean the middle.
    pub lanes: [Mask<S>; 2],
    /// The least and greatest nudges that clear the cars on either side.
    pub room: [Wide<S>; 2],
    /// The nudge to aim for within that.
    pub lean: Wide<S>,
    /// Whether it is standing still on purpose.
    pub is_waiting: Mask<S>,
    /// Whether a car is close ahead or alongside.
    pub is_crowded: Mask<S>,
}

impl<S: Simd> Outlook<'_, S> {
    #[inline(always)]
    pub fn is_in_the_way(&self, other: &Neighbour<S>) -> Mask<S> {
        let speed = self.tracking.speed;
        // Where it will soon be across the route, and the nearest that it comes on the way.
        let soon = other.beside + ANTICIPATION * (other.velocity[1] - speed * self.tracking.course[1]);
        let nearest = (soon * other.beside).gt(0.0).then(soon.abs().min(other.beside.abs()));
        // A gap beside a stopped car that takes a swerve, or the track's very edge, is only trusted at a crawl.
        let is_small = other.across.abs().lt(other.touching + ELBOW_ROOM * self.width) | other.room_ahead().lt(0.0);
        nearest.lt(other.touching + CLEARANCE * self.width)
            | (speed.gt(self.length) & self.is_stopped(other) & is_small)
    }

    /// The most acceleration that keeps the driver from running into a car ahead.
    #[inline(always)]
    pub fn follow(&self, other: &Neighbour<S>) -> Wide<S> {
        let (speed, theirs) = (self.tracking.speed, other.velocity[0].max(0.0));
        let braking = self.braking + self.wings * speed.min(theirs).squared();
        // Behind a car that has all but stopped, it leaves a length to steer round in, and uses that up as it moves
        // out.
        let blocked = (2.0 - 2.0 * other.beside.abs() / other.touching).clamp(0.0, 1.0);
        let spare = other.gap - HEADWAY_GAP * self.length - blocked * (self.length - theirs).max(0.0);
        // Gipps's safe speed allows for the car braking as hard as it can. That would spoil every run on a straight.
        let headway = other.is_scripted.select(HEADWAY_TIME, REACTION_TIME) + self.habits.following;
        let lag = headway * braking;
        let safe = (lag.squared() + theirs.squared() + 2.0 * braking * spare).max(0.0).sqrt() - lag;
        let run = theirs + (2.0 * RUN_UP * braking * (spare - headway * speed).max(0.0)).sqrt();
        let is_trusted = other.is_racing & theirs.gt(0.7 * other.speeds[0]) & run.gt(theirs);
        let trust = is_trusted.then((other.clear * (2.0 / TRUSTED) - 1.0).clamp(0.0, 1.0));
        let rate = (braking * (theirs - speed).min(0.0) + IMITATION * other.push * theirs) / (speed + lag);
        let following = rate + self.match_speed(safe + (run - safe).max(0.0) * trust);
        // If the door is closing, it drops back.
        let is_squeezed = other.gap.lt(0.0) & other.beside.abs().gt(0.7 * other.touching);
        let dropping_back = self.match_speed(DROPPING_BACK * theirs).max(-0.6 * braking);
        // A gap that would be too small at speed is enough to creep through beside a car that has stopped.
        let creeps = theirs.lt(CREEP * self.length) & other.is_off_the_nose;
        creeps
            .select(self.match_speed(theirs.constant(CREEP * self.length)), f32::MIN)
            .max(is_squeezed.select(dropping_back, following))
    }

    /// The acceleration that closes on a speed, gently enough to hold until the next look at the traffic.
    #[inline(always)]
    pub fn match_speed(&self, speed: Wide<S>) -> Wide<S> {
        FOLLOWING_GAIN * (speed - self.tracking.speed)
    }

    /// Whether a car is to one side, and level with the driver or soon to be.
    #[inline(always)]
    pub fn is_alongside(&self, other: &Neighbour<S>) -> Mask<S> {
        let [lengths, seconds] =
            [other.is_ahead.select(COURTESY_GAP, MIRROR_GAP), other.is_ahead.select(COURTESY_TIME, MIRROR_TIME)];
        let is_level = other.gap.lt(lengths * self.length + seconds * other.closing.max(0.0));
        let is_aside = other.beside.abs().gt(other.touching * other.gap.lt(0.0).select(0.3, ASIDE));
        // Too small a gap beside a stopped car is given up while there is still time to take a wider one.
        let is_narrow = other.room_ahead().lt(other.room[0].max(other.room[1]).min(AMPLE_ROOM * self.width));
        is_level & is_aside & !(self.is_stopped(other) & other.gap.gt(self.length) & is_narrow)
    }

    /// Whether a car ahead has all but stopped.
    #[inline(always)]
    pub fn is_stopped(&self, other: &Neighbour<S>) -> Mask<S> {
        other.is_ahead & other.gap.gt(0.0) & other.velocity[0].lt(0.2 * self.length)
    }

    #[inline(always)]
    pub fn is_queued_behind(&self, other: &Neighbour<S>) -> Mask<S> {
        other.gap.lt(QUEUE * self.length + self.tracking.speed) & other.velocity[0].lt(self.length)
    }

    /// Where it `applies`, takes the lane on one side of a car and keeps a gap from it.
    #[inline(always)]
    pub fn keep_clear(&self, other: &Neighbour<S>, on_left: Mask<S>, applies: Mask<S>, advice: &mut Advice<S>) {
        let clear = other.touching + ELBOW_ROOM * self.width;
        let takes_lane = applies & other.beside.abs().lt(LANE_SPAN * clear);
        advice.lanes = [advice.lanes[0] | (takes_lane & on_left), advice.lanes[1] | (takes_lane & !on_left)];
        // Lanes part moving cars in good time. Only one that is close, slow or being caught is steered round too.
        let approach = other.closing.max(0.0) * other.is_ahead.select(STEERING_ROUND, 0.5);
        let steers =
            applies & other.gap.lt(0.5 * self.length + approach + 2.0 * (self.length - other.velocity[0]).max(0.0));
        advice.room = [
            (steers & on_left).select(other.across + clear, f32::MIN).max(advice.room[0]),
            (steers & !on_left).select(other.across - clear, f32::MAX).min(advice.room[1]),
        ];
    }
}

impl<S: Simd> Neighbour<S> {
    /// Metres to spare on the side of it that the driver is making for.
    #[inline(always)]
    fn room_ahead(&self) -> Wide<S> {
        self.beside.lt(0.0).select(self.room[0], self.room[1])
    }
}
