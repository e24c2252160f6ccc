//! A track as a designer draws it: a polygon whose corners are rounded.

use crate::Track;
use crate::plane::{Xy, between, blend, direction, distance, left_of, moved, turn_at, unit};
use crate::series::{Series, median};
use crate::shape::{self, scale_for};
use crate::survey::{Node, Origin, Survey};

/// A corner of the polygon. Height and width change evenly from one to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Corner {
    pub xy: Xy,
    /// Metres. It shrinks if the neighbouring corners leave too little room.
    pub radius: f64,
    pub z: f64,
    pub width: f64,
    /// Radians by which the road leans into the corner.
    pub banking: f64,
}

/// Corners in driving order. The track starts at the first, which should lie on a straight.
#[derive(Clone, Debug)]
pub struct Layout {
    pub corners: Vec<Corner>,
    pub closed: bool,
}

/// The arc that rounds a corner.
#[derive(Clone, Copy)]
pub struct Arc {
    pub radius: f64,
    /// Radians, positive to the left.
    pub angle: f64,
    /// Metres from the corner to either end of the arc.
    pub reach: f64,
}

impl Layout {
    pub fn track(&self, name: &str) -> hairpin_base::Result<Track> {
        let scale = scale_for(median(self.corners.iter().map(|corner| corner.width)));
        let nodes = self.nodes(scale);
        let series = Series { len: nodes.len(), closed: self.closed };
        // Blurring eases each straight into its arc, and rounds the crests and dips.
        let channels = [3, 3, 50, 25, 25, 25].into_iter().enumerate().map(|(channel, radius)| {
            series.blurred(&nodes.iter().map(|node| node.channels()[channel]).collect::<Vec<_>>(), radius)
        });
        let channels: Vec<_> = channels.collect();
        let node = |index: usize| Node::from_channels(std::array::from_fn(|channel| channels[channel][index]), index);
        // Blurring also bunches up the nodes at the ends of a stage.
        let trim = if self.closed { 0 } else { 10 };
        let nodes = (trim..nodes.len() - trim).map(node).collect();
        shape::build(name, Survey { nodes, origin: Origin::Design, closed: Some(self.closed), ..Survey::default() })
    }

    /// The corner `by` places on.
    pub fn corner(&self, index: usize, by: isize) -> &Corner {
        &self.corners[Series { len: self.corners.len(), closed: self.closed }.shifted(index, by)]
    }

    /// The arc at each corner. Two that would overlap both shrink, until they just meet.
    pub fn arcs(&self) -> Vec<Arc> {
        let series = Series { len: self.corners.len(), closed: self.closed };
        let wanted = self.corners.iter().enumerate().map(|(index, corner)| {
            let angle = turn_at(self.corner(index, -1).xy, corner.xy, self.corner(index, 1).xy);
            Arc { radius: corner.radius, angle, reach: corner.radius * libm::tan(angle.abs() / 2.0) }
        });
        let wanted: Vec<_> = wanted.collect();
        let fitted = wanted.iter().enumerate().map(|(index, arc)| {
            let room = |by: isize| {
                let edge = distance(self.corners[index].xy, self.corner(index, by).xy);
                edge / (arc.reach + wanted[series.shifted(index, by)].reach).max(1e-9)
            };
            let shrink = room(-1).min(room(1)).min(1.0);
            Arc { radius: arc.radius * shrink, angle: arc.angle, reach: arc.reach * shrink }
        });
        fitted.collect()
    }

    /// The middle of each corner's arc.
    pub fn apexes(&self) -> Vec<Xy> {
        let apexes = self.arcs().into_iter().enumerate().map(|(index, arc)| {
            let (corner, forward) =
                (self.corners[index].xy, unit(between(self.corner(index, -1).xy, self.corners[index].xy)));
            if arc.reach > 0.0 {
                arc.point(moved(corner, forward, -arc.reach), forward, arc.half_length())
            } else {
                corner
            }
        });
        apexes.collect()
    }

    /// Nodes `spacing` apart along the straights and arcs.
    pub fn nodes(&self, spacing: f64) -> Vec<Node> {
        let arcs = self.arcs();
        let (mut nodes, mut s) = (Vec::new(), 0.0);
        // Each leg runs from the middle of one arc to the middle of the next.
        for index in 0..self.corners.len() - usize::from(!self.closed) {
            let (from, to) = (&self.corners[index], self.corner(index, 1));
            let (leaving, arriving) = (arcs[index], arcs[(index + 1) % arcs.len()]);
            let forward = unit(between(from.xy, to.xy));
            let (exit, entry) = (moved(from.xy, forward, leaving.reach), moved(to.xy, forward, -arriving.reach));
            let exit_at = leaving.half_length();
            let entry_at = exit_at + distance(exit, entry);
            let length = entry_at + arriving.half_length();
            while s < length {
                let (xy, banking) = if s < exit_at {
                    (leaving.point(exit, forward, s - exit_at), -from.banking * leaving.angle.signum())
                } else if s > entry_at {
                    (arriving.point(entry, forward, s - entry_at), -to.banking * arriving.angle.signum())
                } else {
                    (moved(exit, forward, s - exit_at), 0.0)
                };
                let (z, width) = (blend(from.z, to.z, s / length), blend(from.width, to.width, s / length));
                nodes.push(Node { xy, z, widths: [width / 2.0; 2], banking, source: index });
                s += spacing;
            }
            s -= length;
        }
        nodes
    }
}

impl Arc {
    fn half_length(&self) -> f64 {
        self.radius * self.angle.abs() / 2.0
    }

    /// The point `along` metres round the arc from its `end`, where it runs in the direction `forward`.
    fn point(&self, end: Xy, forward: Xy, along: f64) -> Xy {
        let [cosine, sine] = direction(along / self.radius);
        moved(
            moved(end, forward, self.radius * sine),
            left_of(forward),
            self.angle.signum() * self.radius * (1.0 - cosine),
        )
    }
}
