//! Recent experience, in a table for each scenario, and the n-step samples that are drawn from it.

use hairpin_base::random::Stream;
use hairpin_base::{Error, Result, ensure};
use hairpin_env::Outcome;

/// The most memory that the tables may take between them.
const MAX_BYTES: u64 = 16_000_000_000;

/// A ring of steps, each with a row for every environment. A scenario's table is its environments' columns.
///
/// An observation is kept once: the one that a step led to is in the same environment's next row. Resets come a step
/// late, so that holds for an episode's last step too.
pub struct Replay {
    /// Where each scenario's environments end.
    tables: Vec<usize>,
    /// The numbers in an observation, and in an action.
    widths: [usize; 2],
    depth: usize,
    /// Steps that have been added.
    steps: usize,
    /// Each row's observation, and then its action.
    values: Vec<f32>,
    outcomes: Vec<Outcome>,
}

/// Where a run of steps began, what it earned, and where it led.
pub struct Sample<'a> {
    pub observation: &'a [f32],
    pub action: &'a [f32],
    /// The discounted sum.
    pub reward: f32,
    pub later: &'a [f32],
    /// What the value of `later` counts for: nothing if the episode came to an end of its own.
    pub discount: f32,
}

impl Replay {
    /// Tables for so many environments in each of the `scenarios`, with at most `capacity` rows between them.
    pub fn new(scenarios: &[usize], widths: [usize; 2], capacity: usize) -> Result<Self> {
        let ends = scenarios.iter().scan(0, |end, envs| {
            *end += envs;
            Some(*end)
        });
        let depth = capacity / scenarios.iter().sum::<usize>();
        let mut replay =
            Self { tables: ends.collect(), widths, depth, steps: 0, values: Vec::new(), outcomes: Vec::new() };
        let (rows, gigabytes) = (depth * replay.envs(), replay.bytes() as f64 / 1e9);
        ensure!(replay.bytes() <= MAX_BYTES, "`qrsac.replay` needs {gigabytes:.1} GB; the limit is 16");
        let reserved =
            replay.values.try_reserve_exact(rows * replay.width()).and(replay.outcomes.try_reserve_exact(rows));
        reserved.map_err(|_| Error::failed(format!("`qrsac.replay` needs {gigabytes:.1} GB, which is not free")))?;
        Ok(replay)
    }

    /// Its size once full.
    pub fn bytes(&self) -> u64 {
        let row = self.width() * size_of::<f32>() + size_of::<Outcome>();
        ((self.depth * self.envs()) as u64).saturating_mul(row as u64)
    }

    /// Whether it holds `rows`, or all that it can, and enough for samples of `n_steps` from every table.
    pub fn is_ready(&self, rows: usize, n_steps: usize) -> bool {
        self.steps >= rows.div_ceil(self.envs()).clamp(n_steps + 4, self.depth)
    }

    /// The mean size of a reward.
    pub fn typical_reward(&self) -> f64 {
        self.outcomes.iter().map(|outcome| f64::from(outcome.reward.abs())).sum::<f64>() / self.outcomes.len() as f64
    }

    /// Adds a step of every environment, over the oldest once it is full.
    pub fn add(&mut self, observations: &[f32], actions: &[f32], outcomes: &[Outcome]) {
        let (first, width, [size, entries]) = (self.row(self.steps, 0), self.width(), self.widths);
        self.steps += 1;
        let rows = self.steps.min(self.depth) * self.envs();
        self.values.resize(rows * width, 0.0);
        self.outcomes.resize(rows, Outcome::default());
        self.outcomes[first..][..outcomes.len()].copy_from_slice(outcomes);
        let new = observations.chunks(size).zip(actions.chunks(entries));
        for (row, (observation, action)) in self.values[first * width..].chunks_mut(width).zip(new) {
            row[..size].copy_from_slice(observation);
            row[size..].copy_from_slice(action);
        }
    }

    /// Says that an environment's next step will not follow on from its last. Where that one led is not known, so it
    /// comes to stand for a reset, after a step that ran out of time.
    pub fn break_off(&mut self, env: usize) {
        if let Some(row) = self.steps.checked_sub(2).map(|step| self.row(step, env)) {
            self.outcomes[row].truncated = true;
        }
    }

    /// Draws sample `index` of a `batch`. Each table has the same run of indices in every batch.
    pub fn sample(&self, [index, batch]: [usize; 2], n_steps: usize, discount: f32, random: &mut Stream) -> Sample<'_> {
        let table = self.tables.partition_point(|&end| 2 * end * batch <= (2 * index + 1) * self.envs());
        let first = table.checked_sub(1).map_or(0, |before| self.tables[before]);
        let env = first + random.below(self.tables[table] - first);
        let oldest = self.steps.saturating_sub(self.depth) + 1;
        let is_over = |step| {
            let outcome = &self.outcomes[self.row(step, env)];
            outcome.terminated || outcome.truncated
        };
        // The step after an episode's last only resets, and so it never ends an episode itself.
        let mut draws = std::iter::repeat_with(|| oldest + random.below(self.steps - n_steps - oldest));
        let start = draws.find(|&step| !is_over(step - 1)).unwrap_or(oldest);

        let (mut end, mut reward, mut weight) = (start, 0.0, 1.0);
        while end < start + n_steps && (end == start || !is_over(end - 1)) {
            let outcome = &self.outcomes[self.row(end, env)];
            reward += weight * outcome.reward;
            weight *= if outcome.terminated { 0.0 } else { discount };
            end += 1;
        }
        let values = |step| self.values[self.row(step, env) * self.width()..][..self.width()].split_at(self.widths[0]);
        let (observation, action) = values(start);
        Sample { observation, action, reward, later: values(end).0, discount: weight }
    }

    fn envs(&self) -> usize {
        self.tables.last().copied().unwrap_or(0)
    }

    fn width(&self) -> usize {
        self.widths[0] + self.widths[1]
    }

    fn row(&self, step: usize, env: usize) -> usize {
        step % self.depth * self.envs() + env
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Environment `env` has episodes of `env + 1` steps, which the even ones end themselves. It observes its number,
    /// its episode and its step, and each step earns 1.
    fn filled(scenarios: &[usize], capacity: usize, steps: usize) -> Replay {
        let (mut replay, envs) = (Replay::new(scenarios, [3, 1], capacity).unwrap(), scenarios.iter().sum());
        for step in 0..steps {
            let seen = (0..envs).flat_map(|env| [env, step / (env + 2), step % (env + 2)].map(|part| part as f32));
            let outcomes = (0..envs).map(|env| {
                let (is_last, is_reset) = (step % (env + 2) == env, step % (env + 2) == env + 1);
                let reward = if is_reset { 1000.0 } else { 1.0 };
                Outcome::new(reward, is_last && env % 2 == 0, is_last && env % 2 == 1)
            });
            replay.add(&seen.collect::<Vec<_>>(), &vec![step as f32; envs], &outcomes.collect::<Vec<_>>());
        }
        replay
    }

    /// Pitfall 25.
    #[test]
    fn no_sample_crosses_a_reset_and_only_a_time_limit_looks_beyond_the_end() {
        for steps in [8, 40, 41, 333] {
            let (replay, mut random) = (filled(&[10], 400, steps), Stream::new(0));
            for _ in 0..5000 {
                let Sample { observation, action, reward, later, discount } =
                    replay.sample([0, 1], 4, 0.5, &mut random);
                let (env, step) = (observation[0], observation[2]);
                let taken = (env + 1.0 - step).min(4.0);
                assert!(taken >= 1.0 && action[0] + 40.0 >= steps as f32);
                assert_eq!(later, [env, observation[1], step + taken]);
                let left = libm::powf(0.5, taken);
                let is_terminal = step + taken == env + 1.0 && env % 2.0 == 0.0;
                assert_eq!((reward, discount), (2.0 - 2.0 * left, if is_terminal { 0.0 } else { left }));
            }
        }
    }

    #[test]
    fn no_sample_joins_the_steps_of_a_lost_worker_to_those_of_its_replacement() {
        let (mut replay, mut random) = (Replay::new(&[1], [2, 1], 100).unwrap(), Stream::new(0));
        for worker in 0..4_u8 {
            replay.break_off(0);
            (0..9_u8).for_each(|step| replay.add(&[worker.into(), step.into()], &[0.0], &[Outcome::default()]));
        }
        for _ in 0..1000 {
            let Sample { observation, later, .. } = replay.sample([0, 1], 3, 0.5, &mut random);
            assert_eq!(later, [observation[0], (observation[1] + 3.0).min(8.0)]);
            assert!(observation[1] < 8.0);
        }
    }

    #[test]
    fn each_table_has_its_share_of_every_batch_and_memory_stays_as_stated() {
        let (replay, mut random) = (filled(&[4, 1, 3], 805, 1000), Stream::new(0));
        for _ in 0..20 {
            let envs: Vec<_> =
                (0..64).map(|index| replay.sample([index, 64], 2, 0.9, &mut random).observation[0]).collect();
            let count = |table: std::ops::Range<f32>| envs.iter().filter(|env| table.contains(env)).count();
            assert_eq!([0.0..4.0, 4.0..5.0, 5.0..8.0].map(count), [32, 8, 24]);
        }
        let held = 4 * replay.values.capacity() + size_of::<Outcome>() * replay.outcomes.capacity();
        assert_eq!((replay.outcomes.len(), held as u64), (800, replay.bytes()));
    }
}
