//! A page that sets one driver's lap against another's.

use hairpin_base::Result;
use hairpin_track::Track;

use crate::canvas::{Canvas, PAPER};
use crate::chart::{self, Curve};
use crate::map;
use crate::picture::{KPH_PER_MPS, Trace, summary};

const PAGE: [u32; 2] = [1800, 2000];
const MAP: [[f64; 2]; 2] = [[0.0, 110.0], [1800.0, 890.0]];
/// The top of the first chart, each one's height, and the step from one to the next.
const CHARTS: [f64; 3] = [975.0, 240.0, 365.0];
/// Standard deviations either side that hold nine laps in ten.
const BAND: f64 = 1.645;

/// A lap with its uncertainty. Each list has a value for each of the trace's points, or is empty if it is certain.
#[derive(Clone, Debug, Default)]
pub struct Likeness {
    /// Its points are evenly spaced from the start.
    pub trace: Trace,
    /// Metres to the left of the centre line.
    pub offset: Vec<f64>,
    /// The standard deviation of that.
    pub offset_std: Vec<f64>,
    /// Likewise of the speed.
    pub speed_std: Vec<f64>,
}

/// A PNG image of the first lap on a map, over charts of both lines and speeds, and of the time that the first loses.
pub fn portrait(track: &Track, title: &str, laps: [&Likeness; 2]) -> Result<Vec<u8>> {
    let mut canvas = Canvas::new(PAGE, PAPER).expect("the page has a size");
    map::draw(&mut canvas, MAP, track, Some(&laps[0].trace));
    canvas.heading(title, &format!("{}  ·  bands hold nine laps in ten", summary(track)));

    let speeds = laps.map(|Likeness { trace, speed_std, .. }| Curve {
        label: &trace.label,
        points: trace.s.iter().zip(&trace.speed).map(|(&s, speed)| [s, KPH_PER_MPS * speed]).collect(),
        band: speed_std.iter().map(|deviation| BAND * KPH_PER_MPS * deviation).collect(),
        is_faint: false,
    });
    let middle = |s: f64| 0.5 * (track.at(s).width_left - track.at(s).width_right);
    let lines = laps.map(|Likeness { trace, offset, offset_std, .. }| Curve {
        points: trace.s.iter().zip(offset).map(|(&s, offset)| [s, offset - middle(s)]).collect(),
        band: offset_std.iter().map(|deviation| BAND * deviation).collect(),
        ..Curve::default()
    });
    let edges = [1.0, -1.0].map(|side| Curve {
        points: laps[0].trace.s.iter().map(|&s| [s, side * (track.at(s).width_left - middle(s))]).collect(),
        is_faint: true,
        ..Curve::default()
    });
    let [ours, theirs] = laps.map(|lap| clock(&lap.trace));
    let lost = laps[0]
        .trace
        .s
        .iter()
        .zip(&ours)
        .enumerate()
        .filter_map(|(index, (&s, time))| Some([s, time - theirs.get(index * theirs.len() / ours.len())?]));
    let charts: [(&str, Vec<Curve>); 3] = [
        ("Speed, km/h", speeds.into()),
        ("Line, m left of the middle, between the edges", lines.into_iter().chain(edges).collect()),
        ("Time lost so far, s", vec![Curve { points: lost.collect(), ..Curve::default() }]),
    ];
    for ((title, curves), row) in charts.iter().zip(0..) {
        let top = CHARTS[0] + CHARTS[2] * f64::from(row);
        chart::draw(&mut canvas, [[100.0, top], [1752.0, top + CHARTS[1]]], track, title, curves);
    }
    canvas.into_png()
}

/// Seconds from a trace's start to each of its points.
fn clock(Trace { xy, speed, .. }: &Trace) -> Vec<f64> {
    let links = xy.windows(2).zip(speed.windows(2)).scan(0.0, |time, (xy, speeds)| {
        *time += libm::hypot(xy[1][0] - xy[0][0], xy[1][1] - xy[0][1]) / speeds[0].midpoint(speeds[1]);
        Some(*time)
    });
    [0.0].into_iter().chain(links).collect()
}
