//! Driving somebody else's laps: plans that are as near to them as the car and the track allow.
//!
//! Each lap is a fresh blend of two of the plans, so none repeats, and each lies on the track because both of those do.

use std::array::from_fn;

use hairpin_base::simd::{LANES, Lanes, Simd, Wide, gather};
use hairpin_env::driver::{Cars, SKILL_COST, View};
use hairpin_line::parts::Limits;
use hairpin_track::Track;
use hairpin_vehicle::Car;

use super::intention::Intention;
use super::plan::{Mark, Plan};
use super::routes::Site;

/// Where the car cannot match some corners, the rest of the lap may be hurried by up to this much to make up.
const MOST_HURRY: f64 = 1.01;
/// At full skill, likewise by this much.
const BOLDEST: f64 = 1.07;
/// A blend of two plans has two thirds of their variance, so each is this much further from the usual lap.
const SPREAD: f64 = 1.225;
/// The share of a lap over which one blend gives way to the next.
const HANDOVER: f32 = 0.06;
/// Stations from one row of the tables to the next.
const STRIDE: usize = 2;

/// A mark, and then the plan at full skill as [`Plan::beside`] gives it.
type Row = [[f32; 4]; 4];

/// One driver's plans for one track.
#[derive(Debug)]
pub struct Repertoire {
    plans: Vec<Vec<Row>>,
    rows_per_metre: f32,
    per_lap: f32,
    /// The skill whose pace its own is.
    pub skill: f32,
}

impl Repertoire {
    /// Plans for some `laps`, and the plan of the `usual` one. At full skill a lap takes the `best` time.
    pub fn new(
        track: &Track,
        car: &Car,
        limits: &Limits,
        best: f64,
        usual: &Intention,
        laps: &[Intention],
    ) -> (Self, Plan) {
        let path = usual.path(track, car, limits);
        let line = usual.plan(&path, limits, usual.time(&path), MOST_HURRY);
        let intervals = track.stations().len().div_ceil(STRIDE);
        let table = |lap: &Intention| {
            let lap = usual.towards(lap, SPREAD);
            let path = lap.path_beside(usual, &line.path, track, car, limits);
            let time = line.time() * lap.time(&line.path) / usual.time(&line.path);
            let plan = lap.plan(&path, limits, time, MOST_HURRY);
            let haste = (line.time() / best).max(1.0);
            let bold = lap.plan(&path, limits, time / haste, BOLDEST * haste).profile.ceiling;
            let row = |row: usize| {
                let share = row as f64 / intervals as f64;
                let ([a, b, c], [more, rate]) =
                    (plan.at(track, share * track.length()), plan.beside(plan.nearest(share), &bold, f32::MAX));
                [a, b, c, [more, rate, 0.0, 0.0]]
            };
            (0..=intervals).map(row).collect()
        };
        let repertoire = Self {
            plans: if laps.is_empty() { vec![table(usual)] } else { laps.iter().map(table).collect() },
            rows_per_metre: (intervals as f64 / track.length()) as f32,
            per_lap: f32::from(track.is_closed()) / track.length() as f32,
            skill: (1.0 - (line.time() / best - 1.0) as f32 / SKILL_COST).min(1.0),
        };
        (repertoire, line)
    }

    /// At a skill under its own it drives its laps in slow motion, and above that it leans towards its bold plans. This
    /// is the tempo, and the share of the way to those.
    #[inline(always)]
    pub fn pace<S: Simd>(&self, skill: Wide<S>) -> [Wide<S>; 2] {
        let tempo = (1.0 + SKILL_COST * (1.0 - self.skill)) / (1.0 + SKILL_COST * (1.0 - skill.min(self.skill)));
        [tempo, ((skill - self.skill) * (1.0 / (1.0 - self.skill).max(1e-3))).clamp(0.0, 1.0)]
    }

    /// The `usual` site, with each driver's line for its present lap.
    #[inline(always)]
    pub fn site<S: Simd>(&self, view: &View, cars: &Cars, seats: Lanes, usual: &Site<S>) -> Site<S> {
        let (mut rows, mut site, simd) = ([Row::default(); LANES], *usual, usual.road.speed.simd());
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = self.row(view, seats[lane], cars.s[lane], cars.distance[lane]);
        }
        let [a, b, c, bold] = from_fn(|quad| gather(simd, |lane| rows[lane][quad]));
        (site.marks[0], site.road.timid) = (Mark::from_stored([a, b, c]), [bold[0], bold[1]]);
        site
    }

    #[inline(never)]
    fn row(&self, view: &View, seat: f32, s: f32, distance: f32) -> Row {
        let (place, mut row) = (s * self.rows_per_metre, Row::default());
        let index = (place as usize).min(self.plans[0].len() - 2);
        let along = (place - index as f32).clamp(0.0, 1.0);
        if seat < 0.0 {
            return self.plans[0][index];
        }
        let laps = (distance * self.per_lap).max(0.0);
        let handed = if laps < 1.0 { 1.0 } else { (laps.fract() / HANDOVER).min(1.0) };
        let handed = handed * handed * (3.0 - 2.0 * handed);
        for (lap, weight) in
            [(laps, handed), (laps - 1.0, 1.0 - handed)].into_iter().filter(|(_, weight)| *weight > 0.0)
        {
            let mut random = view.random.named("repertoire").numbered(seat as u64).numbered(lap as u64);
            let (count, share) = (self.plans.len(), random.uniform(0.0, 1.0) as f32);
            let first = random.below(count);
            for (plan, share) in [(first, share), ((first + 1 + random.below(count - 1)) % count, 1.0 - share)] {
                let [from, to] = [index, index + 1].map(|at| self.plans[plan][at].as_flattened());
                for ((sum, from), to) in row.as_flattened_mut().iter_mut().zip(from).zip(to) {
                    *sum += weight * share * (from + (to - from) * along);
                }
            }
        }
        row
    }
}
