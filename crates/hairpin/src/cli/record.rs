//! `hairpin record`.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Instant;

use clap::Args;
use hairpin_base::{ErrorKind, Result, ensure};
use hairpin_judge::check_writable;
use hairpin_telemetry::Recorder;
use serde_json::json;

use super::{Common, Output, finite, note, stop_on_signal};
use crate::Lap;
use crate::portrait::count;

#[derive(Args)]
pub struct Record {
    /// The lap file. Laps are added to any that it has
    #[arg(long, value_name = "FILE.laps", default_value = "recording.laps")]
    out: PathBuf,
    /// The address to listen on; 0.0.0.0 lets a console or another computer reach it
    #[arg(long, default_value = "127.0.0.1", conflicts_with = "driver")]
    host: IpAddr,
    /// The UDP port that Forza's Data Out is sent to
    #[arg(long, default_value_t = 5300, conflicts_with = "driver")]
    port: u16,
    /// Stop after so many laps [default: at Ctrl-C, or 10 with --driver]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    laps: Option<u64>,
    /// Stop after so long
    #[arg(long, value_parser = finite, conflicts_with = "driver")]
    seconds: Option<f64>,
    /// Record this driver in our own simulator instead, as the flags below set it up
    #[arg(long)]
    driver: Option<String>,
    /// Its opponents, as for eval
    #[arg(long, requires = "driver")]
    opponents: Vec<String>,
    #[command(flatten)]
    common: Common,
}

impl Record {
    pub fn run(self) -> Result<Output> {
        check_writable(&self.out)?;
        let Some(driver) = &self.driver else { return self.listen() };
        let laps = crate::record_laps(
            driver,
            &self.common.options(json!({ "laps": self.laps, "opponents": self.opponents }))?,
        )?;
        crate::append_laps(&self.out, &laps)?;
        Ok(self.summary(&laps.iter().map(Lap::duration).collect::<Vec<_>>()))
    }

    fn listen(&self) -> Result<Output> {
        ensure!(self.common.options(json!({}))?.values.is_empty(), "--track, --car and the like need --driver");
        let (stopping, started) = (stop_on_signal(), Instant::now());
        let (mut recorder, mut times) = (Recorder::bind(SocketAddr::new(self.host, self.port), &self.out)?, Vec::new());
        note(format_args!(
            "listening on {} for Forza's Data Out, in its Dash format; Ctrl-C stops",
            recorder.address()
        ));
        let mut keep = |lap: Option<Lap>| {
            times.extend(lap.as_ref().map(Lap::duration));
            lap.iter().for_each(|lap| {
                note(format_args!("lap {}: {:.3} s, {:.0} m", times.len(), lap.duration(), lap.length()))
            });
            self.laps.is_some_and(|wanted| times.len() as u64 >= wanted)
        };
        let mut has_enough = false;
        while !has_enough
            && !stopping.load(Ordering::Relaxed)
            && self.seconds.is_none_or(|seconds| started.elapsed().as_secs_f64() < seconds)
        {
            let was_held_up = recorder.is_held_up();
            match recorder.poll() {
                Err(error) if error.kind() == ErrorKind::Failed && recorder.is_held_up() => {
                    if !was_held_up {
                        note(format_args!("warning: {error}; laps are kept in memory until there is room"));
                    }
                }
                polled => has_enough = keep(polled?),
            }
        }
        let counts = recorder.counts();
        if !has_enough {
            keep(recorder.finish()?);
        }
        let mut output = self.summary(&times);
        output.text += &format!(", from {} packets; {} other datagrams were ignored", counts.packets, counts.ignored);
        (output.json["packets"], output.json["ignored"]) = (counts.packets.into(), counts.ignored.into());
        Ok(output)
    }

    fn summary(&self, times: &[f64]) -> Output {
        let out = self.out.to_string_lossy();
        Output::new(
            format!("added {} to {out}", count(times.len(), "lap")),
            json!({ "out": out, "laps": times.len(), "lap_times_s": times }),
        )
    }
}
