//! Vectors of eight floats in registers, and the masks that comparing them gives.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};

use super::{LANES, Lanes};

/// x86's minimum and maximum are exactly a comparison and a choice. Other processors' treat zeros and NaN otherwise.
const X86: bool = cfg!(any(target_arch = "x86", target_arch = "x86_64"));

/// Eight floats. The other side of an operator may be a `Wide`, stored [`Lanes`] or one `f32`.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub(super) f32x8<S>);

/// Eight truth values.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(mask32x8<S>);

/// Anything that can stand for eight floats.
pub trait Operand<S: Simd>: Copy {
    /// The eight floats.
    fn widen(self, simd: S) -> Wide<S>;
}

impl<S: Simd> Operand<S> for Wide<S> {
    #[inline(always)]
    fn widen(self, _: S) -> Wide<S> {
        self
    }
}

impl<S: Simd> Operand<S> for f32 {
    #[inline(always)]
    fn widen(self, simd: S) -> Wide<S> {
        Wide(f32x8::splat(simd, self))
    }
}

impl<S: Simd> Operand<S> for Lanes {
    #[inline(always)]
    fn widen(self, simd: S) -> Wide<S> {
        Wide(f32x8::load_array(simd, self.0))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Simd, R: Operand<S>> $trait<R> for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: R) -> Self {
                Self(self.0.$method(other.widen(self.simd()).0))
            }
        }

        impl<S: Simd> $trait<Wide<S>> for f32 {
            type Output = Wide<S>;

            #[inline(always)]
            fn $method(self, other: Wide<S>) -> Wide<S> {
                self.widen(other.simd()).$method(other)
            }
        }

        impl<S: Simd> $trait<Wide<S>> for Lanes {
            type Output = Wide<S>;

            #[inline(always)]
            fn $method(self, other: Wide<S>) -> Wide<S> {
                self.widen(other.simd()).$method(other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd, R: Operand<S>> AddAssign<R> for Wide<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: R) {
        *self = *self + other;
    }
}

impl<S: Simd> AddAssign<Wide<S>> for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Wide<S>) {
        *self = (*self + other).store();
    }
}

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Wide<S> {
    /// Loads stored lanes, or spreads one number over all of them.
    #[inline(always)]
    pub fn new(simd: S, value: impl Operand<S>) -> Self {
        value.widen(simd)
    }

    /// The proof that this level's instructions exist.
    #[inline(always)]
    pub fn simd(self) -> S {
        self.0.simd
    }

    /// The values, to keep.
    #[inline(always)]
    pub fn store(self) -> Lanes {
        Lanes(self.0.to_array())
    }

    /// Where `self < other`.
    #[inline(always)]
    pub fn lt(self, other: impl Operand<S>) -> Mask<S> {
        Mask(self.0.simd_lt(other.widen(self.simd()).0))
    }

    /// Where `self > other`.
    #[inline(always)]
    pub fn gt(self, other: impl Operand<S>) -> Mask<S> {
        other.widen(self.simd()).lt(self)
    }

    /// Where `self` is the whole number that `code` stands for.
    #[inline(always)]
    pub fn is(self, code: impl Into<f32>) -> Mask<S> {
        Mask(self.0.simd_eq(code.into()))
    }

    /// `self × factor + addend`, rounded once.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Operand<S>, addend: impl Operand<S>) -> Self {
        let (simd, factor, addend) = (self.simd(), factor.widen(self.simd()), addend.widen(self.simd()));
        if X86 && S::f32s::LEN < LANES {
            return mul_add_slowly(simd, [self.store(), factor.store(), addend.store()]).load(simd);
        }
        Self(self.0.mul_add_precise(factor.0, addend.0))
    }

    /// `self + a × b`, rounded once.
    #[inline(always)]
    pub fn plus(self, a: impl Operand<S>, b: impl Operand<S>) -> Self {
        a.widen(self.simd()).mul_add(b, self)
    }

    /// `self − a × b`, rounded once.
    #[inline(always)]
    pub fn minus(self, a: impl Operand<S>, b: impl Operand<S>) -> Self {
        self.plus(-a.widen(self.simd()), b)
    }

    /// The value that lies `share` of the way from this to `other`.
    #[inline(always)]
    pub fn towards(self, other: impl Operand<S>, share: impl Operand<S>) -> Self {
        self.plus(other.widen(self.simd()) - self, share)
    }

    /// The smaller of the two.
    #[inline(always)]
    pub fn min(self, other: impl Operand<S>) -> Self {
        if X86 { Self(self.0.min(other.widen(self.simd()).0)) } else { self.lt(other).select(self, other) }
    }

    /// The larger of the two.
    #[inline(always)]
    pub fn max(self, other: impl Operand<S>) -> Self {
        if X86 { Self(self.0.max(other.widen(self.simd()).0)) } else { self.gt(other).select(self, other) }
    }

    /// Held between `low` and `high`.
    #[inline(always)]
    pub fn clamp(self, low: impl Operand<S>, high: impl Operand<S>) -> Self {
        self.max(low).min(high)
    }

    /// Held between `-limit` and `limit`.
    #[inline(always)]
    pub fn within(self, limit: impl Operand<S>) -> Self {
        let limit = limit.widen(self.simd());
        self.clamp(-limit, limit)
    }

    /// Without its sign.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// With the sign of `other`.
    #[inline(always)]
    pub fn copysign(self, other: Self) -> Self {
        Self(self.0.copysign(other.0))
    }

    /// Times itself.
    #[inline(always)]
    pub fn squared(self) -> Self {
        self * self
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// The nearest whole number, for magnitudes under 2²².
    #[inline(always)]
    pub fn round(self) -> Self {
        // At 1.5 × 2²³ neighbouring floats are 1 apart, so the addition does the rounding.
        (self + 12_582_912.0) - 12_582_912.0
    }

    /// Zero where vanishingly small. A value that decays for ever would turn subnormal, which is slow.
    #[inline(always)]
    pub fn flushed(self) -> Self {
        (self + 1e-10) - 1e-10
    }

    /// The whole part of each value, for values from 0 to 2³¹.
    #[inline(always)]
    pub fn indices(self) -> [u32; LANES] {
        bytemuck::cast(self.0.to_int::<i32x8<S>>().to_array())
    }

    /// Sine and cosine, to 2e-5 for angles within ±π/2.
    #[inline(always)]
    pub fn sin_cos(self) -> (Self, Self) {
        let square = self.squared();
        let sin = square.polynomial([1.0, -0.166_666_57, 8.333_02e-3, -1.980_67e-4, 2.6e-6]);
        let cos = square.polynomial([1.0, -0.499_999_3, 4.166_39e-2, -1.385_6e-3, 2.32e-5]);
        (self * sin, cos)
    }

    /// The angle of the point (`x`, `self`), to 2e-5; zero at the origin.
    #[inline(always)]
    pub fn atan2(self, x: Self) -> Self {
        // Abramowitz and Stegun 4.4.47, on the octant where the ratio is at most 1.
        let (rise, run) = (self.abs(), x.abs());
        let ratio = rise.min(run) / rise.max(run).max(1e-20);
        let octant = ratio * ratio.squared().polynomial([0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1]);
        let quadrant = rise.gt(run).select(FRAC_PI_2 - octant, octant);
        x.lt(0.0).select(PI - quadrant, quadrant).copysign(self)
    }

    /// With coefficients from the constant up, by Horner's rule.
    #[inline(always)]
    fn polynomial(self, [a, b, c, d, e]: [f32; 5]) -> Self {
        self.mul_add(e, d).mul_add(self, c).mul_add(self, b).mul_add(self, a)
    }
}

/// Before AVX2 there is no such instruction, and the same bits take too many others to inline.
#[inline(never)]
fn mul_add_slowly<S: Simd>(simd: S, [a, b, c]: [Lanes; 3]) -> Lanes {
    simd.vectorize(
        #[inline(always)]
        || Wide(a.load(simd).0.mul_add_precise(b.load(simd).0, c.load(simd).0)).store(),
    )
}

/// The sum of the products of two lists' entries.
#[inline(always)]
pub fn dot<S: Simd, const N: usize>(ours: [Wide<S>; N], theirs: [impl Operand<S>; N]) -> Wide<S> {
    let mut sum = ours[0] * theirs[0];
    for index in 1..N {
        sum = sum.plus(ours[index], theirs[index]);
    }
    sum
}

/// A vector in plan, turned to the left by the angle with this cosine and sine.
#[inline(always)]
pub fn rotated<S: Simd>([x, y]: [Wide<S>; 2], [cos, sin]: [impl Operand<S>; 2]) -> [Wide<S>; 2] {
    [(x * cos).minus(y, sin), (y * cos).plus(x, sin)]
}

/// The parts of a vector in plan that lie along a unit vector, and to its left.
#[inline(always)]
pub fn against<S: Simd>([x, y]: [Wide<S>; 2], [cos, sin]: [impl Operand<S>; 2]) -> [Wide<S>; 2] {
    [(x * cos).plus(y, sin), (y * cos).minus(x, sin)]
}

impl<S: Simd> Mask<S> {
    /// `yes` where true and `no` elsewhere.
    #[inline(always)]
    pub fn select(self, yes: impl Operand<S>, no: impl Operand<S>) -> Wide<S> {
        Wide(self.0.select(yes.widen(self.0.token()).0, no.widen(self.0.token()).0))
    }

    /// `value` where true and zero elsewhere.
    #[inline(always)]
    pub fn then(self, value: impl Operand<S>) -> Wide<S> {
        self.select(value, 0.0)
    }

    /// Whether any lane is true.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.to_bitmask() != 0
    }

    /// The lanes that are true, in order: the way from a kernel to scalar code for rare events.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        let mut bits = self.0.to_bitmask();
        std::iter::from_fn(move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES)?;
            bits &= bits - 1;
            Some(lane)
        })
    }
}

impl<S: Simd> BitAnd for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Simd> BitOr for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
