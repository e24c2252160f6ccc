//! The racing world: cars on a circuit, the rules that time and score them, and what their drivers observe.
//!
//! A time trial is a race with one car. A pack holds eight worlds, one to a lane, and each seat is a set of columns
//! across them, so every kernel, contacts included, works on the same seat of eight worlds at once.

mod actions;
mod actors;
mod arcade;
mod classification;
mod course;
mod crashes;
mod demonstration;
mod directing;
mod drills;
mod encounters;
mod endurance;
mod events;
mod guide;
mod lineup;
mod minds;
mod mirror;
mod observing;
mod pack;
mod pilots;
mod place;
mod race;
mod recovery;
mod report;
mod rewind;
mod rules;
mod saving;
mod scenario;
mod scoring;
mod sensors;
mod spectating;
mod staging;
mod stewards;
mod timing;
mod views;

pub use arcade::{Arcade, Items, Ramps, Wedge};
pub use course::Course;
pub use endurance::{Endurance, PitLane};
pub use events::{Event, EventKind};
pub use hairpin_env::{Ending, ExtraAction, OnCrash};
pub use lineup::Start;
pub use minds::vocabulary;
pub use mirror::{Bearings, Mirror, Reflection};
pub use race::{Race, Setup};
pub use report::{CarState, Info, Racer, Tally};
pub use rewind::Rewind;
pub use rules::{Grid, MAX_CARS, MAX_TRAFFIC, Penalties, Randomise, RewardTerms, Rules, StartKind};
pub use saving::{restore, snapshot};
pub use scenario::{Entry, Scenario, Seat, Venue};
pub use spectating::Sight;

/// A batch of races.
pub type Races = hairpin_env::Batch<Race>;
