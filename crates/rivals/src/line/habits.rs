//! How a driver treats other cars, beyond what its skills say.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use hairpin_base::simd::{LANES, Lanes, Mask, Simd, Wide};
use hairpin_env::driver::{Presence, View};
use hairpin_vehicle::TICKS_PER_SECOND;
use serde::Serialize;

use super::routes::Routes;

/// Ticks for which a driver stays in the mood to pass, or out of it.
const SPELL: u32 = 8 * TICKS_PER_SECOND;

/// A driver's ways in traffic.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Habits {
    /// Seconds that it leaves behind another car, beyond what is safe: 0 to 2.
    pub following: f32,
    /// From 0 to 1, the share of the time that it will pass a car that is on the pace.
    pub passing: f32,
    /// A bit for each seat that its aggression may be aimed at. With `None` it picks on the player.
    pub targets: Option<u32>,
}

impl Default for Habits {
    fn default() -> Self {
        Self { following: 0.0, passing: 1.0, targets: None }
    }
}

impl Habits {
    /// Refuses a part that is off its scale.
    pub fn check(&self) -> Result<()> {
        check_range("following", self.following, 0.0..=2.0).and(check_range("passing", self.passing, 0.0..=1.0))
    }

    /// Which of the drivers in `seats` are content to follow just now.
    #[inline(always)]
    pub(super) fn are_content<S: Simd>(&self, view: &View, seats: Wide<S>) -> Mask<S> {
        if self.passing >= 1.0 {
            return seats.lt(f32::MIN);
        }
        let (random, numbers) = (view.random.named("passing").numbered((view.tick / SPELL).into()), seats.store());
        let draws = Lanes::each(|lane| random.numbered(numbers[lane] as u64).uniform(0.0, 1.0) as f32);
        !draws.load(seats.simd()).lt(self.passing)
    }

    /// For the drivers at each `s`, the nearest seat among the targets, or -1; `None` if it has no list.
    #[inline(always)]
    pub(super) fn victims<S: Simd>(&self, view: &View, routes: &Routes, s: Wide<S>, seats: Wide<S>) -> Option<Wide<S>> {
        let (targets, simd) = (self.targets?, s.simd());
        let (mut victims, mut nearest) = (Wide::new(simd, -1.0), Wide::new(simd, f32::MAX));
        for seat in (0..view.seats).filter(|seat| targets >> seat & 1 == 1) {
            let (cars, place) = (&view.cars[seat / LANES], seat % LANES);
            let gap = routes.gap(s, Wide::new(simd, cars.s[place])).abs();
            if cars.presence[place] == f32::from(Presence::Racing) {
                let is_nearer = gap.lt(nearest) & !seats.is(seat as f32);
                (victims, nearest) = (is_nearer.select(seat as f32, victims), is_nearer.select(gap, nearest));
            }
        }
        Some(victims)
    }
}
