use hairpin_base::random::Stream;
use hairpin_vehicle::contact::Hull;

fn hull(position: [f32; 2], heading: f32, velocity: [f32; 2], mass: f32) -> Hull {
    let facing = [libm::cosf(heading), libm::sinf(heading)];
    Hull { position, facing, half_size: [2.5, 1.0], velocity, yaw_rate: 0.0, mass, inertia: 1.7 * mass }
}

fn energy(hull: &Hull) -> f32 {
    let [east, north] = hull.velocity;
    0.5 * (hull.mass * (east * east + north * north) + hull.inertia * hull.yaw_rate * hull.yaw_rate)
}

#[test]
fn collisions_keep_momentum_and_never_add_energy() {
    let (mut random, mut hits) = (Stream::new(0), 0);
    for _ in 0..5000 {
        let mut draw = |size: f64| random.uniform(-size, size) as f32;
        let mut any =
            |spread| hull([draw(spread), draw(spread)], draw(3.2), [draw(40.0), draw(40.0)], 1000.0 + draw(800.0));
        let before = [any(0.001), any(5.0)];
        let [mut a, mut b] = before;
        hits += u32::from(a.collide(&mut b).is_some());
        // Angular momentum is taken where the impulse acted, before the outlines were pushed apart.
        let momentum = |pair: [Hull; 2]| {
            let each = [0, 1].map(|i| {
                let ([x, y], [east, north]) = (before[i].position, pair[i].velocity.map(|part| part * pair[i].mass));
                [east, north, x * north - y * east + pair[i].inertia * pair[i].yaw_rate]
            });
            [0, 1, 2].map(|axis| each[0][axis] + each[1][axis])
        };
        assert!(momentum(before).iter().zip(momentum([a, b])).all(|(was, is)| (was - is).abs() < 0.5));
        assert!(energy(&a) + energy(&b) <= 1.00001 * (energy(&before[0]) + energy(&before[1])));
    }
    assert!(hits > 1000);
}

#[test]
fn a_square_rear_end_shares_speed_and_spins_nobody() {
    let (mut behind, mut ahead) =
        (hull([0.0, 0.0], 0.0, [30.0, 0.0], 1000.0), hull([4.9, 0.0], 0.0, [20.0, 0.0], 1000.0));
    let normal = behind.collide(&mut ahead).unwrap();
    // Equal masses meet at 25 m/s, and part at a fifth of their closing speed.
    assert_eq!((behind.velocity, ahead.velocity), ([24.0, 0.0], [26.0, 0.0]));
    assert_eq!((behind.yaw_rate, ahead.yaw_rate, normal), (0.0, 0.0, [1.0, 0.0]));
}

#[test]
fn a_centimetre_clear_is_no_contact() {
    for ([x, y], heading) in [([5.0, 0.0], 0.0), ([0.0, 2.0], 0.0), ([3.5, 0.0], std::f32::consts::FRAC_PI_2)] {
        let touches = |gap: f32| {
            let position = if y == 0.0 { [x + gap, y] } else { [x, y + gap] };
            hull([0.0; 2], 0.0, [0.0; 2], 1.0).collide(&mut hull(position, heading, [0.0; 2], 1.0)).is_some()
        };
        assert!(touches(-0.01) && !touches(0.01));
    }
}

#[test]
fn a_glancing_wall_scrubs_speed_and_turns_the_car_along_it() {
    let before = hull([0.0; 2], 0.3, [47.8, 14.8], 1300.0);
    let mut after = before;
    after.hit_wall([0.0, 1.0], 0.1);
    assert!(after.velocity[0] < before.velocity[0] && after.velocity[1] < before.velocity[1] && after.yaw_rate < 0.0);
    assert!(energy(&after) < energy(&before) && after.position == [0.0, -0.1]);
}
