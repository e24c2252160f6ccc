//! Getting going again after a spin, or against a wall.

use hairpin_base::columns;
use hairpin_base::simd::{LANES, Lanes, Mask, Simd, Wide, against};
use hairpin_env::driver::{Cars, Commands, Presence, View};

use super::neighbour::load;

/// Seconds of getting nowhere before a driver backs up, and for which it does.
const PATIENCE: f32 = 1.0;
const REVERSING: f32 = 1.6;
/// Speeds in car lengths a second: below which a car is getting nowhere, and at which it manoeuvres.
const STANDSTILL: f32 = 0.25;
pub const MANOEUVRE: f32 = 1.0;
/// The cosine of the angle to the plan beyond which a car slows to turn round.
pub const WAYWARD: f32 = 0.7;
/// Lengths of clear road that a car needs behind it to reverse, and in front to turn round.
const ROOM: f32 = 0.25;

columns! {
    /// How getting going is going, for eight drivers.
    pub struct Trouble {
        /// Seconds for which the car has been getting nowhere.
        stuck: Lanes,
        /// Seconds of reversing still to do.
        reversing: Lanes,
    }
}

/// How eight cars stand, as far as getting going is concerned.
pub struct Plight<S: Simd> {
    /// The sine of the angle by which each points left of where it should go.
    pub astray: Wide<S>,
    /// Whether it is turning round.
    pub is_wayward: Mask<S>,
    /// Whether it has somewhere to go just now.
    pub is_eager: Mask<S>,
}

impl Trouble {
    /// Takes over the `commands` of the cars in a `block` that cannot simply be driven on, `seconds` after the last
    /// decision.
    #[inline(always)]
    pub fn recover<S: Simd>(
        &mut self,
        view: &View,
        block: usize,
        plight: &Plight<S>,
        seconds: f32,
        commands: &mut Commands,
    ) {
        let (me, simd) = (&view.cars[block], plight.astray.simd());
        let (length, [forward, left]) = (me.size[0].load(simd), load(simd, &me.velocity));
        let reversing = (self.reversing.load(simd) - seconds).max(0.0);
        let is_still = (forward.abs() + left.abs()).lt(STANDSTILL * length) & reversing.is(0.0) & plight.is_eager;
        let is_rolling_back = forward.lt(-STANDSTILL * length) & plight.is_eager;
        if !(is_still | is_rolling_back | (plight.is_wayward & plight.is_eager) | reversing.gt(0.0)).any() {
            return *self = Self::default();
        }

        let [ahead, behind] = cast_rays(simd, view, me);
        let (stuck, is_free) =
            ((self.stuck + is_still.select(seconds, -2.0 * seconds)).max(0.0), behind.gt(ROOM * length));
        let backs_up = stuck.gt(PATIENCE) & is_free;
        let reversing = backs_up.select(REVERSING, is_free.then(reversing));
        (self.stuck, self.reversing) = ((!backs_up).then(stuck).store(), reversing.store());

        let reverses = reversing.gt(0.0);
        let halts = !reverses & (is_rolling_back | (plight.is_wayward & ahead.lt(ROOM * length)));
        // Backwards, the opposite lock swings the nose the same way.
        commands.steer = reverses.select((3.0 * plight.astray).within(1.0), commands.steer).store();
        let throttle = forward.gt(-MANOEUVRE * length).then(0.6);
        commands.throttle = reverses.select(throttle, (!halts).then(commands.throttle)).store();
        commands.brake = (!reverses).then(halts.select(1.0, commands.brake)).store();
        commands.reverse = reverses.then(1.0).store();
    }
}

/// Metres to the first car from each nose and from each tail, along rays as wide as the car.
#[inline(always)]
fn cast_rays<S: Simd>(simd: S, view: &View, me: &Cars) -> [Wide<S>; 2] {
    let (facing, [length, width]) = (load(simd, &me.facing), load(simd, &me.size));
    let mut reaches = [Wide::new(simd, f32::MAX); 2];
    for (cars, place) in (0..view.seats).map(|seat| (&view.cars[seat / LANES], seat % LANES)) {
        if cars.presence[place] == f32::from(Presence::Absent) {
            continue;
        }
        let away =
            [cars.position[0][place] - me.position[0].load(simd), cars.position[1][place] - me.position[1].load(simd)];
        let [ahead, beside] = against(away, facing);
        let [cos, sin] =
            against([Wide::new(simd, cars.facing[0][place]), Wide::new(simd, cars.facing[1][place])], facing);
        let [their_length, their_width] = [cars.size[0][place], cars.size[1][place]];
        let is_hit = beside.abs().lt(0.5 * (width + their_width * cos.abs() + their_length * sin.abs()));
        let reach = ahead.abs() - 0.5 * (length + their_length * cos.abs() + their_width * sin.abs());
        reaches[0] = (is_hit & ahead.gt(0.0)).select(reach, f32::MAX).min(reaches[0]);
        reaches[1] = (is_hit & ahead.lt(0.0)).select(reach, f32::MAX).min(reaches[1]);
    }
    reaches
}
