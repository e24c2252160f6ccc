//! A car's description, as its TOML file gives it.

use std::path::Path;

use hairpin_base::settings::{self, check_range};
use hairpin_base::{Context, Result, ensure, files, invalid};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::drivetrain::{MAX_GEARS, MAX_TORQUE_POINTS};
use crate::{AIR_DENSITY, GRAVITY, Tyre};

const FORMAT_VERSION: u32 = 1;

const BUILT_IN: [(&str, &str); 6] = [
    ("road", include_str!("../../../configs/cars/road.toml")),
    ("gt3", include_str!("../../../configs/cars/gt3.toml")),
    ("formula", include_str!("../../../configs/cars/formula.toml")),
    ("kart", include_str!("../../../configs/cars/kart.toml")),
    ("f1tenth", include_str!("../../../configs/cars/f1tenth.toml")),
    ("rally", include_str!("../../../configs/cars/rally.toml")),
];

/// Which wheels the engine turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Drive {
    /// The front pair.
    Front,
    /// The rear pair.
    Rear,
    /// All four, with 40% of the torque at the front.
    All,
}

/// Everything that makes one car differ from another. docs/cars.md gives each field's range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Car {
    /// What reports call it.
    pub name: String,
    /// Kilograms, with the driver and fuel.
    pub mass: f32,
    /// Resistance to turning, in kg m². Raise it for a calmer car.
    pub yaw_inertia: f32,
    /// Metres. The outline is a rectangle around the centre of mass.
    pub length: f32,
    /// Metres.
    pub width: f32,
    /// Metres between the axles.
    pub wheelbase: f32,
    /// Metres between the left and right tyres.
    pub track_width: f32,
    /// Metres from the ground to the centre of mass. Raise it for more load transfer.
    pub centre_height: f32,
    /// Share of the weight on the front axle at rest.
    pub front_weight: f32,
    /// Share of the sideways load transfer that the front axle takes. Raise it for understeer.
    pub front_roll: f32,
    /// Drag coefficient times frontal area, in m².
    pub drag_area: f32,
    /// Downforce coefficient times frontal area, in m².
    pub downforce_area: f32,
    /// Share of the downforce on the front axle. Lower it if the car spins in fast corners.
    pub front_downforce: f32,
    /// Pairs of rpm and N m, joined by straight lines. The last rpm is the rev limit.
    pub torque: Vec<[f32; 2]>,
    /// Engine turns for each wheel turn, first gear first, with the final drive included.
    pub gears: Vec<f32>,
    /// Which wheels are driven.
    pub drive: Drive,
    /// 0 is an open differential; 1 shares an axle's torque in proportion to its wheels' loads.
    pub differential_lock: f32,
    /// Whether the engine eases off rather than spin a wheel.
    pub traction_control: bool,
    /// N m over all four wheels at full pedal.
    pub brake_torque: f32,
    /// Share of the brake torque at the front. Raise it if the car spins under braking.
    pub brake_bias: f32,
    /// Whether the brakes ease off rather than lock a wheel.
    pub abs: bool,
    /// The front wheels' angle at full steering, in radians.
    pub steering_lock: f32,
    /// How fast that angle can change, in rad/s.
    pub steering_rate: f32,
    /// Metres.
    pub wheel_radius: f32,
    /// One wheel with its share of the drivetrain, in kg m².
    pub wheel_inertia: f32,
    /// Rolling drag as a share of the load.
    pub rolling_resistance: f32,
    /// The front pair.
    pub front_tyre: Tyre,
    /// The rear pair.
    pub rear_tyre: Tyre,
}

impl Car {
    /// The names of the built-in cars.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// A built-in car.
    pub fn built_in(name: &str) -> Result<Self> {
        let found = BUILT_IN.iter().find(|(known, _)| *known == name);
        Self::from_toml(name, found.ok_or_else(|| settings::unknown("car", name, Self::built_in_names()))?.1)
    }

    /// Reads a car's TOML file.
    pub fn load(path: &Path) -> Result<Self> {
        let text = files::read_text(path, settings::MAX_FILE_BYTES)?;
        Self::from_toml(&path.file_stem().unwrap_or_default().to_string_lossy(), &text).within(path.display())
    }

    /// This car with some keys of its file changed.
    pub fn with(&self, changes: Map<String, Value>) -> Result<Self> {
        let mut keys = serde_json::json!(self);
        settings::merge(&mut keys, changes.into());
        settings::from_value::<Self>(keys)?.checked()
    }

    /// A file gives every key, or names a built-in car as its `base` and gives what differs, or has the four
    /// numbers of a simple car.
    fn from_toml(name: &str, text: &str) -> Result<Self> {
        let mut keys: Map<String, Value> = settings::from_toml(text, FORMAT_VERSION)?;
        keys.entry("name").or_insert(name.into());
        match keys.remove("base") {
            Some(base) if base == Self::SIMPLE => Self::simple(keys),
            None if keys.contains_key("grip") => Self::simple(keys),
            Some(Value::String(base)) => Self::built_in(&base).within("`base`")?.with(keys),
            Some(other) => Err(invalid!("`base` must name a built-in car, not {other}")),
            None => settings::from_value::<Self>(keys.into())?.checked(),
        }
    }

    /// Metres from the centre of mass to the front axle and to the rear axle.
    #[doc(hidden)]
    pub fn axle_distances(&self) -> [f32; 2] {
        [self.wheelbase * (1.0 - self.front_weight), self.wheelbase * self.front_weight]
    }

    /// Newtons of drag for each (m/s)².
    #[doc(hidden)]
    pub fn drag_factor(&self) -> f32 {
        0.5 * AIR_DENSITY * self.drag_area
    }

    /// Newtons of downforce for each (m/s)².
    #[doc(hidden)]
    pub fn downforce_factor(&self) -> f32 {
        0.5 * AIR_DENSITY * self.downforce_area
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let typical_inertia = self.mass * self.wheelbase * self.wheelbase / 4.0;
        let rim_inertia = self.mass * self.wheel_radius * self.wheel_radius;
        for (key, value, range) in [
            ("mass", self.mass, 0.1..=100_000.0),
            ("length", self.length, 0.05..=30.0),
            ("width", self.width, 0.03..=5.0),
            ("wheelbase", self.wheelbase, 0.03..=self.length),
            ("track_width", self.track_width, 0.02..=self.width),
            ("yaw_inertia", self.yaw_inertia, 0.1 * typical_inertia..=10.0 * typical_inertia),
            ("centre_height", self.centre_height, 0.0..=self.wheelbase),
            ("front_weight", self.front_weight, 0.2..=0.8),
            ("front_roll", self.front_roll, 0.0..=1.0),
            ("drag_area", self.drag_area, 0.0..=0.1 * self.mass),
            ("downforce_area", self.downforce_area, 0.0..=0.05 * self.mass),
            ("front_downforce", self.front_downforce, 0.0..=1.0),
            ("differential_lock", self.differential_lock, 0.0..=1.0),
            ("brake_bias", self.brake_bias, 0.0..=1.0),
            ("steering_lock", self.steering_lock, 0.05..=1.2),
            ("steering_rate", self.steering_rate, 0.05..=100.0),
            ("wheel_radius", self.wheel_radius, 0.005..=2.0),
            ("wheel_inertia", self.wheel_inertia, 1e-4 * rim_inertia..=0.25 * rim_inertia),
            ("rolling_resistance", self.rolling_resistance, 0.0..=0.2),
        ] {
            check_range(key, value, range)?;
        }
        let one_g = self.mass * GRAVITY * self.wheel_radius;
        check_range("brake_torque", self.brake_torque, 0.05 * one_g..=50.0 * one_g)?;
        self.front_tyre.check(self.mass).within("`front_tyre`")?;
        self.rear_tyre.check(self.mass).within("`rear_tyre`")?;
        self.check_engine()?;
        Ok(self)
    }

    fn check_engine(&self) -> Result<()> {
        let (torque, gears) = (&self.torque, &self.gears);
        ensure!((2..=MAX_TORQUE_POINTS).contains(&torque.len()), "`torque` needs 2 to {MAX_TORQUE_POINTS} points");
        ensure!(torque.is_sorted_by(|a, b| a[0] + 1.0 <= b[0]), "the rpm in `torque` must rise from point to point");
        for &[rpm, newton_metres] in torque {
            check_range("torque (rpm)", rpm, 0.0..=200_000.0)?;
            check_range("torque (N m)", newton_metres, 0.0..=100_000.0)?;
        }
        ensure!((1..=MAX_GEARS).contains(&gears.len()), "`gears` needs 1 to {MAX_GEARS} ratios");
        gears.iter().try_for_each(|&ratio| check_range("gears", ratio, 0.1..=200.0))?;
        ensure!(gears.is_sorted_by(|a, b| a > b), "the ratios in `gears` must fall from first gear to top");
        let launch = self.drive_force(0.0) / (self.mass * GRAVITY);
        ensure!(
            (self.rolling_resistance + 0.01..=50.0).contains(&launch),
            "`torque` and `gears` push the car off the line at {launch:.3} g; it takes over `rolling_resistance`, up to 50"
        );
        let limit = self.speed_limit();
        ensure!(
            (1.0..=200.0).contains(&limit),
            "top gear reaches {limit:.1} m/s at the rev limit; it must be 1 to 200"
        );
        Ok(())
    }
}
