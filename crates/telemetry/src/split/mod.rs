//! Cutting stints into laps.

mod gate;
mod marks;

use gate::Gate;
use marks::Mark;

use crate::Samples;
use crate::lap::SAMPLES;
use crate::stint::{REACH, Row, Xy, at, between, cut, distance, path_length, quantile};

/// Metres from its start that a car must get for a stint to be a run.
const SHORTEST_RUN: f64 = 3.0;

/// The times at which a lap starts and ends.
pub type Span = [f64; 2];

/// What a file says of its laps, besides its channels.
#[derive(Default)]
pub struct Clues<'a> {
    /// The ends of the finish line.
    pub finish: Option<[Xy; 2]>,
    /// The seconds of each lap.
    pub lap_times: &'a [f64],
}

/// The laps of a file's stints, each with its [circuit](Row::circuit), and how many stints held no whole lap.
pub fn laps(stints: &[Vec<Row>], clues: &Clues) -> (Vec<(Samples, usize)>, usize) {
    let restarts = stints.windows(2).any(|pair| pair[1][0].time < pair[0][pair[0].len() - 1].time);
    let has_finishes = stints.iter().any(|rows| is_timed(rows) && marks::find(rows).iter().any(|mark| mark.ends));
    let (mut laps, mut unfinished) = (Vec::new(), 0);
    for rows in stints.iter().filter(|rows| moves(rows)) {
        // Where the timer tells of finishes, a run without one was given up.
        let spans = if has_finishes && is_timed(rows) { timed(rows) } else { spans(rows, clues, restarts) };
        unfinished += usize::from(spans.is_empty());
        laps.extend(spans.into_iter().map(|[start, end]| (cut(rows, start, end), rows[0].circuit)));
    }
    laps.retain(|(samples, _)| samples.time.len() >= *SAMPLES.start());
    // Among laps that close, a first or last that does not is the run from or to the pits.
    for end in [laps.len().saturating_sub(1), 0] {
        let Some((samples, circuit)) = laps.get(end) else { continue };
        let peers = laps.iter().filter(|(_, other)| other == circuit);
        if !closes(samples)
            && 2 * peers.clone().filter(|(samples, _)| closes(samples)).count() + 1 >= peers.count().max(2)
        {
            laps.remove(end);
        }
    }
    (laps, unfinished)
}

/// Whether the car went anywhere.
pub fn moves(rows: &[Row]) -> bool {
    let has_left = rows.iter().any(|row| distance(row.xy, rows[0].xy) > SHORTEST_RUN);
    rows.len() >= *SAMPLES.start() && has_left && quantile(rows.iter().map(|row| row.speed), 0.99) > 1.0
}

/// The laps that the source's own timing marks out.
pub fn timed(rows: &[Row]) -> Vec<Span> {
    between_marks(rows, marks::find(rows))
}

/// Whether the source was timing a lap.
pub fn is_timed(rows: &[Row]) -> bool {
    marks::has_timer(rows)
}

/// `restarts` says that the file's clock starts again with each lap.
fn spans(rows: &[Row], clues: &Clues, restarts: bool) -> Vec<Span> {
    let whole = [rows[0].time, rows[rows.len() - 1].time];
    let mut marks = marks::find(rows);
    if marks.is_empty() && restarts && whole[0] > 0.0 && whole[0] <= REACH {
        marks.push(Mark::start(0.0));
    }
    let has_finish = marks.iter().any(|mark| mark.ends);
    let marked = between_marks(rows, marks);
    if !marked.is_empty() {
        return marked;
    }
    let fractions = || rows.iter().map(|row| row.fraction);
    // Where the timer is the only clock, each of its laps is a stint.
    let is_mid_lap = marks::has_timer(rows) && rows[0].lap_time > REACH;
    if has_finish || is_mid_lap || quantile(fractions(), 1.0) - quantile(fractions(), 0.0) < 0.98 {
        return Vec::new();
    }
    let mut passes = clues.finish.map_or_else(Vec::new, |finish| gate::over_finish(rows, finish));
    if passes.len() < 2 {
        passes = gate::by_shape(rows);
    }
    if !clues.lap_times.is_empty() {
        passes = gate::by_lap_times(rows, &passes, clues.lap_times).unwrap_or(passes);
    }
    if passes.len() < 2 { vec![whole] } else { passes.windows(2).map(|pair| [pair[0], pair[1]]).collect() }
}

fn between_marks(rows: &[Row], mut marks: Vec<Mark>) -> Vec<Span> {
    // The log may hold the whole of its first and last laps, though it has no mark for their far ends.
    if let Some(first) = marks.first().filter(|first| first.ends) {
        let passes = Gate::across(rows, first.time).passes(rows);
        let start = passes.into_iter().rfind(|&pass| is_loop(rows, [pass, first.time]));
        marks.splice(..0, start.map(Mark::start));
    }
    if let Some(last) = marks.last().filter(|last| last.starts) {
        let passes = Gate::across(rows, last.time).passes(rows);
        let ends = passes.into_iter().filter(|&pass| is_loop(rows, [last.time, pass]));
        marks.extend(ends.take(1).map(Mark::crossing).collect::<Vec<_>>());
    }
    let laps = marks.windows(2).filter(|pair| pair[0].starts && pair[1].ends && pair[1].time > pair[0].time);
    let spans = laps.map(|pair| {
        let [start, end] = [pair[0].time, pair[1].time];
        let official = marks::official_time(rows, end).filter(|time| (start + time - end).abs() <= REACH);
        [start, official.map_or(end, |time| start + time)]
    });
    spans.collect()
}

/// Whether the car goes away between two passes of one place.
fn is_loop(rows: &[Row], [start, end]: Span) -> bool {
    let (driven, place) = (between(rows, start, end), at(rows, start).xy);
    path_length(driven) > 50.0 && driven.iter().any(|row| distance(row.xy, place) > 15.0)
}

fn closes(samples: &Samples) -> bool {
    let length: f64 = samples.xy.windows(2).map(|pair| distance(pair[0], pair[1])).sum();
    distance(samples.xy[0], samples.xy[samples.xy.len() - 1]) < 0.035 * length
}
