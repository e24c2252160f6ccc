//! The whole network as one mesh of points: giving it heights, and pushing apart streets that lie on each other.

use std::collections::VecDeque;

use super::chains::Chain;
use super::line::SPACING;
use crate::cells::Boxes;
use crate::model::HEADROOM;
use crate::plane::{Bounds, Point, Vector, crosses, flat};

/// The height of one layer.
const STOREY: f32 = 5.5;
/// The gradient of a ramp, and of one that has little room.
const GRADIENTS: [f32; 2] = [0.08, 0.2];
/// The gap left between carriageways that run side by side.
const MEDIAN: f32 = 0.6;
/// Two streets that fork part by at least this much for each metre of their lengths together.
const FORK: f32 = 0.22;
/// No point is pushed further than this.
const FURTHEST_PUSH: f32 = 8.0;

/// The stretch of a chain between two neighbouring points.
#[derive(Clone, Copy)]
struct Piece {
    ends: [usize; 2],
    chain: usize,
    /// Metres from its middle to each end of the chain.
    to_ends: [f32; 2],
    half_width: f32,
    layer: f32,
}

struct Mesh {
    /// The sketch's nodes come first.
    points: Vec<Point>,
    heights: Vec<f32>,
    neighbours: Vec<Vec<usize>>,
    pieces: Vec<Piece>,
    /// The points of each chain.
    chains: Vec<Vec<usize>>,
}

/// Turns the chains' layers into heights, and makes room for their widths.
pub fn settle(chains: &mut [Chain], nodes: usize) {
    let mut mesh = Mesh::new(chains, nodes);
    let pairs = mesh.close_pairs();
    if mesh.pieces.iter().any(|piece| piece.layer != 0.0) {
        mesh.raise(&pairs);
    }
    mesh.push_apart(&pairs);
    for (chain, points) in chains.iter_mut().zip(&mesh.chains) {
        chain.points = points.iter().map(|&at| [mesh.points[at][0], mesh.points[at][1], mesh.heights[at]]).collect();
    }
}

impl Mesh {
    fn new(chains: &[Chain], nodes: usize) -> Self {
        let (mut points, mut pieces, mut lists) = (vec![[0.0; 2]; nodes], Vec::new(), Vec::new());
        for (index, chain) in chains.iter().enumerate() {
            let steps = chain.points.len() - 1;
            let [first, last] = [chain.nodes[0], chain.nodes[chain.nodes.len() - 1]].map(|node| node.0 as usize);
            let list: Vec<usize> = [first].into_iter().chain((points.len()..).take(steps - 1)).chain([last]).collect();
            points.extend(chain.points[1..steps].iter().copied().map(flat));
            [points[first], points[last]] = [chain.points[0], chain.points[steps]].map(flat);
            let step = points[list[0]].distance(points[list[1]]);
            pieces.extend((0..steps).map(|at| Piece {
                ends: [list[at], list[at + 1]],
                chain: index,
                to_ends: [at as f32 + 0.5, (steps - at) as f32 - 0.5].map(|steps| steps * step),
                half_width: chain.way.half_width(),
                layer: chain.points[at][2],
            }));
            lists.push(list);
        }
        let mut neighbours = vec![Vec::new(); points.len()];
        for &Piece { ends: [from, to], .. } in &pieces {
            neighbours[from].push(to);
            neighbours[to].push(from);
        }
        Self { heights: vec![0.0; points.len()], points, neighbours, pieces, chains: lists }
    }

    fn segment(&self, piece: &Piece) -> [Point; 2] {
        piece.ends.map(|end| self.points[end])
    }

    /// Pairs of pieces that are near each other, and either cross or run side by side.
    fn close_pairs(&self) -> Vec<[usize; 2]> {
        let bounds = |piece: &Piece| Bounds::of(self.segment(piece)).grown(piece.half_width + 1.5);
        let boxes = Boxes::new(24.0, self.pieces.iter().map(bounds).zip(0..));
        let mut pairs = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            boxes.each(bounds(piece), |other: u32| {
                let rival = &self.pieces[other as usize];
                let is_next = rival.chain == piece.chain && (rival.to_ends[0] - piece.to_ends[0]).abs() < 30.0;
                if other as usize > index
                    && !is_next
                    && (self.abreast(piece, rival, 2.0 * SPACING).is_some_and(|aside| aside.norm() > 0.01)
                        || crosses(self.segment(piece), self.segment(rival)))
                {
                    pairs.push([index, other as usize]);
                }
            });
        }
        pairs
    }

    /// The step sideways from one piece to another, if they run side by side within `reach` of abreast.
    fn abreast(&self, piece: &Piece, other: &Piece, reach: f32) -> Option<Point> {
        let [ours, theirs] = [piece, other].map(|piece| self.segment(piece));
        let [first, second] = [ours, theirs].map(|[from, to]| to.minus(from).unit());
        let cosine = first.dot(second);
        let along = first.plus(second.times(cosine.signum())).unit();
        let between = theirs[0].towards(theirs[1], 0.5).minus(ours[0].towards(ours[1], 0.5));
        (cosine.abs() > 0.8 && between.dot(along).abs() < reach).then(|| along.left().times(along.cross(between)))
    }

    /// For each point, the least of a seed's value plus `gradient` times the distance to that seed along the streets.
    fn spread(&self, seeds: impl Iterator<Item = (usize, f32)>, gradient: f32) -> Vec<f32> {
        let (mut values, mut queue) = (vec![10.0 * STOREY; self.points.len()], seeds.collect::<VecDeque<_>>());
        while let Some((point, value)) = queue.pop_front() {
            if value < values[point] {
                values[point] = value;
                let rise = |next: usize| gradient * self.points[point].distance(self.points[next]);
                queue.extend(self.neighbours[point].iter().map(|&next| (next, value + rise(next))));
            }
        }
        values
    }

    /// A bridge climbs towards its layer from its own ends. Where it crosses a street it has its full height, and its
    /// ramps reach into the streets that lead to it. Tunnels do the same downwards.
    fn raise(&mut self, pairs: &[[usize; 2]]) {
        let level = self.pieces.iter().filter(|piece| piece.layer == 0.0);
        let climb = self.spread(level.flat_map(|piece| piece.ends.map(|end| (end, 0.0))), GRADIENTS[0]);
        let mut wishes = vec![0.0; self.points.len()];
        for (end, layer) in self.pieces.iter().flat_map(|piece| piece.ends.map(|end| (end, piece.layer))) {
            wishes[end] = (layer * STOREY).clamp(-climb[end], climb[end]);
        }
        let crossing = pairs.iter().map(|pair| pair.map(|piece| &self.pieces[piece])).filter(|[a, b]| {
            a.layer != b.layer
                && a.ends.iter().all(|end| !b.ends.contains(end))
                && crosses(self.segment(a), self.segment(b))
        });
        let pins: Vec<(usize, f32)> =
            crossing.flatten().flat_map(|it| it.ends.map(|end| (end, it.layer * STOREY))).collect();
        let [up, down] = [1.0, -1.0].map(|sign: f32| {
            let all = wishes.iter().copied().enumerate().chain(pins.iter().copied());
            self.spread(all.filter(|seed| seed.1 * sign > 0.0).map(|(at, height)| (at, -height * sign)), GRADIENTS[0])
        });
        let [ceiling, floor] = [1.0, -1.0]
            .map(|sign: f32| self.spread(pins.iter().map(|&(at, height)| (at, height * sign)), GRADIENTS[1]));
        self.heights = (0..self.points.len())
            .map(|at| (down[at].min(0.0) - up[at].min(0.0)).min(ceiling[at]).max(-floor[at]))
            .collect();
    }

    /// How far apart the centre lines of two pieces should be.
    fn room(&self, piece: &Piece, other: &Piece) -> f32 {
        let node = |piece: &Piece, end: usize| {
            let chain = &self.chains[piece.chain];
            chain[end * (chain.len() - 1)]
        };
        let shared = [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter(|&[a, b]| node(piece, a) == node(other, b));
        let forks = shared.map(|[ours, theirs]| FORK * (piece.to_ends[ours] + other.to_ends[theirs]));
        forks.fold(piece.half_width + other.half_width + MEDIAN, f32::min)
    }

    fn push_apart(&mut self, pairs: &[[usize; 2]]) {
        let height = |piece: usize| self.heights[self.pieces[piece].ends[0]];
        let level = pairs.iter().filter(|&&[a, b]| (height(a) - height(b)).abs() < HEADROOM + 0.5);
        let pairs: Vec<_> =
            level.map(|pair| pair.map(|piece| self.pieces[piece])).map(|[a, b]| (a, b, self.room(&a, &b))).collect();
        let drawn = self.points.clone();
        for _ in 0..30 {
            let mut pushes = vec![[0.0; 2]; self.points.len()];
            let mut moving = Vec::new();
            for (piece, other, room) in &pairs {
                let aside = self.abreast(piece, other, 0.6 * SPACING);
                let Some(aside) = aside.filter(|aside| (0.01..room - 0.1).contains(&aside.norm())) else { continue };
                let push = aside.unit().times((room - aside.norm()).min(2.0) / 5.0);
                // The narrower street does most of the moving.
                let [ours, theirs] = [piece, other].map(|it| it.half_width * it.half_width * it.half_width);
                let share = 2.0 * ours / (ours + theirs);
                for (ends, push) in [(piece.ends, push.times(share - 2.0)), (other.ends, push.times(share))] {
                    ends.iter().for_each(|&end| pushes[end] = pushes[end].plus(push));
                    moving.extend(ends);
                }
            }
            if moving.is_empty() {
                break;
            }
            for point in self.diffuse(&mut pushes, moving) {
                let moved = self.points[point].plus(pushes[point]).minus(drawn[point]);
                self.points[point] = drawn[point].plus(moved.unit().times(moved.norm().min(FURTHEST_PUSH)));
            }
        }
    }

    /// Shares the pushes with neighbouring points, so that streets bend gently. Returns the points that now have any.
    fn diffuse(&self, pushes: &mut [Point], mut moving: Vec<usize>) -> Vec<usize> {
        let mut is_moving = vec![false; pushes.len()];
        moving.retain(|&point| !std::mem::replace(&mut is_moving[point], true));
        let mut reached = 0;
        for _ in 0..8 {
            for index in std::mem::replace(&mut reached, moving.len())..moving.len() {
                let fresh = self.neighbours[moving[index]].iter();
                moving.extend(fresh.filter(|&&next| !std::mem::replace(&mut is_moving[next], true)));
            }
            let mean = |&point: &usize| {
                let sum = self.neighbours[point].iter().fold(pushes[point], |sum, &next| sum.plus(pushes[next]));
                sum.times(1.0 / (self.neighbours[point].len() + 1) as f32)
            };
            let means: Vec<Point> = moving.iter().map(mean).collect();
            moving.iter().zip(means).for_each(|(&point, mean)| pushes[point] = mean);
        }
        moving
    }
}
