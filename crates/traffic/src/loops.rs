//! Looped traffic: closed circuits that share no lane and whose links never conflict, so their cars cannot meet.

use std::collections::VecDeque;

use hairpin_base::{Result, ensure};
use hairpin_streets::{LaneId, Streets};

use crate::network::{Network, road_of};

/// The search for a lane's loop gives up after this many lanes.
const MOST_SEARCHED: usize = 400;

#[derive(Debug)]
pub(crate) struct Loops {
    /// For each lane of a loop, the link that it takes.
    links: Vec<Option<LaneId>>,
    pub lane_km: f32,
}

impl Loops {
    /// Takes short loops before long ones, since they leave more room for others.
    pub fn find(streets: &Streets, network: &Network) -> Result<Self> {
        let mut loops = Self { links: vec![None; streets.lanes.len()], lane_km: 0.0 };
        let mut is_barred = vec![false; streets.lanes.len()];
        for longest in [4, 8, 64] {
            for lane in (0..streets.lanes.len() as u32).map(LaneId) {
                if road_of(streets, lane).is_none() || loops.link_after(lane).is_some() {
                    continue;
                }
                let circuit = loops.shortest(streets, network, &is_barred, lane, longest);
                for link in circuit.filter(|circuit| !crosses_itself(streets, circuit)).into_iter().flatten() {
                    let from = network.link(link).from;
                    loops.links[from.index()] = Some(link);
                    loops.lane_km += streets[from].length / 1000.0;
                    streets[link].conflicts.iter().for_each(|conflict| is_barred[conflict.other.index()] = true);
                }
            }
        }
        ensure!(loops.lane_km > 0.0, "`looped` needs roads that lead round in a loop, and {} has none", streets.name);
        Ok(loops)
    }

    pub fn link_after(&self, lane: LaneId) -> Option<LaneId> {
        self.links[lane.index()]
    }

    /// The fewest free links, `longest` at most, that lead from a lane back to it.
    fn shortest(
        &self,
        streets: &Streets,
        network: &Network,
        is_barred: &[bool],
        start: LaneId,
        longest: usize,
    ) -> Option<Vec<LaneId>> {
        let (mut seen, mut open) = (vec![start], VecDeque::from([(start, Vec::new())]));
        while let Some((lane, so_far)) = open.pop_front() {
            for &link in streets[lane].next.iter().filter(|&&link| !is_barred[link.index()] && network.is_usable(link))
            {
                let (to, circuit) = (network.link(link).to, [&so_far[..], &[link]].concat());
                if to == start {
                    return Some(circuit);
                }
                let has_room = circuit.len() < longest && seen.len() < MOST_SEARCHED;
                if has_room && self.link_after(to).is_none() && !seen.contains(&to) {
                    seen.push(to);
                    open.push_back((to, circuit));
                }
            }
        }
        None
    }
}

fn crosses_itself(streets: &Streets, circuit: &[LaneId]) -> bool {
    circuit.iter().any(|&link| streets[link].conflicts.iter().any(|conflict| circuit.contains(&conflict.other)))
}
