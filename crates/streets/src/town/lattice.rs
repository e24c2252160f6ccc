//! The town's plan: which sides of a lattice are streets, of what kind, and how the lattice bends.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use hairpin_base::random::Stream;

use super::{between, chance, shuffled};
use crate::model::Class;
use crate::plane::{Point, Vector, bearing};
use crate::sketch::Way;

/// A column and a row.
pub type Corner = [usize; 2];
/// The side that runs from a corner to the next along an axis.
pub type Edge = (Corner, usize);

/// Within this distance of the centre, streets are straight and buildings stand in terraces.
pub const DOWNTOWN: f32 = 240.0;
/// The depth of the blocks outside the outermost streets.
const FRINGE: f32 = 60.0;

pub struct Lattice {
    /// Where the columns and the rows are, before bending. The first and last of each have no street.
    lines: [Vec<f32>; 2],
    pub streets: BTreeMap<Edge, Way>,
    /// With the radius of each.
    pub roundabouts: BTreeMap<Corner, f32>,
    /// The corner that a bridge passes over.
    pub bridge: Corner,
    pub centre: Point,
    /// Each wave's radians a metre along both axes, its phase, and how far it moves a point.
    waves: Vec<(Point, f32, Point)>,
    east: Point,
}

pub fn far_end(([column, row], axis): Edge) -> Corner {
    [column + 1 - axis, row + axis]
}

/// The four sides that meet at a corner, anticlockwise from the east.
pub fn edges_at(corner @ [column, row]: Corner) -> [Edge; 4] {
    [(corner, 0), (corner, 1), ([column.wrapping_sub(1), row], 0), ([column, row.wrapping_sub(1)], 1)]
}

fn from_kph(limit: f32) -> f32 {
    limit / 3.6
}

impl Lattice {
    pub fn new(random: &mut Stream) -> Self {
        let lines = [0, 1].map(|_| lines(random));
        let waves = (0..4).map(|index| {
            let (along, length) =
                (bearing(index as f32 * TAU / 4.0 + between(random, -0.6, 0.6)), between(random, 420.0, 900.0));
            (
                along.times(TAU / length),
                between(random, 0.0, TAU),
                along.left().times(length * between(random, 0.015, 0.03)),
            )
        });
        let mut lattice = Self {
            lines,
            waves: waves.collect(),
            streets: BTreeMap::new(),
            roundabouts: BTreeMap::new(),
            bridge: [0; 2],
            centre: [0, 1].map(|_| between(random, -130.0, 130.0)),
            east: bearing(between(random, -0.2, 0.2)),
        };
        lattice.lay_streets(random);
        lattice.raise_bridge(random);
        lattice.place_roundabouts(random);
        lattice.notch_corners(random);
        lattice.thin(random);
        lattice
    }

    /// The last column and row that have streets. The first are 1.
    pub fn last(&self) -> Corner {
        [0, 1].map(|axis| self.lines[axis].len() - 2)
    }

    pub fn corners(&self) -> impl Iterator<Item = Corner> + use<> {
        let [columns, rows] = self.last();
        (1..=columns).flat_map(move |column| (1..=rows).map(move |row| [column, row]))
    }

    /// Where a corner is before bending.
    pub fn at(&self, corner: Corner) -> Point {
        [0, 1].map(|axis| self.lines[axis][corner[axis]])
    }

    /// Where a point of the lattice is on the ground. Each wave shears the suburbs, which keeps the blocks' areas.
    pub fn bent(&self, point: Point) -> Point {
        let outwards = ((point.distance(self.centre) - DOWNTOWN) / 300.0).clamp(0.0, 1.0);
        let strength = outwards * outwards * (3.0 - 2.0 * outwards);
        let moves = self.waves.iter().map(|&(rate, phase, reach)| reach.times(libm::sinf(rate.dot(point) + phase)));
        let [x, y] = moves.fold(point, |point, shift| point.plus(shift.times(strength)));
        self.east.times(x).plus(self.east.left().times(y))
    }

    pub fn ways_at(&self, corner: Corner) -> impl Iterator<Item = &Way> {
        edges_at(corner).into_iter().filter_map(|edge| self.streets.get(&edge))
    }

    /// Along each axis: an avenue or two, a pair of one-way streets, and local streets, cobbled near the centre.
    fn lay_streets(&mut self, random: &mut Stream) {
        const TREES: [&str; 12] =
            ["Alder", "Ash", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Lime", "Maple", "Oak", "Rowan", "Yew"];
        let (last, widest) = (self.last(), random.below(2));
        for axis in 0..2 {
            let lines = last[1 - axis];
            let first = if axis == widest { lines / 2 + random.below(2) } else { 3 };
            let avenues = [first, if axis == widest { first } else { lines - 2 - random.below(2) }];
            let pairs = (2..lines - 1).filter(|line| !avenues.contains(line) && !avenues.contains(&(line + 1)));
            let one_way = shuffled(random, pairs)[0];
            for (line, tree) in (1..=lines).zip(shuffled(random, TREES)) {
                let (kind, lanes, class, limit) = match line {
                    _ if avenues.contains(&line) && axis == widest => ("Boulevard", [3, 3], Class::Main, 60.0),
                    _ if avenues.contains(&line) => ("Avenue", [2, 2], Class::Main, 50.0),
                    _ if line == 1 || line == lines => (["Road", "Drive"][axis], [1, 1], Class::Main, 50.0),
                    _ if line == one_way => (["Row", "Way"][axis], [1 + axis as u8, 0], Class::Local, 40.0),
                    _ if line == one_way + 1 => (["Row", "Way"][axis], [0, 1 + axis as u8], Class::Local, 40.0),
                    _ => (["Street", "Lane"][axis], [1, 1], Class::Local, 40.0),
                };
                let way =
                    Way { lanes, class, limit: from_kph(limit), name: format!("{tree} {kind}"), ..Way::default() };
                for step in 1..last[axis] {
                    let edge = (if axis == 0 { [step, line] } else { [line, step] }, axis);
                    let is_old = class == Class::Local && self.middle(edge).distance(self.centre) < 0.8 * DOWNTOWN;
                    let cobbled = Way { surface: 0.8, limit: from_kph(30.0), pavement: 3.0, ..way.clone() };
                    self.streets.insert(edge, if is_old { cobbled } else { way.clone() });
                }
            }
        }
    }

    pub fn middle(&self, edge: Edge) -> Point {
        self.at(edge.0).towards(self.at(far_end(edge)), 0.5)
    }

    /// A local street passes over the boulevard.
    fn raise_bridge(&mut self, random: &mut Stream) {
        let suits = |&corner: &Corner| {
            let lesser = self.ways_at(corner).filter(|way| way.class == Class::Local).count();
            lesser == 2 && self.ways_at(corner).any(|way| way.lanes == [3, 3])
        };
        self.bridge = shuffled(random, self.corners().filter(suits))[0];
        for edge in edges_at(self.bridge) {
            if let Some(way) = self.streets.get_mut(&edge).filter(|way| way.class == Class::Local) {
                *way = Way { layer: 1, surface: 1.0, limit: from_kph(40.0), pavement: 2.0, ..way.clone() };
            }
        }
    }

    fn place_roundabouts(&mut self, random: &mut Stream) {
        let count = 1 + random.below(2);
        for corner in shuffled(random, self.corners()) {
            let is_quiet = self.ways_at(corner).filter(|way| way.lanes == [1, 1] && way.layer == 0).count() == 4;
            let is_apart = |other: &Corner| self.at(*other).distance(self.at(corner)) > 300.0;
            if self.roundabouts.len() < count && is_quiet && self.roundabouts.keys().all(is_apart) {
                self.roundabouts.insert(corner, between(random, 23.0, 27.0));
            }
        }
    }

    /// Takes the block at some corners away, so that the town is not square.
    fn notch_corners(&mut self, random: &mut Stream) {
        let [columns, rows] = self.last();
        for corner in [[1, 1], [1, rows], [columns, 1], [columns, rows]] {
            if chance(random, 0.5) {
                edges_at(corner).iter().for_each(|edge| _ = self.streets.remove(edge));
            }
        }
    }

    /// Takes away some local streets between crossroads, which leaves longer blocks and T-junctions.
    fn thin(&mut self, random: &mut Stream) {
        for edge in shuffled(random, self.streets.keys().copied()) {
            let way = &self.streets[&edge];
            let is_spare = |corner: Corner| {
                self.ways_at(corner).filter(|way| way.layer == 0).count() == 4
                    && !self.roundabouts.contains_key(&corner)
            };
            let is_plain = way.lanes == [1, 1] && way.class == Class::Local && way.surface == 1.0;
            if is_plain && is_spare(edge.0) && is_spare(far_end(edge)) && chance(random, 0.6) {
                self.streets.remove(&edge);
            }
        }
    }
}

/// Nine or ten streets at uneven gaps, which span 950 to 1,100 m, and a line beyond each end.
fn lines(random: &mut Stream) -> Vec<f32> {
    let (count, span) = (8 + random.below(2), between(random, 950.0, 1100.0));
    let gaps: Vec<f32> = (0..count).map(|_| between(random, 1.0, 1.55)).collect();
    let scale = span / gaps.iter().sum::<f32>();
    let mut lines = vec![-span / 2.0 - FRINGE, -span / 2.0];
    for gap in gaps.iter().map(|gap| gap * scale).chain([FRINGE]) {
        lines.push(lines[lines.len() - 1] + gap);
    }
    lines
}
