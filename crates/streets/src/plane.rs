//! Points, lines and polygons on the ground.

/// Metres east and north.
pub type Point = [f32; 2];

/// Arithmetic on a [`Point`].
pub trait Vector: Copy {
    fn plus(self, other: Point) -> Point;
    fn minus(self, other: Point) -> Point;
    fn times(self, factor: f32) -> Point;
    fn dot(self, other: Point) -> f32;
    /// Positive if `other` points to the left of this.
    fn cross(self, other: Point) -> f32;
    /// A quarter turn anticlockwise.
    fn left(self) -> Point;
    fn norm(self) -> f32;
    fn distance(self, other: Point) -> f32;
    /// Of length 1; east, if it has no direction.
    fn unit(self) -> Point;
    /// The point a `share` of the way to `other`.
    fn towards(self, other: Point, share: f32) -> Point;
    /// Radians anticlockwise to `other`, from -π to π.
    fn angle_to(self, other: Point) -> f32;
}

impl Vector for Point {
    #[inline]
    fn plus(self, other: Point) -> Point {
        [self[0] + other[0], self[1] + other[1]]
    }
    #[inline]
    fn minus(self, other: Point) -> Point {
        [self[0] - other[0], self[1] - other[1]]
    }
    #[inline]
    fn times(self, factor: f32) -> Point {
        [self[0] * factor, self[1] * factor]
    }
    #[inline]
    fn dot(self, other: Point) -> f32 {
        self[0] * other[0] + self[1] * other[1]
    }
    #[inline]
    fn cross(self, other: Point) -> f32 {
        self[0] * other[1] - self[1] * other[0]
    }
    #[inline]
    fn left(self) -> Point {
        [-self[1], self[0]]
    }
    #[inline]
    fn norm(self) -> f32 {
        self.dot(self).sqrt()
    }
    #[inline]
    fn distance(self, other: Point) -> f32 {
        self.minus(other).norm()
    }
    #[inline]
    fn unit(self) -> Point {
        let norm = self.norm();
        if norm > 1e-9 { self.times(1.0 / norm) } else { [1.0, 0.0] }
    }
    #[inline]
    fn towards(self, other: Point, share: f32) -> Point {
        self.plus(other.minus(self).times(share))
    }
    fn angle_to(self, other: Point) -> f32 {
        libm::atan2f(self.cross(other), self.dot(other))
    }
}

/// A position without its height.
#[inline]
pub fn flat([x, y, _]: [f32; 3]) -> Point {
    [x, y]
}

/// The unit vector some radians anticlockwise from east.
pub fn bearing(angle: f32) -> Point {
    [libm::cosf(angle), libm::sinf(angle)]
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    /// The least box that holds the points. That of none meets nothing.
    pub fn of(points: impl IntoIterator<Item = Point>) -> Self {
        let empty = Self { low: [f32::MAX; 2], high: [f32::MIN; 2] };
        points.into_iter().fold(empty, |bounds, point| bounds.with(Self { low: point, high: point }))
    }

    /// The square that holds a circle.
    #[inline]
    pub fn around(point: Point, radius: f32) -> Self {
        Self { low: point, high: point }.grown(radius)
    }

    #[inline]
    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            low: [self.low[0].min(other.low[0]), self.low[1].min(other.low[1])],
            high: [self.high[0].max(other.high[0]), self.high[1].max(other.high[1])],
        }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low.minus([margin; 2]), high: self.high.plus([margin; 2]) }
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    pub fn middle(&self) -> Point {
        self.low.towards(self.high, 0.5)
    }

    pub fn size(&self) -> Point {
        self.high.minus(self.low)
    }
}

/// The point of a segment that is nearest to `point`.
pub fn nearest_on([from, to]: [Point; 2], point: Point) -> Point {
    let along = to.minus(from);
    from.towards(to, (point.minus(from).dot(along) / along.dot(along).max(1e-12)).clamp(0.0, 1.0))
}

/// Whether two segments cross.
#[inline]
pub fn crosses(first: [Point; 2], second: [Point; 2]) -> bool {
    let parts = |[from, to]: [Point; 2], ends: [Point; 2]| {
        let [one, other] = ends.map(|end| to.minus(from).cross(end.minus(from)) > 0.0);
        one != other
    };
    parts(first, second) && parts(second, first)
}

/// The least distance between two segments.
pub(crate) fn gap(first: [Point; 2], second: [Point; 2]) -> f32 {
    let least = |segment, ends: [Point; 2]| {
        let [one, other] = ends.map(|end| nearest_on(segment, end).distance(end));
        one.min(other)
    };
    if crosses(first, second) { 0.0 } else { least(first, second).min(least(second, first)) }
}

/// How many times each direction must be followed from its point for the two lines to meet, unless they are parallel.
pub(crate) fn meeting([first, along_first]: [Point; 2], [second, along_second]: [Point; 2]) -> Option<[f32; 2]> {
    let (sine, between) = (along_first.cross(along_second), second.minus(first));
    (sine.abs() > 0.02).then(|| [between.cross(along_second) / sine, between.cross(along_first) / sine])
}

/// The sides of a polygon, the closing one included.
pub fn sides(outline: &[Point]) -> impl Iterator<Item = [Point; 2]> + '_ {
    (0..outline.len()).map(|index| [outline[index], *outline.get(index + 1).unwrap_or(&outline[0])])
}

/// Square metres; negative if the outline runs clockwise.
pub fn area(outline: &[Point]) -> f32 {
    sides(outline).map(|[from, to]| from.minus(outline[0]).cross(to.minus(outline[0]))).sum::<f32>() / 2.0
}

/// Whether a point is inside a polygon.
pub fn contains(outline: &[Point], point: Point) -> bool {
    let passes = |&[from, to]: &[Point; 2]| {
        (from[1] > point[1]) != (to[1] > point[1])
            && (to.minus(from).cross(point.minus(from)) > 0.0) == (to[1] > from[1])
    };
    sides(outline).filter(passes).count() % 2 == 1
}

/// The distance along a line to each of its points.
pub(crate) fn distances(points: impl IntoIterator<Item = Point>) -> Vec<f32> {
    let (mut total, mut last) = (0.0, None::<Point>);
    let along = |point| {
        total += last.replace(point).map_or(0.0, |last| f64::from(last.distance(point)));
        total as f32
    };
    points.into_iter().map(along).collect()
}

/// Evenly spaced places along a line, at most `step` apart, ends included: each a segment and a share of it.
pub(crate) fn even_places(distances: &[f32], step: f32) -> impl Iterator<Item = (usize, f32)> + '_ {
    let length = distances[distances.len() - 1];
    let (count, mut segment) = (((length / step).ceil() as usize).max(1), 0);
    (0..=count).map(move |index| {
        let s = length * (index as f32 / count as f32);
        while segment + 2 < distances.len() && distances[segment + 1] < s {
            segment += 1;
        }
        (segment, ((s - distances[segment]) / (distances[segment + 1] - distances[segment]).max(1e-6)).min(1.0))
    })
}

/// Values a share of the way from `from` to `to`.
#[inline]
pub(crate) fn blend<const N: usize>(from: [f32; N], to: [f32; N], share: f32) -> [f32; N] {
    std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

/// The same line of two or more points, with its points evenly spaced and at most `step` apart.
pub(crate) fn resampled(points: &[[f32; 3]], step: f32) -> Vec<[f32; 3]> {
    let distances = distances(points.iter().copied().map(flat));
    even_places(&distances, step).map(|(index, share)| blend(points[index], points[index + 1], share)).collect()
}
