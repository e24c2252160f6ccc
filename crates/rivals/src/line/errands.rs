//! The arcade, for a scripted driver: fetching items, using them, and steering round hazards.

use hairpin_base::columns;
use hairpin_base::simd::{Lanes, Simd, Wide};
use hairpin_env::driver::{Item, Presence, View};

use super::mood::Mood;
use super::neighbour::Outlook;
use super::plan::mix;
use super::scan::Scan;
use super::tactics::Situation;
use super::traffic::Advice;

/// Seconds ahead that a driver who is alert sees a hazard, and the widths that it leaves from its middle to one.
const HAZARD_SIGHT: f32 = 2.0;
const HAZARD_ROOM: f32 = 1.1;
/// Seconds of straight that a boost is saved for.
const BOOST_ROOM: f32 = 2.5;
/// Seconds after which a driver stops waiting for the best moment.
const PATIENCE: f32 = 15.0;

columns! {
    pub struct Errands {
        /// Seconds for which each driver has held its item.
        held: Lanes,
    }
}

impl Errands {
    /// Adds the way to a box and round hazards to the advice, and says who uses an item now.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        outlook: &Outlook<S>,
        situation: &Situation<S>,
        scan: &Scan<S>,
        mood: &Mood,
        advice: &mut Advice<S>,
    ) -> Lanes {
        let (&Situation { view, briefs, seconds, .. }, simd) = (situation, outlook.pace.simd());
        let (s, item) = (outlook.me.s.load(simd), briefs.item.load(simd));
        let is_free = item.is(0.0) & outlook.me.presence.load(simd).is(Presence::Racing);
        for branch in view.branches {
            let takes = is_free & s.gt(branch.span[0]) & s.lt(branch.span[1]) & !advice.lanes[1 - branch.side];
            advice.lanes[branch.side] = advice.lanes[branch.side] | takes;
            advice.lean = (!takes).then(advice.lean);
        }
        for &hazard in view.hazards {
            dodge(outlook, hazard, mood.is_alert.load(simd), advice);
        }

        let held = item.gt(0.0).then(self.held.load(simd) + seconds);
        self.held = held.store();
        let (is_bored, clear) = (held.gt(PATIENCE), outlook.road().clear);
        let is_straight = clear.gt(is_bored.select(0.3 * BOOST_ROOM, BOOST_ROOM));
        let boosts = item.is(Item::Boost) & is_straight & advice.acceleration.gt(outlook.braking);
        let drops = item.is(Item::Hazard) & (scan.chaser.is_found() | is_bored) & held.gt(1.0);
        // A shell would come down on the leader itself.
        let fires =
            item.is(Item::Shell) & outlook.me.distance.load(simd).lt(leading_distance(view) - 2.0 * outlook.length);
        (boosts | drops | fires).then(1.0).store()
    }
}

#[inline(always)]
fn dodge<S: Simd>(outlook: &Outlook<S>, [s, offset]: [f32; 2], alertness: Wide<S>, advice: &mut Advice<S>) {
    let (simd, there) = (alertness.simd(), outlook.routes.glance(s));
    let ahead = outlook.routes.gap(outlook.me.s.load(simd), Wide::new(simd, s));
    let is_seen = ahead.gt(0.0) & ahead.lt(HAZARD_SIGHT * alertness * outlook.tracking.speed);
    let [line, left, right] = there.offsets;
    let across = offset - mix([Wide::new(simd, line), Wide::new(simd, left), Wide::new(simd, right)], outlook.weights);
    let room = HAZARD_ROOM * outlook.width;
    let fits =
        [there.edges[0] - offset > room + 0.3 * outlook.width, offset - there.edges[1] > room + 0.3 * outlook.width];
    let on_left = (outlook.nudge - across + 1e3 * (f32::from(fits[0]) - f32::from(fits[1]))).gt(0.0);
    // Other cars come first.
    let (least, most) = ((across + room).min(advice.room[1]), (across - room).max(advice.room[0]));
    advice.room[0] = (is_seen & on_left).select(least, f32::MIN).max(advice.room[0]);
    advice.room[1] = (is_seen & !on_left).select(most, f32::MAX).min(advice.room[1]);
}

fn leading_distance(view: &View) -> f32 {
    let cars = view.cars.iter().flat_map(|cars| cars.presence.iter().zip(cars.distance.0));
    cars.filter(|(presence, _)| **presence == f32::from(Presence::Racing))
        .fold(f32::MIN, |most, (_, distance)| most.max(distance))
}
