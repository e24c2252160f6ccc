//! Judging a driver: a row for each race, and a summary of them.

mod report;
mod scorer;

pub use report::{RaceResult, Report, Summary, TrackSummary};
pub use scorer::Scorer;
