//! Off road: the courier's environments, judging a driver in them, and skirmishes between hunters.

mod env;
mod evaluate;
mod film;
mod plan;
mod report;
mod settings;
mod shot;
mod skirmish;
mod surveyor;

pub use env::{CourierEnv, CourierStart};
pub use evaluate::{courier_evaluation, evaluate_courier};
pub(crate) use film::OffroadFilm;
pub use report::{CourierEpisode, CourierReport};
pub(crate) use settings::CourierSettings;
pub use skirmish::{Match, SkirmishReport, skirmish, skirmishing};
