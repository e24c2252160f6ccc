//! The nearest cars ahead and behind, by distance along the track.

use hairpin_base::simd::{Simd, Wide};

use super::car::ACCELERATION;
use super::{Scene, Sink};

/// Metres, and m/s, that read as 1.
const DISTANCE: f32 = 20.0;
const VELOCITY: f32 = 20.0;

impl<S: Simd> Scene<'_, S> {
    /// For each slot: 1 if it holds a car, then that car's relative position, velocity and acceleration.
    #[inline(always)]
    pub fn rivals(&self, sink: &mut Sink, slots: [usize; 2], range: f64) {
        let zero = Wide::new(self.simd, 0.0);
        for (count, direction) in [(slots[0], 1.0), (slots[1], -1.0)] {
            // A car exactly alongside counts as ahead.
            let mut passed = if direction > 0.0 { zero - f32::MIN_POSITIVE } else { zero };
            for _ in 0..count {
                let (mut nearest, mut motion) = (zero + range as f32, [zero; 8]);
                for (_, rival) in self.pack.runners.iter().enumerate().filter(|&(seat, _)| seat != self.seat) {
                    let gap = self.courses.extent.shortest(rival.place.s.load(self.simd) - self.me.place.s) * direction;
                    let nearer = gap.gt(passed) & gap.lt(nearest) & rival.present.load(self.simd).gt(0.0);
                    nearest = nearer.select(gap, nearest);
                    let body = &rival.body;
                    for (chosen, pair) in
                        motion.chunks_mut(2).zip([&body.position[..], &body.velocity, &body.felt, &body.facing])
                    {
                        (chosen[0], chosen[1]) = (nearer.select(pair[0], chosen[0]), nearer.select(pair[1], chosen[1]));
                    }
                }
                let found = nearest.lt(range as f32);
                sink.push(found.then(1.0));
                for part in self.relative(motion) {
                    sink.push(found.then(part));
                }
                passed = nearest;
            }
        }
    }

    #[inline(always)]
    fn relative(&self, [x, y, east, north, forward, left, cos, sin]: [Wide<S>; 8]) -> [Wide<S>; 6] {
        let body = &self.me.body;
        let position = self.seen(x, y);
        let velocity = body.to_own_frame(east - body.velocity[0], north - body.velocity[1]);
        let felt = body.to_own_frame(forward * cos - left * sin, forward * sin + left * cos);
        [
            position[0] * (1.0 / DISTANCE),
            position[1] * (1.0 / DISTANCE),
            velocity[0] * (1.0 / VELOCITY),
            velocity[1] * (1.0 / VELOCITY),
            (felt[0] - body.felt[0]) * (1.0 / ACCELERATION),
            (felt[1] - body.felt[1]) * (1.0 / ACCELERATION),
        ]
    }
}
