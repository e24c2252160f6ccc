"""The environments keep Gymnasium's conventions."""

import copy
import multiprocessing
import os
import pickle
import sys
import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import actions, python, ring, rollout
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import hairpin

IDS = [name for name in gym.registry if name.startswith("hairpin/")]
# For each world, two maps and a way for an episode to end early.
CIRCUITS = {"track": ["larkhill", "generated:1"], "end_on": ["wall"]}
CITIES = {"city": ["grid:3x3", "grid:2x4:left_hand=true"], "end_on": ["off_course"]}
TERRAINS = {"terrain": "generated:1-2:size=512,rocks=2", "trip_m": [150, 250], "end_on": ["wall"]}
MISHAPS = {"hairpin/City-v0": CITIES, "hairpin/Pursuit-v0": CITIES, "hairpin/Courier-v0": TERRAINS}


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list | tuple) or (theirs is not None and theirs.dtype == object):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize("name", IDS)
def test_check_env_passes_without_warnings(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(name, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("name", IDS)
def test_the_batch_matches_sync_vector_env_step_for_step(name, mode):
    """Pitfalls 14 and 25."""
    options = {**MISHAPS.get(name, CIRCUITS), "max_episode_s": 6, "reward_terms": True}
    ours = gym.make_vec(name, 19, autoreset_mode=mode, **options)
    theirs = gym.make_vec(name, 19, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert isinstance(ours, hairpin._envs.TimeTrialVectorEnv)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert_same(ours.reset(seed=7), theirs.reset(seed=7))
    endings = np.zeros(2, int)
    for step in range(200):
        result = ours.step(actions(step, 19))
        assert_same(result, theirs.step(actions(step, 19)))
        endings += result[2].sum(), result[3].sum()
        if mode is AutoresetMode.DISABLED and (ended := result[2] | result[3]).any():
            assert_same(ours.reset(options={"reset_mask": ended}), theirs.reset(options={"reset_mask": ended}))
    assert endings.min() > 0


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_the_state_that_ended_an_episode_can_be_read_in_every_mode(mode):
    envs = gym.make_vec("hairpin/TimeTrial-v0", 3, autoreset_mode=mode, max_episode_s=1)
    envs.reset(seed=0)
    for _ in range(10):
        *_, truncated, info = envs.step([[0, 1]] * 3)
    assert truncated.all()
    assert (envs.state(final=True)["time_s"] == 1).all()
    assert (envs.state()["time_s"] == (mode is not AutoresetMode.SAME_STEP)).all()
    assert (info.get("final_info", info)["end_reason"] == hairpin.EndReason.TIME_LIMIT).all()


def test_returned_arrays_are_never_reused():
    envs = gym.make_vec("hairpin/TimeTrial-v0", 4)
    envs.reset(seed=0)
    first = envs.step(actions(0, 4))
    kept = copy.deepcopy(first)
    envs.step(actions(1, 4))
    envs.reset()
    assert_same(first, kept)


def test_unseeded_environments_differ_and_go_on_to_new_episodes():
    first, second = (gym.make("hairpin/TimeTrial-v0") for _ in range(2))
    assert len({env.reset()[0].tobytes() for env in (first, second, first)}) == 3


def test_two_environments_in_one_process_do_not_disturb_each_other():
    """Pitfall 16."""

    def make(track):
        envs = gym.make_vec("hairpin/Race-v0", 2, track=track)
        envs.reset(seed=0)
        return envs

    names = ["larkhill", "generated:2"]
    alone = [[envs.step(actions(step, 2))[0] for step in range(40)] for envs in map(make, names)]
    first, second = map(make, names)
    for step in range(40):
        if step < 20:
            assert_same(first.step(actions(step, 2))[0], alone[0][step])
        elif step == 20:
            first.close()
            del first
        assert_same(second.step(actions(step, 2))[0], alone[1][step])


@pytest.mark.parametrize(
    "options",
    [
        {"car": "van.toml"},
        {"track": "ring.csv"},
        {"director": "band.toml"},
        {"opponents": ["rival.safetensors", "line"]},
        {"opponents": "line:skill=0.5,car=van.toml"},
        {"opponents": "mind:racer:driver=rival.safetensors"},
    ],
    ids=str,
)
def test_a_snapshot_finds_its_files_from_another_folder(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("van.toml").write_text('base = "road"\nmass = 2000')
    Path("band.toml").write_bytes((Path(__file__).parent / "fixtures" / "version-1-director.toml").read_bytes())
    Path("line").write_text("not a driver")
    ring(80).save("ring.csv")
    hairpin.Policy.load("time-trial-gt3").save("rival.safetensors")
    taken = gym.make_vec("hairpin/Race-v0", 1, **{"track": "copper-bowl", "num_cars": 3, **options})
    taken.reset(seed=0)
    monkeypatch.chdir(tmp_path.parent)
    other = gym.make_vec("hairpin/Race-v0", 1, track="copper-bowl", opponents="none")
    other.restore(taken.snapshot())
    np.testing.assert_array_equal(rollout(other, 20, seed=None), rollout(taken, 20, seed=None))


def test_a_snapshot_in_mid_collision_restores_in_another_process(tmp_path):
    """Pitfall 15. The other process starts with other options, and gets these from the snapshot."""
    envs = gym.make_vec("hairpin/Race-v0", 5, opponents="catch-up", randomise={"grip": [0.9, 1.1]}, max_episode_s=30)
    envs.reset(seed=3)
    while not envs.step([[0, 1]] * 5)[4]["car_contact"].any():
        pass
    envs.configure(track="generated:4", num_cars=3)
    (tmp_path / "snapshot").write_bytes(envs.snapshot())
    code = """
import sys, pathlib, gymnasium, numpy, hairpin
from conftest import rollout
envs = gymnasium.make_vec("hairpin/Race-v0", 5)
envs.restore(pathlib.Path(sys.argv[1], "snapshot").read_bytes())
numpy.save(pathlib.Path(sys.argv[1], "replay"), rollout(envs, 1000, seed=None))
"""
    python(code, tmp_path, cwd=Path(__file__).parent)
    assert_same(np.load(tmp_path / "replay.npy"), rollout(envs, 1000, seed=None))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_drives_on_as_the_original_does(clone):
    envs = gym.make_vec("hairpin/Race-v0", 2, track=ring(120), max_episode_s=4)
    rollout(envs, 10)
    assert_same(rollout(clone(envs), seed=None), rollout(envs, seed=None))


def test_snapshots_and_copies_keep_objects_that_have_been_replaced():
    go, stop = (lambda rows, pedal=pedal: np.tile([0, pedal], (len(rows), 1)) for pedal in (1, -1))
    first = {"track": ring(150), "opponents": go, "num_cars": 2, "max_episode_s": 3}
    second = {"track": ring(200), "opponents": stop}
    envs, expected = (gym.make_vec("hairpin/Race-v0", 2, **first) for _ in range(2))
    for each in (envs, expected):
        each.reset(seed=0, options={"track": [0, ring(90)]})
        each.configure(**second)
    saved, copied, future = envs.snapshot(), copy.deepcopy(envs), rollout(expected, seed=None)
    envs.configure(track=ring(250), opponents="line")
    envs.reset()
    envs.restore(saved)
    assert_same(rollout(envs, seed=None), future)
    assert_same(rollout(copied, seed=None), future)


def test_a_copy_made_before_the_first_reset_has_every_configured_option():
    envs = gym.make_vec("hairpin/TimeTrial-v0", 2, reward={"progress": 0})
    envs.configure(reward={"wall": 1})
    assert_same(rollout(copy.deepcopy(envs)), rollout(envs))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_flat_over_many_resets_and_frames_need_no_display():
    """Pitfall 27. A leak of one small object a reset would show as several megabytes."""
    code = """
import gymnasium, hairpin
def pages():
    return int(open("/proc/self/statm").read().split()[1])
env = gymnasium.make("hairpin/TimeTrial-v0", render_mode="rgb_array").unwrapped
for resets in (5_000, 100_000):
    before = pages()
    for index in range(resets):
        env.reset()
        if index % 500 == 0:
            frame = env.render()
assert frame.shape == (480, 640, 3) and frame.std() > 10
print(pages() - before)
"""
    headless = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    assert int(python(code, env=headless)) * os.sysconf("SC_PAGE_SIZE") < 3e6


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_a_threaded_batch_steps_on_in_a_forked_child():
    """Pitfall 29."""
    envs = gym.make_vec("hairpin/TimeTrial-v0", 512, threads=2)
    rollout(envs, 5)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    context.Process(target=lambda: results.put(rollout(envs, 5, seed=None)), daemon=True).start()
    assert_same(results.get(timeout=60), rollout(envs, 5, seed=None))


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_async_vector_env_works_with_every_start_method(method):
    """Pitfall 29."""
    expected = rollout(gym.make_vec("hairpin/Race-v0", 2, track=ring(100)))
    envs = gym.make_vec("hairpin/Race-v0", 2, "async", vector_kwargs={"context": method}, track=ring(100))
    assert_same(rollout(envs), expected)
    envs.close()
