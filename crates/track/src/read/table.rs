//! Tables of a centre line, in metres or degrees, or of pairs of points on the edges.

use hairpin_base::table::Table;
use hairpin_base::{Result, ensure, invalid};

use super::columns::Columns;
use super::columns::Quantity::{self, Banking, Kerb, Latitude, Longitude, Runoff, Wall, Width, X, Y, Z};
use super::columns::Side::{self, Centre, Left, Right};
use super::globe::{self, Fix};
use crate::survey::{GivenVerge, Origin, Survey, check_count};
use crate::{Points, TrackOptions, limits, saved};

pub fn read(table: &Table, options: &TrackOptions) -> Result<Survey> {
    let columns = Columns::of(table)?;
    let lines: Vec<_> = (0..table.len()).map(|row| table.line(row)).collect();
    let survey = match (positions(&columns, Left)?, positions(&columns, Right)?) {
        // Any other positions beside the edges are a racing line, not the centre.
        (Some(left), Some(right)) => {
            Survey::of_edges(&left.into_iter().zip(right).map(Into::into).collect::<Vec<_>>())?
        }
        (None, None) => centre_line(&columns, &lines, options)?,
        _ => return Err(invalid!("found only one edge among the columns {}", columns.listed())),
    };
    Ok(Survey { verges: verges(&columns)?, closed: saved::is_closed(table), lines, ..survey })
}

fn positions(columns: &Columns, side: Side) -> Result<Option<Vec<[f64; 3]>>> {
    let (Some(x), Some(y)) = (columns.numbers(side, X)?, columns.numbers(side, Y)?) else { return Ok(None) };
    // Where only the centre or one edge has heights, the road is level across.
    let z = [side, Centre, Left, Right].into_iter().find_map(|side| columns.numbers(side, Z).transpose());
    let z = z.unwrap_or_else(|| Ok(vec![0.0; x.len()]))?;
    Ok(Some((0..x.len()).map(|row| [x[row], y[row], z[row]]).collect()))
}

fn centre_line(columns: &Columns, lines: &[usize], options: &TrackOptions) -> Result<Survey> {
    let get = |quantity: Quantity| columns.numbers(Centre, quantity);
    let (xy, origin) = if let (Some(x), Some(y)) = (get(X)?, get(Y)?) {
        (x.into_iter().zip(y).map(Into::into).collect(), Origin::Centre)
    } else if let (Some(latitudes), Some(longitudes)) = (get(Latitude)?, get(Longitude)?) {
        let fix = |(latitude, longitude)| Fix { latitude, longitude, height: 0.0 };
        let fixes: Vec<_> = latitudes.into_iter().zip(longitudes).map(fix).collect();
        (globe::flattened(&fixes, lines)?, Origin::Globe)
    } else {
        let found = columns.listed();
        return Err(invalid!(
            "expected columns x and y, lat and lon, or left_x, left_y, right_x and right_y; found {found}"
        ));
    };
    check_count(xy.len())?;
    let (width_left, width_right) = match (columns.numbers(Left, Width)?, columns.numbers(Right, Width)?) {
        (None, None) => {
            let half = get(Width)?.map(|widths| widths.iter().map(|width| width / 2.0).collect());
            (half.clone(), half)
        }
        (Some(left), Some(right)) => (Some(left), Some(unsigned(right))),
        _ => return Err(invalid!("found a width for only one side among the columns {}", columns.listed())),
    };
    let (z, banking) = (get(Z)?, get(Banking)?);
    let points = Points { xy, z, width_left, width_right, banking, width: options.width, closed: None };
    Ok(Survey { origin, ..Survey::of_points(points)? })
}

/// Some tools give the right edge as an offset, negative throughout.
fn unsigned(widths: Vec<f64>) -> Vec<f64> {
    if widths.iter().all(|&width| width < 0.0) { widths.iter().map(|width| -width).collect() } else { widths }
}

fn verges(columns: &Columns) -> Result<Vec<[GivenVerge; 2]>> {
    let (table, mut verges) = (columns.table, Vec::new());
    for (index, side) in [Left, Right].into_iter().enumerate() {
        let (kerbs, walls) = (columns.numbers(side, Kerb)?, columns.numbers(side, Wall)?);
        let runoff = columns.find(side, Runoff);
        if kerbs.is_none() && walls.is_none() && runoff.is_none() {
            continue;
        }
        verges.resize(table.len(), [GivenVerge::default(); 2]);
        for (row, verge) in verges.iter_mut().enumerate() {
            let [kerb, wall] = [&kerbs, &walls].map(|list| list.as_ref().map(|list| list[row]));
            let fits = [kerb, wall].iter().flatten().all(|metres| (0.0..=*limits::WIDTH.end()).contains(metres));
            ensure!(fits, "line {}: a kerb or wall must be from 0 to {} m out", table.line(row), limits::WIDTH.end());
            let runoff = runoff.map(|column| saved::surface(table, row, column)).transpose()?;
            verge[index] = GivenVerge { kerb, runoff, wall };
        }
    }
    Ok(verges)
}
