//! The three ways round a track that a driver mixes: its line, and a lane on each side.
//!
//! The lanes are smooth lines in the two halves of the track, so cars that take one each can go through any corner
//! side by side, each at a speed that its own lane allows.

use hairpin_base::simd::{LANES, Simd, Wide, gather_between};
use hairpin_line::parts::{Corridor, Effort, Limits, Path, Profile};
use hairpin_track::Track;
use hairpin_vehicle::Car;

use super::plan::{Mark, Plan, Stored};

/// How far a lane keeps from the track's edge and from its middle, in car widths.
const EDGE_MARGIN: f64 = 0.5;
const MIDDLE_MARGIN: f64 = 0.75;
/// The least radius of a lane, as a multiple of the car's at full lock.
const TIGHTEST: f32 = 1.45;
/// Points of a path for each row of the table.
const STRIDE: usize = 2;
/// The share of the braking that a driver with no skill at it leaves unused.
const TIMIDITY: f32 = 0.35;
/// A straight lasts while the line keeps this far under a timid driver's ceiling, and corners at no more than this
/// share of the car's limit.
const CLEAR_SPEED: f32 = 0.985;
const CLEAR_CORNERING: f32 = 0.6;
/// Seconds beyond which a straight's end is too far off to matter.
const HORIZON: f32 = 10.0;

/// A driver's plans for one track.
#[derive(Debug)]
pub struct Routes {
    /// The last is at the track's very end, which on a circuit is its start.
    rows: Vec<Row>,
    rows_per_metre: f32,
    /// The last interval may be short. This is how many of it make a whole one.
    last_stretch: f32,
    /// Where the plans' positions are counted from.
    pub origin: [f64; 2],
    /// Metres along the centre line.
    pub length: f32,
    /// The length of a circuit, or 0 on a stage, where nothing comes round again.
    pub lap: f32,
    per_lap: f32,
    /// The share that the most timid braking adds to a lap.
    pub braking_cost: f32,
}

/// The line's mark and the left and right lanes', then the numbers of a [`Road`].
type Row = [[f32; 4]; 11];

/// What all three plans have in common at one `s`, for each of eight cars.
#[derive(Clone, Copy)]
pub struct Road<S: Simd> {
    /// The offsets of the left and right edges.
    pub edges: [Wide<S>; 2],
    /// The line's speed on a flying lap.
    pub speed: Wide<S>,
    /// The ground's push over mass, at rest.
    pub support: Wide<S>,
    /// The share of the ceiling that the most timid braker keeps to, and what that adds to the ceiling's rate.
    pub timid: [Wide<S>; 2],
    /// Seconds of straight that are left.
    pub clear: Wide<S>,
    /// 1 if the next corner turns left, and -1 if right.
    pub turn: Wide<S>,
}

/// The routes where each of eight cars is.
#[derive(Clone, Copy)]
pub struct Site<S: Simd> {
    /// The line, then the left and right lanes.
    pub marks: [Mark<S>; 3],
    pub road: Road<S>,
}

/// A little of one row, for one car.
pub struct Glance {
    /// Of the line, then the left and right lanes.
    pub offsets: [f32; 3],
    pub ceilings: [f32; 3],
    pub curvature: f32,
    pub edges: [f32; 2],
    pub speed: f32,
    pub clear: f32,
}

impl Routes {
    /// The plans of a driver with these limits and this `line`. It is as far under the limit in the lanes as on that.
    pub fn new(track: &Track, car: &Car, line: &Plan, limits: &Limits) -> Self {
        let (places, closed) = (&line.path.places, line.path.closed);
        let fastest = Profile::new(places, closed, limits).reached;
        let restraint = |index: usize| (line.profile.reached[index] / fastest[index].max(1e-6)).sqrt();
        let [left, right] = [1.0, -1.0].map(|side| {
            let free = Plan::fastest(lane(track, car, side, limits), limits);
            let most =
                |share| free.profile.ceiling[free.nearest(share)].sqrt() * restraint(line.nearest(share)).max(0.2);
            if fastest == line.profile.reached { free } else { Plan::capped(free.path.clone(), limits, most) }
        });
        let timid = limits.less(0.0, [TIMIDITY; 2]);
        let timid = Profile::capped(places, closed, &timid, |index| line.profile.ceiling[index]);
        let (count, ahead) = (line.path.xy.len(), straights(line, &timid, limits));
        let row = |index: usize| {
            let (here, stations) = (line.point(index, 0), track.stations());
            let station = &stations[here * stations.len() / count];
            let edges = [station.width_left as f32, -station.width_right as f32];
            let [share, rate] = line.beside(index, &timid.ceiling, 1.0);
            let marks: [Stored; 3] = [line, &left, &right].map(|plan| plan.at(track, index as f64 * line.path.step));
            let road = [
                [edges[0], edges[1], line.in_plan(index, &line.profile.reached), line.path.places[here].load[0]],
                [share, rate, ahead[here][0], ahead[here][1]],
            ];
            std::array::from_fn(|quad| if quad < 9 { marks[quad / 3][quad % 3] } else { road[quad - 9] })
        };
        let (intervals, start) = (count - usize::from(!track.is_closed()), &track.stations()[0]);
        let closed = f32::from(track.is_closed());
        Self {
            rows: (0..intervals).step_by(STRIDE).chain([intervals]).map(row).collect(),
            rows_per_metre: 1.0 / (line.path.step * STRIDE as f64) as f32,
            last_stretch: STRIDE as f32 / (1 + (intervals - 1) % STRIDE) as f32,
            braking_cost: (timid.time(places) / line.time() - 1.0) as f32,
            origin: [start.x, start.y],
            length: track.length() as f32,
            lap: closed * track.length() as f32,
            per_lap: closed / track.length() as f32,
        }
    }

    /// The routes at each `s`, which is from 0 to the track's length.
    #[inline(always)]
    pub fn at<S: Simd>(&self, s: Wide<S>) -> Site<S> {
        let (place, last) = (s * self.rows_per_metre, self.rows.len() - 2);
        let row = (place - 0.5).round().clamp(0.0, last as f32);
        let share = ((place - row) * row.is(last as f32).select(self.last_stretch, 1.0)).clamp(0.0, 1.0);
        let mut pairs = [self.rows.first_chunk::<2>().expect("two rows"); LANES];
        for (pair, row) in pairs.iter_mut().zip(row.indices()) {
            *pair = self.rows[(row as usize).min(last)..].first_chunk().expect("two rows");
        }
        macro_rules! quad {
            ($index:expr) => {
                gather_between(
                    share,
                    #[inline(always)]
                    |lane| [pairs[lane][0][$index], pairs[lane][1][$index]],
                )
            };
        }
        let ([left, right, speed, support], [timid, timid_rate, clear, turn]) = (quad!(9), quad!(10));
        Site {
            marks: [
                Mark::from_stored([quad!(0), quad!(1), quad!(2)]),
                Mark::from_stored([quad!(3), quad!(4), quad!(5)]),
                Mark::from_stored([quad!(6), quad!(7), quad!(8)]),
            ],
            road: Road { edges: [left, right], speed, support, timid: [timid, timid_rate], clear, turn },
        }
    }

    /// The row before `s`, which may be up to a lap beyond a circuit's end.
    #[inline(always)]
    pub fn glance(&self, s: f32) -> Glance {
        let s = if s > self.lap { s - self.lap } else { s };
        let row = &self.rows[((s * self.rows_per_metre) as usize).min(self.rows.len() - 1)];
        Glance {
            offsets: [row[1][0], row[4][0], row[7][0]],
            ceilings: [row[1][3], row[4][3], row[7][3]],
            curvature: row[1][1],
            edges: [row[9][0], row[9][1]],
            speed: row[9][2],
            clear: row[10][2],
        }
    }

    /// Metres along the centre line from one `s` to another, the short way round.
    #[inline(always)]
    pub fn gap<S: Simd>(&self, from: Wide<S>, to: Wide<S>) -> Wide<S> {
        let gap = to - from;
        gap - (gap * self.per_lap).round() * self.lap
    }
}

/// The best line in one half of the track: the left if `side` is 1, and the right if it is -1.
fn lane(track: &Track, car: &Car, side: f64, limits: &Limits) -> Path {
    let (width, shifts) = (f64::from(car.width), hairpin_shifts(track, car));
    let corridor = Corridor::new(track, |index, station| {
        let half = 0.5 * (station.width_left + station.width_right);
        let outer = (half - EDGE_MARGIN * width).max(0.0);
        let inner = (MIDDLE_MARGIN * width + side * shifts[index]).clamp(-outer, outer);
        let [inner, outer] = [inner, outer].map(|away| station.width_left - half + side * away);
        [inner.min(outer), inner.max(outer)]
    });
    corridor.line(limits, Effort::Quick)
}

/// For each station, the metres by which the boundary between the lanes moves to the left. It moves to the outside
/// of a hairpin whose inner half is tighter than the car can steer.
fn hairpin_shifts(track: &Track, car: &Car) -> Vec<f64> {
    let least_radius =
        f64::from(TIGHTEST * car.wheelbase / libm::sinf(car.steering_lock)) + MIDDLE_MARGIN * f64::from(car.width);
    let (stations, reach) = (track.stations(), (3.0 * least_radius / track.step()) as isize);
    let (mut shifts, count) = (vec![0.0_f64; stations.len()], stations.len() as isize);
    for (index, station) in stations.iter().enumerate().filter(|(_, at)| at.curvature.abs() * least_radius > 1.0) {
        let needed = (least_radius - 1.0 / station.curvature.abs()).copysign(-station.curvature);
        for by in (-reach..=reach).filter(|by| track.is_closed() || (0..count).contains(&(index as isize + by))) {
            let (shift, taper) =
                (&mut shifts[(index as isize + by).rem_euclid(count) as usize], by.abs() as f64 / (reach + 1) as f64);
            let wanted = needed * (1.5 * (1.0 - taper)).min(1.0);
            *shift = if wanted.abs() > shift.abs() { wanted } else { *shift };
        }
    }
    shifts
}

/// For each point of a line, the seconds of straight that are left, and which way the next corner turns.
fn straights(line: &Plan, timid: &Profile, limits: &Limits) -> Vec<[f32; 2]> {
    let (places, reached) = (&line.path.places, &line.profile.reached);
    let (mut ahead, mut next) = (vec![[0.0; 2]; places.len()], [HORIZON, 0.0]);
    // Going round twice carries the first corner back over the start line.
    for index in (0..places.len() * (1 + usize::from(line.path.closed))).rev().map(|index| index % places.len()) {
        let (place, squared) = (&places[index], reached[index].max(0.01));
        let is_turning = limits.usage(place, squared) > CLEAR_CORNERING;
        let is_braking = squared > CLEAR_SPEED * timid.ceiling[index] && line.rate(index, &timid.ceiling) < -0.5;
        next[0] = if is_turning || is_braking { 0.0 } else { (next[0] + place.length / squared.sqrt()).min(HORIZON) };
        next[1] = if is_turning { place.curvature.signum() } else { next[1] };
        ahead[index] = next;
    }
    ahead
}
