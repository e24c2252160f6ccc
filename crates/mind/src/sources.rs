//! Following a mind's includes, whether its files are on a disk or in the program.

use std::collections::BTreeSet;
use std::path::Path;

use hairpin_base::files::{MB, read_text};
use hairpin_base::{Context, Result, ensure, invalid};
use serde::{Deserialize, Serialize};

/// The most text in all of a mind's files, in bytes.
const MAX_BYTES: usize = 2 * MB as usize;
/// The most files in a mind.
const MAX_FILES: usize = 256;
/// The longest chain of includes.
const MAX_DEPTH: usize = 16;

/// A file that a mind was read from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The name under which it was asked for.
    pub path: String,
    /// Its text, with plain line ends and no byte-order mark.
    pub text: String,
}

impl Source {
    /// Whether it is XML rather than TOML.
    pub fn is_xml(&self) -> bool {
        self.text.trim_start().starts_with('<') || self.path.to_lowercase().ends_with(".xml")
    }
}

/// Reads a file from the disk, in whatever encoding it was saved.
pub fn from_disk(path: &str) -> Result<String> {
    read_text(Path::new(path), MAX_BYTES as u64)
}

/// Reads the file `name` and all that it includes, each once, and returns them with `name` first.
///
/// `files` gives a file's text. `read` takes in a file and returns the paths that it includes, as they stand in it.
/// Its errors are given the file's name.
pub fn gather(
    name: &str,
    files: &dyn Fn(&str) -> Result<String>,
    read: &mut dyn FnMut(&Source) -> Result<Vec<String>>,
) -> Result<Vec<Source>> {
    let mut walk = Walk { files, read, sources: Vec::new(), seen: BTreeSet::new(), chain: Vec::new() };
    walk.visit(name.into())?;
    Ok(walk.sources)
}

struct Walk<'a> {
    files: &'a dyn Fn(&str) -> Result<String>,
    read: &'a mut dyn FnMut(&Source) -> Result<Vec<String>>,
    sources: Vec<Source>,
    seen: BTreeSet<String>,
    chain: Vec<String>,
}

impl Walk<'_> {
    fn visit(&mut self, path: String) -> Result<()> {
        let tidied = tidy(&path);
        if let Some(first) = self.chain.iter().position(|open| *open == tidied) {
            return Err(invalid!("files include each other: {} -> {tidied}", self.chain[first..].join(" -> ")));
        }
        if !self.seen.insert(tidied.clone()) {
            return Ok(());
        }
        ensure!(self.chain.len() <= MAX_DEPTH, "{path}: includes nest at most {MAX_DEPTH} deep");
        ensure!(self.sources.len() < MAX_FILES, "{path}: a mind has at most {MAX_FILES} files");
        let text = match self.chain.last() {
            Some(parent) => (self.files)(&path).within(parent)?,
            None => (self.files)(&path)?,
        };
        let bytes = text.len() + self.sources.iter().map(|source| source.text.len()).sum::<usize>();
        ensure!(bytes <= MAX_BYTES, "{path}: a mind's files hold at most {} MB in all", MAX_BYTES / MB as usize);
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let source = Source { path, text };
        let includes = (self.read)(&source).within(&source.path)?;
        self.sources.push(source);
        self.chain.push(tidied.clone());
        for include in includes {
            self.visit(beside(&tidied, &include))?;
        }
        self.chain.pop();
        Ok(())
    }
}

/// The path that `file` means by `include`.
fn beside(file: &str, include: &str) -> String {
    let is_absolute = include.starts_with(['/', '\\']) || include.get(1..2) == Some(":");
    match file.rsplit_once('/') {
        Some((folder, _)) if !is_absolute => tidy(&format!("{folder}/{include}")),
        _ => tidy(include),
    }
}

/// One spelling for a path: forward slashes, and no `.` or `..` that can be done without.
fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => drop(parts.pop()),
            "" if parts.iter().any(|part: &&str| !part.is_empty()) => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
