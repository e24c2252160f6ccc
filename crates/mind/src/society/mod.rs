//! Many minds in one world.

mod grid;
mod query;
mod state;
mod thinker;
mod view;

use std::sync::Arc;

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Error, Result, ensure};

pub(crate) use self::grid::FEW;
pub(crate) use self::query::{Catalogue, Query, Role, reads_target};
pub use self::state::State;
pub(crate) use self::state::{Commons, Doings, Person};
pub(crate) use self::thinker::Thinker;
pub(crate) use self::view::View;
use crate::factions::Cast;
use crate::facts::Lexicon;
use crate::{Datum, Host, Mind, Status, Trace, finite};

/// The most agents in a society.
const MAX_AGENTS: usize = 65_536;
/// The furthest that time may be from 0, in seconds.
const LATEST_S: f32 = 1e9;
/// How early a time counts as reached, since a world's clock is rounded.
pub(crate) const SLACK_S: f32 = 2e-3;

/// Implements `Clone` with a `clone_from` that keeps allocations, as a derived one does not.
macro_rules! clone_in_place {
    ($name:ty: $($field:ident),*) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use clone_in_place;

/// The cast of one kind of world: who has which mind, and who is in which faction. It never changes.
#[derive(Clone, Debug)]
pub struct Society {
    minds: Vec<Option<Arc<Mind>>>,
    senses: usize,
    /// Whether any mind has sensed facts, packages or a faction.
    is_social: bool,
    /// Whether anyone can choose an agent without a mind, which must then be sensed.
    looks_around: bool,
    /// The widest `within` of any chooser.
    reach: f32,
    pub(crate) mindless: Vec<u32>,
    pub(crate) cast: Cast,
    pub(crate) lexicon: Lexicon,
}

impl Society {
    /// A society with one agent for each entry. One without a mind, such as a player or an object, can be a target.
    pub fn new(minds: Vec<Option<Arc<Mind>>>) -> Result<Self> {
        ensure!(minds.len() <= MAX_AGENTS, "a society has at most {MAX_AGENTS} agents, not {}", minds.len());
        let mut distinct: Vec<&Arc<Mind>> = Vec::new();
        for mind in minds.iter().flatten() {
            if !distinct.iter().any(|known| Arc::ptr_eq(known, mind)) {
                distinct.push(mind);
            }
        }
        let senses = distinct.first().map_or(&[][..], |mind| mind.vocabulary.senses());
        let mut lexicon = Lexicon::default();
        for mind in &distinct {
            ensure!(mind.vocabulary.senses() == senses, "{} was read for a world with other senses", mind.name());
            lexicon.absorb(&mind.lexicon).within(mind.name())?;
        }
        let cast = Cast::new(&minds)?;
        distinct.iter().try_for_each(|mind| check_orders(mind, &distinct, &cast).within(mind.name()))?;
        Ok(Self {
            senses: senses.len(),
            is_social: distinct
                .iter()
                .any(|mind| mind.faction.is_some() || !mind.packages.is_empty() || !mind.knowledge.percepts.is_empty()),
            looks_around: distinct.iter().any(|mind| mind.needs.looks_around),
            reach: distinct.iter().fold(0.0, |reach, mind| mind.needs.reach.max(reach)),
            mindless: (0..).zip(&minds).filter(|(_, mind)| mind.is_none()).map(|(seat, _)| seat).collect(),
            cast,
            lexicon,
            minds,
        })
    }

    /// How many agents there are, with minds or without.
    pub fn agents(&self) -> usize {
        self.minds.len()
    }

    /// An agent's mind, if it has one.
    #[inline]
    pub(crate) fn mind(&self, agent: usize) -> Option<&Mind> {
        self.minds.get(agent)?.as_deref()
    }

    /// Whether [`think`](Self::think) would do anything at this time.
    #[inline]
    pub fn is_due(&self, state: &State, time: f32) -> bool {
        time >= state.next_think
    }

    /// Lets each agent think that has not yet done so in this multiple of its period.
    ///
    /// All of them sense, then all read their messages and bid for objects, and then all act, in the order of their
    /// seats. An error, from a user's leaf or a runaway rule, is returned once everyone has thought.
    pub fn think(&self, state: &mut State, time: f32, host: &mut dyn Host, trace: Option<&mut Trace>) -> Result<()> {
        ensure!(time.abs() <= LATEST_S, "a mind's time must be within {LATEST_S:e} s of 0, not {time}");
        if !self.is_due(state, time) {
            return Ok(());
        }
        let mut due = std::mem::take(&mut state.commons.scratch.due);
        let changed = self.sense(state, time, host, &mut due);
        state.commons.scratch.grid.fill(&state.commons.people, self.reach);
        let mut error = None;
        let mut round = Round { society: self, state, time, host, trace, error: &mut error };
        round.each(&changed, |thinker, doings| thinker.fall_or_rise(doings));
        due.retain(|&agent| !round.state.commons.people[agent as usize].fallen);
        if self.is_social {
            round.each(&due, |thinker, _| thinker.take_stock());
        }
        round.each(&due, |thinker, doings| thinker.act(doings));
        state.commons.scratch.due = due;
        error.map_or(Ok(()), Err)
    }

    /// Lists the agents that are due, and gives them their senses and messages. Returns those that fell or rose.
    fn sense(&self, state: &mut State, time: f32, host: &mut dyn Host, due: &mut Vec<u32>) -> Vec<u32> {
        let mut changed = Vec::new();
        due.clear();
        state.next_think = f32::MAX;
        let agents = self.minds.iter().zip(&mut state.memories).zip(&mut state.commons.people);
        for (agent, ((mind, memory), person)) in agents.enumerate() {
            let Some(mind) = mind else {
                if self.looks_around {
                    person.fallen = !observe(agent, person, host);
                }
                continue;
            };
            if time >= memory.next_think {
                memory.next_think = next_think(time, host.period(agent, mind.period()));
                due.push(agent as u32);
                if observe(agent, person, host) == person.fallen {
                    changed.push(agent as u32);
                }
                person.heard.clear();
                std::mem::swap(&mut person.heard, &mut person.inbox);
            }
            state.next_think = state.next_think.min(memory.next_think);
        }
        changed
    }

    /// The group that an agent belongs to. Fixed groups are numbered from 0 in the order of their first seats, and keep
    /// their fallen. Those that form round a task come after them.
    pub fn group_of(&self, state: &State, agent: usize) -> Option<usize> {
        state.commons.people.get(agent)?.group.map(|group| group as usize)
    }

    /// The living members of a group, with its leader first.
    pub fn members<'a>(&self, state: &'a State, group: usize) -> impl Iterator<Item = usize> + use<'a> {
        state.commons.groups.get(group).into_iter().flat_map(|group| &group.members).map(|&seat| seat as usize)
    }

    /// What one agent's faction thinks of another's, from -100 to 100.
    pub fn relation(&self, state: &State, agent: usize, other: usize) -> f32 {
        let party = |agent: usize| self.cast.party_of.get(agent).copied().unwrap_or(0);
        state.commons.relations.between(&self.cast, party(agent), party(other))
    }

    /// The facts that an agent knew in its last think, in words and in alphabetical order.
    pub fn facts(&self, state: &State, agent: usize) -> Vec<String> {
        let known = state.commons.people.get(agent).map_or(&[][..], |person| person.facts.known());
        let mut facts: Vec<_> = known.iter().map(|fact| self.lexicon.show(fact)).collect();
        facts.sort();
        facts
    }

    /// An entry of an agent's `[blackboard]` table or main tree.
    pub fn entry<'a>(&'a self, state: &'a State, agent: usize, name: &str) -> Option<Datum<'a>> {
        self.mind(agent)?.layout.get(&state.memories.get(agent)?.blackboard, name)
    }

    /// The names and values of all such entries.
    pub fn entries<'a>(&'a self, state: &'a State, agent: usize) -> impl Iterator<Item = (&'a str, Datum<'a>)> {
        let names = self.mind(agent).into_iter().flat_map(|mind| mind.layout.names.keys());
        names.filter_map(move |name| Some((name.as_str(), self.entry(state, agent, name)?)))
    }

    /// What an agent's main tree said in its last think.
    pub fn status(&self, state: &State, agent: usize) -> Option<Status> {
        state.memories.get(agent)?.doings.status
    }

    /// What an agent is doing just now, as lines with their depths: its packages, then its plan, then its tree.
    pub fn explain(&self, state: &State, agent: usize) -> Vec<(usize, String)> {
        let mut lines = Vec::new();
        if let (Some(mind), Some(memory)) = (self.mind(agent), state.memories.get(agent)) {
            let Doings { tree, goals, packages, .. } = &memory.doings;
            mind.packages.iter().zip(packages).for_each(|(package, state)| package.explain(state, &mut lines));
            mind.goals.iter().zip(goals).for_each(|(goals, state)| goals.explain(state, 0, &mut lines));
            mind.tree.iter().zip(tree).for_each(|(tree, state)| tree.explain(state, 0, &mut lines));
        }
        lines
    }

    /// Whether both agents have minds with their messages on.
    pub(crate) fn can_talk(&self, one: usize, other: usize) -> bool {
        [one, other].into_iter().all(|agent| self.mind(agent).is_some_and(|mind| mind.has_messages))
    }
}

/// One call of [`Society::think`].
struct Round<'a> {
    society: &'a Society,
    state: &'a mut State,
    time: f32,
    host: &'a mut dyn Host,
    trace: Option<&'a mut Trace>,
    error: &'a mut Option<Error>,
}

impl Round<'_> {
    #[inline]
    fn each(&mut self, agents: &[u32], work: impl Fn(&mut Thinker, &mut Doings)) {
        for agent in agents.iter().map(|&agent| agent as usize) {
            let Some(mind) = self.society.mind(agent) else { continue };
            let memory = &mut self.state.memories[agent];
            let running = mind.packages.iter().zip(&memory.doings.packages).filter(|(_, state)| state.is_running());
            let mut thinker = Thinker {
                society: self.society,
                mind,
                agent,
                time: self.time,
                commons: &mut self.state.commons,
                board: &mut memory.blackboard,
                host: &mut *self.host,
                trace: self.trace.as_deref_mut(),
                error: self.error,
                cue: None,
                running: running.fold(0, |running, (package, _)| running | package.bit),
            };
            work(&mut thinker, &mut memory.doings);
        }
    }
}

/// Takes an agent's senses and position from the host, and says whether it is alive.
#[inline]
fn observe(agent: usize, person: &mut Person, host: &mut dyn Host) -> bool {
    host.sense(agent, &mut person.senses);
    // Without a branch for each, this is a few vector instructions.
    if !person.senses.iter().fold(true, |fit, sense| fit & (sense.abs() <= crate::blackboard::LARGEST)) {
        person.senses.iter_mut().for_each(|sense| *sense = finite(*sense));
    }
    person.position = host.position(agent).map(finite);
    host.is_alive(agent)
}

/// Just before the next multiple of the period.
#[inline]
fn next_think(time: f32, period: f32) -> f32 {
    let periods = (time + 2.0 * SLACK_S) / period;
    // Rounds down without a call into the maths library.
    let whole = periods as i64 - i64::from(periods < 0.0);
    ((whole + 1) as f32 * period - SLACK_S).max(time.next_up())
}

/// Refuses an order that none of a mind's faction could take, unless it has nobody to give orders to.
fn check_orders(mind: &Mind, minds: &[&Arc<Mind>], cast: &Cast) -> Result<()> {
    let fellows = minds.iter().filter(|other| other.faction() == mind.faction());
    let known: Vec<_> = fellows.flat_map(|other| &other.packages).filter(|package| package.is_ordered).collect();
    let stray = mind.needs.orders.iter().find(|&&order| !known.iter().any(|package| package.symbol == order));
    match stray.filter(|_| mind.faction().is_some_and(|name| cast.has_company(name))) {
        Some(&order) => Err(unknown("ordered package", mind.lexicon.name(order), known.iter().map(|it| it.name()))),
        None => Ok(()),
    }
}
