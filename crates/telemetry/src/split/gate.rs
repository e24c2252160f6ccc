//! Lines across the path, and finding laps from the path alone.

use crate::stint::{REACH, Row, Xy, at, between, blend, distance, path_length, quantile, velocity};

/// How many places along a stint are tried as the line.
const TRIALS: usize = 48;
/// Metres from the line's centre within which a pit lane goes by.
const PIT_LANE: f64 = 60.0;

/// A line across the road, which counts when it is crossed forwards.
#[derive(Clone, Copy)]
pub struct Gate {
    centre: Xy,
    forward: Xy,
    half_width: f64,
}

impl Gate {
    /// The gate square to the path at `time`. Faster roads are wider.
    pub fn across(rows: &[Row], time: f64) -> Self {
        let here = at(rows, time);
        let mut heading = velocity(rows, time);
        if distance([0.0; 2], heading) < 2.0 {
            // A car at rest faces the way in which it then leaves.
            let later = &rows[rows.partition_point(|row| row.time < time)..];
            let gone = later.iter().find(|row| distance(row.xy, here.xy) > 2.0);
            heading = gone.map_or(heading, |row| [row.xy[0] - here.xy[0], row.xy[1] - here.xy[1]]);
        }
        Self { centre: here.xy, forward: unit(heading), half_width: (0.6 * here.speed).clamp(10.0, 25.0) }
    }

    /// When the car passed, in order. A log that starts or stops within [`REACH`] of the gate passes it too.
    pub fn passes(&self, rows: &[Row]) -> Vec<f64> {
        let (first, last) = (at(rows, rows[0].time - REACH), at(rows, rows[rows.len() - 1].time + REACH));
        let (mut passes, mut from, mut has_left) = (Vec::new(), &first, true);
        // A car that stands on the line is on no side of it.
        if self.place(first.xy)[0] >= 0.0 && distance(rows[0].xy, self.centre) < 2.0 {
            (passes, has_left) = (vec![rows[0].time], false);
        }
        for to in rows.iter().chain([&last]) {
            let ([before, from_side], [after, to_side]) = (self.place(from.xy), self.place(to.xy));
            if has_left && before < 0.0 && after >= 0.0 {
                let share = before / (before - after);
                let is_square = after - before > 0.5 * (to_side - from_side).abs();
                if is_square && blend(from_side, to_side, share).abs() <= self.half_width {
                    passes.push(blend(from.time, to.time, share));
                    has_left = false;
                }
            } else {
                has_left |= after.abs().max(to_side.abs()) > 1.5 * self.half_width && after < 0.0;
            }
            from = to;
        }
        passes
    }

    /// Likewise, but a lap that is twice the usual length is parted where it went by in the pit lane.
    fn passes_with_pit_lane(&self, rows: &[Row]) -> Vec<f64> {
        let mut passes = self.passes(rows);
        let length = |start: f64, end: f64| path_length(between(rows, start, end));
        let usual = quantile(passes.windows(2).map(|pair| length(pair[0], pair[1])), 0.4);
        for wide in (Self { half_width: PIT_LANE, ..*self }).passes(rows) {
            let next = passes.partition_point(|pass| *pass < wide);
            if let (Some(&start), Some(&end)) = (passes[..next].last(), passes.get(next))
                && (length(start, wide) / usual - 1.0).abs() < 0.15
                && length(wide, end) > 0.85 * usual
            {
                passes.insert(next, wide);
            }
        }
        passes
    }

    /// Metres ahead of the gate, and to the left of its centre.
    fn place(&self, xy: Xy) -> Xy {
        let ([east, north], [x, y]) = ([xy[0] - self.centre[0], xy[1] - self.centre[1]], self.forward);
        [east * x + north * y, north * x - east * y]
    }
}

fn unit(vector: Xy) -> Xy {
    vector.map(|part| part / distance([0.0; 2], vector))
}

/// The passes of a logger's finish line. Some give its ends, and some a point and the way across it.
pub fn over_finish(rows: &[Row], [from, to]: [Xy; 2]) -> Vec<f64> {
    let (centre, along) = ([0, 1].map(|axis| from[axis].midpoint(to[axis])), unit([to[0] - from[0], to[1] - from[1]]));
    let half_width = (0.5 * distance(from, to)).max(12.0);
    let across = [(centre, [-along[1], along[0]]), (centre, [along[1], -along[0]])];
    let readings = [(from, along), (from, along.map(|part| -part))].into_iter().chain(across);
    let gates = readings.map(|(centre, forward)| Gate { centre, forward, half_width });
    gates.max_by_key(|gate| gate.passes(rows).len()).map_or_else(Vec::new, |gate| gate.passes_with_pit_lane(rows))
}

/// The passes of the gate that makes the most laps of the usual length, or none if the stint is not mostly laps.
/// Of equals the stint's start is taken, since logs often start at the line, and then the fastest place.
pub fn by_shape(rows: &[Row]) -> Vec<f64> {
    let mut sum = 0.0;
    let steps = rows.windows(2).map(|pair| {
        sum += (pair[1].time - pair[0].time) * pair[0].speed.midpoint(pair[1].speed);
        sum
    });
    let driven: Vec<_> = [0.0].into_iter().chain(steps).collect();
    let (total, last) = (driven[rows.len() - 1], rows.len() - 1);
    let driven_by = |time: f64| driven[rows.partition_point(|row| row.time < time).min(last)];
    let trials = (0..TRIALS).map(|trial| {
        let row = &rows[driven.partition_point(|sum| *sum < total * trial as f64 / TRIALS as f64).min(last)];
        let passes = Gate::across(rows, row.time).passes(rows);
        let lengths: Vec<_> = passes.windows(2).map(|pair| driven_by(pair[1]) - driven_by(pair[0])).collect();
        (passes, lengths, if trial == 0 { f64::INFINITY } else { row.speed })
    });
    let trials: Vec<_> = trials.collect();
    let usual = quantile(trials.iter().map(|(_, lengths, _)| quantile(lengths.iter().copied(), 0.5)), 0.5);
    let regular = |lengths: &[f64]| lengths.iter().filter(|length| (*length / usual - 1.0).abs() < 0.15).count();
    let best = trials.into_iter().max_by(|a, b| regular(&a.1).cmp(&regular(&b.1)).then(a.2.total_cmp(&b.2)));
    let Some((passes, lengths, _)) = best else { return Vec::new() };
    let share = regular(&lengths) as f64 * usual / total;
    // A file of one lap was cut by something that knew where the line is.
    let is_one_lap = lengths.len() == 1 && share > 0.95;
    if share > 0.33 && !is_one_lap { passes } else { Vec::new() }
}

/// The passes of the gate that gives these lap times, if one comes close. `passes` are those of any other gate.
pub fn by_lap_times(rows: &[Row], passes: &[f64], lap_times: &[f64]) -> Option<Vec<f64>> {
    let [start, end] = [*passes.get(passes.len().checked_sub(2)? / 2)?, *passes.get(passes.len() / 2)?];
    let trials = (100_000_000 / rows.len()).min(600);
    let fits = (0..trials).filter_map(|trial| {
        let passes = Gate::across(rows, blend(start, end, trial as f64 / trials as f64)).passes(rows);
        let miss = |passes: &[f64]| -> f64 {
            passes.windows(2).zip(lap_times).map(|(pair, time)| (pair[1] - pair[0] - time).abs()).sum()
        };
        let runs = passes.windows(lap_times.len() + 1).take(20).map(|run| (miss(run), run));
        runs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(miss, run)| (miss, run.to_vec()))
    });
    let (miss, passes) = fits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (miss < 0.2 * lap_times.len() as f64).then_some(passes)
}
