use hairpin_city::{City, CityInfo, Driver, Mission, MoverKind, Personality};
use hairpin_env::Ending;
use hairpin_streets::plane::Vector;
use serde_json::{Value, json};

use crate::rig::{GRID, Plan, TOWN, count, facing, point, police, scripted, seat};

fn hunt(settings: Value, units: usize) -> Plan {
    Plan::new(&TOWN, Mission::Flee, [vec![scripted(Personality::ACTIVE)], vec![police(settings); units]].concat())
}

fn caught(infos: &[CityInfo]) -> usize {
    count(infos, |info| info.end_reason == Some(Ending::Caught))
}

#[test]
fn police_catch_more_as_a_faction_than_each_alone() {
    let [together, alone] = [1, 0].map(|messages| caught(&hunt(json!({ "messages": messages }), 4).run(96, |_, _| ())));
    assert!(together >= alone + 10, "{together} and {alone}");
}

#[test]
fn a_fugitive_who_stops_is_caught_and_pays_for_it_once() {
    let mut rig = Plan::new(&GRID, Mission::Flee, vec![seat(Driver::Agent), police(json!({}))])
        .empty()
        .along_the_grid()
        .begin(1, 0);
    let mut goals = 0.0;
    for _ in 0..190 {
        rig.drive(0.0, -1.0);
        goals += rig.infos[0].reward_terms.goal;
    }
    assert_eq!((rig.infos[0].end_reason, goals), (Some(Ending::Caught), -1.0));
    assert!(point(&rig.movers(0)[0]).distance(point(&rig.movers(0)[1])) < 8.0);
}

#[test]
fn the_wanted_level_rises_in_sight_and_falls_to_an_escape_out_of_it() {
    let levels = |speed: f32, escalation: bool| {
        let seats =
            vec![scripted(Personality::ACTIVE), scripted(Personality { speed, ram: 0.0, ..Personality::ACTIVE })];
        let plan =
            Plan::new(&TOWN, Mission::Flee, seats).empty().with(|plan| plan.rules.abilities.escalation = escalation);
        plan.run(8, |_, _| ())
    };
    assert!(levels(3.0, true).iter().all(|info| (info.end_reason, info.wanted) == (Some(Ending::Escaped), 0)));
    assert!(count(&levels(26.0, true), |info| info.wanted == 5) >= 5);
    assert!([3.0, 26.0].into_iter().flat_map(|speed| levels(speed, false)).all(|info| info.wanted == 2));
}

#[test]
fn more_units_answer_at_a_higher_level() {
    let sirens = |wanted| {
        let mut rig = hunt(json!({}), 6).empty().with(|plan| plan.rules.wanted = wanted).begin(16, 0);
        (0..20).for_each(|_| rig.drive(0.0, 0.0));
        (0..16).flat_map(|index| rig.movers(index)).filter(|car| car.siren).count()
    };
    assert!(sirens(5) > sirens(1) + 16 * 2);
}

#[test]
fn police_come_out_of_side_streets_and_stand_across_the_fugitives_way() {
    let blocks = |level: u32| {
        let mut blocked = [false; 32];
        hunt(json!({ "roadblock_level": level }), 5).empty().with(|plan| plan.rules.wanted = 5).run(
            32,
            |index, scene| {
                let movers: Vec<_> = scene.movers().collect();
                blocked[index] |= movers.iter().filter(|car| car.kind == MoverKind::Police).any(|unit| {
                    let (away, way) = (point(unit).minus(point(&movers[0])), facing(&movers[0]));
                    let is_ahead = (30.0..100.0).contains(&away.dot(way)) && way.cross(away).abs() < 6.0;
                    is_ahead
                        && movers[0].velocity.norm() > 12.0
                        && unit.velocity.norm() < 0.05
                        && facing(unit).dot(way).abs() < 0.5
                });
            },
        );
        blocked.iter().filter(|&&is| is).count()
    };
    let (with, without) = (blocks(2), blocks(9));
    assert!(with >= 4 && without == 0, "{with} and {without}");
}

#[test]
fn close_behind_a_unit_mirrors_the_fugitives_swerves() {
    // How alike the two cars' sideways speeds are, while the fugitive weaves along a straight street.
    let likeness = |mirror_m: f32| {
        let seats = vec![seat(Driver::Agent), police(json!({ "mirror_m": mirror_m }))];
        let mut rig = Plan::new(&GRID, Mission::Flee, seats)
            .empty()
            .along_the_grid()
            .with(|plan| plan.rules.abilities.escalation = false)
            .begin(1, 0);
        let (lane, mut sums, mut has_said) = (rig.movers(0)[0].xyz[1], [0.0; 3], false);
        for step in 0..350 {
            let cars = rig.movers(0);
            let wanted = lane + 1.6 + 1.6 * libm::sinf(step as f32 * 0.2);
            let steer = 0.05 * (wanted - cars[0].xyz[1]) - 0.03 * cars[0].velocity[1];
            rig.step(&[[steer, (12.0 - cars[0].velocity[0]).clamp(-1.0, 1.0), 0.0, 0.0]]);
            has_said |= City::thoughts(&rig.cities, 0).any(|entry| entry.text.contains("tail"));
            let [theirs, ours] = [0, 1].map(|car| if step > 150 { cars[car].velocity[1] } else { 0.0 });
            sums = [sums[0] + (theirs - ours) * (theirs - ours), sums[1] + theirs * theirs, 0.0];
        }
        assert_eq!(has_said, mirror_m > 0.0);
        1.0 - sums[0] / sums[1]
    };
    let (with, without) = (likeness(14.0), likeness(0.0));
    assert!(with > 0.8 && without < 0.4, "{with} and {without}");
}

#[test]
fn a_fugitive_who_wrecks_its_car_is_caught() {
    let wrecks = |damage| {
        let seats = vec![seat(Driver::Agent), scripted(Personality { speed: 3.0, ..Personality::ACTIVE })];
        let plan = Plan::new(&TOWN, Mission::Flee, seats).empty().with(|plan| {
            (plan.rules.abilities.damage, plan.rules.abilities.escalation) = (damage, false);
            plan.rules.end_on.clear();
        });
        // Flat out and straight on, into whichever building comes first.
        let mut rig = plan.begin(16, 0);
        (0..250).for_each(|_| rig.drive(0.0, 1.0));
        let is_far_from_police = |index| point(&rig.movers(index)[0]).distance(point(&rig.movers(index)[1])) > 20.0;
        (0..16)
            .filter(|&index| rig.infos[index].end_reason == Some(Ending::Caught) && is_far_from_police(index))
            .count()
    };
    assert!(wrecks(true) >= 2);
    assert_eq!(wrecks(false), 0);
}
