//! What scripted drivers see. Another game's physics could fill it in as well as ours.

use hairpin_base::columns;
use hairpin_base::random::Stream;
use hairpin_base::simd::{Lanes, Level};

use super::Briefs;

/// One race, just now.
#[derive(Clone, Debug)]
pub struct View<'a> {
    /// The cars, eight seats at a time. The player is in the first.
    pub cars: &'a [Cars],
    /// What their drivers know of themselves, likewise.
    pub briefs: &'a [Briefs],
    /// How many seats there are. Lanes beyond them repeat some car, and are [`Presence::Absent`].
    pub seats: usize,
    /// Ticks since the start.
    pub tick: u32,
    /// The point of the track's own coordinates that positions are counted from.
    pub origin: [f64; 2],
    /// The episode's own randomness. Key each draw by seat, so that one driver's never shifts another's.
    pub random: Stream,
    /// The ways to item boxes, in order of `s`.
    pub branches: &'a [Branch],
    /// The `s` and offset of each hazard on the road.
    pub hazards: &'a [[f32; 2]],
    /// The instructions to compute with.
    pub level: Level,
}

columns! {
    /// The cars in eight seats of one race.
    pub struct Cars {
        /// A [`Presence`].
        pub presence: Lanes,
        /// 1 if its driver is scripted, and so brakes where another would expect; or else 0.
        pub scripted: Lanes,
        /// Metres east and north of the view's origin.
        pub position: [Lanes; 2],
        /// Cosine and sine of the heading.
        pub facing: [Lanes; 2],
        /// M/s forward and to the car's left, in plan.
        pub velocity: [Lanes; 2],
        /// The tyres' push forward over the mass, in m/s².
        pub push: Lanes,
        /// Rad/s, positive to the left.
        pub yaw_rate: Lanes,
        /// 1 in flight, or else 0.
        pub airborne: Lanes,
        /// Metres along the centre line, from 0 to the track's length.
        pub s: Lanes,
        /// Metres to the left of the centre line.
        pub offset: Lanes,
        /// Metres of the race that it has covered.
        pub distance: Lanes,
        /// As [`Handicap::rank`](super::Handicap::rank), or 0 with no director.
        pub rank: Lanes,
        /// Length and width, in metres.
        pub size: [Lanes; 2],
    }
}

/// The part that a car has in a race.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It is not on the track.
    Absent,
    /// It is a civilian, or has finished.
    Touring,
    /// It is racing.
    Racing,
}

/// A way that leaves the racing line, passes through an item box, and rejoins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    /// The `s` at which it leaves, and that of the box.
    pub span: [f32; 2],
    /// The box's metres to the left of the centre line.
    pub offset: f32,
    /// 0 if it runs to the left of the racing line, and 1 if to the right.
    pub side: usize,
}

/// What an item box gives. Where an item is a number, 0 means none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Item {
    /// More power for a moment.
    Boost = 1,
    /// Dropped behind, it slows whoever drives over it.
    Hazard,
    /// It flies to the leader.
    Shell,
}

impl Item {
    /// Every item, in the order of their numbers.
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Boost, Self::Hazard, Self::Shell];

    /// The item that a number stands for.
    #[doc(hidden)]
    pub fn numbered(number: f32) -> Option<Self> {
        Self::ALL.get((number as usize).wrapping_sub(1)).copied()
    }
}

impl From<Item> for f32 {
    fn from(item: Item) -> Self {
        (item as u8).into()
    }
}

impl From<Presence> for f32 {
    fn from(presence: Presence) -> Self {
        (presence as u8).into()
    }
}
