//! A page with each group of rivals' lead over the driver, from the start to the flag.

use hairpin_base::Result;

use crate::canvas::{Align, Canvas, Colour, FAINT_INK, INK, PAPER, Pixel, WHITE, extent, round_step, text_width};
use crate::chart::{CURVES, GRID, TEXT_SIZE};

const PAGE: [u32; 2] = [1600, 900];
const MARGIN: f64 = 48.0;
const LEFT: f64 = 124.0;
const TOP: f64 = 130.0;
const BOTTOM: f64 = 800.0;
const LABEL_SIZE: f64 = 22.0;
/// The most room that the curves' names get, to the right of the chart.
const LABEL_ROOM: f64 = 400.0;

/// Metres ahead of the driver, at even shares of the race. A curve stops at its first gap.
#[derive(Clone, Debug)]
pub struct GapCurve<'a> {
    /// The group's name.
    pub label: String,
    /// Where it was.
    pub lead: &'a [Option<f64>],
    /// Where it was meant to be.
    pub target: Option<&'a [Option<f64>]>,
}

/// From shares of the race and metres to pixels.
struct Axes {
    right: f64,
    /// Metres between the lines of the grid, and the lowest and highest line in those steps.
    step: f64,
    lines: [f64; 2],
}

/// A PNG image of each curve against its dashed target.
pub fn gap_chart(title: &str, caption: &str, curves: &[GapCurve]) -> Result<Vec<u8>> {
    let mut canvas = Canvas::new(PAGE, PAPER).expect("the page has a size");
    let size = (36.0 * (f64::from(PAGE[0]) - 2.0 * MARGIN) / text_width(title, 36.0)).clamp(16.0, 36.0);
    canvas.text(title, [MARGIN, 46.0], size, Align::Left, INK);
    let key =
        if curves.iter().any(|curve| curve.target.is_some()) { "  ·  dashed: the director's target" } else { "" };
    canvas.text(&format!("{caption}{key}"), [MARGIN, 88.0], 22.0, Align::Left, FAINT_INK);

    let axes = Axes::around(curves);
    axes.draw(&mut canvas);
    let mut labels = vec![(axes.y(0.0), "the driver", INK)];
    for (curve, &colour) in curves.iter().zip(CURVES.iter().cycle()) {
        canvas.dashed_line(axes.points(curve.target.unwrap_or_default()), 2.0, colour);
        canvas.line(axes.points(curve.lead), 3.5, colour);
        labels.extend(axes.points(curve.lead).last().map(|[_, y]| (y, curve.label.as_str(), colour)));
    }
    name_curves(&mut canvas, axes.right, labels);
    canvas.into_png()
}

impl Axes {
    fn around(curves: &[GapCurve]) -> Self {
        let values = curves.iter().flat_map(|curve| curve.lead.iter().chain(curve.target.unwrap_or_default()));
        let values = values.flatten().copied().filter(|metres| metres.abs() < 1e12).chain([-1.0, 1.0]);
        let [least, most] = extent(values).unwrap_or_default();
        let step = round_step(((most - least) / 10.0).max(1.0));
        let widest = curves.iter().map(|curve| text_width(&curve.label, LABEL_SIZE)).fold(100.0, f64::max);
        let right = f64::from(PAGE[0]) - MARGIN - 16.0 - widest.min(LABEL_ROOM);
        Self { right, step, lines: [(least / step).floor(), (most / step).ceil()] }
    }

    fn x(&self, share: f64) -> f64 {
        LEFT + (self.right - LEFT) * share
    }

    fn y(&self, metres: f64) -> f64 {
        BOTTOM + (TOP - BOTTOM) * (metres / self.step - self.lines[0]) / (self.lines[1] - self.lines[0])
    }

    fn points(&self, values: &[Option<f64>]) -> impl Iterator<Item = Pixel> {
        let parts = values.len().max(2) as f64 - 1.0;
        let known = values.iter().map_while(|value| value.filter(|metres| metres.is_finite()));
        known.enumerate().map(move |(index, metres)| [self.x(index as f64 / parts), self.y(metres)])
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.rectangle([LEFT, TOP], [self.right, BOTTOM], WHITE);
        for share in (0..=10).map(|tenth| f64::from(tenth) / 10.0) {
            let x = self.x(share);
            canvas.line([[x, TOP], [x, BOTTOM]], 1.0, GRID);
            canvas.text(&format!("{:.0}%", 100.0 * share), [x, BOTTOM + 22.0], TEXT_SIZE, Align::Centre, FAINT_INK);
        }
        for metres in (self.lines[0] as i64..=self.lines[1] as i64).map(|line| line as f64 * self.step) {
            let (y, text) = (self.y(metres), if metres == 0.0 { "0 m".into() } else { format!("{metres:+.0} m") });
            canvas.line([[LEFT, y], [self.right, y]], 1.0, GRID);
            canvas.text(&text, [LEFT - 12.0, y], TEXT_SIZE, Align::Right, FAINT_INK);
        }
        canvas.line([[LEFT, self.y(0.0)], [self.right, self.y(0.0)]], 1.5, INK);
        let middle = [self.x(0.5), BOTTOM + 58.0];
        canvas.text("share of the driver's race distance", middle, 21.0, Align::Centre, FAINT_INK);
    }
}

/// Writes each name level with the end of its curve, moving them apart where they would overlap.
fn name_curves(canvas: &mut Canvas, right: f64, mut labels: Vec<(f64, &str, Colour)>) {
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (line, mut above) = (LABEL_SIZE + 4.0, f64::MIN);
    for (index, &(y, label, colour)) in labels.iter().enumerate() {
        above = y.min(BOTTOM - line * (labels.len() - 1 - index) as f64).max(above + line);
        canvas.text(label, [right + 16.0, above], LABEL_SIZE, Align::Left, colour);
    }
}
