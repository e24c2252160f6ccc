//! Race craft, one habit at a time.

use hairpin_env::driver::Skills;
use hairpin_race::{CarState, EventKind, Grid, Seat};

use crate::support::{Meeting, Outing, Story, lead, mean, scenario, script, speed, stories};

fn spread(values: &[f32]) -> f32 {
    let middle = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - middle) * (value - middle))).sqrt()
}

fn alone(outing: &Outing, skills: Skills) -> Vec<Story> {
    stories(outing.venue([outing.seat_with(skills)]), 16, 3)
}

/// The steps of each run down the stadium's back straight, from well after one bend to just before the next.
fn back_straights(story: &Story, seat: usize) -> impl Iterator<Item = &[Vec<CarState>]> {
    let is_on = move |cars: &Vec<CarState>| (1080.0..1690.0).contains(&cars[seat].s);
    story.steps.chunk_by(move |a, b| is_on(a) == is_on(b)).filter(move |steps| is_on(&steps[0]))
}

#[test]
fn an_inconsistent_driver_wanders_and_errs_and_a_consistent_one_does_not() {
    let outing = Outing::built_in("larkhill", "gt3");
    let [steady, loose] = [1.0, 0.0].map(|consistency| {
        let stories = alone(&outing, Skills { consistency, ..Skills::even(1.0) });
        let passing = |story: &Story| story.steps.iter().find(|cars| cars[0].progress_m > 4000.0).unwrap()[0].offset;
        let laps: Vec<_> = stories.iter().map(|story| story.end()[0].tally.last_lap_s).collect();
        let excursions = stories.iter().flat_map(|story| story.all(EventKind::TrackLimits)).count();
        assert!(stories.iter().all(|story| story.end()[0].tally.finished));
        [spread(&stories.iter().map(passing).collect::<Vec<_>>()), spread(&laps), excursions as f32]
    });
    assert!(steady[0] < 0.05 && steady[1] < 0.01 && steady[2] == 0.0, "{steady:?}");
    assert!(loose[0] > 0.3 && loose[1] > 0.3 && (1.0..24.0).contains(&loose[2]), "{loose:?}");
}

#[test]
fn a_poor_braker_brakes_earlier_for_the_same_corner_speed() {
    let outing = Outing::stadium("gt3");
    let [late, early] = [1.0, 0.0].map(|braking| {
        let story = &stories(outing.venue([outing.seat_with(Skills { braking, ..Skills::even(1.0) })]), 1, 2)[0];
        let corner = || story.steps.iter().map(|cars| cars[0]).filter(|car| (1400.0..1850.0).contains(&car.progress_m));
        [corner().find(|car| car.controls[2] > 0.2).unwrap().s, corner().map(|car| speed(&car)).fold(99.0, f32::min)]
    });
    assert!(early[0] < late[0] - 25.0 && (early[1] / late[1] - 1.0).abs() < 0.05, "{early:?} {late:?}");
}

#[test]
fn a_driver_moves_into_the_wake_of_the_car_ahead_and_goes_faster_for_it() {
    let outing = Outing::stadium("gt3");
    // The leader wanders, so only a follower that goes after its wake stays in it.
    let wanderer = outing.seat_with(Skills { consistency: 0.3, ..Skills::even(1.0) });
    let duels = stories(outing.venue([outing.seat(0.9), wanderer]), 16, 3);
    let steps =
        || duels.iter().flat_map(|story| back_straights(story, 0)).flat_map(|steps| &steps[10..steps.len() - 24]);
    let towed = || steps().filter(|cars| (18.0..40.0).contains(&lead(cars, 1)));
    assert!(mean(towed().map(|cars| (cars[0].offset - cars[1].offset).abs())) < 0.35);
    let top = |stories: &[Story]| {
        mean(stories.iter().map(|story| story.steps.iter().map(|cars| speed(&cars[0])).fold(0.0, f32::max)))
    };
    assert!(top(&duels) > top(&alone(&outing, Skills::even(0.9))) + 0.5);
}

#[test]
fn a_driver_under_threat_covers_the_inside_with_one_move() {
    let outing = Outing::stadium("gt3");
    // The line comes up the middle, and swings right before the bend. The inside is on the left.
    let sides = |steps: &[Vec<CarState>]| {
        let mut is_inside: Vec<_> = steps[15..].iter().map(|cars| cars[0].offset > 1.0).collect();
        is_inside.dedup();
        is_inside
    };
    let skills = Skills { consistency: 1.0, ..Skills::even(0.6) };
    let solos = alone(&outing, skills);
    assert!(solos.iter().flat_map(|story| back_straights(story, 0)).all(|steps| sides(steps) == [false]));

    // The car behind presses, and never passes.
    let shadow = script("roles:groups=[{name='shadow',role='backmarker',points=[-12]}]");
    let mut chase =
        scenario(vec![outing.direct(outing.venue([outing.seat_with(skills), outing.seat(1.0)]), &shadow); 16], 4);
    chase.rules.grid = Grid::First;
    let chases = Meeting::from_grid(chase).stories();
    let moves: Vec<_> = chases.iter().flat_map(|story| back_straights(story, 0)).map(sides).collect();
    assert!(moves.iter().all(|sides| sides[..] == [false] || sides[..] == [false, true]), "{moves:?}");
    let share = mean(moves.iter().map(|sides| f32::from(sides.contains(&true))));
    assert!((0.15..0.9).contains(&share), "{share}");
}

#[test]
fn equals_pass_and_pass_back_and_leave_each_other_room() {
    let outing = Outing::stadium("gt3");
    let duels = stories(outing.venue([outing.seat(0.7), outing.seat(0.7)]), 32, 8);
    let passes = |story: &Story| {
        let mut order: Vec<_> = story
            .steps
            .iter()
            .map(|cars| lead(cars, 1))
            .filter(|lead| lead.abs() > 5.0)
            .map(|lead| lead > 0.0)
            .collect();
        order.dedup();
        order.len() - 1
    };
    let passes: Vec<_> = duels.iter().map(passes).collect();
    assert!(passes.iter().filter(|&&passes| passes >= 2).count() >= 3, "{passes:?}");
    let abreast: Vec<_> =
        duels.iter().flat_map(|story| &story.steps).filter(|cars| lead(cars, 1).abs() < 3.0).collect();
    assert!(abreast.iter().any(|cars| (810.0..910.0).contains(&cars[0].s)), "they never shared a corner");
    assert!(mean(abreast.iter().map(|cars| f32::from((cars[0].offset - cars[1].offset).abs() > 2.5))) > 0.99);
}

#[test]
fn a_driver_that_has_been_passed_tries_harder_for_a_while() {
    let outing = Outing::stadium("gt3");
    let story =
        &stories(outing.venue([outing.seat(1.0), outing.seat_with(Skills { pace: 0.0, ..Skills::even(1.0) })]), 1, 2)
            [0];
    let passed = story.steps.iter().position(|cars| lead(cars, 1) < 0.0).unwrap();
    // On a straight, the throttle shows the pace that it is driving at.
    let throttle = |steps: &[Vec<CarState>]| {
        mean(
            steps
                .iter()
                .filter(|cars| speed(&cars[1]) > 45.0 && cars[1].controls[1] > 0.5)
                .map(|cars| cars[1].controls[1]),
        )
    };
    let [riled, calm] = [throttle(&story.steps[passed + 5..passed + 45]), throttle(&story.steps[passed + 100..])];
    assert!(riled > calm + 0.01, "{riled} {calm}");
}

#[test]
fn a_slower_class_moves_over_and_lifts_when_it_is_lapped() {
    let [formula, road] = ["formula", "road"].map(Outing::stadium);
    let races = stories(formula.venue([formula.seat(1.0), road.seat(0.8), road.seat(0.6)]), 16, 12);
    let is_being_lapped = |cars: &&Vec<CarState>| {
        let on_straight = (150.0..600.0).contains(&(cars[1].s % (0.5 * formula.track.length() as f32)));
        on_straight
            && cars[0].progress_m > cars[1].progress_m + 1000.0
            && (0.0..15.0).contains(&(cars[1].s - cars[0].s))
    };
    let lappings: Vec<_> = races.iter().flat_map(|story| &story.steps).filter(is_being_lapped).collect();
    assert!(mean(lappings.iter().map(|cars| f32::from(cars[1].offset < cars[0].offset - 2.0))) > 0.9);
    assert!(mean(races.iter().map(|story| story.end()[0].tally.contacts as f32)) < 0.2);
    assert!(mean(races.iter().map(|story| story.end()[0].tally.race_s)) < 12.0 * 1.12 * formula.reference_s);
}

#[test]
fn aggression_is_how_often_a_rival_hits_the_player() {
    let outing = Outing::built_in("larkhill", "gt3");
    let hits = [0.0, 0.3, 1.0].map(|aggression| {
        let mut venue = outing.field(outing.seat(1.0), 8);
        venue.seats[1..].iter_mut().for_each(|seat: &mut Seat| seat.skills.aggression = aggression);
        let races = stories(venue, 24, 2);
        let blamed = races.iter().flat_map(|story| &story.events).filter(|event| event.at_fault.is_some());
        let victims: Vec<_> = blamed.filter_map(|event| event.other).collect();
        let on_player = victims.iter().filter(|&&seat| seat == 0).count();
        assert!(aggression == 0.0 || 2 * on_player > victims.len(), "{victims:?}");
        on_player
    });
    assert!(hits[0] <= 2 && hits[1] > 8 && hits[2] > hits[1] * 3 / 2, "{hits:?}");
}
