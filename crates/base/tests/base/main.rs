//! Tests of `hairpin-base`.

mod simd;
mod storage;
mod table;
