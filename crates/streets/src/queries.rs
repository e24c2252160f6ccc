//! What is near a point, found without allocating.

use serde::{Deserialize, Serialize};

use crate::cells::{Boxes, Cells, Frame};
use crate::model::{AreaKind, HEADROOM, JunctionId, Lane, LaneId, LaneKind, RoadId, Streets};
use crate::path::Pose;
use crate::plane::{Bounds, Point, Vector, contains, crosses, flat, nearest_on, sides};

/// The greatest radius that [`Streets::lanes_near`] serves.
const LANE_REACH: f32 = 10.0;
const GRASS_GRIP: f32 = 0.6;

/// A place on or beside a lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub lane: LaneId,
    pub s: f32,
    /// Metres to the left of the lane's path.
    pub offset: f32,
}

/// What is underfoot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    pub kind: Footing,
    pub height: f32,
    /// 1 is good tarmac.
    pub grip: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footing {
    Carriageway,
    Pavement,
    /// Areas, shortcuts and verges.
    Open,
}

/// A lane that comes within reach of a cell.
#[derive(Clone, Copy, Debug)]
struct Passing {
    lane: LaneId,
    /// The span of `s` within reach.
    span: [f32; 2],
    /// A strip that holds that part: a line's unit normal, and the least and greatest offsets from the cell's centre.
    normal: Point,
    offsets: [f32; 2],
    /// Whether it turns so far that a point may be abreast of it twice.
    winds: bool,
}

#[derive(Clone, Debug)]
pub struct Indexes {
    pub bounds: Bounds,
    lanes: Cells<Passing>,
    roads: Boxes<RoadId>,
    junctions: Boxes<JunctionId>,
    walls: Boxes<[Point; 2]>,
    paved_areas: Boxes<u32>,
    shortcuts: Boxes<u32>,
}

impl Default for Indexes {
    fn default() -> Self {
        Self::new(&[], &[], &[])
    }
}

fn bounds_of(poses: &[Pose]) -> Bounds {
    Bounds::of(poses.iter().map(Pose::point))
}

impl Indexes {
    /// Of the lane network alone.
    pub fn new(lanes: &[Lane], roads: &[crate::Road], junctions: &[crate::Junction]) -> Self {
        let whole = lanes.iter().map(|lane| bounds_of(lane.path.poses())).reduce(Bounds::with);
        let bounds = whole.unwrap_or(Bounds::of([[0.0; 2]]));
        let frame = Frame::new(bounds.grown(LANE_REACH), 14.0);
        let passings = lanes.iter().zip(0..).flat_map(|(lane, id)| passings(&frame, lane, LaneId(id)));
        let road_bounds = roads.iter().map(|road| {
            bounds_of(road.lanes.first().map_or(&[], |lane| lanes[lane.index()].path.poses()))
                .grown(road.lane_width * road.lanes.len() as f32)
        });
        let outlines = junctions.iter().map(|junction| Bounds::of(junction.outline.iter().copied()));
        Self {
            bounds,
            lanes: Cells::new(frame, passings.collect()),
            roads: Boxes::new(120.0, road_bounds.zip((0..).map(RoadId))),
            junctions: Boxes::new(40.0, outlines.zip((0..).map(JunctionId))),
            walls: Boxes::default(),
            paved_areas: Boxes::default(),
            shortcuts: Boxes::default(),
        }
    }
}

/// The cells that a lane comes within reach of.
fn passings(frame: &Frame, lane: &Lane, id: LaneId) -> Vec<(u32, Passing)> {
    const STEP: f32 = 4.0;
    let mut spans: Vec<([u32; 2], f32)> = Vec::new();
    for s in lane.path.steps(STEP) {
        let reach = Bounds::around(lane.path.at(s).point(), LANE_REACH + STEP * 0.7);
        spans.extend(frame.places(reach).map(|place| (place, s)));
    }
    spans.sort_by_key(|&(place, _)| frame.cell(place));
    let passing = |run: &[([u32; 2], f32)]| {
        let (place, span) = (run[0].0, [(run[0].1 - STEP).max(0.0), (run[run.len() - 1].1 + STEP).min(lane.length)]);
        let [first, last] = span.map(|s| lane.path.at(s));
        let (along, centre) = (last.point().minus(first.point()).unit(), frame.centre(place));
        let (mut offsets, mut winds) = ([f32::MAX, f32::MIN], false);
        for pose in
            crate::path::steps(span, if lane.path.is_straight() { f32::MAX } else { STEP }).map(|s| lane.path.at(s))
        {
            let offset = along.cross(pose.point().minus(centre));
            offsets = [offsets[0].min(offset - 0.5), offsets[1].max(offset + 0.5)];
            winds |= pose.facing.dot(along) < 0.6;
        }
        (frame.cell(place), Passing { lane: id, span, normal: along.left(), offsets, winds })
    };
    spans.chunk_by(|a, b| a.0 == b.0).map(passing).collect()
}

impl Streets {
    /// Indexes the buildings, areas and shortcuts.
    pub(crate) fn index_scenery(&mut self) {
        let walls = self.buildings.iter().flat_map(|building| sides(&building.outline));
        self.indexes.walls = Boxes::new(30.0, walls.map(|wall| (Bounds::of(wall), wall)));
        let paved = self.areas.iter().zip(0..).filter(|(area, _)| area.kind != AreaKind::Park);
        self.indexes.paved_areas = Boxes::new(60.0, paved.map(|(area, id)| (Bounds::of(area.outline.clone()), id)));
        let shortcuts = self.shortcuts.iter().map(|shortcut| bounds_of(shortcut.path.poses()).grown(shortcut.width));
        self.indexes.shortcuts = Boxes::new(60.0, shortcuts.zip(0..));
    }

    /// Visits, once each, the lanes and links whose paths pass within `radius` of a point, at any height. The radius
    /// is at most 10 m. A spot's `s` is past the lane's end if the point is.
    #[inline]
    pub fn lanes_near(&self, point: Point, radius: f32, mut visit: impl FnMut(Spot)) {
        let cells = &self.indexes.lanes;
        let place = cells.frame.place(point);
        let from_centre = point.minus(cells.frame.centre(place));
        for passing in cells.at(place) {
            let across = passing.normal.dot(from_centre);
            if across < passing.offsets[0] - radius || across > passing.offsets[1] + radius {
                continue;
            }
            let (path, [first, last]) = (&self[passing.lane].path, passing.span);
            let search = |near: f32| {
                let [s, offset] = path.project(point, Some(near));
                let beyond = (-s).max(s - path.length()).max(0.0);
                (beyond * beyond + offset * offset, Spot { lane: passing.lane, s, offset })
            };
            let mut best = search(first.midpoint(last));
            if passing.winds {
                best =
                    crate::path::steps(passing.span, 30.0).map(search).fold(best, |a, b| if b.0 < a.0 { b } else { a });
            }
            if best.0 <= radius * radius {
                visit(best.1);
            }
        }
    }

    /// Visits, once each, every road within `radius` of a point, and some that are further.
    #[inline]
    pub fn roads_near(&self, point: Point, radius: f32, visit: impl FnMut(RoadId)) {
        self.indexes.roads.each(Bounds::around(point, radius), visit);
    }

    /// Visits every side of a building within `radius` of a point, and some that are further. The building is on the
    /// left of each.
    #[inline]
    pub fn walls_near(&self, point: Point, radius: f32, visit: impl FnMut([Point; 2])) {
        self.indexes.walls.each(Bounds::around(point, radius), visit);
    }

    /// Visits, once each, every shortcut within `radius` of a point, and some that are further.
    pub(crate) fn shortcuts_near(&self, point: Point, radius: f32, mut visit: impl FnMut(&crate::Shortcut)) {
        self.indexes.shortcuts.each(Bounds::around(point, radius), |index| visit(&self.shortcuts[index as usize]));
    }

    /// Whether no building stands between two points.
    pub fn can_see(&self, from: Point, to: Point) -> bool {
        // In pieces, so that a long diagonal looks only at the cells along it.
        let pieces = ((from.distance(to) / 40.0) as u32).min(1000) + 1;
        !(0..pieces).any(|piece| {
            let ends = [piece, piece + 1].map(|end| from.towards(to, end as f32 / pieces as f32));
            self.indexes.walls.any(Bounds::of(ends), |wall| crosses(wall, [from, to]))
        })
    }

    /// What is under a position, on the level nearest to its height.
    pub fn ground(&self, position: [f32; 3]) -> Ground {
        let (point, height) = (flat(position), position[2]);
        // On one level the carriageway comes before a pavement, and the nearest lane before the others.
        let mut best: Option<(f32, Ground)> = None;
        let mut offer = |ground: Ground, aside: f32| {
            let penalty = if ground.kind == Footing::Pavement { 1.5 } else { 0.0 };
            let cost = (ground.height - height).abs() + penalty + 0.1 * aside;
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, ground));
            }
        };
        self.lanes_near(point, 6.5, |spot| self.footing(spot).into_iter().for_each(|at| offer(at, spot.offset.abs())));
        self.indexes.junctions.each(Bounds::around(point, 0.0), |junction| {
            let is_island = self[junction].island.is_some_and(|(centre, radius)| centre.distance(point) < radius);
            if contains(&self[junction].outline, point) && !is_island {
                offer(Ground { kind: Footing::Carriageway, height: self[junction].centre[2], grip: 1.0 }, 10.0);
            }
        });
        let is_near = |ground: &Ground| (ground.height - height).abs() < HEADROOM.max(height.abs());
        best.map(|(_, ground)| ground).filter(is_near).unwrap_or_else(|| self.open_ground(point))
    }

    fn footing(&self, spot: Spot) -> Option<Ground> {
        let lane = &self[spot.lane];
        let (road, is_outermost) = match lane.kind {
            LaneKind::Road { road, index } => (&self[road], index == 0 || self[road].opposite.is_none()),
            LaneKind::Link { from, .. } => (&self[self.road_of(from)?], true),
        };
        let outside = spot.offset.abs() - road.lane_width / 2.0;
        let (kind, grip) = match outside {
            _ if spot.s < -0.1 || spot.s > lane.length + 0.1 => return None,
            ..0.05 => (Footing::Carriageway, road.surface),
            _ if is_outermost && outside < road.pavement => (Footing::Pavement, 1.0),
            _ => return None,
        };
        Some(Ground { kind, height: lane.path.at(spot.s).position[2], grip })
    }

    fn open_ground(&self, point: Point) -> Ground {
        let here = Bounds::around(point, 0.0);
        let is_on = |shortcut: &crate::Shortcut| {
            let mut legs = shortcut.path.poses().windows(2).map(|pair| [pair[0].point(), pair[1].point()]);
            legs.any(|leg| nearest_on(leg, point).distance(point) < shortcut.width / 2.0)
        };
        let is_paved = self.indexes.paved_areas.any(here, |area| contains(&self.areas[area as usize].outline, point))
            || self.indexes.shortcuts.any(here, |shortcut| is_on(&self.shortcuts[shortcut as usize]));
        Ground { kind: Footing::Open, height: 0.0, grip: if is_paved { 0.9 } else { GRASS_GRIP } }
    }

    /// The road that a lane is part of; `None` for a link.
    #[inline]
    pub fn road_of(&self, lane: LaneId) -> Option<RoadId> {
        match self[lane].kind {
            LaneKind::Road { road, .. } => Some(road),
            LaneKind::Link { .. } => None,
        }
    }
}
