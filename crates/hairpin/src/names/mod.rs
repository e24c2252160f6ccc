//! The one place where names become tracks, cities, terrains, cars, drivers, minds and directors.

mod anchor;
mod city;
mod driver;
mod mind;
mod offroad;

use std::path::Path;

pub use anchor::{NAMING_OPTIONS, anchor, anchored, recipe};
pub use city::{city, city_seat, is_city_driver_option, seat_under};
pub use driver::{DriverKind, Nominee, driver, driver_under, is_driver_option};
use hairpin_base::{Context, Error, Result, ensure, files, invalid, settings};
use hairpin_drivatar::Drivatar;
use hairpin_policy::Policy;
use hairpin_rivals::Script;
use hairpin_track::{Track, TrackOptions};
use hairpin_vehicle::Car;
pub use mind::{BUILT_IN_MIND, built_in_mind, is_mind, mind_file, mind_named, realm_of_mind};
pub use offroad::{GENERATED, courier, fingerprint, hunter, hunter_under, is_hunter_option, scripted_courier, terrain};
use serde::Deserialize;
use serde_json::{Map, Value};

const CITY_POLICY: &str = "city-road";
const SHIPPED: [(&str, &[u8]); 4] = [
    ("time-trial-gt3", include_bytes!("../../../../checkpoints/time-trial-gt3.safetensors")),
    ("racer-gt3", include_bytes!("../../../../checkpoints/racer-gt3.safetensors")),
    (CITY_POLICY, include_bytes!("../../../../checkpoints/city-road.safetensors")),
    ("courier-rally", include_bytes!("../../../../checkpoints/courier-rally.safetensors")),
];

/// A built-in track, `generated:SEED`, `rough:SEED`, or a file. A file may take options, as in
/// `lap.gpx:width=9,closed=true`. A Drivatar's file stands for its latest circuit, or another: `ada.drivatar:circuit=2`.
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
    if is_drivatar(path) {
        return circuit_of(&Drivatar::load(path)?, options).within(name);
    }
    let given: Given = settings::from_value(options.into()).within(name)?;
    let mut options = TrackOptions::default();
    (options.width, options.closed) = (given.width, given.closed);
    Track::load_with(
        file("track", path, Track::BUILT_IN.iter().copied().chain(["generated:SEED", "rough:SEED"]))?,
        &options,
    )
}

fn circuit_of(drivatar: &Drivatar, options: Map<String, Value>) -> Result<Track> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Given {
        circuit: Option<usize>,
    }

    let (mut tracks, number) = (drivatar.tracks(), settings::from_value::<Given>(options.into())?.circuit.unwrap_or(1));
    settings::check_range("circuit", number, 1..=tracks.len()).map(|()| tracks.swap_remove(number - 1))
}

pub fn is_drivatar(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("drivatar"))
}

/// A built-in car, a TOML file or a Drivatar's own, with any keys changed as in `gt3:abs=false,mass=1400`. Four numbers
/// make a car too: `simple:grip=1.2,acceleration=6,braking=10,top_speed=60`.
pub fn car(name: &str) -> Result<Car> {
    let (base, changes) = split(name)?;
    if base == Car::SIMPLE {
        return Car::simple(changes).within(name);
    }
    let car = match Car::built_in_names().any(|known| known == base) {
        true => Car::built_in(base)?,
        false if is_drivatar(base) => Drivatar::load(base)?.car().clone(),
        false => Car::load(file("car", base, Car::built_in_names().chain([Car::SIMPLE]))?)?,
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
pub fn split(name: &str) -> Result<(&str, Map<String, Value>)> {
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
