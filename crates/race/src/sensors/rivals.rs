//! The nearest cars ahead and behind, by distance along the track.

use hairpin_base::simd::{Lanes, Simd, Wide};

use super::car::ACCELERATION;
use super::{Scene, Sink};
use crate::pack::Runner;

/// Metres, and m/s, that read as 1 for a rival.
const DISTANCE: f32 = 20.0;
const VELOCITY: f32 = 20.0;
/// M/s along the track and across it that read as 1 for a neighbour.
const CLOSING: [f32; 2] = [5.0, 2.0];

impl<S: Simd> Scene<'_, S> {
    /// For each slot: 1 if it holds a car, then that car's relative position, velocity and acceleration.
    #[inline(always)]
    pub fn rivals(&self, sink: &mut Sink, slots: [usize; 2], range: f64) {
        for (count, direction) in [(slots[0], 1.0), (slots[1], -1.0)] {
            let mut gap = self.alongside(direction);
            for _ in 0..count {
                let motion = self.next_car(direction, &mut gap, range as f32, |rival| {
                    let body = &rival.body;
                    let ([x, y, _], [east, north, _]) = (&body.position, &body.velocity);
                    [x, y, east, north, &body.felt[0], &body.felt[1], &body.facing[0], &body.facing[1]]
                });
                let found = gap.lt(range as f32);
                sink.push(found.then(1.0));
                for part in self.relative(motion) {
                    sink.push(found.then(part));
                }
            }
        }
    }

    /// The same cars in the track's frame, where a car in the way reads alike on a straight and in a corner. Each
    /// number fades with distance, so that an empty slot is a car very far off.
    #[inline(always)]
    pub fn neighbours(&self, sink: &mut Sink, slots: [usize; 2], range: f64) {
        let (simd, range) = (self.simd, range as f32);
        let [length, width] = [self.chassis.half_size[0].load(simd) * 2.0, self.chassis.half_size[1].load(simd) * 2.0];
        let mine = load(simd, track_motion(self.me));
        let own_velocity = along_track(mine);
        for (count, direction) in [(slots[0], 1.0), (slots[1], -1.0)] {
            let mut gap = self.alongside(direction);
            for _ in 0..count {
                let theirs = self.next_car(direction, &mut gap, range, track_motion);
                let (velocity, near) = (along_track(theirs), 1.0 - gap * (1.0 / range));
                let close = near / (1.0 + (gap / (length * 2.0)).squared());
                let (beside, closing) = ((theirs[0] - mine[0]) / width, (own_velocity[0] - velocity[0]) * direction);
                let in_line = (1.5 - beside.abs()).clamp(0.0, 1.0);
                let urgency = closing.max(0.0) / (gap - length).max(length * 0.25);
                sink.push(near);
                sink.push(close);
                sink.push(near * beside.within(3.0));
                sink.push(close * beside.within(2.0));
                sink.push(near * (closing * (1.0 / CLOSING[0])).within(4.0));
                sink.push(close * ((velocity[1] - own_velocity[1]) * (1.0 / CLOSING[1])).within(3.0));
                sink.push(near * theirs[1] * (2.0 / ACCELERATION));
                sink.push(near * in_line * urgency.min(3.0));
            }
        }
    }

    /// The gap from which a search starts. A car exactly alongside counts as ahead.
    #[inline(always)]
    fn alongside(&self, direction: f32) -> Wide<S> {
        Wide::new(self.simd, if direction > 0.0 { -f32::MIN_POSITIVE } else { 0.0 })
    }

    /// Some columns of the nearest car beyond `gap`, which becomes that car's, or `range` where there is none.
    #[inline(always)]
    fn next_car(
        &self,
        direction: f32,
        gap: &mut Wide<S>,
        range: f32,
        columns: fn(&Runner) -> [&Lanes; 8],
    ) -> [Wide<S>; 8] {
        let passed = std::mem::replace(gap, Wide::new(self.simd, range));
        let mut chosen = [Wide::new(self.simd, 0.0); 8];
        for (_, rival) in self.pack.runners.iter().enumerate().filter(|&(seat, _)| seat != self.seat) {
            let apart = self.courses.extent.shortest(rival.place.s.load(self.simd) - self.me.place.s) * direction;
            let nearer = apart.gt(passed) & apart.lt(*gap) & rival.present.load(self.simd).gt(0.0);
            *gap = nearer.select(apart, *gap);
            for (chosen, column) in chosen.iter_mut().zip(columns(rival)) {
                *chosen = nearer.select(*column, *chosen);
            }
        }
        chosen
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

/// A car's offset and forward acceleration, and what [`along_track`] needs.
#[inline(always)]
fn track_motion(Runner { body, place, .. }: &Runner) -> [&Lanes; 8] {
    let ([east, north, _], [cos, sin]) = (&body.velocity, &body.facing);
    [&place.offset, &body.felt[0], east, north, cos, sin, &place.alignment[0], &place.alignment[1]]
}

/// A car's velocity along the track, and to its left.
#[inline(always)]
fn along_track<S: Simd>([_, _, east, north, cos, sin, askew_cos, askew_sin]: [Wide<S>; 8]) -> [Wide<S>; 2] {
    let [forward, left] = [east * cos + north * sin, north * cos - east * sin];
    [forward * askew_cos - left * askew_sin, forward * askew_sin + left * askew_cos]
}

#[inline(always)]
fn load<S: Simd>(simd: S, columns: [&Lanes; 8]) -> [Wide<S>; 8] {
    let mut values = [Wide::new(simd, 0.0); 8];
    for (value, column) in values.iter_mut().zip(columns) {
        *value = column.load(simd);
    }
    values
}
