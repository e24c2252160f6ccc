//! The rubber band itself: from where a rival is against its point, to its handicap.

use hairpin_env::driver::{Director, Handicap, Manner, Standing};
use hairpin_line::RacingLine;
use hairpin_track::Track;
use hairpin_vehicle::Car;

use super::script::{Group, Pull, Role, Script};
use super::timetable::Timetable;

/// Car lengths between the points of the rivals in a group, so that they do not all want one spot.
const SPACING: f32 = 3.0;
/// A racer's point is moved this many lengths clear of the player. One that aimed any nearer would never speed up for
/// a player who had caught it, and the two would hold each other up.
const CLEARING: f32 = 4.0;
/// Seconds after the player's mistake for which a stalker is let loose.
const POUNCE: f32 = 12.0;

/// A script, ready for one field on one track.
#[derive(Debug)]
pub struct Band {
    script: Script,
    /// Each rival's group, and the metres by which its own point is ahead of that group's.
    places: Vec<(usize, f32)>,
    timetable: Timetable,
    car_length: f32,
}

impl Band {
    pub fn new(script: &Script, track: &Track, car: &Car, reference: &RacingLine, rivals: usize) -> Self {
        let mut script = script.clone();
        if script.groups.is_empty() {
            script.groups.push(Group { name: "rivals".into(), count: 0, points: vec![0.0], role: Role::Teaser });
        }
        let seats: Vec<_> =
            script.groups.iter().enumerate().flat_map(|(index, group)| vec![index; group.count]).collect();
        let group_of = |rival: usize| seats.get((2 * rival + 1) * seats.len() / (2 * rivals)).copied().unwrap_or(0);
        let place = |rival: usize| {
            let (index, group) = (group_of(rival), &script.groups[group_of(rival)]);
            let ahead = (0..rival).filter(|&other| group_of(other) == index).count() as f32;
            let behind = (rival + 1..rivals).filter(|&other| group_of(other) == index).count() as f32;
            // Racers spread evenly about the point. The rest queue on its far side from the player.
            let steps = match group.role {
                _ if group.count == 0 => 0.0,
                Role::Racer => 0.5 * (behind - ahead),
                Role::Teaser => behind,
                Role::Stalker | Role::Backmarker => -ahead,
            };
            (index, steps * SPACING * car.length)
        };
        let places = (0..rivals).map(place).collect();
        Self { script, places, car_length: car.length, timetable: Timetable::new(track, reference, car.length.into()) }
    }

    /// A group's point in metres, and by how many a rival is ahead of it.
    ///
    /// A point that moves is exact in metres at each of its steps. In between, it is held as a time.
    fn aim(&self, Group { points, role, .. }: &Group, standing: &Standing, share: f64) -> (f32, f32) {
        let script = &self.script;
        let fitted = if standing.race > 0.0 { (standing.race as f32 / script.full_distance).min(1.0) } else { 1.0 };
        let scale = script.scale.unwrap_or(fitted);
        let seconds = |from: f64, metres: f32| {
            self.timetable.at(standing.line + from + f64::from(metres)) - self.timetable.at(standing.line + from)
        };
        let lead = seconds(standing.covered, standing.lead);
        if let [point] = points[..] {
            let lead = if *role == Role::Racer { (lead * self.timetable.mean_speed()) as f32 } else { standing.lead };
            return (scale * point, lead - scale * point);
        }
        let steps = (points.len() - 1) as f64;
        let before = ((share * steps) as usize).min(points.len() - 2);
        let [from, to] =
            [before, before + 1].map(|step| seconds(standing.race * step as f64 / steps, scale * points[step]));
        let part = share * steps - before as f64;
        let early = lead - (from + (to - from) * part);
        let point = points[before] + (points[before + 1] - points[before]) * part as f32;
        (scale * point, (early * self.timetable.mean_speed()) as f32)
    }

    /// From -1, with the most taken away, to 1, with the most help.
    fn pull(&self, excess: f32, share: f64) -> f32 {
        let Script { dead_zone, ease_off, behind, ahead, .. } = self.script;
        let (beyond, ramp) = (excess.abs() - dead_zone, if excess < 0.0 { behind.ramp } else { ahead.ramp });
        let fade = if ease_off > 0.0 { ((1.0 - share as f32) / ease_off).min(1.0) } else { 1.0 };
        if beyond > 0.0 { -(fade * (beyond / ramp).min(1.0)).copysign(excess) } else { 0.0 }
    }
}

impl Director for Band {
    fn direct(&self, standing: &Standing, current: Handicap, elapsed: f32) -> Handicap {
        let (script, (group, own)) = (&self.script, self.places[standing.rival]);
        let group = &script.groups[group];
        let share = if standing.race > 0.0 { (standing.covered / standing.race).clamp(0.0, 1.0) } else { 0.0 };
        let is_provoked = group.role == Role::Stalker && standing.player_erring;
        let freedom = if is_provoked { POUNCE } else { (current.freedom - elapsed).max(0.0) };
        let (point, excess) = self.aim(group, standing, share);
        // Let loose, a stalker aims as far ahead of the player as it was behind.
        let target = if freedom > 0.0 { -(point + own) } else { point + own };
        let clearing = if group.role == Role::Racer { CLEARING * self.car_length } else { 0.0 };
        let excess = excess + point - target - (clearing - 0.25 * target.abs()).max(0.0).copysign(target + 0.1);
        let pull = self.pull(excess, share);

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
            freedom,
        }
    }

    fn group(&self, rival: usize) -> &str {
        &self.script.groups[self.places[rival].0].name
    }
}
