//! Keeping clear of other cars, and getting past slower ones.
//!
//! A car that is in the way sets a safe speed. One that is alongside, or worth passing, is kept to one side: the
//! driver takes the lane on the other, and moves further over if that is not enough. Sides are left, then right.

use hairpin_env::driver::View;

use crate::neighbour::{Neighbour, Outlook};
use crate::tracking::Pace;

/// How far back a driver looks, in car lengths.
const MIRRORS: f32 = 5.0;
/// A car to one side is left room from this many lengths away, and further by this many seconds of closing.
const COURTESY: [f32; 2] = [2.4, 1.6];
/// The gap that is left beside another car, in widths.
const ELBOW_ROOM: f32 = 0.35;
/// The gap that is left behind another car: in lengths, and more in seconds.
const HEADWAY: [f32; 2] = [0.15, 0.07];
/// A driver pulls out this many seconds before it would reach a slower car.
const PULLING_OUT: f32 = 3.5;
/// It only takes a lane that allows this multiple of that car's speed, so passes begin on straights.
const PASSING_RESERVE: f32 = 1.15;

/// What the traffic asks of a driver.
#[derive(Clone, Copy, Debug)]
pub struct Advice {
    /// The most acceleration that is safe.
    pub acceleration: f32,
    /// Whether to take each lane. Both mean the middle.
    pub lanes: [bool; 2],
    /// The least and greatest nudges that clear the cars on either side.
    pub room: [f32; 2],
    /// Whether a car is so close behind that reversing would hit it.
    pub hemmed_in: bool,
}

impl Outlook<'_> {
    /// Looks at every car nearby. Nearness goes by `s`, so the other level of a crossover is far away.
    pub fn advice(&self, view: &View) -> Advice {
        let (length, speed) = (self.me.size[0], self.tracking.speed);
        let mut advice =
            Advice { acceleration: f32::MAX, lanes: [false; 2], room: [f32::MIN, f32::MAX], hemmed_in: false };
        let mut quarry: Option<Neighbour> = None;
        for (_, car) in view.cars.iter().enumerate().filter(|(index, _)| *index != view.me) {
            let (along, theirs) = (self.routes.gap(self.me.s, car.s), car.velocity[0] * car.alignment[0]);
            let stopping = 0.5 * (speed * speed - theirs.max(0.0) * theirs).max(0.0) / self.braking;
            if along < -MIRRORS * length || along > MIRRORS * length + 0.5 * speed + stopping {
                continue;
            }
            let other = self.measure(car, along);
            if other.is_ahead {
                advice.acceleration = advice.acceleration.min(self.follow(&other));
            } else {
                advice.hemmed_in |= other.gap < 0.4 * length && other.beside.abs() < other.touching;
            }
            if self.is_alongside(&other) && !self.is_on_narrow_side(&other) {
                self.keep_clear(&other, self.side_of(&other), &mut advice);
            } else if self.is_catching(&other) && quarry.as_ref().is_none_or(|nearest| other.gap < nearest.gap) {
                quarry = Some(other);
            }
        }
        if let Some(other) = quarry
            && let Some(side) = self.way_past(&other, &advice)
        {
            self.keep_clear(&other, side, &mut advice);
        }
        advice
    }

    /// The most acceleration that keeps the driver from running into a car ahead, however hard that car brakes.
    fn follow(&self, other: &Neighbour) -> f32 {
        let ([length, width], speed) = (self.me.size, self.tracking.speed);
        // Where it will be across the route in half a second, and the nearest that it comes on the way.
        let soon = other.beside + 0.5 * (other.velocity[1] - speed * self.tracking.course[1]);
        let nearest = if soon * other.beside > 0.0 { soon.abs().min(other.beside.abs()) } else { 0.0 };
        // A gap beside a stopped car that takes a swerve, or the track's very edge, is only trusted at a crawl.
        let is_small =
            || other.across.abs() < other.touching + ELBOW_ROOM * width || self.room(other, self.side_of(other)) < 0.0;
        let is_tight = speed > length && self.is_stopped_ahead(other) && is_small();
        if nearest > other.touching + 0.1 * width && !is_tight {
            return f32::MAX;
        }
        let theirs = other.velocity[0].max(0.0);
        if other.gap < 0.0 && other.beside.abs() > 0.7 * other.touching {
            // The door is closing, so drop back.
            return Pace::steady(0.97 * theirs).chase(speed).max(-0.6 * self.braking);
        }
        // Gipps's safe speed. Behind a car that has all but stopped, it leaves a length to steer round in, and
        // uses that up as it moves out.
        let blocked = (2.0 - 2.0 * other.beside.abs() / other.touching).clamp(0.0, 1.0);
        let spare = other.gap - HEADWAY[0] * length - blocked * (length - theirs).max(0.0);
        let (braking, lag) = (self.braking, HEADWAY[1] * self.braking);
        let safe = (lag * lag + theirs * theirs + 2.0 * braking * spare).max(0.0).sqrt() - lag;
        Pace { speed: safe, rate: braking * (theirs - speed).min(0.0) / (speed + lag) }.chase(speed)
    }

    /// Whether a car is to one side, and level with the driver or soon to be.
    fn is_alongside(&self, other: &Neighbour) -> bool {
        let level = other.gap < COURTESY[0] * self.me.size[0] + COURTESY[1] * other.closing.max(0.0);
        level && other.beside.abs() > other.touching * if other.gap < 0.0 { 0.3 } else { 0.55 }
    }

    /// The side of a car that the driver is making for.
    fn side_of(&self, other: &Neighbour) -> usize {
        usize::from(other.beside > 0.0)
    }

    /// Metres to spare in passing a car on one side.
    fn room(&self, other: &Neighbour, side: usize) -> f32 {
        let to_edge = other.mark.edges[side] - other.mark.offset - other.across;
        [to_edge, -to_edge][side] - other.touching - 0.55 * self.me.size[1]
    }

    fn is_stopped_ahead(&self, other: &Neighbour) -> bool {
        other.is_ahead && other.gap > 0.0 && other.velocity[0] < 0.2 * self.me.size[0]
    }

    /// Whether the driver is making for too small a gap beside a stopped car, while it can still take a wider one.
    fn is_on_narrow_side(&self, other: &Neighbour) -> bool {
        let [ours, opposite] = [0, 1].map(|flip| self.room(other, self.side_of(other) ^ flip));
        self.is_stopped_ahead(other) && other.gap > 2.0 * self.me.size[0] && ours < opposite.min(0.0)
    }

    /// Whether a car ahead is holding the driver up, or soon will be.
    fn is_catching(&self, other: &Neighbour) -> bool {
        let near = other.gap < COURTESY[0] * self.me.size[0] + PULLING_OUT * other.closing.max(0.0);
        other.is_ahead && near && other.mark.speed * self.pace > other.velocity[0]
    }

    /// The side on which to pass a car, if one is free, wide enough and quick enough.
    fn way_past(&self, other: &Neighbour, advice: &Advice) -> Option<usize> {
        let width = self.me.size[1];
        let merits = [(0, 1.0), (1, -1.0)].map(|(side, outward)| {
            let room = self.room(other, side);
            let quick = self.routes.lanes[side].at(other.s).ceiling * self.pace > PASSING_RESERVE * other.velocity[0];
            // A driver that has started for one side keeps to it.
            let merit = room.min(width) - 2.0 * outward * other.beside + width * self.lane.weights[side];
            // To get round a car that has stopped, it will put two wheels over the edge of the wider side.
            let is_wider = room >= self.room(other, 1 - side);
            let least_room = if is_wider && self.is_stopped_ahead(other) { -0.5 * width } else { 0.0 };
            (room > least_room && quick && !advice.lanes[1 - side]).then_some(merit)
        });
        match merits {
            [Some(left), Some(right)] => Some(usize::from(right > left)),
            _ => merits.iter().position(Option::is_some),
        }
    }

    /// Takes the lane on one side of a car, and keeps a gap from it.
    fn keep_clear(&self, other: &Neighbour, side: usize, advice: &mut Advice) {
        let [length, width] = self.me.size;
        let clear = other.touching + ELBOW_ROOM * width;
        advice.lanes[side] |= other.beside.abs() < 3.0 * clear;
        // Lanes part moving cars in good time. Only one that is close, slow or being caught is steered round too.
        let approach = other.closing.max(0.0) * if other.is_ahead { PULLING_OUT } else { 0.5 };
        if other.gap < 0.5 * length + approach + 2.0 * (length - other.velocity[0]).max(0.0) {
            match side {
                0 => advice.room[0] = advice.room[0].max(other.across + clear),
                _ => advice.room[1] = advice.room[1].min(other.across - clear),
            }
        }
    }
}
