//! Limits on a track, far beyond real use: the longest road circuit is 61 km, and the longest stage about 100.

/// The largest file, in bytes. A saved track of [`STATIONS`] fits.
pub const FILE_BYTES: u64 = 128 * hairpin_base::files::MB;
/// The most points in a file or an array.
pub const POINTS: usize = 2_000_000;
/// The most stations, which is 500 km of a full-size track.
pub const STATIONS: usize = 500_000;
/// The most stations in any square whose side is [`SQUARE`] stations long, which is 40 crossings of it.
pub const CROWD: usize = 2000;
/// See [`CROWD`].
pub const SQUARE: f64 = 50.0;
/// The narrowest and widest road, in metres from edge to edge.
pub const WIDTH: std::ops::RangeInclusive<f64> = 0.1..=200.0;
/// The furthest that a point may be from the origin, in metres. Every map projection fits.
pub const COORDINATE: f64 = 1e8;
/// The steepest banking, in radians.
pub const BANKING: f64 = 1.0;
/// The steepest slope, in metres for each metre along.
pub const SLOPE: f64 = 1.0;
