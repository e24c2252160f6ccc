//! Finding a table's separator, header and first row from its opening lines.

use std::borrow::Cow;

use super::cells::{SPACES, is_padding, split};
use super::column::{Column, is_unit};
use super::{MAX_COLUMNS, number};
use crate::{Result, ensure, invalid};

/// In order of preference: the earlier ones are less likely to turn up inside a cell.
const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', SPACES];
/// Cells that look like comments, and would take their row with them.
const SPREADSHEET_ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
/// How many lines that are not comments are studied. Titles must take up less than half of them.
const OPENING_LINES: usize = 200;
const OPENING_BYTES: usize = 1 << 20;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: &'a str,
    pub is_comment: bool,
}

/// The lines that hold more than separators, whether they end in LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let texts = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    texts.zip(1..).filter_map(|(text, number)| {
        let blank = text.chars().all(|letter| is_padding(letter) || letter == '"' || SEPARATORS.contains(&letter));
        (!blank).then(|| Line { number, text, is_comment: comment_mark(text).is_some() })
    })
}

/// The mark that makes this line a comment. A spreadsheet may have put quotes round it.
fn comment_mark(text: &str) -> Option<&'static str> {
    let start = text.trim_start_matches(|letter| is_padding(letter) || letter == '"');
    let is_error = SPREADSHEET_ERRORS.iter().any(|error| start.starts_with(error));
    ["#", "//", "%"].into_iter().find(|mark| start.starts_with(mark) && !is_error)
}

impl Line<'_> {
    fn without_mark(&self) -> String {
        let text = comment_mark(self.text).map_or(self.text.to_owned(), |mark| self.text.replacen(mark, "", 1));
        text.trim_start_matches(['#', ' ']).to_owned()
    }
}

/// How one table is written.
pub struct Dialect {
    pub separator: char,
    pub columns: Vec<Column>,
    pub has_plain_header: bool,
    pub notes: Vec<String>,
    /// The line on which the data starts.
    pub first_line: usize,
}

impl Dialect {
    pub fn of(text: &str) -> Result<Self> {
        let mut opening = opening(text)?;
        let stated = opening.first().and_then(|line| stated_separator(line.text));
        opening.drain(..usize::from(stated.is_some()));
        let plain: Vec<_> = opening.iter().filter(|line| !line.is_comment).copied().collect();
        ensure!(!plain.is_empty(), "there are no rows of data");
        let shape = stated.map_or_else(|| Shape::likeliest(&plain), |separator| Shape::of(&plain, separator));
        ensure!(shape.cells <= MAX_COLUMNS, "a table can have at most {MAX_COLUMNS} columns");

        let first_data = shape.first_data(&plain);
        let above: Vec<_> = opening.iter().filter(|line| line.number < first_data).copied().collect();
        let header = shape.header(&above);
        let is_title =
            |line: &&Line| line.is_comment || header.as_ref().is_none_or(|(header, _)| header.number != line.number);
        let notes = above.iter().filter(is_title).map(Line::without_mark).collect();
        let has_plain_header = header.as_ref().is_some_and(|(header, _)| !header.is_comment);
        let numbered = || (1..=shape.cells).map(|number| Column::new(&format!("column {number}"))).collect();
        let (last_title, mut columns) = header.map_or_else(|| (0, numbered()), |(line, names)| (line.number, names));

        let mut first_line = first_data;
        for line in above.iter().filter(|line| line.number > last_title && !line.is_comment) {
            let cells = split(line.text, shape.separator);
            if is_units(&cells) {
                columns.iter_mut().zip(&cells).for_each(|(column, cell)| column.adopt_unit(cell));
            } else if count_numbers(&cells) > 0 && (last_title > 0 || cells.len() == shape.cells.max(3)) {
                // A spoilt first row is no title: it is kept, so that reading it fails.
                first_line = first_line.min(line.number);
            }
        }
        Ok(Self { separator: shape.separator, columns, has_plain_header, notes, first_line })
    }
}

fn opening(text: &str) -> Result<Vec<Line<'_>>> {
    let (mut opening, mut plain, mut bytes) = (Vec::new(), 0, 0);
    for line in lines(text) {
        if line.text.len() > OPENING_BYTES {
            return Err(invalid!("line {}: a line of over 1 MB is not a row of a table", line.number));
        }
        opening.push(line);
        plain += usize::from(!line.is_comment);
        bytes += line.text.len();
        if plain == OPENING_LINES || bytes > 2 * OPENING_BYTES {
            break;
        }
    }
    Ok(opening)
}

/// The separator in Excel's `sep=;` line.
fn stated_separator(line: &str) -> Option<char> {
    let line = line.trim_start_matches(|letter| is_padding(letter) || letter == '"');
    line.strip_prefix("sep=").or_else(|| line.strip_prefix("SEP="))?.chars().next()
}

/// What a typical row looks like when split at one separator.
struct Shape {
    separator: char,
    cells: usize,
    numbers: usize,
    /// The share of lines that have the typical number of cells.
    regularity: f64,
    /// The share of filled cells that are numbers.
    purity: f64,
}

impl Shape {
    fn of(lines: &[Line], separator: char) -> Self {
        let rows: Vec<_> = lines.iter().map(|line| split(line.text, separator)).collect();
        // The later half is clear of titles.
        let body = &rows[rows.len() / 2..];
        let median = |count: fn(&[Cow<str>]) -> usize| {
            let mut counts: Vec<_> = body.iter().map(|row| count(row)).collect();
            counts.sort_unstable();
            counts[counts.len() / 2]
        };
        let (cells, numbers) = (median(|row| row.len()), median(count_numbers));
        let regularity = body.iter().filter(|row| row.len() == cells).count() as f64 / body.len() as f64;
        Self { separator, cells, numbers, regularity, purity: numbers as f64 / median(count_filled).max(1) as f64 }
    }

    /// The separator that makes the most regular rows of numbers. With decimal commas, a comma makes fewer.
    fn likeliest(lines: &[Line]) -> Self {
        let score = |shape: &Self| if shape.cells < 2 { 0.0 } else { shape.purity + 0.1 * shape.regularity };
        let shapes = SEPARATORS.into_iter().map(|separator| Self::of(lines, separator));
        let regular = |shape: &Self| shape.cells > 1 && shape.regularity > 0.9 && "\t;|".contains(shape.separator);
        // A regular tab, semicolon or bar is no accident, even if commas inside its cells would make more numbers.
        let better = |best: &Self, next: &Self| {
            let trusted = regular(best) && best.numbers > 0 && next.separator == ',' && next.purity < 1.0;
            !trusted && score(next) > score(best)
        };
        shapes.reduce(|best, next| if better(&best, &next) { next } else { best }).expect("there are separators")
    }

    /// The line number of the first typical row. In a table of text alone, that is the one after the header.
    fn first_data(&self, lines: &[Line]) -> usize {
        let typical = |line: &&Line| {
            let cells = split(line.text, self.separator);
            count_numbers(&cells) >= self.numbers - self.numbers / 3 && cells.len() >= self.cells - self.cells / 3
        };
        let found = lines.iter().filter(typical).nth(usize::from(self.numbers == 0));
        found.map_or(usize::MAX, |line| line.number)
    }

    /// The nearest line above the data that names every column. A comment counts if no plain line does.
    fn header<'a>(&self, above: &[Line<'a>]) -> Option<(Line<'a>, Vec<Column>)> {
        let mut nearest_first = above.iter().rev().take(OPENING_LINES);
        let plain = nearest_first
            .clone()
            .filter(|line| !line.is_comment)
            .find_map(|line| Some((*line, self.names(line.text, self.separator)?)));
        let comment = nearest_first.find_map(|line| {
            let text = line.is_comment.then(|| line.without_mark())?;
            // Comments are typed by hand, so theirs may not be the data's separator.
            let mut readings = [self.separator].into_iter().chain(SEPARATORS).filter_map(|at| self.names(&text, at));
            // The last columns may be blank throughout, but prose has spaces too.
            let longer = || {
                self.names(&text, self.separator).filter(|names| names.len() > self.cells && self.separator != SPACES)
            };
            Some((*line, readings.find(|names| names.len() == self.cells).or_else(longer)?))
        });
        match (plain, comment) {
            // Above a comment that fits, a plain line that does not is a title.
            (Some(plain), Some(comment)) if plain.1.len() != self.cells && plain.0.number < comment.0.number => {
                Some(comment)
            }
            (plain, comment) => plain.or(comment),
        }
    }

    fn names(&self, text: &str, separator: char) -> Option<Vec<Column>> {
        let mut cells = split(text, separator);
        if separator == SPACES {
            cells = join_units(cells);
        }
        let mut distinct: Vec<_> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        distinct.sort_unstable();
        distinct.dedup();
        // A row with too few names is still the header if it names most columns: the rows under it then fail.
        let names_them = 2 * distinct.len() >= self.cells && (cells.len() > 1 || self.cells == 1);
        let is_header = names_them && 4 * count_numbers(&cells) < distinct.len() && !is_units(&cells);
        is_header.then(|| cells.iter().map(|cell| Column::new(cell)).collect())
    }
}

/// Rejoins `x (m)`, which spaces split in two.
fn join_units(cells: Vec<Cow<str>>) -> Vec<Cow<str>> {
    let mut joined: Vec<Cow<str>> = Vec::new();
    for cell in cells {
        match joined.last_mut() {
            Some(name) if cell.starts_with(['(', '[']) => name.to_mut().push_str(&cell),
            _ => joined.push(cell),
        }
    }
    joined
}

fn count_numbers(cells: &[Cow<str>]) -> usize {
    cells.iter().filter(|cell| number::parse(cell, false).is_some()).count()
}

fn count_filled(cells: &[Cow<str>]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

fn is_units(cells: &[Cow<str>]) -> bool {
    2 * cells.iter().filter(|cell| is_unit(cell)).count() > count_filled(cells)
}
