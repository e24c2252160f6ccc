//! Tests of `hairpin-track`.

mod cleaning;
mod formats;
mod geometry;
mod reference;
mod refusals;
mod shipped;
mod support;
