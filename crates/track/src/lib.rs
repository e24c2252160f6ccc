//! Circuits and stages: smooth splines by arc length, read from files, designed or generated.

mod station;

pub use station::{Station, Surface, Verge};
