//! What each column of a track's table means, from its name.

use hairpin_base::table::{Column, Table};
use hairpin_base::{Result, ensure, invalid};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Centre,
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    X,
    Y,
    Z,
    Latitude,
    Longitude,
    Width,
    Banking,
    Kerb,
    Runoff,
    Wall,
}

type Meaning = (Side, Quantity);

/// Words that add nothing to a column's meaning. Of two that start alike, the longer comes first.
const FILLERS: &[&str] = &[
    "boundary",
    "bounds",
    "bound",
    "border",
    "edge",
    "side",
    "position",
    "pos",
    "coordinate",
    "coord",
    "centre",
    "center",
    "line",
    "track",
    "road",
    "lane",
    "world",
    "local",
    "utm",
    "gps",
    "ref",
    "angle",
    "total",
];

/// A table whose columns' meanings are known.
pub struct Columns<'a> {
    pub table: &'a Table,
    meanings: Vec<Option<Meaning>>,
}

impl<'a> Columns<'a> {
    pub fn of(table: &'a Table) -> Result<Self> {
        let mut meanings: Vec<_> = table.columns().iter().map(|column| meaning(&column.key)).collect();
        if !table.has_plain_header() && meanings.iter().all(Option::is_none) {
            meanings = by_position(table)?;
        }
        let columns = Self { table, meanings };
        for (index, Column { name, key, .. }) in table.columns().iter().enumerate() {
            let first = columns.meanings[index].and_then(|(side, quantity)| columns.find(side, quantity));
            if let Some(first) = first.filter(|&first| first != index) {
                return Err(invalid!(
                    "columns `{}` and `{name}` mean the same; remove one",
                    table.columns()[first].name
                ));
            }
            // Passing over a width would give a track of the default width without a word.
            let has_widths = columns.meanings.iter().flatten().any(|&(_, quantity)| quantity == Quantity::Width);
            let is_lost = first.is_none() && (key.contains("width") || key.starts_with("wtr")) && !has_widths;
            ensure!(!is_lost, "cannot tell what `{name}` is; name widths `width`, or `width_left` and `width_right`");
        }
        Ok(columns)
    }

    pub fn find(&self, side: Side, quantity: Quantity) -> Option<usize> {
        self.meanings.iter().position(|meaning| *meaning == Some((side, quantity)))
    }

    /// A column in metres, radians for banking, or degrees for the globe. Only heights may have gaps.
    pub fn numbers(&self, side: Side, quantity: Quantity) -> Result<Option<Vec<f64>>> {
        let Some(column) = self.find(side, quantity) else { return Ok(None) };
        let factor = factor(&self.table.columns()[column], quantity)?;
        let numbers =
            if quantity == Quantity::Z { self.table.numbers_with_gaps(column) } else { self.table.numbers(column) };
        Ok(Some(numbers?.into_iter().map(|number| number * factor).collect()))
    }

    /// The names of the first few columns, for an error.
    pub fn listed(&self) -> String {
        let names = self.table.columns().iter().take(12).map(|column| column.name.chars().take(30).collect());
        names.collect::<Vec<String>>().join(", ")
    }
}

fn meaning(key: &str) -> Option<Meaning> {
    // Banking and edges are found from the geometry, so inner and outer serve as well as left and right.
    let words = [("left", Side::Left), ("right", Side::Right), ("inner", Side::Left), ("outer", Side::Right)];
    let (word, side) = words.into_iter().find(|(word, _)| key.contains(word)).unwrap_or(("", Side::Centre));
    let rest = FILLERS.iter().fold(key.replacen(word, "", 1), |rest, filler| rest.replacen(filler, "", 1));
    let quantity = match rest.as_str() {
        "x" | "xm" | "east" | "easting" => Quantity::X,
        "y" | "ym" | "north" | "northing" => Quantity::Y,
        "z" | "zm" | "elevation" | "elev" | "ele" | "altitude" | "alt" | "height" => Quantity::Z,
        _ if matches!(word, "inner" | "outer") => return None,
        "lat" | "latitude" => Quantity::Latitude,
        "lon" | "lng" | "long" | "longitude" => Quantity::Longitude,
        "w" | "wm" | "wtr" | "wtrm" | "width" | "widthm" => Quantity::Width,
        "" | "d" | "dist" | "distance" | "halfwidth" if side != Side::Centre => Quantity::Width,
        "wl" | "widthl" | "wtrl" => return Some((Side::Left, Quantity::Width)),
        "wr" | "widthr" | "wtrr" => return Some((Side::Right, Quantity::Width)),
        "banking" | "bankingrad" | "bank" => Quantity::Banking,
        "kerb" | "curb" => Quantity::Kerb,
        "runoff" | "surface" if side != Side::Centre => Quantity::Runoff,
        "wall" => Quantity::Wall,
        _ => return None,
    };
    Some((side, quantity))
}

/// Without names, columns are in the order of TUM's racetrack database.
fn by_position(table: &Table) -> Result<Vec<Option<Meaning>>> {
    let mut meanings = vec![(Side::Centre, Quantity::X), (Side::Centre, Quantity::Y)];
    let widths = [(Side::Right, Quantity::Width), (Side::Left, Quantity::Width)];
    let could_be_width = |column| Ok(table.numbers(column)?.iter().all(|value| (0.1..=40.0).contains(value)));
    match table.columns().len() {
        2 => {}
        3 if !could_be_width(2)? => meanings.push((Side::Centre, Quantity::Z)),
        3 => return Err(invalid!("the third column could be z or width; add a header row, such as x,y,width")),
        4 => meanings.extend(widths),
        5 => meanings.extend(widths.into_iter().chain([(Side::Centre, Quantity::Banking)])),
        1 => return Err(invalid!("found no columns of numbers; {}", super::FORMATS)),
        count => return Err(invalid!("{count} columns need a header row to name them, such as x,y,z,width")),
    }
    Ok(meanings.into_iter().map(Some).collect())
}

fn factor(column: &Column, quantity: Quantity) -> Result<f64> {
    let is_degrees = matches!(column.unit.as_str(), "deg" | "degrees" | "°");
    Ok(match (quantity, column.unit.as_str()) {
        (_, "") | (Quantity::Banking, "rad" | "radians") => 1.0,
        (Quantity::Banking, _) if is_degrees => 1f64.to_radians(),
        (Quantity::Latitude | Quantity::Longitude, "rad" | "radians") => 1f64.to_degrees(),
        (Quantity::Latitude | Quantity::Longitude, _) => 1.0,
        (Quantity::Banking, _) => return Err(invalid!("`{}` must be in rad or deg", column.name)),
        (_, "m" | "metre" | "metres" | "meter" | "meters") => 1.0,
        (_, "km") => 1000.0,
        (_, "cm") => 0.01,
        (_, "mm") => 0.001,
        (_, "ft" | "feet") => 0.3048,
        (_, "yd") => 0.9144,
        _ => return Err(invalid!("`{}` must be in m, km, cm, mm, ft or yd", column.name)),
    })
}
