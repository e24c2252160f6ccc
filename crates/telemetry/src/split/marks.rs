//! When the source says that the line was crossed.

use super::gate::Gate;
use crate::stint::{REACH, Row, between, blend};

/// A moment at which a lap ends, starts or both.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub time: f64,
    pub ends: bool,
    pub starts: bool,
}

impl Mark {
    /// The end of one lap and the start of the next.
    pub fn crossing(time: f64) -> Self {
        Self { time, ends: true, starts: true }
    }

    pub fn start(time: f64) -> Self {
        Self { time, ends: false, starts: true }
    }
}

/// The marks of the most exact channel that has any.
pub fn find(rows: &[Row]) -> Vec<Mark> {
    let ticks = ticks(rows);
    if has_timer(rows) {
        return by_timer(rows, &ticks);
    }
    let wraps = by_fraction(rows);
    if wraps.iter().filter(|mark| mark.ends).count() >= ticks.len() { wraps } else { by_counter(rows, &ticks) }
}

/// Whether the lap time runs. In some tables it is the whole lap's, on every row.
pub fn has_timer(rows: &[Row]) -> bool {
    let rising = pairs(rows, |row| row.lap_time).filter(|(from, to)| to.lap_time > from.lap_time);
    rising.filter(|(from, to)| to.lap_time - from.lap_time < 2.0 * (to.time - from.time) + REACH).count()
        > rows.len() / 20
}

/// The time that the source gives for the lap that ended at `end`.
pub fn official_time(rows: &[Row], end: f64) -> Option<f64> {
    let before = between(rows, f64::MIN, end - 1.0).last()?.last_lap;
    let mut after = between(rows, end - 1.0, end + 2.0).iter().map(|row| row.last_lap);
    after.find(|time| *time > 0.0 && *time != before)
}

/// Each row that has a value, after the last one that had.
fn pairs(rows: &[Row], field: fn(&Row) -> f64) -> impl Iterator<Item = (&Row, &Row)> {
    let known = rows.iter().filter(move |row| field(row).is_finite());
    known.clone().zip(known.skip(1))
}

/// The times between which the lap counter moves on.
fn ticks(rows: &[Row]) -> Vec<[f64; 2]> {
    let moves = pairs(rows, |row| row.lap).filter(|(from, to)| to.lap != from.lap);
    let mut ticks: Vec<_> = moves.map(|(from, to)| [from.time, to.time]).collect();
    // RaceChrono leaves it blank before the first lap and after the last.
    let is_counted = |row: &Row| row.lap.is_finite();
    if let (Some(first), Some(last)) = (rows.iter().position(is_counted), rows.iter().rposition(is_counted)) {
        if rows[first].time - rows[0].time > 2.0 {
            ticks.insert(0, [rows[first - 1].time, rows[first].time]);
        }
        if rows[rows.len() - 1].time - rows[last].time > 2.0 {
            ticks.push([rows[last].time, rows[last + 1].time]);
        }
    }
    ticks
}

/// A timer that starts again ends a lap only if the counter agrees: Forza's also does so on leaving the grid.
fn by_timer(rows: &[Row], ticks: &[[f64; 2]]) -> Vec<Mark> {
    let has_counter = rows.iter().any(|row| row.lap.is_finite());
    let first = rows.iter().position(|row| row.lap_time.is_finite()).unwrap_or_default();
    let waited = rows[first].time - rows[first.saturating_sub(1)].time;
    let opening =
        (rows[first].lap_time <= waited + REACH).then(|| Mark::start(rows[first].time - rows[first].lap_time));
    let mut marks = Vec::from_iter(opening);
    for (from, to) in pairs(rows, |row| row.lap_time) {
        let (falls, wakes) = (to.lap_time < from.lap_time, from.lap_time == 0.0 && to.lap_time > 0.0);
        if (falls || wakes) && to.lap_time <= to.time - from.time + REACH {
            marks.push(Mark { time: to.time - to.lap_time, ends: falls && !has_counter, starts: true });
        }
    }
    marks.sort_by(|a, b| a.time.total_cmp(&b.time));
    let mut finishes = Vec::new();
    for &[from, to] in ticks {
        let next = marks.partition_point(|mark| mark.time < from - 1.0);
        match marks.get_mut(next).filter(|mark| mark.time <= to + 1.0) {
            Some(mark) => mark.ends = true,
            None => finishes.push(Mark { time: from.midpoint(to), ends: true, starts: false }),
        }
    }
    marks.extend(finishes);
    marks.sort_by(|a, b| a.time.total_cmp(&b.time));
    marks
}

fn by_fraction(rows: &[Row]) -> Vec<Mark> {
    let (mut marks, mut owed) = (Vec::new(), 0);
    for (from, to) in pairs(rows, |row| row.fraction) {
        if from.fraction < 0.2 && to.fraction > 0.8 {
            // Backing over the line and crossing it again is no lap.
            owed += 1;
        } else if from.fraction > 0.8 && to.fraction < 0.2 {
            let share = (1.0 - from.fraction) / (1.0 - from.fraction + to.fraction).max(1e-12);
            marks.extend((owed == 0).then(|| Mark::crossing(blend(from.time, to.time, share.clamp(0.0, 1.0)))));
            owed = 0.max(owed - 1);
        }
    }
    let reaches = |(from, to): (&Row, &Row), fraction: f64| {
        let time = blend(from.time, to.time, (fraction - from.fraction) / (to.fraction - from.fraction));
        (to.fraction > from.fraction && (from.time - REACH..=to.time + REACH).contains(&time)).then_some(time)
    };
    let start = pairs(rows, |row| row.fraction).next().and_then(|pair| reaches(pair, 0.0));
    let end = pairs(rows, |row| row.fraction).last().and_then(|pair| reaches(pair, 1.0));
    start.map(Mark::start).into_iter().chain(marks).chain(end.map(Mark::crossing)).collect()
}

/// A counter is late by up to a row. Timing every lap at the place of its first tick evens that out.
fn by_counter(rows: &[Row], ticks: &[[f64; 2]]) -> Vec<Mark> {
    let Some(&[_, first]) = ticks.first() else { return Vec::new() };
    let passes = Gate::across(rows, first).passes(rows);
    let exact = |&[from, to]: &[f64; 2]| {
        let slack = to - from;
        let pass = passes.get(passes.partition_point(|pass| *pass < from - slack));
        pass.copied().filter(|pass| *pass <= to + slack).unwrap_or(to)
    };
    ticks.iter().map(exact).map(Mark::crossing).collect()
}
