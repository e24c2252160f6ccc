//! The folder that a run writes to.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use hairpin_base::{Result, ensure, files, invalid};

/// A run's folder, which no other run can use while this lives.
pub struct RunFolder {
    path: PathBuf,
    _lock: File,
}

impl RunFolder {
    /// The trained driver: the best by test, where the run has tests.
    pub const POLICY: &str = "policy.safetensors";
    /// In such a run, the driver as it last stood.
    pub const LATEST: &str = "latest.safetensors";
    /// All that is needed to go on training.
    pub const CHECKPOINT: &str = "checkpoint.safetensors";
    /// The resolved settings.
    pub const CONFIG: &str = "config.toml";

    /// Whether a run has saved anything at `path`.
    pub fn holds_a_run(path: &Path) -> bool {
        [Self::POLICY, Self::CHECKPOINT].iter().any(|name| path.join(name).exists())
    }

    /// Refuses to start over an earlier run, or to resume one that is not there.
    pub fn check(path: &Path, resume: bool) -> Result<()> {
        let shown = path.display();
        ensure!(!resume || path.join(Self::CHECKPOINT).exists(), "{shown} holds no checkpoint to resume");
        ensure!(resume || !Self::holds_a_run(path), "{shown} already holds a run; resume it, or choose another folder");
        Ok(())
    }

    /// Takes the folder, making it if need be.
    pub fn open(path: &Path, resume: bool) -> Result<Self> {
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join(".lock")));
        let lock = lock.map_err(|error| files::unwritable(path, &error))?;
        // Some network file systems have no locks. That is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(invalid!("another run is training in {}", path.display()));
        }
        Self::check(path, resume)?;
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}
