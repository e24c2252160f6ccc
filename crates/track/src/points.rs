//! What a track is made from.

/// Choices for what a track's file leaves open.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TrackOptions {
    /// Metres from edge to edge, used where the file gives no widths. The default is 12.
    pub width: Option<f64>,
    /// Whether the end joins the start. The default is to tell from the points.
    pub closed: Option<bool>,
}

/// A centre line in driving order, for [`Track::from_points`](crate::Track::from_points).
///
/// Each list that is given has one value for each point.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Points {
    /// Metres east and north.
    pub xy: Vec<[f64; 2]>,
    /// Metres up. The default is flat.
    pub z: Option<Vec<f64>>,
    /// Metres to the left edge. The default is half of `width`.
    pub width_left: Option<Vec<f64>>,
    /// Metres to the right edge. The default is half of `width`.
    pub width_right: Option<Vec<f64>>,
    /// Radians, positive where the left edge is the higher. The default is level.
    pub banking: Option<Vec<f64>>,
    /// Metres from edge to edge, used where no widths are given. The default is 12.
    pub width: Option<f64>,
    /// Whether the end joins the start. The default is to tell from the points.
    pub closed: Option<bool>,
}
