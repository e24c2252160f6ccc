//! Observations. Each feature writes columns for eight races, which are then turned into rows.
//!
//! docs/environments.md defines each feature. A released feature keeps its meaning, so a change needs a new name.

mod ahead;
mod car;
mod feature;
mod rays;
mod rivals;

use std::cell::RefCell;

use hairpin_base::random::Stream;
use hairpin_base::simd::{Lanes, Level, Simd, Wide, dispatch, scatter};
use hairpin_base::{Context, Result, ensure};
use hairpin_env::Interface;
use hairpin_vehicle::Chassis;

use crate::course::Courses;
use crate::pack::{Pack, Runner};
use feature::Feature;

/// No observed number lies further from zero than this.
pub const OBSERVATION_BOUND: f32 = 10.0;

/// A list of features.
pub struct Sensors {
    features: Vec<Feature>,
    size: usize,
    /// How far back the contact flags look.
    step_ticks: u32,
}

/// What one seat of eight races can sense.
struct Scene<'a, S: Simd> {
    simd: S,
    pack: &'a Pack,
    seat: usize,
    me: &'a Runner,
    chassis: &'a Chassis,
    courses: &'a Courses,
}

/// The columns of an observation, filled in order.
struct Sink<'a>(std::slice::IterMut<'a, Lanes>);

impl Sink<'_> {
    #[inline(always)]
    fn push<S: Simd>(&mut self, value: Wide<S>) {
        *self.0.next().expect("a feature writes as many columns as its size") = value.within(OBSERVATION_BOUND).store();
    }
}

impl Sensors {
    /// Reads a list of features and presets.
    pub fn new(names: &[String], step_ticks: u32) -> Result<Self> {
        let features = Feature::parse_all(names).within("`observation`")?;
        Ok(Self { size: features.iter().map(Feature::size).sum(), features, step_ticks })
    }

    /// The sensors that a policy was trained with.
    pub fn for_interface(interface: &Interface) -> Result<Self> {
        let names: Vec<_> = interface.observation.iter().map(|part| part.feature.clone()).collect();
        let sensors = Self::new(&names, interface.step_ticks).within("the policy's layout")?;
        let known = ["steer", "pedal", "reverse"];
        let actions = &interface.actions;
        ensure!(
            actions.len() >= 2 && known.starts_with(&actions.iter().map(String::as_str).collect::<Vec<_>>()),
            "the policy's actions {actions:?} are not a race's"
        );
        interface.check_matches(&Interface::new(sensors.features(), actions.clone(), interface.step_ticks))?;
        Ok(sensors)
    }

    /// Each feature with all of its options, and its size.
    pub fn features(&self) -> impl Iterator<Item = (String, usize)> {
        self.features.iter().map(|feature| (feature.to_string(), feature.size()))
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Writes a row for one seat of each race.
    pub fn observe(&self, level: Level, pack: &Pack, seat: usize, rows: &mut [f32]) {
        thread_local!(static COLUMNS: RefCell<Vec<Lanes>> = const { RefCell::new(Vec::new()) });
        COLUMNS.with_borrow_mut(|columns| {
            columns.resize(self.size, Lanes::default());
            let (me, chassis, courses) = (&pack.runners[seat], &*pack.chassis[seat], &pack.courses);
            dispatch!(level, simd => {
                self.fill(&Scene { simd, pack, seat, me, chassis, courses }, &mut Sink(columns.iter_mut()));
                transpose(simd, columns, self.size, rows);
            });
        });
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, scene: &Scene<S>, sink: &mut Sink) {
        for feature in &self.features {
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
                Feature::Road { count, seconds } => scene.road(sink, count, seconds),
                Feature::CoursePoints { count, seconds } => scene.course_points(sink, count, seconds),
                Feature::Curvature { count, seconds } => scene.curvature(sink, count, seconds),
                Feature::Rays { count, range } => scene.rays(sink, count, range),
                Feature::Rivals { ahead, behind, range } => scene.rivals(sink, [ahead, behind], range),
            }
        }
    }
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, columns: &[Lanes], size: usize, rows: &mut [f32]) {
    // Where the size is no multiple of four, the last group overlaps the one before.
    let Some(last) = size.checked_sub(4) else {
        return rows.iter_mut().enumerate().for_each(|(index, value)| *value = columns[index % size][index / size]);
    };
    for (half, rows) in rows.chunks_mut(4 * size).enumerate() {
        for first in (0..size).step_by(4) {
            let first = first.min(last);
            let parts = scatter(simd, columns[first..][..4].as_array().expect("four columns"), half);
            for (lane, part) in parts.iter().enumerate() {
                if let Some(row) = rows.get_mut(lane * size + first..lane * size + first + 4) {
                    row.copy_from_slice(part);
                }
            }
        }
    }
}

/// Adds normal noise to one observation.
pub fn add_noise(row: &mut [f32], deviation: f32, mut random: Stream) {
    for value in row {
        *value = (*value + deviation * random.normal() as f32).clamp(-OBSERVATION_BOUND, OBSERVATION_BOUND);
    }
}
