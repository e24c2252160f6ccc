//! A garage's server: its rules, and what its requests share.

mod admission;
mod rate;
mod refusal;
mod routes;

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use hairpin_base::files::MB;
use hairpin_base::{Result, ensure};
use hairpin_web::Site;
use rate::Rate;
pub use refusal::{Answer, Refusal};
use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::{Mutex, Semaphore};
use tokio::task::spawn_blocking;

use crate::store::{players, schema};
use crate::{Joined, Name};

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);
/// How many uploads are checked at once, which takes a core each.
const INSPECTORS: usize = 2;

/// A garage's limits, and whom it takes into a stranger's field.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub max_players: u32,
    /// For all the versions of one player.
    pub max_bytes: u64,
    /// From one address. Like the other rates, it is also how many may come at once.
    pub joins_per_hour: u32,
    /// By one player.
    pub pushes_per_minute: u32,
    /// By one player, of any kind.
    pub requests_per_minute: u32,
    /// How long a request's body may take to arrive.
    pub patience: Duration,
    /// The fewest laps that a stranger's Drivatar needs.
    pub min_laps: u32,
    /// How lately a stranger must have used the garage.
    pub active_days: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            max_players: 1000,
            max_bytes: 50 * MB,
            joins_per_hour: 120,
            pushes_per_minute: 60,
            requests_per_minute: 1200,
            patience: MINUTE,
            min_laps: 5,
            active_days: 30,
        }
    }
}

pub struct Garage {
    /// SQLite has one writer at a time in any case, and this lock serves requests in their order.
    store: Arc<Mutex<Connection>>,
    rules: Rules,
    joins: Rate<IpAddr>,
    pushes: Rate<i64>,
    requests: Rate<i64>,
    inspectors: Arc<Semaphore>,
}

impl Garage {
    /// Opens the garage in a file, or makes one there.
    pub fn open(path: &Path, rules: Rules) -> Result<Self> {
        Ok(Self {
            store: Arc::new(Mutex::new(schema::open(path, schema::MIGRATIONS)?)),
            rules,
            joins: Rate::new("new accounts from this address", rules.joins_per_hour, HOUR),
            pushes: Rate::new("pushes", rules.pushes_per_minute, MINUTE),
            requests: Rate::new("requests", rules.requests_per_minute, MINUTE),
            inspectors: Arc::new(Semaphore::new(INSPECTORS)),
        })
    }

    /// Answers until `stopping` is set.
    pub fn serve(self, site: Site, stopping: &AtomicBool) -> Result<()> {
        site.serve(routes::all(Arc::new(self)), stopping)
    }

    /// Gives a player a new token, on the word of whoever has the garage's file. The garage may be running.
    pub fn recover(path: &Path, name: &Name) -> Result<Joined> {
        ensure!(path.exists(), "there is no garage in {}; run this where it is hosted", path.display());
        let store = schema::open(path, schema::MIGRATIONS)?;
        players::find(&store, name)
            .and_then(|player| players::replace_token(&store, player))
            .map_err(Refusal::into_error)
    }

    /// Does some work in one transaction. If this succeeds the work is on the disk, and if not, none of it is.
    async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection, &Rules) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let (mut store, rules) = (Arc::clone(&self.store).lock_owned().await, self.rules);
        let transaction = move || {
            let transaction = store.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = work(&transaction, &rules)?;
            transaction.commit()?;
            Ok(result)
        };
        spawn_blocking(transaction).await?
    }
}
