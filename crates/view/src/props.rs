//! The arcade's ramps, boxes, hazards and shells.

use hairpin_track::Track;

use crate::canvas::{Align, Camera, Canvas, INK, Pixel, WHITE, faded};
use crate::scenery::{LEFT, RIGHT};
use crate::shot::Prop;
use crate::trackside::{SHADOW, shadow, wall};

/// How far along the track it is.
pub fn s(prop: &Prop) -> f64 {
    let (Prop::Ramp([s, _]) | Prop::ItemBox([s, _]) | Prop::Hazard([s, _]) | Prop::Shell(s)) = *prop;
    s
}

/// Items are sized to a car's `width`.
pub fn draw(canvas: &mut Canvas, track: &Track, camera: &Camera, prop: &Prop, width: f64) {
    let pixel = |s: f64, offset: f64| {
        let [x, y, _] = track.point(s, offset);
        camera.pixel([x, y])
    };
    let (size, [right, down]) = (width * camera.pixels_per_metre, shadow(camera, 0.25 * width));
    match *prop {
        Prop::Ramp([foot, lip]) => {
            let on_ramp = |along: f64, across: f64| {
                let s = foot + along * (lip - foot);
                let [left, right] = [LEFT, RIGHT].map(|side| wall(track, s, side));
                pixel(s, left - across * (left + right))
            };
            draw_ramp(canvas, on_ramp);
        }
        Prop::ItemBox([s, offset]) => {
            let [x, y] = pixel(s, offset);
            let layers = [(1.0, 0.68, faded(SHADOW, 0.4)), (0.0, 0.68, WHITE), (0.0, 0.58, 0xb558f0)];
            for (moved, half, colour) in layers {
                let corner =
                    |sign: f64| [x + moved * right + sign * half * size, y + moved * down + sign * half * size];
                canvas.panel(corner(-1.0), corner(1.0), 0.3 * half * size, colour);
            }
            canvas.headline("?", [x, y], 1.15 * size, Align::Centre, WHITE);
        }
        Prop::Hazard([s, offset]) => {
            let [x, y] = pixel(s, offset);
            let triangle =
                |reach: f64| [[0.0, -1.1], [1.0, 0.65], [-1.0, 0.65]].map(|[a, b]| [x + a * reach, y + b * reach]);
            canvas.fill(triangle(0.85 * size), INK);
            canvas.fill(triangle(0.68 * size), 0xffd23d);
            canvas.text("!", [x, y - 0.04 * size], 0.9 * size, Align::Centre, INK);
        }
        Prop::Shell(s) => {
            let [x, y] = pixel(s, 0.0);
            canvas.line([pixel(s - 2.5 * width, 0.0), [x, y]], 0.6 * size, faded(0x7cc4ff, 0.45));
            canvas.disc([x + 4.0 * right, y + 4.0 * down], 0.5 * size, faded(SHADOW, 0.35));
            [(0.62, WHITE), (0.5, 0x1f6fe0), (0.2, 0x9fd2ff)].into_iter().for_each(|(radius, colour)| {
                canvas.disc([x, y], radius * size, colour);
            });
        }
    }
}

/// `at` takes shares of its length, and of its width.
fn draw_ramp(canvas: &mut Canvas, at: impl Fn(f64, f64) -> Pixel) {
    const ARROWS: u32 = 7;
    let bands = [(1.0, 1.22, faded(SHADOW, 0.4)), (0.0, 1.0, 0xe8742a), (0.5, 1.0, 0xf58634), (0.93, 1.0, WHITE)];
    for (from, to, colour) in bands {
        canvas.fill([at(from, 0.0), at(to, 0.0), at(to, 1.0), at(from, 1.0)], colour);
    }
    for (arrow, foot) in (0..ARROWS).flat_map(|arrow| [(arrow, 0.14), (arrow, 0.5)]) {
        let chevron = [[0.0, 0.2], [0.18, 0.5], [0.0, 0.8], [0.13, 0.8], [0.31, 0.5], [0.13, 0.2]];
        let place = |[along, across]: [f64; 2]| at(foot + along, (f64::from(arrow) + across) / f64::from(ARROWS));
        canvas.fill(chevron.map(place), 0xffe9a8);
    }
}
