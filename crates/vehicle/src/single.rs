//! What passes between a [`Slot`](crate::Slot) and a world that keeps its cars one by one, as the city and off road do.

use serde::{Deserialize, Serialize};

/// What a driver asks for, each from -1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    pub steer: f32,
    /// Throttle above 0, and brake below.
    pub pedal: f32,
    pub reverse: bool,
}

impl Controls {
    pub const BRAKE: Self = Self { steer: 0.0, pedal: -1.0, reverse: false };
}

/// What a world has done to a car that its body must follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    #[default]
    None,
    Pushed,
    Placed,
}
