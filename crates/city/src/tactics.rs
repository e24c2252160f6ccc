//! Choosing where to go in a chase: a fugitive's way out, and a place for a roadblock.

use hairpin_base::random::Stream;
use hairpin_streets::plane::{Vector, flat};
use hairpin_streets::{JunctionId, Pose, RoadId, Turn};

use crate::Role;
use crate::course::Course;
use crate::routes::{Address, Explorer, Leg, Origin, Visit};
use crate::town::Scene;
use crate::vehicle::Vehicle;

/// A fugitive plans this many seconds ahead, and reckons that the police cover so many metres a second as the crow flies.
const HORIZON_S: f32 = 16.0;
const POLICE_SPEED: f32 = 17.0;
/// It knows of the police within this many metres, where no building is in the way.
const KNOWN_M: f32 = 200.0;
/// Within this many metres a chaser follows its quarry, and does not try to cut it off.
const NEAR_M: f32 = 60.0;
/// A roadblock is at most this far ahead of its quarry, and takes so many seconds to set.
const BLOCK_REACH_M: f32 = 500.0;
const SETTING_S: f32 = 1.5;

impl Scene<'_> {
    /// The way on which the fugitive would reach every junction furthest ahead of the police.
    pub(crate) fn escape_route(&self, mut explorer: Explorer) -> Option<Course> {
        let fugitive = self.town.car_of(self.scenario.fugitive().unwrap_or(0)).point();
        let police = self.scenario.seats_of(Role::Police).map(|seat| self.town.car_of(seat));
        let known: Vec<_> = police
            .filter(|car| car.is_present && car.point().distance(fugitive) < KNOWN_M)
            .filter(|car| self.streets.can_see(fugitive, car.point()))
            .map(Vehicle::point)
            .collect();
        let end_s = |visit: &Visit| visit.seconds + visit.leg.length(self.streets) / 20.0;
        let margin = |visit: &Visit| {
            let junction = flat(self.streets[visit.leg.end(self.streets)].centre);
            known.iter().map(|car| car.distance(junction) / POLICE_SPEED - end_s(visit)).fold(10.0, f32::min)
        };
        // It keeps to its course if every turn is too late.
        let visits: Vec<_> = explorer.by_ref().take_while(|visit| visit.seconds < HORIZON_S).collect();
        let visits = visits.iter().filter(|visit| visit.seconds > 0.0);
        let worth = |visit: &Visit| {
            let is_trap = visit.leg.road().is_none_or(|road| self.streets[road].exits.is_empty());
            // A liking for each junction that lasts the episode, so that it is not all straight lines and does not dither.
            let liking = Stream::new(self.town.seed).numbered(visit.leg.end(self.streets).0.into()).uniform(0.0, 2.0);
            explorer.way_back(visit).map(margin).fold(2.0, f32::min) + 0.3 * margin(visit) + liking as f32
                - 2.0 * (HORIZON_S - end_s(visit)).max(0.0)
                - if is_trap { 20.0 } else { 0.0 }
        };
        let (_, best) = visits.map(|visit| (worth(visit), visit)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(explorer.course(best, best.leg.length(self.streets)))
    }

    /// The roads that a quarry takes if it goes straight on, each with the seconds to its end.
    pub(crate) fn way_ahead(&self, quarry: &Vehicle) -> Vec<(RoadId, f32)> {
        let (streets, origin) = (self.streets, Origin::near(self.streets, &quarry.pose));
        let (mut way, mut metres, mut next) = (Vec::new(), -origin.s, origin.leg.road());
        while let Some(road) = next.filter(|_| metres < BLOCK_REACH_M) {
            metres += streets[road].length;
            way.push((road, metres / quarry.speed().max(16.0)));
            let exits = &streets[road].exits;
            let exit = exits.iter().find(|exit| exit.turn == Turn::Straight || exits.len() == 1);
            metres += exit.map_or(0.0, |exit| streets[exit.links[0]].length);
            next = exit.map(|exit| exit.to);
        }
        way
    }

    /// Where a chaser who is so many metres off should make for: the further, the more it leads its quarry.
    pub(crate) fn lead(&self, quarry: &Vehicle, metres: f32) -> Option<Address> {
        let way = self.way_ahead(quarry);
        let cut_off = way.iter().take_while(|&&(_, seconds)| seconds < (metres - NEAR_M) / 30.0).last();
        match cut_off {
            Some(&(road, _)) => Some(Address { road, s: 0.8 * self.streets[road].length }),
            None => Origin::near(self.streets, &quarry.pose.moved(0.8 * quarry.speed(), 0.0)).address(),
        }
    }

    /// The nearest junction on a quarry's way that a vehicle can reach first from a side street, and the course that
    /// ends across the quarry's lanes there.
    pub(crate) fn roadblock(&self, slot: usize, quarry: &Vehicle) -> Option<(JunctionId, Course)> {
        let (streets, way) = (self.streets, self.way_ahead(quarry));
        let mut explorer = self.explorer(slot, self.personality(slot).taste())?;
        let latest = way.last()?.1;
        let post = |visit: Visit| {
            let side = visit.leg.road()?;
            let &(road, quarry_s) = way.iter().find(|&&(road, _)| streets[road].to == streets[side].to)?;
            let [mouth, theirs] = [side, road].map(|road| Leg::Road(road).at(streets, streets[road].length));
            let is_in_time = visit.seconds + streets[side].length / 18.0 + SETTING_S < quarry_s;
            // Where the side street's line meets the middle of the quarry's lanes.
            let inwards =
                -streets.side.kerb() * streets[road].lane_width * 0.5 * (streets[road].lanes.len() - 1) as f32;
            let sine = mouth.facing.cross(theirs.facing);
            let metres = theirs.moved(0.0, inwards).point().minus(mouth.point()).cross(theirs.facing) / sine;
            (is_in_time && sine.abs() > 0.6 && (2.0..40.0).contains(&metres)).then(|| (visit, mouth.moved(metres, 0.0)))
        };
        let (visit, pose): (Visit, Pose) =
            explorer.by_ref().take_while(|visit| visit.seconds < latest).find_map(post)?;
        let mut course = explorer.course(&visit, visit.leg.length(streets));
        course.end_at(streets, pose);
        Some((visit.leg.end(streets), course))
    }
}
