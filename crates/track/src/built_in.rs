//! The tracks that ship with Hairpin, from their layouts in `configs/tracks`.

use hairpin_base::Result;
use hairpin_base::table::Table;

use crate::layout::{Corner, Layout};
use crate::{Track, saved};

macro_rules! built_in {
    ($($name:literal),*) => {
        const NAMES: &[&str] = &[$($name),*];
        const LAYOUTS: &[&str] = &[$(include_str!(concat!("../../../configs/tracks/", $name, ".csv"))),*];
    };
}

built_in!(
    "larkhill",
    "falcon-ridge",
    "vellano",
    "harbour-street",
    "twin-loops",
    "copper-bowl",
    "thistle-kart",
    "atrium",
    "raven-pass"
);

impl Track {
    /// The names of the built-in tracks. The first is the default.
    pub const BUILT_IN: &[&str] = NAMES;

    /// The built-in track with this name.
    pub fn built_in(name: &str) -> Option<Self> {
        let text = LAYOUTS[NAMES.iter().position(|known| *known == name)?];
        Some(layout(text).and_then(|layout| layout.track(name)).expect("the tests build every built-in track"))
    }
}

fn layout(text: &str) -> Result<Layout> {
    let table = Table::parse(text)?;
    let columns = (0..6).map(|column| table.numbers(column)).collect::<Result<Vec<_>>>()?;
    let corners = (0..table.len()).map(|row| {
        let [x, y, radius, z, width, banking] = std::array::from_fn(|column| columns[column][row]);
        Corner { xy: [x, y], radius, z, width, banking: banking.to_radians() }
    });
    Ok(Layout { corners: corners.collect(), closed: saved::is_closed(&table).unwrap_or(true) })
}
