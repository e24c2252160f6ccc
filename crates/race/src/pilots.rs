//! Asking scripted drivers for their decisions.

use std::sync::Arc;

use hairpin_base::simd::{LANES, Real};
use hairpin_env::driver::{Command, Crew, Driver, MEMORY, Pilot, View};

use crate::pack::{Pack, Runner};
use crate::{Seat, Venue};

/// The crews of one race, in runs that have the same pilot.
#[derive(Default)]
pub struct Crews {
    crews: Vec<Crew>,
    /// For each run, a seat that its pilot drives and the run's length.
    runs: Vec<(usize, usize)>,
}

impl Crews {
    /// Seats the pilots of a venue, with nothing in their memories.
    pub fn muster(&mut self, venue: &Venue) {
        self.crews.clear();
        self.runs.clear();
        for (first, pilot) in venue.seats.iter().enumerate().filter_map(|(index, seat)| Some((index, pilot_of(seat)?)))
        {
            let drives = |seat: &Seat| pilot_of(seat).is_some_and(|other| Arc::ptr_eq(pilot, other));
            if venue.seats[..first].iter().any(drives) {
                continue;
            }
            let crews = venue.seats.chunks(LANES).enumerate().filter(|(_, seats)| seats.iter().any(drives));
            let before = self.crews.len();
            self.crews.extend(crews.map(|(block, seats)| {
                Crew::new(block, std::array::from_fn(|lane| seats.get(lane).is_some_and(drives)))
            }));
            self.runs.push((first, self.crews.len() - before));
        }
    }

    /// The crew that drives a seat, if a pilot does.
    pub fn of(&self, seat: usize) -> Option<&Crew> {
        self.crews.iter().find(|crew| crew.block == seat / LANES && crew.seated[seat % LANES])
    }

    /// Lets the driver in one seat start afresh.
    pub fn forget(&mut self, seat: usize) {
        self.each_memory(|owner, _, number| *number = if owner == seat { 0.0 } else { *number });
    }

    /// Calls `visit` with each seat, the index of a number in its memory, and that number.
    pub fn each_memory(&mut self, mut visit: impl FnMut(usize, usize, &mut f32)) {
        for crew in &mut self.crews {
            for (lane, seat) in crew.seats() {
                (0..MEMORY).for_each(|index| visit(seat, index, &mut crew.memory[index][lane]));
            }
        }
    }
}

impl Clone for Crews {
    fn clone(&self) -> Self {
        Self { crews: self.crews.clone(), runs: self.runs.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.crews.clone_from(&source.crews);
        self.runs.clone_from(&source.runs);
    }
}

pub fn pilot_of(seat: &Seat) -> Option<&Arc<dyn Pilot>> {
    if let Some(Driver::Pilot(pilot)) = &seat.driver { Some(pilot) } else { None }
}

impl Runner {
    /// Sets one lane's controls.
    #[inline]
    pub fn obey(&mut self, lane: usize, command: Command) {
        // A scripted driver's NaN would spread through the whole race. It fails the comparison.
        let held = |value: f32, least: f32| value.at_least(least).at_most(1.0);
        self.controls.steer[lane] = held(command.steer, -1.0);
        self.controls.throttle[lane] = held(command.throttle, 0.0);
        self.controls.brake[lane] = held(command.brake, 0.0);
        self.controls.reverse[lane] = command.reverse.into();
    }

    /// Likewise what it asks of the arcade and the pits.
    #[inline]
    pub fn wish(&mut self, lane: usize, command: Command) {
        (self.kit.wishes[0][lane], self.kit.wishes[1][lane]) = (command.item.into(), command.trick.into());
        if let Some(pit) = command.pit {
            self.visit.is_called[lane] = pit.into();
        }
    }
}

/// Whether any pilot in one race is to decide now.
pub fn is_due(pack: &Pack, lane: usize, venue: &Venue) -> bool {
    pack.crews[lane].runs.iter().any(|&(seat, _)| due(&venue.seats[seat], pack.marshal.tick[lane] as u32).is_some())
}

fn due(seat: &Seat, tick: u32) -> Option<&Arc<dyn Pilot>> {
    pilot_of(seat).filter(|pilot| tick.is_multiple_of(pilot.period()))
}

/// Lets each pilot in one race drive, if its turn has come.
pub fn drive(pack: &mut Pack, lane: usize, venue: &Venue, view: &View) {
    let Crews { crews, runs } = &mut pack.crews[lane];
    let mut rest = &mut crews[..];
    for &(seat, count) in &*runs {
        let crews = rest.split_off_mut(..count).unwrap_or_default();
        let Some(pilot) = due(&venue.seats[seat], view.tick) else { continue };
        pilot.drive(view, crews);
        for crew in &*crews {
            for (place, seat) in crew.seats() {
                let (runner, parked) = (&mut pack.runners[seat], Command { brake: 1.0, ..Command::default() });
                let command = if runner.present[lane] > 0.0 { crew.commands.get(place) } else { parked };
                runner.obey(lane, command);
                if venue.arcade.is_some() {
                    runner.wish(lane, command);
                }
            }
        }
    }
}
