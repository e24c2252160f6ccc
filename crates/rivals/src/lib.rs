//! Scripted drivers, and the directors that tune them.

mod director;
mod line;
mod waypoints;

pub use director::Script;
pub use line::{Habits, Intention, LineDriver, Persona};
pub use waypoints::WaypointDriver;
