//! What training asks of a race: drills, going back, and progress against the reference.

use hairpin_env::Autoreset;
use hairpin_line::RacingLine;
use hairpin_race::{Race, Rewind, Rules, StartKind};
use hairpin_track::{SegmentKind, Track};
use hairpin_vehicle::Car;

use crate::support::{Trial, alone, at, follow, holding, ring, scenario, setup};

fn drill(track: &Track, start: StartKind, corners: &[usize]) -> Trial {
    let rules = Rules { start, corners: corners.to_vec(), ..Rules::default() };
    Trial::new(&setup(), scenario(track, "gt3", vec![None, holding(0.2, 0.0)], rules), 40, Autoreset::Disabled, 1)
}

#[test]
fn a_corner_drill_starts_thirty_lengths_before_each_chosen_turn() {
    let track = Track::built_in("larkhill").unwrap();
    let start_of = |name: &str| track.segments().iter().find(|segment| segment.name == name).unwrap().start;
    let (trial, mut seen) = (drill(&track, StartKind::Corner, &[3, 5]), [0; 2]);
    for cars in (0..40).map(|race| trial.cars(race)) {
        let is_before = |name| (start_of(name) - 30.0 * 5.02 - f64::from(cars[1].s)).abs() < 0.5;
        seen[["Turn 3", "Turn 5"].into_iter().position(is_before).unwrap()] += 1;
        assert!((cars[1].s - cars[0].s - 2.2 * 5.02).abs() < 0.1);
    }
    assert!(seen.iter().all(|&count| count > 10), "{seen:?}");
}

#[test]
fn a_straight_drill_starts_with_a_long_run_ahead_and_a_standing_start_anywhere_at_rest() {
    let track = Track::built_in("vellano").unwrap();
    let kind_at = |s: f64| track.segments().iter().find(|segment| s % track.length() < segment.end).unwrap().kind;
    let (straight, standing) = (drill(&track, StartKind::Straight, &[]), drill(&track, StartKind::Standing, &[]));
    for leader in (0..40).map(|race| straight.cars(race)[1]) {
        let mut ahead = (0..400).map(|metres| kind_at(f64::from(leader.s) + f64::from(metres)));
        assert!(ahead.all(|kind| matches!(kind, SegmentKind::Straight | SegmentKind::Kink)), "{}", leader.s);
        assert!(libm::hypotf(leader.velocity[0], leader.velocity[1]) > 10.0);
    }
    let cars: Vec<_> = (0..40).map(|race| standing.cars(race)[0]).collect();
    assert!(cars.iter().all(|car| car.velocity == [0.0; 3]));
    assert!(cars.iter().any(|car| car.s < 1000.0) && cars.iter().any(|car| car.s > 3000.0));
}

#[test]
fn a_drill_that_the_track_cannot_give_is_refused() {
    let refusal = |start, corners: &[usize]| {
        let rules = Rules { start, corners: corners.to_vec(), ..Rules::default() };
        Race::new(&setup(), scenario(&ring(80.0), "gt3", vec![None], rules)).map(drop).unwrap_err().to_string()
    };
    assert!(refusal(StartKind::Straight, &[]).contains("no straight"));
    assert!(refusal(StartKind::Corner, &[9]).contains("names turn 9"));
    assert!(refusal(StartKind::Grid, &[1]).contains("`start` to be `corner`"));
}

#[test]
fn a_race_that_goes_back_replays_bit_for_bit_and_its_neighbours_do_not_notice() {
    let track = Track::built_in("larkhill").unwrap();
    let (mut trial, mut untouched) = (drill(&track, StartKind::Random, &[]), drill(&track, StartKind::Random, &[]));
    let (mut rewind, mut history) = (Rewind::new(&trial.races), Vec::new());
    let motion = |trial: &Trial, race| trial.cars(race).iter().map(|car| (car.xyz, car.tally)).collect::<Vec<_>>();
    for step in 0..100 {
        if step == 70 {
            rewind.go_back(&mut trial.races, 11);
        }
        [&mut trial, &mut untouched].into_iter().for_each(|trial| trial.step([0.02, 0.5, 0.0]));
        rewind.follow(&trial.races);
        history.push(motion(&trial, 11));
    }
    // Snapshots are taken every 20 steps, and the one before last was after step 40.
    assert_eq!(history[70..], history[40..70]);
    assert!([10, 12].into_iter().all(|race| motion(&trial, race) == motion(&untouched, race)));
}

#[test]
fn relative_progress_pays_for_the_reference_laps_time_and_a_lap_is_worth_its_length() {
    let track = Track::built_in("larkhill").unwrap();
    let line = RacingLine::reference(&track, &Car::built_in("gt3").unwrap()).unwrap();
    let (mut trial, mut sum) = (alone(&track, Rules::default(), at(500.0, 0.0, 12.0)), 0.0);
    let mut weights = Vec::new();
    while trial.infos[0].laps == 0 {
        trial.step(follow(&track, &trial.cars(0)[0], 0.0, 12.0));
        let relative = Race::relative_progress(&trial.races, 0);
        weights.push((line.speed_at(trial.cars(0)[0].s.into()), relative / trial.infos[0].reward_terms.progress));
        sum += f64::from(relative);
    }
    assert!((sum - track.length()).abs() < 2.0, "{sum}");
    let (fastest, weight) = weights.into_iter().max_by(|first, second| first.0.total_cmp(&second.0)).unwrap();
    assert!((f64::from(weight) * fastest / (track.length() / line.lap_time()) - 1.0).abs() < 0.02);
}
