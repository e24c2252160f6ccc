//! A column's name and unit.

/// Words that are units where they end a name, as in `speed_kph`, or fill a row under the header.
const UNITS: &[&str] = &[
    "m", "km", "cm", "mm", "ft", "yd", "mi", "metre", "metres", "meter", "meters", "feet", "rad", "radians", "deg",
    "degrees", "°", "s", "ms", "sec", "seconds", "mps", "m/s", "kph", "kmh", "km/h", "mph", "mps2", "m/s2", "radpm",
    "1/m", "g", "rpm", "%", "pct", "percent",
];

/// What a header says about one column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// The name as written.
    pub name: String,
    /// The name's letters and digits in lower case, without the unit: `Width_Left (m)` gives `widthleft`.
    pub key: String,
    /// The unit in lower case, from brackets, the end of the name or a row of units; empty if none is given.
    pub unit: String,
}

impl Column {
    /// What the heading `name` says.
    pub fn new(name: &str) -> Self {
        let lower = name.to_lowercase();
        let (stem, unit) = split_unit(&lower);
        let key = stem.chars().filter(|letter| letter.is_alphanumeric()).collect();
        Self { name: name.to_owned(), key, unit: bare_unit(unit) }
    }

    /// Takes the unit from a row of units, unless the name gave one.
    pub(super) fn adopt_unit(&mut self, cell: &str) {
        if self.unit.is_empty() {
            self.unit = bare_unit(cell);
        }
    }
}

/// Whether a cell holds a unit and nothing else.
pub fn is_unit(cell: &str) -> bool {
    cell.starts_with(['(', '[']) || UNITS.contains(&bare_unit(cell).as_str())
}

fn bare_unit(text: &str) -> String {
    text.trim_matches(|letter: char| letter.is_whitespace() || "()[]".contains(letter)).to_lowercase()
}

fn split_unit(name: &str) -> (&str, &str) {
    if let Some(bracket) = name.rfind(['(', '[']).filter(|&bracket| bracket > 0 && name.ends_with([')', ']'])) {
        return name.split_at(bracket);
    }
    let mut splits =
        name.match_indices(['_', ' ', '/', '-', '.']).map(|(place, _)| (&name[..place], &name[place + 1..]));
    let found = splits.find(|(stem, unit)| !stem.is_empty() && UNITS.contains(unit));
    found.map_or((name, ""), |(stem, unit)| (stem.strip_suffix(" in").unwrap_or(stem), unit))
}
