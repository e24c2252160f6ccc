//! The `line` driver's route and speed, without its steering and pedals.

use hairpin_base::simd::{Lanes, Simd, Wide, dispatch};
use hairpin_env::driver::{Crew, Navigator, SPEED_LEAD, View};

use super::memory::Memory;
use super::plan::Mark;
use super::tracking::{Tracking, unit};
use super::{LineDriver, seats_of, speed};

impl Navigator for LineDriver {
    fn route(&self, view: &View, crew: &Crew, ahead: &Lanes) -> [Lanes; 2] {
        dispatch!(view.level, simd => self.point(view, crew, ahead.load(simd)))
    }

    fn pace(&self, view: &View, crew: &Crew) -> [Lanes; 2] {
        dispatch!(view.level, simd => self.target_speed(simd, view, crew))
    }
}

impl LineDriver {
    #[inline(always)]
    fn point<S: Simd>(&self, view: &View, crew: &Crew, ahead: Wide<S>) -> [Lanes; 2] {
        let (simd, routes, mut numbers) = (ahead.simd(), self.routes(), crew.memory);
        let (memory, mut there) = (Memory::named(&mut numbers), view.cars[crew.block]);
        let s = ahead + there.s;
        let s = s.gt(routes.lap).select(s - routes.lap, s);
        // Beyond the ends of a stage the route runs straight on.
        let on_track = s.clamp(0.0, routes.length);
        (there.s, there.distance) = (on_track.store(), (ahead + there.distance).store());
        let mut site = routes.at(on_track);
        if let Some(repertoire) = &self.repertoire {
            site = repertoire.site(view, &there, seats_of(crew), &site);
        }
        let mark = Mark::mixture(&site.marks, memory.lane.weights(memory.mood.drift.load(simd)));
        let ([cos, sin], beyond, nudge) = (unit(mark.direction), s - on_track, memory.lane.nudge);
        let [east, north] = [0, 1].map(|axis| (routes.origin[axis] - view.origin[axis]) as f32);
        [
            (mark.position[0] + cos * beyond - sin * nudge + east).store(),
            (mark.position[1] + sin * beyond + cos * nudge + north).store(),
        ]
    }

    #[inline(always)]
    fn target_speed<S: Simd>(&self, simd: S, view: &View, crew: &Crew) -> [Lanes; 2] {
        let (me, mut numbers) = (&view.cars[crew.block], crew.memory);
        let (memory, mut site) = (Memory::named(&mut numbers), self.routes().at(me.s.load(simd)));
        if let Some(repertoire) = &self.repertoire {
            site = repertoire.site(view, me, seats_of(crew), &site);
        }
        let (outlook, form) = self.outlook(view, crew.block, &site, memory);
        let tracking = Tracking { error: outlook.tracking.error - outlook.nudge, ..outlook.tracking };
        let [ceiling, rate] = speed::cornering(&outlook, &tracking, &form, memory);
        let in_traffic = tracking.speed + SPEED_LEAD * memory.resolve.acceleration(outlook.braking);
        let speed = (ceiling + SPEED_LEAD * rate.min(0.0)).min(self.top_speed(&tracking, form.tempo)).min(in_traffic);
        [speed.max(0.0).store(), (!memory.mood.is_fumbling(simd)).then(form.tempo.squared()).store()]
    }
}
