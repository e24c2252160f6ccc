//! A whole mind, read from its files.

mod builder;
mod file;

use std::path::Path;

use hairpin_base::settings::{check_range, from_value, unknown};
use hairpin_base::{Context, Result, ensure, invalid};
use serde_json::{Map, Value};

pub(crate) use self::builder::{Builder, Needs};
use self::file::Description;
use crate::factions::{Faction, FactionSpec};
use crate::facts::{Knowledge, Lexicon};
use crate::goals::Goals;
use crate::packages::{self, Package};
use crate::society::{Catalogue, Query};
use crate::sources::{from_disk, gather};
use crate::tree::Task;
use crate::{Compiler, Layout, Names, Source, Vocabulary};

/// Settings that every mind with a faction or packages has. Each is on unless it is 0.
const SWITCHES: [&str; 2] = ["messages", "orders"];

/// Trees, goals, facts, packages and a faction, checked and compiled. It never changes, so any number of agents and
/// threads can share one; what they remember is in a [`State`](crate::State).
#[derive(Clone, Debug)]
pub struct Mind {
    sources: Vec<Source>,
    overrides: Map<String, Value>,
    host: Value,
    period_s: f32,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) layout: Layout,
    pub(crate) lexicon: Lexicon,
    pub(crate) queries: Vec<Query>,
    pub(crate) needs: Needs,
    pub(crate) tree: Option<Task>,
    pub(crate) goals: Option<Goals>,
    pub(crate) knowledge: Knowledge,
    pub(crate) faction: Option<Faction>,
    /// By falling priority, then by file, and then by name.
    pub(crate) packages: Vec<Package>,
    pub(crate) has_messages: bool,
    pub(crate) has_orders: bool,
}

impl Mind {
    /// Reads a TOML or XML file, and all that it includes.
    pub fn load(path: impl AsRef<Path>, vocabulary: &Vocabulary) -> Result<Self> {
        let path = path.as_ref();
        let name = path.to_str().ok_or_else(|| invalid!("the path {} is not valid Unicode", path.display()))?;
        Self::read(name, &from_disk, vocabulary)
    }

    /// Reads the file `name`, and all that it includes, through `files`, which gives the text at a path.
    pub fn read(name: &str, files: &dyn Fn(&str) -> Result<String>, vocabulary: &Vocabulary) -> Result<Self> {
        Self::read_with(name, files, vocabulary, Map::new())
    }

    /// The same mind, with other numbers for some entries of its `[settings]` table.
    pub fn with_settings(&self, settings: &Map<String, Value>) -> Result<Self> {
        let files = |path: &str| {
            let source = self.sources.iter().find(|source| source.path == path);
            source.map(|source| source.text.clone()).ok_or_else(|| invalid!("{path} is not one of this mind's files"))
        };
        let mut overrides = self.overrides.clone();
        overrides.extend(settings.clone());
        Self::read_with(self.name(), &files, &self.vocabulary, overrides)
    }

    /// The path of its first file.
    pub fn name(&self) -> &str {
        &self.sources[0].path
    }

    /// Every file that it was read from, with its own first.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Seconds between thinks.
    pub fn period(&self) -> f32 {
        self.period_s
    }

    /// The `[host]` table, for the world to read and check. It is empty if no file has one.
    pub fn host_settings(&self) -> &Value {
        &self.host
    }

    /// Whether it uses any user's leaf.
    pub fn has_leaves(&self) -> bool {
        self.layout.has_leaves()
    }

    /// Whether it sends, shares and hears anything. Its setting `messages` turns that off.
    pub fn has_messages(&self) -> bool {
        self.has_messages
    }

    /// The name of its faction, if it has one.
    pub fn faction(&self) -> Option<&str> {
        self.faction.as_ref().map(|faction| faction.charter.name.as_str())
    }

    fn read_with(
        name: &str,
        files: &dyn Fn(&str) -> Result<String>,
        vocabulary: &Vocabulary,
        overrides: Map<String, Value>,
    ) -> Result<Self> {
        let mut description = Description::default();
        let sources = gather(name, files, &mut |source| description.add(source))?;
        let is_social = description.faction.is_some() || !description.packages.is_empty();
        let settings = &mut description.names.settings;
        for switch in SWITCHES.into_iter().filter(|_| is_social) {
            settings.entry(switch.into()).or_insert(1.0);
        }
        for (key, value) in &overrides {
            if !settings.contains_key(key) {
                return Err(unknown("setting", key, settings.keys().map(String::as_str))).within(name);
            }
            settings.insert(key.clone(), file::setting(key, value).within(name)?);
        }
        // Errors in trees, goals and packages name their own files, which may be this one.
        let named = |error: hairpin_base::Error| {
            if error.to_string().starts_with(name) { Err(error) } else { Err(error).within(name) }
        };
        Self::compile(description, vocabulary, sources, overrides).or_else(named)
    }

    fn compile(
        description: Description,
        vocabulary: &Vocabulary,
        sources: Vec<Source>,
        overrides: Map<String, Value>,
    ) -> Result<Self> {
        let Description { period_s, main, host, mut names, forest, goals, facts, faction, packages, activities } =
            description;
        let period_s = period_s.unwrap_or(0.5);
        check_range("period_s", period_s, 0.05..=10.0)?;
        let faction: Option<FactionSpec> = faction.map(from_value).transpose().within("[faction]")?;
        faction.iter().for_each(|faction| name_ranks(&faction.ranks, vocabulary, &mut names));
        let mut asserted = Vec::new();
        packages.iter().chain(&activities).for_each(|listed| listed.spec.list_facts(&mut asserted));
        let (rules, lexicon) = facts.declare(&asserted)?;
        let mut catalogue = Catalogue::new(vocabulary, lexicon.clone(), faction.as_ref(), &packages);
        let has_facts = lexicon.predicates().next().is_some();
        let compiler = Compiler::new(vocabulary, &names, &forest, &mut catalogue)?;
        let mut builder = Builder { compiler, lexicon, needs: Needs::default(), activity_bytes: 0 };

        // The main tree comes first, so that all else can name its blackboard entries.
        let is_main_settled = main.is_some();
        let main = main.filter(|name| !name.is_empty());
        builder.compiler.lacks_target = true;
        let tree = main.map(|name| Task::main(&name, &mut builder.compiler)).transpose()?;
        let goals = Goals::compile(&goals, &mut builder.compiler)?;
        builder.compiler.lacks_target = false;
        let knowledge = Knowledge::compile(&facts, rules, &mut builder)?;
        let faction =
            faction.as_ref().map(|spec| Faction::compile(spec, &mut builder)).transpose().within("[faction]")?;
        let packages = packages::compile(&packages, &activities, faction.as_ref(), &mut builder)?;

        let Builder { compiler, mut lexicon, needs, .. } = builder;
        let idle_tree = forest.names().find(|name| !is_main_settled && !compiler.used_trees.contains(name));
        let layout = compiler.finish()?;
        if let Some(name) = idle_tree {
            let remedy = "name one with `main` (in XML, `main_tree_to_execute`), or say `main = \"\"`";
            return Err(invalid!("there is no main tree, so `{name}` would never run: {remedy}"));
        }
        // A faction or facts can matter to other minds.
        let has_purpose = tree.is_some() || goals.is_some() || !packages.is_empty() || faction.is_some() || has_facts;
        ensure!(has_purpose, "there is nothing to run: a mind needs a main tree, a goal or a package");
        lexicon.absorb(&catalogue.lexicon)?;
        let [has_messages, has_orders] = SWITCHES.map(|switch| names.settings.get(switch) != Some(&0.0));
        Ok(Self {
            sources,
            overrides,
            host: host.unwrap_or_else(|| Map::new().into()),
            period_s,
            vocabulary: vocabulary.clone(),
            layout,
            lexicon,
            queries: catalogue.queries,
            needs,
            tree,
            goals,
            knowledge,
            faction,
            packages,
            has_messages,
            has_orders: has_orders && has_messages,
        })
    }
}

/// Makes each rank's name a constant, unless something else is so called.
fn name_ranks(ranks: &[String], vocabulary: &Vocabulary, names: &mut Names) {
    for (rank, name) in ranks.iter().enumerate() {
        if !(vocabulary.senses().contains(name)
            || names.values.contains_key(name)
            || names.blackboard.contains_key(name))
        {
            names.settings.entry(name.clone()).or_insert(rank as f32);
        }
    }
}
