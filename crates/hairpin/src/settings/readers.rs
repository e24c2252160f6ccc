//! Reading options that may be written in more than one way.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::workshop::MAX_VENUES;

/// Reads a value, or `"none"`, since TOML and the command line have no null.
pub fn or_none<'de, D: Deserializer<'de>, T: for<'a> Deserialize<'a>>(input: D) -> Result<Option<T>, D::Error> {
    let value = Value::deserialize(input)?;
    if value == "none" { Ok(None) } else { serde_json::from_value(value).map_err(D::Error::custom) }
}

/// Reads a table of settings; or `true` for their defaults, or `false` for none.
pub fn on_or_off<'de, D: Deserializer<'de>, T: for<'a> Deserialize<'a> + Default>(
    input: D,
) -> Result<Option<T>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::Bool(is_on) => Ok(is_on.then(T::default)),
        table @ Value::Object(_) => hairpin_base::settings::from_value(table).map(Some).map_err(D::Error::custom),
        other => Err(D::Error::custom(format!("it must be true, false or a table of keys, not {other}"))),
    }
}

/// Reads the names of tracks or cities, with each `generated:FIRST-LAST` or `rough:FIRST-LAST` spelt out.
pub fn place_names<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let mut places = Vec::new();
    for name in one_or_many::<_, String>(input)? {
        let (kind, rest) =
            name.split_once(':').filter(|(kind, _)| ["generated", "rough"].contains(kind)).unwrap_or_default();
        let (seeds, options) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
        let ends = seeds.split_once('-');
        match ends.and_then(|(first, last)| Some((first.parse::<u64>().ok()?, last.parse::<u64>().ok()?))) {
            Some((first, last))
                if last < first || (last - first).saturating_add(places.len() as u64) >= MAX_VENUES as u64 =>
            {
                return Err(D::Error::custom(format!("`{name}` must count upwards, to at most {MAX_VENUES} in all")));
            }
            Some((first, last)) => places.extend((first..=last).map(|seed| format!("{kind}:{seed}{options}"))),
            None => places.push(name),
        }
    }
    Ok(places)
}

/// Reads a list, or one item as a list of one, or nothing as an empty list.
pub fn one_or_many<'de, D: Deserializer<'de>, T: for<'a> Deserialize<'a>>(input: D) -> Result<Vec<T>, D::Error> {
    let items = match Value::deserialize(input)? {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        item => vec![item],
    };
    items.into_iter().map(|item| serde_json::from_value(item).map_err(D::Error::custom)).collect()
}
