//! A training run: its budget, its log, its league, its best policy and its checkpoints.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use hairpin_base::random::Stream;
use hairpin_base::tensors::{Format, Tensors};
use hairpin_base::{Context, Result, ensure, files};
use hairpin_policy::{Parts, Policy};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::events::Events;
use crate::learner::figures;
use crate::remote::Feed;
use crate::selection::Champion;
use crate::{Arena, Courier, Figures, LeagueSettings, Learner, RunFolder, SelectionSettings};

const FORMAT: Format = Format { name: "checkpoint", version: 1 };
const MAX_FILE_BYTES: u64 = 8192 * files::MB;
const SAVE_INTERVAL: Duration = Duration::from_secs(15);

/// How long a run is, from its very start. The learning rate's schedule spans it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Budget {
    /// Seconds of training.
    Seconds(f64),
    /// Steps of the environments. Such a run is the same each time on one machine.
    Steps(u64),
}

/// How a run stands. The counts run from its very start, through every resume.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// Steps, over all environments.
    pub env_steps: u64,
    /// Gradient steps.
    pub updates: u64,
    /// Time spent training.
    pub seconds: f64,
    /// The memory that QR-SAC's replay tables grow to.
    pub replay_bytes: u64,
    /// The steps after which the best policy was tested, if any has been.
    pub chosen_at: Option<u64>,
    /// From 0 to 1 over the run's budget.
    #[serde(skip)]
    pub share: f64,
    /// The latest round's figures, named as in TensorBoard.
    #[serde(skip)]
    pub figures: Vec<(String, f64)>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    seconds: f64,
    algorithm: String,
    learner: Value,
    /// How many frozen policies there are.
    league: usize,
    chosen_at: Option<u64>,
}

/// A learner at work in a folder.
pub struct Run {
    learner: Box<dyn Learner>,
    folder: RunFolder,
    league: LeagueSettings,
    selection: SelectionSettings,
    seconds: f64,
    frozen: Vec<Policy>,
    champion: Option<Champion>,
}

impl Run {
    /// A run at its start.
    pub fn new(
        learner: Box<dyn Learner>,
        folder: RunFolder,
        league: &LeagueSettings,
        selection: &SelectionSettings,
    ) -> Self {
        let (league, selection) = (league.clone(), selection.clone());
        Self { learner, folder, league, selection, seconds: 0.0, frozen: Vec::new(), champion: None }
    }

    /// Goes back to the folder's checkpoint.
    pub fn resume(&mut self) -> Result<()> {
        let path = self.folder.path().join(RunFolder::CHECKPOINT);
        self.load(&files::read(&path, MAX_FILE_BYTES)?).within(path.display())
    }

    /// The best policy by test, or with no test yet the latest.
    pub fn policy(&self) -> Result<Policy> {
        self.champion.as_ref().map_or_else(|| self.learner.policy(), |champion| Ok(champion.policy.clone()))
    }

    /// How it stands against a budget.
    pub fn progress(&self, budget: Budget) -> Progress {
        let ([env_steps, updates], seconds) = (self.learner.counts(), self.seconds);
        let share = match budget {
            Budget::Seconds(limit) => seconds / limit,
            Budget::Steps(limit) => env_steps as f64 / limit as f64,
        };
        let (replay_bytes, chosen_at) =
            (self.learner.replay_bytes(), self.champion.as_ref().map(|best| best.env_steps));
        Progress { env_steps, updates, seconds, replay_bytes, chosen_at, share: share.min(1.0), figures: Vec::new() }
    }

    /// Trains until the budget is spent or `watch` breaks off, and saves. After an error the last save stands.
    /// With a `courier` its workers drive, and the arena only tests.
    pub fn train(
        &mut self,
        arena: &mut dyn Arena,
        courier: Option<&mut dyn Courier>,
        budget: Budget,
        seed: u64,
        watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Progress> {
        let (mut progress, mut feed) = (self.progress(budget), courier.map(|courier| Feed { courier, rounds: 0 }));
        let random = |env_steps| Stream::new(seed).named("training").numbered(env_steps);
        arena.set_league(&self.frozen)?;
        arena.reset(&random(progress.env_steps).named("envs"))?;
        let mut events = Events::create(self.folder.path(), progress.env_steps)?;
        self.save()?;
        let (started, seconds_before, mut saved) = (Instant::now(), self.seconds, Instant::now());
        while progress.share < 1.0 && watch(&progress).is_continue() {
            let random = random(progress.env_steps);
            let mut logged = match &mut feed {
                Some(feed) => self.digest(feed, arena, progress.share, &random)?,
                None => [self.learner.iterate(arena, progress.share, &random)?, arena.take_figures()].concat(),
            };
            self.seconds = seconds_before + started.elapsed().as_secs_f64();
            let now = self.progress(budget);
            logged.extend(speeds(&progress, &now));
            logged.extend(self.review(arena, &progress, &now, &random)?);
            events.log(now.env_steps, &logged)?;
            progress = Progress { figures: logged, ..self.progress(budget) };
            if saved.elapsed() >= SAVE_INTERVAL {
                self.save()?;
                saved = Instant::now();
            }
        }
        self.save().map(|()| progress)
    }

    /// Learns from the workers' next rollout. If it does not come the learner is still whole, and so is saved.
    fn digest(&mut self, feed: &mut Feed, arena: &dyn Arena, share: f64, random: &Stream) -> Result<Figures> {
        let (began, next) = (Instant::now(), feed.next(&*self.learner, arena, &self.frozen, random));
        let (experience, logged) = next.or_else(|error| self.save().and(Err(error)))?;
        let learnt = self.learner.digest(experience, arena, share, random)?;
        Ok([learnt, logged, figures([("workers/round_s", began.elapsed().as_secs_f64())])].concat())
    }

    /// Freezes the policy for the league, and tests it, if either has fallen due in a round.
    fn review(&mut self, arena: &mut dyn Arena, before: &Progress, now: &Progress, random: &Stream) -> Result<Figures> {
        let is_due = |every: u64| before.env_steps / every < now.env_steps / every;
        let mut logged = Figures::new();
        if self.league.frozen > 0.0 && is_due(self.league.every) {
            self.league.enrol(&mut self.frozen, self.learner.policy()?, random.named("league"));
            arena.set_league(&self.frozen)?;
            logged.push(("league/size".into(), self.frozen.len() as f64));
        }
        if self.selection.every > 0 && (is_due(self.selection.every) || now.share >= 1.0) {
            logged.extend(self.selection.challenge(
                &mut self.champion,
                self.learner.policy()?,
                now.env_steps,
                arena,
            )?);
        }
        Ok(logged)
    }

    fn save(&self) -> Result<()> {
        let mut tensors = Tensors::default();
        for (index, policy) in self.frozen.iter().enumerate() {
            Parts::of(policy).put(&format!("league.{index}."), &mut tensors);
        }
        self.champion.iter().for_each(|champion| Parts::of(&champion.policy).put("best.", &mut tensors));
        let header = Header {
            seconds: self.seconds,
            algorithm: self.learner.name().into(),
            learner: self.learner.save(&mut tensors),
            league: self.frozen.len(),
            chosen_at: self.champion.as_ref().map(|champion| champion.env_steps),
        };
        if !tensors.0.values().flat_map(|tensor| &tensor.values).all(|value| value.is_finite()) {
            return Err(crate::learner::diverged(self.learner.name()));
        }
        let folder = self.folder.path();
        files::write(&folder.join(RunFolder::CHECKPOINT), &tensors.encode(FORMAT, &header)?)?;
        if self.selection.every > 0 {
            self.learner.policy()?.save(folder.join(RunFolder::LATEST))?;
        }
        self.policy()?.save(folder.join(RunFolder::POLICY))
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let (header, mut tensors): (Header, _) = Tensors::decode(FORMAT, bytes)?;
        let (stored, wanted) = (&header.algorithm, self.learner.name());
        ensure!(stored == wanted, "its `algorithm` is {stored}; for {wanted}, begin a new run with `start_from`");
        self.learner.load(header.learner, &mut tensors)?;
        let interface = self.learner.policy()?.interface().clone();
        let mut take = |prefix: &str| Parts::take(prefix, interface.clone(), &mut tensors)?.assemble();
        self.frozen = (0..header.league).map(|index| take(&format!("league.{index}."))).collect::<Result<_>>()?;
        if let Some(env_steps) = header.chosen_at.filter(|_| self.selection.every > 0) {
            self.champion = Some(Champion { policy: take("best.")?, env_steps, cost: None });
        }
        self.seconds = header.seconds.max(0.0);
        Ok(())
    }
}

fn speeds(before: &Progress, now: &Progress) -> Figures {
    let rate = |more: u64| more as f64 / (now.seconds - before.seconds);
    let [samples, updates] = [now.env_steps - before.env_steps, now.updates - before.updates].map(rate);
    figures([("speed/samples_per_s", samples), ("speed/updates_per_s", updates)])
}
