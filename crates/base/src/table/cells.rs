//! Splitting a line into cells.

use std::borrow::Cow;

use super::{MAX_COLUMNS, number};

/// The separator that stands for any run of white space.
pub const SPACES: char = ' ';

/// A line's cells, without quotes or padding, up to the last that is not blank or a comment.
///
/// Lines are split one at a time, so a stray quote in a title cannot swallow the rows under it.
pub fn split(line: &str, separator: char) -> Vec<Cow<'_, str>> {
    let separates = |letter: char| letter == separator || (separator == SPACES && letter == '\t');
    let pads = |letter: char| is_padding(letter) && (separator == SPACES || letter != separator);
    let mut cells: Vec<Cow<str>> = Vec::new();
    let mut rest = Some(line);
    while let Some(text) = rest.map(|text| text.trim_start_matches(pads)).filter(|_| cells.len() <= MAX_COLUMNS) {
        let (quoted, tail) = unquote(text).map_or((None, text), |(cell, tail)| (Some(cell), tail));
        let (bare, next) = tail.split_once(separates).map_or((tail, None), |(bare, next)| (bare, Some(next)));
        let bare = bare.trim_matches(is_padding);
        if let Some((before, _)) = bare.split_once('#').filter(|_| quoted.is_none()) {
            let before = before.trim_end();
            let last = if before.is_empty() { cells.last().map_or("", |cell| cell) } else { before };
            // Only after a number is `#` a comment: `Car #3` is text.
            if number::parse(last, false).is_some() && (!before.is_empty() || separator == SPACES) {
                cells.push(before.into());
                break;
            }
        }
        cells.push(match quoted {
            Some(cell) if bare.is_empty() => cell,
            Some(cell) => format!("{cell}{bare}").into(),
            None => bare.into(),
        });
        rest = next;
    }
    let filled = cells.iter().rposition(|cell| !cell.is_empty());
    cells.truncate(filled.map_or(0, |last| last + 1));
    cells
}

/// White space, and the invisible marks that editors and joined files leave behind.
pub fn is_padding(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\u{1a}' | '\0')
}

/// The quoted text that `text` starts with, and what follows it. A doubled quote stands for one.
fn unquote(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let quote = text.chars().next().filter(|letter| matches!(letter, '"' | '\''))?;
    let inner = &text[1..];
    let mut end = inner.find(quote)?;
    while inner[end + 1..].starts_with(quote) {
        end += 2 + inner[end + 2..].find(quote)?;
    }
    let cell = inner[..end].trim_matches(is_padding);
    let cell = if cell.contains("\"\"") { cell.replace("\"\"", "\"").into() } else { cell.into() };
    Some((cell, &inner[end + 1..]))
}
