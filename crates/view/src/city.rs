//! One frame of a city, from above a car.

use hairpin_streets::Streets;

use crate::canvas::{Camera, Canvas, Colour, Pixel, WHITE, faded};
use crate::cars::{FOLLOWED, Figure, RIVALS};
use crate::dashboard::{self, MissionDashboard};
use crate::shot::{Bodywork, Sprite};
use crate::streets;

/// The frame's shorter side spans this many metres.
const SPAN: f64 = 70.0;
pub const ROUTE: Colour = 0x3aa6ff;
pub const GOAL: Colour = 0x2fd06a;
const BLUE_LIGHT: Colour = 0x2f7bff;
const RED_LIGHT: Colour = 0xff3326;
const INDICATOR: Colour = 0xffa41f;
const PAINTS: [Colour; 9] = [0xd7dadd, 0x9aa3ad, 0x7f9cc0, 0x9c4a48, 0xe6e0cf, 0x64846f, 0x4a6491, 0xb3a08a, 0x77707e];
const CLOTHES: [Colour; 5] = [0xd9453c, 0x2f6fd0, 0x8a4fc0, 0x1f9470, 0xe07f20];
/// Times a second that indicators and sirens flash.
const FLASHES: [f64; 2] = [1.25, 2.5];

/// A city at one moment.
#[derive(Clone, Debug)]
pub struct CityShot<'a> {
    /// The map.
    pub streets: &'a Streets,
    /// The time by the lights' clock.
    pub clock_s: f32,
    /// The car that the view follows, whether or not it is among the others.
    pub followed: Townsman,
    /// Every car, person and animal.
    pub others: Vec<Townsman>,
    /// The rest of the followed car's way.
    pub route: Vec<[f32; 3]>,
    /// Its destination, or its checkpoints.
    pub goals: Vec<[f32; 3]>,
    /// What is written over the picture.
    pub dashboard: MissionDashboard,
}

/// A car, a person or an animal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Townsman {
    /// It keeps this, and so its colour, from frame to frame.
    pub id: u32,
    /// What it looks like.
    pub guise: Guise,
    /// Its place, size and brake lights. The bodywork follows from the guise.
    pub sprite: Sprite,
    /// Metres above the ground.
    pub height: f32,
    /// 1 to the left, -1 to the right, or 0.
    pub indicator: i8,
    /// Whether its beacons flash.
    pub has_siren: bool,
}

/// What something in a city looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Guise {
    /// A car in a quiet colour.
    #[default]
    Car,
    /// A van in one.
    Van,
    /// A car in a bright colour, which has a seat.
    Rival,
    /// A red car.
    Fugitive,
    /// A white and blue car, with beacons.
    Police,
    /// A pale van, with beacons.
    Ambulance,
    /// A red one.
    FireEngine,
    /// A blackened car.
    Wreck,
    /// Someone on foot.
    Pedestrian,
    /// An animal.
    Animal,
}

/// The view from above, as `size[1]` rows of `size[0]` pixels of red, green and blue bytes.
pub fn city_frame(shot: &CityShot, size: [u32; 2]) -> Vec<u8> {
    let Some(mut canvas) = Canvas::new(size, streets::GROUND) else { return Vec::new() };
    let ([width, height], me) = (size.map(f64::from), shot.followed.sprite);
    let camera = Camera::following([me.x, me.y], me.heading, SPAN, [width, height], 0.68);
    let reach = libm::hypot(width, height) / camera.pixels_per_metre;
    let is_near = |other: &&Townsman| libm::hypot(other.sprite.x - me.x, other.sprite.y - me.y) < reach;
    let near: Vec<_> = shot.others.iter().filter(is_near).collect();
    streets::draw(&mut canvas, shot.streets, camera, Some(shot.clock_s), |canvas, level| {
        draw_way(canvas, shot, &camera, level);
        for other in near.iter().filter(|other| streets::level(other.height) == level) {
            other.draw(canvas, &camera, other.id == shot.followed.id, shot.clock_s.into());
        }
    });
    // It shows through a bridge, or the ground over a tunnel.
    let followed = Figure::new(&me, 0, &camera);
    let corners = [[1.2, 1.45], [-1.2, 1.45], [-1.2, -1.45], [1.2, -1.45], [1.2, 1.45]];
    canvas.line(corners.map(|corner| followed.pixel(corner)), 0.08 * followed.breadth(), faded(FOLLOWED, 0.8));
    dashboard::draw_in_city(&mut canvas, shot);
    canvas.into_rgb()
}

/// The part of the route, and the goals, that are on one level.
fn draw_way(canvas: &mut Canvas, shot: &CityShot, camera: &Camera, level: i32) {
    let pixel = |&[x, y, _]: &[f32; 3]| camera.pixel([x.into(), y.into()]);
    let is_here = |point: &[f32; 3]| streets::level(point[2]) == level;
    for run in shot.route.split_inclusive(|point| !is_here(point)) {
        canvas.line(run.iter().map(pixel), 1.1 * camera.pixels_per_metre, faded(ROUTE, 0.7));
    }
    for goal in shot.goals.iter().filter(|goal| is_here(goal)) {
        draw_goal(canvas, pixel(goal), camera.pixels_per_metre);
    }
}

pub fn draw_goal(canvas: &mut Canvas, at: Pixel, unit: f64) {
    for (radius, colour) in [(3.2, faded(GOAL, 0.4)), (1.4, WHITE), (1.0, GOAL)] {
        canvas.disc(at, radius * unit, colour);
    }
}

impl Townsman {
    pub(crate) fn colour(&self) -> Colour {
        let of = |colours: &[Colour]| colours[self.id as usize % colours.len()];
        match self.guise {
            Guise::Car | Guise::Van => of(&PAINTS),
            Guise::Rival => of(&RIVALS),
            Guise::Fugitive => 0xff3b6b,
            Guise::Police => 0xf4f6f8,
            Guise::Ambulance => 0xeef29a,
            Guise::FireEngine => 0xd8261c,
            Guise::Wreck => 0x2e2b2b,
            Guise::Pedestrian => of(&CLOTHES),
            Guise::Animal => 0x8a5a2b,
        }
    }

    fn draw(&self, canvas: &mut Canvas, camera: &Camera, is_followed: bool, time_s: f64) {
        let is_van = matches!(self.guise, Guise::Van | Guise::Ambulance | Guise::FireEngine);
        let sprite = Sprite { bodywork: if is_van { Bodywork::Van } else { Bodywork::Saloon }, ..self.sprite };
        let mut figure = Figure::new(&sprite, 0, camera);
        figure.livery = if is_followed && self.guise == Guise::Rival { FOLLOWED } else { self.colour() };
        match self.guise {
            Guise::Pedestrian => return figure.draw_walker(canvas, [[0.0, 0.8], [0.0, -0.8]], [0.15, 0.0]),
            Guise::Animal => return figure.draw_walker(canvas, [[0.7, 0.0], [-1.2, 0.0]], [1.5, 0.0]),
            _ => {}
        }
        figure.draw_wake(canvas);
        figure.draw(canvas);
        let [is_blinking, is_left_lit] = FLASHES.map(|rate| (rate * time_s).fract() < 0.5);
        for forward in [0.88, -0.92].into_iter().filter(|_| is_blinking && self.indicator != 0) {
            let at = figure.pixel([forward, 0.9 * f64::from(self.indicator)]);
            canvas.disc(at, 0.4 * figure.breadth(), faded(INDICATOR, 0.4));
            canvas.disc(at, 0.17 * figure.breadth(), INDICATOR);
        }
        if self.guise == Guise::Police {
            canvas.fill([[0.9, 0.5], [0.56, 0.6], [0.56, -0.6], [0.9, -0.5]].map(|at| figure.pixel(at)), 0x1d3f94);
        }
        if matches!(self.guise, Guise::Police | Guise::Ambulance | Guise::FireEngine) {
            for (side, colour, is_lit) in [(1.0, BLUE_LIGHT, is_left_lit), (-1.0, RED_LIGHT, !is_left_lit)] {
                canvas.line([0.1, 0.55].map(|left| figure.pixel([0.0, side * left])), 0.22 * figure.breadth(), colour);
                for radius in [1.3, 0.85, 0.45].into_iter().filter(|_| self.has_siren && is_lit) {
                    canvas.disc(figure.pixel([0.0, 0.45 * side]), radius * figure.breadth(), faded(colour, 0.25));
                }
            }
        }
    }
}
