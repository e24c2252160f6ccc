"""Training learns, saves, resumes and survives."""

import json
import re
import signal
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pytest
from conftest import PROGRAM, TINY, TINY_FLAGS, posix, run, scalars
from safetensors.numpy import load_file

import hairpin


def test_ppo_learns_to_lap_from_nothing(policy, trained):
    report = hairpin.evaluate(policy, track="copper-bowl").to_dict()
    assert report["clean_lap_rate"] > 0.9
    assert report["mean_lap_s"] < 1.25 * report["reference_lap_s"]
    speeds = scalars(trained, "drive/speed")
    assert speeds[-1].value > 1.3 * speeds[0].value
    assert speeds[-1].step >= 1_500_000


def test_the_file_is_a_plain_mlp_that_other_tools_can_run(policy, trained):
    tensors = load_file(trained / "policy.safetensors")
    observations, _ = gym.make_vec("hairpin/TimeTrial-v0", 50, observation=policy.observation).reset(seed=0)
    rows = np.clip((observations - tensors["input.mean"]) * tensors["input.scale"], -6, 6)
    for layer in range(3):
        rows = rows @ tensors[f"layers.{layer}.weight"].T + tensors[f"layers.{layer}.bias"]
        rows = np.maximum(rows, 0) if layer < 2 else np.clip(rows, -1, 1)
    np.testing.assert_allclose(policy.act(observations), rows, atol=1e-5)
    assert np.array_equal(policy.act(observations[3].tolist()), policy.act(np.asfortranarray(observations))[3])


def test_a_run_counted_in_steps_depends_on_its_seed_alone():
    def weights(seed, threads):
        return hairpin.train(steps=20_000, seed=seed, threads=threads, **TINY)._core.to_bytes()

    assert weights(0, 1) == weights(0, 2) != weights(1, 1)


def test_the_saved_config_makes_the_same_run_from_anywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hairpin.Track.load("vellano").save("mine.csv")
    options = {"reward": {"wall": 0.3}, "opponents": "line", "num_cars": 2, "laps": None, "max_episode_s": None}
    hairpin.train(track=["mine.csv", hairpin.Track.load("generated:1")], steps=5e3, out="a", **options, **TINY)
    monkeypatch.chdir("a")
    assert 'max_episode_s = "none"' in (tmp_path / "a/config.toml").read_text()
    hairpin.train("config.toml", out="../b", progress=False)
    assert (tmp_path / "a/policy.safetensors").read_bytes() == (tmp_path / "b/policy.safetensors").read_bytes()


def test_resume_goes_on_with_the_weights_and_the_counts(tmp_path):
    first = json.loads(
        run("train", "time-trial-ppo", "--out", tmp_path, *TINY_FLAGS, "--set=steps=8192", "--json").stdout
    )
    before = load_file(tmp_path / "checkpoint.safetensors")
    flags = ["--resume", "--set=steps=1024", "--set=ppo.learning_rate=[0,0]", "--json"]
    second = json.loads(run("train", "time-trial-ppo", "--out", tmp_path, *flags).stdout)
    after = load_file(tmp_path / "checkpoint.safetensors")
    assert (first["env_steps"], second["env_steps"], second["updates"]) == (8192, 9216, first["updates"] * 9 // 8)
    assert second["seconds"] > first["seconds"]
    assert np.array_equal(before["actor.0.value"], after["actor.0.value"])
    # Adam's mean square decays by 0.999 an update, so most of it is still there.
    assert (after["actor.0.square"] >= 0.9 * before["actor.0.square"]).all()
    assert [event.step for event in scalars(tmp_path, "ppo/kl")] == list(range(1024, 9217, 1024))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "already holds a run"),
        ({"resume": True, "net": {"hidden": [8]}}, "`net.hidden`"),
        ({"resume": True, "observation": "rays"}, "observation layouts differ"),
        ({"resume": True, "ppo": {"epoch": 1}}, "did you mean `epochs`?"),
        ({"resume": True, "minute": 1}, "did you mean `minutes`?"),
    ],
)
def test_a_refused_run_leaves_the_folder_as_it_was(trained, options, message):
    before = {path: path.read_bytes() for path in trained.iterdir()}
    with pytest.raises(hairpin.HairpinError, match=re.escape(message)):
        hairpin.train(out=trained, **options)
    assert {path: path.read_bytes() for path in trained.iterdir()} == before


@posix
@pytest.mark.parametrize("from_python", [False, True])
def test_ctrl_c_saves(tmp_path, from_python):
    # A job started in the background inherits an ignored SIGINT.
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    code += f"import hairpin; hairpin.train(out={str(tmp_path)!r}, minutes=60, **{TINY})"
    command = [*PROGRAM, "train", "time-trial-ppo", "--minutes=60", f"--out={tmp_path}", *TINY_FLAGS]
    process = subprocess.Popen(
        [sys.executable, "-c", code] if from_python else command, stderr=subprocess.PIPE, text=True
    )
    try:
        while sum(path.stat().st_size for path in tmp_path.glob("events*")) < 5000:
            assert process.poll() is None
            time.sleep(0.05)
        with pytest.raises(hairpin.HairpinError, match="another run"):
            hairpin.train(out=tmp_path, resume=True)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert "KeyboardInterrupt" in errors if from_python else process.returncode == 130
    logged = scalars(tmp_path, "ppo/kl")[-1].step
    resumed = run("train", "time-trial-ppo", "--out", tmp_path, "--resume", "--set=steps=1", "--json")
    assert json.loads(resumed.stdout)["env_steps"] == logged + 1024


@posix
@pytest.mark.parametrize("room", [0, 10_000, 60_000], ids=["config", "checkpoint", "events"])
def test_a_full_disk_is_a_message_and_the_last_checkpoint_survives(tmp_path, room):
    import resource

    hairpin.train(out=tmp_path, steps=2048, **TINY)
    saved = (tmp_path / "checkpoint.safetensors").read_bytes()
    flags = ["--out", tmp_path, "--resume", "--minutes=60"]
    done = run(
        "train", "time-trial-ppo", *flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert (done.returncode, done.stderr.count("error: cannot write")) == (1, 1), done.stderr
    assert room > len(saved) or (tmp_path / "checkpoint.safetensors").read_bytes() == saved
    assert not list(tmp_path.glob(".draft*"))
    hairpin.train(out=tmp_path, resume=True, steps=1024, progress=False)
