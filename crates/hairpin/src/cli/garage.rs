//! `hairpin garage`.

use std::path::PathBuf;

use chrono::DateTime;
use clap::Subcommand;
use hairpin_base::files::MB;
use hairpin_base::{Error, Result, ensure, invalid};
use hairpin_garage::{Address, Client, Garage, Key, Keyring, Name, Reference, Version};
use hairpin_judge::table;
use serde_json::json;

use super::access::{Access, Visit};
use super::{Output, note, serve};
use crate::portrait::count;

#[derive(Subcommand)]
pub enum GarageCommand {
    /// Make an account in a garage, and remember it as your usual one
    Join {
        /// The garage's address, as `hairpin serve` prints it
        url: Address,
        /// Your name there: letters, digits, - and _
        name: Name,
    },
    /// Make an account that you already have your usual one, by its --garage and --token or by --as
    Login(Access),
    /// Show your account, your friends and the requests that wait
    Status(Access),
    /// Ask a player to be friends, or accept their request
    Friend {
        /// Their name
        player: Name,
        #[command(flatten)]
        access: Access,
    },
    /// End a friendship, or decline or withdraw a request
    #[command(visible_alias = "decline")]
    Unfriend {
        /// Their name
        player: Name,
        #[command(flatten)]
        access: Access,
    },
    /// List a player's Drivatars, with every version
    List {
        /// Their name [default: yours]
        player: Option<Name>,
        #[command(flatten)]
        access: Access,
    },
    /// Delete one of your Drivatars, or one version of it
    Delete {
        /// As in ada/kart, or ada/kart@2
        drivatar: Reference,
        #[command(flatten)]
        access: Access,
    },
    /// Print your token, to log in on another computer
    Token {
        /// Replace it first, so that the old one stops working
        #[arg(long)]
        new: bool,
        #[command(flatten)]
        access: Access,
    },
    /// Delete your account, with its Drivatars and friendships
    Leave {
        /// Your name, to show that you mean it
        name: Name,
        #[command(flatten)]
        access: Access,
    },
    /// As a garage's host, make a new token for a player who has lost theirs
    Recover {
        /// Their name
        player: Name,
        /// The garage's file
        #[arg(long, value_name = "FILE", default_value = serve::DATABASE)]
        database: PathBuf,
    },
}

impl GarageCommand {
    pub fn run(self) -> Result<Output> {
        match self {
            Self::Join { url, name } => join(url, name),
            Self::Login(access) => login(&access.enter()?),
            Self::Status(access) => Ok(status(&access.enter()?)),
            Self::Friend { player, access } => {
                let Visit { client, account, .. } = access.enter()?;
                let relation = client.befriend(&player)?;
                let asked = format!("asked {player}, who can accept with `hairpin garage friend {}`", account.name);
                let text = if relation.is_friend { format!("you and {player} are friends") } else { asked };
                Ok(Output::new(text, json!(relation)))
            }
            Self::Unfriend { player, access } => {
                let relation = access.enter()?.client.unfriend(&player)?;
                Ok(Output::new(format!("you and {player} are not friends, and no request waits"), json!(relation)))
            }
            Self::List { player, access } => {
                let Visit { client, account, .. } = access.enter()?;
                let player = player.unwrap_or(account.name);
                let versions = client.list(&player)?;
                let text =
                    if versions.is_empty() { format!("{player} has not pushed a Drivatar") } else { list(&versions) };
                Ok(Output::new(text, json!({ "drivatars": versions })))
            }
            Self::Delete { drivatar, access } => {
                let name = drivatar.name.as_ref();
                let name =
                    name.ok_or_else(|| invalid!("name it in full, as PLAYER/NAME; see `hairpin garage list`"))?;
                let deleted = access.enter()?.client.delete(&drivatar.player, name, drivatar.version)?;
                let text = format!("deleted {drivatar}: {}", count(deleted.len(), "version"));
                Ok(Output::new(text, json!({ "deleted": deleted })))
            }
            Self::Token { new, access } => {
                let visit = access.enter()?;
                let key = if new { replace_token(visit)? } else { visit.key };
                Ok(Output::new(key.token.reveal(), json!(key)))
            }
            Self::Leave { name, access } => leave(&name, access.enter()?),
            Self::Recover { player, database } => {
                let joined = Garage::recover(&database, &player)?;
                note(format_args!("{player} can now use `hairpin garage login --garage URL --token TOKEN` with this:"));
                Ok(Output::new(joined.token.reveal(), json!(joined)))
            }
        }
    }
}

fn join(garage: Address, name: Name) -> Result<Output> {
    let keyring = Keyring::of_user()?;
    // A token is given once, so find out first whether it can be kept.
    keyring.change(|_| ())?;
    let token = Client::new(garage.clone(), None).join(name.clone())?.token;
    if !garage.is_encrypted() && !garage.is_loopback() {
        note("warning: this garage is not on https, so anyone on the network between can read your token");
    }
    let key = Key { garage, name, token };
    keyring.change(|keys| keys.insert(0, key.clone())).map_err(|error| unsaved(&error, &key))?;
    let (Key { garage, name, .. }, path) = (key, keyring.path());
    let text = format!(
        "joined {garage} as {name}; your token is in {}\nshare a Drivatar with `hairpin drivatar push FILE.drivatar`",
        path.display()
    );
    Ok(Output::new(text, json!({ "garage": garage, "name": name, "keyring": path.to_string_lossy() })))
}

fn login(visit: &Visit) -> Result<Output> {
    Keyring::of_user()?.change(|keys| {
        keys.retain(|key| *key != visit.key);
        keys.insert(0, visit.key.clone());
    })?;
    Ok(status(visit))
}

/// A token that came from a flag or the environment is not remembered, and nor is the one that replaces it.
fn replace_token(Visit { key: old, client, .. }: Visit) -> Result<Key> {
    let new = Key { token: client.replace_token()?.token, ..old.clone() };
    forget(&old, Some(&new)).map_err(|error| unsaved(&error, &new)).map(|()| new)
}

fn leave(name: &Name, Visit { key, client, .. }: Visit) -> Result<Output> {
    ensure!(key.name == *name, "this account is `{}`, not `{name}`; choose another with --as", key.name);
    client.leave()?;
    forget(&key, None)?;
    Ok(Output::new(format!("deleted {name} from {}", key.garage), json!({ "garage": key.garage, "name": name })))
}

/// Takes a key off the keyring, if it is there, and puts any `successor` in its place.
fn forget(old: &Key, successor: Option<&Key>) -> Result<()> {
    let keyring = Keyring::of_user()?;
    if !keyring.keys()?.contains(old) {
        return Ok(());
    }
    keyring.change(|keys| {
        *keys = keys.iter().filter_map(|key| if key == old { successor } else { Some(key) }).cloned().collect()
    })
}

fn unsaved(error: &Error, key: &Key) -> Error {
    Error::failed(format!("{error}; keep your new token yourself: {}", key.token.reveal()))
}

fn status(Visit { key, account, .. }: &Visit) -> Output {
    let [used, most] = [account.bytes, account.max_bytes].map(|bytes| bytes as f64 / MB as f64);
    let mut text = format!("{} in {}, using {used:.1} of {most} MB", key.name, key.garage);
    let lists = [("friends", &account.friends), ("asked by you", &account.asked), ("asking you", &account.asked_by)];
    for (label, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
        text += &format!("\n{label}: {}", names.iter().map(Name::as_str).collect::<Vec<_>>().join(", "));
    }
    if !account.asked_by.is_empty() {
        text += "\nanswer with `hairpin garage friend NAME` or `hairpin garage decline NAME`";
    }
    let mut json = json!(account);
    json["garage"] = json!(key.garage);
    Output::new(text, json)
}

fn list(versions: &[Version]) -> String {
    let rows = versions.iter().map(|it| {
        let pushed = DateTime::from_timestamp(it.pushed_at, 0).unwrap_or_default();
        vec![it.reference().to_string(), it.laps.to_string(), it.bytes.div_ceil(1024).to_string(), pushed.to_string()]
    });
    let header = ["Drivatar", "laps", "kB", "pushed"].map(String::from).into();
    table(&[header].into_iter().chain(rows).collect::<Vec<_>>(), &[0, 3])
}
