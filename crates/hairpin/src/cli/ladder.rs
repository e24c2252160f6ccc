//! `hairpin ladder`.

use std::path::PathBuf;

use clap::Args;
use hairpin_base::Result;
use hairpin_judge::check_destination;
use serde_json::json;

use super::{Common, Output};

#[derive(Args)]
pub struct Ladder {
    /// From 2 to 32 drivers, as for eval
    #[arg(value_name = "DRIVER", required = true)]
    drivers: Vec<String>,
    /// Races for each pair of drivers, half from each grid order [default: 16]
    #[arg(long)]
    races: Option<usize>,
    /// Laps in each race [default: 3]
    #[arg(long)]
    laps: Option<u32>,
    /// How they set off: grid, rolling or random [default: grid]
    #[arg(long)]
    start: Option<String>,
    /// Slow civilian cars on the course [default: 0]
    #[arg(long)]
    traffic: Option<usize>,
    /// Write a .json file with everything, a .csv file of the ratings, or a folder with the JSON and every table
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

impl Ladder {
    pub fn run(self) -> Result<Output> {
        let Self { drivers, races, laps, start, traffic, out, common } = self;
        let flags = json!({ "races": races, "laps": laps, "start": start, "traffic": traffic });
        out.iter().try_for_each(|path| check_destination(path, true))?;
        let ladder = crate::ladder(&drivers, &common.options(flags)?)?;
        out.iter().try_for_each(|path| ladder.save(path))?;
        Ok(Output::new(&ladder, json!(ladder)))
    }
}
