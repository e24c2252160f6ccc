//! All of a game's cars, a frame at a time.

use hairpin_base::{Context, Result, ensure};
use hairpin_env::driver::Command;
use hairpin_race::{Bearings, Mirror};
use hairpin_track::Track;
use hairpin_vehicle::{Car, TICKS_PER_SECOND};

use crate::hands::Hands;
use crate::plane::size;
use crate::trail::Trail;
use crate::{Controls, Motion};

/// Drivers live through no more of a frame than this many seconds, so that one long frame does not make the next long.
const LONGEST_FRAME: f64 = 0.25;
/// The share of a tick by which it may be run late, so that rounding never gives a game at 60 Hz two in a frame.
const SLACK: f64 = 0.01;
/// Car lengths a second at which a driver backs up.
const REVERSING: f32 = 0.7;

/// The drivers of a game's cars.
pub struct Field {
    mirror: Mirror,
    track: Track,
    /// The game's number for the car in each seat.
    numbers: Vec<usize>,
    /// Each seat's car as the game has it, with no reserve.
    cars: Vec<Car>,
    reserve: f32,
    /// `None` until a car has first been seen.
    guests: Vec<Option<Guest>>,
    /// Ticks by which the mirror is behind the game.
    owed: f64,
}

/// One of the game's cars.
#[derive(Clone, Copy)]
struct Guest {
    trail: Trail,
    is_present: bool,
    hands: Hands,
}

impl Field {
    /// The field of a mirror, given the game's number for the car in each of its seats, and that car.
    pub fn new(mirror: Mirror, numbers: Vec<usize>, cars: Vec<Car>, reserve: f32) -> Self {
        let (track, guests) = (mirror.venue().course.track.clone(), vec![None; numbers.len()]);
        Self { mirror, track, numbers, cars, reserve, guests, owed: 0.0 }
    }

    /// Begins another race.
    pub fn restart(&mut self, seed: u64) {
        self.mirror.restart(seed);
        self.guests.fill(None);
        self.owed = 0.0;
    }

    /// Each car's controls, `dt` seconds after the last. If the input is refused, nothing changes.
    pub fn drive(&mut self, motions: &[Motion], dt: f64) -> Result<Vec<Controls>> {
        self.check(motions, dt)?;
        let is_first = self.guests.iter().all(Option::is_none);
        for seat in 0..motions.len() {
            self.follow(seat, &motions[self.numbers[seat]], dt.min(1e3) as f32);
        }
        if is_first {
            self.draw_line();
        }
        // Until a car has joined there is no race, and no clock.
        let seconds = if self.guests.iter().all(Option::is_none) { 0.0 } else { dt.min(LONGEST_FRAME) };
        self.owed += seconds * f64::from(TICKS_PER_SECOND);
        if self.owed > SLACK {
            self.reflect();
        }
        while self.owed > SLACK {
            self.owed -= 1.0;
            self.mirror.tick()?;
        }
        self.reflect();

        let reach = |seat: usize| {
            self.guests[seat]
                .map_or(1.0, |guest| guest.hands.sights.reach(&self.cars[seat], size(guest.trail.now.velocity)))
        };
        let bearings = self.mirror.bearings(reach);
        let mut controls = vec![Controls::idle([0.0; 2]); motions.len()];
        for (seat, bearings) in bearings.into_iter().enumerate() {
            let [power, grip] = if self.is_players(seat) { [1.0; 2] } else { self.mirror.assists(seat) };
            controls[self.numbers[seat]] = Controls { power, grip, ..self.control(seat, bearings, seconds as f32) };
        }
        Ok(controls)
    }

    /// How many numbers an observation has.
    pub fn observation_size(&self) -> usize {
        self.mirror.observation_size()
    }

    /// What each car observes, row after row. An absent car's row is zeros.
    pub fn observe(&self) -> Result<Vec<f32>> {
        ensure!(
            self.guests.iter().any(Option::is_some),
            "there is nothing to observe until `drive` has been given a car"
        );
        let size = self.observation_size();
        let mut rows = vec![0.0; self.numbers.len() * size];
        for (seat, number) in self.numbers.iter().enumerate().filter(|(seat, _)| self.present(*seat).is_some()) {
            self.mirror.observe(seat, &mut rows[number * size..][..size]);
        }
        Ok(rows)
    }

    fn check(&self, motions: &[Motion], dt: f64) -> Result<()> {
        let (expected, given) = (self.numbers.len(), motions.len());
        let hint =
            if given > expected { "; list `player` among the drivers for each car that the game drives" } else { "" };
        ensure!(given == expected, "expected a state for each of {expected} drivers, not {given}{hint}");
        ensure!(dt >= 0.0 && dt.is_finite(), "`dt` must be a finite number of seconds, 0 or more, not {dt}");
        let mut present = motions.iter().enumerate().filter(|(_, motion)| motion.present);
        present.try_for_each(|(number, motion)| motion.check(&self.track).within(format_args!("car {number}")))
    }

    fn present(&self, seat: usize) -> Option<&Guest> {
        self.guests[seat].as_ref().filter(|guest| guest.is_present)
    }

    fn is_players(&self, seat: usize) -> bool {
        self.mirror.venue().seats[seat].driver.is_none()
    }

    /// Finds where one car has got to.
    fn follow(&mut self, seat: usize, motion: &Motion, seconds: f32) {
        if !motion.present {
            self.guests[seat].iter_mut().for_each(|guest| guest.is_present = false);
            return;
        }
        let followed =
            self.present(seat).and_then(|guest| guest.trail.follow(&self.track, &self.cars[seat], motion, seconds));
        let trail = followed.unwrap_or_else(|| {
            // A car that comes back keeps its laps, and one that is new joins on the lap of the first that is racing.
            let known = self.guests[seat].as_ref().or(self.guests.iter().flatten().next());
            let trail = Trail::begin(&self.track, motion, known.map(|guest| guest.trail.distance(&self.track)));
            self.mirror.respawn(seat, trail.now.s, size(trail.now.velocity));
            trail
        });
        let hands = self.guests[seat].map_or(Hands::new(self.reserve), |guest| guest.hands);
        self.guests[seat] = Some(Guest { trail, is_present: true, hands });
        if self.is_players(seat) {
            let [steer, pedal] = motion.action.map(|part| part as f32);
            self.mirror.obey(seat, Command { steer, throttle: pedal, brake: -pedal, ..Command::default() });
        }
    }

    /// On a circuit, laps are counted from where the first car starts.
    fn draw_line(&mut self) {
        let trails = self.guests.iter().flatten().map(|guest| guest.trail);
        let pole = trails.max_by(|a, b| a.distance(&self.track).total_cmp(&b.distance(&self.track)));
        if let Some(pole) = pole.filter(|_| self.track.is_closed()) {
            self.mirror.set_line(pole.now.s);
            self.guests.iter_mut().flatten().for_each(|guest| guest.trail.now.wraps -= pole.now.wraps);
        }
    }

    fn reflect(&mut self) {
        for (seat, guest) in self.guests.iter().enumerate() {
            match guest {
                Some(guest) if guest.is_present => self.mirror.reflect(seat, &guest.trail.now),
                _ => self.mirror.remove(seat),
            }
        }
    }

    fn control(&mut self, seat: usize, bearings: Option<Bearings>, seconds: f32) -> Controls {
        let is_players = self.is_players(seat);
        let Some(Guest { trail, is_present: true, hands }) = &mut self.guests[seat] else {
            return Controls::idle([0.0; 2]);
        };
        // A car that is held on the grid is not stuck.
        if bearings.is_some() && self.mirror.command(seat).reverse && !trail.is_under_way {
            self.mirror.forget(seat);
        }
        let (car, now, command) = (&self.cars[seat], &trail.now, self.mirror.command(seat));
        let has_finished = !self.mirror.is_present(seat);
        match bearings {
            Some(bearings) => {
                let speed = if command.reverse { -REVERSING * car.length } else { bearings.speed };
                let bearings = Bearings { speed: if has_finished { 0.0 } else { speed }, ..bearings };
                let controls @ Controls { steer, throttle, brake, reverse, .. } =
                    hands.drive(&self.track, car, now, bearings, seconds);
                self.mirror.obey(seat, Command { steer, throttle, brake, reverse, ..command });
                controls
            }
            None if is_players => Controls::idle(now.xy),
            None if has_finished => Controls::of(car, now, Command { brake: 1.0, ..Command::default() }),
            None => Controls::of(car, now, command),
        }
    }
}
