//! The folder that a player's laps, replays and Drivatars go to.

use std::path::{Path, PathBuf};

use hairpin_base::{Result, ensure, files};
use hairpin_judge::check_writable;
use hairpin_replay::Replay;
use hairpin_vehicle::Car;

use crate::{Drivatar, FitOptions, Lap};

const LONGEST_NAME: usize = 40;
/// A Drivatar is fitted to at most this many of the latest laps, which takes a second or two.
const MOST_FITTED: usize = 200;

pub struct Logbook {
    pub name: String,
    folder: PathBuf,
    /// All the player's laps, oldest first; how many there were to begin with; and how many are on the disk.
    laps: Vec<Lap>,
    earlier: usize,
    saved: usize,
    /// The other files that it has written.
    pub replays: Vec<PathBuf>,
    pub drivatar: Option<PathBuf>,
}

impl Logbook {
    /// Reads the laps that the player already has there. Nothing is written until there is another.
    pub fn open(folder: &Path, name: &str) -> Result<Self> {
        let is_plain = !name.trim().is_empty() && !name.contains(char::is_control);
        ensure!(
            is_plain && name.chars().count() <= LONGEST_NAME,
            "a name must be 1 to {LONGEST_NAME} characters on one line"
        );
        let (name, folder) = (name.into(), folder.into());
        let mut book =
            Self { name, folder, laps: Vec::new(), earlier: 0, saved: 0, replays: Vec::new(), drivatar: None };
        let path = book.path();
        check_writable(&path)?;
        if path.exists() {
            // Appending nothing finds out now whether a lap could be added later.
            crate::append_laps(&path, &[])?;
            book.laps = crate::read_laps(&path, &Default::default()).map(|reading| reading.laps).unwrap_or_default();
        }
        (book.earlier, book.saved) = (book.laps.len(), book.laps.len());
        Ok(book)
    }

    /// The file of laps.
    pub fn path(&self) -> PathBuf {
        self.folder.join(file_name(&[&self.name], "laps"))
    }

    pub fn laps(&self) -> &[Lap] {
        &self.laps
    }

    /// Those that have been driven since it was opened.
    pub fn new_laps(&self) -> &[Lap] {
        &self.laps[self.earlier..]
    }

    pub fn laps_in(&self, car: &Car) -> impl Iterator<Item = &Lap> {
        self.laps.iter().filter(move |lap| lap.provenance().car.as_ref() == Some(car))
    }

    /// Keeps a lap. If it cannot be written now, it is tried again with the next.
    pub fn add(&mut self, lap: Lap) -> Result<()> {
        self.laps.push(lap);
        self.flush()
    }

    /// Writes any laps that are not on the disk yet.
    pub fn flush(&mut self) -> Result<()> {
        if self.saved < self.laps.len() {
            crate::append_laps(&self.path(), &self.laps[self.saved..])?;
            self.saved = self.laps.len();
        }
        Ok(())
    }

    /// Writes a replay under the first number that is free.
    pub fn keep(&mut self, replay: &Replay) -> Result<()> {
        let track = &replay.footage().scene.name;
        let path = |number: u32| self.folder.join("replays").join(file_name(&[track, &number.to_string()], "replay"));
        files::write_new((1..).map(path), &replay.to_bytes()?).map(|path| self.replays.push(path))
    }

    /// Fits a Drivatar to the player's laps in one car, and writes it.
    pub fn fit(&mut self, car: &Car) -> Result<Drivatar> {
        let laps: Vec<_> = self.laps_in(car).cloned().collect();
        ensure!(!laps.is_empty(), "drive a lap first");
        let drivatar =
            Drivatar::fit(&self.name, &laps[laps.len().saturating_sub(MOST_FITTED)..], &FitOptions::default())?;
        let path = self.folder.join(file_name(&[&self.name, &car.name], "drivatar"));
        drivatar.save(&path)?;
        self.drivatar = Some(path);
        Ok(drivatar)
    }
}

/// A name that is one plain file on any system, whatever its parts hold.
fn file_name(parts: &[&str], ending: &str) -> String {
    let words = parts.iter().flat_map(|part| part.split(|letter: char| !letter.is_alphanumeric()));
    let stem: String = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").chars().take(60).collect();
    let device = stem.trim_end_matches(char::is_numeric).to_ascii_lowercase();
    let is_reserved = ["", "con", "prn", "aux", "nul", "com", "lpt"].contains(&&*device);
    format!("{}{stem}.{ending}", if is_reserved { "player" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_never_leads_out_of_the_folder_or_to_a_device() {
        let names = ["../../x", "<b>Zoë</b>", "COM1", "..", "generated:3"].map(|name| file_name(&[name], "laps"));
        assert_eq!(names, ["x.laps", "b-Zoë-b.laps", "playerCOM1.laps", "player.laps", "generated-3.laps"]);
    }
}
