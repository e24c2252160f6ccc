//! GeoJSON, and the JSON in which lap timers keep their maps.

use hairpin_base::files::MB;
use hairpin_base::{Context, Result, ensure, invalid};
use serde_json::Value;

use super::globe::{self, Fix};
use crate::TrackOptions;
use crate::plane::distance;
use crate::survey::Survey;

/// Parsed JSON takes many times the memory of its text.
const MAX_BYTES: u64 = 32 * MB;
const LATITUDE: &[&str] = &["lat", "latitude"];
const LONGITUDE: &[&str] = &["lon", "lng", "long", "longitude"];
const HEIGHT: &[&str] = &["elev", "ele", "elevation", "alt", "altitude"];

pub fn read(text: &str, options: &TrackOptions) -> Result<Survey> {
    ensure!(text.len() as u64 <= MAX_BYTES, "a JSON track is limited to {} MB", MAX_BYTES / MB);
    let root: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        let message = error.to_string();
        invalid!("line {}: not valid JSON: {}", error.line(), message.split(" at line").next().unwrap_or_default())
    })?;
    // A bare list of pairs could be metres or degrees, either way round.
    ensure!(!root[0].is_array(), "a bare list of numbers does not say what they are; write GeoJSON or a table");
    let listed = field(&root, &["pts", "points"]).unwrap_or(&root).as_array();
    let fixes = match listed.filter(|points| points.first().is_some_and(|first| field(first, LATITUDE).is_some())) {
        Some(points) => timer_map(points, field(&root, &["start_finish"]))?,
        None => longest_line(&root)?,
    };
    globe::survey(&fixes, Vec::new(), options)
}

fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let mut fields = object.as_object()?.iter();
    fields.find(|(key, _)| names.iter().any(|name| key.eq_ignore_ascii_case(name))).map(|(_, value)| value)
}

/// A number, which may be in quotes; NaN for none.
fn number(value: Option<&Value>, what: &str) -> Result<f64> {
    match value {
        None | Some(Value::Null) => Ok(f64::NAN),
        Some(Value::String(text)) if text.is_empty() => Ok(f64::NAN),
        Some(value) => value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).ok_or_else(|| {
            invalid!("{what} {} is not a number", value.to_string().chars().take(40).collect::<String>())
        }),
    }
}

fn fix([latitude, longitude, height]: [Option<&Value>; 3]) -> Result<Fix> {
    let (latitude, longitude) = (number(latitude, "latitude")?, number(longitude, "longitude")?);
    ensure!(!latitude.is_nan() && !longitude.is_nan(), "it needs a latitude and a longitude");
    Ok(Fix { latitude, longitude, height: number(height, "elevation")? })
}

/// Points in whole ten-millionths of a degree and millimetres, or else in degrees and metres.
fn timer_map(points: &[Value], start: Option<&Value>) -> Result<Vec<Fix>> {
    let read = |point: &Value| fix([LATITUDE, LONGITUDE, HEIGHT].map(|names| field(point, names)));
    let fixes = points.iter().enumerate().map(|(index, point)| read(point).within(format_args!("point {index}")));
    let mut fixes = fixes.collect::<Result<Vec<_>>>()?;
    let is_scaled = fixes.iter().all(|fix| fix.latitude.fract() == 0.0 && fix.longitude.fract() == 0.0);
    let start = start.and_then(|start| read(start).ok());
    // A lap starts at the timing line, wherever the list does.
    if let Some(start) = start.filter(|_| same_place(&fixes[0], &fixes[fixes.len() - 1]) && fixes.len() > 2) {
        fixes.pop();
        let gap = |fix: &Fix| distance([fix.latitude, fix.longitude], [start.latitude, start.longitude]);
        let nearest = (0..fixes.len()).min_by(|&a, &b| gap(&fixes[a]).total_cmp(&gap(&fixes[b]))).unwrap_or(0);
        fixes.rotate_left(nearest);
        fixes.push(fixes[0]);
    }
    for fix in fixes.iter_mut().filter(|_| is_scaled) {
        *fix = Fix { latitude: fix.latitude / 1e7, longitude: fix.longitude / 1e7, height: fix.height / 1e3 };
    }
    Ok(fixes)
}

fn same_place(a: &Fix, b: &Fix) -> bool {
    (a.latitude, a.longitude) == (b.latitude, b.longitude)
}

/// The longest line in some GeoJSON, which leaves out the pit lane. Lines that follow on, such as sectors, are one.
fn longest_line(root: &Value) -> Result<Vec<Fix>> {
    let mut lists = Vec::new();
    find_lines(root, &mut lists);
    let mut lines: Vec<Vec<Fix>> = Vec::new();
    for list in lists {
        let read = |(index, point): (usize, &Value)| {
            fix([1, 0, 2].map(|axis| point.get(axis))).within(format_args!("point {index}"))
        };
        let line = list.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        let leads_on = |last: &[Fix]| {
            let end = &last[last.len() - 1];
            same_place(end, &line[0]) && !same_place(end, &last[0])
        };
        match lines.last_mut() {
            Some(last) if leads_on(last) => last.extend(line),
            _ => lines.push(line),
        }
    }
    let length = |line: &[Fix]| -> Result<f64> {
        Ok(globe::flattened(line, &[])?.windows(2).map(|pair| distance(pair[0], pair[1])).sum())
    };
    let measured = lines.into_iter().map(|line| Ok((length(&line)?, line))).collect::<Result<Vec<_>>>()?;
    let longest = measured.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    longest.map(|(_, line)| line).ok_or_else(|| {
        invalid!("found neither a GeoJSON LineString or Polygon, nor a list `pts` of points with `lat` and `lon`")
    })
}

/// Gathers every list of two or more positions. The parser has already limited the depth.
fn find_lines<'a>(value: &'a Value, lines: &mut Vec<&'a [Value]>) {
    match value {
        Value::Array(items) if items.len() > 1 && items[0].get(0).is_some_and(|first| !first.is_array()) => {
            lines.push(items);
        }
        Value::Array(items) => items.iter().for_each(|item| find_lines(item, lines)),
        _ if field(value, &["type"]).is_some_and(|kind| kind == "MultiPoint") => {}
        _ => {
            let parts = ["features", "geometry", "geometries", "coordinates"];
            parts.iter().filter_map(|part| field(value, &[part])).for_each(|part| find_lines(part, lines));
        }
    }
}
