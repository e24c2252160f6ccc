//! A race as the view draws it.

use hairpin_line::parts::Limits;
use hairpin_race::{CarState, Race, Races, Seat};
use hairpin_view::{Bodywork, Dashboard, Prop, Shot, Sprite};

/// One race of a batch as it stands, following its player.
pub fn shot(races: &Races, index: usize) -> Shot<'_> {
    let (venue, sights) =
        (Race::venue_of(races, index, false).0, Race::sights(races, index, false).collect::<Vec<_>>());
    let (track, cars) = (&venue.course.track, Race::cars(races, index, false).collect::<Vec<_>>());
    let mut sprites: Vec<_> = cars.iter().zip(&venue.seats).map(|(state, seat)| sprite(state, seat)).collect();
    sprites.iter_mut().zip(&sights).for_each(|(sprite, sight)| sprite.is_boosting = sight.boosted);

    let mut props = Vec::new();
    if let Some(arcade) = &venue.arcade {
        props.extend(arcade.wedges.iter().map(|wedge| Prop::Ramp(wedge.span.map(f64::from))));
        props.extend(arcade.branches.iter().map(|way| Prop::ItemBox([way.span[1], way.offset].map(f64::from))));
    }
    props.extend(sights.iter().filter_map(|sight| sight.hazard).map(|place| Prop::Hazard(place.map(f64::from))));
    let shells = sights.iter().filter_map(|sight| sight.shell_m);
    props.extend(shells.map(|metres| Prop::Shell(Race::start_line(races, index) + f64::from(metres))));

    let CarState { tally, controls: [steer, throttle, brake, _], item, .. } = cars[0];
    let dashboard = Dashboard {
        racers: venue.racers().len(),
        laps: [tally.laps, Race::laps(races, index)],
        is_finished: tally.finished,
        time_s: if tally.finished { tally.race_s.into() } else { tally.time_s - f64::from(tally.race_s) },
        best_lap_s: tally.best_lap_s.into(),
        controls: [steer, throttle, brake].map(f64::from),
        top_speed: Limits::of(&venue.seats[0].entry.car).top_speed().into(),
        item: item.map(|item| format!("{item:?}")),
    };
    Shot { track, cars: sprites, props, dashboard: Some(dashboard) }
}

fn sprite(state: &CarState, seat: &Seat) -> Sprite {
    let (car, [x, y, _]) = (&seat.entry.car, state.xyz);
    Sprite {
        is_present: state.present,
        x,
        y,
        s: state.s.into(),
        heading: state.heading.into(),
        velocity: [state.velocity[0].into(), state.velocity[1].into()],
        length: car.length.into(),
        width: car.width.into(),
        bodywork: Bodywork::of(&car.name),
        position: state.tally.position,
        steering: state.steering.into(),
        is_braking: state.controls[2] > 0.05,
        is_boosting: false,
        is_airborne: state.airborne,
        is_off_course: state.off_course,
    }
}
