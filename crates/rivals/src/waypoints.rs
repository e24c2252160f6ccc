//! The `waypoints` driver: the baseline that steers from point to point, and sees no other car.

use hairpin_base::simd::{Lanes, Simd, Wide, dispatch};
use hairpin_env::driver::{Briefs, Command, Crew, Navigator, Pilot, SKILL_COST, SPEED_LEAD, View};
use hairpin_line::RacingLine;
use hairpin_line::parts::{Limits, Path, Profile};
use hairpin_track::Track;
use hairpin_vehicle::{Car, TICK};

use crate::line::recovery::{MANOEUVRE, Plight, Trouble, WAYWARD};

const PERIOD: u32 = 2;
/// Car lengths from one waypoint to the next.
const SPACING: f32 = 0.5;
/// It steers at the first waypoint that is this many lengths, and this many seconds, ahead.
const REACH: [f32; 2] = [1.2, 0.3];
/// The shares of the cornering and of the braking that it keeps in hand. It has no model of its tyres, so it needs
/// them.
const RESERVE: [f32; 2] = [0.25, 0.4];
/// Pedal for each car length a second that it is off its speed, and steering for each rad/s that it is off its turn.
const PEDAL_GAIN: f32 = 3.0;
const YAW_GAIN: f32 = 0.25;

/// Follows points on the centre line.
#[derive(Debug)]
pub struct WaypointDriver {
    /// East and north of each, and the most speed there.
    points: Vec<([f64; 2], f32)>,
    spacing: f32,
    is_closed: bool,
    car: Car,
}

impl WaypointDriver {
    /// A driver of this car on this track.
    pub fn new(track: &Track, car: &Car) -> Self {
        let (centre, limits) = (RacingLine::centre(track, car), Limits::of(car).less(RESERVE[0], [RESERVE[1], 1.0]));
        let path = Path::new(track, centre.offset().to_vec());
        let ceilings = Profile::new(&path.places, path.closed, &limits).ceiling;
        let count = (track.length() / f64::from(SPACING * car.length)).ceil();
        let point = |index: usize| {
            let nearest = ((index as f64 / count * track.length() / path.step) as usize).min(ceilings.len() - 1);
            (path.xy[nearest], ceilings[nearest].sqrt())
        };
        let (points, spacing) = ((0..count as usize).map(point).collect(), (track.length() / count) as f32);
        Self { points, spacing, is_closed: track.is_closed(), car: car.clone() }
    }

    /// The first waypoint beyond `s`. A stage's run straight on past its end.
    fn after(&self, s: f32) -> ([f64; 2], f32) {
        let (index, last) = ((s / self.spacing) as usize + 1, self.points.len() - 1);
        if self.is_closed || index <= last {
            return self.points[index % self.points.len()];
        }
        let ((before, _), (end, speed)) = (self.points[last.saturating_sub(1)], self.points[last]);
        ([0, 1].map(|axis| end[axis] + (end[axis] - before[axis]) * (index - last) as f64), speed)
    }

    /// One driver's command, and the cosine and sine of the bearing to its waypoint.
    fn decide(&self, view: &View, crew: &Crew, lane: usize) -> (Command, [f32; 2]) {
        let (me, car) = (&view.cars[crew.block], &self.car);
        let (s, speed) = (me.s[lane], me.velocity[0][lane]);
        let target = self.after(s + REACH[0] * car.length + REACH[1] * speed.max(0.0)).0;
        let [east, north] = [0, 1].map(|axis| (target[axis] - view.origin[axis]) as f32 - me.position[axis][lane]);
        let ([cos, sin], distance) = (me.facing.map(|part| part[lane]), (east * east + north * north).sqrt().max(1e-3));
        let bearing = [(east * cos + north * sin) / distance, (north * cos - east * sin) / distance];
        // Pure pursuit: the circle through the waypoint.
        let curvature = 2.0 * if bearing[0] > 0.0 { bearing[1] } else { bearing[1].signum() } / distance;
        let steer =
            (car.wheelbase * curvature + YAW_GAIN * (curvature * speed - me.yaw_rate[lane])) / car.steering_lock;

        let tempo = tempo(&view.briefs[crew.block], lane);
        let wanted = if bearing[0] < WAYWARD { MANOEUVRE * car.length } else { tempo * self.after(s + 0.1 * speed).1 };
        let pedal = PEDAL_GAIN * (wanted - speed) / car.length;
        let throttle = pedal.min(tempo * tempo * tempo * (1.0 - steer.abs()).max(0.3));
        let steer = if me.airborne[lane] > 0.0 { 0.0 } else { steer };
        (Command { steer, throttle, brake: -pedal, item: true, ..Command::default() }, bearing)
    }

    #[inline(always)]
    fn drive_crew<S: Simd>(&self, simd: S, view: &View, crew: &mut Crew) {
        let [mut cos, mut sin, mut seated] = [Lanes::default(); 3];
        for (lane, _) in crew.seats() {
            let (command, bearing) = self.decide(view, crew, lane);
            crew.commands.set(lane, command);
            (cos[lane], sin[lane], seated[lane]) = (bearing[0], bearing[1], 1.0);
        }
        let (is_wayward, is_eager) = (cos.load(simd).lt(WAYWARD), seated.load(simd).gt(0.0));
        let plight = Plight { astray: -Wide::new(simd, sin), is_wayward, is_eager };
        let trouble: &mut Trouble =
            &mut bytemuck::cast_slice_mut(&mut crew.memory[..size_of::<Trouble>() / size_of::<Lanes>()])[0];
        trouble.recover(view, crew.block, &plight, PERIOD as f32 * TICK, &mut crew.commands);
    }
}

/// The share of its waypoints' speeds that one driver keeps to.
fn tempo(Briefs { condition, pace, .. }: &Briefs, lane: usize) -> f32 {
    let on_grip = (condition.grip[lane] / condition.mass[lane].max(1.0)).min(1.0).sqrt();
    on_grip / (1.0 + SKILL_COST * (1.0 - pace[lane]))
}

impl Navigator for WaypointDriver {
    fn route(&self, view: &View, crew: &Crew, ahead: &Lanes) -> [Lanes; 2] {
        let point = |lane: usize, axis: usize| {
            let s = view.cars[crew.block].s[lane] + ahead[lane];
            // The two waypoints beyond `s` give a line that runs back through it, even behind a stage's start.
            let back = (s / self.spacing).max(0.0).floor() + 1.0 - s / self.spacing;
            let [next, later] = [0.0, self.spacing].map(|more| self.after(s.max(0.0) + more).0[axis]);
            (next + (next - later) * f64::from(back) - view.origin[axis]) as f32
        };
        [0, 1].map(|axis| Lanes::each(|lane| point(lane, axis)))
    }

    fn pace(&self, view: &View, crew: &Crew) -> [Lanes; 2] {
        let (me, tempo) = (&view.cars[crew.block], |lane| tempo(&view.briefs[crew.block], lane));
        let speed = |lane: usize| {
            let [here, soon] = [0.0, SPEED_LEAD].map(|lead| self.after(me.s[lane] + lead * me.velocity[0][lane]).1);
            tempo(lane) * here.min(soon)
        };
        [Lanes::each(speed), Lanes::each(|lane| tempo(lane) * tempo(lane))]
    }
}

impl Pilot for WaypointDriver {
    fn period(&self) -> u32 {
        PERIOD
    }

    fn drive(&self, view: &View, crews: &mut [Crew]) {
        dispatch!(view.level, simd => for crew in crews {
            self.drive_crew(simd, view, crew);
        });
    }

    fn navigator(&self) -> Option<&dyn Navigator> {
        Some(self)
    }
}
