//! Judging drivers: watching races, and what their results add up to.

mod comparison;
mod export;
mod film;
mod gaps;
mod ladder;
mod order;
mod page;
mod rating;
mod report;
mod rows;
mod scorer;
mod statistics;
mod summary;
mod text;
mod watch;

pub use comparison::Difference;
pub use export::{check_destination, check_writable, csv_of};
pub use film::{Billing, Diary, Film, short_name, thought, thoughts};
pub use gaps::{Gaps, GroupGap};
pub use ladder::{Duel, Ladder, Pairing, Rating, rank};
pub use report::{BandOff, Report, TrackSummary, report};
pub use rows::{CarResult, Incident, RaceResult};
pub use scorer::{Programme, Results, Scorer};
pub use statistics::wilson;
pub use summary::{Summary, Verdicts};
pub use text::{contrast, table};

/// The version of the JSON that reports and ladders are stored as.
const FORMAT_VERSION: u32 = 1;
