//! A city's map from above: all of it, or any window.

mod markings;
mod paving;
mod scenery;
mod signs;

use hairpin_base::{Result, ensure};
use hairpin_streets::plane::{Bounds, Vector};
use hairpin_streets::{HEADROOM, Junction, Path, Point, Pose, Road, RoadId, Streets};

use crate::canvas::{Camera, Canvas, Colour, PAPER, Pixel};
use crate::map::draw_scale_and_north;

/// The colour to fill a canvas with before drawing streets on it.
pub const GROUND: Colour = 0xe4e6d8;
/// The longer side of a picture's map, in pixels, and the least that the other may be.
const SIDES: [f64; 2] = [1800.0, 900.0];
const HEADING: f64 = 110.0;

/// A PNG image of a window on the map, which is in metres, or else of the whole map.
pub fn streets_picture(streets: &Streets, window: Option<Bounds>) -> Result<Vec<u8>> {
    let whole = streets.bounds();
    let window = window.unwrap_or(whole.grown(30.0 + 0.02 * whole.size().norm()));
    let metres = window.size().map(f64::from);
    ensure!(
        metres.iter().all(|side| (10.0..=1e5).contains(side)),
        "a window's sides are 10 m to 100 km, not {} m by {} m",
        metres[0],
        metres[1]
    );
    let pixels_per_metre = SIDES[0] / metres[0].max(metres[1]);
    let [width, height] = metres.map(|side| (side * pixels_per_metre).round().max(SIDES[1]));
    let (target, anchor) = (window.middle().map(f64::from), [width / 2.0, HEADING + height / 2.0]);
    let camera = Camera { target, anchor, up: [0.0, 1.0], pixels_per_metre };
    let mut canvas = Canvas::new([width as u32, (HEADING + height) as u32], GROUND).expect("the page has a size");
    draw(&mut canvas, streets, camera, None, |_, _| {});
    canvas.rectangle([0.0; 2], [width, HEADING], PAPER);
    canvas.heading(&streets.name, &summary(streets));
    draw_scale_and_north(&mut canvas, [width - 400.0, 84.0], &camera);
    canvas.into_png()
}

fn summary(streets: &Streets) -> String {
    let signals = streets.junctions.iter().filter(|junction| junction.signal.is_some()).count();
    format!(
        "{:.1} km of lanes  ·  junctions: {}  ·  with signals: {signals}",
        streets.lane_km(),
        streets.junctions.len()
    )
}

/// Draws what the camera sees of the map, with the lights as they are at `time_s`, if that is given. After each
/// [`level`], from the lowest up, `on_level` draws whatever stands on it, so that bridges hide what is under them.
pub fn draw(
    canvas: &mut Canvas,
    streets: &Streets,
    camera: Camera,
    time_s: Option<f32>,
    mut on_level: impl FnMut(&mut Canvas, i32),
) {
    let view = View::new(streets, camera, canvas.size());
    let levels = view.stretches.iter().map(|it| it.level).chain(view.junctions.iter().map(|it| level(it.centre[2])));
    let [lowest, highest] = levels.fold([0; 2], |[low, high], level| [low.min(level), high.max(level)]);
    view.draw_areas(canvas);
    for level in lowest..=highest {
        if level == 0 {
            view.draw_lots(canvas);
            view.draw_buildings(canvas);
        }
        view.draw_paving(canvas, level);
        view.draw_markings(canvas, level);
        on_level(canvas, level);
    }
    view.draw_signs(canvas, time_s);
}

/// 0 for the ground. Things that pass over one another are on different levels.
pub fn level(height: f32) -> i32 {
    (height / HEADROOM).round() as i32
}

/// The part of a road that is on one level.
struct Stretch<'a> {
    id: RoadId,
    road: &'a Road,
    span: [f32; 2],
    level: i32,
}

/// What is in sight.
struct View<'a> {
    streets: &'a Streets,
    camera: Camera,
    window: Bounds,
    stretches: Vec<Stretch<'a>>,
    junctions: Vec<&'a Junction>,
}

impl<'a> View<'a> {
    fn new(streets: &'a Streets, camera: Camera, [width, height]: Pixel) -> Self {
        let ground = |[x, y]: Pixel| {
            let [right, up] =
                [x - camera.anchor[0], camera.anchor[1] - y].map(|it| (it / camera.pixels_per_metre) as f32);
            let ahead = camera.up.map(|part| part as f32);
            camera.target.map(|part| part as f32).plus(ahead.times(up)).minus(ahead.left().times(right))
        };
        let window = Bounds::of([[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]].map(ground)).grown(15.0);
        let mut roads = Vec::new();
        streets.roads_near(window.middle(), window.size()[0].max(window.size()[1]) / 2.0, |road| roads.push(road));
        roads.sort();
        let shows = |junction: &&Junction| Bounds::of(junction.outline.iter().copied()).meets(&window);
        let stretches = roads.into_iter().flat_map(|road| stretches(streets, road)).collect();
        Self { streets, camera, window, stretches, junctions: streets.junctions.iter().filter(shows).collect() }
    }

    fn on(&self, level: i32) -> impl Iterator<Item = &Stretch<'a>> {
        self.stretches.iter().filter(move |stretch| stretch.level == level)
    }

    fn pixel(&self, point: Point) -> Pixel {
        self.camera.pixel(point.map(f64::from))
    }

    fn pixels(&self, metres: f32) -> f64 {
        f64::from(metres) * self.camera.pixels_per_metre
    }

    fn shows(&self, outline: &[Point]) -> bool {
        Bounds::of(outline.iter().copied()).meets(&self.window)
    }

    fn lane(&self, road: &Road, index: usize) -> &Path {
        &self.streets[road.lanes[index]].path
    }

    /// Fills between two offsets from a path, which are positive towards the kerb.
    fn band(&self, canvas: &mut Canvas, path: &Path, [from, to]: [f32; 2], offsets: [f32; 2], colour: Colour) {
        let steps =
            if path.is_straight() { 1 } else { (to - from).min(self.pixels(to - from) as f32 / 4.0) as u32 + 1 };
        let edge = |offset: f32| {
            let poses = (0..=steps).map(move |step| path.at(from + (to - from) * step as f32 / steps as f32));
            poses.map(move |pose| self.pixel(pose.moved(0.0, self.streets.side.kerb() * offset).point()))
        };
        canvas.fill(edge(offsets[0]).chain(edge(offsets[1]).rev()), colour);
    }

    /// Fills a shape whose corners are so many metres ahead of a pose and to its left.
    fn stamp(&self, canvas: &mut Canvas, pose: Pose, corners: &[Point], colour: Colour) {
        canvas.fill(corners.iter().map(|&[ahead, left]| self.pixel(pose.moved(ahead, left).point())), colour);
    }
}

fn stretches(streets: &Streets, id: RoadId) -> Vec<Stretch<'_>> {
    let (road, mut stretches) = (&streets[id], Vec::<Stretch>::new());
    let path = &streets[road.lanes[0]].path;
    for s in path.steps(2.0) {
        let level = level(path.at(s).position[2]);
        stretches.last_mut().into_iter().for_each(|last| last.span[1] = s);
        if stretches.last().is_none_or(|last| last.level != level) {
            stretches.push(Stretch { id, road, span: [s; 2], level });
        }
    }
    stretches
}

fn rectangle(length: f32, width: f32) -> [Point; 4] {
    [[0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]].map(|[ahead, left]| [ahead * length, left * width])
}
