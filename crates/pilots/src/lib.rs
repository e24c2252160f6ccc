//! Hairpin's drivers, in cars whose physics is another game's.
//!
//! Each frame, a `trail` follows each car's `motion` along the track, and the `field` copies it into a mirror of the
//! race, where the drivers decide. A scripted driver's own steering leans on a model of our tyres, so only its route and
//! speed are taken. `target` turns those into a point to make for, and the `steering` and the `pedals` follow that by
//! feedback. They are not exact, so the driver plans with a `reserve`.

mod field;
mod hands;
mod motion;
mod pedals;
mod plane;
mod reserve;
mod signal;
mod steering;
mod target;
mod trail;

pub use field::Field;
pub use motion::{Controls, Motion};
pub use reserve::with_reserve;
