"""Off road from Python and the command line. Its behaviours have their scenario tests in the crate."""

import copy
import csv
import json
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import TINY, TINY_FLAGS, python, rollout, run, scalars
from PIL import Image

import hairpin
from hairpin import EndReason, RoverKind, nav

COURIER = "hairpin/Courier-v0"
# Quick to make, and to cross.
SMALL = {"terrain": "generated:1:size=512", "trip_m": [150, 250]}
OTHER = "generated:2:size=512"
SMALL_FLAGS = ["--terrain", SMALL["terrain"], "--set=trip_m=[150,250]"]
MEADOW = nav.Terrain.from_arrays(np.zeros((201, 201)))
EASTWARD = {"origin": [100, 200], "heading": 0, "destination": [300, 200]}


def begun(count=1, seed=0, **options):
    envs = gym.make_vec(COURIER, count, **SMALL | options)
    envs.reset(seed=seed)
    return envs


def printed(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def ahead(observations):
    """A driver that never steers."""
    return np.tile([0, 0.6], (len(observations), 1))


def idler(folder, faction):
    """The file of an unarmed hunter who stands still."""
    path = folder / f"{faction}.toml"
    path.write_text(f'version = 1\ntrees.main = "AlwaysSuccess"\nhost.kind = "thief"\nfaction.name = "{faction}"\n')
    return path


def test_the_usual_band_has_eight_hunters_and_the_observation_does_not_depend_on_them():
    env, alone = gym.make(COURIER).unwrapped, gym.make(COURIER, opponents="none").unwrapped
    assert (env.observation_space, env.action_layout) == (alone.observation_space, {"steer": 0, "pedal": 1})
    assert env.observation_layout.keys() >= {"motion", "ground", "depot", "cargo", "rays", "hunters"}
    assert not alone.reset(seed=0)[0][env.observation_layout["hunters"]].any()
    env.reset(seed=0)
    band = ["COURIER", "TRUCK", "THIEF", "GUNNER", "THIEF", "TRUCK", "GUNNER", "BOSS", "THIEF"]
    assert [RoverKind(kind).name for kind in env.state()["kind"][0]] == band
    assert (env.state()["side"][0].tolist(), alone.state()["xyz"].shape) == ([-1] + [0] * 8, (1, 1, 3))


def test_opponents_fill_the_seats_in_turn_and_take_options():
    state = begun(hunters=3, opponents=["mind:gunner:armed=false,messages=0", "mind:gunner"]).state()
    assert state["armed"][0].tolist() == [False, False, True, False]


def test_a_courier_that_is_placed_on_a_meadow_drives_to_its_depot():
    env = gym.make(COURIER, **SMALL | {"terrain": MEADOW}, opponents="none", crates=3, reward_terms=True).unwrapped
    _, info = env.reset(seed=0, options=EASTWARD)
    np.testing.assert_allclose(env.route()[[0, -1], :2], [[100, 200], [300, 200]], atol=4)
    assert info["route_m"] == pytest.approx(200, abs=6)
    while not info["end_reason"]:
        _, _, terminated, _, info = env.step([0, 0.6])
    assert (terminated, info["end_reason"], info["crates"]) == (True, EndReason.FINISHED, 3)
    assert (info["reward_terms"]["goal"], info["progress_m"]) == (1, pytest.approx(info["driven_m"], rel=0.05))


def test_paint_bends_the_cheapest_way_but_only_in_environments_made_after_it():
    terrain = copy.copy(MEADOW)
    before = gym.make(COURIER, **SMALL | {"terrain": terrain}, opponents="none").unwrapped
    terrain.paint([(200, 190), (200, 210)], radius=10, ground=nav.Ground.WATER)
    after = gym.make(COURIER, **SMALL | {"terrain": terrain}, opponents="none").unwrapped
    strays = []
    for env in (before, pickle.loads(pickle.dumps(before)), after):
        env.reset(seed=0, options=EASTWARD)
        strays.append(np.abs(env.route()[:, 1] - 200).max() > 15)
    assert strays == [False, False, True]


def test_reverse_is_an_extra_action():
    env = gym.make(COURIER, **SMALL | {"terrain": MEADOW}, opponents="none", extra_actions="reverse").unwrapped
    env.reset(seed=0, options=EASTWARD)
    for _ in range(20):
        env.step([0, 1, 1])
    assert env.state()["velocity"][0, 0, 0] < -1


def test_a_reset_chooses_among_the_terrains_by_index_or_by_name(tmp_path):
    Image.fromarray(np.full((41, 41), 255, np.uint8)).save(tmp_path / "mesa.png")
    mesa = f"{tmp_path / 'mesa.png'}:spacing=10,white=900,rocks=0"
    envs = gym.make_vec(COURIER, 3, **SMALL | {"terrain": [MEADOW, mesa]})
    envs.reset(seed=0, options={"terrain": [1, 0, mesa]})
    np.testing.assert_allclose(envs.state()["xyz"][:, 0, 2], [900, 0, 900], atol=1)
    with pytest.raises(ValueError, match="terrain of this environment"):
        envs.reset(options={"terrain": OTHER})


def test_a_heightmap_that_has_changed_is_read_again_and_refuses_old_snapshots(tmp_path):
    batches, path = [], tmp_path / "flat.png"
    for shade in (0, 255):
        Image.fromarray(np.full((41, 41), shade, np.uint8)).save(path)
        batches.append(begun(terrain=f"{path}:spacing=10,rocks=0"))
    np.testing.assert_allclose([envs.state()["xyz"][0, 0, 2] for envs in batches], [0, 100], atol=1)
    with pytest.raises(ValueError, match="has changed since the snapshot"):
        batches[1].restore(batches[0].snapshot())


def test_the_reward_is_the_weighted_sum_of_its_terms():
    weights = {"progress": 2, "goal": 3, "stolen": 5, "damage": 7, "failure": 11, "seen": 13, "comfort": 17}
    envs, used = begun(16, reward=weights, reward_terms=True), set()
    for _ in range(300):
        _, rewards, *_, info = envs.step([[0.02, 0.6]] * 16)
        terms = info["reward_terms"]
        np.testing.assert_allclose(rewards, sum(weight * terms[name] for name, weight in weights.items()), atol=1e-3)
        used |= {name for name in weights if terms[name].any()}
    assert used >= {"progress", "damage", "failure", "seen", "comfort"}


def test_threads_and_copies_change_nothing():
    one, two = (begun(20, threads=threads, max_episode_s=4) for threads in (1, 2))
    np.testing.assert_array_equal(rollout(one, 30), rollout(two, 30))
    np.testing.assert_array_equal(rollout(copy.deepcopy(one), seed=None), rollout(two, seed=None))


def test_a_hunt_restores_in_another_process_that_began_with_other_options(tmp_path):
    envs = begun(3, max_episode_s=12, hunters=5)
    rollout(envs, 50, seed=None)
    envs.configure(terrain=OTHER, opponents="mind:trucker:speed=12")
    (tmp_path / "snapshot").write_bytes(envs.snapshot())
    code = """
import sys, pathlib, gymnasium, numpy, hairpin
from conftest import rollout
envs = gymnasium.make_vec("hairpin/Courier-v0", 3, terrain="generated:7:size=400", trip_m=[100, 150])
envs.restore(pathlib.Path(sys.argv[1], "snapshot").read_bytes())
numpy.save(pathlib.Path(sys.argv[1], "future"), rollout(envs, 200, seed=None))
"""
    python(code, tmp_path, cwd=Path(__file__).parent)
    np.testing.assert_array_equal(np.load(tmp_path / "future.npy"), rollout(envs, 200, seed=None))


@pytest.mark.parametrize("name", ["hairpin/City-v0", "hairpin/TimeTrial-v0"])
def test_another_worlds_snapshot_is_refused(name):
    ours, theirs = begun(), gym.make_vec(name, 1)
    theirs.reset(seed=0)
    before = ours.snapshot()
    for envs, other in [(ours, theirs), (theirs, ours)]:
        with pytest.raises(ValueError, match="snapshot"):
            envs.restore(other.snapshot())
    assert ours.snapshot() == before


def test_the_shipped_policy_delivers_more_often_than_the_cheapest_way_does():
    unseen = {"terrain": "generated:5000:size=1024", "episodes": 96}
    rates = [hairpin.evaluate(driver, **unseen).to_dict()["delivery_rate"] for driver in ["courier-rally", "cheapest"]]
    assert rates[0] > max(0.55, rates[1] + 0.2)


def test_configure_applies_from_the_next_reset():
    envs = begun(2, hunters=1)
    envs.configure(hunters=3, crates=5)
    _, info = envs.reset(options={"reset_mask": np.array([False, True])})
    assert (envs.state()["present"].sum(axis=1).tolist(), info["crates"][1]) == ([2, 4], 5)
    assert envs.state()["kind"][0, 2:].tolist() == [RoverKind.NOTHING] * 2
    with pytest.raises(ValueError, match="`step_s` is fixed"):
        envs.configure(step_s=0.2)


def test_the_trace_tells_of_the_hunters_minds():
    envs = begun(2, trace=True)
    rows = [row for _ in range(30) for row in (envs.step([[0, 0]] * 2), envs.trace())[1]]
    assert {(row["env"], row["car"]) for row in rows} == {(env, car) for env in (0, 1) for car in range(1, 9)}


def test_a_python_leaf_in_a_users_mind_senses_what_a_hunter_does(tmp_path):
    (tmp_path / "lookout.toml").write_text('version = 1\ntrees.main = "Look"\nhost.kind = "gunner"\n')
    calls = []
    mind = hairpin.Mind.load(tmp_path / "lookout.toml", leaves={"Look": calls.append}, offroad=True)
    envs = begun(hunters=2, opponents=mind)
    rollout(envs, 30, seed=None)
    assert {(call.car, call.senses["health"]) for call in calls} == {(1, 1), (2, 1)}
    assert envs.state()["kind"][0, 1] == RoverKind.GUNNER
    with pytest.raises(ValueError, match="a mind for hunters"):
        gym.make("hairpin/Race-v0", opponents=pickle.loads(pickle.dumps(hairpin.Mind.load("mind:thief"))))


@pytest.mark.parametrize("name", ["thief", "gunner", "trucker", "boss", "red", "blue"])
def test_a_copy_of_a_built_in_mind_hunts_as_it_does(name, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(printed("mind", "show", f"mind:{name}")["text"])
    states = []
    for mind in (path, f"mind:{name}"):
        rollout(envs := begun(hunters=2, opponents=mind), 40)
        states.append(envs.state()["xyz"])
    np.testing.assert_array_equal(*states)


def test_the_mind_command_knows_hunters_and_includes_a_part_only_once(tmp_path):
    parts = '["mind:offroad/parts/band.toml", "mind:offroad/parts/tactics.toml"]'
    (tmp_path / "mine.toml").write_text(f"version = 1\ninclude = {parts}\n")
    assert len(printed("mind", "check", "mine.toml", "--offroad", cwd=tmp_path)["files"]) == 3
    assert run("mind", "check", tmp_path / "mine.toml").returncode == 2
    assert '"mind:offroad/parts/tactics.toml"' in printed("mind", "show", "mind:offroad/parts/band")["text"]
    printed("mind", "palette", tmp_path / "palette.xml", "--offroad")
    assert 'ID="Shoot"' in (tmp_path / "palette.xml").read_text()


def test_a_report_adds_up_its_rows_and_the_command_prints_the_same(tmp_path):
    report = hairpin.evaluate("cheapest", **SMALL | {"terrain": [SMALL["terrain"], OTHER]}, episodes=12, seed=3)
    summary, rows = report.to_dict(), report.episodes
    flags = [*SMALL_FLAGS, "--terrain", OTHER, "--episodes=12", "--seed=3", "--out", tmp_path / "rows.csv"]
    assert printed("eval", "cheapest", *flags) == summary
    assert [row["terrain"] for row in rows] == [SMALL["terrain"], OTHER] * 6
    assert summary["delivery_rate"] == np.mean([row["ending"] == "finished" for row in rows])
    assert summary["mean_crates_delivered"] == np.mean([row["crates_delivered"] for row in rows])
    shares = [summary[f"{key}_rate"] for key in ("delivery", "robbed", "wrecked", "sunk", "mishap", "time_limit")]
    assert sum(shares) == pytest.approx(1)
    assert all(low - 1e-9 <= summary[key] <= high + 1e-9 for key, (low, high) in summary["intervals"].items())
    with (tmp_path / "rows.csv").open() as file:
        assert [int(row["seed"]) for row in csv.DictReader(file)] == [row["seed"] for row in rows]


def test_the_scripted_courier_delivers_when_it_is_left_alone_and_keeps_to_its_speed():
    quick, slow = (
        hairpin.evaluate(driver, **SMALL, opponents="none", episodes=10).to_dict()
        for driver in ("cheapest", "cheapest:speed=6")
    )
    assert min(quick["full_delivery_rate"], slow["full_delivery_rate"]) >= 0.9
    assert slow["mean_speed"] < 6.2 < quick["mean_speed"]


def test_an_evaluations_episode_is_the_one_that_its_seed_gives_in_gymnasium():
    """There are more episodes than are run at once, so the last begins in an environment that has had another."""

    class Wobbler:
        fresh = 0

        def reset(self, mask):
            self.fresh += mask.sum()

        def act(self, observations):
            return np.c_[np.sin(observations.sum(axis=1, dtype=float)), np.full(len(observations), 0.5)]

    driver, options = Wobbler(), SMALL | {"max_episode_s": 3, "hunters": 2}
    row = hairpin.evaluate(driver, **options, episodes=66).episodes[-1]
    assert driver.fresh == 66
    env, total, info = gym.make(COURIER, **options), 0, {"end_reason": 0}
    observation, _ = env.reset(seed=row["seed"], options={"terrain": 0})
    while not info["end_reason"]:
        observation, reward, *_, info = env.step(driver.act(observation[None])[0])
        total += reward
    assert (row["reward"], row["driven_m"]) == pytest.approx((total, info["driven_m"]))


def test_a_trained_policy_brings_its_own_interface_and_its_run_resumes(tmp_path):
    own = {"observation": ["motion", "depot"], "extra_actions": ["reverse"], "step_s": 0.2}
    tests = {"every": 2048, "races": 4}
    options = SMALL | own | TINY | {"hunters": 1, "max_episode_s": 2, "selection": tests}
    policy = hairpin.train("courier-ppo", steps=4096, out=tmp_path, **options)
    assert scalars(tmp_path, "test/delivery_rate")
    assert scalars(tmp_path, "episode/time_limit_rate")[-1].value > 0.5
    assert printed("train", "courier-ppo", "--out", tmp_path, "--resume", "--set=steps=1024")["env_steps"] == 5120
    settings = hairpin.evaluate(policy, **SMALL, episodes=2, max_episode_s=2).to_dict()["settings"]
    assert {key: settings[key] for key in own} == own
    with pytest.raises(ValueError, match="observation layouts differ"):
        hairpin.evaluate(tmp_path / "policy.safetensors", **SMALL, observation="courier")


def test_any_config_with_a_terrain_trains_off_road(tmp_path):
    (tmp_path / "mine.toml").write_text('version = 1\nsteps = 1024\nenv.terrain = "generated:9"\n')
    printed("train", "mine.toml", "--out=run", *SMALL_FLAGS, *TINY_FLAGS, cwd=tmp_path)
    assert "hunters" in hairpin.Policy.load(tmp_path / "run/policy.safetensors").observation_layout


def test_a_skirmish_counts_the_first_sides_wins_whichever_seats_it_has(tmp_path):
    sides, options = ["mind:red", idler(tmp_path, "blue")], SMALL | {"size": 2, "matches": 5}
    report, reversed_report = hairpin.skirmish(*sides, **options), hairpin.skirmish(*sides[::-1], **options)
    summary, rows = report.to_dict(), report.matches
    assert [(row["match"], row["swapped"]) for row in rows] == [(number, number % 2 == 1) for number in range(5)]
    assert {row["first_standing"] for row in rows} == {2}
    assert {row["swapped"] for row in rows if row["winner"] == 0} == {False, True}
    assert (summary["losses"], summary["wins"] + summary["draws"]) == (0, 5)
    assert (reversed_report.to_dict()["wins"], reversed_report.to_dict()["losses"] > 0) == (0, True)
    assert printed("skirmish", *sides, *SMALL_FLAGS, "--size=2", "--matches=5") == summary


def test_a_skirmish_that_runs_out_of_time_is_a_draw(tmp_path):
    report = hairpin.skirmish("mind:red", "mind:blue", **SMALL, matches=1, max_episode_s=1)
    report.save(tmp_path / "all.json")
    saved = json.loads((tmp_path / "all.json").read_text())
    assert (saved["draws"], saved["mean_standing"], saved["rows"][0]["winner"]) == (1, [6, 6], None)
    assert "0 won, 0 lost, 1 drawn" in str(report)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"track": "larkhill"}, "`track` is for circuits"),
        ({"city": "grid:3x3"}, "`city` is for a city"),
        ({"terrain": "fuji"}, "unknown terrain"),
        ({"terrain": []}, "number of terrains"),
        ({"terrain": "generated:1:size=128"}, "lower `trip_m`"),
        ({"trip_m": [100, 200, 300]}, r"`trip_m`: expected two numbers, \[least, most\]"),
        ({"hunter": 3}, "did you mean `hunters`"),
        ({"hunters": 10**9}, "`hunters` must be from 0 to 2000"),
        ({"opponents": "thief"}, "mind:thief"),
        ({"opponents": "mind:theif"}, "did you mean `thief`"),
        ({"opponents": "mind:racer"}, "a mind for races"),
        ({"opponents": "mind:police"}, "a mind for a city"),
        ({"opponents": "mind:thief:speed=900"}, "`speed` must be"),
        ({"opponents": "mind:thief:mesages=0"}, "messages"),
        ({"opponents": ahead}, "needs a mind"),
        ({"extra_actions": "fly"}, "reverse"),
        ({"extra_actions": ["reverse", "reverse"]}, "names `reverse` twice"),
        ({"end_on": "off_course"}, "end_on"),
        ({"observation": "lanes"}, "lanes"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(COURIER, **SMALL | options)


def test_there_is_only_one_agent():
    with pytest.raises(ValueError, match="one agent"):
        hairpin.MultiAgentEnv(COURIER)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", "cheapest"], "drives off road"),
        (["eval", "line", *SMALL_FLAGS], "cheapest"),
        (["eval", "city-road", *SMALL_FLAGS], "not trained off road"),
        (["eval", "mind:thief", *SMALL_FLAGS], "cannot drive the courier"),
        (["eval", "cheapest:sped=3", *SMALL_FLAGS], "did you mean `speed`"),
        (["eval", "cheapest", *SMALL_FLAGS, "--laps=3"], "laps"),
        (["eval", "cheapest", *SMALL_FLAGS, "--city=grid:3x3"], "cannot be used with"),
        (["skirmish", "mind:red", "mind:red:messages=0"], "one faction"),
        (["skirmish", "mind:red", "mind:blue", "--size=0"], "`size` must be"),
        (["skirmish", "mind:red", "mind:blue", "--matches=0"], "`matches` must be"),
        (["train", "time-trial-ppo", "--out=run", *SMALL_FLAGS], "takes no `terrain`"),
        (["train", "courier-ppo", "--out=run", "--track=larkhill"], "takes no `track`"),
    ],
)
def test_the_command_line_refuses_bad_input(arguments, message, tmp_path):
    done = run(*arguments, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
