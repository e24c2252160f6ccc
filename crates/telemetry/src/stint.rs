//! Rows of unbroken driving, in seconds and metres, and cutting a lap's samples out of them.

use crate::Samples;

/// Metres east and north.
pub type Xy = [f64; 2];

/// Seconds by which a log may stop short of the line and still hold the lap.
pub const REACH: f64 = 0.5;
/// Seconds without a row that end a stint. A shorter silence is a dropout.
pub const PAUSE: f64 = 60.0;
/// Metres, beyond what the speed explains, that make a step a teleport. Formula 1's feed jitters by 105.
const TELEPORT: f64 = 200.0;

/// One moment of a log. Whatever is not known is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub time: f64,
    pub xy: Xy,
    pub z: f64,
    pub speed: f64,
    pub throttle: f64,
    pub brake: f64,
    /// The source's lap counter.
    pub lap: f64,
    /// Seconds since the line.
    pub lap_time: f64,
    /// Seconds that the last finished lap took.
    pub last_lap: f64,
    /// The share of the lap that is done.
    pub fraction: f64,
    /// Tells the circuits of one source apart.
    pub circuit: usize,
}

impl Row {
    /// Whether the car cannot have driven from here to `next`.
    pub fn jumps_to(&self, next: &Self) -> bool {
        let known = self.speed.max(next.speed);
        let speed = if known.is_nan() { 100.0 } else { 1.5 * known.max(40.0) };
        distance(self.xy, next.xy) > TELEPORT + speed * (next.time - self.time).abs()
    }
}

/// Metres between two places.
pub fn distance(a: Xy, b: Xy) -> f64 {
    let [east, north] = [b[0] - a[0], b[1] - a[1]];
    (east * east + north * north).sqrt()
}

/// Metres along the rows' positions.
pub fn path_length(rows: &[Row]) -> f64 {
    rows.windows(2).map(|pair| distance(pair[0].xy, pair[1].xy)).sum()
}

/// The value that this `share` of the finite values are below, or NaN if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().filter(|value| value.is_finite()).collect();
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
}

/// The rows from `start` to `end`, both included.
pub fn between(rows: &[Row], start: f64, end: f64) -> &[Row] {
    let rows = &rows[rows.partition_point(|row| row.time < start)..];
    &rows[..rows.partition_point(|row| row.time <= end)]
}

/// The car at `time`, from two rows or more. Beyond their ends it moves straight on, and the rest is held.
pub fn at(rows: &[Row], time: f64) -> Row {
    let last = rows.len() - 1;
    let next = rows.partition_point(|row| row.time < time);
    // Beyond the ends, a longer base keeps the noise of one step from being magnified.
    let (from, to) = match next {
        0 => (0, rows.partition_point(|row| row.time < 2.0 * rows[0].time - time).clamp(1, last)),
        _ if next > last => {
            let base = rows.partition_point(|row| row.time <= 2.0 * rows[last].time - time);
            (base.clamp(1, last) - 1, last)
        }
        _ => (next - 1, next),
    };
    let (from, to) = (&rows[from], &rows[to]);
    let share = (time - from.time) / (to.time - from.time);
    let held = |field: fn(&Row) -> f64| blend(field(from), field(to), share.clamp(0.0, 1.0));
    Row {
        time,
        xy: [0, 1].map(|axis| blend(from.xy[axis], to.xy[axis], share)),
        z: held(|row| row.z),
        speed: held(|row| row.speed),
        throttle: held(|row| row.throttle),
        brake: held(|row| row.brake),
        ..*from
    }
}

/// The velocity around `time`, over long enough for the steps of a GPS to even out.
pub fn velocity(rows: &[Row], time: f64) -> Xy {
    const HALF: f64 = 0.15;
    let [from, to] = [time - HALF, time + HALF].map(|time| at(rows, time).xy);
    [0, 1].map(|axis| (to[axis] - from[axis]) / (2.0 * HALF))
}

/// The value this `share` of the way from one to the other.
pub fn blend(from: f64, to: f64, share: f64) -> f64 {
    from * (1.0 - share) + to * share
}

/// The samples from `start` to `end`, with one made at each end.
pub fn cut(rows: &[Row], start: f64, end: f64) -> Samples {
    // A row all but on the line would make a step too short to divide by.
    const MARGIN: f64 = 5e-4;
    let rows = [&[at(rows, start)], between(rows, start + MARGIN, end - MARGIN), &[at(rows, end)]].concat();
    let channel = |field: fn(&Row) -> f64| rows.iter().map(field).collect::<Vec<_>>();
    let optional = |field| Some(channel(field)).filter(|values| values.iter().all(|value| value.is_finite()));
    Samples {
        time: channel(|row| row.time),
        xy: rows.iter().map(|row| row.xy).collect(),
        z: optional(|row| row.z),
        speed: channel(|row| row.speed),
        throttle: optional(|row| row.throttle),
        brake: optional(|row| row.brake),
    }
}
