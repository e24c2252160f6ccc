//! A vectorised racing environment: train driving policies, and race them.
//!
//! ```
//! use hairpin::ndarray::Array2;
//! use hairpin::{Options, VecEnv};
//!
//! let mut envs = VecEnv::race(64, &Options::new().set("track", "generated:1").set("num_cars", 4))?;
//! envs.reset(0)?;
//! let half_throttle = Array2::from_shape_fn((64, 2), |(_, entry)| [0.0, 0.5][entry]);
//! let step = envs.step(half_throttle.view())?;
//! assert_eq!(step.observations.nrows(), 64);
//! assert!(step.infos[0].progress_m > 0.0);
//! # Ok::<(), hairpin::Error>(())
//! ```
//!
//! Tracks, cars, drivers and settings have the same names here, in Python, in TOML and on the command line.

mod city;
mod cli;
mod contest;
mod courier;
mod demonstration;
mod evaluate;
mod film;
mod ladder;
mod meeting;
mod mind;
mod names;
pub mod nav;
mod options;
mod parcel;
mod pilots;
mod play;
mod portrait;
mod recording;
mod rehearsal;
mod settings;
mod shot;
mod tape;
mod train;
mod vec_env;
mod workshop;
mod worlds;

pub use city::{CityEnv, CityEpisode, CityReport, CityStart, evaluate_city};
pub use courier::{
    CourierEnv, CourierEpisode, CourierReport, CourierStart, Match, SkirmishReport, evaluate_courier, skirmish,
};
pub use evaluate::evaluate;
pub use hairpin_base::{Error, ErrorKind, Result};
pub use hairpin_city::{CityInfo, CityRewardTerms, Mover, MoverKind};
pub use hairpin_drivatar::{
    CircuitSummary, Coverage, Drivatar, DrivatarSummary, FitOptions, LeftOut, Prediction, SegmentSummary, Traits,
};
pub use hairpin_env::driver::Item;
pub use hairpin_env::{Interface, Outcome, Part};
pub use hairpin_judge::{
    BandOff, CarResult, Difference, Duel, Gaps, GroupGap, Incident, Ladder, Pairing, RaceResult, Rating, Report,
    Summary, TrackSummary, Verdicts,
};
pub use hairpin_learn::Progress;
pub use hairpin_line::{BrakingPoint, RacingLine};
pub use hairpin_mind::{Call, Datum, Phase, Status};
pub use hairpin_offroad::{Alertness, CourierInfo, CourierRewardTerms, Rover, RoverKind, Stance};
pub use hairpin_pilots::{Controls, Motion};
pub use hairpin_policy::Policy;
pub use hairpin_race::{CarState, Ending, Event, EventKind, Info, RewardTerms, Tally};
pub use hairpin_replay::{Replay, Thought};
pub use hairpin_telemetry::{Columns, Lap, Reading, Samples, append_laps, read_laps, save_laps};
pub use hairpin_track::{Points, Segment, SegmentKind, Station, Surface, Track, TrackOptions, Verge};
pub use hairpin_vehicle::{Car, Drive, Tyre};
pub use ladder::ladder;
pub use mind::{Leaves, Mind};
pub use names::{car, policy, terrain, track};
pub use ndarray;
pub use options::Options;
pub use pilots::Pilots;
pub use recording::record_laps;
pub use rehearsal::Rehearsal;
pub use train::{Trained, train};
pub use vec_env::{Start, TrackChoice, VecEnv};
pub use worlds::{Envs, Step};

/// What the `hairpin` program and the Python package are built on. It is not public API, and may change.
#[doc(hidden)]
pub mod internal {
    pub use hairpin_base::files::write_picture;
    pub use hairpin_base::settings::from_value;
    pub use hairpin_env::driver::Actor;
    pub use hairpin_env::{Autoreset, OBSERVATION_BOUND};
    pub use hairpin_judge::contrast;
    pub use hairpin_learn::Courier;
    pub use hairpin_line::reference_margin;
    pub use hairpin_policy::{INPUT_LIMIT, Layer, Parts, Scaling};
    pub use hairpin_vehicle::TICKS_PER_SECOND;

    pub use crate::city::city_evaluation;
    pub use crate::cli::{ProgressBar, main};
    pub use crate::contest::{Shared, run_portion};
    pub use crate::courier::{courier_evaluation, skirmishing};
    pub use crate::evaluate::Evaluation;
    pub use crate::ladder::Tournament;
    pub use crate::portrait::{describe, draw};
    pub use crate::recording::Recording;
    pub use crate::train::{Cluster, Worker, train_on};
    pub use crate::worlds::{Sheet, tidy};
}
