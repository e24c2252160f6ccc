"""Minds as drivers: the shipped ones, users' files and leaves, traces and snapshots."""

import json
import pickle
import re
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import python, run

import hairpin

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "configs" / "minds" / "race"
KARTS = {"track": "thistle-kart", "car": "kart"}
# The agent stands still, so a wall or the clock ends nothing, and it is out of the way after five seconds.
UNMANNED = {"end_on": ["stuck"], "on_crash": "remove", "autoreset_mode": "disabled", "step_s": 0.5}


def written(folder, text, name="mind.toml"):
    (folder / name).write_text(text)
    return str(folder / name)


def watch(steps, count=1, **options):
    """The states and the trace of races in which only the opponents drive."""
    envs = gym.make_vec("hairpin/Race-v0", count, **{**UNMANNED, "laps": 50, "trace": True, **options})
    envs.reset(seed=0)
    states, trace = [], []
    for _ in range(steps):
        envs.step(np.zeros((count, 2)))
        states.append(envs.state())
        trace += envs.trace()
    return states, trace


def column(states, name):
    return np.array([state[name] for state in states])


def radio(trace):
    return [(row["car"], row["text"]) for row in trace if row["kind"] == "radio"]


@pytest.mark.parametrize("name", ["racer", "strategist", "fixed-plan", "team"])
def test_a_shipped_mind_is_the_same_by_name_by_file_and_as_shown(name, tmp_path):
    shown = written(tmp_path, run("mind", "show", f"mind:{name}").stdout)
    options = {**KARTS, "num_cars": 3, "laps": 6, "races": 1, "endurance": {"fuel_laps": 4}}
    reports = [
        hairpin.evaluate(driver, opponents=driver, **options)
        for driver in [f"mind:{name}", SHIPPED / f"{name}.toml", shown]
    ]
    results = [[(row["seat"], row["time_s"], row["pit_stops"]) for row in it.classification] for it in reports]
    assert results[0] == results[1] == results[2]
    assert all(time and stops for _, time, stops in results[0])
    assert [row for row in reports[0].incidents if row["kind"] == "ran_dry"] == []


def test_a_mind_that_only_races_drives_as_its_driver_does(tmp_path):
    idle = written(tmp_path, "[host]\nskill = 0.7\n[trees]\nmain = 'Race'")
    poses = [column(watch(60, opponents=name, num_cars=4)[0], "pose") for name in [idle, "line:skill=0.7"]]
    assert np.array_equal(*poses)


def test_verbs_settle_who_leads(tmp_path):
    def leader(front, back, front_pace, back_pace):
        names = [
            written(tmp_path, f"[trees]\nmain = {node}", f"{seat}.toml") for seat, node in enumerate([front, back])
        ]
        opponents = [f"{names[0]}:skill=1,pace={front_pace}", f"{names[1]}:skill=1,pace={back_pace}"]
        positions = watch(240, 8, opponents=opponents, num_cars=3, track="larkhill")[0][-1]["position"]
        return np.mean(positions[:, 1] < positions[:, 2])

    assert leader("'Race'", "'Race'", 0, 1) < 0.2 < 0.8 < leader("'Race'", "'Follow'", 0, 1)
    assert leader("'Race'", "'Race'", 1, 0.95) > 0.7 > 0.3 > leader("['LetBy', 'Follow']", "'Race'", 1, 0.95)
    assert leader("{ do = 'Lift', by = 0.9 }", "'Race'", 1, 0.95) < 0.2


def test_a_tow_keeps_a_slower_car_in_the_wake(tmp_path):
    def wake(verb):
        front = written(tmp_path, f"[trees]\nmain = '{verb}'")
        states = watch(400, 8, opponents=[f"{front}:skill=1", "line:skill=0.87"], num_cars=3, track="larkhill")[0]
        return np.mean(column(states, "slipstream")[200:, :, 2] > 0)

    assert wake("Tow") > wake("Race") + 0.2


def test_the_strategist_plans_again_when_wear_changes_and_gains_by_it():
    options = {**KARTS, "laps": 24, "races": 8, "start": "grid", "endurance": {"wear_change": [3, 4], "fuel_laps": 14}}
    planned, stubborn = (hairpin.evaluate(name, **options) for name in ["mind:strategist", "mind:fixed-plan:stops=1"])
    for ours, theirs in zip(planned.classification, stubborn.classification, strict=True):
        assert ours["pit_stops"] > theirs["pit_stops"]
        assert ours["time_s"] < theirs["time_s"]
    changed_at = next(row["time_s"] for row in planned.incidents if row["kind"] == "wear_change")
    later = [row for row in planned.replay.trace() if row["time_s"] > changed_at and "planned again" in row["text"]]
    assert "planned.wear_rate" in later[0]["why"]
    assert "damage" not in later[0]["why"]


@pytest.mark.parametrize("stops", [1, 2, 3])
def test_a_fixed_plan_makes_just_its_stops_and_takes_the_fuel_to_finish(stops):
    name = f"mind:fixed-plan:stops={stops},skill=0.85"
    report = hairpin.evaluate(name, track=["larkhill", "vellano"], laps=20, races=2, start="grid", endurance=True)
    assert [row["pit_stops"] for row in report.classification] == [stops] * 2
    assert [row for row in report.incidents if row["kind"] == "ran_dry"] == []


def test_the_strategist_makes_no_further_stop_for_fuel_when_wear_eases():
    options = {"laps": 22, "races": 8, "start": "grid", "endurance": {"wear_change": [0.25, 0.6]}}
    assert {row["pit_stops"] for row in hairpin.evaluate("mind:strategist:skill=0.85", **options).classification} == {1}


def test_the_strategist_spares_a_stop_by_finishing_on_less_than_its_reserve():
    race = {"track": "vellano", "laps": 22, "races": 8, "start": "grid", "grid": "random", "num_cars": 2, "seed": 100}
    race.update(opponents="mind:fixed-plan:skill=0.85,stops=1", endurance={"wear_change": [0.25, 0.6]})
    bold, careful = (hairpin.evaluate(f"mind:strategist:skill=0.85{more}", **race) for more in ["", ",at_flag=0.3"])
    stops = [sum(row["pit_stops"] for row in report.classification) for report in [bold, careful]]
    assert stops[0] < stops[1]
    assert [row for row in bold.incidents if row["kind"] == "ran_dry"] == []


def test_the_strategist_comes_in_for_repairs_only_while_they_pay():
    def plan(**senses):
        usual = {"has_pits": 1, "reference_lap_s": 100, "fuel_laps": 30, "tank_laps": 30, "to_pits": 0.4}
        rehearsal = hairpin.Mind.load("mind:strategist").rehearse()
        rehearsal.think(**usual, pit_loss_s=20, repair_s=20, laps_left=senses["laps_left"])
        assert "stint" not in rehearsal.running
        rehearsal.think(**senses)
        return rehearsal.running

    assert "repair = 1" in plan(laps_left=15, damage=0.8)
    assert "stint" not in plan(laps_left=15, damage=0.1)
    assert "stint" not in plan(laps_left=3, damage=0.8)


@pytest.mark.parametrize(
    ("laps", "endurance"),
    [(90, {"fuel_laps": 7, "tyre_laps": 0}), (20, {"fuel_laps": 2}), (20, {"fuel_laps": 5, "wear_change": [0.1, 8]})],
)
def test_the_strategist_never_runs_dry(laps, endurance):
    name = "mind:strategist"
    report = hairpin.evaluate(name, opponents=name, num_cars=4, races=4, laps=laps, endurance=endurance, **KARTS)
    assert all(row["finished"] and row["pit_stops"] > 2 for row in report.classification)
    assert [row for row in report.incidents if row["kind"] == "ran_dry"] == []


def test_a_leader_orders_a_swap_or_a_tow():
    def race(first, second, orders=1):
        opponents = [f"mind:team:skill={skill},orders={orders}" for skill in [first, second]]
        states, trace = watch(200, opponents=opponents, num_cars=3, track="larkhill")
        return states[-1]["position"][0, 1:].tolist(), radio(trace)

    positions, calls = race(0.72, 0.87)
    assert (positions, calls[:2]) == ([2, 1], [(1, "You are quicker. Come by"), (2, "Coming by")])
    positions, calls = race(0.85, 0.87)
    assert (positions, calls[:2]) == ([1, 2], [(1, "Hold station. I will tow you"), (2, "In your tow")])
    assert race(0.72, 0.87, orders=0)[1] == []


def test_minds_and_stops_give_the_same_bits_on_any_threads_traced_or_not_and_from_a_snapshot(tmp_path):
    options = {**KARTS, **UNMANNED, "laps": 8, "endurance": {"fuel_laps": 3, "wear_change": [2, 3]}, "num_cars": 6}
    options["opponents"] = ["mind:team", "mind:team", "mind:strategist", "mind:racer:driver=waypoints", "line"]
    first, second = (gym.make_vec("hairpin/Race-v0", 20, threads=n, trace=n == 1, **options) for n in [1, 2])
    for envs in [first, second]:
        envs.reset(seed=0)
    while not first.state()["in_pit_lane"][:, 3].any():
        for envs in [first, second]:
            envs.step(np.zeros((20, 2)))
    (tmp_path / "saved").write_bytes(second.snapshot())
    for _ in range(300):
        first.step(np.zeros((20, 2)))
    code = """
import sys, gymnasium as gym, hairpin, numpy as np
envs = gym.make_vec("hairpin/Race-v0", 20, step_s=0.5, autoreset_mode="disabled")
envs.restore(open(sys.argv[1], "rb").read())
for _ in range(300):
    envs.step(np.zeros((20, 2)))
print(envs.state()["pose"].tobytes().hex())
"""
    assert python(code, tmp_path / "saved").strip() == first.state()["pose"].tobytes().hex()
    assert first.state()["pit_stops"][:, 1:].min() > 0


def test_a_snapshot_is_refused_once_its_mind_has_changed(tmp_path):
    name = written(tmp_path, "[trees]\nmain = 'Race'")
    envs = gym.make_vec("hairpin/Race-v0", 1, opponents=name)
    envs.reset(seed=0)
    written(tmp_path, "[trees]\nmain = ['Follow', 'Attack']")
    with pytest.raises(ValueError, match="has changed since the snapshot"):
        gym.make_vec("hairpin/Race-v0", 1).restore(envs.snapshot())


def count_laps(call):
    call.scratch[0] += 1
    call.blackboard["thinks"] += 1
    call.outputs["where"] = f"seat {call.car}"
    return "running" if call.scratch[0] < call.ports["thinks"] else "success"


COUNTER = """
[blackboard]
thinks = 0
place = ""
[trees]
main = [{ do = "Count", thinks = 3, where = "{place}" }, { say = "{place} after {thinks}" }]
"""


def test_a_python_leaf_keeps_each_cars_memory_and_runs_on_the_calling_thread(tmp_path):
    threads = set()

    def spy(call):
        threads.add(threading.get_ident())
        return count_laps(call)

    mind = hairpin.Mind.load(written(tmp_path, COUNTER), leaves={"Count": spy})
    trace = watch(6, 40, opponents=mind, num_cars=3, threads=2)[1]
    expected = [(1, "seat 1 after 3"), (2, "seat 2 after 3"), (1, "seat 1 after 6"), (2, "seat 2 after 6")]
    assert radio(row for row in trace if row["env"] == 39) == expected
    assert threads == {threading.get_ident()}


def test_a_pickled_mind_needs_its_file_no_more(tmp_path):
    name = written(tmp_path, COUNTER)
    pickled = pickle.dumps(hairpin.Mind.load(name, leaves={"Count": count_laps}))
    Path(name).unlink()
    rehearsal = pickle.loads(pickled).rehearse()
    statuses = [(rehearsal.think(), rehearsal.status)[1] for _ in range(3)]
    assert (statuses, rehearsal.blackboard) == (["running", "running", "success"], {"thinks": 3, "place": "seat 0"})


@pytest.mark.parametrize(
    ("leaf", "error", "message"),
    [
        (lambda call: 1 / 0, ZeroDivisionError, "division"),
        (lambda call: "done", ValueError, "the leaf `Mine` must give"),
        (lambda call: call.blackboard.update(new=1), ValueError, "unknown blackboard entry `new`"),
        (lambda call: call.scratch.append(1), ValueError, "must leave 4 numbers"),
        (lambda call: call.outputs.update(out=float("nan")), ValueError, "`out` must be text or a finite number"),
    ],
)
def test_a_leafs_fault_comes_out_of_the_step(leaf, error, message, tmp_path):
    mind = hairpin.Mind.load(written(tmp_path, "[trees]\nmain = 'Mine'"), leaves={"Mine": leaf})
    with pytest.raises(error, match=message):
        watch(1, opponents=mind)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("[trees]\nmain = ['Race', 'Atack']", "", "did you mean `Attack`?"),
        ("[trees]\nmain = { do = 'Race', when = 'gap_ahed < 1' }", "", "did you mean `gap_ahead`?"),
        ("include = ['mind.toml']", "", "files include each other"),
        ("include = ['mind:racr']", "", "did you mean `racer`?"),
        ("include = ['mind:racer']", ":reach=2", "did you mean `reach_s`?"),
        ("include = ['mind:racer']", ":skill=2", "`skill` must be from 0 to 1"),
        ("include = ['mind:racer']", ":driver=mind:team", "not a mind"),
        ("include = ['mind:racer']\n[host]\nskil = 1", "", "did you mean `skill`?"),
        ("version = 2", "", "upgrade Hairpin"),
    ],
)
def test_a_bad_mind_is_refused_with_its_file_and_the_cause(text, options, message, tmp_path):
    done = run("mind", "check", written(tmp_path, text) + options)
    assert (done.returncode, message in done.stderr, "mind.toml" in done.stderr) == (2, True, True), done.stderr


def test_a_minds_driver_is_found_beside_it_and_checked_on_load(tmp_path):
    hairpin.Policy.load("time-trial-gt3").save(tmp_path / "own.safetensors")
    name = written(tmp_path, "host.driver = 'own.safetensors'\ntrees.main = 'Race'")
    laps = [hairpin.evaluate(it, races=1, laps=1).races[0]["time_s"] for it in [name, "time-trial-gt3"]]
    assert laps[0] == laps[1]
    with pytest.raises(ValueError, match=r"mind.toml.*unknown driver `nope`"):
        hairpin.Mind.load(f"{name}:driver=nope")


def test_a_trace_is_in_the_replay_and_on_the_command_line(tmp_path):
    replay = tmp_path / "race.replay"
    assert run("eval", "line", "--opponents=mind:racer", "--races=1", "--laps=1", "--replay", replay).returncode == 0
    trace = hairpin.Replay.load(replay).trace()
    assert json.loads(run("mind", "trace", replay, "--car=2", "--json").stdout)["trace"] == [
        row for row in trace if row["car"] == 2
    ]
    attack = next(row for row in trace if row["text"].startswith("attack"))
    assert float(re.search(r"gap_ahead \(([\d.]+)\) < reach_s \(1\)", attack["why"])[1]) <= 1
    envs = gym.make_vec("hairpin/Race-v0", 1, opponents="mind:racer")
    with pytest.raises(ValueError, match="no trace is kept"):
        envs.trace()


def test_the_manual_names_every_sense_and_verb_and_its_file_loads(tmp_path):
    manual = (ROOT / "docs" / "minds.md").read_text(encoding="utf-8")
    assert run("mind", "palette", tmp_path / "nodes.xml").returncode == 0
    verbs = re.findall(r'<Action ID="(\w+)"', (tmp_path / "nodes.xml").read_text())
    senses = []
    spy = {"Spy": lambda call: senses.extend(call.senses)}
    hairpin.Mind.load(written(tmp_path, "[trees]\nmain = 'Spy'"), leaves=spy).rehearse().think()
    assert "Pit" in verbs
    assert [name for name in senses + verbs if f"`{name}`" not in manual and name != "Say"] == []
    example = written(tmp_path, re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    assert any(row["text"].startswith("Follow") for row in watch(40, opponents=example)[1])
