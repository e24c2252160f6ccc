//! A curve that is looked up by distance in constant time.

use serde::{Deserialize, Serialize};

use crate::plane::{Point, Vector, blend, distances, flat, resampled};

/// A place and a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Metres east, north and up.
    pub position: [f32; 3],
    /// The cosine and sine of the heading.
    pub facing: [f32; 2],
}

impl Pose {
    /// Its position on the ground.
    #[inline]
    pub fn point(&self) -> Point {
        flat(self.position)
    }

    /// The same pose, some metres ahead and to the left.
    #[inline]
    pub fn moved(&self, ahead: f32, left: f32) -> Self {
        let [x, y] = self.point().plus(self.facing.times(ahead)).plus(self.facing.left().times(left));
        Self { position: [x, y, self.position[2]], ..*self }
    }

    /// The same place, facing the other way.
    #[inline]
    pub fn reversed(&self) -> Self {
        Self { facing: self.facing.times(-1.0), ..*self }
    }
}

/// Poses at even steps of `s`. A straight path keeps only its two ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    poses: Box<[Pose]>,
    length: f32,
    steps_per_metre: f32,
}

impl Path {
    /// A path along a line of points, which should bend gently.
    ///
    /// # Panics
    /// If there are fewer than two points.
    pub(crate) fn through(points: &[[f32; 3]]) -> Self {
        Self::sampled(points, 1.0, None)
    }

    /// As [`through`](Self::through), with poses at most `step` apart, and perhaps with the directions of its ends.
    pub(crate) fn sampled(points: &[[f32; 3]], step: f32, ends: Option<[Point; 2]>) -> Self {
        let points = resampled(points, step);
        let last = points.len() - 1;
        let pose = |index: usize| {
            let chord = flat(points[last.min(index + 1)]).minus(flat(points[index.saturating_sub(1)]));
            Pose { position: points[index], facing: chord.unit() }
        };
        let mut poses: Vec<Pose> = (0..=last).map(pose).collect();
        if let Some(ends) = ends {
            [poses[0].facing, poses[last].facing] = ends;
        }
        let length = distances(poses.iter().map(Pose::point))[last];
        Self::of(poses, length)
    }

    /// From two or more poses, which are taken to be evenly spread over `length`.
    pub(crate) fn of(mut poses: Vec<Pose>, length: f32) -> Self {
        let (first, last, steps) = (poses[0], poses[poses.len() - 1], poses.len() - 1);
        let is_in_line = |(index, pose): (usize, &Pose)| {
            let even = blend(first.position, last.position, index as f32 / steps as f32);
            (0..3).all(|axis| (even[axis] - pose.position[axis]).abs() < 0.01)
                && pose.facing.distance(first.facing) < 2e-3
        };
        if poses.iter().enumerate().all(is_in_line) {
            poses = vec![first, last];
        }
        let length = length.max(1e-3);
        Self { steps_per_metre: (poses.len() - 1) as f32 / length, poses: poses.into(), length }
    }

    /// Metres.
    #[inline]
    pub fn length(&self) -> f32 {
        self.length
    }

    /// The poses that it is made of, from start to end. Straight lines join them.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    pub fn is_straight(&self) -> bool {
        self.poses.len() == 2 && self.poses[0].facing.distance(self.poses[1].facing) < 2e-3
    }

    #[inline]
    fn segment(&self, s: f32) -> usize {
        ((s * self.steps_per_metre) as u32 as usize).min(self.poses.len() - 2)
    }

    /// The pose `s` metres along. Past either end, the path runs straight and level.
    #[inline]
    pub fn at(&self, s: f32) -> Pose {
        let within = s.max(0.0).min(self.length);
        let index = self.segment(within);
        let (from, to) = (&self.poses[index], &self.poses[index + 1]);
        let share = within * self.steps_per_metre - index as f32;
        let facing = from.facing.towards(to.facing, share);
        // One step of Newton's method restores the length, which is very nearly 1.
        let facing = facing.times(1.5 - 0.5 * facing.dot(facing));
        let [x, y, z] = blend(from.position, to.position, share);
        let [x, y] = [x, y].plus(facing.times(s - within));
        Pose { position: [x, y, z], facing }
    }

    /// Radians a metre, positive to the left; 0 past either end.
    #[inline]
    pub fn curvature(&self, s: f32) -> f32 {
        let index = self.segment(s);
        let bend = self.poses[index].facing.cross(self.poses[index + 1].facing) * self.steps_per_metre;
        if (0.0..=self.length).contains(&s) { bend } else { 0.0 }
    }

    /// The greatest size of its curvature.
    pub fn sharpest(&self) -> f32 {
        let bends = self.poses.windows(2).map(|pair| pair[0].facing.distance(pair[1].facing));
        bends.fold(0.0, f32::max) * self.steps_per_metre
    }

    /// The `s` abreast of a point, which may lie past either end, and the point's offset to the left. With `near_s`
    /// it searches from there; without, the whole path.
    #[inline]
    pub fn project(&self, point: Point, near_s: Option<f32>) -> [f32; 2] {
        let ahead = |index: usize| point.minus(self.poses[index].point()).dot(self.poses[index].facing);
        let mut index = near_s.map_or_else(|| self.nearest(point), |s| self.segment(s));
        let (mut past_start, mut past_end) = (ahead(index), ahead(index + 1));
        while past_end > 0.0 && index + 2 < self.poses.len() {
            index += 1;
            (past_start, past_end) = (past_end, ahead(index + 1));
        }
        while past_start < 0.0 && index > 0 {
            index -= 1;
            (past_start, past_end) = (ahead(index), past_start);
        }
        let s = match (past_start <= 0.0, past_end >= 0.0) {
            (true, _) => index as f32 / self.steps_per_metre + past_start,
            (_, true) => (index + 1) as f32 / self.steps_per_metre + past_end,
            _ => (index as f32 + past_start / (past_start - past_end)) / self.steps_per_metre,
        };
        let pose = self.at(s);
        [s, pose.facing.cross(point.minus(pose.point()))]
    }

    fn nearest(&self, point: Point) -> usize {
        let squares = self.poses.iter().map(|pose| pose.point().minus(point)).map(|away| away.dot(away));
        let nearest = squares.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.map_or(0, |(index, _)| index.min(self.poses.len() - 2))
    }

    /// Even steps of `s` from one end to the other, at most `step` apart.
    pub fn steps(&self, step: f32) -> impl Iterator<Item = f32> + use<> {
        steps([0.0, self.length], step)
    }
}

/// Even steps from one value to another, both included, at most `step` apart.
pub(crate) fn steps([from, to]: [f32; 2], step: f32) -> impl DoubleEndedIterator<Item = f32> + Clone {
    let count = (((to - from).abs() / step).ceil() as u32).max(1);
    (0..=count).map(move |index| from + (to - from) * (index as f32 / count as f32))
}
