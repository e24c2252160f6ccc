//! Matches between two sides of hunters, with no courier.

mod report;

use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_env::Autoreset;
use hairpin_offroad::MAX_HUNTERS;
pub use report::{Match, SkirmishReport};
use serde::{Deserialize, Serialize};

use super::{CourierEnv, CourierSettings};
use crate::settings::{or_none, place_names};
use crate::worlds::{Outings, Programme, finish, least_and_most};
use crate::{Options, names};

const USUAL_SIZE: usize = 6;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(deserialize_with = "place_names")]
    terrain: Vec<String>,
    /// Hunters on each side.
    size: usize,
    #[serde(deserialize_with = "least_and_most")]
    trip_m: [f32; 2],
    #[serde(deserialize_with = "or_none")]
    max_episode_s: Option<f64>,
    threads: Option<usize>,
}

/// Pits two minds of different factions against each other, and reports. They swap seats in every other match.
///
/// `options` are `terrain`, `size` (of a side), `matches`, `seed`, `max_episode_s`, `trip_m` and `threads`.
///
/// ```
/// let report = hairpin::skirmish("mind:red", "mind:blue:messages=0", &hairpin::Options::new().set("matches", 2))?;
/// assert_eq!(report.wins + report.losses + report.draws, 2);
/// # Ok::<(), hairpin::Error>(())
/// ```
pub fn skirmish(first: &str, second: &str, options: &Options) -> Result<SkirmishReport> {
    finish(skirmishing(first, second, options)?)
}

/// As [`skirmish`], a step at each call, until one gives the report.
pub fn skirmishing(
    first: &str,
    second: &str,
    options: &Options,
) -> Result<impl FnMut() -> Result<Option<SkirmishReport>> + Send + Sync + use<>> {
    let (mut options, sides) = (options.clone(), [first, second].map(String::from));
    let Programme { episodes: matches, seed } = Programme::take(&mut options, "matches")?;
    let CourierSettings { terrain, trip_m, .. } = CourierSettings::default();
    let mut settings =
        options.over(&Settings { terrain, size: USUAL_SIZE, trip_m, max_episode_s: None, threads: None })?;
    check_range("size", settings.size, 1..=MAX_HUNTERS / 2)?;
    let [own, other] = [first, second].map(|name| names::hunter(name, &options.supplied));
    let [own, other] = [own?, other?].map(|(seat, _)| seat.mind.faction().map(String::from));
    ensure!(
        own != other,
        "`{first}` and `{second}` are of one faction, and would not fight; pit mind:red against mind:blue, or give \
         your minds a `[faction]` each"
    );
    settings.max_episode_s = Some(settings.seating([first, second]).rules().time_limit_s());

    // Each seating has a batch, which runs every other match and goes through the terrains by itself.
    let mut halves = Vec::new();
    for (half, seating) in [[first, second], [second, first]].into_iter().enumerate().take(matches) {
        let seed = Stream::new(seed).named("skirmish").numbered(half as u64).bits();
        let programme = Programme { episodes: (matches - half).div_ceil(2), seed };
        let env = CourierEnv::open(programme.envs(), settings.seating(seating), options.supplied.clone(), None)?;
        let outings = Outings::new(env, programme, None)?;
        halves.push(if half == 0 { outings.filmed(first) } else { outings });
    }
    let (mut half, mut rows) = (0, Vec::new());
    Ok(move || {
        let Some(outings) = halves.get_mut(half) else {
            let report = SkirmishReport::new(sides.clone(), &settings, seed, rows.clone());
            return Ok(Some(SkirmishReport { replay: halves[0].replay.clone(), ..report }));
        };
        if let Some(played) = outings.step(|env, index, trip| Match::new(env, index, trip, half))? {
            rows.extend(played);
            half += 1;
        }
        Ok(None)
    })
}

impl Settings {
    fn seating(&self, sides: [&str; 2]) -> CourierSettings {
        CourierSettings {
            terrain: self.terrain.clone(),
            hunters: 2 * self.size,
            opponents: sides.into_iter().flat_map(|side| std::iter::repeat_n(side.into(), self.size)).collect(),
            trip_m: self.trip_m,
            max_episode_s: self.max_episode_s,
            autoreset_mode: Autoreset::Disabled,
            threads: self.threads,
            is_skirmish: true,
            ..CourierSettings::default()
        }
    }
}
