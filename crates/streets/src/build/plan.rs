//! The map while it is being laid out: streets, trimmed back from junctions that may each hold many nodes.

use std::collections::{BTreeMap, BTreeSet};

use super::chains::Chain;
use super::line::centre_line;
use super::links::Link;
use super::sweep::{Course, Hull, Sweep};
use crate::model::Side;
use crate::path::{Path, Pose, steps};
use crate::plane::{distances, even_places};
use crate::sketch::{Control, NodeId, Restriction, Sketch, Way};

/// Every street stops at least this far from a node that it shares.
const LEAST_TRIM: f32 = 1.0;

/// A street, driven away from one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arm {
    pub street: usize,
    /// 0 for the way that it is drawn, and 1 for the other.
    pub from: usize,
}

impl Arm {
    pub fn reversed(self) -> Self {
        Self { from: 1 - self.from, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It has roads.
    Open,
    /// It is inside a junction, whose links follow it.
    Folded,
    Dropped,
}

#[derive(Clone)]
pub struct Street {
    pub nodes: Vec<NodeId>,
    pub way: Way,
    /// The middle of the carriageway, from node to node.
    pub line: Path,
    /// The sign that faces traffic arriving at each end.
    pub signs: [Option<Control>; 2],
    /// How much of each end lies in its junction.
    pub trims: [f32; 2],
    /// How much of that was given to ease tight turns.
    pub eased: [f32; 2],
    pub fate: Fate,
    /// The lanes that leave each end, from the kerb. Empty while they need laying.
    pub lanes: [Vec<(Path, Hull)>; 2],
}

impl Street {
    pub fn node(&self, end: usize) -> NodeId {
        self.nodes[end * (self.nodes.len() - 1)]
    }

    pub fn open_length(&self) -> f32 {
        self.line.length() - self.trims[0] - self.trims[1]
    }

    /// The pose on the centre line `s` metres from an end, facing away from it.
    pub fn pose(&self, from: usize, s: f32) -> Pose {
        if from == 0 { self.line.at(s) } else { self.line.at(self.line.length() - s).reversed() }
    }

    /// How far a lane, which may be a fraction, lies from the centre line towards its kerb.
    fn lane_offset(&self, lane: f32) -> f32 {
        self.way.half_width() - (lane + 0.5) * self.way.lane_width
    }

    /// The offset of the middle of the lanes that leave an end.
    pub fn middle_offset(&self, from: usize) -> f32 {
        self.lane_offset((f32::from(self.way.lanes[from]) - 1.0) / 2.0)
    }

    pub fn lay_lanes(&mut self, side: Side) {
        self.lanes = [0, 1].map(|from| {
            let step = if self.line.is_straight() { f32::MAX } else { 1.0 };
            let places: Vec<f32> = steps([self.trims[from], self.line.length() - self.trims[1 - from]], step).collect();
            let middle = side.kerb() * self.middle_offset(from);
            let along = distances(places.iter().map(|&s| self.pose(from, s).moved(0.0, middle).point()));
            let even = even_places(&along, step).map(|(at, share)| places[at] + (places[at + 1] - places[at]) * share);
            let poses: Vec<Pose> = even.map(|s| self.pose(from, s)).collect();
            let lane = |lane: u8| {
                let offset = side.kerb() * self.lane_offset(f32::from(lane));
                let path = Path::of(poses.iter().map(|pose| pose.moved(0.0, offset)).collect(), along[along.len() - 1]);
                let hull = Hull::new(Course { path: &path, between: None });
                (path, hull)
            };
            (0..self.way.lanes[from]).map(lane).collect()
        });
    }

    pub fn sweep(&self, from: usize, lane: usize) -> Sweep<'_> {
        let (path, hull) = &self.lanes[from][lane];
        Sweep { course: Course { path, between: None }, hull }
    }
}

/// A junction. It is known by one of its nodes.
#[derive(Clone, Default)]
pub struct Hub {
    pub nodes: Vec<NodeId>,
    pub links: Vec<Link>,
}

pub struct Plan {
    pub side: Side,
    pub streets: Vec<Street>,
    /// The arms that leave each node, one-way or not.
    pub arms: Vec<Vec<Arm>>,
    /// The hub of each node.
    pub hub_of: Vec<usize>,
    pub hubs: Vec<Hub>,
    pub controls: BTreeMap<NodeId, Control>,
    /// By their last node but one.
    pub restrictions: BTreeMap<NodeId, Vec<Restriction>>,
    /// The hubs whose links need laying.
    pub stale: BTreeSet<usize>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(sketch: &Sketch, chains: Vec<Chain>) -> Self {
        let whole = sketch.signs.iter().filter(|sign| sign.from.is_none());
        let mut plan = Self {
            side: sketch.side,
            streets: Vec::new(),
            arms: Vec::new(),
            hub_of: Vec::new(),
            hubs: Vec::new(),
            controls: whole.map(|sign| (sign.node, sign.control)).collect(),
            restrictions: BTreeMap::new(),
            stale: BTreeSet::new(),
            warnings: sketch.warnings.clone(),
        };
        for restriction in &sketch.restrictions {
            let via = restriction.nodes[restriction.nodes.len() - 2];
            plan.restrictions.entry(via).or_default().push(restriction.clone());
        }
        sketch.nodes.iter().for_each(|_| _ = plan.add_node());
        for Chain { nodes, way, points, signs } in chains {
            let (line, lanes) = (centre_line(&points, &way), Default::default());
            plan.add(Street {
                nodes,
                way,
                line,
                signs,
                trims: [LEAST_TRIM; 2],
                eased: [0.0; 2],
                fate: Fate::Open,
                lanes,
            });
        }
        plan
    }

    fn add_node(&mut self) -> NodeId {
        let node = NodeId(self.arms.len() as u32);
        self.arms.push(Vec::new());
        self.hub_of.push(self.hubs.len());
        self.hubs.push(Hub { nodes: vec![node], links: Vec::new() });
        node
    }

    fn add(&mut self, street: Street) {
        let index = self.streets.len();
        (0..2).for_each(|from| self.arms[street.node(from).0 as usize].push(Arm { street: index, from }));
        self.streets.push(street);
        self.touch(index);
    }

    /// The hub that an arm leaves.
    pub fn hub(&self, arm: Arm) -> usize {
        self.hub_of[self.streets[arm.street].node(arm.from).0 as usize]
    }

    pub fn ends(&self, street: usize) -> [usize; 2] {
        [0, 1].map(|from| self.hub(Arm { street, from }))
    }

    /// The arms that leave a hub's nodes and have this fate.
    pub fn arms_of(&self, hub: usize, fate: Fate) -> impl Iterator<Item = Arm> {
        let arms = self.hubs[hub].nodes.iter().flat_map(|node| &self.arms[node.0 as usize]);
        arms.copied().filter(move |arm| self.streets[arm.street].fate == fate)
    }

    pub fn lane_count(&self, arm: Arm) -> usize {
        usize::from(self.streets[arm.street].way.lanes[arm.from])
    }

    /// The pose on the centre line where an arm leaves its junction.
    pub fn mouth(&self, arm: Arm) -> Pose {
        let street = &self.streets[arm.street];
        street.pose(arm.from, street.trims[arm.from])
    }

    pub fn lane(&self, (arm, lane): (Arm, usize)) -> &Path {
        &self.streets[arm.street].lanes[arm.from][lane].0
    }

    pub fn link_sweep<'a>(&'a self, link: &'a Link) -> Sweep<'a> {
        let between = Some([self.lane(link.from), self.lane(link.to)]);
        Sweep { course: Course { path: &link.path, between }, hull: &link.hull }
    }

    /// Notes that a street has changed.
    pub fn touch(&mut self, street: usize) {
        self.streets[street].lanes = Default::default();
        self.stale.extend(self.ends(street));
    }

    /// Gives more of an arm to the junction that it leaves.
    pub fn trim(&mut self, arm: Arm, metres: f32) {
        self.streets[arm.street].trims[arm.from] += metres;
        self.touch(arm.street);
    }

    /// Makes one junction of two.
    pub fn join(&mut self, [first, second]: [usize; 2]) {
        if first != second {
            let Hub { nodes, .. } = std::mem::take(&mut self.hubs[second]);
            nodes.iter().for_each(|node| self.hub_of[node.0 as usize] = first);
            self.hubs[first].nodes.extend(nodes);
        }
        self.stale.insert(first);
    }

    pub fn close(&mut self, street: usize, fate: Fate) {
        self.streets[street].fate = fate;
        self.touch(street);
        if fate == Fate::Folded {
            self.join(self.ends(street));
        }
    }

    /// Puts a new junction `s` metres along a street.
    pub fn split(&mut self, street: usize, s: f32) {
        let (whole, middle) = (self.streets[street].clone(), self.add_node());
        self.close(street, Fate::Dropped);
        for (end, span) in [[0.0, s], [s, whole.line.length()]].into_iter().enumerate() {
            let mut part = whole.clone();
            part.line = Path::of(steps(span, 1.0).map(|s| whole.line.at(s)).collect(), span[1] - span[0]);
            part.nodes.insert((1 - end) * whole.nodes.len(), middle);
            (part.trims[1 - end], part.eased[1 - end], part.signs[1 - end]) = (LEAST_TRIM, 0.0, None);
            self.add(part);
        }
    }
}
