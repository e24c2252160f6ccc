//! A toy world. It panics if a mind ever breaks the rules of actuators, so every scenario tests those too.

use std::sync::Arc;

use hairpin_base::{Result, invalid};
use hairpin_mind::{Call, Datum, Host, Kind, Mind, Phase, Society, State, Status, Trace, Vocabulary};

pub const SENSES: [&str; 7] = ["hurt", "armed", "noise", "hunger", "position", "pace", "fuel"];

/// Each verb runs for its port `seconds`, or else until it is stopped. `Trip` fails at once, and `Shout` succeeds.
const VERBS: [(&str, &str); 10] = [
    ("Patrol", "legs"),
    ("Chase", "legs"),
    ("Flee", "legs"),
    ("Follow", "legs"),
    ("Walk", "legs"),
    ("Trip", "legs"),
    ("Shoot", "hands"),
    ("Eat", "hands"),
    ("Shout", "voice"),
    ("Sing", "voice"),
];

pub fn vocabulary() -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    SENSES.iter().for_each(|sense| _ = vocabulary.sense(sense));
    for (verb, actuator) in VERBS {
        vocabulary.verb(verb, &[("seconds", 1e9), ("ahead", 0.0), ("left", 0.0)], &[actuator]);
    }
    vocabulary
}

/// Reads the first of some files, each a path and its text.
pub fn read_files(files: &[(&str, &str)]) -> Result<Mind> {
    let find = |path: &str| files.iter().find(|file| file.0 == path).map(|file| file.1.to_owned());
    Mind::read(files[0].0, &|path| find(path).ok_or_else(|| invalid!("cannot read {path}")), &vocabulary())
}

pub fn mind(text: &str) -> Option<Arc<Mind>> {
    Some(Arc::new(read_files(&[("guard.toml", text)]).unwrap_or_else(|error| panic!("{error}"))))
}

/// Asserts that a file is refused with all of these words.
#[track_caller]
pub fn refused(text: &str, words: &[&str]) {
    let message = read_files(&[("guard.toml", text)]).expect_err(text).to_string();
    assert!(message.starts_with("guard.toml") && words.iter().all(|words| message.contains(words)), "{message}");
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub senses: [f32; SENSES.len()],
    pub position: [f32; 2],
    pub is_dead: bool,
    /// The verbs under way, with their targets.
    pub doing: Vec<(usize, Option<usize>)>,
    /// Every start and stop, such as `+Chase` and `-Chase`.
    pub log: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct World {
    pub bodies: Vec<Body>,
    /// Whether to put up with calls that make no sense, as a damaged state may make.
    pub is_lenient: bool,
}

impl Host for World {
    fn sense(&mut self, agent: usize, senses: &mut [f32]) {
        senses.copy_from_slice(&self.bodies[agent].senses[..senses.len()]);
    }

    fn act(&mut self, verb: usize, call: &mut Call) -> Status {
        let (name, actuator) = VERBS[verb];
        if let Some(leader) = call.target.filter(|_| name == "Follow") {
            let [x, y] = self.bodies[leader].position;
            self.bodies[call.agent].position = [x + call.number(1), y + call.number(2)];
        }
        let body = &mut self.bodies[call.agent];
        let holder = body.doing.iter().find(|(other, _)| VERBS[*other].1 == actuator).copied();
        let expected = (call.phase != Phase::Start).then_some((verb, call.target));
        assert!(self.is_lenient || holder == expected, "{:?} of {name} while {holder:?} has {actuator}", call.phase);
        body.doing.retain(|(other, _)| *other != verb);
        match call.phase {
            Phase::Start => body.log.push(format!("+{name}")),
            Phase::Stop => body.log.push(format!("-{name}")),
            _ => {}
        }
        if call.phase == Phase::Stop || name == "Trip" {
            return Status::Failure;
        }
        if name == "Shout" || call.elapsed >= call.number(0) {
            return Status::Success;
        }
        body.doing.push((verb, call.target));
        Status::Running
    }

    fn is_alive(&mut self, agent: usize) -> bool {
        !self.bodies[agent].is_dead
    }

    fn position(&mut self, agent: usize) -> [f32; 2] {
        self.bodies[agent].position
    }
}

#[derive(Clone)]
pub struct Village {
    pub society: Society,
    pub state: State,
    pub world: World,
    pub trace: Trace,
    /// The time of the next think.
    pub time: f32,
}

impl Village {
    pub fn new(minds: Vec<Option<Arc<Mind>>>) -> Self {
        let world = World { bodies: vec![Body::default(); minds.len()], is_lenient: false };
        let society = Society::new(minds).unwrap();
        Self { state: society.start(0), society, world, trace: Trace::new(), time: 0.0 }
    }

    /// So many agents with one mind, and then so many with none.
    pub fn of(text: &str, minded: usize, mindless: usize) -> Self {
        Self::new([vec![mind(text); minded], vec![None; mindless]].concat())
    }

    pub fn set(&mut self, agent: usize, sense: &str, value: f32) -> &mut Self {
        self.world.bodies[agent].senses[SENSES.iter().position(|known| *known == sense).unwrap()] = value;
        self
    }

    pub fn put(&mut self, agent: usize, x: f32, y: f32) -> &mut Self {
        self.world.bodies[agent].position = [x, y];
        self
    }

    pub fn kill(&mut self, agent: usize) -> &mut Self {
        self.world.bodies[agent].is_dead = true;
        self
    }

    /// Thinks so many times, half a second apart. Every state that follows from a sound one must pass the check.
    pub fn think(&mut self, times: usize) -> &mut Self {
        for _ in 0..times {
            self.society.think(&mut self.state, self.time, &mut self.world, Some(&mut self.trace)).unwrap();
            if !self.world.is_lenient {
                self.society.check(&self.state).unwrap();
            }
            self.time += 0.5;
        }
        self
    }

    /// What an agent's body is doing, such as `Chase 3, Sing`.
    pub fn doing(&self, agent: usize) -> String {
        let show = |&(verb, target): &(usize, Option<usize>)| match target {
            Some(target) => format!("{} {target}", VERBS[verb].0),
            None => VERBS[verb].0.into(),
        };
        let mut verbs: Vec<_> = self.world.bodies[agent].doing.iter().map(show).collect();
        verbs.sort();
        verbs.join(", ")
    }

    /// What the first so many agents are doing.
    pub fn all_doing(&self, agents: usize) -> Vec<String> {
        (0..agents).map(|agent| self.doing(agent)).collect()
    }

    pub fn log(&self, agent: usize) -> String {
        self.world.bodies[agent].log.join(" ")
    }

    pub fn facts(&self, agent: usize) -> Vec<String> {
        self.society.facts(&self.state, agent)
    }

    pub fn entry(&self, agent: usize, name: &str) -> f32 {
        self.society.entry(&self.state, agent, name).and_then(Datum::number).unwrap()
    }

    /// An agent's entries of one kind, each with its reason.
    pub fn said(&self, agent: usize, kind: Kind) -> Vec<String> {
        let entries = self.trace.iter().filter(|entry| (entry.agent, entry.kind) == (agent, kind));
        entries.map(|it| if it.why.is_empty() { it.text.clone() } else { format!("{}: {}", it.text, it.why) }).collect()
    }
}
