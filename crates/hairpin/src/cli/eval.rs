//! `hairpin eval`.

use std::path::PathBuf;

use clap::Args;
use hairpin_base::{Result, ensure};
use hairpin_judge::{check_destination, check_writable};
use serde_json::json;

use super::{Common, Output};
use crate::evaluate::Evaluation;

#[derive(Args)]
pub struct Eval {
    /// line, waypoints, time-trial-gt3, racer-gt3, a policy's .safetensors file or a .drivatar file, with any options: line:skill=0.8,aggression=0.3,car=kart
    driver: String,
    /// none, a driver, or a director's name for line drivers under it; repeat it for a mixed field [default: none]
    #[arg(long)]
    opponents: Vec<String>,
    /// none, catch-up, roles, pure, arcade or a TOML file, with any keys changed: pure:scale=0.3
    #[arg(long)]
    director: Option<String>,
    /// Cars in each race, the driver's included [default: 8 with opponents, or what the director is written for]
    #[arg(long)]
    num_cars: Option<usize>,
    /// Slow civilian cars on the course [default: 0]
    #[arg(long)]
    traffic: Option<usize>,
    /// Races in all, shared between the tracks; with 1, its classification is shown [default: 16]
    #[arg(long)]
    races: Option<usize>,
    /// Laps in each race [default: 3]
    #[arg(long)]
    laps: Option<u32>,
    /// How the field sets off: grid, rolling, random, standing, straight or corner [default: grid with opponents, or else at rest anywhere]
    #[arg(long)]
    start: Option<String>,
    /// Where the driver starts: last, first or random [default: last]
    #[arg(long)]
    grid: Option<String>,
    /// Do not run the races again with the director's band off
    #[arg(long)]
    skip_band_off: bool,
    /// Write a .json file with everything, a .csv file of the races, or a folder with the JSON and every table
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Draw each group's gap to the driver over the race
    #[arg(long, value_name = "OUT.png")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

impl Eval {
    pub fn run(self) -> Result<Output> {
        let Self { opponents, director, num_cars, traffic, races, laps, start, grid, out, plot, .. } = self;
        let flags = json!({
            "opponents": opponents, "director": director, "num_cars": num_cars, "traffic": traffic, "races": races,
            "laps": laps, "start": start, "grid": grid, "band_off": self.skip_band_off.then_some(false),
        });
        out.iter().try_for_each(|path| check_destination(path, false))?;
        plot.iter().try_for_each(|path| check_writable(path))?;
        let (evaluation, env) = Evaluation::new(&self.driver, &self.common.options(flags)?, true)?;
        ensure!(plot.is_none() || env.settings.cars() > 1, "--plot draws the gaps to opponents, and there are none");
        let report = evaluation.run(env)?;
        out.iter().try_for_each(|path| report.save(path))?;
        plot.iter().try_for_each(|path| report.plot(path))?;
        Ok(Output::new(&report, json!(report)))
    }
}
