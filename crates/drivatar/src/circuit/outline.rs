//! A lap's path, without its jitter and its stops.

use hairpin_telemetry::Lap;
use hairpin_track::{Series, Track, weight_for};

use crate::cells::interpolate;

/// East, then north.
pub type Xy = [f64; 2];

/// The most metres from one point to the next that are wanted.
const STEP: f64 = 2.0;
/// A path that turns back, by this cosine, is jitter or a spin unless it keeps on for this many seconds.
const REVERSAL: f64 = -0.7;
const PATIENCE: f64 = 2.0;
/// A path is noisy if it is this many times as long as its speeds say. It is blurred over at most this many seconds.
const NOISY: f64 = 1.015;
const MOST_AVERAGING: f64 = 0.45;
/// A path is closed if its ends are within this share of its length.
const CLOSURE: f64 = 0.03;

/// A chain of points. A closed one ends at its first again.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Metres along the chain, and then x, y, z and speed, for each point.
    pub along: Vec<f64>,
    pub values: [Vec<f64>; 4],
    pub closed: bool,
}

impl Outline {
    pub fn of(lap: &Lap) -> Self {
        // Noise in positions makes a path longer than its speeds say, so they are blurred until it is not.
        let (samples, mut radius) = (lap.samples(), 0);
        let mut points = thinned(lap, radius);
        let most = (MOST_AVERAGING * samples.time.len() as f64 / lap.duration()) as usize;
        while Self::through(&points, false).length() > NOISY * lap.length() && radius < most {
            radius = (2 * radius).clamp(1, most);
            points = thinned(lap, radius);
        }
        let open = Self::through(&points, false);
        let gap = distance(xy(points[0]), xy(points[points.len() - 1]));
        let is_loop = lap.provenance().track.as_ref().is_none_or(Track::is_closed);
        if !(is_loop && points.len() > 8 && gap < CLOSURE * open.length()) {
            return open;
        }
        mend(&mut points, &open);
        Self::through(&points, true)
    }

    pub fn of_spine(track: &Track) -> Self {
        let points: Vec<_> = track.stations().iter().step_by(2).map(|at| [at.x, at.y, at.z, 0.0]).collect();
        Self::through(&points, track.is_closed())
    }

    fn through(points: &[[f64; 4]], closed: bool) -> Self {
        // A lone point is doubled, so that there is always a link.
        let chain: Vec<_> = points.iter().chain((closed || points.len() == 1).then_some(&points[0])).collect();
        let mut along = vec![0.0];
        chain.windows(2).for_each(|pair| along.push(along[along.len() - 1] + distance(xy(*pair[0]), xy(*pair[1]))));
        Self { along, values: std::array::from_fn(|part| chain.iter().map(|point| point[part]).collect()), closed }
    }

    pub fn length(&self) -> f64 {
        self.along[self.along.len() - 1]
    }

    /// The metres along it of so many evenly spaced points.
    pub fn marks(&self, count: usize) -> impl Iterator<Item = f64> {
        let step = self.length() / (count - usize::from(!self.closed)) as f64;
        (0..count).map(move |index| index as f64 * step)
    }

    /// One of its `values`, so many metres along.
    pub fn value(&self, part: usize, along: f64) -> f64 {
        interpolate(&self.along, &self.values[part], along)
    }

    /// The radius of its tightest corners.
    pub fn tightest(&self) -> f64 {
        let (points, step) = (self.evenly(200), self.length() / 200.0);
        let bends = points.windows(3).map(|three| distance(between(three[0], three[1]), between(three[1], three[2])));
        step * step / crate::cells::quantile(bends, 0.98).max(1e-9)
    }

    pub fn evenly(&self, count: usize) -> Vec<Xy> {
        self.marks(count).map(|along| [self.value(0, along), self.value(1, along)]).collect()
    }
}

/// A lap's x, y, z and speed wherever it has moved on, with positions blurred over so many samples.
fn thinned(lap: &Lap, radius: usize) -> Vec<[f64; 4]> {
    let (samples, step) = (lap.samples(), STEP.min(lap.length() / 500.0).max(0.01));
    let (series, weight) = (Series { len: samples.xy.len(), closed: false }, weight_for(radius as f64, 3));
    let path = if radius > 0 { series.smoothed(&samples.xy, &vec![weight; series.len], 3) } else { samples.xy.clone() };
    let mut kept = vec![0];
    for index in 1..path.len() {
        let (last, before) = (kept[kept.len() - 1], kept[kept.len().saturating_sub(2)]);
        let [from, to] = [(before, last), (last, index)].map(|(a, b)| between(path[a], path[b]));
        let turns_back = from[0] * to[0] + from[1] * to[1] < REVERSAL * norm(from) * norm(to);
        if norm(to) >= step && (!turns_back || samples.time[index] - samples.time[last] > PATIENCE) {
            kept.push(index);
        }
    }
    // A logger's heights wander by more than most circuits climb.
    let z = samples.z.as_ref().filter(|_| lap.provenance().origin.is_none());
    kept.into_iter().map(|at| [path[at][0], path[at][1], z.map_or(0.0, |z| z[at]), samples.speed[at]]).collect()
}

/// Makes a lap's end lead into its start. It drops any overlap, and eases out the step sideways and up.
fn mend(points: &mut Vec<[f64; 4]>, open: &Outline) {
    let (start, ahead) = (points[0], [0, 1].map(|part| open.value(part, 0.003 * open.length())));
    let forward = between(xy(start), ahead).map(|part| part / distance(xy(start), ahead).max(1e-9));
    let parts = |point: [f64; 4]| {
        let away = between(xy(start), xy(point));
        [away[0] * forward[0] + away[1] * forward[1], away[1] * forward[0] - away[0] * forward[1]]
    };
    let least = (1.0 - 2.0 * CLOSURE) * open.length();
    while open.along[points.len() - 1] > least && parts(points[points.len() - 1])[0] > -0.001 * open.length().min(1e3) {
        points.pop();
    }
    let (end, length) = (points[points.len() - 1], open.along[points.len() - 1]);
    // Across a long gap the road may bend, and the gap itself is room enough.
    let aside = if distance(xy(start), xy(end)) < 0.004 * length { parts(end)[1] } else { 0.0 };
    for (point, along) in points.iter_mut().zip(&open.along) {
        let share = (10.0 * (along / length - 0.9)).max(0.0);
        let eased = share * share * (3.0 - 2.0 * share);
        point[0] += eased * aside * forward[1];
        point[1] -= eased * aside * forward[0];
        point[2] -= eased * (end[2] - start[2]);
    }
}

fn xy([x, y, ..]: [f64; 4]) -> Xy {
    [x, y]
}

pub fn between(from: Xy, to: Xy) -> Xy {
    [to[0] - from[0], to[1] - from[1]]
}

fn norm([x, y]: Xy) -> f64 {
    (x * x + y * y).sqrt()
}

pub fn distance(a: Xy, b: Xy) -> f64 {
    norm(between(a, b))
}
