//! Reading files within a size limit, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result, ensure, invalid};

/// One mebibyte, the unit of size limits.
pub const MB: u64 = 1 << 20;
/// How the name of a file that is still being written begins.
const DRAFT: &str = ".draft-hairpin-";
/// The most files of a folder that are looked through for drafts, so that writing to a large one stays cheap.
const MOST_SWEPT: usize = 1000;

/// Reads a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| invalid!("cannot read {}: {error}", path.display());
    let file = File::open(path).map_err(unreadable)?;
    // A pipe states no size, so the read is bounded as well.
    let mut bytes = Vec::new();
    let stated = file.metadata().map_err(unreadable)?.len();
    if stated <= limit {
        file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    ensure!(stated.max(bytes.len() as u64) <= limit, "{} is over the limit of {} MB", path.display(), limit / MB);
    Ok(bytes)
}

/// Reads a text file of at most `limit` bytes, in any encoding that [`decode`] knows.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    Ok(decode(&read(path, limit)?))
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, or else Windows-1252.
pub fn decode(bytes: &[u8]) -> String {
    let encoding = match bytes {
        [1..=255, 0, 1..=255, 0, ..] => encoding_rs::UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => encoding_rs::UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    // A byte-order mark overrides the guess.
    encoding.decode(bytes).0.into_owned()
}

/// Replaces the file at `path`, making its folder if need be. On any failure the old file stays as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|error| unwritable(path, &error))
}

/// Writes as [`write`] does, to the first of `paths` that is free at the moment of writing, and gives that path.
pub fn write_new(paths: impl IntoIterator<Item = PathBuf>, bytes: &[u8]) -> Result<PathBuf> {
    for path in paths.into_iter().filter(|path| !path.exists()) {
        match draft_for(&path, bytes).map_err(|error| unwritable(&path, &error))?.persist_noclobber(&path) {
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => continue,
            // Not every file system can refuse to replace a file.
            Err(failure) => failure.file.persist(&path).map_err(|failure| unwritable(&path, &failure.error))?,
            Ok(file) => file,
        };
        sync_name(&path);
        return Ok(path);
    }
    Err(invalid!("every name for the file is taken"))
}

/// Whether a folder, a pipe or a device is at `path`. It looks once, since a file may appear between two looks.
pub fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// Writes a PNG image, as [`write`] does.
pub fn write_picture(path: &Path, png: &[u8]) -> Result<()> {
    check_ending(path, &["png"]).and_then(|()| write(path, png))
}

/// Refuses a path whose ending promises another kind of file. One with no ending, such as a pipe's, promises nothing.
pub fn check_ending(path: &Path, endings: &[&str]) -> Result<()> {
    let fits = path.extension().is_none_or(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)));
    ensure!(fits, "{} must end in .{}", path.display(), endings.join(" or ."));
    Ok(())
}

/// The error for a failed write to `path`.
pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    use io::ErrorKind::{AlreadyExists, InvalidFilename, IsADirectory, NotADirectory, NotFound};
    let message = format!("cannot write {}: {error}", path.display());
    match error.kind() {
        AlreadyExists | InvalidFilename | IsADirectory | NotADirectory | NotFound => Error::invalid(message),
        _ => Error::failed(message),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming would replace a link or a device itself, where the user means what it leads to.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if is_special(path) {
        return fs::write(path, bytes);
    }
    draft_for(path, bytes)?.persist(path).map_err(|failure| failure.error)?;
    sync_name(path);
    Ok(())
}

/// Puts the bytes on the disk beside `path`, under a name of their own.
fn draft_for(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    sweep(folder);
    let mut draft = tempfile::Builder::new().prefix(DRAFT).make_in(folder, |path| File::create_new(path))?;
    draft.as_file().lock().ok();
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all().map(|()| draft)
}

/// A new name outlasts a power cut only once its folder is on the disk. Not every system can sync one.
fn sync_name(path: &Path) {
    File::open(folder_of(path)).and_then(|folder| folder.sync_all()).ok();
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Removes the drafts of writers that were killed. A live writer holds its draft's lock from before the first byte.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_SWEPT) {
        let is_begun = entry.file_name().to_string_lossy().starts_with(DRAFT)
            && entry.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
        if is_begun && File::open(entry.path()).is_ok_and(|draft| draft.try_lock_shared().is_ok()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
