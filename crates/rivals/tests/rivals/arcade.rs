//! Items and ramps. Each is shown beside the same race with it switched off.

use hairpin_env::driver::{Item, Skills};
use hairpin_race::EventKind::{
    Boost, HazardDropped, HazardHit, Jump, Pickup, ShellFired, ShellHit, Trick, TrickFailed,
};
use hairpin_race::{Event, Venue};
use hairpin_track::Track;
use hairpin_vehicle::GRAVITY;

use crate::support::{Meeting, Outing, Story, mean, scenario, script, speed, stories};

/// The arcade with no band and no ramps, whose boxes hold only one item.
fn only(item: &str, options: &str) -> String {
    let odds = ["boost", "hazard", "shell"]
        .map(|name| format!("items.first.{name}={0},items.last.{name}={0}", u8::from(name == item)));
    format!("ramps.count=0,{},{options}", odds.join(","))
}

fn races(outing: &Outing, venue: Venue, options: &str) -> Vec<Story> {
    stories(outing.direct(venue, &script(&format!("arcade:{options}")).without_band()), 8, 2)
}

/// The mean m/s that a car gains in the second after each event.
fn gain<'a>(events: impl Iterator<Item = (&'a Story, &'a Event)>) -> f32 {
    mean(events.map(|(story, event)| {
        speed(&story.at(event.time_s + 1.0)[event.car]) - speed(&story.at(event.time_s)[event.car])
    }))
}

fn each(stories: &[Story], kind: hairpin_race::EventKind) -> impl Iterator<Item = (&Story, &Event)> {
    stories.iter().flat_map(move |story| story.all(kind).map(move |event| (story, event)))
}

#[test]
fn a_driver_leaves_its_line_by_a_branch_to_fetch_each_box() {
    let outing = Outing::built_in("larkhill", "gt3");
    let solo = || outing.venue([outing.seat(1.0)]);
    let branches = script("arcade").arcade(&outing.track, &outing.car, &outing.driver).branches;
    assert_eq!(branches.len(), 5);
    for branch in &branches {
        let point = outing.reference.s().partition_point(|&s| s < branch.span[1].into());
        let detour = (outing.reference.offset()[point] as f32 - branch.offset).abs();
        assert!(detour > 0.9 * outing.car.width, "the line runs through a box");
    }
    let fetched = &races(&outing, solo(), "items.first.hazard=0")[0];
    assert!(fetched.all(Pickup).count() >= 8 && fetched.end()[0].tally.clean_laps == 2);
    assert!(fetched.all(Pickup).all(|pickup| branches.iter().any(|branch| (pickup.s - branch.span[1]).abs() < 2.0)));
    assert_eq!(races(&outing, solo(), "items.boxes=0")[0].all(Pickup).count(), 0);
}

#[test]
fn draws_are_weighted_by_position() {
    let outing = Outing::built_in("larkhill", "gt3");
    let shares = |options: &str| {
        let stories = races(&outing, outing.field(outing.seat(0.7), 8), options);
        let drawn = each(&stories, Pickup).filter_map(|(story, event)| {
            let car = story.steps[(5.0 * event.time_s - 1e-6) as usize][event.car];
            Some((car.tally.position, car.item?))
        });
        let drawn: Vec<_> = drawn.collect();
        [1..=2, 7..=8].map(|places| {
            mean(
                drawn
                    .iter()
                    .filter(|(place, _)| places.contains(place))
                    .map(|(_, item)| f32::from(*item == Item::Hazard)),
            )
        })
    };
    let [front, back] = shares("items.last.shell=0");
    assert!((0.55..0.85).contains(&front) && back < 0.15, "{front} {back}");
    let [front, back] = shares("items.last.boost=1,items.last.hazard=3,items.last.shell=0");
    assert!((front - back).abs() < 0.15, "{front} {back}");
}

#[test]
fn a_boost_makes_a_car_faster_and_counts_as_assistance() {
    let outing = Outing::built_in("larkhill", "gt3");
    let [on, off] = ["items.boost_s=2.5", "items.boost_s=0"]
        .map(|options| races(&outing, outing.field(outing.seat(0.3), 2), &only("boost", options)));
    assert!(gain(each(&on, Boost)) > gain(each(&off, Boost)) + 1.5);
    let rival = |stories: &[Story]| stories[0].end()[1].tally;
    assert!(
        rival(&on).first_lap_s < rival(&off).first_lap_s - 0.5
            && rival(&on).assisted_s > 5.0
            && rival(&off).assisted_s == 0.0
    );
}

#[test]
fn a_hazard_slows_the_car_that_drives_over_it_and_is_often_dodged() {
    let outing = Outing::built_in("larkhill", "gt3");
    let [on, off] = ["items.hazard_s=1", "items.hazard_s=0"]
        .map(|options| races(&outing, outing.field(outing.seat(0.8), 4), &only("hazard", options)));
    assert!(gain(each(&on, HazardHit)) < gain(each(&off, HazardHit)) - 5.0);
    for (story, hit) in each(&on, HazardHit) {
        let dropped =
            story.all(HazardDropped).filter(|drop| Some(drop.car) == hit.other && drop.time_s < hit.time_s).last();
        assert!((dropped.unwrap().s - outing.car.length - hit.s).abs() < 2.0);
    }
    assert!(each(&on, HazardHit).count() * 10 < each(&on, HazardDropped).count() * 7);
}

#[test]
fn a_shell_flies_past_the_field_to_the_leader() {
    let outing = Outing::built_in("larkhill", "gt3");
    let [on, off] = ["items.shell_s=2", "items.shell_s=0"]
        .map(|options| races(&outing, outing.field(outing.seat(0.2), 5), &only("shell", options)));
    assert!(gain(each(&on, ShellHit)) < gain(each(&off, ShellHit)) - 5.0);
    let early = || each(&off, ShellHit).filter(|(_, hit)| hit.time_s < 1.9 * f64::from(outing.reference_s));
    assert!(mean(early().map(|(story, hit)| f32::from(story.at(hit.time_s)[hit.car].tally.position == 1))) > 0.97);
    let flight = |(story, hit): (&Story, &Event)| {
        let fired = story.all(ShellFired).filter(|shot| Some(shot.car) == hit.other && shot.time_s < hit.time_s).last();
        (hit.time_s - fired.unwrap().time_s) as f32
    };
    assert!(early().map(flight).fold(0.0, f32::max) > 2.0, "a shell takes time to arrive");
}

#[test]
fn a_ramp_launches_a_car_into_a_ballistic_flight() {
    let outing = Outing::stadium("road");
    let [on, off] =
        ["items.boxes=0", "ramps.count=0"].map(|options| races(&outing, outing.venue([outing.seat(1.0)]), options));
    assert!(off[0].steps.iter().all(|cars| !cars[0].airborne) && on[0].all(Jump).count() == 4);
    let flights = on[0].steps.chunk_by(|a, b| a[0].airborne == b[0].airborne).filter(|steps| steps[0][0].airborne);
    for steps in flights {
        assert!((4..=5).contains(&steps.len()) && steps.iter().any(|cars| cars[0].xyz[2] > 1.0));
        let falling =
            GRAVITY + outing.car.downforce_factor() / outing.car.mass * speed(&steps[0][0]) * speed(&steps[0][0]);
        assert!(((steps[0][0].velocity[2] - steps[2][0].velocity[2]) / (0.4 * falling) - 1.0).abs() < 0.03);
    }
}

#[test]
fn a_trick_scores_or_fails_by_skill_and_needs_time_in_the_air() {
    let outing = Outing::stadium("gt3");
    let outcomes = |tricks: f32, options: &str| {
        let stories = races(&outing, outing.venue([outing.seat_with(Skills { tricks, ..Skills::even(1.0) })]), options);
        let points: u32 = stories.iter().map(|story| story.end()[0].tally.trick_points).sum();
        assert_eq!(points as usize, 100 * each(&stories, Trick).count());
        assert_eq!(each(&stories, Jump).count(), each(&stories, Trick).count() + each(&stories, TrickFailed).count());
        (each(&stories, Trick).count(), mean(stories.iter().map(|story| story.end()[0].tally.race_s)))
    };
    let [expert, novice, hurried] =
        [(1.0, "items.boxes=0"), (0.0, "items.boxes=0"), (1.0, "items.boxes=0,ramps.trick_s=2")]
            .map(|(tricks, options)| outcomes(tricks, options));
    assert!(expert.0 == 32 && (1..16).contains(&novice.0) && hurried.0 == 0, "{expert:?} {novice:?} {hurried:?}");
    assert!(novice.1 > expert.1 + 1.0);
}

#[test]
fn every_car_laps_an_arcade_cleanly() {
    let named = [
        ("larkhill", "road"),
        ("vellano", "formula"),
        ("thistle-kart", "kart"),
        ("atrium", "f1tenth"),
        ("raven-pass", "rally"),
    ];
    let outings = named.into_iter().map(|(track, car)| Outing::built_in(track, car));
    let outings: Vec<_> = outings.chain((0..16).map(|seed| Outing::new(Track::generate(seed), "gt3"))).collect();
    let venues = outings.iter().map(|outing| outing.direct(outing.venue([outing.seat(1.0)]), &script("arcade")));
    for (outing, story) in outings.iter().zip(Meeting::from_grid(scenario(venues.collect(), 2)).stories()) {
        let (tally, name) = (story.end()[0].tally, format!("{} on {}", outing.car.name, outing.track.name()));
        assert!(tally.finished && tally.clean_laps == tally.laps && story.all(Pickup).count() > 0, "{name}");
    }
}
