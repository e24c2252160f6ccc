use std::fs;
use std::net::TcpListener;
use std::path::Path;

use hairpin_drivatar::Drivatar;
use hairpin_garage::{Folder, Rules};
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::support::*;

#[test]
fn a_pulled_drivatar_is_its_players_and_claims_only_a_friendship_that_both_agreed() {
    let host = Host::new(Rules::default());
    let (ada, ben) = (host.join("ada"), host.join("ben"));
    ben.push("gt3", &file_with(json!({ "name": "cleo", "friends": ["ada", "dev"] }))).unwrap();
    let assert_friends = |friends: &[&str]| {
        let expected = Drivatar::from_bytes(&file_with(json!({ "name": "ben", "friends": friends }))).unwrap();
        let pulled = ada.pull("ben").unwrap();
        assert!(pulled.file == expected.to_bytes().unwrap() && pulled.is_friend != friends.is_empty());
    };
    ben.client.befriend(&ada.name).unwrap();
    assert_friends(&[]);
    ada.client.befriend(&ben.name).unwrap();
    assert_friends(&["ada"]);
    ben.client.unfriend(&ada.name).unwrap();
    assert_friends(&[]);
}

fn drivatars_in(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut stems: Vec<_> = names.filter_map(|name| name.strip_suffix(".drivatar").map(String::from)).collect();
    stems.sort();
    stems
}

#[test]
fn a_field_takes_the_place_of_the_last_one_and_of_nothing_else() {
    let (host, folder) = (Host::new(Rules::default()), TempDir::new().unwrap());
    let players = ["a", "b", "c", "d", "e"].map(|called| host.join(called));
    players.iter().for_each(|player| drop(player.push("gt3", &file(5)).unwrap()));
    let put = |names: &[&str], is_field, force| {
        let rivals: Vec<_> = names.iter().map(|it| (it.parse().unwrap(), players[0].pull(it).unwrap())).collect();
        Folder::open(folder.path()).put(&rivals, is_field, force)
    };
    put(&["a"], false, false).unwrap();
    put(&["a", "b", "c", "d"], true, false).unwrap();
    let changed = folder.path().join("c.drivatar");
    fs::write(&changed, "a day's work").unwrap();
    players[3].push("gt3", &file(6)).unwrap();
    put(&["d"], true, false).unwrap();
    assert_eq!(drivatars_in(folder.path()), ["a", "c", "d"]);
    assert_eq!(Drivatar::load(folder.path().join("d.drivatar")).unwrap().laps(), 6);

    assert_refused(put(&["e", "c"], true, false), "c.drivatar would be lost");
    assert_eq!(drivatars_in(folder.path()), ["a", "c", "d"]);
    assert_eq!(fs::read(&changed).unwrap(), b"a day's work");
    put(&["e", "c"], true, true).unwrap();
    assert_eq!(Drivatar::load(changed).unwrap().name(), "c");
}

#[test]
fn a_folders_record_cannot_reach_outside_it() {
    let folder = TempDir::new().unwrap();
    let (rivals, outside) = (folder.path().join("rivals"), folder.path().join("empty"));
    let record = json!({ "../empty": { "sha256": format!("{:x}", Sha256::digest([])), "is_in_field": true } });
    hairpin_base::files::write(&rivals.join(".pulled.json"), record.to_string().as_bytes()).unwrap();
    fs::write(&outside, "").unwrap();
    Folder::open(&rivals).put(&[], true, false).unwrap();
    assert!(outside.exists());
}

#[test]
fn a_garage_cannot_name_a_path_or_pass_off_another_file() {
    let host = Host::new(Rules::default());
    let ada = host.join("ada");
    let (mut version, me) = (ada.push("gt3", &file(5)).unwrap().version, ada.client.account().unwrap());
    let mut hostile = json!(version);
    hostile["player"] = "../../.profile".into();
    assert_refused(
        impostor("200 OK", "", json!({ "drivatars": [hostile] }).to_string()).field(1),
        "a name in a garage",
    );
    assert_refused(impostor("200 OK", "", file(6)).pull(version.clone(), &me), "damaged");
    version.sha256 = format!("{:x}", Sha256::digest("a script"));
    assert_refused(impostor("200 OK", "", "a script").pull(version, &me), "not a Hairpin drivatar");
}

#[test]
fn a_garages_words_cannot_work_the_terminal() {
    let words = "\x1b[2J\u{9b}\u{202e}\r\n".repeat(1000);
    let answers = [
        ("400 Bad", json!({ "error": words }).to_string()),
        ("403 Forbidden", words.clone()),
        ("200 OK", json!({ "friends": words }).to_string()),
    ];
    for (status, body) in answers {
        let message = impostor(status, "", body).account().unwrap_err().to_string();
        assert!(message.len() < 400 && message.bytes().all(|byte| (32..127).contains(&byte)), "{message:?}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    let location = format!("Location: http://{}/v1/me\r\n", elsewhere.local_addr().unwrap());
    assert_refused(impostor("307 Temporary Redirect", &location, "").account(), "redirects");
    elsewhere.set_nonblocking(true).unwrap();
    assert!(elsewhere.accept().is_err());
}
