//! Circuits and stages: smooth splines by arc length, read from files, designed or generated.
//!
//! Every source becomes a `Survey`, a list of points as given, and `shape` turns that into evenly spaced stations.

mod built_in;
mod generate;
mod layout;
mod limits;
mod locate;
mod plane;
mod points;
mod read;
mod saved;
mod segments;
mod series;
mod shape;
mod spline;
mod station;
mod survey;
mod track;

pub use points::{Points, TrackOptions};
#[doc(hidden)]
pub use read::globe::{Fix, flattened};
pub use segments::{Segment, SegmentKind};
#[doc(hidden)]
pub use series::{Series, median, weight_for};
pub use station::{Station, Surface, Verge};
pub use track::Track;
