//! What episodes are drawn from: the rules, the maps and the seats. It never changes, and worlds share it.

use std::sync::Arc;

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_env::driver::Actor;
use hairpin_mind::Mind;
use hairpin_traffic::MODELS;
use hairpin_vehicle::{Car, Chassis};
use serde_json::json;

use crate::minds::Minds;
use crate::vehicle::Frame;
use crate::{MAX_CARS, Mission, Personality, Rules};

/// Who is at a seat's wheel.
#[derive(Clone)]
pub enum Driver {
    /// The caller's actions.
    Agent,
    /// A scripted driver.
    Scripted(Personality),
    /// A policy, or a function of observations.
    Actor(Arc<dyn Actor>),
}

/// What a seat is there to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Motorist,
    Racer,
    Fugitive,
    Police,
}

#[derive(Clone)]
pub struct Seat {
    pub driver: Driver,
    pub mind: Option<Arc<Mind>>,
    pub car: Car,
}

/// A kind of car, ready to be put on the road.
pub(crate) struct Build {
    pub car: Car,
    pub chassis: Chassis,
    pub frame: Frame,
}

pub struct Scenario {
    pub rules: Rules,
    /// Each map, with its traffic's settings.
    pub maps: Vec<Arc<hairpin_traffic::Rules>>,
    /// The agents' come first.
    pub seats: Vec<Seat>,
    pub(crate) agents: usize,
    /// The settings from which it can be made again, and what tells it from any other.
    pub recipe: String,
    pub fingerprint: u64,
    /// The traffic's models, and then the seats' cars.
    pub(crate) builds: Vec<Build>,
    pub(crate) minds: Option<Minds>,
}

impl Role {
    /// That of a seat, in a mission with so many agents.
    pub fn of(mission: Mission, agents: usize, seat: usize) -> Self {
        match mission {
            Mission::Errand => Self::Motorist,
            Mission::Race => Self::Racer,
            Mission::Flee if seat == 0 => Self::Fugitive,
            Mission::Chase if seat == agents => Self::Fugitive,
            Mission::Flee | Mission::Chase => Self::Police,
        }
    }
}

impl Scenario {
    /// Checks the parts, and puts them together. Its recipe and its fingerprint are the caller's to give.
    pub fn new(rules: Rules, maps: Vec<Arc<hairpin_traffic::Rules>>, seats: Vec<Seat>, agents: usize) -> Result<Self> {
        rules.check()?;
        ensure!(!maps.is_empty(), "name at least one `city`");
        check_range("agents", agents, 1..=MAX_CARS).and(check_range("num_cars", seats.len(), 1..=MAX_CARS))?;
        let fewest = match rules.mission {
            Mission::Chase => agents + 1,
            Mission::Flee => agents.max(2),
            Mission::Errand | Mission::Race => agents,
        };
        let cars = seats.len();
        ensure!(cars >= fewest, "`num_cars` counts the agents too, so here it must be at least {fewest}, not {cars}");
        for map in &maps {
            let (roads, name) = (map.streets.roads.len() as u32, &map.streets.name);
            ensure!((0..roads).any(|road| map.is_open(hairpin_streets::RoadId(road))), "{name} has no open road");
        }
        let model = |model: &hairpin_traffic::Model| {
            let keys = json!({ "length": model.size[0], "width": model.size[1], "acceleration": 3.5, "grip": 0.9 });
            Car::simple(keys.as_object().cloned().unwrap_or_default()).map(|car| Build::of(&car, model.mass))
        };
        let own = seats.iter().map(|seat| Ok(Build::of(&seat.car, seat.car.mass)));
        let builds = MODELS.iter().map(model).chain(own).collect::<Result<_>>()?;
        Ok(Self {
            minds: Minds::of(&seats)?,
            rules,
            maps,
            seats,
            agents,
            recipe: String::new(),
            fingerprint: 0,
            builds,
        })
    }

    pub fn role(&self, seat: usize) -> Role {
        Role::of(self.rules.mission, self.agents, seat)
    }

    pub(crate) fn seats_of(&self, role: Role) -> impl Iterator<Item = usize> + Clone {
        (0..self.seats.len()).filter(move |&seat| self.role(seat) == role)
    }

    /// About how many cars, people and animals a town has at most.
    pub(crate) fn cars(&self) -> usize {
        let most = |map: &Arc<hairpin_traffic::Rules>| {
            let (settings, size) = (&map.settings, map.streets.bounds().size());
            let share = settings
                .bubble_m
                .map_or(1.0, |radius| 8.0 * radius * radius * self.agents as f32 / (size[0] * size[1]));
            let about =
                (settings.density + settings.pedestrians + settings.animals) * map.streets.lane_km() * share.min(1.0);
            settings.vehicles.unwrap_or(0).max(about as usize)
        };
        self.seats.len() + self.maps.iter().map(most).max().unwrap_or(0)
    }

    pub(crate) fn fugitive(&self) -> Option<usize> {
        self.seats_of(Role::Fugitive).next()
    }
}

impl Build {
    fn of(car: &Car, mass: f32) -> Self {
        let frame = Frame {
            half: [0.5 * car.length, 0.5 * car.width],
            mass,
            gyration: car.yaw_inertia / car.mass,
            wheelbase: car.wheelbase,
            rear: car.axle_distances()[1],
            lock: car.steering_lock,
        };
        Self { car: car.clone(), chassis: Chassis::of(car), frame }
    }
}
