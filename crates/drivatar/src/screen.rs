//! Which laps are fit to learn from. Each test gives its reason in words.

use hairpin_line::parts::Limits;
use hairpin_telemetry::Lap;
use hairpin_vehicle::Car;

use crate::cells::{Cells, LINE, SPEED, THROTTLE, difference, quantile};
use crate::circuit::Placement;
use crate::drivatar::Visit;
use crate::pace::Pace;
use crate::trace::Trace;

/// The shares of a lap that a dropout and a leap may be, and by which its speeds may miss its length.
const DROPOUT: f64 = 0.06;
const LEAP: f64 = 0.02;
const LENGTH_ERROR: f64 = 0.1;
/// M/s that no car reaches.
const FASTEST: f64 = 150.0;
/// The share by which a lap may beat its car's reference: where the track's edges are known, and where they are not.
const BEYOND_REFERENCE: [f64; 2] = [0.04, 0.1];
/// The share by which its top speed may exceed the driver's usual: on no more throttle, and where that is not known.
const BEYOND_TOP_SPEED: [f64; 2] = [0.07, 0.11];
/// With at least this many laps still to come, a lap is judged against up to this many of them too.
const FORESIGHT: [usize; 2] = [6, 9];
/// A lap is crawling if it takes this share longer than usual, or is anywhere under this share of its usual speed.
const CRAWLING: f64 = 0.1;
const SPUN: f64 = 0.68;
/// With nothing to compare it to, under this share of its own median speed.
const STOPPED: f64 = 0.09;
/// Car widths beyond an edge that are a cut: for a real edge, and for a guessed one.
const CUT: [f64; 2] = [2.0, 3.0];
/// And further, for a noisy logger, by this many times the line's typical second difference.
const NOISE: f64 = 3.0;
/// The curvature from which a bend has an inside.
const CORNER: f64 = 0.002;

type Verdict = Result<(), String>;

/// Takes the good ones of some laps into a visit, oldest first, and gives a verdict on each. `is_known` says whether the
/// `car` is really theirs.
pub fn admit(visit: &mut Visit, laps: &[(&Lap, Placement)], car: &Car, is_known: bool) -> Vec<Verdict> {
    let cells = visit.circuit.cells;
    let mut traces: Vec<_> = laps.iter().map(|(lap, placement)| Trace::new(lap, &visit.circuit, placement)).collect();
    let top_speed = is_known.then(|| f64::from(Limits::of(car).top_speed()));
    let alone = |((lap, _), trace): (&(&Lap, Placement), &Trace)| {
        sound(lap, trace, visit, car).and_then(|()| possible(trace, visit, car, top_speed))
    };
    let mut verdicts: Vec<_> = laps.iter().zip(&traces).map(alone).collect();

    let has_flying = visit.record.laps > 0
        || laps.iter().zip(&verdicts).any(|((lap, _), verdict)| verdict.is_ok() && !is_standing(lap, cells));
    for index in (0..laps.len()).filter(|&index| is_standing(laps[index].0, cells)) {
        match has_flying {
            true => verdicts[index] = verdicts[index].clone().and(Err("standing start".into())),
            false => traces[index].fly(cells),
        }
    }

    let sound: Vec<_> = (0..laps.len()).filter(|&index| verdicts[index].is_ok()).collect();
    let times: Vec<_> = sound.iter().map(|&index| cells.log_time(&traces[index].values)).collect();
    let first = sound.iter().take(FORESIGHT[1]).map(|&index| &traces[index].values[..]);
    let first: Vec<_> = first.chain(std::iter::repeat_n(&visit.record.mean[..], visit.record.laps.min(3))).collect();
    // A mistake only ever slows a car, so of two laps the faster is believed.
    let opening: Vec<_> =
        (0..visit.record.mean.len()).map(|index| quantile(first.iter().map(|lap| lap[index]), 0.52)).collect();
    let mut place = 0;
    for (trace, verdict) in traces.iter().zip(&mut verdicts) {
        if verdict.is_ok() {
            let usual = if visit.record.laps < 5 { opening.clone() } else { visit.record.present(cells) };
            *verdict = unspun(trace, cells, &usual)
                .and_then(|()| unboosted(trace, cells, &usual, is_known))
                .and_then(|()| in_character(visit, &times[place..]));
            place += 1;
        }
        match verdict {
            Ok(()) => visit.record.absorb(trace, &visit.setting),
            Err(_) => visit.record.pace.refuse(),
        }
    }
    verdicts
}

/// For a beginner with no good lap at all: takes in those that our own simulator recorded, without their mistakes.
pub fn forgive(visit: &mut Visit, laps: &[(&Lap, Placement)]) -> Vec<Verdict> {
    let verdict = |(lap, placement): &(&Lap, Placement)| {
        if lap.provenance().car.is_none() || lap.provenance().track.is_none() {
            return Err("it is not sound, and was not driven in Hairpin".into());
        }
        let mut trace = Trace::new(lap, &visit.circuit, placement);
        if is_standing(lap, visit.circuit.cells) {
            trace.fly(visit.circuit.cells);
        }
        trace.mend(&visit.circuit.track, &visit.setting);
        visit.record.absorb(&trace, &visit.setting);
        Ok(())
    };
    laps.iter().map(verdict).collect()
}

fn is_standing(lap: &Lap, cells: Cells) -> bool {
    cells.closed && lap.samples().speed[0] < 0.3 * lap.samples().speed[lap.samples().speed.len() - 1]
}

/// Whether a lap is whole, on the track, and agrees with itself.
fn sound(lap: &Lap, trace: &Trace, visit: &Visit, car: &Car) -> Verdict {
    let (circuit, samples, cells) = (&visit.circuit, lap.samples(), visit.circuit.cells);
    if lap.provenance().spoiled {
        return Err("it left the course or touched a wall".into());
    }
    let line = cells.channel(&trace.values, LINE);
    let noise = NOISE * quantile(line.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()), 0.5);
    let beyond = line.iter().enumerate().map(|(cell, &offset)| {
        let at = circuit.track.at(cells.middle(cell));
        let (metres, is_inside) =
            ((offset - at.width_left).max(-offset - at.width_right), offset.signum() * at.curvature > CORNER);
        // Only the inside of a corner gains anything, and a straight may be far wider than was guessed.
        let allowed = CUT[usize::from(!circuit.has_edges)] * if is_inside { 1.0 } else { 2.0 };
        (metres / (allowed * f64::from(car.width) + noise), metres, cell, is_inside)
    });
    let (excess, metres, cell, is_inside) = beyond.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let gap = samples.time.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
    let (driven, length) = (lap.distances(), lap.length());
    let ratio = length / cells.length;
    let is_under_way = |index: &usize| (0.03..0.97).contains(&(driven[*index] / length));
    let usual = quantile(samples.speed.iter().copied(), 0.5).max(quantile(samples.speed.iter().copied(), 0.9) * 0.5);
    let stop = (0..driven.len()).filter(is_under_way).find(|&index| samples.speed[index] < STOPPED * usual);
    if gap > DROPOUT * lap.duration() && samples.time.len() > 100 {
        Err(format!("dropout: {gap:.1} s of it are missing"))
    } else if let Some(index) = stop.filter(|_| cells.closed) {
        Err(format!("spin or stop at {:.0} m", (trace.start + driven[index] / ratio).rem_euclid(cells.length)))
    } else if excess > 1.0 {
        Err(format!(
            "{}: {metres:.0} m beyond the edge at {:.0} m",
            if is_inside { "cut" } else { "off the track" },
            cells.middle(cell)
        ))
    } else if (ratio - 1.0).abs() > LENGTH_ERROR {
        Err(format!(
            "impossible: its speeds add up to {:.0} m on a lap of {:.0} m; speed is in m/s, and x and y in metres",
            length, cells.length
        ))
    } else if trace.leap[0] > LEAP * cells.length + 0.5 * circuit.tolerance() {
        Err(format!("cut or jump: it gains {:.0} m at {:.0} m", trace.leap[0], trace.leap[1]))
    } else {
        Ok(())
    }
}

/// Whether any car could have driven it; or this one, if it is known and so has a `top_speed`.
fn possible(trace: &Trace, visit: &Visit, car: &Car, top_speed: Option<f64>) -> Verdict {
    let cells = visit.circuit.cells;
    let fastest = libm::exp(quantile(cells.channel(&trace.values, SPEED).iter().copied(), 1.0));
    let [time, best] = [cells.log_time(&trace.values), visit.setting.best_time].map(libm::exp);
    if fastest > top_speed.map_or(FASTEST, |top| 1.08 * top) {
        let what = if top_speed.is_some() { format!("the {}", car.name) } else { "any car".into() };
        Err(format!("impossible: {:.0} km/h is beyond {what}", 3.6 * fastest))
    } else if top_speed.is_some()
        && cells.closed
        && time < best * (1.0 - BEYOND_REFERENCE[usize::from(!visit.circuit.has_edges)])
    {
        Err(format!("impossible: {time:.1} s, where the {} needs {best:.1} s", car.name))
    } else {
        Ok(())
    }
}

/// Whether it nowhere falls far under the driver's `usual` lap.
fn unspun(trace: &Trace, cells: Cells, usual: &[f64]) -> Verdict {
    let gains = difference(cells.channel(&trace.values, SPEED), cells.channel(usual, SPEED));
    // A stage may begin and end at rest, and not always in the same place.
    let ends = if cells.closed { 0 } else { cells.count / 20 };
    let worst = (ends..cells.count - ends).min_by(|&a, &b| gains[a].total_cmp(&gains[b])).unwrap_or(0);
    if libm::exp(gains[worst] - quantile(gains.iter().copied(), 0.5)) >= SPUN {
        return Ok(());
    }
    let (s, percent) = (cells.middle(worst), 100.0 * libm::exp(gains[worst]));
    Err(format!("spin or crawl at {s:.0} m: {percent:.0}% of the usual speed"))
}

/// Whether it has the power of the driver's `usual` lap. At the ends of the straights, speed comes from the car and the
/// throttle, and hardly from skill. A tow or an open wing gains as much there, but not all round the lap.
fn unboosted(trace: &Trace, cells: Cells, usual: &[f64], is_car_known: bool) -> Verdict {
    let (gains, speeds) = (difference(&trace.values, usual), cells.channel(usual, SPEED));
    let fast = quantile(speeds.iter().copied(), 0.9);
    let on_straights = |channel| {
        let gains = cells.channel(&gains, channel).iter().zip(speeds);
        quantile(gains.filter(|(_, speed)| **speed >= fast).map(|(gain, _)| *gain), 0.5)
    };
    let allowed = match (trace.has[THROTTLE], is_car_known) {
        (true, _) => BEYOND_TOP_SPEED[0] + on_straights(THROTTLE).max(0.0),
        (false, false) => BEYOND_TOP_SPEED[1],
        (false, true) => return Ok(()),
    };
    let (rise, all_round) =
        (libm::expm1(on_straights(SPEED)), quantile(cells.channel(&gains, SPEED).iter().copied(), 0.5));
    if rise <= allowed || all_round <= 0.5 * allowed {
        return Ok(());
    }
    Err(format!("impossible: {:.0}% faster down the straights than its car has been", 100.0 * rise))
}

/// Whether the first of some lap times is in keeping with the driver's pace, or with a new one that lasts.
fn in_character(visit: &mut Visit, times: &[f64]) -> Verdict {
    let Some([usual, leeway]) = visit.record.pace.expectation(times) else { return Ok(()) };
    let (change, percent) = (times[0] - usual, 100.0 * libm::expm1(times[0] - usual).abs());
    let (crawls, later) = (change > CRAWLING, &times[..times.len().min(FORESIGHT[1])]);
    let lasts = |pace: &mut Pace| match later.len() >= FORESIGHT[0] {
        true => (times[0] - quantile(later.iter().copied(), 0.5)).abs() < leeway.min(CRAWLING) && !crawls,
        false => pace.proves(times[0], change > 0.0),
    };
    let is_new_crawl = crawls && later.len() == FORESIGHT[1] && later.iter().all(|time| time - usual > 0.5 * CRAWLING);
    if (!crawls && change.abs() <= leeway) || is_new_crawl || lasts(&mut visit.record.pace) {
        Ok(())
    } else if crawls {
        Err(format!("crawling: {percent:.0}% slower than usual"))
    } else {
        Err(format!(
            "out of character: {percent:.1}% {} than usual, so far",
            if change > 0.0 { "slower" } else { "faster" }
        ))
    }
}
