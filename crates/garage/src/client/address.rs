//! Where a garage is.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use hairpin_base::{Error, Result, ensure, invalid};
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

/// A garage's URL, in one spelling, since it decides who is sent a token. With no scheme, it is `http`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(String);

impl Address {
    pub fn is_encrypted(&self) -> bool {
        self.0.starts_with("https:")
    }

    pub fn is_loopback(&self) -> bool {
        let uri = self.0.parse::<Uri>().unwrap_or_default();
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal = || invalid!("a garage's address is like http://192.0.2.1:7340 or https://garage.example");
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        let scheme = scheme.to_ascii_lowercase();
        let usual_port = match scheme.as_str() {
            "http" => ":80",
            "https" => ":443",
            _ => return Err(refusal()),
        };
        ensure!(!rest.contains(['@', '?', '#']), "a garage's address has no @, ? or #");
        let uri: Uri = format!("{scheme}://{rest}").parse().map_err(|_| refusal())?;
        let is_whole = |site: &&ureq::http::uri::Authority| {
            !site.host().is_empty() && (site.port().is_some() || site.host() == site.as_str())
        };
        let site = uri.authority().filter(is_whole).ok_or_else(refusal)?.as_str().to_ascii_lowercase();
        let (site, path) = (site.strip_suffix(usual_port).unwrap_or(&site), uri.path().trim_end_matches('/'));
        Ok(Self(format!("{scheme}://{site}{path}")))
    }
}

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}
