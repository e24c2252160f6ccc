//! Car physics: a rigid body on four tyres, eight cars at a time.
//!
//! This crate knows no track. Each [`tick`] takes the [`Ground`] under the cars and their [`Controls`], and moves
//! their [`Body`]. Wheels are always in the order front left, front right, rear left, rear right.

mod body;
mod car;
mod chassis;
pub mod contact;
mod drivetrain;
mod rig;
mod simple;
pub mod single;
mod slot;
mod step;
mod tyre;
mod wheels;

pub use body::{Body, Controls, Ground, Tuning, check_size};
pub use car::{Car, Drive};
pub use chassis::Chassis;
pub use rig::Rig;
pub use slot::{Moving, Slot};
pub use step::tick;
pub use tyre::Tyre;

/// Physics steps in a second.
pub const TICKS_PER_SECOND: u32 = 60;
/// Seconds in a physics step.
pub const TICK: f32 = 1.0 / TICKS_PER_SECOND as f32;
/// In m/s².
pub const GRAVITY: f32 = 9.81;
/// In kg/m³.
pub const AIR_DENSITY: f32 = 1.2;
