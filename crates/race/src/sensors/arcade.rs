//! What a driver needs to know to use items and ramps. It is all zero in a race without them.

use hairpin_base::simd::{Lanes, Simd};
use hairpin_env::driver::Item;

use super::{Scene, Sink};
use crate::Arcade;

pub const SIZE: usize = 13;
/// Metres ahead within which things are seen, and across that read as 1.
const RANGE: f32 = 200.0;
const ACROSS: f32 = 10.0;

impl<S: Simd> Scene<'_, S> {
    #[inline(always)]
    pub fn arcade(&self, sink: &mut Sink) {
        let mut columns = [Lanes::default(); SIZE];
        for (lane, arcade) in self.pack.arcades.iter().enumerate() {
            let values = arcade.as_ref().map_or([0.0; SIZE], |arcade| self.arcade_in(lane, arcade));
            columns.iter_mut().zip(values).for_each(|(column, value)| column[lane] = value);
        }
        for column in columns {
            sink.push(column.load(self.simd));
        }
    }

    fn arcade_in(&self, lane: usize, arcade: &Arcade) -> [f32; SIZE] {
        let (kit, place, period) = (&self.me.kit, &self.me.place, self.courses.extent.period[lane]);
        // The nearest of some spots ahead: from 0 at the end of the range to 1 on arrival, and how far to the left.
        let nearest = |spots: &mut dyn Iterator<Item = [f32; 2]>| {
            let seen = spots.map(|[s, offset]| {
                let ahead = s - place.s[lane];
                [if ahead < 0.0 { ahead + period } else { ahead }, offset - place.offset[lane]]
            });
            let nearest = seen.filter(|spot| (0.0..RANGE).contains(&spot[0])).min_by(|a, b| a[0].total_cmp(&b[0]));
            nearest.map_or([0.0; 2], |[ahead, left]| [1.0 - ahead / RANGE, left / ACROSS])
        };
        let [to_box, box_left] = nearest(&mut arcade.branches.iter().map(|branch| [branch.span[1], branch.offset]));
        let [to_hazard, hazard_left] = nearest(&mut self.pack.hazards(lane));
        let [to_ramp, _] = nearest(&mut arcade.wedges.iter().map(|wedge| [wedge.span[1], 0.0]));
        let is_hunted = self.pack.runners.iter().any(|runner| runner.kit.shell[0][lane] > 0.0)
            && self.pack.leader_on_road(lane) == Some(self.seat);
        let [boost, hazard, shell] = Item::ALL.map(|item| f32::from(kit.item[lane] == f32::from(item)));
        let [boosting, stunned, jumping, trick] =
            [kit.boost, kit.stun, kit.jumping, kit.trick].map(|lanes| lanes[lane]);
        let hunted = is_hunted.into();
        [
            boost,
            hazard,
            shell,
            boosting,
            stunned,
            jumping,
            trick,
            to_box,
            box_left,
            to_hazard,
            hazard_left,
            to_ramp,
            hunted,
        ]
    }
}
