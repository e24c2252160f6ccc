//! Limits on how often someone may do something.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Answer, Refusal};

/// Allows each key so many turns at once, which come back evenly over a period: the generic cell rate algorithm.
pub struct Rate<K> {
    what: &'static str,
    period: Duration,
    turn: Duration,
    /// When each key will have all its turns back.
    rested_at: Mutex<HashMap<K, Instant>>,
}

impl<K: Eq + Hash> Rate<K> {
    pub fn new(what: &'static str, turns: u32, period: Duration) -> Self {
        Self { what, period, turn: period / turns.max(1), rested_at: Mutex::default() }
    }

    /// Takes a turn, or says how long it is until the next. Being refused costs nothing.
    pub fn take(&self, key: K) -> Answer<()> {
        let mut rested_at = self.rested_at.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        if rested_at.len() == rested_at.capacity() {
            rested_at.retain(|_, rested| *rested > now);
        }
        let rested = rested_at.get(&key).map_or(now, |&rested| rested.max(now)) + self.turn;
        let wait = (rested - now).saturating_sub(self.period);
        if !wait.is_zero() {
            return Err(Refusal::too_many(self.what, wait.as_secs_f64().ceil() as u64));
        }
        rested_at.insert(key, rested);
        Ok(())
    }
}
