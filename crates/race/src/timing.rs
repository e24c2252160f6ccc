//! Lap timing and track limits, kept every tick.

use hairpin_base::columns;
use hairpin_base::simd::{Lanes, Simd, Wide};
use hairpin_vehicle::TICK;

use crate::course::Extent;
use crate::pack::{Marshal, Runner};

/// The age, in ticks, of something that has never happened. Adding 1 leaves it unchanged.
pub const NEVER: f32 = 1e9;
/// Penalties go by the square of the speed in km/h.
const KMH_SQUARED: f32 = 3.6 * 3.6;

columns! {
    /// A car's laps. Times are in seconds.
    pub struct Laps {
        /// Metres from the line at the start.
        pub start: Lanes,
        pub done: Lanes,
        pub clean: Lanes,
        /// Ticks that the lap under way has taken, with the fraction by which it began before a tick.
        pub clock: Lanes,
        /// 1 if the lap under way has left the course or touched a wall.
        pub spoiled: Lanes,
        pub first: Lanes,
        pub last: Lanes,
        pub last_clean: Lanes,
        pub best: Lanes,
        pub total: Lanes,
        /// 1 once the car has finished. Later laps do not count.
        pub finished: Lanes,
    }
}

columns! {
    /// What has befallen a car.
    pub struct Incidents {
        /// Ticks since it was last off course, against a wall, and against another car.
        pub off_course_age: Lanes,
        pub wall_age: Lanes,
        pub contact_age: Lanes,
        /// Contacts with other cars, and those of them that it caused.
        pub contacts: Lanes,
        pub faults: Lanes,
        /// Ticks with no rival near, and with its power or grip changed by a director.
        pub alone: Lanes,
        pub assisted: Lanes,
        /// The reward's terms over the step so far: progress, off course, wall, tyre slip, passing and contact.
        pub terms: [Lanes; 6],
    }
}

/// Books a tick.
#[inline(always)]
pub fn keep_time<S: Simd>(simd: S, runner: &mut Runner, marshal: &Marshal, extent: &Extent) {
    let gained = runner.place.gained.load(simd);
    let Runner { body, place, laps, incidents, .. } = runner;
    let off_course = place.tyres_off.load(simd).gt(2.5);
    incidents.off_course_age = off_course.select(0.0, incidents.off_course_age.load(simd) + 1.0).store();
    incidents.wall_age += Wide::new(simd, 1.0);
    incidents.contact_age += Wide::new(simd, 1.0);
    laps.spoiled = off_course.then(1.0).max(laps.spoiled).store();

    let speed_squared = body.velocity[0].load(simd).squared() + body.velocity[1].load(simd).squared();
    incidents.terms[0] += off_course.select(gained.min(0.0), gained);
    incidents.terms[1] += off_course.then(speed_squared * (-KMH_SQUARED * TICK));

    // Counting by distance covered, a lap cannot be had by shuttling over the line, and no cut can lose one.
    laps.clock += Wide::new(simd, 1.0);
    let beyond = (place.wraps.load(simd) - laps.done) * extent.period + (place.s.load(simd) - marshal.line);
    let beyond = beyond - extent.length;
    let crossed = !beyond.lt(0.0) & laps.finished.load(simd).lt(0.5);
    for lane in crossed.lanes() {
        let late = (beyond.store()[lane] / gained.store()[lane].max(1e-6)).min(1.0);
        complete_lap(runner, lane, late, marshal.laps[lane]);
        if extent.period[lane] == 0.0 {
            runner.present[lane] = 0.0;
        }
    }
}

/// Books a lap that ended `late` ticks ago.
#[cold]
fn complete_lap(runner: &mut Runner, lane: usize, late: f32, to_finish: f32) {
    let laps = &mut runner.laps;
    let time = (laps.clock[lane] - late) * TICK;
    if laps.done[lane] == 0.0 {
        (laps.first[lane], laps.best[lane]) = (time, time);
    }
    laps.done[lane] += 1.0;
    laps.last[lane] = time;
    laps.best[lane] = laps.best[lane].min(time);
    laps.total[lane] += time;
    laps.last_clean[lane] = 1.0 - laps.spoiled[lane];
    laps.clean[lane] += laps.last_clean[lane];
    laps.finished[lane] = f32::from(laps.done[lane] == to_finish);
    (laps.clock[lane], laps.spoiled[lane]) = (late, 0.0);
}

/// Books a tick against a wall, which the car met at `speed_squared`.
pub fn touch_wall(runner: &mut Runner, lane: usize, speed_squared: f32) {
    runner.incidents.wall_age[lane] = 0.0;
    runner.incidents.terms[2][lane] -= speed_squared * KMH_SQUARED * TICK;
    runner.laps.spoiled[lane] = 1.0;
}
