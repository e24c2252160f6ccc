//! Asking scripted drivers for their decisions.
//!
//! A pack has a race in each lane, but a pilot works on one race with a seat in each lane. That way its lanes share
//! one track and one car, whatever the batch mixes.

use std::sync::Arc;

use hairpin_base::simd::{LANES, Lanes, Level};
use hairpin_env::driver::{Briefs, Cars, Command, Crew, Driver, MEMORY, Pilot, Presence, View};

use crate::pack::{Pack, Runner};
use crate::rules::MAX_SEATS;
use crate::{Seat, Venue};

/// The crews of one race, in runs that have the same pilot.
#[derive(Default)]
pub struct Crews {
    crews: Vec<Crew>,
    /// For each run, a seat that its pilot drives and the run's length.
    runs: Vec<(usize, usize)>,
}

/// Room for a race's view, to use again and again.
#[derive(Default)]
pub struct Scratch {
    cars: [Cars; MAX_SEATS / LANES],
    hazards: [[f32; 2]; MAX_SEATS],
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

fn pilot_of(seat: &Seat) -> Option<&Arc<dyn Pilot>> {
    if let Some(Driver::Pilot(pilot)) = &seat.driver { Some(pilot) } else { None }
}

impl Runner {
    /// Sets one lane's controls.
    #[inline]
    pub fn obey(&mut self, lane: usize, command: Command) {
        // A scripted driver's NaN would spread through the whole race. It fails the comparison.
        let held = |value: f32, least: f32| if value > least { value.min(1.0) } else { least };
        self.controls.steer[lane] = held(command.steer, -1.0);
        self.controls.throttle[lane] = held(command.throttle, 0.0);
        self.controls.brake[lane] = held(command.brake, 0.0);
        self.controls.reverse[lane] = command.reverse.into();
        (self.kit.wishes[0][lane], self.kit.wishes[1][lane]) = (command.item.into(), command.trick.into());
    }
}

/// Lets each pilot in one race drive, if its turn has come.
pub fn drive(pack: &mut Pack, lane: usize, venue: &Venue, level: Level, scratch: &mut Scratch) {
    let tick = pack.marshal.tick[lane] as u32;
    let due = |seat: usize| pilot_of(&venue.seats[seat]).filter(|pilot| tick.is_multiple_of(pilot.period()));
    if !pack.crews[lane].runs.iter().any(|&(seat, _)| due(seat).is_some()) {
        return;
    }
    let view = look(pack, lane, venue, level, scratch);
    let Crews { crews, runs } = &mut pack.crews[lane];
    let mut rest = &mut crews[..];
    for &(seat, count) in &*runs {
        let crews = rest.split_off_mut(..count).unwrap_or_default();
        let Some(pilot) = due(seat) else { continue };
        for crew in &mut *crews {
            for (place, seat) in crew.seats() {
                brief(&mut crew.briefs, place, &venue.seats[seat], &pack.runners[seat], lane);
            }
        }
        pilot.drive(&view, crews);
        for crew in &*crews {
            for (place, seat) in crew.seats() {
                let (runner, parked) = (&mut pack.runners[seat], Command { brake: 1.0, ..Command::default() });
                runner.obey(lane, if runner.present[lane] > 0.0 { crew.commands.get(place) } else { parked });
            }
        }
    }
}

fn look<'a>(pack: &Pack, lane: usize, venue: &'a Venue, level: Level, scratch: &'a mut Scratch) -> View<'a> {
    let seats = venue.seats.len();
    let cars = &mut scratch.cars[..seats.div_ceil(LANES)];
    let (period, line) = (pack.courses.extent.period[lane], pack.marshal.line[lane]);
    for (block, cars) in cars.iter_mut().enumerate() {
        for place in 0..LANES {
            let seat = (block * LANES + place).min(seats - 1);
            let (runner, half_size) = (&pack.runners[seat], &pack.chassis[seat].half_size);
            let (body, spot) = (&runner.body, &runner.place);
            let is_there = block * LANES + place < seats && runner.present[lane] > 0.0;
            let is_racing = runner.racing[lane] > runner.laps.finished[lane];
            let presence = if is_racing { Presence::Racing } else { Presence::Touring };
            cars.presence[place] = if is_there { presence } else { Presence::Absent }.into();
            let velocity = body.own_velocity(lane);
            for axis in 0..2 {
                cars.position[axis][place] = body.position[axis][lane];
                cars.facing[axis][place] = body.facing[axis][lane];
                cars.velocity[axis][place] = velocity[axis];
                cars.size[axis][place] = 2.0 * half_size[axis][lane];
            }
            (cars.yaw_rate[place], cars.airborne[place]) = (body.yaw_rate[lane], runner.kit.jumping[lane]);
            (cars.s[place], cars.offset[place]) = (spot.s[lane], spot.offset[lane]);
            cars.scripted[place] = pilot_of(&venue.seats[seat]).is_some().into();
            cars.push[place] = body.felt[0][lane];
            cars.rank[place] = runner.handicap.rank[lane];
            cars.distance[place] = spot.wraps[lane] * period + (spot.s[lane] - line);
        }
    }
    let (branches, hazards) = venue.arcade.as_ref().map_or((&[][..], 0), |arcade| {
        (&arcade.branches, scratch.hazards.iter_mut().zip(pack.hazards(lane)).map(|(to, from)| *to = from).count())
    });
    let ([east, north, _], hazards) = (venue.course.origin, &scratch.hazards[..hazards]);
    View {
        cars,
        seats,
        tick: pack.marshal.tick[lane] as u32,
        origin: [east, north],
        random: pack.random(lane),
        branches,
        hazards,
        level,
    }
}

#[inline]
fn brief(briefs: &mut Briefs, place: usize, seat: &Seat, runner: &Runner, lane: usize) {
    let (skills, tuning) = (seat.skills.shifted(runner.handicap.skill[lane]), &runner.tuning);
    (briefs.pace[place], briefs.braking[place]) = (skills.pace, skills.braking);
    (briefs.consistency[place], briefs.aggression[place]) = (skills.consistency, skills.aggression);
    let copy = |to: &mut Lanes, from: &Lanes| to[place] = from[lane];
    copy(&mut briefs.manner, &runner.handicap.manner);
    copy(&mut briefs.item, &runner.kit.item);
    copy(&mut briefs.condition.power, &tuning.power);
    copy(&mut briefs.condition.grip, &tuning.grip);
    copy(&mut briefs.condition.mass, &tuning.mass);
    copy(&mut briefs.condition.drag, &tuning.drag);
    copy(&mut briefs.condition.downforce, &tuning.downforce);
}
