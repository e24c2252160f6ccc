//! Where on the track each car is, and what it stands on.

use hairpin_base::columns;
use hairpin_base::simd::{LANES, Lanes, Simd, Wide, gather};
use hairpin_vehicle::{Body, Chassis, Ground};

use crate::course::{Courses, KERB, Section};

/// Near a hairpin's centre of curvature `s` changes without bound. This caps it at four times the car's speed.
const LEAST_STRETCH: f32 = 0.25;

columns! {
    /// A car's place on the track. It is followed from tick to tick, so a crossover never confuses it.
    pub struct Place {
        /// Metres along the centre line.
        pub s: Lanes,
        /// Metres to its left.
        pub offset: Lanes,
        /// Cosine and sine of the car's heading less the centre line's.
        pub alignment: [Lanes; 2],
        /// The curvature of a line beside the centre line, through the car.
        pub curvature: Lanes,
        /// From the centre line to the left and right edges.
        pub width: [Lanes; 2],
        /// From the centre line to the left and right walls.
        pub wall: [Lanes; 2],
        /// How many tyres are beyond the edges.
        pub tyres_off: Lanes,
        /// Net crossings of s = 0.
        pub wraps: Lanes,
    }
}

/// Updates the place and the ground of cars that have moved `travelled` metres along the track, or near that.
#[inline(always)]
pub fn locate<S: Simd>(
    courses: &Courses,
    travelled: Wide<S>,
    chassis: &Chassis,
    body: &Body,
    place: &mut Place,
    ground: &mut Ground,
) {
    let (simd, extent) = (travelled.simd(), &courses.extent);
    let (guess, laps) = extent.wrap(travelled + place.s);
    let row = (guess * extent.per_step).round().clamp(0.0, extent.last_row);
    let mut sections: [&Section; LANES] = [&courses.lanes[0].sections[0]; LANES];
    for ((section, course), row) in sections.iter_mut().zip(&courses.lanes).zip(row.indices()) {
        *section = &course.sections[row as usize];
    }

    // Near a station the centre line is an arc of that station's curvature.
    let [x, y, cos, sin] = gather(simd, |lane| sections[lane].pose);
    let [curvature, height, left, right] = gather(simd, |lane| sections[lane].shape);
    let (east, north) = (body.position[0] - x + body.carry[0], body.position[1] - y + body.carry[1]);
    let (ahead, beside) = (east * cos + north * sin, north * cos - east * sin);
    let per_stretch = 1.0 / (1.0 - curvature * beside).max(LEAST_STRETCH);
    let along = ahead * per_stretch;
    let turned = (curvature * along).within(0.5);
    let offset = beside - 0.5 * turned * ahead;
    let level = 1.0 - 0.5 * turned.squared();
    let (cos, sin) = (cos * level - sin * turned, sin * level + cos * turned);

    let (s, more_laps) = extent.wrap(row * extent.step + along);
    place.s = s.store();
    place.wraps += laps + more_laps;
    place.offset = offset.store();
    place.curvature = (curvature * per_stretch).store();
    place.width = [left.store(), right.store()];
    let [car_cos, car_sin] = body.facing;
    place.alignment = [(cos * car_cos + sin * car_sin).store(), (cos * car_sin - sin * car_cos).store()];

    let [slope, slope_change, rise, rise_change] = gather(simd, |lane| sections[lane].tilt);
    let rise = rise + rise_change * along;
    let climb = ((slope + slope_change * along + rise_change * offset) * per_stretch).within(1.0);
    ground.height = (height + (slope + 0.5 * slope_change * along) * along + rise * offset).store();
    ground.gradient = [(climb * cos - rise * sin).store(), (climb * sin + rise * cos).store()];
    feel_surfaces(simd, &sections, chassis, place, ground);
}

/// How fast each car's `s` grows, in m/s.
#[inline(always)]
pub fn speed_along<S: Simd>(simd: S, body: &Body, place: &Place) -> Wide<S> {
    let [forward, left] = body.to_own_frame(body.velocity[0].load(simd), body.velocity[1].load(simd));
    (forward * place.alignment[0] - left * place.alignment[1]) * (1.0 + place.curvature.load(simd) * place.offset)
}

#[inline(always)]
fn feel_surfaces<S: Simd>(
    simd: S,
    sections: &[&Section; LANES],
    car: &Chassis,
    place: &mut Place,
    ground: &mut Ground,
) {
    let [left_kerb, right_kerb, left_wall, right_wall] = gather(simd, |lane| sections[lane].limits);
    let [left_grip, left_drag, right_grip, right_drag] = gather(simd, |lane| sections[lane].runoff);
    place.wall = [left_wall.store(), right_wall.store()];
    let (cos, sin) = (place.alignment[0].load(simd), place.alignment[1].load(simd));
    let mut tyres_off = Wide::new(simd, 0.0);
    for (index, axle) in car.axles.iter().enumerate() {
        let middle = sin * axle.position + place.offset - 0.5 * (cos * axle.position).squared() * place.curvature;
        for (wheel, offset) in
            [(2 * index, middle + cos * car.half_track), (2 * index + 1, middle - cos * car.half_track)]
        {
            let beyond_edge = offset.gt(place.width[0]) | (-offset).gt(place.width[1]);
            let (far_left, far_right) = (offset.gt(left_kerb), (-offset).gt(right_kerb));
            let paved = beyond_edge.select(KERB[0], 1.0);
            ground.grip[wheel] = far_left.select(left_grip, far_right.select(right_grip, paved)).store();
            ground.drag[wheel] = far_left.select(left_drag, far_right.then(right_drag)).store();
            tyres_off += beyond_edge.then(1.0);
        }
    }
    // Behind the start of an open stage there is no road.
    let behind = (place.s.load(simd) + car.axles[0].position).lt(0.0);
    place.tyres_off = behind.select(4.0, tyres_off).store();
}
