//! Where a driver is across the track, and how it moves over.

use bytemuck::{Pod, Zeroable};
use hairpin_env::driver::CarView;

use crate::neighbour::Outlook;
use crate::plan::Mark;
use crate::routes::Routes;
use crate::tracking::Tracking;
use crate::traffic::Advice;

/// Whole changes a second on a straight: into a lane, and back to the line.
const LEAVING: f32 = 0.8;
const RETURNING: f32 = 0.5;
/// Car widths a second by which a nudge changes.
const NUDGING: f32 = 1.5;
/// The share of those rates that is lost at the cornering limit, where there is little grip to spare.
const CORNERING_COST: f32 = 0.6;
/// Seconds of the route ahead for which a nudge has to stay on the track.
const FORESIGHT: f32 = 0.65;

/// A driver's place across the track. All zeros are its own line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lane {
    /// How much of the left and right lanes is mixed into the line. They sum to at most 1.
    pub weights: [f32; 2],
    /// Metres further to the left than that mixture.
    pub nudge: f32,
}

impl Lane {
    /// The place of a car that has just been put down. Like the car, the lanes run much as the centre line does.
    pub fn under(car: &CarView, routes: &Routes) -> Self {
        let [left, right] = [0, 1].map(|side| routes.lanes[side].at(car.s).offset);
        let share = ((car.offset - right) / (left - right).max(1e-3)).clamp(0.0, 1.0);
        let weights = [share, 1.0 - share];
        Self { weights, nudge: Tracking::new(car, routes.origin, &routes.at(car.s, weights)).error }
    }

    /// This place after moving over for `seconds`, as the traffic advises.
    #[inline]
    pub fn moved(self, outlook: &Outlook, advice: &Advice, seconds: f32) -> Self {
        if self.weights == [0.0; 2] && self.nudge == 0.0 && advice.lanes == [false; 2] {
            return self;
        }
        let speed = outlook.tracking.speed;
        let usage = (outlook.mark.curvature * speed * speed / outlook.braking).abs().min(1.0);
        let seconds = seconds * (1.0 - CORNERING_COST * usage);
        Self { weights: self.next_weights(outlook, advice, seconds), nudge: self.next_nudge(outlook, advice, seconds) }
    }

    fn next_weights(&self, outlook: &Outlook, advice: &Advice, seconds: f32) -> [f32; 2] {
        let wanted = advice.lanes.map(|taken| f32::from(taken) * if advice.lanes == [true; 2] { 0.5 } else { 1.0 });
        let moves = [0, 1].map(|side| wanted[side] - self.weights[side]);
        // Deep into a braking zone it is too late to take a slower lane.
        let can_hold =
            || 1.04 * outlook.routes.at(outlook.me.s, wanted).ceiling * outlook.pace > outlook.tracking.speed;
        let rate = match wanted {
            _ if moves == [0.0; 2] => return wanted,
            [0.0, 0.0] => RETURNING,
            _ if can_hold() => LEAVING,
            _ => return self.weights,
        };
        let share = rate * seconds / moves[0].abs().max(moves[1].abs());
        if share < 1.0 { [0, 1].map(|side| self.weights[side] + share * moves[side]) } else { wanted }
    }

    fn next_nudge(&self, outlook: &Outlook, advice: &Advice, seconds: f32) -> f32 {
        let (Outlook { me, routes, .. }, [least, most]) = (outlook, advice.room);
        // At a crawl it is safe to go right to the edge, which may be the only way round a stopped car.
        let margin = 0.5 * me.size[1] * (0.5 * outlook.tracking.speed / me.size[0]).min(1.0);
        let on_track = |nudge: f32, mark: &Mark| {
            let [left, right] = mark.edges.map(|edge| edge - mark.offset);
            nudge.min((left - margin).max(0.0)).max((right + margin).min(0.0))
        };
        let mut wanted = if least > most { 0.5 * (least + most) } else { least.max(0.0).min(most) };
        if wanted != 0.0 {
            wanted = on_track(wanted, &routes.at(routes.after(me.s, FORESIGHT * outlook.tracking.speed), self.weights));
        }
        let most_change = NUDGING * me.size[1] * seconds;
        on_track(wanted.min(self.nudge + most_change).max(self.nudge - most_change), outlook.mark)
    }
}
