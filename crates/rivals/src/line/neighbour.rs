//! Other cars, as a driver sees them: against the driver's own route, at that car's `s`.

use hairpin_base::columns;
use hairpin_base::simd::{Columns, LANES, Lanes, Mask, Simd, Wide};
use hairpin_env::driver::{Cars, Presence};

use super::plan::{Mark, mix};
use super::routes::{Road, Routes, Site};
use super::tracking::{Tracking, Vector, against, rotated, sign, unit};

/// Seconds that a car takes to get onto the route that it is aiming for.
const SETTLING: f32 = 1.9;

columns! {
    /// Eight cars against one pilot's routes. Threes are the line, then the left and right lanes.
    pub struct Sightings {
        pub s: Lanes,
        /// M/s along the line.
        pub speed: Lanes,
        pub presence: Lanes,
        distance: Lanes,
        pub scripted: Lanes,
        rank: Lanes,
        pub push: Lanes,
        /// East and north, as the routes count them.
        pub position: [Lanes; 2],
        velocity: [Lanes; 2],
        facing: [Lanes; 2],
        pub size: [Lanes; 2],
        /// Each route's direction there, and the car's metres to the left of it.
        directions: [[Lanes; 3]; 2],
        pub errors: [Lanes; 3],
        /// Metres from its middle to the left and right edges.
        margins: [Lanes; 2],
        /// The line's speed there, and the lanes' ceilings.
        pub speeds: [Lanes; 3],
        pub clear: Lanes,
    }
}

/// Eight drivers on their routes.
pub struct Outlook<'a, S: Simd> {
    pub me: &'a Cars,
    pub position: Vector<S>,
    /// The car that they all have, in metres.
    pub length: f32,
    pub width: f32,
    pub routes: &'a Routes,
    pub site: &'a Site<S>,
    /// How much of each lane their routes have, and how much further left they aim.
    pub weights: [Wide<S>; 2],
    pub nudge: Wide<S>,
    /// Their routes where they are, and how they lie against those, before any nudge.
    pub mark: Mark<S>,
    pub tracking: Tracking<S>,
    /// The share of their plans' speeds that they drive at.
    pub pace: Wide<S>,
    /// The deceleration that they can count on, in m/s², and what downforce adds to it for each (m/s)².
    pub braking: Wide<S>,
    pub wings: Wide<S>,
}

/// A car near each driver.
#[derive(Clone, Copy)]
pub struct Neighbour<S: Simd> {
    pub is_ahead: Mask<S>,
    /// Whether a ray from the driver's nose, as wide as its car, would miss it.
    pub is_off_the_nose: Mask<S>,
    pub is_racing: Mask<S>,
    pub is_scripted: Mask<S>,
    /// Whether it has covered most of a lap more, or less.
    pub is_lapping: Mask<S>,
    pub is_lapped: Mask<S>,
    /// Whether a director wants it ahead of the driver.
    pub is_favoured: Mask<S>,
    /// Metres between the nearer bumpers, negative where the cars overlap.
    pub gap: Wide<S>,
    /// M/s by which that is shrinking.
    pub closing: Wide<S>,
    /// Metres to the left of the route.
    pub across: Wide<S>,
    /// Metres to the left of where the driver will be on getting there.
    pub beside: Wide<S>,
    /// How far beside it would be touching.
    pub touching: Wide<S>,
    /// M/s along the route and to its left.
    pub velocity: Vector<S>,
    /// Its tyres' push forward over its mass, which its brake lights give away.
    pub push: Wide<S>,
    /// Metres to spare in passing it on the left, and on the right.
    pub room: [Wide<S>; 2],
    /// Where it is, the speed that the driver would have on its line, and the most in each lane.
    pub speeds: [Wide<S>; 3],
    /// Seconds of straight that it has left.
    pub clear: Wide<S>,
}

impl Sightings {
    #[inline(always)]
    pub fn new<S: Simd>(cars: &Cars, position: Vector<S>, site: &Site<S>) -> Self {
        let (Site { marks, road }, simd) = (site, site.road.speed.simd());
        let velocity = rotated(load(simd, &cars.velocity), load(simd, &cars.facing));
        let (mut directions, mut errors) = ([[Lanes::default(); 3]; 2], [Lanes::default(); 3]);
        for (route, mark) in marks.iter().enumerate() {
            let away = [position[0] - mark.position[0], position[1] - mark.position[1]];
            errors[route] = against(away, mark.direction)[1].store();
            (directions[0][route], directions[1][route]) = (mark.direction[0].store(), mark.direction[1].store());
        }
        Self {
            s: cars.s,
            speed: against(velocity, marks[0].direction)[0].store(),
            presence: cars.presence,
            distance: cars.distance,
            scripted: cars.scripted,
            rank: cars.rank,
            push: cars.push,
            position: [position[0].store(), position[1].store()],
            velocity: [velocity[0].store(), velocity[1].store()],
            facing: cars.facing,
            size: cars.size,
            directions,
            errors,
            margins: [(road.edges[0] - cars.offset).store(), (cars.offset - road.edges[1]).store()],
            speeds: [road.speed.store(), marks[1].ceiling.store(), marks[2].ceiling.store()],
            clear: road.clear.store(),
        }
    }

    /// The cars in some `seats` of a field, one to a lane.
    #[inline(always)]
    pub fn chosen(field: &[Self], seats: [u32; LANES]) -> Self {
        let mut chosen = field[0];
        for (lane, seat) in seats.into_iter().enumerate() {
            let (block, place) = (&field[(seat as usize / LANES).min(field.len() - 1)], seat as usize % LANES);
            chosen.columns_mut().iter_mut().zip(block.columns()).for_each(|(to, from)| to[lane] = from[place]);
        }
        chosen
    }
}

impl<S: Simd> Outlook<'_, S> {
    #[inline(always)]
    pub fn road(&self) -> &Road<S> {
        &self.site.road
    }

    /// The share of its grip that each car's turn is taking, roughly, from 0 to 1.
    #[inline(always)]
    pub fn usage(&self) -> Wide<S> {
        (self.mark.curvature * self.tracking.speed.squared() / self.braking).abs().min(1.0)
    }

    /// Measures other cars. `read` gives each driver the value in a column for the car that it is looking at.
    #[inline(always)]
    pub fn measure(&self, other: &Sightings, read: impl Fn(&Lanes) -> Wide<S>) -> Neighbour<S> {
        macro_rules! read {
            ($columns:expr; $($index:literal)*) => {
                [$(read(&$columns[$index])),*]
            };
        }
        let (ours, errors, [x, y]) = (&self.tracking, read!(other.errors; 0 1 2), read!(other.position; 0 1));
        let [easts, norths] = [read!(other.directions[0]; 0 1 2), read!(other.directions[1]; 0 1 2)];
        let direction = [mix(easts, self.weights), mix(norths, self.weights)];
        // `s` runs fast on the inside of a bend, so a car close by is measured in plan.
        let along = self.routes.gap(self.me.s.load(x.simd()), read(&other.s));
        let between = unit([direction[0] + self.mark.direction[0], direction[1] + self.mark.direction[1]]);
        let (away, facing) = ([x - self.position[0], y - self.position[1]], load(x.simd(), &self.me.facing));
        let chord = against(away, between)[0];
        let broadside = extent(read!(other.size; 0 1), against(read!(other.facing; 0 1), facing))[1];
        let ahead = along.abs().lt(4.0 * self.length).select(chord, chord.abs().max(0.7 * along.abs()).copysign(along));

        let [our_length, our_width] =
            extent([Wide::new(x.simd(), self.length), Wide::new(x.simd(), self.width)], ours.heading);
        let [length, width] = extent(read!(other.size; 0 1), against(read!(other.facing; 0 1), direction));
        let (is_ahead, gap) = (ahead.gt(0.0), ahead.abs() - 0.5 * (our_length + length));
        let settled = is_ahead.then((gap * (1.0 / (SETTLING * ours.speed).max(self.length))).clamp(0.0, 1.0));
        let (velocity, across) = (against(read!(other.velocity; 0 1), direction), mix(errors, self.weights));
        let touching = 0.5 * (width + our_width.towards(self.width, settled));
        let (needed, [left, right]) = (touching + 0.55 * self.width, read!(other.margins; 0 1));
        let (laps, speeds) = (read(&other.distance) - self.me.distance - along, read!(other.speeds; 0 1 2));
        Neighbour {
            is_ahead,
            is_off_the_nose: against(away, facing)[1].abs().gt(0.5 * broadside + 0.55 * self.width),
            is_racing: read(&other.presence).is(Presence::Racing),
            is_scripted: read(&other.scripted).gt(0.0),
            is_lapping: laps.gt(0.5 * self.routes.lap + 1.0),
            is_lapped: laps.lt(-0.5 * self.routes.lap - 1.0),
            is_favoured: read(&other.rank).gt(self.me.rank),
            gap,
            closing: (ours.speed - velocity[0]) * sign(ahead),
            across,
            beside: across - ours.error.towards(self.nudge, settled),
            touching,
            velocity,
            push: read(&other.push),
            room: [left - needed, right - needed],
            speeds: [speeds[0] * self.pace, speeds[1] * self.pace, speeds[2] * self.pace],
            clear: read(&other.clear),
        }
    }
}

/// How much room a car takes along its route and across it.
#[inline(always)]
fn extent<S: Simd>([length, width]: Vector<S>, [cos, sin]: Vector<S>) -> Vector<S> {
    [length * cos.abs() + width * sin.abs(), width * cos.abs() + length * sin.abs()]
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, [x, y]: &[Lanes; 2]) -> Vector<S> {
    [x.load(simd), y.load(simd)]
}
