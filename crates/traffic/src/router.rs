//! The cheapest way from one road to another, by lawful turns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hairpin_streets::plane::{Vector, flat};
use hairpin_streets::{RoadId, Streets};

/// A* over roads. It keeps its memory from one search to the next, so a search costs only what it visits.
#[derive(Clone, Debug, Default)]
pub struct Router {
    labels: Vec<Label>,
    /// The estimate's bits above the road's number: positive floats order as their bits do.
    open: BinaryHeap<Reverse<u64>>,
    search: u32,
}

/// Leaving a road by one of its exits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub from: RoadId,
    pub exit: u8,
}

#[derive(Clone, Copy, Debug)]
struct Label {
    search: u32,
    cost: f32,
    by: Move,
    /// How many moves lead here.
    moves: u32,
    is_settled: bool,
}

impl Router {
    /// The cheapest roads from `from` to `to`, both included. A road whose cost is infinite is never entered.
    pub fn route(
        &mut self,
        streets: &Streets,
        from: RoadId,
        to: RoadId,
        cost: impl Fn(RoadId) -> f32,
    ) -> Option<Vec<RoadId>> {
        let mut roads = vec![to];
        if from != to {
            self.find(streets, from, to, |_, _, road| cost(road), 0.0)?;
            roads.extend(self.moves_back_from(to).map(|by| by.from));
            roads.reverse();
        }
        Some(roads)
    }

    /// The cost from the end of `from` to the end of `to`, by at least one move. It is found sooner for knowing that
    /// no road costs less than `least` for each metre between its junctions' centres.
    pub(crate) fn find(
        &mut self,
        streets: &Streets,
        from: RoadId,
        to: RoadId,
        cost: impl Fn(Option<Move>, Move, RoadId) -> f32,
        least: f32,
    ) -> Option<f32> {
        let end = |road: RoadId| flat(streets[streets[road].to].centre);
        let (goal, mut found) = (end(to), None);
        let estimate = |road| if least > 0.0 { least * end(road).distance(goal) } else { 0.0 };
        self.explore(streets, from, cost, estimate, |road, cost, _| {
            found = (road == to).then_some(cost);
            found.is_none()
        });
        found
    }

    /// Visits roads beyond `from`, the most promising first, with their cost and count of moves, while `visit` agrees.
    ///
    /// `cost` is given the move before, the move and the road that it enters.
    pub(crate) fn explore(
        &mut self,
        streets: &Streets,
        from: RoadId,
        cost: impl Fn(Option<Move>, Move, RoadId) -> f32,
        estimate: impl Fn(RoadId) -> f32,
        mut visit: impl FnMut(RoadId, f32, u32) -> bool,
    ) {
        self.begin(streets.roads.len());
        let (mut road, mut before, mut so_far, mut moves) = (from, None, 0.0, 0);
        loop {
            for (exit, onward) in (0..=u8::MAX).zip(&streets[road].exits) {
                let (by, label) = (Move { from: road, exit }, &mut self.labels[onward.to.index()]);
                let is_new = label.search != self.search;
                if !is_new && label.is_settled {
                    continue;
                }
                let total = so_far + cost(before, by, onward.to).abs();
                if total.is_finite() && (is_new || total < label.cost) {
                    *label = Label { search: self.search, cost: total, by, moves: moves + 1, is_settled: false };
                    let promise = total + estimate(onward.to);
                    self.open.push(Reverse(u64::from(promise.to_bits()) << 32 | u64::from(onward.to.0)));
                }
            }
            let Some((next, label)) = self.settle() else { return };
            (road, before, so_far, moves) = (next, Some(label.by), label.cost, label.moves);
            if !visit(road, so_far, moves) {
                return;
            }
        }
    }

    /// The moves that led the last search to a road that it visited, the last one first.
    pub(crate) fn moves_back_from(&self, road: RoadId) -> impl ExactSizeIterator<Item = Move> {
        let mut at = road;
        (0..self.labels[road.index()].moves).map(move |_| {
            let by = self.labels[at.0 as usize].by;
            at = by.from;
            by
        })
    }

    fn begin(&mut self, roads: usize) {
        if self.search == u32::MAX {
            *self = Self::default();
        }
        self.search += 1;
        self.open.clear();
        if self.labels.len() < roads {
            let by = Move { from: RoadId(0), exit: 0 };
            self.labels.resize(roads, Label { search: 0, cost: 0.0, by, moves: 0, is_settled: false });
        }
    }

    fn settle(&mut self) -> Option<(RoadId, Label)> {
        loop {
            let road = RoadId(self.open.pop()?.0 as u32);
            let label = &mut self.labels[road.index()];
            if !label.is_settled {
                label.is_settled = true;
                return Some((road, *label));
            }
        }
    }
}
