//! Reading the laps of a file or a folder.

use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use hairpin_base::files::{self, MB};
use hairpin_base::{Context, Error, Result, ensure, invalid};
use walkdir::WalkDir;

use crate::formats::{self, Contents, Refusal};
use crate::log::check_columns;
use crate::{Columns, Lap, limits};

/// The most reasons that one error lists.
const REASONS: usize = 10;

/// What a file or a folder held.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// Oldest first.
    pub laps: Vec<Lap>,
    /// Files that could not be read, and whatever was left out or assumed. Each names its file.
    pub notes: Vec<String>,
}

/// Reads the laps in a file, or in every file under a folder. The format is told from the content, gzipped or not.
///
/// In a folder, files that are not telemetry are passed over. Finding no laps at all is an error.
///
/// ```no_run
/// # use hairpin_telemetry::{Columns, read_laps};
/// let columns = Columns::from([("speed".into(), "Vel [mph]".into())]);
/// for lap in read_laps("stint.csv".as_ref(), &columns)?.laps {
///     println!("{}: {:.3} s", lap.name(), lap.duration());
/// }
/// # Ok::<(), hairpin_base::Error>(())
/// ```
pub fn read_laps(path: &Path, columns: &Columns) -> Result<Reading> {
    check_columns(columns)?;
    if path.is_dir() {
        return read_folder(path, columns);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let contents = read_file(&name, files::read(path, limits::FILE_BYTES)?, columns);
    let contents = contents.map_err(|(Refusal::Foreign(error) | Refusal::Unreadable(error))| error);
    let Contents { laps, notes, .. } = contents.within(path.display())?;
    Ok(Reading { laps, notes })
}

fn read_file(name: &str, bytes: Vec<u8>, columns: &Columns) -> Result<Contents, Refusal> {
    let (bytes, is_torn) = unpacked(bytes)?;
    let mut contents = formats::read(name, &bytes, columns).map_err(|refusal| match refusal {
        _ if is_torn => invalid!("the gzip data is cut short").into(),
        refusal => refusal,
    })?;
    contents.notes.extend(is_torn.then(|| "the gzip data is cut short; what comes before the cut was read".to_owned()));
    contents.notes.iter_mut().for_each(|note| *note = format!("{name}: {note}"));
    Ok(contents)
}

/// The bytes, unpacked if they are gzipped, and whether the gzip stream stops short.
fn unpacked(bytes: Vec<u8>) -> Result<(Vec<u8>, bool)> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok((bytes, false));
    }
    let mut plain = Vec::new();
    let outcome = MultiGzDecoder::new(bytes.as_slice()).take(limits::FILE_BYTES + 1).read_to_end(&mut plain);
    ensure!(
        plain.len() as u64 <= limits::FILE_BYTES,
        "unpacked, it is over the limit of {} MB",
        limits::FILE_BYTES / MB
    );
    match outcome {
        Err(error) if error.kind() != std::io::ErrorKind::UnexpectedEof => {
            Err(invalid!("the gzip data is damaged: {error}"))
        }
        outcome => Ok((plain, outcome.is_err())),
    }
}

fn read_folder(folder: &Path, columns: &Columns) -> Result<Reading> {
    let (mut read, mut notes, mut foreign, mut samples) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let is_log = |path: &Path| path.extension().is_none_or(|ending| ending != "replay" && ending != "drivatar");
    for (name, path) in files_under(folder, &mut notes)?.into_iter().filter(|(_, path)| is_log(path)) {
        let told = |error: Error| Err::<(), _>(error).within(&name).err().map(|error| error.to_string());
        let bytes = files::read(&path, limits::FILE_BYTES).map_err(Refusal::Unreadable);
        match bytes.and_then(|bytes| read_file(&name, bytes, columns)) {
            Ok(mut contents) => {
                samples += contents.laps.iter().map(|lap| lap.samples().time.len()).sum::<usize>();
                ensure!(samples <= limits::SAMPLES, "{} holds over {} samples", folder.display(), limits::SAMPLES);
                notes.append(&mut contents.notes);
                read.push(contents);
            }
            Err(Refusal::Unreadable(error)) if !is_aside(&path) => notes.extend(told(error)),
            Err(Refusal::Unreadable(error) | Refusal::Foreign(error)) => foreign.extend(told(error)),
        }
    }
    if read.is_empty() {
        let mut reasons = if notes.is_empty() { foreign } else { notes };
        if reasons.len() > REASONS {
            let more = reasons.split_off(REASONS).len();
            reasons.push(format!("and {more} more"));
        }
        let reasons: String = reasons.iter().map(|reason| format!("\n  {reason}")).collect();
        return Err(invalid!("there are no laps in {}{reasons}", folder.display()));
    }
    if read.iter().all(|contents| contents.date.is_some()) {
        read.sort_by(|a, b| a.date.unwrap_or_default().total_cmp(&b.date.unwrap_or_default()));
    }
    Ok(Reading { laps: read.into_iter().flat_map(|contents| contents.laps).collect(), notes })
}

/// Whether a file's name says that it is prose, code or film, which may speak of speed or be huge and still be no log.
fn is_aside(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    ["md", "rst", "html", "py", "ipynb", "toml", "yaml", "yml", "mp4", "mov", "mkv", "avi"].contains(&&*ending)
}

/// The files that are not hidden, with their names from `folder`, in natural order.
fn files_under(folder: &Path, notes: &mut Vec<String>) -> Result<Vec<(String, PathBuf)>> {
    let entries = WalkDir::new(folder).follow_links(true).into_iter();
    let mut found = Vec::new();
    for entry in
        entries.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let parts = entry.path().strip_prefix(folder).unwrap_or(entry.path()).iter();
                let name = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
                found.push((name, entry.into_path()));
            }
            Ok(_) => {}
            Err(error) => notes.push(error.to_string()),
        }
        ensure!(found.len() + notes.len() <= limits::FILES, "{} holds over {} files", folder.display(), limits::FILES);
    }
    found.sort_by(|a, b| natord::compare_ignore_case(&a.0, &b.0).then(a.0.cmp(&b.0)));
    Ok(found)
}
