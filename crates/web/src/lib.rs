//! What every server shares: listening, stopping, and turning away requests that another site caused.

mod connections;
mod guard;

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::{Router, middleware};
use guard::Guard;
use hairpin_base::{Error, Result, invalid};

/// How often a server looks whether it is to stop, and how long it then gives the requests under way.
const POLL: Duration = Duration::from_millis(50);
const GRACE: Duration = Duration::from_secs(2);

/// A port that is listening, and not yet answering.
pub struct Site {
    listener: TcpListener,
    address: SocketAddr,
    guard: Guard,
}

impl Site {
    /// Listens on `address`. Requests may call it `localhost`, by an IP address, or by one of `names`.
    pub fn bind(address: SocketAddr, names: &[String]) -> Result<Self> {
        let refused = |error: std::io::Error| match error.kind() {
            ErrorKind::AddrInUse => invalid!("{address} is in use; choose another port with --port"),
            _ => invalid!("cannot listen on {address}: {error}"),
        };
        let listener = TcpListener::bind(address).map_err(refused)?;
        let address = listener.set_nonblocking(true).and_then(|()| listener.local_addr()).map_err(refused)?;
        Ok(Self { listener, address, guard: Guard::new(address.ip().is_loopback(), names) })
    }

    /// Where a browser on this machine finds it.
    pub fn url(&self) -> String {
        let host = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            host => host,
        };
        format!("http://{}/", SocketAddr::new(host, self.address.port()))
    }

    /// Whether only this machine can reach it.
    pub fn is_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    /// Answers with `routes` until `stopping` is set. Handlers can ask for a `ConnectInfo<SocketAddr>`.
    pub fn serve(self, routes: Router, stopping: &AtomicBool) -> Result<()> {
        let failed = |error: std::io::Error| Error::failed(format!("the server on {} failed: {error}", self.address));
        let routes = routes.layer(middleware::from_fn_with_state(Arc::new(self.guard), guard::admit));
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let serving = async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let (stop, stopped) = tokio::sync::watch::channel(());
            let deadline = async {
                while !stopping.load(Ordering::Relaxed) {
                    tokio::time::sleep(POLL).await;
                }
                drop(stop);
                tokio::time::sleep(GRACE).await;
            };
            tokio::select! {
                () = connections::serve(listener, routes, stopped) => Ok(()),
                () = deadline => Ok(()),
            }
        };
        runtime.and_then(|runtime| runtime.block_on(serving)).map_err(failed)
    }
}
