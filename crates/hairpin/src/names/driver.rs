//! Drivers' names, and their options.

use std::sync::Arc;

use hairpin_base::random::digest;
use hairpin_base::{Context, Result, ensure, invalid, settings};
use hairpin_drivatar::Drivatar;
use hairpin_env::Interface;
use hairpin_env::driver::{Actor, Skills};
use hairpin_rivals::{Habits, Persona};
use hairpin_vehicle::Car;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::offroad::is_courier;
use super::{
    CITY_POLICY, car, check_not_object, director, file, is_director, is_drivatar, is_mind, mind_file, policy,
    shipped_names, split,
};
use crate::options::Supplied;
use crate::worlds::Realm;
use crate::{Leaves, Mind};

/// A driver's name, resolved.
#[derive(Clone)]
pub struct Nominee {
    pub kind: DriverKind,
    /// Its own car, if it does not drive the player's.
    pub car: Option<Car>,
    /// The skill that it was given.
    pub skill: Option<f32>,
    /// The mind above it.
    pub mind: Option<Mind>,
    given: Given,
    /// What it is, whatever its file is called.
    pub name: String,
}

#[derive(Clone)]
pub enum DriverKind {
    Line,
    Waypoints,
    Drivatar(Arc<Drivatar>),
    Actor(Arc<dyn Actor>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    skill: Option<f32>,
    car: Option<String>,
    friend: Option<bool>,
    pace: Option<f32>,
    braking: Option<f32>,
    consistency: Option<f32>,
    tricks: Option<f32>,
    aggression: Option<f32>,
    apex: Option<f32>,
    width: Option<f32>,
    cornering: Option<f32>,
    throttle: Option<f32>,
    following: Option<f32>,
    passing: Option<f32>,
}

/// Whether an option of a mind's is for the driver under it, and not one of its own settings.
pub fn is_driver_option(key: &str) -> bool {
    key == "driver" || json!(Given::default()).get(key).is_some()
}

impl Nominee {
    pub fn skills(&self) -> Skills {
        let (even, given) = (Skills::even(self.skill.unwrap_or(1.0)), &self.given);
        Skills {
            pace: given.pace.unwrap_or(even.pace),
            braking: given.braking.unwrap_or(even.braking),
            consistency: given.consistency.unwrap_or(even.consistency),
            tricks: given.tricks.unwrap_or(even.tricks),
            aggression: given.aggression.unwrap_or(even.aggression),
        }
    }

    pub fn persona(&self) -> Persona {
        let (plain, given) = (Persona::default(), &self.given);
        Persona {
            apex: given.apex.unwrap_or(plain.apex),
            width: given.width.unwrap_or(plain.width),
            cornering: given.cornering.unwrap_or(plain.cornering),
            throttle: given.throttle.unwrap_or(plain.throttle),
        }
    }

    pub fn habits(&self) -> Habits {
        let (plain, given) = (Habits::default(), &self.given);
        Habits {
            following: given.following.unwrap_or(plain.following),
            passing: given.passing.unwrap_or(plain.passing),
            ..plain
        }
    }

    pub fn drivatar(&self) -> Option<&Drivatar> {
        if let DriverKind::Drivatar(drivatar) = &self.kind { Some(drivatar) } else { None }
    }

    /// What it was trained on, if it is a policy.
    pub fn interface(&self) -> Option<&Interface> {
        if let DriverKind::Actor(actor) = &self.kind { actor.interface() } else { None }
    }

    /// For a Drivatar in a `seat`, a bit for each of the `racers` that is its owner's friend. The player is first.
    pub fn friends(&self, seat: usize, racers: &[Option<&Nominee>]) -> u32 {
        let is_listed = |other: &Nominee| {
            self.drivatar()
                .zip(other.drivatar())
                .is_some_and(|(own, other)| own.friends().iter().any(|name| name == other.name()))
        };
        let is_friend = |&other: &usize| {
            (self.given.friend == Some(true) && (seat == 0 || other == 0)) || racers[other].is_some_and(is_listed)
        };
        (0..racers.len()).filter(|&other| other != seat).filter(is_friend).map(|other| 1 << other).sum()
    }

    /// What tells it from any driver that drives otherwise.
    pub fn identity(&self) -> Value {
        json!([
            self.mind.as_ref().map_or(self.name.clone(), |mind| format!(
                "{} under {:016x}",
                self.name,
                mind.identity()
            )),
            self.skills(),
            self.persona(),
            self.habits(),
            self.given.friend,
            self.drivatar().and(self.skill)
        ])
    }
}

/// `line`, `waypoints`, a policy, a Drivatar, a mind or a supplied driver, with options as in `line:skill=0.8,car=kart`.
pub fn driver(name: &str, supplied: &Supplied) -> Result<Nominee> {
    let minds = &supplied.minds;
    let supplied = supplied
        .actors
        .get(name)
        .map(|actor| DriverKind::Actor(Arc::clone(actor)))
        .or_else(|| supplied.drivatars.get(name).map(|drivatar| DriverKind::Drivatar(Arc::clone(drivatar))));
    if let Some(kind) = supplied {
        return Ok(Nominee { kind, car: None, skill: None, mind: None, given: Given::default(), name: name.into() });
    }
    let (base, options) = split(name)?;
    if let Some(mind) = minds.get(base) {
        return driver_under(mind.with(options).within(name)?, name);
    }
    check_not_object(name)?;
    ensure!(!is_director(name), "`{base}` is a director and not a driver; give it as `director` or `opponents`");
    if !is_mind(base) {
        return plain(name, base, options);
    }
    let mind = Mind::read(name, &Leaves::new(), &mind_file);
    ensure!(mind.is_ok() || director(base).is_err(), "`{base}` is not a driver; give a director's file as `director`");
    driver_under(mind?, name)
}

/// The driver under a mind, which was given by this `name`.
pub fn driver_under(mind: Mind, name: &str) -> Result<Nominee> {
    mind.check_realm(Realm::Circuit)?;
    let mut options = mind.options.clone();
    let base = options.remove("driver").unwrap_or("line".into());
    let base = base.as_str().filter(|base| !is_mind(base));
    let base = base.ok_or_else(|| invalid!("{name}: `driver` must name a driver that is not a mind"))?;
    Ok(Nominee { mind: Some(mind), ..plain(base, base, options).within(name)? })
}

/// A driver with no mind.
fn plain(name: &str, base: &str, options: Map<String, Value>) -> Result<Nominee> {
    let given: Given = settings::from_value(options.clone().into()).within(name)?;
    let (kind, known_as) = kind(base)?;
    for key in options.keys().filter(|key| !["skill", "car"].contains(&key.as_str())) {
        let (fits, owner) =
            if key == "friend" { (is_drivatar(base), "a Drivatar") } else { (base == "line", "`line`") };
        ensure!(fits, "{name}: only {owner} has `{key}`");
    }
    given.skill.map_or(Ok(()), |skill| settings::check_range("skill", skill, 0.0..=1.0)).within(name)?;
    let own_car = match (&kind, given.car.as_deref()) {
        (DriverKind::Drivatar(drivatar), Some("own")) => Some(drivatar.car().clone()),
        (_, own) => own.map(car).transpose().within(name)?,
    };
    let nominee = Nominee { kind, car: own_car, skill: given.skill, mind: None, given, name: known_as };
    nominee.skills().check().and(nominee.persona().check()).and(nominee.habits().check()).within(name).map(|()| nominee)
}

/// What a name without options is, and what that is known as.
fn kind(name: &str) -> Result<(DriverKind, String)> {
    Ok(match name {
        "line" => (DriverKind::Line, name.into()),
        "waypoints" => (DriverKind::Waypoints, name.into()),
        _ if is_drivatar(name) => {
            let drivatar = Drivatar::load(name)?;
            let known_as = format!("{}#{:016x}", drivatar.name(), digest(&drivatar.to_bytes()?));
            (DriverKind::Drivatar(Arc::new(drivatar)), known_as)
        }
        "lawful" | "active" | CITY_POLICY => return Err(invalid!("`{name}` drives in a city; name one as `city`")),
        _ if is_courier(name) => return Err(invalid!("`{name}` drives off road; name a `terrain`")),
        _ => {
            if !shipped_names().any(|known| known == name) {
                let racers = shipped_names().filter(|&known| known != CITY_POLICY && !is_courier(known));
                file("driver", name, ["line", "waypoints"].into_iter().chain(racers).chain(["mind:NAME"]))?;
            }
            let policy = policy(name)?;
            let known_as = format!("policy#{:016x}", digest(&policy.to_bytes()?));
            (DriverKind::Actor(Arc::new(policy)), known_as)
        }
    })
}
