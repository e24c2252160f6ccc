//! Generated circuits with the flaws of surveyed ones. A driver that has known only smooth edges cuts real apexes.

use hairpin_base::random::Stream;

use crate::plane::{direction, left_of, moved};
use crate::series::Series;
use crate::survey::{Node, Origin, Survey};
use crate::{Track, shape};

/// The least and the most metres from the centre line to an edge. Two parts of a circuit are at least 19 m apart.
const REACH: [f64; 2] = [3.5, 9.0];
/// A corner of this radius or less has the whole of its flare.
const FLARED_RADIUS: f64 = 20.0;

impl Track {
    /// The circuit named `rough:SEED`: that of [`generate`](Self::generate), with a centre line that wavers, ragged
    /// edges, and tight corners that flare out. It is the same on every platform.
    pub fn generate_rough(seed: u64) -> Self {
        let (smooth, mut random) = (Self::generate(seed), Stream::new(seed).named("rough"));
        let stations = smooth.stations();
        let series = Series { len: stations.len(), closed: true };
        let tightness: Vec<_> = stations.iter().map(|at| (at.curvature.abs() * FLARED_RADIUS).min(1.0)).collect();
        let (tightness, strength) = (series.blurred(&tightness, 4), random.uniform(0.3, 1.0));
        let mut wave = |length, height: f64| waves(series, length, strength * height, &mut random);
        let waver = wave(8, 0.25);
        let sides = [0, 1].map(|_| [wave(5, 0.3), wave(30, 0.6), wave(40, 2.5)]);
        let nodes = stations.iter().enumerate().map(|(index, at)| {
            let widths = std::array::from_fn(|side| {
                let [ragged, wander, flare] = sides[side].each_ref().map(|wave| wave[index]);
                let width = [at.width_left, at.width_right][side] + ragged + wander + flare.abs() * tightness[index];
                width.clamp(REACH[0], REACH[1])
            });
            let xy = moved([at.x, at.y], left_of(direction(at.heading)), waver[index]);
            Node { xy, z: at.z, widths, banking: at.banking, source: index }
        });
        let survey = Survey { nodes: nodes.collect(), origin: Origin::Design, closed: Some(true), ..Survey::default() };
        shape::build(&format!("rough:{seed}"), survey).expect("a sound circuit stays sound")
    }
}

/// Noise with a standard deviation of `height`, blurred over about `length` places.
fn waves(series: Series, length: usize, height: f64, random: &mut Stream) -> Vec<f64> {
    let values = series.blurred(&(0..series.len).map(|_| random.normal()).collect::<Vec<_>>(), length);
    let deviation = (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt();
    values.iter().map(|value| value * height / deviation).collect()
}
