//! A page with a track's map over a chart.

use hairpin_base::{Result, ensure};
use hairpin_track::{SegmentKind, Track};

use crate::canvas::{Canvas, PAPER, extent};
use crate::chart::{self, Curve};
use crate::map;

const PAGE: [u32; 2] = [1800, 1400];
const MAP: [[f64; 2]; 2] = [[0.0, 110.0], [1800.0, 1030.0]];
const CHART: [[f64; 2]; 2] = [[100.0, 1110.0], [1752.0, 1340.0]];
/// Charts give speeds as a dashboard does.
pub const KPH_PER_MPS: f64 = 3.6;

/// A path along a track, with one `xy`, `s` and `speed` for each sample.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// Its name in the chart's legend.
    pub label: String,
    /// Metres, in the track's coordinates.
    pub xy: Vec<[f64; 2]>,
    /// Metres along the centre line. It may wrap at the start line, or run on.
    pub s: Vec<f64>,
    /// Metres a second.
    pub speed: Vec<f64>,
}

/// A PNG image of the track's map with the first trace on it, coloured by speed, over a chart of every trace's speed.
/// With no traces, the chart is of the track's elevation.
pub fn picture(track: &Track, title: &str, traces: &[Trace]) -> Result<Vec<u8>> {
    for Trace { label, xy, s, speed } in traces {
        let (points, distances, speeds) = (xy.len(), s.len(), speed.len());
        ensure!(
            points == distances && points == speeds,
            "trace `{label}` has {points} points, {distances} distances and {speeds} speeds"
        );
    }
    let mut canvas = Canvas::new(PAGE, PAPER).expect("the page has a size");
    map::draw(&mut canvas, MAP, track, traces.first());
    canvas.heading(title, &summary(track));

    let speeds = traces.iter().map(|trace| {
        let points = trace.s.iter().zip(&trace.speed).map(|(&s, speed)| [s, speed * KPH_PER_MPS]);
        Curve { label: &trace.label, points: points.collect(), ..Curve::default() }
    });
    if traces.is_empty() {
        let heights = track.stations().iter().enumerate().map(|(index, at)| [index as f64 * track.step(), at.z]);
        chart::draw(
            &mut canvas,
            CHART,
            track,
            "Elevation, m",
            &[Curve { points: heights.collect(), ..Curve::default() }],
        );
    } else {
        chart::draw(&mut canvas, CHART, track, "Speed, km/h", &speeds.collect::<Vec<_>>());
    }
    canvas.into_png()
}

pub fn summary(track: &Track) -> String {
    let turns = track.segments().iter().filter(|segment| segment.kind != SegmentKind::Straight).count();
    let widths = track.stations().iter().map(|station| station.width_left + station.width_right);
    let [narrowest, widest] = extent(widths).unwrap_or_default().map(|width| format!("{width:.1}"));
    let width = if narrowest == widest { widest } else { format!("{narrowest} to {widest}") };
    let kind = if track.is_closed() { "circuit" } else { "stage" };
    format!("{:.0} m {kind}  ·  {turns} turn{}  ·  {width} m wide", track.length(), if turns == 1 { "" } else { "s" })
}
