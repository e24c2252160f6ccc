//! One frame of a race, from above a car.

use std::ops::Range;

use hairpin_track::Track;

use crate::canvas::{Camera, Canvas, Pixel};
use crate::cars::Figure;
use crate::scenery::{BRIDGE_REACH, SUNLIT, Stretch, apart, bridges, draw_start_and_finish};
use crate::shot::{Shot, Sprite};
use crate::trackside::wall;
use crate::{dashboard, props, trackside};

/// The frame's shorter side spans this many of the followed car's lengths, or of the road's widths if that is more.
const LENGTHS_IN_VIEW: f64 = 11.0;
const WIDTHS_IN_VIEW: f64 = 3.5;

/// The view from above, as `size[1]` rows of `size[0]` pixels of red, green and blue bytes.
pub fn frame(shot: &Shot, size: [u32; 2]) -> Vec<u8> {
    let Some(mut canvas) = Canvas::new(size, trackside::MEADOW) else { return Vec::new() };
    let (track, size) = (shot.track, size.map(f64::from));
    let start = &track.stations()[0];
    let followed = shot.cars.first().copied().unwrap_or(Sprite { x: start.x, y: start.y, ..Sprite::default() });
    let span = (LENGTHS_IN_VIEW * followed.length).max(WIDTHS_IN_VIEW * (start.width_left + start.width_right));
    let camera = camera(track, &followed, span, size);
    let runs = visible(track, &camera, size);
    let stretches: Vec<_> = runs.iter().map(|run| Stretch::new(track, run.start, run.end, &camera)).collect();

    trackside::draw(&mut canvas, track, &camera, span);
    stretches.iter().for_each(|stretch| stretch.draw_verges(&mut canvas, &SUNLIT));
    draw_roads(&mut canvas, &stretches);
    draw_start_and_finish(&mut canvas, track, &camera);

    let present = shot.cars.iter().enumerate().filter(|(_, car)| car.is_present);
    let figures: Vec<_> = present.rev().map(|(seat, car)| Figure::new(car, seat, &camera)).collect();
    let (bridges, reach) = (bridges(track, runs.into_iter().flatten()), BRIDGE_REACH * track.step());
    // A car goes over the deck a little before its middle does.
    let is_above = |s: f64| bridges.iter().any(|&bridge| apart(track, s, bridge) < 1.5 * reach);
    let draw_level = |canvas: &mut Canvas, level: bool| {
        let on_level = || figures.iter().filter(|figure| is_above(figure.car.s) == level);
        let props = shot.props.iter().filter(|prop| is_above(props::s(prop)) == level);
        props.for_each(|prop| props::draw(canvas, track, &camera, prop, followed.width));
        on_level().for_each(|figure| figure.draw_wake(canvas));
        on_level().for_each(|figure| figure.draw(canvas));
    };
    draw_level(&mut canvas, false);
    for &s in &bridges {
        let around = |reach: f64| Stretch::between(track, [s - reach, s + reach], &camera);
        around(reach).draw_deck(&mut canvas);
        draw_roads(&mut canvas, &[around(reach + track.step())]);
        let is_hidden = |car: &Sprite| {
            let (foot, offset) = track.project_near([car.x, car.y], s);
            apart(track, foot, s) < reach && offset.abs() < wall(track, foot, offset.signum()) + 0.5 * car.length
        };
        let hidden = figures.iter().filter(|figure| !is_above(figure.car.s) && is_hidden(figure.car));
        hidden.for_each(|figure| figure.draw_ghost(&mut canvas));
    }
    draw_level(&mut canvas, true);

    dashboard::draw(&mut canvas, shot, &figures);
    canvas.into_rgb()
}

/// Looks along the road and not along the car, so that the picture holds steady while the car slides or spins.
fn camera(track: &Track, car: &Sprite, span: f64, size: Pixel) -> Camera {
    let [east, north] = (-2..=6).fold([0.0; 2], |[east, north], place| {
        let (sine, cosine) = libm::sincos(track.at(car.s + f64::from(place) * 0.06 * span).heading);
        [east + cosine, north + sine]
    });
    // Most of the frame is given to the road ahead.
    Camera::following([car.x, car.y], libm::atan2(north, east), span, size, 0.7)
}

/// The runs of stations that may show, or have a bridge that does.
fn visible(track: &Track, camera: &Camera, size: Pixel) -> Vec<Range<usize>> {
    let shows = track.stations().iter().map(|station| {
        let reach = (station.width_left + station.verge_left.wall).max(station.width_right + station.verge_right.wall);
        let margin = (reach + BRIDGE_REACH * track.step()) * camera.pixels_per_metre;
        let pixel = camera.pixel([station.x, station.y]);
        (0..2).all(|axis| (-margin..size[axis] + margin).contains(&pixel[axis]))
    });
    let (mut runs, mut end) = (Vec::new(), 0);
    for run in shows.collect::<Vec<_>>().chunk_by(|a, b| a == b) {
        end += run.len();
        runs.extend(run[0].then_some(end - run.len()..end));
    }
    runs
}

fn draw_roads(canvas: &mut Canvas, stretches: &[Stretch]) {
    stretches.iter().for_each(|stretch| stretch.draw_barriers(canvas));
    stretches.iter().for_each(|stretch| stretch.draw_road(canvas, &SUNLIT));
    stretches.iter().for_each(|stretch| stretch.draw_markings(canvas));
}
