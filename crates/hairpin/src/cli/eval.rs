//! `hairpin eval`.

use clap::Args;
use hairpin_base::Result;
use serde_json::json;

use super::{Common, Output};

#[derive(Args)]
pub struct Eval {
    /// line, line:skill=0.8, or a policy's .safetensors file
    driver: String,
    /// none, a driver, or catch-up for line drivers under that director; repeat it for a mixed field [default: none]
    #[arg(long)]
    opponents: Vec<String>,
    /// none, catch-up or a TOML file
    #[arg(long)]
    director: Option<String>,
    /// Cars in each race, the driver's included [default: 8 with opponents]
    #[arg(long)]
    num_cars: Option<usize>,
    /// Races in all, shared between the tracks [default: 16]
    #[arg(long)]
    races: Option<usize>,
    /// Laps in each race [default: 3]
    #[arg(long)]
    laps: Option<u32>,
    /// Where the driver starts: last, first or random [default: last]
    #[arg(long)]
    grid: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Eval {
    pub fn run(self) -> Result<Output> {
        let Self { driver, opponents, director, num_cars, races, laps, grid, common } = self;
        let flags = json!({
            "opponents": opponents, "director": director, "num_cars": num_cars, "races": races, "laps": laps, "grid": grid,
        });
        let report = crate::evaluate(&driver, &common.options(flags)?)?;
        Ok(Output::new(&report, json!(report)))
    }
}
