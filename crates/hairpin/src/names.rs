//! The one place where names become tracks, cars, drivers and directors.

use std::path::Path;
use std::sync::Arc;

use hairpin_base::random::digest;
use hairpin_base::{Context, Error, Result, ensure, files, invalid, settings};
use hairpin_env::driver::{Actor, Skills};
use hairpin_policy::Policy;
use hairpin_rivals::Script;
use hairpin_track::{Track, TrackOptions};
use hairpin_vehicle::Car;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::options::Supplied;

const SHIPPED: [(&str, &[u8]); 2] = [
    ("time-trial-gt3", include_bytes!("../../../checkpoints/time-trial-gt3.safetensors")),
    ("racer-gt3", include_bytes!("../../../checkpoints/racer-gt3.safetensors")),
];

/// A built-in track, `generated:SEED`, `rough:SEED`, or a file. A file may take options, as in
/// `lap.gpx:width=9,closed=true`.
pub fn track(name: &str) -> Result<Track> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Given {
        width: Option<f64>,
        closed: Option<bool>,
    }

    if let Some(track) = Track::built_in(name) {
        return Ok(track);
    }
    check_not_object(name)?;
    if let Some((kind @ ("generated" | "rough"), seed)) = name.split_once(':') {
        let seed = seed
            .parse()
            .map_err(|_| invalid!("the seed in `{name}` must be a whole number, 0 or more, with no options"))?;
        return Ok(if kind == "rough" { Track::generate_rough(seed) } else { Track::generate(seed) });
    }
    let (path, options) = split(name)?;
    if Track::BUILT_IN.contains(&path) {
        return Err(invalid!("the built-in track `{path}` takes no options"));
    }
    let given: Given = settings::from_value(options.into()).within(name)?;
    let mut options = TrackOptions::default();
    (options.width, options.closed) = (given.width, given.closed);
    Track::load_with(
        file("track", path, Track::BUILT_IN.iter().copied().chain(["generated:SEED", "rough:SEED"]))?,
        &options,
    )
}

/// A built-in car or a TOML file, with any keys changed as in `gt3:abs=false,mass=1400`.
pub fn car(name: &str) -> Result<Car> {
    let (base, changes) = split(name)?;
    let car = match Car::built_in_names().any(|known| known == base) {
        true => Car::built_in(base)?,
        false => Car::load(file("car", base, Car::built_in_names())?)?,
    };
    car.with(changes).within(name)
}

/// A shipped checkpoint, or a policy's file.
pub fn policy(name: &str) -> Result<Policy> {
    match SHIPPED.iter().find(|(known, _)| *known == name) {
        Some((_, bytes)) => Policy::from_bytes(bytes),
        None => check_not_object(name).and_then(|()| Policy::load(file("policy", name, shipped_names())?)),
    }
}

fn shipped_names() -> impl Iterator<Item = &'static str> {
    SHIPPED.into_iter().map(|(name, _)| name)
}

/// A driver's name, resolved.
#[derive(Clone)]
pub struct Nominee {
    pub kind: DriverKind,
    /// Its own car, if it does not drive the player's.
    pub car: Option<Car>,
    /// The skill that it was given, and any parts of that which were given apart.
    pub skill: Option<f32>,
    traits: Traits,
    /// What it is, whatever its file is called.
    name: String,
}

#[derive(Clone)]
pub enum DriverKind {
    Line,
    Waypoints,
    Actor(Arc<dyn Actor>),
}

/// Pace, braking, consistency, tricks and aggression.
type Traits = [Option<f32>; 5];

impl Nominee {
    pub fn skills(&self) -> Skills {
        let (even, [pace, braking, consistency, tricks, aggression]) =
            (Skills::even(self.skill.unwrap_or(1.0)), self.traits);
        Skills {
            pace: pace.unwrap_or(even.pace),
            braking: braking.unwrap_or(even.braking),
            consistency: consistency.unwrap_or(even.consistency),
            tricks: tricks.unwrap_or(even.tricks),
            aggression: aggression.unwrap_or(even.aggression),
        }
    }

    /// What tells it from any driver that drives otherwise.
    pub fn identity(&self) -> Value {
        json!([self.name, self.skills()])
    }
}

/// `line`, `waypoints`, a policy or a supplied driver, with options as in `line:skill=0.8,car=kart`.
pub fn driver(name: &str, supplied: &Supplied) -> Result<Nominee> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Given {
        skill: Option<f32>,
        pace: Option<f32>,
        braking: Option<f32>,
        consistency: Option<f32>,
        tricks: Option<f32>,
        aggression: Option<f32>,
        car: Option<String>,
    }

    if let Some(actor) = supplied.actors.get(name) {
        let kind = DriverKind::Actor(Arc::clone(actor));
        return Ok(Nominee { kind, car: None, skill: None, traits: Traits::default(), name: name.into() });
    }
    check_not_object(name)?;
    let (base, options) = split(name)?;
    ensure!(!is_director(name), "`{base}` is a director and not a driver; give it as `director` or `opponents`");
    ensure!(!base.ends_with(".toml"), "`{base}` is not a driver; give a director's file as `director`");
    let Given { skill, pace, braking, consistency, tricks, aggression, car: own_car } =
        settings::from_value(options.into()).within(name)?;
    let traits = [pace, braking, consistency, tricks, aggression];
    let (kind, known_as) = match base {
        "line" => (DriverKind::Line, base.into()),
        "waypoints" => (DriverKind::Waypoints, base.into()),
        _ => {
            if !shipped_names().any(|known| known == base) {
                file("driver", base, ["line", "waypoints"].into_iter().chain(shipped_names()))?;
            }
            let policy = policy(base)?;
            let known_as = format!("policy#{:016x}", digest(&policy.to_bytes()?));
            (DriverKind::Actor(Arc::new(policy)), known_as)
        }
    };
    ensure!(base == "line" || traits == Traits::default(), "{name}: only `line` has skills other than `skill`");
    skill.map_or(Ok(()), |skill| settings::check_range("skill", skill, 0.0..=1.0)).within(name)?;
    let nominee =
        Nominee { kind, car: own_car.as_deref().map(car).transpose().within(name)?, skill, traits, name: known_as };
    nominee.skills().check().within(name).map(|()| nominee)
}

/// Whether a name is a built-in director's, with any options. Among opponents, it is short for `line` drivers under it.
pub fn is_director(name: &str) -> bool {
    split(name).is_ok_and(|(base, _)| Script::built_in_names().any(|known| known == base))
}

/// `none`, a built-in director or a TOML file, with any keys changed as in `pure:scale=0.3`.
pub fn director(name: &str) -> Result<Option<Script>> {
    if name == "none" {
        return Ok(None);
    }
    let (base, changes) = split(name)?;
    ensure!(base != "none", "`none` takes no options; change one of the directors, as in `arcade:items.boxes=3`");
    let script = match Script::built_in(base) {
        Some(script) => script,
        None => {
            let path = file("director", base, Script::built_in_names().chain(["none"]))?;
            Script::from_toml(&files::read_text(path, settings::MAX_FILE_BYTES)?).within(base)?
        }
    };
    script.with(changes).within(name).map(Some)
}

/// An object goes by a name that ends in `#` and a number, which means nothing without the object.
fn check_not_object(name: &str) -> Result<()> {
    let tag = name.rsplit_once('#').filter(|(_, tag)| u64::from_str_radix(tag, 16).is_ok());
    ensure!(tag.is_none() || Path::new(name).exists(), "`{name}` was given as an object, and must be given again");
    Ok(())
}

/// A name and its options. A file whose own name looks as if it had options is still that file.
fn split(name: &str) -> Result<(&str, Map<String, Value>)> {
    if Path::new(name).is_file() { Ok((name, Map::new())) } else { settings::split_options(name) }
}

/// `name` as a path, unless it is a bare word that is no file, and so more likely a slip for one of the `known` names.
pub fn file<'a, 'b>(what: &str, name: &'a str, known: impl IntoIterator<Item = &'b str>) -> Result<&'a Path> {
    let path = Path::new(name);
    if path.exists() || name.contains(['.', '/', '\\']) {
        return Ok(path);
    }
    let error = settings::unknown(what, name, known).to_string();
    Err(Error::invalid(if error.ends_with('?') { error } else { error + ", or a file" }))
}

/// A name that means the same from any working directory.
pub fn anchored(name: &str) -> String {
    let is_built_in = |name| {
        Track::BUILT_IN.contains(&name)
            || Car::built_in_names().chain(Script::built_in_names()).chain(shipped_names()).any(|known| known == name)
    };
    let path = split(name).ok().map(|(path, _)| path).filter(|&path| !is_built_in(path) && Path::new(path).is_file());
    let absolute =
        path.and_then(|path| Some((path, std::path::absolute(path).ok()?.into_os_string().into_string().ok()?)));
    absolute.map_or(name.into(), |(path, absolute)| name.replacen(path, &absolute, 1))
}
