//! Where on a track the drills begin: a tow down a straight, and the way into a corner.

use hairpin_base::{Result, ensure};
use hairpin_track::{SegmentKind, Track};

use crate::{Rules, StartKind};

/// A straight counts if it is at least this share of the longest.
const LONG: f64 = 0.6;

/// The `s` at which each straight or corner that the rules' start draws from begins.
pub fn sites(track: &Track, rules: &Rules) -> Vec<f64> {
    if rules.start == StartKind::Straight {
        let straights = straights(track);
        let longest = straights.iter().map(|[start, end]| end - start).fold(0.0, f64::max);
        return straights
            .iter()
            .filter(|[start, end]| end - start >= LONG * longest)
            .map(|[start, _]| *start)
            .collect();
    }
    let turns = track.segments().iter().filter(|segment| segment.kind != SegmentKind::Straight).zip(1..);
    let is_chosen = |kind, number| match rules.corners.is_empty() {
        true => kind != SegmentKind::Kink,
        false => rules.corners.contains(&number),
    };
    turns.filter(|(turn, number)| is_chosen(turn.kind, *number)).map(|(turn, _)| turn.start).collect()
}

/// Refuses a track that lacks what the rules' start needs.
pub fn check(track: &Track, rules: &Rules) -> Result<()> {
    let turns = track.segments().iter().filter(|segment| segment.kind != SegmentKind::Straight).count();
    for number in &rules.corners {
        ensure!((1..=turns).contains(number), "`corners` names turn {number}, and it has {turns}, counted from 1");
    }
    let needed = match rules.start {
        StartKind::Straight => "straight",
        StartKind::Corner => "corner",
        _ => return Ok(()),
    };
    ensure!(!sites(track, rules).is_empty(), "it has no {needed} to start at");
    Ok(())
}

/// The start and the end of each stretch between corners. One may run on over a circuit's line.
fn straights(track: &Track) -> Vec<[f64; 2]> {
    let is_straight = |kind| matches!(kind, SegmentKind::Straight | SegmentKind::Kink);
    let runs = track.segments().chunk_by(|first, second| is_straight(first.kind) == is_straight(second.kind));
    let mut straights: Vec<_> =
        runs.filter(|run| is_straight(run[0].kind)).map(|run| [run[0].start, run[run.len() - 1].end]).collect();
    let ends_straight = track.segments().last().is_some_and(|segment| is_straight(segment.kind));
    if let [first, .., last] = &mut straights[..]
        && track.is_closed()
        && ends_straight
        && first[0] == 0.0
    {
        last[1] += first[1];
        straights.remove(0);
    }
    straights
}
