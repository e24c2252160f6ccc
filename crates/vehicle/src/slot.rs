//! Cars' bodies, for a world that keeps the rest of its state in plain structs.

use hairpin_base::simd::{Columns, Lanes, Simd};
use hairpin_base::{Result, columns};

use crate::{Body, Chassis, Controls, Ground, TICK, Tuning, single};

/// One car in each of eight worlds, with what drives it and what it stands on.
#[derive(Clone)]
pub struct Slot {
    /// What a snapshot holds.
    pub moving: Moving,
    /// What each driver asks for.
    pub controls: Controls,
    /// Each car's constants.
    pub chassis: Chassis,
}

columns! {
    /// The part of a [`Slot`] that does not follow from anything else.
    pub struct Moving {
        /// The cars.
        pub body: Body,
        /// What is under them.
        pub ground: Ground,
    }
}

impl Slot {
    /// Of cars that are yet to be placed.
    pub fn new(chassis: &Chassis) -> Self {
        Self { moving: Moving::default(), controls: Controls::default(), chassis: *chassis }
    }

    /// Moves the cars on by a tick, over ground that keeps its slope until it is set again.
    #[inline(always)]
    pub fn tick<S: Simd>(&mut self, simd: S) {
        let Moving { body, ground } = &mut self.moving;
        crate::tick(simd, &self.chassis, &Tuning::NEUTRAL, &self.controls, ground, body);
        let climb = ground.gradient[0].load(simd) * body.velocity[0] + ground.gradient[1].load(simd) * body.velocity[1];
        ground.height += climb * TICK;
    }

    /// Sets the height and the gradient under one car.
    #[inline]
    pub fn rest(&mut self, lane: usize, height: f32, gradient: [f32; 2]) {
        let ground = &mut self.moving.ground;
        ground.height[lane] = height;
        [ground.gradient[0][lane], ground.gradient[1][lane]] = gradient;
    }

    /// Sets the grip and the drag under all of one car's tyres.
    #[inline]
    pub fn tread(&mut self, lane: usize, grip: f32, drag: f32) {
        let ground = &mut self.moving.ground;
        for wheel in 0..4 {
            (ground.grip[wheel][lane], ground.drag[wheel][lane]) = (grip, drag);
        }
    }

    /// Sets one car's controls.
    #[inline]
    pub fn obey(&mut self, lane: usize, single::Controls { steer, pedal, reverse }: single::Controls) {
        let controls = &mut self.controls;
        (controls.steer[lane], controls.reverse[lane]) = (steer, reverse.into());
        (controls.throttle[lane], controls.brake[lane]) = (pedal.max(0.0), (-pedal).max(0.0));
    }

    /// Refuses restored cars that are in no state to drive.
    pub fn check(&self) -> Result<()> {
        self.moving.body.check(&self.moving.ground)
    }

    /// The names under which so many slots are stored.
    pub fn column_names(count: usize) -> Vec<String> {
        let mut names = Vec::new();
        (0..count).for_each(|slot| Moving::name_columns(&format!("slot.{slot}"), &mut names));
        names
    }

    /// The slots' columns, in the order of those names. What is left where there is no car is no part of the state, so
    /// each lane that `is_empty`, by slot and lane, is cleared first.
    pub fn columns(slots: &mut [Self], is_empty: impl Fn(usize, usize) -> bool) -> Vec<&mut Lanes> {
        for (index, slot) in slots.iter_mut().enumerate() {
            let empty = (0..hairpin_base::simd::LANES).filter(|&lane| is_empty(index, lane));
            empty.for_each(|lane| slot.moving.clear_lane(lane));
        }
        slots.iter_mut().flat_map(|slot| slot.moving.columns_mut()).collect()
    }
}
