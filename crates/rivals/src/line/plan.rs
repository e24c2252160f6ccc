//! A line and its speeds, as a driver looks them up.

use std::array::from_fn;

use hairpin_base::simd::{Simd, Wide};
use hairpin_line::parts::{Limits, Path, Profile};
use hairpin_track::Track;
use hairpin_vehicle::GRAVITY;

/// A path with the fastest speeds that some limits allow.
pub struct Plan {
    pub path: Path,
    pub profile: Profile,
}

/// A plan at one `s` for each of eight cars. A mixture of marks at the same `s` is a mark too.
#[derive(Clone, Copy)]
pub struct Mark<S: Simd> {
    /// Metres east and north of the track's start.
    pub position: [Wide<S>; 2],
    /// Cosine and sine of the heading.
    pub direction: [Wide<S>; 2],
    /// Metres to the left of the centre line.
    pub offset: Wide<S>,
    /// One over the radius, positive in a left turn.
    pub curvature: Wide<S>,
    /// The change in curvature for each metre.
    pub twist: Wide<S>,
    /// The most from which the corners ahead can still be made, in m/s in plan.
    pub ceiling: Wide<S>,
    /// The acceleration that keeps to the ceiling.
    pub ceiling_rate: Wide<S>,
    /// Gravity's pull against the direction of travel.
    pub climb: Wide<S>,
    /// The force to the left that a tilted road takes, over mass.
    pub camber: Wide<S>,
    /// What dips and banking add to the ground's push over mass, for each (m/s)².
    pub compression: Wide<S>,
}

/// A mark's numbers, in the order of its fields.
pub type Stored = [[f32; 4]; 3];

impl Plan {
    pub fn fastest(path: Path, limits: &Limits) -> Self {
        Self { profile: Profile::new(&path.places, path.closed, limits), path }
    }

    /// One that also keeps under a `speed`, which is given for each share of the way round.
    pub fn capped(path: Path, limits: &Limits, speed: impl Fn(f64) -> f32) -> Self {
        let intervals = (path.xy.len() - usize::from(!path.closed)) as f64;
        let cap = |index: usize| {
            let speed = speed(index as f64 / intervals);
            speed * speed
        };
        Self { profile: Profile::capped(&path.places, path.closed, limits, cap), path }
    }

    /// Seconds for a lap.
    pub fn time(&self) -> f64 {
        self.profile.time(&self.path.places)
    }

    /// The point that is nearest to a share of the way round.
    pub fn nearest(&self, share: f64) -> usize {
        self.point((share * (self.path.xy.len() - usize::from(!self.path.closed)) as f64).round() as usize, 0)
    }

    /// Another ceiling at a point: its share of this plan's speed, at `most`, and what it adds to the ceiling's rate.
    pub fn beside(&self, index: usize, other: &[f32], most: f32) -> [f32; 2] {
        let (here, ceiling) = (self.point(index, 0), &self.profile.ceiling);
        let share = (other[here] / ceiling[here]).min(most);
        [share.sqrt(), self.rate(index, other) - share * self.rate(index, ceiling)]
    }

    /// The point that is `by` on from another.
    pub fn point(&self, index: usize, by: isize) -> usize {
        let (moved, count) = (index as isize + by, self.path.xy.len() as isize);
        (if self.path.closed { moved.rem_euclid(count) } else { moved.clamp(0, count - 1) }) as usize
    }

    /// A speed at a point as a map shows it, given its square over the ground.
    pub fn in_plan(&self, index: usize, squares: &[f32]) -> f32 {
        let (here, rise) = (self.point(index, 0), self.path.places[self.point(index, 0)].climb / GRAVITY);
        (squares[here] * (1.0 - rise * rise)).max(0.0).sqrt()
    }

    /// The acceleration that keeps to some speeds at a point, given their squares.
    pub fn rate(&self, index: usize, squares: &[f32]) -> f32 {
        0.5 * (squares[self.point(index, 1)] - squares[self.point(index, -1)]) / self.chord(index).1
    }

    /// The mark at `s`. Paths differ in how closely their points lie.
    pub fn at(&self, track: &Track, s: f64) -> Stored {
        let place = s / self.path.step;
        let [from, to] = [0, 1].map(|by| self.mark(track, place as usize + by));
        from_fn(|quad| from_fn(|part| from[quad][part] + (to[quad][part] - from[quad][part]) * place.fract() as f32))
    }

    fn mark(&self, track: &Track, index: usize) -> Stored {
        let (path, start, here) = (&self.path, &track.stations()[0], self.point(index, 0));
        let (place, ([east, north], chord)) = (|by| &path.places[self.point(index, by)], self.chord(index));
        let reach: f32 = (-2..2).map(|by| place(by).length).sum();
        let curvature = 0.5 * place(0).curvature + 0.25 * (place(-1).curvature + place(1).curvature);
        let twist = (place(2).curvature - place(-2).curvature) / reach.max(1e-6);
        [
            [(path.xy[here][0] - start.x) as f32, (path.xy[here][1] - start.y) as f32, east / chord, north / chord],
            [path.offset[here] as f32, curvature, twist, self.in_plan(index, &self.profile.ceiling)],
            [self.rate(index, &self.profile.ceiling), place(0).climb, place(0).lateral[0], place(0).load[1]],
        ]
    }

    /// From the point before to the point after, and its length.
    fn chord(&self, index: usize) -> ([f32; 2], f32) {
        let [before, after] = [-1, 1].map(|by| self.path.xy[self.point(index, by)]);
        let [east, north] = [0, 1].map(|axis| (after[axis] - before[axis]) as f32);
        ([east, north], (east * east + north * north).sqrt().max(1e-6))
    }
}

impl<S: Simd> Mark<S> {
    #[inline(always)]
    pub fn from_stored([pose, shape, forces]: [[Wide<S>; 4]; 3]) -> Self {
        let ([x, y, cos, sin], [offset, curvature, twist, ceiling]) = (pose, shape);
        let [ceiling_rate, climb, camber, compression] = forces;
        let (position, direction) = ([x, y], [cos, sin]);
        Self { position, direction, offset, curvature, twist, ceiling, ceiling_rate, climb, camber, compression }
    }

    /// The line's mark, with these weights of the left and right lanes' mixed in.
    #[inline(always)]
    pub fn mixture([line, left, right]: &[Self; 3], weights: [Wide<S>; 2]) -> Self {
        macro_rules! mixed {
            ($($field:tt)*) => {
                mix([line.$($field)*, left.$($field)*, right.$($field)*], weights)
            };
        }
        Self {
            position: [mixed!(position[0]), mixed!(position[1])],
            direction: [mixed!(direction[0]), mixed!(direction[1])],
            offset: mixed!(offset),
            curvature: mixed!(curvature),
            twist: mixed!(twist),
            ceiling: mixed!(ceiling),
            ceiling_rate: mixed!(ceiling_rate),
            climb: mixed!(climb),
            camber: mixed!(camber),
            compression: mixed!(compression),
        }
    }
}

/// The line's value, with these weights of the left and right lanes' mixed in.
#[inline(always)]
pub fn mix<S: Simd>([line, left, right]: [Wide<S>; 3], weights: [Wide<S>; 2]) -> Wide<S> {
    line.plus(left - line, weights[0]).plus(right - line, weights[1])
}
