//! The JSON of the `/v1` routes. Keys may be added to these, but none may go or change its meaning.

use serde::{Deserialize, Serialize};

use crate::{Name, Reference, Token};

#[derive(Serialize, Deserialize)]
pub struct Joining {
    pub name: Name,
}

/// An account with its new token, which the garage cannot give again.
#[derive(Debug, Serialize, Deserialize)]
pub struct Joined {
    pub name: Name,
    pub token: Token,
}

/// What a player knows of themselves. The lists are in alphabetical order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Account {
    pub name: Name,
    pub friends: Vec<Name>,
    /// Those whom the player has asked to be friends, and who have not answered.
    pub asked: Vec<Name>,
    /// Those who wait for the player's answer.
    pub asked_by: Vec<Name>,
    /// What all the player's versions take, and what they may.
    pub bytes: u64,
    pub max_bytes: u64,
}

/// How the caller now stands with another player.
#[derive(Debug, Serialize, Deserialize)]
pub struct Relation {
    pub player: Name,
    pub is_friend: bool,
}

/// One version of one Drivatar.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub player: Name,
    pub name: Name,
    pub version: u32,
    pub laps: u32,
    pub bytes: u32,
    pub sha256: String,
    /// Seconds since 1970.
    pub pushed_at: i64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Pushed {
    #[serde(flatten)]
    pub version: Version,
    /// False if the newest version already had these bytes.
    pub is_new: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub drivatars: Vec<Version>,
}

#[derive(Serialize, Deserialize)]
pub struct Complaint {
    pub error: String,
}

impl Version {
    pub fn reference(&self) -> Reference {
        Reference { player: self.player.clone(), name: Some(self.name.clone()), version: Some(self.version) }
    }
}
