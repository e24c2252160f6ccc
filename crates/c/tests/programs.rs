//! C programs, compiled against the header and the library, and run. The compilers' flags are GCC's and Clang's.
#![cfg(unix)]

use std::process::Command;

/// What a program prints. It must compile without a warning, and succeed.
fn run(source: &str, compiler: &str, language: &[&str]) -> String {
    let (folder, test) = (tempfile::tempdir().unwrap(), std::env::current_exe().unwrap());
    // Cargo puts the library beside this test.
    let (program, libraries) = (folder.path().join("program"), test.parent().unwrap().display());
    let mut compile = Command::new(compiler);
    compile.current_dir(env!("CARGO_MANIFEST_DIR")).args(language).args([source, "-Iinclude"]);
    compile.args(["-Wall", "-Wextra", "-Werror", "-pedantic", "-o"]).arg(&program);
    compile.args([&format!("-L{libraries}"), &format!("-Wl,-rpath,{libraries}"), "-lhairpin_c", "-lm"]);
    let mut printed = String::new();
    // Cargo's own search path may lead to the library of an earlier build.
    for command in [&mut compile, Command::new(&program).env_remove("LD_LIBRARY_PATH")] {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        printed = String::from_utf8(output.stdout).unwrap();
    }
    printed
}

#[test]
fn the_example_finishes_on_the_track_in_order_of_skill() {
    let printed = run("examples/race.c", "cc", &["-std=c99"]);
    let order: Vec<_> = printed.lines().map(|line| line.split(" in ").next().unwrap()).collect();
    assert_eq!(order, ["1. car 0", "2. car 1", "3. car 2"]);
}

#[test]
fn bad_arguments_are_refused_with_a_reason() {
    run("tests/refusals.c", "cc", &["-std=c99"]);
}

#[test]
fn the_header_serves_c_plus_plus() {
    run("tests/refusals.c", "c++", &["-x", "c++", "-std=c++11"]);
}
