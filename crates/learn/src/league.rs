//! The earlier policies that a learner races against.

use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_policy::Policy;
use serde::{Deserialize, Serialize};

/// Who takes the rivals' seats. Each seat is drawn again for every minute of driving.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LeagueSettings {
    /// The drivers to draw from. With none, a scenario keeps its `opponents`.
    pub drivers: Vec<String>,
    /// The share of the seats that go to frozen policies instead, from 0 to 1.
    pub frozen: f64,
    /// Environment steps from one policy being frozen to the next.
    pub every: u64,
    /// How many are kept.
    pub size: usize,
}

impl LeagueSettings {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        check_range("league.frozen", self.frozen, 0.0..=1.0)?;
        check_range("league.every", self.every, 1..=i64::MAX as u64)?;
        check_range("league.size", self.size, 1..=32)
    }

    /// Adds a policy. It takes the place of a random one once there are enough, so that a few old styles last.
    pub(crate) fn enrol(&self, league: &mut Vec<Policy>, policy: Policy, mut random: Stream) {
        while league.len() >= self.size {
            league.remove(random.below(league.len()));
        }
        league.push(policy);
    }
}
