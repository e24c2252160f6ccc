//! Results as JSON and CSV files.

use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

use hairpin_base::{Error, Result, ensure, files, invalid};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// The files in a folder of results: the JSON, the main table, and the other tables.
pub const REPORT_FILES: [&str; 4] = ["report.json", "races.csv", "classification.csv", "incidents.csv"];
pub const LADDER_FILES: [&str; 4] = ["ladder.json", "ratings.csv", "pairings.csv", "duels.csv"];
/// A spreadsheet runs a cell that begins with one of these.
const FORMULA_MARKS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Makes one file's bytes, if they are wanted.
pub type Contents<'a> = &'a dyn Fn() -> Result<Vec<u8>>;

/// What a JSON file holds: all that `--json` prints, and the rows that it leaves out.
#[derive(Serialize)]
pub struct Stored<Head, Tables> {
    #[serde(flatten)]
    pub head: Head,
    pub tables: Tables,
}

/// Writes the files that `path` stands for.
pub fn save(path: &Path, names: [&str; 4], contents: [Contents; 4]) -> Result<()> {
    let targets = targets(path, names)?;
    targets.iter().try_for_each(|(_, path)| check_writable(path))?;
    targets.iter().try_for_each(|(index, path)| files::write(path, &contents[*index]()?))
}

/// Refuses a path that a report, or else a ladder, could not be saved to. It leaves nothing behind.
pub fn check_destination(path: &Path, is_ladder: bool) -> Result<()> {
    let names = if is_ladder { LADDER_FILES } else { REPORT_FILES };
    targets(path, names)?.iter().try_for_each(|(_, path)| check_writable(path))
}

/// Refuses a path that a file could not be written to. It leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<()> {
    let refusal = |cause: &dyn std::fmt::Display| invalid!("cannot write {}: {cause}", path.display());
    match path.metadata() {
        Ok(found) if found.is_dir() => return Err(refusal(&"it is a folder")),
        Ok(found) if !found.is_file() => return Ok(()),
        Err(error) if error.kind() != NotFound => return Err(refusal(&error)),
        _ => {}
    }
    let folder = path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(folder).map(drop).map_err(|error| refusal(&error.kind()))
}

/// Each file to write, with its index in `names`.
fn targets(path: &Path, names: [&str; 4]) -> Result<Vec<(usize, PathBuf)>> {
    ensure!(!path.as_os_str().is_empty(), "the path to save to is empty");
    Ok(match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "json" => vec![(0, path.into())],
        Some(extension) if extension == "csv" => vec![(1, path.into())],
        _ => names.map(|name| path.join(name)).into_iter().enumerate().collect(),
    })
}

pub fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_string(value).map(|text| (text + "\n").into_bytes()).map_err(Error::failed)
}

/// A table with a line of headings, even if it has no rows. A missing value is an empty cell.
pub fn csv<Row: Serialize + Default>(rows: &[Row]) -> Result<Vec<u8>> {
    let fields = |row: &Row| if let Value::Object(fields) = json!(row) { fields } else { Map::new() };
    csv_of(&fields(&Row::default()), rows.iter().map(fields))
}

/// Likewise for rows that are JSON already, with the keys of the `pattern`.
pub fn csv_of(pattern: &Map<String, Value>, rows: impl Iterator<Item = Map<String, Value>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(pattern.keys()).map_err(Error::failed)?;
    for row in rows {
        writer.write_record(row.into_iter().map(|(_, value)| cell(value))).map_err(Error::failed)?;
    }
    writer.into_inner().map_err(Error::failed)
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start_matches([' ', '\n']).starts_with(FORMULA_MARKS) => format!("'{text}"),
        Value::String(text) => text,
        value => value.to_string(),
    }
}
