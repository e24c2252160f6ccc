//! One race after another, in real time, for as long as someone is at the wheel.

use std::path::PathBuf;

use hairpin_base::{Result, files};
use hairpin_judge::Film;
use hairpin_vehicle::TICKS_PER_SECOND;
use serde_json::json;

use super::Logbook;
use super::cockpit::{Cockpit, Game, Phase, SHORTEST_REPLAY_S};
use super::hands::Input;
use super::heat::Heat;
use super::server::{EVENTS_SHOWN, Order};
use crate::Options;
use crate::meeting::Meeting;

/// Ticks of countdown to a start and to going on after a pause, and from the player's flag to the results.
const COUNTDOWNS: [u32; 2] = [3 * TICKS_PER_SECOND, 3 * TICKS_PER_SECOND / 2];
const COOL_DOWN: u32 = 3 * TICKS_PER_SECOND;
/// After that the rest of the field is brought home at this many times real time.
const HURRY: u32 = 200;

pub struct Session {
    options: Options,
    /// Races take these in turn.
    tracks: Vec<String>,
    seed: u64,
    /// How many races have been lined up, and how many more are to be finished, if there is a limit.
    begun: usize,
    pub races_left: Option<usize>,
    /// Where to write each finished race's report.
    pub report_to: Option<PathBuf>,
    pub logbook: Logbook,
    heat: Heat,
    cockpit: Cockpit,
    /// Ticks left from the player's flag to the results.
    cool_down: u32,
}

impl Session {
    /// Lines up the first race, having checked that each track can be raced.
    pub fn new(mut options: Options, logbook: Logbook) -> Result<Self> {
        let (seed, tracks) = (options.take("seed")?.unwrap_or(0), options.over(&Meeting::defaults(&options)?)?.track);
        let on = |track: &String| Heat::new(&logbook.name, &options.clone().set("track", track), seed, logbook.laps());
        tracks.iter().skip(1).try_for_each(|track| on(track).map(drop))?;
        let mut session = Self {
            heat: on(tracks.first().unwrap_or(&String::new()))?,
            options,
            tracks,
            seed,
            begun: 1,
            races_left: None,
            report_to: None,
            logbook,
            cockpit: Cockpit::default(),
            cool_down: COOL_DOWN,
        };
        session.present();
        Ok(session)
    }

    /// Whether the player has taken the flag.
    fn is_home(&self) -> bool {
        self.heat.player().is_ok_and(|player| player.tally.finished)
    }

    fn pause(&mut self) {
        if !self.is_home() {
            self.cockpit.pause();
        }
    }

    /// Keeps the replay of the race in hand, unless it has been kept.
    fn close_race(&mut self) {
        if self.cockpit.phase != Phase::Finished && self.heat.film().latest().0 >= SHORTEST_REPLAY_S {
            self.cockpit.note(self.logbook.keep(&self.heat.replay()));
        }
    }

    /// Lines up a new race, on the track that this `turn` comes to. If that fails, the race in hand goes on.
    fn line_up(&mut self, mut options: Options, turn: usize) -> Result<()> {
        options.supplied.workshop = self.heat.env.supplied.workshop.clone();
        let (track, seed) = (&self.tracks[turn % self.tracks.len()], self.seed.wrapping_add(self.begun as u64));
        let heat = Heat::new(&self.logbook.name, &options.set("track", track), seed, self.logbook.laps())?;
        self.cockpit.notice = None;
        self.close_race();
        (self.heat, self.begun, self.cockpit.phase, self.cool_down) = (heat, turn + 1, Phase::Ready, COOL_DOWN);
        self.present();
        Ok(())
    }

    fn race_drivatar(&mut self) -> Result<()> {
        self.pause();
        let phase = std::mem::replace(&mut self.cockpit.phase, Phase::Fitting);
        self.publish();
        self.cockpit.phase = phase;
        let (drivatar, mut options) = (self.logbook.fit(&self.heat.venue().seats[0].entry.car)?, self.options.clone());
        let rival = options.name_drivatar(&drivatar)?;
        let options = options.set("opponents", [rival]).set("num_cars", 2).set("director", "none");
        self.line_up(options, self.begun - 1).map(|()| self.cockpit.count_down(COUNTDOWNS[0]))
    }

    fn present(&mut self) {
        self.show(json!({ "scene": self.heat.film().scene(), "channels": Film::channels() }).to_string());
    }
}

impl Game for Session {
    fn logbook(&self) -> &Logbook {
        &self.logbook
    }

    fn cockpit(&mut self) -> &mut Cockpit {
        &mut self.cockpit
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        match (order, self.cockpit.phase) {
            (Order::Drive(input), _) => self.cockpit.input = input,
            (Order::Start, Phase::Ready) => self.cockpit.count_down(COUNTDOWNS[0]),
            (Order::Start, Phase::Paused) => self.cockpit.count_down(COUNTDOWNS[1]),
            (Order::Pause, _) => self.pause(),
            (Order::Recover, Phase::Racing) if !self.is_home() => self.heat.recover()?,
            (Order::Again, _) => self.line_up(self.options.clone(), self.begun)?,
            (Order::Drivatar, _) => self.race_drivatar()?,
            _ => {}
        }
        Ok(())
    }

    fn tick(&mut self, is_attended: bool) -> Result<()> {
        match self.cockpit.phase {
            _ if !is_attended && !self.is_home() => return Ok(()),
            Phase::Countdown => self.cockpit.count(),
            Phase::Racing if self.cool_down == 0 => {
                // Short of the share at which the brake would drive backwards.
                (0..HURRY).try_for_each(|_| self.heat.tick(&Input { brake: 0.2, ..Input::default() }))?;
            }
            Phase::Racing => {
                self.heat.tick(&self.cockpit.input)?;
                self.cool_down -= u32::from(self.is_home());
            }
            _ => {}
        }
        if let Some(lap) = self.heat.take_lap(self.logbook.laps().len() + 1) {
            self.cockpit.note(lap.and_then(|lap| self.logbook.add(lap)));
            self.heat.haunt(self.logbook.laps());
        }
        if let Some(report) = self.heat.report.as_ref().filter(|_| self.cockpit.phase == Phase::Racing).cloned() {
            self.close_race();
            self.cockpit
                .note(self.report_to.iter().try_for_each(|path| files::write(path, report.to_html()?.as_bytes())));
            self.cockpit.finish(move || report.to_html());
            self.races_left = self.races_left.map(|left| left - 1);
        }
        Ok(())
    }

    fn frame(&self) -> String {
        let ((time, mut cars), events) = (self.heat.film().latest(), self.heat.film().events());
        cars.iter_mut().flatten().for_each(|value| *value = (*value * 1e4).round() / 1e4);
        let frame = json!({
            "phase": self.cockpit.phase,
            "countdown": self.cockpit.countdown_s(),
            "time": time,
            "cars": cars,
            "ghost": self.heat.ghost(),
            "radio": self.heat.film().radio().collect::<Vec<_>>(),
            "events": events[events.len().saturating_sub(EVENTS_SHOWN)..],
            "recorded": self.logbook.laps_in(&self.heat.venue().seats[0].entry.car).count(),
            "notice": self.cockpit.notice,
            "over": self.is_over(),
        });
        frame.to_string()
    }

    fn is_over(&self) -> bool {
        self.races_left == Some(0)
    }

    fn close(&mut self) -> Result<()> {
        self.close_race();
        self.logbook.flush()
    }
}
