//! Reading an expression's text.

use hairpin_base::settings::unknown;
use hairpin_base::{Result, ensure, invalid};

use super::term::{Binary, Term, Unary};
use super::wording::{Junction, Wording};
use super::{Expression, MAX_BYTES, MAX_DEPTH, MAX_TERMS};
use crate::Compiler;
use crate::blackboard::LARGEST;

const FUNCTIONS: [&str; 8] = ["min", "max", "abs", "floor", "ceil", "round", "clamp", "sqrt"];
const KEYWORDS: [&str; 6] = ["true", "false", "and", "or", "not", "time"];
const COMPARISON: u8 = 3;

/// Gives meaning to names, which depends on where an expression stands. All else means the same throughout a mind.
pub(crate) trait Resolver<'a> {
    fn name(&mut self, name: &str) -> Result<Term>;
    fn compiler(&mut self) -> &mut Compiler<'a>;
}

/// Whether `text` can be the name of a setting, value or entry.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        && !KEYWORDS.contains(&text)
}

/// The tokens of `text`, in order.
pub(crate) fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let token;
        text = text.trim_start();
        (token, text) = text.split_at(token_length(text));
        (!token.is_empty()).then_some(token)
    })
}

fn token_length(text: &str) -> usize {
    let Some(first) = text.chars().next() else { return 0 };
    let is_word = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    let word_from = |start: usize| text[start..].find(|letter| !is_word(letter)).map_or(text.len(), |end| start + end);
    if first == '\'' || first == '"' {
        text[1..].find(first).map_or(text.len(), |end| end + 2)
    } else if is_word(first) || first == '@' {
        let end = word_from(first.len_utf8());
        let is_number = first.is_ascii_digit() || first == '.';
        let has_exponent = is_number && text[..end].ends_with(['e', 'E']) && text[end..].starts_with(['+', '-']);
        if has_exponent { word_from(end + 1) } else { end }
    } else {
        let pairs = ["<=", ">=", "==", "!=", "&&", "||", ":=", "+=", "-=", "*=", "/="];
        if pairs.iter().any(|pair| text.starts_with(pair)) { 2 } else { first.len_utf8() }
    }
}

fn infix(token: &str) -> Option<(Binary, u8)> {
    Some(match token {
        "||" | "or" => (Binary::Or, 1),
        "&&" | "and" => (Binary::And, 2),
        "<" => (Binary::Less, COMPARISON),
        "<=" => (Binary::AtMost, COMPARISON),
        ">" => (Binary::More, COMPARISON),
        ">=" => (Binary::AtLeast, COMPARISON),
        "==" => (Binary::Equal, COMPARISON),
        "!=" => (Binary::Unequal, COMPARISON),
        "+" => (Binary::Add, 4),
        "-" => (Binary::Subtract, 4),
        "*" => (Binary::Multiply, 5),
        "/" => (Binary::Divide, 5),
        "%" => (Binary::Remainder, 5),
        _ => return None,
    })
}

pub(crate) fn parse(text: &str, resolver: &mut dyn Resolver) -> Result<Expression> {
    let text = text.trim();
    ensure!(text.len() <= MAX_BYTES, "an expression has at most {MAX_BYTES} bytes, not {}", text.len());
    let mut parser =
        Parser { text, at: 0, depth: 0, resolver, wording: Wording { text: text.into(), ..Wording::default() } };
    let term = parser.whole().map_err(|error| invalid!("in `{text}`: {error}"))?;
    Ok(Expression::new(term, parser.wording))
}

struct Parser<'a, 'c> {
    text: &'a str,
    at: usize,
    depth: usize,
    resolver: &'a mut dyn Resolver<'c>,
    wording: Wording,
}

impl<'a> Parser<'a, '_> {
    fn peek(&self) -> &'a str {
        tokens(&self.text[self.at..]).next().unwrap_or("")
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.at = self.text.len() - self.text[self.at..].trim_start().len() + token.len();
        token
    }

    fn skip(&mut self, token: &str) -> bool {
        self.peek() == token && !self.take().is_empty()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        match self.take() {
            found if found == token => Ok(()),
            "" => Err(invalid!("`{token}` is missing at the end")),
            found => Err(invalid!("expected `{token}`, not `{found}`")),
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Term>) -> Result<Term> {
        ensure!(self.depth < MAX_DEPTH, "an expression nests at most {MAX_DEPTH} deep");
        self.depth += 1;
        let term = read(self)?;
        self.depth -= 1;
        ensure!(term.size() <= MAX_TERMS, "an expression has at most {MAX_TERMS} terms, with those of its values");
        Ok(term)
    }

    fn refuse_text<'t>(&mut self, operator: &str, operands: impl IntoIterator<Item = &'t Term>) -> Result<()> {
        let layout = &self.resolver.compiler().layout;
        ensure!(!operands.into_iter().any(|term| layout.is_text(term)), "`{operator}` takes numbers, not text");
        Ok(())
    }

    fn whole(&mut self) -> Result<Term> {
        let term = self.nested(Self::choice)?;
        match self.take() {
            "" => Ok(term),
            "=" => Err(invalid!("unexpected `=`; to compare, write `==`")),
            token => Err(invalid!("unexpected `{token}`")),
        }
    }

    fn choice(&mut self) -> Result<Term> {
        let test = self.operations(1)?;
        if !self.skip("?") {
            return Ok(test);
        }
        let yes = self.nested(Self::choice)?;
        self.expect(":")?;
        Ok(Term::choice(test, yes, self.nested(Self::choice)?))
    }

    /// Reads operations that bind at least as tightly as `weakest`.
    fn operations(&mut self, weakest: u8) -> Result<Term> {
        let (start, mut left) = (self.at, self.operand()?);
        let mut compared: Option<Term> = None;
        while let Some((operator, strength)) = infix(self.peek()).filter(|(_, strength)| *strength >= weakest) {
            let (left_end, token, right_start) = (self.at, self.take(), self.at);
            let right = self.operations(strength + 1)?;
            if matches!(operator, Binary::Or | Binary::And) {
                let (sides, cuts) = ([left.clone(), right.clone()], [left_end..self.at, start..right_start]);
                self.wording.junctions.push(Junction { settled_by: matches!(operator, Binary::Or), sides, cuts });
            }
            let takes_text = matches!(operator, Binary::Equal | Binary::Unequal);
            if !takes_text {
                self.refuse_text(token, [&left, &right])?;
            }
            left = match compared.take().filter(|_| strength == COMPARISON) {
                // `a < b < c` means what it does in mathematics.
                Some(middle) => Term::binary(Binary::And, left, Term::binary(operator, middle, right.clone())),
                None => Term::binary(operator, left, right.clone()),
            };
            ensure!(left.size() <= MAX_TERMS, "an expression has at most {MAX_TERMS} terms, with those of its values");
            compared = (strength == COMPARISON).then_some(right);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Term> {
        let token = self.take();
        let first = token.chars().next().ok_or_else(|| invalid!("a number or name is missing at the end"))?;
        Ok(match token {
            "true" => Term::Constant(1.0),
            "false" => Term::Constant(0.0),
            "+" => self.nested(Self::operand)?,
            "-" => {
                let inner = self.nested(Self::operand)?;
                self.refuse_text(token, [&inner])?;
                Term::unary(Unary::Negate, inner)
            }
            "!" => Term::unary(Unary::Not, self.nested(Self::operand)?),
            "not" => Term::unary(Unary::Not, self.nested(|parser| parser.operations(COMPARISON))?),
            "(" => {
                let inner = self.nested(Self::choice)?;
                self.expect(")")?;
                inner
            }
            _ if first == '\'' || first == '"' => {
                let text = token[1..].strip_suffix(first).ok_or_else(|| invalid!("a quote is not closed"))?;
                self.resolver.compiler().text(text)?
            }
            _ if first.is_ascii_digit() || first == '.' => {
                let number = token.parse().ok().filter(|number: &f32| *number <= LARGEST);
                Term::Constant(number.ok_or_else(|| invalid!("`{token}` is not a number up to {LARGEST:e}"))?)
            }
            _ if (first.is_alphabetic() || "_@".contains(first)) && infix(token).is_none() => self.named(token)?,
            _ => return Err(invalid!("unexpected `{token}`")),
        })
    }

    fn named(&mut self, name: &str) -> Result<Term> {
        let term = match self.skip("(") {
            true if FUNCTIONS.contains(&name) => return self.function(name),
            true => self.query(name)?,
            false if name == "time" => Term::Time,
            false => self.resolver.name(name)?,
        };
        self.wording.names.push((self.at, term.clone()));
        Ok(term)
    }

    fn function(&mut self, name: &str) -> Result<Term> {
        let mut arguments = vec![self.nested(Self::choice)?];
        while self.skip(",") {
            arguments.push(self.nested(Self::choice)?);
        }
        self.expect(")")?;
        self.refuse_text(name, &arguments)?;
        let fold = |operator, first: &Term, rest: &[Term]| {
            rest.iter().fold(first.clone(), |left, right| Term::binary(operator, left, right.clone()))
        };
        Ok(match (name, &arguments[..]) {
            ("min", [first, rest @ ..]) if !rest.is_empty() => fold(Binary::Min, first, rest),
            ("max", [first, rest @ ..]) if !rest.is_empty() => fold(Binary::Max, first, rest),
            ("clamp", [x, _, _]) => fold(Binary::Min, &fold(Binary::Max, x, &arguments[1..2]), &arguments[2..]),
            ("abs", [x]) => Term::unary(Unary::Abs, x.clone()),
            ("floor", [x]) => Term::unary(Unary::Floor, x.clone()),
            ("ceil", [x]) => Term::unary(Unary::Ceil, x.clone()),
            ("round", [x]) => Term::unary(Unary::Round, x.clone()),
            ("sqrt", [x]) => Term::unary(Unary::Sqrt, x.clone()),
            ("min" | "max", _) => return Err(invalid!("`{name}` takes 2 numbers or more")),
            ("clamp", _) => return Err(invalid!("`clamp` takes 3 numbers, not {}", arguments.len())),
            _ => return Err(invalid!("`{name}` takes 1 number, not {}", arguments.len())),
        })
    }

    fn query(&mut self, name: &str) -> Result<Term> {
        let (inside, _) = self.text[self.at..].split_once(')').ok_or_else(|| invalid!("`)` is missing at the end"))?;
        self.at += inside.len() + 1;
        let arguments: Vec<_> = inside.split(',').map(str::trim).filter(|_| !inside.trim().is_empty()).collect();
        self.resolver.compiler().query(name, &arguments)?.ok_or_else(|| {
            let facts = self.resolver.compiler().query_names();
            unknown("function or fact", name, FUNCTIONS.into_iter().chain(facts.iter().map(String::as_str)))
        })
    }
}
