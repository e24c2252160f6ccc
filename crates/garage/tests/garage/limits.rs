use std::time::Duration;

use hairpin_base::ErrorKind;
use hairpin_garage::Rules;

use crate::support::*;

#[test]
fn a_player_who_pushes_too_often_is_told_when_to_return_and_holds_up_nobody_else() {
    let host = Host::new(Rules { pushes_per_minute: 1, ..Rules::default() });
    let (ada, ben) = (host.join("ada"), host.join("ben"));
    ada.push("gt3", &file(1)).unwrap();
    let error = ada.push("gt3", &file(2)).unwrap_err();
    assert!(error.kind() == ErrorKind::Failed && error.to_string().contains("too many pushes"), "{error}");
    let answer = host.request("POST /v1/drivatars/ada/gt3", Some(&ada.token), "", "");
    let wait: u32 = answer.lines().find_map(|line| line.strip_prefix("retry-after: ")).unwrap().parse().unwrap();
    assert!(status(&answer) == "429" && (1..=60).contains(&wait), "{answer}");
    assert_eq!(ada.client.list(&ada.name).unwrap().len(), 1);
    ben.push("gt3", &file(1)).unwrap();
}

#[test]
fn requests_of_any_kind_are_limited_and_their_turns_come_back() {
    let host = Host::new(Rules { requests_per_minute: 30, ..Rules::default() });
    let ada = host.join("ada");
    let ask = || host.request("GET /v1/me", Some(&ada.token), "", "");
    let (served, refusal) = (0..1000).map(|_| ask()).enumerate().find(|(_, it)| status(it) == "429").unwrap();
    assert!(served >= 30);
    let wait = refusal.lines().find_map(|line| line.strip_prefix("retry-after: ")).unwrap().parse().unwrap();
    std::thread::sleep(Duration::from_secs(wait));
    assert_eq!(status(&ask()), "200");
}

#[test]
fn accounts_are_limited_in_number_and_in_rate() {
    let few = Rules { max_players: 2, ..Rules::default() };
    for (rules, words) in [(few, "is full"), (Rules { joins_per_hour: 2, ..Rules::default() }, "too many new accounts")]
    {
        let host = Host::new(rules);
        let _ = ["ada", "ben"].map(|called| host.join(called));
        assert_refused(host.client(None).join(name("cleo")), words);
    }
}

#[test]
fn a_full_account_is_refused_whole_until_its_player_makes_room() {
    let host = Host::new(Rules { max_bytes: 2 * file(1).len() as u64, ..Rules::default() });
    let ada = host.join("ada");
    for laps in [1, 2, 2] {
        ada.push("gt3", &file(laps)).unwrap();
    }
    assert_refused(ada.push("gt3", &file(3)), "delete some old versions");
    ada.client.delete(&ada.name, &name("gt3"), Some(1)).unwrap();
    assert_eq!(ada.push("gt3", &file(3)).unwrap().version.version, 3);
}

#[test]
fn a_player_has_twenty_drivatars_and_a_hundred_friends_at_most() {
    let host = Host::new(Rules::default());
    let ada = host.join("ada");
    for number in 0..20 {
        ada.push(&number.to_string(), &file(1)).unwrap();
    }
    assert_refused(ada.push("another", &file(1)), "20 Drivatars");
    ada.push("0", &file(2)).unwrap();
    for number in 0..100 {
        ada.client.befriend(&host.join(&number.to_string()).name).unwrap();
    }
    assert_refused(ada.client.befriend(&host.join("another").name), "100 friends");
}

#[test]
fn a_body_that_is_too_large_is_refused_whether_or_not_it_says_so() {
    let host = Host::new(Rules::default());
    let start = "POST /v1/drivatars/ada/gt3 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n";
    assert_eq!(status(&host.raw(format!("{start}Content-Length: 9000000000\r\n\r\n"))), "413");
    let chunk = format!("{:x}\r\n{}", 1_000_000, "x".repeat(1_000_000));
    assert_eq!(status(&host.raw(format!("{start}Transfer-Encoding: chunked\r\n\r\n{chunk}"))), "413");
}

#[test]
fn a_request_that_never_ends_is_hung_up_on() {
    let host = Host::new(Rules { patience: Duration::from_millis(100), ..Rules::default() });
    let start = "POST /v1/players HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n";
    assert_eq!(status(&host.raw(format!("{start}\r\n{{"))), "408");
    assert_eq!(host.raw(start), "");
}

#[test]
fn another_sites_page_cannot_use_the_garage() {
    let host = Host::new(Rules::default());
    let ada = host.join("ada");
    let from_elsewhere = host.request("DELETE /v1/me", Some(&ada.token), "Origin: http://evil.example\r\n", "");
    assert_eq!(status(&from_elsewhere), "403");
    assert_eq!(status(&host.raw("GET / HTTP/1.1\r\nHost: evil.example\r\nConnection: close\r\n\r\n")), "403");
    assert_eq!(ada.client.account().unwrap().name, ada.name);
}

#[test]
fn a_bad_request_is_answered_in_json() {
    let host = Host::new(Rules::default());
    let ada = host.join("ada");
    let cases = [
        ("GET /v1/drivatars/..%2F..", "400"),
        ("GET /v1/drivatars/%3Cscript%3E", "400"),
        ("GET /v1/drivatars/ada/gt3?version=%3Cscript%3E", "400"),
        ("GET /v1/field?size=0", "400"),
        ("GET /v1/field?size=101", "400"),
        ("POST /v1/players", "400"),
        ("GET /v2/me", "404"),
        ("PATCH /v1/me", "405"),
    ];
    for (line, expected) in cases {
        let answer = host.request(line, Some(&ada.token), "", "");
        assert!(status(&answer) == expected && answer.contains("application/json"), "{line}: {answer}");
    }
}
