//! An extract's roads, with their signs, crossings and turn restrictions.

use std::collections::{BTreeMap, BTreeSet};

use super::extract::{Extract, MOST_MEMBERS, Projection, Role};
use super::meaning;
use crate::sketch::{FURTHEST, NodeId, Restriction, Sketch};

/// The sketch's node for each of the file's.
type Numbers = BTreeMap<i64, NodeId>;

pub fn add(sketch: &mut Sketch, extract: &Extract, projection: &Projection) {
    let (mut numbers, mut roads) = (Numbers::new(), BTreeMap::new());
    let (mut incomplete, mut distant) = (0, 0);
    for (&id, (nodes, tags)) in &extract.ways {
        let Some(way) = meaning::way(tags) else { continue };
        roads.insert(id, &nodes[..]);
        incomplete += usize::from(nodes.iter().any(|&node| !projection.has(node)));
        distant += usize::from(nodes.iter().any(|&node| projection.has(node) && projection.point(node).is_none()));
        for run in runs(sketch, &mut numbers, nodes, extract, projection).iter().filter(|run| run.len() > 1) {
            sketch.way(run, way.clone());
        }
    }
    add_signs(sketch, &numbers, &roads, extract);
    let mut broken = 0;
    for (members, tags) in extract.relations.values() {
        let Some(is_only) = meaning::restriction(tags) else { continue };
        let numbered = |turn: &Vec<i64>| turn.iter().map(|node| numbers.get(node).copied()).collect();
        let turns: Vec<Vec<NodeId>> = turns(members, &roads).iter().filter_map(numbered).collect();
        broken += usize::from(turns.is_empty());
        sketch.restrictions.extend(turns.into_iter().map(|nodes| Restriction { nodes, is_only }));
    }
    for (count, what) in [
        (incomplete, "roads cut where their nodes are missing".into()),
        (distant, format!("roads cut {} km from the middle", FURTHEST / 1e3)),
        (broken, "turn restrictions left out, since their roads are missing or do not meet".into()),
    ] {
        sketch.warnings.extend((count > 0).then(|| format!("{what}: {count}")));
    }
}

/// A way's nodes, cut where they are missing and at barriers. Each side of a barrier has a node of its own.
fn runs(
    sketch: &mut Sketch,
    numbers: &mut Numbers,
    nodes: &[i64],
    extract: &Extract,
    projection: &Projection,
) -> Vec<Vec<NodeId>> {
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    for &id in nodes {
        match projection.point(id) {
            None => runs.push(std::mem::take(&mut run)),
            Some(point) if extract.nodes.get(&id).is_some_and(meaning::is_barrier) => {
                run.push(sketch.node(point));
                runs.push(std::mem::replace(&mut run, vec![sketch.node(point)]));
            }
            Some(point) => run.push(*numbers.entry(id).or_insert_with(|| sketch.node(point))),
        }
    }
    runs.push(run);
    runs
}

fn add_signs(sketch: &mut Sketch, numbers: &Numbers, roads: &BTreeMap<i64, &[i64]>, extract: &Extract) {
    for (id, tags) in &extract.nodes {
        let Some(&node) = numbers.get(id) else { continue };
        if meaning::is_crossing(tags) {
            sketch.crossing(sketch.at(node));
        }
        if let Some((control, None)) = meaning::control(tags) {
            sketch.control(node, control);
        }
    }
    let mut seen = BTreeSet::new();
    for pair in roads.values().flat_map(|nodes| nodes.windows(2)) {
        for (from, to, is_forward) in [(pair[0], pair[1], true), (pair[1], pair[0], false)] {
            if let Some((control, direction)) = extract.nodes.get(&to).and_then(meaning::control)
                && direction == Some(is_forward)
                && let (Some(&from), Some(&to)) = (numbers.get(&from), numbers.get(&to))
                && seen.insert((from, to))
            {
                sketch.control_from(from, to, control);
            }
        }
    }
}

/// The runs of nodes that a restriction names: the last of a `from` way, the `via`, and the first of a `to` way.
fn turns(members: &[(Role, i64)], roads: &BTreeMap<i64, &[i64]>) -> Vec<Vec<i64>> {
    let ids = |role: Role| members.iter().take(MOST_MEMBERS).filter(move |it| it.0 == role).map(|it| it.1);
    let ways = |role: Role| ids(role).filter_map(|id| roads.get(&id).copied());
    let via = match ids(Role::ViaNode).next() {
        Some(node) => vec![node],
        None if ways(Role::Via).count() < ids(Role::Via).count() => Vec::new(),
        None => super::places::joined(ways(Role::Via).collect()).into_iter().next().unwrap_or_default(),
    };
    let mut directions = vec![via.clone(), via.into_iter().rev().collect()];
    directions.dedup();
    let mut turns = Vec::new();
    for via in directions.iter().filter(|via| !via.is_empty()) {
        for (from, to) in ways(Role::From).flat_map(|from| ways(Role::To).map(move |to| (from, to))) {
            if let (Some(before), Some(after)) = (beside(from, via[0], true), beside(to, via[via.len() - 1], false)) {
                turns.push([&[before], &via[..], &[after]].concat());
            }
        }
    }
    turns
}

/// The neighbour of a node at a way's end. Of a way that runs on past it, or is a ring, the one before or after it.
fn beside(way: &[i64], node: i64, is_before: bool) -> Option<i64> {
    let before = way.windows(2).rfind(|pair| pair[1] == node).map(|pair| pair[0]);
    let after = way.windows(2).find(|pair| pair[0] == node).map(|pair| pair[1]);
    if is_before { before.or(after) } else { after.or(before) }
}
