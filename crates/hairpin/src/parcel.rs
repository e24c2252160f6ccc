//! Settings for another machine, with the files that they name.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use base64::prelude::{BASE64_STANDARD, Engine};
use hairpin_base::{Error, Result, ensure, files};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::names::NAMING_OPTIONS;
use crate::worlds::Realm;
use crate::{Leaves, Mind, names};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAX_FILE_BYTES: u64 = 256 * files::MB;
/// The keys whose values are names.
const NAMING: [&str; 9] = ["track", "city", "terrain", "fugitive", "car", "opponents", "director", "driver", "drivers"];

#[derive(Serialize, Deserialize)]
struct Parcel {
    version: String,
    settings: Value,
    /// By their paths as the settings have them: where each is to go, and its contents.
    files: BTreeMap<String, (Vec<String>, String)>,
}

/// Packs any `settings` in which names stand under their usual keys.
pub fn pack(settings: &impl Serialize) -> Result<String> {
    let (mut settings, mut files) = (json!(settings), BTreeMap::new());
    each_name(&mut settings, false, &mut |name| {
        for path in
            paths_in(name).into_iter().filter(|path| names::anchored(path) != *path || Path::new(path).is_absolute())
        {
            let whole = std::path::absolute(&path).map_err(Error::failed)?;
            let contents = BASE64_STANDARD.encode(files::read(&whole, MAX_FILE_BYTES)?);
            files.insert(path, (place_of(&whole), contents));
        }
        Ok(())
    })?;
    Ok(json!(Parcel { version: VERSION.into(), settings, files }).to_string())
}

/// Files keep their folders, since a track may be called after those, and a mind's files find each other by them.
fn place_of(path: &Path) -> Vec<String> {
    path.components().fold(Vec::new(), |mut place, part| {
        match part {
            Component::Normal(name) => place.push(name.to_string_lossy().into()),
            Component::ParentDir => drop(place.pop()),
            _ => {}
        }
        place
    })
}

/// The settings again, which now name copies of the files. Those last as long as the folder does.
pub fn open<T: DeserializeOwned>(parcel: &str) -> Result<(T, TempDir)> {
    let Parcel { version, mut settings, files } = serde_json::from_str(parcel).map_err(Error::failed)?;
    ensure!(version == VERSION, "this worker has Hairpin {VERSION}, but the job is from {version}");
    let (folder, mut copies) = (tempfile::tempdir().map_err(Error::failed)?, BTreeMap::new());
    for (path, (place, contents)) in files {
        let place = place.iter().filter_map(|part| Path::new(part).file_name());
        let copy = place.fold(folder.path().to_owned(), |path, part| path.join(part));
        files::write(&copy, &BASE64_STANDARD.decode(contents).map_err(Error::failed)?)?;
        copies.insert(path, copy.to_string_lossy().into_owned());
    }
    each_name(&mut settings, false, &mut |name| {
        *name = relocated(name, &copies);
        Ok(())
    })?;
    Ok((hairpin_base::settings::from_value(settings)?, folder))
}

fn each_name(value: &mut Value, is_name: bool, visit: &mut dyn FnMut(&mut String) -> Result<()>) -> Result<()> {
    match value {
        Value::String(name) if is_name => visit(name),
        Value::Array(items) => items.iter_mut().try_for_each(|item| each_name(item, is_name, visit)),
        Value::Object(table) => {
            table.iter_mut().try_for_each(|(key, item)| each_name(item, NAMING.contains(&key.as_str()), visit))
        }
        _ => Ok(()),
    }
}

/// The files that a name may stand for: its own, those of a driver's car and of a mind's driver, and what a mind includes.
fn paths_in(name: &str) -> Vec<String> {
    let Ok((path, options)) = names::split(name) else { return Vec::new() };
    let inner = NAMING_OPTIONS.iter().filter_map(|key| options.get(*key)?.as_str()).flat_map(paths_in);
    let mind = Realm::ALL
        .into_iter()
        .filter(|_| names::is_mind(path))
        .find_map(|realm| Mind::read(path, &Leaves::of(realm), &names::mind_file).ok());
    let own = mind.iter().flat_map(Mind::sources).map(|(path, _)| path).chain([path]);
    let own = own.chain(mind.iter().flat_map(|mind| mind.options.values()).filter_map(Value::as_str));
    inner.chain(own.filter(|path| Path::new(path).is_file()).map(String::from)).collect()
}

fn relocated(name: &str, copies: &BTreeMap<String, String>) -> String {
    if let Some(copy) = copies.get(name) {
        return copy.clone();
    }
    let Ok((path, options)) = hairpin_base::settings::split_options(name) else { return name.into() };
    let (head, tail) =
        name.split_once(path).map_or(("", ""), |(_, tail)| (copies.get(path).map_or(path, String::as_str), tail));
    let inner = NAMING_OPTIONS.iter().filter_map(|key| options.get(*key)?.as_str());
    head.to_owned() + &inner.fold(tail.to_owned(), |tail, name| tail.replacen(name, &relocated(name, copies), 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mind_travels_with_all_that_it_includes() {
        let home = tempfile::tempdir().unwrap();
        files::write(&home.path().join("parts/tree.toml"), b"trees.main = 'Attack'").unwrap();
        files::write(&home.path().join("minds/mine.toml"), b"include = ['../parts/tree.toml']").unwrap();
        let parcel =
            pack(&json!({ "driver": format!("{}/minds/mine.toml:skill=0.5", home.path().display()) })).unwrap();
        drop(home);

        let (opened, _folder): (Value, _) = open(&parcel).unwrap();
        assert_eq!(Mind::load(opened["driver"].as_str().unwrap(), &Leaves::new()).unwrap().sources().count(), 2);
    }

    #[test]
    fn every_file_that_is_named_travels_under_its_own_name_and_nothing_else_changes() {
        let home = tempfile::tempdir().unwrap();
        let [track, car] = ["Monza.csv", "my car.toml"].map(|name| home.path().join(name).display().to_string());
        [&track, &car].into_iter().for_each(|path| std::fs::write(path, path).unwrap());
        let rivals = [format!("line:skill=0.5,car={car}"), "racer-gt3".into()];
        let settings =
            json!({ "env": { "track": [format!("{track}:width=9"), "larkhill"] }, "opponents": rivals, "note": track });
        let parcel = pack(&settings).unwrap();
        drop(home);

        let (opened, _folder): (Value, _) = open(&parcel).unwrap();
        let copy = opened["env"]["track"][0].as_str().unwrap().strip_suffix(":width=9").unwrap();
        assert!(copy.ends_with("Monza.csv") && std::fs::read_to_string(copy).unwrap() == track);
        let copy = opened["opponents"][0].as_str().unwrap().strip_prefix("line:skill=0.5,car=").unwrap();
        assert_eq!(std::fs::read_to_string(copy).unwrap(), car);
        assert_eq!(
            [&opened["env"]["track"][1], &opened["opponents"][1], &opened["note"]],
            ["larkhill", "racer-gt3", &track]
        );
    }
}
