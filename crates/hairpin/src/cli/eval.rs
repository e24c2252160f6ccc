//! `hairpin eval`.

use std::path::PathBuf;

use clap::Args;
use hairpin_base::{Result, ensure, files, settings};
use hairpin_judge::{check_destination, check_writable, contrast};
use serde_json::json;

use super::field::{Field, Outing};
use super::{Common, Output};
use crate::evaluate::Evaluation;
use crate::worlds::Sheet;
use crate::{Options, Report, evaluate_city, evaluate_courier};

#[derive(Args)]
pub struct Eval {
    /// line, waypoints, time-trial-gt3, racer-gt3, a policy's .safetensors file, a .drivatar file, or a mind such as mind:racer or a .toml or .xml file, with any options: line:skill=0.8,aggression=0.3,car=kart. In a city: lawful, active, city-road, mind:police, or such a file. Off road: cheapest, cheapest:speed=18, courier-rally, or a policy's file
    driver: String,
    /// none, a driver, or a director's name for line drivers under it; repeat it for a mixed field. Off road: the hunters' minds [default: none; off road, a mixed band]
    #[arg(long)]
    opponents: Vec<String>,
    /// Races in all, shared between the tracks; with 1, its classification is shown [default: 16, or 100 in a city or off road]
    #[arg(long, visible_alias = "episodes")]
    races: Option<usize>,
    #[command(flatten)]
    field: Field,
    #[command(flatten)]
    outing: Outing,
    /// Run the same races with this driver too, and show the paired differences
    #[arg(long, value_name = "DRIVER", conflicts_with_all = ["city", "terrain"])]
    versus: Option<String>,
    /// Do not run the races again with the director's band off
    #[arg(long)]
    skip_band_off: bool,
    /// Write a .json file with everything, a .csv file of the races, or a folder with the JSON and every table
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Write one page with the results, their charts and a replay
    #[arg(long, value_name = "OUT.html", value_parser = super::page)]
    report: Option<PathBuf>,
    /// Write the first race or episode, for `hairpin watch`; or to an .html file, as a page
    #[arg(long, value_name = "OUT.replay", value_parser = super::replay)]
    replay: Option<PathBuf>,
    /// Draw each group's gap to the driver over the race
    #[arg(long, value_name = "OUT.png", value_parser = super::picture)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

impl Eval {
    fn run_on_map(self, evaluate: fn(&str, &Options) -> Result<Sheet>) -> Result<Output> {
        ensure!(self.plot.is_none(), "--plot is for circuits");
        let mut flags = json!({ "opponents": self.opponents, "episodes": self.races });
        [json!(self.field), json!(self.outing)].into_iter().for_each(|more| settings::merge(&mut flags, more));
        publish([self.out, self.report, self.replay], || evaluate(&self.driver, &self.common.options(flags)?))
    }

    pub fn run(self) -> Result<Output> {
        if !self.outing.city.is_empty() {
            return self.run_on_map(|driver, options| Ok(evaluate_city(driver, options)?.sheet()));
        } else if !self.outing.terrain.is_empty() {
            return self.run_on_map(|driver, options| Ok(evaluate_courier(driver, options)?.sheet()));
        }
        let Self { opponents, races, field, out, plot, report: page, replay, .. } = self;
        let mut flags =
            json!({ "opponents": opponents, "races": races, "band_off": self.skip_band_off.then_some(false) });
        settings::merge(&mut flags, json!(field));
        out.iter().try_for_each(|path| check_destination(path, false))?;
        [&plot, &page, &replay].into_iter().flatten().try_for_each(|path| check_writable(path))?;
        let options = self.common.options(flags)?;
        let (evaluation, env) = Evaluation::filmed(&self.driver, &options, true)?;
        let other =
            self.versus.map(|other| Evaluation::new(&other, &options.set("band_off", false), true)).transpose()?;
        ensure!(plot.is_none() || env.settings.cars() > 1, "--plot draws the gaps to opponents, and there are none");
        let report = evaluation.run(env)?;
        out.iter().try_for_each(|path| report.save(path))?;
        plot.iter().try_for_each(|path| report.plot(path))?;
        page.iter().try_for_each(|path| files::write(path, report.to_html()?.as_bytes()))?;
        replay.iter().zip(&report.replay).try_for_each(|(path, replay)| replay.save(path))?;
        match other {
            Some((evaluation, env)) => compared(&report, &evaluation.run(env)?),
            None => Ok(Output::new(&report, json!(report))),
        }
    }
}

/// A report, and how it differs from another driver's on the same races.
fn compared(report: &Report, other: &Report) -> Result<Output> {
    let (differences, mut json) = (report.compare(other)?, json!(report));
    json["versus"] = json!(other);
    json["versus"]["differences"] = json!(differences);
    Ok(Output::new(format!("{report}\n\n{}", contrast([report, other], &differences)), json))
}

/// Makes a report, and writes it to whichever are given of a file, a page and a replay. Those are checked first.
pub fn publish([out, page, replay]: [Option<PathBuf>; 3], make: impl FnOnce() -> Result<Sheet>) -> Result<Output> {
    [&page, &replay].into_iter().flatten().try_for_each(|path| check_writable(path))?;
    out.iter().try_for_each(|path| Sheet::check_destination(path))?;
    let sheet = make()?;
    out.iter().try_for_each(|path| sheet.save(path))?;
    page.iter().try_for_each(|path| files::write(path, sheet.to_html()?.as_bytes()))?;
    replay.iter().zip(&sheet.replay).try_for_each(|(path, replay)| replay.save(path))?;
    Ok(Output::new(&sheet, sheet.summary.clone()))
}
