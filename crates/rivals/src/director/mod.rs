//! Directors. There is one kind, and `catch-up`, `roles`, `pure` and `arcade` are four files for it.
//!
//! Each rival has a point that is tied to the player, and the band pulls it towards that point. Groups say where the
//! points are, and how they move over the race. Items and ramps are laid out on the track.

mod band;
mod layout;
mod script;
mod timetable;

pub use script::Script;
