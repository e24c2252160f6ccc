//! Circuits and stages: smooth splines by arc length, read from files, designed or generated.

mod locate;
mod plane;
mod points;
mod segments;
mod shape;
mod spline;
mod station;
mod track;

pub use points::{Points, TrackOptions};
pub use segments::{Segment, SegmentKind};
pub use station::{Station, Surface, Verge};
pub use track::Track;
