//! What cars feel of the terrain: its shape twenty times a second, and its cover and water on every beat.

use hairpin_nav::plane::Vector;
use hairpin_nav::{Material, Point};
use hairpin_vehicle::single::Change;

use crate::trek::Play;
use crate::{BEAT_S, COURIER};

/// The ground's slope is taken across a car, this many metres each way from its middle.
const STANCE: f32 = 1.2;
/// Ground steeper than this is a wall to a car that drives at it.
const CLIFF: f32 = 0.85;
/// A car is in the air once the ground is this many metres below it.
const DROP: f32 = 0.3;
/// The ground is striking a car while it adds this many m/s to its climb from one footing to the next.
const FIRM: f32 = 2.0;
/// A landing hurts this much more than a blow at the same speed.
const LANDING: f32 = 1.15;
/// A car goes over a rock that is no taller than this, in metres.
pub(crate) const LOW_ROCK: f32 = 0.35;
/// An engine drowns after so many seconds in so many metres of water.
const DROWNING_S: f32 = 1.0;
const DROWNING_DEPTH: f32 = 1.1;

/// The share of a tyre's grip on tarmac, and the rolling drag as a share of its load.
fn tread(material: Material) -> (f32, f32) {
    match material {
        Material::Soil => (0.62, 0.03),
        Material::TallGrass => (0.55, 0.08),
        Material::Scree => (0.55, 0.05),
        Material::Stone => (0.75, 0.01),
        Material::Mud => (0.45, 0.12),
    }
}

impl Play<'_> {
    /// Finds the height and the slope under a vehicle, and what landing there or driving at a cliff does to it.
    #[inline]
    pub fn find_footing(&mut self, slot: usize) {
        let (spot, point) = (self.trek.vehicles[slot].pose.spot, self.trek.vehicles[slot].pose.point());
        let deck = self.trek.vehicles[slot].deck.and_then(|deck| self.trek.props[deck].deck_under(spot));
        let ground = if self.scenario.rules.abilities.slopes { self.lie_of(point) } else { (spot[2], [0.0; 2]) };
        let car = &mut self.trek.vehicles[slot];
        (car.height, car.gradient) = deck.filter(|deck| deck.0 > ground.0).unwrap_or(ground);
        car.has_footing = true;
        if car.change == Change::Placed {
            car.pose.spot[2] = car.height;
            (car.footed_climb, car.landing) = (car.gradient.dot(car.pose.velocity), 0.0);
            return;
        }
        // A landing may take two footings, so it is judged when it is over.
        let steepness = car.gradient.dot(car.gradient);
        let jolt = (car.climb - std::mem::replace(&mut car.footed_climb, car.climb)) * (1.0 + steepness).sqrt();
        let landing = if jolt > FIRM { 0.0 } else { car.landing };
        car.landing += if jolt > FIRM { jolt } else { -landing };
        car.is_airborne |= spot[2] > car.height + DROP;
        let rise = car.gradient.dot(car.pose.velocity);
        if spot[2] <= car.height + DROP && steepness > CLIFF * CLIFF && rise > 1.0 && rise > car.climb - 1.0 {
            let mut hull = car.hull();
            hull.hit_wall(car.gradient.unit(), 0.0);
            self.strike(slot, &hull, false);
        }
        self.shake(slot, LANDING * landing);
    }

    #[inline]
    fn lie_of(&self, [x, y]: Point) -> (f32, Point) {
        let height = |point| self.terrain.height(point);
        let (west, east) = (height([x - STANCE, y]), height([x + STANCE, y]));
        let (south, north) = (height([x, y - STANCE]), height([x, y + STANCE]));
        (0.25 * (west + east + south + north), [east - west, north - south].times(0.5 / STANCE))
    }

    /// Finds what a vehicle's tyres are on, and what the water does to it.
    pub fn feel_ground(&mut self, slot: usize) {
        let (on, car) = (&self.scenario.rules.abilities, &mut self.trek.vehicles[slot]);
        let (point, speed) = (car.pose.point(), car.pose.velocity.norm());
        let is_deck = |prop: &crate::Prop| prop.kind == crate::PropKind::Bridge && prop.is_near(point, 20.0);
        car.deck = self.trek.props.iter().position(is_deck);
        let is_on_deck = car.deck.is_some_and(|deck| self.trek.props[deck].deck_under(car.pose.spot).is_some());
        let surface = self.terrain.surface(point);
        (car.grip, car.drag) = tread(if is_on_deck || !on.materials { Material::Stone } else { surface.material });
        car.depth = if on.water {
            (surface.height + surface.depth - car.pose.spot[2]).max(0.0).min(surface.depth)
        } else {
            0.0
        };
        if on.rocks && speed > 1.0 && self.terrain.rocks(point, car.half[1]).any(|rock| rock.height() <= LOW_ROCK) {
            (car.grip, car.drag) = (0.5 * car.grip, car.drag + 0.04 * speed);
        }
        if car.depth > 0.0 {
            // The water bears some of the weight, and drags with the square of the speed on what is under it.
            car.grip *= (1.0 - 0.5 * car.depth).max(0.1);
            car.drag += 0.012 * car.depth * speed * speed;
            let mut hull = car.hull();
            hull.velocity = hull.velocity.plus(surface.current.times(car.depth.min(1.5) * BEAT_S));
            car.push(&hull);
        }
        car.flooded_s = if car.depth > DROWNING_DEPTH { car.flooded_s + BEAT_S } else { 0.0 };
        if car.flooded_s >= DROWNING_S {
            match self.scenario.builds[slot].who {
                COURIER => self.trek.delivery.has_sunk = true,
                who => self.harm(who, 1.0),
            }
        }
    }
}
