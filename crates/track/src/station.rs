//! A cross-section of the track.

/// What a tyre rolls on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surface {
    /// The track itself, or a paved run-off.
    Tarmac,
    /// The strip just beyond an edge.
    Kerb,
    /// Slippery run-off.
    #[default]
    Grass,
    /// Run-off that drags a car to a halt.
    Gravel,
}

/// What lies beyond one edge: a kerb, then run-off, then a wall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Verge {
    /// Width of the kerb in metres; 0 where there is none.
    pub kerb: f64,
    /// The ground between the kerb and the wall.
    pub runoff: Surface,
    /// Metres from the edge to the wall.
    pub wall: f64,
}

/// The track at one distance along its centre line. Lengths are measured in plan, as on a map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Station {
    /// Metres east.
    pub x: f64,
    /// Metres north.
    pub y: f64,
    /// Metres up.
    pub z: f64,
    /// Radians anticlockwise from east. It runs on along the track without wrapping.
    pub heading: f64,
    /// One over the radius, positive in a left turn.
    pub curvature: f64,
    /// Metres from the centre line to the left edge.
    pub width_left: f64,
    /// Metres from the centre line to the right edge.
    pub width_right: f64,
    /// Metres of climb for each metre along.
    pub slope: f64,
    /// Radians, positive where the left edge is the higher: a banked left turn has negative banking.
    pub banking: f64,
    /// Beyond the left edge.
    pub verge_left: Verge,
    /// Beyond the right edge.
    pub verge_right: Verge,
}

impl Station {
    pub(crate) fn xy(&self) -> [f64; 2] {
        [self.x, self.y]
    }

    /// Every field but the verges, in the order of a saved track's columns.
    pub(crate) fn numbers(&self) -> [f64; 9] {
        let Self { x, y, z, heading, curvature, width_left, width_right, slope, banking, .. } = *self;
        [x, y, width_right, width_left, z, banking, heading, curvature, slope]
    }
}
