//! Smoothing and learning from what is measured, at any frame rate.

/// Seconds for which a [`Ratio`] remembers.
const MEMORY: f32 = 8.0;

/// A value that follows another with some seconds of `lag`, after `seconds` more.
pub fn lagged(value: f32, towards: f32, lag: f32, seconds: f32) -> f32 {
    value + (towards - value) * seconds / (lag + seconds)
}

/// How much of one quantity goes with each unit of another, by least squares over the recent past.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ratio {
    product: f32,
    square: f32,
}

impl Ratio {
    /// Takes in that for `seconds` there was an `amount` of the one, and so many `units` of the other.
    pub fn learn(&mut self, amount: f32, units: f32, seconds: f32) {
        self.product = lagged(self.product, amount * units, MEMORY, seconds);
        self.square = lagged(self.square, units * units, MEMORY, seconds);
    }

    /// The ratio, drawn towards a `guess` that has the `weight` of so much mean square.
    pub fn or(&self, [guess, weight]: [f32; 2]) -> f32 {
        (self.product + guess * weight) / (self.square + weight)
    }
}
