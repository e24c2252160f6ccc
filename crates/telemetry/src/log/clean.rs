//! Mending a log's rows, and breaking them into stints.

use crate::stint::{PAUSE, REACH, Row, at, blend, distance, quantile, velocity};

/// Seconds without a position that are bridged. Rows in a longer dropout are left out, so it stays a gap in time.
const BRIDGE: f64 = 1.05;
/// The most rows in a glitch: a jump away from the path, and back to it.
const GLITCH: usize = 600;

/// Puts newest-first rows in order, and gives a time to rows that have none or share the tick of a coarse clock.
pub fn mend_time(rows: &mut Vec<Row>) {
    let count =
        |rows: &[Row], test: fn(f64) -> bool| rows.windows(2).filter(|pair| test(pair[1].time - pair[0].time)).count();
    if count(rows, |step| step < 0.0) > 4 * count(rows, |step| step > 0.0) {
        rows.reverse();
    }
    let moves_within_a_tick = |pair: &&[Row]| pair[0].time == pair[1].time && distance(pair[0].xy, pair[1].xy) > 0.0;
    if 20 * rows.windows(2).filter(moves_within_a_tick).count() > rows.len() {
        let mut last = f64::NAN;
        for row in rows.iter_mut() {
            if std::mem::replace(&mut last, row.time) == row.time {
                row.time = f64::NAN;
            }
        }
    }
    for (from, to) in gaps(rows, |row| row.time) {
        let (start, span) = (rows[from].time, rows[to].time - rows[from].time);
        if (0.0..=2.0).contains(&span) {
            (from + 1..to).for_each(|row| rows[row].time = start + span * (row - from) as f64 / (to - from) as f64);
        }
    }
    rows.retain(|row| row.time.is_finite());
}

/// The stretches of unbroken driving. In each, time rises and every row has a position and a speed.
pub fn stints(rows: Vec<Row>) -> Vec<Vec<Row>> {
    let mut spells: Vec<Vec<Row>> = Vec::new();
    for row in rows {
        let Some((spell, last)) = spells.last_mut().and_then(|spell| spell.last().copied().map(|last| (spell, last)))
        else {
            spells.push(vec![row]);
            continue;
        };
        let step = row.time - last.time;
        if !(-1.0..=PAUSE).contains(&step) || row.circuit != last.circuit || row.lap < last.lap {
            spells.push(vec![row]);
        } else if step > 0.0 {
            spell.push(row);
        } else if let Some(last) = spell.last_mut().filter(|_| step == 0.0) {
            merge(last, &row);
        }
    }
    let mut stints = Vec::new();
    for mut spell in spells {
        forget_glitches(&mut spell);
        forget_held_positions(&mut spell);
        bridge_positions(&mut spell);
        let unbroken = spell.chunk_by(|from, to| !from.jumps_to(to) && to.time - from.time <= PAUSE);
        stints.extend(unbroken.filter(|stint| stint.len() > 2).map(|stint| filled(stint.to_vec())));
    }
    stints
}

/// Loggers with several sensors may write a row for each at one time.
fn merge(row: &mut Row, other: &Row) {
    if row.xy[0].is_nan() {
        (row.xy, row.z) = (other.xy, other.z);
    }
    for (own, other) in
        [(&mut row.speed, other.speed), (&mut row.throttle, other.throttle), (&mut row.brake, other.brake)]
    {
        *own = if own.is_nan() { other } else { *own };
    }
}

/// The rows that have a value on either side of each run that has none.
fn gaps(rows: &[Row], field: impl Fn(&Row) -> f64) -> Vec<(usize, usize)> {
    let known: Vec<_> = (0..rows.len()).filter(|&row| field(&rows[row]).is_finite()).collect();
    known.windows(2).map(|pair| (pair[0], pair[1])).filter(|(from, to)| to - from > 1).collect()
}

fn forget_glitches(rows: &mut [Row]) {
    let known: Vec<_> = (0..rows.len()).filter(|&row| rows[row].xy[0].is_finite()).collect();
    let mut place = 0;
    while let Some(&good) = known.get(place) {
        let good = rows[good];
        let away = known.get(place + 1).map(|&row| rows[row]).filter(|next| good.jumps_to(next));
        let is_back = |row: &Row| away.is_some_and(|away| distance(row.xy, good.xy) < 0.5 * distance(row.xy, away.xy));
        // After a teleport the car may drive back, but only a glitch jumps back.
        let mut pairs = known[place + 1..].windows(2).take(if away.is_some() { GLITCH } else { 0 });
        let back = pairs.position(|pair| rows[pair[0]].jumps_to(&rows[pair[1]]) && is_back(&rows[pair[1]]));
        let lost = back.map_or(0, |back| back + 1);
        known[place + 1..][..lost].iter().for_each(|&row| (rows[row].xy, rows[row].z) = ([f64::NAN; 2], f64::NAN));
        place += lost + 1;
    }
}

/// A GPS that is slower than its logger, or has lost its fix, repeats its last position.
fn forget_held_positions(rows: &mut [Row]) {
    for held in rows.chunk_by_mut(|from, to| from.xy == to.xy).filter(|held| held.len() > 1) {
        let speed = quantile(held.iter().map(|row| row.speed), 0.5);
        if speed > 1.0 || speed.is_nan() && held[held.len() - 1].time - held[0].time < BRIDGE {
            held[1..].iter_mut().for_each(|row| row.xy = [f64::NAN; 2]);
        }
    }
}

fn bridge_positions(rows: &mut Vec<Row>) {
    let known: Vec<_> = rows.iter().filter(|row| row.xy[0].is_finite()).copied().collect();
    for row in rows.iter_mut().filter(|row| row.xy[0].is_nan() && known.len() > 1) {
        let next = known.partition_point(|known| known.time < row.time);
        let is_bridged = match (known[..next].last(), known.get(next)) {
            (Some(from), Some(to)) => to.time - from.time <= BRIDGE && !from.jumps_to(to),
            (from, to) => from.or(to).is_some_and(|end| (end.time - row.time).abs() <= REACH),
        };
        if is_bridged {
            row.xy = at(&known, row.time).xy;
        }
        // A GPS without a fix has no height either, whatever it writes.
        row.z = f64::NAN;
    }
    rows.retain(|row| row.xy[0].is_finite());
}

fn filled(mut rows: Vec<Row>) -> Vec<Row> {
    fill(&mut rows, |row| &mut row.z, f64::INFINITY);
    fill(&mut rows, |row| &mut row.throttle, f64::INFINITY);
    fill(&mut rows, |row| &mut row.brake, f64::INFINITY);
    fill(&mut rows, |row| &mut row.speed, 3.0);
    for row in 0..rows.len() {
        if rows[row].speed.is_nan() {
            rows[row].speed = distance([0.0; 2], velocity(&rows, rows[row].time));
        }
    }
    rows
}

/// Fills blanks of up to `longest` seconds: by a straight line between values, and by holding beyond them.
fn fill(rows: &mut [Row], field: fn(&mut Row) -> &mut f64, longest: f64) {
    let values = rows.iter_mut().map(|row| (row.time, *field(row)));
    let known: Vec<_> = values.filter(|(_, value)| value.is_finite()).collect();
    for row in rows {
        if field(row).is_finite() {
            continue;
        }
        let next = known.partition_point(|(time, _)| *time < row.time);
        *field(row) = match (known[..next].last(), known.get(next)) {
            (Some(from), Some(to)) if to.0 - from.0 <= longest => {
                blend(from.1, to.1, (row.time - from.0) / (to.0 - from.0))
            }
            (Some(end), None) | (None, Some(end)) if (end.0 - row.time).abs() <= longest => end.1,
            _ => f64::NAN,
        };
    }
}
