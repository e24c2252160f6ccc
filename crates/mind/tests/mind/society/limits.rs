//! The limits on minds. Each admits a mind that reaches it, and refuses one that goes a step beyond.

use hairpin_base::Result;
use hairpin_mind::{Mind, Society};

use super::village::{Village, read_files, refused, vocabulary};
use crate::rig::assert_says;

/// So many copies of `item`, with each one's number in place of `#`.
fn many(count: usize, item: &str, between: &str) -> String {
    (0..count).map(|number| item.replace('#', &number.to_string())).collect::<Vec<_>>().join(between)
}

fn lines(count: usize, line: &str) -> String {
    many(count, line, "\n")
}

fn list(count: usize, item: &str) -> String {
    many(count, item, ",")
}

fn nest(count: usize, open: &str, core: &str, close: &str) -> String {
    open.repeat(count) + core + &close.repeat(count)
}

fn action(keys: String) -> String {
    format!("symbols.fed = false\n[actions.eat]\neffects.fed = true\n{keys}")
}

fn rule(conditions: String) -> String {
    format!("facts = {{ told = ['near(_, _, _)'], rules = ['alarmed :- {conditions}'] }}")
}

#[track_caller]
fn assert_limit<T>(limit: usize, words: &str, make: impl Fn(usize) -> Result<T>) {
    make(limit).unwrap_or_else(|error| panic!("{words}: {error}"));
    let error = make(limit + 1).err().unwrap_or_else(|| panic!("{words}: not refused"));
    assert_says(&error.to_string(), &[words, &limit.to_string()]);
}

#[test]
fn every_limit_within_a_file_is_exact() {
    type Text = fn(usize) -> String;
    let cases: [(usize, &str, Text); 31] = [
        (20_000, "nodes", |n| format!("trees.main = [{}]", list(n - 1, "'Walk'"))),
        (64, "deep", |n| format!("trees.main = {}", nest(n - 1, "[", "'Walk'", "]"))),
        (200, "a tree's name", |n| format!("trees.{} = 'Walk'", "t".repeat(n))),
        (64, "goals", |n| lines(n, "goals.g#.wants = 'hurt'")),
        (512, "symbols", |n| lines(n, "symbols.s# = false")),
        (16, "fluents", |n| lines(n, "fluents.f# = 0")),
        (4096, "actions", |n| action(format!("for.x = [{}]", list(n, "#")))),
        (16, "names", |n| action(lines(n, "for.x# = [1]"))),
        (16, "names", |n| action(lines(n, "let.x# = 1"))),
        (1_000_000, "budget", |n| format!("planner.budget = {n}")),
        (2000, "bytes", |n| format!("values.v = '1 +{}1'", " ".repeat(n - 4))),
        (32, "deep", |n| format!("values.v = '{}'", nest(n - 1, "(", "1", ")"))),
        (500, "terms", |n| format!("values = {{ a = 'hurt', v = '{}{}' }}", "-".repeat(n - 499), many(250, "a", "+"))),
        (16_384, "blackboard entries", |n| lines(n, "blackboard.e# = 0")),
        (16_384, "texts", |n| lines(n, "values.v# = '\"#\"'")),
        (4096, "a text", |n| format!("blackboard.motto = '{}'", "m".repeat(n))),
        (64, "package", |n| lines(n, "packages.p#.do = 'Walk'")),
        (64, "activity", |n| lines(n, "activities.a#.do = 'Walk'")),
        (64, "steps", |n| format!("packages.p.start = [{}]", list(n, "{ say = 'ho' }"))),
        (256, "actions", |n| format!("packages.p.sequence = [{}]", list(n - 1, "'Walk'"))),
        (12, "deep", |n| format!("packages.p = {}", nest(n - 1, "{ sequence = [", "'Walk'", "] }"))),
        (64, "ranks", |n| format!("faction.ranks = [{}]", list(n, "'r#'"))),
        (64, "relations", |n| lines(n, "faction.relations.f# = 1")),
        (64, "objects", |n| lines(n, "faction.objects.o# = {}")),
        (256, "rules", |n| format!("facts = {{ told = ['noisy'], rules = [{}] }}", list(n, "'f# :- noisy'"))),
        (256, "kinds of fact", |n| format!("facts.sensed = [{}]", list(n, "{ fact = 'f#' }"))),
        (1024, "facts are given", |n| format!("facts.given = [{}]", list(n, "'f#'"))),
        (3, "terms", |n| format!("facts.given = ['near({})']", list(n, "a"))),
        (8, "conditions", |n| rule(list(n, "near(a, b, c)"))),
        (12, "variables", |n| rule(list(n - 9, "near(A#, a, a)") + "," + &list(3, "near(B#, C#, D#)"))),
        (64, "a name of", |n| format!("facts.given = ['{}']", "f".repeat(n))),
    ];
    for (limit, words, text) in cases {
        // The faction gives every mind a purpose.
        let file = |count| format!("main = ''\nfaction.name = 'guards'\n{}", text(count));
        assert_limit(limit, words, |count| read_files(&[("guard.toml", &file(count))]));
    }
}

#[test]
fn the_limits_on_files_and_agents_are_exact() {
    let read = |text: &dyn Fn(&str) -> String| Mind::read("0", &|path| Ok(text(path)), &vocabulary());
    let root = |includes: String| format!("trees.main = 'Walk'\ninclude = [{includes}]");
    assert_limit(256, "files", |n| read(&|path| if path == "0" { root(list(n - 1, "'f#'")) } else { String::new() }));
    assert_limit(16, "deep", |n| {
        read(&|path| if path.len() > n { root(String::new()) } else { format!("include = ['{path}0']") })
    });
    let first = root("'rest'".into());
    let sized = |bytes: usize| read(&|path| if path == "0" { first.clone() } else { " ".repeat(bytes - first.len()) });
    sized(2 << 20).unwrap();
    assert_says(&sized((2 << 20) + 1).unwrap_err().to_string(), &["at most 2 MB in all"]);
    assert_limit(65_536, "agents", |n| Society::new(vec![None; n]));
}

#[test]
fn what_is_written_out_many_times_holds_at_most_4_mb() {
    let sum = format!("1 +{}1", " ".repeat(1990));
    refused(&format!("trees.main = [{}]\ntrees.t.check = '{sum}'", list(3000, "'t'")), &["nodes hold at most 4 MB"]);
    refused(&action(format!("for.x = [{}]\ncost = '{sum}'", list(3000, "#"))), &["actions hold at most 4 MB"]);
    let uses = lines(30, &format!("packages.p#.sequence = [{}]", list(100, "'a'")));
    refused(&format!("{uses}\nactivities.a.until = '{sum}'"), &["activities hold at most 4 MB"]);
}

#[test]
fn a_long_node_name_is_not_copied_for_each_entry_that_the_node_reads() {
    let (name, script) = ("n".repeat(1_500_000), many(16_000, "x := unset#", ";"));
    refused(&format!("trees.main = {{ name = '{name}', set = '{script}' }}"), &["unknown name `unset0`"]);
}

#[test]
fn facts_beyond_the_limit_are_dropped() {
    let mut village = Village::of("facts.sensed = [{ fact = 'seen(target)', target = 'others' }]", 1, 1030);
    assert_eq!(village.think(2).facts(0).len(), 1024);
}
