//! Filming one town of a batch, for a replay or for the cockpit.

mod cast;
mod plan;
mod traffic;

use std::sync::Arc;

use cast::{Cast, SeatState};
use hairpin_city::{Cities, City, CityInfo, Driver, Mission, Role, Scene as TownScene};
use hairpin_judge::short_name;
use hairpin_replay::{Entrant, Event, Mind, Replay, Scene};
use hairpin_streets::Streets;
pub use traffic::TrafficFilm;

use super::CityEnv;
use crate::film::{Reel, ticked};
use crate::worlds::Film;

/// A replay in the making, of a batch's first town.
#[derive(Clone)]
pub struct CityFilm {
    /// It has no map yet.
    scene: Scene,
    streets: Arc<Streets>,
    cast: Cast,
    /// Each seat's latest.
    infos: Vec<CityInfo>,
}

impl CityFilm {
    /// Begins on an episode that has just been reset. Its first seat goes by this `name`.
    pub fn new(env: &mut CityEnv, name: &str) -> Self {
        City::keep_traces(&mut env.batch, 1);
        let town = City::scene(&env.batch, 0, false);
        let (scene, streets) = (bill(env, town, name), Arc::clone(&town.map.streets));
        let seats = 0..scene.cars.len();
        let (cast, infos) = (Cast::new(seats.len()), seats.map(|seat| town.info(seat)).collect());
        let mut film = Self { scene, streets, cast, infos };
        film.follow(&env.batch);
        film
    }

    fn follow_seat(&mut self, town: TownScene, seat: usize, time_s: f64) -> SeatState {
        let (info, points, goals) = (town.info(seat), town.route(seat), town.goals(seat));
        let before = std::mem::replace(&mut self.infos[seat], info);
        let happenings = [
            ("crash", info.contacts > before.contacts, info.at_fault_contacts > before.at_fault_contacts),
            ("offence", info.offences > before.offences && town.scenario.role(seat) == Role::Motorist, true),
            ("checkpoint", info.checkpoints > before.checkpoints && info.position > 0, false),
            ("shift", info.car != before.car, false),
            ("respawn", info.respawns > before.respawns, false),
        ];
        self.cast.reel.events.extend(happenings.into_iter().filter(|it| it.1).map(|(kind, _, is_at_fault)| Event {
            time_s,
            kind: kind.into(),
            car: seat,
            at_fault: is_at_fault.then_some(seat),
            ..Event::default()
        }));

        let route_m = self.cast.reel.routes.follow(seat, time_s, &points, &goals, info.car != before.car);
        SeatState { car: town.viewpoint(seat), controls: town.controls(seat), info, route_m, held: town.held() }
    }

    /// What does not move, with the whole map.
    pub fn scene(&self) -> Scene {
        cast::mapped(&self.scene, &self.streets, |_| true)
    }

    pub fn reel(&self) -> &Reel {
        &self.cast.reel
    }
}

impl Film<City> for CityFilm {
    fn follow(&mut self, cities: &Cities) {
        let town = City::scene(cities, 0, false);
        let time = ticked(town.town.time_s());
        let seats: Vec<_> = (0..self.infos.len()).map(|seat| self.follow_seat(town, seat, time)).collect();
        self.cast.reel.note(time, City::thoughts(cities, 0).map(hairpin_judge::thought), |seat| town.explain(seat));
        self.cast.follow(time, &seats, town.movers(), seats[0].info.end_reason.is_some());
    }

    fn develop(self: Box<Self>) -> Replay {
        self.cast.develop(&self.scene, &self.streets)
    }
}

/// Who is in a town, and what for.
fn bill(env: &CityEnv, town: TownScene, name: &str) -> Scene {
    let (scenario, opponents) = (town.scenario, env.settings.opponents());
    let mut rota = opponents.iter().cycle();
    let entrant = |(index, seat): (usize, &hairpin_city::Seat)| {
        let name = match scenario.role(index) {
            _ if index == 0 => name,
            Role::Fugitive => &env.settings.fugitive,
            _ => rota.next().map_or("", String::as_str),
        };
        Entrant {
            name: if matches!(seat.driver, Driver::Agent) { name.into() } else { short_name(name) },
            mind: match seat.driver {
                Driver::Agent => Mind::Person,
                Driver::Scripted(_) => Mind::Script,
                Driver::Actor(_) => Mind::Policy,
            },
            senses: Vec::new(),
            group: None,
            car: seat.car.name.clone(),
            size: [seat.car.length, seat.car.width],
            steering_lock: seat.car.steering_lock,
        }
    };
    let mission = scenario.rules.mission;
    let city = hairpin_replay::City {
        mission: format!("{mission:?}").to_lowercase(),
        roles: (0..scenario.seats.len()).map(|seat| format!("{:?}", scenario.role(seat)).to_lowercase()).collect(),
        checkpoints: if mission == Mission::Race { scenario.rules.checkpoints } else { 0 },
        limit_s: matches!(mission, Mission::Chase | Mission::Flee).then(|| scenario.rules.time_limit_s()),
        clock_s: town.town.traffic().time_s(),
        ..Default::default()
    };
    let cars = scenario.seats.iter().enumerate().map(entrant).collect();
    Scene { name: town.streets.name.clone(), cars, city: Some(city), ..Scene::default() }
}
