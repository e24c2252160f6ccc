//! Our own file: a table of stations, which other tools can read as a TUM centre line.

use std::fmt::Write;
use std::path::Path;

use hairpin_base::settings::{check_version, unknown};
use hairpin_base::table::Table;
use hairpin_base::{Context, Result, files, invalid};

use crate::plane::distance;
use crate::{Station, Surface, Track, TrackOptions, Verge, limits};

const VERSION: u32 = 1;
const HEADER: &str = "x_m,y_m,w_tr_right_m,w_tr_left_m,z_m,banking_rad,heading_rad,curvature_radpm,slope,\
                      kerb_right_m,wall_right_m,runoff_right,kerb_left_m,wall_left_m,runoff_left";
/// Surfaces are saved as their places in this list, so that `numpy.loadtxt` can read the file.
const SURFACES: [(&str, Surface); 4] =
    [("tarmac", Surface::Tarmac), ("kerb", Surface::Kerb), ("grass", Surface::Grass), ("gravel", Surface::Gravel)];

impl Track {
    /// Writes a CSV file, whole or not at all, that [`load`](Self::load) reads back bit for bit.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), self.saved_text().as_bytes())
    }

    /// What [`save`](Self::save) writes.
    #[doc(hidden)]
    pub fn saved_text(&self) -> String {
        let (name, closed, step) = (self.name().replace(char::is_control, " "), self.is_closed(), self.step());
        let mut text = format!("# hairpin-track: {VERSION}\n# name: {name}\n# closed: {closed}\n# step: {step}\n");
        text += &format!("# fingerprint: {:016x}\n# {HEADER}\n", self.fingerprint());
        for station in self.stations() {
            let verges = [station.verge_right, station.verge_left].map(|verge| {
                let code = SURFACES.iter().position(|(_, surface)| *surface == verge.runoff).unwrap_or_default();
                [verge.kerb, verge.wall, code as f64]
            });
            for number in station.numbers().iter().chain(verges.as_flattened()) {
                write!(text, "{number:?},").expect("a string takes any text");
            }
            text.pop();
            text.push('\n');
        }
        text
    }

    /// The track whose [`saved_text`](Self::saved_text) this is. The text may have lost marks from its `name`.
    #[doc(hidden)]
    pub fn from_saved_text(name: &str, text: &str) -> Result<Self> {
        let track = restore(&Table::parse(text)?, &TrackOptions::default())?;
        let track = track.ok_or_else(|| invalid!("the track `{name}` is not as it was saved"))?;
        let renamed = || Self::new(name, track.stations().to_vec(), track.step(), track.is_closed());
        Ok(if track.name() == name { track.clone() } else { renamed() })
    }
}

/// The track exactly as it was saved, or `None` if the table was not saved by us or has been edited since. An
/// edited one is read like any other table, and its headings, curvatures and slopes are worked out again.
pub fn restore(table: &Table, options: &TrackOptions) -> Result<Option<Track>> {
    let Some(version) = note(table, "hairpin-track") else { return Ok(None) };
    check_version(version.parse().map_err(|_| invalid!("format version `{version}` is not a whole number"))?, VERSION)?;
    Ok(as_saved(table).filter(|track| options.closed.is_none_or(|closed| closed == track.is_closed())))
}

/// The name in a saved track.
pub fn name(table: &Table) -> Option<&str> {
    note(table, "hairpin-track").and(note(table, "name"))
}

/// What a `# closed: true` comment says.
pub fn is_closed(table: &Table) -> Option<bool> {
    note(table, "closed")?.to_lowercase().parse().ok()
}

/// A surface by its name or number.
pub fn surface(table: &Table, row: usize, column: usize) -> Result<Surface> {
    let (text, code) = (table.text(row, column), table.number(row, column).ok().flatten());
    let mut surfaces = SURFACES.iter().zip(0..);
    let found = surfaces.find(|((name, _), place)| text.eq_ignore_ascii_case(name) || code == Some(f64::from(*place)));
    let known = found.map(|((_, surface), _)| *surface);
    known
        .ok_or_else(|| unknown("surface", text, SURFACES.map(|(name, _)| name)))
        .within(format_args!("line {}", table.line(row)))
}

/// The value in a `# key: value` comment, less the separators that a spreadsheet adds.
fn note<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    let mut pairs = table.notes().iter().filter_map(|note| note.split_once(':'));
    let (_, value) = pairs.find(|(found, _)| found.trim_matches([' ', '"']).eq_ignore_ascii_case(key))?;
    Some(value.trim_matches([' ', '\t', '"', ',', ';', '|']))
}

fn as_saved(table: &Table) -> Option<Track> {
    let (step, closed): (f64, _) = (note(table, "step")?.parse().ok()?, is_closed(table)?);
    if table.columns().len() != HEADER.split(',').count() || !(4..=limits::STATIONS).contains(&table.len()) {
        return None;
    }
    let stations = (0..table.len()).map(|row| station(table, row)).collect::<Option<Vec<_>>>()?;
    let is_even = stations.windows(2).all(|pair| (distance(pair[0].xy(), pair[1].xy()) / step - 1.0).abs() < 0.1);
    let track =
        (is_even && (1e-3..2.0).contains(&step)).then(|| Some(Track::new(name(table)?, stations, step, closed)))??;
    (u64::from_str_radix(note(table, "fingerprint")?, 16) == Ok(track.fingerprint())).then_some(track)
}

fn station(table: &Table, row: usize) -> Option<Station> {
    let mut numbers = [0.0; 15];
    for (column, number) in numbers.iter_mut().enumerate() {
        *number = table.number(row, column).ok()??;
    }
    let [x, y, width_right, width_left, z, banking, heading, curvature, slope, ..] = numbers;
    let verge = |first: usize| {
        Some(Verge {
            kerb: numbers[first],
            wall: numbers[first + 1],
            runoff: SURFACES.get(numbers[first + 2] as usize)?.1,
        })
    };
    let (verge_right, verge_left) = (verge(9)?, verge(12)?);
    Some(Station { x, y, z, heading, curvature, width_left, width_right, slope, banking, verge_left, verge_right })
}
