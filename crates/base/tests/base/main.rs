//! Tests of `hairpin-base`.

mod table;
