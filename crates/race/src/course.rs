//! A track as the kernels read it: tables of floats about its own middle, a row for each station.

use std::sync::Arc;

use hairpin_base::columns;
use hairpin_base::simd::{LANES, Lanes, Simd, Wide, gather_between, gather_pairs};
use hairpin_track::{Station, Surface, Track, Verge};

/// Grip and further rolling drag, as a share of load.
pub(crate) const KERB: [f32; 2] = [0.92, 0.0];

fn surface(surface: Surface) -> [f32; 2] {
    match surface {
        Surface::Tarmac => [1.0, 0.0],
        Surface::Kerb => KERB,
        Surface::Gravel => [0.6, 0.15],
        _ => [0.55, 0.04],
    }
}

/// One station, in groups of four for gathering. Pairs are left, then right.
#[derive(Clone, Copy)]
pub(crate) struct Section {
    /// East and north; cosine and sine of the heading.
    pub pose: [f32; 4],
    /// Curvature; height; width to each edge.
    pub shape: [f32; 4],
    /// Slope and its change a metre; rise to the left and its change a metre.
    pub tilt: [f32; 4],
    /// For each side: from the centre line to the far side of the kerb, and to the wall; the run-off's grip and drag.
    pub verges: [[f32; 4]; 2],
}

/// A track, ready to drive on.
pub struct Course {
    /// The track itself.
    pub track: Track,
    /// The point that positions are measured from, so that floats keep their precision.
    pub(crate) origin: [f64; 3],
    /// Each table has a row for each end, so a circuit's last row repeats its first.
    pub(crate) sections: Vec<Section>,
    /// East and north of the left edge; of the right.
    pub(crate) edges: Vec<[f32; 4]>,
    /// East, north and height of the centre line, and one unused.
    pub(crate) spine: Vec<[f32; 4]>,
    /// Heights of the left and right edges, and two unused.
    pub(crate) edge_heights: Vec<[f32; 4]>,
    /// The centre line's heading without wrapping.
    pub(crate) headings: Vec<f32>,
    /// The furthest that a wall is from the centre line.
    pub(crate) reach: f32,
}

impl Course {
    /// Tabulates a track.
    pub fn new(track: &Track) -> Self {
        let stations = closed_stations(track);
        let middle = |part: fn(&Station) -> f64| {
            let (low, high) = stations.iter().map(part).fold((f64::MAX, f64::MIN), |(a, b), v| (a.min(v), b.max(v)));
            (0.5 * (low + high)).round()
        };
        let origin = [middle(|at| at.x), middle(|at| at.y), middle(|at| at.z)];
        let (sections, edges, spine, edge_heights, headings, reach) = Default::default();
        let mut course = Self { track: track.clone(), origin, sections, edges, spine, edge_heights, headings, reach };
        let last = stations.len() - 1;
        for (index, station) in stations.iter().enumerate() {
            let neighbours = match (index == 0 || index == last, track.is_closed()) {
                (false, _) => Some([&stations[index - 1], &stations[index + 1]]),
                (true, true) => Some([&stations[last - 1], &stations[1]]),
                (true, false) => None,
            };
            course.push(station, neighbours);
        }
        course
    }

    /// An open stage's end has no `neighbours`, and the road runs straight on from it.
    fn push(&mut self, at: &Station, neighbours: Option<[&Station; 2]>) {
        let [x, y, z] = [at.x - self.origin[0], at.y - self.origin[1], at.z - self.origin[2]];
        let (sin, cos) = libm::sincos(at.heading);
        let (left, right, rise) = (at.width_left, at.width_right, libm::tan(at.banking));
        let change = |part: fn(&Station) -> f64| {
            neighbours.map_or(0.0, |[before, after]| (part(after) - part(before)) / (2.0 * self.track.step()))
        };
        let floats = |row: [f64; 4]| row.map(|value| value as f32);
        let verge = |width: f64, verge: Verge| {
            let [grip, drag] = surface(verge.runoff);
            [(width + verge.kerb) as f32, (width + verge.wall) as f32, grip, drag]
        };
        self.sections.push(Section {
            pose: floats([x, y, cos, sin]),
            shape: floats([neighbours.map_or(0.0, |_| at.curvature), z, left, right]),
            tilt: floats([at.slope, change(|at| at.slope), rise, change(|at| at.banking) * (1.0 + rise * rise)]),
            verges: [verge(left, at.verge_left), verge(right, at.verge_right)],
        });
        self.reach = self.reach.max((left + at.verge_left.wall).max(right + at.verge_right.wall) as f32);
        self.edges.push(floats([x - sin * left, y + cos * left, x + sin * right, y - cos * right]));
        self.spine.push(floats([x, y, z, 0.0]));
        self.headings.push(at.heading as f32);
        self.edge_heights.push(floats([z + rise * left, z - rise * right, 0.0, 0.0]));
    }
}

/// The stations, with a circuit's first repeated at its end, one lap's turning later.
fn closed_stations(track: &Track) -> Vec<Station> {
    let mut stations = track.stations().to_vec();
    if track.is_closed() {
        let (mut first, turn) = (stations[0], std::f64::consts::TAU);
        first.heading += turn * ((stations[stations.len() - 1].heading - first.heading) / turn).round();
        stations.push(first);
    }
    stations
}

columns! {
    /// The measurements of each lane's course.
    pub struct Extent {
        pub length: Lanes,
        /// The length of a circuit, or 0 for an open stage.
        pub period: Lanes,
        /// One over the length of a circuit, or 0.
        pub per_period: Lanes,
        /// Radians turned in a lap.
        pub turning: Lanes,
        /// Metres between rows.
        pub step: Lanes,
        pub per_step: Lanes,
        pub last_row: Lanes,
    }
}

impl Extent {
    fn set(&mut self, lane: usize, course: &Course) {
        let (track, last) = (&course.track, course.spine.len() - 1);
        let closed = f32::from(track.is_closed());
        self.length[lane] = track.length() as f32;
        self.period[lane] = closed * self.length[lane];
        self.per_period[lane] = closed / self.length[lane];
        self.turning[lane] = course.headings[last] - course.headings[0];
        self.step[lane] = track.step() as f32;
        self.per_step[lane] = 1.0 / self.step[lane];
        self.last_row[lane] = last as f32;
    }

    /// The shortest way round for a difference in `s`.
    #[inline(always)]
    pub fn shortest<S: Simd>(&self, difference: Wide<S>) -> Wide<S> {
        difference.minus((difference * self.per_period).round(), self.period)
    }

    /// `s` brought within a lap, and how many laps that took off.
    #[inline(always)]
    pub fn wrap<S: Simd>(&self, s: Wide<S>) -> (Wide<S>, Wide<S>) {
        let nearest = (s * self.per_period).round();
        let laps = (nearest * self.period).gt(s).select(nearest - 1.0, nearest);
        let laps = self.period.load(s.simd()).gt(0.0).then(laps);
        (s.minus(laps, self.period), laps)
    }
}

/// Each lane's course.
#[derive(Clone)]
pub struct Courses {
    pub lanes: [Arc<Course>; LANES],
    pub extent: Extent,
}

/// A point between two rows of each lane's tables.
pub struct Between<S: Simd> {
    rows: [u32; LANES],
    /// From 0 at the first row to 1 at the second, and beyond at the ends of an open stage.
    share: Wide<S>,
    /// Whole laps that were taken off.
    pub laps: Wide<S>,
}

impl Courses {
    /// The same course in every lane.
    pub fn all(course: &Arc<Course>) -> Self {
        let mut extent = Extent::default();
        (0..LANES).for_each(|lane| extent.set(lane, course));
        Self { lanes: std::array::from_fn(|_| Arc::clone(course)), extent }
    }

    pub fn set(&mut self, lane: usize, course: &Arc<Course>) {
        // Threads that kept counting references to one course would fight over its cache line.
        if !Arc::ptr_eq(&self.lanes[lane], course) {
            self.lanes[lane] = Arc::clone(course);
            self.extent.set(lane, course);
        }
    }

    /// One of the tables, for each lane.
    #[inline(always)]
    pub fn tables<Row>(&self, table: impl Fn(&Course) -> &[Row]) -> [&[Row]; LANES] {
        std::array::from_fn(|lane| table(&self.lanes[lane]))
    }

    #[inline(always)]
    pub fn between<S: Simd>(&self, s: Wide<S>) -> Between<S> {
        let laps = s.mul_add(self.extent.per_period, -0.5).round();
        let exact = s.minus(laps, self.extent.period) * self.extent.per_step;
        let row = (exact - 0.5).round().clamp(0.0, self.extent.last_row.load(s.simd()) - 1.0);
        Between { rows: row.indices(), share: exact - row, laps }
    }
}

impl<S: Simd> Between<S> {
    /// The two rows that it lies between in one lane.
    #[inline(always)]
    fn around<Row: Copy>(&self, tables: &[&[Row]; LANES], lane: usize) -> [Row; 2] {
        let row = self.rows[lane] as usize;
        *tables[lane][row..row + 2].as_array().expect("two rows")
    }

    /// A table of single numbers, interpolated. Beyond a stage's ends it keeps the end's value.
    #[inline(always)]
    pub fn one(&self, tables: &[&[f32]; LANES]) -> Wide<S> {
        let [from, to] = gather_pairs(
            self.share.simd(),
            #[inline(always)]
            |lane| self.around(tables, lane),
        );
        from.towards(to, self.share.clamp(0.0, 1.0))
    }

    /// A table of four numbers to a row, interpolated. Beyond a stage's ends it runs straight on.
    #[inline(always)]
    pub fn four(&self, tables: &[&[[f32; 4]]; LANES]) -> [Wide<S>; 4] {
        gather_between(
            self.share,
            #[inline(always)]
            |lane| self.around(tables, lane),
        )
    }
}
