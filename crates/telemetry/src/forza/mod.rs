//! Laps from a stream of Forza's packets, as they arrive.

mod packet;

pub use packet::{Frame, Packet, SLED, size_in_dump};

use crate::lap::SAMPLES;
use crate::stint::{PAUSE, Row, cut, distance};
use crate::{Provenance, Samples, limits, split};

/// Seconds from before the line that are kept, to cut the next lap from.
const OVERLAP: f64 = 1.5;

/// What the car with one of the game's numbers is called.
pub fn vehicle(number: u32) -> Option<String> {
    (number > 0).then(|| format!("Forza car {number}"))
}

/// The lap under way, and those finished but not yet taken.
#[derive(Default)]
pub struct Session {
    rows: Vec<Row>,
    last: Option<Frame>,
    /// When the lap counter moved on, if that lap is still to be cut.
    ticked: Option<f64>,
    /// Whether the rows are what is left after a lap.
    follows_lap: bool,
    is_paused: bool,
    finished: Vec<(Samples, Provenance)>,
}

impl Session {
    pub fn push(&mut self, packet: Packet) {
        match packet {
            Packet::Driving(frame) => self.drive(frame),
            // A race's last packet comes just short of the line.
            Packet::Menu if !self.is_paused => {
                self.is_paused = true;
                self.cut_laps();
            }
            _ => {}
        }
    }

    /// Ends the stint. A free roam, or a Horizon race with no laps, is a run; part of a lap is dropped.
    pub fn end_stint(&mut self) {
        self.cut_laps();
        let is_horizon = self.last.is_some_and(|last| last.is_horizon);
        let is_race = |rows: &[Row]| rows[0].lap_time < 1.0 && rows.iter().all(|row| row.lap == 0.0);
        if !self.follows_lap
            && split::moves(&self.rows)
            && (!split::is_timed(&self.rows) || is_horizon && is_race(&self.rows))
        {
            self.keep([self.rows[0].time, self.rows[self.rows.len() - 1].time]);
        }
        self.rows.clear();
        self.follows_lap = false;
    }

    /// The laps finished since the last call. They have no names yet.
    pub fn take(&mut self) -> Vec<(Samples, Provenance)> {
        std::mem::take(&mut self.finished)
    }

    fn drive(&mut self, frame: Frame) {
        let mut row = frame.row;
        if let (Some(last), Some(&latest)) = (self.last, self.rows.last()) {
            let has_clock = |frame: &Frame| frame.row.time != 0.0;
            if !has_clock(&frame) && !has_clock(&last) {
                // Outside a race there may be no clock but the sender's, which runs through pauses.
                let step = f64::from(frame.stamp.wrapping_sub(last.stamp) as i32) / 1e3;
                row.time = latest.time + if self.is_paused { 1.0 / 60.0 } else { step.max(0.0) };
            }
            let is_new = has_clock(&frame) != has_clock(&last) && (latest.time > 0.0 || row.time > 1.0);
            if is_new || row.circuit != latest.circuit || !self.leads_to(&row) {
                self.end_stint();
            }
        }
        (self.last, self.is_paused) = (Some(frame), false);
        if let Some(latest) = self.rows.last() {
            if row.time <= latest.time {
                return;
            }
            if row.lap > latest.lap {
                self.ticked = Some(row.time);
            }
        }
        self.rows.push(row);
        // The timer may start again a packet after the counter moves on.
        if self.ticked.is_some_and(|ticked| row.lap_time < 1.0 || row.time > ticked + 0.5) {
            self.cut_laps();
        }
    }

    /// Whether `row` goes on from the rows held. If the game was rewound to it, what was undone is dropped.
    fn leads_to(&mut self, row: &Row) -> bool {
        let kept = self.rows.partition_point(|held| held.time <= row.time);
        let Some(from) = self.rows[..kept].last() else { return false };
        if kept == self.rows.len() {
            let is_unbroken = row.time - from.time <= PAUSE && !from.jumps_to(row) && row.lap >= from.lap;
            return is_unbroken && kept < limits::PACKETS;
        }
        let is_on_path = distance(from.xy, row.xy) < 5.0 + 1.5 * from.speed * (row.time - from.time);
        // A restart goes back to the grid, which is on the path too.
        let is_rewind = is_on_path && row.time > 1.0 && row.lap == from.lap;
        if is_rewind {
            self.rows.truncate(kept);
            self.ticked = None;
        }
        is_rewind
    }

    fn cut_laps(&mut self) {
        self.ticked = None;
        if self.rows.len() < *SAMPLES.start() {
            return;
        }
        for span in split::timed(&self.rows) {
            self.keep(span);
            let done = self.rows.partition_point(|row| row.time < span[1] - OVERLAP);
            self.rows.drain(..done.min(self.rows.len() - 2));
            self.follows_lap = true;
        }
    }

    fn keep(&mut self, [start, end]: split::Span) {
        let samples = cut(&self.rows, start, end);
        let circuit = self.rows[0].circuit.checked_sub(1).map(|track| format!("Forza track {track}"));
        if samples.time.len() >= *SAMPLES.start() {
            let vehicle = self.last.and_then(|last| vehicle(last.car));
            self.finished.push((samples, Provenance { circuit, vehicle, ..Provenance::default() }));
        }
    }
}
