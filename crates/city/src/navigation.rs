//! Goals, and the courses that lead to them: the first of a driver's three levels of planning.

use hairpin_streets::plane::Vector;
use hairpin_streets::{JunctionId, Pose};
use serde::{Deserialize, Serialize};

use crate::course::{Course, Way, lanes_of};
use crate::routes::{Address, Explorer, LATE_M, Origin, Taste, Visit};
use crate::things::Who;
use crate::town::{Play, Scene};
use crate::vehicle::Vehicle;

/// A car this far from its course needs a new one.
const LOST_M: f32 = 8.0;
/// Within this distance and in sight, a chaser drives straight at its quarry.
const DIRECT_M: f32 = 28.0;
/// An age at which any course is laid again.
const STALE_S: f32 = 1e6;

/// What a vehicle's driver is after. Other vehicles go by their slots.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    Halt,
    Reach(Address),
    Wander,
    Chase(usize),
    /// Keeps close behind, and makes the same moves.
    Mirror(usize),
    /// Stands across a junction, at the end of its course.
    Block(JunctionId),
    Flee,
}

impl Goal {
    /// Whether that is its quarry.
    pub fn is_after(self, who: Who) -> bool {
        matches!((self, who), (Self::Chase(quarry) | Self::Mirror(quarry), Who::Vehicle(slot)) if quarry == slot)
    }
}

impl Play<'_> {
    /// Gives a vehicle a goal. A new course follows as soon as it is out of any junction.
    pub fn aim(&mut self, slot: usize, goal: Goal) {
        let vehicle = &mut self.town.vehicles[slot];
        if vehicle.goal != goal {
            (vehicle.goal, vehicle.course_age_s) = (goal, STALE_S);
            self.navigate(slot);
        }
    }

    /// Lays a new course, if the old one no longer serves.
    pub fn navigate(&mut self, slot: usize) {
        if let Some(course) = self.scene().new_course(slot) {
            self.lay(slot, course);
        }
    }

    pub fn lay(&mut self, slot: usize, course: Course) {
        let vehicle = &mut self.town.vehicles[slot];
        (vehicle.course, vehicle.course_age_s) = (course, 0.0);
        vehicle.course.follow(self.streets, vehicle.pose.point());
    }
}

impl<'a> Scene<'a> {
    fn new_course(&self, slot: usize) -> Option<Course> {
        let vehicle = &self.town.vehicles[slot];
        let life_s = match vehicle.goal {
            Goal::Halt | Goal::Block(_) => return None,
            Goal::Mirror(quarry) => return Some(self.shadow(vehicle, &self.town.vehicles[quarry])),
            Goal::Chase(quarry) => match self.interception(vehicle, &self.town.vehicles[quarry]) {
                Some(pose) => return Some(direct(vehicle, pose)),
                None => 1.0,
            },
            Goal::Flee => 1.5,
            Goal::Wander if vehicle.course.left() < 80.0 => 2.0,
            Goal::Wander | Goal::Reach(_) => STALE_S,
        };
        let (taste, age) = (self.personality(slot).taste(), vehicle.course_age_s);
        if age < life_s && (age < 0.45 || !(self.is_lost(vehicle, taste) || self.has_missed_lane(vehicle, taste))) {
            return None;
        }
        let explorer = self.explorer(slot, taste)?;
        let found = match vehicle.goal {
            Goal::Reach(address) => return Some(self.course_to(slot, explorer, address)),
            Goal::Chase(quarry) => {
                let quarry = &self.town.vehicles[quarry];
                return Some(self.course_to(
                    slot,
                    explorer,
                    self.lead(quarry, quarry.point().distance(vehicle.point()))?,
                ));
            }
            Goal::Flee => self.escape_route(explorer),
            _ => self.wander(slot, explorer).or_else(|| self.wander(slot, self.explorer(slot, taste.lawless())?)),
        };
        Some(found.unwrap_or_else(|| vehicle.course.clone()))
    }

    /// A search from where a vehicle is; `None` while it is on its way through a junction.
    pub(crate) fn explorer(&self, slot: usize, taste: Taste) -> Option<Explorer<'a>> {
        let vehicle = &self.town.vehicles[slot];
        let (course, streets) = (&vehicle.course, self.streets);
        let origin = if self.is_lost(vehicle, taste) || course.is_direct() {
            Origin::near(streets, &vehicle.pose)
        } else {
            let piece = &course.ahead()[0];
            let lane = piece.section(streets, course.along).own_lane_at(course.offset);
            Origin { lane, ..piece.origin(course.along)? }
        };
        Some(Explorer::new(streets, taste, origin, vehicle.speed()))
    }

    /// Where there is no lawful way it turns round, and where there is no way at all it makes a beeline.
    fn course_to(&self, slot: usize, explorer: Explorer, address: Address) -> Course {
        let lawless = explorer.taste().lawless();
        (explorer.course_to(address))
            .or_else(|| self.explorer(slot, lawless)?.course_to(address))
            .unwrap_or_else(|| direct(&self.town.vehicles[slot], address.pose(self.streets)))
    }

    /// A course to some road that leads on, a few blocks away.
    fn wander(&self, slot: usize, mut explorer: Explorer) -> Option<Course> {
        let metres = self.town.random(slot).uniform(250.0, 600.0) as f32;
        let leads_on = |visit: &Visit| visit.leg.road().is_some_and(|road| !self.streets[road].exits.is_empty());
        let visit = explorer.by_ref().take_while(|visit| visit.metres < metres).skip(1).filter(leads_on).last()?;
        Some(explorer.course(&visit, 0.5 * visit.leg.length(self.streets)))
    }

    fn is_lost(&self, vehicle: &Vehicle, taste: Taste) -> bool {
        let course = &vehicle.course;
        let faces_back = || course.at(self.streets, course.along).facing.dot(vehicle.pose.facing) < -0.3;
        // A course may have to begin by turning round, so that alone makes a new one only now and then.
        course.offset.abs() > LOST_M
            || course.left() < -LOST_M
            || course.along < -3.0 * LOST_M
            || (taste.is_lawful && vehicle.course_age_s > 8.0 && faces_back())
    }

    /// Whether a lawful driver is near a junction, in another lane than the one that its link leaves.
    fn has_missed_lane(&self, vehicle: &Vehicle, taste: Taste) -> bool {
        let course = &vehicle.course;
        let [road, link, ..] = course.ahead() else { return false };
        let Way::Link(link) = link.way else { return false };
        let section = road.section(self.streets, course.along);
        let lane = section.own_lane_at(course.offset);
        taste.is_lawful
            && road.end() - course.along < LATE_M
            && (f32::from(lane) - section.own).abs() > 0.7
            && lane != lanes_of(self.streets, link)[0]
    }

    /// The course of a car that mirrors another: on that one's heading, and as far across the street as it is.
    fn shadow(&self, chaser: &Vehicle, quarry: &Vehicle) -> Course {
        let origin = Origin::near(self.streets, &quarry.pose);
        let street = origin.leg.at(self.streets, origin.s).facing;
        let along = if street.dot(quarry.pose.facing).abs() > 0.95 { street } else { quarry.pose.facing };
        let behind = Pose { facing: along, ..quarry.pose }.moved(chaser.point().minus(quarry.point()).dot(along), 0.0);
        let start = Pose { facing: quarry.pose.facing, ..behind };
        Course::direct(start, start.moved(30.0, 0.0))
    }

    /// Where to meet a quarry, if it is near enough to drive straight at.
    fn interception(&self, chaser: &Vehicle, quarry: &Vehicle) -> Option<Pose> {
        let distance = chaser.point().distance(quarry.point());
        let lead_s = (distance / chaser.speed().max(10.0)).min(1.0);
        let meeting = quarry.pose.moved(0.6 * lead_s * quarry.speed(), 0.0);
        let is_clear = || self.streets.can_see(chaser.point(), meeting.point());
        (distance < DIRECT_M && chaser.is_level_with(&quarry.pose) && is_clear())
            .then(|| Pose { facing: meeting.point().minus(chaser.point()).unit(), ..meeting })
    }
}

fn direct(vehicle: &Vehicle, to: Pose) -> Course {
    Course::direct(Pose { facing: to.point().minus(vehicle.point()).unit(), ..vehicle.pose }, to)
}
