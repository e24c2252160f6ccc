//! Telling a circuit from a stage, and cutting one lap out of several.

use super::{chords, scale_for, turns};
use crate::plane::{Xy, between, distance, dot, moved, norm, turn_at, unit};
use crate::series::largest;
use crate::survey::Node;

/// How many places along a trace are tried as the start of a lap. The first few may be in the pits.
const ANCHORS: usize = 12;

/// The nodes of one lap or the whole stage, and whether they are a lap.
pub fn resolve(mut nodes: Vec<Node>, stated: Option<bool>, width: f64) -> (Vec<Node>, bool) {
    if stated == Some(false) || nodes.len() < 3 {
        return (nodes, stated == Some(true));
    }
    if let Some(lap) = Path::new(&nodes, width).first_lap() {
        return (lap, true);
    }
    let last = nodes.len() - 1;
    let is_repeat = last > 2 && distance(nodes[0].xy, nodes[last].xy) < 0.3 * scale_for(width);
    if is_repeat {
        nodes.pop();
    }
    let closed = is_repeat || stated == Some(true) || ends_meet(&nodes, width);
    (nodes, closed)
}

/// Whether the gap from the last node to the first is like any other link: no longer, and no more sharply turned.
fn ends_meet(nodes: &[Node], width: f64) -> bool {
    let (chords, last) = (chords(nodes, false), nodes.len() - 1);
    let gap = distance(nodes[last].xy, nodes[0].xy);
    let is_short = gap <= (2.2 * largest(chords.iter().copied())).max(3.0 * width);
    let sharpest = (1.2 * largest(turns(nodes, false).into_iter().map(f64::abs))).clamp(0.8, 2.2);
    let joins = [[last - 1, last, 0], [last, 0, 1]].map(|three| three.map(|index| nodes[index].xy));
    let flows = joins.iter().all(|&[before, here, after]| turn_at(before, here, after).abs() <= sharpest);
    is_short && flows && gap <= 0.45 * chords.iter().sum::<f64>()
}

/// A chain of nodes, and the distance along it to each.
struct Path<'a> {
    nodes: &'a [Node],
    distances: Vec<f64>,
    width: f64,
    /// How close two passes must be to count as the same road.
    tolerance: f64,
}

impl<'a> Path<'a> {
    fn new(nodes: &'a [Node], width: f64) -> Self {
        let mut distances = vec![0.0];
        for chord in chords(nodes, false) {
            distances.push(distances[distances.len() - 1] + chord);
        }
        let tolerance = (0.8 * width).min(distances[nodes.len() - 1] / 100.0);
        Self { nodes, distances, width, tolerance }
    }

    fn length(&self) -> f64 {
        self.distances[self.nodes.len() - 1]
    }

    fn at(&self, s: f64) -> Node {
        let next = self.distances.partition_point(|&distance| distance < s).clamp(1, self.nodes.len() - 1);
        let (from, to) = (self.distances[next - 1], self.distances[next]);
        self.nodes[next - 1].towards(&self.nodes[next], ((s - from) / (to - from)).clamp(0.0, 1.0))
    }

    /// The first lap, if the path comes back and runs on over itself, or ends beside its start.
    fn first_lap(&self) -> Option<Vec<Node>> {
        let anchors =
            (0..ANCHORS).map(|anchor| self.length() * (anchor * anchor) as f64 / (2 * ANCHORS * ANCHORS) as f64);
        let mut starts = anchors.map(|s| self.distances.partition_point(|&distance| distance < s));
        starts.find_map(|start| Some(self.lap(start, self.return_to(start)?)))
    }

    /// The distance at which the path next passes node `start` going the same way, and keeps to its first course.
    fn return_to(&self, start: usize) -> Option<f64> {
        let (home, begin) = (self.nodes[start].xy, self.distances[start]);
        let links = (start + 1..self.nodes.len()).filter(|&next| self.distances[next] > begin + 6.0 * self.width);
        let mut passes = links.filter_map(|next| {
            let (from, to) = (self.nodes[next - 1].xy, self.nodes[next].xy);
            let (forward, chord) = (unit(between(from, to)), self.distances[next] - self.distances[next - 1]);
            let along = dot(forward, between(from, home));
            let slack = if next + 1 == self.nodes.len() { self.width / 4.0 } else { 0.2 * chord.min(self.width) };
            let s = self.distances[next - 1] + along.min(chord);
            let passes = (0.0..=chord + slack).contains(&along) && s > begin + 6.0 * self.width;
            (passes && distance(moved(from, forward, along), home) < self.tolerance).then_some(s)
        });
        passes.find(|&s| self.retraces(begin, s))
    }

    fn retraces(&self, begin: f64, again: f64) -> bool {
        let heading = |from: f64, to: f64| -> Xy { unit(between(self.at(from).xy, self.at(to).xy)) };
        let overlap = (self.length() - again).min(20.0 * self.width);
        // A stage may cross its own road at a shallow angle, so away from the start only a long overlap counts.
        let is_long_enough = begin == 0.0 || overlap > 10.0 * self.width;
        let reach = self.width / 2.0;
        let is_aligned = dot(heading(begin, begin + reach), heading(again - reach, again)) > 0.0;
        let follows = (1..=8)
            .map(|probe| overlap * f64::from(probe) / 8.0)
            .all(|on| distance(self.at(begin + on).xy, self.at(again + on).xy) < self.tolerance + 0.03 * on);
        is_long_enough && is_aligned && follows
    }

    /// The nodes from `start` to just short of `end`. The two passes differ, so the lap's tail is bent to its head.
    fn lap(&self, start: usize, end: f64) -> Vec<Node> {
        let (first, arrival) = (self.nodes[start], self.at(end));
        let forward = unit(between(self.at(end - self.width / 2.0).xy, arrival.xy));
        let miss = between(arrival.xy, first.xy);
        let (short, climb) = (dot(miss, forward), first.z - arrival.z);
        let aside = moved(miss, forward, -short);
        let (length, scale) = (end - self.distances[start], scale_for(self.width));
        // A node just short of the start would put a kink in the spline.
        let least = 0.4 * distance(first.xy, self.nodes[start + 1].xy).min(self.width);
        let tail = (20.0 * self.width).min(length / 2.0);
        let kept = (start..self.nodes.len()).take_while(|&index| self.distances[index] < end + short - least);
        let mut lap: Vec<_> = kept.map(|index| (self.nodes[index], end - self.distances[index])).collect();
        // A loop that merely stops a node short of its start has nothing to mend, and a chord is always a little
        // off its arc.
        let is_aside = norm(aside) > 0.1 * scale;
        for (node, to_go) in lap.iter_mut().filter(|_| short < least) {
            let share = (1.0 - *to_go / tail).clamp(0.0, 1.0) * f64::from(is_aside);
            node.xy = moved(node.xy, aside, share * share * (3.0 - 2.0 * share));
            // A barometer drifts through the whole lap.
            node.z += climb * (1.0 - *to_go / length);
        }
        lap.into_iter().map(|(node, _)| node).collect()
    }
}
