//! Pictures of tracks, lines and cars, drawn without a display.

mod canvas;
mod chart;
mod frame;
mod map;
mod picture;
mod scenery;

pub use frame::{Sprite, frame};
pub use picture::{Trace, picture};
