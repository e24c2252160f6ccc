//! A player's side. A garage is trusted to say who is whose friend, but not with the player's files or terminal.

mod address;
mod folder;
mod keyring;

use std::time::Duration;

pub use address::Address;
pub use folder::{Folder, Rival};
use hairpin_base::files::MB;
use hairpin_base::{Context, Error, Result, invalid};
pub use keyring::{Key, Keyring};
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, StatusCode, header};
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};

use crate::messages::{Complaint, Joining, Listing};
use crate::{Account, Joined, Name, Pushed, Reference, Relation, Token, Version};

const LARGEST_ANSWER: u64 = 16 * MB;
const LONGEST_COMPLAINT: usize = 300;

/// Speaks to one garage as one player.
pub struct Client {
    garage: Address,
    token: Option<Token>,
    agent: Agent,
}

/// A Drivatar from a garage, fit to race here.
#[derive(Debug)]
pub struct Pulled {
    pub version: Version,
    pub is_friend: bool,
    pub file: Vec<u8>,
}

impl Client {
    /// Only joining needs no `token`.
    pub fn new(garage: Address, token: Option<Token>) -> Self {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds on any system")]
        let tls =
            TlsConfig::builder().unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            // A proxy could read the token in plain HTTP.
            .proxy(Proxy::try_from_env().filter(|_| garage.is_encrypted() && !garage.is_loopback()))
            .timeout_connect(Some(Duration::from_secs(15)))
            .timeout_global(Some(Duration::from_secs(120)))
            // Well within the time after which a garage hangs up on an idle connection.
            .max_idle_age(Duration::from_secs(2));
        Self { garage, token, agent: config.build().new_agent() }
    }

    pub fn join(&self, name: Name) -> Result<Joined> {
        let joining = serde_json::to_vec(&Joining { name }).map_err(Error::failed)?;
        self.read(self.send(Method::POST, "players", Some(("application/json", &joining)))?)
    }

    pub fn account(&self) -> Result<Account> {
        self.ask(Method::GET, "me")
    }

    /// Deletes the account, and all that it has.
    pub fn leave(&self) -> Result<()> {
        self.send(Method::DELETE, "me", None).map(drop)
    }

    /// Makes a new token. This client's no longer works.
    pub fn replace_token(&self) -> Result<Joined> {
        self.ask(Method::POST, "me/token")
    }

    /// Asks a player to be friends, or accepts their request.
    pub fn befriend(&self, player: &Name) -> Result<Relation> {
        self.ask(Method::PUT, &format!("me/friends/{player}"))
    }

    /// Ends a friendship, or declines or withdraws a request.
    pub fn unfriend(&self, player: &Name) -> Result<Relation> {
        self.ask(Method::DELETE, &format!("me/friends/{player}"))
    }

    /// A player's versions, with that of their last push first.
    pub fn list(&self, player: &Name) -> Result<Vec<Version>> {
        self.listing(Method::GET, &format!("drivatars/{player}"))
    }

    pub fn field(&self, size: usize) -> Result<Vec<Version>> {
        let field = self.listing(Method::GET, &format!("field?size={size}"))?;
        Ok(field.into_iter().take(size).collect())
    }

    /// The newest version that fits.
    pub fn find(&self, wanted: &Reference) -> Result<Version> {
        let versions = self.list(&wanted.player)?;
        let last = versions.first().ok_or_else(|| invalid!("{} has not pushed a Drivatar", wanted.player))?;
        let name = wanted.name.as_ref().unwrap_or(&last.name);
        let fits = |it: &&Version| it.name == *name && wanted.version.is_none_or(|number| it.version == number);
        let missing = || invalid!("there is no Drivatar `{wanted}`; see `hairpin garage list {}`", wanted.player);
        versions.iter().find(fits).cloned().ok_or_else(missing)
    }

    pub fn push(&self, player: &Name, name: &Name, file: &[u8]) -> Result<Pushed> {
        self.read(self.send(Method::POST, &route(player, name, None), Some(("application/octet-stream", file)))?)
    }

    /// Deletes one version, or else all of them, and gives those that went.
    pub fn delete(&self, player: &Name, name: &Name, version: Option<u32>) -> Result<Vec<Version>> {
        self.listing(Method::DELETE, &route(player, name, version))
    }

    /// Fetches a version. One's own is as it was pushed.
    ///
    /// Another player's file says what it likes about who it is and who its friends are. So it takes its player's
    /// name, and its only friend is `me`, if both have agreed to that.
    pub fn pull(&self, version: Version, me: &Account) -> Result<Pulled> {
        let Version { player, name, .. } = &version;
        let mut file = self.send(Method::GET, &route(player, name, Some(version.version)), None)?;
        if crate::sha256(&file) != version.sha256 {
            return Err(Error::failed(format!("`{}` arrived damaged; pull it again", version.reference())));
        }
        let drivatar = crate::file::read(&file).map_err(|error| Error::invalid(printable(&error.to_string())));
        let (drivatar, is_friend) = (drivatar.within(version.reference())?, me.friends.contains(player));
        if *player != me.name {
            let friends = is_friend.then(|| me.name.to_string()).into_iter().collect();
            file = drivatar.introduced(player.to_string(), friends)?.to_bytes()?;
        }
        Ok(Pulled { version, is_friend, file })
    }

    fn listing(&self, method: Method, route: &str) -> Result<Vec<Version>> {
        self.ask(method, route).map(|listing: Listing| listing.drivatars)
    }

    fn ask<T: DeserializeOwned>(&self, method: Method, route: &str) -> Result<T> {
        self.read(self.send(method, route, None)?)
    }

    fn read<T: DeserializeOwned>(&self, answer: Vec<u8>) -> Result<T> {
        serde_json::from_slice(&answer).map_err(|error| {
            invalid!("{} does not answer as a garage does: {}", self.garage, printable(&error.to_string()))
        })
    }

    /// Sends a request, with any content and its type, and gives the body of a good answer.
    fn send(&self, method: Method, route: &str, content: Option<(&str, &[u8])>) -> Result<Vec<u8>> {
        let garage = &self.garage;
        let mut request = Request::builder().method(method).uri(format!("{garage}/v1/{route}"));
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, format!("Bearer {}", token.reveal()));
        }
        let response = match content {
            Some((kind, bytes)) => request.header(header::CONTENT_TYPE, kind).body(bytes).map(|it| self.agent.run(it)),
            None => request.body(()).map(|it| self.agent.run(it)),
        };
        let lost = |error: ureq::Error| {
            Error::failed(format!("no answer from the garage at {garage}: {}", printable(&error.into_io().to_string())))
        };
        let mut response = response.map_err(Error::invalid)?.map_err(lost)?;
        let body = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec().map_err(lost)?;
        if response.status().is_success() { Ok(body) } else { Err(self.refusal(response.status(), &body)) }
    }

    fn refusal(&self, status: StatusCode, body: &[u8]) -> Error {
        let garage = &self.garage;
        let message = match serde_json::from_slice(body) {
            _ if status.is_redirection() => {
                format!("{garage} redirects, and a token does not follow; use its new address")
            }
            Ok(Complaint { error }) => printable(&error),
            Err(_) if status == StatusCode::FORBIDDEN => {
                format!("{garage}: {}", printable(&String::from_utf8_lossy(body)))
            }
            Err(_) => format!("{garage} does not answer as a garage does: {status}"),
        };
        let may_pass = [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(&status);
        if status.is_server_error() || may_pass { Error::failed(message) } else { Error::invalid(message) }
    }
}

fn route(player: &Name, name: &Name, version: Option<u32>) -> String {
    format!("drivatars/{player}/{name}{}", version.map(|number| format!("?version={number}")).unwrap_or_default())
}

/// A stranger's text, short and with nothing that a terminal would obey.
fn printable(text: &str) -> String {
    text.chars().take(LONGEST_COMPLAINT).map(|letter| if letter.is_ascii_graphic() { letter } else { ' ' }).collect()
}
