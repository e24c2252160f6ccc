use std::collections::{BTreeMap, BTreeSet};

use hairpin_base::random::Stream;

use super::village::{Village, refused};

/// A predicate and its terms. A capital is a variable.
type Atom = (usize, [char; 2]);

struct Rule {
    head: Atom,
    present: Vec<Atom>,
    absent: Option<Atom>,
    unequal: bool,
}

fn show((predicate, [first, second]): Atom) -> String {
    format!("p{predicate}({first}, {second})")
}

/// A rule rests on predicates up to its head's, and negates only lower ones, so they can be settled in order.
fn random_rule(stream: &mut Stream) -> Rule {
    let head = 2 + stream.below(4);
    let pair = |stream: &mut Stream, terms: &[char]| [(); 2].map(|()| terms[stream.below(terms.len())]);
    let mut present = vec![(stream.below(head + 1), ['X', 'Y'])];
    for _ in 0..stream.below(3) {
        present.push((stream.below(head + 1), pair(stream, &['X', 'Y', 'Z', 'Z', 'a', '_'])));
    }
    present.rotate_left(stream.below(2));
    let has_z = present.iter().any(|atom| atom.1.contains(&'Z'));
    Rule {
        head: (head, pair(stream, &['X', 'Y', if has_z { 'Z' } else { 'b' }])),
        absent: (stream.below(3) == 0).then(|| (stream.below(head), pair(stream, &['X', 'Y', '_', 'c']))),
        unequal: stream.below(4) == 0,
        present,
    }
}

/// Tries every value of every variable until nothing changes.
fn naive_fixpoint(mut facts: BTreeSet<Atom>, rules: &[Rule]) -> BTreeSet<Atom> {
    for predicate in 0..6 {
        loop {
            let before = facts.len();
            for (rule, number) in
                rules.iter().filter(|rule| rule.head.0 == predicate).flat_map(|it| (0..64).map(move |n| (it, n)))
            {
                let values = [number % 4, number / 4 % 4, number / 16].map(|digit| (b'a' + digit) as char);
                let values: BTreeMap<_, _> = ['X', 'Y', 'Z'].into_iter().zip(values).collect();
                let fill =
                    |(predicate, terms): Atom| (predicate, terms.map(|term| *values.get(&term).unwrap_or(&term)));
                let holds = |&atom: &Atom| {
                    let (predicate, terms) = fill(atom);
                    facts
                        .iter()
                        .any(|fact| fact.0 == predicate && (0..2).all(|i| terms[i] == '_' || terms[i] == fact.1[i]))
                };
                let differs = !rule.unequal || values[&'X'] != values[&'Y'];
                if rule.present.iter().all(holds) && !rule.absent.iter().any(holds) && differs {
                    facts.insert(fill(rule.head));
                }
            }
            if facts.len() == before {
                break;
            }
        }
    }
    facts
}

#[test]
fn inference_finds_just_what_a_naive_fixpoint_does() {
    let mut derived = 0;
    for seed in 0..300 {
        let mut stream = Stream::new(seed);
        let mut fact = |index: usize| (index % 6, [(); 2].map(|()| (b'a' + stream.below(4) as u8) as char));
        let given: BTreeSet<Atom> = (0..14).map(&mut fact).collect();
        let rules: Vec<_> = (0..8).map(|_| random_rule(&mut stream)).collect();
        let texts = rules.iter().map(|rule| {
            let mut body: Vec<_> = rule.absent.iter().map(|&atom| format!("not {}", show(atom))).collect();
            body.extend(rule.present.iter().copied().map(show).chain(rule.unequal.then(|| "X != Y".into())));
            format!("{} :- {}", show(rule.head), body.join(", "))
        });
        let (texts, facts): (Vec<_>, Vec<_>) = (texts.collect(), given.iter().copied().map(show).collect());
        let found = Village::of(&format!("[facts]\ngiven = {facts:?}\nrules = {texts:?}"), 1, 0).think(1).facts(0);
        let expected: Vec<_> = naive_fixpoint(given, &rules).into_iter().map(show).collect();
        assert_eq!(found, expected, "{texts:#?}");
        derived += found.len() - facts.len();
    }
    assert!(derived > 2000, "the rules derive too little to be a test: {derived}");
}

const WATCH: &str = r#"
    [facts]
    rules = ["threat(X) :- seen(self, X), armed(X)", "alarmed :- threat(_)"]
    sensed = [
        { fact = "seen(self, target)", target = { among = "others", within = 10 }, remember_s = 2 },
        { fact = "armed(target)", target = "others", when = "target.armed" },
    ]
    [packages]
    fight = { target = "others", when = "threat(target)", do = "Shoot" }
    run = { when = "threat(_) >= 2", do = "Flee" }
    call = { when = "alarmed", do = "Sing" }
"#;

#[test]
fn a_derived_fact_comes_and_goes_with_its_support() {
    let mut village = Village::of(WATCH, 1, 2);
    village.put(1, 3.0, 0.0).put(2, 6.0, 0.0);
    assert_eq!(village.think(1).doing(0), "");
    assert_eq!(village.set(2, "armed", 1.0).think(1).doing(0), "Shoot 2, Sing");
    assert!(village.facts(0).contains(&"threat(agent 2)".into()));
    assert_eq!(village.set(1, "armed", 1.0).think(1).doing(0), "Flee, Shoot 2, Sing");
    assert_eq!(village.set(1, "armed", 0.0).set(2, "armed", 0.0).think(1).doing(0), "");
    assert_eq!(village.facts(0), ["seen(agent 0, agent 1)", "seen(agent 0, agent 2)"]);
}

#[test]
fn a_sensed_fact_is_remembered_for_just_its_time() {
    let mut village = Village::of(WATCH, 1, 1);
    village.set(1, "armed", 1.0).think(1).put(1, 50.0, 0.0);
    assert_eq!(village.think(4).doing(0), "Shoot 1, Sing");
    assert_eq!(village.think(1).facts(0), ["armed(agent 1)"]);
}

#[test]
fn steps_assert_and_retract_facts_which_may_expire() {
    let text = r#"
        [packages.eat]
        when = "hunger"
        do = "Eat"
        start = [{ assert = "busy(self, lunch)" }]
        stop = [{ retract = "busy(self, _)" }, { assert = "full", for_s = 1 }]
    "#;
    let mut village = Village::of(text, 1, 0);
    assert_eq!(village.set(0, "hunger", 1.0).think(3).facts(0), ["busy(agent 0, lunch)"]);
    assert_eq!(village.set(0, "hunger", 0.0).think(2).facts(0), ["full"]);
    assert!(village.think(1).facts(0).is_empty());
}

#[test]
fn a_runaway_rule_ends_the_think_with_its_text() {
    let cases = [
        ("trio(X, Y, Z) :- seen(X), seen(Y), seen(Z)", "4096 facts"),
        ("crowd :- seen(A), seen(B), seen(C), seen(D), seen(E), seen(F)", "200000 steps"),
    ];
    for (rule, limit) in cases {
        let text = format!("[facts]\nrules = [{rule:?}]\nsensed = [{{ fact = 'seen(target)', target = 'others' }}]");
        let Village { society, mut state, mut world, .. } = Village::of(&text, 1, 40);
        let message = society.think(&mut state, 0.0, &mut world, None).unwrap_err().to_string();
        assert_eq!(message.split_once(" runs away").unwrap().0, format!("guard.toml, agent 0: rule `{rule}`"));
        assert!(message.ends_with(limit), "{message}");
        society.check(&state).unwrap();

        let given: Vec<_> = (0..40).map(|number| format!("seen(n{number})")).collect();
        refused(&format!("[facts]\nrules = [{rule:?}]\ngiven = {given:?}"), &[rule, "runs away"]);
    }
}

#[test]
fn a_rule_without_one_meaning_is_refused_by_name() {
    let cases = [
        ("calm :- not panic", "depends on its own negation"),
        ("foe(X, Y) :- armed(X)", "no plain condition gives `Y` a value"),
        ("foe(X) :- not armed(X)", "no plain condition gives `X` a value"),
        ("foe(X) :- armd(X)", "did you mean `armed`?"),
        ("foe(X) :- armed(X, X)", "`armed` has 2 terms here, but 1 elsewhere"),
        ("foe(_) :- armed(_)", "`_` may not stand"),
        ("foe(X) :- armed(X", "does not end with `)`"),
        ("foe(X)", "expected `FACT :- CONDITION"),
        ("foe(a, b, c, d) :- armed(a)", "the limit is 3"),
        ("foe(target) :- armed(self)", "a rule knows no `target`"),
        ("foe(X) :- armed(X), X != assigned", "a rule knows no `assigned`"),
    ];
    for (rule, words) in cases {
        refused(
            &format!("[facts]\ngiven = ['armed(self)', 'calm']\nrules = [{rule:?}, 'panic :- calm']"),
            &[rule, words],
        );
    }
}
