//! A report on some episodes, as text, as files and as a page.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use hairpin_base::{Result, ensure, files, settings};
use hairpin_env::Ending;
use hairpin_judge::{table, wilson};
use hairpin_pages::Page;
use hairpin_replay::Replay;
use serde::Serialize;
use serde_json::{Value, json};

use super::tidy;

const FORMAT_VERSION: u32 = 1;

/// Any world's report, ready to be shown or saved. Printed, it is a table.
pub struct Sheet {
    format: &'static str,
    heading: String,
    figures: Vec<Vec<String>>,
    /// It has the `intervals` of its rates, the `endings` and the `settings`.
    pub summary: Value,
    /// A table for each episode.
    pub rows: Vec<Value>,
    pub replay: Option<Replay>,
}

/// Sums, means and shares of some rows.
pub struct Statistics<'a, Row> {
    rows: &'a [Row],
    /// Wilson's 95% interval for each rate so far.
    pub intervals: BTreeMap<&'static str, [f64; 2]>,
}

impl<'a, Row> Statistics<'a, Row> {
    pub fn of(rows: &'a [Row]) -> Self {
        Self { rows, intervals: BTreeMap::new() }
    }

    pub fn sum(&self, part: impl Fn(&Row) -> f32) -> f64 {
        self.rows.iter().map(|row| f64::from(part(row))).sum()
    }

    pub fn mean(&self, part: impl Fn(&Row) -> f32) -> f64 {
        self.sum(part) / self.rows.len() as f64
    }

    /// The share of the rows of which something `holds`. Its interval is kept under this `name`.
    pub fn rate(&mut self, name: &'static str, holds: impl Fn(&Row) -> bool) -> f64 {
        let rate = self.mean(|row| holds(row).into());
        self.intervals.insert(name, wilson(rate, self.rows.len() as f64));
        rate
    }

    /// How many episodes ended in each way.
    pub fn endings(&self, ending: impl Fn(&Row) -> Ending) -> BTreeMap<String, usize> {
        self.rows.iter().fold(BTreeMap::new(), |mut counts, row| {
            *counts.entry(json!(ending(row)).as_str().unwrap_or_default().into()).or_default() += 1;
            counts
        })
    }
}

/// Lets a report that has a `sheet` be saved and printed.
macro_rules! shown_as_sheet {
    ($report:ty) => {
        impl $report {
            /// Writes every figure and row to a `.json` file, the rows to a `.csv` file, or a page to an `.html` file.
            pub fn save(&self, path: impl AsRef<std::path::Path>) -> hairpin_base::Result<()> {
                self.sheet().save(path.as_ref())
            }
        }

        impl std::fmt::Display for $report {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.sheet().fmt(out)
            }
        }
    };
}
pub(crate) use shown_as_sheet;

impl Sheet {
    /// A sheet whose table is still empty.
    pub(crate) fn new(
        format: &'static str,
        heading: String,
        summary: &impl Serialize,
        rows: &[impl Serialize],
        replay: Option<&Replay>,
    ) -> Self {
        let figures = vec![vec![String::new(), String::new(), "95% interval".into()]];
        let (summary, rows) = (json!(summary), rows.iter().map(tidy).collect());
        Self { format, heading, figures, summary, rows, replay: replay.cloned() }
    }

    /// Adds the summary's rate with this `key` to the table.
    pub(crate) fn rate(&mut self, label: &str, key: &str) {
        let interval = &self.summary["intervals"][key];
        let [rate, low, high] =
            [&self.summary[key], &interval[0], &interval[1]].map(|share| 100.0 * share.as_f64().unwrap_or(f64::NAN));
        self.figures.push(vec![label.into(), format!("{rate:.1}%"), format!("{low:.1} to {high:.1}")]);
    }

    pub(crate) fn figure(&mut self, label: &str, figure: f64) {
        self.figures.push(vec![label.into(), format!("{figure:.2}"), String::new()]);
    }

    /// Refuses a path that [`save`](Self::save) would.
    pub(crate) fn check_destination(path: &Path) -> Result<()> {
        ensure!(
            has_ending(path, "json") || has_ending(path, "csv") || hairpin_pages::is_page(path),
            "{}: this report is a .json, a .csv or an .html file",
            path.display()
        );
        hairpin_judge::check_writable(path)
    }

    /// Writes every figure and row to a `.json` file, the rows to a `.csv` file, or a page to an `.html` file.
    pub fn save(&self, path: &Path) -> Result<()> {
        Self::check_destination(path)?;
        if hairpin_pages::is_page(path) {
            return files::write(path, self.to_html()?.as_bytes());
        } else if has_ending(path, "csv") {
            return files::write(path, &self.to_csv()?);
        }
        let mut all = json!({ "format": self.format, "format_version": FORMAT_VERSION });
        settings::merge(&mut all, self.summary.clone());
        all["rows"] = json!(self.rows);
        files::write(path, format!("{all:#}\n").as_bytes())
    }

    fn to_csv(&self) -> Result<Vec<u8>> {
        let rows = || self.rows.iter().filter_map(Value::as_object).cloned();
        hairpin_judge::csv_of(&rows().next().unwrap_or_default(), rows())
    }

    /// One page with the figures and the replay, which needs nothing else.
    pub(crate) fn to_html(&self) -> Result<String> {
        let replay = self.replay.as_ref().map(Replay::to_base64).transpose()?;
        let data = json!({ "outing_report": self.summary, "figures": self.figures, "replay": replay });
        Ok(Page::Report.html(self.summary["driver"].as_str().unwrap_or(&self.heading), &data))
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

impl fmt::Display for Sheet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let endings = self.summary["endings"].as_object().into_iter().flatten();
        let endings: Vec<_> = endings.map(|(ending, count)| format!("{count} {}", ending.replace('_', " "))).collect();
        write!(out, "{}\n\n{}\n\nendings: {}", self.heading, table(&self.figures, &[0]).trim_end(), endings.join(", "))
    }
}
