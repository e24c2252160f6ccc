//! `hairpin serve`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use hairpin_base::Result;
use hairpin_base::files::MB;
use hairpin_garage::{Address, Garage, Rules};
use serde_json::json;

use super::listen::Listen;
use super::{Output, note, stop_on_signal};

pub const DATABASE: &str = "garage.sqlite";
/// There is no second choice, since players remember a garage by its address.
const PORT: u16 = 7340;

#[derive(Args)]
pub struct Serve {
    /// The garage's file, which is made if there is none
    #[arg(long, value_name = "FILE", default_value = DATABASE)]
    database: PathBuf,
    #[command(flatten)]
    listen: Listen,
    /// The most accounts; with 0, nobody else can join
    #[arg(long, value_name = "N", default_value_t = Rules::default().max_players)]
    max_players: u32,
    /// Megabytes for all the versions of one player
    #[arg(long, value_name = "MB", default_value_t = Rules::default().max_bytes / MB, value_parser = value_parser!(u64).range(1..=2000))]
    storage: u64,
    /// How often one player may push
    #[arg(long, value_name = "N", default_value_t = Rules::default().pushes_per_minute, value_parser = value_parser!(u32).range(1..))]
    pushes_per_minute: u32,
    /// How often one address may make an account
    #[arg(long, value_name = "N", default_value_t = Rules::default().joins_per_hour, value_parser = value_parser!(u32).range(1..))]
    joins_per_hour: u32,
    /// The fewest laps that a Drivatar needs to be in a stranger's field
    #[arg(long, value_name = "N", default_value_t = Rules::default().min_laps)]
    min_laps: u32,
    /// How lately its player must have used the garage
    #[arg(long, value_name = "DAYS", default_value_t = Rules::default().active_days, value_parser = value_parser!(u32).range(1..))]
    active_days: u32,
}

impl Serve {
    pub fn run(self) -> Result<Output> {
        let Self { database, listen, max_players, storage, pushes_per_minute, joins_per_hour, min_laps, active_days } =
            self;
        let (max_bytes, usual) = (storage * MB, Rules::default());
        let rules = Rules { max_players, max_bytes, pushes_per_minute, joins_per_hour, min_laps, active_days, ..usual };
        let (stopping, site) = (stop_on_signal(), listen.bind(&[PORT])?);
        let (garage, url) = (Garage::open(&database, rules)?, site.url().parse::<Address>()?);
        let database = database.to_string_lossy();
        note(format_args!("the garage in {database} is open at {url}"));
        note(format_args!("join it with `hairpin garage join {url} NAME`; Ctrl-C stops"));
        note(if site.is_loopback() {
            "only this computer can reach it; --host 0.0.0.0 lets others"
        } else {
            "other computers reach it by this one's address on their network, with the same port"
        });
        garage.serve(site, stopping)?;
        Ok(Output::new(format!("closed the garage in {database}"), json!({ "database": database, "url": url })))
    }
}
