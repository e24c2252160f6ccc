//! Finding the nearest of a chain of points.

use crate::plane::{Xy, between, dot};

const POINTS_IN_LEAF: usize = 8;

/// A binary tree of boxes around runs of consecutive points. Neighbours in a chain are neighbours in space, so
/// it needs no sorting.
#[derive(Debug)]
pub struct Locator {
    points: Vec<Xy>,
    /// Lowest and highest corners. Node 1 is the root, and node n has children 2n and 2n + 1.
    boxes: Vec<[Xy; 2]>,
}

impl Locator {
    pub fn new(points: Vec<Xy>) -> Self {
        let empty = [[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]];
        let leaves = points.len().div_ceil(POINTS_IN_LEAF).next_power_of_two();
        let mut boxes = vec![empty; 2 * leaves];
        for (leaf, run) in boxes[leaves..].iter_mut().zip(points.chunks(POINTS_IN_LEAF)) {
            *leaf = run.iter().fold(empty, |bounds, &point| union(bounds, [point, point]));
        }
        for node in (1..leaves).rev() {
            boxes[node] = union(boxes[2 * node], boxes[2 * node + 1]);
        }
        Self { points, boxes }
    }

    /// The index of the nearest point that is within `reach` and that `accept` allows.
    pub fn nearest(&self, target: Xy, reach: f64, accept: impl Fn(usize) -> bool) -> Option<usize> {
        let mut best = (reach * reach, None);
        self.search(1, target, &accept, &mut best);
        best.1
    }

    fn search(&self, node: usize, target: Xy, accept: &impl Fn(usize) -> bool, best: &mut (f64, Option<usize>)) {
        if let Some(leaf) = node.checked_sub(self.boxes.len() / 2) {
            for index in leaf * POINTS_IN_LEAF..self.points.len().min((leaf + 1) * POINTS_IN_LEAF) {
                let away = between(self.points[index], target);
                if dot(away, away) < best.0 && accept(index) {
                    *best = (dot(away, away), Some(index));
                }
            }
            return;
        }
        let [a, b] = [2 * node, 2 * node + 1].map(|child| (squared_gap(self.boxes[child], target), child));
        for (gap, child) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
            if gap < best.0 {
                self.search(child, target, accept, best);
            }
        }
    }
}

fn union(a: [Xy; 2], b: [Xy; 2]) -> [Xy; 2] {
    [[0, 1].map(|axis| a[0][axis].min(b[0][axis])), [0, 1].map(|axis| a[1][axis].max(b[1][axis]))]
}

fn squared_gap([low, high]: [Xy; 2], target: Xy) -> f64 {
    let gap = [0, 1].map(|axis| (low[axis] - target[axis]).max(target[axis] - high[axis]).max(0.0));
    dot(gap, gap)
}
