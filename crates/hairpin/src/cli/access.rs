//! The flags that choose an account in a garage.

use clap::Args;
use hairpin_base::{Context, Error, Result, ensure, invalid};
use hairpin_garage::{Account, Address, Client, Key, Keyring, Name, Token};

#[derive(Args)]
pub struct Access {
    /// The garage's address [default: HAIRPIN_GARAGE, or that of your usual account]
    #[arg(long, value_name = "URL")]
    garage: Option<Address>,
    /// Which of the accounts that are remembered here to use
    #[arg(long = "as", value_name = "NAME")]
    account: Option<Name>,
    /// A token for that garage [default: HAIRPIN_TOKEN if it is HAIRPIN_GARAGE, or the one remembered]
    #[arg(long, requires = "garage", conflicts_with = "account")]
    token: Option<String>,
}

impl Access {
    /// A token goes only to the garage that it was given with: by flags, by the environment or in the keyring.
    fn credentials(&self) -> Result<(Address, Token)> {
        if let (Some(garage), Some(token)) = (&self.garage, &self.token) {
            // Not read by clap, which would print a mistyped secret.
            return Ok((garage.clone(), token.parse().within("--token")?));
        }
        let (set_garage, set_token) = (variable::<Address>("HAIRPIN_GARAGE")?, variable("HAIRPIN_TOKEN")?);
        ensure!(
            set_token.is_none() || set_garage.is_some(),
            "HAIRPIN_TOKEN needs HAIRPIN_GARAGE, to say where it is for"
        );
        let garage = self.garage.as_ref().or(set_garage.as_ref());
        match (&set_garage, set_token) {
            (Some(set), Some(token)) if garage == Some(set) && self.account.is_none() => Ok((set.clone(), token)),
            _ => self.remembered(garage).map(|key| (key.garage, key.token)),
        }
    }

    fn remembered(&self, garage: Option<&Address>) -> Result<Key> {
        let fits =
            |key: &Key| garage.is_none_or(|it| key.garage == *it) && self.account.iter().all(|it| key.name == *it);
        Keyring::of_user()?.keys()?.into_iter().find(fits).ok_or_else(|| {
            let called = self.account.as_ref().map(|name| format!(" called `{name}`")).unwrap_or_default();
            let [place, url] = garage.map_or(["a garage".into(), "URL".into()], |it| [it, it].map(Address::to_string));
            invalid!("you have no account{called} in {place}; make one with `hairpin garage join {url} NAME`")
        })
    }

    /// Asks the garage whose account it is.
    pub fn enter(&self) -> Result<Visit> {
        let (garage, token) = self.credentials()?;
        let client = Client::new(garage.clone(), Some(token.clone()));
        let account = client.account()?;
        Ok(Visit { key: Key { garage, name: account.name.clone(), token }, client, account })
    }
}

/// An account that its garage has accepted.
pub struct Visit {
    pub key: Key,
    pub client: Client,
    pub account: Account,
}

fn variable<T: std::str::FromStr<Err = Error>>(name: &str) -> Result<Option<T>> {
    std::env::var(name).ok().filter(|text| !text.is_empty()).map(|text| text.parse()).transpose().within(name)
}
