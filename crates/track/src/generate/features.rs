//! What the generator can do to one edge of a layout.

use hairpin_base::random::Stream;

use crate::layout::{Corner, Layout};
use crate::plane::{between, distance, left_of, moved, unit};

#[derive(Clone, Copy)]
pub enum Feature {
    /// One corner, well to the side of the edge.
    Dent,
    /// An excursion with two corners at its far end.
    Loop,
    /// A narrow excursion to a single tight turn.
    Hairpin,
    /// Flowing bends, each way in turn.
    Esses,
    /// A sharp sidestep.
    Chicane,
    /// Any corner, split in two of different radii, so that it tightens or opens.
    Compound,
    /// Any corner, opened out to fill most of the room between its neighbours.
    Sweeper,
    /// A slight, fast bend.
    Kink,
}

/// A new corner: metres along the edge, metres to its left, and the radius, or 0 to choose one for its angle.
type Offset = [f64; 3];

impl Feature {
    /// The layout with this feature on the edge that leaves corner `edge`, if the edge is long enough.
    pub fn added_to(self, layout: &Layout, edge: usize, random: &mut Stream) -> Option<Layout> {
        let (from, to) = (layout.corners[edge].xy, layout.corner(edge, 1).xy);
        let length = distance(from, to);
        let mut offsets = match self {
            Self::Dent => vec![[length * random.uniform(0.25, 0.75), length * random.uniform(0.12, 0.55), 0.0]],
            Self::Kink => vec![[length * random.uniform(0.3, 0.7), length * random.uniform(0.03, 0.1), 0.0]],
            Self::Loop => somewhere(excursion(random), length, random)?,
            Self::Hairpin => somewhere(hairpin(random), length, random)?,
            Self::Esses => somewhere(esses(random), length, random)?,
            Self::Chicane => somewhere(chicane(random), length, random)?,
            Self::Compound => return compound(layout, random),
            Self::Sweeper => return sweeper(layout, random),
        };
        // The loop runs anticlockwise, and real circuits fold into their infield more than out of it.
        let side = if random.below(4) == 0 { -1.0 } else { 1.0 };
        let side =
            if matches!(self, Self::Chicane | Self::Kink | Self::Esses) && random.below(2) == 0 { -side } else { side };
        // Without its last corner, a feature leaves on a new line and the track no longer looks ruled.
        if offsets.len() > 2 && random.below(3) > 0 {
            offsets.pop();
        }
        let forward = unit(between(from, to));
        let corners = offsets.iter().map(|&[along, aside, radius]| Corner {
            xy: moved(moved(from, forward, along), left_of(forward), side * aside),
            radius,
            ..Corner::default()
        });
        let mut layout = layout.clone();
        let before = layout.arcs();
        // A corner that now turns much more or less needs a radius to suit.
        let ends = [edge, (edge + 1) % before.len()].map(|index| before[index].angle);
        layout.corners.splice(edge + 1..edge + 1, corners);
        let after = layout.arcs();
        for (index, angle) in [edge, (edge + 1 + offsets.len()) % after.len()].into_iter().zip(ends) {
            if (after[index].angle - angle).abs() > 0.4 {
                layout.corners[index].radius = 0.0;
            }
        }
        choose_radii(&mut layout, random);
        Some(layout)
    }
}

/// Gives each corner without a radius one that suits its angle: the further it turns, the tighter it tends to be.
pub fn choose_radii(layout: &mut Layout, random: &mut Stream) {
    let arcs = layout.arcs();
    for (corner, arc) in layout.corners.iter_mut().zip(arcs).filter(|(corner, _)| corner.radius == 0.0) {
        let (tightest, widest) = match arc.angle.abs().to_degrees() {
            ..25.0 => (120.0, 900.0),
            ..55.0 => (35.0, 380.0),
            ..115.0 => (11.0, 190.0),
            _ => (10.0, 100.0),
        };
        corner.radius = log_uniform(tightest, widest, random);
    }
}

fn log_uniform(low: f64, high: f64, random: &mut Stream) -> f64 {
    libm::exp(random.uniform(libm::log(low), libm::log(high)))
}

/// Slides a feature that starts at 0 to a random place on an edge, clear of its ends.
fn somewhere(offsets: Vec<Offset>, length: f64, random: &mut Stream) -> Option<Vec<Offset>> {
    const CLEARANCE: f64 = 60.0;
    let latest = length - offsets[offsets.len() - 1][0] - CLEARANCE;
    let start = random.uniform(CLEARANCE, latest);
    (latest > CLEARANCE).then(|| offsets.iter().map(|&[along, aside, radius]| [start + along, aside, radius]).collect())
}

fn excursion(random: &mut Stream) -> Vec<Offset> {
    let (mouth, depth) = (random.uniform(110.0, 330.0), random.uniform(130.0, 480.0));
    let (lean, tip) = (depth * random.uniform(-0.7, 0.7), random.uniform(70.0, 230.0));
    let far = |along: f64, random: &mut Stream| [mouth / 2.0 + lean + along, depth * random.uniform(0.8, 1.2), 0.0];
    vec![[0.0; 3], far(-tip / 2.0, random), far(tip / 2.0, random), [mouth, 0.0, 0.0]]
}

fn hairpin(random: &mut Stream) -> Vec<Offset> {
    let (mouth, depth) = (random.uniform(90.0, 240.0), random.uniform(170.0, 520.0));
    let tip = [mouth / 2.0 + depth * random.uniform(-0.9, 0.9), depth, log_uniform(9.0, 32.0, random)];
    vec![[0.0; 3], tip, [mouth, 0.0, 0.0]]
}

fn esses(random: &mut Stream) -> Vec<Offset> {
    let (bends, pitch) = (2 + random.below(3), random.uniform(70.0, 135.0));
    let mut offsets = vec![[0.0, 0.0, 2.0 * pitch]];
    for bend in 1..=bends {
        let aside = pitch * random.uniform(0.12, 0.36) * if bend % 2 == 0 { -1.0 } else { 1.0 };
        offsets.push([pitch * (bend as f64 + random.uniform(-0.2, 0.2)), aside, pitch * random.uniform(0.5, 1.3)]);
    }
    offsets.push([pitch * (bends + 1) as f64, 0.0, 2.0 * pitch]);
    offsets
}

fn chicane(random: &mut Stream) -> Vec<Offset> {
    let (angle, step) = (random.uniform(40.0, 100.0).to_radians(), random.uniform(28.0, 60.0));
    let (along, aside) = (step * libm::cos(angle), step * libm::sin(angle));
    let mut radius = |widest: f64| log_uniform(9.0, widest, random);
    let mut offsets = vec![[0.0, 0.0, radius(40.0)], [along, aside, radius(40.0)]];
    offsets.push([along + aside * random.uniform(1.5, 5.0), 0.0, random.uniform(40.0, 160.0)]);
    offsets
}

fn compound(layout: &Layout, random: &mut Stream) -> Option<Layout> {
    let index = random.below(layout.corners.len());
    let (corner, arc) = (layout.corners[index], layout.arcs()[index]);
    let tight = log_uniform(15.0, 70.0, random);
    let mut radii = [tight * random.uniform(1.8, 4.0), tight];
    radii.rotate_left(random.below(2));
    let halves = [(-1, radii[0]), (1, radii[1])].map(|(by, radius)| {
        let neighbour = layout.corner(index, by).xy;
        let cut = (arc.reach + random.uniform(20.0, 90.0)).min(0.45 * distance(corner.xy, neighbour));
        Corner { xy: moved(corner.xy, unit(between(corner.xy, neighbour)), cut), radius, ..corner }
    });
    let mut layout = layout.clone();
    layout.corners.splice(index..=index, halves);
    (arc.angle.abs() > 1.1).then_some(layout)
}

fn sweeper(layout: &Layout, random: &mut Stream) -> Option<Layout> {
    let index = random.below(layout.corners.len());
    let (corner, arc) = (layout.corners[index], layout.arcs()[index]);
    let room = [-1, 1].map(|by| distance(corner.xy, layout.corner(index, by).xy)).into_iter().fold(420.0, f64::min);
    let radius = (arc.radius * room * random.uniform(0.45, 0.8) / arc.reach).min(700.0);
    let mut layout = layout.clone();
    layout.corners[index].radius = radius;
    (radius > 1.5 * arc.radius && arc.angle.abs() < 2.4).then_some(layout)
}
