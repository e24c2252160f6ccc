//! What can be read from a town.

use hairpin_base::simd::LANES;
use hairpin_env::Ending;
use hairpin_mind::Entry;
use hairpin_vehicle::{Body, Car};

use crate::hunt::HELD_S;
use crate::town::Scene;
use crate::{Cities, City, CityRewardTerms, Controls, Mission};

/// How an agent in a city stands after a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CityInfo {
    /// The sum of the reward's `progress` since the start.
    pub progress_m: f32,
    /// Metres driven since the start.
    pub driven_m: f32,
    /// Metres of its route that are left.
    pub route_m: f32,
    /// Checkpoints passed, or 1 once it has arrived.
    pub checkpoints: u32,
    /// In a race 1 for the leader, and otherwise 0.
    pub position: u32,
    /// The fugitive's wanted level, or 0.
    pub wanted: u32,
    /// Whether it was off the carriageway during the step.
    pub off_course: bool,
    /// Whether it touched a wall during the step.
    pub wall_contact: bool,
    /// Whether it touched a car, a person or an animal.
    pub car_contact: bool,
    /// Contacts since the start.
    pub contacts: u32,
    /// Those of them that were its own fault.
    pub at_fault_contacts: u32,
    /// Red lights and stop signs run, and junctions entered without approval, since the start.
    pub offences: u32,
    /// Times that a crash has put it back on the road.
    pub respawns: u32,
    /// The id of the car that it controls.
    pub car: u32,
    /// The ambient cars that are on the road.
    pub traffic: u32,
    /// Why its episode is over, if it is.
    pub end_reason: Option<Ending>,
    /// The step's reward terms, unweighted.
    pub reward_terms: CityRewardTerms,
}

impl<'a> Scene<'a> {
    /// How a seat stands.
    pub fn info(&self, seat: usize) -> CityInfo {
        let entrant = &self.town.entrants[seat];
        CityInfo {
            progress_m: entrant.progress_m,
            driven_m: entrant.driven_m,
            route_m: self.town.car_of(seat).course.left().max(0.0),
            checkpoints: entrant.checkpoints,
            position: self.position(seat),
            wanted: self.wanted(),
            off_course: entrant.step.off_course,
            wall_contact: entrant.step.wall_contact,
            car_contact: entrant.step.car_contact,
            contacts: entrant.contacts,
            at_fault_contacts: entrant.at_fault_contacts,
            offences: entrant.offences,
            respawns: entrant.respawns,
            car: self.town.controlled_by(seat).id,
            traffic: self.town.traffic.count() as u32,
            end_reason: entrant.ending(),
            reward_terms: entrant.step.terms,
        }
    }

    /// A racer's place from 1, or 0.
    pub(crate) fn position(&self, seat: usize) -> u32 {
        if self.scenario.rules.mission == Mission::Race { self.town.position(seat) } else { 0 }
    }

    pub(crate) fn wanted(&self) -> u32 {
        if self.scenario.fugitive().is_some() { self.town.hunt.wanted() } else { 0 }
    }

    /// What is being asked of that car.
    pub fn controls(&self, seat: usize) -> Controls {
        self.town.controlled_by(seat).controls
    }

    /// What sort of car it is.
    pub fn car(&self, seat: usize) -> &'a Car {
        &self.scenario.builds[self.town.controlled_by(seat).build].car
    }

    /// How near the fugitive is to being caught, from 0 to 1.
    pub fn held(&self) -> f32 {
        (self.town.hunt.held_s / HELD_S).min(1.0)
    }

    /// Points along the rest of the route of the car that a seat controls, about two metres apart.
    pub fn route(&self, seat: usize) -> Vec<[f32; 3]> {
        let course = &self.town.controlled_by(seat).course;
        let steps = (course.left().max(0.0) / 2.0).ceil().max(1.0);
        let along = |step: u32| course.along + course.left().max(0.0) * step as f32 / steps;
        (0..=steps as u32).map(|step| course.at(self.streets, along(step)).position).collect()
    }

    /// A seat's destination, or the checkpoints that it has yet to pass.
    pub fn goals(&self, seat: usize) -> Vec<[f32; 3]> {
        let entrant = &self.town.entrants[seat];
        let checkpoints = self.town.checkpoints.iter().skip(entrant.checkpoints as usize);
        entrant.destination.iter().chain(checkpoints).map(|address| address.pose(self.streets).position).collect()
    }

    /// What a seat's mind is running: an outline, in lines with their depths.
    pub fn explain(&self, seat: usize) -> Vec<(usize, String)> {
        let minds = self.scenario.minds.as_ref().zip(self.town.minds.as_ref());
        minds.map_or_else(Vec::new, |(minds, state)| minds.society.explain(state, seat))
    }
}

impl City {
    /// One town as it stands; or, if `is_final`, as the latest step left it before any same-step reset.
    pub fn scene(cities: &Cities, index: usize, is_final: bool) -> Scene<'_> {
        (if is_final { cities.final_pack(index) } else { &cities.packs[index / LANES] }).scene(index % LANES)
    }

    /// The body of the car that a seat controls, and its lane of the columns.
    pub fn body(cities: &Cities, index: usize, seat: usize) -> (&Body, usize) {
        let (pack, lane) = (&cities.packs[index / LANES], index % LANES);
        (pack.body(pack.towns[lane].entrants[seat].at()), lane)
    }

    /// Keeps a trace of the minds in at least so many of the first towns.
    pub fn keep_traces(cities: &mut Cities, count: usize) {
        cities.world.traced = cities.world.traced.max(count);
    }

    /// What one town's minds did during the last step, and why, if a trace is being kept.
    pub fn thoughts(cities: &Cities, index: usize) -> impl Iterator<Item = &Entry> {
        cities.final_pack(index).thoughts.iter().filter(move |(lane, _)| *lane == index % LANES).map(|(_, entry)| entry)
    }
}
