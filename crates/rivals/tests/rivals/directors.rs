//! The band, the roles and the groups. Each is shown beside the same race with it switched off.

use hairpin_env::driver::{Command, Handicap, Skills, Standing};
use hairpin_race::{CarState, Grid, Seat};
use hairpin_rivals::Script;
use hairpin_track::Track;

use crate::support::{Meeting, Outing, Story, lead, mean, scenario, script, stories};

const BAND: &str = "dead_zone = 20\nresponse = 2\n\
    [behind]\nramp = 100\nskill = 0.4\npower = 0.1\n[ahead]\nramp = 50\nskill = 0.2\ngrip = 0.05\n";

/// The skill, power and grip for a rival of skill 0.5, at a `lead` and a `share` of the race.
fn direct(text: &str, [lead, share]: [f32; 2], current: Handicap, elapsed: f32) -> [f32; 3] {
    let (track, car) = (Track::built_in("thistle-kart").unwrap(), hairpin_vehicle::Car::built_in("kart").unwrap());
    let band = Script::from_toml(text).unwrap().band(&track, &car, &hairpin_line::RacingLine::centre(&track, &car), 1);
    let standing = Standing {
        skill: 0.5,
        leads: &[lead],
        covered: 1e3 * f64::from(share),
        race: 1e3,
        seconds: 9.0,
        ..Standing::default()
    };
    let handicap = band.direct(&standing, current, elapsed);
    [handicap.skill, handicap.power, handicap.grip]
}

fn settled(text: &str, lead: f32, share: f32) -> [f32; 3] {
    direct(text, [lead, share], Handicap::default(), 10.0)
}

#[test]
fn the_pull_has_a_dead_zone_ramps_and_caps() {
    let settled = |lead| settled(BAND, lead, 0.5);
    assert_eq!([settled(-20.0), settled(0.0), settled(20.0)], [[0.0; 3]; 3]);
    assert_eq!([settled(-70.0), settled(-5000.0)], [[0.2, 0.05, 0.0], [0.4, 0.1, 0.0]]);
    assert_eq!([settled(45.0), settled(5000.0)], [[-0.1, 0.0, -0.025], [-0.2, 0.0, -0.05]]);
}

#[test]
fn the_pull_changes_no_faster_than_its_response_time() {
    assert_eq!(direct(BAND, [-5000.0, 0.5], Handicap::default(), 0.5), [0.1, 0.025, 0.0]);
    assert_eq!(
        direct(BAND, [0.0, 0.5], Handicap { skill: 0.4, power: 0.1, ..Handicap::default() }, 1.0),
        [0.2, 0.05, 0.0]
    );
}

#[test]
fn the_pull_eases_off_before_the_finish_only_if_asked() {
    let easing = format!("ease_off = 0.5\n{BAND}");
    assert_eq!([0.5, 0.75, 1.0].map(|share| settled(&easing, -5000.0, share)[0]), [0.4, 0.2, 0.0]);
    assert_eq!(settled(BAND, -5000.0, 1.0)[0], 0.4);
}

#[test]
fn skill_stays_between_the_least_and_one_and_starts_flat_out_if_asked() {
    let wide = BAND.replace("skill = 0.2", "skill = 3").replace("skill = 0.4", "skill = 3");
    assert_eq!([-5000.0, 5000.0].map(|lead| settled(&wide, lead, 0.5)[0]), [0.5, -0.5]);
    assert_eq!(settled(&format!("least_skill = -1\n{wide}"), 5000.0, 0.5)[0], -1.5);
    assert_eq!(settled(&format!("flat_out = 10\n{BAND}"), 5000.0, 0.5)[0], 0.5);
}

#[test]
fn catch_up_keeps_slower_and_faster_rivals_near_the_player_honestly_or_not() {
    let outing = Outing::built_in("larkhill", "gt3");
    let race = |script: &Script| {
        let venues = [[1.0, 0.6], [0.3, 0.9]]
            .map(|skills| outing.direct(outing.venue(skills.map(|skill| outing.seat(skill))), script));
        let races = Meeting::from_grid(scenario(venues.into(), 3)).finish();
        (
            races.iter().map(|cars| lead(cars, 1)).collect::<Vec<_>>(),
            races.iter().any(|cars| cars[1].tally.assisted_s > 0.0),
        )
    };
    let (free, is_assisted) = race(&script("catch-up").without_band());
    assert!(free[0] < -500.0 && free[1] > 500.0 && !is_assisted, "{free:?}");
    for (name, cheats) in [("catch-up", true), ("catch-up:behind.power=0,ahead.power=0", false)] {
        let (banded, is_assisted) = race(&script(name));
        assert!(
            banded.iter().zip(&free).all(|(banded, free)| banded / free < if cheats { 0.3 } else { 0.5 })
                && is_assisted == cheats,
            "{name}: {banded:?}"
        );
    }
}

/// Races against the teaser, the stalker and the backmarker, in seats 1, 2 and 3; and the same with the band off.
fn against_roles(outing: &Outing, player: &Seat) -> [Vec<Story>; 2] {
    [script("roles"), script("roles").without_band()]
        .map(|script| stories(outing.direct(outing.field(player.clone(), 4), &script), 4, 3))
}

/// The share of the races, once they have settled, in which a seat's lead is within a range.
fn share_within(stories: &[Story], seat: usize, range: std::ops::Range<f32>) -> f32 {
    mean(stories.iter().flat_map(|story| &story.steps[200..]).map(|cars| f32::from(range.contains(&lead(cars, seat)))))
}

#[test]
fn the_teaser_stays_a_few_metres_ahead_of_a_slow_player_and_a_fast_one() {
    let outing = Outing::built_in("larkhill", "gt3");
    for skill in [0.0, 1.0] {
        let [on, off] = against_roles(&outing, &outing.seat_with(Skills { consistency: 1.0, ..Skills::even(skill) }))
            .map(|stories| share_within(&stories, 1, 0.0..30.0));
        assert!(on > 0.85 && off < 0.5, "{skill}: {on} {off}");
    }
}

#[test]
fn the_backmarker_and_the_stalker_stay_behind_a_slow_player_who_does_not_err() {
    let outing = Outing::built_in("larkhill", "gt3");
    let [on, off] = against_roles(&outing, &outing.seat_with(Skills { consistency: 1.0, ..Skills::even(0.0) }));
    assert_eq!([share_within(&on, 2, -1e4..0.0), share_within(&on, 3, -100.0..0.0)], [1.0; 2]);
    assert!(share_within(&on, 2, -40.0..0.0) > 0.95);
    assert_eq!([share_within(&off, 2, -1e4..0.0), share_within(&off, 3, -1e4..0.0)], [0.0; 2]);
}

#[test]
fn the_stalker_passes_a_player_who_errs_and_the_backmarker_waits() {
    let outing = Outing::stadium("gt3");
    let [on, off] = against_roles(&outing, &outing.mishap(Command { brake: 1.0, ..Command::default() }, [42.0, 54.0]));
    for story in &on {
        let leads = [41.0, 56.0].map(|seconds| lead(story.at(seconds), 2));
        assert!(leads[0] < 0.0 && leads[1] > 0.0, "{leads:?}");
        assert!(story.steps[200..].iter().all(|cars| lead(cars, 3) < 0.0));
        assert!(lead(story.end(), 2) < 0.0, "it went back to stalking");
    }
    assert!(off.iter().all(|story| lead(story.at(56.0), 3) > 0.0));
}

#[test]
fn a_backmarker_that_waits_for_a_parked_player_leaves_the_others_a_way_through() {
    for track in ["larkhill", "harbour-street"] {
        let outing = Outing::built_in(track, "gt3");
        let parked = outing.mishap(Command { brake: 1.0, ..Command::default() }, [0.0, f32::MAX]);
        let mut scenario = scenario(vec![outing.direct(outing.field(parked, 4), &script("roles")); 8], 3);
        scenario.rules.grid = Grid::First;
        for cars in Meeting::from_grid(scenario).run(280) {
            assert!(cars[1..3].iter().all(|car| car.progress_m > outing.track.length() + 100.0), "{track}");
            assert!(cars[3].progress_m < 25.0, "{track}");
        }
    }
}

#[test]
fn pure_brings_each_group_to_its_point_on_skill_alone() {
    let outings = ["larkhill", "vellano", "falcon-ridge", "twin-loops"].map(|track| Outing::built_in(track, "gt3"));
    let groups = [(1..5, [250.0, 0.0]), (5..9, [0.0, -250.0]), (9..12, [0.0, 0.0]), (12..16, [-250.0, -500.0])];
    let errors = |script: &Script, skill: f32| {
        let venues =
            outings.iter().flat_map(|outing| vec![outing.direct(outing.field(outing.seat(skill), 16), script); 4]);
        let stories = Meeting::from_grid(scenario(venues.collect(), 3)).stories();
        let halfway = |story: &Story| {
            story.steps.iter().position(|cars| cars[0].progress_m > 0.5 * story.end()[0].progress_m + 64.0)
        };
        let moments = |story: &Story| -> [Vec<CarState>; 2] {
            [story.steps[halfway(story).unwrap()].clone(), story.end().to_vec()]
        };
        let gaps: Vec<_> = stories.iter().map(moments).collect();
        assert!(stories.iter().flat_map(Story::end).all(|car| car.tally.assisted_s == 0.0));
        let error = |(seats, points): &(std::ops::Range<usize>, [f32; 2]), moment: usize| {
            (mean(gaps.iter().flat_map(|gaps| seats.clone().map(|seat| lead(&gaps[moment], seat))))
                - 0.5 * points[moment])
                .abs()
        };
        let alone = mean(stories.iter().map(|story| story.end()[0].tally).map(|tally| tally.alone_s / tally.race_s));
        (groups.iter().flat_map(|group| [error(group, 0), error(group, 1)]).fold(0.0, f32::max), alone)
    };
    for skill in [0.3, 0.6, 0.9] {
        let (worst, alone) = errors(&script("pure:scale=0.5"), skill);
        assert!(worst < 30.0 && alone < 0.05, "{skill}: {worst} m, alone {alone}");
    }
    assert!(errors(&script("pure").without_band(), 0.6).0 > 200.0);
}

#[test]
fn a_smaller_field_is_shared_between_the_groups_and_a_shorter_race_scales_the_points() {
    let outing = Outing::built_in("larkhill", "gt3");
    let band = script("pure:full_distance=20000").band(&outing.track, &outing.car, &outing.reference, 7);
    let groups: Vec<_> = (0..7).map(|rival| band.group(rival)).collect();
    assert_eq!(groups, ["leaders", "leaders", "middle", "middle", "close", "back", "back"]);
    let target = |race: f64| {
        let standing = |rival| Standing { rival, leads: &[0.0; 7], race, ..Standing::default() };
        mean([0, 1].map(|rival| band.direct(&standing(rival), Handicap::default(), 0.1).target))
    };
    assert_eq!([10e3, 20e3, 90e3, 0.0].map(target), [250.0, 500.0, 500.0, 500.0]);
}

#[test]
fn a_bad_file_is_refused_by_key() {
    let group = "[[groups]]\nname = 'a'\npoints = [0]\n";
    for (text, words) in [
        (BAND.replace("response", "responce"), "did you mean `response`"),
        (BAND.replace("power = 0.1", "power = 2"), "`behind`: `power` must be from 0 to 0.5"),
        (BAND.replace("response = 2", "response = nan"), "`response`"),
        (format!("version = 2\n{BAND}"), "version 2"),
        ("dead_zone = 5".into(), "does nothing"),
        (format!("{BAND}{group}{group}"), "two groups are named `a`"),
        (format!("{BAND}{group}role = 'stalkr'"), "did you mean `stalker`"),
        (format!("{BAND}{}", group.replace("[0]", "[]")), "group `a`: `points`"),
        (format!("{BAND}{group}count = 19\n{}", group.replace("'a'", "'b'")), "20 rivals"),
        (format!("{BAND}[items]\nfirst = {{ boost = 0 }}"), "`items`: `first`: give"),
    ] {
        let message = Script::from_toml(&text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
