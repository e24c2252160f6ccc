//! `hairpin track`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use hairpin_base::{Result, files};
use serde_json::json;

use super::{Output, finite};
use crate::portrait::trace;
use crate::{RacingLine, Track, names};

#[derive(Subcommand)]
pub enum TrackCommand {
    /// Describe a track and its segments; with no track, list the built-in ones
    Info {
        /// A built-in track, generated:SEED or a file
        track: Option<String>,
    },
    /// Optimise a racing line, and list its braking points
    Line {
        /// A built-in track, generated:SEED or a file
        track: String,
        #[command(flatten)]
        line: LineFlags,
        /// Write the line as CSV: x, y, s, offset and speed
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Generate a circuit
    Generate {
        /// The circuit is the one that generated:SEED names
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Write it as CSV
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Draw a track as a PNG
    Draw {
        /// A built-in track, generated:SEED or a file
        track: String,
        /// Draw the racing line and its speed too
        #[arg(long = "line")]
        with_line: bool,
        #[command(flatten)]
        line: LineFlags,
        /// The picture's file
        #[arg(long, value_name = "FILE", default_value = "track.png", value_parser = super::picture)]
        out: PathBuf,
    },
}

#[derive(Args)]
pub struct LineFlags {
    /// A built-in car or a TOML file
    #[arg(long, default_value = "gt3")]
    car: String,
    /// Metres from the line to each edge [default: 0.7 for the gt3, and in proportion to width]
    #[arg(long, value_parser = finite)]
    margin: Option<f64>,
}

impl LineFlags {
    fn optimise(&self, track: &Track) -> Result<RacingLine> {
        let car = names::car(&self.car)?;
        RacingLine::optimise(track, &car, self.margin.unwrap_or(hairpin_line::reference_margin(&car)))
    }
}

impl TrackCommand {
    pub fn run(self) -> Result<Output> {
        match self {
            Self::Info { track: None } => list(),
            Self::Info { track: Some(track) } => Ok(info(&names::track(&track)?)),
            Self::Line { track, line, out } => describe_line(&line.optimise(&names::track(&track)?)?, out.as_deref()),
            Self::Generate { seed, out } => {
                let track = Track::generate(seed);
                out.map_or(Ok(()), |out| track.save(out)).map(|()| info(&track))
            }
            Self::Draw { track, with_line, line, out } => {
                let track = names::track(&track)?;
                let optimised = with_line.then(|| line.optimise(&track)).transpose()?;
                let traces: Vec<_> = optimised.iter().map(|optimised| trace(&line.car, optimised)).collect();
                files::write(&out, &hairpin_view::picture(&track, track.name(), &traces)?)?;
                Ok(Output::new(format!("drew {}", out.display()), json!({ "picture": out.to_string_lossy() })))
            }
        }
    }
}

fn list() -> Result<Output> {
    let tracks = Track::BUILT_IN.iter().map(|name| names::track(name).map(|track| info(&track)));
    let (lines, json): (Vec<_>, Vec<_>) = tracks
        .map(|info| info.map(|info| (info.text.lines().next().unwrap_or_default().to_owned(), info.json)))
        .collect::<Result<_>>()?;
    Ok(Output::new(lines.join("\n"), json!({ "tracks": json })))
}

fn info(track: &Track) -> Output {
    let range = |part: fn(&crate::Station) -> f64| {
        track
            .stations()
            .iter()
            .map(part)
            .fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
    };
    let (width, height) = (range(|at| at.width_left + at.width_right), range(|at| at.z));
    let mut text = format!(
        "{}: {} of {:.0} m, {:.1} to {:.1} m wide, with {:.0} m of height",
        track.name(),
        if track.is_closed() { "a circuit" } else { "a stage" },
        track.length(),
        width[0],
        width[1],
        height[1] - height[0]
    );
    let segments = track.segments().iter().map(|segment| {
        write!(
            text,
            "\n{:>7.0} to {:>5.0} m  {:<9} {}",
            segment.start,
            segment.end,
            segment.kind.as_str(),
            segment.name
        )
        .ok();
        json!({ "name": segment.name, "kind": segment.kind.as_str(), "start": segment.start, "end": segment.end })
    });
    let json = json!({
        "name": track.name(), "closed": track.is_closed(), "length_m": track.length(), "width_m": width,
        "height_m": height, "segments": segments.collect::<Vec<_>>(),
    });
    Output::new(text, json)
}

fn describe_line(line: &RacingLine, out: Option<&Path>) -> Result<Output> {
    if let Some(out) = out {
        let mut table = "# x_m,y_m,s_m,offset_m,speed_mps\n".to_owned();
        for (index, [x, y]) in line.xy().iter().enumerate() {
            let (s, offset, speed) = (line.s()[index], line.offset()[index], line.speed()[index]);
            writeln!(table, "{x:.6},{y:.6},{s:.4},{offset:.4},{speed:.4}").ok();
        }
        files::write(out, table.as_bytes())?;
    }
    let top_speed = line.speed().iter().copied().fold(0.0, f64::max);
    let mut text =
        format!("{:.2} s over {:.0} m, at up to {:.0} km/h", line.lap_time(), line.length(), 3.6 * top_speed);
    let points = line.braking_points().into_iter().map(|point| {
        let (from, to) = (3.6 * point.speed, 3.6 * point.apex_speed);
        write!(
            text,
            "\n  brake at {:>5.0} m from {from:>3.0} km/h, to {to:>3.0} km/h at {:.0} m",
            point.s, point.apex_s
        )
        .ok();
        json!({ "s": point.s, "speed": point.speed, "apex_s": point.apex_s, "apex_speed": point.apex_speed })
    });
    let json = json!({
        "lap_time_s": line.lap_time(), "length_m": line.length(), "top_speed": top_speed,
        "braking_points": points.collect::<Vec<_>>(),
    });
    Ok(Output::new(text, json))
}
