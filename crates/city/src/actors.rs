//! Asking policies and Python functions for their actions, a batch at a time.

use std::sync::Arc;

use hairpin_base::simd::{LANES, Level};
use hairpin_base::threads::Threads;
use hairpin_base::{Context, Result};
use hairpin_env::driver::Actor;
use hairpin_env::{ExtraAction, Interface};
use ndarray::ArrayView2;

use crate::pack::Pack;
use crate::sensors::Sensors;
use crate::{Driver, Scenario};

/// One actor, with the seats that it drives.
pub struct Casting {
    actor: Arc<dyn Actor>,
    pub interface: Interface,
    sensors: Sensors,
    extras: Vec<ExtraAction>,
    pub seats: Vec<usize>,
}

impl Casting {
    /// Those of a scenario. An actor with no interface of its own takes the `agent`'s.
    pub fn all(scenario: &Scenario, agent: &Interface, level: Level) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for (index, seat) in scenario.seats.iter().enumerate() {
            let Driver::Actor(actor) = &seat.driver else { continue };
            if let Some(casting) = all.iter_mut().find(|casting| Arc::ptr_eq(&casting.actor, actor)) {
                casting.seats.push(index);
                continue;
            }
            let interface = actor.interface().unwrap_or(agent).clone();
            let sensors = Sensors::for_interface(&interface, level)?;
            let extras = ExtraAction::among(&interface.actions).within("the policy")?;
            all.push(Self { actor: Arc::clone(actor), interface, sensors, extras, seats: vec![index] });
        }
        Ok(all)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.actor, &other.actor) && self.seats == other.seats
    }

    /// Calls the actor once, with a row for each of its seats in every town, so that a car keeps its row. Only the
    /// towns whose turn has come, and that follow a scenario that it `is_in`, take the actions.
    pub fn consult(
        &self,
        packs: &mut [Pack],
        threads: &Threads,
        is_in: impl Fn(&Arc<Scenario>) -> bool + Sync,
    ) -> Result<()> {
        let is_due = |pack: &Pack, lane: usize| {
            is_in(&pack.scenarios[lane]) && pack.towns[lane].tick.is_multiple_of(self.interface.step_ticks)
        };
        let (size, seats) = (self.interface.observation_size(), self.seats.len());
        let towns = || packs.iter().flat_map(|pack| (0..pack.towns.len()).map(move |lane| (pack, lane)));
        if !towns().any(|(pack, lane)| is_due(pack, lane)) {
            return Ok(());
        }
        let fresh: Vec<_> =
            towns().flat_map(|(pack, lane)| std::iter::repeat_n(pack.towns[lane].tick == 0, seats)).collect();
        let mut rows = vec![0.0; fresh.len() * size];
        threads.for_each(packs.iter().zip(rows.chunks_mut(LANES * seats * size)), |(pack, rows)| {
            for (lane, rows) in
                rows.chunks_mut(seats * size).enumerate().filter(|&(lane, _)| is_in(&pack.scenarios[lane]))
            {
                let scene = pack.scene(lane);
                self.seats
                    .iter()
                    .zip(rows.chunks_mut(size))
                    .for_each(|(&seat, row)| self.sensors.observe(&scene, seat, row));
            }
        });
        let observations = ArrayView2::from_shape((fresh.len(), size), &rows).expect("a row for each car");
        let entries = self.interface.actions.len();
        for (world, actions) in
            self.actor.act_checked(observations, &fresh, entries)?.chunks(seats * entries).enumerate()
        {
            let (pack, lane) = (&mut packs[world / LANES], world % LANES);
            if is_due(pack, lane) {
                let pairs = self.seats.iter().zip(actions.chunks(entries));
                pack.play(lane, |play| pairs.for_each(|(&seat, action)| play.act(seat, action, &self.extras)));
            }
        }
        Ok(())
    }
}
