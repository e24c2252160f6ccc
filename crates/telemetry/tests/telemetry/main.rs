//! Reading, splitting, saving and recording laps.

mod cleaning;
mod folders;
mod formats;
mod forza;
mod lap_file;
mod reference;
mod support;
