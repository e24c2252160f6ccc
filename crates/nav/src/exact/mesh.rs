//! A mesh of convex polygons, and how they join.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path as FilePath;

use hairpin_base::{Context, Result, ensure, files, invalid};

use super::locate::Buckets;
use super::{Grid, MAX_FILE_BYTES, Path, Place, cones, mesh_file};
use crate::plane::Vector;

pub(super) const NONE: u32 = u32::MAX;
/// The largest coordinate, so that no product overflows or swamps the map's detail.
pub(super) const MAX_COORDINATE: f64 = 1e9;
pub(super) const MAX_SIDES: usize = 20_000;
/// How deep a dent may be, as a share of its polygon's perimeter. Files round their coordinates.
const DENT: f64 = 1e-4;

/// One side of one polygon, which lies on its left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: Place,
    pub next: u32,
    /// The same side of the neighbour, or [`NONE`] at a wall.
    pub twin: u32,
    pub polygon: u32,
    /// The corner at `from`, or [`NONE`] if no path could turn there.
    pub corner: u32,
}

/// A vertex that juts into the open. Where walls touch at a point, each gap between them counts on its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub place: Place,
    /// The unit directions of its two walls.
    pub walls: [Place; 2],
    /// The edges that leave it, at the clockwise and the anticlockwise end of its open side.
    pub ends: [u32; 2],
}

/// A polygon as a file gives it.
pub(super) struct Face {
    /// The line on which it starts, or its number if there is no file.
    pub line: usize,
    /// Each vertex, and whether the side from it to the next may be crossed.
    pub sides: Vec<(u32, bool)>,
}

/// Convex polygons on which [`shortest_path`](Self::shortest_path) finds the exact optimum.
///
/// ```
/// use hairpin_nav::{Grid, NavMesh};
///
/// let mesh = NavMesh::from_grid(&Grid::parse("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")?)?;
/// let path = mesh.shortest_path([1.0, 0.0], [2.0, 0.0])?.expect("there is a way round");
/// assert_eq!(path.points, [[1.0, 0.0], [1.0, 1.0], [2.0, 1.0], [2.0, 0.0]]);
/// assert_eq!(path.length, 3.0);
/// # Ok::<(), hairpin_base::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct NavMesh {
    pub(super) edges: Vec<Edge>,
    /// Where each polygon's edges start, and one more for the end.
    starts: Vec<u32>,
    pub(super) corners: Vec<Corner>,
    /// The same number for polygons that a path joins.
    islands: Vec<u32>,
    /// Polygons with one way in, which matter only if the goal is there.
    pub(super) dead_ends: Vec<bool>,
    buckets: Buckets,
}

impl NavMesh {
    /// Reads a Polyanya mesh or a Moving AI map, of at most 128 MB. The content tells which.
    pub fn load(path: impl AsRef<FilePath>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&files::read_text(path, MAX_FILE_BYTES)?).within(path.display())
    }

    /// Reads the text of a Polyanya mesh or a Moving AI map.
    pub fn parse(text: &str) -> Result<Self> {
        if Grid::is_like(text) {
            return Self::from_grid(&Grid::parse(text)?);
        }
        let (vertices, faces) = mesh_file::parse(text)?;
        Self::join(&vertices, faces, "line")
    }

    /// The open cells of a grid. Cell (x, y) is the square from there to (x + 1, y + 1).
    pub fn from_grid(grid: &Grid) -> Result<Self> {
        let (vertices, polygons) = grid.rectangles();
        Self::new(&vertices, &polygons)
    }

    /// Convex polygons, each a list of indices into `vertices` in either order. Two that share a side are joined.
    pub fn new(vertices: &[[f64; 2]], polygons: &[Vec<u32>]) -> Result<Self> {
        if let Some(index) = vertices.iter().position(|vertex| !vertex.iter().all(|x| x.abs() <= MAX_COORDINATE)) {
            return Err(invalid!("vertex {index} is {:?}, but the limit is ±{MAX_COORDINATE:e}", vertices[index]));
        }
        let face = |(line, polygon): (usize, &Vec<u32>)| Face {
            line,
            sides: polygon.iter().map(|&vertex| (vertex, true)).collect(),
        };
        Self::join(vertices, polygons.iter().enumerate().map(face).collect(), "polygon")
    }

    /// The shortest path at any angle, or `None` if nothing joins the two points. A point off the mesh is an error.
    pub fn shortest_path(&self, start: [f64; 2], goal: [f64; 2]) -> Result<Option<Path>> {
        let find = |name: &str, point: Place| {
            self.buckets.locate(self, point).ok_or_else(|| invalid!("the {name} {point:?} is not on the mesh"))
        };
        let (start, goal) = (find("start", start)?, find("goal", goal)?);
        let island = |polygon: &u32| self.islands[*polygon as usize];
        let joined =
            start.polygons.iter().map(island).any(|own| goal.polygons.iter().map(island).any(|its| its == own));
        Ok(joined.then(|| cones::search(self, &start, &goal)).flatten())
    }

    /// Whether a path may start or end at a point.
    pub fn contains(&self, point: [f64; 2]) -> bool {
        self.buckets.locate(self, point).is_some()
    }

    /// Each polygon's vertices, anticlockwise.
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = Vec<[f64; 2]>> {
        (0..self.polygon_count()).map(|polygon| self.sides(polygon).map(|[from, _]| from).collect())
    }

    fn polygon_count(&self) -> u32 {
        self.starts.len().saturating_sub(1) as u32
    }

    pub(super) fn edges_of(&self, polygon: u32) -> Range<u32> {
        self.starts[polygon as usize]..self.starts[polygon as usize + 1]
    }

    pub(super) fn sides(&self, polygon: u32) -> impl Iterator<Item = [Place; 2]> {
        self.edges_of(polygon).map(|edge| self.ends(edge))
    }

    #[inline]
    pub(super) fn edge(&self, edge: u32) -> &Edge {
        &self.edges[edge as usize]
    }

    #[inline]
    pub(super) fn ends(&self, edge: u32) -> [Place; 2] {
        let edge = self.edge(edge);
        [edge.from, self.edge(edge.next).from]
    }

    #[inline]
    pub(super) fn previous(&self, edge: u32) -> u32 {
        let edges = self.edges_of(self.edge(edge).polygon);
        if edge == edges.start { edges.end - 1 } else { edge - 1 }
    }

    fn join(vertices: &[Place], faces: Vec<Face>, unit: &str) -> Result<Self> {
        ensure!(!faces.is_empty(), "there is no open ground");
        let mut mesh = Self { starts: vec![0], ..Self::default() };
        let mut open = HashMap::new();
        for (polygon, mut face) in (0..).zip(faces) {
            face.straighten(vertices).map_err(|error| invalid!("{unit} {}: {error}", face.line))?;
            let (first, count) = (mesh.edges.len(), face.sides.len());
            for (index, &(from, crossable)) in face.sides.iter().enumerate() {
                let (edge, next) = ((first + index) as u32, (index + 1) % count);
                let (to, mut twin) = (face.sides[next].0, NONE);
                if crossable {
                    let is_new = open.insert((from, to), edge).is_none();
                    ensure!(is_new, "{unit} {}: the polygon overlaps an earlier one", face.line);
                    if let Some(&other) = open.get(&(to, from)).filter(|&&other| (other as usize) < first) {
                        (twin, mesh.edges[other as usize].twin) = (other, edge);
                    }
                }
                let next = (first + next) as u32;
                mesh.edges.push(Edge { from: vertices[from as usize], next, twin, polygon, corner: NONE });
            }
            mesh.starts.push(mesh.edges.len() as u32);
        }
        mesh.find_corners();
        mesh.find_islands();
        mesh.buckets = Buckets::new(&mesh);
        Ok(mesh)
    }

    /// Goes anticlockwise round the start of each wall, as far as the next wall.
    fn find_corners(&mut self) {
        for wall in 0..self.edges.len() as u32 {
            if self.edge(wall).twin != NONE {
                continue;
            }
            let turn = |&edge: &u32| Some(self.edge(self.previous(edge)).twin).filter(|&twin| twin != NONE);
            let fan: Vec<u32> = std::iter::successors(Some(wall), turn).collect();
            let ([place, ahead], last) = (self.ends(wall), fan[fan.len() - 1]);
            let walls = [ahead, self.edge(self.previous(last)).from].map(|end| end.minus(place).unit());
            // A vertex of a straight wall counts, since rounding may make it jut.
            if walls[0].cross(walls[1]) < 1e-9 {
                for edge in fan {
                    self.edges[edge as usize].corner = self.corners.len() as u32;
                }
                self.corners.push(Corner { place, walls, ends: [wall, last] });
            }
        }
    }

    fn find_islands(&mut self) {
        let count = self.polygon_count();
        let neighbours = |polygon| {
            let twins = self.edges_of(polygon).map(|edge| self.edge(edge).twin).filter(|&twin| twin != NONE);
            twins.map(|twin| self.edge(twin).polygon)
        };
        let mut islands = vec![NONE; count as usize];
        for first in 0..count {
            let mut waiting = vec![first];
            while let Some(polygon) = waiting.pop() {
                if islands[polygon as usize] == NONE {
                    islands[polygon as usize] = first;
                    waiting.extend(neighbours(polygon));
                }
            }
        }
        self.dead_ends = (0..count).map(|polygon| neighbours(polygon).count() == 1).collect();
        self.islands = islands;
    }
}

impl Face {
    /// Checks that it is convex, and turns it anticlockwise.
    fn straighten(&mut self, vertices: &[Place]) -> Result<()> {
        let count = self.sides.len();
        ensure!((3..=MAX_SIDES).contains(&count), "a polygon needs 3 to {MAX_SIDES} vertices, not {count}");
        let place = |&(vertex, _): &(u32, bool)| {
            vertices.get(vertex as usize).copied().ok_or_else(|| invalid!("there is no vertex {vertex}"))
        };
        let points = self.sides.iter().map(place).collect::<Result<Vec<_>>>()?;
        let point = |index: usize| points[index % count].minus(points[0]);
        let side = |index: usize| point(index + 1).minus(point(index));
        let area: f64 = (0..count).map(|index| point(index).cross(point(index + 1))).sum();
        let perimeter: f64 = (0..count).map(|index| side(index).norm()).sum();
        let sense = if area < -1e-12 * perimeter * perimeter { -1.0 } else { 1.0 };
        let mut turning = 0.0;
        for index in 0..count {
            let (first, second) = (side(index), side(index + 1));
            let dent = -sense * first.cross(second) / first.plus(second).norm().max(f64::MIN_POSITIVE);
            ensure!(dent <= DENT * perimeter, "the polygon is not convex at {:?}", points[(index + 1) % count]);
            turning += libm::atan2(first.cross(second).abs(), first.dot(second));
        }
        ensure!(turning < 3.0 * std::f64::consts::PI, "the polygon crosses itself");
        if sense < 0.0 {
            let side = |index: usize| (self.sides[(index + 1) % count].0, self.sides[index].1);
            self.sides = (0..count).rev().map(side).collect();
        }
        Ok(())
    }
}
