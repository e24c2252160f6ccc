//! Eight towns, with their vehicles' bodies in columns: a town to a lane, and a set of columns to a slot.

use std::sync::Arc;

use hairpin_base::simd::{Columns, Lanes, Level, dispatch};
use hairpin_env::StoredPack;
use hairpin_mind::Entry;
use hairpin_vehicle::single::Change;
use hairpin_vehicle::{Body, Chassis, Slot};

use crate::town::{Play, Scene};
use crate::vehicle::Vehicle;
use crate::{BEAT, Scenario, Town};

#[derive(Clone)]
pub struct Pack {
    pub towns: Vec<Town>,
    /// The scenario that each town follows.
    pub scenarios: Vec<Arc<Scenario>>,
    /// What each town's minds did during the step, if it is traced.
    pub thoughts: Vec<(usize, Entry)>,
    pub(crate) slots: Vec<Slot>,
}

impl Pack {
    /// Of towns whose bodies are yet to be placed or restored.
    pub fn new(worlds: impl Iterator<Item = (Arc<Scenario>, Town)>) -> Self {
        let (scenarios, towns) = worlds.unzip();
        let mut pack = Self { towns, scenarios, thoughts: Vec::new(), slots: Vec::new() };
        for lane in 0..pack.towns.len() {
            pack.make_room(lane);
            for (slot, vehicle) in pack.slots.iter_mut().zip(&pack.towns[lane].vehicles) {
                slot.chassis.copy_lane(&pack.scenarios[lane].builds[vehicle.build].chassis, lane);
                vehicle.control(slot, lane);
            }
        }
        pack
    }

    #[inline]
    pub fn scene(&self, lane: usize) -> Scene<'_> {
        Scene::of(&self.scenarios[lane], &self.towns[lane])
    }

    pub(crate) fn body(&self, slot: usize) -> &Body {
        &self.slots[slot].moving.body
    }

    /// Changes one town, and then makes its bodies follow.
    #[inline]
    pub(crate) fn play<T>(&mut self, lane: usize, work: impl FnOnce(&mut Play) -> T) -> T {
        let result = work(&mut Play::of(&self.scenarios[lane], &mut self.towns[lane]));
        self.make_room(lane);
        let is_beat = self.towns[lane].tick.is_multiple_of(BEAT);
        for (slot, vehicle) in self.slots.iter_mut().zip(&mut self.towns[lane].vehicles) {
            match std::mem::take(&mut vehicle.change) {
                Change::None => {}
                Change::Pushed => vehicle.hull().apply(&mut slot.moving.body, vehicle.underfoot.gradient, lane),
                Change::Placed => vehicle.place(slot, lane, &self.scenarios[lane].builds[vehicle.build].chassis),
            }
            if is_beat {
                vehicle.stand(slot, lane);
            }
            vehicle.control(slot, lane);
        }
        result
    }

    #[inline]
    fn make_room(&mut self, lane: usize) {
        while self.slots.len() < self.towns[lane].vehicles.len() {
            self.slots.push(Slot::new(&self.scenarios[lane].builds[0].chassis));
        }
    }

    /// Moves the towns on. Between beats, one is looked at only if something in it may touch, and at the end.
    pub fn advance(&mut self, level: Level, ticks: u32) {
        for left in (0..ticks).rev() {
            let used = self.slots_in_use();
            dispatch!(level, simd => for slot in &mut self.slots[..used] {
                slot.tick(simd);
            });
            for lane in 0..self.towns.len() {
                let town = &mut self.towns[lane];
                town.tick += 1;
                if left == 0 || town.tick.is_multiple_of(BEAT) || !town.close.is_empty() {
                    let pairs = self.slots.iter().zip(&mut town.vehicles).filter(|(_, vehicle)| vehicle.is_present);
                    pairs.for_each(|(slot, vehicle)| vehicle.follow(slot, lane));
                    self.play(lane, |play| play.after_tick());
                }
            }
        }
    }

    #[inline]
    fn slots_in_use(&self) -> usize {
        self.towns.iter().map(|town| town.vehicles.len()).max().unwrap_or(0)
    }
}

impl Vehicle {
    #[inline]
    fn follow(&mut self, slot: &Slot, lane: usize) {
        let body = &slot.moving.body;
        self.pose.position = [0, 1, 2].map(|axis| body.position[axis][lane]);
        self.pose.facing = [0, 1].map(|axis| body.facing[axis][lane]);
        self.velocity = [0, 1].map(|axis| body.velocity[axis][lane]);
        (self.yaw_rate, self.steering) = (body.yaw_rate[lane], body.steering[lane]);
    }

    fn place(&self, slot: &mut Slot, lane: usize, chassis: &Chassis) {
        let ([cos, sin], body) = (self.pose.facing, &mut slot.moving.body);
        slot.chassis.copy_lane(chassis, lane);
        body.place(lane, chassis, self.pose.position, [cos, sin, 0.0], self.speed());
        self.hull().apply(body, [0.0; 2], lane);
        self.stand(slot, lane);
    }

    #[inline]
    fn stand(&self, slot: &mut Slot, lane: usize) {
        slot.rest(lane, self.underfoot.height, self.underfoot.gradient);
        slot.tread(lane, self.underfoot.grip, self.underfoot.drag);
    }

    #[inline]
    fn control(&self, slot: &mut Slot, lane: usize) {
        slot.obey(lane, self.controls);
    }
}

impl StoredPack for Pack {
    fn column_names(&self) -> Vec<String> {
        Slot::column_names(self.slots_in_use())
    }

    fn stored_columns(&mut self) -> Vec<&mut Lanes> {
        let (used, towns) = (self.slots_in_use(), &self.towns);
        let has = |town: &Town, slot: usize| town.vehicles.get(slot).is_some_and(|vehicle| vehicle.is_present);
        Slot::columns(&mut self.slots[..used], |slot, lane| towns.get(lane).is_none_or(|town| !has(town, slot)))
    }
}
