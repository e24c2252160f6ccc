//! Settings from TOML, JSON or `name:key=value` strings, with errors that name the key.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result, ensure, invalid};

/// The largest settings file, in bytes.
pub const MAX_FILE_BYTES: u64 = crate::files::MB;

/// Reads TOML whose optional top-level `version` is at most `newest`.
pub fn from_toml<T: DeserializeOwned>(text: &str, newest: u32) -> Result<T> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        // Text copied from a web page often has these, and the parser would blame something else.
        let is_odd_space = |letter: &char| letter.is_whitespace() && !letter.is_ascii();
        let odd = text.lines().nth(line - 1).and_then(|line| line.chars().find(is_odd_space));
        let hint = odd.map(|odd| format!("; it has the space U+{:04X}, where TOML takes only a plain one", odd as u32));
        invalid!("line {line}: {}{}", error.message().trim(), hint.unwrap_or_default())
    })?;
    if let Some(version) = table.remove("version") {
        let number = version.as_integer().and_then(|number| u32::try_from(number).ok());
        check_version(number.ok_or_else(|| invalid!("`version` must be a whole number, not {version}"))?, newest)?;
    }
    from_value(to_json(toml::Value::Table(table), "")?)
}

/// Refuses a format version that this release does not know.
pub fn check_version(found: u32, newest: u32) -> Result<()> {
    ensure!(found <= newest, "format version {found} is newer than this Hairpin reads ({newest}); upgrade Hairpin");
    Ok(())
}

/// Reads settings from a JSON value. A count may be written as `3.0` or `1e6`.
pub fn from_value<T: DeserializeOwned>(mut value: Value) -> Result<T> {
    make_whole(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| explain(&error.path().to_string(), error.inner()))
}

/// Splits `line:skill=0.8,car=kart` into its name and options. A colon that no `key=` follows is part of the name.
pub fn split_options(text: &str) -> Result<(&str, Map<String, Value>)> {
    let head = text.split_once('=').and_then(|(head, _)| head.rsplit_once(':'));
    let is_key = |key: &str| key.trim().chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter));
    let Some((name, _)) = head.filter(|(_, key)| is_key(key)) else {
        return Ok((text.trim(), Map::new()));
    };
    let (mut options, mut depth) = (Value::Object(Map::new()), 0);
    // A comma inside a list does not part options.
    let pairs = text[name.len() + 1..].split(|letter| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        letter == ',' && depth == 0
    });
    for pair in pairs {
        let (key, value) = pair.split_once('=').ok_or_else(|| invalid!("`{pair}` in `{text}` is not KEY=VALUE"))?;
        merge(&mut options, nested(key.trim(), parse_value(value)));
    }
    Ok((name.trim(), from_value(options)?))
}

/// A table with `value` under a key whose dots reach into further tables.
pub fn nested(key: &str, value: Value) -> Value {
    key.rsplitn(8, '.').fold(value, |value, key| serde_json::json!({ key: value }))
}

/// Reads the right-hand side of `key=value`: TOML where it is valid, and otherwise plain text.
pub fn parse_value(text: &str) -> Value {
    let text = text.trim();
    let toml = text.parse().ok().and_then(|value| to_json(value, "").ok());
    toml.or_else(|| text.parse().ok().and_then(serde_json::Number::from_f64).map(Value::Number))
        .unwrap_or_else(|| text.into())
}

/// Lays `changes` over `base`, table by table.
pub fn merge(base: &mut Value, changes: Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(base.entry(key).or_insert(Value::Null), change);
            }
        }
        (base, change) => *base = change,
    }
}

/// Refuses a value outside its range, NaN included.
pub fn check_range<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    ensure!(range.contains(&value), "`{key}` must be from {} to {}, not {value}", range.start(), range.end());
    Ok(())
}

/// The error for a name that is none of `known`, with the likely meaning if there is one.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: Vec<_> = known.into_iter().collect();
    let lower: String = name.to_lowercase().chars().take(64).collect();
    let scored = known.iter().map(|option| (strsim::jaro_winkler(&lower, option), option));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, option)) if likeness > 0.85 => invalid!("unknown {what} `{name}`; did you mean `{option}`?"),
        Some(_) => invalid!("unknown {what} `{name}`; expected one of {}", known.join(", ")),
        None => invalid!("unknown {what} `{name}`; none is expected here"),
    }
}

/// Rewrites serde's message, which quotes the offending name and then each known one in backticks.
fn explain(path: &str, error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let parent = path.rsplit_once('.').map_or("", |(parent, _)| parent);
    let (table, error) = match quoted.next() {
        Some(name) if message.starts_with("unknown field") => (parent, unknown("key", name, quoted)),
        Some(name) if message.starts_with("unknown variant") => (path, unknown("value", name, quoted)),
        _ => (path, Error::invalid(plain_words(&message))),
    };
    if matches!(table, "" | ".") { error } else { invalid!("`{table}`: {error}") }
}

fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(table) => table.values_mut().for_each(make_whole),
        _ => {
            if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15) {
                *value = (whole as i64).into();
            }
        }
    }
}

fn plain_words(message: &str) -> String {
    let types = [("f32", "a number"), ("f64", "a number")];
    let counts = ["u32", "u64", "usize"].map(|name| (name, "a whole number, 0 or more"));
    let message = match message.split_once("an array of length ") {
        Some((before, count)) if count.parse::<usize>().is_ok() => format!("{before}a list of {count} numbers"),
        _ => message.replace("missing field", "missing key").replace("fewer elements in array", "a shorter list"),
    };
    types
        .into_iter()
        .chain(counts)
        .fold(message, |text, (name, words)| text.replace(&format!("expected {name}"), &format!("expected {words}")))
}

/// JSON has no NaN or infinity, and serde would turn them into "not given".
fn to_json(value: toml::Value, key: &str) -> Result<Value> {
    Ok(match value {
        toml::Value::Float(number) => {
            ensure!(number.is_finite(), "`{key}` must be a finite number, not {number}");
            number.into()
        }
        toml::Value::Integer(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::String(text) => text.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(|item| to_json(item, key)).collect::<Result<_>>()?,
        toml::Value::Table(table) => {
            let entries = table.into_iter().map(|(key, item)| to_json(item, &key).map(|item| (key, item)));
            Value::Object(entries.collect::<Result<_>>()?)
        }
    })
}

/// Declares a struct with a switch for each behaviour of a world's.
#[macro_export]
macro_rules! switches {
    ($switches:ident: $($(#[$doc:meta])* $name:ident,)*) => {
        /// A switch for each behaviour, so that a test can show what goes wrong without it. All are on by default.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $switches {
            $($(#[$doc])* pub $name: bool,)*
        }

        impl Default for $switches {
            fn default() -> Self {
                Self { $($name: true,)* }
            }
        }
    };
}
