//! From settings to a scenario: every track with every car, and a driver in each seat.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use hairpin_base::settings::check_range;
use hairpin_base::threads::Threads;
use hairpin_base::{Context, Result, ensure};
use hairpin_env::driver::{Director, Driver};
use hairpin_line::RacingLine;
use hairpin_race::{Course, Entry, MAX_CARS, Scenario, Seat, Venue};
use hairpin_rivals::LineDriver;
use hairpin_track::Track;
use hairpin_vehicle::Car;
use serde_json::json;

use crate::names::{self, DIRECTORS, DriverKind, Nominee};
use crate::options::Supplied;
use crate::settings::Settings;

/// The most pairs of a track and a car. A 5 km circuit takes about 2 MB.
pub const MAX_VENUES: usize = 2000;
/// The skills of `line` opponents that give none: the front of the grid, and the back.
const SKILLS: [f32; 2] = [0.9, 0.6];

/// Builds scenarios. It keeps the last one's courses and lines, since a curriculum mostly asks for them again.
#[derive(Default)]
pub struct Workshop {
    benches: HashMap<(u64, String), Arc<Bench>>,
}

/// One car on one track, with its racing line and driver made when first needed.
struct Bench {
    course: Arc<Course>,
    entry: Arc<Entry>,
    reference: OnceLock<Result<RacingLine>>,
    driver: OnceLock<Result<LineDriver>>,
}

impl Bench {
    fn reference(&self) -> Result<&RacingLine> {
        let line = self.reference.get_or_init(|| RacingLine::reference(&self.course.track, &self.entry.car));
        line.as_ref().map_err(Clone::clone)
    }

    fn seat(&self, nominee: Option<&Nominee>) -> Result<Seat> {
        let driver = match nominee.map(|nominee| &nominee.kind) {
            None => None,
            Some(DriverKind::Actor(actor)) => Some(Driver::Actor(Arc::clone(actor))),
            Some(DriverKind::Line(skill)) => {
                let build = || LineDriver::new(&self.course.track, &self.entry.car, self.reference()?, 1.0);
                let driver = self.driver.get_or_init(build).as_ref().map_err(Clone::clone)?;
                Some(Driver::Pilot(Arc::new(driver.with_skill(skill.unwrap_or(1.0))?)))
            }
        };
        Ok(Seat { entry: Arc::clone(&self.entry), driver })
    }
}

impl Workshop {
    /// The scenario for some settings. Its venues run car by car within each track. With no `player`, the caller's
    /// actions drive the first seat.
    pub fn build(&mut self, settings: &Settings, supplied: &Supplied, player: Option<&Nominee>) -> Result<Scenario> {
        let rules = settings.rules();
        rules.check()?;
        check_range("num_cars", settings.cars(), 1..=MAX_CARS)?;
        let venues = settings.track.len().saturating_mul(settings.car.len());
        ensure!(venues > 0, "`track` and `car` must each name at least one");
        ensure!(venues <= MAX_VENUES, "{venues} pairs of a track and a car is over the limit of {MAX_VENUES}");
        let cars = settings.car.iter().map(|name| names::car(name)).collect::<Result<Vec<_>>>()?;
        let (opponents, director) = (opposition(settings, supplied)?, names::director(settings.director())?);
        let nominees: Vec<_> = [player].into_iter().chain(opponents.iter().map(Some)).collect();

        let built = Threads::new(settings.threads)?.map(&settings.track, |name| {
            let track = supplied.tracks.get(name).map_or_else(|| names::track(name), |track| Ok(track.clone()))?;
            self.venues_on(&track, &cars, &nominees).within(format_args!("track {}", track.name()))
        });
        let (venues, benches): (Vec<_>, Vec<_>) = built.into_iter().collect::<Result<Vec<_>>>()?.into_iter().unzip();
        self.benches = benches.into_iter().flatten().collect();
        let identities: Vec<_> = nominees.iter().map(|nominee| nominee.map(|nominee| &nominee.identity)).collect();
        Ok(Scenario {
            rules,
            venues: venues.into_iter().flatten().collect(),
            cast: json!([identities, director]).to_string(),
            director: director.map(|director| Arc::new(director) as Arc<dyn Director>),
            recipe: json!(settings).to_string(),
        })
    }

    /// The reference line of the player at a venue of the last scenario built.
    pub fn reference(&self, venue: &Venue) -> Result<RacingLine> {
        let (track, car) = (&venue.course.track, &venue.seats[0].entry.car);
        let bench = self.benches.get(&key(track, car));
        bench.map_or_else(|| RacingLine::reference(track, car), |bench| bench.reference().cloned())
    }

    fn venues_on(&self, track: &Track, cars: &[Car], nominees: &[Option<&Nominee>]) -> Result<(Vec<Venue>, Benches)> {
        let (mut benches, mut course) = (Benches::new(), None);
        let mut bench_for = |car: &Car| {
            let bench = benches.entry(key(track, car)).or_insert_with_key(|key| {
                let kept = self.benches.get(key).filter(|bench| bench.course.track.name() == track.name());
                kept.cloned().unwrap_or_else(|| {
                    let course = Arc::clone(course.get_or_insert_with(|| Arc::new(Course::new(track))));
                    let entry = Arc::new(Entry::new(&course, car));
                    Arc::new(Bench { course, entry, reference: OnceLock::new(), driver: OnceLock::new() })
                })
            });
            Arc::clone(bench)
        };
        let venues = cars.iter().map(|car| {
            let own =
                |nominee: &Option<&Nominee>| nominee.and_then(|nominee| nominee.car.clone()).unwrap_or(car.clone());
            let benches: Vec<_> = nominees.iter().map(|nominee| bench_for(&own(nominee))).collect();
            benches.iter().try_for_each(|bench| bench.entry.check_fits(track))?;
            let seats = benches.iter().zip(nominees).map(|(bench, nominee)| bench.seat(*nominee));
            Ok(Venue { course: Arc::clone(&benches[0].course), seats: seats.collect::<Result<_>>()? })
        });
        let venues = venues.collect::<Result<_>>()?;
        Ok((venues, benches))
    }
}

type Benches = BTreeMap<(u64, String), Arc<Bench>>;

fn key(track: &Track, car: &Car) -> (u64, String) {
    (track.fingerprint(), json!(car).to_string())
}

/// A driver for each opponent's seat.
fn opposition(settings: &Settings, supplied: &Supplied) -> Result<Vec<Nominee>> {
    let seats = settings.cars() - 1;
    let names = if settings.opponents.is_empty() { &["line".to_owned()][..] } else { &settings.opponents };
    let (mut resolved, mut nominees) = (BTreeMap::new(), Vec::new());
    for name in names.iter().filter(|_| settings.opponents != ["none"]) {
        ensure!(name != "none", "`none` cannot be listed with other opponents");
        let is_director = DIRECTORS.contains(&name.as_str());
        // A driver named twice is one driver, so that it is called once a batch.
        if !resolved.contains_key(name) {
            resolved.insert(name, names::driver(if is_director { "line" } else { name }, supplied)?);
        }
        nominees.push(resolved[name].clone());
    }
    let listed = nominees.len();
    ensure!(seats == 0 || listed <= seats, "{listed} opponents are listed, but `num_cars` leaves {seats} seats");

    let mut field: Vec<_> = nominees.into_iter().cycle().take(seats).collect();
    let unrated: Vec<_> = field.iter_mut().filter(|nominee| matches!(nominee.kind, DriverKind::Line(None))).collect();
    let steps = unrated.len() as f32 - 1.0;
    for (index, nominee) in unrated.into_iter().enumerate() {
        let share = if steps > 0.0 { index as f32 / steps } else { 0.5 };
        nominee.kind = DriverKind::Line(Some(SKILLS[0] + (SKILLS[1] - SKILLS[0]) * share));
    }
    Ok(field)
}
