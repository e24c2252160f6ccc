//! A mind's files, gathered into one description.

use std::collections::BTreeMap;

use hairpin_base::settings::{from_toml, from_value, merge, unknown};
use hairpin_base::{Context, Result, ensure, invalid};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::expression::Formula;
use crate::facts::FactsSpec;
use crate::goals::GoalsSpec;
use crate::packages::{ActionSpec, Listed};
use crate::tree::Forest;
use crate::{Names, Source};

/// The newest format of a mind's file.
const VERSION: u32 = 1;

const KEYS: [&str; 12] = [
    "include",
    "period_s",
    "main",
    "host",
    "settings",
    "values",
    "blackboard",
    "trees",
    "facts",
    "faction",
    "packages",
    "activities",
];

/// All that a mind's files say. A file is added before those that it includes, and what it sets stands.
#[derive(Default)]
pub(super) struct Description {
    pub period_s: Option<f32>,
    /// The main tree's name, which is empty if a file says that there is none.
    pub main: Option<String>,
    pub host: Option<Value>,
    pub names: Names,
    pub forest: Forest,
    pub goals: GoalsSpec,
    pub facts: FactsSpec,
    pub faction: Option<Value>,
    pub packages: Vec<Listed>,
    pub activities: Vec<Listed>,
}

impl Description {
    /// Takes in a file, and returns the paths that it includes.
    pub fn add(&mut self, source: &Source) -> Result<Vec<String>> {
        if source.is_xml() {
            let xml = self.forest.add_xml(&source.path, &source.text)?;
            self.main = self.main.take().or(xml.main);
            return Ok(xml.includes);
        }
        let mut file: Map<String, Value> = from_toml(&source.text, VERSION)?;
        let includes = file.shift_remove("include").map_or(Ok(Vec::new()), |list| read("include", list))?;
        let has_main = file.get("trees").is_some_and(|trees| trees.get("main").is_some());
        for (key, value) in file {
            self.add_key(&source.path, &key, value)?;
        }
        self.main = self.main.take().or(has_main.then(|| "main".into()));
        Ok(includes)
    }

    fn add_key(&mut self, path: &str, key: &str, value: Value) -> Result<()> {
        match key {
            "period_s" => self.period_s = self.period_s.or(Some(read(key, value)?)),
            "main" => self.main = self.main.take().or(Some(read(key, value)?)),
            "host" => lay_under(&mut self.host, read(key, value)?),
            "faction" => lay_under(&mut self.faction, read(key, value)?),
            "settings" => {
                for (name, value) in read::<Map<_, _>>(key, value)? {
                    let number = setting(&name, &value)?;
                    self.names.settings.entry(name).or_insert(number);
                }
            }
            "values" => fill_gaps(&mut self.names.values, read::<BTreeMap<_, Formula>>(key, value)?),
            "blackboard" => fill_gaps(&mut self.names.blackboard, read(key, value)?),
            "trees" => self.forest.add_toml(path, &read(key, value)?)?,
            "facts" => self.facts.extend(read(key, value)?),
            "packages" => list(&mut self.packages, "package", path, read(key, value)?)?,
            "activities" => list(&mut self.activities, "activity", path, read(key, value)?)?,
            _ if GoalsSpec::TABLES.contains(&key) => self.goals.add(path, key, &read(key, value)?)?,
            _ => return Err(unknown("key", key, KEYS.into_iter().chain(GoalsSpec::TABLES))),
        }
        Ok(())
    }
}

/// The number that a setting stands for.
pub(super) fn setting(name: &str, value: &Value) -> Result<f32> {
    let number = value.as_bool().map(f64::from).or(value.as_f64());
    number
        .map(|number| number as f32)
        .ok_or_else(|| invalid!("setting `{name}` must be a number or boolean, not {value}"))
}

fn read<T: DeserializeOwned>(key: &str, value: Value) -> Result<T> {
    from_value(value).within(format_args!("`{key}`"))
}

fn lay_under(upper: &mut Option<Value>, lower: Map<String, Value>) {
    let mut lower = Value::Object(lower);
    if let Some(upper) = upper.take() {
        merge(&mut lower, upper);
    }
    *upper = Some(lower);
}

fn fill_gaps<T>(upper: &mut BTreeMap<String, T>, lower: BTreeMap<String, T>) {
    for (name, value) in lower {
        upper.entry(name).or_insert(value);
    }
}

fn list(all: &mut Vec<Listed>, noun: &str, path: &str, tables: BTreeMap<String, Value>) -> Result<()> {
    for (name, table) in tables {
        if let Some(known) = all.iter().find(|known| known.name == name) {
            return Err(invalid!("{noun} `{name}` is already in {}", known.file));
        }
        ensure!(all.len() < crate::packages::MAX_PACKAGES, "{noun} `{name}` is over the limit of {}", all.len());
        let bytes = table.to_string().len();
        let spec: ActionSpec = from_value(table).within(format_args!("{noun} `{name}`"))?;
        all.push(Listed { name, file: path.into(), spec, bytes });
    }
    Ok(())
}
