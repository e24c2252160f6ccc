//! Numbering a finished plan's roads, lanes and junctions.

use std::collections::BTreeMap;

use super::curve;
use super::links::Link;
use super::plan::{Arm, Fate, Plan};
use super::priority::{self, Approach};
use crate::model::*;
use crate::path::Path;
use crate::plane::Bounds;
use crate::queries::Indexes;
use crate::sketch::Sketch;

type Numbers = BTreeMap<Arm, RoadId>;

impl Plan {
    pub fn assemble(&self, sketch: &Sketch) -> Streets {
        let hubs: Vec<usize> =
            (0..self.hubs.len()).filter(|&hub| self.arms_of(hub, Fate::Open).next().is_some()).collect();
        let open = (0..self.streets.len()).filter(|&street| self.streets[street].fate == Fate::Open);
        let arms = open.flat_map(|street| [0, 1].map(|from| Arm { street, from }));
        let numbers: Numbers = arms.filter(|&arm| self.lane_count(arm) > 0).zip((0..).map(RoadId)).collect();
        let mut streets = Streets {
            name: sketch.name.clone(),
            side: self.side,
            warnings: self.warnings.clone(),
            ..Streets::default()
        };
        for &arm in numbers.keys() {
            let ends =
                [arm, arm.reversed()].map(|arm| JunctionId(hubs.partition_point(|&hub| hub < self.hub(arm)) as u32));
            self.add_road(&mut streets, arm, ends, numbers.get(&arm.reversed()).copied());
        }
        hubs.iter().for_each(|&hub| self.add_junction(&mut streets, hub, &numbers));
        streets.indexes = Indexes::new(&streets.lanes, &streets.roads, &streets.junctions);
        streets
    }

    fn add_road(&self, streets: &mut Streets, arm: Arm, [from, to]: [JunctionId; 2], opposite: Option<RoadId>) {
        let (street, road) = (&self.streets[arm.street], RoadId(streets.roads.len() as u32));
        let (way, paths) = (&street.way, street.lanes[arm.from].iter().zip(0..));
        let lanes = paths
            .map(|((path, _), index)| add_lane(streets, path, way.limit, LaneKind::Road { road, index }))
            .collect();
        streets.roads.push(Road {
            from,
            to,
            lanes,
            length: self.lane((arm, 0)).length(),
            limit: way.limit,
            lane_width: way.lane_width,
            class: way.class,
            name: way.name.clone(),
            opposite,
            pavement: way.pavement,
            surface: way.surface,
            is_roundabout: way.is_roundabout,
            entry: Entry::NoStop,
            exits: Vec::new(),
            entries: Vec::new(),
            crossings: Vec::new(),
            parkings: Vec::new(),
        });
    }

    fn add_junction(&self, streets: &mut Streets, hub: usize, numbers: &Numbers) {
        let (id, arms) =
            (JunctionId(streets.junctions.len() as u32), self.arms_of(hub, Fate::Open).collect::<Vec<_>>());
        let links: Vec<LaneId> = self.hubs[hub].links.iter().map(|link| add_link(streets, id, link, numbers)).collect();
        self.add_conflicts(streets, &self.hubs[hub].links, &links);
        let approach = |arm: &Arm| {
            let (street, road) = (&self.streets[arm.street], *numbers.get(&arm.reversed())?);
            let circles = self.hubs[hub].links.iter().any(|link| link.from.0 == arm.reversed() && link.circles);
            Some(Approach { road, sign: street.signs[arm.from], facing: self.mouth(*arm).reversed().facing, circles })
        };
        let approaches: Vec<Approach> = arms.iter().filter_map(approach).collect();
        let origins = arms.iter().map(|arm| self.streets[arm.street].pose(arm.from, 0.0));
        let [x, y] = Bounds::of(origins.clone().map(|pose| pose.point())).middle();
        let height = origins.map(|pose| pose.position[2]).sum::<f32>() / arms.len() as f32;
        streets.junctions.push(Junction {
            centre: [x, y, height],
            outline: self.outline(hub, &arms),
            island: self.island(hub),
            incoming: approaches.iter().map(|approach| approach.road).collect(),
            outgoing: arms.iter().filter_map(|arm| numbers.get(arm).copied()).collect(),
            links,
            signal: None,
        });
        let inner_signs = self.arms_of(hub, Fate::Folded).filter_map(|arm| self.streets[arm.street].signs[arm.from]);
        let controls = self.hubs[hub].nodes.iter().filter_map(|node| self.controls.get(node).copied());
        let controls: Vec<_> = controls.chain(inner_signs.filter(|&sign| sign == crate::Control::Signal)).collect();
        priority::rule(streets, id, &approaches, &controls);
    }

    fn add_conflicts(&self, streets: &mut Streets, links: &[Link], ids: &[LaneId]) {
        for (first, second) in (0..links.len()).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let (one, other) = (&links[first], &links[second]);
            let sweeps = [one, other].map(|link| self.link_sweep(link));
            let Some([ours, theirs]) = sweeps[0].overlap(&sweeps[1]) else { continue };
            let kind = match (one.from == other.from, one.to == other.to) {
                (true, _) if sweeps[0].keeps_order(&sweeps[1], [ours[1], theirs[1]]) => Meeting::Diverge,
                (_, true) => Meeting::Merge,
                _ => Meeting::Cross,
            };
            for (lane, other, ours, theirs) in
                [(ids[first], ids[second], ours, theirs), (ids[second], ids[first], theirs, ours)]
            {
                streets.lanes[lane.index()].conflicts.push(Conflict { other, kind, ours, theirs, we_yield: false });
            }
        }
    }
}

fn add_lane(streets: &mut Streets, path: &Path, limit: f32, kind: LaneKind) -> LaneId {
    let (next, conflicts) = Default::default();
    streets.lanes.push(Lane { path: path.clone(), length: path.length(), limit, kind, next, conflicts });
    LaneId(streets.lanes.len() as u32 - 1)
}

fn add_link(streets: &mut Streets, junction: JunctionId, link: &Link, numbers: &Numbers) -> LaneId {
    let [before, after] = [link.from.0, link.to.0].map(|arm| numbers[&arm]);
    let (from, to, turn) = (streets[before].lanes[link.from.1], streets[after].lanes[link.to.1], link.turn);
    let limit = streets[before].limit.min(streets[after].limit).min(curve::speed(&link.path));
    let id = add_lane(streets, &link.path, limit, LaneKind::Link { junction, from, to, turn });
    streets.lanes[from.index()].next.push(id);
    streets.lanes[id.index()].next.push(to);
    let exits = &mut streets.roads[before.index()].exits;
    if let Some(exit) = exits.iter_mut().find(|exit| exit.to == after) {
        exit.links.push(id);
    } else {
        exits.push(Exit { to: after, turn, links: vec![id] });
        streets.roads[after.index()].entries.push(before);
    }
    id
}
