//! `hairpin city`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use clap::{Args, Subcommand};
use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure, files};
use hairpin_streets::plane::Bounds;
use hairpin_streets::{Entry, Streets};
use hairpin_traffic::{Referee, Rules, STEP, Settings, Traffic};
use serde_json::json;

use super::{Output, finite, note, with_changes};
use crate::city::TrafficFilm;
use crate::{Options, names};

#[derive(Subcommand)]
pub enum CityCommand {
    /// Run traffic on its own, and report on it
    Run(Run),
    /// Describe a city's map
    Info {
        #[command(flatten)]
        map: Map,
    },
    /// Draw a city's map as a PNG
    Draw {
        #[command(flatten)]
        map: Map,
        /// The picture's file
        #[arg(long, value_name = "FILE", default_value = "city.png", value_parser = super::picture)]
        out: PathBuf,
        /// Draw only so many metres round a point
        #[arg(long, num_args = 3, value_names = ["X", "Y", "METRES"], value_parser = finite, allow_negative_numbers = true)]
        around: Option<Vec<f64>>,
    },
}

#[derive(Args)]
pub struct Map {
    /// generated:SEED, rough:SEED, grid:20x20, or an OpenStreetMap file: .osm, .osm.gz or .osm.pbf
    city: String,
    /// Traffic keeps to the left
    #[arg(long)]
    left_hand: bool,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    map: Map,
    /// Cars to keep on the road [default: 15 a kilometre of lane]
    #[arg(long)]
    vehicles: Option<usize>,
    /// Simulated minutes, up to a week
    #[arg(long, default_value_t = 5.0, value_parser = finite)]
    minutes: f64,
    /// Let drivers lose control
    #[arg(long)]
    accidents: bool,
    /// Film the traffic within 250 m of one car, for up to an hour, for `hairpin watch`; or to an .html file, as a page
    #[arg(long, value_name = "OUT.replay", value_parser = super::replay)]
    replay: Option<PathBuf>,
    /// Fixes everything random
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Change any other setting of the traffic, as in --set weather=rain
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Map {
    fn read(&self) -> Result<Streets> {
        let streets = names::city(&self.city, self.left_hand)?;
        streets.warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
        Ok(streets)
    }
}

impl CityCommand {
    pub fn run(self) -> Result<Output> {
        match self {
            Self::Run(run) => run.run(),
            Self::Info { map } => Ok(describe(&map.read()?)),
            Self::Draw { map, out, around } => {
                let window =
                    around.map(|numbers| Bounds::around([numbers[0], numbers[1]].map(|x| x as f32), numbers[2] as f32));
                files::write(&out, &hairpin_view::streets_picture(&map.read()?, window)?)?;
                Ok(Output::new(format!("wrote {}", out.display()), json!({ "picture": out })))
            }
        }
    }
}

fn describe(streets: &Streets) -> Output {
    let entering = |entry: Entry| streets.roads.iter().filter(|road| road.entry == entry).count();
    let counts = [
        ("roads", streets.roads.len()),
        ("one_way_roads", streets.roads.iter().filter(|road| road.opposite.is_none()).count()),
        ("roundabout_roads", streets.roads.iter().filter(|road| road.is_roundabout).count()),
        ("junctions", streets.junctions.len()),
        ("signals", streets.junctions.iter().filter(|junction| junction.signal.is_some()).count()),
        ("stop_signs", entering(Entry::StopSign)),
        ("give_way_signs", entering(Entry::GiveWay)),
        ("crossings", streets.crossings.len()),
        ("parking_places", streets.parkings.iter().map(|parking| parking.places.len()).sum()),
        ("stations", streets.stations.len()),
        ("shortcuts", streets.shortcuts.len()),
        ("buildings", streets.buildings.len()),
    ];
    let ([width, height], lane_km) = (streets.bounds().size(), streets.lane_km());
    let mut json = json!({ "name": streets.name, "side": streets.side, "size_m": [width, height], "lane_km": lane_km });
    let side = format!("{:?}", streets.side).to_lowercase();
    let mut text =
        format!("{}: {width:.0} × {height:.0} m, {lane_km:.1} km of lanes, driving on the {side}\n", streets.name);
    for (key, count) in counts {
        json[key] = count.into();
        text += &format!("\n{count:>8} {}", key.replace('_', " "));
    }
    json["warnings"] = json!(streets.warnings);
    Output::new(text, json)
}

impl Run {
    /// The clock runs for the traffic's steps, and not for the referee who checks every one.
    fn run(self) -> Result<Output> {
        check_range("minutes", self.minutes, 0.001..=10_080.0)?;
        let given = Settings { vehicles: self.vehicles, accidents: self.accidents, ..Settings::default() };
        let settings: Settings = with_changes(Options::new(), &self.set)?.over(&given)?;
        ensure!(settings.bubble_m.is_none(), "a bubble is round an agent, and traffic on its own has none");
        settings.check()?;
        self.replay.iter().try_for_each(|path| hairpin_judge::check_writable(path))?;
        let rules = Rules::new(Arc::new(self.map.read()?), settings)?;
        let (mut traffic, mut referee) = (Traffic::new(&rules, &Stream::new(self.seed), &[]), Referee::default());
        let (steps, stopping) =
            (((self.minutes * 60.0 / f64::from(STEP)).round() as u64).max(1), super::stop_on_signal());
        let (mut done, mut spent, mut travelled) = (0, Duration::ZERO, 0.0);
        referee.watch(traffic.cars(&rules));
        let mut film = self.replay.as_ref().map(|_| TrafficFilm::new(&rules, &traffic));
        while done < steps && !stopping.load(Ordering::Relaxed) {
            let start = Instant::now();
            traffic.step(&rules, &[]);
            spent += start.elapsed();
            referee.watch(traffic.cars(&rules).inspect(|car| travelled += f64::from(car.speed)));
            film.iter_mut().for_each(|film| film.follow(&rules, &traffic));
            done += 1;
        }
        film.into_iter().zip(&self.replay).try_for_each(|(film, path)| film.develop(&rules).save(path))?;

        let (tally, collisions, teleports) = (traffic.tally(), referee.collisions(), referee.teleports());
        let (rate, minutes) =
            (tally.updates as f64 / spent.as_secs_f64().max(1e-9), done as f64 * f64::from(STEP) / 60.0);
        let (vehicles, speed) = (tally.updates as f64 / done.max(1) as f64, travelled / tally.updates.max(1) as f64);
        let text = format!(
            "{}: {vehicles:.0} cars for {minutes:.1} minutes, at {speed:.1} m/s on average\n\
             {} trips completed, and {} cars left the map; the longest wait was {:.0} s\n\
             {collisions} collisions, {teleports} teleports, {} losses of control\n\
             {:.1} M vehicle updates/s",
            rules.streets.name,
            tally.trips,
            tally.exits,
            tally.longest_wait_s,
            tally.accidents,
            rate / 1e6
        );
        let json = json!({
            "vehicle_updates_per_s": rate,
            "collisions": collisions,
            "trips_completed": tally.trips,
            "longest_wait_s": tally.longest_wait_s,
            "teleports": teleports,
            "vehicles": vehicles,
            "minutes": minutes,
            "mean_speed": speed,
            "exits": tally.exits,
            "accidents": tally.accidents,
            "lane_km": rules.streets.lane_km(),
            "version": env!("CARGO_PKG_VERSION"),
            "settings": rules.settings,
        });
        Ok(Output { text, json, interrupted: done < steps })
    }
}
