//! Racing lines, against formulas, the car physics and published lines.

mod optimiser;
mod physics;
mod published;
mod speeds;
mod support;
