//! What is written over a frame: places, times, a map, the speed and the controls.

use std::f64::consts::PI;

use hairpin_streets::Point;
use hairpin_streets::plane::{Vector, flat};
use hairpin_track::Track;

use crate::canvas::{Align, Camera, Canvas, Colour, INK, Pixel, WHITE, extent, faded};
use crate::cars::{FOLLOWED, Figure};
use crate::city::{CityShot, GOAL, Guise, ROUTE};
use crate::offroad::OffroadShot;
use crate::picture::KPH_PER_MPS;
use crate::shot::{Dashboard, Shot, Sprite};

/// The frame that the layout is measured on. It is scaled to others, down to half.
const LAYOUT: Pixel = [640.0, 480.0];
const PANEL: Colour = 0x10151c;
const DIM: Colour = 0xa9b3bf;
const GROOVE: Colour = 0x3a434f;
/// Away from a circuit: the metres from the car to the edge of the map, the m/s at the end of the dial, and the most stars.
const MAP_REACH: f32 = 180.0;
const TOP_SPEED: f64 = 40.0;
const STARS: u32 = 5;

/// How a driver's mission stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MissionDashboard {
    /// Labelled figures, such as the metres to go.
    pub figures: Vec<(&'static str, String)>,
    /// The fugitive's wanted level, if there is a fugitive. It is drawn where the figures are.
    pub wanted: Option<u32>,
    /// Seconds since the start.
    pub time_s: f64,
    /// Steer, from -1 to 1 to the left; throttle and brake, from 0 to 1.
    pub controls: [f64; 3],
}

/// Draws the dashboard, if the shot has one and there is room.
pub fn draw(canvas: &mut Canvas, shot: &Shot, figures: &[Figure]) {
    let [width, height] = canvas.size();
    let (Some(dashboard), Some(car)) = (&shot.dashboard, shot.cars.first()) else { return };
    let Some(mut corner) = Corner::top_left(canvas) else { return };
    figures.iter().filter(|figure| figure.seat > 0 && figure.car.position > 0).for_each(|rival| corner.tag(rival));
    corner.standing(dashboard, car.position, shot.track.is_closed());
    corner.origin = [width, 0.0];
    corner.clock(dashboard);
    corner.origin = [0.0, height];
    corner.map(shot.track, figures);
    corner.origin = [width, height];
    corner.instruments(dashboard, car.speed());
}

/// Draws a city's dashboard, if there is room.
pub fn draw_in_city(canvas: &mut Canvas, shot: &CityShot) {
    draw_mission(canvas, &shot.dashboard, &shot.followed.sprite, |corner| corner.neighbourhood(shot));
}

/// Draws a delivery's, whose map has the route, the depot and the hunters.
pub fn draw_off_road(canvas: &mut Canvas, shot: &OffroadShot, me: &Sprite) {
    let standing = shot.rovers.iter().skip(1).filter(|rover| !rover.is_out);
    let hunters = standing.map(|it| ([it.sprite.x as f32, it.sprite.y as f32], it.colour()));
    let dots = hunters.chain(shot.depot.map(|depot| (depot, GOAL)));
    // A route's legs are long, and the map leaves out any that end beyond it.
    let legs = shot.route.windows(2).flat_map(|leg| (0..=32).map(|part| leg[0].towards(leg[1], part as f32 / 32.0)));
    draw_mission(canvas, &shot.dashboard, me, |corner| corner.radar(me, vec![(legs.collect(), ROUTE)], dots));
}

fn draw_mission(canvas: &mut Canvas, own: &MissionDashboard, me: &Sprite, draw_map: impl FnOnce(&mut Corner)) {
    let [width, height] = canvas.size();
    let Some(mut corner) = Corner::top_left(canvas) else { return };
    let dashboard =
        Dashboard { time_s: own.time_s, controls: own.controls, top_speed: TOP_SPEED, ..Dashboard::default() };
    for (place, (label, figure)) in own.figures.iter().enumerate() {
        let left = 12.0 + 94.0 * place as f64;
        corner.backing([left, 12.0], [left + 88.0, 66.0]);
        corner.label(label, [left + 44.0, 24.0], Align::Centre);
        corner.figure(figure, [left + 44.0, 47.0], 30.0, Align::Centre, if place == 0 { FOLLOWED } else { WHITE });
    }
    own.wanted.into_iter().for_each(|wanted| corner.stars(wanted));
    corner.origin = [width, 0.0];
    corner.clock(&dashboard);
    corner.origin = [0.0, height];
    draw_map(&mut corner);
    corner.origin = [width, height];
    corner.instruments(&dashboard, me.speed());
}

/// Draws in the layout's units, from one corner of the frame.
struct Corner<'a> {
    canvas: &'a mut Canvas,
    unit: f64,
    origin: Pixel,
}

impl<'a> Corner<'a> {
    /// `None` if the frame is too small to write on.
    fn top_left(canvas: &'a mut Canvas) -> Option<Self> {
        let [width, height] = canvas.size();
        let unit = (width / LAYOUT[0]).min(height / LAYOUT[1]);
        (unit >= 0.5).then_some(Self { canvas, unit, origin: [0.0; 2] })
    }

    /// A rival's place, beside it.
    fn tag(&mut self, rival: &Figure) {
        let at = rival.pixel([0.0, -1.2 - 20.0 * self.unit / rival.breadth()]);
        self.canvas.disc(at, 8.0 * self.unit, faded(PANEL, 0.7));
        self.canvas.headline(&rival.car.position.to_string(), at, 11.5 * self.unit, Align::Centre, WHITE);
    }

    fn standing(&mut self, dashboard: &Dashboard, position: u32, has_laps: bool) {
        let [done, total] = dashboard.laps;
        let place = (dashboard.racers > 1).then_some(("POSITION", position, dashboard.racers as u32, FOLLOWED));
        let lap = has_laps.then_some(("LAP", done + u32::from(!dashboard.is_finished), total, WHITE));
        for ((label, count, total, colour), left) in place.into_iter().chain(lap).zip([12.0, 106.0]) {
            self.backing([left, 12.0], [left + 88.0, 66.0]);
            self.label(label, [left + 44.0, 24.0], Align::Centre);
            if total == 0 {
                self.figure(&count.to_string(), [left + 44.0, 47.0], 32.0, Align::Centre, colour);
            } else {
                self.figure(&count.to_string(), [left + 44.0, 47.0], 32.0, Align::Right, colour);
                self.figure(&format!("/{total}"), [left + 47.0, 51.0], 18.0, Align::Left, DIM);
            }
        }
        if let Some(item) = &dashboard.item {
            self.canvas.panel(self.at([12.0, 72.0]), self.at([100.0, 94.0]), 7.0 * self.unit, 0x9a45d6);
            self.figure(&item.to_uppercase(), [56.0, 83.0], 14.0, Align::Centre, WHITE);
        }
    }

    fn clock(&mut self, dashboard: &Dashboard) {
        let has_best = dashboard.best_lap_s > 0.0;
        self.backing([-140.0, 12.0], [-12.0, if has_best { 86.0 } else { 66.0 }]);
        let (label, colour) = if dashboard.is_finished { ("FINISHED", FOLLOWED) } else { ("TIME", WHITE) };
        self.label(label, [-128.0, 24.0], Align::Left);
        self.figure(&minutes(dashboard.time_s), [-128.0, 47.0], 30.0, Align::Left, colour);
        if has_best {
            self.label("BEST", [-128.0, 73.0], Align::Left);
            self.figure(&minutes(dashboard.best_lap_s), [-24.0, 73.0], 16.0, Align::Right, 0xd3a6ff);
        }
    }

    /// The whole track with north up, and a dot for each car.
    fn map(&mut self, track: &Track, figures: &[Figure]) {
        self.backing([12.0, -124.0], [152.0, -12.0]);
        let stations = track.stations();
        let sampled = stations.iter().step_by(stations.len().div_ceil(300));
        let end = if track.is_closed() { stations.first() } else { stations.last() };
        let points: Vec<_> = sampled.chain(end).map(|station| [station.x, station.y]).collect();
        let [east, north] = [0, 1].map(|axis| extent(points.iter().map(|point| point[axis])).unwrap_or_default());
        let camera = Camera {
            target: [east, north].map(|[least, most]| least.midpoint(most)),
            anchor: self.at([82.0, -68.0]),
            up: [0.0, 1.0],
            pixels_per_metre: self.unit * (118.0 / (east[1] - east[0])).min(90.0 / (north[1] - north[0])),
        };
        self.canvas.line(points.iter().map(|&point| camera.pixel(point)), 2.5 * self.unit, 0xdfe4ea);
        self.canvas.disc(camera.pixel(points[points.len() - 1]), 2.8 * self.unit, WHITE);
        for figure in figures {
            let radius = if figure.seat == 0 { 4.5 } else { 3.0 } * self.unit;
            let at = camera.pixel([figure.car.x, figure.car.y]);
            self.canvas.disc(at, radius + self.unit, INK);
            self.canvas.disc(at, radius, figure.livery);
        }
    }

    fn stars(&mut self, wanted: u32) {
        self.backing([12.0, 12.0], [152.0, 66.0]);
        self.label("WANTED", [82.0, 24.0], Align::Centre);
        for star in 0..STARS {
            let corners: [_; 10] = std::array::from_fn(|corner| {
                let ((sine, cosine), radius) = (libm::sincos(PI * corner as f64 / 5.0), [11.5, 5.0][corner % 2]);
                self.at([32.0 + 25.0 * f64::from(star) + radius * sine, 48.0 - radius * cosine])
            });
            self.canvas.fill(corners, if star < wanted { FOLLOWED } else { GROOVE });
        }
    }

    /// The streets round the car, its route, its goals and its rivals.
    fn neighbourhood(&mut self, shot: &CityShot) {
        let (me, mut roads) = (&shot.followed.sprite, std::collections::BTreeSet::new());
        shot.streets.roads_near([me.x as f32, me.y as f32], MAP_REACH, |road| roads.extend([road]));
        let streets = roads.into_iter().map(|road| &shot.streets[road]).map(|road| {
            let path = &shot.streets[road.lanes[0]].path;
            let [from, to] = [road.from, road.to].map(|junction| flat(shot.streets[junction].centre));
            let along = path.steps(8.0).map(|s| path.at(s).point());
            ([from].into_iter().chain(along).chain([to]).collect(), 0x6b7684)
        });
        let lines = streets.chain([(shot.route.iter().copied().map(flat).collect(), ROUTE)]).collect();
        let seated = shot.others.iter().filter(|it| matches!(it.guise, Guise::Rival | Guise::Fugitive | Guise::Police));
        let cars = seated.map(|it| ([it.sprite.x as f32, it.sprite.y as f32], it.colour()));
        self.radar(me, lines, shot.goals.iter().map(|&goal| (flat(goal), GOAL)).chain(cars));
    }

    /// What is round a car, the same way up as the picture. A dot that is further off is at the rim.
    fn radar(&mut self, me: &Sprite, lines: Vec<(Vec<Point>, Colour)>, dots: impl Iterator<Item = (Point, Colour)>) {
        let (unit, anchor) = (self.unit, self.at([72.0, -72.0]));
        let (middle, (sine, cosine)) = ([me.x as f32, me.y as f32], libm::sincos(me.heading));
        let pixels_per_metre = 55.0 * unit / f64::from(MAP_REACH);
        let camera = Camera { target: [0.0; 2], anchor, up: [cosine, sine], pixels_per_metre };
        let pixel = |point: &Point| {
            let away = point.minus(middle);
            camera.pixel(away.times((MAP_REACH / away.norm()).min(1.0)).map(f64::from))
        };
        self.canvas.disc(anchor, 60.0 * unit, faded(PANEL, 0.9));
        for (points, colour) in lines {
            for run in points.split(|point| point.distance(middle) > MAP_REACH) {
                self.canvas.line(run.iter().map(pixel), 2.1 * unit, colour);
            }
        }
        for (point, colour) in dots.chain([(middle, FOLLOWED)]) {
            self.canvas.disc(pixel(&point), 4.4 * unit, INK);
            self.canvas.disc(pixel(&point), 3.4 * unit, colour);
        }
    }

    /// A dial between the brake and the throttle, over the steering.
    fn instruments(&mut self, dashboard: &Dashboard, speed: f64) {
        self.backing([-164.0, -124.0], [-12.0, -12.0]);
        let on_dial = |share: f64| {
            let (sine, cosine) = libm::sincos((share - 0.5) * 1.4 * PI);
            [-88.0 + 42.0 * sine, -70.0 - 42.0 * cosine]
        };
        self.gauge(on_dial, [0.0, speed / dashboard.top_speed], FOLLOWED);
        self.figure(&format!("{:.0}", speed * KPH_PER_MPS), [-88.0, -74.0], 34.0, Align::Centre, WHITE);
        self.label("km/h", [-88.0, -50.0], Align::Centre);
        let [steer, throttle, brake] = dashboard.controls;
        self.gauge(|share| [-149.0, -28.0 - 80.0 * share], [0.0, brake], 0xff4d45);
        self.gauge(|share| [-27.0, -28.0 - 80.0 * share], [0.0, throttle], 0x45d96b);
        self.gauge(|share| [-128.0 + 80.0 * share, -28.0], [0.5, 0.5 - 0.5 * steer], 0x5fb4ff);
        self.canvas.disc(self.at([-88.0 - 40.0 * steer, -28.0]), 4.5 * self.unit, WHITE);
    }

    /// A groove along a curve, lit from one share of the way to another.
    fn gauge(&mut self, curve: impl Fn(f64) -> Pixel, lit: [f64; 2], colour: Colour) {
        for ([from, to], colour) in [([0.0, 1.0], GROOVE), (lit.map(|share| share.clamp(0.0, 1.0)), colour)] {
            if (to - from).abs() > 0.005 {
                let points: [_; 33] = std::array::from_fn(|at| self.at(curve(from + (to - from) * at as f64 / 32.0)));
                self.canvas.line(points, 6.0 * self.unit, colour);
            }
        }
    }

    fn backing(&mut self, from: Pixel, to: Pixel) {
        self.canvas.panel(self.at(from), self.at(to), 9.0 * self.unit, faded(PANEL, 0.9));
    }

    fn label(&mut self, text: &str, at: Pixel, align: Align) {
        self.canvas.text(text, self.at(at), 12.0 * self.unit, align, DIM);
    }

    fn figure(&mut self, text: &str, at: Pixel, size: f64, align: Align, colour: Colour) {
        self.canvas.headline(text, self.at(at), size * self.unit, align, colour);
    }

    fn at(&self, [x, y]: Pixel) -> Pixel {
        [self.origin[0] + x * self.unit, self.origin[1] + y * self.unit]
    }
}

/// Such as `1:07.25`.
fn minutes(seconds: f64) -> String {
    let hundredths = (100.0 * seconds).round() as u64;
    format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}
