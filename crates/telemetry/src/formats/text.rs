//! Tables of text, and the headers that loggers put above them.

use std::borrow::Cow;

use hairpin_base::table::Table;
use hairpin_base::{Result, invalid};

use crate::log::Hints;

/// The titles under which a header names its circuit, its driver and its car.
const CIRCUIT: &[&str] = &["track", "track name", "venue", "circuit", "map"];
const DRIVER: &[&str] = &["driver", "driver name", "player", "name"];
const VEHICLE: &[&str] = &["car", "car name", "vehicle", "vehicle name"];

/// The table in a text, and what its header says.
pub fn parse(text: &str) -> Result<(Table, Hints)> {
    let text = &*if text.contains('\n') { Cow::from(text) } else { text.replace('\r', "\n").into() };
    let opening = || text.lines().map(str::trim).filter(|line| !line.is_empty()).take(500);
    if opening().any(|line| line.eq_ignore_ascii_case("[column names]")) {
        return vbo(text);
    }
    if opening().take(8).any(|line| line.starts_with("laps_ms")) {
        return dovex(text);
    }
    let table = Table::parse(text)?;
    let [circuit, driver, vehicle] =
        [CIRCUIT, DRIVER, VEHICLE].map(|keys| titled(keys, table.notes().iter().map(String::as_str)));
    Ok((table, Hints { circuit, driver, vehicle, ..Hints::default() }))
}

/// The value in a title such as `Track: monza` or `Track name,"Tianma"`.
fn titled<'a>(keys: &[&str], mut titles: impl Iterator<Item = &'a str>) -> Option<String> {
    let bare = |text: &'a str| text.trim_matches([' ', '\t', '"', ',', ';']);
    titles.find_map(|title| {
        let (key, value) = title.split_once([':', ',', ';', '\t'])?;
        let is_wanted = keys.contains(&&*bare(key).to_lowercase());
        (is_wanted && !bare(value).is_empty()).then(|| bare(value).to_owned())
    })
}

/// The table whose header is `names` and whose rows are the lines after `skipped`, with its line numbers kept.
fn table_after(text: &str, skipped: usize, names: &str) -> Result<Table> {
    let rows: String = text.split_inclusive('\n').skip(skipped + 1).collect();
    Table::parse(&format!("{}{names}\n{rows}", "\n".repeat(skipped)))
}

/// Racelogic's VBO: sections in brackets, times as HHMMSS, and minutes of arc with west positive.
fn vbo(text: &str) -> Result<(Table, Hints)> {
    let lines = || text.lines().map(str::trim);
    let start = |name: &str| lines().position(|line| line.eq_ignore_ascii_case(name));
    let data = start("[data]").ok_or_else(|| invalid!("this VBO file has no [data] section"))?;
    let section = |name: &str| {
        lines().skip(start(name).map_or(usize::MAX, |line| line + 1)).take_while(|line| !line.starts_with('['))
    };
    let names = section("[column names]").collect::<Vec<_>>().join(" ");
    let finish = section("[laptiming]").find_map(|line| {
        let words = line.strip_prefix("Start")?.split_whitespace();
        let degrees: Vec<f64> = words.map_while(|word| word.parse().ok()).map(|minutes: f64| minutes / 60.0).collect();
        // Racelogic puts longitude first, and RaceBox latitude.
        let [a, b, c, d] = *degrees.first_chunk()?;
        Some(vec![[[a, -b], [c, -d]], [[b, -a], [d, -c]]])
    });
    let hints = Hints {
        units: &[("time", "hhmmss"), ("lat", "min"), ("lon", "min")],
        is_westward: true,
        finish: finish.unwrap_or_default(),
        circuit: titled(CIRCUIT, lines().take(data)),
        driver: titled(DRIVER, lines().take(data)),
        vehicle: titled(VEHICLE, lines().take(data)),
        ..Hints::default()
    };
    Ok((table_after(text, data, &names)?, hints))
}

/// Dove's logger: a table of the session, a list of lap times, padding, and then the log.
fn dovex(text: &str) -> Result<(Table, Hints)> {
    let lines = || text.lines().map(str::trim);
    let header = lines().enumerate().find(|(_, line)| line.starts_with("timestamp"));
    let (skipped, names) = header.ok_or_else(|| invalid!("this .dovex file has a header but no log"))?;
    let above: Vec<Vec<_>> = lines()
        .take(skipped)
        .filter(|line| !line.is_empty())
        .take(8)
        .map(|line| line.split(',').map(str::trim).collect())
        .collect();
    let under =
        |name: &str| above.windows(2).find_map(|pair| pair[1].get(pair[0].iter().position(|cell| *cell == name)?..));
    let name: Vec<_> = ["short_name", "course"].into_iter().filter_map(|name| under(name)?.first().copied()).collect();
    let lap_times = under("laps_ms").unwrap_or_default().iter().filter_map(|cell| cell.parse::<f64>().ok());
    let hints = Hints {
        circuit: Some(name.join(" ").trim().to_owned()).filter(|name| !name.is_empty()),
        driver: under("driver").and_then(<[_]>::first).filter(|name| !name.is_empty()).map(|&name| name.into()),
        lap_times: lap_times.map(|time| time / 1e3).collect(),
        ..Hints::default()
    };
    Ok((table_after(text, skipped, names)?, hints))
}
