//! State as named columns of eight lanes.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use super::{LANES, Simd, Wide};

/// Eight stored numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// The same value in every lane.
    pub const fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    /// A value for each lane.
    #[inline(always)]
    pub fn each(value: impl Fn(usize) -> f32) -> Self {
        let mut lanes = Self::default();
        for lane in 0..LANES {
            lanes[lane] = value(lane);
        }
        lanes
    }

    /// The values, ready for arithmetic.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::new(simd, *self)
    }
}

impl Deref for Lanes {
    type Target = [f32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A struct made only of [`Lanes`], which can be copied by lane and saved by name. Declare one with
/// [`columns!`](crate::columns).
pub trait Columns: Pod {
    /// Appends the name of each column, in order, as `prefix.field` or `prefix.field.index`.
    fn name_columns(prefix: &str, names: &mut Vec<String>);

    /// Every column, in order.
    #[inline(always)]
    fn columns(&self) -> &[Lanes] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    /// Every column, in order, to change.
    #[inline(always)]
    fn columns_mut(&mut self) -> &mut [Lanes] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }

    /// Takes one lane of every column from `source`.
    fn copy_lane(&mut self, source: &Self, lane: usize) {
        for (column, source) in self.columns_mut().iter_mut().zip(source.columns()) {
            column[lane] = source[lane];
        }
    }

    /// Zeroes one lane of every column.
    fn clear_lane(&mut self, lane: usize) {
        self.columns_mut().iter_mut().for_each(|column| column[lane] = 0.0);
    }
}

impl Columns for Lanes {
    fn name_columns(prefix: &str, names: &mut Vec<String>) {
        names.push(prefix.to_owned());
    }
}

impl<T: Columns, const N: usize> Columns for [T; N] {
    fn name_columns(prefix: &str, names: &mut Vec<String>) {
        (0..N).for_each(|index| T::name_columns(&format!("{prefix}.{index}"), names));
    }
}

/// Declares a struct of [`Columns`], zero by default. Snapshots store the fields' names, so do not rename them.
#[macro_export]
macro_rules! columns {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$doc:meta])* $access:vis $field:ident: $kind:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $vis struct $name { $($(#[$doc])* $access $field: $kind,)* }

        impl $crate::simd::Columns for $name {
            fn name_columns(prefix: &str, names: &mut Vec<String>) {
                $(<$kind as $crate::simd::Columns>::name_columns(&format!("{prefix}.{}", stringify!($field)), names);)*
            }
        }
    };
}
