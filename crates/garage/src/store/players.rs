//! Accounts.

use axum::http::StatusCode;
use rusqlite::{Connection, OptionalExtension};

use super::count;
use crate::server::{Answer, Refusal};
use crate::{Joined, Name, Rules, Token};

pub struct Player {
    pub id: i64,
    pub name: Name,
}

pub fn join(store: &Connection, name: Name, rules: &Rules) -> Answer<Joined> {
    if count(store, "SELECT count(*) FROM players WHERE name = ?", [&name])? > 0 {
        return Err(Refusal::new(StatusCode::CONFLICT, format!("the name `{name}` is taken")));
    }
    if count(store, "SELECT count(*) FROM players", [])? >= rules.max_players.into() {
        return Err(Refusal::forbidden("this garage is full; its host can raise --max-players"));
    }
    let token = Token::random()?;
    store.execute("INSERT INTO players (name, token_sha256) VALUES (?, ?)", (&name, token.hash()))?;
    Ok(Joined { name, token })
}

/// Finds whose token this is.
pub fn authenticate(store: &Connection, token: &Token) -> Answer<Player> {
    let query = "SELECT id, name FROM players WHERE token_sha256 = ?";
    let player = store.query_one(query, [token.hash()], |row| Ok(Player { id: row.get(0)?, name: row.get(1)? }));
    let unknown = "this garage does not know that token: it was replaced, or its account is gone";
    player.optional()?.ok_or_else(|| Refusal::new(StatusCode::UNAUTHORIZED, unknown))
}

/// Notes that a player is active: once an hour, so that reading seldom waits for the disk.
pub fn mark_seen(store: &Connection, id: i64) -> Answer<()> {
    store.execute("UPDATE players SET seen_at = unixepoch() WHERE id = ? AND seen_at < unixepoch() - 3600", [id])?;
    Ok(())
}

pub fn find(store: &Connection, name: &Name) -> Answer<Player> {
    let id = store.query_one("SELECT id FROM players WHERE name = ?", [name], |row| row.get(0)).optional()?;
    let id = id.ok_or_else(|| Refusal::not_found(format!("nobody in this garage is called `{name}`")))?;
    Ok(Player { id, name: name.clone() })
}

pub fn replace_token(store: &Connection, player: Player) -> Answer<Joined> {
    let token = Token::random()?;
    store.execute("UPDATE players SET token_sha256 = ? WHERE id = ?", (token.hash(), player.id))?;
    Ok(Joined { name: player.name, token })
}

/// Deletes an account, with its Drivatars and its friendships.
pub fn leave(store: &Connection, player: &Player) -> Answer<()> {
    store.execute("DELETE FROM players WHERE id = ?", [player.id])?;
    Ok(())
}
