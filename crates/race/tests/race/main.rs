//! The racing world's rules, against geometry and arithmetic.

mod determinism;
mod laps;
mod practice;
mod sensors;
mod stewards;
mod support;
mod surroundings;
