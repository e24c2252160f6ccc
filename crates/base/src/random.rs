//! Random streams that are keyed, not shared, so that one draw never shifts another.

use std::convert::Infallible;

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// A SplitMix64 generator. Its output is part of what a seed means, so it never changes.
#[derive(Clone, Debug)]
pub struct Stream(u64);

impl Stream {
    /// The stream for a seed. Neighbouring seeds give unrelated streams.
    pub fn new(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(GOLDEN_RATIO)))
    }

    /// An independent stream for one purpose, such as `"start"`.
    #[inline]
    pub fn named(&self, purpose: &str) -> Self {
        self.numbered(digest(purpose.as_bytes()))
    }

    /// An independent stream for one of many things, such as a car or an episode.
    #[inline]
    pub fn numbered(&self, number: u64) -> Self {
        Self::new(mix(self.0) ^ number)
    }

    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        mix(self.0)
    }

    /// Uniform from `low` up to `high`.
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// Uniform over `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// Standard normal, by Box and Muller. Unlike `rand_distr`'s, it has the same bits on every platform.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(self.uniform(1.0, 0.0))).sqrt();
        radius * libm::cos(self.uniform(0.0, std::f64::consts::TAU))
    }
}

impl rand::TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.bits() >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill_with(|| self.bits() as u8);
        Ok(())
    }
}

/// A 64-bit hash that is the same in every version and on every platform. It is not cryptographic.
#[inline]
pub fn digest(bytes: &[u8]) -> u64 {
    bytes.chunks(8).fold(bytes.len() as u64, |hash, chunk| {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        mix(hash.wrapping_add(GOLDEN_RATIO) ^ u64::from_le_bytes(word))
    })
}

#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
