//! The secret that a player proves who they are with.

use std::fmt;
use std::str::FromStr;

use hairpin_base::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

/// It tells people, and scanners for leaked secrets, what they are looking at.
const PREFIX: &str = "hairpin_";
const BYTES: usize = 32;

/// 256 random bits. Nobody can guess so many, so a fast hash with no salt is enough to store them by.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Token(String);

impl Token {
    pub(crate) fn random() -> Result<Self, getrandom::Error> {
        let mut bytes = [0; BYTES];
        getrandom::fill(&mut bytes)?;
        Ok(Self(bytes.iter().fold(PREFIX.into(), |text, byte| format!("{text}{byte:02x}"))))
    }

    pub(crate) fn hash(&self) -> String {
        crate::sha256(self.0.as_bytes())
    }

    /// Its text. It has no `Display`, so that it cannot slip into a message.
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl FromStr for Token {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.trim().strip_prefix(PREFIX).unwrap_or_default();
        ensure!(
            digits.len() == 2 * BYTES && digits.bytes().all(|digit| digit.is_ascii_hexdigit()),
            "a token is `{PREFIX}` and {} hexadecimal digits",
            2 * BYTES
        );
        Ok(Self(text.trim().into()))
    }
}

impl TryFrom<String> for Token {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Token(..)")
    }
}
