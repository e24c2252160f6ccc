//! Rules, as in Datalog with stratified negation: `threat(X) :- enemy(self, X), armed(X), not hidden(X)`.

use hairpin_base::{Context, Result, ensure, invalid};

use super::term::{Lexicon, MAX_TERMS, Term};
use crate::society::Role;

/// The most rules in a mind.
const MAX_RULES: usize = 256;
/// The most conditions in a rule.
const MAX_CONDITIONS: usize = 8;
/// The most variables in a rule.
pub(super) const MAX_VARIABLES: usize = 12;

/// What stands in one place of a rule's atom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Fixed(Term),
    /// An index into the bindings, of which the first is `self`.
    Variable(usize),
    Any,
}

#[derive(Clone, Debug)]
pub(super) struct Atom {
    pub predicate: Term,
    pub places: [Place; MAX_TERMS],
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub text: String,
    pub head: Atom,
    pub present: Vec<Atom>,
    pub absent: Vec<Atom>,
    pub unequal: Vec<[Place; 2]>,
}

/// A mind's rules, in layers: whatever a layer negates is complete before it runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    pub(super) layers: Vec<Vec<Rule>>,
}

impl Rules {
    pub fn read(texts: &[String], lexicon: &mut Lexicon) -> Result<Self> {
        ensure!(texts.len() <= MAX_RULES, "there are {} rules, and the limit is {MAX_RULES}", texts.len());
        let rules = texts.iter().map(|text| Rule::read(text, lexicon).within(format_args!("rule `{text}`")));
        let rules = rules.collect::<Result<Vec<_>>>()?;
        let depths = stratify(&rules)?;
        let mut layers = vec![Vec::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
        rules.into_iter().zip(depths).for_each(|(rule, depth)| layers[depth].push(rule));
        Ok(Self { layers })
    }

    /// The predicates that rules derive.
    pub fn heads(&self) -> impl Iterator<Item = Term> {
        self.layers.iter().flatten().map(|rule| rule.head.predicate)
    }

    /// The predicates that rules ask about, each with its rule's text.
    pub fn premises(&self) -> impl Iterator<Item = (Term, &str)> {
        let rules = self.layers.iter().flatten();
        rules.flat_map(|rule| rule.present.iter().chain(&rule.absent).map(|atom| (atom.predicate, &*rule.text)))
    }
}

/// Each rule's layer: no lower than the rules that feed it, and above those that it negates.
fn stratify(rules: &[Rule]) -> Result<Vec<usize>> {
    let mut heads: Vec<_> = rules.iter().map(|rule| rule.head.predicate).collect();
    heads.sort();
    heads.dedup();
    let index = |atom: &Atom| heads.binary_search(&atom.predicate).ok();
    // (head, premise, whether negated, rule)
    let mut edges = Vec::new();
    for rule in rules {
        let premises = rule.present.iter().map(|atom| (atom, false)).chain(rule.absent.iter().map(|atom| (atom, true)));
        edges.extend(premises.filter_map(|(atom, negated)| Some((index(&rule.head)?, index(atom)?, negated, rule))));
    }
    let mut rests_on = vec![vec![false; heads.len()]; heads.len()];
    edges.iter().for_each(|&(head, premise, ..)| rests_on[head][premise] = true);
    for via in 0..heads.len() {
        let further = rests_on[via].clone();
        for row in rests_on.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&further).for_each(|(cell, more)| *cell |= more);
        }
    }
    if let Some((.., rule)) = edges.iter().find(|&&(head, premise, negated, _)| negated && rests_on[premise][head]) {
        return Err(invalid!("rule `{}` depends on its own negation, so it has no one meaning", rule.text));
    }
    let mut depths = vec![0; heads.len()];
    for _ in 0..heads.len() {
        for &(head, premise, negated, _) in &edges {
            depths[head] = depths[head].max(depths[premise] + usize::from(negated));
        }
    }
    Ok(rules.iter().map(|rule| index(&rule.head).map_or(0, |head| depths[head])).collect())
}

impl Rule {
    fn read(text: &str, lexicon: &mut Lexicon) -> Result<Self> {
        let text = text.trim().trim_end_matches('.');
        let (head, body) = text.split_once(":-").ok_or_else(|| invalid!("expected `FACT :- CONDITION, CONDITION`"))?;
        let conditions = split_conditions(body);
        ensure!(conditions.len() <= MAX_CONDITIONS, "it has over {MAX_CONDITIONS} conditions");
        let mut reader = Reader { lexicon, variables: vec!["self"], binds: true };
        // Plain conditions go first, as only they give variables their values.
        let is_plain = |condition: &&str| negated(condition).is_none() && !condition.contains("!=");
        let (plain, tests): (Vec<_>, Vec<_>) = conditions.into_iter().partition(is_plain);
        let present = plain.into_iter().map(|atom| reader.atom(atom)).collect::<Result<_>>()?;
        reader.binds = false;
        let (mut absent, mut unequal) = (Vec::new(), Vec::new());
        for test in tests {
            match test.split_once("!=") {
                Some((left, right)) => unequal.push([reader.place(left.trim())?, reader.place(right.trim())?]),
                None => absent.push(reader.atom(negated(test).unwrap_or(test))?),
            }
        }
        let head = reader.atom(head)?;
        let open = head.places.iter().chain(unequal.iter().flatten()).any(|&place| place == Place::Any);
        ensure!(!open, "`_` may not stand in a rule's head or beside `!=`");
        Ok(Self { text: text.to_owned(), head, present, absent, unequal })
    }
}

struct Reader<'a, 'text> {
    lexicon: &'a mut Lexicon,
    variables: Vec<&'text str>,
    binds: bool,
}

impl<'text> Reader<'_, 'text> {
    fn atom(&mut self, text: &'text str) -> Result<Atom> {
        let (name, words) = split_atom(text)?;
        let predicate = self.lexicon.predicate(name, words.len())?;
        let mut places = [Place::Fixed(Term::NONE); MAX_TERMS];
        for (place, word) in places.iter_mut().zip(words) {
            *place = self.place(word)?;
        }
        Ok(Atom { predicate, places })
    }

    fn place(&mut self, word: &'text str) -> Result<Place> {
        check_word(word)?;
        if let Some(index) = self.variables.iter().position(|&known| known == word) {
            return Ok(Place::Variable(index));
        }
        match word {
            "_" => Ok(Place::Any),
            _ if Role::named(word).is_some() => Err(invalid!("a rule knows no `{word}`; use a variable")),
            _ if !is_variable(word) => self.lexicon.symbol(word).map(Place::Fixed),
            _ => {
                ensure!(self.binds, "no plain condition gives `{word}` a value");
                ensure!(self.variables.len() <= MAX_VARIABLES, "it has over {MAX_VARIABLES} variables");
                self.variables.push(word);
                Ok(Place::Variable(self.variables.len() - 1))
            }
        }
    }
}

fn negated(condition: &str) -> Option<&str> {
    condition.strip_prefix("not ").or_else(|| condition.strip_prefix('!'))
}

fn split_conditions(body: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = body.split(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    });
    parts.map(str::trim).collect()
}

/// Splits `enemy(self, X)` into its predicate and its terms.
pub(super) fn split_atom(text: &str) -> Result<(&str, Vec<&str>)> {
    let text = text.trim();
    let Some((name, rest)) = text.split_once('(') else {
        return check_word(text).map(|()| (text, Vec::new()));
    };
    let inside = rest.strip_suffix(')').ok_or_else(|| invalid!("`{text}` does not end with `)`"))?.trim();
    let words: Vec<_> = if inside.is_empty() { Vec::new() } else { inside.split(',').map(str::trim).collect() };
    words.iter().chain([&name.trim()]).try_for_each(|word| check_word(word))?;
    Ok((name.trim(), words))
}

pub(super) fn is_variable(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_uppercase())
}

/// Refuses anything but a name.
pub(crate) fn check_word(word: &str) -> Result<()> {
    let plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    ensure!(
        plain && (1..=64).contains(&word.len()),
        "expected a name of 1 to 64 letters, digits and `_`, not `{word}`"
    );
    Ok(())
}
