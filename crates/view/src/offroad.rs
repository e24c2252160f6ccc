//! One frame of rough ground, from above the courier.

use std::f32::consts::FRAC_PI_3;

use hairpin_nav::{Fixture, Footprint, Material, Rock, Terrain};
use tiny_skia::{FilterQuality, PixmapPaint, Transform};

use crate::canvas::{Align, Camera, Canvas, Colour, INK, WHITE, faded};
use crate::cars::{FOLLOWED, Figure};
use crate::city::{ROUTE, draw_goal};
use crate::dashboard::{self, MissionDashboard};
use crate::shot::{Bodywork, Sprite};
use crate::trackside::{SHADOW, shadow};

/// The frame's shorter side spans this many metres.
const SPAN: f64 = 90.0;
/// The ground is sampled about so many times along that side, and has a contour at each multiple of so many metres.
const SAMPLES: f64 = 240.0;
const CONTOUR: f32 = 2.0;
const CRATE: Colour = 0xf08a24;
const SHALLOWS: [f32; 3] = [118.0, 176.0, 186.0];
const DEEPS: [f32; 3] = [38.0, 92.0, 142.0];
/// The sign over someone who is searching, and over one who is hunting.
const ALERTS: [(&str, Colour); 2] = [("?", FOLLOWED), ("!", 0xff5a4f)];

/// Rough ground at one moment.
#[derive(Clone, Debug)]
pub struct OffroadShot<'a> {
    /// The ground.
    pub terrain: &'a Terrain,
    /// The view follows the first.
    pub rovers: Vec<Wanderer>,
    /// Barriers, bridges, pillars and ladders.
    pub fixtures: Vec<Fixture>,
    /// Where there is something to pick up.
    pub items: Vec<[f32; 2]>,
    /// The rest of the followed one's way.
    pub route: Vec<[f32; 2]>,
    /// Where the cargo is to go.
    pub depot: Option<[f32; 2]>,
    /// What is written over the picture.
    pub dashboard: MissionDashboard,
}

/// The courier or a hunter.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wanderer {
    /// What it looks like.
    pub garb: Garb,
    /// Its place, size and brake lights.
    pub sprite: Sprite,
    /// 0 when calm, 1 when searching and 2 when hunting.
    pub alertness: usize,
    /// How many it carries.
    pub crates: u32,
    /// Whether it is out of the fight.
    pub is_out: bool,
    /// The place in the list of whoever it has just shot at.
    pub target: Option<usize>,
}

/// What something off road looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Garb {
    /// A yellow car.
    #[default]
    Courier,
    /// A red van.
    Truck,
    /// A figure in turquoise.
    Thief,
    /// One in pink, with a gun.
    Gunner,
    /// A large one in purple, with a gun.
    Boss,
}

/// The view from above, as `size[1]` rows of `size[0]` pixels of red, green and blue bytes.
pub fn offroad_frame(shot: &OffroadShot, size: [u32; 2]) -> Vec<u8> {
    let Some(mut canvas) = Canvas::new(size, INK) else { return Vec::new() };
    let ([width, height], me) = (size.map(f64::from), shot.rovers.first().copied().unwrap_or_default().sprite);
    let camera = Camera::following([me.x, me.y], me.heading, SPAN, [width, height], 0.62);
    let pixels_per_metre = camera.pixels_per_metre;
    let pixel = |point: &[f32; 2]| camera.pixel(point.map(f64::from));

    draw_ground(&mut canvas, shot.terrain, &camera);
    let reach = libm::hypot(width, height) / pixels_per_metre;
    for rock in shot.terrain.rocks([me.x as f32, me.y as f32], 0.7 * reach as f32) {
        draw_rock(&mut canvas, rock, &camera);
    }
    shot.fixtures.iter().for_each(|fixture| draw_fixture(&mut canvas, fixture, &camera));
    canvas.line(shot.route.iter().map(pixel), 0.8 * pixels_per_metre, faded(ROUTE, 0.7));
    shot.depot.iter().for_each(|depot| draw_goal(&mut canvas, pixel(depot), 1.6 * pixels_per_metre));
    for item in shot.items.iter().map(pixel) {
        canvas.disc(item, 0.7 * pixels_per_metre, WHITE);
        canvas.disc(item, 0.4 * pixels_per_metre, 0x21b45b);
    }
    for rover in shot.rovers.iter().rev() {
        if let Some(target) = rover.target.and_then(|target| shot.rovers.get(target)) {
            let ends = [rover, target].map(|it| camera.pixel([it.sprite.x, it.sprite.y]));
            canvas.line(ends, 0.25 * pixels_per_metre, 0xfff0b0);
        }
        rover.draw(&mut canvas, &camera);
    }
    dashboard::draw_off_road(&mut canvas, shot, &me);
    canvas.into_rgb()
}

fn draw_ground(canvas: &mut Canvas, terrain: &Terrain, camera: &Camera) {
    let step = (SPAN * camera.pixels_per_metre / SAMPLES).max(1.0);
    let [columns, rows] = canvas.size().map(|side| (side / step).ceil() as u32);
    let Some(Canvas(mut sheet)) = Canvas::new([columns, rows], INK) else { return };
    let metres = (step / camera.pixels_per_metre) as f32;
    for (index, pixel) in (0..).zip(sheet.data_mut().as_chunks_mut::<4>().0) {
        let point = camera.point([index % columns, index / columns].map(|place| (f64::from(place) + 0.5) * step));
        pixel[..3].copy_from_slice(&colour_of(terrain, point.map(|it| it as f32), metres).map(|part| part as u8));
    }
    let paint = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
    canvas.0.draw_pixmap(0, 0, sheet.as_ref(), &paint, Transform::from_scale(step as f32, step as f32), None);
}

/// The ground's colour in a pixel that is so many `metres` across.
fn colour_of(terrain: &Terrain, [x, y]: [f32; 2], metres: f32) -> [f32; 3] {
    // A gradient jumps from square to square of the lattice, and a difference across one does not.
    let half = 0.5 * terrain.spacing();
    let [west, east, south, north] =
        [[x - half, y], [x + half, y], [x, y - half], [x, y + half]].map(|point| terrain.height(point));
    let [across, up] = [east - west, north - south].map(|rise| rise / terrain.spacing());
    let (height, slope) = (0.25 * (west + east + south + north), (across * across + up * up).sqrt());
    // Each material's edge is frayed by a metre, which hides the lattice's corners.
    let [one, other] = grain([x, y]);
    let (colour, roughness) = match terrain.material([x + 2.0 * one, y + 2.0 * other]) {
        Material::Soil => ([138.0, 164.0, 92.0], 0.04),
        Material::TallGrass => ([88.0, 132.0, 62.0], 0.2),
        Material::Scree => ([170.0, 160.0, 140.0], 0.14),
        Material::Stone => ([130.0, 122.0, 118.0], 0.08),
        Material::Mud => ([136.0, 116.0, 84.0], 0.04),
    };
    let from_contour = (height / CONTOUR - (height / CONTOUR).round()).abs() * CONTOUR / slope.max(1e-6);
    let contour = if slope > 0.01 { (1.0 - from_contour / metres).max(0.0) } else { 0.0 };
    let facing = (0.5 + 0.57 * across + 0.65 * up) / (1.0 + slope * slope).sqrt();
    let light = 0.7 + 0.6 * facing.max(-0.3) + roughness * one - 0.13 * contour;
    let depth = terrain.depth([x, y]);
    let [wet, deep] = [(depth - 0.03) / 0.12, depth / 2.2].map(|share| share.clamp(0.0, 1.0));
    let is_inside = (0..2).all(|axis| (0.0..=terrain.size()[axis]).contains(&[x, y][axis]));
    std::array::from_fn(|part| {
        let water = SHALLOWS[part] + (DEEPS[part] - SHALLOWS[part]) * deep;
        (colour[part] * light * (1.0 - wet) + water * wet) * if is_inside { 1.0 } else { 0.4 }
    })
}

/// Two numbers from -0.5 to 0.5 that look random, and stay with each half metre of ground.
fn grain(point: [f32; 2]) -> [f32; 2] {
    let [x, y] = point.map(|metres| (2.0 * metres) as i32 as u32);
    let once = x.wrapping_mul(0x2c1b_3c6d) ^ y.wrapping_mul(0x297a_2d39);
    let [_, _, one, other] = (once ^ (once >> 15)).wrapping_mul(0x85eb_ca6b).to_le_bytes();
    [one, other].map(|byte| f32::from(byte) / 255.0 - 0.5)
}

/// A rough outline with its shadow, and a paler top.
fn draw_rock(canvas: &mut Canvas, Rock { centre: [x, y], radius }: Rock, camera: &Camera) {
    let [right, down] = shadow(camera, 0.4 * f64::from(radius));
    for (side, share, colour) in [(1.0, 0.9, faded(SHADOW, 0.45)), (0.0, 0.9, 0x8d8680), (-0.3, 0.5, 0xaea8a1)] {
        let corners = (0..6u8).map(f32::from).map(|corner| {
            let [turn, reach] = grain([x + corner, y]);
            let ((sine, cosine), reach) = (libm::sincosf(FRAC_PI_3 * (corner + 0.5 * turn)), share + 0.3 * reach);
            let [across, below] = camera.pixel([x + reach * radius * cosine, y + reach * radius * sine].map(f64::from));
            [across + side * right, below + side * down]
        });
        canvas.fill(corners, colour);
    }
}

fn draw_fixture(canvas: &mut Canvas, fixture: &Fixture, camera: &Camera) {
    let mut block = |Footprint { centre, heading, length, width }, height: f32, colour| {
        let (sine, cosine) = libm::sincosf(heading);
        let corners = [[0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]].map(|[ahead, left]| {
            let [ahead, left] = [ahead * length, left * width];
            camera.pixel(
                [centre[0] + ahead * cosine - left * sine, centre[1] + ahead * sine + left * cosine].map(f64::from),
            )
        });
        let [right, down] = shadow(camera, 0.3 * f64::from(height));
        canvas.fill(corners.map(|[x, y]| [x + right, y + down]), faded(SHADOW, 0.45));
        canvas.fill(corners, colour);
    };
    let between = |from: [f32; 2], to: [f32; 2], share: f32, width| {
        let [east, north] = [0, 1].map(|axis| share * (to[axis] - from[axis]));
        let centre = [from[0] + east / 2.0, from[1] + north / 2.0];
        Footprint { centre, heading: libm::atan2f(north, east), length: libm::hypotf(east, north), width }
    };
    match *fixture {
        Fixture::Obstacle { footprint, .. } => block(footprint, 1.0, 0xe4e1d8),
        Fixture::Structure { footprint, height } if height < 0.3 => block(footprint, 0.0, faded(0x4d5568, 0.35)),
        Fixture::Structure { footprint, height } => block(footprint, height, 0x4d5568),
        Fixture::Bridge { from, to, width, built } => block(between(from, to, built, width), 2.0, 0xa9855a),
        Fixture::Ladder { ends: [[a, b, _], [x, y, _]] } => block(between([a, b], [x, y], 1.0, 0.6), 0.5, WHITE),
    }
}

impl Wanderer {
    pub(crate) fn colour(&self) -> Colour {
        match self.garb {
            _ if self.is_out => 0x4a4c52,
            Garb::Courier => FOLLOWED,
            Garb::Truck => 0xd8402f,
            Garb::Thief => 0x18c4d8,
            Garb::Gunner => 0xff5f8f,
            Garb::Boss => 0xa05cf0,
        }
    }

    fn draw(&self, canvas: &mut Canvas, camera: &Camera) {
        // Someone on foot is larger than life, so as to be seen.
        let stout = |width| Sprite { length: width, width, ..self.sprite };
        let sprite = match self.garb {
            Garb::Courier => Sprite { bodywork: Bodywork::Saloon, ..self.sprite },
            Garb::Truck => Sprite { bodywork: Bodywork::Van, ..self.sprite },
            Garb::Thief | Garb::Gunner => stout(1.2),
            Garb::Boss => stout(1.8),
        };
        let mut figure = Figure::new(&sprite, 0, camera);
        figure.livery = self.colour();
        let is_car = matches!(self.garb, Garb::Courier | Garb::Truck);
        if is_car {
            figure.draw_wake(canvas);
            figure.draw(canvas);
        } else {
            let gun = (self.garb != Garb::Thief).then(|| [0.0, 2.4].map(|ahead| figure.pixel([ahead, -0.5])));
            canvas.line(gun.into_iter().flatten(), 0.25 * figure.breadth(), INK);
            figure.draw_walker(canvas, [[0.0, 0.8], [0.0, -0.8]], [0.15, 0.0]);
        }
        for place in 0..self.crates.min(4) {
            let on_roof = [-0.3 * f64::from(place / 2), 0.35 - 0.7 * f64::from(place % 2)];
            let (at, radius) = if is_car { (on_roof, 0.15) } else { ([-1.2, 0.0], 0.4) };
            canvas.disc(figure.pixel(at), (radius + 0.05) * figure.breadth(), INK);
            canvas.disc(figure.pixel(at), radius * figure.breadth(), CRATE);
        }
        if let Some(&(sign, colour)) = ALERTS.get(self.alertness.wrapping_sub(1)).filter(|_| !self.is_out) {
            let ([x, y], metre) = (figure.pixel([0.0; 2]), camera.pixels_per_metre);
            let at = [x, y - (0.5 * sprite.length + 2.4) * metre];
            canvas.disc(at, 1.5 * metre, faded(INK, 0.8));
            canvas.headline(sign, at, 2.7 * metre, Align::Centre, colour);
        }
    }
}
