//! One mission after another, in a city or off road, in real time, for as long as someone is at the wheel.

use hairpin_base::{Result, ensure};
use hairpin_env::Autoreset;
use hairpin_vehicle::{TICK, TICKS_PER_SECOND};
use ndarray::ArrayView2;
use serde::Serialize;
use serde_json::json;

use super::cockpit::{Cockpit, Game, Phase, SHORTEST_REPLAY_S};
use super::hands::Hands;
use super::heat::DAY_S;
use super::server::{EVENTS_SHOWN, Order};
use super::{Logbook, Toured};
use crate::film::Moment;
use crate::worlds::{Envs, Film};
use crate::{Options, Replay};

/// Ticks of countdown to a start, and to going on after a pause.
const COUNTDOWN: u32 = 3 * TICKS_PER_SECOND / 2;

pub struct Tour<S: Toured> {
    env: Envs<S>,
    film: S::Film,
    /// The hands, and the id of the car that they are used to.
    hands: Option<(u32, Hands)>,
    seed: u64,
    /// How many missions have begun, how many have ended, and how many are to, if there is a limit.
    begun: usize,
    pub ended: usize,
    pub limit: Option<usize>,
    pub logbook: Logbook,
    cockpit: Cockpit,
}

#[derive(Serialize)]
struct Frame<'a> {
    phase: Phase,
    countdown: f64,
    notice: &'a Option<String>,
    over: bool,
    #[serde(flatten)]
    moment: Moment<'a>,
}

impl<S: Toured> Tour<S> {
    /// Sets up the first mission. No mishap ends one, and only a chase has a time limit, unless the options say so.
    pub fn new(mut options: Options, logbook: Logbook) -> Result<Self> {
        for key in ["step_s", "extra_actions", "autoreset_mode", "agents"] {
            ensure!(!options.values.contains_key(key), "`{key}` cannot be set for a person's drive");
        }
        let seed = options.take("seed")?.unwrap_or(0);
        let limit = (!S::given(&options)?.is_timed()).then_some(("max_episode_s", json!(DAY_S)));
        for (key, value) in [("end_on", json!([])), ("threads", json!(1))].into_iter().chain(limit) {
            options.values.entry(key).or_insert(value);
        }
        let options = options.set("step_s", TICK).set("extra_actions", ["reverse"]);
        let options = options.set("autoreset_mode", Autoreset::Disabled);
        let mut env = Envs::open(1, S::given(&options)?, options.supplied, None)?;
        let mut tour = Self {
            film: begin(&mut env, &logbook.name, seed, 0)?,
            env,
            hands: None,
            seed,
            begun: 1,
            ended: 0,
            limit: None,
            logbook,
            cockpit: Cockpit::default(),
        };
        tour.present();
        Ok(tour)
    }

    fn finish(&mut self) {
        self.cockpit.notice = self.keep_replay().err().map(|error| error.to_string());
        let replay = self.replay();
        self.cockpit.finish(move || replay.to_html());
        self.ended += 1;
    }

    fn replay(&self) -> Replay {
        Box::new(self.film.clone()).develop()
    }

    /// Keeps the replay of the mission in hand, unless it has been kept.
    fn keep_replay(&mut self) -> Result<()> {
        let is_due = self.cockpit.phase != Phase::Finished && S::reel(&self.film).time >= SHORTEST_REPLAY_S;
        if is_due { self.logbook.keep(&self.replay()) } else { Ok(()) }
    }

    fn present(&mut self) {
        // Written out directly, the map's 32-bit numbers have only the digits that they need.
        let (scene, [cars, movers]) =
            (serde_json::to_string(&S::scene(&self.film)), S::reel(&self.film).channels().map(|it| json!(it)));
        let scene = format!(r#"{{"scene":{},"channels":{cars},"mover_channels":{movers}}}"#, scene.unwrap_or_default());
        self.show(scene);
    }
}

/// Begins the mission with this `number`. Missions take the maps in turn.
fn begin<S: Toured>(env: &mut Envs<S>, name: &str, seed: u64, number: usize) -> Result<S::Film> {
    env.restart(&[Some(S::start(seed.wrapping_add(number as u64), number % env.settings.places().len()))])?;
    S::roll(env, name)
}

impl<S: Toured> Game for Tour<S> {
    fn logbook(&self) -> &Logbook {
        &self.logbook
    }

    fn cockpit(&mut self) -> &mut Cockpit {
        &mut self.cockpit
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        match (order, self.cockpit.phase) {
            (Order::Drive(input), _) => self.cockpit.input = input,
            (Order::Start, Phase::Ready | Phase::Paused) => self.cockpit.count_down(COUNTDOWN),
            (Order::Pause, _) => self.cockpit.pause(),
            (Order::Recover, Phase::Racing) if S::recover(&mut self.env)? => self.hands = None,
            (Order::Shift { car }, Phase::Racing) => {
                S::shift(&mut self.env, car)?;
                self.cockpit.notice = None;
            }
            (Order::Again, _) => {
                let kept = self.keep_replay();
                self.film = begin(&mut self.env, &self.logbook.name, self.seed, self.begun)?;
                (self.begun, self.hands, self.cockpit.phase, self.cockpit.notice) =
                    (self.begun + 1, None, Phase::Ready, None);
                self.present();
                kept?;
            }
            _ => {}
        }
        Ok(())
    }

    fn tick(&mut self, is_attended: bool) -> Result<()> {
        match self.cockpit.phase {
            _ if !is_attended => {}
            Phase::Countdown => self.cockpit.count(),
            Phase::Racing => {
                let (id, car, feel) = S::wheel(&self.env)?;
                self.hands.take_if(|(known, _)| *known != id);
                let (_, hands) = self.hands.get_or_insert_with(|| (id, Hands::new(car)));
                let [steer, pedal, reverse, ..] = hands.act(&self.cockpit.input, &feel);
                let info = &self.env.step(ArrayView2::from(&[[steer, pedal, reverse]]))?.infos[0];
                let is_over = S::ending(info).is_some();
                self.film.follow(&self.env.batch);
                if is_over {
                    self.finish();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn frame(&self) -> String {
        let (Cockpit { phase, notice, .. }, moment) = (&self.cockpit, S::reel(&self.film).latest(EVENTS_SHOWN));
        let frame =
            Frame { phase: *phase, countdown: self.cockpit.countdown_s(), notice, over: self.is_over(), moment };
        serde_json::to_string(&frame).unwrap_or_default()
    }

    fn is_over(&self) -> bool {
        self.limit == Some(self.ended)
    }

    fn close(&mut self) -> Result<()> {
        self.keep_replay()
    }
}
