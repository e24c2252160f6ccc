//! How a car lies against a plan.

use hairpin_env::driver::CarView;

use crate::plan::Mark;

/// The sine of the steepest angle at which a car heads for its plan.
const STEEPEST: f32 = 0.6;
/// The sideways acceleration, in m/s², that it counts on for straightening out when it gets there.
const STRAIGHTENING: f32 = 8.0;
/// M/s² for each m/s that a car is short of its pace.
const SPEED_GAIN: f32 = 11.6;

/// A car, measured against the mark at its own `s`.
#[derive(Clone, Copy, Debug)]
pub struct Tracking {
    /// M/s in plan.
    pub speed: f32,
    /// Metres to the left of the plan.
    pub error: f32,
    /// Cosine and sine of the heading less the plan's.
    pub heading: [f32; 2],
    /// Likewise for the direction of travel. At rest, or rolling backwards, it is close to the heading.
    pub course: [f32; 2],
}

/// A speed not to be exceeded.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// In m/s.
    pub speed: f32,
    /// How fast it is changing, in m/s².
    pub rate: f32,
}

impl Tracking {
    /// Measures a car against a mark whose position is counted from `origin`.
    #[inline]
    pub fn new(car: &CarView, origin: [f64; 2], mark: &Mark) -> Self {
        let [cos, sin] = unit(mark.direction);
        let away = [0, 1].map(|axis| (car.position[axis] - origin[axis]) as f32 - mark.position[axis]);
        let [ahead, beside] = rotated(away, [cos, -sin]);
        // The car is level with a point a little further along the plan, which has turned a little by then.
        let turned = (mark.curvature * ahead).clamp(-0.5, 0.5);
        let heading = rotated(rotated(car.facing, [cos, -sin]), [1.0 - 0.5 * turned * turned, -turned]);
        let [forward, left] = car.velocity;
        Self {
            speed: (forward * forward + left * left).sqrt(),
            error: beside - 0.5 * turned * ahead,
            heading,
            course: unit(rotated([forward.max(0.2 * car.size[0]), left], heading)),
        }
    }

    /// The car against a line that is `nudge` metres left of the plan, and moving further left at `drift` m/s.
    #[inline]
    pub fn beside(self, nudge: f32, drift: f32) -> Self {
        let turned = (drift / (self.speed + 1e-3)).clamp(-0.3, 0.3);
        let course = rotated(self.course, [1.0 - 0.5 * turned * turned, -turned]);
        Self { error: self.error - nudge, course, ..self }
    }

    /// How far left the car is travelling of the course that would meet the plan `reach` metres on: the angle's
    /// sine, or ±1 beyond a right angle.
    #[inline]
    pub fn astray(&self, reach: f32) -> f32 {
        // Closing at u m/s takes u² / 2a metres to straighten out from.
        let steepest = ((2.0 * STRAIGHTENING * self.error.abs()).sqrt() / (self.speed + 1e-3)).min(STEEPEST);
        let closing = (-self.error / reach).min(steepest).max(-steepest);
        let [cos, sin] = rotated(self.course, [1.0 - 0.5 * closing * closing, -closing]);
        if cos > 0.0 { sin } else { sin.signum() }
    }
}

impl Pace {
    pub fn steady(speed: f32) -> Self {
        Self { speed, rate: 0.0 }
    }

    /// The acceleration that closes on this pace from `speed`.
    #[inline]
    pub fn chase(self, speed: f32) -> f32 {
        self.rate + SPEED_GAIN * (self.speed - speed)
    }
}

/// A vector turned anticlockwise by the angle with this cosine and sine.
#[inline]
pub fn rotated([x, y]: [f32; 2], [cos, sin]: [f32; 2]) -> [f32; 2] {
    [x * cos - y * sin, x * sin + y * cos]
}

#[inline]
pub fn unit([x, y]: [f32; 2]) -> [f32; 2] {
    let per_length = 1.0 / (x * x + y * y + 1e-12).sqrt();
    [x * per_length, y * per_length]
}
