//! How cars lie against their plans.

use hairpin_base::simd::{Simd, Wide, against, rotated};
use hairpin_env::driver::Cars;

use super::plan::Mark;

/// The sine of the steepest angle at which a car heads for its plan.
const STEEPEST: f32 = 0.6;
/// The sideways acceleration, in m/s², that it counts on for straightening out when it gets there.
const STRAIGHTENING: f32 = 8.0;
/// M/s² for each m/s that a car is short of its pace.
const SPEED_GAIN: f32 = 11.6;

pub type Vector<S> = [Wide<S>; 2];

/// Eight cars, each measured against the mark at its own `s`.
#[derive(Clone, Copy)]
pub struct Tracking<S: Simd> {
    /// M/s in plan.
    pub speed: Wide<S>,
    /// Metres to the left of the plan.
    pub error: Wide<S>,
    /// Cosine and sine of the heading less the plan's.
    pub heading: Vector<S>,
    /// Likewise for the direction of travel. At rest, or rolling backwards, it is close to the heading.
    pub course: Vector<S>,
}

impl<S: Simd> Tracking<S> {
    /// Measures cars whose `position` is counted from the same origin as the mark's.
    #[inline(always)]
    pub fn new(cars: &Cars, position: Vector<S>, mark: &Mark<S>) -> Self {
        let (simd, direction) = (mark.offset.simd(), unit(mark.direction));
        let [ahead, beside] = against([position[0] - mark.position[0], position[1] - mark.position[1]], direction);
        // The car is level with a point a little further along the plan, which has turned a little by then.
        let turned = (mark.curvature * ahead).within(0.5);
        let facing = [cars.facing[0].load(simd), cars.facing[1].load(simd)];
        let heading = against(against(facing, direction), slightly(turned));
        let [forward, left] = [cars.velocity[0].load(simd), cars.velocity[1].load(simd)];
        Self {
            speed: forward.squared().plus(left, left).sqrt(),
            error: beside.minus(turned, 0.5 * ahead),
            heading,
            course: unit(rotated([forward.max(cars.size[0].load(simd) * 0.2), left], heading)),
        }
    }

    /// The cars against lines that are `nudge` metres left of the plan, and moving further left at `drift` m/s.
    #[inline(always)]
    pub fn beside(self, nudge: Wide<S>, drift: Wide<S>) -> Self {
        let course = against(self.course, slightly((drift / (self.speed + 1e-3)).within(0.3)));
        Self { error: self.error - nudge, course, ..self }
    }

    /// How far left each car is travelling of the course that would meet the plan `reach` metres on: the angle's
    /// sine, or ±1 beyond a right angle.
    #[inline(always)]
    pub fn astray(&self, reach: Wide<S>) -> Wide<S> {
        // Closing at u m/s takes u² / 2a metres to straighten out from.
        let steepest = ((2.0 * STRAIGHTENING * self.error.abs()).sqrt() / (self.speed + 1e-3)).min(STEEPEST);
        let [cos, sin] = against(self.course, slightly((-self.error / reach).within(steepest)));
        cos.gt(0.0).select(sin, sign(sin))
    }

    /// The acceleration that closes on a `speed` that is itself changing at `rate`.
    #[inline(always)]
    pub fn chase(&self, speed: Wide<S>, rate: Wide<S>) -> Wide<S> {
        rate + self.reach(speed)
    }

    /// The acceleration that closes on a steady `speed`.
    #[inline(always)]
    pub fn reach(&self, speed: Wide<S>) -> Wide<S> {
        SPEED_GAIN * (speed - self.speed)
    }
}

#[inline(always)]
pub fn unit<S: Simd>([x, y]: Vector<S>) -> Vector<S> {
    let per_length = 1.0 / x.mul_add(x, 1e-12).plus(y, y).sqrt();
    [x * per_length, y * per_length]
}

/// 1 or -1.
#[inline(always)]
pub fn sign<S: Simd>(value: Wide<S>) -> Wide<S> {
    Wide::new(value.simd(), 1.0).copysign(value)
}

/// The cosine and sine of a small angle.
#[inline(always)]
fn slightly<S: Simd>(angle: Wide<S>) -> Vector<S> {
    [angle.squared().mul_add(-0.5, 1.0), angle]
}
