//! Putting a stranded car back on the road.

use hairpin_base::simd::{LANES, Level};

use crate::lineup::{find_footing, put_down};
use crate::pack::Pack;
use crate::{Race, Races, Venue};

/// The places across the road that are tried, as shares of the room to the left of its middle.
const SPOTS: [f64; 3] = [0.0, 0.7, -0.7];
/// Car lengths beyond which another car is out of the way.
const CLEAR: f64 = 3.0;

impl Race {
    /// Puts one race's player back on the road.
    pub fn recover(races: &mut Races, index: usize) {
        let (pack, lane) = (&mut races.packs[index / LANES], index % LANES);
        put_back(pack, lane, races.world.venue(pack, lane), 0, races.world.level);
    }
}

/// Stands a car on the road where it has got to, facing the right way and as clear of the others as it can be. It gains
/// no ground, and its lap is no longer clean.
pub(crate) fn put_back(pack: &mut Pack, lane: usize, venue: &Venue, seat: usize, level: Level) {
    let (car, s) = (&venue.seats[seat].entry.car, f64::from(pack.runners[seat].place.s[lane]).max(0.0));
    let station = venue.course.track.at(s);
    let room = 0.5 * (station.width_left + station.width_right - f64::from(car.width));
    let clearance = |offset: f64| {
        let others = pack.seats(lane).filter(|&other| other != seat && pack.runners[other].present[lane] > 0.0);
        let apart = others.map(|other| {
            let (place, period) = (&pack.runners[other].place, f64::from(pack.courses.extent.period[lane]));
            let along = (f64::from(place.s[lane]) - s).abs();
            libm::hypot(along.min((period - along).abs()), f64::from(place.offset[lane]) - offset)
        });
        apart.fold(CLEAR * f64::from(car.length), f64::min)
    };
    let offsets = SPOTS.map(|share| 0.5 * (station.width_left - station.width_right) + share * room);
    let offset = offsets.into_iter().rev().max_by(|&a, &b| clearance(a).total_cmp(&clearance(b))).unwrap_or_default();

    let runner = &mut pack.runners[seat];
    (runner.place.gained[lane], runner.laps.spoiled[lane]) = (0.0, 1.0);
    put_down(runner, lane, venue, seat, [s, offset], 0.0);
    find_footing(runner, lane, &pack.chassis[seat], &pack.courses, level);
}
