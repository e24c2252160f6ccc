//! The `.drivatar` file, which docs/formats.md describes. It may come from a stranger, so every size and range is checked.

use std::path::Path;
use std::sync::Arc;

use hairpin_base::tensors::{Format, Tensors};
use hairpin_base::{Context, Result, ensure, files, invalid};
use hairpin_telemetry::Conduct;
use hairpin_vehicle::Car;
use serde::{Deserialize, Serialize};

use crate::cells::{CHANNELS, SPEED};
use crate::circuit::Circuit;
use crate::commitment::Commitment;
use crate::drivatar::Visit;
use crate::fit::{LONGEST_NAME, MOST_LEFT_OUT, check_names};
use crate::head::{Gaussian, Head};
use crate::network::{HIDDEN, INPUTS, Network, width};
use crate::pace::Pace;
use crate::record::{RANK, Record, Scatter};
use crate::{Drivatar, LeftOut, traits};

const FORMAT: Format = Format { name: "drivatar", version: 1 };
/// No file is larger.
pub const MAX_FILE_BYTES: usize = 1_000_000;
/// The bytes that are left for circuits when the network and the header are at their largest.
const ROOM: usize = 780_000;
/// A circuit is forgotten before the others are left with fewer factors than this.
const LEAST_RANK: usize = 4;
const MOST_CIRCUITS: usize = 16;
/// The most of its tracks' stations, which bounds the work of opening a file.
const MOST_STATIONS: usize = 400_000;
const NAMES: [&str; CHANNELS] = ["line", "speed", "throttle", "brake"];

#[derive(Serialize, Deserialize)]
struct Header {
    name: String,
    friends: Vec<String>,
    car: Car,
    is_car_estimated: bool,
    commitment: Commitment,
    misfit: [f64; CHANNELS],
    conduct: Conduct,
    laps_given: u32,
    laps: u32,
    left_out: Vec<LeftOut>,
    circuits: Vec<CircuitHeader>,
}

#[derive(Serialize, Deserialize)]
struct CircuitHeader {
    name: String,
    origin: [f64; 2],
    closed: bool,
    has_edges: bool,
    middling: f64,
    cells: usize,
    laps: u32,
    last_seen: u32,
    weights: [f64; CHANNELS],
    own_counts: [f64; CHANNELS],
    pooled_counts: [f64; CHANNELS],
    pace: Pace,
}

/// The most factors that each of some circuits can keep, or `None` if that is too few.
pub fn rank_that_fits(visits: &[Visit]) -> Option<usize> {
    let bytes = |visit: &Visit, rank: usize| {
        let laps = 4 + visit.record.pooled.factors.len().min(rank);
        2000 + 4 * (6 * visit.circuit.points.len() + laps * visit.record.mean.len())
    };
    let stations: usize = visits.iter().map(|visit| visit.circuit.track.stations().len()).sum();
    let fits = |&rank: &usize| visits.iter().map(|visit| bytes(visit, rank)).sum::<usize>() <= ROOM;
    (LEAST_RANK..=RANK).rev().find(fits).filter(|_| visits.len() <= MOST_CIRCUITS && stations <= MOST_STATIONS)
}

impl Drivatar {
    /// Writes a `.drivatar` file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads a `.drivatar` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&files::read(path, files::MB)?).within(path.display())
    }

    /// What its file holds.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut tensors = Tensors::default();
        let mut put = |name: String, columns: usize, values: &[f64]| {
            tensors.put(name, &[values.len() / columns, columns], values.iter().map(|&value| value as f32).collect());
        };
        put("hidden.mean".into(), INPUTS, &self.network.mean);
        put("hidden.spread".into(), INPUTS, &self.network.spread);
        for (which, head) in [("prior", &self.prior), ("head", &self.head)] {
            for (channel, Gaussian { mean, directions }) in head.0.iter().enumerate() {
                put(format!("{which}.{}", NAMES[channel]), width(channel), &[&mean[..], directions].concat());
            }
        }
        let circuits = self.visits.iter().enumerate().map(|(index, Visit { circuit, record, last_seen, .. })| {
            let laps = [&record.mean, &record.common, &record.own.squares, &record.pooled.squares];
            let laps: Vec<_> = laps.into_iter().chain(&record.pooled.factors).flatten().copied().collect();
            put(format!("circuit.{index}.points"), 6, circuit.points.as_flattened());
            put(format!("circuit.{index}.laps"), record.mean.len(), &laps);
            CircuitHeader {
                name: circuit.track.name().chars().take(LONGEST_NAME).collect(),
                origin: circuit.origin,
                closed: circuit.cells.closed,
                has_edges: circuit.has_edges,
                middling: circuit.middling,
                cells: circuit.cells.count,
                laps: record.laps as u32,
                last_seen: *last_seen as u32,
                weights: record.weights,
                own_counts: record.own.counts,
                pooled_counts: record.pooled.counts,
                pace: record.pace.clone(),
            }
        });
        let header = Header {
            circuits: circuits.collect(),
            name: self.name.clone(),
            friends: self.friends.clone(),
            car: self.car.clone(),
            is_car_estimated: self.is_car_estimated,
            commitment: self.commitment,
            misfit: self.misfit,
            conduct: self.conduct,
            laps_given: self.counts[0] as u32,
            laps: self.counts[1] as u32,
            left_out: self.left_out.clone(),
        };
        let bytes = tensors.encode(FORMAT, &header)?;
        ensure!(bytes.len() < MAX_FILE_BYTES, "it would take {} bytes, over the limit of 1 MB", bytes.len());
        Ok(bytes)
    }

    /// Reads what a file holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() < MAX_FILE_BYTES, "a Drivatar is under 1 MB, and this is {} bytes", bytes.len());
        let (header, mut tensors): (Header, _) = Tensors::decode(FORMAT, bytes)?;
        check_names(&header.name, &header.friends)?;
        let car = header.car.with(serde_json::Map::new()).within("its car")?;
        let is_sound = header.misfit.iter().all(|size| (1e-6..1e3).contains(size)) && traits::is_sound(&header.conduct);
        ensure!(
            is_sound && header.commitment.is_sound() && header.left_out.len() <= MOST_LEFT_OUT,
            "its header is damaged"
        );
        ensure!((1..=MOST_CIRCUITS).contains(&header.circuits.len()), "it must have 1 to {MOST_CIRCUITS} circuits");

        let mut hidden = |name| rows(&mut tensors, name, HIDDEN..=HIDDEN, INPUTS).map(|rows| rows.concat());
        let network = Network { mean: hidden("hidden.mean")?, spread: hidden("hidden.spread")? };
        let (prior, head) = (head(&mut tensors, "prior")?, head(&mut tensors, "head")?);
        let (mut visits, mut stations) = (Vec::new(), 0);
        for (index, circuit) in header.circuits.into_iter().enumerate() {
            let visit = visit(circuit, index, &mut tensors, (&car, &header.commitment))
                .within(format_args!("circuit {}", index + 1))?;
            stations += visit.circuit.track.stations().len();
            ensure!(index == 0 || stations <= MOST_STATIONS, "its circuits are too long");
            visits.push(visit);
        }
        let Header { name, friends, is_car_estimated, commitment, misfit, conduct, laps_given, laps, left_out, .. } =
            header;
        let (counts, ready) = ([laps_given as usize, laps as usize], Arc::default());
        Ok(Self {
            name,
            friends,
            car,
            is_car_estimated,
            commitment,
            network,
            prior,
            head,
            misfit,
            visits,
            conduct,
            counts,
            left_out,
            ready,
        })
    }
}

/// A tensor's rows, which must be so many and so wide.
fn rows(
    tensors: &mut Tensors,
    name: &str,
    count: std::ops::RangeInclusive<usize>,
    columns: usize,
) -> Result<Vec<Vec<f64>>> {
    let found = tensors.0.get(name).and_then(|tensor| tensor.shape.first().copied()).unwrap_or(0);
    let values = tensors.take(name, &[found.clamp(*count.start(), *count.end()), columns])?;
    ensure!(values.iter().all(|value| value.abs() < 1e7), "tensor `{name}` is out of range");
    Ok(values.chunks(columns).map(|row| row.iter().map(|&value| value.into()).collect()).collect())
}

fn head(tensors: &mut Tensors, which: &str) -> Result<Head> {
    let mut gaussian = |channel: usize| {
        let size = width(channel);
        let rows = rows(tensors, &format!("{which}.{}", NAMES[channel]), size + 1..=size + 1, size)?;
        Ok(Gaussian { mean: rows[0].clone(), directions: rows[1..].concat() })
    };
    Ok(Head([gaussian(0)?, gaussian(1)?, gaussian(2)?, gaussian(3)?]))
}

fn visit(
    header: CircuitHeader,
    index: usize,
    tensors: &mut Tensors,
    (car, commitment): (&Car, &Commitment),
) -> Result<Visit> {
    let points = rows(tensors, &format!("circuit.{index}.points"), 2..=usize::MAX, 6)?;
    let points = points.into_iter().filter_map(|point| point.try_into().ok()).collect();
    let circuit = Circuit::new(&header.name, header.origin, points, header.closed, header.has_edges)?;
    let circuit = Arc::new(Circuit { middling: header.middling.clamp(0.0, 1.0), ..circuit });
    ensure!(header.cells == circuit.cells.count, "it has {} cells, not {}", header.cells, circuit.cells.count);
    let mut laps = rows(tensors, &format!("circuit.{index}.laps"), 4..=4 + RANK, CHANNELS * header.cells)?;
    let factors = laps.split_off(4);
    let [mean, common, own, pooled]: [Vec<f64>; 4] = laps.try_into().map_err(|_| invalid!("its laps are damaged"))?;
    let counts = header.weights.iter().chain(&header.own_counts).chain(&header.pooled_counts);
    let are_sums = counts.chain(&own).chain(&pooled).all(|sum| (0.0..1e7).contains(sum));
    let are_speeds = circuit.cells.channel(&mean, SPEED).iter().all(|log| log.abs() < 10.0);
    ensure!(are_sums && are_speeds && header.pace.is_sound(), "its laps are damaged");
    let record = Record {
        laps: header.laps as usize,
        weights: header.weights,
        mean,
        own: Scatter { counts: header.own_counts, squares: own, factors: Vec::new() },
        pooled: Scatter { counts: header.pooled_counts, squares: pooled, factors },
        common,
        pace: header.pace,
    };
    Ok(Visit { record, last_seen: header.last_seen as usize, ..Visit::new(&circuit, car, commitment) })
}
