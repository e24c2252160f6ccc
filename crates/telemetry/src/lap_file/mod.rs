//! Our own file of laps, which can be appended to and survives a crash. docs/telemetry.md gives its layout.

mod body;
mod frame;

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::Path;

use frame::{Index, MAGIC, VERSION};
use hairpin_base::files::{self, MB};
use hairpin_base::{Context, Result, ensure, invalid};

use crate::{Lap, limits};

const TRACK: [u8; 4] = *b"TRAK";
const LAP: [u8; 4] = *b"LAP ";

/// Writes a lap file, whole or not at all, that [`read_laps`](crate::read_laps) reads back bit for bit.
pub fn save_laps(path: &Path, laps: &[Lap]) -> Result<()> {
    let bytes = [first_line(), records(laps, HashSet::new()).within(path.display())?].concat();
    check_size(path, bytes.len() as u64)?;
    files::write(path, &bytes)
}

/// Adds laps to a lap file, which is made if need be. They are on the disk when this returns, or on an error none is.
///
/// What a crash left of an earlier write is dropped. Any other kind of file is refused, and left as it was.
pub fn append_laps(path: &Path, laps: &[Lap]) -> Result<()> {
    append(path, laps).map(drop)
}

/// [`append_laps`], giving the number of laps that the file then holds.
pub fn append(path: &Path, laps: &[Lap]) -> Result<usize> {
    let unwritable = |error| files::unwritable(path, &error);
    ensure!(!files::is_special(path), "cannot append to {}, which is not a file", path.display());
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(unwritable)?;
    // Writers take turns. A file system without locks can still serve one.
    file.lock().ok();
    if file.metadata().map_err(unwritable)?.len() == 0 {
        write_at(&mut file, 0, &first_line()).map_err(unwritable)?;
    }
    let index = Index::read(&mut file).within(format_args!("cannot append to {}", path.display()))?;
    ensure!(!index.is_damaged, "{} is damaged at byte {}; save its laps to a new file", path.display(), index.end);
    let mut stored = HashSet::new();
    for record in index.records.iter().filter(|record| record.kind == TRACK) {
        stored.extend(record.body(&mut file).within(path.display())?.and_then(|body| body::key_in(&body).ok()));
    }
    let bytes = records(laps, stored).within(path.display())?;
    check_size(path, index.end + bytes.len() as u64)?;
    write_at(&mut file, index.end, &bytes).map_err(unwritable)?;
    Ok(index.records.iter().filter(|record| record.kind == LAP).count() + laps.len())
}

/// Replaces all from `start` on. A failure leaves none of the bytes, so that trying again adds no lap twice.
fn write_at(file: &mut File, start: u64, bytes: &[u8]) -> io::Result<()> {
    file.set_len(start)?;
    file.seek(SeekFrom::Start(start))?;
    file.write_all(bytes).and_then(|()| file.sync_data()).or_else(|error| file.set_len(start).and(Err(error)))
}

pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC.as_bytes())
}

/// The laps in a file, and a note for each part of it that could not be read.
pub fn read(bytes: &[u8]) -> Result<(Vec<Lap>, Vec<String>)> {
    let mut file = Cursor::new(bytes);
    let index = Index::read(&mut file)?;
    let (mut laps, mut notes, mut tracks) = (Vec::new(), Vec::new(), HashMap::new());
    for (record, number) in index.records.iter().zip(1..) {
        let body = record.body(&mut file)?.ok_or_else(|| invalid!("its checksum is wrong"));
        let outcome = body.and_then(|body| match record.kind {
            TRACK => body::track(&body).map(|track| tracks.extend([track])),
            LAP => body::lap(&body, &tracks).map(|lap| laps.push(lap)),
            _ => Ok(()),
        });
        notes.extend(outcome.err().map(|error| format!("left out record {number}: {error}")));
    }
    if index.is_damaged {
        notes.push(format!("it is damaged at byte {}, and the rest is left out", index.end));
    } else if index.end < bytes.len() as u64 {
        notes.push("its last record was cut short, and is left out".to_owned());
    }
    Ok((laps, notes))
}

fn first_line() -> Vec<u8> {
    format!("{MAGIC}{VERSION}\n").into_bytes()
}

/// The records of these laps, and of their tracks unless those are `stored`.
fn records(laps: &[Lap], mut stored: HashSet<String>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for (lap, number) in laps.iter().zip(1..) {
        if let Some(track) = lap.provenance().track.as_ref().filter(|track| stored.insert(body::key(track))) {
            frame::push(&mut bytes, TRACK, &body::of_track(track)?);
        }
        frame::push(&mut bytes, LAP, &body::of_lap(lap).within(format_args!("lap {number}"))?);
        if bytes.len() as u64 > limits::FILE_BYTES {
            break;
        }
    }
    Ok(bytes)
}

/// No file is written that could not be read.
fn check_size(path: &Path, size: u64) -> Result<()> {
    let limit = limits::FILE_BYTES;
    ensure!(size <= limit, "{} would be over the limit of {} MB; use another file", path.display(), limit / MB);
    Ok(())
}
