//! Finding the polygons under a point.

use super::{NavMesh, Place};
use crate::plane::Vector;

/// A point this near the mesh, as a share of its size, is moved onto it. That covers a float's rounding.
const SNAP: f64 = 1e-6;
/// A point this near a polygon, as a share of the mesh's size, is in it.
const TOUCH: f64 = 1e-11;
/// Buckets grow until they list each polygon at most this often, on average.
const MAX_LISTINGS: usize = 24;

/// A point on the mesh, and every polygon that it touches.
pub(super) struct Located {
    pub place: Place,
    pub polygons: Vec<u32>,
}

/// Squares that each list the polygons whose boxes meet them.
#[derive(Clone, Debug, Default)]
pub(super) struct Buckets {
    low: Place,
    size: f64,
    /// How many squares there are each way.
    across: usize,
    lists: Vec<Vec<u32>>,
}

fn bounds(points: impl Iterator<Item = Place>) -> [Place; 2] {
    points.fold([[f64::MAX; 2], [f64::MIN; 2]], |[low, high], [x, y]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}

impl Buckets {
    pub fn new(mesh: &NavMesh) -> Self {
        let [low, high] = bounds(mesh.edges.iter().map(|edge| edge.from));
        let size = (high[0] - low[0]).max(high[1] - low[1]).max(f64::MIN_POSITIVE);
        let margin = [SNAP * size; 2];
        let boxes = mesh.polygons().map(|points| bounds(points.into_iter()));
        let boxes: Vec<_> = boxes.map(|[low, high]| [low.minus(margin), high.plus(margin)]).collect();
        let mut buckets = Self { low, size, across: boxes.len().isqrt() + 1, lists: Vec::new() };
        let listings = |buckets: &Self| {
            let squares = boxes.iter().map(|corners| corners.map(|corner| buckets.square(corner)));
            squares.map(|[low, high]| (high[0] - low[0] + 1) * (high[1] - low[1] + 1)).sum::<usize>()
        };
        while listings(&buckets) > MAX_LISTINGS * boxes.len() {
            buckets.across = buckets.across.div_ceil(2);
        }
        buckets.lists = vec![Vec::new(); buckets.across * buckets.across];
        for (polygon, corners) in (0..).zip(boxes) {
            let [low, high] = corners.map(|corner| buckets.square(corner));
            for row in low[1]..=high[1] {
                for column in low[0]..=high[0] {
                    buckets.lists[row * buckets.across + column].push(polygon);
                }
            }
        }
        buckets
    }

    pub fn locate(&self, mesh: &NavMesh, point: Place) -> Option<Located> {
        if self.lists.is_empty() || !point.iter().all(|x| x.is_finite()) {
            return None;
        }
        let [column, row] = self.square(point);
        let near = |polygon: &u32| {
            let reach = 4.0 * SNAP * self.size;
            mesh.sides(*polygon).all(|[from, to]| {
                let (side, depth) = (to.minus(from), to.minus(from).cross(point.minus(from)));
                depth >= 0.0 || depth * depth <= reach * reach * side.dot(side)
            })
        };
        let list = &self.lists[row * self.across + column];
        let mut polygons: Vec<u32> = list.iter().copied().filter(near).collect();
        if polygons.is_empty() {
            // A slight dent puts a sliver of its polygon behind one of the sides.
            polygons.clone_from(list);
        }
        let places = polygons.iter().map(|&polygon| nearest(mesh, polygon, point));
        let place = places.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))?;
        polygons.retain(|&polygon| nearest(mesh, polygon, place).distance(place) <= TOUCH * self.size);
        (place.distance(point) <= SNAP * self.size && !polygons.is_empty()).then_some(Located { place, polygons })
    }

    fn square(&self, point: Place) -> [usize; 2] {
        point.minus(self.low).map(|x| ((x / self.size * self.across as f64) as usize).min(self.across - 1))
    }
}

/// The point of a polygon that is nearest to `point`.
fn nearest(mesh: &NavMesh, polygon: u32, point: Place) -> Place {
    let is_crossed = |&[from, to]: &[Place; 2]| {
        (from[1] > point[1]) != (to[1] > point[1])
            && (to.minus(from).cross(point.minus(from)) > 0.0) == (to[1] > from[1])
    };
    if mesh.sides(polygon).filter(is_crossed).count() % 2 == 1 {
        return point;
    }
    let places = mesh.sides(polygon).map(|[from, to]| point.onto(from, to));
    places.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(point)
}
