//! TensorBoard's event file.
//!
//! tensorboard-rs's own writer aborts the process on a write error, so this drives its record writer directly.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use hairpin_base::{Result, files};
use protobuf::Message;
use tensorboard_proto::event::{Event, SessionLog, SessionLog_SessionStatus};
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary;

/// An event file being written.
pub struct Events {
    path: PathBuf,
    file: File,
}

impl Events {
    /// Starts a new file for a run that is at `step`. TensorBoard joins a folder's files in the order of their names.
    pub fn create(folder: &Path, step: u64) -> Result<Self> {
        let path = folder.join(format!("events.out.tfevents.{:010}.{step:012}", now() as u64));
        let file = File::create(&path).map_err(|error| files::unwritable(&path, &error))?;
        let (mut events, mut first) = (Self { path, file }, Event::new());
        first.set_file_version("brain.Event:2".into());
        // A killed run logged beyond its checkpoint. This has TensorBoard drop those steps, which are taken again.
        let (mut restart, mut session) = (Event::new(), SessionLog::new());
        session.set_status(SessionLog_SessionStatus::START);
        restart.set_session_log(session);
        restart.set_step((step as i64).saturating_add(1));
        events.write([first, restart]).map(|()| events)
    }

    /// Appends figures.
    pub fn log(&mut self, step: u64, figures: &[(String, f64)]) -> Result<()> {
        self.write(figures.iter().map(|(name, value)| {
            let mut event = Event::new();
            event.set_step(step as i64);
            event.set_summary(summary::scalar(name, *value as f32));
            event
        }))
    }

    fn write(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        let mut bytes = Vec::new();
        let encoded = events.into_iter().try_for_each(|mut event| {
            event.set_wall_time(now());
            RecordWriter::new(&mut bytes).write(&event.write_to_bytes().map_err(io::Error::other)?)
        });
        encoded.and_then(|()| self.file.write_all(&bytes)).map_err(|error| files::unwritable(&self.path, &error))
    }
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0.0, |since| since.as_secs_f64())
}
