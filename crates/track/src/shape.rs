//! Making tracks.

use std::path::Path;

use hairpin_base::{Result, ensure, files};

use crate::plane::{cross, norm, wrapped};
use crate::spline::Spline;
use crate::{Points, Station, Surface, Track, TrackOptions, Verge};

impl Track {
    /// The names of the built-in tracks. The first is the default.
    pub const BUILT_IN: &[&str] = &["larkhill"];

    /// The built-in track with this name.
    pub fn built_in(name: &str) -> Option<Self> {
        Self::BUILT_IN.contains(&name).then(|| Self::generate(0))
    }

    /// The circuit for a seed.
    pub fn generate(seed: u64) -> Self {
        let angles = (0..600).map(|index| f64::from(index) * std::f64::consts::TAU / 600.0);
        let radius = |angle| 420.0 + 150.0 * libm::sin(3.0 * angle + seed as f64) + 50.0 * libm::sin(5.0 * angle);
        let xy = angles.map(|angle| [radius(angle) * libm::cos(angle), radius(angle) * libm::sin(angle)]).collect();
        Self::from_points(&format!("generated:{seed}"), Points { xy, ..Points::default() }).expect("a smooth loop")
    }

    /// Reads a track.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &TrackOptions::default())
    }

    /// Reads a track, with options.
    pub fn load_with(path: impl AsRef<Path>, options: &TrackOptions) -> Result<Self> {
        let text = files::read_text(path.as_ref(), 64 * files::MB)?;
        let rows = text.lines().map(|line| line.split(',').flat_map(|cell| cell.trim().parse()).collect::<Vec<f64>>());
        let rows: Vec<_> = rows.filter(|row| row.len() >= 4).collect();
        let column = |index: usize| Some(rows.iter().map(|row| row[index]).collect());
        let xy = rows.iter().map(|row| [row[0], row[1]]).collect();
        let points =
            Points { xy, width_right: column(2), width_left: column(3), closed: options.closed, ..Points::default() };
        Self::from_points(&path.as_ref().file_stem().unwrap_or_default().to_string_lossy(), points)
    }

    /// Writes the track.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let rows = self.stations().iter().map(|at| format!("{},{},{},{}\n", at.x, at.y, at.width_right, at.width_left));
        files::write(path.as_ref(), rows.collect::<String>().as_bytes())
    }

    /// The track through a centre line.
    pub fn from_points(name: &str, points: Points) -> Result<Self> {
        ensure!(points.xy.len() > 2, "a track needs three points");
        let half = points.width.unwrap_or(12.0) / 2.0;
        let get = |list: &Option<Vec<f64>>, index: usize, default| list.as_ref().map_or(default, |list| list[index]);
        let rows = points.xy.iter().enumerate().map(|(index, &[x, y])| {
            let (left, right) = (get(&points.width_left, index, half), get(&points.width_right, index, half));
            [x, y, get(&points.z, index, 0.0), left, right, get(&points.banking, index, 0.0)]
        });
        let closed = points.closed.unwrap_or(true);
        let (samples, step) = Spline::new(rows.collect(), closed).evenly(1.0);
        let verge = Verge { kerb: 1.2, runoff: Surface::Grass, wall: 8.0 };
        let mut heading = 0.0;
        let stations = samples.iter().map(|sample| {
            let [x, y, z, width_left, width_right, banking] = sample.value;
            let (first, second) = ([sample.first[0], sample.first[1]], [sample.second[0], sample.second[1]]);
            heading += wrapped(libm::atan2(first[1], first[0]) - heading);
            let curvature = cross(first, second) / (norm(first) * norm(first) * norm(first));
            let slope = sample.first[2];
            Station {
                x,
                y,
                z,
                heading,
                curvature,
                width_left,
                width_right,
                slope,
                banking,
                verge_left: verge,
                verge_right: verge,
            }
        });
        Ok(Self::new(name, stations.collect(), step, closed))
    }
}
