//! How an episode is laid out: the trip, the camps along it, and what stands round them.

use std::sync::Arc;

use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::{Context, Result, ensure, invalid};
use hairpin_nav::plane::{Vector, raised};
use hairpin_nav::{Chart, Point, Terrain};
use hairpin_vehicle::single::Change;

use crate::delivery::Delivery;
use crate::map::Depot;
use crate::trek::Play;
use crate::vehicle::Vehicle;
use crate::{Hunter, Item, ItemKind, Kind, Pose, Prop, PropKind, Scenario, Trek};

/// So many bands lie in wait along the cheapest way. Any more are scattered, at least so many metres from its start.
const AMBUSHES: usize = 3;
const CLEAR_START_M: f32 = 150.0;
/// Between these shares of the way are such a band's camp, and its hunters' posts.
const CAMP_SHARES: [f64; 2] = [0.5, 0.75];
const POST_SHARES: [f64; 2] = [0.4, 0.9];
/// About how many metres there are between the camps of a skirmish, and how many barriers stand between them.
const FIELD_M: f32 = 320.0;
const FIELD_BARRIERS: usize = 14;
/// What stands round a camp, and what lies in it.
const CAMP_PROPS: [PropKind; 5] =
    [PropKind::Barrier, PropKind::Barrel, PropKind::Barrier, PropKind::Parked, PropKind::Barrel];
const CAMP_ITEMS: [ItemKind; 4] = [ItemKind::Ammunition, ItemKind::Kit, ItemKind::Kit, ItemKind::Weapon];

/// How an episode begins. Whatever is left out follows from its seed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Start {
    /// An index into the scenario's maps.
    pub map: Option<usize>,
    /// The courier starts on the open ground that is nearest to this.
    pub origin: Option<Point>,
    /// Radians anticlockwise from east. Without it, the courier faces the way on.
    pub heading: Option<f32>,
    /// Where the depot is.
    pub destination: Option<Point>,
}

/// What a start comes to.
pub(crate) struct Trip {
    pub map: usize,
    pub depot: Arc<Depot>,
    origin: Point,
    facing: Point,
}

impl Start {
    pub(crate) fn trip(&self, scenario: &Scenario, random: &Stream) -> Result<Trip> {
        let mut random = random.named("trip");
        let index = self.map.unwrap_or(random.below(scenario.maps.len()));
        check_range("terrain", index, 0..=scenario.maps.len() - 1)?;
        let (map, [least, most]) = (&scenario.maps[index], scenario.rules.trip_m);
        ensure!(self.heading.is_none_or(f32::is_finite), "`heading` must be a finite number");
        let depot = match (self.destination, self.origin) {
            (Some(point), _) => map.depot_at(point).within("`destination`")?,
            (None, None) => map.some_depot(&mut random),
            // The ground that is a trip from a depot is also a trip to one.
            (None, Some(origin)) => {
                let far = map.depot_at(origin).within("`origin`")?;
                let point = far.origins.get(random.below(far.origins.len()));
                map.depot_at(*point.ok_or_else(|| invalid!("no depot can be {least} to {most} m from the `origin`"))?)?
            }
        };
        let origin = match self.origin {
            Some(point) => depot.chart.nearest(point).ok_or_else(|| {
                invalid!("no car can get from the `origin` to the `destination`, or it is much further than `trip_m`")
            })?,
            None => *depot
                .origins
                .get(random.below(depot.origins.len()))
                .ok_or_else(|| invalid!("no origin is {least} to {most} m from the `destination`"))?,
        };
        let facing = self.heading.map(|heading| [libm::cosf(heading), libm::sinf(heading)]);
        Ok(Trip { map: index, facing: facing.or(depot.chart.downhill(origin)).unwrap_or([1.0, 0.0]), depot, origin })
    }
}

/// A point in a ring round a centre.
pub(crate) fn scattered(random: &mut Stream, centre: Point, [least, most]: [f32; 2]) -> Point {
    let mut draw = |low: f32, high: f32| random.uniform(low.into(), high.into()) as f32;
    centre.plus([draw(-1.0, 1.0), draw(-1.0, 1.0)].unit().times(draw(least, most)))
}

/// Lays things out on ground that a car could get to.
struct Planner<'a> {
    terrain: &'a Terrain,
    chart: &'a Chart,
    /// The cheapest way from the origin.
    way: Vec<Point>,
    random: Stream,
    trek: Trek,
}

impl Trek {
    pub(crate) fn begin(scenario: &Scenario, trip: &Trip, random: &Stream) -> Self {
        let (terrain, chart, seed) =
            (&*scenario.maps[trip.map].terrain, &trip.depot.chart, random.named("trek").bits());
        let route_m = chart.cost(trip.origin).unwrap_or_default();
        let trek = Self {
            map: trip.map,
            seed,
            delivery: Delivery::new(trip.origin, chart.goal(), scenario.rules.crates, route_m),
            news: vec![Vec::new(); scenario.news],
            minds: scenario.society.start(seed),
            ..Self::default()
        };
        let way = chart.path(trip.origin).collect();
        let mut planner = Planner { terrain, chart, way, random: random.named("layout"), trek };
        if scenario.has_courier() {
            planner.lay_ambushes(scenario)
        } else {
            planner.lay_field(scenario)
        }
        planner.span_gaps();
        let Planner { mut trek, .. } = planner;
        let courier =
            Pose { spot: raised(trip.origin, terrain.height(trip.origin)), facing: trip.facing, velocity: [0.0; 2] };
        let pose = |who: usize| who.checked_sub(1).map_or(courier, |index| trek.hunters[index].pose);
        trek.vehicles = scenario.builds.iter().map(|build| Vehicle::new(&build.car, pose(build.who))).collect();
        trek
    }
}

impl Planner<'_> {
    fn lay_ambushes(&mut self, scenario: &Scenario) {
        for band in 0..scenario.bands.len() {
            let near = if band < AMBUSHES { self.along(CAMP_SHARES) } else { self.anywhere() };
            let camp = self.open_near(near, [25.0, 50.0]);
            self.pitch(camp);
        }
        for who in scenario.hunters() {
            let band = scenario.part(who).band;
            let post = if band < AMBUSHES {
                self.along(POST_SHARES)
            } else {
                self.open_near(self.trek.camps[band], [20.0, 80.0])
            };
            let start = self.open_near(post, [5.0, 35.0]);
            self.enlist(scenario, who, start, post);
        }
    }

    /// The sides' camps lie along the way, in an order that favours none, and everyone patrols the middle.
    fn lay_field(&mut self, scenario: &Scenario) {
        let (sides, first) = (scenario.sides().len(), self.way[0]);
        let length = self.way.iter().position(|point| point.distance(first) > FIELD_M).unwrap_or(self.way.len() - 1);
        let (middle, shift) = (self.way[length / 2], self.random.below(sides));
        for band in &scenario.bands {
            let camp = self.open_near(self.way[length * ((band.side + shift) % sides) / (sides - 1)], [0.0, 25.0]);
            self.pitch(camp);
        }
        for index in 0..FIELD_BARRIERS {
            let place = self.open_near(middle, [10.0, 100.0]);
            let along = scattered(&mut self.random, [0.0; 2], [1.0; 2]);
            self.trek.props.push(Prop::standing(PropKind::Barrier, self.terrain, place, along));
            if let Some(&kind) = CAMP_ITEMS.get(index / 2) {
                self.leave(kind, place.plus(along.left().times(3.0)));
            }
        }
        for who in scenario.hunters() {
            let start = self.open_near(self.trek.camps[scenario.part(who).band], [1.0, 6.0]);
            self.enlist(scenario, who, start, middle);
        }
    }

    fn pitch(&mut self, camp: Point) {
        let mut out = scattered(&mut self.random, [0.0; 2], [1.0; 2]);
        for (index, kind) in CAMP_PROPS.into_iter().enumerate() {
            self.trek.props.push(Prop::standing(kind, self.terrain, camp.plus(out.times(11.0)), out.left()));
            CAMP_ITEMS.get(index).into_iter().for_each(|&kind| self.leave(kind, camp.plus(out.times(3.0))));
            // A fifth of a turn.
            out = out.times(0.309).plus(out.left().times(0.951)).unit();
        }
        self.trek.camps.push(camp);
    }

    fn leave(&mut self, kind: ItemKind, point: Point) {
        self.trek.items.push(Item { kind, xyz: raised(point, self.terrain.height(point)) });
    }

    fn enlist(&mut self, scenario: &Scenario, who: usize, start: Point, post: Point) {
        let (traits, spot) = (&scenario.part(who).traits, raised(start, self.terrain.height(start)));
        let hunter = Hunter::new(traits, Pose { spot, facing: post.minus(start).unit(), velocity: [0.0; 2] }, post);
        if traits.kind == Kind::Boss {
            self.trek.props.push(Prop::standing(PropKind::Pillar, self.terrain, start, [1.0, 0.0]));
        }
        self.trek.hunters.push(hunter);
    }

    /// Looks out from the way for a ravine, a river or a cliff, to lay one bridge and one ladder at.
    fn span_gaps(&mut self) {
        let mut wanted = vec![PropKind::Bridge, PropKind::Ladder];
        for _ in 0..24 {
            let (from, direction) = (self.along([0.3, 0.95]), scattered(&mut self.random, [0.0; 2], [1.0; 2]));
            let edge = from.plus(direction.times(self.chart.clear(from, direction, 80.0)));
            let beyond = |steps: i32| edge.plus(direction.times(2.0 * steps as f32));
            let is_bank = |&steps: &i32| {
                self.chart.is_open(beyond(steps))
                    && self.terrain.height(beyond(steps)) > self.terrain.height(edge) - 3.0
            };
            let Some(steps) = (1..20).find(is_bank).filter(|&steps| steps > 2) else { continue };
            let ends = [beyond(-1), beyond(steps + 1)];
            if let Some(kind) = wanted.iter().copied().find(|&kind| self.can_span(kind, ends)) {
                self.trek.props.push(Prop::spanning(kind, self.terrain, ends));
                wanted.retain(|&other| other != kind);
            }
        }
    }

    fn can_span(&self, kind: PropKind, ends @ [from, to]: [Point; 2]) -> bool {
        let ([low, high], length) = (ends.map(|end| self.terrain.height(end)), from.distance(to));
        let gap = |share: f32| low + share * (high - low) - self.terrain.height(from.towards(to, share));
        let (is_level, is_dry) =
            ((high - low).abs() < 0.15 * length, ends.iter().all(|&end| self.terrain.depth(end) == 0.0));
        let fits = match kind {
            PropKind::Bridge => is_level && gap(0.5) > 1.5,
            _ => {
                [length, high - low].norm() < 29.0 && (is_level && gap(0.5) > 1.5 || (high - low).abs() > 0.6 * length)
            }
        };
        fits && is_dry && (1..10).all(|step| gap(0.1 * step as f32) > -0.8)
    }

    fn along(&mut self, [least, most]: [f64; 2]) -> Point {
        self.way[(self.random.uniform(least, most) * self.way.len() as f64) as usize]
    }

    fn anywhere(&mut self) -> Point {
        let (goal, origin) = (self.chart.goal(), self.way[0]);
        let reach = [0.0, 200.0 + 2.0 * self.way.len() as f32];
        let mut places = (0..32).map(|_| scattered(&mut self.random, goal, reach));
        places.find(|&place| self.chart.is_open(place) && place.distance(origin) > CLEAR_START_M).unwrap_or(goal)
    }

    /// Dry ground in a ring round a point that is not far round by road, with no prop on it; or else that point.
    fn open_near(&mut self, centre: Point, ring: [f32; 2]) -> Point {
        let own = self.chart.rough_cost(centre).unwrap_or_default();
        let is_fit = |&place: &Point| {
            self.chart.rough_cost(place).is_some_and(|cost| (cost - own).abs() < 2.0 * ring[1])
                && self.terrain.depth(place) == 0.0
                && self.trek.props.iter().all(|prop| !prop.is_near(place, 2.5))
        };
        (0..16).map(|_| scattered(&mut self.random, centre, ring)).find(is_fit).unwrap_or(centre)
    }
}

impl Play<'_> {
    /// Completes a trek that has just been laid out or rearranged.
    pub fn settle(&mut self) {
        let mut pillars = (0..self.trek.props.len()).filter(|&index| self.trek.props[index].kind == PropKind::Pillar);
        for (hunter, seat) in self.trek.hunters.iter_mut().zip(&self.scenario.seats) {
            hunter.pillar = (seat.traits.kind == Kind::Boss).then(|| pillars.next()).flatten();
        }
        self.trek.changes = Default::default();
        (0..self.trek.props.len()).for_each(|index| self.publish_prop(index));
        (0..self.trek.vehicles.len()).for_each(|slot| self.put_down(slot));
        self.list_close();
    }

    /// Stands a vehicle on the ground where it is.
    pub fn put_down(&mut self, slot: usize) {
        let car = &mut self.trek.vehicles[slot];
        (car.change, car.is_airborne, car.is_parked, car.climb, car.yaw_rate) =
            (Change::Placed, false, false, 0.0, 0.0);
        self.find_footing(slot);
        self.feel_ground(slot);
    }
}
