//! The racing world's rules, against geometry and arithmetic.

mod support;
