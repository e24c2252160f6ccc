//! Formulas that are written once, for one number and for eight.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Simd, Wide};

/// An `f32` or a [`Wide`]. A constant goes on the right of an operator.
pub trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// A constant of the same type.
    fn constant(self, value: f32) -> Self;

    /// The smaller of the two.
    fn at_most(self, other: Self) -> Self;

    /// The larger of the two.
    fn at_least(self, other: Self) -> Self;

    /// `yes` where this is above 0, and `no` elsewhere.
    fn if_positive(self, yes: Self, no: Self) -> Self;

    /// The square root, or 0 for a negative number.
    fn root(self) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn at_least(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn if_positive(self, yes: Self, no: Self) -> Self {
        if self > 0.0 { yes } else { no }
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.at_least(0.0).sqrt()
    }
}

impl<S: Simd> Real for Wide<S> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::new(self.simd(), value)
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline(always)]
    fn at_least(self, other: Self) -> Self {
        self.max(other)
    }

    #[inline(always)]
    fn if_positive(self, yes: Self, no: Self) -> Self {
        self.gt(0.0).select(yes, no)
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.max(0.0).sqrt()
    }
}
