//! A training run: its budget, its log and its checkpoints.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use hairpin_base::random::Stream;
use hairpin_base::tensors::{Format, Tensors};
use hairpin_base::{Context, Result, files};
use serde::{Deserialize, Serialize};

use crate::events::Events;
use crate::ppo::State;
use crate::{Arena, Ppo, RunFolder};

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
    ppo: State,
}

/// A learner at work in a folder.
pub struct Run {
    /// The learner.
    pub learner: Ppo,
    folder: RunFolder,
    seconds: f64,
}

impl Run {
    /// A run from nothing.
    pub fn new(learner: Ppo, folder: RunFolder) -> Self {
        Self { learner, folder, seconds: 0.0 }
    }

    /// Goes back to the folder's checkpoint.
    pub fn resume(&mut self) -> Result<()> {
        let path = self.folder.path().join(RunFolder::CHECKPOINT);
        let (header, tensors): (Header, _) =
            Tensors::decode(FORMAT, &files::read(&path, MAX_FILE_BYTES)?).within(path.display())?;
        self.seconds = header.seconds.max(0.0);
        self.learner.load(header.ppo, tensors).within(path.display())
    }

    /// How it stands against a budget.
    pub fn progress(&self, budget: Budget) -> Progress {
        let State { env_steps, updates, .. } = self.learner.state;
        let share = match budget {
            Budget::Seconds(seconds) => self.seconds / seconds,
            Budget::Steps(steps) => env_steps as f64 / steps as f64,
        };
        Progress { env_steps, updates, seconds: self.seconds, share: share.min(1.0), figures: Vec::new() }
    }

    /// Trains until the budget is spent or `watch` breaks off, and saves. After an error the last save stands.
    pub fn train(
        &mut self,
        arena: &mut dyn Arena,
        budget: Budget,
        seed: u64,
        watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Progress> {
        let mut progress = self.progress(budget);
        let random = |env_steps| Stream::new(seed).named("training").numbered(env_steps);
        arena.reset(random(progress.env_steps).named("envs").bits())?;
        let mut events = Events::create(self.folder.path(), progress.env_steps)?;
        self.save()?;
        let (started, seconds_before, mut saved) = (Instant::now(), self.seconds, Instant::now());
        while progress.share < 1.0 && watch(&progress).is_continue() {
            let mut figures = self.learner.iterate(arena, progress.share, &random(progress.env_steps))?;
            self.seconds = seconds_before + started.elapsed().as_secs_f64();
            let now = self.progress(budget);
            let speed = (now.env_steps - progress.env_steps) as f64 / (now.seconds - progress.seconds);
            figures.push(("speed/samples_per_s".into(), speed));
            events.log(now.env_steps, &figures)?;
            progress = Progress { figures, ..now };
            if saved.elapsed() >= SAVE_INTERVAL {
                self.save()?;
                saved = Instant::now();
            }
        }
        self.save().map(|()| progress)
    }

    fn save(&self) -> Result<()> {
        let header = Header { seconds: self.seconds, ppo: self.learner.state.clone() };
        files::write(
            &self.folder.path().join(RunFolder::CHECKPOINT),
            &self.learner.tensors().encode(FORMAT, &header)?,
        )?;
        self.learner.policy()?.save(self.folder.path().join(RunFolder::POLICY))
    }
}
