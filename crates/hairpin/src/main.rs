//! The `hairpin` program.

use std::process::ExitCode;

/// burn allocates every tensor, and runs much faster on this than on the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    hairpin::internal::main(std::env::args_os()).into()
}
