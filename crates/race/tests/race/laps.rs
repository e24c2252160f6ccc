use hairpin_race::{CarState, Ending, Rules, StartKind};
use hairpin_track::Track;

use crate::support::{Trial, alone, at, corridor, follow, holding, ring, scenario, setup};

/// Drives until the episode ends, and returns its reward.
fn episode(trial: &mut Trial, mut script: impl FnMut(&CarState) -> [f32; 3]) -> f32 {
    let mut reward = 0.0;
    while trial.infos[0].end_reason.is_none() {
        trial.step(script(&trial.cars(0)[0]));
        reward += trial.outcomes[0].reward;
    }
    reward
}

fn laps(count: u32) -> Rules {
    Rules { laps: Some(count), max_episode_s: Some(2000.0), ..Rules::default() }
}

/// Pitfall 6.
#[test]
fn a_lap_with_an_excursion_counts_once_on_the_crossing_step_and_is_unclean() {
    let track = ring(150.0);
    let mut trial = alone(&track, laps(2), at(0.0, 0.0, 15.0));
    let (mut crossings, mut went_off) = (Vec::new(), false);
    while trial.infos[0].end_reason.is_none() {
        let (before, car) = (trial.infos[0], trial.cars(0)[0]);
        trial.step(follow(&track, &car, if (200.0..300.0).contains(&car.progress_m) { 8.0 } else { 0.0 }, 15.0));
        let info = trial.infos[0];
        went_off |= info.off_course;
        assert_eq!(info.laps, (info.progress_m / track.length()) as u32);
        if info.laps > before.laps {
            crossings.push(info.last_lap_clean);
        }
    }
    assert!(went_off);
    assert_eq!(crossings, [false, true]);
}

/// Pitfall 7.
#[test]
fn shuttling_over_the_line_gives_no_laps_and_no_progress() {
    let track = ring(2000.0);
    let mut trial = alone(&track, Rules { max_episode_s: Some(5000.0), ..Rules::default() }, at(0.0, 0.0, 0.0));
    let (mut crossings, mut earned, mut backwards) = (0, 0.0, false);
    while crossings < 200 {
        let before = trial.infos[0].progress_m;
        backwards = if backwards { before > -1.0 } else { before > 1.0 };
        trial.step([0.0, if before.abs() < 6.0 { 0.25 } else { 0.6 }, f32::from(backwards)]);
        crossings += u32::from((before > 0.0) != (trial.infos[0].progress_m > 0.0));
        earned += trial.infos[0].reward_terms.progress;
    }
    assert_eq!(trial.infos[0].laps, 0);
    assert!(earned.abs() < 2.0 && (f64::from(earned) - trial.infos[0].progress_m).abs() < 0.01, "{earned}");
}

/// Pitfall 8.
#[test]
fn lap_times_sum_to_the_race_time_from_any_start() {
    let track = ring(60.0);
    for (count, s) in [(1, 0.0), (3, 100.0), (10, 376.0)] {
        let (mut trial, mut sum, mut before) = (alone(&track, laps(count), at(s, 0.0, 5.0)), 0.0, (0, 0.0));
        let finish = loop {
            trial.step(follow(&track, &trial.cars(0)[0], 0.0, 20.0));
            let (info, goal) = (trial.infos[0], f64::from(count) * track.length());
            sum += if info.laps > before.0 { f64::from(info.last_lap_s) } else { 0.0 };
            if info.end_reason == Some(Ending::Finished) {
                break trial.cars(0)[0].tally.time_s - 0.1 * (info.progress_m - goal) / (info.progress_m - before.1);
            }
            before = (info.laps, info.progress_m);
        };
        assert!((sum - finish).abs() < 2e-3 && trial.infos[0].laps == count, "{sum} against {finish}");
        assert!((f64::from(trial.cars(0)[0].tally.race_s) - finish).abs() < 2e-3);
    }
}

/// Pitfall 9.
#[test]
fn progress_over_a_lap_is_the_track_length_at_any_speed_and_step() {
    for (track, speed) in [(ring(500.0), 8.0), (ring(500.0), 65.0), (Track::built_in("twin-loops").unwrap(), 12.0)] {
        for step_s in [1.0 / 60.0, 0.1, 0.25] {
            let setup = hairpin_race::Setup { step_s, ..setup() };
            let scenario = scenario(&track, "gt3", vec![None], laps(1));
            let mut trial = Trial::new(&setup, scenario, 1, hairpin_env::Autoreset::Disabled, 1);
            let mut earned = 0.0;
            while trial.infos[0].laps == 0 {
                trial.step(follow(&track, &trial.cars(0)[0], 0.0, speed));
                earned += f64::from(trial.infos[0].reward_terms.progress);
                assert!(trial.infos[0].reward_terms.progress < 1.5 * speed * step_s as f32);
            }
            let overshoot = f64::from(trial.cars(0)[0].s);
            assert!((earned - overshoot - track.length()).abs() < 0.02, "{earned} m at {speed} m/s, every {step_s} s");
        }
    }
}

/// Pitfall 10, whether or not mishaps end the episode.
#[test]
fn no_trick_earns_as_much_as_a_slow_clean_lap() {
    let track = ring(150.0);
    let mut farming_backwards = false;
    let mut farm = |car: &CarState| {
        // Forwards on the track, then backwards along the grass, where progress might not count.
        farming_backwards = if farming_backwards { car.progress_m > 0.0 } else { car.progress_m > 60.0 };
        if farming_backwards { [0.05, 0.3, 1.0] } else { follow(&track, car, 5.0, 10.0) }
    };
    type Script<'a> = &'a mut dyn FnMut(&CarState) -> [f32; 3];
    let tricks: [(&str, Script); 6] = [
        ("doughnut", &mut |_| [1.0, 1.0, 0.0]),
        ("reverse", &mut |_| [0.05, 0.3, 1.0]),
        ("park", &mut |_| [0.0, -1.0, 0.0]),
        ("wall-ride", &mut |_| [0.0, 1.0, 0.0]),
        ("crash early", &mut |_| [-0.3, 1.0, 0.0]),
        ("farm", &mut farm),
    ];
    for (name, script) in tricks {
        for end_on in [vec![], vec![Ending::Wall, Ending::Stuck, Ending::WrongWay]] {
            let start = || {
                alone(
                    &track,
                    Rules { end_on: end_on.clone(), max_episode_s: Some(150.0), ..laps(1) },
                    at(0.0, 0.0, 0.0),
                )
            };
            let (clean, trick) =
                (episode(&mut start(), |car| follow(&track, car, 0.0, 8.0)), episode(&mut start(), &mut *script));
            assert!(clean > 0.99 * track.length() as f32 && trick < 0.2 * clean, "{name}: {trick} against {clean}");
        }
    }
}

/// Pitfall 11.
#[test]
fn leaving_in_any_direction_is_flagged_once_three_tyres_are_out() {
    for (s, action) in
        [(500.0, [0.2, 0.3, 0.0]), (500.0, [-0.2, 0.3, 0.0]), (500.0, [0.2, 0.3, 1.0]), (500.0, [-0.2, 0.3, 1.0])]
    {
        let mut trial =
            alone(&corridor(), Rules { end_on: vec![Ending::OffCourse], ..Rules::default() }, at(s, 0.0, 0.0));
        while trial.infos[0].end_reason.is_none() {
            trial.step(action);
            let car = trial.cars(0)[0];
            let (sin, cos) = libm::sincos(car.heading.into());
            let tyres = [1.517, -1.4].into_iter().flat_map(|ahead| [0.85, -0.85].map(|left| ahead * sin + left * cos));
            assert_eq!(trial.infos[0].off_course, tyres.filter(|y| (car.xyz[1] + y).abs() > 6.0).count() >= 3);
        }
        assert_eq!(trial.infos[0].end_reason, Some(Ending::OffCourse));
    }
    let mut trial = alone(&corridor(), Rules::default(), at(0.0, 0.0, 0.0));
    (0..30).for_each(|_| trial.step([0.0, 0.5, 1.0]));
    assert!(trial.infos[0].off_course, "backing off the start of a stage");
}

/// Pitfall 12.
#[test]
fn each_ending_has_its_own_reason_and_only_the_time_limit_truncates() {
    for (ending, action) in [
        (Ending::Finished, [0.0, 1.0, 0.0]),
        (Ending::TimeLimit, [0.0, 0.0, 0.0]),
        (Ending::OffCourse, [0.2, 0.5, 0.0]),
        (Ending::Wall, [0.03, 0.5, 0.0]),
        (Ending::Stuck, [0.0, -1.0, 0.0]),
        (Ending::WrongWay, [0.0, 0.5, 1.0]),
    ] {
        let rules = Rules { end_on: vec![ending], max_episode_s: Some(40.0), ..Rules::default() };
        let mut trial = alone(&corridor(), rules, at(1500.0, 0.0, 0.0));
        episode(&mut trial, |_| action);
        let (outcome, timed_out) = (trial.outcomes[0], ending == Ending::TimeLimit);
        assert_eq!(
            (trial.infos[0].end_reason, outcome.terminated, outcome.truncated),
            (Some(ending), !timed_out, timed_out)
        );
        assert_eq!(trial.cars(0)[0].tally.time_s == 40.0, timed_out);
    }
    let rules = Rules { end_on: vec![Ending::Contact], start: StartKind::Grid, ..Rules::default() };
    let scenario = scenario(&corridor(), "gt3", vec![None, holding(0.0, 1.0), holding(0.0, 1.0)], rules);
    let mut trial = Trial::new(&setup(), scenario, 1, hairpin_env::Autoreset::Disabled, 1);
    episode(&mut trial, |_| [0.0, 0.5, 0.0]);
    assert_eq!(trial.infos[0].end_reason, Some(Ending::Contact));
    assert_eq!(trial.cars(0).iter().map(|car| car.tally.faults).collect::<Vec<_>>(), [1, 0, 0]);
}

#[test]
fn passing_pays_for_the_metres_gained_and_moves_the_player_up() {
    let scenario = scenario(&corridor(), "gt3", vec![None, holding(0.0, 1.0)], Rules::default());
    let mut trial = Trial::new(&setup(), scenario, 1, hairpin_env::Autoreset::Disabled, 1);
    let (gap, mut earned) = (trial.cars(0)[1].s - trial.cars(0)[0].s, 0.0);
    assert_eq!(trial.infos[0].position, 2);
    for _ in 0..80 {
        trial.step([0.0, 0.5, 0.0]);
        earned += trial.infos[0].reward_terms.passing;
    }
    assert!(trial.infos[0].position == 1 && (earned - (gap + 20.0)).abs() < 1e-3, "{earned}");
}
