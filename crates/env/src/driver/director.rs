//! Rubber bands.

/// A rubber band, made for one field on one track. It is asked about each rival ten times a second.
pub trait Director: Send + Sync {
    /// The rival's handicap from now on, given the one that it has had for the last `elapsed` seconds.
    fn direct(&self, standing: &Standing, current: Handicap, elapsed: f32) -> Handicap;

    /// The name of the group that a rival is in.
    fn group(&self, rival: usize) -> &str;
}

/// Where one rival stands against the player.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing<'a> {
    /// Which rival it is, from 0 at the front of the grid.
    pub rival: usize,
    /// Its own skill at pace, before any shift.
    pub skill: f32,
    /// Metres by which each rival leads the player; negative when it is behind.
    pub leads: &'a [f32],
    /// Metres of the race that the player has covered.
    pub covered: f64,
    /// The `s` that those are counted from.
    pub line: f64,
    /// Metres from there to the finish, or 0 if there is none.
    pub race: f64,
    /// Seconds since the start.
    pub seconds: f32,
    /// Whether the player is off course, against a wall, spinning or all but stopped.
    pub player_erring: bool,
}

/// What a director does to one rival. The default leaves it alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Handicap {
    /// Added to its skills.
    pub skill: f32,
    /// Share added to its power.
    pub power: f32,
    /// Share added to its grip.
    pub grip: f32,
    /// How it is to treat other cars.
    pub manner: Manner,
    /// The lead over the player that is wanted of it, in metres.
    pub target: f32,
    /// Its place in the order that it keeps: higher is further ahead, and the player's is 0.
    pub rank: f32,
    /// The part of the pull that has built up over time.
    pub trim: f32,
    /// Seconds for which it is still let off its role.
    pub freedom: f32,
}

/// How a scripted driver is to treat other cars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    /// It passes and defends.
    #[default]
    Race,
    /// It passes only cars of a lower rank, and lets by those of a higher.
    KeepOrder,
    /// It lets the player by, and does not pass the player.
    StayBehind,
}

impl Manner {
    /// The manner that a number stands for.
    pub fn numbered(number: f32) -> Self {
        [Self::Race, Self::KeepOrder, Self::StayBehind].get(number as usize).copied().unwrap_or_default()
    }
}

impl From<Manner> for f32 {
    fn from(manner: Manner) -> Self {
        (manner as u8).into()
    }
}
