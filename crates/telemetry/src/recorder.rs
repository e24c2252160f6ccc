//! Recording Forza's Data Out from UDP.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use hairpin_base::{Error, Result, invalid};

use crate::forza::{Packet, SLED, Session};
use crate::{Lap, Provenance, Samples, lap_file};

/// The longest that [`Recorder::poll`] waits.
const WAIT: Duration = Duration::from_millis(100);
/// The longest that the listener goes without looking whether it should stop.
const TICK: Duration = Duration::from_millis(20);
/// The most packets that wait for a poll: a quarter of an hour's.
const BACKLOG: usize = 1 << 16;
/// Bytes of receive buffer to ask for. The system may grant fewer.
const BUFFER: usize = 8 << 20;

/// What a [`Recorder`] has taken in so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Forza's packets in a format that has a position, those from menus included.
    pub packets: u64,
    /// All other datagrams.
    pub ignored: u64,
    /// Laps appended to the file.
    pub laps: u64,
}

/// Listens for Forza's packets, and appends each lap to a lap file as it is finished.
pub struct Recorder {
    address: SocketAddr,
    out: PathBuf,
    packets: Receiver<io::Result<Packet>>,
    listener: Listener,
    session: Session,
    unsaved: VecDeque<(Samples, Provenance)>,
    /// Whether the last write failed.
    is_held_up: bool,
    laps_in_file: usize,
    counts: Counts,
    has_told_of_sled: bool,
}

impl Recorder {
    /// Listens on `address`, where port 0 picks a free one. `out` is made now, or must be a lap file.
    pub fn bind(address: SocketAddr, out: &Path) -> Result<Self> {
        let refused = |error: io::Error| invalid!("cannot listen on {address}: {error}");
        let socket = UdpSocket::bind(address).map_err(refused)?;
        socket.set_read_timeout(Some(TICK)).map_err(refused)?;
        socket2::SockRef::from(&socket).set_recv_buffer_size(BUFFER).ok();
        let (address, laps_in_file) = (socket.local_addr().map_err(refused)?, lap_file::append(out, &[])?);
        let (sender, packets) = mpsc::sync_channel(BACKLOG);
        Ok(Self {
            address,
            out: out.to_owned(),
            packets,
            listener: Listener::start(socket, sender)?,
            session: Session::default(),
            unsaved: VecDeque::new(),
            is_held_up: false,
            laps_in_file,
            counts: Counts::default(),
            has_told_of_sled: false,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What it has taken in, up to the last poll.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Whether a finished lap is waiting, because it could not be written.
    pub fn is_held_up(&self) -> bool {
        self.is_held_up
    }

    /// Takes in packets for up to 0.1 s, and gives a lap as soon as one is finished and in the file.
    ///
    /// The first sled packet is an error, which says what to set in the game. Polling can go on after it, and after
    /// a failed write, which is then tried again.
    pub fn poll(&mut self) -> Result<Option<Lap>> {
        let deadline = Instant::now() + WAIT;
        while self.unsaved.is_empty() || self.is_held_up {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { break };
            match self.packets.recv_timeout(left) {
                Ok(packet) => self.take_in(packet)?,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    self.is_held_up = false;
                    return Err(Error::failed("the recorder has stopped listening"));
                }
            }
        }
        self.save_next()
    }

    /// Takes in what has arrived, and stops. Gives the last lap that this added to the file, such as a free roam.
    /// Part of a lap is dropped.
    pub fn finish(mut self) -> Result<Option<Lap>> {
        self.listener.stopping.store(true, Ordering::Relaxed);
        let mut heard = Ok(());
        while let Ok(packet) = self.packets.recv() {
            heard = heard.and(self.take_in(packet));
        }
        self.session.end_stint();
        self.unsaved.extend(self.session.take());
        let mut last = None;
        while let Some(lap) = self.save_next()? {
            last = Some(lap);
        }
        heard.map(|()| last)
    }

    fn take_in(&mut self, packet: io::Result<Packet>) -> Result<()> {
        match packet.map_err(|error| Error::failed(format!("cannot receive on {}: {error}", self.address)))? {
            Packet::Other => self.counts.ignored += 1,
            Packet::Sled => {
                self.counts.ignored += 1;
                // Amid packets with positions, it is a stray.
                if self.counts.packets == 0 && !std::mem::replace(&mut self.has_told_of_sled, true) {
                    return Err(invalid!("{SLED}"));
                }
            }
            packet => {
                self.counts.packets += 1;
                self.session.push(packet);
                self.unsaved.extend(self.session.take());
            }
        }
        Ok(())
    }

    fn save_next(&mut self) -> Result<Option<Lap>> {
        let Some((samples, provenance)) = self.unsaved.pop_front() else { return Ok(None) };
        let file = self.out.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{file}, lap {}", self.laps_in_file + 1);
        // Stray packets can add up to what is no lap, and must not end the recording.
        let Ok(lap) = Lap::with_provenance(samples.clone(), Provenance { name, ..provenance.clone() }) else {
            return self.save_next();
        };
        let appended = lap_file::append(&self.out, std::slice::from_ref(&lap));
        self.is_held_up = appended.is_err();
        self.laps_in_file = appended.inspect_err(|_| self.unsaved.push_front((samples, provenance)))?;
        self.counts.laps += 1;
        Ok(Some(lap))
    }
}

/// A thread that empties the socket, so that no packet is lost while a lap is being written.
///
/// It must be dropped after the receiver of its packets, since it may be waiting for room there.
struct Listener {
    stopping: Arc<AtomicBool>,
    thread: Option<thread::JoinHandle<()>>,
}

impl Listener {
    fn start(socket: UdpSocket, sender: SyncSender<io::Result<Packet>>) -> Result<Self> {
        let stopping = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&stopping);
        let thread = thread::Builder::new().name("recorder".to_owned()).spawn(move || listen(&socket, &sender, &flag));
        let thread = thread.map_err(|error| Error::failed(format!("cannot start a thread: {error}")))?;
        Ok(Self { stopping, thread: Some(thread) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.thread.take().map(thread::JoinHandle::join);
    }
}

fn listen(socket: &UdpSocket, sender: &SyncSender<io::Result<Packet>>, stopping: &AtomicBool) {
    // Any datagram fits: a longer one that was cut to size could pass for a packet.
    let mut buffer = vec![0; 1 << 16];
    let mut deadline = None;
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        // Once told to stop, it empties the socket, but does not follow a game that goes on sending.
        if deadline.is_none() && stopping.load(Ordering::Relaxed) {
            deadline = Some(Instant::now() + 10 * WAIT);
            socket.set_nonblocking(true).ok();
        }
        let packet = match socket.recv(&mut buffer).map_err(|error| (error.kind(), error)) {
            Ok(length) => Ok(Packet::parse(&buffer[..length])),
            Err((ErrorKind::WouldBlock | ErrorKind::TimedOut, _)) if deadline.is_some() => return,
            Err((
                ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted | ErrorKind::ConnectionReset,
                _,
            )) => continue,
            Err((_, error)) => Err(error),
        };
        let has_failed = packet.is_err();
        if sender.send(packet).is_err() || has_failed {
            return;
        }
    }
}
