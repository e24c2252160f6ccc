//! Drivatars, and their versions.

use hairpin_base::files::MB;
use rusqlite::{Connection, OptionalExtension, Row};

use super::players::Player;
use super::{all, count};
use crate::server::{Answer, Refusal};
use crate::{Name, Pushed, Reference, Rules, Version};

const MOST_DRIVATARS: u64 = 20;

/// The start of a query whose rows [`version`] reads.
pub(super) const VERSIONS: &str = "
    SELECT players.name, drivatars.name, number, laps, length(file), sha256, pushed_at
    FROM players JOIN drivatars ON player = players.id JOIN versions ON drivatar = drivatars.id";

/// A file that has been found to be a Drivatar.
pub struct Upload {
    pub file: Vec<u8>,
    pub sha256: String,
    pub laps: u32,
}

pub(super) fn version(row: &Row) -> rusqlite::Result<Version> {
    let (player, name, version, laps, bytes, sha256, pushed_at) = row.try_into()?;
    Ok(Version { player, name, version, laps, bytes, sha256, pushed_at })
}

/// A player's versions: the Drivatar that was pushed last comes first, and so does the newest version of each.
pub fn list(store: &Connection, player: &Player) -> Answer<Vec<Version>> {
    all(store, &format!("{VERSIONS} WHERE player = ? ORDER BY turn DESC, number DESC"), [player.id], version)
}

/// One version of a Drivatar, or else all of them, newest first. There is at least one.
fn select(store: &Connection, player: &Player, name: &Name, number: Option<u32>) -> Answer<Vec<Version>> {
    let query = format!(
        "{VERSIONS} WHERE player = ? AND drivatars.name = ? AND number = ifnull(?, number) ORDER BY number DESC"
    );
    let versions = all(store, &query, (player.id, name, number), version)?;
    if versions.is_empty() {
        let wanted = Reference { player: player.name.clone(), name: Some(name.clone()), version: number };
        return Err(Refusal::not_found(format!("there is no Drivatar `{wanted}`")));
    }
    Ok(versions)
}

pub fn bytes_used(store: &Connection, player: &Player) -> Answer<u64> {
    let query = "SELECT ifnull(sum(length(file)), 0) FROM drivatars JOIN versions ON drivatar = id WHERE player = ?";
    count(store, query, [player.id])
}

/// Adds a version, unless the newest is the same. No older one ever makes way for it.
pub fn push(store: &Connection, player: &Player, name: &Name, upload: &Upload, rules: &Rules) -> Answer<Pushed> {
    let take_turn = "
        INSERT INTO drivatars (player, name, turn)
        VALUES (?1, ?2, (SELECT ifnull(max(turn), 0) + 1 FROM drivatars WHERE player = ?1))
        ON CONFLICT DO UPDATE SET turn = excluded.turn
        RETURNING id";
    let id: i64 = store.query_one(take_turn, (player.id, name), |row| row.get(0))?;
    if count(store, "SELECT count(*) FROM drivatars WHERE player = ?", [player.id])? > MOST_DRIVATARS {
        return Err(Refusal::forbidden(format!("you can have {MOST_DRIVATARS} Drivatars; delete one")));
    }
    let newest = || {
        let query = format!("{VERSIONS} WHERE drivatar = ? ORDER BY number DESC LIMIT 1");
        store.query_one(&query, [id], version)
    };
    if let Some(version) = newest().optional()?.filter(|version| version.sha256 == upload.sha256) {
        return Ok(Pushed { version, is_new: false });
    }
    if bytes_used(store, player)? + upload.file.len() as u64 > rules.max_bytes {
        let most = rules.max_bytes / MB;
        return Err(Refusal::forbidden(format!("your Drivatars would take over {most} MB; delete some old versions")));
    }
    store.execute("UPDATE drivatars SET last_number = last_number + 1 WHERE id = ?", [id])?;
    let insert = "
        INSERT INTO versions (drivatar, number, laps, sha256, file)
        SELECT id, last_number, ?, ?, ? FROM drivatars WHERE id = ?";
    store.execute(insert, (upload.laps, &upload.sha256, &upload.file, id))?;
    Ok(Pushed { version: newest()?, is_new: true })
}

/// The file of one version, or else of the newest, as it was pushed.
pub fn file(store: &Connection, player: &Player, name: &Name, number: Option<u32>) -> Answer<Vec<u8>> {
    let number = select(store, player, name, number)?[0].version;
    let query =
        "SELECT file FROM drivatars JOIN versions ON drivatar = id WHERE player = ? AND name = ? AND number = ?";
    Ok(store.query_one(query, (player.id, name, number), |row| row.get(0))?)
}

/// Deletes one version, or else all of them, and gives those that went. A Drivatar goes with its last version.
pub fn delete(store: &Connection, player: &Player, name: &Name, number: Option<u32>) -> Answer<Vec<Version>> {
    let deleted = select(store, player, name, number)?;
    let versions = "
        DELETE FROM versions
        WHERE drivatar = (SELECT id FROM drivatars WHERE player = ? AND name = ?) AND number = ifnull(?, number)";
    store.execute(versions, (player.id, name, number))?;
    let emptied = "DELETE FROM drivatars WHERE player = ? AND NOT EXISTS (SELECT 1 FROM versions WHERE drivatar = id)";
    store.execute(emptied, [player.id])?;
    Ok(deleted)
}
