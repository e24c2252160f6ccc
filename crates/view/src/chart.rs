//! A chart against distance along the track.

use hairpin_track::{SegmentKind, Track};

use crate::canvas::{Align, Canvas, Colour, FAINT_INK, INK, Pixel, WHITE, extent, faded, round_step, text_width};
use crate::map::short_name;

pub const CURVES: [Colour; 5] = [0xe0532f, 0x2a6fd6, 0x1e9e78, 0x9558d6, 0xc99700];
const CORNER_BAND: Colour = 0xeceef0;
pub const GRID: Colour = 0xd9dce0;
pub const TEXT_SIZE: f64 = 19.0;

/// Values against `s`.
#[derive(Default)]
pub struct Curve<'a> {
    pub label: &'a str,
    pub points: Vec<[f64; 2]>,
    /// How far a band reaches either side of each point; empty for none.
    pub band: Vec<f64>,
    /// Whether it is only there to read the others against.
    pub is_faint: bool,
}

/// Draws the curves between two corners, with the axes' numbers and the legend outside them.
pub fn draw(
    canvas: &mut Canvas,
    [[left, top], [right, bottom]]: [Pixel; 2],
    track: &Track,
    title: &str,
    curves: &[Curve],
) {
    let edges = |curve: &Curve, side: f64| {
        curve.points.iter().zip(&curve.band).map(|(&[s, value], reach)| [s, value + side * reach]).collect::<Vec<_>>()
    };
    let values = curves.iter().flat_map(|curve| [curve.points.clone(), edges(curve, 1.0), edges(curve, -1.0)].concat());
    let values = values.map(|point| point[1]);
    let [least, most] = extent(values.filter(|value| value.abs() < 1e12)).unwrap_or_default();
    let step = round_step((most - least).max(0.5) / 5.0);
    let digits = usize::from(step < 1.0);
    let (lowest, highest) = ((least / step).floor(), (most / step).floor() + 1.0);
    let x = |s: f64| left + (right - left) * s / track.length();
    let y = |value: f64| bottom + (top - bottom) * (value / step - lowest) / (highest - lowest);

    canvas.rectangle([left, top], [right, bottom], WHITE);
    let mut named_up_to = 0.0;
    for corner in track.segments().iter().filter(|segment| segment.kind != SegmentKind::Straight) {
        canvas.rectangle([x(corner.start), top], [x(corner.end) - 1.0, bottom], CORNER_BAND);
        let (name, middle) = (short_name(corner), x(corner.start.midpoint(corner.end)));
        if middle - text_width(&name, 16.0) / 2.0 > named_up_to {
            canvas.text(&name, [middle, top - 12.0], 16.0, Align::Centre, FAINT_INK);
            named_up_to = middle + text_width(&name, 16.0) / 2.0 + 4.0;
        }
    }
    for value in (lowest as i64..=highest as i64).map(|tick| tick as f64 * step) {
        canvas.line([[left, y(value)], [right, y(value)]], 1.0, GRID);
        canvas.text(&format!("{value:.digits$}"), [left - 10.0, y(value)], TEXT_SIZE, Align::Right, FAINT_INK);
    }
    let spacing = round_step((track.length() / 12.0).max(1.0));
    for s in (0..=(track.length() / spacing) as u32).map(|tick| f64::from(tick) * spacing) {
        canvas.line([[x(s), bottom], [x(s), bottom + 6.0]], 1.0, FAINT_INK);
        canvas.text(&format!("{s:.0} m"), [x(s), bottom + 22.0], TEXT_SIZE, Align::Centre, FAINT_INK);
    }

    for (curve, colour) in curves.iter().zip(CURVES).rev() {
        let outline = edges(curve, 1.0).into_iter().chain(edges(curve, -1.0).into_iter().rev());
        canvas.fill(outline.map(|[s, value]| [x(s), y(value)]), faded(colour, 0.25));
    }

    canvas.text(title, [left - 52.0, top - 48.0], 24.0, Align::Left, INK);
    let mut legend_end = right;
    // The first curve is the subject, so it is drawn last.
    for (index, curve) in curves.iter().enumerate().rev() {
        let (colour, width) = (CURVES[index % CURVES.len()], if index == 0 { 3.0 } else { 2.0 });
        let (colour, width) = if curve.is_faint { (FAINT_INK, 1.0) } else { (colour, width) };
        for lap in on_track(&curve.points, track).chunk_by(|a, b| (a[0] - b[0]).abs() < track.length() / 2.0) {
            canvas.line(lap.iter().map(|&[s, value]| [x(s), y(value)]), width, colour);
        }
        if !curve.label.is_empty() {
            canvas.text(curve.label, [legend_end, top - 48.0], 21.0, Align::Right, INK);
            legend_end -= text_width(curve.label, 21.0) + 10.0;
            canvas.line([[legend_end - 28.0, top - 48.0], [legend_end, top - 48.0]], 4.0, colour);
            legend_end -= 60.0;
        }
    }
}

/// The finite points, with `s` brought into the chart's range.
fn on_track(points: &[[f64; 2]], track: &Track) -> Vec<[f64; 2]> {
    let length = track.length();
    let place = |s: f64| if track.is_closed() && s != length { s.rem_euclid(length) } else { s.clamp(0.0, length) };
    points
        .iter()
        .filter(|point| point.iter().all(|value| value.is_finite()))
        .map(|&[s, value]| [place(s), value])
        .collect()
}
