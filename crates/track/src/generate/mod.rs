//! Circuits from seeds.
//!
//! A circuit starts as a plain convex loop, and gains one feature at a time. A feature that would crowd another
//! part of the track is dropped, so the layout is sound at every step and no seed can fail. What a seed means is
//! fixed: any change here, or to the stages that shape a layout, needs a new name in place of `generated`.

mod features;
mod rough;

use std::f64::consts::TAU;

use hairpin_base::random::Stream;

use crate::Track;
use crate::layout::{Corner, Layout};
use crate::locate::Locator;
use crate::plane::{between, direction, distance, dot, moved, unit};
use crate::series::Series;
use features::Feature;

/// Metres between the points at which a layout is checked.
const PROBE_SPACING: f64 = 10.0;
const SHORTEST_LAP: f64 = 2550.0;
const LONGEST_LAP: f64 = 6950.0;
const TIGHTEST_RADIUS: f64 = 8.5;
const LONGEST_STRAIGHT: f64 = 1250.0;

impl Track {
    /// The circuit for a seed, named `generated:SEED`: 2.5 to 7 km long and 8 to 16 m wide, with straights,
    /// hairpins, chicanes, esses and sweepers, and most often with hills. It is the same on every platform.
    pub fn generate(seed: u64) -> Self {
        let random = Stream::new(seed).named("track");
        let mut layout = plan(&mut random.named("plan"));
        start_on_longest_straight(&mut layout);
        landscape(&mut layout, &mut random.named("landscape"));
        pave(&mut layout, &mut random.named("paving"));
        layout.track(&format!("generated:{seed}")).expect("a sound layout makes a track")
    }
}

fn plan(random: &mut Stream) -> Layout {
    let (mut layout, longest) = loop {
        let perimeter = random.uniform(2600.0, 4400.0);
        let longest = (perimeter * random.uniform(1.3, 1.8)).min(LONGEST_LAP);
        let layout = convex_loop(perimeter, random);
        if is_sound(&layout, longest) {
            break (layout, longest);
        }
    };
    // Large features come first, while there is room for them.
    let wanted = [
        (Feature::Dent, 1 + random.below(2)),
        (Feature::Loop, random.below(3)),
        (Feature::Hairpin, random.below(3)),
        (Feature::Dent, random.below(3)),
        (Feature::Sweeper, 1 + random.below(4)),
        (Feature::Esses, random.below(2)),
        (Feature::Chicane, random.below(4)),
        (Feature::Compound, 2 + random.below(4)),
        (Feature::Kink, random.below(4)),
    ];
    for feature in wanted.into_iter().flat_map(|(feature, count)| std::iter::repeat_n(feature, count)) {
        let mut attempts = (0..8).filter_map(|_| feature.added_to(&layout, pick_edge(&layout, random), random));
        layout = attempts.find(|attempt| is_sound(attempt, longest)).unwrap_or(layout.clone());
    }
    if random.below(2) == 0 {
        layout.corners.reverse();
    }
    layout
}

/// Four or five corners on an ellipse.
fn convex_loop(perimeter: f64, random: &mut Stream) -> Layout {
    let (count, stretch, phase) = (4 + random.below(2), random.uniform(1.2, 3.2), random.uniform(0.0, TAU));
    let [cosine, sine] = direction(random.uniform(0.0, TAU));
    let points = (0..count).map(|index| {
        let [x, y] = direction(phase + TAU * (index as f64 + random.uniform(-0.3, 0.3)) / count as f64);
        [stretch * x * cosine - y * sine, stretch * x * sine + y * cosine]
    });
    let points: Vec<_> = points.collect();
    let around: f64 = (0..count).map(|index| distance(points[index], points[(index + 1) % count])).sum();
    let corners =
        points.iter().map(|point| Corner { xy: point.map(|value| value * perimeter / around), ..Corner::default() });
    let mut layout = Layout { corners: corners.collect(), closed: true };
    features::choose_radii(&mut layout, random);
    layout
}

fn edge_length(layout: &Layout, edge: usize) -> f64 {
    distance(layout.corners[edge].xy, layout.corner(edge, 1).xy)
}

/// An edge, more likely the longer it is. The longest is spared, as the main straight, unless it is too long.
fn pick_edge(layout: &Layout, random: &mut Stream) -> usize {
    let mut lengths: Vec<_> = (0..layout.corners.len()).map(|edge| edge_length(layout, edge)).collect();
    let longest = (0..lengths.len()).max_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).unwrap_or(0);
    if lengths[longest] > LONGEST_STRAIGHT {
        return longest;
    }
    lengths[longest] = 0.0;
    let mut left = random.uniform(0.0, lengths.iter().map(|length| length * length).sum());
    let picked = lengths.iter().position(|length| {
        left -= length * length;
        left < 0.0
    });
    picked.unwrap_or(0)
}

/// Whether the lap has a fair length, no corner is too tight, and no two parts of it crowd each other.
fn is_sound(layout: &Layout, longest: f64) -> bool {
    if !layout.arcs().iter().all(|arc| arc.radius >= TIGHTEST_RADIUS && arc.angle.abs() < 2.9) {
        return false;
    }
    let points: Vec<_> = layout.nodes(PROBE_SPACING).iter().map(|node| node.xy).collect();
    if !(SHORTEST_LAP..=longest).contains(&(points.len() as f64 * PROBE_SPACING)) {
        return false;
    }
    let (series, locator) = (Series { len: points.len(), closed: true }, Locator::new(points.clone()));
    points.iter().enumerate().all(|(index, &point)| {
        // The legs of a hairpin start close together, and must then part.
        let crowds = |other: usize| {
            let along = series.apart(index, other) as f64 * PROBE_SPACING;
            along > 45.0 && distance(point, points[other]) < 19.0 + 0.06 * along
        };
        locator.nearest(point, 38.0, crowds).is_none()
    })
}

/// Puts the start line on the longest straight, with room for a grid behind it.
fn start_on_longest_straight(layout: &mut Layout) {
    let arcs = layout.arcs();
    let straight = |edge: usize| edge_length(layout, edge) - arcs[edge].reach - arcs[(edge + 1) % arcs.len()].reach;
    let edge = (0..arcs.len()).max_by(|&a, &b| straight(a).total_cmp(&straight(b))).unwrap_or(0);
    let (from, to) = (layout.corners[edge].xy, layout.corner(edge, 1).xy);
    let start = moved(from, unit(between(from, to)), arcs[edge].reach + 0.5 * straight(edge));
    // The new corner must not change the room that its neighbours have.
    for (corner, arc) in layout.corners.iter_mut().zip(&arcs) {
        (corner.xy, corner.radius) = (between(start, corner.xy), arc.radius);
    }
    layout.corners.rotate_left(edge + 1);
    layout.corners.insert(0, Corner::default());
}

/// Lays the track over rolling land, so that parts which are close have much the same height.
fn landscape(layout: &mut Layout, random: &mut Stream) {
    let steepness = if random.below(4) == 0 { 0.0 } else { random.uniform(0.005, 0.055) };
    let apexes = layout.apexes();
    for _ in 0..3 {
        let (across, phase) = (direction(random.uniform(0.0, TAU)), random.uniform(0.0, TAU));
        let breadth = random.uniform(110.0, 330.0);
        for (corner, &apex) in layout.corners.iter_mut().zip(&apexes) {
            corner.z += steepness * breadth * (libm::sin(phase + dot(across, apex) / breadth) - libm::sin(phase));
        }
    }
}

/// Chooses the widths, and banks a few of the wider corners.
fn pave(layout: &mut Layout, random: &mut Stream) {
    let (usual, banked_share) = (random.uniform(9.0, 14.5), random.uniform(-0.15, 0.35));
    for corner in &mut layout.corners {
        corner.width = (usual + 1.4 * random.normal()).clamp(8.01, 15.99).min(1.45 * corner.radius.max(9.0));
        if corner.radius > 35.0 && random.uniform(0.0, 1.0) < banked_share {
            corner.banking = random.uniform(2.0, 10.0).to_radians();
        }
    }
    layout.corners[0].width = (usual + random.uniform(1.0, 3.0)).min(15.99);
}
