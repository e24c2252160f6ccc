//! Hunters on foot: probing for rocks, stumbling, wading, falling, and crossing links.

use arrayvec::ArrayVec;
use hairpin_nav::plane::{Vector, flat, raised, span};
use hairpin_nav::{Link, LinkKind, Material, Point, Rock, Slab, Surface};

use crate::contacts::{EDGE, HEADROOM, SOLID};
use crate::hunter::Hands;
use crate::journey::Way;
use crate::props::KERB;
use crate::trek::Play;
use crate::{BEAT_S, COURIER, Stance};

/// A body's radius, and the length of the rays that it probes with, in metres.
const GIRTH: f32 = 0.35;
const PROBE_M: f32 = 2.5;
/// The rays' directions from the way that it wants to go, in the order that it tries them.
const PROBES: [Point; 7] =
    [[1.0, 0.0], [0.9, 0.436], [0.9, -0.436], [0.6, 0.8], [0.6, -0.8], [0.1, 0.995], [0.1, -0.995]];
/// It steps over a rock that is no taller than this, in metres.
const STEP: f32 = 0.6;
/// Above this many m/s it runs, and overlooks this share of such rocks.
pub(crate) const RUNNING: f32 = 3.5;
const OVERLOOKED: f64 = 0.3;
/// Water sweeps it off its feet from this depth, once the depth times the current is over this many m²/s.
const TORRENT_DEPTH: f32 = 0.7;
const TORRENT_FLOW: f32 = 1.2;
/// Once up again it keeps its feet for this many seconds, unless the water is deeper than this many metres.
pub(crate) const BRACED_S: f32 = 6.0;
const OUT_OF_DEPTH: f32 = 1.5;
/// It cannot stand on ground that is steeper than this, and slides down at so many m/s.
const SHEER: f32 = 1.25;
const SLIDING_SPEED: f32 = 5.0;
/// A drop of over this many metres knocks it down, and one of this many more would kill it.
const FALLS: [f32; 2] = [2.5, 25.0];
/// The courier's car knocks it down from this many m/s, and would kill it at this many more.
const RUN_OVER: [f32; 2] = [4.0, 25.0];
/// Seconds that it stays down after a stumble, and after anything worse.
const DOWN_S: [f32; 2] = [1.0, 3.0];
/// Metres a second along a jump, up a ladder, and along one that lies flat.
const LINK_SPEEDS: [f32; 3] = [7.0, 1.2, 1.8];

/// Those that a probe can reach lie in four plots at most.
type Rocks = ArrayVec<Rock, 4>;

impl Play<'_> {
    /// Moves a hunter on foot, by the time since it last moved.
    pub fn walk(&mut self, who: usize) {
        let (time, hunter) = (self.trek.time_s(), &mut self.trek[who]);
        let seconds = time - std::mem::replace(&mut hunter.moved_at_s, time);
        if let Some((link, share)) = hunter.crossing {
            return self.cross(who, link, share, seconds);
        }
        hunter.down_s = (hunter.down_s - seconds).max(-BRACED_S);
        if hunter.stance != Stance::Fallen && hunter.down_s <= 0.0 {
            let is_low = hunter.orders.keeps_low && !matches!(hunter.orders.hands, Hands::Shoot(_));
            hunter.stance = if is_low { Stance::Crouched } else { Stance::Upright };
        }
        let (from, is_near) = (hunter.pose.point(), !hunter.is_far);
        let mut rocks = Rocks::new();
        if is_near {
            self.terrain.rocks(from, PROBE_M + GIRTH).for_each(|rock| rocks.push(rock));
        }
        // One on a deck has nothing underfoot to slow or move it.
        let underfoot = Some(self.terrain.surface(from)).filter(|it| self.trek[who].pose.spot[2] <= it.height + KERB);
        let stride = if self.trek[who].is_able() { self.stride(who, seconds, &rocks, underfoot) } else { [0.0; 2] };
        let mut to = from
            .plus(stride)
            .plus(underfoot.map_or([0.0; 2], |surface| self.drift(who, &surface)).times(seconds.min(BEAT_S)));
        if is_near {
            to = self.pushed_out(who, to, &rocks);
        }
        self.step_to(who, to, seconds);
        if is_near && stride.dot(stride) > (RUNNING * seconds) * (RUNNING * seconds) {
            let is_underfoot =
                |rock: &Rock| rock.height() <= STEP && rock.centre.onto(from, to).distance(rock.centre) < rock.radius;
            let is_new = |rock: &&Rock| rock.centre.distance(from) >= rock.radius;
            if self.scenario.rules.abilities.stumbling && rocks.iter().filter(is_new).any(is_underfoot) {
                self.knock_down(who, DOWN_S[0]);
            }
        }
    }

    /// The step that it wants to take.
    fn stride(&mut self, who: usize, seconds: f32, rocks: &Rocks, underfoot: Option<Surface>) -> Point {
        let from = self.trek[who].pose.point();
        let Some((goal, _)) =
            self.destination(who).filter(|&(goal, within)| flat(goal).distance(from) > within.max(0.2))
        else {
            self.trek[who].journey.way = Way::None;
            return [0.0; 2];
        };
        self.look_along(who, goal);
        let hunter = &mut self.trek[who];
        let turn = match hunter.journey.way {
            Way::Straight => flat(goal),
            Way::Through(ref turns) => turns.first().copied().unwrap_or(from),
            Way::Across(link) => {
                hunter.crossing = Some((Link { from: hunter.pose.spot, ..link }, 0.0));
                return [0.0; 2];
            }
            Way::None | Way::Barred => return [0.0; 2],
        };
        let (wanted, left) = (turn.minus(from).unit(), turn.distance(from));
        let speed = hunter.orders.pace
            * self.scenario.part(who).traits.speed
            * underfoot.map_or(1.0, |surface| ease(&surface, wanted));
        let direction = self.probe(who, wanted, left.min(PROBE_M), speed, rocks);
        self.trek[who].pose.facing = direction;
        direction.times(left.min(speed * seconds))
    }

    /// The first ray that meets no rock that it notices.
    fn probe(&self, who: usize, wanted: Point, length: f32, speed: f32, rocks: &Rocks) -> Point {
        if rocks.is_empty() || !self.scenario.rules.abilities.probing {
            return wanted;
        }
        let from = self.trek[who].pose.point();
        let is_noticed = |rock: &&Rock| {
            let [x, y] = rock.centre.map(|metres| u64::from(metres.to_bits()));
            let mut luck = hairpin_base::random::Stream::new(self.trek.seed ^ who as u64).numbered(x << 32 | y);
            rock.height() > STEP || speed <= RUNNING || luck.uniform(0.0, 1.0) >= OVERLOOKED
        };
        let meets = |ray: Point, rock: &Rock| {
            let gap = rock.centre.onto(from, from.plus(ray.times(length))).distance(rock.centre);
            let radius = if rock.height() > STEP { SOLID * rock.radius } else { rock.radius };
            gap < radius + GIRTH && ray.dot(rock.centre.minus(from)) > 0.0
        };
        let mut rays = PROBES.into_iter().map(|[ahead, left]| wanted.times(ahead).plus(wanted.left().times(left)));
        rays.find(|&ray| !rocks.iter().filter(is_noticed).any(|rock| meets(ray, rock))).unwrap_or(wanted)
    }

    /// The velocity that a current or a sheer slope gives it.
    fn drift(&mut self, who: usize, surface: &Surface) -> Point {
        // A rock's own sides are nothing to slide down.
        let is_stone = surface.material == Material::Stone;
        let gradient = if is_stone { self.terrain.gradient(self.trek[who].pose.point()) } else { surface.gradient };
        let on = &self.scenario.rules.abilities;
        if on.currents && surface.depth > TORRENT_DEPTH && surface.depth * surface.current.norm() > TORRENT_FLOW {
            if self.trek[who].down_s == -BRACED_S || surface.depth > OUT_OF_DEPTH {
                self.knock_down(who, DOWN_S[1]);
            }
            if !self.trek[who].is_able() {
                // It is washed downstream, and struggles towards the shallows.
                return surface.current.plus(gradient.unit());
            }
        }
        if gradient.dot(gradient) > SHEER * SHEER { gradient.unit().times(-SLIDING_SPEED) } else { [0.0; 2] }
    }

    /// A point, moved out of the rocks, props, vehicles and mates that it is in.
    fn pushed_out(&mut self, who: usize, mut point: Point, rocks: &Rocks) -> Point {
        let height = self.trek[who].pose.spot[2];
        let off = |point: Point, centre: Point, radius: f32| {
            let away = point.minus(centre);
            if away.dot(away) < radius * radius { centre.plus(away.unit().times(radius)) } else { point }
        };
        for &mate in &self.scenario.bands[self.scenario.part(who).band].members {
            if mate != who && self.trek[mate].stance != Stance::Fallen {
                point = point.towards(off(point, self.trek[mate].pose.point(), 2.0 * GIRTH), 0.5);
            }
        }
        for rock in rocks.iter().filter(|rock| rock.height() > STEP) {
            point = off(point, rock.centre, SOLID * rock.radius + GIRTH);
        }
        for prop in self.trek.props.iter().filter(|prop| prop.blocks(height)) {
            point = prop.is_near(point, GIRTH).then(|| out_of(&prop.slab, point)).flatten().unwrap_or(point);
        }
        for slot in self.slots() {
            let car = &self.trek.vehicles[slot];
            let is_level = (car.pose.spot[2] - height).abs() < HEADROOM && self.trek[who].stance != Stance::Fallen;
            if let Some(outside) = is_level.then(|| out_of(&car.slab(), point)).flatten() {
                let speed = car.pose.velocity.dot(point.minus(car.pose.point()).unit());
                point = outside;
                if slot == COURIER && speed > RUN_OVER[0] && self.trek[who].stance != Stance::Down {
                    self.run_over(who, speed);
                }
            }
        }
        point
    }

    /// Takes a step, unless that is up a cliff, and finds out how far down it is.
    fn step_to(&mut self, who: usize, to: Point, seconds: f32) {
        let (from, size) = (self.trek[who].pose.spot, self.terrain.size());
        let to = [0, 1].map(|axis| to[axis].min(size[axis] - EDGE).max(EDGE));
        let (floor, length) = (self.scene().floor(raised(to, from[2])), flat(from).distance(to));
        let to = if floor - from[2] > (SHEER * length).max(KERB) { from } else { raised(to, floor) };
        let (drop, hunter) = (from[2] - to[2], &mut self.trek[who]);
        hunter.pose.velocity = flat(to).minus(flat(from)).times(1.0 / seconds.max(BEAT_S));
        hunter.pose.spot = to;
        if drop > SHEER * length.max(0.1) {
            hunter.dropped_m += drop;
        } else if let fall = std::mem::take(&mut hunter.dropped_m) - FALLS[0]
            && fall > 0.0
            && self.scenario.rules.abilities.falls
        {
            self.knock_down(who, DOWN_S[1]);
            self.harm(who, fall / FALLS[1]);
        }
    }

    fn cross(&mut self, who: usize, link: Link, share: f32, seconds: f32) {
        let (speed, stance) = match link.kind {
            LinkKind::Walk | LinkKind::Jump => (LINK_SPEEDS[0], Stance::Jumping),
            LinkKind::Climb(_) => (LINK_SPEEDS[1], Stance::Climbing),
            LinkKind::Balance(_) => (LINK_SPEEDS[2], Stance::Climbing),
        };
        let share = (share + speed * seconds / span(link.from, link.to).max(0.1)).min(1.0);
        // The mesh hears of a pillar's rise in steps, so its top may be higher than the link says.
        let landing = self.scene().floor([link.to[0], link.to[1], link.to[2] + 2.0]);
        let arc = if stance == Stance::Jumping { 4.0 * share * (1.0 - share) } else { 0.0 };
        let (hunter, along) = (&mut self.trek[who], flat(link.to).minus(flat(link.from)).unit());
        let point = flat(link.from).towards(flat(link.to), share);
        let height = link.from[2] + share * (landing - link.from[2]) + arc;
        hunter.pose.spot = raised(point, height.max(self.terrain.height(point)));
        (hunter.pose.facing, hunter.pose.velocity) = (along, along.times(speed));
        (hunter.crossing, hunter.stance) =
            if share < 1.0 { (Some((link, share)), stance) } else { (None, Stance::Upright) };
    }

    /// The courier takes back the crate of anyone whom it runs down.
    fn run_over(&mut self, who: usize, speed: f32) {
        self.knock_down(who, DOWN_S[1]);
        self.harm(who, (speed - RUN_OVER[0]) / RUN_OVER[1]);
        self.trek.delivery.step.car_contact = true;
        if std::mem::take(&mut self.trek[who].has_crate) {
            self.shift_cargo(1);
        }
    }

    fn knock_down(&mut self, who: usize, seconds: f32) {
        let hunter = &mut self.trek[who];
        if hunter.stance != Stance::Fallen {
            (hunter.stance, hunter.down_s) = (Stance::Down, hunter.down_s.max(seconds));
        }
    }
}

/// The share of its speed that the ground allows someone who goes in a direction.
fn ease(surface: &Surface, direction: Point) -> f32 {
    let cover = match surface.material {
        Material::Soil | Material::Stone => 1.0,
        Material::TallGrass | Material::Scree => 0.85,
        Material::Mud => 0.7,
    };
    cover / (1.0 + surface.gradient.dot(direction).clamp(0.0, 1.0) + surface.depth)
}

/// The nearest point at which a body is clear of a slab, if it is not clear where it is.
#[inline]
fn out_of(slab: &Slab, point: Point) -> Option<Point> {
    let mut local = slab.local(point);
    let depths = [0, 1].map(|axis| slab.half[axis] + GIRTH - local[axis].abs());
    let axis = usize::from(depths[1] < depths[0]);
    local[axis] += depths[axis].copysign(local[axis]);
    (depths[axis] > 0.0).then(|| slab.world(local))
}
