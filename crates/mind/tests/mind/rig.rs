//! One agent with a tree or goals, without a society around it, in a world that writes down every call.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hairpin_base::settings::{from_toml, from_value};
use hairpin_base::{Result, invalid};
use hairpin_mind::expression::Scene;
use hairpin_mind::goals::{Goals, GoalsSpec, GoalsState, Search};
use hairpin_mind::tree::{Forest, Task, TaskState};
use hairpin_mind::{
    Blackboard, Call, Compiler, Host, Kind, Layout, Names, Phase, Status, Trace, Turn, Vocabulary, sources,
};
use serde_json::{Map, Value};

/// A folder of the reference data, if there is any.
pub fn reference(folder: &str) -> Option<PathBuf> {
    let found = std::env::var_os("HAIRPIN_REFERENCE_DATA").map(|data| PathBuf::from(data).join(folder));
    if found.is_none() {
        eprintln!("skipped: HAIRPIN_REFERENCE_DATA is not set");
    }
    found
}

/// Senses `a` to `d`; verbs `A`, `B` and `C` on the legs and `Wave` on the arms, each with a port `x`.
pub fn words() -> Vocabulary {
    let mut words = Vocabulary::default();
    for sense in ["a", "b", "c", "d"] {
        words.sense(sense);
    }
    for (verb, actuator) in [("A", "legs"), ("B", "legs"), ("C", "legs"), ("Wave", "arms")] {
        words.verb(verb, &[("x", 0.0)], &[actuator]);
    }
    words
}

/// Verbs run until they are given an answer. A call is written as `+A` to start, `A` to go on and `-A` to stop, with
/// its port in brackets unless that is 0.
#[derive(Default)]
pub struct Log {
    names: Vec<String>,
    pub answers: BTreeMap<&'static str, Status>,
    calls: Vec<String>,
}

impl Host for Log {
    fn sense(&mut self, _: usize, _: &mut [f32]) {}

    fn act(&mut self, verb: usize, call: &mut Call) -> Status {
        let sign = match call.phase {
            Phase::Start => "+",
            Phase::Stop => "-",
            _ => "",
        };
        let port = if call.number(0) == 0.0 { String::new() } else { format!("({})", call.number(0)) };
        self.calls.push(format!("{sign}{}{port}", self.names[verb]));
        self.answers.get(self.names[verb].as_str()).copied().unwrap_or(Status::Running)
    }
}

pub struct Rig {
    pub tree: Option<(Task, TaskState)>,
    pub goals: Option<(Goals, GoalsState)>,
    pub layout: Layout,
    pub board: Blackboard,
    pub senses: Vec<f32>,
    pub time: f32,
    pub taken: u64,
    pub trace: Trace,
    pub log: Log,
}

impl Rig {
    pub fn new(text: &str) -> Self {
        Self::with(text, &words()).unwrap_or_else(|error| panic!("{error}\n{text}"))
    }

    /// The message with which `text` is refused.
    pub fn refusal(text: &str) -> String {
        Self::with(text, &words()).err().unwrap_or_else(|| panic!("not refused:\n{text}")).to_string()
    }

    pub fn with(text: &str, words: &Vocabulary) -> Result<Self> {
        Self::read("mind", &|path| if path == "mind" { Ok(text.into()) } else { Err(invalid!("no {path}")) }, words)
    }

    pub fn read(name: &str, files: &dyn Fn(&str) -> Result<String>, words: &Vocabulary) -> Result<Self> {
        let (mut forest, mut names, mut goals, mut main) =
            (Forest::default(), Names::default(), GoalsSpec::default(), None);
        sources::gather(name, files, &mut |source| {
            if source.is_xml() {
                let xml = forest.add_xml(&source.path, &source.text)?;
                main = main.take().or(xml.main);
                return Ok(xml.includes);
            }
            for (key, table) in from_toml::<BTreeMap<String, Map<String, Value>>>(&source.text, 1)? {
                match key.as_str() {
                    "settings" => names.settings = from_value(table.into())?,
                    "values" => names.values = from_value(table.into())?,
                    "blackboard" => names.blackboard = from_value(table.into())?,
                    "trees" => forest.add_toml(&source.path, &table)?,
                    _ => goals.add(&source.path, &key, &table)?,
                }
            }
            Ok(Vec::new())
        })?;
        let mut queries = ();
        let mut compiler = Compiler::new(words, &names, &forest, &mut queries)?;
        let main = main.or_else(|| forest.contains("main").then(|| "main".into()));
        let tree = main.map(|main| Task::main(&main, &mut compiler)).transpose()?;
        let goals = Goals::compile(&goals, &mut compiler)?;
        let layout = compiler.finish()?;
        Ok(Self {
            tree: tree.map(|tree| (tree.clone(), tree.start())),
            goals: goals.map(|goals| (goals.clone(), goals.start())),
            board: layout.start(),
            layout,
            senses: vec![0.0; words.senses().len()],
            time: 0.0,
            taken: 0,
            trace: Trace::new(),
            log: Log { names: words.verbs().iter().map(|verb| verb.name.clone()).collect(), ..Log::default() },
        })
    }

    /// Thinks, or halts, in some world, and lets a second pass. Every state on the way must pass its own check.
    pub fn act(&mut self, host: &mut dyn Host, halts: bool) -> Result<Status> {
        let Self { senses, board, layout, time, .. } = self;
        let scene = Scene { agent: 0, time: *time, target: None, senses, board, layout, oracle: &() };
        let (mut turn, mut status) = (Turn::new(scene, host, Some(&mut self.trace)), Status::Running);
        turn.taken = self.taken;
        if let Some((goals, state)) = &mut self.goals {
            if halts { goals.halt(state, &mut turn) } else { goals.think(state, &mut turn) }?;
            goals.check(state).unwrap();
        }
        match &mut self.tree {
            Some((tree, state)) if halts => tree.halt(state, &mut turn)?,
            Some((tree, state)) => status = tree.tick(state, &mut turn)?,
            None => {}
        }
        self.tree.iter().for_each(|(tree, state)| tree.check(state).unwrap());
        self.layout.check(&self.board).unwrap();
        self.time += 1.0;
        Ok(status)
    }

    pub fn tick(&mut self) -> Result<Status> {
        let mut log = std::mem::take(&mut self.log);
        let status = self.act(&mut log, false);
        self.log = log;
        status
    }

    /// Sets the first senses, thinks, and gives the calls that were made.
    pub fn think(&mut self, senses: &[f32]) -> String {
        self.senses[..senses.len()].copy_from_slice(senses);
        self.tick().unwrap();
        std::mem::take(&mut self.log.calls).join(" ")
    }

    /// As `think`, with one verb ending in this think.
    pub fn think_ending(&mut self, senses: &[f32], verb: &'static str, status: Status) -> String {
        self.log.answers.insert(verb, status);
        let calls = self.think(senses);
        self.log.answers.remove(verb);
        calls
    }

    pub fn search(&mut self, goal: &str) -> Search {
        let Self { senses, board, layout, time, .. } = self;
        let scene = Scene { agent: 0, time: *time, target: None, senses, board, layout, oracle: &() };
        self.goals.as_ref().unwrap().0.search(goal, &scene).unwrap()
    }

    pub fn step_names(&self, steps: &[u32]) -> Vec<&str> {
        steps.iter().map(|&step| self.goals.as_ref().unwrap().0.step_name(step)).collect()
    }

    pub fn entry(&self, name: &str) -> String {
        self.layout.get(&self.board, name).unwrap().to_string()
    }

    /// The trace's entries of one kind, each with its reason after a bar.
    pub fn told(&self, kind: Kind) -> Vec<String> {
        let entries = self.trace.iter().filter(|entry| entry.kind == kind);
        entries.map(|entry| format!("{} | {}", entry.text, entry.why).trim_end_matches([' ', '|']).into()).collect()
    }
}

#[track_caller]
pub fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
