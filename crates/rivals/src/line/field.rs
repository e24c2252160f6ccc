//! Every car of a race, against one pilot's routes.

use arrayvec::ArrayVec;
use hairpin_base::columns;
use hairpin_base::simd::{Columns, LANES, Lanes, Simd, against, gather, rotated, scatter};
use hairpin_env::driver::{Cars, Presence};
use hairpin_vehicle::GRAVITY;

use super::BLOCKS;
use super::neighbour::load;
use super::routes::Site;
use super::tracking::Vector;

/// Braking is unexpected on a straight, and under this share of the line's speed.
const OFF_PACE: f32 = 0.75;
const QUADS: usize = size_of::<Sightings>() / size_of::<[Lanes; 4]>();
const _: () = assert!(size_of::<Sightings>() == size_of::<[[Lanes; 4]; QUADS]>(), "columns move in fours");

columns! {
    /// Eight cars against one pilot's routes. Threes are the line, then the left and right lanes.
    pub struct Sightings {
        pub seat: Lanes,
        pub s: Lanes,
        /// M/s along the line.
        pub speed: Lanes,
        pub presence: Lanes,
        pub distance: Lanes,
        pub scripted: Lanes,
        pub rank: Lanes,
        pub push: Lanes,
        /// Its push if it is braking where nobody would expect it to, or else 0.
        pub emergency: Lanes,
        /// East and north, as the routes count them.
        pub position: [Lanes; 2],
        pub velocity: [Lanes; 2],
        pub facing: [Lanes; 2],
        pub size: [Lanes; 2],
        /// Each route's direction there, and the car's metres to the left of it.
        pub directions: [[Lanes; 3]; 2],
        pub errors: [Lanes; 3],
        /// Metres from its middle to the left and right edges.
        pub margins: [Lanes; 2],
        /// The line's speed there, and the lanes' ceilings.
        pub speeds: [Lanes; 3],
        pub clear: Lanes,
    }
}

/// The sightings of a whole race.
#[derive(Default)]
pub struct Field {
    blocks: ArrayVec<Sightings, BLOCKS>,
    /// The same numbers a car at a time, from which any eight are quick to gather.
    rows: ArrayVec<[[[f32; 4]; QUADS]; LANES], BLOCKS>,
}

impl Sightings {
    #[inline(always)]
    fn new<S: Simd>(first: usize, cars: &Cars, position: Vector<S>, site: &Site<S>) -> Self {
        let (Site { marks, road }, simd) = (site, site.road.speed.simd());
        let velocity = rotated(load(simd, &cars.velocity), load(simd, &cars.facing));
        let (mut directions, mut errors) = ([[Lanes::default(); 3]; 2], [Lanes::default(); 3]);
        for (route, mark) in marks.iter().enumerate() {
            let away = [position[0] - mark.position[0], position[1] - mark.position[1]];
            errors[route] = against(away, mark.direction)[1].store();
            (directions[0][route], directions[1][route]) = (mark.direction[0].store(), mark.direction[1].store());
        }
        let speed = against(velocity, marks[0].direction)[0];
        let is_out_of_place = road.clear.gt(0.3) | speed.lt(OFF_PACE * road.speed);
        Self {
            seat: Lanes::each(|lane| (first + lane) as f32),
            s: cars.s,
            speed: speed.store(),
            emergency: (is_out_of_place & cars.push.load(simd).lt(-0.3 * GRAVITY)).then(cars.push).store(),
            presence: cars.presence,
            distance: cars.distance,
            scripted: cars.scripted,
            rank: cars.rank,
            push: cars.push,
            position: [position[0].store(), position[1].store()],
            velocity: [velocity[0].store(), velocity[1].store()],
            facing: cars.facing,
            size: cars.size,
            directions,
            errors,
            margins: [(road.edges[0] - cars.offset).store(), (cars.offset - road.edges[1]).store()],
            speeds: [road.speed.store(), marks[1].ceiling.store(), marks[2].ceiling.store()],
            clear: road.clear.store(),
        }
    }
}

impl Field {
    /// Adds the next eight seats, whose `position` is as the routes count it.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, cars: &Cars, position: Vector<S>, site: &Site<S>) {
        let sightings = Sightings::new(self.blocks.len() * LANES, cars, position, site);
        let mut rows = [[[0.0; 4]; QUADS]; LANES];
        for (quad, columns) in sightings.columns().as_chunks().0.iter().enumerate() {
            for (row, values) in rows.iter_mut().zip(scatter(position[0].simd(), columns)) {
                row[quad] = values;
            }
        }
        self.blocks.push(sightings);
        self.rows.push(rows);
    }

    /// Each car that is on the track: its seat, its block and its place in that.
    #[inline(always)]
    pub fn present(&self) -> impl Iterator<Item = (usize, &Sightings, usize)> {
        let seats = (0..self.blocks.len() * LANES).map(|seat| (seat, &self.blocks[seat / LANES], seat % LANES));
        seats.filter(|(_, cars, place)| cars.presence[*place] != f32::from(Presence::Absent))
    }

    /// The cars in some `seats`, one to a lane. For a seat that does not exist it gives some other.
    #[inline(always)]
    pub fn chosen<S: Simd>(&self, simd: S, seats: [u32; LANES]) -> Sightings {
        let (all, mut chosen) = (self.rows.as_flattened(), Sightings::default());
        let mut rows = [&all[0]; LANES];
        for (row, seat) in rows.iter_mut().zip(seats) {
            *row = &all[(seat as usize).min(all.len() - 1)];
        }
        for (quad, columns) in chosen.columns_mut().as_chunks_mut().0.iter_mut().enumerate() {
            let [a, b, c, d] = gather(simd, |lane| rows[lane][quad]);
            *columns = [a.store(), b.store(), c.store(), d.store()];
        }
        chosen
    }
}
