//! Generated towns.

use hairpin_streets::*;

use crate::promise;

/// How many roads a search along the exits, or against them, reaches from the first.
fn reached(streets: &Streets, onward: impl Fn(&Road) -> Vec<RoadId>) -> usize {
    let (mut seen, mut stack) = (std::collections::BTreeSet::new(), vec![RoadId(0)]);
    while let Some(road) = stack.pop() {
        if seen.insert(road) {
            stack.extend(onward(&streets[road]));
        }
    }
    seen.len()
}

#[test]
fn every_town_keeps_the_promise_and_has_one_of_everything() {
    for seed in 0..12 {
        let town = Streets::generated(seed, [Side::Right, Side::Left][seed as usize % 2]).unwrap();
        promise::check(&town);
        assert_eq!(reached(&town, |road| road.exits.iter().map(|exit| exit.to).collect()), town.roads.len());
        assert_eq!(reached(&town, |road| road.entries.clone()), town.roads.len());
        assert!(town.bounds().size().iter().all(|metres| (950.0..1400.0).contains(metres)), "{:?}", town.bounds());
        let has_road = |wanted: &dyn Fn(&Road) -> bool| town.roads.iter().any(wanted);
        let height = |road: &Road| town[road.lanes[0]].path.at(road.length / 2.0).position[2];
        let services = [Service::Ambulance, Service::Fire, Service::Police];
        let kinds = [AreaKind::Park, AreaKind::Plaza, AreaKind::CarPark];
        for (what, is_there) in [
            ("boulevard", has_road(&|road| road.lanes.len() == 3 && matches!(road.entry, Entry::Signal { .. }))),
            ("stop sign", has_road(&|road| road.entry == Entry::StopSign)),
            ("give-way sign", has_road(&|road| road.entry == Entry::GiveWay)),
            ("one-way street", has_road(&|road| road.opposite.is_none() && !road.is_roundabout)),
            ("roundabout", has_road(&|road| road.is_roundabout)),
            ("bridge", has_road(&|road| height(road) > 5.0)),
            ("cobbles", has_road(&|road| road.surface < 1.0)),
            ("straight", has_road(&|road| town[road.lanes[0]].path.is_straight())),
            ("bend", has_road(&|road| !road.is_roundabout && town[road.lanes[0]].path.sharpest() > 0.01)),
            ("crossings", town.crossings.len() > 20),
            ("buildings", town.buildings.len() > 500),
            ("shortcuts", town.shortcuts.len() >= 4),
            ("garage", town.parkings.iter().any(|parking| parking.is_garage)),
            ("parking", town.parkings.len() > town.roads.len() * 3 / 4),
            ("stations", services.iter().all(|&kind| town.stations.iter().any(|station| station.kind == kind))),
            ("areas", kinds.iter().all(|&kind| town.areas.iter().any(|area| area.kind == kind))),
        ] {
            assert!(is_there, "{} lacks its {what}", town.name);
        }
    }
}

#[test]
fn a_seed_fixes_its_town() {
    let [first, again, other] = [7, 7, 8].map(|seed| Streets::generated(seed, Side::Right).unwrap().fingerprint());
    assert!(first == again && first != other);
}

#[test]
fn a_fingerprint_changes_with_the_lights() {
    let town = Streets::generated(7, Side::Right).unwrap();
    let lit = town.junctions.iter().position(|junction| junction.signal.is_some()).unwrap();
    let (mut retimed, mut dark) = (town.clone(), town.clone());
    retimed.junctions[lit].signal.as_mut().unwrap().phases[0].green_s -= 1.0;
    dark.junctions[lit].signal = None;
    assert!(retimed.fingerprint() != town.fingerprint() && dark.fingerprint() != town.fingerprint());
}
