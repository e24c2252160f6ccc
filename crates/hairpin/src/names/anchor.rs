//! Names that mean the same from any working directory.

use std::path::Path;

use hairpin_rivals::Script;
use hairpin_track::Track;
use hairpin_vehicle::Car;
use serde::Serialize;
use serde_json::{Value, json};

use super::offroad::is_courier;
use super::{shipped_names, split};

/// The options of a name that are names themselves, as in `line:car=van.toml`.
pub const NAMING_OPTIONS: [&str; 2] = ["car", "driver"];

/// Any world's settings as a snapshot keeps them.
pub fn recipe(settings: &impl Serialize) -> Value {
    let mut recipe = json!(settings);
    for key in ["track", "city", "terrain", "car", "opponents", "director", "fugitive"] {
        recipe.get_mut(key).into_iter().for_each(anchor);
    }
    recipe
}

/// Makes a name, or each of a list of them, [`anchored`].
pub fn anchor(names: &mut Value) {
    match names {
        Value::String(name) => *name = anchored(name),
        Value::Array(names) => names.iter_mut().for_each(anchor),
        _ => {}
    }
}

/// A name whose file, and any that its options name, are given by absolute paths.
pub fn anchored(name: &str) -> String {
    let Ok((base, options)) = split(name) else { return name.into() };
    let Some((before, tail)) = name.split_once(base) else { return name.into() };
    let inner = NAMING_OPTIONS.iter().filter_map(|key| Some((key, options.get(*key)?.as_str()?)));
    let tail = inner.fold(tail.to_owned(), |tail, (key, inner)| {
        // A comma would end the option.
        let path = absolute(inner).filter(|path| !path.contains([',', '[', ']']));
        path.map_or(tail.clone(), |path| tail.replacen(&format!("{key}={inner}"), &format!("{key}={path}"), 1))
    });
    format!("{before}{}{tail}", absolute(base).as_deref().unwrap_or(base))
}

/// The whole path of the file that a name without options stands for, if it does.
fn absolute(name: &str) -> Option<String> {
    let is_built_in = Track::BUILT_IN.contains(&name)
        || [Car::SIMPLE, "none", "own", "line", "waypoints", "lawful", "active"].contains(&name)
        || is_courier(name)
        || Car::built_in_names().chain(Script::built_in_names()).chain(shipped_names()).any(|known| known == name);
    let path = Some(Path::new(name)).filter(|path| !is_built_in && path.is_file())?;
    std::path::absolute(path).ok()?.into_os_string().into_string().ok()
}
