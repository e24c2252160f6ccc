//! A track as its source gives it, before any cleaning.

use hairpin_base::settings::check_range;
use hairpin_base::{Error, Result, ensure, invalid};

use crate::limits;
use crate::plane::{Xy, between, blend, cross, distance, unit};
use crate::points::Points;
use crate::series::median;
use crate::station::Surface;

const DEFAULT_WIDTH: f64 = 12.0;

/// One point of a centre line.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub xy: Xy,
    /// NaN where the source has a gap.
    pub z: f64,
    /// Metres to the left edge, then to the right.
    pub widths: [f64; 2],
    pub banking: f64,
    /// The index of the source's point that this came from.
    pub source: usize,
}

impl Node {
    pub fn width(&self) -> f64 {
        self.widths[0] + self.widths[1]
    }

    /// The node a `share` of the way to another.
    pub fn towards(&self, other: &Self, share: f64) -> Self {
        let (from, to) = (self.channels(), other.channels());
        let source = if share <= 0.5 { self.source } else { other.source };
        Self::from_channels(std::array::from_fn(|channel| blend(from[channel], to[channel], share)), source)
    }

    pub fn channels(&self) -> [f64; 6] {
        [self.xy[0], self.xy[1], self.z, self.widths[0], self.widths[1], self.banking]
    }

    pub fn from_channels([x, y, z, left, right, banking]: [f64; 6], source: usize) -> Self {
        Self { xy: [x, y], z, widths: [left, right], banking, source }
    }
}

/// What was measured, which says how far each number can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    /// A centre line in metres.
    #[default]
    Centre,
    /// The edges, so the centre line is free to move between them.
    Edges,
    /// Latitude and longitude, good to a metre or so, with heights that are worse.
    Globe,
    /// Our own layout, which needs no cleaning.
    Design,
}

/// The parts of a verge that a source states. The rest are worked out.
#[derive(Clone, Copy, Debug, Default)]
pub struct GivenVerge {
    pub kerb: Option<f64>,
    pub runoff: Option<Surface>,
    pub wall: Option<f64>,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub nodes: Vec<Node>,
    pub origin: Origin,
    pub closed: Option<bool>,
    /// Whether the widths are only a default, which the user may need to change.
    pub assumes_width: bool,
    /// The file's line for each point; empty where there are no lines.
    pub lines: Vec<usize>,
    /// Left and right for each point; empty where the source states none.
    pub verges: Vec<[GivenVerge; 2]>,
}

impl Survey {
    pub fn of_points(points: Points) -> Result<Self> {
        let Points { xy, z, width_left, width_right, banking, width, closed } = points;
        check_count(xy.len())?;
        let lists = [("z", &z), ("width_left", &width_left), ("width_right", &width_right), ("banking", &banking)];
        for (name, list) in lists {
            let found = list.as_ref().map_or(xy.len(), Vec::len);
            ensure!(found == xy.len(), "`{name}` has {found} values for {} points", xy.len());
        }
        let width = width.unwrap_or(DEFAULT_WIDTH);
        check_range("width", width, limits::WIDTH)?;
        let nodes = xy.iter().enumerate().map(|(source, &xy)| {
            let get = |list: &Option<Vec<f64>>, default| list.as_ref().map_or(default, |list| list[source]);
            let widths = [get(&width_left, width / 2.0), get(&width_right, width / 2.0)];
            Node { xy, z: get(&z, 0.0), widths, banking: get(&banking, 0.0), source }
        });
        let assumes_width = width_left.is_none() && width_right.is_none();
        Ok(Self { nodes: nodes.collect(), closed, assumes_width, ..Self::default() })
    }

    /// The survey midway between pairs of points on the two edges. Which is the left is told from the geometry.
    pub fn of_edges(pairs: &[[[f64; 3]; 2]]) -> Result<Self> {
        check_count(pairs.len())?;
        let middle = |index: usize, axis: usize| (pairs[index][0][axis] + pairs[index][1][axis]) / 2.0;
        let centre = |index: usize| [middle(index, 0), middle(index, 1)];
        let across = |index: usize| [0, 1].map(|axis| pairs[index][0][axis] - pairs[index][1][axis]);
        let spacing = median((1..pairs.len()).map(|index| distance(centre(index - 1), centre(index))));
        let reach = (median((0..pairs.len()).map(|index| distance([0.0; 2], across(index)))) / spacing / 4.0) as usize;
        let nodes = (0..pairs.len()).map(|source| {
            let reach = reach.clamp(1, 1000);
            let (behind, ahead) = (source.saturating_sub(reach), (source + reach).min(pairs.len() - 1));
            // Pairs are often askew, so the width is taken square to the road. Between sparse points the road's
            // direction is less sure than the pair's.
            let (travel, span) = (between(centre(behind), centre(ahead)), distance([0.0; 2], across(source)));
            let square = cross(unit(travel), across(source));
            let is_dense = (0.05 * span..2.0 * span).contains(&distance([0.0; 2], travel));
            let width = if is_dense { square.abs().max(0.5 * span) } else { span };
            let rise = pairs[source][0][2] - pairs[source][1][2];
            let banking = if rise.is_nan() { 0.0 } else { libm::atan2(rise * square.signum(), width) };
            // `max` passes over a missing height.
            let z = if rise.is_nan() { pairs[source][0][2].max(pairs[source][1][2]) } else { middle(source, 2) };
            Node { xy: centre(source), z, widths: [width / 2.0; 2], banking, source }
        });
        Ok(Self { nodes: nodes.collect(), origin: Origin::Edges, ..Self::default() })
    }

    /// Refuses numbers that no road has. Only heights may be missing.
    pub fn check(&self) -> Result<()> {
        for node in &self.nodes {
            let ([left, right], width, widths) = (node.widths, node.width(), limits::WIDTH);
            let fault = if !node.xy.iter().all(|value| value.abs() <= limits::COORDINATE) {
                format!("x and y must be within {:e} m of the origin", limits::COORDINATE)
            } else if node.z.abs() > limits::COORDINATE {
                format!("z must be within {:e} m of the origin, not {:e}", limits::COORDINATE, node.z)
            } else if !(left >= 0.0 && right >= 0.0) {
                format!("widths must be 0 or more, not {left} to the left and {right} to the right")
            } else if !widths.contains(&width) {
                format!("the road must be from {} to {} m wide, not {width:?}", widths.start(), widths.end())
            } else if !(-limits::BANKING..=limits::BANKING).contains(&node.banking) {
                format!("banking must be within {} radian of level, not {:?}", limits::BANKING, node.banking)
            } else {
                continue;
            };
            return Err(self.fault(node, &fault));
        }
        Ok(())
    }

    /// An error that names the spot.
    pub fn fault(&self, node: &Node, message: &str) -> Error {
        let [x, y] = node.xy.map(|value| if value.abs() < 1e9 { format!("{value:.1}") } else { format!("{value:e}") });
        match self.lines.get(node.source) {
            Some(line) => invalid!("line {line}: {message} (at x = {x}, y = {y})"),
            None => invalid!("point {}: {message} (at x = {x}, y = {y})", node.source),
        }
    }
}

pub fn check_count(points: usize) -> Result<()> {
    ensure!((2..=limits::POINTS).contains(&points), "a track needs from 2 to {} points, not {points}", limits::POINTS);
    Ok(())
}
