//! What a map is made of.

use std::ops::Index;

use hairpin_base::random::digest;
use serde::{Deserialize, Serialize};

use crate::path::{Path, Pose};
use crate::plane::{Bounds, Point};
use crate::queries::Indexes;
use crate::signal::Signal;

/// The length and width of the largest vehicle that the map has room for.
pub const LARGEST_VEHICLE: [f32; 2] = [6.5, 2.2];
/// Things this far apart in height pass over one another.
pub const HEADROOM: f32 = 2.5;
/// No road is shorter than this.
pub const SHORTEST_ROAD: f32 = 14.0;
/// No link bends more tightly than this radius.
pub const TIGHTEST_TURN: f32 = 5.0;

macro_rules! ids {
    ($($id:ident: $item:ident in $list:ident,)*) => {$(
        #[doc = concat!("A place in [`Streets::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $id(pub u32);

        impl $id {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Streets {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.index()]
            }
        }
    )*};
}

ids! {
    RoadId: Road in roads,
    LaneId: Lane in lanes,
    JunctionId: Junction in junctions,
    CrossingId: Crossing in crossings,
    ParkingId: Parking in parkings,
    StationId: Station in stations,
    ShortcutId: Shortcut in shortcuts,
}

/// The side of the road that traffic keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    #[default]
    Right,
    Left,
}

impl Side {
    /// The sign of an offset towards the kerb: 1 if that is to the left, or else -1.
    #[inline]
    pub fn kerb(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// The turn that crosses oncoming traffic.
    pub(crate) fn far_turn(self) -> Turn {
        if self == Self::Left { Turn::Right } else { Turn::Left }
    }
}

/// A city's map. It never changes once built.
#[derive(Clone, Debug, Default)]
pub struct Streets {
    pub name: String,
    pub side: Side,
    pub roads: Vec<Road>,
    /// The lanes of every road, and then the links.
    pub lanes: Vec<Lane>,
    pub junctions: Vec<Junction>,
    pub crossings: Vec<Crossing>,
    pub parkings: Vec<Parking>,
    pub stations: Vec<Station>,
    pub shortcuts: Vec<Shortcut>,
    pub buildings: Vec<Building>,
    pub areas: Vec<Area>,
    /// What had to be mended or dropped.
    pub warnings: Vec<String>,
    pub(crate) indexes: Indexes,
}

impl Streets {
    /// The length of all the roads' lanes, without the links.
    pub fn lane_km(&self) -> f32 {
        (self.roads.iter().map(|road| f64::from(road.length) * road.lanes.len() as f64).sum::<f64>() / 1e3) as f32
    }

    /// The box that holds every lane.
    pub fn bounds(&self) -> Bounds {
        self.indexes.bounds
    }

    /// A digest of the lanes, the roads' grip, signs and lights, and what stands beside them. It leaves out names and
    /// areas.
    pub fn fingerprint(&self) -> u64 {
        let mut bytes = vec![self.side as u8];
        let mut add = |values: &[f32]| bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        for lane in &self.lanes {
            add(&[lane.length, lane.limit, lane.next.len() as f32, lane.conflicts.len() as f32]);
            add(&lane.path.at(lane.length / 2.0).position);
        }
        for road in &self.roads {
            add(&[road.surface, road.pavement, f32::from(road.entry.code())]);
            if let Some((cycle_s, phase)) = self.phase(road) {
                add(&[cycle_s, phase.start_s, phase.green_s, phase.amber_s]);
            }
        }
        self.crossings.iter().for_each(|crossing| add(crossing.ends.as_flattened()));
        self.parkings
            .iter()
            .for_each(|place| add(&[place.road.0 as f32, place.s, place.fee, place.places.len() as f32]));
        self.stations
            .iter()
            .for_each(|station| add(&[station.road.0 as f32, station.s, f32::from(station.kind as u8)]));
        self.shortcuts.iter().for_each(|shortcut| add(&shortcut.path.at(0.0).position));
        self.buildings.iter().for_each(|building| add(building.outline.as_flattened()));
        digest(&bytes)
    }
}

/// How important a road is; the most important sorts first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    Motorway,
    Main,
    #[default]
    Local,
}

/// One direction of a street between two different junctions.
#[derive(Clone, Debug)]
pub struct Road {
    pub from: JunctionId,
    pub to: JunctionId,
    /// From the kerb inwards. They all have the road's length, so one `s` serves them all.
    pub lanes: Vec<LaneId>,
    /// Metres, along the middle of its lanes.
    pub length: f32,
    /// Metres a second.
    pub limit: f32,
    pub lane_width: f32,
    pub class: Class,
    pub name: String,
    /// The other direction of a two-way street. Its `s` runs the other way, and on a bend its length differs.
    pub opposite: Option<RoadId>,
    /// The width of the pavement beside lane 0; 0 if there is none.
    pub pavement: f32,
    /// Grip: 1 is good tarmac, and cobbles or gravel have less.
    pub surface: f32,
    pub is_roundabout: bool,
    /// How it enters `to`.
    pub entry: Entry,
    /// The lawful ways on, from the kerb's side to the far side. Empty at the map's edge or a dead end.
    pub exits: Vec<Exit>,
    /// The roads that have an exit onto this one.
    pub entries: Vec<RoadId>,
    /// In order of `s`.
    pub crossings: Vec<CrossingId>,
    pub parkings: Vec<ParkingId>,
}

/// A lawful way from one road to another.
#[derive(Clone, Debug)]
pub struct Exit {
    pub to: RoadId,
    pub turn: Turn,
    pub links: Vec<LaneId>,
}

/// There are no U-turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    Straight,
    Left,
    Right,
}

/// How a road enters a junction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    NoStop,
    /// Also onto a roundabout.
    GiveWay,
    StopSign,
    /// Green in this phase of the junction's signal.
    Signal {
        phase: u8,
    },
    Closed,
}

impl Entry {
    /// A number for each, lower for those with more right to go.
    pub(crate) fn code(self) -> u8 {
        match self {
            Self::NoStop | Self::Signal { .. } => 0,
            Self::GiveWay => 1,
            Self::StopSign => 2,
            Self::Closed => 3,
        }
    }
}

/// A lane of a road, or a link: a curve across a junction from one road's lane to another's.
#[derive(Clone, Debug)]
pub struct Lane {
    pub path: Path,
    pub length: f32,
    /// Metres a second. A link's allows for its curvature.
    pub limit: f32,
    pub kind: LaneKind,
    /// The links that leave a road's lane, or the one lane that a link leads to.
    pub next: Vec<LaneId>,
    /// Only links have any.
    pub conflicts: Vec<Conflict>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneKind {
    /// `index` is 0 at the kerb.
    Road {
        road: RoadId,
        index: u8,
    },
    Link {
        junction: JunctionId,
        from: LaneId,
        to: LaneId,
        turn: Turn,
    },
}

/// Another link of the same junction whose sweep overlaps this one's. Each lists the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conflict {
    pub other: LaneId,
    pub kind: Meeting,
    /// The span of this link's `s` in which a vehicle's centre puts it in the other's sweep. It may reach half the
    /// largest vehicle past either end.
    pub ours: [f32; 2],
    /// The same, on the other link.
    pub theirs: [f32; 2],
    /// Whether this link gives way when both may go. Just one of the two does, and no ring of links all give way.
    pub we_yield: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    Cross,
    /// They end on the same lane.
    Merge,
    /// They start from the same lane, and once apart do not meet again.
    Diverge,
}

/// Where roads meet or end.
#[derive(Clone, Debug)]
pub struct Junction {
    pub centre: [f32; 3],
    /// Its kerb, anticlockwise, through the mouth of each street.
    pub outline: Vec<Point>,
    /// The centre and radius of the island of a roundabout that is small enough to be one junction.
    pub island: Option<(Point, f32)>,
    pub incoming: Vec<RoadId>,
    pub outgoing: Vec<RoadId>,
    pub links: Vec<LaneId>,
    pub signal: Option<Signal>,
}

/// A pedestrian crossing over a street, from pavement to pavement.
#[derive(Clone, Debug)]
pub struct Crossing {
    pub ends: [[f32; 3]; 2],
    pub width: f32,
    /// Each road that it crosses, and the `s` of its middle there.
    pub roads: Vec<(RoadId, f32)>,
    /// People walk while this road's light is red.
    pub signal: Option<RoadId>,
}

/// Places beyond the pavement of a road, clear of every lane and building.
#[derive(Clone, Debug)]
pub struct Parking {
    pub road: RoadId,
    /// Where cars leave lane 0.
    pub s: f32,
    pub places: Vec<Pose>,
    /// The price of a stay.
    pub fee: f32,
    pub is_garage: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    Ambulance,
    Fire,
    Police,
}

/// Where emergency vehicles join lane 0 of a road.
#[derive(Clone, Debug)]
pub struct Station {
    pub kind: Service,
    pub road: RoadId,
    pub s: f32,
}

/// A two-way path over an open area, clear of buildings. It is no part of the lane network.
#[derive(Clone, Debug)]
pub struct Shortcut {
    pub ends: [JunctionId; 2],
    /// From the centre of one junction to that of the other.
    pub path: Path,
    pub width: f32,
}

/// It is never on a lane, a link or a pavement, unless that is underground.
#[derive(Clone, Debug, PartialEq)]
pub struct Building {
    /// Anticlockwise.
    pub outline: Vec<Point>,
    pub height: f32,
}

/// Open ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub kind: AreaKind,
    pub outline: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AreaKind {
    Park,
    Plaza,
    CarPark,
}
