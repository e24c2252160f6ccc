//! Where on the track each car is, and what it stands on.

use hairpin_base::columns;
use hairpin_base::simd::{LANES, Lanes, Simd, Wide, against, gather, rotated};
use hairpin_vehicle::{Body, Chassis, Ground};

use crate::course::{Courses, KERB, Section};

/// Near a hairpin's centre of curvature `s` changes without bound. This caps it at four times the car's speed.
const LEAST_STRETCH: f32 = 0.25;

columns! {
    /// A car's place on the track. It is followed from tick to tick, so a crossover never confuses it.
    pub struct Place {
        /// Metres along the centre line.
        pub s: Lanes,
        /// What the last tick added to that.
        pub gained: Lanes,
        /// Metres to its left.
        pub offset: Lanes,
        /// Cosine and sine of the car's heading less the centre line's.
        pub alignment: [Lanes; 2],
        /// The curvature of a line beside the centre line, through the car.
        pub curvature: Lanes,
        /// From the centre line to the left and right edges.
        pub width: [Lanes; 2],
        /// 1 if the car is nearer the left edge, or else -1. It chooses the verge for the next tick.
        pub side: Lanes,
        /// The offset of the wall on that side.
        pub wall: Lanes,
        /// How many tyres are beyond the edges.
        pub tyres_off: Lanes,
        /// Net crossings of s = 0.
        pub wraps: Lanes,
    }
}

/// Updates the place and the ground of cars that have moved for a tick.
#[inline(always)]
pub fn locate<S: Simd>(simd: S, courses: &Courses, car: &Chassis, body: &Body, place: &mut Place, ground: &mut Ground) {
    let extent = &courses.extent;
    let (guess, laps) = extent.wrap(place.s.load(simd) + place.gained);
    let row = (guess * extent.per_step).round().clamp(0.0, extent.last_row);
    let mut sections: [&Section; LANES] = [&courses.lanes[0].sections[0]; LANES];
    for ((section, course), row) in sections.iter_mut().zip(&courses.lanes).zip(row.indices()) {
        *section = &course.sections[row as usize];
    }
    let [x, y, cos, sin] = gather(simd, |lane| sections[lane].pose);
    let [curvature, height, left, right] = gather(simd, |lane| sections[lane].shape);
    let [slope, slope_change, rise, rise_change] = gather(simd, |lane| sections[lane].tilt);
    let verge = gather(simd, |lane| sections[lane].verges[usize::from(place.side[lane].is_sign_negative())]);

    // Near a station the centre line is an arc of that station's curvature.
    let (east, north) = (body.position[0] - x + body.carry[0], body.position[1] - y + body.carry[1]);
    let [ahead, beside] = against([east, north], [cos, sin]);
    let per_stretch = 1.0 / (-curvature).mul_add(beside, 1.0).max(LEAST_STRETCH);
    let along = ahead * per_stretch;
    let angle = (curvature * along).within(0.5);
    let offset = beside.minus(angle, 0.5 * ahead);
    let direction = rotated([cos, sin], [angle.squared().mul_add(-0.5, 1.0), angle]);

    let (s, more_laps) = extent.wrap(along.plus(row, extent.step));
    place.gained = extent.shortest(s - place.s).store();
    place.s = s.store();
    place.wraps += laps + more_laps;
    place.offset = offset.store();
    place.curvature = (curvature * per_stretch).store();
    place.width = [left.store(), right.store()];
    let [cos, sin] = against([body.facing[0].load(simd), body.facing[1].load(simd)], direction);
    place.alignment = [cos.store(), sin.store()];

    let rise = rise.plus(rise_change, along);
    let climb = (slope.plus(slope_change, along).plus(rise_change, offset) * per_stretch).within(1.0);
    ground.height = height.plus(slope.plus(slope_change * 0.5, along), along).plus(rise, offset).store();
    let [east, north] = rotated([climb, rise], direction);
    ground.gradient = [east.store(), north.store()];
    feel_surfaces(simd, verge, car, place, ground);
}

/// Only the verge on the car's own side is in reach. Offsets here are measured towards it.
#[inline(always)]
fn feel_surfaces<S: Simd>(simd: S, verge: [Wide<S>; 4], car: &Chassis, place: &mut Place, ground: &mut Ground) {
    let ([kerb, wall, grip, drag], [left, right]) = (verge, place.width);
    let (offset, side) = (place.offset.load(simd), place.side.load(simd));
    let (edge, far_edge) = (side.lt(0.0).select(right, left), -side.lt(0.0).select(left, right));
    place.wall = (side * wall).store();
    place.side = (left - offset).gt(right + offset).select(-1.0, 1.0).store();

    let (cos, sin) = (place.alignment[0].load(simd), place.alignment[1].load(simd));
    let (across, mut tyres_off) = (cos * car.half_track * side, Wide::new(simd, 0.0));
    let bend = place.curvature.load(simd) * 0.5;
    for (index, axle) in car.axles.iter().enumerate() {
        let middle = offset.plus(sin, axle.position).minus((cos * axle.position).squared(), bend) * side;
        for (wheel, offset) in [(2 * index, middle + across), (2 * index + 1, middle - across)] {
            let (beyond_edge, beyond_kerb) = (offset.gt(edge) | offset.lt(far_edge), offset.gt(kerb));
            ground.grip[wheel] = beyond_kerb.select(grip, beyond_edge.select(KERB[0], 1.0)).store();
            ground.drag[wheel] = beyond_kerb.then(drag).store();
            tyres_off += beyond_edge.then(1.0);
        }
    }
    // Behind the start of an open stage there is no road.
    let behind = (place.s.load(simd) + car.axles[0].position).lt(0.0);
    place.tyres_off = behind.select(4.0, tyres_off).store();
}
