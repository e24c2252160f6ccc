//! The elements of a file, whatever its format, and where its nodes are in metres.

use std::collections::BTreeMap;

use hairpin_base::{Result, ensure};

use super::meaning;
use crate::plane::Point;
use crate::sketch::FURTHEST;

/// The most nodes, ways, relations, members of those and tags that are read, all together.
const MOST_ITEMS: usize = 30_000_000;
/// The most ways, relations and tags among them, since each takes several times the memory of a node.
const MOST_BULK: usize = 6_000_000;
/// A tag counts once more for so many bytes of its value. A PBF file can give one long value to millions of them.
const TAG_BYTES: usize = 32;
/// The most members of one turn restriction that are read.
pub const MOST_MEMBERS: usize = 16;
/// OpenStreetMap's own limit on a tag's value, in characters.
const LONGEST_VALUE: usize = 255;
/// WGS84's equatorial radius in metres, and its eccentricity squared.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// Those tags of an element that mean something here.
#[derive(Default)]
pub struct Tags(Vec<(&'static str, Box<str>)>);

impl Tags {
    pub fn add(&mut self, key: &str, value: &str) {
        if let Some(&key) = meaning::KEYS.iter().find(|&&known| known == key)
            && self.0.iter().all(|tag| tag.0 != key)
        {
            self.0.push((key, value.trim().chars().take(LONGEST_VALUE).collect::<String>().into()));
        }
    }

    /// The value of a key, or nothing.
    pub fn get(&self, key: &str) -> &str {
        debug_assert!(meaning::KEYS.contains(&key), "{key} is never kept");
        self.0.iter().find(|tag| tag.0 == key).map_or("", |tag| &tag.1)
    }

    /// The value of the first of these keys that has one.
    pub fn first(&self, keys: &[&str]) -> &str {
        keys.iter().map(|key| self.get(key)).find(|value| !value.is_empty()).unwrap_or("")
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    From,
    Via,
    ViaNode,
    To,
    Outer,
}

impl Role {
    pub fn of(role: &str, kind: &str) -> Option<Self> {
        Some(match (role, kind) {
            ("from", "way") => Self::From,
            ("via", "way") => Self::Via,
            ("via", "node") => Self::ViaNode,
            ("to", "way") => Self::To,
            ("outer" | "", "way") => Self::Outer,
            _ => return None,
        })
    }
}

pub enum Shape {
    /// Latitude and longitude.
    Node([f64; 2]),
    Way(Vec<i64>),
    Relation(Vec<(Role, i64)>),
}

/// Elements by their ids, so that their order in the file does not matter. Of two with one id, the later counts.
#[derive(Default)]
pub struct Extract {
    places: BTreeMap<i64, [f64; 2]>,
    /// The nodes that have tags.
    pub nodes: BTreeMap<i64, Tags>,
    pub ways: BTreeMap<i64, (Vec<i64>, Tags)>,
    pub relations: BTreeMap<i64, (Vec<(Role, i64)>, Tags)>,
    items: usize,
    bulk: usize,
}

impl Extract {
    pub fn add(&mut self, id: i64, shape: Shape, mut tags: Tags) -> Result<()> {
        tags.0.shrink_to_fit();
        self.items += 1 + tags.0.len();
        self.bulk += usize::from(!matches!(shape, Shape::Node(_)));
        self.bulk += tags.0.iter().map(|(_, value)| 1 + value.len() / TAG_BYTES).sum::<usize>();
        match shape {
            Shape::Node(place @ [latitude, longitude]) => {
                ensure!(
                    latitude.abs() <= 90.0 && longitude.abs() <= 180.0,
                    "node {id}: latitude {latitude} and longitude {longitude} are not degrees on the globe"
                );
                self.places.insert(id, place);
                if !tags.0.is_empty() {
                    self.nodes.insert(id, tags);
                }
            }
            Shape::Way(nodes) => {
                self.items += nodes.len();
                self.ways.insert(id, (nodes, tags));
            }
            Shape::Relation(members) => {
                self.items += members.len();
                if meaning::restriction(&tags).is_some()
                    || (tags.get("type") == "multipolygon" && meaning::is_place(&tags))
                {
                    self.relations.insert(id, (members, tags));
                }
            }
        }
        ensure!(self.items <= MOST_ITEMS, "the file has over {MOST_ITEMS} elements, members and tags; cut out a part");
        ensure!(self.bulk <= MOST_BULK, "the file has over {MOST_BULK} ways, relations and tags; cut out a part");
        Ok(())
    }

    /// The plane that touches the globe in the middle of the roads.
    pub fn projection(&self) -> Result<Projection<'_>> {
        let nodes: usize = self.relations.values().map(|relation| self.nodes_in(&relation.0)).sum();
        ensure!(nodes <= MOST_ITEMS, "the file's relations run through over {MOST_ITEMS} nodes; cut out a part");
        let roads = || self.ways.values().filter(|(_, tags)| meaning::way(tags).is_some());
        ensure!(roads().next().is_some(), "the file has no road that is open to cars");
        let mut places: Vec<_> = roads().flat_map(|way| &way.0).filter_map(|id| self.places.get(id)).collect();
        ensure!(!places.is_empty(), "the file has roads, but none of their nodes");
        let median = places.len() / 2;
        let origin =
            [0, 1].map(|axis| places.select_nth_unstable_by(median, |a, b| a[axis].total_cmp(&b[axis])).1[axis]);
        Ok(Projection { places: &self.places, origin })
    }

    /// How many nodes a relation runs through. A restriction makes a turn of each `from` with each `to`, and every
    /// turn after the first runs through the `via` again, and three nodes at least.
    fn nodes_in(&self, members: &[(Role, i64)]) -> usize {
        let length = |member: &(Role, i64)| self.ways.get(&member.1).map_or(0, |way| way.0.len());
        let with = |role: Role| members.iter().filter(move |member| member.0 == role);
        let [from, to] = [Role::From, Role::To].map(|role| with(role).count().clamp(1, MOST_MEMBERS));
        let [all, via]: [usize; 2] = [members.iter().map(length).sum(), with(Role::Via).map(length).sum()];
        all + (from * to - 1) * (via + 3)
    }
}

pub struct Projection<'a> {
    places: &'a BTreeMap<i64, [f64; 2]>,
    origin: [f64; 2],
}

impl Projection<'_> {
    pub fn has(&self, node: i64) -> bool {
        self.places.contains_key(&node)
    }

    /// Where a node is, unless it is missing or too far from the middle.
    pub fn point(&self, node: i64) -> Option<Point> {
        let from_centre = |[latitude, longitude]: [f64; 2]| {
            let (sine, cosine) = libm::sincos(latitude.to_radians());
            let (across, along) = libm::sincos((longitude - self.origin[1]).to_radians());
            let radius = RADIUS / (1.0 - ECCENTRICITY_SQUARED * sine * sine).sqrt();
            [radius * cosine * along, radius * cosine * across, radius * (1.0 - ECCENTRICITY_SQUARED) * sine]
        };
        let (home, there) = (from_centre(self.origin), from_centre(*self.places.get(&node)?));
        let [outward, east, north] = [0, 1, 2].map(|axis| there[axis] - home[axis]);
        let (sine, cosine) = libm::sincos(self.origin[0].to_radians());
        let [x, y, z] = [east, cosine * north - sine * outward, cosine * outward + sine * north].map(|it| it as f32);
        [x, y, z].iter().all(|metres| metres.abs() < FURTHEST).then_some([x, y])
    }
}
