//! What stands between a lattice's streets: terraces, houses, parks, plazas and car parks.

use hairpin_base::random::Stream;

use super::lattice::{Corner, DOWNTOWN, Edge, Lattice};
use super::roads::clearance;
use super::{between, chance, shuffled};
use crate::model::AreaKind;
use crate::path::steps;
use crate::plane::{Bounds, Point, Vector, sides};
use crate::sketch::Sketch;

/// From the pavement to the nearest wall, which leaves room for a parked car.
const FRONTAGE: f32 = 4.0;
/// The greatest depth of a building.
const DEPTH: f32 = 22.0;

/// The ground between two columns and two rows.
struct Block<'a> {
    lattice: &'a Lattice,
    /// Anticlockwise from the south-west.
    corners: [Corner; 4],
    /// Anticlockwise from the south.
    edges: [Edge; 4],
}

pub fn add(sketch: &mut Sketch, lattice: &Lattice, random: &mut Stream) {
    let [columns, rows] = lattice.last();
    let all = (0..=columns).flat_map(|column| (0..=rows).map(move |row| Block::new(lattice, [column, row])));
    let (mut open, mut built): (Vec<_>, Vec<_>) = shuffled(random, all).into_iter().partition(Block::may_be_open);
    // The plaza is the block nearest to the centre.
    if let Some(nearest) = (0..open.len()).min_by(|&a, &b| open[a].remoteness().total_cmp(&open[b].remoteness())) {
        open.swap(0, nearest);
    }
    let kinds = [AreaKind::Plaza, AreaKind::CarPark, AreaKind::Park, AreaKind::Park, AreaKind::CarPark, AreaKind::Park];
    let (mut kinds, mut taken) = (kinds[..4 + random.below(3)].iter(), Vec::new());
    for block in open {
        if block.edges.iter().all(|edge| !taken.contains(edge))
            && let Some(&kind) = kinds.next()
        {
            block.add_area(sketch, kind);
            taken.extend(block.edges);
        } else {
            built.push(block);
        }
    }
    for block in built {
        (0..4).filter(|&side| block.has_street(side)).for_each(|side| block.add_row(sketch, side, random));
    }
}

impl<'a> Block<'a> {
    fn new(lattice: &'a Lattice, [column, row]: Corner) -> Self {
        let corners = [[column, row], [column + 1, row], [column + 1, row + 1], [column, row + 1]];
        Self { lattice, corners, edges: [(corners[0], 0), (corners[1], 1), (corners[3], 0), (corners[0], 1)] }
    }

    fn has_street(&self, side: usize) -> bool {
        self.lattice.streets.contains_key(&self.edges[side % 4])
    }

    /// Whether it has a plain junction at each corner, for shortcuts to join.
    fn may_be_open(&self) -> bool {
        (0..4).all(|side| self.has_street(side))
            && self
                .corners
                .iter()
                .all(|&corner| clearance(self.lattice, corner) == 0.0 && corner != self.lattice.bridge)
    }

    fn remoteness(&self) -> f32 {
        Bounds::of(self.corners.map(|corner| self.lattice.at(corner))).middle().distance(self.lattice.centre)
    }

    /// Its corners, each side moved in to `margin` beyond the pavement.
    fn inset(&self, margin: f32) -> [Point; 4] {
        let [south, east, north, west] = self.edges.map(|edge| {
            let way = self.lattice.streets.get(&edge);
            way.map_or(1.0, |way| way.half_width() + way.pavement + margin)
        });
        let moves = [[west, south], [-east, south], [-east, -north], [west, -north]];
        std::array::from_fn(|index| self.lattice.at(self.corners[index]).plus(moves[index]))
    }

    fn add_area(&self, sketch: &mut Sketch, kind: AreaKind) {
        let corners = self.inset(-0.8);
        let points =
            sides(&corners).flat_map(|[from, to]| steps([0.0, 0.875], 0.125).map(move |it| from.towards(to, it)));
        let outline: Vec<Point> = points.map(|point| self.lattice.bent(point)).collect();
        sketch.area(&outline, kind);
        if kind == AreaKind::CarPark {
            outline.iter().skip(4).step_by(8).for_each(|&near| sketch.parking(near, 10, 1.0));
        }
    }

    /// Buildings along one side, which leave the next side's corner to it.
    fn add_row(&self, sketch: &mut Sketch, side: usize, random: &mut Stream) {
        let corners = self.inset(FRONTAGE);
        let (start, end) = (corners[side], corners[(side + 1) % 4]);
        let along = end.minus(start).unit();
        let length = start.distance(end) - if self.has_street(side + 1) { DEPTH + 1.0 } else { 0.0 };
        let mut s = 0.0;
        while length - s > 9.0 {
            let urbanity =
                (1.7 - start.plus(along.times(s)).distance(self.lattice.centre) / (1.2 * DOWNTOWN)).clamp(0.0, 1.0);
            let (width, depth, setback, gap, storeys) = if urbanity > 0.4 {
                let storeys = 2 + random.below(2 + (7.0 * urbanity * urbanity) as usize);
                (between(random, 15.0, 32.0), between(random, 14.0, DEPTH), 0.0, 0.6, storeys)
            } else {
                let (width, depth) = (between(random, 10.0, 16.0), between(random, 9.0, 14.0));
                (width, depth, between(random, 1.0, 5.0), between(random, 5.0, 12.0), 1 + random.below(2))
            };
            let width = width.min(length - s);
            let front = start.plus(along.times(s + width / 2.0)).plus(along.left().times(setback));
            if !chance(random, 0.08) {
                self.add_building(sketch, front, along, [width, depth], 3.0 * storeys as f32 + 1.0);
            }
            s += width + gap;
        }
    }

    /// A rectangle that faces the street however that bends, unless it would stand on a roundabout or a bend.
    fn add_building(&self, sketch: &mut Sketch, front: Point, along: Point, [width, depth]: [f32; 2], height: f32) {
        let [left, right] = [-0.5, 0.5].map(|share| self.lattice.bent(front.plus(along.times(share * width))));
        let back = right.minus(left).unit().left().times(depth);
        let outline = [left, right, right.plus(back), left.plus(back)];
        let is_clear = |&corner: &Corner| {
            let room = 1.4 * clearance(self.lattice, corner);
            outline.iter().all(|point| point.distance(self.lattice.bent(self.lattice.at(corner))) > room)
        };
        if self.corners.iter().all(is_clear) {
            sketch.building(&outline, height);
        }
    }
}
