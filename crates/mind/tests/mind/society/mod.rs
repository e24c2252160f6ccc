//! Facts, packages, factions and whole minds, in a village of guards and hunters.

mod actions;
mod factions;
mod facts;
mod files;
mod limits;
mod messages;
mod packages;
mod snapshots;
mod village;
