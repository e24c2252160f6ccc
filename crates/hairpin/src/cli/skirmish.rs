//! `hairpin skirmish`.

use std::path::PathBuf;

use clap::Args;
use hairpin_base::Result;
use serde_json::json;

use super::eval::publish;
use super::{Output, given};

#[derive(Args)]
pub struct Skirmish {
    /// The side whose wins are counted: mind:red, mind:blue or a .toml or .xml file, with any options: mind:red:accuracy=0.4
    first: String,
    /// The other side, of another faction: mind:blue:messages=0
    second: String,
    /// generated:SEED, generated:FIRST-LAST or a heightmap, with any settings: fuji.png:spacing=30; repeat it for several [default: generated:1]
    #[arg(long)]
    terrain: Vec<String>,
    /// Hunters on each side [default: 6]
    #[arg(long)]
    size: Option<usize>,
    /// Matches in all, shared between the terrains. The sides swap seats in every other one [default: 100]
    #[arg(long)]
    matches: Option<usize>,
    /// Fixes everything random [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Threads to use [default: one for each core]
    #[arg(long)]
    threads: Option<usize>,
    /// Write a .json file with everything, or a .csv file of the matches
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Write one page with the results and a replay
    #[arg(long, value_name = "OUT.html", value_parser = super::page)]
    report: Option<PathBuf>,
    /// Write the first match, for `hairpin watch`; or to an .html file, as a page
    #[arg(long, value_name = "OUT.replay", value_parser = super::replay)]
    replay: Option<PathBuf>,
    /// Change any other setting, as in --set max_episode_s=120
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Skirmish {
    pub fn run(self) -> Result<Output> {
        let Self { first, second, terrain, size, matches, seed, threads, out, report, replay, set } = self;
        let flags = json!({ "terrain": terrain, "size": size, "matches": matches, "seed": seed, "threads": threads });
        publish([out, report, replay], || Ok(crate::skirmish(&first, &second, &given(&flags, &set)?)?.sheet()))
    }
}
