//! What the worlds share. Every [`Kind`] is stepped alike; those on a map, the city and off road, differ only by a [`Plan`].

mod envs;
mod mapped;
mod outings;
mod plan;
mod sheet;

pub use envs::{Envs, InfoOf, Kind, Step};
pub use outings::{Film, Judged, Outings, Programme, Trip, finish};
pub use plan::{MAX_MAPS, Plan, Realm, Running, least_and_most, tidy};
pub(crate) use sheet::shown_as_sheet;
pub use sheet::{Sheet, Statistics};
