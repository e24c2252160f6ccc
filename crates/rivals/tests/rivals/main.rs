//! Scripted drivers and directors, in the racing world.

mod catch_up;
mod pace;
mod starts;
mod support;
mod traffic;
