//! Reading a stranger's Drivatar, which the server and the client both do.

use hairpin_base::{Result, ensure};
use hairpin_drivatar::Drivatar;

/// Reads a file as any Drivatar's is read, and refuses one whose names would work the terminal in a race's results.
pub fn read(file: &[u8]) -> Result<Drivatar> {
    let drivatar = Drivatar::from_bytes(file)?;
    let is_plain = |name: &str| !name.contains(char::is_control);
    ensure!(
        is_plain(&drivatar.car().name) && drivatar.tracks().iter().all(|track| is_plain(track.name())),
        "the name of its car or of a circuit has control characters"
    );
    Ok(drivatar)
}
