//! Drivers for another game's cars.

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_pilots::{Controls, Field, Motion, with_reserve};
use hairpin_race::{MAX_CARS, Mirror};
use hairpin_track::Track;
use hairpin_vehicle::Car;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::names::{DriverKind, Nominee};
use crate::settings::Settings;
use crate::workshop::{Workshop, car_named, opposition};
use crate::{Options, names};

/// The name of a car that the game drives.
const PLAYER: &str = "player";

/// Drivers for cars whose physics is your own. docs/pilots.md explains the options.
///
/// ```
/// use hairpin::{Motion, Options, Pilots, Track};
///
/// let track = Track::generate(1);
/// let options = Options::new().set("car", "simple:grip=1.2,acceleration=6,braking=10,top_speed=60");
/// let mut pilots = Pilots::new(&track, &["line:skill=0.8"], &options)?;
/// let start = track.at(0.0);
/// let controls = pilots.drive(&[Motion::new([start.x, start.y], start.heading, [0.0; 2])], 1.0 / 60.0)?;
/// assert!(controls[0].throttle > 0.0 && controls[0].target_speed > 0.0);
/// # Ok::<(), hairpin::Error>(())
/// ```
pub struct Pilots {
    field: Field,
}

/// Every option. Those that are plain values are read as an environment reads them.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Choices {
    car: String,
    director: Value,
    laps: Value,
    observation: Value,
    step_s: Value,
    reserve: f32,
    seed: u64,
}

impl Pilots {
    /// A driver for each of a game's cars, where `player` stands for one that the game drives. The options are `car`,
    /// `director`, `laps`, `reserve`, `seed`, `observation` and `step_s`.
    pub fn new(track: &Track, drivers: &[impl AsRef<str>], options: &Options) -> Result<Self> {
        let drivers: Vec<&str> = drivers.iter().map(AsRef::as_ref).collect();
        ensure!((1..=MAX_CARS).contains(&drivers.len()), "`drivers` must list 1 to {MAX_CARS}, not {}", drivers.len());
        for name in &drivers {
            ensure!(*name != "none" && !names::is_director(name), "`{name}` is not a driver; give it as `director`");
        }
        let race = Settings::race();
        let Choices { car, director, laps, observation, step_s, reserve, seed } = options.over(&Choices {
            car: Car::SIMPLE.into(),
            director: Value::Null,
            laps: Value::Null,
            observation: json!(race.observation),
            step_s: json!(race.step_s),
            reserve: 0.3,
            seed: 0,
        })?;
        check_range("reserve", reserve, 0.0..=0.7)?;

        let mut given = Options { supplied: options.supplied.clone(), ..Options::new() };
        let (track, driven) = (given.name_track(track), drivers.iter().filter(|name| **name != PLAYER));
        let given = given.set("track", track).set("car", car).set("director", director).set("laps", laps);
        let given = given.set("observation", observation).set("step_s", step_s).set("threads", 1);
        let given = given.set("num_cars", 1 + driven.clone().count()).set("opponents", driven.collect::<Vec<_>>());
        let settings = given.over(&race)?;
        let mut nominees = opposition(&settings, &given.supplied)?.into_iter();
        let racers = drivers.iter().map(|name| if *name == PLAYER { None } else { nominees.next() });
        let mut racers: Vec<_> = racers.enumerate().collect();
        // A director's band is tied to the first seat.
        racers.sort_by_key(|(_, racer)| racer.is_some());
        let (numbers, mut racers): (Vec<_>, Vec<_>) = racers.into_iter().unzip();
        let shared = car_named(&settings.car[0], &given.supplied)?;
        let cars = racers.iter_mut().map(|racer| hold_back(racer.as_mut(), &shared, reserve)).collect();

        let racers = racers.iter().map(Option::as_ref).collect();
        let mut scenario = Workshop::default().build_for(racers, &settings, &given.supplied)?;
        // The game has none of our boxes and ramps.
        scenario.venues[0].arcade = None;
        Ok(Self { field: Field::new(Mirror::new(&settings.setup()?, scenario, seed)?, numbers, cars, reserve) })
    }

    /// The controls for each car, given how each is moving `dt` seconds after the last call. Both lists are in the order
    /// of the drivers. If the input is refused, nothing changes.
    pub fn drive(&mut self, states: &[Motion], dt: f64) -> Result<Vec<Controls>> {
        self.field.drive(states, dt)
    }

    /// A policy's input for each car, as the latest call to [`drive`](Self::drive) found it.
    pub fn observe(&self) -> Result<Array2<f32>> {
        let (rows, size) = (self.field.observe()?, self.field.observation_size());
        Ok(Array2::from_shape_vec((rows.len() / size, size), rows).expect("whole rows"))
    }

    /// Begins another race, as if it had just been made with this seed.
    pub fn reset(&mut self, seed: u64) {
        self.field.restart(seed);
    }
}

/// Lets a scripted driver plan for less than its car can do, and gives that car as it is.
fn hold_back(racer: Option<&mut Nominee>, shared: &Car, reserve: f32) -> Car {
    let car = racer.as_ref().and_then(|racer| racer.car.clone()).unwrap_or_else(|| shared.clone());
    if let Some(racer) = racer.filter(|racer| !matches!(racer.kind, DriverKind::Actor(_))) {
        racer.car = Some(with_reserve(&car, reserve));
    }
    car
}
