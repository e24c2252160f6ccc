//! Keeping clear of other cars.
//!
//! A driver attends to the cars in a volume round it, which stretches ahead as far as it takes to stop. One that is in
//! the way sets a safe speed. One that is alongside is kept to its side: the driver takes the lane on the other, and
//! moves further over if that is not enough. A ray down each lane finds how far that is free. Sides are left, then right.

use hairpin_base::simd::{LANES, Lanes, Mask, Real, Simd, Wide};
use hairpin_env::driver::{Presence, View};

use super::MAX_SEATS;
use super::neighbour::{Neighbour, Outlook, Sightings};
use super::tracking::sign;

/// How far back, and how far beyond its stopping distance, a driver looks: in car lengths.
const MIRRORS: f32 = 7.0;
/// A car is pressing within this many lengths, and further by this many seconds of closing.
const PRESSING: f32 = 1.94;
const PRESSING_TIME: f32 = 2.6;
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
const REACTION_TIME: f32 = 0.14;
/// M/s² for each m/s that a driver is over a safe speed, and the share of the braking ahead that it copies at once.
const FOLLOWING_GAIN: f32 = 8.4;
const IMITATION: f32 = 0.85;
/// Car lengths a second at which a driver creeps past.
const CREEP: f32 = 0.5;
/// An emergency is a car using this share of the driver's braking, on a straight or under this share of the line's
/// speed. The driver copies this share of it.
const ALARMING_BRAKING: f32 = 0.7;
const ALARMING_SPEED: f32 = 0.75;
const ALARM: f32 = 0.8;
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
/// Seconds before a car arrives from behind within which a driver who is off the track waits for it.
const REJOINING: f32 = 3.0;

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

/// The cars that matter most to eight drivers.
pub struct Scan<S: Simd> {
    /// The nearest that is to be passed, and the nearest behind.
    pub quarry: Nearest<S>,
    pub chaser: Nearest<S>,
    /// Metres that the ray down each lane runs before it meets a car.
    pub free: [Wide<S>; 2],
    /// The speed of a racer that is beside it, ahead of it and not being passed; or else the largest float.
    pub abreast: Wide<S>,
    /// Whether a director wants that one ahead.
    pub is_outranked: Mask<S>,
    /// Whether the car that was chasing it is now ahead.
    pub is_passed: Mask<S>,
}

/// How eight drivers mean to treat particular cars, by seat; -1 is nobody.
pub struct Intent<S: Simd> {
    /// Whom it is out to hit.
    pub victim: Wide<S>,
    /// Whom it must stay behind.
    pub master: Wide<S>,
    /// Who was chasing it.
    pub chaser: Wide<S>,
}

#[derive(Clone, Copy)]
pub struct Nearest<S: Simd> {
    /// -1 for nobody.
    pub seat: Wide<S>,
    distance: Wide<S>,
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    fn consider(&mut self, seat: Wide<S>, distance: Wide<S>, counts: Mask<S>) {
        let is_nearer = counts & distance.lt(self.distance);
        *self = Self { seat: is_nearer.select(seat, self.seat), distance: is_nearer.select(distance, self.distance) };
    }

    #[inline(always)]
    pub fn is_found(&self) -> Mask<S> {
        self.seat.gt(-0.5)
    }
}

impl<S: Simd> Outlook<'_, S> {
    /// Looks at every car near the drivers in `seats`. Nearness goes by `s`, so the other level of a crossover is far
    /// away.
    #[inline(always)]
    pub fn scan(&self, view: &View, field: &[Sightings], seats: Wide<S>, intent: &Intent<S>) -> (Advice<S>, Scan<S>) {
        let (speed, simd) = (self.tracking.speed, seats.simd());
        let (zero, far, no) = (Wide::new(simd, 0.0), Wide::new(simd, f32::MAX), seats.lt(-9.0));
        let (room, nobody) = ([-far, far], Nearest { seat: zero - 1.0, distance: far });
        let mut advice = Advice { acceleration: far, lanes: [no; 2], room, lean: zero, is_waiting: no, is_crowded: no };
        let mut scan =
            Scan { quarry: nobody, chaser: nobody, free: [far; 2], abreast: far, is_outranked: no, is_passed: no };
        let (s, sight, per_braking) = (self.me.s.load(simd), MIRRORS * self.length + 0.5 * speed, 0.5 / self.braking);
        let outside = (self.me.offset - self.road().edges[0]).max(self.road().edges[1] - self.me.offset);
        let is_stranded = outside.gt(0.6 * self.width) & speed.lt(2.0 * self.length);

        // A glance at each car is enough for most. Those that are pressing are measured in a loop of their own, which
        // spares the processor a guess at every car.
        let (mut pressing, mut pressed) = ([(0, no); MAX_SEATS], 0);
        for seat in 0..view.seats {
            let (block, place, number) = (&field[seat / LANES], seat % LANES, zero + seat as f32);
            let (along, theirs) = (self.routes.gap(s, zero + block.s[place]), block.speed[place].max(0.0));
            let presence = zero + block.presence[place];
            let is_other = seats.gt(-0.5) & !seats.is(seat as f32) & !presence.is(Presence::Absent);
            let stopping = (speed.squared() - theirs * theirs).max(0.0) * per_braking;
            let is_ahead = is_other & along.gt(0.0) & along.lt(sight + stopping);
            let is_behind = is_other & !along.gt(0.0) & along.gt(-MIRRORS * self.length);
            let closing = (speed - theirs) * sign(along);
            let reach = PRESSING * self.length + 0.5 * block.size[0][place] + PRESSING_TIME * closing.max(0.0);
            let headway = (1.0 - block.scripted[place]) * REACTION_TIME * speed;
            let is_pressing = (is_ahead | is_behind) & along.abs().lt(reach + is_ahead.then(stopping + headway));
            (pressing[pressed], pressed) = ((seat, is_pressing), pressed + usize::from(is_pressing.any()));

            let is_master = (intent.master - number).is(0.0);
            scan.quarry.consider(number, along, is_ahead & !is_pressing & !is_master);
            scan.chaser.consider(number, -along, is_behind & presence.is(Presence::Racing));
            for side in 0..2 {
                let is_hit = is_ahead & (zero + block.errors[1 + side][place]).abs().lt(0.6 * self.width);
                scan.free[side] = is_hit.select(along - self.length, far).min(scan.free[side]);
            }
            let is_coming = is_other & along.lt(0.0) & along.gt(-REJOINING * theirs);
            advice.is_waiting = advice.is_waiting | (is_stranded & is_coming);
            advice.is_crowded = advice.is_crowded | is_ahead;
            // A queue that braked one car after another would pile up, so all who can see an emergency brake at once.
            let is_out_of_place = block.clear[place] > 0.3 || theirs < ALARMING_SPEED * block.speeds[0][place];
            let push = zero + if is_out_of_place { block.push[place] } else { 0.0 };
            let is_alarming = is_ahead & push.lt(-ALARMING_BRAKING * self.braking) & closing.gt(0.0);
            advice.acceleration = is_alarming.select(ALARM * push, far).min(advice.acceleration);
        }
        for &(seat, is_pressing) in &pressing[..pressed] {
            let other = self.measure(
                &field[seat / LANES],
                #[inline(always)]
                |column: &Lanes| Wide::new(simd, column[seat % LANES]),
            );
            self.heed(&other, zero + seat as f32, is_pressing, intent, (&mut advice, &mut scan));
        }
        advice.acceleration = advice.acceleration.min(advice.is_waiting.select(self.match_speed(zero), far));
        (advice, scan)
    }

    #[inline(always)]
    fn heed(
        &self,
        other: &Neighbour<S>,
        seat: Wide<S>,
        is_near: Mask<S>,
        intent: &Intent<S>,
        (advice, scan): (&mut Advice<S>, &mut Scan<S>),
    ) {
        let is_target = is_near & (intent.victim - seat).is(0.0) & other.gap.lt(0.5 * self.length);
        let is_target = is_target & other.velocity[0].gt(self.length) & other.closing.abs().lt(self.length);
        advice.lean = is_target.select(other.across, advice.lean);
        let (is_near, is_master) = (is_near & !is_target, (intent.master - seat).is(0.0));
        let (is_ahead, is_alongside) = (is_near & other.is_ahead, is_near & self.is_alongside(other));
        // A driver that may not pass tucks in behind as soon as it can.
        let is_alongside = is_alongside & !(is_master & is_ahead & other.gap.gt(0.2 * self.length));

        let is_blocking = is_ahead & (is_master | self.is_in_the_way(other));
        advice.acceleration = is_blocking.select(self.follow(other), f32::MAX).min(advice.acceleration);
        advice.is_waiting = advice.is_waiting | (is_ahead & is_master & self.is_queued_behind(other));
        advice.is_crowded = advice.is_crowded | is_alongside;
        self.keep_clear(other, other.beside.lt(0.0), is_alongside, advice);

        let is_level = is_alongside & other.is_ahead & other.is_racing & other.gap.lt(0.2 * self.length);
        let is_abreast = is_level & other.velocity[0].gt((0.9 * self.tracking.speed).max(2.0 * self.length));
        scan.abreast = is_abreast.select(other.velocity[0], f32::MAX).min(scan.abreast);
        scan.is_outranked = scan.is_outranked | (is_abreast & other.is_favoured);
        scan.quarry.consider(seat, other.gap + self.length, is_ahead & !is_alongside & !is_master);
        scan.is_passed = scan.is_passed | (is_ahead & (intent.chaser - seat).is(0.0) & !other.is_lapping);
    }

    #[inline(always)]
    fn is_in_the_way(&self, other: &Neighbour<S>) -> Mask<S> {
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
    fn follow(&self, other: &Neighbour<S>) -> Wide<S> {
        let (speed, theirs) = (self.tracking.speed, other.velocity[0].max(0.0));
        let braking = self.braking + self.wings * speed.min(theirs).squared();
        // Behind a car that has all but stopped, it leaves a length to steer round in, and uses that up as it moves out.
        let blocked = (2.0 - 2.0 * other.beside.abs() / other.touching).clamp(0.0, 1.0);
        let spare = other.gap - HEADWAY_GAP * self.length - blocked * (self.length - theirs).max(0.0);
        // Gipps's safe speed allows for the car braking as hard as it can. That would spoil every run on a straight.
        let headway = other.is_scripted.select(HEADWAY_TIME, REACTION_TIME);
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
    fn is_alongside(&self, other: &Neighbour<S>) -> Mask<S> {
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
    fn is_queued_behind(&self, other: &Neighbour<S>) -> Mask<S> {
        other.gap.lt(2.0 * self.length) & other.velocity[0].max(self.tracking.speed).lt(self.length)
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
