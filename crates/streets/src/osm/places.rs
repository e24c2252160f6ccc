//! An extract's buildings, open areas, parking and stations.

use super::extract::{Extract, Projection, Role, Tags};
use super::meaning;
use crate::plane::{Bounds, Point};
use crate::sketch::{Lot, Sketch};

/// The most nodes in an outline, and the most ways that make it. OpenStreetMap allows a way 2,000 nodes.
const LARGEST_OUTLINE: [usize; 2] = [4000, 100];
/// The price of a stay where `fee=yes`.
const FEE: f32 = 2.0;

pub fn add(sketch: &mut Sketch, extract: &Extract, projection: &Projection) {
    for (&id, tags) in &extract.nodes {
        projection.point(id).into_iter().for_each(|point| add_amenity(sketch, tags, point));
    }
    for (nodes, tags) in extract.ways.values().filter(|way| meaning::is_place(&way.1)) {
        add_outline(sketch, tags, nodes, projection);
    }
    for (members, tags) in extract.relations.values() {
        if tags.get("type") == "multipolygon" {
            let outers = members.iter().filter(|member| member.0 == Role::Outer).take(LARGEST_OUTLINE[1]);
            let ways = outers.filter_map(|member| extract.ways.get(&member.1)).filter(|way| !meaning::is_place(&way.1));
            let rings = joined(ways.map(|way| &way.0[..]).collect());
            rings.iter().for_each(|ring| add_outline(sketch, tags, ring, projection));
        }
    }
}

/// An outline that lacks some nodes, as at the edge of an extract, is closed across the gap.
fn add_outline(sketch: &mut Sketch, tags: &Tags, nodes: &[i64], projection: &Projection) {
    if !(4..=LARGEST_OUTLINE[0]).contains(&nodes.len()) || nodes.first() != nodes.last() {
        return;
    }
    let outline: Vec<Point> = nodes[1..].iter().filter_map(|&node| projection.point(node)).collect();
    if outline.len() < 3 {
        return;
    }
    add_amenity(sketch, tags, Bounds::of(outline.iter().copied()).middle());
    if let Some(height) = meaning::building(tags) {
        sketch.building(&outline, height);
    } else if let Some(kind) = meaning::area(tags) {
        sketch.area(&outline, kind);
    }
}

fn add_amenity(sketch: &mut Sketch, tags: &Tags, near: Point) {
    if matches!(tags.get("amenity"), "parking" | "parking_entrance") {
        let places = meaning::number(tags.get("capacity")).map_or(8, |places| places as usize);
        let fee = if matches!(tags.get("fee"), "" | "no") { 0.0 } else { FEE };
        sketch.lots.push(Lot { near, places, fee, is_garage: meaning::is_garage(tags) });
    }
    meaning::service(tags).into_iter().for_each(|kind| sketch.station(near, kind));
}

/// Ways joined end to end into as few runs as they make.
pub fn joined(mut ways: Vec<&[i64]>) -> Vec<Vec<i64>> {
    ways.retain(|way| (2..=LARGEST_OUTLINE[0]).contains(&way.len()));
    let mut runs = Vec::new();
    while let Some(way) = ways.pop() {
        let mut run = way.to_vec();
        for _ in 0..2 {
            while let end = run[run.len() - 1]
                && end != run[0]
                && let Some(next) = ways.iter().position(|way| way[0] == end || way[way.len() - 1] == end)
            {
                match ways.remove(next) {
                    [first, rest @ ..] if *first == end => run.extend(rest),
                    way => run.extend(way.iter().rev().skip(1)),
                }
            }
            run.reverse();
        }
        runs.push(run);
    }
    runs
}
