//! Asking scripted drivers and directors for their decisions.

use hairpin_env::driver::{CarView, Command, Condition, Director, Driver, Handicap, Standing, View};
use hairpin_vehicle::{Controls, TICK};

use crate::pack::Pack;
use crate::{MAX_CARS, Venue};

/// Ticks between a director's decisions.
const DIRECTOR_PERIOD: u32 = 6;

/// Sets one lane's controls.
#[inline]
pub fn obey(controls: &mut Controls, lane: usize, command: Command) {
    // A scripted driver's NaN would spread through the whole race. It fails the comparison.
    let held = |value: f32, least: f32| if value > least { value.min(1.0) } else { least };
    controls.steer[lane] = held(command.steer, -1.0);
    controls.throttle[lane] = held(command.throttle, 0.0);
    controls.brake[lane] = held(command.brake, 0.0);
    controls.reverse[lane] = command.reverse.into();
}

/// Lets each pilot in one race drive, if its turn has come.
pub fn drive(pack: &mut Pack, lane: usize, venue: &Venue) {
    let tick = pack.marshal.tick[lane] as u32;
    let pilots = venue.seats.iter().enumerate().filter_map(|(index, seat)| match &seat.driver {
        Some(Driver::Pilot(pilot)) if tick.is_multiple_of(pilot.period()) => Some((index, pilot)),
        _ => None,
    });
    let mut pilots = pilots.peekable();
    if pilots.peek().is_none() {
        return;
    }
    let (mut cars, mut rows, mut count) = ([CarView::default(); MAX_CARS], [None; MAX_CARS], 0);
    for seat in pack.seats(lane).filter(|&seat| pack.runners[seat].present[lane] > 0.0) {
        (cars[count], rows[seat]) = (look(pack, seat, lane, venue), Some(count));
        count += 1;
    }
    for (seat, pilot) in pilots {
        let runner = &mut pack.runners[seat];
        let Some(me) = rows[seat] else {
            obey(&mut runner.controls, lane, Command { brake: 1.0, ..Command::default() });
            continue;
        };
        let tuning = &runner.tuning;
        let condition = Condition {
            power: tuning.power[lane],
            grip: tuning.grip[lane],
            mass: tuning.mass[lane],
            drag: tuning.drag[lane],
            downforce: tuning.downforce[lane],
        };
        let view = View { cars: &cars[..count], me, condition, skill_shift: runner.handicap[0][lane] };
        let mut memory = std::array::from_fn(|index| runner.memory[index][lane]);
        obey(&mut runner.controls, lane, pilot.drive(&view, &mut memory));
        runner.memory.iter_mut().zip(memory).for_each(|(column, value)| column[lane] = value);
    }
}

fn look(pack: &Pack, seat: usize, lane: usize, venue: &Venue) -> CarView {
    let (body, place) = (&pack.runners[seat].body, &pack.runners[seat].place);
    CarView {
        position: [0, 1].map(|axis| venue.course.origin[axis] + f64::from(body.position[axis][lane])),
        facing: [0, 1].map(|axis| body.facing[axis][lane]),
        velocity: body.own_velocity(lane),
        yaw_rate: body.yaw_rate[lane],
        steering: body.steering[lane],
        s: place.s[lane],
        offset: place.offset[lane],
        alignment: [0, 1].map(|axis| place.alignment[axis][lane]),
        size: [0, 1].map(|axis| 2.0 * pack.chassis[seat].half_size[axis][lane]),
    }
}

/// Lets the director of one race tune each opponent, if its turn has come.
pub fn direct(pack: &mut Pack, lane: usize, venue: &Venue, director: &dyn Director) {
    if !(pack.marshal.tick[lane] as u32).is_multiple_of(DIRECTOR_PERIOD) {
        return;
    }
    let (player, race) = (pack.distance(0, lane), pack.marshal.laps[lane] * pack.courses.extent.length[lane]);
    let race_share = if race > 0.0 { (player as f32 / race).clamp(0.0, 1.0) } else { 0.0 };
    for seat in 1..venue.seats.len() {
        let standing = Standing { lead: (pack.distance(seat, lane) - player) as f32, race_share };
        let runner = &mut pack.runners[seat];
        let [skill, power, grip] = [0, 1, 2].map(|part| runner.handicap[part][lane]);
        let Handicap { skill, power, grip } =
            director.direct(standing, Handicap { skill, power, grip }, DIRECTOR_PERIOD as f32 * TICK);
        runner.handicap.iter_mut().zip([skill, power, grip]).for_each(|(column, value)| column[lane] = value);
        runner.tuning.power[lane] = runner.luck[0][lane] * (1.0 + power);
        runner.tuning.grip[lane] = runner.luck[1][lane] * (1.0 + grip);
        if power != 0.0 || grip != 0.0 {
            runner.incidents.assisted[lane] += DIRECTOR_PERIOD as f32;
        }
    }
}
