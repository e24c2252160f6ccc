//! The entries that an action may have.

use hairpin_base::{Result, ensure, settings};
use serde::{Deserialize, Serialize};

/// The entries that every action begins with.
const FIRST: [&str; 2] = ["steer", "pedal"];

/// An entry of an action beyond steer and pedal. Each is on above 0. Every world takes them all, and ignores those that
/// it has no use for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtraAction {
    /// The throttle drives backwards.
    Reverse,
    /// Uses the item in hand.
    Item,
    /// Tries a trick, in the air after a ramp.
    Trick,
    /// Turns into the pit lane, if it is on as the car passes the entry.
    Pit,
    /// As it comes on in a city, control moves to one of the six nearest cars: the higher, the further.
    Shift,
}

impl ExtraAction {
    /// The extras among the names of all of an action's entries.
    pub fn among(names: &[String]) -> Result<Vec<Self>> {
        ensure!(names.iter().take(2).eq(FIRST), "the actions {names:?} are not a car's");
        settings::from_value(names[2..].into())
    }

    /// The names of all the entries of an action with these extras.
    pub fn names(extras: &[Self]) -> Result<Vec<String>> {
        let mut names = FIRST.map(String::from).to_vec();
        for extra in extras {
            let name = format!("{extra:?}").to_lowercase();
            ensure!(!names.contains(&name), "`extra_actions` names `{name}` twice");
            names.push(name);
        }
        Ok(names)
    }

    /// Its entry in an action with these extras, or 0 if it is not one of them.
    #[inline]
    pub fn value(self, action: &[f32], extras: &[Self]) -> f32 {
        extras.iter().position(|&extra| extra == self).map_or(0.0, |index| action[FIRST.len() + index])
    }
}
