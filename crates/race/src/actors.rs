//! Asking policies and Python functions for their actions, a batch at a time.

use std::sync::Arc;

use hairpin_base::simd::LANES;
use hairpin_base::threads::Threads;
use hairpin_base::{Context, Result, ensure};
use hairpin_env::Interface;
use hairpin_env::driver::{Actor, Command, Driver, SKILL_COST};
use ndarray::ArrayView2;

use crate::actions::command;
use crate::pack::{Pack, Runner};
use crate::sensors::Sensors;
use crate::{ExtraAction, Race, Scenario, Seat};

/// A governor closes the throttle over this share of the speed that it allows.
const GOVERNOR_BAND: f32 = 0.02;
/// Beyond that it brakes, by this much for each such band and at most by this much.
const GOVERNOR_BRAKE: [f32; 2] = [0.05, 0.35];

/// One actor, with all the seats that it drives in a scenario.
pub struct Role {
    actor: Arc<dyn Actor>,
    pub interface: Interface,
    sensors: Sensors,
    extras: Vec<ExtraAction>,
    seats: Vec<usize>,
}

impl Role {
    /// The roles in a scenario. An actor with no interface of its own takes the `agent`'s.
    pub fn all(scenario: &Scenario, agent: &Interface) -> Result<Vec<Self>> {
        let mut roles: Vec<Self> = Vec::new();
        for (index, seat) in scenario.venues[0].seats.iter().enumerate() {
            let Some(Driver::Actor(actor)) = &seat.driver else { continue };
            if let Some(role) = roles.iter_mut().find(|role| Arc::ptr_eq(&role.actor, actor)) {
                role.seats.push(index);
                continue;
            }
            let interface = actor.interface().unwrap_or(agent).clone();
            let sensors = Sensors::for_interface(&interface)?;
            let extras = ExtraAction::among(&interface.actions).within("the policy")?;
            roles.push(Self { actor: Arc::clone(actor), interface, sensors, extras, seats: vec![index] });
        }
        Ok(roles)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.actor, &other.actor) && self.seats == other.seats
    }

    /// Calls the actor once, with a row for each of its seats in every race, so that a car keeps its row. Only the
    /// races that follow one of the `scenarios`, and whose turn has come, take the actions.
    pub fn consult(&self, race: &Race, scenarios: &[usize], packs: &mut [Pack], threads: &Threads) -> Result<()> {
        let is_due = |pack: &Pack, lane: usize| {
            let tick = pack.marshal.tick[lane] as u32;
            scenarios.contains(&(pack.marshal.scenario[lane] as usize))
                && tick.is_multiple_of(self.interface.step_ticks)
        };
        if !packs.iter().any(|pack| (0..pack.worlds).any(|lane| is_due(pack, lane))) {
            return Ok(());
        }
        let ticks = packs.iter().flat_map(|pack| &pack.marshal.tick[..pack.worlds]);
        let fresh = ticks.map(|&tick| tick == 0.0).collect::<Vec<_>>().repeat(self.seats.len());
        let (rows, size, worlds) = (fresh.len(), self.sensors.size(), fresh.len() / self.seats.len());
        let mut observations = vec![0.0; rows * size];
        for (&seat, rows) in self.seats.iter().zip(observations.chunks_mut(worlds * size)) {
            let work = packs.iter().zip(rows.chunks_mut(LANES * size));
            threads.for_each(work, |(pack, rows)| race.observe_seat(&self.sensors, pack, seat, rows));
        }

        let observations = ArrayView2::from_shape((rows, size), &observations).expect("a row for each car");
        let actions = self.actor.act(observations, &fresh)?;
        let expected = [rows, self.interface.actions.len()];
        ensure!(actions.shape() == expected, "a driver gave actions of shape {:?}, not {expected:?}", actions.shape());
        ensure!(actions.iter().all(|action| action.is_finite()), "a driver gave an action that is NaN or infinite");
        let actions = actions.as_standard_layout();
        for (row, action) in actions.as_slice().unwrap_or_default().chunks(expected[1]).enumerate() {
            let (pack, lane) = (&mut packs[row % worlds / LANES], row % worlds % LANES);
            if is_due(pack, lane) {
                let index = self.seats[row / worlds];
                let (seat, runner) = (&race.venue(pack, lane).seats[index], &mut pack.runners[index]);
                let command = governed(command(action, &self.extras), seat, runner, lane);
                runner.obey(lane, command);
                runner.wish(lane, command);
            }
        }
        Ok(())
    }
}

/// Holds an actor of less than full skill to the reference lap in slow motion, with the pedals alone.
fn governed(command: Command, seat: &Seat, runner: &Runner, lane: usize) -> Command {
    let skill = seat.skills.pace + runner.handicap.skill[lane];
    let Some(reference) = seat.governor.as_ref().filter(|_| skill < 1.0) else { return command };
    let allowed = reference.speed_at(runner.place.s[lane].into()) as f32 / (1.0 + SKILL_COST * (1.0 - skill));
    // A stage's reference starts from rest.
    let allowed = allowed.max(seat.entry.car.length);
    let excess = (runner.body.own_velocity(lane)[0] / allowed - 1.0) / GOVERNOR_BAND;
    Command {
        throttle: command.throttle.min(0.5 - excess),
        brake: command.brake.max(((excess - 0.5) * GOVERNOR_BRAKE[0]).min(GOVERNOR_BRAKE[1])),
        ..command
    }
}
