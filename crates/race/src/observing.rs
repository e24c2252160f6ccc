//! The rows that a race's drivers observe, with the agents' noise on them.

use std::cell::RefCell;

use crate::Race;
use crate::pack::Pack;
use crate::sensors::{Sensors, add_noise};

impl Race {
    /// Writes what one seat of each race observes.
    pub(crate) fn observe_seat(&self, sensors: &Sensors, pack: &Pack, seat: usize, rows: &mut [f32]) {
        sensors.observe(self, pack, seat, rows);
        let noisy = seat < self.agents
            && self.scenarios.iter().flatten().any(|staged| staged.scenario.rules.sensor_noise > 0.0);
        for (lane, row) in rows.chunks_mut(sensors.size()).enumerate().take_while(|_| noisy) {
            let deviation = self.staged_in(pack, lane).0.scenario.rules.sensor_noise;
            if deviation > 0.0 {
                let random = pack.random(lane).numbered(pack.marshal.tick[lane] as u64);
                add_noise(row, deviation, if seat == 0 { random } else { random.numbered(seat as u64) });
            }
        }
    }

    /// Writes what each agent observes. Sensors write a seat at a time, but each race's agents must lie together.
    pub(crate) fn observe_agents(&self, pack: &Pack, observations: &mut [f32]) {
        thread_local!(static ROWS: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) });
        if self.agents == 1 {
            return self.observe_seat(&self.sensors, pack, 0, observations);
        }
        let size = self.sensors.size();
        ROWS.with_borrow_mut(|rows| {
            rows.resize(pack.worlds * size, 0.0);
            for seat in 0..self.agents {
                self.observe_seat(&self.sensors, pack, seat, rows);
                for (row, race) in rows.chunks(size).zip(observations.chunks_mut(self.agents * size)) {
                    race[seat * size..][..size].copy_from_slice(row);
                }
            }
        });
    }
}
