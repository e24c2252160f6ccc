//! Minds as users hold them, with leaves of their own.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use hairpin_base::random::digest;
use hairpin_base::settings::from_toml;
use hairpin_base::{Context, Result, ensure, invalid};
use hairpin_mind::{Call, Source, Status, Vocabulary};
use serde_json::{Map, Value, json};

use crate::names;
use crate::worlds::Realm;

/// Leaves of your own, for a mind's file to name. One shadows a verb of the same name.
#[derive(Clone)]
pub struct Leaves {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) realm: Realm,
}

/// A mind's files, read and checked. docs/minds.md describes them.
///
/// ```
/// use hairpin::{Leaves, Mind, Options, Status};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("shy.xml").display().to_string();
/// # let tree = "<ReactiveFallback><ReactiveSequence><IsNervous/><LetBy/></ReactiveSequence><Race/></ReactiveFallback>";
/// # std::fs::write(&path, format!("<root><BehaviorTree ID='Shy'>{tree}</BehaviorTree></root>")).unwrap();
/// let leaves = Leaves::new().with("IsNervous", |call| Ok(Status::from(call.time > 30.0)));
/// let mut options = Options::new();
/// let shy = options.name_mind(&Mind::load(&path, &leaves)?);
/// let envs = hairpin::VecEnv::race(4, &options.set("opponents", shy))?;
/// # Ok::<(), hairpin::Error>(())
/// ```
#[derive(Clone)]
pub struct Mind {
    pub(crate) core: Arc<hairpin_mind::Mind>,
    /// The options of the driver under it, and under `driver` that one's name.
    pub(crate) options: Map<String, Value>,
    /// The changes to the file's settings.
    settings: Map<String, Value>,
    pub(crate) leaves: Leaves,
}

impl Leaves {
    /// None yet, for a mind that races on circuits.
    pub fn new() -> Self {
        Self::of(Realm::Circuit)
    }

    /// None yet, for a mind that drives in a city, where there are other senses and verbs.
    pub fn for_city() -> Self {
        Self::of(Realm::City)
    }

    /// None yet, for a hunter's mind off road.
    pub fn for_offroad() -> Self {
        Self::of(Realm::Offroad)
    }

    pub(crate) fn of(realm: Realm) -> Self {
        let vocabulary = match realm {
            Realm::Circuit => hairpin_race::vocabulary(),
            Realm::City => hairpin_city::vocabulary(),
            Realm::Offroad => hairpin_offroad::vocabulary(),
        };
        Self { vocabulary, realm }
    }

    /// These leaves in another world.
    fn moved_to(&self, realm: Realm) -> Self {
        let mut moved = Self::of(realm);
        self.vocabulary.leaves().iter().for_each(|(name, leaf)| moved.vocabulary.leaf(name, Arc::clone(leaf)));
        moved
    }

    /// Adds one. It serves every car that has the mind, so what it must remember belongs in its [`Call`].
    #[must_use]
    pub fn with(mut self, name: &str, leaf: impl Fn(&mut Call) -> Result<Status> + Send + Sync + 'static) -> Self {
        self.vocabulary.leaf(name, Arc::new(leaf));
        self
    }

    /// The senses' names, in the order of [`Call::senses`].
    pub fn senses(&self) -> &[String] {
        self.vocabulary.senses()
    }
}

impl Default for Leaves {
    fn default() -> Self {
        Self::new()
    }
}

impl Mind {
    /// Reads a TOML or XML file, or a built-in mind, with any options as in `mind:strategist:skill=0.8,reserve=0.5`.
    pub fn load(name: &str, leaves: &Leaves) -> Result<Self> {
        let mind = Self::read(name, leaves, &names::mind_file)?;
        match mind.leaves.realm {
            Realm::Circuit => names::driver_under(mind.clone(), name).map(|_| mind),
            Realm::City => names::seat_under(&mind, &names::car("road")?).within(name).map(|_| mind),
            Realm::Offroad => names::hunter_under(&mind).within(name).map(|_| mind),
        }
    }

    /// As [`load`](Self::load), from the [`sources`](Self::sources) of one that was loaded elsewhere.
    #[doc(hidden)]
    pub fn from_sources(name: &str, leaves: &Leaves, sources: &BTreeMap<String, String>) -> Result<Self> {
        if sources.is_empty() {
            return Self::load(name, leaves);
        }
        Self::read(name, leaves, &|path| sources.get(path).cloned().map_or_else(|| names::mind_file(path), Ok))
    }

    /// Reads its files, and leaves the driver under it unchecked.
    pub(crate) fn read(name: &str, leaves: &Leaves, files: &dyn Fn(&str) -> Result<String>) -> Result<Self> {
        let (path, options) = names::split(name)?;
        let leaves = leaves.moved_to(names::realm_of_mind(path).unwrap_or(leaves.realm));
        let core = hairpin_mind::Mind::read(path, files, &leaves.vocabulary)?;
        let mut own = core.host_settings().as_object().cloned().unwrap_or_default();
        // The files that it names are beside it, as its includes are.
        for value in own.values_mut() {
            let beside = value.as_str().map(|file| Path::new(path).with_file_name("").join(file));
            if let Some(file) = beside.filter(|file| file.is_file()).as_deref().and_then(Path::to_str) {
                *value = file.into();
            }
        }
        let plain = Self { core: Arc::new(core), options: own, settings: Map::new(), leaves };
        plain.with(options)
    }

    /// Changes the file's settings, and the options of its driver.
    pub(crate) fn with(&self, changes: Map<String, Value>) -> Result<Self> {
        let is_drivers = match self.leaves.realm {
            Realm::Circuit => names::is_driver_option,
            Realm::City => names::is_city_driver_option,
            Realm::Offroad => names::is_hunter_option,
        };
        let (options, settings): (Map<_, _>, Map<_, _>) = changes.into_iter().partition(|(key, _)| is_drivers(key));
        let mut mind = self.clone();
        if !settings.is_empty() {
            let hint = |error| invalid!("{error} (a driver's options, such as `skill`, may be given too)");
            mind.core = Arc::new(self.core.with_settings(&settings).map_err(hint)?);
        }
        mind.options.extend(options);
        mind.settings.extend(settings);
        Ok(mind)
    }

    /// The path and the text of each of its files, its own first.
    #[doc(hidden)]
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.core.sources().iter().map(|Source { path, text }| (path.as_str(), text.as_str()))
    }

    /// The names of what it senses.
    #[doc(hidden)]
    pub fn senses(&self) -> &[String] {
        self.leaves.senses()
    }

    /// Refuses a mind that is for another world.
    pub(crate) fn check_realm(&self, realm: Realm) -> Result<()> {
        let (title, own) = (self.title(), ["races", "a city", "hunters"][self.leaves.realm as usize]);
        ensure!(self.leaves.realm == realm, "`{title}` is a mind for {own}, and cannot drive {}", realm.place());
        Ok(())
    }

    /// What it is, wherever its files are. Snapshots hold this, so it must outlast a change to a built-in mind's
    /// comments or layout.
    pub(crate) fn identity(&self) -> u64 {
        let content = |text: &str| from_toml(text, u32::MAX).unwrap_or_else(|_| Value::from(text));
        let contents: Vec<_> = self.sources().map(|(_, text)| content(text)).collect();
        let settings: BTreeMap<_, _> = self.settings.iter().collect();
        digest(
            json!([contents, settings, self.leaves.vocabulary.leaves().keys().collect::<Vec<_>>()])
                .to_string()
                .as_bytes(),
        )
    }

    /// Its file's name, without the folders and the ending.
    pub(crate) fn title(&self) -> &str {
        let path = self.sources().next().map_or("", |(path, _)| path).trim_start_matches(names::BUILT_IN_MIND);
        Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
    }
}

impl fmt::Debug for Mind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Mind({}, thinks every {} s)", self.title(), self.core.period())
    }
}
