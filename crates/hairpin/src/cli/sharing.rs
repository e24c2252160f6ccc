//! `hairpin drivatar push` and `pull`.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use hairpin_base::{Context, ErrorKind, Result, ensure, files, invalid};
use hairpin_garage::{Folder, Name, Pushed, Reference, Rival};
use hairpin_judge::{check_writable, table};
use serde_json::json;

use super::access::{Access, Visit};
use super::{Output, note};
use crate::Drivatar;
use crate::portrait::count;

#[derive(Args)]
pub struct Push {
    /// Its .drivatar file
    drivatar: PathBuf,
    /// What to call it among yours [default: its own name]
    #[arg(long)]
    name: Option<Name>,
    #[command(flatten)]
    access: Access,
}

#[derive(Args)]
pub struct Pull {
    /// As in ben for a player's latest, ben/kart, or ben/kart@2 for a version [default: a field, friends first]
    drivatars: Vec<Reference>,
    /// How many to draw for a field
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = value_parser!(u8).range(1..=100), conflicts_with = "drivatars")]
    field: u8,
    /// A folder, or for one Drivatar a .drivatar file
    #[arg(long, value_name = "PATH", default_value = "rivals")]
    out: PathBuf,
    /// Replace files even if they were not pulled, or have changed since
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    access: Access,
}

impl Push {
    pub fn run(self) -> Result<Output> {
        let file = files::read(&self.drivatar, files::MB)?;
        let drivatar = Drivatar::from_bytes(&file).within(self.drivatar.display())?;
        let Visit { client, account, .. } = self.access.enter()?;
        let name = self.name.or_else(|| Name::like(drivatar.name()));
        let name = name.ok_or_else(|| invalid!("its name cannot be spelt in a garage; give it one with --name"))?;
        let pushed = client.push(&account.name, &name, &file)?;
        let Pushed { version, is_new } = &pushed;
        let verb = if *is_new { "pushed" } else { "the garage already has this as" };
        Ok(Output::new(
            format!("{verb} {}: {}", version.reference(), count(version.laps as usize, "lap")),
            json!(pushed),
        ))
    }
}

impl Pull {
    pub fn run(self) -> Result<Output> {
        let (is_field, is_one_file) =
            (self.drivatars.is_empty(), self.out.extension().is_some_and(|it| it == "drivatar"));
        ensure!(
            !is_one_file || self.drivatars.len() == 1,
            "{} holds one Drivatar; name one, or give a folder",
            self.out.display()
        );
        check_writable(&if is_one_file { self.out.clone() } else { self.out.join("rival.drivatar") })?;
        let visit = self.access.enter()?;
        let rivals = if is_field { self.draw(&visit)? } else { self.find(&visit)? };
        let paths = match &rivals[..] {
            [] => Vec::new(),
            [(_, pulled)] if is_one_file => {
                if !self.force {
                    Folder::check_free(&self.out, &pulled.file)?;
                }
                files::write(&self.out, &pulled.file)?;
                vec![self.out]
            }
            _ => Folder::open(&self.out).put(&rivals, is_field, self.force)?,
        };
        Ok(report(&rivals, &paths))
    }

    fn find(&self, Visit { client, account, .. }: &Visit) -> Result<Vec<Rival>> {
        self.drivatars.iter().map(|wanted| Ok((wanted.clone(), client.pull(client.find(wanted)?, account)?))).collect()
    }

    /// One that was deleted since the draw, or that is of a newer format, does not spoil the field.
    fn draw(&self, Visit { client, account, .. }: &Visit) -> Result<Vec<Rival>> {
        let mut rivals = Vec::new();
        for version in client.field(self.field.into())? {
            match client.pull(version, account) {
                Ok(pulled) => rivals.push((pulled.version.player.clone().into(), pulled)),
                Err(error) if error.kind() == ErrorKind::Invalid => {
                    note(format_args!("warning: one is left out: {error}"))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(rivals)
    }
}

fn report(rivals: &[Rival], paths: &[PathBuf]) -> Output {
    let (mut rows, mut entries, mut opponents) = (Vec::new(), Vec::new(), Vec::new());
    for ((_, pulled), path) in rivals.iter().zip(paths.iter().map(PathBuf::as_path).map(Path::to_string_lossy)) {
        let (friend, option) = if pulled.is_friend { ("friend", ":friend=true") } else { ("", "") };
        let laps = count(pulled.version.laps as usize, "lap");
        rows.push(vec![pulled.version.reference().to_string(), laps, path.to_string(), friend.into()]);
        opponents.push(format!("{path}{option}"));
        let mut entry = json!(pulled.version);
        (entry["path"], entry["is_friend"]) = (path.into(), pulled.is_friend.into());
        entries.push(entry);
    }
    let text = if rows.is_empty() {
        "there is nobody to race yet: no friend has pushed a Drivatar, nor any active player with enough laps".into()
    } else {
        rows.insert(0, ["pulled", "from", "to", ""].map(String::from).into());
        let quoted = |word: &String| if word.contains(' ') { format!("\"{word}\"") } else { word.clone() };
        let words: Vec<_> = opponents.iter().map(quoted).collect();
        format!("{}\n\nto race: hairpin play --opponents {}", table(&rows, &[0, 2, 3]), words.join(" "))
    };
    Output::new(text, json!({ "drivatars": entries, "opponents": opponents }))
}
