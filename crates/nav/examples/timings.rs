//! Times the terrain's queries, building tiles, searching, and a crowd of agents.

#[allow(dead_code, reason = "the journeys use the rest")]
#[path = "journeys/walker.rs"]
mod walker;

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_nav::{Atlas, Changes, Fixture, Footprint, Mesh, Point, Profile, Spot, Steering, Terrain, Wilds};

use walker::{TICK, Walker};

const SIZE: f32 = 2048.0;
const CROWD: usize = 1000;
const CROWD_SECONDS: f32 = 120.0;
/// How far from an agent its next goal may be, each way, in metres.
const ERRAND: f32 = 300.0;

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn spread(name: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let [median, worst] = [times.len() / 2, times.len() - 1].map(|rank| 1e6 * times[rank]);
    println!("{name}: median {median:.0} µs, worst {worst:.0} µs, of {}", times.len());
}

fn near(random: &mut Stream, terrain: &Terrain, middle: Point, reach: f32) -> Spot {
    let [x, y] = middle.map(|x| (x + reach * random.uniform(-1.0, 1.0) as f32).clamp(1.0, SIZE - 1.0));
    [x, y, terrain.height([x, y])]
}

/// Moves a parked car about in each tile in turn. The best of three leaves out what else the machine was doing.
fn rebuilds(mesh: &mut Mesh) -> Result<Vec<f64>> {
    let (mut changes, mut times) = (Changes::default(), Vec::new());
    for centre in (0..1024).map(|tile| [tile % 32, tile / 32].map(|x| 64.0 * x as f32 + 32.0)) {
        let mut best = f64::MAX;
        for heading in [0.0, 1.0, 2.0] {
            changes.set(
                0,
                Fixture::Obstacle { footprint: Footprint { centre, heading, length: 5.0, width: 2.0 }, on: None },
            )?;
            best = best.min(seconds(|| {
                mesh.apply(&changes);
                black_box(mesh.class(centre));
            }));
        }
        times.push(best);
    }
    Ok(times)
}

/// Raises one of 20 structures a little, again and again.
fn rises(mesh: &mut Mesh) -> Result<Vec<f64>> {
    let (mut changes, mut times) = (Changes::default(), Vec::new());
    for step in 0..220 {
        let footprint =
            Footprint { centre: [100.0 + 30.0 * (step % 20) as f32, 500.0], heading: 0.3, length: 10.0, width: 10.0 };
        changes.set(step % 20, Fixture::Structure { footprint, height: 0.5 + 0.002 * step as f32 })?;
        times.push(seconds(|| mesh.apply(&changes)));
    }
    Ok(times.split_off(20))
}

fn crowd(mesh: &mut Mesh, terrain: &Terrain, random: &mut Stream) {
    let starts = (0..CROWD).map(|_| near(random, terrain, [SIZE / 2.0; 2], SIZE / 2.0));
    let mut agents: Vec<(Walker, Spot)> = starts.map(|start| (Walker::new(start, 4.0), start)).collect();
    let took = seconds(|| {
        for _ in 0..(CROWD_SECONDS / TICK) as usize {
            for (walker, goal) in &mut agents {
                walker.trail.clear();
                if !matches!(walker.step(mesh, *goal), Steering::Go(_) | Steering::Cross(_)) {
                    *goal = near(random, terrain, [walker.position[0], walker.position[1]], ERRAND);
                }
            }
        }
    });
    let each = 1e9 * took / f64::from(CROWD as f32 * CROWD_SECONDS / TICK);
    println!(
        "{CROWD} agents: {:.0} times real time, {each:.0} ns a step with searches",
        f64::from(CROWD_SECONDS) / took
    );
}

fn main() -> Result<()> {
    let began = Instant::now();
    let terrain = Arc::new(Terrain::generated(1, &Wilds { size: SIZE, ..Wilds::default() })?);
    println!("generating {SIZE} m: {:.2} s", began.elapsed().as_secs_f64());
    let drive = |step: u32| [0.0016, 0.0012].map(|pace| pace * step as f32);
    let took = seconds(|| (0..1_000_000).for_each(|step| _ = black_box(terrain.surface(black_box(drive(step))))));
    println!("surface, along a line: {:.0} ns", took * 1e3);

    let atlas = Atlas::new(terrain.clone(), Profile::walker())?;
    spread("rebuilding a tile", rebuilds(&mut Mesh::new(atlas.clone()))?);
    spread("raising one of 20 structures", rises(&mut Mesh::new(atlas.clone()))?);
    let (mut mesh, random) = (Mesh::new(atlas), &mut Stream::new(0));
    let search = |_| {
        let [start, goal] = [0; 2].map(|_| near(random, &terrain, [SIZE / 2.0; 2], SIZE / 2.0));
        (0..3).map(|_| seconds(|| _ = black_box(mesh.search(start, goal)))).fold(f64::MAX, f64::min)
    };
    spread("a search on built tiles", (0..500).map(search).collect());
    crowd(&mut mesh, &terrain, random);
    Ok(())
}
