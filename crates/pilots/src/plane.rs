//! Vectors in plan.

/// A vector's length.
pub fn size([x, y]: [f32; 2]) -> f32 {
    (x * x + y * y).sqrt()
}

/// Its direction.
pub fn unit(vector: [f32; 2]) -> [f32; 2] {
    vector.map(|part| part / size(vector).max(1e-6))
}

/// Its parts along a direction, and to the left of that.
pub fn against([x, y]: [f32; 2], [cos, sin]: [f32; 2]) -> [f32; 2] {
    [x * cos + y * sin, y * cos - x * sin]
}

/// The vector from one point to another.
pub fn between(from: [f64; 2], to: [f64; 2]) -> [f32; 2] {
    [0, 1].map(|axis| (to[axis] - from[axis]) as f32)
}

/// The point that is so far `ahead` of another in a direction, and so far to the `left`.
pub fn moved([x, y]: [f64; 2], [cos, sin]: [f32; 2], [ahead, left]: [f32; 2]) -> [f64; 2] {
    [x + f64::from(ahead * cos - left * sin), y + f64::from(ahead * sin + left * cos)]
}
