//! A hunter: what kind it is, and how it stands.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use hairpin_nav::{Link, Point, Spot};
use serde::{Deserialize, Serialize};

use crate::journey::Journey;
use crate::perception::Notice;
use crate::walking::BRACED_S;
use crate::{FAR, Pose};

/// Rounds in a full weapon, and the most that a hunter carries besides.
pub(crate) const MAGAZINE: u32 = 8;
pub(crate) const POUCH: u32 = 56;

/// What sort of body a hunter has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It is on foot, and never takes up a weapon.
    #[default]
    Thief,
    /// It is on foot, and can use a weapon.
    Gunner,
    /// It drives a car with full physics.
    Trucker,
    /// It is on foot, can use a weapon, jumps far, and has a pillar to raise.
    Boss,
}

/// What a mind's `[host]` table says of its hunter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Traits {
    pub kind: Kind,
    /// Its top speed, 0.5 to 40 m/s.
    pub speed: f32,
    /// How far it sees, 0 to 250 m.
    pub sight_m: f32,
    /// Whether a gunner or a boss starts with a weapon.
    pub armed: bool,
    /// The share of its shots that hit someone who stands near and still, 0 to 1.
    pub accuracy: f32,
    /// How many times the usual harm it can take, 0.1 to 100.
    pub toughness: f32,
}

/// How a hunter holds itself. Replays store its place in this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stance {
    /// On its feet, or at the wheel.
    #[default]
    Upright,
    /// Keeping low, in cover.
    Crouched,
    /// In the air, along a jump link.
    Jumping,
    /// On a ladder.
    Climbing,
    /// It has stumbled or been knocked down, and will get up.
    Down,
    /// It is out of the episode.
    Fallen,
}

/// A hunter's latest shot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub target: usize,
    pub has_hit: bool,
    pub time_s: f32,
}

/// What a hunter's verbs ask of its body. It lasts from one think to the next.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Orders {
    pub legs: Legs,
    /// The share of its top speed.
    pub pace: f32,
    pub keeps_low: bool,
    pub hands: Hands,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Legs {
    #[default]
    Stand,
    /// A truck that does this becomes an obstacle.
    Rest,
    Go(Spot),
    /// Likewise, to where a foe was. That may well change before it gets there.
    Rush(Spot),
    /// To within so many metres of where the news says that a foe will be.
    Pursue(usize, f32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Hands {
    #[default]
    Free,
    Steal,
    Shoot(usize),
    Scan,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hunter {
    pub pose: Pose,
    /// The middle of the ground that it patrols.
    pub post: Point,
    /// From 1, unhurt, to 0, fallen.
    pub health: f32,
    pub(crate) stance: Stance,
    pub(crate) is_armed: bool,
    /// In its weapon, and besides.
    pub rounds: u32,
    pub spare: u32,
    pub(crate) kits: u32,
    pub has_crate: bool,
    pub(crate) shot: Option<Shot>,

    pub(crate) orders: Orders,
    pub(crate) journey: Journey,
    pub(crate) notice: Notice,
    pub(crate) is_far: bool,
    pub(crate) moved_at_s: f32,
    pub(crate) hurt_at_s: f32,
    /// Seconds until it gets up, or minus those since it did.
    pub(crate) down_s: f32,
    /// Metres that it has dropped, in a fall that is not over.
    pub(crate) dropped_m: f32,
    /// Seconds that it has had its hands on the cargo.
    pub(crate) grip_s: f32,
    /// The link that it is on, and the share of that behind it.
    pub(crate) crossing: Option<(Link, f32)>,
    /// A boss's, among the props.
    pub(crate) pillar: Option<usize>,
}

impl Default for Traits {
    fn default() -> Self {
        Self { kind: Kind::Thief, speed: 6.0, sight_m: 100.0, armed: true, accuracy: 0.8, toughness: 1.0 }
    }
}

impl Traits {
    pub fn check(&self) -> Result<()> {
        check_range("speed", self.speed, 0.5..=40.0)?;
        check_range("sight_m", self.sight_m, 0.0..=250.0)?;
        check_range("accuracy", self.accuracy, 0.0..=1.0)?;
        check_range("toughness", self.toughness, 0.1..=100.0)
    }

    pub(crate) fn can_shoot(&self) -> bool {
        matches!(self.kind, Kind::Gunner | Kind::Boss)
    }
}

impl Hunter {
    pub(crate) fn new(traits: &Traits, pose: Pose, post: Point) -> Self {
        let is_armed = traits.armed && traits.can_shoot();
        let [rounds, spare] = if is_armed { [MAGAZINE, POUCH] } else { [0; 2] };
        Self { pose, post, health: 1.0, is_armed, rounds, spare, hurt_at_s: -FAR, down_s: -BRACED_S, ..Self::default() }
    }

    /// Whether it has the use of its hands.
    #[inline]
    pub(crate) fn is_able(&self) -> bool {
        matches!(self.stance, Stance::Upright | Stance::Crouched)
    }
}
