//! What the parts of a mind are compiled with.

use hairpin_base::settings::check_range;
use hairpin_base::{Context, Result, ensure, invalid};

use crate::Compiler;
use crate::expression::{Expression, Formula};
use crate::facts::{Lexicon, Pattern, Term, check_word};
use crate::packages::{Chooser, ChooserSpec};

/// The longest time that a file may state, in seconds: about 30 years.
const LONGEST_S: f32 = 1e9;

/// What a mind needs of the society that it is in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    /// Whether it chooses targets outside its faction.
    pub looks_around: bool,
    /// The widest `within` of its choosers.
    pub reach: f32,
    /// The packages that it orders.
    pub orders: Vec<Term>,
}

/// A [`Compiler`], and the names of facts. Each method's errors name the `key` that it is given.
pub(crate) struct Builder<'a> {
    pub compiler: Compiler<'a>,
    pub lexicon: Lexicon,
    pub needs: Needs,
    /// The length of the activities compiled so far, counting each use.
    pub activity_bytes: usize,
}

impl Builder<'_> {
    pub fn expression(&mut self, key: &str, formula: &Option<Formula>) -> Result<Option<Expression>> {
        formula.as_ref().map(|formula| self.compiler.expression(formula).within(format_args!("`{key}`"))).transpose()
    }

    /// A number that is known on load.
    pub fn constant(&mut self, key: &str, formula: &Option<Formula>) -> Result<Option<f32>> {
        let Some(expression) = self.expression(key, formula)? else { return Ok(None) };
        let varies = || invalid!("`{key}` may use only numbers and settings, not `{}`", expression.text());
        expression.constant().ok_or_else(varies).map(Some)
    }

    pub fn seconds(&mut self, key: &str, formula: &Option<Formula>) -> Result<Option<f32>> {
        let seconds = self.constant(key, formula)?;
        check_range(key, seconds.unwrap_or(0.0), 0.0..=LONGEST_S).map(|()| seconds)
    }

    pub fn chooser(&mut self, key: &str, spec: &Option<ChooserSpec>) -> Result<Option<Chooser>> {
        spec.as_ref().map(|spec| Chooser::compile(spec, self).within(format_args!("`{key}`"))).transpose()
    }

    pub fn symbol(&mut self, name: &str) -> Result<Term> {
        check_word(name)?;
        self.lexicon.symbol(name)
    }

    /// The name of a package that this mind orders.
    pub fn order(&mut self, name: &str) -> Result<Term> {
        let package = self.symbol(name)?;
        self.needs.orders.push(package);
        Ok(package)
    }

    /// A fact that can be asserted.
    pub fn whole_fact(&mut self, text: &str) -> Result<Pattern> {
        let pattern = Pattern::read(text, &mut self.lexicon)?;
        ensure!(!pattern.is_open(), "`{text}` cannot be made true with `_` in it");
        Ok(pattern)
    }
}
