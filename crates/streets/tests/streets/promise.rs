//! A brute-force check of everything that a map promises. It shares no geometry with the builder.

use std::collections::{BTreeMap, BTreeSet};

use hairpin_streets::plane::{Vector, contains, crosses, sides};
use hairpin_streets::*;

const HALF: f32 = LARGEST_VEHICLE[0] / 2.0;
/// Not a divisor of any step that the builder takes.
const STEP: f32 = 0.73;

pub fn corners(pose: &Pose) -> [Point; 4] {
    [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
        .map(|[ahead, left]| pose.moved(ahead * HALF, left * LARGEST_VEHICLE[1] / 2.0).point())
}

/// Whether no side of either convex polygon has all of the other outside it.
fn touch(first: &[Point; 4], second: &[Point; 4]) -> bool {
    let parts = |ours: &[Point; 4], theirs: &[Point; 4]| {
        sides(ours).any(|[from, to]| theirs.iter().all(|corner| to.minus(from).cross(corner.minus(from)) <= 0.0))
    };
    !parts(first, second) && !parts(second, first)
}

/// The largest vehicle at many places along a lane's sweep.
fn sweep(streets: &Streets, lane: &Lane) -> Vec<(f32, Pose)> {
    let margin = if matches!(lane.kind, LaneKind::Link { .. }) { -HALF } else { HALF };
    let places = (0..).map(|index| margin + index as f32 * STEP).take_while(|&s| s < lane.length - margin);
    let pose = |s: f32| match lane.kind {
        LaneKind::Link { from, .. } if s < 0.0 => streets[from].path.at(streets[from].length + s),
        LaneKind::Link { to, .. } if s > lane.length => streets[to].path.at(s - lane.length),
        _ => lane.path.at(s),
    };
    places.chain([lane.length - margin]).map(|s| (s, pose(s))).collect()
}

/// Whether the promise lets two vehicles overlap at these places.
fn may_overlap(streets: &Streets, (first, ours): (LaneId, f32), (second, theirs): (LaneId, f32)) -> bool {
    let within = |s: f32, [low, high]: [f32; 2]| low - 1e-3 <= s && s <= high + 1e-3;
    let listed = |it: &Conflict| it.other == second && within(ours, it.ours) && within(theirs, it.theirs);
    (first == second && (ours - theirs).abs() < 30.0)
        || streets[first].next.contains(&second)
        || streets[second].next.contains(&first)
        || streets[first].conflicts.iter().any(listed)
}

/// Every overlap that the promise forbids. Parked vehicles count too.
pub fn overlaps(streets: &Streets) -> BTreeSet<[Option<LaneId>; 2]> {
    let lanes = streets.lanes.iter().zip(0..);
    let moving = lanes
        .flat_map(|(lane, id)| sweep(streets, lane).into_iter().map(move |(s, pose)| (Some((LaneId(id), s)), pose)));
    let parked = streets.parkings.iter().flat_map(|parking| &parking.places).map(|&pose| (None, pose));
    let (mut cells, mut found) = (BTreeMap::<[i32; 2], Vec<(Option<(LaneId, f32)>, Pose)>>::new(), BTreeSet::new());
    for (place, pose) in moving.chain(parked) {
        let [column, row] = pose.point().map(|metres| (metres / 7.0).floor() as i32);
        for cell in (0..9).filter_map(|near| cells.get(&[column + near % 3 - 1, row + near / 3 - 1])) {
            for (other, rival) in cell.iter().filter(|(_, rival)| rival.point().distance(pose.point()) < 6.9) {
                if (rival.position[2] - pose.position[2]).abs() < HEADROOM
                    && !place.zip(*other).is_some_and(|(ours, theirs)| may_overlap(streets, ours, theirs))
                    && touch(&corners(&pose), &corners(rival))
                {
                    found.insert([place, *other].map(|place| place.map(|place| place.0)));
                }
            }
        }
        cells.entry([column, row]).or_default().push((place, pose));
    }
    found
}

pub fn check(streets: &Streets) {
    let name = &streets.name;
    let found = overlaps(streets);
    let first =
        found.first().map(|pair| pair.map(|lane| lane.map(|lane| (streets[lane].kind, streets[lane].path.at(0.0)))));
    assert!(found.is_empty(), "{name}: {} overlaps, such as {first:?}", found.len());
    for (road, id) in streets.roads.iter().zip((0..).map(RoadId)) {
        assert!(road.length >= SHORTEST_ROAD && road.from != road.to, "{name}: {road:?}");
        assert!(streets[road.to].incoming.contains(&id) && streets[road.from].outgoing.contains(&id));
        for &lane in &road.lanes {
            assert_eq!(streets[lane].length, road.length);
            assert_eq!(streets[lane].next.is_empty(), road.exits.is_empty(), "{name}: {road:?}");
        }
        for exit in &road.exits {
            assert!(
                Some(exit.to) != road.opposite
                    && streets[exit.to].entries.contains(&id)
                    && streets[exit.to].from == road.to
            );
        }
    }
    streets.lanes.iter().zip(0..).for_each(|(lane, id)| check_lane(streets, lane, LaneId(id)));
    check_buildings(streets);
}

fn check_lane(streets: &Streets, lane: &Lane, id: LaneId) {
    let (name, end) = (&streets.name, lane.path.at(lane.length));
    for start in lane.next.iter().map(|&next| streets[next].path.at(0.0)) {
        let is_joined = (0..3).all(|axis| (start.position[axis] - end.position[axis]).abs() < 0.02);
        assert!(is_joined && start.facing.distance(end.facing) < 0.01, "{name}: {end:?} jumps to {start:?}");
    }
    for s in lane.path.steps(STEP).filter(|s| s + 2.0 <= lane.length) {
        let [from, to] = [s, s + 2.0].map(|s| lane.path.at(s));
        let (chord, turn) = (to.point().minus(from.point()), from.facing.angle_to(to.facing).abs());
        assert!(turn * (TIGHTEST_TURN - 0.1) < chord.norm(), "{name}: {:?} is too tight at {from:?}", lane.kind);
        assert!(chord.unit().dot(from.facing) > 0.95, "{name}: {:?} slides at {from:?}", lane.kind);
    }
    for conflict in &lane.conflicts {
        let back =
            streets[conflict.other].conflicts.iter().find(|back| back.other == id).expect("conflicts are mutual");
        assert!(back.we_yield != conflict.we_yield && back.ours == conflict.theirs && back.kind == conflict.kind);
        if conflict.kind == Meeting::Diverge {
            check_following(lane, &streets[conflict.other]);
        }
    }
}

/// On links that diverge, a vehicle is safe for keeping 2 m behind another as if they were on one.
fn check_following(behind: &Lane, ahead: &Lane) {
    let metres = |most: f32| (0..=most as i32).map(|metres| metres as f32);
    for lead in metres(ahead.length) {
        let leader = corners(&ahead.path.at(lead));
        for s in metres((lead - LARGEST_VEHICLE[0] - 2.0).floor().min(behind.length)) {
            let is_level = (behind.path.at(s).position[2] - ahead.path.at(lead).position[2]).abs() < HEADROOM;
            assert!(!is_level || !touch(&corners(&behind.path.at(s)), &leader), "{:?} at {s} m", behind.kind);
        }
    }
}

fn check_buildings(streets: &Streets) {
    let poses = streets.lanes.iter().flat_map(|lane| lane.path.steps(3.0).map(|s| lane.path.at(s)));
    let parked = streets.parkings.iter().flat_map(|parking| parking.places.iter().copied());
    let bounds: Vec<_> = streets.buildings.iter().map(|it| plane::Bounds::of(it.outline.clone()).grown(2.0)).collect();
    for pose in poses.chain(parked).filter(|pose| pose.position[2] > -2.0) {
        let (across, here) =
            ([-1.0, 1.0].map(|side| pose.moved(0.0, side * 1.1).point()), plane::Bounds::around(pose.point(), 0.0));
        for (building, _) in streets.buildings.iter().zip(&bounds).filter(|(_, bounds)| bounds.meets(&here)) {
            let is_hit =
                contains(&building.outline, pose.point()) || sides(&building.outline).any(|wall| crosses(wall, across));
            assert!(!is_hit, "{}: a building stands on {pose:?}", streets.name);
        }
    }
    assert!(streets.buildings.iter().all(|building| plane::area(&building.outline) > 0.0));
}
