//! An agent's named memory.
//!
//! Every entry is one `f32`. A text is kept as a *code*, a float far above any number that an expression may give, so
//! that texts are copied and compared as fast as numbers are. Equal texts always have equal codes.

use std::collections::BTreeMap;
use std::fmt;

use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::expression::Term;
use crate::society::clone_in_place;

/// No number is larger than this.
pub(crate) const LARGEST: f32 = 1e30;
/// The most entries on a blackboard, and the most texts in a mind's files.
const MAX_ENTRIES: usize = 16_384;
/// The longest text, in bytes.
const MAX_TEXT_BYTES: usize = 4096;
const FIRST_CODE: u32 = 0x7f00_0000;

/// Makes a number fit to be kept: NaN becomes 0, and anything beyond ±10³⁰ stops there.
#[inline]
pub fn finite(number: f32) -> f32 {
    if number.abs() <= LARGEST {
        number
    } else if number.is_nan() {
        0.0
    } else {
        LARGEST.copysign(number)
    }
}

/// As [`finite`], but lets a text's code through.
#[inline]
pub(crate) fn storable(value: f32) -> f32 {
    if text_index(value).is_some() { value } else { finite(value) }
}

#[inline]
pub(crate) fn text_index(value: f32) -> Option<usize> {
    Some(value.to_bits().wrapping_sub(FIRST_CODE) as usize).filter(|&index| index <= 2 * MAX_ENTRIES)
}

fn code(index: usize) -> f32 {
    f32::from_bits(FIRST_CODE + index as u32)
}

/// What a port or a blackboard entry holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum<'a> {
    /// A number; true is 1 and false is 0.
    Number(f32),
    /// A text.
    Text(&'a str),
}

impl Datum<'_> {
    /// The number, or the one that the text spells.
    pub fn number(self) -> Option<f32> {
        match self {
            Self::Number(number) => Some(number),
            Self::Text("true" | "True" | "TRUE") => Some(1.0),
            Self::Text("false" | "False" | "FALSE") => Some(0.0),
            Self::Text(text) => text.trim().parse().ok().filter(|number: &f32| number.abs() <= LARGEST),
        }
    }
}

impl From<f32> for Datum<'_> {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl<'a> From<&'a str> for Datum<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl fmt::Display for Datum<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// Where a mind's names lie on its blackboard, and what they start as.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub(crate) starts: Vec<f32>,
    /// The outermost scope: the `[blackboard]` table and the main tree's entries.
    pub(crate) names: BTreeMap<String, u32>,
    texts: Vec<String>,
    codes: BTreeMap<String, f32>,
    pub(crate) has_leaves: bool,
}

impl Layout {
    /// A blackboard with the starting values.
    pub fn start(&self) -> Blackboard {
        Blackboard { values: self.starts.clone(), texts: Vec::new() }
    }

    /// Whether the mind uses any user's leaf.
    pub fn has_leaves(&self) -> bool {
        self.has_leaves
    }

    /// Refuses a blackboard that this mind cannot have made.
    pub fn check(&self, board: &Blackboard) -> Result<()> {
        let (found, expected) = (board.values.len(), self.starts.len());
        ensure!(found == expected, "the blackboard has {found} entries, not {expected}");
        let fits = board.texts.len() <= found + 1 && board.texts.iter().all(|text| text.len() <= MAX_TEXT_BYTES);
        ensure!(fits, "the blackboard holds too much text");
        ensure!(board.values.iter().all(|&value| storable(value) == value), "a blackboard entry is out of range");
        Ok(())
    }

    /// The entry called `name` in the outermost scope.
    pub fn get<'a>(&'a self, board: &'a Blackboard, name: &str) -> Option<Datum<'a>> {
        Some(self.decode(board, *board.values.get(*self.names.get(name)? as usize)?))
    }

    pub(crate) fn add_entry(&mut self, start: f32) -> Result<u32> {
        ensure!(self.starts.len() < MAX_ENTRIES, "a mind has at most {MAX_ENTRIES} blackboard entries");
        self.starts.push(start);
        Ok(self.starts.len() as u32 - 1)
    }

    /// Whether a term is a text, or an entry that starts as one.
    pub(crate) fn is_text(&self, term: &Term) -> bool {
        term.is_text() || matches!(*term, Term::Entry(slot) if text_index(self.starts[slot as usize]).is_some())
    }

    /// The code of a text that stands in a file.
    pub(crate) fn add_text(&mut self, text: &str) -> Result<f32> {
        if let Some(&known) = self.codes.get(text) {
            return Ok(known);
        }
        ensure!(text.len() <= MAX_TEXT_BYTES, "a text has at most {MAX_TEXT_BYTES} bytes, not {}", text.len());
        ensure!(self.texts.len() < MAX_ENTRIES, "a mind has at most {MAX_ENTRIES} texts");
        let new = code(self.texts.len());
        self.codes.insert(text.into(), new);
        self.texts.push(text.into());
        Ok(new)
    }

    pub(crate) fn decode<'a>(&'a self, board: &'a Blackboard, value: f32) -> Datum<'a> {
        let find = |index| self.texts.get(index).or_else(|| board.texts.get(index - self.texts.len()));
        text_index(value).and_then(find).map_or(Datum::Number(finite(value)), |text| Datum::Text(text))
    }

    pub(crate) fn store(&self, board: &mut Blackboard, slot: u32, datum: Datum) -> Result<()> {
        board.values[slot as usize] = match datum {
            Datum::Number(number) => finite(number),
            Datum::Text(text) => {
                ensure!(text.len() <= MAX_TEXT_BYTES, "a text has at most {MAX_TEXT_BYTES} bytes, not {}", text.len());
                self.codes.get(text).copied().unwrap_or_else(|| board.keep(text, self.texts.len()))
            }
        };
        Ok(())
    }
}

/// One agent's entries. Their names are in its mind's [`Layout`].
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blackboard {
    pub(crate) values: Vec<f32>,
    /// Texts that leaves made up.
    texts: Vec<String>,
}

impl Blackboard {
    /// The code of a new text, which takes the place of one that no entry holds any more.
    fn keep(&mut self, text: &str, first: usize) -> f32 {
        let known = self.texts.iter().position(|known| known == text);
        let unused = || (0..self.texts.len()).find(|index| !self.values.contains(&code(first + index)));
        let index = known.or_else(unused).unwrap_or(self.texts.len());
        self.texts.resize(self.texts.len().max(index + 1), String::new());
        text.clone_into(&mut self.texts[index]);
        code(first + index)
    }
}

clone_in_place!(Blackboard: values, texts);
