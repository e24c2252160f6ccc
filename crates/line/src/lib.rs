//! Racing lines and their speed profiles.
//!
//! [`RacingLine`] is all that most callers need. [`parts`] has what it is made from, for drivers that plan their own
//! way round.

mod balance;
mod band;
mod corridor;
mod limits;
mod line;
mod optimiser;
mod path;
mod profile;

pub use line::{BrakingPoint, RacingLine, reference_margin};

/// The stages of a racing line: a [`Corridor`](parts::Corridor) holds a [`Path`](parts::Path), and a car's
/// [`Limits`](parts::Limits) give any path its [`Profile`](parts::Profile).
pub mod parts {
    pub use crate::balance::{Balance, Demand, Stance};
    pub use crate::corridor::Corridor;
    pub use crate::limits::Limits;
    pub use crate::optimiser::Effort;
    pub use crate::path::{Path, Place};
    pub use crate::profile::Profile;
}
