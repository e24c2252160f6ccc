//! Buildings, moved back off the streets, and open areas with shortcuts across them.

use crate::cells::Boxes;
use crate::model::{Area, Building, HEADROOM, JunctionId, LaneKind, Shortcut, Streets};
use crate::path::Path;
use crate::plane::{Bounds, Point, Vector, area, contains, crosses, flat, gap, nearest_on, sides};
use crate::sketch::Sketch;

const SHORTCUT_WIDTH: f32 = 5.0;
const LONGEST_SHORTCUT: f32 = 600.0;
/// A wall is moved back by this much at a time, and at most so many times.
const SETBACK_M: f32 = 0.4;
const MOST_SETBACKS: usize = 14;
/// The most corners that a building may have, once those that hardly show are gone.
const MOST_CORNERS: usize = 400;

pub fn add(streets: &mut Streets, sketch: &Sketch) {
    if !sketch.buildings.is_empty() {
        let paving = paving(streets);
        streets.buildings = sketch.buildings.iter().filter_map(|building| fitted(building, &paving)).collect();
    }
    let (all, lost) = (sketch.buildings.len(), sketch.buildings.len() - streets.buildings.len());
    if lost > 0 {
        streets
            .warnings
            .push(format!("{lost} of {all} buildings were dropped: they stand on a street, or have no shape"));
    }
    streets.areas = sketch.areas.iter().filter(|area| area.outline.len() >= 3).cloned().collect();
    streets.index_scenery();
    let centres = streets.junctions.iter().map(|junction| Bounds::around(flat(junction.centre), 0.0));
    let junctions = Boxes::new(100.0, centres.zip((0..).map(JunctionId)));
    for index in 0..streets.areas.len() {
        add_shortcuts(streets, &streets.areas[index].clone(), &junctions);
    }
    streets.index_scenery();
}

/// Every lane and junction's kerb above ground as segments, each with the distance that buildings must keep from it.
fn paving(streets: &Streets) -> Boxes<([Point; 2], f32)> {
    let mut strips = Vec::new();
    for lane in &streets.lanes {
        let road = match lane.kind {
            LaneKind::Road { road, .. } => Some(road),
            LaneKind::Link { from, .. } => streets.road_of(from),
        };
        let reach = road.map_or(0.0, |road| streets[road].lane_width / 2.0 + streets[road].pavement.max(0.6) + 0.1);
        let poses: Vec<_> =
            lane.path.steps(if lane.path.is_straight() { 12.0 } else { 2.0 }).map(|s| lane.path.at(s)).collect();
        for pair in poses.windows(2).filter(|pair| pair[0].position[2].max(pair[1].position[2]) > -HEADROOM) {
            let segment = [pair[0].point(), pair[1].point()];
            strips.push((Bounds::of(segment).grown(reach), (segment, reach)));
        }
    }
    let junctions = streets.junctions.iter().filter(|junction| junction.centre[2] > -HEADROOM);
    let kerbs = junctions.flat_map(|junction| sides(&junction.outline));
    Boxes::new(20.0, strips.into_iter().chain(kerbs.map(|kerb| (Bounds::of(kerb).grown(0.6), (kerb, 0.6)))))
}

/// The building with any walls that stand on a street moved back, unless too little of it would be left.
fn fitted(building: &Building, paving: &Boxes<([Point; 2], f32)>) -> Option<Building> {
    let mut outline = simplified(&building.outline);
    let drawn = area(&outline);
    if drawn < 0.0 {
        outline.reverse();
    }
    for _ in 0..=MOST_SETBACKS {
        if !(3..=MOST_CORNERS).contains(&outline.len()) || area(&outline) < (0.3 * drawn.abs()).max(4.0) {
            return None;
        }
        let mut pushes = vec![[0.0; 2]; outline.len()];
        for (index, wall) in sides(&outline).enumerate() {
            paving.each(Bounds::of(wall), |(strip, reach)| {
                if gap(wall, strip) < reach {
                    let middle = strip[0].towards(strip[1], 0.5);
                    let touch = nearest_on(wall, middle);
                    let share = touch.distance(wall[0]) / wall[0].distance(wall[1]).max(0.01);
                    let push = wall[1].minus(wall[0]).unit().left();
                    for (corner, weight) in [(index, 1.01 - share), ((index + 1) % outline.len(), share + 0.01)] {
                        pushes[corner] = pushes[corner].plus(push.times(weight));
                    }
                }
            });
        }
        if pushes.iter().all(|&push| push == [0.0; 2]) {
            let is_over_street = paving.any(Bounds::of(outline.clone()), |(strip, _)| contains(&outline, strip[0]));
            return (!is_over_street && is_simple(&outline)).then_some(Building { outline, height: building.height });
        }
        let moved =
            |(corner, push): (&Point, Point)| corner.plus(push.unit().times(SETBACK_M * (2.0 * push.norm()).min(1.0)));
        outline = simplified(&outline.iter().zip(pushes).map(moved).collect::<Vec<_>>());
    }
    None
}

/// An outline without the corners that lie almost on the line between their neighbours.
fn simplified(outline: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for (index, &corner) in outline.iter().enumerate() {
        let before = *kept.last().unwrap_or(&outline[outline.len() - 1]);
        let after = *outline.get(index + 1).or(kept.first()).unwrap_or(&corner);
        if nearest_on([before, after], corner).distance(corner) > 0.6 {
            kept.push(corner);
        }
    }
    kept
}

fn is_simple(outline: &[Point]) -> bool {
    let walls: Vec<_> = sides(outline).collect();
    (2..walls.len())
        .all(|last| walls[usize::from(last == walls.len() - 1)..last - 1].iter().all(|&it| !crosses(it, walls[last])))
}

/// Up to two straight shortcuts between junctions beside an area: those that run furthest over it.
fn add_shortcuts(streets: &mut Streets, area: &Area, junctions: &Boxes<JunctionId>) {
    const BESIDE: f32 = 30.0;
    let mut near = Vec::new();
    junctions.each(Bounds::of(area.outline.clone()).grown(BESIDE), |id| {
        let (centre, junction) = (flat(streets[id].centre), &streets[id]);
        let is_beside = || sides(&area.outline).any(|side| nearest_on(side, centre).distance(centre) < BESIDE);
        if near.len() < 24 && junction.centre[2].abs() < 0.3 && !junction.links.is_empty() && is_beside() {
            near.push(id);
        }
    });
    let pairs = near.iter().enumerate().flat_map(|(index, &to)| near[..index].iter().map(move |&from| [from, to]));
    let pairs =
        pairs.filter(|&[from, to]| flat(streets[from].centre).distance(flat(streets[to].centre)) < LONGEST_SHORTCUT);
    let mut found: Vec<(f32, Shortcut)> = pairs.filter_map(|ends| shortcut(streets, area, ends)).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let first = streets.shortcuts.len();
    for (_, shortcut) in found {
        let (older, own) = streets.shortcuts.split_at(first);
        let shared = |other: &Shortcut| other.ends.iter().filter(|end| shortcut.ends.contains(end)).count();
        if own.len() < 2 && own.iter().all(|other| shared(other) == 0) && older.iter().all(|other| shared(other) < 2) {
            streets.shortcuts.push(shortcut);
        }
    }
}

/// The straight way between two junctions, with the metres of it that are on the area and off the streets, if those
/// are most of it and nothing is in the way.
fn shortcut(streets: &Streets, area: &Area, ends: [JunctionId; 2]) -> Option<(f32, Shortcut)> {
    let line = ends.map(|end| flat(streets[end].centre));
    let path = Path::through(&ends.map(|end| streets[end].centre));
    let (length, mut open, mut is_clear) = (path.length(), 0.0, true);
    streets.walls_near(line[0].towards(line[1], 0.5), length / 2.0 + SHORTCUT_WIDTH, |wall| {
        is_clear &= gap(wall, line) > SHORTCUT_WIDTH / 2.0 + 0.5;
    });
    for point in path.steps(4.0).map(|s| path.at(s).point()).take(if is_clear { usize::MAX } else { 0 }) {
        let mut is_on_street = false;
        streets.lanes_near(point, 5.0, |spot| {
            let height = streets[spot.lane].path.at(spot.s).position[2].abs();
            is_on_street |= height < HEADROOM;
            is_clear &= !(0.5..HEADROOM).contains(&height);
        });
        open += if !is_on_street && contains(&area.outline, point) { 4.0 } else { 0.0 };
    }
    (is_clear && open > (0.5 * length).max(24.0)).then_some((open, Shortcut { ends, path, width: SHORTCUT_WIDTH }))
}
