//! From settings to a scenario: every track with every car, and a driver in each seat.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hairpin_base::settings::check_range;
use hairpin_base::threads::Threads;
use hairpin_base::{Context, Result, ensure};
use hairpin_env::driver::{Driver, Pilot, Skills};
use hairpin_line::RacingLine;
use hairpin_race::{Course, Entry, MAX_CARS, MAX_TRAFFIC, Scenario, Seat, Venue};
use hairpin_rivals::{Habits, LineDriver, Persona, Script, WaypointDriver};
use hairpin_track::Track;
use hairpin_vehicle::Car;
use serde_json::json;

use crate::names::{self, DriverKind, Nominee};
use crate::options::Supplied;
use crate::settings::Settings;

/// The most pairs of a track and a car. A 5 km circuit takes about 2 MB.
pub const MAX_VENUES: usize = 2000;
/// The skills of `line` opponents that give none: the front of the grid, and the back.
const SKILLS: [f32; 2] = [0.9, 0.6];
/// How many personas and Drivatars are kept ready for one car on one track.
const MOST_STYLED: usize = 40;

/// Builds scenarios. It keeps the last one's courses and lines, since a curriculum mostly asks for them again.
#[derive(Clone, Default)]
pub struct Workshop {
    benches: HashMap<(u64, String), Arc<Bench>>,
}

/// One car on one track, with its drivers made when first needed.
struct Bench {
    course: Arc<Course>,
    entry: Arc<Entry>,
    line: OnceLock<Result<Arc<LineDriver>>>,
    waypoints: OnceLock<Arc<WaypointDriver>>,
    /// Personas and Drivatars, by what they are.
    styled: Mutex<BTreeMap<String, Arc<LineDriver>>>,
}

/// Who takes part, on any track.
struct Cast<'a> {
    /// The agents, then the opponents. With `None`, the caller's actions drive.
    racers: Vec<Option<&'a Nominee>>,
    agents: usize,
    script: Option<Script>,
    traffic: usize,
}

impl Bench {
    fn new(course: Arc<Course>, car: &Car) -> Self {
        let entry = Arc::new(Entry::new(&course, car));
        Self { course, entry, line: OnceLock::new(), waypoints: OnceLock::new(), styled: Mutex::default() }
    }

    fn reference(&self) -> Result<&RacingLine> {
        self.entry.reference(&self.course)
    }

    fn line(&self) -> Result<Arc<LineDriver>> {
        let build = || LineDriver::new(&self.course.track, &self.entry.car, self.reference()?).map(Arc::new);
        self.line.get_or_init(build).clone()
    }

    /// A `line` driver or a Drivatar, with some habits.
    fn styled(&self, nominee: &Nominee, habits: Habits) -> Result<Arc<LineDriver>> {
        let (track, car, persona) = (&self.course.track, &self.entry.car, nominee.persona());
        let key = json!([nominee.name, persona]).to_string();
        let styled = || self.styled.lock().unwrap_or_else(PoisonError::into_inner);
        let ready = styled().get(&key).cloned();
        let driver = match (ready, nominee.drivatar()) {
            (Some(driver), _) => driver,
            (None, Some(drivatar)) => Arc::new(drivatar.driver(track, car, self.reference()?)?),
            (None, None) if persona == Persona::default() => self.line()?,
            (None, None) => Arc::new(LineDriver::styled(track, car, self.reference()?, &persona)?),
        };
        let mut styled = styled();
        if styled.len() >= MOST_STYLED {
            styled.clear();
        }
        styled.insert(key, Arc::clone(&driver));
        Ok(if habits == Habits::default() { driver } else { Arc::new(driver.with_habits(habits)) })
    }

    /// One of the seats of some `racers`.
    fn seat(&self, racers: &[Option<&Nominee>], index: usize) -> Result<Seat> {
        let mut seat = Seat::new(Arc::clone(&self.entry), None);
        let Some(nominee) = racers[index] else { return Ok(seat) };
        (seat.skills, seat.mind) = (nominee.skills(), nominee.mind.as_ref().map(|mind| Arc::clone(&mind.core)));
        seat.driver = Some(match &nominee.kind {
            DriverKind::Line => Driver::Pilot(self.styled(nominee, nominee.habits())?),
            DriverKind::Drivatar(drivatar) => {
                let (traits, friends) = (drivatar.traits(), nominee.friends(index, racers));
                let driver = self.styled(nominee, traits.habits(friends))?;
                let pace = nominee.skill.or(driver.own_skill()).unwrap_or(1.0);
                let aggression = if friends == 0 { 0.0 } else { traits.aggression() };
                seat.skills = Skills { pace, tricks: pace.max(0.0), aggression, ..Skills::even(1.0) };
                Driver::Pilot(driver)
            }
            DriverKind::Waypoints => {
                let build = || Arc::new(WaypointDriver::new(&self.course.track, &self.entry.car));
                Driver::Pilot(self.waypoints.get_or_init(build).clone())
            }
            DriverKind::Actor(actor) => Driver::Actor(Arc::clone(actor)),
        });
        Ok(seat)
    }

    fn civilian(&self) -> Result<Seat> {
        let pilot: Arc<dyn Pilot> = Arc::new(self.line()?.civilian());
        Ok(Seat { civilian: true, ..Seat::new(Arc::clone(&self.entry), Some(Driver::Pilot(pilot))) })
    }
}

impl Cast<'_> {
    /// The field on one track, where the player's `car` is also that of every driver who brings none.
    fn venue(&self, track: &Track, car: &Car, bench_for: &mut impl FnMut(&Car) -> Arc<Bench>) -> Result<Venue> {
        let own = |nominee: &Option<&Nominee>| nominee.and_then(|nominee| nominee.car.clone()).unwrap_or(car.clone());
        let benches: Vec<_> = self.racers.iter().map(|nominee| bench_for(&own(nominee))).collect();
        benches.iter().try_for_each(|bench| bench.entry.check_fits(track))?;
        let seats = benches.iter().enumerate().map(|(index, bench)| bench.seat(&self.racers, index));
        let (player, car) = (&benches[0], &benches[0].entry.car);
        let mut venue = Venue::new(Arc::clone(&player.course), seats.collect::<Result<_>>()?);
        venue.agents = self.agents;
        if self.traffic > 0 {
            // Road cars would fill a track that is made for karts or models.
            let road = Car::built_in("road")?;
            let civilian = bench_for(if car.length > 0.75 * road.length { &road } else { car }).civilian()?;
            venue.seats.extend(std::iter::repeat_n(civilian, self.traffic));
        }
        if let Some(script) = &self.script {
            venue.director = Some(script.band(track, car, player.reference()?, self.racers.len() - self.agents));
            if script.has_arcade() {
                venue.arcade = Some(Arc::new(script.arcade(track, car, &*player.line()?)));
            }
        }
        Ok(venue)
    }
}

impl Workshop {
    /// The scenario for some settings. Its venues run car by car within each track. With no `player`, the caller's
    /// actions drive the first seat.
    pub fn build(&mut self, settings: &Settings, supplied: &Supplied, player: Option<&Nominee>) -> Result<Scenario> {
        check_range("num_cars", settings.cars(), 1..=MAX_CARS)?;
        let opponents = opposition(settings, supplied)?;
        let racers = std::iter::repeat_n(player, settings.agents).chain(opponents.iter().map(Some));
        self.build_for(racers.collect(), settings, supplied)
    }

    /// Likewise for some `racers`, whatever opponents the settings name. The caller drives each `None`.
    pub fn build_for(
        &mut self,
        racers: Vec<Option<&Nominee>>,
        settings: &Settings,
        supplied: &Supplied,
    ) -> Result<Scenario> {
        let rules = settings.rules();
        rules.check()?;
        check_range("traffic", settings.traffic, 0..=MAX_TRAFFIC)?;
        let venues = settings.track.len().saturating_mul(settings.car.len());
        ensure!(venues > 0, "`track` and `car` must each name at least one");
        ensure!(venues <= MAX_VENUES, "{venues} pairs of a track and a car is over the limit of {MAX_VENUES}");
        let cars = settings.car.iter().map(|name| car_named(name, supplied)).collect::<Result<Vec<_>>>()?;
        let cast = Cast {
            racers,
            agents: settings.agents,
            script: names::director(settings.director())?,
            traffic: settings.traffic,
        };

        let built = Threads::new(settings.threads)?.map(&settings.track, |name| {
            let track = track_named(name, supplied)?;
            self.venues_on(&track, &cars, &cast).within(format_args!("track {}", track.name()))
        });
        let (venues, benches): (Vec<_>, Vec<_>) = built.into_iter().collect::<Result<Vec<_>>>()?.into_iter().unzip();
        self.benches = benches.into_iter().flatten().collect();
        let identities: Vec<_> = cast.racers.iter().map(|nominee| nominee.map(Nominee::identity)).collect();
        Ok(Scenario {
            rules,
            venues: venues.into_iter().flatten().collect(),
            cast: json!([identities, cast.script]).to_string(),
            recipe: names::recipe(settings).to_string(),
        })
    }

    fn venues_on(&self, track: &Track, cars: &[Car], cast: &Cast) -> Result<(Vec<Venue>, Benches)> {
        let (mut benches, mut course) = (Benches::new(), None);
        let mut bench_for = |car: &Car| {
            let bench = benches.entry(key(track, car)).or_insert_with_key(|key| {
                let kept = self.benches.get(key).filter(|bench| bench.course.track.name() == track.name());
                kept.cloned().unwrap_or_else(|| {
                    Arc::new(Bench::new(Arc::clone(course.get_or_insert_with(|| Arc::new(Course::new(track)))), car))
                })
            });
            Arc::clone(bench)
        };
        let venues = cars.iter().map(|car| cast.venue(track, car, &mut bench_for)).collect::<Result<_>>()?;
        Ok((venues, benches))
    }
}

type Benches = BTreeMap<(u64, String), Arc<Bench>>;

fn key(track: &Track, car: &Car) -> (u64, String) {
    (track.fingerprint(), json!(car).to_string())
}

/// The track that a name stands for, which may have been supplied.
pub fn track_named(name: &str, supplied: &Supplied) -> Result<Track> {
    supplied.tracks.get(name).map_or_else(|| names::track(name), |track| Ok(track.clone()))
}

/// The car that a name stands for, which may be a supplied Drivatar's.
pub fn car_named(name: &str, supplied: &Supplied) -> Result<Car> {
    supplied.drivatars.get(name).map_or_else(|| names::car(name), |owner| Ok(owner.car().clone()))
}

/// A driver for each opponent's seat.
pub fn opposition(settings: &Settings, supplied: &Supplied) -> Result<Vec<Nominee>> {
    let seats = settings.cars() - settings.agents;
    let names = if settings.opponents.is_empty() { &["line".to_owned()][..] } else { &settings.opponents };
    let (mut resolved, mut nominees) = (BTreeMap::new(), Vec::new());
    for name in names.iter().filter(|_| settings.opponents != ["none"]) {
        ensure!(name != "none", "`none` cannot be listed with other opponents");
        let (is_director, director) = (names::is_director(name), settings.director());
        let is_agreed = !is_director || name == director || director == "none";
        ensure!(is_agreed, "`opponents` and `director` name two directors between them, `{director}` and `{name}`");
        // A driver named twice is one driver, so that it is called once a batch.
        if !resolved.contains_key(name) {
            resolved.insert(name, names::driver(if is_director { "line" } else { name }, supplied)?);
        }
        nominees.push(resolved[name].clone());
    }
    let listed = nominees.len();
    ensure!(seats == 0 || listed <= seats, "{listed} opponents are listed, but `num_cars` leaves {seats} seats");

    let mut field: Vec<_> = nominees.into_iter().cycle().take(seats).collect();
    let is_unrated = |nominee: &&mut Nominee| matches!(nominee.kind, DriverKind::Line) && nominee.skill.is_none();
    let unrated: Vec<_> = field.iter_mut().filter(is_unrated).collect();
    let steps = unrated.len() as f32 - 1.0;
    for (index, nominee) in unrated.into_iter().enumerate() {
        let share = if steps > 0.0 { index as f32 / steps } else { 0.5 };
        nominee.skill = Some(SKILLS[0] + (SKILLS[1] - SKILLS[0]) * share);
    }
    Ok(field)
}
