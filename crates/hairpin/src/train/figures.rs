//! A count of what happens in training, for the log.

use hairpin_env::Outcome;
use hairpin_learn::Figures;
use hairpin_race::{Ending, Info, RewardTerms};

/// Sums over some steps.
#[derive(Default)]
pub struct Totals {
    steps: f64,
    reward: f64,
    terms: [f64; RewardTerms::NAMES.len()],
    episodes: f64,
    episode_reward: f64,
    mishaps: f64,
    contacts: f64,
    faults: f64,
    laps: f64,
    lap_s: f64,
    pub restarts: f64,
}

/// What the count must remember of an episode.
#[derive(Clone, Copy, Default)]
pub struct Running {
    /// Unknown before its first step, since it may start part of the way through.
    laps: Option<u32>,
    reward: f64,
    is_touching: bool,
}

impl Totals {
    pub fn add(&mut self, outcome: &Outcome, info: &Info, running: &mut Running) {
        self.steps += 1.0;
        self.reward += f64::from(outcome.reward);
        self.terms.iter_mut().zip(info.reward_terms.values()).for_each(|(sum, term)| *sum += f64::from(term));
        self.contacts += f64::from(!std::mem::replace(&mut running.is_touching, info.car_contact) && info.car_contact);
        self.faults -= f64::from(info.reward_terms.unsporting);
        if running.laps.replace(info.laps).is_some_and(|before| before < info.laps) {
            self.laps += 1.0;
            self.lap_s += f64::from(info.last_lap_s);
        }
        running.reward += f64::from(outcome.reward);
        if outcome.terminated || outcome.truncated {
            self.episodes += 1.0;
            self.episode_reward += std::mem::take(running).reward;
            self.mishaps += f64::from(outcome.terminated && info.end_reason != Some(Ending::Finished));
        }
    }

    /// The figures of some named scenarios together, and each one's reward. A mean of nothing, such as the lap time
    /// before any lap, is left out.
    pub fn figures(scenarios: &[(&str, Self)], step_s: f64) -> Figures {
        let sum = |part: &dyn Fn(&Self) -> f64| scenarios.iter().map(|(_, totals)| part(totals)).sum::<f64>();
        let steps = sum(&|all| all.steps);
        let minutes = steps * step_s / 60.0;
        let overall = [
            ("drive/speed", sum(&|all| all.terms[0]) / (steps * step_s)),
            ("drive/mishaps_per_minute", sum(&|all| all.mishaps) / minutes),
            ("drive/contacts_per_minute", sum(&|all| all.contacts) / minutes),
            ("drive/at_fault_contacts_per_minute", sum(&|all| all.faults) / minutes),
            ("drive/restarts_per_minute", sum(&|all| all.restarts) / minutes),
            ("drive/lap_s", sum(&|all| all.lap_s) / sum(&|all| all.laps)),
            ("episode/reward", sum(&|all| all.episode_reward) / sum(&|all| all.episodes)),
        ];
        let terms = RewardTerms::NAMES.iter().enumerate();
        let terms = terms.map(|(index, name)| (format!("reward/{name}"), sum(&|all| all.terms[index]) / steps));
        let named = scenarios.iter().filter(|(name, _)| !name.is_empty());
        let rewards = named.map(|(name, totals)| (format!("scenario/{name}"), totals.reward / totals.steps));
        let all = overall.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(terms).chain(rewards);
        all.filter(|(_, value)| value.is_finite()).collect()
    }
}
