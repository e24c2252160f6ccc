//! Telling a file's format from its content, and reading its laps.

mod json;
mod text;

use hairpin_base::{Context, Error, Result, ensure, files, invalid};
use json::Lists;
use serde_json::Value;

use crate::forza::{self, Frame, Packet, Session};
use crate::log::{self, Columns, Hints, Log, Sheet, clean};
use crate::stint::{self, REACH, Row};
use crate::{Lap, Provenance, Samples, lap_file, split};

const MOTEC: &str = "this is a MoTeC .ld log, from which no position can be read; if it has GPS channels, export \
                     them from i2 as CSV";

/// What one file held.
#[derive(Default)]
pub struct Contents {
    pub laps: Vec<Lap>,
    pub notes: Vec<String>,
    /// When it was recorded, in seconds since 1970.
    pub date: Option<f64>,
}

/// Why a file gave no laps.
pub enum Refusal {
    /// It is not telemetry.
    Foreign(Error),
    Unreadable(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Unreadable(error)
    }
}

/// Reads the unpacked bytes of a file. Its laps are named after `name`.
pub fn read(name: &str, bytes: &[u8], columns: &Columns) -> Result<Contents, Refusal> {
    let mut file = File { name, columns, vehicle: None, contents: Contents::default() };
    if lap_file::recognises(bytes) {
        (file.contents.laps, file.contents.notes) = lap_file::read(bytes)?;
    } else if let Some(size) = forza::size_in_dump(bytes) {
        file.add_packets(bytes.chunks_exact(size).map(Packet::parse))?;
    } else if bytes.starts_with(&[0x40, 0, 0, 0, 0, 0, 0, 0]) {
        return Err(invalid!("{MOTEC}").into());
    } else {
        file.add_text(&text_of(bytes).map_err(Refusal::Foreign)?)?;
    }
    if file.contents.laps.is_empty() {
        let why = file.contents.notes.last().map_or(String::new(), |note| format!(": {note}"));
        return Err(invalid!("there is no whole lap or run{why}").into());
    }
    Ok(file.contents)
}

fn text_of(bytes: &[u8]) -> Result<String> {
    ensure!(!bytes.starts_with(b"PK\x03\x04"), "this is a zip archive or a workbook; unpack it or save as CSV");
    let text = files::decode(bytes);
    ensure!(!text.trim().is_empty(), "the file is empty");
    let is_binary = text.trim_end_matches('\0').chars().take(2000).any(|letter| letter <= '\u{3}');
    ensure!(!is_binary, "this is a binary file of no known kind; export the log as CSV");
    ensure!(!text.starts_with("version https://git-lfs"), "this is a Git LFS pointer; run `git lfs pull`");
    Ok(text)
}

/// A file that is being read.
struct File<'a> {
    name: &'a str,
    columns: &'a Columns,
    /// The car of laps that name none of their own.
    vehicle: Option<String>,
    contents: Contents,
}

impl File<'_> {
    fn add_text(&mut self, text: &str) -> Result<(), Refusal> {
        let start = text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
        let json = json::span(start);
        // Text that cannot be parsed is judged by its name and its opening words.
        let broken = |error| {
            let opening = start.chars().take(1 << 16).collect::<String>().to_lowercase();
            let name = self.name.to_lowercase();
            let is_log = [".csv", ".tsv", ".vbo", ".dovex"].iter().any(|ending| name.contains(ending));
            let is_log = is_log || json.is_some() && opening.contains("speed");
            if is_log { Refusal::Unreadable(error) } else { Refusal::Foreign(error) }
        };
        if let Some(span) = json.clone() {
            return self.add_json(&json::parse(start, span).map_err(broken)?);
        }
        let (table, hints) = text::parse(text).map_err(broken)?;
        self.add_sheet(&table, hints)
    }

    fn add_json(&mut self, value: &Value) -> Result<(), Refusal> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let packet = |item: &Value| {
            let fields = item.as_array().into_iter().flatten().map(|field| field.as_f64().unwrap_or(f64::NAN));
            Packet::of_fields(&fields.collect::<Vec<_>>())
        };
        match items.first() {
            Some(first) if first.get("data_position_x").is_some() => Ok(self.add_gran_turismo(items)?),
            Some(first) if !matches!(packet(first), Packet::Other) => Ok(self.add_packets(items.iter().map(packet))?),
            _ => match Lists::find(value) {
                Some(lists) => self.add_sheet(&lists, Hints::default()),
                None => Err(Refusal::Foreign(invalid!("this JSON has no lists of samples, and so no position"))),
            },
        }
    }

    fn add_sheet(&mut self, sheet: &dyn Sheet, mut hints: Hints) -> Result<(), Refusal> {
        let is_forza = log::is_forza(sheet.headings());
        if is_forza {
            (hints.length, hints.z_north) = (Some(1.0), Some(1.0));
            hints.units = &[("speed", "m/s"), ("throttle", "0-255"), ("brake", "0-255")];
        }
        let is_telemetry = log::is_telemetry(sheet.headings(), self.columns);
        let refusal = if is_telemetry { Refusal::Unreadable } else { Refusal::Foreign };
        let log = Log::read(sheet, self.columns, &hints).map_err(refusal)?;
        (self.contents.date, self.vehicle) = (log.date, hints.vehicle.take().or_else(|| log::vehicle(sheet)));
        self.contents.notes.extend(log.note);
        if is_forza && log.rows.iter().all(|row| (row.xy[0] + row.speed + row.lap + row.lap_time).is_finite()) {
            // Only the game's own rules can undo its rewinds.
            let frame = |row: &Row, is_horizon| Frame { row: Row { circuit: 0, ..*row }, stamp: 0, is_horizon, car: 0 };
            // A table does not say which game wrote it. With no laps, it may be one of Horizon's sprints.
            for is_horizon in [false, true] {
                if self.contents.laps.is_empty() {
                    self.add_packets(log.rows.iter().map(|row| Packet::Driving(frame(row, is_horizon))))?;
                }
            }
            return Ok(());
        }
        let clues = split::Clues { finish: log.finish, lap_times: &hints.lap_times };
        let (laps, unfinished) = split::laps(&clean::stints(log.rows), &clues);
        if unfinished > 0 {
            let runs = if unfinished == 1 { "run that does" } else { "runs that do" };
            self.contents.notes.push(format!("left out {unfinished} {runs} not go from the start to the finish"));
        }
        for (samples, circuit) in laps {
            let (circuit, driver) = (log.circuits[circuit].clone(), hints.driver.clone());
            self.add(samples, Provenance { circuit, driver, origin: log.origin, ..Provenance::default() })?;
        }
        Ok(())
    }

    fn add_packets(&mut self, packets: impl Iterator<Item = Packet>) -> Result<()> {
        let mut session = Session::default();
        for packet in packets {
            ensure!(!matches!(packet, Packet::Sled), "{}", forza::SLED);
            session.push(packet);
        }
        session.end_stint();
        session.take().into_iter().try_for_each(|(samples, provenance)| self.add(samples, provenance))
    }

    /// GT7 Dashboard's list of laps, which is newest first.
    fn add_gran_turismo(&mut self, laps: &[Value]) -> Result<()> {
        let units = &[("speed", "km/h"), ("throttle", "%"), ("brake", "%")];
        let hints = Hints { rate: Some(60.0), length: Some(1.0), z_north: Some(-1.0), units, ..Hints::default() };
        let date = |lap: &Value| lap["lap_start_timestamp"].as_str().and_then(log::seconds);
        let mut laps: Vec<_> = laps.iter().rev().collect();
        if laps.iter().all(|lap| date(lap).is_some()) {
            laps.sort_by(|a, b| date(a).unwrap_or_default().total_cmp(&date(b).unwrap_or_default()));
        }
        self.contents.date = laps.first().and_then(|lap| date(lap));
        for (lap, lists) in laps.into_iter().filter_map(|lap| Some((lap, Lists::of_gran_turismo(lap)?))) {
            for rows in
                clean::stints(Log::read(&lists, self.columns, &hints)?.rows).iter().filter(|rows| split::moves(rows))
            {
                let (start, end) = (rows[0].time, rows[rows.len() - 1].time);
                let official = lap["lap_finish_time"].as_f64().map(|time| start + time / 1e3);
                let end = official.filter(|official| (official - end).abs() <= REACH).unwrap_or(end);
                let vehicle = lap["car_id"].as_u64().map(|number| format!("Gran Turismo car {number}"));
                self.add(stint::cut(rows, start, end), Provenance { vehicle, ..Provenance::default() })?;
            }
        }
        Ok(())
    }

    fn add(&mut self, samples: Samples, provenance: Provenance) -> Result<()> {
        let number = self.contents.laps.len() + 1;
        let vehicle = provenance.vehicle.clone().or_else(|| self.vehicle.clone());
        let provenance = Provenance { name: format!("{}, lap {number}", self.name), vehicle, ..provenance };
        self.contents.laps.push(Lap::with_provenance(samples, provenance).within(format_args!("lap {number}"))?);
        Ok(())
    }
}
