//! Reinforcement learning in burn: PPO and QR-SAC, and the run that keeps their league, their best policy, their
//! checkpoints and their TensorBoard events.

mod actor;
mod arena;
mod events;
mod explorer;
mod folder;
mod layers;
mod league;
mod learner;
mod network;
mod normaliser;
mod ppo;
mod processor;
mod product;
mod qrsac;
mod remote;
mod run;
mod selection;
mod settings;

pub use actor::Origin;
pub use arena::{Arena, Marks};
pub use folder::RunFolder;
pub use league::LeagueSettings;
pub use learner::{Figures, Learner, Plan};
pub use ppo::{Ppo, PpoSettings};
pub use processor::Processor;
pub use qrsac::{QrSac, QrSacSettings};
pub use remote::{Courier, Experience, Worker};
pub use run::{Budget, Progress, Run};
pub use selection::SelectionSettings;
pub use settings::NetSettings;
