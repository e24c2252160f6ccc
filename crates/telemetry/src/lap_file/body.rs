//! What a lap file's records hold: a length, that much JSON, and then the bulk.

use std::collections::HashMap;

use hairpin_base::random::digest;
use hairpin_base::{Result, ensure, invalid};
use hairpin_track::Track;
use hairpin_vehicle::Car;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Conduct, Lap, Provenance, Samples};

/// The JSON of a track's record.
#[derive(Serialize, Deserialize)]
struct TrackLabel {
    key: String,
    name: String,
}

/// The JSON of a lap's record.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LapLabel {
    name: String,
    samples: usize,
    channels: Vec<String>,
    circuit: Option<String>,
    driver: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vehicle: Option<String>,
    origin: Option<[f64; 2]>,
    /// The key of an earlier record.
    track: Option<String>,
    car: Option<Car>,
    spoiled: bool,
    conduct: Option<Conduct>,
}

/// What tells one track from another within a file.
pub fn key(track: &Track) -> String {
    format!("{:016x}{:016x}", track.fingerprint(), digest(track.name().as_bytes()))
}

pub fn of_track(track: &Track) -> Result<Vec<u8>> {
    join(&TrackLabel { key: key(track), name: track.name().to_owned() }, track.saved_text().as_bytes())
}

/// The key in a track's record.
pub fn key_in(body: &[u8]) -> Result<String> {
    Ok(part::<TrackLabel>(body)?.0.key)
}

pub fn track(body: &[u8]) -> Result<(String, Track)> {
    let (TrackLabel { key, name }, text) = part(body)?;
    Ok((key, Track::from_saved_text(&name, &String::from_utf8_lossy(text))?))
}

pub fn of_lap(lap: &Lap) -> Result<Vec<u8>> {
    let Samples { time, xy, z, speed, throttle, brake } = lap.samples();
    let Provenance { name, circuit, driver, vehicle, origin, track, car, spoiled, conduct } = lap.provenance().clone();
    let (x, y) = xy.iter().map(|&[x, y]| (x, y)).unzip();
    let (mut channels, mut bulk) = (Vec::new(), Vec::new());
    let optional = [("z", z), ("throttle", throttle), ("brake", brake)];
    let optional = optional.into_iter().filter_map(|(name, values)| Some((name, values.as_ref()?)));
    for (name, values) in [("time", time), ("x", &x), ("y", &y), ("speed", speed)].into_iter().chain(optional) {
        channels.push(name.to_owned());
        bulk.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    let track = track.as_ref().map(key);
    join(
        &LapLabel {
            name,
            samples: time.len(),
            channels,
            circuit,
            driver,
            vehicle,
            origin,
            track,
            car,
            spoiled,
            conduct,
        },
        &bulk,
    )
}

pub fn lap(body: &[u8], tracks: &HashMap<String, Track>) -> Result<Lap> {
    let (LapLabel { name, samples, channels, circuit, driver, vehicle, origin, track, car, spoiled, conduct }, bulk) =
        part(body)?;
    let size = samples.checked_mul(channels.len()).and_then(|values| values.checked_mul(8));
    ensure!(size == Some(bulk.len()), "its size does not fit its {samples} samples");
    let channel = |name: &str| {
        let values = &bulk.as_chunks().0[channels.iter().position(|found| found == name)? * samples..][..samples];
        Some(values.iter().copied().map(f64::from_le_bytes).collect::<Vec<_>>())
    };
    let vital = |name: &str| channel(name).ok_or_else(|| invalid!("it has no `{name}`"));
    let xy = vital("x")?.into_iter().zip(vital("y")?).map(|(x, y)| [x, y]).collect();
    let (z, throttle, brake) = (channel("z"), channel("throttle"), channel("brake"));
    let samples = Samples { time: vital("time")?, xy, z, speed: vital("speed")?, throttle, brake };
    let track =
        track.map(|key| tracks.get(&key).cloned().ok_or_else(|| invalid!("its track is missing"))).transpose()?;
    // Changing nothing checks every field's range.
    car.as_ref().map(|car| car.with(serde_json::Map::new())).transpose()?;
    Lap::with_provenance(samples, Provenance { name, circuit, driver, vehicle, origin, track, car, spoiled, conduct })
}

fn join<T: Serialize + DeserializeOwned>(label: &T, bulk: &[u8]) -> Result<Vec<u8>> {
    let json = serde_json::to_vec(label).map_err(|error| invalid!("{error}"))?;
    // JSON writes NaN as null, and the lap would be lost on reading.
    ensure!(serde_json::from_slice::<T>(&json).is_ok(), "its origin, car and conduct must be finite numbers");
    Ok([&(json.len() as u32).to_le_bytes(), json.as_slice(), bulk].concat())
}

fn part<T: DeserializeOwned>(body: &[u8]) -> Result<(T, &[u8])> {
    let parts =
        body.split_first_chunk().and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
    let (json, bulk) = parts.ok_or_else(|| invalid!("it is shorter than it says"))?;
    Ok((serde_json::from_slice(json).map_err(|error| invalid!("{error}"))?, bulk))
}
