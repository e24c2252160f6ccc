//! A person at the wheel. The race runs here, on a thread of its own, and a page only shows it and sends the controls.

mod clock;
mod cockpit;
mod ghost;
mod hands;
mod heat;
mod logbook;
mod server;
mod session;
mod tour;
mod worlds;

pub use logbook::Logbook;
pub use server::serve;
pub use session::Session;
pub use tour::Tour;
pub use worlds::Toured;
