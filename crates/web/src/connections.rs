//! Accepting connections. `axum::serve` would take any number, and wait for ever on one that says nothing.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;

use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};

/// Any more wait their turn. A WebSocket does not count once it is open.
const MOST_CONNECTIONS: u32 = 512;
/// How long a request's headers may take, from when the connection opened or was last answered.
const HEADER_PATIENCE: Duration = Duration::from_secs(10);

/// Answers until the sender of `stopped` is dropped, and then finishes the requests under way.
pub async fn serve(mut listener: TcpListener, routes: Router, mut stopped: watch::Receiver<()>) {
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS as usize));
    loop {
        let next = async { (Arc::clone(&places).acquire_owned().await, Listener::accept(&mut listener).await) };
        let (place, (stream, peer)) = tokio::select! {
            next = next => next,
            _ = stopped.changed() => break,
        };
        let answering = answer(stream, peer, routes.clone(), stopped.clone());
        tokio::spawn(async move {
            answering.await;
            drop(place);
        });
    }
    drop(listener);
    drop(places.acquire_many(MOST_CONNECTIONS).await);
}

async fn answer(stream: TcpStream, peer: SocketAddr, routes: Router, mut stopped: watch::Receiver<()>) {
    // Small messages, sixty a second, must not wait to be joined up.
    stream.set_nodelay(true).ok();
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(ConnectInfo(peer));
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_PATIENCE);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = stopped.changed() => connection.as_mut().graceful_shutdown(),
    }
    connection.await.ok();
}
