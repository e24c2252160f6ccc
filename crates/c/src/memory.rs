//! Reading and writing the caller's memory.

use std::ffi::{CStr, c_char};

use hairpin::Result;
use hairpin_base::{ensure, invalid};

/// An array in the caller's memory, which need not be aligned. Any bytes must make a valid `T`.
pub struct Array<T> {
    start: *const T,
    count: usize,
}

impl<T> Array<T> {
    /// Refuses a null pointer, and elements whose `size` is not that of a `T`. No struct has grown yet. When one does,
    /// its older sizes are to be accepted here, and filled out with zeros.
    pub fn new(name: &str, start: *const T, size: usize, count: usize) -> Result<Self> {
        let expected = size_of::<T>();
        ensure!(!start.is_null(), "`{name}` is null");
        ensure!(size >= expected, "each of `{name}` has {expected} bytes, not {size}; pass its `sizeof`");
        ensure!(
            size == expected,
            "each of `{name}` has {expected} bytes, not {size}; is hairpin.h newer than the library?"
        );
        Ok(Self { start, count })
    }

    /// The memory must be readable.
    pub unsafe fn read(&self) -> Vec<T> {
        (0..self.count).map(|index| unsafe { self.start.add(index).read_unaligned() }).collect()
    }

    /// The memory must be writable.
    pub unsafe fn write(&self, values: impl Iterator<Item = T>) {
        for (index, value) in values.take(self.count).enumerate() {
            unsafe { self.start.cast_mut().add(index).write_unaligned(value) };
        }
    }
}

/// A pointer that is not null must lead to text that ends in a zero.
pub unsafe fn text<'a>(name: &str, start: *const c_char) -> Result<&'a str> {
    ensure!(!start.is_null(), "`{name}` is null");
    unsafe { CStr::from_ptr(start) }.to_str().map_err(|_| invalid!("`{name}` is not UTF-8"))
}
