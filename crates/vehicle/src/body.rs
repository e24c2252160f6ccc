//! What goes into a tick and what comes out of it.

use hairpin_base::simd::{Columns, Lanes, Simd, Wide, against};
use hairpin_base::{Result, columns, ensure};

use crate::{Chassis, GRAVITY};

columns! {
    /// What each lane's driver is asking for.
    pub struct Controls {
        /// From -1, full right, to 1, full left.
        pub steer: Lanes,
        /// From 0 to 1.
        pub throttle: Lanes,
        /// From 0 to 1.
        pub brake: Lanes,
        /// 1 if the throttle drives backwards, or else 0.
        pub reverse: Lanes,
    }
}

columns! {
    /// Multipliers on each lane's car, for randomisation, slipstream and rubber bands.
    pub struct Tuning {
        /// On the engine's torque.
        pub power: Lanes,
        /// On the tyres' friction.
        pub grip: Lanes,
        /// On the mass and the yaw inertia.
        pub mass: Lanes,
        /// On the air's drag.
        pub drag: Lanes,
        /// On the downforce.
        pub downforce: Lanes,
    }
}

impl Tuning {
    /// Leaves every car as its file describes it.
    pub const NEUTRAL: Self = {
        let one = Lanes::splat(1.0);
        Self { power: one, grip: one, mass: one, drag: one, downforce: one }
    };

    /// Refuses stored multipliers that no race gives.
    pub fn check(&self) -> Result<()> {
        ensure!(self.mass.iter().all(|&mass| mass > 1e-3), "the snapshot is damaged: a car has no mass");
        check_size("tuning", self, 1e3)
    }
}

columns! {
    /// The ground under each lane's car.
    pub struct Ground {
        /// Metres up, under the centre of mass.
        pub height: Lanes,
        /// Metres of climb for each metre east, and north.
        pub gradient: [Lanes; 2],
        /// Multiplier on each tyre's friction.
        pub grip: [Lanes; 4],
        /// Further rolling drag on each tyre, as a share of its load.
        pub drag: [Lanes; 4],
    }
}

columns! {
    /// The moving state of each lane's car.
    pub struct Body {
        /// East, north and up, of the point on the ground plane under the centre of mass.
        pub position: [Lanes; 3],
        /// What rounding has dropped from east and north. Without it a slow car far from the origin loses distance.
        pub carry: [Lanes; 2],
        /// Cosine and sine of the heading.
        pub facing: [Lanes; 2],
        /// East, north and up.
        pub velocity: [Lanes; 3],
        /// Rad/s, positive to the left.
        pub yaw_rate: Lanes,
        /// The front wheels' angle, in radians.
        pub steering: Lanes,
        /// How fast each wheel's rim moves around its hub.
        pub rim_speed: [Lanes; 4],
        /// Force from the ground over mass: forward, left and up. It lags as the suspension does, and sets the loads.
        pub felt: [Lanes; 3],
        /// 1 in flight, or else 0.
        pub airborne: Lanes,
        /// Newtons on each tyre in the last tick.
        pub load: [Lanes; 4],
        /// Each rim's speed less its hub's, over the rolling speed: -1 when locked.
        pub slip_ratio: [Lanes; 4],
        /// Each hub's speed to its left over the rolling speed: the tangent of the slip angle.
        pub side_slip: [Lanes; 4],
    }
}

impl Body {
    /// Refuses a stored state, on its ground, from which a tick would overflow. The bounds are far beyond any crash.
    pub fn check(&self, ground: &Ground) -> Result<()> {
        check_size("heading", &self.facing, 1.01)?;
        check_size("steering", &self.steering, 4.0)?;
        check_size("position", &self.carry, 1e3)?;
        check_size("velocity", &self.velocity, 1e5)?;
        check_size("yaw rate", &self.yaw_rate, 200.0)?;
        check_size("acceleration", &self.felt, 1e5)?;
        check_size("wheel speed", &self.rim_speed, 1e6)?;
        check_size("grip", &[ground.grip, ground.drag], 1e3)?;
        check_size("state", self, 1e12)?;
        check_size("ground", ground, 1e9)
    }

    /// Puts one lane's car down, rolling at `speed` along the cosine and sine of its heading, and up a slope.
    pub fn place(
        &mut self,
        lane: usize,
        chassis: &Chassis,
        position: [f32; 3],
        [cos, sin, slope]: [f32; 3],
        speed: f32,
    ) {
        self.clear_lane(lane);
        let level_speed = speed / (1.0 + slope * slope).sqrt();
        let support = GRAVITY + chassis.downforce[lane] * speed * speed / chassis.mass[lane];
        for (axis, direction) in [cos, sin, slope].into_iter().enumerate() {
            self.position[axis][lane] = position[axis];
            self.velocity[axis][lane] = level_speed * direction;
        }
        (self.facing[0][lane], self.facing[1][lane]) = (cos, sin);
        self.felt[2][lane] = support;
        for wheel in 0..4 {
            let share = if wheel < 2 { chassis.front_weight[lane] } else { 1.0 - chassis.front_weight[lane] };
            self.rim_speed[wheel][lane] = speed;
            self.load[wheel][lane] = 0.5 * share * chassis.mass[lane] * support;
        }
    }

    /// One lane's heading, in radians anticlockwise from east.
    pub fn heading(&self, lane: usize) -> f32 {
        libm::atan2f(self.facing[1][lane], self.facing[0][lane])
    }

    /// One lane's velocity in plan: forward, and to its left.
    #[inline]
    pub fn own_velocity(&self, lane: usize) -> [f32; 2] {
        let ([cos, sin], [east, north, _]) = (&self.facing, &self.velocity);
        let [cos, sin, east, north] = [cos[lane], sin[lane], east[lane], north[lane]];
        [east * cos + north * sin, north * cos - east * sin]
    }

    /// Turns a vector in plan from east and north to forward and left.
    #[inline(always)]
    pub fn to_own_frame<S: Simd>(&self, east: Wide<S>, north: Wide<S>) -> [Wide<S>; 2] {
        against([east, north], self.facing)
    }
}

/// Refuses stored columns, of `what` in a car, with any value beyond ± `most`.
pub fn check_size(what: &str, columns: &impl Columns, most: f32) -> Result<()> {
    for value in columns.columns().iter().flat_map(|column| column.0) {
        ensure!(value.abs() <= most, "the snapshot is damaged: a car's {what} cannot be {value:e}");
    }
    Ok(())
}
