//! Reinforcement learning in burn: PPO, and the run folder that keeps its checkpoints and TensorBoard events.

mod arena;
mod events;
mod folder;
mod network;
mod normaliser;
mod ppo;
mod product;
mod rollout;
mod run;
mod settings;

pub use arena::Arena;
pub use folder::RunFolder;
pub use ppo::Ppo;
pub use run::{Budget, Progress, Run};
pub use settings::{NetSettings, PpoSettings};
