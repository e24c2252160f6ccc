//! Verdicts on contacts, track limits, and the penalties for them. docs/stewards.md gives the rules in words.

use hairpin_base::columns;
use hairpin_base::simd::Lanes;
use hairpin_track::SegmentKind;
use hairpin_vehicle::contact::Hull;

use crate::EventKind;
use crate::pack::Pack;
use crate::scoring::Term;
use crate::timing::KMH_SQUARED;

/// Touches fewer than this many ticks apart are one contact, and moments off course one excursion.
pub const SAME_INCIDENT: f32 = 30.0;
/// Ticks after being off course for which a car is still rejoining.
const REJOINING: f32 = 60.0;
/// Speeds in car lengths a second: below which a car is not moving, and above which a move across is a swerve.
const STILL: f32 = 0.05;
const SWERVE: f32 = 0.3;
/// The cosine of 45°, which parts along from across.
const DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// A car is mostly to blame if it closed the gap this many times as fast as the other.
const MOSTLY: f32 = 2.0;
/// A shortcut of more than this many car lengths is a cut corner.
const LEAST_CUT: f32 = 0.5;

columns! {
    /// What the stewards have on a car. It stops at the car's finish.
    pub struct Record {
        /// Contacts with other cars, and those of them that it caused.
        pub contacts: Lanes,
        pub faults: Lanes,
        /// The seat that it touched last, and 1 if that was the other's fault.
        pub touched: Lanes,
        pub wronged: Lanes,
        pub track_limits: Lanes,
        pub cut_corners: Lanes,
        /// In seconds.
        pub penalty: Lanes,
    }
}

/// One of two cars as they met. Vectors are along the track and to its left.
#[derive(Clone, Copy, Debug)]
struct Party {
    /// From the other car to this one.
    place: [f32; 2],
    velocity: [f32; 2],
    facing: [f32; 2],
    size: [f32; 2],
    is_rejoining: bool,
    /// Whether a third car has just run into it.
    was_pushed: bool,
}

impl Party {
    /// Whether it is moving as no car under control on the track would.
    fn is_astray(&self) -> bool {
        let [along, across] = self.velocity.map(|part| part / self.size[0]);
        let is_moving = along.abs().max(across.abs()) > STILL;
        along < -STILL || (is_moving && (self.is_rejoining || self.facing[0] < DIAGONAL))
    }

    /// M/s at which it was moving across the track towards the other car.
    fn encroaching(&self) -> f32 {
        (-self.velocity[1] * self.place[1].signum()).max(0.0)
    }
}

/// What kind of contact it was, and which party caused it. `normal` is the direction of the push between them, and
/// `turn` is positive in a left-hand corner, negative in a right-hand one, and 0 on a straight.
fn verdict(parties: &[Party; 2], normal: [f32; 2], turn: f32) -> (EventKind, Option<usize>) {
    let (front, in_corner) = (usize::from(parties[1].place[0] > 0.0), turn != 0.0);
    let (ahead, behind) = (&parties[front], &parties[1 - front]);
    let [length, width] = [0, 1].map(|axis| 0.5 * (ahead.size[axis] + behind.size[axis]));
    let end_on = normal[0].abs() > DIAGONAL && parties.iter().all(|party| party.facing[0] > 0.0);
    // On a straight the car ahead may not move across the nose of one that is pulling alongside.
    let chopped = !in_corner
        && ahead.place[1].abs() > 0.5 * width
        && ahead.encroaching() > (SWERVE * length).max(MOSTLY * behind.encroaching());
    let kind = match (end_on && !chopped, in_corner) {
        (true, _) => EventKind::RearEnd,
        (false, true) => EventKind::Corner,
        (false, false) => EventKind::SideSwipe,
    };

    let moved_into = |party: usize| {
        let [ours, theirs] = [party, 1 - party].map(|party| parties[party].encroaching());
        ours > (STILL * length).max(MOSTLY * theirs)
    };
    let culprit = match kind {
        _ if parties[0].is_astray() != parties[1].is_astray() => Some(usize::from(parties[1].is_astray())),
        // When both are going backwards, it is the car ahead that has run into the other.
        EventKind::RearEnd if ahead.velocity[0] < behind.velocity[0].min(0.0) => Some(front),
        EventKind::RearEnd => Some(1 - front),
        // A car that is not half way alongside has no claim to the inside, and a stopped one moved into nobody.
        EventKind::Corner if ahead.place[0] > 0.5 * length && behind.place[1] * turn > 0.0 => Some(1 - front),
        _ if ahead.velocity[0].abs() < STILL * length && ahead.encroaching() < STILL * length => Some(1 - front),
        _ => (0..2).find(|&party| moved_into(party)),
    };
    match culprit.filter(|&party| !parties[party].was_pushed) {
        Some(party) => (kind, Some(party)),
        None => (EventKind::RacingIncident, None),
    }
}

/// Judges two cars that have touched, unless they were already touching. The `hulls` are from before the impact.
pub fn review_contact(pack: &mut Pack, lane: usize, seats: [usize; 2], hulls: [Hull; 2], normal: [f32; 2]) {
    let is_recent = |seat: usize| pack.runners[seat].incidents.contact_age[lane] <= SAME_INCIDENT;
    let goes_on =
        |[ours, theirs]: [usize; 2]| is_recent(ours) && pack.runners[ours].record.touched[lane] == theirs as f32;
    if !goes_on(seats) && !goes_on([seats[1], seats[0]]) {
        let [cos, sin] = pack.runners[seats[0]].track_direction(lane);
        let on_track = |[east, north]: [f32; 2]| [east * cos + north * sin, north * cos - east * sin];
        let parties = [0, 1].map(|party| {
            let (runner, hull, other) = (&pack.runners[seats[party]], &hulls[party], &hulls[1 - party]);
            Party {
                place: on_track([0, 1].map(|axis| hull.position[axis] - other.position[axis])),
                velocity: on_track(hull.velocity),
                facing: on_track(hull.facing),
                size: hull.half_size.map(|half| 2.0 * half),
                is_rejoining: runner.incidents.off_course_age[lane] < REJOINING,
                was_pushed: is_recent(seats[party]) && runner.record.wronged[lane] > 0.0,
            }
        });
        let (kind, culprit) = verdict(&parties, on_track(normal), turn(pack, lane, seats[0]));
        let closing = (0..2).map(|axis| (hulls[0].velocity[axis] - hulls[1].velocity[axis]) * normal[axis]);
        let seats = if culprit == Some(1) { [seats[1], seats[0]] } else { seats };
        book_contact(pack, lane, seats, (kind, culprit.is_some()), closing.sum());
    }
    seats.into_iter().for_each(|seat| pack.runners[seat].incidents.contact_age[lane] = 0.0);
}

/// If anyone is `blamed`, it is the first of the `seats`.
fn book_contact(pack: &mut Pack, lane: usize, seats: [usize; 2], (kind, blamed): (EventKind, bool), closing: f32) {
    for (party, seat) in seats.into_iter().enumerate() {
        let runner = &mut pack.runners[seat];
        let (counts, record) = (1.0 - runner.laps.finished[lane], &mut runner.record);
        // A car that is being shoved stays wronged through each further car that it is shoved into.
        let is_shoved = !blamed && runner.incidents.contact_age[lane] <= SAME_INCIDENT && record.wronged[lane] > 0.0;
        (record.touched[lane], record.wronged[lane]) =
            (seats[1 - party] as f32, f32::from(is_shoved || (blamed && party == 1)));
        record.contacts[lane] += counts;
        record.faults[lane] += counts * f32::from(blamed && party == 0);
    }
    let closing = closing.max(0.0);
    if blamed {
        let terms = &mut pack.runners[seats[0]].incidents.terms;
        terms[Term::Unsporting as usize][lane] -= 1.0;
        terms[Term::RearEnd as usize][lane] -= f32::from(kind == EventKind::RearEnd) * closing * closing * KMH_SQUARED;
    }
    let penalty_s = if blamed { penalise(pack, lane, seats[0], pack.criteria.penalties[0][lane]) } else { 0.0 };
    let event = pack.log(lane, seats[0], kind);
    (event.other, event.at_fault) = (Some(seats[1]), blamed.then_some(seats[0]));
    (event.closing_speed, event.penalty_s) = (closing, penalty_s);
}

/// Books a car that has just gone off course.
#[cold]
pub fn leave_course(pack: &mut Pack, lane: usize, seat: usize) {
    let runner = &mut pack.runners[seat];
    if runner.laps.finished[lane] == 0.0 {
        runner.record.track_limits[lane] += 1.0;
        // A car that another has knocked off has not offended.
        let was_pushed = runner.incidents.contact_age[lane] < REJOINING && runner.record.wronged[lane] > 0.0;
        book_offence(pack, lane, seat, EventKind::TrackLimits, (!was_pushed).then_some(1));
    }
}

/// Judges an excursion that is over.
#[cold]
pub fn rejoin_course(pack: &mut Pack, lane: usize, seat: usize) {
    let runner = &mut pack.runners[seat];
    let shortcut = std::mem::take(&mut runner.incidents.shortcut[lane]);
    if shortcut > LEAST_CUT * 2.0 * pack.chassis[seat].half_size[0][lane] && runner.laps.finished[lane] == 0.0 {
        runner.record.cut_corners[lane] += 1.0;
        book_offence(pack, lane, seat, EventKind::CutCorner, Some(2));
    }
}

/// `penalty` says which of the rules' penalties applies, if the car is to blame.
fn book_offence(pack: &mut Pack, lane: usize, seat: usize, kind: EventKind, penalty: Option<usize>) {
    let penalty_s = penalty.map_or(0.0, |index| penalise(pack, lane, seat, pack.criteria.penalties[index][lane]));
    let event = pack.log(lane, seat, kind);
    (event.at_fault, event.penalty_s) = (penalty.map(|_| seat), penalty_s);
}

/// Adds seconds to a car that is still racing, and returns how many.
fn penalise(pack: &mut Pack, lane: usize, seat: usize, seconds: f32) -> f32 {
    let runner = &mut pack.runners[seat];
    let seconds = seconds * runner.racing[lane] * (1.0 - runner.laps.finished[lane]);
    runner.record.penalty[lane] += seconds;
    seconds
}

/// The curvature where a car is, or 0 unless that is in a corner.
fn turn(pack: &Pack, lane: usize, seat: usize) -> f32 {
    let (segments, place) = (pack.courses.lanes[lane].track.segments(), &pack.runners[seat].place);
    let segment = segments.iter().find(|segment| (segment.start..segment.end).contains(&place.s[lane].into()));
    let is_corner = segment.is_some_and(|segment| !matches!(segment.kind, SegmentKind::Straight | SegmentKind::Kink));
    if is_corner { place.curvature[lane] } else { 0.0 }
}
