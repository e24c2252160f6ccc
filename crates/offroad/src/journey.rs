//! A hunter's way to wherever its legs have been sent.

use hairpin_nav::plane::{Vector, flat, raised, span};
use hairpin_nav::{Class, Link, LinkKind, Mesh, Navigator, Point, Spot, Steering};
use serde::{Deserialize, Serialize};

use crate::hunter::Legs;
use crate::trek::Play;

/// A goal within this many metres is made for at once, if the ground between is open and not very hard.
const STRAIGHT_M: f32 = 120.0;
/// A foe will have moved before far ground is reached. So on the way to one, only so many metres are looked at, on foot
/// and in a truck; and a search aims only at the first open ground that is so many metres on.
const HEEDED_M: [f32; 2] = [10.0, 40.0];
const DETOURS_M: [f32; 3] = [50.0, 60.0, 70.0];
/// The navigator hears of a moving goal once that has gone this share of its distance, and at least so many metres.
const DRIFT_SHARE: f32 = 0.3;
const DRIFT_M: f32 = 4.0;
/// A goal that is off the mesh, as cover is, is walked to from this many metres away.
const LAST_STEPS_M: f32 = 3.5;
/// Beats between a hunter's looks at its way, unless it comes to a turn. A look is no search.
const LOOK_BEATS: u32 = 5;
/// Likewise on a straight line to a fixed goal, while the world does not change.
const GLANCE_BEATS: u32 = 30;
/// Metres by which a truck tries to go wide of a turn.
const WIDE_M: [f32; 3] = [4.0, 2.0, 1.0];
/// A truck this near to a turn has passed it, since it could not steer any nearer.
const PASSED_M: f32 = 4.0;
/// The most turns ahead that a driver knows.
const TURNS: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Journey {
    pub navigator: Navigator,
    /// What the navigator was told, and what the goal was at the last look.
    aimed: Option<Spot>,
    looked: Option<Spot>,
    /// The world's changes, as they were then.
    changes: u64,
    pub way: Way,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Way {
    /// It is going nowhere.
    #[default]
    None,
    Straight,
    /// By these turns. Someone on foot knows only the next.
    Through(Vec<Point>),
    Across(Link),
    /// No way leads there.
    Barred,
}

impl Play<'_> {
    /// Where a hunter is to go just now, and how near to that it stops.
    pub fn destination(&self, who: usize) -> Option<(Spot, f32)> {
        match self.trek[who].orders.legs {
            Legs::Stand | Legs::Rest => None,
            Legs::Go(spot) | Legs::Rush(spot) => Some((spot, 0.0)),
            Legs::Pursue(foe, metres) => {
                let point = self.scene().interception(who, foe)?;
                Some((raised(point, self.terrain.height(point)), metres))
            }
        }
    }

    /// Brings a hunter's way to a goal up to date, if it is time to look.
    pub fn look_along(&mut self, who: usize, goal: Spot) {
        let (is_truck, hunter) = (self.scenario.slot(who).is_some(), &self.trek[who]);
        let (spot, journey) = (hunter.pose.spot, &hunter.journey);
        let is_pursuing = matches!(hunter.orders.legs, Legs::Pursue(..));
        let changes = self.trek.changes.digest();
        let is_settled = journey.way == Way::Straight
            && hunter.orders.legs == Legs::Go(goal)
            && (journey.looked, journey.changes) == (Some(goal), changes);
        let is_due = match &journey.way {
            Way::None | Way::Across(_) => true,
            _ if is_settled && !is_truck => self.trek.is_turn(who, GLANCE_BEATS),
            _ if self.trek.is_turn(who, if is_settled { 2 * LOOK_BEATS } else { LOOK_BEATS }) => true,
            _ if !is_pursuing && journey.looked.is_none_or(|looked| has_drifted(spot, looked, goal)) => true,
            Way::Through(turns) => {
                turns.first().is_none_or(|turn| turn.distance(flat(spot)) < if is_truck { PASSED_M } else { 0.3 })
            }
            Way::Straight | Way::Barred => false,
        };
        if is_due {
            let way = self.find_way(who, goal, is_truck);
            let journey = &mut self.trek[who].journey;
            (journey.way, journey.looked, journey.changes) = (way, Some(goal), changes);
        }
    }

    fn find_way(&mut self, who: usize, goal: Spot, is_truck: bool) -> Way {
        let (hunter, heeded_m) = (&self.trek[who], HEEDED_M[usize::from(is_truck)]);
        let (spot, metres) = (hunter.pose.spot, span(hunter.pose.spot, goal));
        let is_level = [spot, goal].iter().all(|&end| end[2] < self.terrain.height(flat(end)) + 1.0);
        let knee = |[x, y, z]: Spot| [x, y, z + 0.5];
        if is_level && metres < LAST_STEPS_M && !self.scene().hides(knee(spot), knee(goal)) {
            return Way::Straight;
        }
        let is_hot = matches!(hunter.orders.legs, Legs::Pursue(..) | Legs::Rush(_));
        let is_detour = |aimed: Spot| {
            let (near, far) = (flat(aimed).minus(flat(spot)), flat(goal).minus(flat(spot)));
            is_hot && (0.3 * heeded_m..metres).contains(&near.norm()) && near.unit().dot(far.unit()) > 0.7
        };
        let kept = hunter.journey.aimed.filter(|&aimed| is_detour(aimed) || !has_drifted(spot, aimed, goal));
        let on = |ahead: f32| flat(spot).towards(flat(goal), (ahead / metres).min(1.0));
        let looked_m = if is_hot && kept.is_none() { heeded_m } else { metres };
        let mesh = self.mesh(who);
        if is_level && looked_m < STRAIGHT_M && mesh.is_straight(flat(spot), on(looked_m), Class::Hard) {
            self.trek[who].journey.aimed = None;
            return Way::Straight;
        }
        let mut detours =
            DETOURS_M.into_iter().filter(|&ahead| is_hot && kept.is_none() && ahead < 0.7 * metres).map(on);
        let detour = detours.find(|&point| mesh.class(point).is_some_and(|class| class <= Class::Hard));
        // A structure's top is aimed at as it rises.
        let aimed = kept.filter(|&kept| flat(kept) != flat(goal));
        let aimed = aimed.or(detour.map(|point| raised(point, self.terrain.height(point))));
        let way = aimed.map(|aimed| self.navigate(who, aimed, goal)).filter(|way| *way != Way::Barred);
        way.unwrap_or_else(|| self.navigate(who, goal, goal))
    }

    /// Asks the navigator for the way to a spot that is at the goal, or on the way there.
    fn navigate(&mut self, who: usize, aimed: Spot, goal: Spot) -> Way {
        let (part, spot) = (self.scenario.part(who), self.trek[who].pose.spot);
        let (mesh, journey) = (&mut self.ways.meshes[part.traits.kind.atlas()], &mut self.trek[who].journey);
        journey.aimed = Some(aimed);
        match journey.navigator.steer(mesh, spot, aimed) {
            Steering::Go(_) | Steering::Cross(_) if part.slot.is_some() => {
                let path = journey.navigator.path(mesh, flat(spot));
                let turns = path.windows(3).map(|turn| gone_wide(mesh, [turn[0], turn[1], turn[2]]));
                let ahead = turns.skip_while(|turn| turn.distance(flat(spot)) < PASSED_M);
                Way::Through(ahead.chain(path.last().copied()).take(TURNS).collect())
            }
            Steering::Go(turn) => Way::Through(vec![turn]),
            Steering::Cross(link) if link.kind == LinkKind::Walk => Way::Through(vec![flat(link.to)]),
            Steering::Cross(link) => Way::Across(link),
            Steering::Arrived if span(spot, goal) < LAST_STEPS_M + 2.0 * DRIFT_M => Way::Straight,
            Steering::Arrived | Steering::Unreachable | Steering::Stuck => Way::Barred,
        }
    }
}

#[inline]
fn has_drifted(spot: Spot, old: Spot, new: Spot) -> bool {
    old != new && span(old, new) > (DRIFT_SHARE * span(spot, new)).max(DRIFT_M)
}

/// A path's turn, moved as far from what it goes round as there is room for. A truck would otherwise cut it.
fn gone_wide(mesh: &mut Mesh, [before, turn, after]: [Point; 3]) -> Point {
    // Two points so close are the ends of a ramp onto a bridge, which must be met squarely.
    if turn.distance(before).min(turn.distance(after)) < PASSED_M {
        return turn;
    }
    let (inwards, onwards) = (turn.minus(before).unit(), after.minus(turn).unit());
    let out = inwards.plus(onwards).unit().left().times(-inwards.cross(onwards).signum());
    let has_room =
        |metres: &f32| mesh.is_straight(turn.plus(out.times(0.1)), turn.plus(out.times(1.5 * metres)), Class::Water);
    WIDE_M.into_iter().find(has_room).map_or(turn, |metres| turn.plus(out.times(metres)))
}
