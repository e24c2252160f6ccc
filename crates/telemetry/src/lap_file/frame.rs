//! The framing of a lap file: a line that gives the version, and then records with checksums.

use std::io::{self, Read, Seek, SeekFrom};

use flate2::Crc;
use hairpin_base::settings::check_version;
use hairpin_base::{Error, Result, ensure, invalid};

pub const MAGIC: &str = "hairpin-laps ";
pub const VERSION: u32 = 1;
/// A record starts with its kind, its body's length, its body's checksum, and the checksum of those three.
const HEAD: usize = 16;

/// Where a record's body is.
pub struct Record {
    pub kind: [u8; 4],
    start: u64,
    length: u32,
    checksum: u32,
}

/// The records of a file.
pub struct Index {
    pub records: Vec<Record>,
    /// The byte after the last whole record.
    pub end: u64,
    /// Whether what follows is more than a write that a crash cut short.
    pub is_damaged: bool,
}

/// Adds a record to `bytes`.
pub fn push(bytes: &mut Vec<u8>, kind: [u8; 4], body: &[u8]) {
    let head = [kind, (body.len() as u32).to_le_bytes(), checksum(body).to_le_bytes()].concat();
    for part in [&head, &checksum(&head).to_le_bytes()[..], body] {
        bytes.extend_from_slice(part);
    }
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum()
}

impl Record {
    /// Its body, or `None` if that is not as it was written.
    pub fn body(&self, file: &mut (impl Read + Seek)) -> Result<Option<Vec<u8>>> {
        let body = bytes_at(file, self.start, self.length.into())?;
        Ok((checksum(&body) == self.checksum).then_some(body))
    }
}

impl Index {
    /// Reads the heads of the records, and the body of the last alone, so that appending stays cheap.
    pub fn read(file: &mut (impl Read + Seek)) -> Result<Self> {
        let size = file.seek(SeekFrom::End(0)).map_err(unreadable)?;
        let mut index = Self { records: Vec::new(), end: first_line(&bytes_at(file, 0, 32)?)?, is_damaged: false };
        while size - index.end >= HEAD as u64 {
            let head = bytes_at(file, index.end, HEAD as u64)?;
            let &[kind, length, body_checksum, head_checksum] = head.as_chunks::<4>().0 else { break };
            if checksum(&head[..HEAD - 4]) != u32::from_le_bytes(head_checksum) {
                // After a power cut, a file may have its new length and zeros for its new bytes.
                index.is_damaged = bytes_at(file, index.end + HEAD as u64, size)?.iter().any(|byte| *byte != 0);
                break;
            }
            let (start, length) = (index.end + HEAD as u64, u32::from_le_bytes(length));
            if start + u64::from(length) > size {
                break;
            }
            index.records.push(Record { kind, start, length, checksum: u32::from_le_bytes(body_checksum) });
            index.end = start + u64::from(length);
        }
        if let Some(last) = index.records.last().filter(|_| !index.is_damaged)
            && last.body(file)?.is_none()
        {
            index.end = last.start - HEAD as u64;
            index.records.pop();
        }
        Ok(index)
    }
}

/// The length of the line that opens the file, if its version is one that we read.
fn first_line(opening: &[u8]) -> Result<u64> {
    ensure!(opening.starts_with(MAGIC.as_bytes()), "this is not a lap file");
    let end = opening.iter().position(|byte| *byte == b'\n').unwrap_or(MAGIC.len());
    let version = String::from_utf8_lossy(&opening[MAGIC.len()..end]).parse();
    check_version(version.map_err(|_| invalid!("this lap file's first line is damaged"))?, VERSION)?;
    Ok(end as u64 + 1)
}

fn bytes_at(file: &mut (impl Read + Seek), start: u64, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start)).and_then(|_| file.take(most).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

fn unreadable(error: io::Error) -> Error {
    Error::failed(format!("cannot read it: {error}"))
}
