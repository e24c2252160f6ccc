//! Kerbs, run-off and walls. Lengths are for a full-size track, and shrink with a model.

use crate::locate::Locator;
use crate::plane::{between, cross, direction, dot, left_of, moved};
use crate::segments::{Bend, bends};
use crate::series::Series;
use crate::station::{Station, Surface, Verge};
use crate::survey::GivenVerge;

const KERB: f64 = 1.2;
/// How many steps before and after a bend the racing line may still touch the edge.
const KERB_REACH: [isize; 2] = [60, 80];
const GRAVEL_REACH: [isize; 2] = [25, 70];
const WALL_BEHIND_GRASS: f64 = 7.0;
const WALL_BEHIND_GRAVEL: f64 = 15.0;
const NEAREST_WALL: f64 = 2.5;
/// The most that a wall closes in for each metre along, so that a car glances off it.
const WALL_SLOPE: f64 = 0.12;
/// How many steps either side of a crossover the other road is ignored.
const CROSSOVER_REACH: isize = 60;

/// Works out both verges of every station.
pub fn lay(stations: &mut [Station], series: Series, step: f64, scale: f64) {
    let plain = Verge { kerb: 0.0, runoff: Surface::Grass, wall: WALL_BEHIND_GRASS * scale };
    let mut verges = [vec![plain; stations.len()], vec![plain; stations.len()]];
    let bends = bends(stations, step, series.closed);
    for (number, bend) in bends.iter().enumerate() {
        let around = |[before, after]: [isize; 2]| {
            (-before..(bend.end - bend.start) as isize + after).map(|by| series.shifted(bend.start, by))
        };
        for side in &mut verges {
            around(KERB_REACH).for_each(|index| side[index].kerb = KERB * scale);
        }
        let previous = &bends[(number + bends.len() - 1) % bends.len()];
        if needs_gravel(bend, (bend.start + series.len - previous.end) % series.len, scale) {
            for index in around(GRAVEL_REACH) {
                let verge = &mut verges[usize::from(bend.angle > 0.0)][index];
                (verge.runoff, verge.wall) = (Surface::Gravel, WALL_BEHIND_GRAVEL * scale);
            }
        }
    }

    let neighbours = Neighbours::new(stations, series, step);
    for (side, verges) in verges.iter_mut().enumerate() {
        let walls = verges.iter().zip(&*stations).map(|(verge, station)| verge.wall.min(room_inside(station, side)));
        let mut walls: Vec<_> = walls.map(|wall| wall.max(NEAREST_WALL * scale)).collect();
        for index in (0..walls.len()).step_by(Neighbours::STRIDE) {
            walls[index] = neighbours.room(index, side, walls[index]).max(NEAREST_WALL * scale);
        }
        series.ease(&mut walls, WALL_SLOPE * step);
        verges.iter_mut().zip(walls).for_each(|(verge, wall)| verge.wall = wall);
    }
    for (index, station) in stations.iter_mut().enumerate() {
        (station.verge_left, station.verge_right) = (verges[0][index], verges[1][index]);
    }
}

/// Overrides the verges with whatever the source states.
pub fn adopt(stations: &mut [Station], given: impl Iterator<Item = [GivenVerge; 2]>) {
    for (station, given) in stations.iter_mut().zip(given) {
        for (verge, given) in [&mut station.verge_left, &mut station.verge_right].into_iter().zip(given) {
            verge.wall = given.wall.unwrap_or(verge.wall.max(given.kerb.unwrap_or(0.0)));
            verge.kerb = given.kerb.unwrap_or(verge.kerb).min(verge.wall);
            verge.runoff = given.runoff.unwrap_or(verge.runoff);
        }
    }
}

/// Whether cars go off fast here: in a quick corner, or after a straight of `approach` steps.
fn needs_gravel(bend: &Bend, approach: usize, scale: f64) -> bool {
    bend.angle.abs() > 0.6 && (bend.radius > 30.0 * scale || approach > 120)
}

/// Metres from the edge on one side to the centre of the turn, beyond which a wall would fold over itself.
fn room_inside(station: &Station, side: usize) -> f64 {
    let (inward, width) = [(station.curvature, station.width_left), (-station.curvature, station.width_right)][side];
    0.95 / inward.max(1e-9) - width
}

/// Finds other parts of the track that are close by. Walls change slowly, so every few stations are enough.
struct Neighbours<'a> {
    stations: &'a [Station],
    series: Series,
    locator: Locator,
    widest: f64,
    near_crossover: Vec<bool>,
}

impl<'a> Neighbours<'a> {
    const STRIDE: usize = 4;

    fn new(stations: &'a [Station], series: Series, step: f64) -> Self {
        let locator = Locator::new(stations.iter().step_by(Self::STRIDE).map(Station::xy).collect());
        let mut near_crossover = vec![false; stations.len()];
        for (index, station) in stations.iter().enumerate().step_by(Self::STRIDE) {
            let crosses = |other: usize| {
                let other = other * Self::STRIDE;
                series.apart(index, other) > CROSSOVER_REACH as usize
                    && cross(direction(station.heading), direction(stations[other].heading)).abs() > 0.2
            };
            if locator.nearest(station.xy(), 0.75 * Self::STRIDE as f64 * step, crosses).is_some() {
                (-CROSSOVER_REACH..=CROSSOVER_REACH).for_each(|by| near_crossover[series.shifted(index, by)] = true);
            }
        }
        let widest = crate::series::largest(stations.iter().flat_map(|at| [at.width_left, at.width_right]));
        Self { stations, series, locator, widest, near_crossover }
    }

    /// The radius, up to `wanted`, of the largest disc that touches this edge and no other tarmac. Its centre is
    /// halfway across the gap.
    fn room(&self, index: usize, side: usize, wanted: f64) -> f64 {
        let station = &self.stations[index];
        let outward = moved([0.0; 2], left_of(direction(station.heading)), [1.0, -1.0][side]);
        let edge = moved(station.xy(), outward, [station.width_left, station.width_right][side]);
        let counts = |other: usize| {
            let (other, apart) = (other * Self::STRIDE, self.series.apart(index, other * Self::STRIDE));
            let is_bridged =
                self.near_crossover[index] && self.near_crossover[other] && apart > 2 * CROSSOVER_REACH as usize;
            apart > 3 * Self::STRIDE && !is_bridged
        };
        let mut radius = wanted;
        for _ in 0..3 {
            let centre = moved(edge, outward, radius);
            let Some(other) = self.locator.nearest(centre, radius + self.widest, counts) else { break };
            let other = &self.stations[other * Self::STRIDE];
            let faces_left = cross(direction(other.heading), between(other.xy(), centre)) > 0.0;
            let width = if faces_left { other.width_left } else { other.width_right };
            // The disc touches the other road where |away - radius × outward| = radius + width.
            let away = between(edge, other.xy());
            let touching = (dot(away, away) - width * width) / (2.0 * (dot(away, outward) + width));
            if dot(away, outward) <= 0.0 || touching >= 0.99 * radius {
                break;
            }
            radius = touching.max(0.0);
        }
        radius
    }
}
