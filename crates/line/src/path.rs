//! A way along a track, and the forces that it takes to follow it.

use hairpin_track::{Station, Track};
use hairpin_vehicle::GRAVITY;

/// A point or a vector: east, then north.
pub(crate) type Xy = [f64; 2];

/// Metres either side of a point over which a crest or dip is measured, in track steps. The springs take up bumps
/// that are shorter.
const BUMP_STEPS: f64 = 4.0;

/// Points along a track, evenly spaced in `s`. A circuit's first is not repeated at the end.
#[derive(Clone, Debug)]
pub struct Path {
    /// Metres of centre line from each point to the next.
    pub step: f64,
    /// Whether the end joins the start.
    pub closed: bool,
    /// Metres to the left of the centre line.
    pub offset: Vec<f64>,
    /// Metres east and north.
    pub xy: Vec<[f64; 2]>,
    /// The shape of the path at each point.
    pub places: Vec<Place>,
}

/// A path's shape at one point, as a car feels it. Forces are over the car's mass.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// Metres over the ground to the next point; 0 at the end of a stage.
    pub length: f32,
    /// One over the radius in plan, positive in a left turn.
    pub curvature: f32,
    /// Gravity's pull against the direction of travel.
    pub climb: f32,
    /// The force to the left that holds a car on the path: at rest, and more for each (m/s)².
    pub lateral: [f32; 2],
    /// Likewise the ground's push, downforce aside.
    pub load: [f32; 2],
}

/// The straight line across the track at one `s`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    pub centre: Xy,
    /// The unit vector to the left.
    pub left: Xy,
    height: f64,
    /// Metres of climb for each metre to the left.
    camber: f64,
}

impl Path {
    /// The path with these offsets, which are evenly spaced in `s` over the whole track.
    pub fn new(track: &Track, offset: Vec<f64>) -> Self {
        Self::across(track, &Section::evenly(track, offset.len()), offset)
    }

    pub(crate) fn across(track: &Track, sections: &[Section], offset: Vec<f64>) -> Self {
        let closed = track.is_closed();
        let step = track.length() / (offset.len() - usize::from(!closed)) as f64;
        let xy: Vec<Xy> = sections.iter().zip(&offset).map(|(section, &offset)| section.point(offset)).collect();
        let span = ((BUMP_STEPS * track.step() / step) as usize).clamp(1, offset.len().div_ceil(4));
        Self { step, closed, places: places(sections, &offset, closed, span), offset, xy }
    }
}

impl Place {
    /// The force to the left that holds a car on the path, at this speed squared.
    #[inline]
    pub fn lateral(&self, squared: f32) -> f32 {
        self.lateral[0] + self.lateral[1] * squared
    }

    /// The ground's push, downforce aside, at this speed squared.
    #[inline]
    pub fn load(&self, squared: f32) -> f32 {
        self.load[0] + self.load[1] * squared
    }

    /// Resolves gravity and the path's bending into the ground's own axes.
    ///
    /// With a rise `p` along the path and `q` to its left, up is `(−p, −q, 1)` and left is `(−pq, 1 + p², q)`. At a
    /// speed `u` in plan, the ground and tyres must supply `(0, u² curvature, g + u² dip)`.
    fn new(length: f64, curvature: f64, dip: f64, [p, q]: [f64; 2]) -> Self {
        let [length, curvature, dip, p, q] = [length, curvature, dip, p, q].map(|value| value as f32);
        let in_plan = 1.0 / (1.0 + p * p);
        let (level, upright) = (in_plan.sqrt(), 1.0 / (1.0 + p * p + q * q).sqrt());
        Self {
            length,
            curvature,
            climb: GRAVITY * p * level,
            lateral: [GRAVITY * q, curvature + q * dip * in_plan].map(|force| force * level * upright),
            load: [GRAVITY, (dip - curvature * q) * in_plan].map(|force| force * upright),
        }
    }
}

impl Section {
    pub fn of(station: &Station) -> Self {
        let (sine, cosine) = libm::sincos(station.heading);
        let camber = libm::tan(station.banking);
        Self { centre: [station.x, station.y], left: [-sine, cosine], height: station.z, camber }
    }

    /// This many sections, evenly spaced over the whole track.
    pub fn evenly(track: &Track, count: usize) -> Vec<Self> {
        if count == track.stations().len() {
            return track.stations().iter().map(Self::of).collect();
        }
        let step = track.length() / (count - usize::from(!track.is_closed())) as f64;
        (0..count).map(|index| Self::of(&track.at(index as f64 * step))).collect()
    }

    pub fn point(&self, offset: f64) -> Xy {
        [self.centre[0] + offset * self.left[0], self.centre[1] + offset * self.left[1]]
    }
}

/// The straight line from one point of a path to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chord {
    pub direction: Xy,
    /// In plan.
    pub length: f64,
}

impl Chord {
    /// One chord from each point. A stage runs straight on from its last.
    pub fn all(sections: &[Section], offsets: &[f64], closed: bool) -> Vec<Self> {
        let point = |index: usize| sections[index].point(offsets[index]);
        let last = sections.len() - 1;
        let pairs =
            (0..last).map(|index| (index, index + 1)).chain([if closed { (last, 0) } else { (last - 1, last) }]);
        let chords = pairs.map(|(from, to)| {
            let [east, north] = between(point(from), point(to));
            let length = (east * east + north * north).sqrt().max(1e-9);
            Self { direction: [east / length, north / length], length }
        });
        chords.collect()
    }

    /// The curvature at the point between this chord and the next: 2 tan(turn / 2) over their mean length.
    pub fn curvature(&self, next: &Self) -> f64 {
        let straightness = (1.0 + dot(self.direction, next.direction)).max(1e-3);
        4.0 * cross(self.direction, next.direction) / (straightness * (self.length + next.length))
    }
}

/// The shape of the path through these offsets. Crests and dips are measured over `span` points either way.
pub(crate) fn places(sections: &[Section], offsets: &[f64], closed: bool, span: usize) -> Vec<Place> {
    let (count, chords) = (sections.len(), Chord::all(sections, offsets, closed));
    let height = |index: usize| sections[index].height + offsets[index] * sections[index].camber;
    let moved = |index: usize, by: isize| neighbour(index, by, count, closed);
    let rises: Vec<f64> = (0..count)
        .map(|index| if closed { index } else { index.min(count - 2) })
        .map(|index| (height(moved(index, 1)) - height(index)) / chords[index].length)
        .collect();
    let places = (0..count).map(|index| {
        let (before, chord, section) = (moved(index, -1), &chords[index], &sections[index]);
        let reach = span as isize;
        let run: f64 = (-reach..reach).map(|by| chords[moved(index, by)].length).sum();
        let (first, last) = (moved(index, -reach), moved(index, reach - 1));
        let dip = (rises[last] - rises[first]) / (run - 0.5 * (chords[first].length + chords[last].length));

        // The section's own rise is made of the rises along the path and across it.
        let along = 0.5 * (rises[before] + rises[index]);
        let squareness = cross(chord.direction, section.left).max(0.2);
        let across = (section.camber - along * dot(chord.direction, section.left)) / squareness;
        let length = chord.length * (1.0 + rises[index] * rises[index]).sqrt();
        let length = if closed || index + 1 < count { length } else { 0.0 };
        Place::new(length, chords[before].curvature(chord), dip, [along, across])
    });
    places.collect()
}

/// The index `by` places on, at most a lap away. It wraps round a circuit and stops at the ends of a stage.
#[inline]
pub(crate) fn neighbour(index: usize, by: isize, count: usize, closed: bool) -> usize {
    let (moved, count) = (index as isize + by, count as isize);
    (match moved {
        _ if (0..count).contains(&moved) => moved,
        _ if closed => moved.rem_euclid(count),
        _ => moved.clamp(0, count - 1),
    }) as usize
}

pub(crate) fn between(from: Xy, to: Xy) -> Xy {
    [to[0] - from[0], to[1] - from[1]]
}

pub(crate) fn dot(a: Xy, b: Xy) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// Positive where `b` points to the left of `a`.
pub(crate) fn cross(a: Xy, b: Xy) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}
