//! The smoothest centre line that the source's points allow.

use super::tidy::{noise, position_noise};
use super::{chords, turns};
use crate::plane::{Xy, between, cross, left_of, moved, unit};
use crate::series::{Series, largest, median, weight_for};
use crate::survey::{Node, Origin};

/// How well a source pins down its road. Lengths are in steps: metres, on a full-size track.
pub struct Quality {
    /// Whether the points are too few or too uneven for a spline, which would swing wide between them.
    pub is_sparse: bool,
    /// How far the centre line may stray from the points.
    tolerance: f64,
    /// The stretch over which straying is averaged, so that noise cancels.
    window: f64,
    /// The least and the most length to smooth over.
    lengths: [f64; 2],
    /// Whether the edges stay put when the centre line moves.
    keeps_edges: bool,
    has_noisy_widths: bool,
    has_noisy_banking: bool,
}

impl Quality {
    pub fn of(nodes: &[Node], closed: bool, origin: Origin, scale: f64) -> Self {
        let chords: Vec<_> = chords(nodes, closed).iter().map(|chord| chord / scale).collect();
        let (spacing, longest) = (median(chords.iter().copied()), largest(chords.iter().copied()));
        let is_even = chords.iter().all(|&chord| chord > longest / 1.6);
        let turns = turns(nodes, closed);
        let is_gentle = turns.iter().all(|turn| turn.abs() < 0.8);
        let is_sparse = longest > 12.0 && !(is_even && (longest < 16.0 || is_gentle && nodes.len() > 100));

        // Between sparse points, noise cannot be told from corners unless it makes the chain zigzag. Points placed
        // by eye are good to about half a metre.
        let is_traced = is_sparse && spacing > 8.0;
        let is_jittery = zigzags(&turns);
        let measured = position_noise(nodes).max(rounding(nodes)) / scale;
        let tolerance = match origin {
            _ if is_traced && is_jittery => (3.5 * measured).clamp(0.2, 1.5),
            Origin::Globe if is_traced => 0.5,
            _ if is_traced => measured.clamp(0.2, 0.5),
            Origin::Globe | Origin::Edges => (1.3 * measured).max(0.15),
            _ if spacing < 1.5 => (1.3 * measured).max((20.0 * ripple(nodes, spacing) / scale).clamp(0.006, 0.1)),
            _ => (1.3 * measured).max(0.006),
        };
        let is_clean = tolerance < 0.02;
        // Smoothing over h leaves 0.24 σ √spacing / h^2.5 of noise in the curvature. This leaves a radius of 5 km.
        let quiet = libm::pow(1200.0 * tolerance * spacing.sqrt(), 0.4);
        let shortest = (2.0 + 1.5 * tolerance).max(0.13 * spacing).min(5.0);
        Self {
            is_sparse,
            tolerance,
            window: if is_clean || (is_traced && !is_jittery) { 0.0 } else { (2.0 * spacing).min(12.0) },
            lengths: if is_clean { [1.1, 5.0] } else { [shortest, quiet.clamp(9.0, 25.0)] },
            keeps_edges: origin == Origin::Edges,
            has_noisy_widths: is_sparse || origin == Origin::Edges || noise(nodes, |node| node.widths) > 0.02 * scale,
            has_noisy_banking: is_sparse || noise(nodes, |node| [node.banking, 0.0]) > 0.002,
        }
    }
}

/// Whether a chain changes its way of turning far more often than a road does.
fn zigzags(turns: &[f64]) -> bool {
    turns.len() > 60 && 3 * turns.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count() > turns.len()
}

/// The noise of coordinates that are rounded to a grid, which straights along the grid would hide.
fn rounding(nodes: &[Node]) -> f64 {
    let is_on =
        |grid: f64| nodes.iter().flat_map(|node| node.xy).all(|value| libm::remainder(value, grid).abs() < 1e-6);
    [1.0, 0.5, 0.1].into_iter().find(|&grid| is_on(grid)).map_or(0.0, |grid| grid / 12f64.sqrt())
}

/// The noise left in points that were smoothed and then sampled densely, which shows only some steps apart. The
/// second difference of the turn is zero on arcs and clothoids, and √70 times the noise over the spacing otherwise.
fn ripple(nodes: &[Node], spacing: f64) -> f64 {
    let coarse: Vec<_> = nodes.iter().step_by((5.0 / spacing) as usize).copied().collect();
    let (chords, turns) = (chords(&coarse, false), turns(&coarse, false));
    let curvatures: Vec<_> =
        chords.windows(2).zip(&turns[1..]).map(|(pair, turn)| 2.0 * turn / (pair[0] + pair[1])).collect();
    let chord = median(chords);
    let ripples = curvatures.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs() * chord * chord);
    median(ripples) / 0.6745 / 70f64.sqrt()
}

/// Adds nodes between sparse ones, on curves that stay close to the chords.
///
/// Whoever places points keeps each chord about as close to the road as the next, and a chord that leaves the road
/// at an angle strays by length × angle / 4. So each node's turn is shared between its two chords in inverse
/// proportion to their lengths, and a long chord comes out straight.
pub fn filled_in(nodes: &[Node], closed: bool, scale: f64) -> Vec<Node> {
    let (chords, turns) = (chords(nodes, closed), turns(nodes, closed));
    let links = Series { len: chords.len(), closed };
    let mut filled = Vec::new();
    for (index, &chord) in chords.iter().enumerate() {
        let next = (index + 1) % nodes.len();
        let neighbours = [-1, 1].map(|by| chords[links.shifted(index, by)]);
        let [leaving, arriving] = [(index, neighbours[0]), (next, neighbours[1])]
            .map(|(node, neighbour)| libm::tan((turns[node] * neighbour / (neighbour + chord)).clamp(-0.8, 0.8)));
        let bulge = |share: f64| -chord * share * (1.0 - share) * (leaving * (1.0 - share) + arriving * share);

        // Even steps that turn evenly lie on an arc, which is free to bulge.
        let is_like = |a: f64, b: f64| (0.6..1.67).contains(&(a / b));
        let is_arc = neighbours.iter().all(|&neighbour| is_like(neighbour, chord))
            && is_like(turns[index], turns[next])
            && turns[index].abs() < 0.9;
        let widest = largest([0.3, 0.5, 0.7].map(|share| bulge(share).abs()));
        let is_in_corner = chord < 80.0 * scale && turns[index] * turns[next] > 0.02;
        let allowed = if is_in_corner { 4.0 } else { 1.2 } * scale;
        let restraint = if is_arc { 1.0 } else { (allowed / widest).min(1.0) };

        let normal = left_of(unit(between(nodes[index].xy, nodes[next].xy)));
        let parts = (chord / (2.0 * scale)).ceil() as usize;
        filled.extend((0..parts).map(|part| part as f64 / parts as f64).map(|share| {
            let node = nodes[index].towards(&nodes[next], share);
            Node { xy: moved(node.xy, normal, restraint * bulge(share)), ..node }
        }));
    }
    filled.extend(nodes.last().filter(|_| !closed));
    filled
}

/// Smooths evenly spaced nodes in plan, and their widths and banking.
pub fn fair(nodes: &mut [Node], closed: bool, quality: &Quality, scale: f64) {
    let series = Series { len: nodes.len(), closed };
    let given: Vec<_> = nodes.iter().map(|node| node.xy).collect();
    let (faired, strays) = within_tolerance(&given, series, quality, scale);
    for ((node, xy), stray) in nodes.iter_mut().zip(faired).zip(strays) {
        node.xy = xy;
        if quality.keeps_edges {
            node.widths = [node.widths[0] + stray, node.widths[1] - stray];
        }
    }
    if quality.has_noisy_widths {
        for side in 0..2 {
            blur(nodes, series, 3, |node| &mut node.widths[side]);
        }
    }
    if nodes.iter().any(|node| node.banking != 0.0) {
        blur(nodes, series, if quality.has_noisy_banking { 12 } else { 4 }, |node| &mut node.banking);
    }
}

fn blur(nodes: &mut [Node], series: Series, radius: usize, field: impl Fn(&mut Node) -> &mut f64) {
    let values: Vec<_> = nodes.iter_mut().map(|node| *field(node)).collect();
    nodes.iter_mut().zip(series.blurred(&values, radius)).for_each(|(node, value)| *field(node) = value);
}

/// Smooths hard, then less and less wherever the result strays too far: straights lose their noise, and hairpins
/// keep their shape. Also gives how far each given point is to the left of the result.
fn within_tolerance(given: &[Xy], series: Series, quality: &Quality, scale: f64) -> (Vec<Xy>, Vec<f64>) {
    let [shortest, longest] = quality.lengths;
    let mut lengths = vec![longest; given.len()];
    let mut rounds = 0;
    loop {
        let weights: Vec<_> = series.averaged(&lengths, 3).iter().map(|&length| weight_for(length, 3)).collect();
        let faired = series.smoothed(given, &weights, 3);
        let stray = |index: usize| {
            let [before, after] = [-1, 1].map(|by| faired[series.shifted(index, by)]);
            cross(unit(between(before, after)), between(faired[index], given[index]))
        };
        let strays: Vec<_> = (0..given.len()).map(stray).collect();

        let mut wanted = lengths.clone();
        for (index, stray) in series.averaged(&strays, quality.window as usize).iter().enumerate() {
            if stray.abs() > quality.tolerance * scale && lengths[index] > shortest {
                let (reach, length) = (3 + lengths[index] as isize, (0.7 * lengths[index]).max(shortest));
                for near in (-reach..=reach).map(|by| series.shifted(index, by)) {
                    wanted[near] = wanted[near].min(length);
                }
            }
        }
        series.ease(&mut wanted, 0.3);
        rounds += 1;
        if wanted == lengths || rounds == 10 {
            return (faired, strays);
        }
        lengths = wanted;
    }
}
