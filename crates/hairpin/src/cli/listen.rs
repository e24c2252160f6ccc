//! The flags that servers share.

use std::io::IsTerminal;
use std::net::{IpAddr, SocketAddr};

use clap::Args;
use hairpin_base::Result;
use hairpin_web::Site;

use super::note;

#[derive(Args)]
pub struct Listen {
    /// The address to listen on; 0.0.0.0 lets other computers reach it
    #[arg(long, default_value = "127.0.0.1")]
    host: IpAddr,
    /// The port to listen on, or 0 for any that is free
    #[arg(long)]
    port: Option<u16>,
    /// A name that it may be reached by, besides localhost and its addresses; repeat it for several
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

/// The flags of a server that has a page to show.
#[derive(Args)]
pub struct Browse {
    #[command(flatten)]
    listen: Listen,
    /// Do not open the page in a browser
    #[arg(long)]
    no_open: bool,
}

impl Browse {
    /// Listens, on any port if the `usual` one is taken, and says where. At a terminal it opens the page too.
    pub fn open(&self, usual: u16, purpose: &str) -> Result<Site> {
        let site = self.listen.bind(&[usual, 0])?;
        note(format_args!("open {} to {purpose}; Ctrl-C stops", site.url()));
        if !self.no_open && std::io::stderr().is_terminal() {
            open::that_detached(site.url()).ok();
        }
        Ok(site)
    }
}

impl Listen {
    /// Listens on the port that was asked for, or else on the first of the `usual` ones that is free.
    pub fn bind(&self, usual: &[u16]) -> Result<Site> {
        let ports = if self.port.is_some() { self.port.as_slice() } else { usual };
        let bind = |port: u16| Site::bind(SocketAddr::new(self.host, port), &self.allow_host);
        ports[1..].iter().fold(bind(ports[0]), |site, &port| site.or_else(|_| bind(port)))
    }
}
