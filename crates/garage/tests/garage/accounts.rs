use std::fs;

use hairpin_garage::{Address, Garage, Key, Keyring, Name, Reference, Rules};
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

#[test]
fn a_name_is_one_plain_word_in_any_case() {
    assert_eq!(name("Ada_L-2"), name("ada_l-2"));
    let host = Host::new(Rules::default());
    host.join("ada");
    let join = |name: &str| {
        host.request(
            "POST /v1/players",
            None,
            "Content-Type: application/json\r\n",
            &json!({ "name": name }).to_string(),
        )
    };
    assert_eq!(status(&join("ADA")), "409");
    let look_alikes = ["\u{430}da", "\u{212a}im", "ada\u{200b}", "\u{202e}ada", "ada ", "\x1b[2J", "a\0", "a\nb"];
    let paths = ["", ".", "..", "../ada", "a/b", "a\\b", "c:", "a.b", "CON", "nul", "Com1", "lpt9", &"a".repeat(33)];
    for text in [&look_alikes[..], &paths, &["<b>", "a'; DROP TABLE players;--", "=1", "+1", "-1", "@a"]].concat() {
        assert_eq!(status(&join(text)), "400", "{text:?}");
    }
    assert_eq!(status(&join("console")), "200");
}

#[test]
fn any_text_has_a_nearest_name_or_none() {
    let like = |text: &str| Name::like(text).map(|name| name.to_string());
    assert_eq!(like("Ada's <kart>").unwrap(), "ada-s-kart");
    assert_eq!(like("ada_2").unwrap(), "ada_2");
    assert_eq!(like(&"a".repeat(100)).unwrap().len(), Name::LONGEST);
    assert_eq!([like("李"), like("../con")], [None, None]);
}

#[test]
fn a_reference_names_its_own_file() {
    for (text, file) in [("Ben", "ben"), ("ben@2", "ben@2"), ("ben/kart", "ben.kart"), ("ben/kart@2", "ben.kart@2")] {
        assert_eq!(text.parse::<Reference>().unwrap().file_name(), format!("{file}.drivatar"));
    }
    for text in ["", "ben/", "/kart", "ben/../kart", "ben@", "ben@-1", "ben@1@2"] {
        assert!(text.parse::<Reference>().is_err(), "{text}");
    }
}

#[test]
fn an_address_has_one_spelling() {
    let address = |text: &str| text.parse::<Address>().map(|address| address.to_string());
    for text in ["garage.example", "HTTP://Garage.Example/", "http://garage.example:80"] {
        assert_eq!(address(text).unwrap(), "http://garage.example");
    }
    for text in ["https://garage.example:80/Club", "http://[::1]:7340"] {
        assert_eq!(address(text).unwrap(), text);
    }
    for text in
        ["", "http://", "ftp://garage.example", "a@garage.example", "garage.example?a", "a b", "a:port", "a:99999"]
    {
        assert!(address(text).is_err(), "{text}");
    }
}

#[test]
fn a_token_is_stored_only_as_its_hash() {
    let host = Host::new(Rules::default());
    let ada = host.join("ada");
    let stored = String::from_utf8_lossy(&fs::read(host.database()).unwrap()).into_owned();
    assert!(!stored.contains(&ada.token.reveal()["hairpin_".len()..]));
    let store = rusqlite::Connection::open(host.database()).unwrap();
    let hash: String = store.query_one("SELECT token_sha256 FROM players", [], |row| row.get(0)).unwrap();
    assert_refused(host.client(Some(&format!("hairpin_{hash}").parse().unwrap())).account(), "does not know");
}

#[test]
fn every_route_but_joining_needs_a_token() {
    let host = Host::new(Rules::default());
    host.join("ada").push("gt3", &file(9)).unwrap();
    let routes = [
        ("GET DELETE", "me"),
        ("POST", "me/token"),
        ("PUT DELETE", "me/friends/ada"),
        ("GET", "drivatars/ada"),
        ("GET POST DELETE", "drivatars/ada/gt3"),
        ("GET", "field?size=1"),
    ];
    for (methods, route) in routes {
        for line in methods.split(' ').map(|method| format!("{method} /v1/{route}")) {
            for token in [None, Some(&token('0'))] {
                assert_eq!(status(&host.request(&line, token, "", "")), "401", "{line}");
            }
        }
    }
}

#[test]
fn a_new_token_ends_the_old_one_whether_its_player_or_the_host_makes_it() {
    let host = Host::new(Rules::default());
    let ada = host.join("ada");
    let second = host.client(Some(&ada.client.replace_token().unwrap().token));
    assert_refused(ada.client.account(), "does not know");
    assert_eq!(second.account().unwrap().name, ada.name);
    let third = host.client(Some(&Garage::recover(&host.database(), &ada.name).unwrap().token));
    assert_refused(second.account(), "does not know");
    assert_eq!(third.account().unwrap().name, ada.name);
}

#[test]
fn friendship_takes_both_and_either_ends_it() {
    let host = Host::new(Rules::default());
    let (ada, ben) = (host.join("ada"), host.join("ben"));
    let lists = || {
        let accounts = [&ada, &ben].map(|player| player.client.account().unwrap());
        accounts.map(|account| [account.friends.len(), account.asked.len(), account.asked_by.len()])
    };
    for _ in 0..2 {
        assert!(!ada.client.befriend(&ben.name).unwrap().is_friend);
        assert_eq!(lists(), [[0, 1, 0], [0, 0, 1]]);
    }
    ben.client.unfriend(&ada.name).unwrap();
    assert_eq!(lists(), [[0; 3]; 2]);
    ada.befriend_both_ways(&ben);
    assert_eq!(lists(), [[1, 0, 0]; 2]);
    ada.client.unfriend(&ben.name).unwrap();
    assert!(!ada.client.befriend(&ben.name).unwrap().is_friend, "ben's consent went with the friendship");
    assert_refused(ada.client.befriend(&ada.name), "your own friend");
    assert_refused(ada.client.befriend(&name("cleo")), "nobody");
}

#[test]
fn whoever_takes_a_leavers_name_inherits_nothing() {
    let host = Host::new(Rules::default());
    let (ada, ben) = (host.join("ada"), host.join("ben"));
    ada.befriend_both_ways(&ben);
    ben.push("gt3", &file_with(json!({ "name": "Benjamin Britten" }))).unwrap();
    ben.client.leave().unwrap();
    assert!(!String::from_utf8_lossy(&fs::read(host.database()).unwrap()).contains("Britten"));
    let heir = host.join("ben");
    assert_refused(ben.client.account(), "does not know");
    assert!(!heir.client.befriend(&ada.name).unwrap().is_friend);
    assert_eq!(heir.client.list(&heir.name).unwrap(), []);
}

#[test]
fn a_keyring_loses_no_key_to_another_command_and_refuses_a_newer_file_untouched() {
    let folder = TempDir::new().unwrap();
    let keyring = Keyring::new(folder.path().join("new"));
    std::thread::scope(|scope| {
        for number in 0..10 {
            let key = Key { garage: "localhost".parse().unwrap(), name: name(&number.to_string()), token: token('1') };
            scope.spawn(|| keyring.change(|keys| keys.push(key)).unwrap());
        }
    });
    assert_eq!(keyring.keys().unwrap().len(), 10);
    fs::write(keyring.path(), "version = 2").unwrap();
    assert_refused(keyring.change(Vec::clear), "upgrade Hairpin");
    assert_eq!(fs::read(keyring.path()).unwrap(), b"version = 2");
}
