//! One datagram of Forza's Data Out.

use crate::stint::Row;

/// What a sled packet's sender is told.
pub const SLED: &str = "these are Forza's 232-byte Sled packets, which have no position; in the game, set Data Out \
                        Packet Format to Dash";
/// The sizes of the formats that have a position, and then the sled's.
const SIZES: [usize; 5] = [311, 324, 331, 323, 232];

/// What a datagram holds.
#[derive(Clone, Copy, Debug)]
pub enum Packet {
    Driving(Frame),
    /// The game is paused or in a menu.
    Menu,
    Sled,
    /// It is not Forza's, or is damaged.
    Other,
}

/// The car at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Its time is the race's, which stops in a pause and goes back in a rewind. Its circuit is the game's number
    /// for the track plus one, or 0.
    pub row: Row,
    /// The sender's clock in milliseconds, which repeats and wraps.
    pub stamp: u32,
    /// Whether it is from Horizon, where races may run from point to point.
    pub is_horizon: bool,
    /// The game's number for the car, or 0.
    pub car: u32,
}

impl Packet {
    pub fn parse(bytes: &[u8]) -> Self {
        let dash = match bytes.len() {
            311 | 331 => 232,
            323 | 324 => 244,
            232 if whole(bytes, 0) <= 1 => return Self::Sled,
            _ => return Self::Other,
        };
        let float = |offset: usize| f64::from(f32::from_bits(whole(bytes, dash + offset)));
        let lap = u16::from_le_bytes([bytes[dash + 68], bytes[dash + 69]]);
        let [x, y, z, speed, last_lap, lap_time, time] = [0, 4, 8, 12, 56, 60, 64].map(float);
        let fields =
            [x, y, z, speed, last_lap, lap_time, time, lap.into(), bytes[dash + 71].into(), bytes[dash + 72].into()];
        let circuit = if bytes.len() == 331 { (whole(bytes, 327) as usize).saturating_add(1) } else { 0 };
        Self::new(whole(bytes, 0).into(), [4, 212].map(|offset| whole(bytes, offset)), fields, circuit, dash == 244)
    }

    /// The packet whose fields, in order, have these values.
    pub fn of_fields(values: &[f64]) -> Self {
        let dash = match values.len() {
            85 | 90 => 58,
            88 | 89 => 61,
            58 => return Self::Sled,
            _ => return Self::Other,
        };
        let fields = [0, 1, 2, 3, 14, 15, 16, 17, 19, 20].map(|field| values[dash + field]);
        let circuit = values.get(89).map_or(0, |track| (*track as usize).saturating_add(1));
        Self::new(values[0], [1, 53].map(|field| values[field] as u32), fields, circuit, dash == 61)
    }

    fn new(is_race_on: f64, [stamp, car]: [u32; 2], fields: [f64; 10], circuit: usize, is_horizon: bool) -> Self {
        if is_race_on == 0.0 {
            return Self::Menu;
        }
        if is_race_on != 1.0 || !fields.iter().all(|field| field.abs() < 1e8) {
            return Self::Other;
        }
        let [x, y, z, speed, last_lap, lap_time, time, lap, throttle, brake] = fields;
        let [throttle, brake] = [throttle, brake].map(|pedal| (pedal / 255.0).clamp(0.0, 1.0));
        let (xy, speed, fraction) = ([x, z], speed.abs(), f64::NAN);
        let row = Row { time, xy, z: y, speed, throttle, brake, lap, lap_time, last_lap, fraction, circuit };
        Self::Driving(Frame { row, stamp, is_horizon, car })
    }
}

/// The size of the packets in a dump of them laid end to end, if that is what `bytes` are.
pub fn size_in_dump(bytes: &[u8]) -> Option<usize> {
    let fits = |size: &usize| {
        let packets = bytes.chunks_exact(*size);
        let stamps = packets.clone().map(|packet| whole(packet, 4));
        let steady = || stamps.clone().zip(stamps.clone().skip(1)).filter(|(from, to)| to.wrapping_sub(*from) < 1000);
        packets.clone().all(|packet| whole(packet, 0) <= 1)
            && packets.clone().any(|packet| whole(packet, 0) == 1)
            && 2 * steady().count() >= packets.len()
    };
    SIZES.into_iter().find(fits)
}

fn whole(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes([0, 1, 2, 3].map(|byte| bytes[offset + byte]))
}
