//! Observations. Each feature writes columns for eight races, which are then turned into rows. Only `pixels`
//! is drawn straight into its row.
//!
//! docs/environments.md defines each feature. A released feature keeps its meaning, so a change needs a new name.

mod ahead;
mod arcade;
mod car;
mod endurance;
mod feature;
mod line;
mod pixels;
mod rays;
mod rivals;
mod stencil;

use std::cell::RefCell;

use hairpin_base::random::Stream;
use hairpin_base::simd::{LANES, Lanes, Simd, Wide, dispatch, scatter};
use hairpin_base::{Context, Result};
use hairpin_env::{Features, Interface, OBSERVATION_BOUND};
use hairpin_vehicle::Chassis;

use crate::Race;
use crate::course::Courses;
use crate::pack::{Pack, Runner};
use feature::Feature;
use pixels::Pixels;

/// About how many pixels can be drawn in the time that it takes to step a car.
const PIXELS_PER_CAR: usize = 200;

/// A list of features.
pub struct Sensors {
    features: Vec<Feature>,
    /// For each feature that samples the track ahead unevenly, where.
    spreads: Vec<Vec<f32>>,
    size: usize,
    /// Any image, and where in a row it begins.
    image: Option<(Pixels, usize)>,
    /// How far back the contact flags look.
    step_ticks: u32,
}

/// What one seat of eight races can sense.
struct Scene<'a, S: Simd> {
    simd: S,
    race: &'a Race,
    pack: &'a Pack,
    seat: usize,
    me: &'a Runner,
    chassis: &'a Chassis,
    courses: &'a Courses,
}

/// The columns of an observation, filled in order.
struct Sink<'a>(&'a mut [Lanes]);

impl<'a> Sink<'a> {
    #[inline(always)]
    fn take(&mut self, count: usize) -> &'a mut [Lanes] {
        self.0.split_off_mut(..count).expect("a feature writes as many columns as its size")
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, value: Wide<S>) {
        self.take(1)[0] = value.within(OBSERVATION_BOUND).store();
    }
}

impl Sensors {
    /// Reads a list of features and presets.
    pub fn new(names: &[String], step_ticks: u32) -> Result<Self> {
        let features = Feature::parse_all(names).within("`observation`")?;
        let spreads = features.iter().map(|feature| match *feature {
            Feature::Road { count, .. } | Feature::Curvature { count, .. } | Feature::RacingLine { count, .. } => {
                ahead::spread(count)
            }
            _ => Vec::new(),
        });
        let (mut size, mut image) = (0, None);
        for feature in &features {
            if let Feature::Pixels { width, height, range } = *feature {
                image = Some((Pixels { size: [width, height], range: range as f32 }, size));
            }
            size += feature.size();
        }
        Ok(Self { size, image, spreads: spreads.collect(), features, step_ticks })
    }

    /// The sensors that a policy was trained with.
    pub fn for_interface(interface: &Interface) -> Result<Self> {
        let names: Vec<_> = interface.observation.iter().map(|part| part.feature.clone()).collect();
        let sensors = Self::new(&names, interface.step_ticks).within("the policy's layout")?;
        let actions = interface.actions.clone();
        interface.check_matches(&Interface::new(sensors.features(), actions, interface.step_ticks))?;
        Ok(sensors)
    }

    /// Each feature with all of its options, and its size.
    pub fn features(&self) -> impl Iterator<Item = (String, usize)> {
        self.features.iter().map(|feature| (feature.spelt(), feature.size()))
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// About how many cars' worth of work an image adds to a step.
    pub fn weight(&self) -> usize {
        self.pixel_count() / PIXELS_PER_CAR
    }

    fn pixel_count(&self) -> usize {
        self.image.map_or(0, |(pixels, _)| pixels.count())
    }

    /// Writes a row for one seat of each race.
    pub fn observe(&self, race: &Race, pack: &Pack, seat: usize, rows: &mut [f32]) {
        thread_local!(static COLUMNS: RefCell<Vec<Lanes>> = const { RefCell::new(Vec::new()) });
        let others = self.size - self.pixel_count();
        COLUMNS.with_borrow_mut(|columns| {
            columns.resize(others, Lanes::default());
            let (me, chassis, courses) = (&pack.runners[seat], &*pack.chassis[seat], &pack.courses);
            dispatch!(race.level, simd => {
                self.fill(&Scene { simd, race, pack, seat, me, chassis, courses }, &mut Sink(columns));
                transpose(simd, columns, self.size, rows);
            });
        });
        if let Some((pixels, start)) = self.image {
            let end = start + pixels.count();
            for (lane, row) in rows.chunks_exact_mut(self.size).enumerate() {
                row.copy_within(start..others, end);
                pixels.draw(pack, seat, lane, &mut row[start..end]);
            }
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, scene: &Scene<S>, sink: &mut Sink) {
        for (feature, spread) in self.features.iter().zip(&self.spreads) {
            match *feature {
                Feature::Velocity {} => scene.velocity(sink),
                Feature::YawRate {} => sink.push(scene.me.body.yaw_rate.load(scene.simd)),
                Feature::Acceleration {} => scene.acceleration(sink),
                Feature::TyreLoad {} => scene.tyre_load(sink),
                Feature::SlipAngle {} => scene.slip_angle(sink),
                Feature::SlipRatio {} => scene.slip_ratio(sink),
                Feature::Controls {} => scene.controls(sink),
                Feature::Heading {} => scene.heading(sink),
                Feature::Edges {} => scene.edges(sink),
                Feature::Incline {} => scene.incline(sink),
                Feature::Contacts {} => scene.contacts(sink, self.step_ticks),
                Feature::Progress {} => scene.progress(sink),
                Feature::Slipstream {} => sink.push(scene.me.slipstream.load(scene.simd)),
                Feature::Arcade {} => scene.arcade(sink),
                Feature::Endurance {} => scene.endurance(sink),
                Feature::Road { seconds, .. } => scene.road(sink, spread, seconds),
                Feature::CoursePoints { count, seconds } => scene.course_points(sink, count, seconds),
                Feature::Curvature { seconds, .. } => scene.curvature(sink, spread, seconds),
                Feature::RacingLine { seconds, .. } => scene.racing_line(sink, spread, seconds),
                Feature::Rays { count, range } => scene.rays(sink, count, range),
                Feature::Rivals { ahead, behind, range } => scene.rivals(sink, [ahead, behind], range),
                Feature::Neighbours { ahead, behind, range } => scene.neighbours(sink, [ahead, behind], range),
                Feature::Pixels { .. } => {}
            }
        }
    }
}

/// Writes the columns at the start of each row of `size`.
#[inline(always)]
fn transpose<S: Simd>(simd: S, columns: &[Lanes], size: usize, rows: &mut [f32]) {
    let Some(last) = columns.last_chunk().filter(|_| rows.len() == LANES * size) else {
        for (lane, row) in rows.chunks_exact_mut(size).enumerate() {
            row.iter_mut().zip(columns).for_each(|(value, column)| *value = column[lane]);
        }
        return;
    };
    // They move in fours, and the last four may overlap those before.
    for (row, quad) in rows.chunks_exact_mut(size).zip(scatter(simd, last)) {
        row[columns.len() - 4..][..4].copy_from_slice(&quad);
    }
    let (fours, mut rows) = (columns.as_chunks().0, rows.chunks_exact_mut(size));
    let mut row = || &mut rows.next().unwrap_or_default().as_chunks_mut().0[..fours.len()];
    let [a, b, c, d, e, f, g, h] = [row(), row(), row(), row(), row(), row(), row(), row()];
    for at in 0..fours.len() {
        [a[at], b[at], c[at], d[at], e[at], f[at], g[at], h[at]] = scatter(simd, &fours[at]);
    }
}

/// Adds normal noise to one observation.
pub fn add_noise(row: &mut [f32], deviation: f32, mut random: Stream) {
    for value in row {
        *value = (*value + deviation * random.normal() as f32).clamp(-OBSERVATION_BOUND, OBSERVATION_BOUND);
    }
}
