//! The same tables, read for eight cars at once.

use hairpin_base::simd::{LANES, Simd, Wide, gather, gather_pairs};

use super::{LOAD_STEP, Limits, SPEED_STEPS, TURN_STEPS};

impl Limits {
    /// Full throttle's force at each speed.
    #[inline(always)]
    pub fn engines<S: Simd>(&self, speeds: Wide<S>) -> Wide<S> {
        let (steps, shares) = locate(speeds * (SPEED_STEPS as f32 / self.top_speed), SPEED_STEPS);
        let [from, to] = gather_pairs(speeds.simd(), |lane| [self.engine[steps[lane]], self.engine[steps[lane] + 1]]);
        from.towards(to, shares)
    }

    /// The most cornering force under each load.
    #[inline(always)]
    pub fn cornerings<S: Simd>(&self, loads: Wide<S>) -> Wide<S> {
        let (steps, shares) = locate(loads * (1.0 / LOAD_STEP) - 1.0, self.envelopes.len() - 1);
        let cornering = |step: usize| self.envelopes[step].cornering;
        let [lighter, heavier] =
            gather_pairs(loads.simd(), |lane| [cornering(steps[lane]), cornering(steps[lane] + 1)]);
        loads * lighter.towards(heavier, shares)
    }

    /// As [`reach`](Self::reach), for throttle and brake.
    #[inline(always)]
    pub fn reaches<S: Simd>(&self, loads: Wide<S>, laterals: Wide<S>) -> [Wide<S>; 2] {
        let (steps, shares) = locate(loads * (1.0 / LOAD_STEP) - 1.0, self.envelopes.len() - 1);
        let (turns, turn_shares) = locate(laterals.abs() / self.cornerings(loads) * TURN_STEPS as f32, TURN_STEPS);
        let mut reaches = [[loads; 2]; 2];
        for (heavier, reach) in reaches.iter_mut().enumerate() {
            let [driving, more_driving, braking, more_braking] = gather(
                loads.simd(),
                #[inline(always)]
                |lane| {
                    let reach = &self.envelopes[steps[lane] + heavier].reach;
                    let (from, to) = (reach[turns[lane]], reach[turns[lane] + 1]);
                    [from[0], to[0], from[2], to[2]]
                },
            );
            *reach = [driving.towards(more_driving, turn_shares), braking.towards(more_braking, turn_shares)];
        }
        [loads * reaches[0][0].towards(reaches[1][0], shares), loads * reaches[0][1].towards(reaches[1][1], shares)]
    }
}

#[inline(always)]
fn locate<S: Simd>(positions: Wide<S>, steps: usize) -> ([usize; LANES], Wide<S>) {
    // The clamp turns NaN into 0.
    let step = (positions.clamp(0.0, steps as f32) - 0.5).round().clamp(0.0, (steps - 1) as f32);
    let mut indices = [0; LANES];
    for (index, step) in indices.iter_mut().zip(step.indices()) {
        *index = step as usize;
    }
    (indices, (positions - step).clamp(0.0, 1.0))
}
