//! `hairpin drivatar`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use hairpin_base::{Result, ensure, files, invalid};
use hairpin_judge::check_writable;
use serde_json::json;

use super::sharing::{Pull, Push};
use super::{Output, note};
use crate::portrait::{self, count, headline, list_left_out};
use crate::{Drivatar, FitOptions, Lap, LeftOut, Track, names};

#[derive(Subcommand)]
pub enum DrivatarCommand {
    /// Fit a Drivatar to a player's laps
    Fit {
        #[command(flatten)]
        source: Source,
        /// The player's name [default: that of --out, or of the first file]
        #[arg(long)]
        name: Option<String>,
        /// The file to write [default: NAME.drivatar, if there is none yet]
        #[arg(long, value_name = "FILE.drivatar")]
        out: Option<PathBuf>,
        /// The car that the laps were driven in [default: their own, or an estimate]
        #[arg(long)]
        car: Option<String>,
        /// The name of a Drivatar against which it repeats the player's contact habits; repeat it for several
        #[arg(long, value_name = "NAME")]
        friend: Vec<String>,
    },
    /// Teach a Drivatar more laps
    Update {
        /// Its .drivatar file
        drivatar: PathBuf,
        #[command(flatten)]
        source: Source,
        /// The file to write [default: the same one]
        #[arg(long, value_name = "FILE.drivatar")]
        out: Option<PathBuf>,
    },
    /// Show a Drivatar's line, speed and lost time in each segment
    Show {
        /// Its .drivatar file
        drivatar: PathBuf,
        #[command(flatten)]
        view: View,
    },
    /// Show where one Drivatar loses time to another
    Compare {
        /// A .drivatar file
        first: PathBuf,
        /// Another
        second: PathBuf,
        #[command(flatten)]
        view: View,
    },
    /// Share a Drivatar in your garage, as its next version
    Push(Push),
    /// Fetch a field of rivals from your garage, or the Drivatars that you name
    Pull(Pull),
}

#[derive(Args)]
pub struct Source {
    /// Telemetry files or folders, oldest first
    #[arg(required = true)]
    laps: Vec<PathBuf>,
    /// The track that all the laps are of [default: their own, or built from them]
    #[arg(long)]
    track: Option<String>,
    /// Name a column that is not recognised, as in --column "speed=Vel [mph]"; repeat it for several
    #[arg(long, value_name = "KEY=NAME")]
    column: Vec<String>,
}

#[derive(Args)]
pub struct View {
    /// Any track [default: those that it has driven, with the latest for a picture or a comparison]
    #[arg(long)]
    track: Option<String>,
    /// Draw the line with its uncertainty, the speed, and where time is lost
    #[arg(long, value_name = "OUT.png", value_parser = super::picture)]
    plot: Option<PathBuf>,
}

impl Source {
    fn read(&self) -> Result<(Vec<Lap>, Option<Track>)> {
        let pair = |pair: &String| {
            let (key, name) = pair.split_once('=').ok_or_else(|| invalid!("--column takes KEY=NAME, not `{pair}`"))?;
            Ok((key.trim().to_owned(), name.trim().to_owned()))
        };
        let (columns, mut laps) = (self.column.iter().map(pair).collect::<Result<_>>()?, Vec::new());
        let track = self.track.as_deref().map(names::track).transpose()?;
        for path in &self.laps {
            let reading = crate::read_laps(path, &columns)?;
            reading.notes.iter().for_each(|text| note(format_args!("warning: {text}")));
            laps.extend(reading.laps);
        }
        warn_of_several("drivers", laps.iter().filter_map(|lap| lap.provenance().driver.as_deref()).collect());
        warn_of_several("cars", laps.iter().filter_map(|lap| lap.provenance().vehicle.as_deref()).collect());
        Ok((laps, track))
    }
}

impl View {
    fn track(&self) -> Result<Option<Track>> {
        self.plot.iter().try_for_each(|path| check_writable(path))?;
        self.track.as_deref().map(names::track).transpose()
    }

    fn draw(&self, drivatar: &Drivatar, another: Option<&Drivatar>, track: &Track) -> Result<()> {
        self.plot.iter().try_for_each(|path| files::write(path, &portrait::draw(drivatar, another, track)?))
    }
}

impl DrivatarCommand {
    pub fn run(self) -> Result<Output> {
        match self {
            Self::Fit { source, name, out, car, friend } => {
                let stem = |path: &Path| {
                    path.file_name().unwrap_or_default().to_string_lossy().split('.').next().map(String::from)
                };
                let name =
                    name.or_else(|| stem(out.as_ref().unwrap_or(&source.laps[0]))).filter(|name| !name.is_empty());
                let name = name.unwrap_or("player".into());
                let usual = PathBuf::from(format!("{}.drivatar", name.replace(['/', '\\'], "-")));
                ensure!(
                    out.is_some() || !usual.exists(),
                    "{} exists; update it, or replace it with --out",
                    usual.display()
                );
                let (out, mut options) = (destination(out.unwrap_or(usual))?, FitOptions::default());
                (options.car, options.friends) = (car.as_deref().map(names::car).transpose()?, friend);
                let laps;
                (laps, options.track) = source.read()?;
                let drivatar = Drivatar::fit(&name, &laps, &options)?;
                if laps.iter().all(|lap| lap.provenance().spoiled) {
                    note("warning: no lap was clean, so their mistakes were mended");
                }
                saved(&drivatar, drivatar.left_out(), &out)
            }
            Self::Update { drivatar: path, source, out } => {
                let (mut drivatar, (laps, track)) = (Drivatar::load(&path)?, source.read()?);
                let left_out = drivatar.update(&laps, track.as_ref())?;
                saved(&drivatar, &left_out, &out.map_or(Ok(path), destination)?)
            }
            Self::Show { drivatar, view } => {
                let (drivatar, track) = (Drivatar::load(drivatar)?, view.track()?);
                let summary = drivatar.summary(track.as_ref())?;
                view.draw(&drivatar, None, &track.unwrap_or_else(|| drivatar.tracks().remove(0)))?;
                Ok(Output::new(portrait::describe(&summary), json!(summary)))
            }
            Self::Compare { first, second, view } => {
                let (first, second) = (Drivatar::load(first)?, Drivatar::load(second)?);
                let track = view.track()?.unwrap_or_else(|| first.tracks().remove(0));
                let [ours, theirs] = [first.summary(Some(&track))?, second.summary(Some(&track))?];
                view.draw(&first, Some(&second), &track)?;
                let text = portrait::contrast([first.name(), second.name()], [&ours.circuits[0], &theirs.circuits[0]]);
                let gap_s = ours.circuits[0].lap_time_s - theirs.circuits[0].lap_time_s;
                Ok(Output::new(text, json!({ "first": ours, "second": theirs, "gap_s": gap_s })))
            }
            Self::Push(push) => push.run(),
            Self::Pull(pull) => pull.run(),
        }
    }
}

fn warn_of_several(kind: &str, names: BTreeSet<&str>) {
    if names.len() > 1 {
        let names = Vec::from_iter(names).join(", ");
        note(format_args!("warning: these laps are of several {kind} ({names}), and a Drivatar is of one"));
    }
}

/// A file is known for a Drivatar by its name, and nobody's laps should be written over by a slip.
fn destination(path: PathBuf) -> Result<PathBuf> {
    ensure!(path.extension().is_some_and(|ending| ending == "drivatar"), "{} must end in .drivatar", path.display());
    check_writable(&path).map(|()| path)
}

fn saved(drivatar: &Drivatar, left_out: &[LeftOut], path: &Path) -> Result<Output> {
    let summary = drivatar.summary(None)?;
    drivatar.save(path)?;
    let circuits: String = summary.circuits.iter().map(|circuit| format!("\n  {}", headline(circuit))).collect();
    let laps = count(summary.laps, "lap");
    let text = format!("saved {}: {laps} in the {}{circuits}{}", path.display(), summary.car, list_left_out(left_out));
    let mut json = json!(summary);
    json["drivatar"] = path.to_string_lossy().into();
    Ok(Output::new(text, json))
}
