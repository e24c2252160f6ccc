//! Staged incidents, each with a plain right answer.

use std::sync::Arc;

use hairpin_env::Autoreset;
use hairpin_env::driver::{Command, Crew, Driver, Pilot, View};
use hairpin_race::EventKind::{Corner, CutCorner, RacingIncident, RearEnd, SideSwipe, TrackLimits};
use hairpin_race::{Event, EventKind, Race, Rules, Start};
use hairpin_track::Track;

use crate::support::{Trial, corridor, holding, ring, scenario, setup};

const SPEED: f32 = 15.0;

/// Moments of a stunt: the time, the metres ahead of a pace car, and the offset. In between it moves evenly.
type Moves = &'static [[f32; 3]];

struct Stuntman(Track, Moves);

impl Stuntman {
    fn mark(&self, time: f32) -> [f32; 2] {
        let next = self.1.iter().position(|moment| moment[0] > time).unwrap_or(self.1.len() - 1);
        let (from, to) = (self.1[next.saturating_sub(1)], self.1[next]);
        let share = ((time - from[0]) / (to[0] - from[0]).max(1e-3)).clamp(0.0, 1.0);
        [1, 2].map(|part| from[part] + (to[part] - from[part]) * share)
    }
}

impl Pilot for Stuntman {
    fn period(&self) -> u32 {
        1
    }

    fn drive(&self, view: &View, crews: &mut [Crew]) {
        let (crew, cars) = (&mut crews[0], &view.cars[0]);
        let lane = crew.seats().next().unwrap().0;
        if crew.memory[0][lane] == 0.0 {
            crew.memory[1][lane] = (0..view.seats).map(|seat| cars.distance[seat]).fold(f32::MIN, f32::max);
        }
        crew.memory[0][lane] += hairpin_vehicle::TICK;
        let (time, covered) = (crew.memory[0][lane], cars.distance[lane] - crew.memory[1][lane]);
        let [ahead, _] = self.mark(time);
        let [x, y, _] = self.0.point(f64::from(cars.s[lane] + 9.0), self.mark(time + 0.6)[1].into());
        let [east, north] =
            [(x, 0), (y, 1)].map(|(to, axis)| (to - view.origin[axis]) as f32 - cars.position[axis][lane]);
        let left = north * cars.facing[0][lane] - east * cars.facing[1][lane];
        let pedal = 0.5 * (SPEED + 1.5 * (SPEED * time + ahead - covered) - cars.velocity[0][lane]);
        crew.commands
            .set(lane, Command { steer: 0.19 * left, throttle: pedal.min(0.6), brake: -pedal, ..Command::default() });
    }
}

/// Runs a stunt for each seat, where the player starts last, and gives all that was logged.
fn stage(track: &Track, stunts: &[Moves], rules: Rules, steps: usize) -> (Vec<Event>, Trial) {
    let drivers = stunts.iter().map(|&moves| Some(Driver::Pilot(Arc::new(Stuntman(track.clone(), moves)) as _)));
    run(track, drivers.collect(), rules, SPEED, steps)
}

fn run(track: &Track, drivers: Vec<Option<Driver>>, rules: Rules, speed: f32, steps: usize) -> (Vec<Event>, Trial) {
    let mut trial = Trial::new(&setup(), scenario(track, "gt3", drivers, rules), 1, Autoreset::Disabled, 1);
    trial.reset(0, Start { s: Some(100.0), speed: Some(speed.into()), ..Start::default() });
    let mut events = Vec::new();
    for _ in 0..steps {
        trial.step([0.0; 3]);
        events.extend(Race::events(&trial.races, 0));
    }
    (events, trial)
}

fn first_verdict(track: &Track, stunts: &[Moves]) -> (EventKind, Option<usize>) {
    let events = stage(track, stunts, Rules::default(), 150).0;
    let contact = events.iter().find(|event| event.other.is_some()).expect("a contact");
    assert!(contact.time_s > 8.0, "it came before the stunt: {contact:?}");
    (contact.kind, contact.at_fault)
}

/// The same incident with the seats swapped has the other culprit, so no verdict follows from a seat's number.
fn assert_verdict(track: &Track, [first, second]: [Moves; 2], kind: EventKind, culprit: Option<usize>) {
    assert_eq!(first_verdict(track, &[first, second]), (kind, culprit));
    let mirror = |moves: Moves| -> Moves {
        moves.iter().map(|&[time, ahead, offset]| [time, ahead, -offset]).collect::<Vec<_>>().leak()
    };
    if !track.is_closed() && first[0][1] == second[0][1] {
        assert_eq!(first_verdict(track, &[mirror(second), mirror(first)]), (kind, culprit.map(|seat| 1 - seat)));
    }
}

const HOLDS_LEFT: Moves = &[[0.0, 0.0, 2.0]];
const HOLDS_RIGHT: Moves = &[[0.0, 0.0, -2.0]];

#[test]
fn running_into_the_car_ahead_is_a_rear_end_even_if_it_brakes() {
    assert_verdict(&corridor(), [&[[9.0, -15.0, 2.0], [12.0, 5.0, 2.0]], HOLDS_LEFT], RearEnd, Some(0));
    assert_verdict(&corridor(), [&[[0.0, -15.0, 2.0]], &[[9.0, 0.0, 2.0], [12.0, -30.0, 2.0]]], RearEnd, Some(0));
    assert_verdict(&ring(80.0), [&[[9.0, -15.0, 2.0], [12.0, 5.0, 2.0]], HOLDS_LEFT], RearEnd, Some(0));
    let passes_and_is_hit: Moves = &[[4.0, 15.0, -2.0], [5.0, 15.0, -2.0], [7.0, 15.0, 2.0]];
    assert_verdict(&corridor(), [passes_and_is_hit, &[[9.0, 0.0, 2.0], [12.0, 20.0, 2.0]]], RearEnd, Some(1));
}

#[test]
fn moving_into_a_car_alongside_on_a_straight_is_a_side_swipe() {
    assert_verdict(&corridor(), [&[[9.0, 0.0, -2.0], [11.0, 0.0, 3.0]], HOLDS_LEFT], SideSwipe, Some(0));
}

#[test]
fn chopping_across_a_nose_on_a_straight_is_the_fault_of_the_car_ahead() {
    assert_verdict(&corridor(), [&[[0.0, -4.0, -2.0]], &[[9.0, 0.0, 2.0], [10.5, 0.0, -3.0]]], SideSwipe, Some(1));
}

#[test]
fn two_cars_that_close_on_each_other_alike_have_a_racing_incident() {
    let stunts: [Moves; 2] = [&[[9.0, 0.0, -2.0], [11.0, 0.0, 1.0]], &[[9.0, 0.0, 2.0], [11.0, 0.0, -1.0]]];
    assert_verdict(&corridor(), stunts, RacingIncident, None);
}

#[test]
fn in_a_corner_a_car_alongside_is_owed_room_and_a_nose_is_not() {
    let turns_in: Moves = &[[9.0, 0.0, -2.0], [11.0, 0.0, 3.0]];
    assert_verdict(&ring(80.0), [turns_in, HOLDS_LEFT], Corner, Some(0));
    assert_verdict(&ring(80.0), [HOLDS_RIGHT, &[[9.0, 0.0, 2.0], [11.0, 0.0, -3.0]]], Corner, Some(1));
    assert_verdict(&ring(80.0), [&[[4.0, 4.0, -2.0], [9.0, 4.0, -2.0], [11.0, 4.0, 3.0]], HOLDS_LEFT], Corner, Some(1));
}

#[test]
fn running_wide_into_a_nose_on_the_outside_is_the_fault_of_the_car_ahead() {
    assert_verdict(&ring(80.0), [&[[0.0, -4.0, -2.0]], &[[9.0, 0.0, 2.0], [11.0, 0.0, -3.0]]], Corner, Some(1));
}

#[test]
fn a_car_that_rejoins_into_another_is_at_fault_though_both_move() {
    let rejoins: Moves = &[[0.0, 0.0, 2.0], [3.0, 0.0, 8.5], [9.0, 0.0, 8.5], [11.0, 0.0, 4.0]];
    assert_verdict(&corridor(), [&[[4.0, 0.0, -2.0], [9.0, 0.0, 1.5], [11.0, 0.0, 6.0]], rejoins], SideSwipe, Some(1));
}

#[test]
fn a_car_that_is_shunted_into_another_is_not_at_fault() {
    let stunts: [Moves; 3] =
        [&[[9.0, -40.0, 2.0], [11.0, 20.0, 2.0]], HOLDS_LEFT, &[[3.0, -12.0, 2.0], [7.0, -5.6, 2.0]]];
    let events = stage(&corridor(), &stunts, Rules::default(), 150).0;
    let verdicts: Vec<_> = events.iter().take(2).map(|event| (event.kind, event.at_fault)).collect();
    assert_eq!(verdicts, [(RearEnd, Some(0)), (RacingIncident, None)]);
}

#[test]
fn backing_into_a_parked_car_is_the_fault_of_the_one_that_moved() {
    let backs = crate::support::Holding(Command { throttle: 0.3, reverse: true, ..Command::default() });
    let drivers = vec![holding(0.0, 1.0), Some(Driver::Pilot(Arc::new(backs))), holding(0.0, 1.0)];
    let events = run(&corridor(), drivers, Rules::default(), 0.0, 60).0;
    assert_eq!((events[0].at_fault, events[0].other), (Some(1), Some(0)));
}

#[test]
fn of_two_cars_that_are_reversing_the_one_that_catches_the_other_is_at_fault() {
    let backs = |throttle| {
        Some(Driver::Pilot(Arc::new(crate::support::Holding(Command {
            throttle,
            reverse: true,
            ..Command::default()
        }))))
    };
    let events = run(&corridor(), vec![backs(0.1), backs(0.3), holding(0.0, 1.0)], Rules::default(), 0.0, 60).0;
    assert_eq!((events[0].kind, events[0].at_fault, events[0].other), (RearEnd, Some(1), Some(0)));
}

#[test]
fn only_the_car_at_fault_pays_the_unsporting_term_and_a_rear_end_costs_its_closing_speed_squared() {
    let (rams, swipes): (Moves, Moves) =
        (&[[9.0, -15.0, 2.0], [12.0, 5.0, 2.0]], &[[9.0, 0.0, -2.0], [11.0, 0.0, 3.0]]);
    let is_hit: [Moves; 2] =
        [&[[4.0, 15.0, -2.0], [5.0, 15.0, -2.0], [7.0, 15.0, 2.0]], &[[9.0, 0.0, 2.0], [12.0, 20.0, 2.0]]];
    for (stunts, unsporting, is_rear_end) in
        [([rams, HOLDS_LEFT], -1.0, true), ([swipes, HOLDS_LEFT], -1.0, false), (is_hit, 0.0, false)]
    {
        let events = stage(&corridor(), &stunts, Rules::default(), 150).0;
        let contact = events.iter().find(|event| event.other.is_some()).unwrap();
        let steps = ((60.0 * contact.time_s).round() as usize).div_ceil(6);
        let terms = stage(&corridor(), &stunts, Rules::default(), steps).1.infos[0].reward_terms;
        let rear_end = if is_rear_end { -12.96 * contact.closing_speed * contact.closing_speed } else { 0.0 };
        assert_eq!((terms.contact, terms.unsporting), (-1.0, unsporting));
        assert!((terms.rear_end - rear_end).abs() < 0.01 && contact.closing_speed > 0.5, "{terms:?}");
    }
}

#[test]
fn a_long_rub_is_one_contact_and_the_tallies_match_the_log() {
    let (events, trial) =
        stage(&corridor(), &[&[[9.0, 0.0, -2.0], [11.0, 0.0, 0.3]], HOLDS_LEFT], Rules::default(), 140);
    assert_eq!(events.len(), 1, "{events:?}");
    assert_eq!(
        trial.cars(0).iter().map(|car| [car.tally.contacts, car.tally.faults]).collect::<Vec<_>>(),
        [[1, 1], [1, 0]]
    );
}

#[test]
fn any_excursion_is_logged_and_one_on_the_inside_is_a_cut() {
    let kinds = |moves: Moves| {
        stage(&ring(80.0), &[moves], Rules::default(), 150).0.iter().map(|event| event.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds(&[[2.0, 0.0, 0.0], [4.0, 0.0, 8.0], [7.0, 0.0, 8.0], [9.0, 0.0, 0.0]]), [TrackLimits, CutCorner]);
    assert_eq!(kinds(&[[2.0, 0.0, 0.0], [4.0, 0.0, -7.5], [7.0, 0.0, -7.5], [9.0, 0.0, 0.0]]), [TrackLimits]);
    assert_eq!(kinds(&[[2.0, 0.0, 0.0], [4.0, 0.0, 5.5], [7.0, 0.0, 5.5], [9.0, 0.0, 0.0]]), []);
}

#[test]
fn a_penalty_costs_the_win_and_only_when_the_rules_have_one() {
    let cuts: Moves = &[[0.0, 0.0, 2.0], [4.0, 0.0, 8.0], [7.0, 0.0, 8.0], [9.0, 0.0, 2.0]];
    for (seconds, winner) in [(0.0, 1), (1.0, 1), (5.0, 0)] {
        let mut rules = Rules { laps: Some(1), wait_for_field: true, ..Rules::default() };
        rules.penalties.cut_corner = seconds;
        let (events, trial) = stage(&ring(80.0), &[&[[0.0, -30.0, -2.0]], cuts], rules, 400);
        let tallies: Vec<_> = trial.cars(0).iter().map(|car| car.tally).collect();
        assert_eq!((tallies[winner].position, tallies[1].penalty_s, events[1].penalty_s), (1, seconds, seconds));
        assert!((tallies[1 - winner].gap_s - (30.0 / SPEED - seconds).abs()).abs() < 0.1, "{tallies:?}");
    }
}

#[test]
fn sectors_are_thirds_of_the_lap_and_gaps_are_taken_at_their_lines() {
    let (track, rules) = (ring(80.0), Rules { laps: Some(2), wait_for_field: true, ..Rules::default() });
    let stunts: [Moves; 2] = [&[[0.0, -45.0, -2.0]], HOLDS_LEFT];
    let early = stage(&track, &stunts, rules.clone(), 200).1;
    let tally = early.cars(0)[0].tally;
    assert!(tally.sectors_s[0] > 0.0 && tally.sectors_s[1..] == [0.0; 2] && (tally.gap_s - 45.0 / SPEED).abs() < 0.1);

    let tally = stage(&track, &stunts, rules, 750).1.cars(0)[0].tally;
    assert!(tally.finished && (tally.sectors_s.iter().sum::<f32>() - tally.last_lap_s).abs() < 1e-3);
    assert!(tally.sectors_s.iter().all(|time| (time - track.length() as f32 / 3.0 / SPEED).abs() < 0.02));
}

#[test]
fn an_episode_that_waits_for_the_field_ends_with_the_last_finisher() {
    let stunts: [Moves; 2] = [&[[6.0, 30.0, -2.0]], HOLDS_LEFT];
    for (wait_for_field, is_over) in [(false, true), (true, false)] {
        let rules = Rules { laps: Some(1), wait_for_field, ..Rules::default() };
        let mut trial = stage(&ring(80.0), &stunts, rules, 325).1;
        assert_eq!((trial.cars(0)[0].tally.finished, trial.outcomes[0].terminated), (true, is_over));
        (0..20).for_each(|_| trial.step([0.0; 3]));
        assert!(trial.outcomes[0].terminated && trial.cars(0)[1].tally.finished);
    }
}
