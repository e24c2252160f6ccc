//! Tables of text as people, spreadsheets and loggers write them.
//!
//! The separator, the decimal mark and the header are found from the text. Comments, blank rows, titles, a row of
//! units and footers are passed over. Whatever could be a row of data is kept, so that a bad one is an error.

mod cells;
mod column;
mod dialect;
mod number;

use std::path::Path;

pub use column::Column;
use dialect::{Dialect, Line};

use crate::{Context, Result, ensure, files, invalid};

/// The most columns in a table.
pub const MAX_COLUMNS: usize = 4096;
/// The most rows under its header.
pub const MAX_ROWS: usize = 5_000_000;

/// Rows of cells under named columns.
///
/// ```
/// # use hairpin_base::table::Table;
/// let table = Table::parse("Lap 3\n\nTime [s];Speed\n0,5;41,25\n")?;
/// let speed = table.find(&["speed", "velocity"]).unwrap();
/// assert_eq!(table.numbers(speed)?, [41.25]);
/// # Ok::<(), hairpin_base::Error>(())
/// ```
#[derive(Debug)]
pub struct Table {
    columns: Vec<Column>,
    notes: Vec<String>,
    has_plain_header: bool,
    decimal_comma: bool,
    /// Every cell's text, end to end.
    text: String,
    /// Where each cell starts in `text`, and where the last ends.
    bounds: Vec<u32>,
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    line: usize,
    first_cell: u32,
    cells: u32,
}

impl Table {
    /// Reads a file of at most `limit` bytes. Only this function's errors name the file.
    pub fn read(path: &Path, limit: u64) -> Result<Self> {
        Self::parse(&files::read_text(path, limit)?).within(path.display())
    }

    /// Reads a table from text.
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(u32::try_from(text.len()).is_ok(), "a table must be under 4 GB");
        let dialect = Dialect::of(text)?;
        let mut table = Self {
            columns: dialect.columns.clone(),
            notes: dialect.notes.clone(),
            has_plain_header: dialect.has_plain_header,
            decimal_comma: false,
            text: String::new(),
            bounds: vec![0],
            rows: Vec::new(),
        };
        let data = || dialect::lines(text).filter(|line| line.number >= dialect.first_line && !line.is_comment);
        // Counting rows is far quicker than splitting them, and counting the ends of lines quicker still.
        let is_short = text.bytes().filter(|byte| matches!(byte, b'\n' | b'\r')).count() < MAX_ROWS;
        ensure!(is_short || data().nth(MAX_ROWS).is_none(), "the table is over the limit of {MAX_ROWS} rows");
        for line in data() {
            table.push(line, &dialect)?;
        }
        table.drop_footer();
        let cells = (0..table.bounds.len() - 1).map(|cell| table.cell(cell));
        table.decimal_comma = number::prefers_decimal_comma(cells.take(100_000));
        Ok(table)
    }

    /// The columns, from left to right. Without a header they are named `column 1` and so on.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column whose [key](Column::key) is the earliest of `keys`.
    pub fn find(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|key| self.columns.iter().position(|column| column.key == *key))
    }

    /// Whether the names come from a row that can be nothing but a header, as a comment might be.
    pub fn has_plain_header(&self) -> bool {
        self.has_plain_header
    }

    /// The titles and comments above the data, without their comment marks.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The number of rows of data.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows of data.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The line of the file, counted from 1, that holds a row.
    pub fn line(&self, row: usize) -> usize {
        self.rows[row].line
    }

    /// A cell, without quotes or padding. It is empty where the row stops short.
    pub fn text(&self, row: usize, column: usize) -> &str {
        let Row { first_cell, cells, .. } = self.rows[row];
        if column < cells as usize { self.cell(first_cell as usize + column) } else { "" }
    }

    /// A cell's finite number, or `None` where it is blank or says so, as `NaN` and `n/a` do.
    pub fn number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        let text = self.text(row, column);
        match number::parse(text, self.decimal_comma) {
            None if !number::is_missing(text) => {
                let shown: String = text.chars().take(40).collect();
                Err(invalid!("line {}: {} {shown:?} is not a number", self.line(row), self.columns[column].name))
            }
            number => Ok(number),
        }
    }

    /// A column's numbers. A missing one is an error.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        let missing = |row| invalid!("line {}: {} has no value", self.line(row), self.columns[column].name);
        (0..self.len()).map(|row| self.number(row, column)?.ok_or_else(|| missing(row))).collect()
    }

    /// A column's numbers, with NaN for the missing ones.
    pub fn numbers_with_gaps(&self, column: usize) -> Result<Vec<f64>> {
        (0..self.len()).map(|row| Ok(self.number(row, column)?.unwrap_or(f64::NAN))).collect()
    }

    fn cell(&self, cell: usize) -> &str {
        &self.text[self.bounds[cell] as usize..self.bounds[cell + 1] as usize]
    }

    fn push(&mut self, line: Line, dialect: &Dialect) -> Result<()> {
        let cells = cells::split(line.text, dialect.separator);
        // Joining files end to end repeats the header.
        let repeats_header = self.has_plain_header && cells.iter().eq(self.columns.iter().map(|column| &column.name));
        if cells.is_empty() || repeats_header {
            return Ok(());
        }
        let (found, expected) = (cells.len(), self.columns.len());
        let hint = if dialect.separator == ',' { "; with decimal commas, separate cells by semicolons" } else { "" };
        ensure!(found <= expected, "line {}: expected {expected} cells, found {found}{hint}", line.number);
        self.rows.push(Row { line: line.number, first_cell: self.bounds.len() as u32 - 1, cells: found as u32 });
        for cell in cells {
            self.text.push_str(&cell);
            self.bounds.push(self.text.len() as u32);
        }
        Ok(())
    }

    /// Drops a last few rows, such as `End of export`, that have neither a number nor the length of the others.
    fn drop_footer(&mut self) {
        let is_footer = |row: &usize| {
            let cells = self.rows[*row].cells;
            cells == 1 && cells < self.rows[0].cells && number::parse(self.text(*row, 0), false).is_none()
        };
        let footers = (0..self.len()).rev().take_while(is_footer).count();
        self.rows.truncate(self.len() - footers);
    }
}
