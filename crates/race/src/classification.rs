//! Who is ahead of whom, and by how long.

use hairpin_vehicle::TICK;

use crate::pack::Pack;
use crate::timing::SECTORS;

impl Pack {
    /// A car's place, from 1; or 0 for a civilian.
    pub(crate) fn position(&self, seat: usize, lane: usize) -> u32 {
        if self.runners[seat].racing[lane] == 0.0 {
            return 0;
        }
        let speed = self.winning_speed(lane);
        let ours = (self.demerit(seat, lane, speed), seat);
        1 + self.racers(lane).filter(|&rival| (self.demerit(rival, lane, speed), rival) < ours).count() as u32
    }

    /// The first of the cars that have not finished, on the road.
    pub(crate) fn leader_on_road(&self, lane: usize) -> Option<usize> {
        let is_out = |seat: usize| self.runners[seat].laps.finished[lane] + self.runners[seat].retired[lane] > 0.0;
        let running = self.racers(lane).filter(|&seat| !is_out(seat));
        running.max_by(|&a, &b| self.distance(a, lane).total_cmp(&self.distance(b, lane)))
    }

    /// Seconds behind the first car to have passed the timing line that this car passed last. Between finishers it
    /// includes their penalties.
    pub(crate) fn gap(&self, seat: usize, lane: usize) -> f32 {
        let lines = |seat: usize| {
            let laps = &self.runners[seat].laps;
            laps.done[lane] as usize * SECTORS + laps.sector[lane] as usize
        };
        let Some(line) = lines(seat).checked_sub(1).filter(|_| self.runners[seat].racing[lane] > 0.0) else {
            return 0.0;
        };
        let finished = self.runners[seat].laps.finished[lane];
        // Only the latest time at each line is kept, so a car that is laps ahead is taken back by its latest lap.
        let passed_at = |seat: usize| {
            let (runner, laps_since) = (&self.runners[seat], (lines(seat) - 1 - line) / SECTORS);
            runner.laps.splits[line % SECTORS][lane] - laps_since as f32 * runner.laps.last[lane]
                + finished * runner.record.penalty[lane]
        };
        let first = self.racers(lane).filter(|&rival| lines(rival) > line).map(passed_at).fold(f32::MAX, f32::min);
        passed_at(seat) - first
    }

    /// The mean speed of the first car to finish, if one has.
    fn winning_speed(&self, lane: usize) -> Option<f64> {
        let finishers = self.racers(lane).map(|seat| &self.runners[seat].laps).filter(|laps| laps.finished[lane] > 0.0);
        finishers.map(|laps| laps.total[lane]).reduce(f32::min).map(|time| self.race_length(lane) / f64::from(time))
    }

    /// Less is better. Until someone finishes it goes by distance. From then on it is the race time with penalties,
    /// where a car that is still running covers what is left at the `winning_speed`.
    fn demerit(&self, seat: usize, lane: usize, winning_speed: Option<f64>) -> f64 {
        let (runner, distance) = (&self.runners[seat], self.distance(seat, lane));
        let Some(speed) = winning_speed else { return -distance };
        let time = match runner.laps.finished[lane] > 0.0 {
            true => f64::from(runner.laps.total[lane]),
            false => f64::from(self.marshal.tick[lane] * TICK) + (self.race_length(lane) - distance) / speed,
        };
        time + f64::from(runner.record.penalty[lane])
    }
}
