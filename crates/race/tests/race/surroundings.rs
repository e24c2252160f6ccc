use hairpin_env::Autoreset;
use hairpin_race::{Rules, Start, StartKind};
use hairpin_track::{Points, Track};
use hairpin_vehicle::{Car, GRAVITY};

use crate::support::{Trial, alone, at, corridor, follow, holding, ring, scenario, setup, through};

fn speed(trial: &Trial, seat: usize) -> f32 {
    trial.cars(0)[seat].velocity.iter().map(|part| part * part).sum::<f32>().sqrt()
}

/// Pitfall 4.
#[test]
fn a_centimetre_clear_of_the_wall_is_no_contact() {
    let station = corridor().at(500.0);
    let flush = station.width_left + station.verge_left.wall - f64::from(Car::built_in("gt3").unwrap().width) / 2.0;
    for (gap, touches) in [(0.01, false), (-0.01, true)] {
        let mut trial = alone(&corridor(), Rules::default(), at(500.0, flush - gap, 5.0));
        trial.step([0.0; 3]);
        assert_eq!(trial.infos[0].wall_contact, touches);
    }
}

/// Pitfall 4.
#[test]
fn no_speed_tunnels_through_a_wall() {
    let track = ring(25.0);
    let mut trial = alone(&track, Rules::default(), at(0.0, 0.0, 150.0));
    let (wall, mut touched) = (6.0 + track.at(0.0).verge_right.wall, false);
    for _ in 0..100 {
        trial.step([0.0, 1.0, 0.0]);
        let [x, y, _] = trial.cars(0)[0].xyz;
        touched |= trial.infos[0].wall_contact;
        assert!(libm::hypot(x, y) < 25.0 + wall, "{} m from the middle", libm::hypot(x, y));
    }
    assert!(touched && speed(&trial, 0) < 60.0);
}

#[test]
fn the_place_agrees_with_the_track_itself() {
    let track = Track::built_in("falcon-ridge").unwrap();
    let mut trial = alone(&track, Rules::default(), at(0.0, 0.0, 12.0));
    for step in 0..3000 {
        trial.step(follow(&track, &trial.cars(0)[0], 3.0 * libm::sin(f64::from(step) / 30.0), 12.0));
        let car = trial.cars(0)[0];
        let point = track.point(car.s.into(), car.offset.into());
        assert!((0..3).all(|axis| (point[axis] - car.xyz[axis]).abs() < 0.01), "{point:?} against {:?}", car.xyz);
    }
}

#[test]
fn run_off_has_less_grip_than_the_track() {
    let slowed = |offset| {
        let mut trial = alone(&corridor(), Rules::default(), at(500.0, offset, 30.0));
        (0..10).for_each(|_| trial.step([0.0, -1.0, 0.0]));
        30.0 - speed(&trial, 0)
    };
    assert!((0.5..0.75).contains(&(slowed(9.0) / slowed(0.0))));
}

/// At v² = g r tan θ the banking alone turns the car, and the load is m g / cos θ.
#[test]
fn at_a_banked_turns_neutral_speed_the_tyres_carry_no_side_force() {
    let (radius, banking) = (200.0, 0.35);
    let mut points = Points::default();
    points.xy = ring(radius).stations().iter().map(|at| [at.x, at.y]).collect();
    points.banking = Some(vec![-banking; points.xy.len()]);
    let track = Track::from_points("bowl", points).unwrap();
    let neutral = (f64::from(GRAVITY) * radius * libm::tan(banking)).sqrt();
    let mut trial = alone(&track, Rules::default(), at(0.0, 0.0, neutral));
    (0..200).for_each(|_| trial.step(follow(&track, &trial.cars(0)[0], 0.0, neutral as f32 + 0.2)));
    let (car, gt3) = (trial.cars(0)[0], Car::built_in("gt3").unwrap());
    let load =
        gt3.mass * GRAVITY / libm::cos(banking) as f32 + gt3.downforce_factor() * speed(&trial, 0) * speed(&trial, 0);
    assert!((car.tyre_load.iter().sum::<f32>() / load - 1.0).abs() < 0.005);
    assert!(car.slip_angle.iter().all(|slip| slip.abs() < 5e-4), "{:?}", car.slip_angle);
}

#[test]
fn cars_on_the_two_roads_of_a_crossover_pass_through_each_other() {
    let angles = (0..800).map(|step| f64::from(step) * std::f64::consts::TAU / 800.0);
    let eight = through(angles.map(|angle| [200.0 * libm::sin(angle), 100.0 * libm::sin(2.0 * angle)]), true);
    let field = scenario(&eight, "gt3", vec![None, holding(0.0, 1.0)], Rules::default());
    let mut trial = Trial::new(&setup(), field, 1, Autoreset::Disabled, 1);
    let (parked, mut nearest) = (trial.cars(0)[1], f64::MAX);
    while trial.infos[0].progress_m < 0.7 * eight.length() {
        let car = trial.cars(0)[0];
        trial.step(follow(&eight, &car, if car.progress_m < 30.0 { -3.0 } else { 0.0 }, 10.0));
        nearest = nearest.min(libm::hypot(car.xyz[0] - parked.xyz[0], car.xyz[1] - parked.xyz[1]));
    }
    assert!(nearest < 1.0 && trial.cars(0)[0].tally.contacts == 0, "{nearest} m");
}

#[test]
fn a_car_in_a_wake_meets_less_drag() {
    let coast = |lateral: f64| {
        let rules = Rules { start: StartKind::Random, ..Rules::default() };
        let mut trial = Trial::new(
            &setup(),
            scenario(&corridor(), "gt3", vec![None, holding(0.0, 0.0)], rules),
            1,
            Autoreset::Disabled,
            1,
        );
        let leader = f64::from(trial.cars(0)[1].offset);
        trial.reset(0, at(100.0, leader - lateral * leader.signum(), 70.0));
        (0..10).for_each(|_| trial.step([0.0; 3]));
        speed(&trial, 0) - speed(&trial, 1)
    };
    assert!(coast(0.0) > 0.3 && coast(4.0).abs() < 1e-3, "{} and {}", coast(0.0), coast(4.0));
}

#[test]
fn no_start_overlaps_cars_or_leaves_the_track() {
    for (name, car) in
        [("harbour-street", "gt3"), ("thistle-kart", "kart"), ("atrium", "f1tenth"), ("raven-pass", "rally")]
    {
        for start in [StartKind::Grid, StartKind::Random] {
            let drivers = [vec![None], vec![holding(0.0, 0.0); 19]].concat();
            let field = scenario(&Track::built_in(name).unwrap(), car, drivers, Rules { start, ..Rules::default() });
            let mut trial =
                Trial::new(&hairpin_race::Setup { step_s: 1.0 / 60.0, ..setup() }, field, 500, Autoreset::Disabled, 1);
            trial.reset(1, Start::default());
            trial.step([0.0; 3]);
            assert!(
                (0..500).flat_map(|race| trial.cars(race)).all(|car| !car.car_contact && !car.off_course),
                "{name}"
            );
        }
    }
}
