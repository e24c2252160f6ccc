//! How a driver treats other cars, from its laps among them.

use hairpin_rivals::Habits;
use hairpin_telemetry::Conduct;
use serde::Serialize;

/// What a plain `line` driver shows: its gap in seconds, and the share of its time close behind that it attacks. They are the prior.
const USUAL_GAP: f64 = 0.3;
const USUAL_PASSING: f64 = 0.1;
/// The share that is measured for a driver who never tries to pass, and for one who always does.
const KEENNESS: [f64; 2] = [0.03, 0.07];
/// The gap that is measured for a driver who adds nothing to what is safe.
const SAFE_GAP: f64 = 0.15;
/// The seconds of evidence that the prior is worth, for the gap and the chances, and for contact.
const PRIOR_S: [f64; 2] = [10.0, 60.0];
/// At-fault contacts in a minute of company that racing alone explains, and that full aggression gives.
const CONTACTS: [f64; 2] = [0.05, 0.7];
/// The share of its weight that earlier conduct keeps with each new lap among other cars.
const KEPT: f64 = 0.97;

/// How a driver treats other cars.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Traits {
    /// The usual gap to a car that it is following, in seconds. It is a harmonic mean, so the close moments count most.
    pub following_s: f64,
    /// The share of its time within a second behind a rival that it spends drawing alongside.
    pub passing: f64,
    /// At-fault contacts for each minute with a rival within a second.
    pub contacts_per_minute: f64,
    /// The seconds with a rival that near which these rest on. With none, they are a plain scripted driver's.
    pub evidence_s: f64,
}

impl Traits {
    pub(crate) fn of(conduct: &Conduct) -> Self {
        Self {
            following_s: (conduct.following_s + PRIOR_S[0]) / (conduct.closeness + PRIOR_S[0] / USUAL_GAP),
            passing: (conduct.attempts_s + PRIOR_S[0] * USUAL_PASSING) / (conduct.chances_s + PRIOR_S[0]),
            contacts_per_minute: 60.0 * conduct.faults / (conduct.company_s + PRIOR_S[1]),
            evidence_s: conduct.company_s,
        }
    }

    /// The habits that show these traits, with its aggression aimed only at the seats in `friends`.
    #[doc(hidden)]
    pub fn habits(&self, friends: u32) -> Habits {
        // One who attacks is seldom in a car's tracks at close quarters, so its gap says little of how close it will go.
        let passing = ((self.passing - KEENNESS[0]) / (KEENNESS[1] - KEENNESS[0])).clamp(0.0, 1.0);
        let following = ((self.following_s - SAFE_GAP) * (1.0 - passing * passing)).clamp(0.0, 2.0);
        Habits { following: following as f32, passing: passing as f32, targets: Some(friends) }
    }

    /// From 0 to 1.
    #[doc(hidden)]
    pub fn aggression(&self) -> f32 {
        ((self.contacts_per_minute - CONTACTS[0]) / (CONTACTS[1] - CONTACTS[0])).clamp(0.0, 1.0) as f32
    }
}

/// The conduct so far, with one more lap's.
pub fn combined(old: &Conduct, new: &Conduct) -> Conduct {
    let sum = |part: fn(&Conduct) -> f64| KEPT * part(old) + part(new);
    Conduct {
        company_s: sum(|lap| lap.company_s),
        following_s: sum(|lap| lap.following_s),
        closeness: sum(|lap| lap.closeness),
        chances_s: sum(|lap| lap.chances_s),
        attempts_s: sum(|lap| lap.attempts_s),
        faults: sum(|lap| lap.faults),
    }
}

pub fn is_sound(conduct: &Conduct) -> bool {
    let Conduct { company_s, following_s, closeness, chances_s, attempts_s, faults } = *conduct;
    let are_sums = [company_s, following_s, chances_s, attempts_s, faults].iter().all(|sum| (0.0..1e9).contains(sum));
    are_sums && (0.0..=100.0 * following_s).contains(&closeness)
}
