//! Removing repeats, jitter and spikes from a source's points.

use super::{chords, scale_for};
use crate::plane::{between, distance, dot, norm, unit};
use crate::series::median;
use crate::survey::{Node, Origin};

/// The nodes, far enough apart that the line from each to the next follows the road.
pub fn tidied(nodes: Vec<Node>, origin: Origin, width: f64) -> Vec<Node> {
    if origin == Origin::Design {
        return nodes;
    }
    let scale = scale_for(width);
    let mut nodes = spaced(&nodes, 0.02 * scale);
    if origin == Origin::Globe {
        nodes = without_stray_fixes(&nodes, width);
    }
    // Where noise rivals the spacing, the chain zigzags and its length means nothing. Averaging pairs cures both.
    while nodes.len() > 32 {
        let (spacing, noise) = (median(chords(&nodes, false)), position_noise(&nodes));
        if spacing > 8.0 * scale || noise < 0.1 * spacing {
            break;
        }
        nodes = nodes.chunks(2).map(|pair| pair[0].towards(&pair[pair.len() - 1], 0.5)).collect();
    }
    // A spline through two points much closer than the rest swings wide to honour the direction between them.
    let least = (0.3 * median(chords(&nodes, false))).clamp(0.3 * scale, scale);
    let mut nodes = without_backward_steps(&spaced(&nodes, least), width / 2.0);
    flatten_width_spikes(&mut nodes, width);
    nodes
}

/// The standard deviation of white noise in the nodes' positions, in metres.
pub fn position_noise(nodes: &[Node]) -> f64 {
    noise(nodes, |node| node.xy)
}

/// The standard deviation of white noise in two channels, from how far each node is off the cubic through its four
/// neighbours. The median passes over corners, where the cubic itself is off.
pub fn noise(nodes: &[Node], channels: impl Fn(&Node) -> [f64; 2]) -> f64 {
    let misses = nodes.windows(5).step_by(1 + nodes.len() / 4000).map(|five| {
        let mut places = [0.0; 5];
        for index in 1..5 {
            places[index] = places[index - 1] + distance(five[index - 1].xy, five[index].xy).max(1e-9);
        }
        let (mut miss, mut variance) = ([0.0; 2], 1.0);
        for known in [0, 1, 3, 4] {
            let others = [0, 1, 3, 4].into_iter().filter(|&other| other != known);
            let weight: f64 =
                others.map(|other| (places[2] - places[other]) / (places[known] - places[other])).product();
            miss = crate::plane::moved(miss, between(channels(&five[2]), channels(&five[known])), weight);
            variance += weight * weight;
        }
        norm(miss) / variance.sqrt()
    });
    median(misses) / 0.6745
}

/// Drops each node that is within `least` of the one before. The last node keeps its place, as a stage's finish.
fn spaced(nodes: &[Node], least: f64) -> Vec<Node> {
    let mut kept: Vec<Node> = Vec::with_capacity(nodes.len());
    for node in nodes {
        if kept.last().is_none_or(|last| distance(last.xy, node.xy) >= least) {
            kept.push(*node);
        }
    }
    if let ([.., before, last], Some(finish)) = (&mut kept[..], nodes.last())
        && distance(before.xy, finish.xy) >= least
    {
        *last = *finish;
    }
    kept
}

/// Drops single fixes that leap away from the road and straight back.
fn without_stray_fixes(nodes: &[Node], width: f64) -> Vec<Node> {
    let is_stray = |index: usize| {
        // At either end, the two nearest fixes stand in for the neighbours.
        let (before, after, ratio) = match index {
            0 => (1, 2, 1000.0),
            _ if index + 1 == nodes.len() => (index - 2, index - 1, 1000.0),
            _ => (index - 1, index + 1, 3.0),
        };
        let [before, here, after] = [before, index, after].map(|index| nodes[index].xy);
        distance(before, here).min(distance(here, after)) > (ratio * distance(before, after)).max(width / 2.0)
    };
    (0..nodes.len()).filter(|&index| nodes.len() < 16 || !is_stray(index)).map(|index| nodes[index]).collect()
}

/// Drops nodes that slip back by less than `reach`, as where pieces overlap or a logger stands still.
fn without_backward_steps(nodes: &[Node], reach: f64) -> Vec<Node> {
    let mut kept: Vec<Node> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        if let [.., before, last] = &kept[..] {
            let (forward, step) = (unit(between(before.xy, last.xy)), between(last.xy, node.xy));
            // If the road really goes that way, the nodes further on will too.
            let later = nodes[index..].iter().take(64).find(|later| distance(last.xy, later.xy) > reach);
            let resumes = later.is_none_or(|later| dot(forward, between(last.xy, later.xy)) > 0.0);
            if dot(forward, step) <= -0.5 * norm(step) && norm(step) < reach && resumes {
                continue;
            }
        }
        kept.push(*node);
    }
    kept
}

/// Replaces a width that leaps beyond those around it, as where a game's probe looked down a side road.
fn flatten_width_spikes(nodes: &mut [Node], width: f64) {
    let radius = ((1.5 * width / median(chords(nodes, false))) as usize).min(24);
    for side in 0..2 {
        let widths: Vec<_> = nodes.iter().map(|node| node.widths[side]).collect();
        for (index, node) in nodes.iter_mut().enumerate() {
            let around = &widths[index.saturating_sub(radius)..widths.len().min(index + radius + 1)];
            if around.iter().any(|other| widths[index] - other > width / 2.0) {
                let usual = median(around.iter().copied());
                node.widths[side] = if widths[index] - usual > width / 2.0 { usual } else { widths[index] };
            }
        }
    }
}
