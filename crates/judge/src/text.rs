//! Reports and ladders as tables for a terminal.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::json;

use crate::statistics::Interval;
use crate::summary::{FIGURES, Figure, Kind, Topic};
use crate::{CarResult, Difference, Ladder, Report, TrackSummary, Verdicts};

const MISSING: &str = "-";

type Row = Vec<String>;

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut blocks = vec![table(&figures(self), &[0]), remarks(self)];
        if self.tracks.len() > 1 {
            blocks.push(table(&tracks(&self.tracks), &[0]));
        }
        if self.summary.races == 1 {
            blocks.push(table(&classification(&self.classification), &[2, 4, 5]));
        }
        out.write_str(&blocks.join("\n\n"))
    }
}

impl fmt::Display for Ladder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut rows = vec![row(["", "driver", "rating", "95% interval", "won", "finished"])];
        rows[0].extend(self.ratings.iter().map(|opponent| format!("v {}", opponent.rank)));
        for ours in &self.ratings {
            let score = |theirs: &str| {
                let won = |a: &str, b: &str| self.pairings.iter().find(|pair| pair.driver == a && pair.opponent == b);
                let above = won(&ours.driver, theirs).map(|pair| (pair.wins, pair.losses));
                let score = above.or(won(theirs, &ours.driver).map(|pair| (pair.losses, pair.wins)));
                score.map_or(String::new(), |(wins, losses)| format!("{wins}-{losses}"))
            };
            let mut cells = vec![
                ours.rank.to_string(),
                ours.driver.clone(),
                format!("{:.0}", ours.rating),
                format!("{:.0} to {:.0}", ours.rating_low, ours.rating_high),
                format!("{} of {}", ours.wins, ours.races),
                ours.finishes.to_string(),
            ];
            cells.extend(self.ratings.iter().map(|theirs| score(&theirs.driver)));
            rows.push(cells);
        }
        out.write_str(&table(&rows, &[1]))
    }
}

impl Kind {
    pub fn write(self, value: Option<f64>, signed: bool) -> String {
        let (scale, digits, unit) = match self {
            Self::Rate | Self::PooledRate | Self::Share | Self::SignedShare => (100.0, 1, "%"),
            Self::Position | Self::Count => (1.0, 2, ""),
            Self::Seconds | Self::SignedSeconds => (1.0, 2, " s"),
        };
        match value.map(|value| scale * value) {
            None => MISSING.into(),
            Some(value) if signed || matches!(self, Self::SignedShare | Self::SignedSeconds) => {
                format!("{value:+.digits$}{unit}")
            }
            Some(value) => format!("{value:.digits$}{unit}"),
        }
    }

    pub fn write_interval(self, interval: Option<Interval>, signed: bool) -> String {
        let Some([low, high]) = interval.map(|bounds| bounds.map(|bound| self.write(Some(bound), signed))) else {
            return String::new();
        };
        format!("{} to {high}", low.trim_end_matches(['%', 's', ' ']))
    }
}

impl Topic {
    fn is_shown(self, cars: usize, values: [Option<f64>; 2]) -> bool {
        match self {
            Self::Always => true,
            Self::WithRivals => cars > 1,
            Self::IfAny => values.iter().flatten().any(|&value| value != 0.0),
        }
    }
}

/// Two reports side by side, with the `differences` that comparing them gave.
pub fn contrast(reports: [&Report; 2], differences: &BTreeMap<String, Difference>) -> String {
    let [first, second] = reports.map(|report| report.settings["driver"].as_str().unwrap_or_default());
    let summaries = reports.map(|report| json!(report.summary));
    let line = |&Figure { key, label, kind, topic, .. }: &Figure| {
        let (values, paired) = (summaries.each_ref().map(|summary| summary[key].as_f64()), differences.get(key)?);
        let [ours, theirs] = values.map(|value| kind.write(value, false));
        let (difference, interval) = (kind.write(paired.difference, true), kind.write_interval(paired.interval, true));
        topic.is_shown(reports[0].cars(), values).then(|| vec![label.into(), ours, theirs, difference, interval])
    };
    let headings = row(["", first, second, "difference", "95% interval"]);
    table(&[headings].into_iter().chain(FIGURES.iter().filter_map(line)).collect::<Vec<_>>(), &[0])
}

pub fn figures(report: &Report) -> Vec<Row> {
    let (races, cars) = (report.summary.races, report.cars());
    let field = if cars > 1 { format!(" of {cars} cars") } else { String::new() };
    let mut rows =
        vec![row([&format!("{races} race{}{field}", if races == 1 { "" } else { "s" }), "", "95% interval"])];
    let (on, off) = (json!(report.summary), json!(report.band_off));
    if report.band_off.is_some() {
        rows[0].extend(row(["band off", "band's effect", "95% interval"]));
    }
    for &Figure { key, label, kind, topic, .. } in FIGURES {
        let values = [&on, &off].map(|summary| summary[key].as_f64());
        let interval = report.summary.intervals.get(key).copied().flatten();
        let mut cells = vec![label.into(), kind.write(values[0], false), kind.write_interval(interval, false)];
        if let Some(effect) = report.band_off.as_ref().and_then(|band_off| band_off.differences.get(key)) {
            let (difference, interval) =
                (kind.write(effect.difference, true), kind.write_interval(effect.interval, true));
            cells.extend([kind.write(values[1], false), difference, interval]);
        }
        rows.extend(topic.is_shown(cars, values).then_some(cells));
    }
    rows
}

fn remarks(report: &Report) -> String {
    let [best, reference] = [report.summary.best_lap_s, Some(report.summary.reference_lap_s)].map(seconds);
    let mut lines = vec![format!("best lap {best}; reference lap {reference}")];
    let Verdicts { rear_end, side_swipe, corner, racing_incident } = report.summary.verdicts;
    if report.summary.verdicts != Verdicts::default() {
        lines.push(format!(
            "verdicts: rear-end {rear_end}, side-swipe {side_swipe}, corner {corner}, racing incident {racing_incident}"
        ));
    }
    if report.unlogged_incidents > 0 {
        lines.push(format!("{} incidents are counted, but left out of the log", report.unlogged_incidents));
    }
    lines.join("\n")
}

pub fn tracks(tracks: &[TrackSummary]) -> Vec<Row> {
    let line = |TrackSummary { track, summary }: &TrackSummary| {
        vec![
            track.clone(),
            summary.races.to_string(),
            Kind::Rate.write(Some(summary.finish_rate), false),
            Kind::Position.write(Some(summary.mean_position), false),
            seconds(summary.mean_lap_s),
            seconds(Some(summary.reference_lap_s)),
            Kind::Rate.write(Some(summary.clean_lap_rate), false),
        ]
    };
    let headings = row(["track", "races", "finished", "position", "flying lap", "reference", "clean laps"]);
    [headings].into_iter().chain(tracks.iter().map(line)).collect()
}

pub fn classification(cars: &[CarResult]) -> Vec<Row> {
    let time = |time: Option<f64>| time.map_or(MISSING.into(), |time| format!("{time:.2}"));
    let has_stops = cars.iter().any(|car| car.pit_stops > 0);
    let line = |car: &CarResult| {
        vec![
            car.position.to_string(),
            car.seat.to_string(),
            car.driver.clone(),
            format!("{:.2}", car.skill),
            car.car.clone(),
            car.group.clone().unwrap_or_default(),
            car.time_s.map_or(format!("out on lap {}", car.laps + 1), |seconds| time(Some(seconds))),
            time(Some(car.penalty_s).filter(|&penalty| penalty > 0.0)),
            car.gap_s.map_or(MISSING.into(), |gap| format!("+{gap:.2}")),
            time(car.best_lap_s),
            [car.sector_1_s, car.sector_2_s, car.sector_3_s].map(time).join(" "),
            format!("{} ({})", car.contacts, car.at_fault_contacts),
            format!("{} ({})", car.track_limits, car.cut_corners),
            if has_stops { car.pit_stops.to_string() } else { String::new() },
        ]
    };
    let who = row(["", "seat", "driver", "skill", "car", "group"]);
    let how = row(["time", "penalty", "gap", "best lap", "last sectors", "contacts (caused)", "off (cut)", "stops"]);
    [[who, how].concat()].into_iter().chain(cars.iter().map(line)).collect()
}

fn seconds(time: Option<f64>) -> String {
    Kind::Seconds.write(time, false)
}

fn row<const N: usize>(cells: [&str; N]) -> Row {
    cells.map(String::from).into()
}

/// Lines up rows under the first. Columns of `words` go to the left, and one with nothing in it is left out.
pub fn table(rows: &[Row], words: &[usize]) -> String {
    let width = |rows: &[Row], column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let filled = (0..rows[0].len()).filter(|&column| width(&rows[1..], column) > 0);
    let columns: Vec<_> = filled.map(|column| (column, width(rows, column))).collect();
    let line = |row: &Row| {
        let cell = |&(column, width): &(usize, usize)| {
            // A name from a stranger's file must not be obeyed by the terminal.
            let text = row.get(column).map_or(String::new(), |text| text.replace(char::is_control, " "));
            let padding = " ".repeat(width - text.chars().count());
            if words.contains(&column) { format!("{text}{padding}") } else { padding + &text }
        };
        columns.iter().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
