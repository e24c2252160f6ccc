use hairpin_base::random::Stream;
use hairpin_env::{Autoreset, World};
use hairpin_line::RacingLine;
use hairpin_race::{Race, Rules, Setup, StartKind};
use hairpin_track::Track;
use hairpin_vehicle::Car;

use crate::support::{Trial, at, corridor, follow, holding, ring, scenario, setup};

fn sensing(feature: &str, track: &Track, rivals: usize, races: usize) -> Trial {
    let drivers = [vec![None], vec![holding(0.2, 0.0); rivals]].concat();
    let field = scenario(track, "gt3", drivers, Rules { start: StartKind::Random, ..Rules::default() });
    Trial::new(&Setup { observation: vec![feature.into()], ..setup() }, field, races, Autoreset::Disabled, 1)
}

fn assert_near(seen: &[f32], expected: impl IntoIterator<Item = f64>, tolerance: f64) {
    let expected: Vec<_> = expected.into_iter().collect();
    let near = seen.iter().zip(&expected).all(|(&seen, expected)| (f64::from(seen) - expected).abs() < tolerance);
    assert!(near && seen.len() == expected.len(), "{seen:?} against {expected:?}");
}

/// A point of the world, forward, left and up from a car.
fn seen_from(car: &hairpin_race::CarState, point: [f64; 3]) -> [f64; 3] {
    let ((sin, cos), [east, north, up]) = (libm::sincos(car.heading.into()), [0, 1, 2].map(|i| point[i] - car.xyz[i]));
    [east * cos + north * sin, north * cos - east * sin, up]
}

/// Pitfall 5.
#[test]
fn ranges_in_a_corridor_match_geometry_to_a_millimetre_at_any_pose() {
    let (mut trial, mut random) = (sensing("rays:count=19,range=40", &corridor(), 0, 40), Stream::new(0));
    trial.reset(0, at(1000.0, 0.0, 0.0));
    let (mut checked, mut facing_back) = (0, 0);
    for _ in 0..60 {
        let actions: Vec<_> =
            (0..40).flat_map(|race| [race as f32 / 20.0 - 1.0, random.uniform(0.0, 0.6) as f32, 0.0]).collect();
        trial.step_each(&actions);
        for (race, ranges) in trial.observations.chunks(19).enumerate() {
            let car = trial.cars(race)[0];
            let expected = (0..19).map(|ray| {
                let sin = libm::sin(f64::from(car.heading) + (f64::from(ray) - 9.0) * 10.0_f64.to_radians());
                if car.xyz[1].abs() > 6.0 { 0.0 } else { ((6.0 * sin.signum() - car.xyz[1]) / sin).min(40.0) / 40.0 }
            });
            assert_near(ranges, expected, 0.001 / 40.0);
            checked += u32::from(ranges[0] > 0.0);
            facing_back += u32::from(ranges[0] > 0.0 && car.heading.abs() > 1.0);
        }
    }
    assert!(checked > 1000 && facing_back > 10, "{checked}, {facing_back}");
}

#[test]
fn a_ray_ahead_meets_the_outside_of_a_bend() {
    let mut trial = sensing("rays:count=3", &ring(100.0), 0, 1);
    trial.reset(0, at(620.0, 0.0, 0.0));
    assert_near(&trial.observations, [0.06, (106.0_f64 * 106.0 - 1e4).sqrt() / 100.0, 0.06], 1e-4);
}

#[test]
fn course_points_and_the_road_lie_on_the_track() {
    let track = Track::built_in("falcon-ridge").unwrap();
    let (points, road) = (sensing("course_points:count=5", &track, 0, 50), sensing("road:count=4", &track, 0, 50));
    for race in 0..50 {
        let car = points.cars(race)[0];
        let speed = f64::from(libm::hypotf(car.velocity[0], car.velocity[1])).max(10.04);
        let across = |distance: f64| {
            let (s, station) = (f64::from(car.s) + distance, track.at(f64::from(car.s) + distance));
            [station.width_left, 0.0, -station.width_right].map(|offset| seen_from(&car, track.point(s, offset)))
        };
        let expected =
            (1..=5).flat_map(|step| across(speed * 1.2 * f64::from(step))).flatten().map(|part| part / 100.0);
        assert_near(&points.observations[45 * race..][..45], expected, 3e-4);
        let expected = (1..=4).flat_map(|step| {
            let distance = speed * 4.0 * libm::pow(f64::from(step) / 4.0, 1.5);
            let [left, _, right] = across(distance);
            [left[0], left[1], right[0], right[1]].map(|part| part / (distance + 5.02))
        });
        assert_near(&road.observations[16 * race..][..16], expected, 3e-3);
    }
}

#[test]
fn curvature_and_progress_are_right_all_round_a_ring_and_over_its_seam() {
    let (curvature, progress) = (sensing("curvature", &ring(100.0), 0, 64), sensing("progress", &ring(100.0), 0, 64));
    assert_near(&curvature.observations, [0.5; 64 * 10], 0.005);
    let angles = (0..64).map(|race| f64::from(progress.cars(race)[0].s) / 100.0);
    assert_near(&progress.observations, angles.flat_map(|angle| [libm::sin(angle), libm::cos(angle)]), 1e-3);
}

#[test]
fn the_cars_own_features_agree_with_its_state() {
    let track = ring(100.0);
    let mut trial = sensing("car", &track, 0, 1);
    (0..150).for_each(|_| trial.step(follow(&track, &trial.cars(0)[0], 2.0, 25.0)));
    let (car, layout) = (trial.cars(0)[0], trial.races.world.interface().observation_layout());
    let feature = |name: &str| &trial.observations[layout.iter().find(|part| part.0 == name).unwrap().1.clone()];
    let (speed, offset) = (f64::from(libm::hypotf(car.velocity[0], car.velocity[1])), f64::from(car.offset));
    let (sin, cos) = libm::sincos(car.sideslip.into());
    assert_near(feature("velocity"), [speed * cos / 50.0, speed * sin / 10.0, 0.0], 1e-4);
    assert_near(feature("yaw_rate"), [speed / (100.0 - offset)], 1e-3);
    assert_near(&feature("acceleration")[1..2], [speed * speed / (100.0 - offset) / 20.0], 5e-3);
    assert_near(feature("heading"), [-sin, cos], 5e-3);
    assert_near(feature("edges"), [(6.0 - offset) / 10.0, (6.0 + offset) / 10.0], 1e-4);
    assert_near(feature("slip_angle"), car.slip_angle.map(f64::from), 1e-4);
}

#[test]
fn rivals_come_nearest_first_and_empty_slots_are_zero() {
    let track = ring(300.0);
    let mut trial = sensing("rivals:ahead=4,behind=1,range=70", &track, 5, 1);
    trial.reset(0, at(track.length() - 30.0, 0.0, 20.0));
    (0..5).for_each(|_| trial.step([0.05, 1.0, 0.0]));
    let cars = trial.cars(0);
    for (slot, seen) in trial.observations.chunks(7).enumerate() {
        let (me, rival) = (&cars[0], &cars[5 - slot]);
        let [x, y, _] = seen_from(me, rival.xyz);
        let [u, v, _] = seen_from(me, [0, 1, 2].map(|i| me.xyz[i] + f64::from(rival.velocity[i] - me.velocity[i])));
        assert_near(&seen[..5], if slot < 3 { [1.0, x / 20.0, y / 20.0, u / 20.0, v / 20.0] } else { [0.0; 5] }, 1e-4);
    }
}

#[test]
fn a_neighbour_reads_the_same_in_a_corner_as_on_a_straight() {
    let seen = |track: &Track| {
        let mut trial = sensing("neighbours:ahead=2,behind=1,range=50", track, 1, 1);
        trial.reset(0, at(100.0, 1.0, 20.0));
        let (cars, width) = (trial.cars(0), Car::built_in("gt3").unwrap().width);
        let (gap, beside) = (cars[1].s - cars[0].s, (cars[1].offset - cars[0].offset) / width);
        let near = 1.0 - gap / 50.0;
        let close = near / (1.0 + gap * gap / (10.04 * 10.04));
        assert_near(&trial.observations[..4], [near, close, near * beside, close * beside].map(f64::from), 1e-3);
        assert_near(&trial.observations[4..], [0.0; 20], 1e-3);
        trial.observations
    };
    assert_near(&seen(&ring(60.0)), seen(&corridor()).into_iter().map(f64::from), 0.01);

    let mut trial = sensing("neighbours:ahead=1,behind=0,range=50", &corridor(), 1, 1);
    trial.reset(0, at(100.0, 0.0, 20.0));
    (0..10).for_each(|_| trial.step([0.0, 1.0, 0.0]));
    let closing = trial.cars(0)[0].velocity[0] - trial.cars(0)[1].velocity[0];
    assert!(closing > 1.0 && (trial.observations[4] - trial.observations[0] * closing / 5.0).abs() < 1e-3);
}

#[test]
fn the_racing_line_is_the_reference_lap_as_seen_from_the_car() {
    let track = Track::built_in("larkhill").unwrap();
    let line = RacingLine::reference(&track, &Car::built_in("gt3").unwrap()).unwrap();
    let (trial, stations) = (sensing("racing_line:count=1,seconds=1", &track, 0, 50), line.xy().len() as f64);
    for (race, seen) in trial.observations.chunks(9).enumerate() {
        let car = trial.cars(race)[0];
        let (s, speed) = (f64::from(car.s), f64::from(libm::hypotf(car.velocity[0], car.velocity[1])));
        let nearest = |s: f64| (s / track.length() * stations).round() as usize % stations as usize;
        let (reach, [x, y]) = (speed.max(10.04), line.xy()[nearest(s + speed.max(10.04))]);
        let expected = [
            (line.offset()[nearest(s)] - f64::from(car.offset)) / 2.0,
            ((line.speed_at(s) - speed) / 5.0).clamp(-2.0, 2.0),
            4.0 * seen_from(&car, [x, y, 0.0])[1] / (reach + 5.02),
            ((line.speed_at(s + reach) - speed) / 10.0).clamp(-3.0, 3.0),
        ];
        assert_near(&[0, 3, 6, 7].map(|index| seen[index]), expected, 0.2);
    }
}

#[test]
fn presets_have_their_sizes_and_bad_features_are_refused() {
    let size = |names: &[&str]| {
        let setup = Setup { observation: names.iter().map(|&name| name.into()).collect(), ..setup() };
        Race::new(&setup, scenario(&corridor(), "gt3", vec![None], Rules::default()))
            .map(|race| race.interface().observation_size())
    };
    assert_eq!([&["compact"], &["compact_race"], &["sophy"]].map(|names| size(names).unwrap()), [65, 101, 609]);
    assert_eq!(size(&["compact", "curvature:count=6"]).unwrap(), 61);
    for (name, expected) in
        [("ray", "did you mean `rays`"), ("rays:cuont=3", "did you mean `count`"), ("road:count=0", "`count` must be")]
    {
        let error = size(&[name]).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
