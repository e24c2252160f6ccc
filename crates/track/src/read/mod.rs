//! Reading a track's file. The format is told from the content, so a wrong extension does no harm.

mod assetto;
mod columns;
pub mod globe;
mod gpx;
mod json;
mod table;

use std::path::Path;

use hairpin_base::settings::check_range;
use hairpin_base::table::Table;
use hairpin_base::{Context, Result, ensure, files, invalid};

use crate::survey::Survey;
use crate::{Track, TrackOptions, limits, saved, shape};

const FORMATS: &str = "a track is a table of a centre line or edges, GeoJSON, GPX, JSON points or a fast_lane.ai";

impl Track {
    /// Reads a table of a centre line or of edge pairs, GeoJSON, GPX, a JSON list of GPS points, or Assetto Corsa's
    /// `fast_lane.ai`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &TrackOptions::default())
    }

    /// [`load`](Self::load), with choices for what the file leaves open.
    pub fn load_with(path: impl AsRef<Path>, options: &TrackOptions) -> Result<Self> {
        let path = path.as_ref();
        options.width.map_or(Ok(()), |width| check_range("width", width, limits::WIDTH))?;
        let bytes = files::read(path, limits::FILE_BYTES)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_json = path.extension().is_some_and(|ending| ending.to_string_lossy().to_lowercase().ends_with("json"));
        read(&name, &bytes, is_json, options).within(path.display())
    }
}

fn read(name: &str, bytes: &[u8], is_named_json: bool, options: &TrackOptions) -> Result<Track> {
    if assetto::recognises(bytes) {
        let survey = assetto::read(bytes, options)?;
        return shape::build(name, Survey { closed: options.closed, ..survey });
    }
    let text = text_of(bytes)?;
    let start = text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    let mut name = name.to_owned();
    let mut survey = if start.starts_with('<') {
        gpx::read(&text, options)?
    } else if starts_like_json(start) || is_named_json && text.contains('{') {
        json::read(&text, options)?
    } else {
        let table = Table::parse(&text)?;
        if let Some(track) = saved::restore(&table, options)? {
            return Ok(track);
        }
        name = saved::name(&table).map_or(name, str::to_owned);
        table::read(&table, options)?
    };
    survey.closed = options.closed.or(survey.closed);
    shape::build(&name, survey)
}

/// A table may start with a bracket too, as in `[header]`.
fn starts_like_json(text: &str) -> bool {
    text.starts_with('{') || text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']))
}

/// The file's text, or why it is not a track.
fn text_of(bytes: &[u8]) -> Result<String> {
    let map = |what: &str| invalid!("this is {what}, not a track; extract the map's centre line and widths to a table");
    match bytes {
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] | [b'P', b'2' | b'5', b'\n' | b'\r', ..] => {
            return Err(map("an image, such as an occupancy map"));
        }
        [b'P', b'K', 3, 4, ..] => {
            return Err(invalid!("this is a zip archive or a workbook; unpack it or save as CSV"));
        }
        [0x1f, 0x8b, ..] => return Err(invalid!("this file is compressed; unpack it first")),
        _ => {}
    }
    let text = files::decode(bytes);
    ensure!(!text.trim().is_empty(), "the file is empty");
    let opening: String = text.trim_end_matches('\0').chars().take(2000).collect();
    ensure!(!opening.contains(['\0', '\u{1}', '\u{2}', '\u{3}']), "this is a binary file of no known kind; {FORMATS}");
    ensure!(!opening.starts_with("version https://git-lfs"), "this is a Git LFS pointer; run `git lfs pull`");
    let has_key = |key: &str| opening.lines().any(|line| line.starts_with(key));
    if has_key("image:") && has_key("resolution:") {
        return Err(map("the description of an occupancy map"));
    }
    Ok(text)
}
