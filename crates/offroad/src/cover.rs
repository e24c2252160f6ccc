//! Finding cover, and places to shoot from, by testing lines against the world.

use hairpin_nav::plane::{Vector, flat, raised};
use hairpin_nav::{Point, Spot};

use crate::contacts::SOLID;
use crate::hands::RANGE_M;
use crate::hunter::Legs;
use crate::perception::{HEAD, LOW};
use crate::trek::{Play, Scene};

/// A hunter takes no cover that is nearer to the threat than this, in metres.
const TOO_NEAR_M: f32 = 10.0;
/// Metres that it keeps behind a rock or a prop, and from a mate's place.
const GAP_M: f32 = 0.8;
const ELBOW_M: f32 = 1.5;
/// Folds in the ground are tried at these points round it, in metres towards the threat and to the left.
const FOLDS: [Point; 8] =
    [[-6.0, 0.0], [0.0, 7.0], [0.0, -7.0], [-14.0, 0.0], [10.0, 0.0], [-9.0, 14.0], [-9.0, -14.0], [20.0, 0.0]];

impl Scene<'_> {
    /// Whether someone who keeps low at a place is hidden from a threat; and, if it is `to_shoot`, can stand up and fire.
    pub(crate) fn is_cover(&self, place: Point, threat: Spot, to_shoot: bool) -> bool {
        let (on, ground) = (&self.scenario.rules.abilities, self.terrain.height(place));
        let (eyes, metres) = (raised(flat(threat), threat[2] + HEAD), place.distance(flat(threat)));
        let has_line = || metres < 0.9 * RANGE_M && !self.hides(raised(place, ground + HEAD), eyes);
        metres > TOO_NEAR_M
            && (!on.cover || self.hides(raised(place, ground + LOW), eyes))
            && (!to_shoot || !on.lines_of_fire || has_line())
    }
}

impl Play<'_> {
    /// The nearest cover within `reach` that no mate has taken.
    pub fn find_cover(&self, who: usize, threat: Spot, reach: f32, to_shoot: bool) -> Option<Point> {
        let (scene, from) = (self.scene(), self.trek[who].pose.point());
        let behind = |centre: Point, radius: f32| centre.plus(centre.minus(flat(threat)).unit().times(radius + GAP_M));
        let rocks = self.terrain.rocks(from, reach).filter(|rock| rock.height() > LOW);
        let props = self.trek.props.iter().filter(|prop| prop.height > LOW && prop.is_near(from, reach));
        let forward = flat(threat).minus(from).unit();
        let mut places: Vec<Point> = rocks
            .map(|rock| behind(rock.centre, SOLID * rock.radius))
            .chain(props.map(|prop| behind(prop.slab.nearest(behind(prop.slab.centre, 3.0)), 0.0)))
            .chain(FOLDS.map(|[ahead, left]| from.plus(forward.times(ahead)).plus(forward.left().times(left))))
            .filter(|place| place.distance(from) <= reach)
            .collect();
        places.sort_by_key(|place| place.distance(from).to_bits());
        let mates = self.scenario.bands[self.scenario.part(who).band].members.iter().filter(|&&mate| mate != who);
        let is_taken = |place: Point| {
            let is_there = |legs| matches!(legs, Legs::Go(goal) if flat(goal).distance(place) < ELBOW_M);
            mates.clone().any(|&mate| is_there(self.trek[mate].orders.legs))
        };
        let can_stand = |place: Point| self.terrain.gradient(place).norm() < 0.7 && self.terrain.depth(place) < 0.3;
        places
            .into_iter()
            .find(|&place| !is_taken(place) && can_stand(place) && scene.is_cover(place, threat, to_shoot))
    }
}
