//! Drawing a field of rivals.

use hairpin_base::random::Stream;
use rand::seq::SliceRandom;
use rusqlite::Connection;

use super::all;
use super::drivatars::{VERSIONS, version};
use super::players::Player;
use crate::server::Answer;
use crate::{Rules, Version};

/// Up to `size` Drivatars, each of another player: friends' before anyone else's, and then in any order.
pub fn draw(store: &Connection, player: &Player, size: usize, rules: &Rules) -> Answer<Vec<Version>> {
    let candidates = |are_friends: bool, min_laps: u32, active_days: Option<u32>| -> Answer<Vec<Version>> {
        let query = format!(
            "{VERSIONS}
            WHERE player != ?1
              AND (player IN (SELECT other FROM friendships WHERE friendships.player = ?1)) = ?2
              AND number = (SELECT max(number) FROM versions WHERE drivatar = drivatars.id)
              AND laps >= ?3
              AND (?4 IS NULL OR seen_at >= unixepoch() - 86400 * ?4)
            ORDER BY player, turn DESC"
        );
        let mut versions = all(store, &query, (player.id, are_friends, min_laps, active_days), version)?;
        // One ticket each, however many Drivatars a player has.
        versions.dedup_by(|later, first| later.player == first.player);
        Ok(versions)
    };
    let (mut field, mut random) = (Vec::new(), Stream::new(getrandom::u64()?));
    for mut group in [candidates(true, 0, None)?, candidates(false, rules.min_laps, Some(rules.active_days))?] {
        group.shuffle(&mut random);
        field.extend(group);
    }
    field.truncate(size);
    field.shuffle(&mut random);
    Ok(field)
}
