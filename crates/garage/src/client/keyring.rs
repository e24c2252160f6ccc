//! The file in which a user's accounts are remembered.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use hairpin_base::{Context, Error, Result, files, invalid, settings};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{Address, Name, Token};

const VERSION: u32 = 1;

/// One account in one garage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub garage: Address,
    pub name: Name,
    pub token: Token,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(default)]
    account: Vec<Key>,
}

/// `garages.toml` in a folder. Its first account is the usual one.
pub struct Keyring {
    folder: PathBuf,
}

impl Keyring {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The one in `HAIRPIN_CONFIG_DIR`, or else among the user's other settings.
    pub fn of_user() -> Result<Self> {
        let given = std::env::var_os("HAIRPIN_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = given.or_else(|| Some(dirs::config_dir()?.join("hairpin")));
        folder
            .map(Self::new)
            .ok_or_else(|| invalid!("there is no home folder to keep tokens in; set HAIRPIN_CONFIG_DIR"))
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("garages.toml")
    }

    pub fn keys(&self) -> Result<Vec<Key>> {
        let path = self.path();
        if !path.exists() {
            return Ok(Vec::new());
        }
        let contents: Result<Contents> = settings::from_toml(&files::read_text(&path, files::MB)?, VERSION);
        Ok(contents.within(path.display())?.account)
    }

    /// Changes the keys, while any other command that would waits its turn.
    pub fn change(&self, change: impl FnOnce(&mut Vec<Key>)) -> Result<()> {
        let unwritable = |error| files::unwritable(&self.path(), &error);
        let _lock = self.lock().map_err(unwritable)?;
        let mut contents = Contents { account: self.keys()? };
        change(&mut contents.account);
        let accounts = toml::to_string(&contents).map_err(Error::failed)?;
        self.write(&format!("version = {VERSION}\n\n{accounts}")).map_err(unwritable)
    }

    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.folder.join("garages.lock"))?;
        lock.lock().map(|()| lock)
    }

    /// Unlike the draft in `files::write`, a temporary file is its owner's alone from the start. On Windows it has the
    /// rights of its folder, which is in the user's profile.
    fn write(&self, text: &str) -> io::Result<()> {
        let mut draft = NamedTempFile::new_in(&self.folder)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(self.path()).map(drop).map_err(|failure| failure.error)
    }
}
