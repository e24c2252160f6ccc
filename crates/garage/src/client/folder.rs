//! A folder that Drivatars are pulled into.
//!
//! It has a record of what was pulled, so that a pull can tell those files from anyone's own work, which it leaves alone.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hairpin_base::{Error, Result, ensure, files};
use serde::{Deserialize, Serialize};

use crate::{Pulled, Reference};

const RECORD: &str = ".pulled.json";

/// A Drivatar, and what it was asked for as, which names its file.
pub type Rival = (Reference, Pulled);

#[derive(Serialize, Deserialize)]
struct Entry {
    sha256: String,
    is_in_field: bool,
}

pub struct Folder {
    path: PathBuf,
    /// By file name, those that are still as they were pulled.
    pulled: BTreeMap<String, Entry>,
}

impl Folder {
    /// With no record, or one that cannot be read, every file is someone's own.
    pub fn open(path: &Path) -> Self {
        let record = files::read(&path.join(RECORD), 16 * files::MB).unwrap_or_default();
        let mut pulled: BTreeMap<String, Entry> = serde_json::from_slice(&record).unwrap_or_default();
        pulled.retain(|name, entry| {
            let is_here = Path::new(name).file_name().is_some_and(|last| last == name.as_str());
            is_here && files::read(&path.join(name), files::MB).is_ok_and(|file| crate::sha256(&file) == entry.sha256)
        });
        Self { path: path.into(), pulled }
    }

    /// Refuses to put a `file` in the place of any other.
    pub fn check_free(path: &Path, file: &[u8]) -> Result<()> {
        let is_free = !path.exists() || files::read(path, files::MB).is_ok_and(|found| found == file);
        ensure!(is_free, "{} would be lost; pull to another --out, or replace it with --force", path.display());
        Ok(())
    }

    /// Writes the `rivals`, and gives their paths. A field takes the place of the last one.
    pub fn put(mut self, rivals: &[Rival], is_field: bool, force: bool) -> Result<Vec<PathBuf>> {
        let names: Vec<_> = rivals.iter().map(|(reference, _)| reference.file_name()).collect();
        let files = || names.iter().zip(rivals).map(|(name, (_, pulled))| (name, &pulled.file));
        for (name, file) in files().filter(|(name, _)| !force && !self.pulled.contains_key(*name)) {
            Self::check_free(&self.path.join(name), file)?;
        }
        for (name, file) in files() {
            files::write(&self.path.join(name), file)?;
            let is_in_field = is_field && self.pulled.get(name).is_none_or(|entry| entry.is_in_field);
            self.pulled.insert(name.clone(), Entry { sha256: crate::sha256(file), is_in_field });
            self.save_record()?;
        }
        let is_stale = |name: &String, entry: &mut Entry| is_field && entry.is_in_field && !names.contains(name);
        for (name, _) in self.pulled.extract_if(.., is_stale) {
            let path = self.path.join(name);
            fs::remove_file(&path).map_err(|error| files::unwritable(&path, &error))?;
        }
        self.save_record()?;
        Ok(names.iter().map(|name| self.path.join(name)).collect())
    }

    fn save_record(&self) -> Result<()> {
        files::write(&self.path.join(RECORD), &serde_json::to_vec(&self.pulled).map_err(Error::failed)?)
    }
}
