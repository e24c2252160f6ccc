//! OpenStreetMap files: XML or PBF, perhaps gzipped, to an [`Extract`], and that to a [`Sketch`].

mod extract;
mod meaning;
mod network;
mod pbf;
mod places;
mod xml;

use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use hairpin_base::files::{self, MB};
use hairpin_base::{Context, Result, ensure, invalid};

use self::extract::Extract;
use crate::model::{Side, Streets};
use crate::sketch::Sketch;

/// The most bytes in a file, packed or unpacked.
const LARGEST_FILE: u64 = 512 * MB;

impl Streets {
    /// Reads an OpenStreetMap file: XML or PBF, perhaps gzipped. Such files do not say which side traffic keeps to.
    pub fn load(path: &Path, side: Side) -> Result<Self> {
        Sketch::load(path, side)?.build().within(path.display())
    }
}

impl Sketch {
    /// What [`Streets::load`] builds from, to be changed first. The origin is the middle of the roads.
    pub fn load(path: &Path, side: Side) -> Result<Self> {
        let extract = parse(files::read(path, LARGEST_FILE)?).within(path.display())?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = ["gz", "pbf", "xml", "osm"].iter().fold(&*name, |name, ending| {
            name.rsplit_once('.').filter(|(_, last)| last.eq_ignore_ascii_case(ending)).map_or(name, |(stem, _)| stem)
        });
        let mut sketch = Self { name: name.into(), is_furnished: true, ..Self::new(side) };
        let projection = extract.projection().within(path.display())?;
        network::add(&mut sketch, &extract, &projection);
        places::add(&mut sketch, &extract, &projection);
        Ok(sketch)
    }
}

/// Goes by the content, whatever the file's name.
fn parse(mut bytes: Vec<u8>) -> Result<Extract> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        bytes = unpack(MultiGzDecoder::new(&bytes[..]), LARGEST_FILE)?;
    }
    ensure!(!bytes.is_empty(), "the file is empty");
    let packings = [(&b"BZh"[..], "bzip2"), (b"PK\x03\x04", "zip"), (b"\xfd7zXZ", "xz"), (b"\x28\xb5\x2f\xfd", "zstd")];
    for (magic, packing) in packings {
        ensure!(!bytes.starts_with(magic), "the file is packed with {packing}; unpack it first");
    }
    if pbf::is_pbf(&bytes) {
        return pbf::read(&bytes);
    }
    let text = files::decode(&bytes);
    drop(bytes);
    ensure!(text.trim_start().starts_with('<'), "this is neither OpenStreetMap XML nor PBF");
    xml::read(&text)
}

fn unpack(packed: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = packed.take(limit + 1).read_to_end(&mut bytes);
    outcome.map_err(|error| invalid!("the compressed data is damaged or cut short: {error}"))?;
    ensure!(bytes.len() as u64 <= limit, "it unpacks to more than the limit of {} MB", limit / MB);
    Ok(bytes)
}
