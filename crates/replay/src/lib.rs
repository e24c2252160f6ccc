//! Replays: poses, controls, events and the ground that they happened on. docs/formats.md gives the file's layout.
//!
//! A replay holds all that is drawn, so showing one never simulates, and it outlives any change to the physics.

mod city;
mod offroad;
mod scene;
mod table;

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
pub use city::{City, Curve, Extra, Junction, Plot, Route, Street, Strip};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use hairpin_base::files::{self, MB};
use hairpin_base::{Context, Error, Result, ensure, invalid};
use hairpin_pages::Page;
pub use offroad::{Camp, Ground, Offroad, Sheet};
pub use scene::{Entrant, Event, Mind, Outline, Pits, Prop, Road, Scene, Thought};
use serde::{Deserialize, Serialize};
pub use table::{Column, Table, TableWriter};

const FORMAT: &str = "replay";
/// Version 2 added cities, and 3 rough ground. A replay is written as the first version that can hold it.
const VERSION: u32 = 3;
/// The largest file, before and after unpacking.
const MOST_BYTES: u64 = 64 * MB;
/// The most numbers in all its tables, which is what a browser must hold.
const MOST_VALUES: usize = 40_000_000;
/// The columns that a viewer is asked to fill in for a table that lacks them.
const IMPLIED_COLUMNS: usize = 48;

/// A race, or a drive through a city or off road, to watch again. Clones are cheap.
#[derive(Clone, PartialEq)]
pub struct Replay(Arc<Footage>);

/// What a replay holds. Each table has a row for each frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footage {
    /// What does not move.
    pub scene: Scene,
    /// Each frame's `time`.
    pub frames: Table,
    /// The pose, controls and standing of each of the scene's cars.
    pub cars: Vec<Table>,
    /// What the first car's driver was given, as `FEATURE.N`.
    pub observation: Table,
    /// In order.
    pub events: Vec<Event>,
    /// What the cars' minds did, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thoughts: Vec<Thought>,
    /// What they were running, whenever that changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outlines: Vec<Outline>,
    /// In a city, every car, person and animal that is drawn. The scene's cars are then only points of view.
    /// Off road, the props and the things to pick up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extras: Vec<Extra>,
    /// Away from a circuit, where the scene's cars were going, whenever that changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Route>,
    /// Whether the race went on for longer than a replay can.
    pub is_cut: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored<Contents> {
    format: String,
    version: u32,
    footage: Contents,
}

impl Replay {
    /// The endings of the names that it can be saved under.
    #[doc(hidden)]
    pub const ENDINGS: &[&str] = &["replay", "html", "htm"];

    #[doc(hidden)]
    pub fn new(footage: Footage) -> Self {
        Self(Arc::new(footage))
    }

    /// Reads a `.replay` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&files::read(path.as_ref(), MOST_BYTES)?).within(path.as_ref().display())
    }

    /// Writes a `.replay` file; or, to a name that ends in `.html`, a page that shows it and needs nothing else.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::check_ending(path.as_ref(), Self::ENDINGS)?;
        let is_page = hairpin_pages::is_page(path.as_ref());
        files::write(path.as_ref(), &if is_page { self.to_html()?.into_bytes() } else { self.to_bytes()? })
    }

    /// The seconds that it lasts.
    pub fn duration(&self) -> f64 {
        self.0.frames.values("time").last().unwrap_or_default()
    }

    /// What the cars' minds did, and why, in order.
    pub fn trace(&self) -> &[Thought] {
        &self.0.thoughts
    }

    /// A page that shows it, and needs nothing else.
    pub fn to_html(&self) -> Result<String> {
        Ok(Page::Viewer.html(&self.0.scene.name, &serde_json::json!({ "replay": self.to_base64()? })))
    }

    #[doc(hidden)]
    pub fn to_base64(&self) -> Result<String> {
        Ok(BASE64_STANDARD.encode(self.to_bytes()?))
    }

    #[doc(hidden)]
    pub fn from_base64(text: &str) -> Result<Self> {
        Self::from_bytes(&BASE64_STANDARD.decode(text).map_err(Error::invalid)?)
    }

    #[doc(hidden)]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Scene { city, offroad, .. } = &self.0.scene;
        let version = if offroad.is_some() { VERSION } else { 1 + u32::from(city.is_some()) };
        let stored = Stored { format: FORMAT.into(), version, footage: &*self.0 };
        let (json, mut packer) =
            (serde_json::to_vec(&stored).map_err(Error::failed)?, GzEncoder::new(Vec::new(), Compression::new(7)));
        packer.write_all(&json).and_then(|()| packer.finish()).map_err(Error::failed)
    }

    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        // A browser or an archive tool may have unpacked it.
        let mut json = Vec::new();
        if bytes.starts_with(&[0x1f, 0x8b]) {
            let unpacked = GzDecoder::new(bytes).take(MOST_BYTES + 1).read_to_end(&mut json);
            unpacked.map_err(|error| invalid!("it is damaged or cut short: {error}"))?;
            ensure!(json.len() as u64 <= MOST_BYTES, "unpacked, it is over the limit of {} MB", MOST_BYTES / MB);
        }
        let json = files::decode(if json.is_empty() { bytes } else { &json });
        let head = serde_json::from_str::<Stored<serde::de::IgnoredAny>>(&json).ok();
        let version = head.filter(|head| head.format == FORMAT).ok_or_else(|| invalid!("it is not a replay"))?.version;
        ensure!(
            version <= VERSION,
            "it is a replay of version {version}, from a newer Hairpin; this one reads {VERSION}"
        );
        let stored: Stored<Footage> =
            serde_json::from_str(&json).map_err(|error| invalid!("it is damaged: {error}"))?;
        stored.footage.check().within("it is damaged").map(|()| Self::new(stored.footage))
    }

    #[doc(hidden)]
    pub fn footage(&self) -> &Footage {
        &self.0
    }
}

impl Footage {
    fn check(&self) -> Result<()> {
        let Self { scene, frames, cars, observation, events, extras, routes, .. } = self;
        let timed = || cars.iter().chain([frames, observation]);
        let tables = || timed().chain(scene.roads.iter().map(|road| &road.sections)).chain([&scene.line]);
        let sizes = tables().map(|table| table.size(IMPLIED_COLUMNS)).chain(extras.iter().map(Extra::values));
        let values = sizes.chain(scene.offroad.iter().map(Offroad::values)).fold(0, usize::saturating_add);
        ensure!(values <= MOST_VALUES, "its {values} numbers are over the limit of {MOST_VALUES}");
        tables().try_for_each(Table::check)?;
        scene.check()?;
        ensure!(cars.len() == scene.cars.len(), "it has tables for {} of {} cars", cars.len(), scene.cars.len());
        ensure!(frames.rows() > 0, "it has no frames");
        ensure!(timed().all(|table| table.rows() == frames.rows()), "its tables differ in length");
        ensure!(frames.values("time").is_sorted_by(|a, b| a < b), "its times do not rise");
        let mut named = events.iter().flat_map(|event| [Some(event.car), event.other, event.at_fault]).flatten();
        ensure!(named.all(|car| car < cars.len()), "an event names a car that is not in it");
        extras.iter().try_for_each(|extra| extra.check(frames.rows()))?;
        routes.iter().try_for_each(|route| route.check(cars.len()))
    }
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Scene { name, cars, .. }, seconds) = (&self.0.scene, self.duration());
        write!(out, "Replay({name:?}, {} car{}, {seconds:.1} s)", cars.len(), if cars.len() == 1 { "" } else { "s" })
    }
}
