//! A line and its speeds, tabulated for a driver to look up.

use bytemuck::{Pod, Zeroable};
use hairpin_line::parts::{Limits, Path, Profile};
use hairpin_track::Track;

/// Points of a path for each mark of a plan.
const STRIDE: usize = 2;

/// Where to be, and how fast, all the way along a track.
#[derive(Debug)]
pub struct Plan {
    /// The last is at the track's very end, which on a circuit is its start.
    marks: Vec<Mark>,
    marks_per_metre: f32,
    /// The last interval may be short. This is how many of it make a whole one.
    last_stretch: f32,
}

/// A plan at one `s`. A mixture of marks at the same `s` is a mark too.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mark {
    /// Metres east and north of the track's start.
    pub position: [f32; 2],
    /// Cosine and sine of the heading.
    pub direction: [f32; 2],
    /// Metres to the left of the centre line.
    pub offset: f32,
    /// One over the radius, positive in a left turn.
    pub curvature: f32,
    /// The change in curvature for each metre.
    pub twist: f32,
    /// Gravity's pull against the direction of travel.
    pub climb: f32,
    /// The force to the left that a tilted road takes, over mass.
    pub camber: f32,
    /// The ground's push over mass, downforce aside: at rest, and more for each (m/s)².
    pub load: [f32; 2],
    /// The most from which the corners ahead can still be made, in m/s in plan.
    pub ceiling: f32,
    /// The acceleration that keeps to the ceiling.
    pub ceiling_rate: f32,
    /// The speed on a flying lap.
    pub speed: f32,
    /// The offsets of the left and right edges.
    pub edges: [f32; 2],
}

impl Plan {
    /// The plan for a path at the speeds of a profile.
    pub fn new(track: &Track, path: &Path, profile: &Profile) -> Self {
        let intervals = path.xy.len() - usize::from(!path.closed);
        let points = (0..intervals).step_by(STRIDE).chain([intervals]);
        Self {
            marks: points.map(|index| Mark::on(track, path, profile, index)).collect(),
            marks_per_metre: 1.0 / (path.step * STRIDE as f64) as f32,
            last_stretch: STRIDE as f32 / (1 + (intervals - 1) % STRIDE) as f32,
        }
    }

    /// The plan that takes a path as fast as these limits allow.
    pub fn fastest(track: &Track, path: &Path, limits: &Limits) -> Self {
        Self::new(track, path, &Profile::new(&path.places, path.closed, limits))
    }

    /// The plan at `s`, which is from 0 to the track's length.
    #[inline]
    pub fn at(&self, s: f32) -> Mark {
        let (place, last) = (s * self.marks_per_metre, self.marks.len() - 2);
        let index = (place as u32 as usize).min(last);
        let share = (place - index as f32) * if index == last { self.last_stretch } else { 1.0 };
        self.marks[index].towards(&self.marks[index + 1], share.clamp(0.0, 1.0))
    }
}

impl Mark {
    /// The mark a `share` of the way from this one to another.
    #[inline]
    pub fn towards(&self, other: &Self, share: f32) -> Self {
        let [from, to]: [[f32; 16]; 2] = [bytemuck::cast(*self), bytemuck::cast(*other)];
        bytemuck::cast::<[f32; 16], _>(std::array::from_fn(|index| from[index] + (to[index] - from[index]) * share))
    }

    fn on(track: &Track, path: &Path, profile: &Profile, index: usize) -> Self {
        let count = path.xy.len();
        let point = |by: isize| {
            let moved = index as isize + by;
            (if path.closed { moved.rem_euclid(count as isize) } else { moved.clamp(0, count as isize - 1) }) as usize
        };
        let (before, here, after, place) = (point(-1), point(0), point(1), &path.places[point(0)]);
        let [east, north] = [0, 1].map(|axis| (path.xy[after][axis] - path.xy[before][axis]) as f32);
        let chord = (east * east + north * north).sqrt().max(1e-6);
        let reach: f32 = (-2..2).map(|by| path.places[point(by)].length).sum();
        let curvature = |by| path.places[point(by)].curvature;
        let rise = place.climb / hairpin_vehicle::GRAVITY;
        let in_plan = |squared: f32| (squared * (1.0 - rise * rise)).max(0.0).sqrt();
        let stations = track.stations();
        let (start, station) = (&stations[0], &stations[here * stations.len() / count]);
        Self {
            position: [(path.xy[here][0] - start.x) as f32, (path.xy[here][1] - start.y) as f32],
            direction: [east / chord, north / chord],
            offset: path.offset[here] as f32,
            curvature: 0.5 * curvature(0) + 0.25 * (curvature(-1) + curvature(1)),
            twist: (curvature(2) - curvature(-2)) / reach.max(1e-6),
            climb: place.climb,
            camber: place.lateral[0],
            load: place.load,
            ceiling: in_plan(profile.ceiling[here]),
            ceiling_rate: 0.5 * (profile.ceiling[after] - profile.ceiling[before]) / chord,
            speed: in_plan(profile.reached[here]),
            edges: [station.width_left as f32, -station.width_right as f32],
        }
    }
}
