//! A car's reference lap, tabulated beside its course for what a driver sees of it and for how its progress is paid.

use hairpin_line::RacingLine;
use hairpin_vehicle::GRAVITY;

use crate::Course;

/// Each table has the course's rows.
pub struct Guide {
    /// East and north; the speed; the acceleration to the left, in g.
    pub points: Vec<[f32; 4]>,
    /// The offset; the cosine and sine of the heading; the acceleration forward, in g.
    pub bearings: Vec<[f32; 4]>,
    /// The metres that the lap's time so far would cover at its mean speed.
    marks: Vec<f32>,
    step: f32,
}

impl Guide {
    pub fn new(course: &Course, line: &RacingLine) -> Self {
        let (track, rows) = (&course.track, course.spine.len());
        let stretches = line.xy().len() - usize::from(!track.is_closed());
        let samples: Vec<_> = (0..=stretches).map(|index| sample(course, line, index)).collect();
        let mut times = vec![0.0];
        for (index, [from, to]) in samples.array_windows().enumerate() {
            times.push(times[index] + 2.0 * libm::hypot(to[0] - from[0], to[1] - from[1]) / (from[2] + to[2]));
        }
        let mut guide = Self { points: Vec::new(), bearings: Vec::new(), marks: Vec::new(), step: track.step() as f32 };
        for row in 0..rows {
            let place = (row * stretches) as f64 / (rows - 1) as f64;
            let index = (place as usize).min(stretches - 1);
            let between = |from: f64, to: f64| from + (to - from) * (place - index as f64);
            let part = |part: usize| between(samples[index][part], samples[index + 1][part]) as f32;
            guide.points.push([0, 1, 2, 3].map(part));
            guide.bearings.push([4, 5, 6, 7].map(part));
            guide.marks.push((between(times[index], times[index + 1]) / times[stretches] * track.length()) as f32);
        }
        guide
    }

    /// The last `progress` metres before `s`, each weighted by the time that the reference spends on it. Over a lap
    /// that is the lap's length.
    pub fn weigh(&self, s: f32, progress: f32) -> f32 {
        let last = self.marks.len() - 1;
        let mark = |s: f32| {
            let laps = (s / self.marks[last]).floor();
            let place = s / self.step - laps * last as f32;
            let index = (place as usize).min(last - 1);
            let (from, to) = (self.marks[index], self.marks[index + 1]);
            laps * self.marks[last] + from + (to - from) * (place - index as f32)
        };
        mark(s) - mark(s - progress)
    }
}

/// A row of `points` and one of `bearings`, for one of the line's own points.
fn sample(course: &Course, line: &RacingLine, index: usize) -> [f64; 8] {
    let (count, closed) = (line.xy().len(), course.track.is_closed());
    let (here, middle) = if closed { (index % count, index + count) } else { (index, index.clamp(1, count - 2)) };
    let around = [middle - 1, middle, middle + 1].map(|index| index % count);
    let ([a, b, c], [slower, _, faster]) = (around.map(|at| line.xy()[at]), around.map(|at| line.speed()[at]));
    let [first, second, chord] = [[a, b], [b, c], [a, c]].map(|[from, to]| [to[0] - from[0], to[1] - from[1]]);
    let [before, after, across] = [first, second, chord].map(|[east, north]| libm::hypot(east, north).max(1e-9));
    let curvature = 2.0 * (first[0] * second[1] - first[1] * second[0]) / (before * after * across);
    let ([x, y], speed, g) = (line.xy()[here], line.speed()[here], f64::from(GRAVITY));
    let forward = (faster * faster - slower * slower) / (2.0 * across);
    let [east, north] = [x - course.origin[0], y - course.origin[1]];
    [
        east,
        north,
        speed,
        curvature * speed * speed / g,
        line.offset()[here],
        chord[0] / across,
        chord[1] / across,
        forward / g,
    ]
}
