//! The command line. Results go to stdout, as text or as one JSON object; progress and errors go to stderr.

mod access;
mod bench;
mod city;
mod demo;
mod drivatar;
mod eval;
mod export;
mod field;
mod garage;
mod ladder;
mod listen;
mod mind;
mod play;
mod progress;
mod record;
mod serve;
mod sharing;
mod skirmish;
mod track;
mod train;
mod watch;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Args, Parser, Subcommand};
use hairpin_base::{ErrorKind, Result, files, invalid, settings};
pub use progress::ProgressBar;
use serde_json::Value;

use crate::{Options, Replay};

/// Train driving policies, and race them.
#[derive(Parser)]
#[command(name = "hairpin", bin_name = "hairpin", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Train a driver from nothing and race it; then record a persona, and race its Drivatar
    Demo(demo::Demo),
    /// Train a policy
    Train(train::Train),
    /// Race a driver, or send it through a city or off road, and report
    Eval(eval::Eval),
    /// Race in the browser, with keys, a gamepad or a wheel; your laps are recorded
    Play(play::Play),
    /// Show a replay in the browser, or write it as a page
    Watch(watch::Watch),
    /// Race drivers against each other, and rate them
    Ladder(ladder::Ladder),
    /// Pit two factions of hunters against each other, off road
    Skirmish(skirmish::Skirmish),
    /// Record laps from Forza, or of a driver in the simulator
    Record(record::Record),
    /// Fit, update, show, compare or share models of players
    #[command(subcommand)]
    Drivatar(drivatar::DrivatarCommand),
    /// Host a garage, where players share their Drivatars; its usual port is 7340
    Serve(serve::Serve),
    /// Join a garage, and look after your friends and Drivatars there
    #[command(subcommand)]
    Garage(garage::GarageCommand),
    /// Inspect, optimise, generate or draw a track
    #[command(subcommand)]
    Track(track::TrackCommand),
    /// Run traffic in a city, or inspect or draw its map
    #[command(subcommand)]
    City(city::CityCommand),
    /// Check or show a mind, or read what minds did in a replay
    #[command(subcommand)]
    Mind(mind::MindCommand),
    /// Write a policy for a game engine
    Export(export::Export),
    /// Measure how fast simulation, training and racing lines are here
    Bench(bench::Bench),
}

/// What a command has to say.
struct Output {
    text: String,
    json: Value,
    /// Whether Ctrl-C cut it short.
    interrupted: bool,
}

/// The flags that commands with environments share.
#[derive(Args)]
struct Common {
    /// A built-in track, generated:SEED, generated:FIRST-LAST or a file; repeat it for several
    #[arg(long)]
    track: Vec<String>,
    /// A built-in car or a TOML file [default: gt3; road in a city, and rally off road]
    #[arg(long)]
    car: Option<String>,
    /// Fixes everything random [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Threads to use [default: one for each core]
    #[arg(long)]
    threads: Option<usize>,
    /// Change any other setting, as in --set reward.wall=0.1
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Output {
    fn new(text: impl ToString, json: Value) -> Self {
        Self { text: text.to_string(), json, interrupted: false }
    }
}

impl Common {
    /// The options that these flags and a command's own give.
    fn options(&self, mut flags: Value) -> Result<Options> {
        let Self { track, car, seed, threads, set } = self;
        settings::merge(
            &mut flags,
            serde_json::json!({ "track": track, "car": car, "seed": seed, "threads": threads }),
        );
        given(&flags, set)
    }
}

/// The options that some flags and any `--set` pairs give. A flag that was not given is null or empty.
fn given(flags: &Value, pairs: &[String]) -> Result<Options> {
    let is_given = |value: &Value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty());
    let given = flags.as_object().into_iter().flatten().filter(|(_, value)| is_given(value));
    with_changes(given.fold(Options::new(), |options, (key, value)| options.set(key, value)), pairs)
}

/// `options`, with what some `--set` flags say.
fn with_changes(options: Options, pairs: &[String]) -> Result<Options> {
    pairs.iter().try_fold(options, |options, pair| {
        let (key, value) = pair.split_once('=').ok_or_else(|| invalid!("--set takes KEY=VALUE, not `{pair}`"))?;
        Ok(options.set(key.trim(), settings::parse_value(value)))
    })
}

/// Runs the program, and returns its exit status: 2 for bad input, 130 after Ctrl-C, and 1 for any other failure.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    // Nothing is printed with `println!`, which panics when a pipe has closed.
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => return error.print().map_or(1, |()| error.exit_code() as u8),
    };
    let output = match cli.command {
        Command::Demo(demo) => demo.run(),
        Command::Train(train) => train.run(),
        Command::Eval(eval) => eval.run(),
        Command::Play(play) => play.run(),
        Command::Watch(watch) => watch.run(),
        Command::Ladder(ladder) => ladder.run(),
        Command::Skirmish(skirmish) => skirmish.run(),
        Command::Record(record) => record.run(),
        Command::Drivatar(drivatar) => drivatar.run(),
        Command::Serve(serve) => serve.run(),
        Command::Garage(garage) => garage.run(),
        Command::Track(track) => track.run(),
        Command::City(command) => command.run(),
        Command::Mind(command) => command.run(),
        Command::Export(export) => export.run(),
        Command::Bench(bench) => bench.run(),
    };
    match output {
        Ok(Output { text, json, interrupted }) => {
            let written = writeln!(std::io::stdout(), "{}", if cli.json { json.to_string() } else { text });
            let failed = written.is_err_and(|error| error.kind() != std::io::ErrorKind::BrokenPipe);
            if interrupted { 130 } else { failed.into() }
        }
        Err(error) => {
            note(format_args!("error: {error}"));
            if error.kind() == ErrorKind::Invalid { 2 } else { 1 }
        }
    }
}

/// Catches Ctrl-C, which sets the flag that this gives. Once that is set, another ends the process at once.
fn stop_on_signal() -> &'static AtomicBool {
    static STOPPING: AtomicBool = AtomicBool::new(false);
    // If no handler can be set, Ctrl-C ends the process as usual, and whatever was last saved stands.
    ctrlc::set_handler(|| {
        if STOPPING.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    })
    .ok();
    &STOPPING
}

/// Says something on stderr.
fn note(message: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{message}").ok();
}

/// Reads a flag's number. JSON has no NaN, which would otherwise pass for a flag not given.
fn finite(text: &str) -> Result<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| invalid!("it is not a finite number"))
}

/// Reads the path of a page to write.
fn page(text: &str) -> Result<PathBuf> {
    files::check_ending(text.as_ref(), &["html", "htm"]).map(|()| text.into())
}

/// Reads the path of a picture to write.
fn picture(text: &str) -> Result<PathBuf> {
    files::check_ending(text.as_ref(), &["png"]).map(|()| text.into())
}

/// Reads the path of a replay to write.
fn replay(text: &str) -> Result<PathBuf> {
    files::check_ending(text.as_ref(), Replay::ENDINGS).map(|()| text.into())
}
