//! What worlds share that keep only their cars' bodies in columns, and all else in plain structs.

use std::sync::{Arc, Mutex, PoisonError};

use hairpin_base::threads::Threads;
use hairpin_base::{Context, Error, Result, ensure, invalid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Batch, Snapshot, StoredPack, World};

/// What such worlds' episodes are drawn from.
pub trait Recipe {
    /// One world's plain state.
    type State: Serialize + DeserializeOwned;

    /// What tells it from any other.
    fn fingerprint(&self) -> u64;

    /// The settings from which it can be made again.
    fn recipe(&self) -> &str;

    /// Refuses a stored state that does not fit it, and completes one that does.
    fn admit(&self, state: Self::State) -> Result<Self::State>;
}

/// What a snapshot holds of such worlds, beside their columns.
#[derive(Serialize, Deserialize)]
pub struct PlainNotes {
    step_ticks: u32,
    /// New episodes take the last.
    scenarios: Vec<Known>,
    /// Each one's scenario, and its state as JSON. As text, its numbers keep their very bits.
    states: Vec<(usize, String)>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    fingerprint: u64,
    recipe: String,
}

/// A snapshot of such worlds, read and checked.
pub struct Opened<S: Recipe> {
    /// For [`Batch::restore`].
    pub snapshot: Snapshot<PlainNotes>,
    /// New episodes take the last.
    pub scenarios: Vec<Arc<S>>,
    /// Each world's scenario and state.
    pub worlds: Vec<(Arc<S>, S::State)>,
}

impl<W: World<Pack: StoredPack>> Batch<W> {
    /// A snapshot, given the scenarios that are `staged`, and each world's own with its state.
    pub fn snapshot_plain<'a, S: Recipe + 'a>(
        &self,
        staged: &[&Arc<S>],
        worlds: impl Iterator<Item = (&'a Arc<S>, &'a S::State)>,
    ) -> Result<Vec<u8>> {
        let save = |(scenario, state): (&Arc<S>, &S::State)| {
            let index = staged.iter().position(|known| Arc::ptr_eq(known, scenario)).unwrap_or(0);
            Ok((index, serde_json::to_string(state).map_err(Error::failed)?))
        };
        let known =
            |scenario: &&Arc<S>| Known { fingerprint: scenario.fingerprint(), recipe: scenario.recipe().into() };
        self.snapshot(PlainNotes {
            step_ticks: self.world.interface().step_ticks,
            scenarios: staged.iter().map(known).collect(),
            states: worlds.map(save).collect::<Result<_>>()?,
        })
    }

    /// Reads such a snapshot. A scenario that is not among the `staged` is made from its recipe by `cook`.
    pub fn open_plain<S: Recipe>(
        &self,
        bytes: &[u8],
        staged: &[&Arc<S>],
        cook: impl Fn(&str) -> Result<S>,
    ) -> Result<Opened<S>> {
        let snapshot = self.read_snapshot::<PlainNotes>(bytes)?;
        let notes = &snapshot.notes;
        ensure!(notes.step_ticks == self.world.interface().step_ticks, "the snapshot was taken with another `step_s`");
        let find = |known: &Known| {
            let scenario = match staged.iter().find(|scenario| scenario.fingerprint() == known.fingerprint) {
                Some(scenario) => Arc::clone(scenario),
                None => Arc::new(cook(&known.recipe).within("the snapshot's settings")?),
            };
            ensure!(scenario.fingerprint() == known.fingerprint, "a map, car or driver has changed since the snapshot");
            Ok(scenario)
        };
        let scenarios = notes.scenarios.iter().map(find).collect::<Result<Vec<_>>>()?;
        let open = |(index, text): &(usize, String)| {
            let scenario = scenarios.get(*index).ok_or_else(|| invalid!("a world has no scenario"))?;
            let state = serde_json::from_str(text).map_err(|error| invalid!("{error}"))?;
            Ok((Arc::clone(scenario), scenario.admit(state)?))
        };
        let worlds = notes.states.iter().map(open).collect::<Result<Vec<_>>>().within("the snapshot is damaged")?;
        ensure!(worlds.len() == self.count(), "the snapshot is damaged: it has {} worlds", worlds.len());
        Ok(Opened { snapshot, scenarios, worlds })
    }
}

/// Lets each pack's minds `think`, given its index. Users' leaves are called on this thread, pack by pack.
pub fn think_in<P: Send>(
    packs: &mut [P],
    threads: &Threads,
    has_leaves: bool,
    think: impl Fn(usize, &mut P) -> Result<()> + Sync,
) -> Result<()> {
    if has_leaves {
        return packs.iter_mut().enumerate().try_for_each(|(index, pack)| think(index, pack));
    }
    let failure = Mutex::new(Ok(()));
    threads.for_each(packs.iter_mut().enumerate(), |(index, pack)| {
        if let Err(error) = think(index, pack) {
            *failure.lock().unwrap_or_else(PoisonError::into_inner) = Err(error);
        }
    });
    failure.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Declares a struct with a number for each term of a reward.
#[macro_export]
macro_rules! reward_terms {
    ($(#[$about:meta])* $terms:ident { $($(#[$doc:meta])* $name:ident,)* }) => {
        $(#[$about])*
        ///
        /// Penalties are negative, so weights are positive.
        #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $terms {
            $($(#[$doc])* pub $name: f32,)*
        }

        impl $terms {
            /// The terms' names, in the order of [`values`](Self::values).
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// Each term's number.
            pub fn values(&self) -> impl Iterator<Item = f32> + use<> {
                [$(self.$name),*].into_iter()
            }

            /// Refuses weights that are out of range.
            pub(crate) fn check(&self) -> hairpin_base::Result<()> {
                Self::NAMES.iter().zip(self.values()).try_for_each(|(name, weight)| {
                    hairpin_base::settings::check_range(&format!("reward.{name}"), weight, -1e6..=1e6)
                })
            }
        }
    };
}
