//! The structs of include/hairpin.h. A field may only be added at the end, with 0 as its default.

#[repr(C)]
pub struct Point {
    xy: [f64; 2],
    z: f64,
    width_left: f64,
    width_right: f64,
    banking: f64,
}

#[repr(C)]
pub struct Motion {
    xy: [f64; 2],
    heading: f64,
    velocity: [f64; 2],
    yaw_rate: f64,
    action: [f64; 2],
    has_yaw_rate: i32,
    absent: i32,
}

#[repr(C)]
pub struct Controls {
    steer: f64,
    throttle: f64,
    brake: f64,
    steering_angle: f64,
    acceleration: f64,
    target: [f64; 2],
    target_speed: f64,
    power: f64,
    grip: f64,
    reverse: i64,
}

pub fn centre_line(points: &[Point], closed: bool) -> hairpin::Points {
    let column = |part: fn(&Point) -> f64| Some(points.iter().map(part).collect());
    let mut line = hairpin::Points::default();
    (line.xy, line.closed) = (points.iter().map(|point| point.xy).collect(), Some(closed));
    (line.z, line.banking) = (column(|point| point.z), column(|point| point.banking));
    (line.width_left, line.width_right) = (column(|point| point.width_left), column(|point| point.width_right));
    line
}

impl From<Motion> for hairpin::Motion {
    fn from(given: Motion) -> Self {
        let mut motion = Self::new(given.xy, given.heading, given.velocity);
        motion.yaw_rate = (given.has_yaw_rate != 0).then_some(given.yaw_rate);
        (motion.action, motion.present) = (given.action, given.absent == 0);
        motion
    }
}

impl From<hairpin::Controls> for Controls {
    fn from(controls: hairpin::Controls) -> Self {
        Self {
            steer: controls.steer.into(),
            throttle: controls.throttle.into(),
            brake: controls.brake.into(),
            steering_angle: controls.steering_angle.into(),
            acceleration: controls.acceleration.into(),
            target: controls.target,
            target_speed: controls.target_speed.into(),
            power: controls.power.into(),
            grip: controls.grip.into(),
            reverse: controls.reverse.into(),
        }
    }
}
