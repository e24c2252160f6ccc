//! One frame of a race, from above a car.

use hairpin_track::Track;

use crate::canvas::{Camera, Canvas, Colour, INK};
use crate::scenery::{LAND, Stretch, draw_start_and_finish};

/// How many of the followed car's lengths fit in the frame's shorter side.
const CARS_IN_VIEW: f64 = 16.0;
const FOLLOWED: Colour = 0xffc533;
const RIVALS: [Colour; 5] = [0x3d9bff, 0xf25f5c, 0x2fd0b0, 0xc38bff, 0xf4f4f4];

/// A car, in the track's coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sprite {
    /// Metres east, of the car's middle.
    pub x: f64,
    /// Metres north.
    pub y: f64,
    /// Radians anticlockwise from east.
    pub heading: f64,
    /// Metres.
    pub length: f64,
    /// Metres.
    pub width: f64,
}

/// The view around `cars[follow]`, which points up, as `size[1]` rows of `size[0]` pixels of red, green and blue
/// bytes. If there is no such car, it is the view from the start line.
pub fn frame(track: &Track, cars: &[Sprite], follow: usize, size: [u32; 2]) -> Vec<u8> {
    let Some(mut canvas) = Canvas::new(size, LAND) else { return Vec::new() };
    let start = &track.stations()[0];
    let spectator = Sprite { x: start.x, y: start.y, heading: start.heading, length: 4.5 * track.step(), width: 0.0 };
    let car = cars.get(follow).unwrap_or(&spectator);
    let ([width, height], (sine, cosine)) = (size.map(f64::from), libm::sincos(car.heading));
    let camera = Camera {
        target: [car.x, car.y],
        // Most of the frame is given to the road ahead.
        anchor: [width / 2.0, 0.72 * height],
        up: [cosine, sine],
        pixels_per_metre: width.min(height) / (CARS_IN_VIEW * car.length.max(0.05)),
    };

    for stretch in visible(track, &camera, [width, height]) {
        stretch.draw_verges(&mut canvas);
        stretch.draw_road(&mut canvas);
    }
    draw_start_and_finish(&mut canvas, track, &camera);
    for (index, rival) in cars.iter().enumerate().filter(|&(index, _)| index != follow) {
        draw_car(&mut canvas, rival, &camera, RIVALS[index % RIVALS.len()]);
    }
    cars.get(follow).into_iter().for_each(|car| draw_car(&mut canvas, car, &camera, FOLLOWED));
    canvas
        .0
        .data()
        .as_chunks::<4>()
        .0
        .iter()
        .map(|&[red, green, blue, _]| [red, green, blue])
        .collect::<Vec<_>>()
        .into_flattened()
}

/// The stretches of track that show, from the lowest to the highest.
fn visible<'a>(track: &'a Track, camera: &Camera, size: [f64; 2]) -> Vec<Stretch<'a>> {
    let shows = track.stations().iter().map(|station| {
        let reach = (station.width_left + station.verge_left.wall).max(station.width_right + station.verge_right.wall);
        let (pixel, margin) = (camera.pixel([station.x, station.y]), (reach + track.step()) * camera.pixels_per_metre);
        (0..2).all(|axis| (-margin..size[axis] + margin).contains(&pixel[axis]))
    });
    let (mut runs, mut end) = (Vec::new(), 0);
    for run in shows.collect::<Vec<_>>().chunk_by(|a, b| a == b) {
        end += run.len();
        runs.extend(run[0].then_some((end - run.len(), end)));
    }
    let height = |&(first, end): &(usize, usize)| track.stations()[first.midpoint(end)].z;
    runs.sort_by(|a, b| height(a).total_cmp(&height(b)));
    runs.into_iter().map(|(first, end)| Stretch::new(track, first, end, camera)).collect()
}

fn draw_car(canvas: &mut Canvas, car: &Sprite, camera: &Camera, colour: Colour) {
    // Half outlines, in half-lengths forward and half-widths to the side.
    const BODY: &[[f64; 2]] = &[[1.0, 0.55], [0.8, 1.0], [-0.9, 1.0], [-1.0, 0.8]];
    const WINDSCREEN: &[[f64; 2]] = &[[0.42, 0.75], [0.1, 0.6]];
    const WING: &[[f64; 2]] = &[[-0.78, 0.9], [-0.95, 0.9]];
    let (sine, cosine) = libm::sincos(car.heading);
    for (half, colour) in [(BODY, colour), (WINDSCREEN, INK), (WING, INK)] {
        let outline = half.iter().copied().chain(half.iter().rev().map(|&[forward, left]| [forward, -left]));
        let pixels = outline.map(|[forward, left]| {
            let (forward, left) = (forward * car.length / 2.0, left * car.width / 2.0);
            camera.pixel([car.x + forward * cosine - left * sine, car.y + forward * sine + left * cosine])
        });
        canvas.fill(pixels, colour);
    }
}
