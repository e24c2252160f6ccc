//! The episode loop: seeds, steps and automatic resets, over a batch of worlds.

use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::simd::LANES;
use hairpin_base::threads::Threads;
use hairpin_base::{Context, Result, ensure, invalid};
use serde::{Deserialize, Serialize};

use crate::{Outcome, World};

/// The most environments in a batch.
pub const MAX_ENVS: usize = 1 << 20;
/// Cars that a thread takes at a time: enough work to be worth waking it for.
const CARS_PER_SHARD: usize = 128;

/// When an episode that has ended starts again. These are Gymnasium's three modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Autoreset {
    /// On the next step, whose action is ignored and whose reward is 0.
    #[default]
    #[serde(alias = "NextStep")]
    NextStep,
    /// At once: the step returns the new episode's first observation, and the old one's last beside it.
    #[serde(alias = "SameStep")]
    SameStep,
    /// Only when the caller resets it. Until then it drives on.
    #[serde(alias = "Disabled")]
    Disabled,
}

/// Which episode a world is in. The seed and the number fix everything random in it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Episode {
    pub seed: u64,
    pub number: u64,
    pub ended: bool,
}

/// How to reset one world.
#[derive(Default)]
pub struct Reset<Start> {
    /// A new seed, or `None` for the next episode of the old one.
    pub seed: Option<u64>,
    /// How the episode begins.
    pub start: Start,
}

/// Where a step writes, with a row for each agent, world by world.
pub struct Outputs<'a, Info> {
    /// What each agent now sees.
    pub observations: &'a mut [f32],
    /// How each one's step turned out.
    pub outcomes: &'a mut [Outcome],
    /// Each one's report.
    pub infos: &'a mut [Info],
}

/// A pack as it was when some of its episodes ended, before a same-step reset.
struct Ended<W: World> {
    pack: W::Pack,
    observations: Vec<f32>,
    infos: Vec<W::Info>,
}

/// Many worlds of one kind, stepped together. A single environment is a batch of one.
pub struct Batch<W: World> {
    /// The rules.
    pub world: W,
    /// Eight worlds each, but for the last.
    pub packs: Vec<W::Pack>,
    pub(crate) episodes: Vec<Episode>,
    pub(crate) started: bool,
    ended: Vec<Option<Box<Ended<W>>>>,
    /// Whether each world's latest step ended an episode and reset it.
    pub(crate) restarted: Vec<bool>,
    autoreset: Autoreset,
    threads: Threads,
}

impl Episode {
    fn after(self, seed: Option<u64>) -> Self {
        seed.map_or(Self { number: self.number.wrapping_add(1), ended: false, ..self }, |seed| Self {
            seed,
            ..Self::default()
        })
    }

    fn random(self) -> Stream {
        Stream::new(self.seed).numbered(self.number)
    }
}

impl<W: World> Batch<W> {
    /// `count` worlds, to be reset before they are stepped.
    pub fn new(world: W, count: usize, autoreset: Autoreset, threads: Threads) -> Result<Self> {
        check_range("num_envs", count, 1..=MAX_ENVS)?;
        let packs: Vec<_> = (0..count).step_by(LANES).map(|first| world.pack(LANES.min(count - first))).collect();
        let episodes = (0..count as u64).map(|seed| Episode { seed, ..Episode::default() }).collect();
        let ended = packs.iter().map(|_| None).collect();
        Ok(Self { world, packs, episodes, started: false, ended, restarted: vec![false; count], autoreset, threads })
    }

    /// How many worlds there are.
    pub fn count(&self) -> usize {
        self.episodes.len()
    }

    /// How many agents there are in all.
    pub fn rows(&self) -> usize {
        self.count() * self.world.agents()
    }

    /// When ended episodes start again.
    pub fn autoreset(&self) -> Autoreset {
        self.autoreset
    }

    /// The threads that it works on.
    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    /// Refuses to go on before the first reset.
    pub fn check_started(&self) -> Result<()> {
        ensure!(self.started, "the environment has not been reset yet; call reset() first");
        Ok(())
    }

    /// Resets each world that has an entry. If any is refused, none is reset.
    pub fn reset(&mut self, resets: &[Option<Reset<W::Start>>]) -> Result<()> {
        ensure!(resets.len() == self.count(), "expected {} resets, not {}", self.count(), resets.len());
        ensure!(self.started || resets.iter().all(Option::is_some), "the first reset must reset every environment");
        let chosen = || resets.iter().enumerate().filter_map(|(index, reset)| Some((index, reset.as_ref()?)));
        for (index, reset) in chosen() {
            let random = self.episodes[index].after(reset.seed).random();
            self.world.check_start(&random, &reset.start).within(format_args!("env {index}"))?;
        }
        chosen().for_each(|(index, reset)| self.begin(index, reset));
        Ok(())
    }

    /// Resets every world as the rules have it, giving world `i` the seed `seed + i` if there is one.
    pub fn reset_all(&mut self, seed: Option<u64>) {
        for index in 0..self.count() {
            self.begin(
                index,
                &Reset { seed: seed.map(|seed| seed.wrapping_add(index as u64)), start: Default::default() },
            );
        }
    }

    fn begin(&mut self, index: usize, reset: &Reset<W::Start>) {
        let episode = self.episodes[index].after(reset.seed);
        self.world.reset(&mut self.packs[index / LANES], index % LANES, &episode.random(), &reset.start);
        (self.episodes[index], self.restarted[index], self.started) = (episode, false, true);
    }

    /// Overrules whether a world's episode has ended, and so whether its next step resets it.
    pub fn set_ended(&mut self, index: usize, ended: bool) {
        self.episodes[index].ended = ended;
    }

    /// Writes every agent's observation and report, as they stand.
    pub fn observe(&self, observations: &mut [f32], infos: &mut [W::Info]) {
        let per_pack = LANES * self.world.agents();
        let rows = observations.chunks_mut(per_pack * self.world.interface().observation_size());
        for ((pack, rows), infos) in self.packs.iter().zip(rows).zip(infos.chunks_mut(per_pack)) {
            self.world.observe(pack, rows);
            self.world.report(pack, infos);
        }
    }

    /// Steps every world, given a row of actions for each agent. Bad actions change nothing.
    pub fn step(&mut self, actions: &[f32], outputs: Outputs<W::Info>) -> Result<()> {
        self.check_started()?;
        self.check_actions(actions)?;
        let Self { world, packs, threads, .. } = self;
        let (interface, ticks, agents) = (world.interface(), world.ticks_between_consults(), world.agents());
        let (inputs, size) = (agents * interface.actions.len(), agents * interface.observation_size());
        let packs_per_shard = (CARS_PER_SHARD / (LANES * world.weight())).max(1);
        let worlds = packs_per_shard * LANES;
        let advance = |pack: &mut W::Pack, actions: &[f32], leg: u32| {
            if leg == 0 {
                world.begin_step(pack, actions);
            }
            world.advance(pack, ticks);
        };

        let last_leg = interface.step_ticks / ticks - 1;
        for leg in 0..last_leg {
            world.consult(packs, threads)?;
            let work = packs.iter_mut().zip(actions.chunks(LANES * inputs));
            threads.for_each(work, |(pack, actions)| advance(pack, actions, leg));
        }
        world.consult(packs, threads)?;

        // The last leg and all that follows it share one pass, while each pack is in the cache.
        let state = packs.chunks_mut(packs_per_shard).zip(self.ended.chunks_mut(packs_per_shard));
        let episodes = self.episodes.chunks_mut(worlds).zip(self.restarted.chunks_mut(worlds));
        let rows = actions.chunks(worlds * inputs).zip(outputs.observations.chunks_mut(worlds * size));
        let results = outputs.outcomes.chunks_mut(worlds * agents).zip(outputs.infos.chunks_mut(worlds * agents));
        threads.for_each(state.zip(episodes).zip(rows.zip(results)), |shard| {
            let (((packs, ended), (episodes, restarted)), ((actions, observations), (outcomes, infos))) = shard;
            for (index, (pack, ended)) in packs.iter_mut().zip(ended).enumerate() {
                let (first, end) = (index * LANES, episodes.len().min((index + 1) * LANES));
                advance(pack, &actions[first * inputs..end * inputs], last_leg);
                let outputs = Outputs {
                    observations: &mut observations[first * size..end * size],
                    outcomes: &mut outcomes[first * agents..end * agents],
                    infos: &mut infos[first * agents..end * agents],
                };
                let (episodes, restarted) = (&mut episodes[first..end], &mut restarted[first..end]);
                settle(world, self.autoreset, Lot { pack, ended, episodes, restarted }, outputs);
            }
        });
        Ok(())
    }

    /// The pack that holds a world as its latest step left it, before any same-step reset.
    pub fn final_pack(&self, index: usize) -> &W::Pack {
        self.ending(index).map_or(&self.packs[index / LANES], |ended| &ended.pack)
    }

    /// An agent's last observation and report in the episode that its world's latest step ended, in same-step mode.
    pub fn final_step(&self, row: usize) -> Option<(&[f32], W::Info)> {
        let agents = self.world.agents();
        let Ended { observations, infos, .. } = self.ending(row / agents)?;
        let (row, size) = (row % (LANES * agents), observations.len() / infos.len());
        Some((&observations[row * size..][..size], infos[row]))
    }

    fn ending(&self, index: usize) -> Option<&Ended<W>> {
        self.restarted[index].then(|| self.ended[index / LANES].as_deref()).flatten()
    }

    fn check_actions(&self, actions: &[f32]) -> Result<()> {
        let names = &self.world.interface().actions;
        let expected = self.rows() * names.len();
        ensure!(actions.len() == expected, "expected {expected} action values, not {}", actions.len());
        // The first pass has no early exit, so it vectorises.
        if actions.iter().fold(true, |finite, action| finite & action.is_finite()) {
            return Ok(());
        }
        let index = actions.iter().take_while(|action| action.is_finite()).count();
        let (row, agents) = (index / names.len(), self.world.agents());
        let agent = if agents > 1 { format!(", agent {}", row % agents) } else { String::new() };
        Err(invalid!("env {}{agent}: action `{}` is {}", row / agents, names[index % names.len()], actions[index]))
    }
}

/// One pack, with the episode loop's records of its worlds.
struct Lot<'a, W: World> {
    pack: &'a mut W::Pack,
    ended: &'a mut Option<Box<Ended<W>>>,
    episodes: &'a mut [Episode],
    restarted: &'a mut [bool],
}

/// Scores a pack's step, resets the worlds that are due, and reports.
fn settle<W: World>(world: &W, autoreset: Autoreset, lot: Lot<W>, outputs: Outputs<W::Info>) {
    let Lot { pack, ended, episodes, restarted } = lot;
    let is_over = world.end_step(pack, outputs.outcomes);
    if autoreset == Autoreset::SameStep && is_over[..episodes.len()].contains(&true) {
        let ended = ended.get_or_insert_with(|| {
            let (observations, infos) = (outputs.observations.to_vec(), outputs.infos.to_vec());
            Box::new(Ended { pack: pack.clone(), observations, infos })
        });
        ended.pack.clone_from(pack);
        world.observe(pack, &mut ended.observations);
        world.report(pack, &mut ended.infos);
    }
    for (lane, episode) in episodes.iter_mut().enumerate() {
        let waiting = autoreset == Autoreset::NextStep && episode.ended;
        if waiting {
            outputs.outcomes[lane * world.agents()..][..world.agents()].fill(Outcome::default());
        }
        episode.ended = is_over[lane] && !waiting;
        restarted[lane] = autoreset == Autoreset::SameStep && episode.ended;
        if waiting || restarted[lane] {
            *episode = episode.after(None);
            world.reset(pack, lane, &episode.random(), &W::Start::default());
        }
    }
    world.observe(pack, outputs.observations);
    world.report(pack, outputs.infos);
}
