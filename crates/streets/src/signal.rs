//! Traffic lights, which run to a fixed plan.

use serde::{Deserialize, Serialize};

use crate::model::{Entry, Road, RoadId, Streets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Light {
    Green,
    Amber,
    Red,
}

/// A junction's plan. Between one phase's amber and the next one's green, every light is red.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    pub cycle_s: f32,
    pub phases: Vec<Phase>,
}

/// One turn of green and amber.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phase {
    /// When in the cycle it turns green.
    pub start_s: f32,
    pub green_s: f32,
    pub amber_s: f32,
}

impl Phase {
    /// Its light in a plan with this cycle, and the seconds until that changes.
    #[inline]
    pub fn light(self, cycle_s: f32, time_s: f32) -> (Light, f32) {
        let Self { start_s, green_s, amber_s } = self;
        let since = time_s - start_s;
        let since = since - (since / cycle_s) as i32 as f32 * cycle_s;
        let since = if since < 0.0 { since + cycle_s } else { since };
        match since {
            _ if since < green_s => (Light::Green, green_s - since),
            _ if since < green_s + amber_s => (Light::Amber, green_s + amber_s - since),
            _ => (Light::Red, (cycle_s - since).max(0.0)),
        }
    }
}

impl Streets {
    /// The light at a road's end, if it has one, and the seconds until it changes.
    #[inline]
    pub fn light(&self, road: RoadId, time_s: f32) -> Option<(Light, f32)> {
        self.phase(&self[road]).map(|(cycle_s, phase)| phase.light(cycle_s, time_s))
    }

    /// The cycle of the light at a road's end, if it has one, and the road's turn in it.
    #[inline]
    pub(crate) fn phase(&self, road: &Road) -> Option<(f32, Phase)> {
        let Entry::Signal { phase } = road.entry else { return None };
        let Signal { cycle_s, phases } = self[road.to].signal.as_ref()?;
        Some((*cycle_s, phases[usize::from(phase)]))
    }
}
