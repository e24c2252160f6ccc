"""QR-SAC, and the regime that both algorithms share: scenarios, restarts, the league and selection."""

import json
import re
import subprocess
import time

import gymnasium as gym
import numpy as np
import pytest
from conftest import PROGRAM, posix, run, scalars
from safetensors import safe_open
from safetensors.numpy import load_file

import hairpin

# A round of either algorithm is 2,048 steps.
ROUND = 2048
SMALL = {
    "track": "larkhill",
    "net": {"hidden": [16]},
    "qrsac": {"envs": 32, "updates": 2, "batch": 32, "warm_up": 500, "replay": 5000},
    "ppo": {"envs": 32, "horizon": 64, "minibatch": 512},
    "league": {"every": 2 * ROUND, "size": 3, "frozen": 0.5},
    "selection": {"every": 4 * ROUND, "races": 2},
}
SCENARIOS = ["alone", "one_rival", "two_rivals", "three_rivals", "seven_rivals", "grid_start", "slipstream", "corner"]
both = pytest.mark.parametrize("algorithm", ["qrsac", "ppo"])


def train(config="sophy", rounds=4, **options):
    return hairpin.train(config, **{"steps": rounds * ROUND, "progress": False, **SMALL, **options})


def flags(table, prefix=""):
    for key, value in table.items():
        yield from flags(value, f"{key}.") if isinstance(value, dict) else [f"--set={prefix}{key}={value}"]


def header(folder):
    with safe_open(folder / "checkpoint.safetensors", "np") as file:
        return json.loads(file.metadata()["hairpin"])["header"]


def same(first, second):
    return first._core.to_bytes() == second._core.to_bytes()


def test_qrsac_learns_to_lap_from_nothing(tmp_path):
    policy = hairpin.train("time-trial-qrsac", track="copper-bowl", steps=1_000_000, out=tmp_path, progress=False)
    report = hairpin.evaluate(policy, track="copper-bowl").to_dict()
    assert header(tmp_path)["algorithm"] == "qrsac"
    assert report["clean_lap_rate"] > 0.9
    assert report["mean_lap_s"] < 1.25 * report["reference_lap_s"]


def test_sophy_learns_from_nothing_among_rivals(tmp_path):
    policy = hairpin.train("sophy", track="copper-bowl", steps=1_000_000, out=tmp_path, progress=False)
    report = hairpin.evaluate(policy, track="copper-bowl").to_dict()
    assert header(tmp_path)["algorithm"] == "qrsac"
    assert report["finish_rate"] > 0.9
    rewards = [event.value for event in scalars(tmp_path, "scenario/seven_rivals")]
    assert np.mean(rewards[-5:]) > np.mean(rewards[:5]) + 2
    assert report["mean_lap_s"] < 1.35 * report["reference_lap_s"]


@both
def test_a_run_with_a_league_depends_on_its_seed_alone(algorithm):
    one, two, other = (
        train(algorithm=algorithm, seed=seed, threads=threads) for seed, threads in [(0, 1), (0, 2), (1, 1)]
    )
    assert same(one, two)
    assert not same(one, other)


def test_every_part_of_the_regime_changes_what_is_learnt():
    changes = [
        {},
        {"restarts": 0},
        {"relative_progress": False},
        {"scenarios": {"corner": {"share": 0}}},
        {"scenarios": {"corner": {"corners": [1]}}},
        {"league": {**SMALL["league"], "drivers": ["waypoints"]}},
        {"league": {**SMALL["league"], "frozen": 0}},
        {"qrsac": {**SMALL["qrsac"], "n_steps": 1}},
        {"qrsac": {**SMALL["qrsac"], "quantiles": 8}},
    ]
    policies = [train(rounds=16, selection={"every": 0}, **change)._core.to_bytes() for change in changes]
    assert [change for change, policy in zip(changes, policies, strict=True) if policies.count(policy) > 1] == []


@both
def test_tensorboard_has_each_term_scenario_and_speed(tmp_path, algorithm):
    train(algorithm=algorithm, out=tmp_path)
    terms = ["progress", "off_course", "wall", "tyre_slip", "passing", "contact", "rear_end", "unsporting"]
    names = [f"reward/{term}" for term in terms] + [f"scenario/{name}" for name in SCENARIOS]
    names += ["drive/contacts_per_minute", "speed/samples_per_s", "speed/updates_per_s", "league/size", "test/cost"]
    assert [scalars(tmp_path, name)[-1].step for name in names] == [4 * ROUND] * len(names)


def test_the_best_by_test_is_kept_and_not_the_last(tmp_path, trained):
    """The run begins with a good driver, and a wild learning rate then ruins it."""
    options = {"start_from": trained / "policy.safetensors", "track": "copper-bowl", "out": tmp_path}
    ppo = {"envs": 32, "horizon": 64, "minibatch": 64, "epochs": 1, "learning_rate": 0.05}
    best = hairpin.train(steps=16 * ROUND, ppo=ppo, selection=SMALL["selection"], progress=False, **options)
    last = hairpin.Policy.load(tmp_path / "latest.safetensors")
    costs = scalars(tmp_path, "test/cost")
    assert header(tmp_path)["chosen_at"] == min(reversed(costs), key=lambda event: event.value).step < costs[-1].step
    assert same(best, hairpin.Policy.load(tmp_path / "policy.safetensors"))
    clean = [hairpin.evaluate(policy, track="copper-bowl").to_dict()["clean_lap_rate"] or 0 for policy in (best, last)]
    assert clean[0] > 0.9 > clean[1]


@pytest.mark.parametrize(("config", "options"), [("sophy", {}), ("time-trial-ppo", {"opponents": "line"})])
def test_a_run_can_start_from_a_policy_that_never_saw_a_rival(config, options):
    policy, small = hairpin.Policy.load("time-trial-gt3"), {key: SMALL[key] for key in ("qrsac", "ppo")}
    wider = hairpin.train(config, start_from=policy, steps=ROUND, progress=False, **small, **options)
    rows, _ = gym.make_vec("hairpin/Race-v0", 20, observation=wider.observation, start="random").reset(seed=0)
    own = np.hstack([rows[:, wider.observation_layout[name]] for name in policy.observation_layout])
    assert "neighbours" in wider.observation_layout
    np.testing.assert_allclose(wider.act(rows), policy.act(own), atol=1e-5)


@posix
def test_a_killed_run_resumes_with_its_optimiser_league_and_counts(tmp_path):
    command = [*PROGRAM, "train", "sophy", "--minutes=60", f"--out={tmp_path}", *flags(SMALL)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        while not (tmp_path / "checkpoint.safetensors").exists() or header(tmp_path)["chosen_at"] is None:
            assert process.poll() is None
            time.sleep(0.2)
    finally:
        process.kill()
    assert re.search(r"replay memory will grow to \d+ MB", process.communicate()[1])
    saved, before = header(tmp_path), load_file(tmp_path / "checkpoint.safetensors")
    counts = saved["learner"][1]

    still = ["--set=steps=1", "--set=qrsac.learning_rate=0", "--set=league.every=1000000000"]
    resumed = json.loads(run("train", "sophy", "--out", tmp_path, "--resume", *still, "--json").stdout)
    after = load_file(tmp_path / "checkpoint.safetensors")
    assert resumed["env_steps"] == counts["env_steps"] + ROUND
    assert counts["updates"] < resumed["updates"] <= counts["updates"] + 128
    assert header(tmp_path)["league"] == saved["league"] > 0
    for name in before:
        if name.startswith("league.") or name.endswith(".value"):
            assert np.array_equal(before[name], after[name]), name
        if name.endswith(".square"):
            # Adam's mean square decays by 0.999 an update.
            assert before[name].any()
            assert (after[name] >= 0.87 * before[name]).all(), name


def test_a_diverging_run_stops_and_keeps_its_last_checkpoint(tmp_path):
    train(out=tmp_path)
    saved = (tmp_path / "checkpoint.safetensors").read_bytes()
    wild = ["--set=qrsac.learning_rate=1", "--set=qrsac.target_rate=1", "--set=steps=1000000"]
    done = run("train", "sophy", "--out", tmp_path, "--resume", *wild)
    assert (done.returncode, done.stderr.count("diverged")) == (1, 1), done.stderr
    assert (tmp_path / "checkpoint.safetensors").read_bytes() == saved
    hairpin.train(out=tmp_path, resume=True, steps=1, qrsac={"learning_rate": 1e-4}, progress=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "sac"}, "`algorithm`"),
        ({"qrsac": {"batch": 0}}, "`qrsac.batch` must be from 1"),
        ({"qrsac": {"replay": 10}}, "`qrsac.replay` must be at least"),
        ({"qrsac": {"replay": 10**10}}, "the limit is 16"),
        ({"qrsac": {"envs": 4}}, "8 scenarios need as many `envs`"),
        ({"scenarios": {"new": {"num_cars": 2}}}, "`scenarios.new`: it needs a `share`"),
        ({"scenarios": {"alone": {"step_s": 0.05}}}, "`step_s` is the same for all scenarios"),
        ({"scenarios": {"corner": {"corners": [99]}}}, "`corners` names turn 99"),
        ({"scenarios": {name: {"share": 0} for name in SCENARIOS}}, "one whose `share` is over 0"),
        ({"league": {"drivers": ["lime"]}}, "did you mean `line`?"),
        ({"start_from": "racer-gt4"}, "did you mean `racer-gt3`?"),
        ({"start_from": "racer-gt3"}, "`net.hidden` must be"),
        ({"restarts": 1}, "`restarts` must be from 0 to 0.9"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        train(out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
