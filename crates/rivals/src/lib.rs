//! Scripted drivers, and the directors that tune them.

mod catch_up;
mod driver;

pub use catch_up::CatchUp;
pub use driver::LineDriver;
