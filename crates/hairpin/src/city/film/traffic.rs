//! Filming traffic on its own, from one of its cars.

use hairpin_city::{Controls, Mover, MoverKind, ambient_movers};
use hairpin_replay::{City, Entrant, Mind, Replay, Scene};
use hairpin_streets::plane::{Vector, flat};
use hairpin_traffic::{MODELS, Rules, STEP, Traffic};

use super::cast::{Cast, SeatState};

/// A replay in the making. It rides in the car nearest to the middle of the map, and when that has gone, the next.
pub struct TrafficFilm {
    scene: Scene,
    cast: Cast,
    ridden: Mover,
    steps: u32,
}

impl TrafficFilm {
    pub fn new(rules: &Rules, traffic: &Traffic) -> Self {
        let (name, car, senses) = ("traffic".into(), "ambient".into(), Vec::new());
        let rider =
            Entrant { name, mind: Mind::Civilian, senses, group: None, car, size: MODELS[0].size, steering_lock: 0.0 };
        let (mission, roles) = ("traffic".into(), vec!["motorist".into()]);
        let city = City { mission, roles, clock_s: traffic.time_s(), ..City::default() };
        let scene = Scene { name: rules.streets.name.clone(), cars: vec![rider], city: Some(city), ..Scene::default() };
        let (mut ridden, [x, y]) = (Mover::default(), rules.streets.bounds().middle());
        ridden.xyz = [x, y, 0.0];
        let mut film = Self { scene, cast: Cast::new(1), ridden, steps: 0 };
        film.follow(rules, traffic);
        film
    }

    /// Follows one step.
    pub fn follow(&mut self, rules: &Rules, traffic: &Traffic) {
        if self.cast.reel.is_cut {
            return;
        }
        let movers: Vec<_> = ambient_movers(traffic, rules, 0.0).collect();
        let driven = movers.iter().copied().filter(|mover| mover.kind == MoverKind::Ambient);
        let rank = |car: &Mover| (car.id != self.ridden.id, flat(car.xyz).distance(flat(self.ridden.xyz)).to_bits());
        self.ridden = driven.min_by_key(rank).unwrap_or(self.ridden);
        let controls = if self.ridden.braking { Controls::BRAKE } else { Controls::default() };
        let seat = SeatState { car: self.ridden, controls, ..SeatState::default() };
        self.cast.follow(f64::from(self.steps) * f64::from(STEP), &[seat], movers.into_iter(), false);
        self.steps += 1;
    }

    pub fn develop(self, rules: &Rules) -> Replay {
        self.cast.develop(&self.scene, &rules.streets)
    }
}
