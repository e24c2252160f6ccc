//! Friendship, which takes the consent of both. Asking and accepting are the same act.

use rusqlite::Connection;

use super::players::Player;
use super::{all, count};
use crate::server::{Answer, Refusal};
use crate::{Name, Relation};

/// Friends and unanswered requests together. Only a player's own consent counts, so nobody else can use it up.
const MOST_CONSENTS: u64 = 100;

pub fn consent(store: &Connection, player: &Player, other: Player) -> Answer<Relation> {
    if player.id == other.id {
        return Err(Refusal::bad("you cannot be your own friend"));
    }
    let pair = [player.id, other.id];
    if count(store, "SELECT count(*) FROM consents WHERE player = ? AND other != ?", pair)? >= MOST_CONSENTS {
        return Err(Refusal::forbidden(format!("you can have {MOST_CONSENTS} friends and requests; unfriend someone")));
    }
    store.execute("INSERT OR IGNORE INTO consents VALUES (?, ?)", pair)?;
    let is_friend = count(store, "SELECT count(*) FROM friendships WHERE player = ? AND other = ?", pair)? > 0;
    Ok(Relation { player: other.name, is_friend })
}

/// Ends a friendship, or declines or withdraws a request. Both must consent afresh.
pub fn part(store: &Connection, player: &Player, other: Player) -> Answer<Relation> {
    let both = "DELETE FROM consents WHERE (player = ?1 AND other = ?2) OR (player = ?2 AND other = ?1)";
    store.execute(both, [player.id, other.id])?;
    Ok(Relation { player: other.name, is_friend: false })
}

/// A player's friends, those whom they have asked, and those who have asked them.
pub fn lists(store: &Connection, player: &Player) -> Answer<[Vec<Name>; 3]> {
    let query = "
        SELECT name FROM players
        WHERE (id IN (SELECT other FROM consents WHERE player = ?1)) = ?2
          AND (id IN (SELECT player FROM consents WHERE other = ?1)) = ?3
        ORDER BY name";
    let list = |ours: bool, theirs: bool| all(store, query, (player.id, ours, theirs), |row| row.get(0));
    Ok([list(true, true)?, list(true, false)?, list(false, true)?])
}
