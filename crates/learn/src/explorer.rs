//! Driving with noise, to find out what other actions lead to.

use hairpin_base::random::Stream;
use hairpin_base::threads::Threads;
use hairpin_policy::Scaling;

use crate::actor::{Actor, log_density, scaled};
use crate::network::{matrix, values};

const SHARD_ROWS: usize = 128;

/// Each environment's noise, in units of the actor's spread.
#[derive(Default)]
pub struct Explorer(Vec<f32>);

impl Explorer {
    /// Moves the noise of so many `envs` on by a step. `persistence` is its correlation with what it was.
    pub fn wander(&mut self, actor: &Actor, envs: usize, persistence: f32, mut random: Stream) {
        let fresh = values(actor.draws(envs, &mut random) * (1.0 - persistence * persistence).sqrt());
        self.0.resize(fresh.len(), 0.0);
        self.0.iter_mut().zip(fresh).for_each(|(noise, fresh)| *noise = persistence * *noise + fresh);
    }

    /// Each environment's action, not yet clipped, and its log density.
    pub fn act(&self, actor: &Actor, scaling: &Scaling, observations: &[f32], threads: &Threads) -> [Vec<f32>; 2] {
        let (size, entries, rows) = (actor.inputs(), actor.actions(), actor.network.processor.shard_rows(SHARD_ROWS));
        let shards: Vec<_> = observations.chunks(rows * size).zip(self.0.chunks(rows * entries)).collect();
        let parts = threads.map(&shards, |(rows, noise)| {
            let (means, log_noise) = actor.split(actor.network.forward(&scaled(scaling, rows.chunks(size))));
            let draws = matrix(noise.to_vec(), entries);
            [means + log_noise.clone().exp() * draws.clone(), log_density(draws, log_noise)].map(values)
        });
        [0, 1].map(|which| parts.iter().flat_map(|part| &part[which]).copied().collect())
    }
}
