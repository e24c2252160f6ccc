//! Hunters' minds. A mind senses through its hunter, and its verbs become orders to that hunter's legs and hands.

use hairpin_base::Result;
use hairpin_mind::{Call, Host, Phase, Status, Trace, Vocabulary};
use hairpin_nav::plane::Vector;

use crate::hunter::Orders;
use crate::perception::Clue;
use crate::trek::Play;
use crate::{BEAT, COURIER, FAR, ItemKind, Stance};

/// A far hunter thinks this many times less often.
const FAR_THINKING: f32 = 4.0;

const SENSES: [&str; 21] = [
    "id",
    "speed",
    "health",
    "hurt_s",
    "is_down",
    "is_low",
    "is_perched",
    "is_far",
    "is_armed",
    "rounds",
    "spare",
    "kits",
    "crates",
    "foe",
    "sees",
    "hears",
    "lost_s",
    "base_m",
    "kit_m",
    "ammunition_m",
    "weapon_m",
];
/// The places in that list of the few senses that the courier has too.
const SPEED: usize = 1;
const HEALTH: usize = 2;
const CRATES: usize = 12;

#[derive(Clone, Copy)]
enum Verb {
    Patrol,
    Follow,
    Avoid,
    Search,
    Return,
    Rest,
    Cover { to_shoot: bool },
    Fetch(ItemKind),
    Perch,
    Scan,
    Steal,
    Shoot,
    Reload,
    UseKit,
    Raise,
}

/// Each with its name, its actuator, and its ports with their defaults.
type Listed = (Verb, &'static str, &'static str, &'static [(&'static str, f32)]);

const VERBS: [Listed; 18] = [
    (Verb::Patrol, "Patrol", "legs", &[("radius", 50.0), ("pace", 0.35)]),
    (Verb::Follow, "Follow", "legs", &[("within", 0.0), ("ahead", 0.0), ("left", 0.0)]),
    (Verb::Avoid, "Avoid", "legs", &[("distance", 60.0)]),
    (Verb::Search, "Search", "legs", &[("radius", 30.0), ("places", 3.0)]),
    (Verb::Return, "Return", "legs", &[("pace", 0.6)]),
    (Verb::Rest, "Rest", "legs", &[]),
    (Verb::Cover { to_shoot: false }, "TakeCover", "legs", &[("within", 30.0)]),
    (Verb::Cover { to_shoot: true }, "TakeFiringPlace", "legs", &[("within", 20.0)]),
    (Verb::Fetch(ItemKind::Kit), "FetchKit", "legs", &[]),
    (Verb::Fetch(ItemKind::Ammunition), "Restock", "legs", &[]),
    (Verb::Fetch(ItemKind::Weapon), "FetchWeapon", "legs", &[]),
    (Verb::Perch, "Perch", "legs", &[]),
    (Verb::Scan, "Scan", "hands", &[]),
    (Verb::Steal, "Steal", "hands", &[]),
    (Verb::Shoot, "Shoot", "hands", &[]),
    (Verb::Reload, "Reload", "hands", &[]),
    (Verb::UseKit, "UseKit", "hands", &[]),
    (Verb::Raise, "Raise", "hands", &[]),
];

/// The senses and verbs that a hunter's mind can name. docs/hunters.md describes them.
pub fn vocabulary() -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    for name in SENSES {
        vocabulary.sense(name);
    }
    for (_, name, actuator, ports) in VERBS {
        vocabulary.verb(name, ports, &[actuator]);
    }
    vocabulary
}

impl Play<'_> {
    /// Lets each mind whose turn has come think. That is only ever on a beat.
    pub fn think(&mut self, trace: Option<&mut Trace>) -> Result<()> {
        let (society, time) = (&self.scenario.society, self.trek.time_s());
        if !self.trek.tick.is_multiple_of(BEAT) || !society.is_due(&self.trek.minds, time) {
            return Ok(());
        }
        let mut state = std::mem::take(&mut self.trek.minds);
        let result = society.think(&mut state, time, self, trace);
        self.trek.minds = state;
        result
    }
}

impl Host for Play<'_> {
    /// A think begins here, so the hunter's orders lapse, and the verbs that still run give them again.
    fn sense(&mut self, who: usize, senses: &mut [f32]) {
        senses.fill(0.0);
        let speed = self.trek.pose(who).velocity.norm();
        if who == COURIER {
            let delivery = &self.trek.delivery;
            (senses[SPEED], senses[HEALTH], senses[CRATES]) = (speed, 1.0 - delivery.damage, delivery.crates as f32);
            return;
        } else if self.scene().is_standing(who) {
            self.trek[who].orders = Orders::default();
            self.perceive(who);
        }
        let (scene, hunter, time) = (self.scene(), &self.trek[who], self.trek.time_s());
        let (point, notice) = (hunter.pose.point(), hunter.notice);
        let metres_to = |kind| scene.nearest_item(kind, point).map_or(FAR, |(_, metres)| metres);
        senses.copy_from_slice(&[
            who as f32,
            speed,
            hunter.health,
            (time - hunter.hurt_at_s).min(FAR),
            f32::from(hunter.stance == Stance::Down),
            f32::from(hunter.stance == Stance::Crouched),
            f32::from(self.is_perched(who)),
            f32::from(hunter.is_far),
            f32::from(hunter.is_armed),
            hunter.rounds as f32,
            hunter.spare as f32,
            hunter.kits as f32,
            f32::from(hunter.has_crate),
            notice.foe.filter(|_| notice.clue != Clue::None).map_or(-1.0, |foe| foe as f32),
            f32::from(notice.clue == Clue::Sight),
            f32::from(notice.clue == Clue::Noise),
            notice.age_s(time),
            point.distance(self.trek.camps[self.scenario.part(who).band]),
            metres_to(ItemKind::Kit),
            metres_to(ItemKind::Ammunition),
            metres_to(ItemKind::Weapon),
        ]);
    }

    fn position(&mut self, who: usize) -> [f32; 2] {
        self.trek.pose(who).point()
    }

    fn is_alive(&mut self, who: usize) -> bool {
        self.scene().is_standing(who)
    }

    fn period(&mut self, who: usize, own: f32) -> f32 {
        if self.trek[who].is_far { FAR_THINKING * own } else { own }
    }

    fn act(&mut self, verb: usize, call: &mut Call) -> Status {
        if call.phase == Phase::Stop {
            return Status::Failure;
        }
        let who = call.agent;
        let other = call.target.or(self.trek[who].notice.foe).filter(|&other| other != who);
        let last_known = other.and_then(|foe| self.scene().lead(who, foe)).map(|lead| lead.spot);
        let is_on_foot = self.scenario.slot(who).is_none();
        match (VERBS[verb].0, other, last_known) {
            (Verb::Patrol, ..) => self.patrol(call),
            (Verb::Follow, Some(other), _) => self.follow(call, other),
            (Verb::Avoid, _, Some(threat)) => self.avoid(call, threat),
            (Verb::Search, _, Some(last)) => self.search(call, last),
            (Verb::Return, ..) => self.go_home(call),
            (Verb::Rest, ..) => self.rest(who),
            (Verb::Cover { to_shoot }, _, Some(threat)) if is_on_foot => self.take_cover(call, threat, to_shoot),
            (Verb::Fetch(kind), ..) => self.fetch(call, kind),
            (Verb::Perch, ..) => self.perch(call),
            (Verb::Scan, ..) => self.scan(call),
            (Verb::Steal, ..) => self.steal(who),
            (Verb::Shoot, Some(foe), _) => self.shoot(who, foe),
            (Verb::Reload, ..) => self.reload(call),
            (Verb::UseKit, ..) => self.use_kit(call),
            (Verb::Raise, _, Some(foe)) => self.raise(who, foe),
            _ => Status::Failure,
        }
    }
}
