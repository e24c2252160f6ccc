//! The city: its environments, and judging a driver in them.

mod env;
mod evaluate;
mod film;
mod plan;
mod report;
mod settings;
mod shot;
mod surveyor;

pub use env::{CityEnv, CityStart};
pub use evaluate::{city_evaluation, evaluate_city};
pub(crate) use film::{CityFilm, TrafficFilm};
pub use report::{CityEpisode, CityReport};
pub(crate) use settings::CitySettings;
pub(crate) use surveyor::KnownCities;
