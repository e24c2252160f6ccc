//! Calls for help: which station answers, how its vehicle gets there, and how others make way.

use hairpin_streets::plane::{Vector, flat};
use hairpin_streets::{RoadId, Service, StationId};
use serde::{Deserialize, Serialize};

use crate::car::{Car, CarId, Driver, Halt};
use crate::handover::Ticket;
use crate::junction::SIREN;
use crate::manoeuvre::Shunting;
use crate::models::{CIVILIAN, MODELS, civilian_places, model_of};
use crate::network::{Lanes, abreast, road_of};
use crate::router::Router;
use crate::rules::Rules;
use crate::survey::{Scratch, Stretch};
use crate::traffic::{Event, Round, Traffic};
use crate::trips::{Trip, awkwardness, metres};
use crate::turning::turning_place;
use crate::{CLEAR, steps};

/// The most calls that can be open at once.
pub(crate) const MOST_CALLS: usize = 64;
/// A call that is still open after this long is dropped.
const EXPIRY: u32 = steps(900.0);
/// How long a crew stays at the scene.
const ATTENDANCE: u32 = steps(20.0);
/// A vehicle that stops within this many metres of the scene has arrived.
const ON_SCENE: f32 = 25.0;
/// A crew that is held up for this long within so many metres goes the rest of the way on foot.
const ON_FOOT_WAIT: u32 = steps(30.0);
const ON_FOOT_M: f32 = 120.0;
/// A U-turn is worth this many metres.
const U_TURN: f32 = 40.0;
/// Metres ahead that a siren is heard.
const EARSHOT: f32 = 80.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub position: [f32; 3],
    pub scene: Place,
    pub station: StationId,
    /// The vehicle, once it has left the station.
    pub car: Option<CarId>,
    pub until: u32,
}

/// A distance along a road.
type Place = (RoadId, f32);

/// A way to a scene.
#[derive(Clone, Copy)]
struct Way {
    metres: f32,
    trip: Trip,
    /// Where to stop, on the trip's last road.
    s: f32,
}

impl Traffic {
    /// Sends a vehicle from the service's station that is nearest by road, and says which station that is.
    ///
    /// None is sent if the position is over 10 m from any lane, no station can reach it, or 64 calls are open.
    pub fn call(&mut self, rules: &Rules, service: Service, position: [f32; 3]) -> Option<StationId> {
        let scene = scene_at(rules, position).filter(|_| self.calls.len() < MOST_CALLS && rules.loops.is_none())?;
        let station = Scratch::with(|scratch| nearest_station(rules, &mut scratch.router, service, position, scene))?;
        self.calls.push(Call { position, scene, station, car: None, until: self.now + EXPIRY });
        Some(station)
    }
}

fn scene_at(rules: &Rules, position: [f32; 3]) -> Option<Place> {
    let (streets, mut best) = (&rules.streets, (f32::MAX, None));
    streets.lanes_near(flat(position), 10.0, |spot| {
        let there = streets[spot.lane].path.at(spot.s.clamp(0.0, streets[spot.lane].length));
        let distance = there.point().distance(flat(position)) + (there.position[2] - position[2]).abs();
        let place = match rules.network.try_link(spot.lane) {
            Some(link) => Some((link.from_road, streets[link.from_road].length)),
            None => road_of(streets, spot.lane).map(|(road, _)| (road, spot.s)),
        };
        if distance < best.0 {
            best = (distance, place);
        }
    });
    best.1
}

fn nearest_station(
    rules: &Rules,
    router: &mut Router,
    service: Service,
    at: [f32; 3],
    scene: Place,
) -> Option<StationId> {
    let streets = &rules.streets;
    let serving = streets
        .stations
        .iter()
        .zip(0..)
        .filter(|(it, _)| it.kind == service && rules.is_driven(streets[it.road].lanes[0]));
    let crow = |(road, s): Place| streets[streets[road].lanes[0]].path.at(s).point().distance(flat(at));
    let mut stations: Vec<_> =
        serving.map(|(it, id)| (crow((it.road, it.s)), (it.road, it.s), StationId(id))).collect();
    stations.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut best = (f32::MAX, None);
    for (straight, from, station) in stations {
        if straight > best.0 || (best.1.is_some() && !rules.does().nearest_by_road) {
            break;
        }
        let forwards = way(rules, router, from, scene).map(|way| way.metres);
        let least = forwards.into_iter().chain(metres_by_turning(rules, router, from, scene)).reduce(f32::min);
        if let Some(metres) = least.filter(|&metres| metres < best.0) {
            best = (metres, Some(station));
        }
    }
    best.1
}

fn across(rules: &Rules, (road, s): Place) -> Option<Place> {
    rules.streets[road].opposite.map(|other| (other, abreast(&rules.streets, road, other, s)))
}

fn metres_by_turning(rules: &Rules, router: &mut Router, from: Place, scene: Place) -> Option<f32> {
    let turned = across(rules, from).filter(|&(road, _)| rules.does().emergency_u_turns && rules.is_open(road))?;
    Some(way(rules, router, turned, scene)?.metres + U_TURN)
}

/// The shortest way, with no U-turn, to the scene or to across the street from it.
fn way(rules: &Rules, router: &mut Router, (from, start): Place, scene: Place) -> Option<Way> {
    let streets = &rules.streets;
    let to = |(goal, s): Place| {
        if goal == from && s > start - 0.5 * ON_SCENE {
            return Some(Way { metres: s - start, trip: Trip::to(goal), s });
        }
        let cost = |before, by, road| metres(streets, &streets[road]) + awkwardness(rules, before, by);
        let between = router.find(streets, from, goal, cost, 1.0)?;
        Some(Way {
            metres: streets[from].length - start + between - (streets[goal].length - s),
            trip: Trip::found(router, goal),
            s,
        })
    };
    [Some(scene), across(rules, scene)]
        .into_iter()
        .flatten()
        .filter_map(to)
        .min_by(|a, b| a.metres.total_cmp(&b.metres))
}

impl Round<'_> {
    /// Gives the urgency of a siren to each vehicle that has one, and to the cars in its way.
    pub fn post_sirens(&mut self) {
        if !self.traffic.calls.is_empty() {
            for index in 0..self.traffic.cars.len() {
                let Car { road, lanes, s, link, has_siren, halt, .. } = self.traffic.cars[index];
                if has_siren && !matches!(halt, Halt::Attend { .. }) {
                    self.survey.urgencies[index] = SIREN;
                    self.hurry_those_ahead(road, lanes, s);
                    if let Some(link) = link.map(|link| self.rules.network.link(link)) {
                        self.hurry_those_ahead(link.to_road, 1 << link.to_index, -0.5 * EARSHOT);
                    }
                }
            }
        }
        for (guest, number) in self.guests.iter().zip(0..).filter(|(guest, _)| guest.has_siren) {
            if let Some(viewer) = self.survey.guests_seen[number].or_else(|| Some(guest.course(self.rules)?.0)) {
                self.hurry_those_ahead(viewer.road, viewer.lanes, viewer.s);
            }
        }
    }

    fn hurry_those_ahead(&mut self, road: RoadId, lanes: Lanes, s: f32) {
        for index in self.survey.cars(road).filter(|_| self.rules.does().making_way) {
            let car = &self.traffic.cars[index];
            // A queue is hurried all the way to its head.
            if lanes >> car.index & 1 == 1 && car.s > s && (car.s < s + EARSHOT || car.wait > 0) {
                self.survey.urgencies[index] = SIREN;
            }
        }
    }

    /// Whether a car that moved into a lane would be in the way of a siren.
    pub fn is_siren_behind(&self, index: usize, lane: u8) -> bool {
        let car = &self.traffic.cars[index];
        let is_behind = |lanes: Lanes, s: f32| lanes >> lane & 1 == 1 && (0.0..EARSHOT).contains(&(car.s - s));
        let others = &self.traffic.cars[self.survey.cars(car.road).start..index];
        let mut guests = self.guests.iter().zip(&self.survey.guests_seen).filter(|(guest, _)| guest.has_siren);
        let is_heard = !self.traffic.calls.is_empty()
            && others.iter().any(|it| it.has_siren && is_behind(it.lanes, it.s))
            || guests.any(|(_, seen)| seen.is_some_and(|it| it.road == car.road && is_behind(it.lanes, it.s)));
        is_heard && self.rules.does().making_way
    }

    /// Sets a siren's way on from the road that it has just entered.
    pub fn head_for_scene(&mut self, car: &mut Car) {
        let rules = self.rules;
        let Some(call) = self.traffic.calls.iter().find(|call| call.car == Some(car.id)) else { return };
        let forwards = way(rules, self.router, (car.road, car.s), call.scene);
        car.trip = forwards.map_or(Trip::to(car.road), |way| way.trip);
        let is_shorter = |&at: &f32| {
            let turning = metres_by_turning(rules, self.router, (car.road, at), call.scene);
            turning.is_some_and(|metres| forwards.is_none_or(|way| metres + at - car.s < way.metres))
        };
        if let Some(at) = turning_place(rules, car).filter(is_shorter) {
            car.halt = Halt::Turn { at };
        } else if let Some(way) = forwards.filter(|way| way.trip.left == 0) {
            let at = (way.s - 0.5 * ON_SCENE).max(car.s + rules.stopping(car.speed)).max(CLEAR + 1.0);
            car.halt = Halt::Scene { at: at.min(rules.stop_line(car.road) - 0.5) };
        }
    }

    pub fn answer_calls(&mut self) {
        for number in (0..self.traffic.calls.len()).rev() {
            let call = self.traffic.calls[number];
            let answering = self.traffic.cars.iter().position(|car| call.car == Some(car.id) && !car.is_gone());
            let is_over = match answering {
                Some(index) if self.traffic.now >= call.until => {
                    self.stand_down(index);
                    true
                }
                Some(index) => self.attend(index, &call),
                None => {
                    self.traffic.calls[number].car = self.dispatch(call.station);
                    self.traffic.now >= call.until
                }
            };
            if is_over {
                self.traffic.calls.remove(number);
            }
        }
    }

    fn dispatch(&mut self, id: StationId) -> Option<CarId> {
        let (rules, station) = (self.rules, &self.rules.streets[id]);
        let model = model_of(station.kind);
        let in_use = self.models_in_use().fold(0u32, |models, model| models | 1 << model) | 1 << model;
        let civilians = ((in_use & ((1 << CIVILIAN) - 1)).count_ones() as usize).min(civilian_places(rules));
        if civilians + (in_use >> CIVILIAN).count_ones() as usize > rules.settings.models.min(MODELS.len()) {
            return None;
        }
        let ticket =
            Ticket { id: CarId(self.traffic.next_id.wrapping_add(1)), model, driver: Driver::CREW, goal: None };
        let s = station.s.clamp(CLEAR, rules.stop_line(station.road));
        let car = Car { has_siren: true, ..Car::new(rules, ticket, station.road, 0, s) };
        if !self.can_join(&car) {
            self.traffic.pleas.push(Stretch::of(&car));
            return None;
        }
        let car = self.join(car, Shunting::FromStation);
        self.traffic.fresh_id();
        self.traffic.cars.push(car);
        self.traffic.events.push(Event::Dispatched(car.id, id));
        Some(car.id)
    }

    /// Begins the work at the scene if the vehicle has stopped there, and says whether it has.
    fn attend(&mut self, index: usize, call: &Call) -> bool {
        let (car, until) = (&mut self.traffic.cars[index], self.traffic.now + ATTENDANCE);
        let distance = car.rail(self.rules).point().distance(flat(call.position));
        let is_there = distance < ON_SCENE || matches!(car.halt, Halt::Scene { at } if car.s > at - 1.0);
        if car.wait == 0 || car.is_granted || !(is_there || (car.wait > ON_FOOT_WAIT && distance < ON_FOOT_M)) {
            return false;
        }
        car.halt = Halt::Attend { until };
        self.traffic.events.push(Event::Arrived(car.id));
        for wreck in self.traffic.wrecks.iter_mut().filter(|it| it.pose.point().distance(flat(call.position)) < CLEAR) {
            wreck.until = until;
        }
        true
    }

    /// The siren stops, and the vehicle looks for somewhere to park.
    pub fn stand_down(&mut self, index: usize) {
        let car = &mut self.traffic.cars[index];
        car.has_siren = false;
        if !car.is_granted {
            car.forget_link();
            self.look_for_parking(index);
        }
    }
}
