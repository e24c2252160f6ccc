//! The view from above a car, in shades of grey. It is scalar code, so its bits are the same at every SIMD level.

use std::cell::RefCell;

use hairpin_track::Surface;

use super::stencil::{Point, Stencil};
use crate::Course;
use crate::pack::Pack;

/// The share of the image's height that is ahead of the car's middle.
const AHEAD: f32 = 0.75;

/// Shades, in fifths. The lighter the ground, the better it is to drive on; beyond the walls it is 0.
const CAR: u8 = 1;
const GRAVEL: u8 = 2;
const GRASS: u8 = 3;
const KERB: u8 = 4;
const ROAD: u8 = 5;

/// The `pixels` feature.
#[derive(Clone, Copy)]
pub struct Pixels {
    /// Width and height.
    pub size: [usize; 2],
    /// Metres from the car's middle to the top.
    pub range: f32,
}

/// Takes places on a course to the image.
struct Camera {
    position: [f32; 2],
    /// The car's direction, at the length in pixels of one metre.
    facing: [f32; 2],
    anchor: Point,
}

/// A station, placed in the image. Pairs are left, then right.
struct Rung {
    row: usize,
    edges: [Point; 2],
    kerbs: [Point; 2],
    walls: [Point; 2],
    runoff: [u8; 2],
}

impl Pixels {
    pub fn count(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Writes what one seat of one race sees.
    pub fn draw(&self, pack: &Pack, seat: usize, lane: usize, image: &mut [f32]) {
        thread_local!(static SCRATCH: RefCell<(Stencil, Vec<Rung>)> = RefCell::default());
        let ([width, height], body) = (self.size.map(|side| side as f32), &pack.runners[seat].body);
        let per_metre = AHEAD * height / self.range;
        let camera = Camera {
            position: [body.position[0][lane], body.position[1][lane]],
            facing: [body.facing[0][lane] * per_metre, body.facing[1][lane] * per_metre],
            anchor: [0.5 * width, AHEAD * height],
        };
        SCRATCH.with_borrow_mut(|(stencil, rungs)| {
            self.find_rungs(&pack.courses.lanes[lane], &camera, per_metre, rungs);
            stencil.clear(self.size);
            draw_ground(stencil, rungs);
            draw_cars(stencil, pack, lane, &camera);
            image.iter_mut().zip(stencil.shades()).for_each(|(value, &shade)| *value = f32::from(shade) / 5.0);
        });
    }

    /// Lists the stations whose ground may show, in order.
    fn find_rungs(&self, course: &Course, camera: &Camera, per_metre: f32, rungs: &mut Vec<Rung>) {
        let (step, stations) = (per_metre * course.track.step() as f32, course.track.stations());
        let (half, margin) = (self.size.map(|side| 0.5 * side as f32), per_metre * course.reach + 2.0 * step);
        rungs.clear();
        let mut row = 0;
        while let Some(section) = course.sections.get(row) {
            let [x, y, cos, sin] = section.pose;
            let centre = camera.point([x, y]);
            let outside = ((centre[0] - half[0]).abs() - half[0]).max((centre[1] - half[1]).abs() - half[1]) - margin;
            if outside > 0.0 {
                // Stations are a step apart, so none of those passed over can be in view.
                row = row.saturating_add(1.max((outside / step) as usize));
                continue;
            }
            let leftward = camera.turn([-sin, cos]);
            let across = |left: f32, right: f32| [moved(centre, leftward, left), moved(centre, leftward, -right)];
            let ([left, right], station) = (section.verges, stations.get(row).unwrap_or(&stations[0]));
            rungs.push(Rung {
                row,
                edges: across(section.shape[2], section.shape[3]),
                kerbs: across(left[0], right[0]),
                walls: across(left[1], right[1]),
                runoff: [shade(station.verge_left.runoff), shade(station.verge_right.runoff)],
            });
            row += 1;
        }
    }
}

impl Camera {
    fn turn(&self, [east, north]: [f32; 2]) -> Point {
        let [cos, sin] = self.facing;
        [east * sin - north * cos, -(east * cos + north * sin)]
    }

    fn point(&self, [x, y]: [f32; 2]) -> Point {
        moved(self.anchor, self.turn([x - self.position[0], y - self.position[1]]), 1.0)
    }
}

/// From dark to light, so that where parts of the track overlap the lighter shows.
fn draw_ground(stencil: &mut Stencil, rungs: &[Rung]) {
    let stretches = || rungs.chunk_by(|a, b| a.row + 1 == b.row);
    for shade in [GRAVEL, GRASS, KERB] {
        for stretch in stretches() {
            cut_runoff(stencil, stretch, 0, shade, |rung| [rung.walls[0], rung.edges[0]]);
            cut_runoff(stencil, stretch, 1, shade, |rung| [rung.edges[1], rung.walls[1]]);
            if shade == KERB {
                stencil.cut(stretch.iter().map(|rung| rung.kerbs));
            }
        }
        stencil.paint(shade);
    }
    stretches().for_each(|stretch| stencil.cut(stretch.iter().map(|rung| rung.edges)));
    stencil.paint(ROAD);
}

/// Cuts out the run-off of one shade on one side. A station's reaches to the next station.
fn cut_runoff(stencil: &mut Stencil, stretch: &[Rung], side: usize, shade: u8, pair: impl Fn(&Rung) -> [Point; 2]) {
    for run in stretch.split_inclusive(|rung| rung.runoff[side] != shade).filter(|run| run.len() > 1) {
        stencil.cut(run.iter().map(&pair));
    }
}

fn draw_cars(stencil: &mut Stencil, pack: &Pack, lane: usize, camera: &Camera) {
    for (runner, chassis) in pack.runners.iter().zip(&pack.chassis).filter(|(runner, _)| runner.present[lane] > 0.0) {
        let [position, [cos, sin], [length, width]] =
            [&runner.body.position[..], &runner.body.facing, &chassis.half_size]
                .map(|columns| [columns[0][lane], columns[1][lane]]);
        let (middle, forward, leftward) = (camera.point(position), camera.turn([cos, sin]), camera.turn([-sin, cos]));
        let end = |along: f32| [width, -width].map(|aside| moved(moved(middle, forward, along), leftward, aside));
        stencil.cut([end(-length), end(length)].into_iter());
        // A car that is smaller than a pixel could slip between their centres.
        stencil.dot(middle, CAR);
    }
    stencil.paint(CAR);
}

fn shade(surface: Surface) -> u8 {
    match surface {
        Surface::Tarmac | Surface::Kerb => KERB,
        Surface::Gravel => GRAVEL,
        _ => GRASS,
    }
}

fn moved([x, y]: Point, [right, down]: Point, by: f32) -> Point {
    [x + by * right, y + by * down]
}
