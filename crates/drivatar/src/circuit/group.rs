//! Sorting laps by the circuit that they are of.

use std::collections::HashMap;
use std::sync::Arc;

use hairpin_base::Result;
use hairpin_telemetry::Lap;
use hairpin_track::Track;
use hairpin_vehicle::Car;

use super::{Circuit, Outline, Placement, place, survey};
use crate::car::likely;

/// The most laps that a survey uses.
const SURVEYED: usize = 15;
/// Laps that lie on a known circuit for this share of the way are cuts or parts of it, unless there are this many alike.
const STRAY: f64 = 0.5;
const LAYOUT: usize = 3;

/// The index of a lap's circuit and its place on that, or why it has none.
pub type Placed = Result<(usize, Placement), String>;

struct Sorter<'a> {
    laps: &'a [&'a Lap],
    outlines: Vec<Outline>,
    circuits: &'a mut Vec<Arc<Circuit>>,
    placed: Vec<Option<Placed>>,
}

/// Places each lap on one of the `circuits`, and adds those that are new. With a `track`, all must be of that.
pub fn group(laps: &[&Lap], circuits: &mut Vec<Arc<Circuit>>, track: Option<&Track>, car: &Car) -> Result<Vec<Placed>> {
    let outlines = laps.iter().map(|lap| Outline::of(lap)).collect();
    let mut sorter = Sorter { laps, outlines, circuits, placed: vec![None; laps.len()] };
    let mut known = HashMap::new();
    for (index, lap) in laps.iter().enumerate() {
        if let Some(track) = track.or(lap.provenance().track.as_ref()) {
            let circuit = known.get(&track.fingerprint()).copied().map_or_else(|| sorter.adopt(track, car), Ok)?;
            known.insert(track.fingerprint(), circuit);
            let (length, name) = (sorter.outlines[index].length(), track.name());
            let astray = || format!("its path of {length:.0} m does not follow {name}, of {:.0} m", track.length());
            sorter.placed[index] =
                Some(sorter.on(index, &sorter.circuits[circuit]).map(|at| (circuit, at)).ok_or_else(astray));
        } else {
            let mut circuits = sorter.circuits.iter().enumerate();
            sorter.placed[index] =
                circuits.find_map(|(number, circuit)| Some(Ok((number, sorter.on(index, circuit)?))));
        }
    }
    while let Some(seed) = sorter.seed() {
        if let Err(error) = sorter.found(seed) {
            sorter.placed[seed] = Some(Err(format!("no track can be made of it: {error}")));
        }
    }
    Ok(sorter.placed.into_iter().flatten().collect())
}

impl Sorter<'_> {
    fn on(&self, lap: usize, circuit: &Circuit) -> Option<Placement> {
        place(&self.outlines[lap], circuit, self.laps[lap].provenance().origin.is_none())
    }

    /// The index of a track's circuit, which may be known already.
    fn adopt(&mut self, track: &Track, car: &Car) -> Result<usize> {
        let circuit = Circuit::of(track, car)?;
        let spine = Outline::of_spine(&circuit.track);
        let known = self.circuits.iter().position(|known| place(&spine, known, true).is_some());
        Ok(known.unwrap_or_else(|| {
            self.circuits.push(Arc::new(circuit));
            self.circuits.len() - 1
        }))
    }

    fn unplaced(&self) -> impl Iterator<Item = usize> {
        (0..self.laps.len()).filter(|&lap| self.placed[lap].is_none())
    }

    /// The most typical lap that has no circuit: the middle one of the largest crowd that are alike in length.
    fn seed(&self) -> Option<usize> {
        let (closed, length) =
            (self.unplaced().any(|lap| self.outlines[lap].closed), |lap: usize| self.outlines[lap].length());
        let mut laps: Vec<_> = self.unplaced().filter(|&lap| self.outlines[lap].closed == closed).collect();
        laps.sort_by(|&a, &b| length(a).total_cmp(&length(b)));
        let crowd =
            |first: usize| &laps[first..laps.partition_point(|&lap| length(lap) <= 1.005 * length(laps[first]))];
        let mut largest = (0..laps.len()).map(crowd).max_by_key(|crowd| crowd.len())?.to_vec();
        largest.sort_by(|&a, &b| self.laps[a].duration().total_cmp(&self.laps[b].duration()));
        largest.get(largest.len() / 3).copied()
    }

    /// Makes a circuit of one lap and those like it.
    fn found(&mut self, seed: usize) -> Result<()> {
        let car = likely(self.laps[seed])?;
        let (outline, width) = (&self.outlines[seed], car.width.into());
        let name =
            self.laps[seed].provenance().circuit.clone().unwrap_or(format!("circuit {}", self.circuits.len() + 1));
        let draft = survey(&name, outline, &[], width);
        let alike = |draft| self.unplaced().filter_map(|lap| Some((lap, self.on(lap, draft)?))).collect();
        let members: Vec<(usize, Placement)> = draft.as_ref().map_or(Vec::new(), alike);
        let is_part_of = |(number, circuit): &(usize, &Arc<Circuit>)| {
            let laps = self.placed.iter().flatten().flatten().filter(|(other, _)| other == number).count();
            members.len() < LAYOUT.max(laps / 3) && Placement::as_it_is(0.0).overlap(outline, circuit) > STRAY
        };
        if let Some((_, whole)) = self.circuits.iter().enumerate().find(is_part_of) {
            let (what, share) = (
                if outline.closed { "cut, detour or wrong way" } else { "not a whole lap" },
                outline.length() / whole.track.length(),
            );
            self.placed[seed] =
                Some(Err(format!("{what}: it is {:.0}% as long as {}", 100.0 * share, whole.track.name())));
            return Ok(());
        }
        let some = members.iter().step_by(members.len().div_ceil(SURVEYED).max(1));
        let some: Vec<_> = some.map(|&(lap, placement)| (&self.outlines[lap], placement)).collect();
        let circuit = if some.len() < 3 { draft? } else { survey(&name, outline, &some, width).or(draft)? };
        let number = self.circuits.len();
        self.placed[seed] = Some(Ok((number, Placement::as_it_is(0.0))));
        for (lap, first) in members {
            self.placed[lap] = Some(Ok((number, self.on(lap, &circuit).unwrap_or(first))));
        }
        self.circuits.push(Arc::new(circuit.appraised(&car)));
        Ok(())
    }
}
