//! The car's reference lap, as a game paints it on the road: where it runs, and how fast.

use hairpin_base::simd::{LANES, Simd};

use super::{Scene, Sink};

/// Metres from the line, the sine of the angle to it, and m/s below its speed here and ahead, that read as 1.
const OFFSET: f32 = 2.0;
const ANGLE: f32 = 0.1;
const SPEED: [f32; 2] = [5.0, 10.0];

impl<S: Simd> Scene<'_, S> {
    /// How the car stands to the line, and then a bearing, a speed and a cornering force for each sample ahead.
    #[inline(always)]
    pub fn racing_line(&self, sink: &mut Sink, shares: &[f32], seconds: f64) {
        let (mut points, mut bearings): ([&[_]; LANES], [&[_]; LANES]) = Default::default();
        for lane in 0..LANES {
            // A lane that holds no race keeps the course that its pack was made with, and is never read out.
            let venue = self.race.venue(self.pack, lane.min(self.pack.worlds - 1));
            let guide = venue.entry(self.seat).guide(&venue.course);
            let spine = &self.courses.lanes[lane].spine;
            let fits = guide.points.len() == spine.len();
            (points[lane], bearings[lane]) = if fits { (&guide.points, &guide.bearings) } else { (spine, spine) };
        }
        let (reach, [speed, _]) = (self.reach(seconds), self.own_velocity());
        let here = self.ahead(reach * 0.0);
        let ([_, _, wanted, cornering], [offset, cos, sin, forward]) = (here.four(&points), here.four(&bearings));
        let aside = (offset - self.me.place.offset) * (1.0 / OFFSET);
        sink.push(aside);
        sink.push(aside.within(0.5) * 2.0);
        sink.push((self.me.body.to_own_frame(cos, sin)[1] * (1.0 / ANGLE)).within(4.0));
        sink.push(((wanted - speed) * (1.0 / SPEED[0])).within(2.0));
        sink.push(cornering);
        sink.push(forward);
        for &share in &shares[1..shares.len() - 1] {
            let [east, north, wanted, cornering] = self.ahead(reach * share).four(&points);
            let distance = reach * share + self.chassis.half_size[0].load(self.simd) * 2.0;
            sink.push(self.seen(east, north)[1] / distance * 4.0);
            sink.push(((wanted - speed) * (1.0 / SPEED[1])).within(3.0));
            sink.push(cornering);
        }
    }
}
