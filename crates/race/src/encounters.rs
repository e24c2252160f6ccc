//! Cars meeting walls and each other. The kernels find the few that are close, and scalar code deals with those.

use std::sync::Arc;

use hairpin_base::simd::{Simd, Wide};
use hairpin_vehicle::Chassis;
use hairpin_vehicle::contact::Hull;

use crate::MAX_CARS;
use crate::course::Extent;
use crate::pack::Runner;
use crate::timing::touch_wall;

/// A car with no rival this near, in metres along the track, is alone.
const COMPANY: f32 = 50.0;
/// A wake is this many of its car's lengths long, and this many of its widths to each side.
const WAKE: [f32; 2] = [10.0, 1.5];
/// Shares of drag and of downforce that are lost right behind another car.
const WAKE_LOSS: [f32; 2] = [0.35, 0.1];
/// Touches fewer than this many ticks apart are one contact.
const SAME_CONTACT: f32 = 30.0;

/// Keeps each car between the walls. A wall is a limit on the offset, so no speed can tunnel through it.
#[inline(always)]
pub fn meet_walls<S: Simd>(simd: S, runner: &mut Runner, chassis: &Chassis) {
    let (place, [length, width]) = (&runner.place, chassis.half_size);
    let bulge = (length.load(simd) + width).squared() * place.curvature.load(simd).abs();
    let reach = place.alignment[1].load(simd).abs() * length + width + bulge;
    let close = (place.wall.load(simd) - place.offset).abs().lt(reach)
        | place.offset.load(simd).abs().gt(place.wall.load(simd).abs());
    for lane in (close & runner.present.load(simd).gt(0.0)).lanes() {
        meet_wall(runner, chassis, lane);
    }
}

#[inline(never)]
fn meet_wall(runner: &mut Runner, chassis: &Chassis, lane: usize) {
    let place = &runner.place;
    let (offset, [cos, sin]) = (place.offset[lane], [place.alignment[0][lane], place.alignment[1][lane]]);
    let [length, width] = [chassis.half_size[0][lane], chassis.half_size[1][lane]];
    let side = place.wall[lane].signum();
    // A wall outside a bend curves towards the corners; one inside it meets the car's flank first.
    let corner = |flank: f32| {
        let along = length * cos - flank * sin;
        (length * sin + flank * cos).abs() - 0.5 * side * place.curvature[lane] * along * along
    };
    let depth = side * (offset - place.wall[lane]) + corner(width).max(corner(-width)).min(length + width).max(width);
    if depth > 0.0 {
        let mut hull = Hull::of(&runner.body, chassis, &runner.tuning, lane);
        let ([east, north], [car_cos, car_sin]) = (hull.velocity, hull.facing);
        let left = [car_cos * sin - car_sin * cos, car_cos * cos + car_sin * sin];
        hull.hit_wall(left.map(|part| side * part), depth);
        settle(runner, &hull, lane);
        runner.place.offset[lane] -= side * depth;
        touch_wall(runner, lane, east * east + north * north);
    }
}

/// Parts cars that overlap, and finds who is in whose wake.
#[inline(always)]
pub fn meet_cars<S: Simd>(simd: S, runners: &mut [Runner], chassis: &[Arc<Chassis>], extent: &Extent) {
    let mut wakes = [Wide::new(simd, 0.0); MAX_CARS];
    let mut nearest = [Wide::new(simd, f32::MAX); MAX_CARS];
    for second in 1..runners.len() {
        for first in 0..second {
            let (a, b) = (&runners[first], &runners[second]);
            let both = (a.present.load(simd) * b.present).gt(0.0);
            let gap = extent.shortest(b.place.s.load(simd) - a.place.s);
            let apart = both.select(gap.abs(), f32::MAX);
            (nearest[first], nearest[second]) = (nearest[first].min(apart), nearest[second].min(apart));

            let length = chassis[first].half_size[0].load(simd) + chassis[second].half_size[0];
            let width = chassis[first].half_size[1].load(simd) + chassis[second].half_size[1];
            let beside = (b.place.offset.load(simd) - a.place.offset).abs();
            let wake = (length * WAKE[0] - apart).max(0.0) * (width * WAKE[1] - beside).max(0.0);
            let wake = apart.gt(length * 0.9).then(wake / (length * width * (WAKE[0] * WAKE[1])));
            wakes[first] = wakes[first].max(gap.gt(0.0).then(wake));
            wakes[second] = wakes[second].max(gap.lt(0.0).then(wake));

            // Cars that are near in plan but far apart along the track are on the two levels of a crossover.
            let (from, to) = (&a.body.position, &b.body.position);
            let distance_squared = (to[0].load(simd) - from[0]).squared() + (to[1].load(simd) - from[1]).squared();
            let close = distance_squared.lt(length.squared() + width.squared()) & apart.lt(length * 10.0);
            for lane in close.lanes() {
                meet_car(runners, chassis, [first, second], lane);
            }
        }
    }
    for ((runner, wake), nearest) in runners.iter_mut().zip(wakes).zip(nearest) {
        runner.slipstream = wake.store();
        runner.tuning.drag = (1.0 - wake * WAKE_LOSS[0]).store();
        runner.tuning.downforce = (1.0 - wake * WAKE_LOSS[1]).store();
        runner.incidents.alone += nearest.gt(COMPANY).then(1.0);
    }
}

#[inline(never)]
fn meet_car(runners: &mut [Runner], chassis: &[Arc<Chassis>], seats: [usize; 2], lane: usize) {
    let [mut first, mut second] = seats.map(|at| Hull::of(&runners[at].body, &chassis[at], &runners[at].tuning, lane));
    let Some(impact) = first.collide(&mut second) else { return };
    // The car that was moving into the other the faster is at fault.
    let culprit = seats[usize::from(impact.approach[1] > impact.approach[0])];
    for (seat, hull) in seats.into_iter().zip([first, second]) {
        settle(&mut runners[seat], &hull, lane);
        let incidents = &mut runners[seat].incidents;
        if incidents.contact_age[lane] > SAME_CONTACT {
            incidents.contacts[lane] += 1.0;
            incidents.faults[lane] += f32::from(seat == culprit);
        }
        incidents.contact_age[lane] = 0.0;
    }
}

fn settle(runner: &mut Runner, hull: &Hull, lane: usize) {
    hull.apply(&mut runner.body, [0, 1].map(|axis| runner.ground.gradient[axis][lane]), lane);
}
