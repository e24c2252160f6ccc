//! Pictures of tracks, lines and cars, drawn without a display.

mod canvas;
mod chart;
mod frame;
mod gaps;
mod map;
mod picture;
mod portrait;
mod scenery;

pub use frame::{Sprite, frame};
pub use gaps::{GapCurve, gap_chart};
pub use picture::{Trace, picture};
pub use portrait::{Likeness, portrait};
