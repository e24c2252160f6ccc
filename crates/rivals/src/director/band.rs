//! The rubber band itself: from where a rival is against its point, to its handicap.

use std::ops::Range;

use hairpin_env::driver::{Director, Handicap, Manner, Standing};
use hairpin_line::RacingLine;
use hairpin_track::Track;
use hairpin_vehicle::Car;

use super::script::{Group, Pull, Role, Script};
use super::timetable::Timetable;

/// Car lengths between the points of the rivals in a group, so that they do not all want one spot.
const SPACING: f32 = 3.2;
/// When a group of racers is off its point, each aims this many times as far the other way: at most this many lengths
/// back, and forward. Ground that one loses in a hairpin's queue is slow to win back, so the others cover for it.
const COVER: f32 = 4.0;
const MOST_COVER: [f32; 2] = [3.0, 9.0];
/// A player's time over the reference's, traffic included, at which all of a group's `in_hand` is needed, and none. So
/// many seconds are allowed for the start.
const THREAT: [f32; 2] = [1.1, 1.2];
const GETAWAY: f32 = 6.0;
/// No more than this much pull builds up, so that a rival that is far out of place does not overshoot.
const TRIM_PULL: f32 = 0.14;
/// Seconds after the player's mistake for which a stalker is let loose.
const POUNCE: f32 = 12.0;

/// A script, ready for one field on one track.
#[derive(Debug)]
pub struct Band {
    script: Script,
    /// Each rival's group, and who else is in that.
    places: Vec<(usize, Range<usize>)>,
    timetable: Timetable,
    car_length: f32,
}

impl Band {
    pub fn new(script: &Script, track: &Track, car: &Car, reference: &RacingLine, rivals: usize) -> Self {
        let mut script = script.clone();
        if script.groups.is_empty() {
            script.groups.push(Group {
                name: "rivals".into(),
                count: 0,
                points: vec![0.0],
                in_hand: 0.0,
                role: Role::Teaser,
            });
        }
        let seats: Vec<_> =
            script.groups.iter().enumerate().flat_map(|(index, group)| vec![index; group.count]).collect();
        let group_of = |rival: usize| seats.get((2 * rival + 1) * seats.len() / (2 * rivals)).copied().unwrap_or(0);
        let place = |rival: usize| {
            let count = |is_counted: fn(&usize, &usize) -> bool| {
                (0..rivals).filter(|&other| is_counted(&group_of(other), &group_of(rival))).count()
            };
            (group_of(rival), count(usize::lt)..count(usize::le))
        };
        let places = (0..rivals).map(place).collect();
        Self { script, places, car_length: car.length, timetable: Timetable::new(track, reference, car.length.into()) }
    }

    /// Metres by which a rival's own point is ahead of its group's. Racers spread evenly about that, and the rest queue
    /// on its far side from the player.
    fn offset(&self, rival: usize) -> f32 {
        let (group, members) = &self.places[rival];
        let (ahead, behind) = ((rival - members.start) as f32, (members.end - 1 - rival) as f32);
        let steps = match &self.script.groups[*group] {
            Group { count: 0, .. } => 0.0,
            Group { role: Role::Racer, .. } => 0.5 * (behind - ahead),
            Group { role: Role::Teaser, .. } => behind,
            Group { role: Role::Stalker | Role::Backmarker, .. } => -ahead,
        };
        steps * SPACING * self.car_length
    }

    /// A group's point in metres, and by how many each of some `leads` is ahead of it.
    ///
    /// A point that moves is exact in metres at each of its steps. In between, it is held as a time.
    fn aim(
        &self,
        Group { points, role, .. }: &Group,
        standing: &Standing,
        share: f64,
        leads: [f32; 2],
    ) -> (f32, [f32; 2]) {
        let script = &self.script;
        let fitted = if standing.race > 0.0 { (standing.race as f32 / script.full_distance).min(1.0) } else { 1.0 };
        let scale = script.scale.unwrap_or(fitted);
        let seconds = |from: f64, metres: f32| {
            self.timetable.at(standing.line + from + f64::from(metres)) - self.timetable.at(standing.line + from)
        };
        let early =
            |due: f64| leads.map(|lead| ((seconds(standing.covered, lead) - due) * self.timetable.mean_speed()) as f32);
        if let [point] = points[..] {
            let leads = if *role == Role::Racer { early(0.0) } else { leads };
            return (scale * point, leads.map(|lead| lead - scale * point));
        }
        let steps = (points.len() - 1) as f64;
        let before = ((share * steps) as usize).min(points.len() - 2);
        let [from, to] =
            [before, before + 1].map(|step| seconds(standing.race * step as f64 / steps, scale * points[step]));
        let part = share * steps - before as f64;
        (
            scale * (points[before] + (points[before + 1] - points[before]) * part as f32),
            early(from + (to - from) * part),
        )
    }

    /// Metres beyond its point that a rival aims, when its group is `group_excess` ahead of theirs.
    fn leeway(&self, group: &Group, standing: &Standing, group_excess: f32) -> f32 {
        let in_hand = if group.in_hand > 0.0 { group.in_hand * self.threat(standing) } else { 0.0 };
        let [back, forward] = MOST_COVER.map(|lengths| lengths * self.car_length);
        in_hand + if group.role == Role::Racer { (COVER * (in_hand - group_excess)).clamp(-back, forward) } else { 0.0 }
    }

    /// From 0 for a player who has so far been slow, to 1 for one who is hard to catch once past.
    fn threat(&self, standing: &Standing) -> f32 {
        let due = self.timetable.at(standing.line + standing.covered) - self.timetable.at(standing.line);
        let slowness = (standing.seconds - GETAWAY) / (due as f32).max(1.0);
        ((THREAT[1] - slowness) / (THREAT[1] - THREAT[0])).clamp(0.0, 1.0)
    }

    /// From -1, with the most taken away, to 1, with the most help.
    fn pull(&self, excess: f32) -> f32 {
        let Script { dead_zone, behind, ahead, .. } = self.script;
        let (beyond, ramp) = (excess.abs() - dead_zone, if excess < 0.0 { behind.ramp } else { ahead.ramp });
        if beyond > 0.0 { -(beyond / ramp).min(1.0).copysign(excess) } else { 0.0 }
    }
}

impl Director for Band {
    fn direct(&self, standing: &Standing, current: Handicap, elapsed: f32) -> Handicap {
        let (script, (group, members)) = (&self.script, &self.places[standing.rival]);
        let (group, own, fellows) =
            (&script.groups[*group], self.offset(standing.rival), &standing.leads[members.clone()]);
        let share = if standing.race > 0.0 { (standing.covered / standing.race).clamp(0.0, 1.0) } else { 0.0 };
        let is_provoked = group.role == Role::Stalker && standing.player_erring;
        let freedom = if is_provoked { POUNCE } else { (current.freedom - elapsed).max(0.0) };
        let leads = [standing.leads[standing.rival], fellows.iter().sum::<f32>() / fellows.len() as f32];
        let (point, [excess, group_excess]) = self.aim(group, standing, share, leads);
        // Let loose, a stalker aims as far ahead of the player as it was behind.
        let target = if freedom > 0.0 { -(point + own) } else { point + own };
        let pull = self.pull(excess + point - target - self.leeway(group, standing, group_excess));
        // Only what is taken away builds up. Help would build up in every traffic jam, and overshoot after it.
        let growth = if script.settling > 0.0 { pull.max(-TRIM_PULL) * elapsed / script.settling } else { 0.0 };
        let trim = (current.trim + growth).clamp(-1.0, 0.0);
        let fade = if script.ease_off > 0.0 { ((1.0 - share as f32) / script.ease_off).min(1.0) } else { 1.0 };
        let pull = fade * (pull + trim).max(-1.0);

        let haste = if elapsed < script.response { elapsed / script.response } else { f32::MAX };
        let follow = |current: f32, cap: fn(&Pull) -> f32| {
            let (help, hindrance) = (cap(&script.behind), cap(&script.ahead));
            let most = haste * help.max(hindrance);
            (pull * if pull > 0.0 { help } else { hindrance }).min(current + most).max(current - most)
        };
        let (least, most) = ((script.least_skill - standing.skill).min(0.0), 1.0 - standing.skill);
        let is_flat_out = standing.seconds < script.flat_out;
        let manner = match group.role {
            Role::Racer if !is_flat_out && share < 1.0 - f64::from(script.ease_off) => Manner::KeepOrder,
            Role::Stalker | Role::Backmarker if freedom == 0.0 => Manner::StayBehind,
            _ => Manner::Race,
        };
        Handicap {
            skill: if is_flat_out { most } else { follow(current.skill, |pull| pull.skill).clamp(least, most) },
            power: follow(current.power, |pull| pull.power),
            grip: follow(current.grip, |pull| pull.grip),
            manner,
            target,
            rank: target + group.in_hand,
            trim,
            freedom,
        }
    }

    fn group(&self, rival: usize) -> &str {
        &self.script.groups[self.places[rival].0].name
    }
}
