//! JSON that holds columns: an object of lists, or a list of rows.

use std::borrow::Cow;
use std::ops::Range;

use hairpin_base::files::MB;
use hairpin_base::table::{Column, MAX_COLUMNS};
use hairpin_base::{Result, ensure, invalid};
use serde_json::Value;

use crate::limits;
use crate::log::Sheet;

/// Where the JSON is in a text, if that is what it holds: after any comments, and inside any code fence.
pub fn span(text: &str) -> Option<Range<usize>> {
    let mut rest = text;
    while !starts_like(rest) {
        let marks = [("#", "\n"), ("//", "\n"), ("```", "\n"), ("/*", "*/")];
        let (_, closing) = marks.into_iter().find(|(opening, _)| rest.starts_with(opening))?;
        rest = rest.split_once(closing)?.1.trim_start();
    }
    let start = text.len() - rest.len();
    Some(start..start + rest.find("\n```").unwrap_or(rest.len()))
}

/// A table may start with a bracket too, as in `[header]`.
fn starts_like(text: &str) -> bool {
    text.starts_with('{') || text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[', ']']))
}

/// Reads JSON as Python writes it, with bare `NaN` and `Infinity`. Several values in a row, as in JSON Lines, make a list.
pub fn parse(text: &str, span: Range<usize>) -> Result<Value> {
    ensure!(text.len() as u64 <= limits::JSON_BYTES, "JSON is limited to {} MB", limits::JSON_BYTES / MB);
    // Errors give the file's own line numbers.
    let text = "\n".repeat(text[..span.start].matches('\n').count()) + &text[span];
    let text = text.replace("NaN", "null").replace("-Infinity", "null").replace("Infinity", "null");
    let values = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<Value>, _>>();
    let mut values = values.map_err(|error| invalid!("this is not valid JSON: {error}"))?;
    Ok(if values.len() == 1 { values.remove(0) } else { Value::Array(values) })
}

/// Columns of JSON values.
pub struct Lists<'a> {
    headings: Vec<Column>,
    cells: Cells<'a>,
}

enum Cells<'a> {
    Columns(Vec<&'a [Value]>),
    /// Objects, and the key of each column.
    Rows(&'a [Value], Vec<&'a str>),
}

impl<'a> Lists<'a> {
    /// The longest table in `value`, which may be wrapped, as in `{"tel": …}`.
    pub fn find(value: &'a Value) -> Option<Self> {
        let inner = value.as_object().into_iter().flat_map(|object| object.values().filter_map(Self::of));
        Self::of(value).into_iter().chain(inner).max_by_key(Self::rows)
    }

    /// The lists of one of GT7 Dashboard's laps. Its `data_time` drifts, and is left out.
    pub fn of_gran_turismo(lap: &'a Value) -> Option<Self> {
        let lists = lap.as_object()?.iter().filter(|(key, _)| *key != "data_time");
        Self::of_columns(lists.filter_map(|(key, list)| Some((key.strip_prefix("data_")?, list))))
    }

    fn of(value: &'a Value) -> Option<Self> {
        if let Value::Array(rows) = value {
            let keys: Vec<_> = rows.first()?.as_object()?.keys().take(MAX_COLUMNS).map(String::as_str).collect();
            let headings = keys.iter().map(|key| Column::new(key)).collect();
            return Some(Self { headings, cells: Cells::Rows(rows, keys) });
        }
        Self::of_columns(value.as_object()?.iter().map(|(key, list)| (key.as_str(), list)))
    }

    fn of_columns(entries: impl Iterator<Item = (&'a str, &'a Value)>) -> Option<Self> {
        let lists = entries.filter_map(|(key, list)| Some((Column::new(key), list.as_array()?.as_slice())));
        let is_column = |(_, list): &(Column, &[Value])| list.first().is_some_and(|cell| !cell.is_object());
        let (headings, columns): (Vec<_>, _) = lists.filter(is_column).take(MAX_COLUMNS).unzip();
        (!headings.is_empty()).then_some(Self { headings, cells: Cells::Columns(columns) })
    }

    fn cell(&self, row: usize, column: usize) -> &Value {
        let cell = match &self.cells {
            Cells::Columns(columns) => columns[column].get(row),
            Cells::Rows(rows, keys) => rows[row].get(keys[column]),
        };
        cell.unwrap_or(&Value::Null)
    }
}

impl Sheet for Lists<'_> {
    fn headings(&self) -> &[Column] {
        &self.headings
    }

    fn rows(&self) -> usize {
        match &self.cells {
            Cells::Columns(columns) => columns.iter().map(|column| column.len()).max().unwrap_or_default(),
            Cells::Rows(rows, _) => rows.len(),
        }
    }

    fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        match self.cell(row, column) {
            Value::String(text) => text.into(),
            Value::Null => "".into(),
            other => other.to_string().into(),
        }
    }

    fn number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        if let Some(number) = self.cell(row, column).as_f64() {
            return Ok(Some(number));
        }
        let text = self.text(row, column);
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let shown: String = text.chars().take(40).collect();
        ensure!(
            number.is_some() || ["", "none", "null", "nan", "n/a"].contains(&&*shown.to_lowercase()),
            "sample {row}: {} {shown:?} is not a number",
            self.headings[column].name
        );
        Ok(number)
    }
}
