use hairpin_garage::Rules;
use serde_json::json;

use crate::support::*;

fn listed(player: &Player) -> Vec<String> {
    player.client.list(&player.name).unwrap().iter().map(|version| version.reference().to_string()).collect()
}

#[test]
fn every_version_comes_back_as_it_was_pushed_and_a_repeat_adds_none() {
    let host = Host::new(Rules::default());
    let ada = host.join("ada");
    let pushes = [5, 5, 6, 5].map(|laps| ada.push("gt3", &file(laps)).unwrap());
    assert_eq!(pushes.map(|it| (it.version.version, it.is_new)), [(1, true), (1, false), (2, true), (3, true)]);
    for (wanted, laps) in [("ada", 5), ("ada@2", 6), ("ada/gt3@1", 5)] {
        assert!(ada.pull(wanted).unwrap().file == file(laps), "{wanted}");
    }
    assert_refused(ada.pull("ada@4"), "no Drivatar `ada@4`");
}

#[test]
fn a_player_is_known_by_the_drivatar_that_they_pushed_last() {
    let host = Host::new(Rules::default());
    let ada = host.join("ada");
    assert_refused(ada.pull("ada"), "has not pushed");
    for called in ["gt3", "kart", "gt3"] {
        ada.push(called, &file(5)).unwrap();
        assert_eq!(ada.pull("ada").unwrap().version.name, name(called));
    }
}

#[test]
fn pushes_at_once_get_numbers_of_their_own() {
    let host = Host::new(Rules::default());
    let ada = &host.join("ada");
    let numbers: Vec<_> = std::thread::scope(|scope| {
        let push = |laps| scope.spawn(move || ada.push("gt3", &file(laps)).unwrap().version.version);
        (1..=20).map(push).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!(numbers.iter().max(), Some(&20));
    for (number, laps) in numbers.into_iter().zip(1..) {
        assert!(ada.pull(&format!("ada@{number}")).unwrap().file == file(laps));
    }
}

#[test]
fn only_the_owner_changes_or_deletes_and_not_even_a_friend() {
    let host = Host::new(Rules::default());
    let (ada, ben, gt3) = (host.join("ada"), host.join("ben"), name("gt3"));
    ada.befriend_both_ways(&ben);
    ada.push("gt3", &file(5)).unwrap();
    assert_refused(ben.client.push(&ada.name, &gt3, &file(6)), "only ada");
    assert_refused(ben.client.push(&ada.name, &name("new"), &file(6)), "only ada");
    assert_refused(ben.client.delete(&ada.name, &gt3, Some(1)), "only ada");
    ben.push("gt3", &file(7)).unwrap();
    ben.client.delete(&ben.name, &gt3, None).unwrap();
    assert_eq!(listed(&ada), ["ada/gt3@1"]);
}

#[test]
fn a_deleted_versions_number_is_not_used_again() {
    let host = Host::new(Rules::default());
    let (ada, gt3) = (host.join("ada"), name("gt3"));
    for (called, laps) in [("kart", 5), ("gt3", 5), ("gt3", 6)] {
        ada.push(called, &file(laps)).unwrap();
    }
    assert_eq!(status(&host.request("DELETE /v1/drivatars/ada/gt3?verison=2", Some(&ada.token), "", "")), "400");
    ada.client.delete(&ada.name, &gt3, Some(2)).unwrap();
    assert_refused(ada.client.delete(&ada.name, &gt3, Some(2)), "no Drivatar");
    ada.push("gt3", &file(7)).unwrap();
    assert_eq!(listed(&ada), ["ada/gt3@3", "ada/gt3@1", "ada/kart@1"]);
    assert_eq!(ada.client.delete(&ada.name, &gt3, None).unwrap().len(), 2);
    assert_eq!(listed(&ada), ["ada/kart@1"]);
}

#[test]
fn an_upload_must_be_a_sound_drivatar() {
    let host = Host::new(Rules::default());
    let (ada, good) = (host.join("ada"), file(5));
    let not_a_number = [&good[..good.len() - 4], &f32::NAN.to_le_bytes()].concat();
    let cases = [
        (Vec::new(), "not a Hairpin drivatar"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (not_a_number, "NaN"),
        (file_with(json!({ "name": "\x1b[2J" })), "on one line"),
        (file_with(json!({ "car": { "name": "\x1b[2J" } })), "control characters"),
        (file_with(json!({ "circuits": [] })), "circuits"),
    ];
    for (file, words) in cases {
        assert_refused(ada.push("gt3", &file), words);
    }
    assert!(listed(&ada).is_empty());
}
