//! What a person's drive has in any world: its phases, its countdown, and the loop that keeps it in real time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;

use hairpin_base::Result;
use hairpin_vehicle::TICKS_PER_SECOND;
use serde::Serialize;
use tokio::sync::watch;

use super::Logbook;
use super::clock::{Clock, FAREWELL};
use super::hands::Input;
use super::server::{Broadcast, Order};

/// A drive that is left after fewer seconds than this is not worth a replay.
pub const SHORTEST_REPLAY_S: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Ready,
    Countdown,
    Racing,
    Paused,
    Finished,
    Fitting,
}

/// What lies between a page and a world.
#[derive(Default)]
pub struct Cockpit {
    pub phase: Phase,
    /// Ticks left of a countdown.
    wait: u32,
    pub input: Input,
    /// What last went wrong, for the page to show.
    pub notice: Option<String>,
    pub broadcast: watch::Sender<Broadcast>,
}

/// A world with a person in it.
pub trait Game {
    fn logbook(&self) -> &Logbook;

    fn cockpit(&mut self) -> &mut Cockpit;

    /// An order that fails is shown to the person, and the game goes on.
    fn obey(&mut self, order: Order) -> Result<()>;

    /// One tick of real time, in which someone may be at the wheel.
    fn tick(&mut self, is_attended: bool) -> Result<()>;

    /// What the page is to show now, as JSON.
    fn frame(&self) -> String;

    /// Whether the last race has been finished.
    fn is_over(&self) -> bool;

    /// Saves whatever is still in hand.
    fn close(&mut self) -> Result<()>;

    /// Sends the latest frame, unless it is the same as the last.
    fn publish(&mut self) {
        let frame = self.frame().into();
        self.cockpit().broadcast.send_if_modified(|sent| std::mem::replace(&mut sent.frame, frame) != sent.frame);
    }

    /// Sends a new scene, with its first frame.
    fn show(&mut self, scene: String) {
        let frame = self.frame().into();
        self.cockpit().broadcast.send_modify(|sent| (sent.scene, sent.frame) = (scene.into(), frame));
    }

    /// Runs until `stopping` is set, or until it is over.
    fn run(&mut self, orders: &Receiver<Order>, stopping: &AtomicBool) -> Result<()> {
        let mut clock = Clock::start();
        while !stopping.load(Ordering::Relaxed) && !self.is_over() {
            for order in clock.wait(orders) {
                let done = self.obey(order);
                self.cockpit().note(done);
            }
            self.tick(clock.is_attended())?;
            self.publish();
        }
        if self.is_over() {
            std::thread::sleep(FAREWELL);
        }
        self.close()
    }
}

impl Cockpit {
    pub fn count_down(&mut self, ticks: u32) {
        (self.phase, self.wait, self.notice) = (Phase::Countdown, ticks, None);
    }

    /// One tick of the countdown, after whose last the race is on.
    pub fn count(&mut self) {
        self.wait -= 1;
        if self.wait == 0 {
            self.phase = Phase::Racing;
        }
    }

    /// The seconds that are left of a countdown, if there is one.
    pub fn countdown_s(&self) -> f64 {
        if self.phase == Phase::Countdown { f64::from(self.wait) / f64::from(TICKS_PER_SECOND) } else { 0.0 }
    }

    /// Stops a countdown or a race, and lets go of the controls.
    pub fn pause(&mut self) {
        if matches!(self.phase, Phase::Countdown | Phase::Racing) {
            (self.phase, self.input) = (Phase::Paused, Input::default());
        }
    }

    /// Ends the drive, and offers the `page` about it.
    pub fn finish(&mut self, page: impl Fn() -> Result<String> + Send + Sync + 'static) {
        self.broadcast.send_modify(|sent| sent.report = Some(Arc::new(page)));
        self.phase = Phase::Finished;
    }

    /// Shows the person any failure of something that the game can go on without.
    pub fn note(&mut self, done: Result<()>) {
        if let Err(error) = done {
            self.notice = Some(error.to_string());
        }
    }
}
