//! Terrain from a PNG.

use std::io::Cursor;
use std::path::Path;

use hairpin_base::settings::check_range;
use hairpin_base::{Context, Result, ensure, files, invalid};
use serde::{Deserialize, Serialize};

use super::wilds::check_cover;
use super::{MAX_HEIGHT, Sample, Terrain, check_lattice};

const MAX_FILE_BYTES: u64 = 128 * files::MB;

/// What a heightmap's file does not say.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Heightmap {
    /// Metres between pixels, 0.1 to 1,000.
    pub spacing: f32,
    /// The height of black in a grey picture, in metres. Terrain-RGB has its own.
    pub black: f32,
    /// Likewise of white.
    pub white: f32,
    /// The height up to which still water stands, in metres.
    pub water_level: Option<f32>,
    /// Where the grass, the scree and the rocks lie.
    pub seed: u64,
    /// How many rocks there are, from 0 to 2.5 times the usual.
    pub rocks: f32,
    /// How much tall grass there is, from 0 for none to 1 for all soil.
    pub grass: f32,
}

impl Default for Heightmap {
    fn default() -> Self {
        Self { spacing: 2.0, black: 0.0, white: 100.0, water_level: None, seed: 0, rocks: 1.0, grass: 0.3 }
    }
}

impl Terrain {
    /// Reads a grey or Terrain-RGB PNG of at most 128 MB and 4,097 pixels each way. North is at its top.
    #[doc(hidden)]
    pub fn load(path: impl AsRef<Path>, heightmap: &Heightmap) -> Result<Self> {
        let path = path.as_ref();
        Self::from_png(&files::read(path, MAX_FILE_BYTES)?, heightmap).within(path.display())
    }

    /// Reads the bytes of a grey or Terrain-RGB PNG.
    #[doc(hidden)]
    pub fn from_png(bytes: &[u8], heightmap: &Heightmap) -> Result<Self> {
        let Heightmap { spacing, black, white, water_level, seed, rocks, grass } = *heightmap;
        for (key, height) in [("black", black), ("white", white), ("water_level", water_level.unwrap_or(0.0))] {
            check_range(key, height, -MAX_HEIGHT..=MAX_HEIGHT)?;
        }
        check_cover(rocks, grass)?;
        let ([columns, rows], heights) = decode(bytes, heightmap)?;
        let mut from_south = heights.chunks(columns).rev().flatten();
        let mut terrain = Self::new([columns, rows], spacing, |_| {
            let height = from_south.next().copied().unwrap_or_default();
            let depth = water_level.map_or(0.0, |level| (level - height).clamp(0.0, 600.0));
            Sample { height, depth, ..Sample::default() }
        })?;
        terrain.cover(seed, rocks, grass);
        Ok(terrain)
    }
}

/// The picture's size, and its heights from the top left.
fn decode(bytes: &[u8], heightmap: &Heightmap) -> Result<([usize; 2], Vec<f32>)> {
    ensure!(bytes.starts_with(b"\x89PNG"), "this is not a PNG; save the heightmap as one");
    let damaged = |error| invalid!("the PNG is damaged: {error}");
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let size = [reader.info().width, reader.info().height].map(|side| side as usize);
    check_lattice(size, heightmap.spacing)?;
    let mut data = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut data).map_err(damaged)?;
    ensure!([frame.width, frame.height].map(|side| side as usize) == size, "the PNG's first frame is incomplete");

    let (channels, width) = (frame.color_type.samples(), frame.bit_depth as usize / 8);
    // With 8 bits, the first and last bytes are one, and 255 becomes 65,535.
    let level =
        |pixel: &[u8], channel: usize| u16::from_be_bytes([pixel[channel * width], pixel[(channel + 1) * width - 1]]);
    let pixels = || data.chunks_exact(channels * width);
    let is_grey = channels < 3 || pixels().all(|pixel| (1..3).all(|channel| level(pixel, channel) == level(pixel, 0)));
    if is_grey {
        let height = |pixel| super::mix(heightmap.black, heightmap.white, f32::from(level(pixel, 0)) / 65535.0);
        return Ok((size, pixels().map(height).collect()));
    }
    let height = |(index, pixel): (usize, &[u8])| {
        let [red, green, blue] = [0, 1, 2].map(|channel| pixel[channel * width]);
        let height = (i32::from_be_bytes([0, red, green, blue]) - 100_000) as f32 / 10.0;
        ensure!(
            height <= MAX_HEIGHT,
            "the picture is neither grey nor Terrain-RGB: pixel ({}, {}) would be {height} m high",
            index % size[0],
            index / size[0]
        );
        Ok(height)
    };
    Ok((size, pixels().enumerate().map(height).collect::<Result<_>>()?))
}
