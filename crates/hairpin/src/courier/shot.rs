//! A trek as the view draws it.

use hairpin_offroad::{Prop, Rover, RoverKind, Scene, Stance};
use hairpin_streets::plane::{Vector, flat};
use hairpin_view::{Garb, MissionDashboard, OffroadShot, Sprite, Wanderer};

/// One delivery as it stands, following its courier.
pub fn shot(scene: Scene<'_>) -> OffroadShot<'_> {
    let (info, controls, depot) = (scene.info(), scene.controls(), flat(scene.depot()));
    let figures = vec![
        ("DEPOT, m", format!("{:.0}", depot.distance(flat(scene.mover(0).xyz)))),
        ("CRATES", format!("{}/{}", info.crates, scene.scenario.rules.crates)),
        ("DAMAGE", format!("{:.0}%", 100.0 * info.damage)),
    ];
    let mut rovers: Vec<_> = scene.movers().map(wanderer).collect();
    rovers[0].sprite.is_braking = controls.pedal < 0.0;
    OffroadShot {
        terrain: scene.terrain,
        rovers,
        fixtures: scene.props().iter().map(Prop::fixture).collect(),
        items: scene.items().iter().map(|item| flat(item.xyz)).collect(),
        route: scene.path(0).into_iter().map(flat).collect(),
        depot: Some(depot),
        dashboard: MissionDashboard {
            figures,
            wanted: None,
            time_s: scene.trek.time_s().into(),
            controls: [controls.steer, controls.pedal.max(0.0), (-controls.pedal).max(0.0)].map(f64::from),
        },
    }
}

fn wanderer(rover: Rover) -> Wanderer {
    let garb = match rover.kind {
        RoverKind::Courier => Garb::Courier,
        RoverKind::Truck => Garb::Truck,
        RoverKind::Thief => Garb::Thief,
        RoverKind::Boss => Garb::Boss,
        _ => Garb::Gunner,
    };
    let ([x, y, _], [length, width]) = (rover.xyz.map(f64::from), rover.size.map(f64::from));
    let (heading, velocity) = (rover.heading.into(), rover.velocity.map(f64::from));
    Wanderer {
        garb,
        sprite: Sprite { x, y, heading, velocity, length, width, is_off_course: true, ..Sprite::default() },
        alertness: rover.alertness as usize,
        crates: rover.crates,
        is_out: rover.stance == Stance::Fallen,
        target: rover.shot_at.map(|id| id as usize),
    }
}
