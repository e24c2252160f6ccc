use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::{ConnectInfo, WebSocketUpgrade};
use axum::routing::get;
use hairpin_web::Site;

#[test]
fn a_websocket_opens_and_its_handler_knows_the_peer() {
    static STOPPING: AtomicBool = AtomicBool::new(false);
    let greet = async |ConnectInfo(peer): ConnectInfo<SocketAddr>, upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async move |mut socket| socket.send(format!("hello {peer}\n").into()).await.unwrap())
    };
    let site = Site::bind(([127, 0, 0, 1], 0).into(), &[]).unwrap();
    let mut stream = TcpStream::connect(site.url().trim_start_matches("http://").trim_end_matches('/')).unwrap();
    let server = std::thread::spawn(move || site.serve(Router::new().route("/", get(greet)), &STOPPING));

    let upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a";
    write!(stream, "GET / HTTP/1.1\r\nHost: localhost\r\n{upgrade}\r\n\r\n").unwrap();
    let greeting = format!("hello {}", stream.local_addr().unwrap());
    assert!(BufReader::new(stream).split(b'\n').any(|line| line.unwrap().ends_with(greeting.as_bytes())));
    STOPPING.store(true, Ordering::Relaxed);
    server.join().unwrap().unwrap();
}
