//! Checking the map's promise, and mending whatever breaks it.
//!
//! Every mend gives more street to a junction, joins two junctions or takes something away, so mending ends.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::{Arm, Fate, Plan};
use super::sweep::{HALF, Sweep};
use crate::cells::Boxes;
use crate::model::{HEADROOM, SHORTEST_ROAD};
use crate::plane::{Bounds, Vector};

/// The gap between the corner of a street's mouth and any other carriageway.
const CORNER: f32 = 0.3;
/// A street that loses more than this to one junction is dropped.
const MOST_TRIM: f32 = 90.0;
/// The most open streets, and the most nodes, in one junction.
const LARGEST_HUB: [usize; 2] = [20, 60];
/// A longer street is split at a junction of its own.
const LONGEST_STREET: f32 = 2000.0;
/// Streets stop this far from a roundabout that is inside a junction, so that links can swing round its island.
const RING_ROOM: f32 = 8.0;

/// What a sweep belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Street(usize),
    Hub(usize),
}

/// One of two sweeps that overlap.
#[derive(Clone, Copy)]
enum Party {
    /// With how far the overlap is from each end of the lane's sweep, and how long it is.
    Lane {
        arm: Arm,
        clear: [f32; 2],
        length: f32,
    },
    Link {
        hub: usize,
    },
}

impl Plan {
    /// Trims, folds, links and checks until the promise holds.
    pub fn mend(&mut self) {
        let mut unchecked = BTreeSet::new();
        while !self.stale.is_empty() {
            let hubs = self.make_room();
            let mut easings = BTreeMap::new();
            for &hub in &hubs {
                match self.links(hub) {
                    Ok(links) => self.hubs[hub].links = links,
                    Err(wishes) => wishes.into_iter().for_each(|(arm, metres)| raise(&mut easings, arm, metres)),
                }
            }
            for (arm, metres) in easings {
                self.streets[arm.street].eased[arm.from] += metres;
                self.trim(arm, metres);
            }
            unchecked.extend(hubs);
            if self.stale.is_empty() {
                let faults = self.faults(&unchecked);
                let duplicates: BTreeSet<usize> = faults.iter().filter_map(|fault| self.duplicate(fault)).collect();
                if duplicates.is_empty() {
                    unchecked.clear();
                    self.repair(&faults);
                }
                duplicates.into_iter().for_each(|street| self.drop_street(street, "it lies along another"));
            }
        }
    }

    /// Clears the mouths of the stale hubs, folds what is left too short and lays the lanes. Returns those hubs.
    fn make_room(&mut self) -> BTreeSet<usize> {
        let mut hubs = BTreeSet::new();
        while let Some(hub) = self.stale.pop_first() {
            hubs.insert(hub);
            let arms: Vec<Arm> = self.arms_of(hub, Fate::Open).collect();
            if arms.len() > LARGEST_HUB[0] {
                let least = arms.iter().map(|arm| arm.street).max_by_key(|&street| self.lowliness(street));
                least.into_iter().for_each(|street| self.drop_street(street, "its junction has too many streets"));
                continue;
            }
            arms.iter().for_each(|&arm| self.clear_mouth(arm, &arms));
            // One change at a time, the shortest street first, since each may spare the rest.
            let mut streets: Vec<usize> = arms.iter().map(|arm| arm.street).collect();
            streets.sort_by(|&a, &b| self.streets[a].line.length().total_cmp(&self.streets[b].line.length()));
            _ = streets.into_iter().any(|street| self.resize(street));
        }
        hubs
    }

    /// Sorts the least important streets last.
    fn lowliness(&self, street: usize) -> impl Ord + use<> {
        let street = &self.streets[street];
        (street.way.class, -(street.way.half_width() as i32), -(street.line.length() as i32))
    }

    /// Trims an arm until its mouth is off the carriageways of the others.
    fn clear_mouth(&mut self, arm: Arm, others: &[Arm]) {
        let is_blocked = |plan: &Self, other: &Arm| {
            let (mouth, street) = (plan.mouth(arm), &plan.streets[other.street]);
            let (half, length) = (plan.streets[arm.street].way.half_width(), street.line.length());
            let near = mouth.point().distance(street.pose(other.from, 0.0).point());
            [-half, 0.0, half].into_iter().any(|offset| {
                let near_s = if other.from == 0 { near } else { length - near };
                let [s, aside] = street.line.project(mouth.moved(0.0, offset).point(), Some(near_s));
                (0.0..length).contains(&s)
                    && aside.abs() < street.way.half_width() + CORNER
                    && (street.line.at(s).position[2] - mouth.position[2]).abs() < HEADROOM
            })
        };
        while self.streets[arm.street].open_length() >= SHORTEST_ROAD
            && self.streets[arm.street].trims[arm.from] <= MOST_TRIM
            && others.iter().any(|other| other.street != arm.street && is_blocked(self, other))
        {
            self.trim(arm, 0.5);
        }
    }

    /// Folds a street that is too short, splits one that is too long or is a loop, or else lays its lanes. Returns
    /// whether the network changed.
    fn resize(&mut self, index: usize) -> bool {
        let ([from, to], side) = (self.ends(index), self.side);
        let street = &mut self.streets[index];
        let (length, middle) = (street.open_length(), street.trims[0] + street.open_length() / 2.0);
        if length >= SHORTEST_ROAD && street.lanes.iter().all(Vec::is_empty) {
            street.lay_lanes(side);
        }
        let is_short = length < SHORTEST_ROAD || street.lanes.iter().flatten().any(|it| it.0.length() < SHORTEST_ROAD);
        let is_stub =
            [from, to].iter().any(|&hub| self.hubs[hub].nodes.len() == 1 && self.arms_of(hub, Fate::Open).count() == 1);
        if self.streets[index].trims.iter().any(|&trim| trim > MOST_TRIM) {
            self.drop_street(index, "it lies along another");
        } else if is_short && is_stub {
            self.close(index, Fate::Dropped);
        } else if is_short && from != to && self.hubs[from].nodes.len() + self.hubs[to].nodes.len() > LARGEST_HUB[1] {
            self.drop_street(index, "its junction would be too large");
        } else if is_short || (from == to && length < 2.0 * SHORTEST_ROAD + 4.0) {
            self.fold(index);
        } else if from == to || length > LONGEST_STREET {
            self.split(index, middle);
        } else {
            return false;
        }
        true
    }

    fn fold(&mut self, index: usize) {
        self.close(index, Fate::Folded);
        if self.streets[index].way.is_roundabout {
            for arm in self.arms_of(self.ends(index)[0], Fate::Open).collect::<Vec<_>>() {
                let street = &self.streets[arm.street];
                if !street.way.is_roundabout && street.open_length() > SHORTEST_ROAD + RING_ROOM {
                    self.trim(arm, (RING_ROOM - street.trims[arm.from]).max(0.0));
                }
            }
        }
    }

    fn drop_street(&mut self, index: usize, reason: &str) {
        self.warn(index, &format!("was dropped: {reason}"));
        self.close(index, Fate::Dropped);
    }

    fn warn(&mut self, index: usize, what: &str) {
        let street = &self.streets[index];
        let name = if street.way.name.is_empty() { "a street" } else { &street.way.name };
        let ([x, y], length) = (street.line.at(street.line.length() / 2.0).point(), street.line.length());
        self.warnings.push(format!("{length:.0} m of {name} at ({x:.0}, {y:.0}) {what}"));
    }

    /// An owner's sweeps, each with the lane that it is, or the two that it links.
    fn sweeps(&self, owner: Owner) -> Vec<(Sweep<'_>, [(Arm, usize); 2])> {
        match owner {
            Owner::Hub(hub) => self.hubs[hub].links.iter().map(|it| (self.link_sweep(it), [it.from, it.to])).collect(),
            Owner::Street(street) => {
                let arms = [0, 1].map(|from| Arm { street, from });
                let lanes = arms.into_iter().flat_map(|arm| (0..self.lane_count(arm)).map(move |lane| (arm, lane)));
                lanes.map(|(arm, lane)| (self.streets[street].sweep(arm.from, lane), [(arm, lane); 2])).collect()
            }
        }
    }

    /// The overlaps that the promise forbids, of these hubs and their streets with anything.
    fn faults(&self, hubs: &BTreeSet<usize>) -> Vec<[Party; 2]> {
        let streets = (0..self.streets.len()).filter(|&street| self.streets[street].fate == Fate::Open);
        let linked = (0..self.hubs.len()).filter(|&hub| !self.hubs[hub].links.is_empty());
        let bounds = |owner| self.sweeps(owner).iter().map(|it| it.0.hull.bounds).fold(Bounds::of([]), Bounds::with);
        let owners: Vec<_> =
            streets.map(Owner::Street).chain(linked.map(Owner::Hub)).map(|it| (bounds(it), it)).collect();
        let boxes = Boxes::new(80.0, owners.iter().copied());
        let is_new = |owner| match owner {
            Owner::Street(street) => self.ends(street).iter().any(|hub| hubs.contains(hub)),
            Owner::Hub(hub) => hubs.contains(&hub),
        };
        let mut faults = Vec::new();
        for &(bounds, owner) in owners.iter().filter(|it| is_new(it.1)) {
            boxes.each(bounds, |other| {
                if other >= owner || !is_new(other) {
                    self.find_faults([owner, other], &mut faults);
                }
            });
        }
        faults
    }

    fn find_faults(&self, owners: [Owner; 2], faults: &mut Vec<[Party; 2]>) {
        let is_same = owners[0] == owners[1];
        if is_same && matches!(owners[0], Owner::Hub(_)) {
            return;
        }
        let party = |owner, sweep: &Sweep, arm, [first, last]: [f32; 2]| match owner {
            Owner::Hub(hub) => Party::Link { hub },
            _ => Party::Lane {
                arm,
                clear: [first - HALF, sweep.course.path.length() - HALF - last],
                length: last - first,
            },
        };
        let are_links = owners.iter().all(|owner| matches!(owner, Owner::Hub(_)));
        let [ours, theirs] = owners.map(|owner| self.sweeps(owner));
        for (index, (sweep, lanes)) in ours.iter().enumerate() {
            if is_same && let Some(s) = sweep.hull.knot() {
                faults.push([party(owners[0], sweep, lanes[0].0, [s; 2]); 2]);
            }
            for (other, other_lanes) in &theirs[if is_same { index + 1 } else { 0 }..] {
                if (are_links || lanes.iter().all(|lane| !other_lanes.contains(lane)))
                    && let Some([first, second]) = sweep.overlap(other)
                {
                    faults.push([
                        party(owners[0], sweep, lanes[0].0, first),
                        party(owners[1], other, other_lanes[0].0, second),
                    ]);
                }
            }
        }
    }

    /// Links of two junctions make them one. A lane gives the overlap to a junction: that at its end, or a new one.
    fn repair(&mut self, faults: &[[Party; 2]]) {
        let (mut trims, mut splits, mut narrowings) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
        for fault in faults {
            if let &[Party::Link { hub: first }, Party::Link { hub: second }] = fault {
                // A hub's number is that of one of its nodes, which finds it even after a join.
                self.join([first, second].map(|hub| self.hub_of[hub]));
            } else if let Some(arm) = self.too_wide(fault) {
                narrowings.insert(arm);
                continue;
            }
            for party in fault {
                let &Party::Lane { arm, clear, length } = party else { continue };
                if clear[0].min(clear[1]) < SHORTEST_ROAD + 4.0 {
                    let (end, clear) = if clear[0] <= clear[1] { (arm, clear[0]) } else { (arm.reversed(), clear[1]) };
                    raise(&mut trims, end, (clear + length).clamp(0.5, 3.0));
                } else {
                    let street = &self.streets[arm.street];
                    let share = (clear[0] + HALF + length.min(8.0) / 2.0) / (clear[0] + length + clear[1] + 2.0 * HALF);
                    splits.insert(arm.street, street.trims[0] + street.open_length() * [share, 1.0 - share][arm.from]);
                }
            }
        }
        for arm in narrowings {
            self.warn(arm.street, "lost a lane, for want of room");
            self.streets[arm.street].way.lanes[arm.from] -= 1;
            self.touch(arm.street);
        }
        trims.into_iter().for_each(|(arm, metres)| self.trim(arm, metres));
        splits.into_iter().for_each(|(street, s)| self.split(street, s));
    }

    /// The lesser of two streets that were drawn one on the other.
    fn duplicate(&self, fault: &[Party; 2]) -> Option<usize> {
        let &[Party::Lane { arm: first, length, .. }, Party::Lane { arm: second, .. }] = fault else { return None };
        let mut streets = [first.street, second.street];
        streets.sort_by_key(|&street| (self.lowliness(street), street));
        let [kept, lesser] = streets;
        let line = &self.streets[lesser].line;
        let is_on_it = |s| self.streets[kept].line.project(line.at(s).point(), None)[1].abs() < 0.5;
        (kept != lesser && length > 0.7 * line.length() && line.steps(20.0).all(is_on_it)).then_some(lesser)
    }

    /// Of two lanes that overlap for a long way, the road that can best spare a lane.
    fn too_wide(&self, fault: &[Party; 2]) -> Option<Arm> {
        let &[Party::Lane { arm: first, length, .. }, Party::Lane { arm: second, .. }] = fault else { return None };
        let widest = [first, second].into_iter().max_by_key(|&arm| self.lane_count(arm))?;
        (length > 30.0 && self.lane_count(widest) > 1).then_some(widest)
    }
}

fn raise(wishes: &mut BTreeMap<Arm, f32>, arm: Arm, metres: f32) {
    let wish = wishes.entry(arm).or_insert(metres);
    *wish = wish.max(metres);
}
