//! Passes and changes of lead. They go by distance raced, so lapping a car does not pass it.

use hairpin_race::Racer;

/// The running order of one race, and how often it has changed.
#[derive(Default)]
pub struct Order {
    /// Metres by which a car must get ahead, so that running side by side counts nothing.
    margin: f64,
    /// For each pair of seats, whether the lower is ahead.
    ahead: Vec<bool>,
    leader: usize,
    pub lead_changes: u32,
    pub rival_passes: u32,
    pub passes_made: u32,
    pub passes_lost: u32,
}

impl Order {
    pub fn new(grid: &[Racer], margin: f64) -> Self {
        let ahead = pairs(grid.len()).map(|[low, high]| grid[low].distance_m > grid[high].distance_m).collect();
        Self { margin, ahead, leader: furthest(grid), ..Self::default() }
    }

    /// Follows a step. A car that had finished `before` it is out of the running.
    pub fn follow(&mut self, before: &[Racer], after: &[Racer]) {
        for ([low, high], ahead) in pairs(after.len()).zip(&mut self.ahead) {
            let lead = after[low].distance_m - after[high].distance_m;
            let is_overturned = if *ahead { lead < -self.margin } else { lead > self.margin };
            if is_overturned && !before[low].finished && !before[high].finished {
                *ahead = !*ahead;
                match (low, *ahead) {
                    (0, true) => self.passes_made += 1,
                    (0, false) => self.passes_lost += 1,
                    _ => self.rival_passes += 1,
                }
            }
        }
        let first = furthest(after);
        let is_clear = after[first].distance_m > after[self.leader].distance_m + self.margin;
        if is_clear && before.iter().all(|racer| !racer.finished) {
            (self.leader, self.lead_changes) = (first, self.lead_changes + 1);
        }
    }
}

fn pairs(cars: usize) -> impl Iterator<Item = [usize; 2]> {
    (1..cars).flat_map(|high| (0..high).map(move |low| [low, high]))
}

fn furthest(racers: &[Racer]) -> usize {
    (0..racers.len()).max_by(|&a, &b| racers[a].distance_m.total_cmp(&racers[b].distance_m)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lead changes, rivals' passes, and the driver's passes made and lost, in a race of 1,000 m.
    fn changes(steps: &[[f64; 3]]) -> [u32; 4] {
        let racer = |distance_m: f64| Racer { distance_m, finished: distance_m >= 1000.0, ..Racer::default() };
        let steps: Vec<_> = steps.iter().map(|distances| distances.map(racer)).collect();
        let mut order = Order::new(&steps[0], 5.0);
        steps.windows(2).for_each(|pair| order.follow(&pair[0], &pair[1]));
        [order.lead_changes, order.rival_passes, order.passes_made, order.passes_lost]
    }

    #[test]
    fn running_side_by_side_counts_nothing() {
        assert_eq!(
            changes(&[[-16.0, 0.0, -8.0], [52.0, 50.0, 54.0], [98.0, 102.0, 99.0], [154.0, 150.0, 151.0]]),
            [0; 4]
        );
    }

    #[test]
    fn each_pass_counts_once_for_whoever_made_it() {
        let grid = [-16.0, 0.0, -8.0];
        assert_eq!(changes(&[grid, [60.0, 70.0, 50.0], [90.0, 100.0, 70.0]]), [0, 0, 1, 0]);
        assert_eq!(changes(&[grid, [10.0, 50.0, 60.0], [20.0, 80.0, 70.0]]), [2, 2, 0, 0]);
        assert_eq!(changes(&[grid, [80.0, 70.0, 50.0], [90.0, 100.0, 70.0]]), [2, 0, 2, 1]);
    }

    #[test]
    fn passing_a_car_that_has_finished_counts_nothing() {
        assert_eq!(changes(&[[-16.0, 0.0, -8.0], [900.0, 1001.0, 990.0], [950.0, 1010.0, 1030.0]]), [0; 4]);
    }
}
