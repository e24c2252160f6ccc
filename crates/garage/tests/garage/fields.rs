use std::collections::HashMap;

use hairpin_garage::Rules;

use crate::support::*;

fn racer(host: &Host, called: &str, laps: u32) -> Player {
    let player = host.join(called);
    player.push("gt3", &file(laps)).unwrap();
    player
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}

#[test]
fn friends_come_first_and_then_active_players_with_enough_laps() {
    let host = Host::new(Rules::default());
    let me = racer(&host, "me", 9);
    let [friend, away, _, _] =
        [("friend", 1), ("away", 9), ("novice", 4), ("regular", 5)].map(|(called, laps)| racer(&host, called, laps));
    me.befriend_both_ways(&friend);
    me.befriend_both_ways(&host.join("friend-on-foot"));
    racer(&host, "admirer", 1).client.befriend(&me.name).unwrap();
    me.client.befriend(&racer(&host, "idol", 1).name).unwrap();
    let leave = "UPDATE players SET seen_at = unixepoch() - 31 * 86400 WHERE name IN ('friend', 'away')";
    rusqlite::Connection::open(host.database()).unwrap().execute(leave, []).unwrap();

    assert!((0..20).all(|_| me.field(1) == ["friend"]));
    assert_eq!(sorted(me.field(9)), ["friend", "regular"]);
    away.client.account().unwrap();
    assert_eq!(sorted(me.field(9)), ["away", "friend", "regular"]);
}

#[test]
fn a_player_brings_the_newest_version_of_their_last_drivatar_that_has_enough_laps() {
    let host = Host::new(Rules::default());
    let (me, ben) = (host.join("me"), racer(&host, "ben", 9));
    for (called, laps) in [("kart", 6), ("kart", 7), ("rally", 8), ("rally", 2)] {
        ben.push(called, &file(laps)).unwrap();
    }
    let field: Vec<_> = me.client.field(9).unwrap().iter().map(|version| version.reference().to_string()).collect();
    assert_eq!(field, ["ben/kart@2"]);
}

/// Pearson's test that fields of `size` come as so many `kinds` equally often. A fair draw fails once in 10⁹.
fn assert_uniform(me: &Player, size: usize, kinds: u32) {
    let (each, mut counts) = (100, HashMap::new());
    for _ in 0..each * kinds {
        *counts.entry(me.field(size)).or_insert(0.0) += 1.0;
    }
    let (expected, freedom) = (f64::from(each), f64::from(kinds - 1));
    let chi_square: f64 = counts.values().map(|count| (count - expected) * (count - expected) / expected).sum();
    // Laurent and Massart: P(χ² > k + 2√(kx) + 2x) ≤ exp(−x).
    let bound = freedom + 2.0 * (freedom * 21.0).sqrt() + 2.0 * 21.0;
    assert!(counts.len() == kinds as usize && chi_square < bound, "χ² = {chi_square}, from {counts:?}");
}

#[test]
fn every_choice_and_order_is_as_likely_as_any_other() {
    let host = Host::new(Rules { requests_per_minute: u32::MAX, ..Rules::default() });
    let (me, others) = (host.join("me"), ["a", "b", "c", "d"].map(|called| racer(&host, called, 9)));
    for called in ["kart", "rally"] {
        others[1].push(called, &file(9)).unwrap();
    }
    assert_uniform(&me, 2, 4 * 3);
    me.befriend_both_ways(&others[0]);
    assert_uniform(&me, 3, 3 * 6);
    others[1..3].iter().for_each(|other| me.befriend_both_ways(other));
    assert_uniform(&me, 2, 3 * 2);
}
