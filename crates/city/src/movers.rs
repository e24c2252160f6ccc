//! Every car, person and animal in a town, as users see it.

use hairpin_streets::plane::Vector;
use hairpin_streets::{Point, Pose};
use hairpin_traffic::{Sighting, Traffic, Walker};
use hairpin_vehicle::TICK;

use crate::civilians::Plight;
use crate::town::Scene;
use crate::vehicle::name_of;
use crate::{BEAT, Role};

/// What a mover is. Replays store its place in this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MoverKind {
    /// A seat's car, on an errand.
    #[default]
    Motorist,
    /// A seat's car, in a race.
    Racer,
    /// The car that the police are after.
    Fugitive,
    /// A seat's police car.
    Police,
    /// A car on rails.
    Ambient,
    /// An ambient car that has full physics for now.
    Derailed,
    /// One that will drive no further.
    Wreck,
    /// A car in a parking place.
    Parked,
    /// Someone on foot.
    Pedestrian,
    /// An animal.
    Animal,
}

/// A car, a person or an animal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mover {
    /// It keeps this for as long as it is in the town. A seat's own car starts with the seat's number.
    pub id: u32,
    /// What it is.
    pub kind: MoverKind,
    /// East, north and up, in the map's coordinates.
    pub xyz: [f32; 3],
    /// Radians anticlockwise from east.
    pub heading: f32,
    /// East and north.
    pub velocity: [f32; 2],
    /// Length and width.
    pub size: [f32; 2],
    /// The name of an ambient car's model, or else empty.
    pub model: &'static str,
    /// Whether its brake lights are on.
    pub braking: bool,
    /// 1 to the left, -1 to the right, or 0.
    pub indicator: i8,
    /// Whether its siren is on.
    pub siren: bool,
}

impl Mover {
    fn at(id: u32, kind: MoverKind, pose: &Pose, velocity: Point, size: [f32; 2]) -> Self {
        let heading = libm::atan2f(pose.facing[1], pose.facing[0]);
        Self { id, kind, xyz: pose.position, heading, velocity, size, ..Self::default() }
    }

    /// A car of the traffic's, on the road or parked.
    fn sighted(car: &Sighting, is_parked: bool) -> Self {
        let kind = if is_parked {
            MoverKind::Parked
        } else if car.is_wreck {
            MoverKind::Wreck
        } else {
            MoverKind::Ambient
        };
        Self {
            model: hairpin_traffic::MODELS[usize::from(car.model)].name,
            braking: car.is_braking,
            indicator: car.indicator,
            siren: car.has_siren,
            ..Self::at(name_of(car.id), kind, &car.pose, car.pose.facing.times(car.speed), car.size)
        }
    }

    fn walking(walker: &Walker) -> Self {
        let kind = if walker.is_animal { MoverKind::Animal } else { MoverKind::Pedestrian };
        let pose = Pose { position: walker.position, facing: walker.velocity.unit() };
        Self::at(name_of(hairpin_traffic::CarId(walker.id)), kind, &pose, walker.velocity, [2.0 * Walker::RADIUS; 2])
    }
}

/// The traffic's cars on the road, its parked ones, and those on foot, so many `seconds` after its last step.
pub fn ambient_movers<'a>(
    traffic: &'a Traffic,
    map: &'a hairpin_traffic::Rules,
    seconds: f32,
) -> impl Iterator<Item = Mover> + 'a {
    let driven = traffic.cars(map).map(move |mut car| {
        if seconds > 0.0 {
            let [now, soon] = [0.0, car.speed * seconds].map(|on| map.streets[car.lane].path.at(car.s + on));
            let [x, y, _] = car.pose.moved(car.speed * seconds, 0.0).position;
            let (cosine, sine) = (now.facing.dot(soon.facing), now.facing.cross(soon.facing));
            let facing = car.pose.facing.times(cosine).plus(car.pose.facing.left().times(sine));
            car.pose = Pose { position: [x, y, car.pose.position[2] + soon.position[2] - now.position[2]], facing };
        }
        Mover::sighted(&car, false)
    });
    let walkers = traffic.walkers(map).map(move |mut walker| {
        (0..2).for_each(|axis| walker.position[axis] += walker.velocity[axis] * seconds);
        Mover::walking(&walker)
    });
    driven.chain(traffic.parked(map).map(|car| Mover::sighted(&car, true))).chain(walkers)
}

impl<'a> Scene<'a> {
    /// The cars with full physics, the seats' first; then the cars on rails, the parked ones, and those on foot.
    pub fn movers(self) -> impl Iterator<Item = Mover> + 'a {
        let (town, map) = (self.town, self.map);
        let civilians = (0..town.vehicles.len()).filter(|&slot| town.owner_of(slot).is_none());
        let slots = town.entrants.iter().map(|entrant| entrant.own).chain(civilians);
        let vehicles = slots.filter(|&slot| town.vehicles[slot].is_present).map(move |slot| self.mover(slot));
        vehicles.chain(ambient_movers(&town.traffic, map, (town.tick % BEAT) as f32 * TICK))
    }

    /// The car that a seat controls, whether or not it is still in the world.
    pub fn viewpoint(&self, seat: usize) -> Mover {
        self.mover(self.town.entrants[seat].at())
    }

    fn mover(&self, slot: usize) -> Mover {
        let vehicle = &self.town.vehicles[slot];
        let kind = match self.town.owner_of(slot).map(|seat| self.scenario.role(seat)) {
            Some(Role::Motorist) => MoverKind::Motorist,
            Some(Role::Racer) => MoverKind::Racer,
            Some(Role::Fugitive) => MoverKind::Fugitive,
            Some(Role::Police) => MoverKind::Police,
            None if vehicle.civilian.is_some_and(|car| car.plight == Plight::Wrecked) => MoverKind::Wreck,
            None => MoverKind::Derailed,
        };
        Mover {
            model: hairpin_traffic::MODELS.get(vehicle.build).map_or("", |model| model.name),
            braking: vehicle.controls.pedal < 0.0,
            siren: self.has_siren(slot),
            ..Mover::at(vehicle.id, kind, &vehicle.pose, vehicle.velocity, vehicle.frame.half.times(2.0))
        }
    }
}
