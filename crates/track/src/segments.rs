//! Dividing a track into named straights and corners.

use crate::station::Station;

/// The character of a stretch of track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SegmentKind {
    /// No turn worth the name.
    Straight,
    /// A slight bend.
    Kink,
    /// A corner that is neither slight nor a hairpin.
    Sweeper,
    /// A tight corner that turns most of the way back.
    Hairpin,
    /// Short, tight turns in opposite directions, one straight after the other.
    Chicane,
}

impl SegmentKind {
    /// The name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Straight => "straight",
            Self::Kink => "kink",
            Self::Sweeper => "sweeper",
            Self::Hairpin => "hairpin",
            Self::Chicane => "chicane",
        }
    }
}

/// A stretch of track with one character.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Segment {
    /// Its character.
    pub kind: SegmentKind,
    /// Unique on its track: `Turn 3` or `Straight 2`.
    pub name: String,
    /// Metres along the centre line at which it starts.
    pub start: f64,
    /// Metres along the centre line at which it ends; more than `start`.
    pub end: f64,
}

pub fn find(stations: &[Station], step: f64, closed: bool) -> Vec<Segment> {
    let end = (stations.len() - usize::from(!closed)) as f64 * step;
    vec![Segment { kind: SegmentKind::Straight, name: "Straight 1".into(), start: 0.0, end }]
}
