//! Nodes and ways, from which every map is built.

use std::collections::BTreeMap;

use hairpin_base::{Result, ensure};

use crate::model::{Area, AreaKind, Building, Class, Service, Side, Streets};
use crate::plane::{Point, Vector, bearing};

/// Nothing may be further than this from the origin, along either axis.
pub const FURTHEST: f32 = 20_000.0;
/// The greatest length of all the ways together.
const MOST_KM: f32 = 5_000.0;
/// The most metres of ways in a square of 50 m.
const DENSEST: f32 = 1_500.0;
/// The most lanes in one direction.
pub const MOST_LANES: u8 = 6;

/// A point of a [`Sketch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// What a street is like.
#[derive(Clone, Debug, PartialEq)]
pub struct Way {
    /// Along the way and against it, up to 6 each. With none in one direction it is one-way.
    pub lanes: [u8; 2],
    /// Metres a second, 1 to 70.
    pub limit: f32,
    /// 3.2 to 5 m.
    pub lane_width: f32,
    pub class: Class,
    pub name: String,
    /// The width of each pavement, up to 4 m.
    pub pavement: f32,
    /// Grip, 0.1 to 1.
    pub surface: f32,
    /// Traffic on it has priority over traffic that joins.
    pub is_roundabout: bool,
    /// Above 0 for a bridge and below for a tunnel, -5 to 5. The builder adds the ramps.
    pub layer: i8,
}

impl Way {
    /// Metres from the middle of the carriageway to its kerb.
    pub(crate) fn half_width(&self) -> f32 {
        f32::from(self.lanes[0] + self.lanes[1]) * self.lane_width / 2.0
    }
}

impl Default for Way {
    /// A local street with one lane each way, pavements, and a limit of 50 km/h.
    fn default() -> Self {
        Self {
            lanes: [1, 1],
            limit: 13.89,
            lane_width: 3.25,
            class: Class::Local,
            name: String::new(),
            pavement: 2.0,
            surface: 1.0,
            is_roundabout: false,
            layer: 0,
        }
    }
}

/// What rules a junction, or one approach to it. Where nothing does, the lesser roads give way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// Lights for the whole junction.
    Signal,
    /// Every approach stops.
    StopSign,
    /// The lesser roads stop.
    MinorStop,
    /// The lesser roads give way.
    GiveWay,
    /// Every approach gives way.
    MiniRoundabout,
    /// Nobody may enter.
    Closed,
}

/// A control at a node, perhaps only for traffic that comes from one of its neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Sign {
    pub node: NodeId,
    pub from: Option<NodeId>,
    pub control: Control,
}

/// A turn restriction: a run of three or more neighbouring nodes.
#[derive(Clone, Debug)]
pub struct Restriction {
    pub nodes: Vec<NodeId>,
    /// Whether whoever has driven all but the last must go on to it, rather than must not.
    pub is_only: bool,
}

/// A wish for parking near a point.
#[derive(Clone, Copy, Debug)]
pub struct Lot {
    pub near: Point,
    pub places: usize,
    pub fee: f32,
    pub is_garage: bool,
}

/// A map as it is drawn: streets are lines, which meet where they share a node.
///
/// ```
/// use hairpin_streets::{Control, Side, Sketch, Way};
///
/// let mut sketch = Sketch::new(Side::Right);
/// let [west, middle, east, south] = [[-90.0, 0.0], [0.0, 0.0], [90.0, 0.0], [0.0, -90.0]].map(|at| sketch.node(at));
/// sketch.way(&[west, middle, east], Way { lanes: [2, 2], ..Way::default() });
/// sketch.way(&[south, middle], Way::default());
/// sketch.control(middle, Control::Signal);
/// assert_eq!(sketch.build()?.roads.len(), 6);
/// # Ok::<(), hairpin_base::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub name: String,
    pub side: Side,
    pub nodes: Vec<Point>,
    pub ways: Vec<(Vec<NodeId>, Way)>,
    pub signs: Vec<Sign>,
    pub restrictions: Vec<Restriction>,
    pub crossings: Vec<Point>,
    pub lots: Vec<Lot>,
    pub stations: Vec<(Service, Point)>,
    pub buildings: Vec<Building>,
    pub areas: Vec<Area>,
    /// Whether to make up parking for the roads that have none, and the kinds of station that are missing.
    pub is_furnished: bool,
    pub warnings: Vec<String>,
}

impl Sketch {
    pub fn new(side: Side) -> Self {
        Self { name: "sketch".into(), side, ..Self::default() }
    }

    pub fn node(&mut self, at: Point) -> NodeId {
        self.nodes.push(at);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Where a node is.
    pub fn at(&self, node: NodeId) -> Point {
        self.nodes[node.0 as usize]
    }

    /// A street through some nodes. Its corners are rounded, and like ways that meet end to end become one street.
    pub fn way(&mut self, nodes: &[NodeId], way: Way) {
        self.ways.push((nodes.to_vec(), way));
    }

    /// A circular way, which runs as a roundabout does on this side of the road. Returns its 32 nodes, anticlockwise
    /// from the east, for other ways to join.
    pub fn ring(&mut self, centre: Point, radius: f32, way: Way) -> Vec<NodeId> {
        let angles = (0..32).map(|index| index as f32 * std::f32::consts::TAU / 32.0);
        let nodes: Vec<NodeId> = angles.map(|angle| self.node(centre.plus(bearing(angle).times(radius)))).collect();
        let mut closed = [&nodes[..], &nodes[..1]].concat();
        if self.side == Side::Left {
            closed.reverse();
        }
        self.way(&closed, way);
        nodes
    }

    /// Controls the junction at a node. On a node along a street it controls the approach to a junction within 40 m,
    /// or else makes a junction of its own.
    pub fn control(&mut self, node: NodeId, control: Control) {
        self.signs.push(Sign { node, from: None, control });
    }

    /// As [`control`](Self::control), but only for traffic that comes to `node` from its neighbour `from`.
    pub fn control_from(&mut self, from: NodeId, node: NodeId, control: Control) {
        self.signs.push(Sign { node, from: Some(from), control });
    }

    /// A pedestrian crossing over the nearest street.
    pub fn crossing(&mut self, near: Point) {
        self.crossings.push(near);
    }

    /// Up to so many places beside the road whose kerb is nearest.
    pub fn parking(&mut self, near: Point, places: usize, fee: f32) {
        self.lots.push(Lot { near, places, fee, is_garage: false });
    }

    /// As [`parking`](Self::parking), for a garage.
    pub fn garage(&mut self, near: Point, places: usize, fee: f32) {
        self.lots.push(Lot { near, places, fee, is_garage: true });
    }

    /// A station on the road whose kerb is nearest.
    pub fn station(&mut self, near: Point, kind: Service) {
        self.stations.push((kind, near));
    }

    /// A building, whose walls are moved back if they stand on a street.
    pub fn building(&mut self, outline: &[Point], height: f32) {
        self.buildings.push(Building { outline: outline.to_vec(), height });
    }

    /// Open ground, with shortcuts across it between the junctions round it.
    pub fn area(&mut self, outline: &[Point], kind: AreaKind) {
        self.areas.push(Area { kind, outline: outline.to_vec() });
    }

    /// Lays out the lanes and junctions, mending whatever would break the crate's promise.
    pub fn build(&self) -> Result<Streets> {
        self.check()?;
        crate::build::build(self)
    }

    fn check(&self) -> Result<()> {
        let outlines = self.buildings.iter().map(|it| &it.outline).chain(self.areas.iter().map(|it| &it.outline));
        let wishes = self.lots.iter().map(|lot| &lot.near).chain(self.stations.iter().map(|station| &station.1));
        for [x, y] in self.nodes.iter().chain(&self.crossings).chain(wishes).chain(outlines.flatten()) {
            ensure!(
                x.abs() <= FURTHEST && y.abs() <= FURTHEST,
                "the point ({x}, {y}) is over {FURTHEST} m from the middle"
            );
        }
        let signs = self.signs.iter().map(|sign| &sign.node);
        let runs = self.ways.iter().map(|way| &way.0).chain(self.restrictions.iter().map(|it| &it.nodes));
        for &NodeId(node) in runs.flatten().chain(signs) {
            ensure!((node as usize) < self.nodes.len(), "node {node} is not in the sketch");
        }
        ensure!(self.restrictions.iter().all(|it| it.nodes.len() >= 3), "a turn restriction needs three nodes");
        let mut km = 0.0;
        for (index, (nodes, way)) in self.ways.iter().enumerate() {
            for (what, value, [least, most]) in [
                ("number of lanes", f32::from(way.lanes[0].max(way.lanes[1])), [1.0, f32::from(MOST_LANES)]),
                ("limit", way.limit, [1.0, 70.0]),
                ("lane width", way.lane_width, [3.2, 5.0]),
                ("pavement", way.pavement, [0.0, 4.0]),
                ("surface", way.surface, [0.1, 1.0]),
                ("layer", f32::from(way.layer), [-5.0, 5.0]),
            ] {
                ensure!((least..=most).contains(&value), "way {index}: its {what} is {value}, not {least} to {most}");
            }
            km += nodes.windows(2).map(|pair| self.at(pair[0]).distance(self.at(pair[1]))).sum::<f32>() / 1e3;
        }
        ensure!(km <= MOST_KM, "the map has {km:.0} km of streets; the most is {MOST_KM}");
        self.check_density()
    }

    /// Streets that are heaped on each other would take the builder for ever.
    fn check_density(&self) -> Result<()> {
        let mut squares = BTreeMap::new();
        for pair in self.ways.iter().flat_map(|way| way.0.windows(2)) {
            let (from, to) = (self.at(pair[0]), self.at(pair[1]));
            let pieces = (from.distance(to) / 10.0) as u32 + 1;
            for [x, y] in (0..pieces).map(|piece| from.towards(to, piece as f32 / pieces as f32)) {
                let metres = squares.entry([x, y].map(|part| (part / 50.0).floor() as i32)).or_insert(0.0);
                *metres += (from.distance(to) / pieces as f32).max(2.0);
                ensure!(
                    *metres <= DENSEST,
                    "the streets near ({x:.0}, {y:.0}) are too close together: over {DENSEST} m in a 50 m square"
                );
            }
        }
        Ok(())
    }
}
