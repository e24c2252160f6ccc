use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use hairpin_base::tensors::{Format, Tensors};
use hairpin_base::{Result, settings};
use hairpin_garage::{Address, Client, Garage, Name, Pulled, Pushed, Rules, Token};
use hairpin_web::Site;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A garage on a free port of loopback.
pub struct Host {
    pub address: Address,
    pub folder: TempDir,
    stopping: Arc<AtomicBool>,
    server: Option<JoinHandle<()>>,
}

pub struct Player {
    pub name: Name,
    pub token: Token,
    pub client: Client,
}

impl Host {
    pub fn new(rules: Rules) -> Self {
        Self::in_folder(TempDir::new().unwrap(), rules)
    }

    pub fn in_folder(folder: TempDir, rules: Rules) -> Self {
        let garage = Garage::open(&folder.path().join("garage.sqlite"), rules).unwrap();
        let site = Site::bind(([127, 0, 0, 1], 0).into(), &[]).unwrap();
        let (address, stopping) = (site.url().parse().unwrap(), Arc::new(AtomicBool::new(false)));
        let flag = Arc::clone(&stopping);
        Self { address, folder, stopping, server: Some(thread::spawn(move || garage.serve(site, &flag).unwrap())) }
    }

    pub fn database(&self) -> PathBuf {
        self.folder.path().join("garage.sqlite")
    }

    pub fn client(&self, token: Option<&Token>) -> Client {
        Client::new(self.address.clone(), token.cloned())
    }

    pub fn join(&self, called: &str) -> Player {
        let joined = self.client(None).join(name(called)).unwrap();
        Player { client: self.client(Some(&joined.token)), name: joined.name, token: joined.token }
    }

    /// Sends these bytes, and gives all that comes back until the garage hangs up.
    pub fn raw(&self, request: impl AsRef<[u8]>) -> String {
        let mut stream = TcpStream::connect(self.address.to_string().trim_start_matches("http://")).unwrap();
        stream.write_all(request.as_ref()).unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).ok();
        String::from_utf8_lossy(&answer).into()
    }

    /// Sends a request such as `GET /v1/me`, with any more `headers`.
    pub fn request(&self, line: &str, token: Option<&Token>, headers: &str, body: &str) -> String {
        let token = token.map(|token| format!("Authorization: Bearer {}\r\n", token.reveal())).unwrap_or_default();
        let usual = format!("Host: localhost\r\nConnection: close\r\nContent-Length: {}\r\n", body.len());
        self.raw(format!("{line} HTTP/1.1\r\n{usual}{token}{headers}\r\n{body}"))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.server.take().unwrap().join().unwrap();
    }
}

impl Player {
    pub fn push(&self, called: &str, file: &[u8]) -> Result<Pushed> {
        self.client.push(&self.name, &name(called), file)
    }

    pub fn pull(&self, wanted: &str) -> Result<Pulled> {
        self.client.pull(self.client.find(&wanted.parse()?)?, &self.client.account()?)
    }

    pub fn befriend_both_ways(&self, other: &Player) {
        self.client.befriend(&other.name).unwrap();
        other.client.befriend(&self.name).unwrap();
    }

    pub fn field(&self, size: usize) -> Vec<String> {
        self.client.field(size).unwrap().iter().map(|version| version.player.to_string()).collect()
    }
}

/// Something that is no garage. It answers one `GET` with a status, headers and a body.
pub fn impostor(status: &str, headers: &str, body: impl AsRef<[u8]>) -> Client {
    let (listener, body) = (TcpListener::bind("127.0.0.1:0").unwrap(), body.as_ref());
    let address = listener.local_addr().unwrap().to_string().parse().unwrap();
    let answer =
        [format!("HTTP/1.1 {status}\r\n{headers}Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
    thread::spawn(move || {
        let (stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        (&stream).write_all(&answer).ok();
    });
    Client::new(address, Some(token('0')))
}

pub fn name(text: &str) -> Name {
    text.parse().unwrap()
}

pub fn token(digit: char) -> Token {
    format!("hairpin_{}", digit.to_string().repeat(64)).parse().unwrap()
}

/// A Drivatar's file, with these changes to its header.
pub fn file_with(changes: Value) -> Vec<u8> {
    let format = Format { name: "drivatar", version: 1 };
    let file = include_bytes!("../../../../python/tests/fixtures/version-1.drivatar");
    let (mut header, tensors): (Value, _) = Tensors::decode(format, file).unwrap();
    settings::merge(&mut header, changes);
    tensors.encode(format, &header).unwrap()
}

pub fn file(laps: u32) -> Vec<u8> {
    file_with(json!({ "laps": laps }))
}

pub fn status(answer: &str) -> &str {
    &answer["HTTP/1.1 ".len()..][..3]
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &str) {
    let error = result.err().expect("it should have been refused").to_string();
    assert!(error.contains(words), "`{error}` does not say `{words}`");
}
