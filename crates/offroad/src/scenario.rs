//! What episodes are drawn from: the rules, the maps and the seats. It never changes, and worlds share it.

use std::sync::Arc;

use hairpin_base::settings::check_range;
use hairpin_base::{Context, Result, ensure};
use hairpin_mind::{Mind, Society};
use hairpin_vehicle::{Car, Chassis};

use crate::{COURIER, Kind, MAX_HUNTERS, Map, Mission, Rules, Traits};

/// How many hunters share a camp.
const BAND: usize = 8;
const MAX_SIDES: usize = 8;

/// Who is at the courier's wheel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    /// The caller's actions.
    Agent,
    /// It follows the cheapest way to the depot, at up to so many m/s, and steers round what is in that way.
    Scripted { speed: f32 },
}

#[derive(Clone)]
pub struct Courier {
    pub car: Car,
    pub driver: Driver,
}

/// One hunter.
#[derive(Clone)]
pub struct Seat {
    pub mind: Arc<Mind>,
    pub traits: Traits,
    /// What it drives, if it is a trucker.
    pub car: Car,
}

/// A vehicle, ready to be put on the ground.
pub(crate) struct Build {
    pub who: usize,
    pub car: Car,
    pub chassis: Chassis,
}

/// Hunters of one side who share a camp.
pub(crate) struct Band {
    pub side: usize,
    pub members: Vec<usize>,
}

/// What follows from a hunter's seat.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub traits: Traits,
    pub side: usize,
    pub band: usize,
    /// Which list of news it goes by.
    pub news: usize,
    /// Its truck's.
    pub slot: Option<usize>,
}

pub struct Scenario {
    pub rules: Rules,
    pub(crate) maps: Vec<Arc<Map>>,
    pub courier: Courier,
    pub seats: Vec<Seat>,
    /// The settings from which it can be made again, and what tells it from any other.
    pub recipe: String,
    pub fingerprint: u64,
    /// By slot. The courier's is first.
    pub(crate) builds: Vec<Build>,
    pub(crate) bands: Vec<Band>,
    /// How many lists of news a world keeps.
    pub(crate) news: usize,
    /// For each side, everyone who is not on it.
    pub(crate) foes: Vec<Vec<usize>>,
    pub(crate) society: Society,
    parts: Vec<Part>,
    sides: Vec<String>,
}

impl Driver {
    /// The speed at which the scripted courier delivers most often.
    pub const SPEED: f32 = 28.0;
}

impl Scenario {
    /// Checks the parts, and puts them together. Its recipe and its fingerprint are the caller's to give.
    pub fn new(rules: Rules, maps: Vec<Arc<Map>>, courier: Courier, seats: Vec<Seat>) -> Result<Self> {
        rules.check()?;
        ensure!(!maps.is_empty(), "name at least one `terrain`");
        ensure!(maps.iter().all(|map| map.trip_m == rules.trip_m), "a map was made for another `trip_m`");
        check_range("hunters", seats.len(), 0..=MAX_HUNTERS)?;
        if let Driver::Scripted { speed } = courier.driver {
            check_range("speed", speed, 1.0..=60.0)?;
        }
        let build = |who, car: &Car| Build { who, car: car.clone(), chassis: Chassis::of(car) };
        let mut builds = vec![build(COURIER, &courier.car)];
        let (mut sides, mut bands, mut parts) = (Vec::new(), Vec::<Band>::new(), Vec::new());
        for (who, seat) in (1..).zip(&seats) {
            seat.traits.check().within(seat.mind.name())?;
            let name = seat.mind.faction().unwrap_or("hunters");
            let side = place_in(&mut sides, |known| known == name, || name.to_owned());
            let has_room = |band: &Band| band.side == side && band.members.len() < BAND;
            let band = place_in(&mut bands, has_room, || Band { side, members: Vec::new() });
            bands[band].members.push(who);
            let slot = (seat.traits.kind == Kind::Trucker).then_some(builds.len());
            builds.extend(slot.map(|_| build(who, &seat.car)));
            parts.push(Part { traits: seat.traits, side, band, news: 0, slot });
        }
        ensure!(sides.len() <= MAX_SIDES, "there may be {MAX_SIDES} factions, not {}", sides.len());
        let has_courier = rules.mission == Mission::Deliver;
        ensure!(
            has_courier || sides.len() > 1,
            "a skirmish needs minds of two factions, such as mind:red and mind:blue"
        );
        let foes_of = |side| {
            let others = (1..).zip(&parts).filter(|(_, part)| part.side != side).map(|(who, _)| who);
            has_courier.then_some(COURIER).into_iter().chain(others).collect()
        };
        let foes = (0..sides.len()).map(foes_of).collect();
        let minds = seats.iter().map(|seat| Some(Arc::clone(&seat.mind)));
        let society = Society::new([None].into_iter().chain(minds).collect())?;
        // News goes as far as messages can: round a fixed group, or round all of a faction whose groups come and go.
        let (start, mut circles) = (society.start(0), Vec::new());
        for ((who, seat), part) in (1..).zip(&seats).zip(&mut parts) {
            let is_alone = !seat.mind.has_messages() || seat.mind.faction().is_none();
            let circle = (is_alone.then_some(who), part.side, society.group_of(&start, who));
            part.news = place_in(&mut circles, |&known| known == circle, || circle);
        }
        let news = circles.len();
        let (recipe, fingerprint) = (String::new(), 0);
        Ok(Self { rules, maps, courier, seats, recipe, fingerprint, builds, bands, news, foes, society, parts, sides })
    }

    /// The factions' names, in the order of their first seats.
    pub fn sides(&self) -> &[String] {
        &self.sides
    }

    #[inline]
    pub(crate) fn part(&self, who: usize) -> &Part {
        &self.parts[who - 1]
    }

    /// The slot of someone's vehicle, if it has one.
    #[inline]
    pub(crate) fn slot(&self, who: usize) -> Option<usize> {
        if who == COURIER { Some(0) } else { self.part(who).slot }
    }

    #[inline]
    pub(crate) fn hunters(&self) -> std::ops::Range<usize> {
        1..self.seats.len() + 1
    }

    #[inline]
    pub(crate) fn has_courier(&self) -> bool {
        self.rules.mission == Mission::Deliver
    }
}

/// The index of the first item that fits, which is added if there is none.
fn place_in<T>(items: &mut Vec<T>, fits: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    items.iter().position(fits).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    })
}
