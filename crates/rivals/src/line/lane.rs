//! Where drivers are across the track, and how they move over.

use hairpin_base::columns;
use hairpin_base::simd::{LANES, Lanes, Simd, Wide, gather};
use hairpin_env::driver::Cars;

use super::neighbour::Outlook;
use super::plan::{Mark, mix};
use super::routes::Site;
use super::tracking::{Tracking, Vector};
use super::traffic::Advice;

/// Whole changes a second on a straight: into a lane, and back to the line.
const LEAVING: f32 = 0.63;
const RETURNING: f32 = 0.51;
/// Car widths a second by which a nudge changes.
const NUDGING: f32 = 1.2;
/// The share of those rates that is lost at the cornering limit, where there is little grip to spare.
const CORNERING_COST: f32 = 0.72;
/// Seconds of the route ahead for which a nudge has to stay on the track.
const FORESIGHT: f32 = 0.85;
/// Deep into a braking zone it is too late to take a slower lane. This is the most speed for one, over its ceiling.
const LATEST: f32 = 1.08;

columns! {
    /// Eight drivers' places across the track. All zeros are their own line.
    pub struct Lane {
        /// How much of the left and right lanes is mixed into the line. They sum to at most 1.
        weights: [Lanes; 2],
        /// Metres further to the left than that mixture.
        pub nudge: Lanes,
        /// What each of those is changing by in a second.
        weights_rate: [Lanes; 2],
        pub nudge_rate: Lanes,
    }
}

impl Lane {
    /// The places of cars that have just been put down. Like the cars, the lanes run much as the centre line does.
    #[inline(always)]
    pub fn under<S: Simd>(cars: &Cars, position: Vector<S>, site: &Site<S>) -> Self {
        let [left, right] = [site.marks[1].offset, site.marks[2].offset];
        let share = ((cars.offset - right) / (left - right).max(1e-3)).clamp(0.0, 1.0);
        let error = Tracking::new(cars, position, &Mark::mixture(&site.marks, [share, 1.0 - share])).error;
        Self { weights: [share.store(), (1.0 - share).store()], nudge: error.store(), ..Self::default() }
    }

    /// The lanes' weights, with a `drift` to the left in what remains of the line.
    #[inline(always)]
    pub fn weights<S: Simd>(&self, drift: Wide<S>) -> [Wide<S>; 2] {
        let drift = drift * (1.0 - self.weights[0].load(drift.simd()) - self.weights[1]);
        [self.weights[0] + drift.max(0.0), self.weights[1] - drift.min(0.0)]
    }

    /// Sets off across the track as the traffic advises, for the next `seconds`.
    #[inline(always)]
    pub fn aim<S: Simd>(&mut self, outlook: &Outlook<S>, advice: &Advice<S>, seconds: f32) {
        let useful = seconds * (1.0 - CORNERING_COST * outlook.usage());
        let [left, right] = self.changes(outlook, advice, useful);
        self.weights_rate = [(left * (1.0 / seconds)).store(), (right * (1.0 / seconds)).store()];
        self.nudge_rate = ((next_nudge(outlook, advice, useful) - outlook.nudge) * (1.0 / seconds)).store();
    }

    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, seconds: f32) {
        for (weight, rate) in self.weights.iter_mut().zip(&self.weights_rate) {
            *weight = (rate.load(simd) * seconds + *weight).clamp(0.0, 1.0).flushed().store();
        }
        self.nudge = (self.nudge_rate.load(simd) * seconds + self.nudge).flushed().store();
    }

    #[inline(always)]
    fn changes<S: Simd>(&self, outlook: &Outlook<S>, advice: &Advice<S>, seconds: Wide<S>) -> [Wide<S>; 2] {
        let ([left, right], marks) = (advice.lanes, &outlook.site.marks);
        let whole = (left & right).select(0.5, 1.0);
        let wanted = [left.then(whole), right.then(whole)];
        let ceiling = mix([marks[0].ceiling, marks[1].ceiling, marks[2].ceiling], wanted);
        let can_hold = (LATEST * ceiling * outlook.pace).gt(outlook.tracking.speed);
        let rate = (left | right).select(can_hold.then(LEAVING), RETURNING);
        let furthest = (wanted[0] - self.weights[0]).abs().max((wanted[1] - self.weights[1]).abs());
        let share = (rate * seconds / (furthest + 1e-6)).min(1.0);
        [(wanted[0] - self.weights[0]) * share, (wanted[1] - self.weights[1]) * share]
    }
}

#[inline(always)]
fn next_nudge<S: Simd>(outlook: &Outlook<S>, advice: &Advice<S>, seconds: Wide<S>) -> Wide<S> {
    let ([least, most], speed, simd) = (advice.room, outlook.tracking.speed, seconds.simd());
    // At a crawl it is safe to go right to the edge, which may be the only way round a stopped car.
    let margin = 0.5 * outlook.width * (speed * (0.5 / outlook.length)).min(1.0);
    let mut wanted = least.gt(most).select(0.5 * (least + most), advice.lean.clamp(least, most));
    if wanted.abs().gt(0.0).any() {
        let (s, mut offsets, mut edges) =
            ((outlook.me.s + FORESIGHT * speed).store(), [[0.0; 4]; LANES], [[0.0; 4]; LANES]);
        for lane in 0..LANES {
            let ahead = outlook.routes.glance(s[lane]);
            offsets[lane][..3].copy_from_slice(&ahead.offsets);
            edges[lane][..2].copy_from_slice(&ahead.edges);
        }
        let ([line, left, right, _], edges) = (gather(simd, |lane| offsets[lane]), gather(simd, |lane| edges[lane]));
        wanted = on_track(wanted, mix([line, left, right], outlook.weights), [edges[0], edges[1]], margin);
    }
    let moved = outlook.nudge + (wanted - outlook.nudge).within(NUDGING * outlook.width * seconds);
    on_track(moved, outlook.mark.offset, outlook.road().edges, margin)
}

/// A nudge from a route at `offset`, cut down to keep a `margin` from the edges.
#[inline(always)]
fn on_track<S: Simd>(nudge: Wide<S>, offset: Wide<S>, [left, right]: [Wide<S>; 2], margin: Wide<S>) -> Wide<S> {
    nudge.min((left - offset - margin).max(0.0)).max((right - offset + margin).min(0.0))
}
