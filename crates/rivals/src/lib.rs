//! Scripted drivers, and the directors that tune them.
//!
//! A driver is made of parts that each do one job. A `Plan` says where to be and how fast, and `Routes` mix a driver's
//! own plan with two passing lanes. `traffic` says which lane to take and how hard it is safe to go, `recovery` takes
//! over when the car is stuck, and the `Controller` steers and presses the pedals.

mod catch_up;
mod control;
mod driver;
mod lane;
mod memory;
mod neighbour;
mod plan;
mod recovery;
mod routes;
mod tracking;
mod traffic;

pub use catch_up::CatchUp;
pub use driver::LineDriver;
