//! What makes one lap unlike the last. Every few seconds a driver draws how it will drive the next few.

use hairpin_base::columns;
use hairpin_base::random::Stream;
use hairpin_base::simd::{Lanes, Mask, Simd, Wide};
use hairpin_env::driver::Briefs;

/// The least and most seconds between draws.
const SPELL: [f64; 2] = [3.0, 7.0];
/// The most of a lane that a driver with no consistency drifts into, and what company adds to that for any driver.
const DRIFT: f32 = 0.45;
const COMPANY_DRIFT: f32 = 0.06;
/// Seconds that a drift takes to make most of its change.
const DRIFT_TIME: f32 = 2.0;
/// The most skill by which a driver with no consistency is off its pace, either way.
const WOBBLE: f32 = 0.12;
/// The chance that such a driver errs in a spell. It falls with the square of what the driver lacks.
const MISTAKES: f32 = 0.2;
/// Seconds for which a fumble leaves the car without drive.
const FUMBLE: f32 = 0.8;
/// The chance that a driver will defend in a spell, without aggression; with all of it, it always will.
const DEFENCE: f32 = 0.4;
/// The chance that a driver with all its aggression is out to hit the player.
const HOSTILITY: f32 = 0.7;
/// The chance that a driver sees a hazard in time, with no consistency and with all of it.
const ALERTNESS: [f32; 2] = [0.3, 0.85];

columns! {
    /// How eight drivers are driving just now. Flags are 1 or 0.
    pub struct Mood {
        /// Seconds until the next draw, and how many draws there have been.
        left: Lanes,
        draws: Lanes,
        /// The share of the left lane that has crept into its line, or if negative the right; and where that is
        /// heading.
        pub drift: Lanes,
        heading_for: Lanes,
        /// What is added to its skill at pace.
        pub wobble: Lanes,
        /// Seconds left of a missed gear.
        fumble: Lanes,
        /// Whether it has misjudged the corner, and will arrive too fast.
        pub is_reckless: Lanes,
        pub is_defensive: Lanes,
        pub is_hostile: Lanes,
        pub is_alert: Lanes,
    }
}

impl Mood {
    /// Lets `seconds` go by for the drivers in `seats`, where -1 is nobody.
    #[inline(always)]
    pub fn pass<S: Simd>(&mut self, seconds: f32, seats: Wide<S>, briefs: &Briefs, company: &Lanes, random: &Stream) {
        let (simd, numbers) = (seats.simd(), seats.store());
        self.left = (self.left.load(simd) - seconds).max(0.0).store();
        self.fumble = (self.fumble.load(simd) - seconds).max(0.0).store();
        for lane in (self.left.load(simd).is(0.0) & seats.gt(-0.5)).lanes() {
            self.draw(lane, briefs, company[lane], random.named("mood").numbered(numbers[lane] as u64));
        }
        self.drift = self.drift.load(simd).towards(self.heading_for, seconds / DRIFT_TIME).flushed().store();
    }

    #[inline(always)]
    pub fn is_fumbling<S: Simd>(&self, simd: S) -> Mask<S> {
        self.fumble.load(simd).gt(0.0)
    }

    #[inline(never)]
    fn draw(&mut self, lane: usize, briefs: &Briefs, company: f32, random: Stream) {
        let mut random = random.numbered(self.draws[lane] as u64);
        self.left[lane] = random.uniform(SPELL[0], SPELL[1]) as f32;
        let mut chance = || random.uniform(0.0, 1.0) as f32;
        let (lack, aggression) = (1.0 - briefs.consistency[lane], briefs.aggression[lane]);
        let (sway, wobble) = (2.0 * chance() - 1.0, 2.0 * chance() - 1.0);
        // Nobody errs in the first seconds, with the whole field close behind.
        let errs = chance() < MISTAKES * lack * lack && self.draws[lane] > 0.0;
        let kind = (3.0 * chance()) as u32;
        let [is_reckless, fumbles, misses_apex] = [0, 1, 2].map(|which| errs && kind == which);

        let drift = DRIFT * lack + COMPANY_DRIFT * company;
        self.heading_for[lane] = if misses_apex { sway.signum() } else { sway * drift };
        self.wobble[lane] = WOBBLE * lack * wobble;
        self.fumble[lane] = FUMBLE * f32::from(fumbles);
        self.is_reckless[lane] = is_reckless.into();
        self.is_defensive[lane] = (chance() < DEFENCE + (1.0 - DEFENCE) * aggression).into();
        self.is_hostile[lane] = (chance() < HOSTILITY * aggression).into();
        self.is_alert[lane] = (chance() < ALERTNESS[1] + (ALERTNESS[0] - ALERTNESS[1]) * lack).into();
        self.draws[lane] += 1.0;
    }
}
