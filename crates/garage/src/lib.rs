//! The garage, where players share Drivatars. docs/garage.md describes it.
//!
//! The `server` answers HTTP from a SQLite `store`, and the `client` is what a player's commands use. Between them go
//! `messages`, whose only text is a [`Name`] or a [`Token`], so neither side can hand the other anything but a word.

mod client;
mod file;
mod messages;
mod name;
mod server;
mod store;
mod token;

pub use client::{Address, Client, Folder, Key, Keyring, Pulled, Rival};
pub use messages::{Account, Joined, Pushed, Relation, Version};
pub use name::{Name, Reference};
pub use server::{Garage, Rules};
pub use store::schema;
pub use token::Token;

/// A SHA-256 digest in hexadecimal.
fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", <sha2::Sha256 as sha2::Digest>::digest(bytes))
}
