//! What players and their Drivatars are called in a garage.

use std::fmt;
use std::str::FromStr;

use hairpin_base::{Error, Result, ensure, invalid};
use serde::{Deserialize, Serialize};

/// Lower-case ASCII letters, digits, `-` and `_`, beginning with a letter or a digit.
///
/// So it has no look-alike in another script or case, and is the same word in a URL, a terminal, a page, a CSV cell
/// and a file's name on any system.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

/// `ben`, `ben/kart` or `ben/kart@2`: a player, and perhaps which of their Drivatars and which version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub player: Name,
    pub name: Option<Name>,
    pub version: Option<u32>,
}

impl Name {
    pub const LONGEST: usize = 32;

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name that is nearest to any text, as `ada-s-kart` is to "Ada's kart".
    pub fn like(text: &str) -> Option<Self> {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let joined: String = words.collect::<Vec<_>>().join("-").chars().take(Self::LONGEST).collect();
        text.parse().or_else(|_| joined.parse()).ok()
    }
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_ascii_lowercase();
        ensure!(
            name.len() <= Self::LONGEST
                && name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)),
            "a name in a garage is 1 to {} of a-z, 0-9, - and _, and begins with a letter or a digit",
            Self::LONGEST
        );
        let is_device = matches!(
            name.as_bytes(),
            b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
        );
        ensure!(!is_device, "`{name}` cannot be a name, since Windows allows no file to be called that");
        Ok(Self(name))
    }
}

impl TryFrom<String> for Name {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Reference {
    /// The file that it is pulled to, such as `ben.kart@2.drivatar`. No name has a dot, so no two share a file.
    pub fn file_name(&self) -> String {
        self.to_string().replace('/', ".") + ".drivatar"
    }
}

impl From<Name> for Reference {
    fn from(player: Name) -> Self {
        Self { player, name: None, version: None }
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let split = |text, mark| str::split_once(text, mark).map_or((text, None), |(head, tail)| (head, Some(tail)));
        let (names, version) = split(text, '@');
        let (player, name) = split(names, '/');
        let version =
            version.map(str::parse).transpose().map_err(|_| invalid!("a version is a number, as in ben@2"))?;
        Ok(Self { player: player.parse()?, name: name.map(str::parse).transpose()?, version })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.player)?;
        self.name.iter().try_for_each(|name| write!(out, "/{name}"))?;
        self.version.iter().try_for_each(|version| write!(out, "@{version}"))
    }
}
