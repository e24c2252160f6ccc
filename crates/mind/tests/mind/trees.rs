//! Contexts, impulses, subtrees, leaves and actuators, each in a tree written for it.

use std::sync::Arc;

use hairpin_base::invalid;
use hairpin_mind::Status::{Failure, Running, Success};
use hairpin_mind::{Call, Kind, Leaf, Phase, Status, Vocabulary};

use crate::rig::{Rig, assert_says, words};

/// Sense `a` is the threat, `b` says that the leader has fallen, and `c` that there is cover.
const GRUNT: &str = r#"
[trees.main]
contexts = { combat = "a > (combat ? 1 : 5)" }
priorities = [
    { do = "C", name = "scatter", impulse = "b", timeout_s = 2, say = "Run! {a} of them!" },
    { do = "A", x = "a", when = "combat", priority = 2 },
    { do = "B", when = "c", priority = "combat ? 1 : 3" },
    "Wave",
]
"#;

const GRUNT_IN_XML: &str = r#"<root BTCPP_format="4"><BehaviorTree ID="Grunt">
  <Context name="combat" when="a &gt; (combat ? 1 : 5)">
    <Priorities>
      <Branch impulse="b" priority="" when="">
        <Sequence><Say text="Run! {a} of them!"/><Timeout msec="2000"><C name="scatter"/></Timeout></Sequence>
      </Branch>
      <Branch when="combat" priority="2"><A x="{a}"/></Branch>
      <Branch priority="combat ? 1 : 3"><B _while="c"/></Branch>
      <Wave/>
    </Priorities>
  </Context>
</BehaviorTree></root>"#;

#[test]
fn a_context_masks_branches_and_reorders_them() {
    for mut rig in [GRUNT, GRUNT_IN_XML].map(Rig::new) {
        assert_eq!(rig.think(&[3.0]), "+Wave");
        assert_eq!(rig.think(&[3.0, 0.0, 1.0]), "-Wave +B");
        assert_eq!(rig.think(&[6.0]), "-B +A(6)");
        assert_eq!(rig.think(&[3.0]), "A(3)", "the context is harder to leave than to enter");
        assert_eq!(rig.think(&[1.0]), "-A(1) +B");
        assert_eq!(rig.told(Kind::Context)[0], "combat begins | a (6) > (combat (0) ? 1 : 5)");
        assert!(rig.told(Kind::Node).contains(&"A (x = 6) starts | combat (1)".into()));
    }
}

#[test]
fn an_impulse_takes_over_at_once_runs_to_its_end_and_fires_once() {
    for mut rig in [GRUNT, GRUNT_IN_XML].map(Rig::new) {
        rig.think(&[6.0]);
        assert_eq!(rig.think(&[6.0, 1.0]), "-A(6) +C");
        assert_eq!([(); 3].map(|()| rig.think(&[])), ["C", "-C +A(6)", "A(6)"]);
        rig.think(&[6.0, 0.0]);
        assert_eq!([1.0, 0.0].map(|b| rig.think(&[6.0, b])), ["-A(6) +C", "C"]);
        assert_eq!(rig.told(Kind::Radio), ["Run! 6 of them!"; 2]);
        assert_says(&rig.told(Kind::Impulse)[0], &["switch to", "b (1)"]);
    }
}

#[test]
fn toml_and_xml_spell_the_same_nodes() {
    let pairs = [
        ("['A', 'B']", "<Sequence><A/><B/></Sequence>"),
        ("{ selector = ['A', 'B'] }", "<Fallback><A/><B/></Fallback>"),
        ("{ reactive_sequence = ['A', 'B'] }", "<ReactiveSequence><A/><B/></ReactiveSequence>"),
        ("{ reactive_selector = ['A', 'B'] }", "<ReactiveFallback><A/><B/></ReactiveFallback>"),
        ("{ memory_sequence = ['A', 'B'] }", "<SequenceStar><A/><B/></SequenceStar>"),
        ("{ memory_selector = ['A', 'B'] }", "<FallbackWithMemory><A/><B/></FallbackWithMemory>"),
        (
            "{ parallel = ['A', 'B'], successes = 1, failures = 2 }",
            "<Parallel success_count='1' failure_count='-1'><A/><B/></Parallel>",
        ),
        ("{ parallel_all = ['A', 'B'], failures = 2 }", "<ParallelAll max_failures='2'><A/><B/></ParallelAll>"),
        ("{ if = 'a', then = 'A', else = 'B' }", "<IfThenElse><ScriptCondition code='a'/><A/><B/></IfThenElse>"),
        ("{ while = { do = 'B' }, then = 'A' }", "<WhileDoElse><Condition ID='B'/><Action ID='A'/></WhileDoElse>"),
        ("{ invert = 'A' }", "<Decorator ID='Inverter'><A/></Decorator>"),
        ("{ succeed = 'A' }", "<ForceSuccess><A/></ForceSuccess>"),
        ("{ fail = 'A' }", "<ForceFailure><A/></ForceFailure>"),
        ("{ until_failure = 'A' }", "<KeepRunningUntilFailure><A/></KeepRunningUntilFailure>"),
        ("{ once = 'A' }", "<RunOnce><A/></RunOnce>"),
        ("{ do = 'A', repeat = 2 }", "<Repeat num_cycles='2'><A/></Repeat>"),
        (
            "{ do = 'A', retry = 3, timeout_s = 1 }",
            "<RetryUntilSuccessful num_attempts='3'><Timeout msec='1000'><A/></Timeout></RetryUntilSuccessful>",
        ),
        (
            "{ do = 'A', delay_s = 1, cooldown_s = 2.5 }",
            "<Cooldown msec='2500'><Delay delay_msec='1000'><A/></Delay></Cooldown>",
        ),
        ("[{ sleep_s = 2 }, { do = 'A', skip_if = 'a' }]", "<Sequence><Sleep msec='2000'/><A _skipIf='a'/></Sequence>"),
        ("{ do = 'A', fail_if = 'a', succeed_if = 'b' }", "<A _failureIf='a' _successIf='b'/>"),
    ];
    let play = |text: String| {
        let (mut rig, mut random) = (Rig::new(&text), hairpin_base::random::Stream::new(0));
        let mut tick = |_| {
            rig.log.answers = ["A", "B"].map(|verb| (verb, [Running, Success, Failure][random.below(3)])).into();
            (rig.tick().unwrap(), rig.think(&[random.below(2) as f32, random.below(2) as f32]))
        };
        format!("{:?}", (0..100).map(&mut tick).collect::<Vec<_>>())
    };
    let mut seen = std::collections::BTreeSet::new();
    for (toml, xml) in pairs {
        let history = play(format!("trees.main = {toml}"));
        assert_eq!(history, play(format!("<root><BehaviorTree>{xml}</BehaviorTree></root>")), "{toml}");
        assert!(seen.insert(history), "{toml} behaves as another does, so the test cannot tell them apart");
    }
}

#[test]
fn scripts_run_when_a_node_ends_or_is_halted() {
    let mut rig = Rig::new(
        "blackboard.n = 0
        trees.main = { do = 'A', when = 'a', on_success = 'n += 1', on_failure = 'n += 10', on_halt = 'n += 100', on_end = 'n *= 2' }",
    );
    rig.think_ending(&[1.0], "A", Success);
    rig.think_ending(&[], "A", Failure);
    assert_eq!([1.0, 0.0, 0.0].map(|a| rig.think(&[a])), ["+A", "-A", ""]);
    assert_eq!(rig.entry("n"), ((2 + 10) * 2 + 100).to_string());
}

#[test]
fn each_use_of_a_subtree_has_its_own_entries_unless_they_are_remapped() {
    let mut rig = Rig::new(
        r#"<root main_tree_to_execute="Main">
        <BehaviorTree ID="Main"><Sequence>
          <Script code="own := 100; word := 'a;b'"/>
          <SubTree ID="Count" step="2" out="{first}"/>
          <Count out="{second}"/>
          <SubTree ID="Count" step="{a * 10}" _autoremap="true"/>
          <SetBlackboard output_key="copy" value="{word}"/>
          <ScriptCondition code="copy == 'a;b' && first < 9"/>
        </Sequence></BehaviorTree>
        <BehaviorTree ID="Count"><Script code="own += step; out = own; @calls += 1"/></BehaviorTree>
        <TreeNodesModel><SubTree ID="Count"><input_port name="step" default="7"/></SubTree></TreeNodesModel>
        </root>"#,
    );
    rig.think(&[3.0]);
    assert_eq!(rig.tick().unwrap(), Success);
    assert_eq!(
        ["first", "second", "out", "own", "calls", "copy"].map(|name| rig.entry(name)),
        ["4", "14", "130", "130", "6", "a;b"]
    );
}

#[test]
fn a_verb_gives_way_while_its_actuator_is_taken_and_then_starts_again() {
    let mut rig = Rig::new("trees.main.parallel = ['A', 'Wave']");
    let calls = [0, 1, 1, 0, 3].map(|taken| {
        rig.taken = taken;
        rig.think(&[])
    });
    assert_eq!(calls, ["+A +Wave", "-A Wave", "Wave", "+A Wave", "-A -Wave"]);
    let mut log = std::mem::take(&mut rig.log);
    rig.act(&mut log, true).unwrap();
    rig.log = log;
    assert_eq!(rig.think(&[]), "", "what waits has been stopped already");
}

fn with_leaf(name: &str, leaf: impl Leaf + 'static) -> Vocabulary {
    let mut words = words();
    words.leaf(name, Arc::new(leaf));
    words
}

#[test]
fn a_leaf_reads_ports_writes_outputs_and_keeps_its_scratch_until_it_ends() {
    let words = with_leaf("Greet", |call: &mut Call| {
        call.scratch[0] += call.port("step").and_then(|step| step.number()).unwrap();
        call.scratch[1] = f32::NAN;
        let text = format!("{} {}", call.port("word").unwrap(), call.scratch[0]);
        call.output("said", text.as_str())?;
        call.set("time_taken", call.elapsed)?;
        Ok(if call.scratch[0] < 6.0 { Running } else { Success })
    });
    let toml =
        "blackboard.time_taken = 9\ntrees.main = { do = 'Greet', word = \"'hello'\", step = '1 + 1', said = '{last}' }";
    let xml =
        "<root><BehaviorTree><Greet word='hello' step='2' said='{last}' more='{time_taken}'/></BehaviorTree></root>";
    for text in [toml, xml] {
        let mut rig = Rig::with(text, &words).unwrap();
        assert!(rig.layout.has_leaves());
        let said = [(); 5].map(|()| rig.tick().map(|_| rig.entry("last") + "@" + &rig.entry("time_taken")).unwrap());
        assert_eq!(said, ["hello 2@0", "hello 4@1", "hello 6@2", "hello 2@0", "hello 4@1"]);
    }
}

#[test]
fn texts_that_leaves_make_up_do_not_pile_up() {
    let words =
        with_leaf("Count", |call: &mut Call| call.set("text", format!("at {}", call.time).as_str()).map(|()| Success));
    let text =
        "blackboard.text = ''\ntrees.main = [{ set = 'before := text' }, 'Count', { check = \"text == 'at 500'\" }]";
    let mut rig = Rig::with(text, &words).unwrap();
    let matches: Vec<_> = (0..1000).filter(|_| rig.tick().unwrap() == Success).collect();
    assert_eq!((matches, rig.entry("before")), (vec![500], "at 998".into()));
}

#[test]
fn a_leafs_error_names_it_and_leaves_nothing_running() {
    let words = with_leaf("B", |call: &mut Call| match call.phase {
        Phase::Start => Ok(Status::Running),
        _ => Err(invalid!("it broke")),
    });
    let mut rig = Rig::with("trees.main.parallel = ['A', 'B']", &words).unwrap();
    assert_eq!(rig.think(&[]), "+A", "the leaf shadows the verb");
    assert_eq!(rig.tick().unwrap_err().to_string(), "leaf `B`: it broke");
    assert_eq!(rig.think(&[]), "A -A +A");
}

#[test]
fn the_trace_has_changes_with_their_reasons_and_the_path_can_be_read() {
    let mut rig = Rig::new(
        "trees.main.reactive_selector = [[{ check = 'a > 0.7' }, 'stop'], 'B']
        trees.stop.sequence = [{ do = 'A', x = 2, timeout_s = 9 }, 'C']",
    );
    assert_eq!([0.1, 0.2, 0.7123, 0.8].map(|a| rig.think(&[a])), ["+B", "B", "+A(2) -B", "A(2)"]);
    assert_eq!(rig.told(Kind::Node), ["B (x = 0) starts", "A (x = 2) starts | a (0.712) > 0.7", "B is halted"]);
    let (mut lines, (tree, state)) = (Vec::new(), rig.tree.as_ref().unwrap());
    tree.explain(state, 1, &mut lines);
    assert_eq!(
        lines,
        [(1, "ReactiveFallback"), (2, "Sequence"), (3, "stop"), (4, "A")].map(|(depth, line)| (depth, line.into()))
    );
}

#[test]
fn a_time_is_fixed_when_its_wait_begins() {
    let calls = |node: &str| {
        let mut rig = Rig::new(&format!("trees.main = {node}"));
        [2.0, 0.5, 9.0].map(|a| rig.think(&[a]))
    };
    assert_eq!(calls("[{ sleep_s = 'a' }, 'A']"), ["", "", "+A"]);
    assert_eq!(calls("{ do = 'A', delay_s = 'a' }"), ["", "", "+A"]);
    assert_eq!(calls("{ do = 'A', timeout_s = 'a' }"), ["+A", "A", "-A"]);
    let mut rig = Rig::new("trees.main = { do = 'A', cooldown_s = 'a' }");
    assert_eq!([2.0, 0.5, 9.0].map(|a| rig.think_ending(&[a], "A", Success)), ["+A", "", "+A"]);
}

#[test]
fn a_switch_matches_a_text_with_the_number_that_it_spells() {
    for (value, call) in [("'2.0'", "+A"), ("2", "+A"), ("'two'", "+B"), ("'three'", "+C")] {
        let switch = "<Switch2 variable='{v}' case_1='2' case_2='two'><A/><B/><C/></Switch2>";
        let tree = format!("<Sequence><Script code=\"v := {value}\"/>{switch}</Sequence>");
        assert_eq!(Rig::new(&format!("<root><BehaviorTree>{tree}</BehaviorTree></root>")).think(&[]), call);
    }
}

#[test]
fn an_equals_sign_in_braces_is_the_entry_with_its_ports_name_in_any_node() {
    let inner = "<BehaviorTree ID='inner'><Precondition if='depth == 4'><A/></Precondition></BehaviorTree>";
    for (script, node, model, call) in [
        (
            "variable := 3; case_1 := 1; case_2 := 3",
            "<Switch2 variable='{=}' case_1='{=}' case_2='{=}'><A/><B/><C/></Switch2>",
            "",
            "+B",
        ),
        ("num_cycles := 0", "<Repeat num_cycles='{=}'><A/></Repeat><B/>", "", "+B"),
        ("depth := 4", "<SubTree ID='inner' depth='{=}'/>", "", "+A"),
        (
            "depth := 4",
            "<SubTree ID='inner'/>",
            "<SubTree ID='inner'><input_port name='depth' default='{=}'/></SubTree>",
            "+A",
        ),
    ] {
        let main = format!("<BehaviorTree><Sequence><Script code='{script}'/>{node}</Sequence></BehaviorTree>");
        let inner = if node.contains("inner") { inner } else { "" };
        let file = format!("<root>{main}{inner}<TreeNodesModel>{model}</TreeNodesModel></root>");
        assert_eq!(Rig::new(&file).think(&[]), call, "{node}");
    }
}

#[test]
fn a_node_that_is_cooling_down_makes_no_radio_call() {
    for node in ["do = 'A', say = 'Go'", "say = 'Go'"] {
        let mut rig = Rig::new(&format!("trees.main = {{ {node}, cooldown_s = 5 }}"));
        (0..6).for_each(|_| drop(rig.think_ending(&[], "A", Success)));
        assert_eq!(rig.told(Kind::Radio), ["Go", "Go"]);
    }
}
