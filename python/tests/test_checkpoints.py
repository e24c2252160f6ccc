"""The shipped policies drive, can be slowed, and export."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import run

import hairpin

# No shipped policy trained on these.
UNSEEN = [f"generated:{seed}" for seed in range(5000, 5012)]
shipped = pytest.mark.parametrize("name", ["time-trial-gt3", "racer-gt3"])


def summary(driver, **options):
    return hairpin.evaluate(driver, **{"track": UNSEEN, "races": 24, **options}).to_dict()


@shipped
def test_a_name_is_its_small_file(name):
    path = Path(__file__).parents[2] / f"checkpoints/{name}.safetensors"
    assert path.stat().st_size < 2_000_000
    assert hairpin.Policy.load(name)._core.to_bytes() == hairpin.Policy.load(path)._core.to_bytes()


@shipped
def test_onnxruntime_gives_our_actions(name, tmp_path):
    policy, path = hairpin.Policy.load(name), tmp_path / "policy.onnx"
    assert run("export", name, "--onnx", path).returncode == 0
    onnx.checker.check_model(path, full_check=True)
    model = onnxruntime.InferenceSession(path)
    layout = json.loads(model.get_modelmeta().custom_metadata_map["hairpin"])
    assert [part["feature"] for part in layout["observation"]] == policy.observation

    envs = gym.make_vec("hairpin/Race-v0", 64, observation=policy.observation, start="random")
    rows, _ = envs.reset(seed=0)
    for _ in range(200):
        actions = policy.act(rows)
        np.testing.assert_allclose(model.run(["actions"], {"observations": rows})[0], actions, rtol=0, atol=1e-5)
        rows, *_ = envs.step(actions)


def test_a_refused_export_writes_nothing(tmp_path):
    for policy, out, message in [
        ("line", "a.onnx", "unknown policy"),
        ("racer-gt3", "a.safetensors", "end it in .onnx"),
    ]:
        done = run("export", policy, "--onnx", tmp_path / out)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.iterdir())


def test_time_trial_gt3_is_fast_and_clean_on_circuits_that_it_never_saw():
    report = summary("time-trial-gt3")
    assert report["clean_lap_rate"] > 0.95
    assert report["mean_lap_s"] < 1.025 * report["reference_lap_s"]


def test_time_trial_gt3_is_fast_and_clean_on_real_circuits(circuits):
    report = summary("time-trial-gt3", track=sorted(circuits.glob("tumftm/tracks/*.csv")), races=170)
    assert report["clean_lap_rate"] >= 0.98
    assert report["mean_lap_s"] <= 1.02 * report["reference_lap_s"]


def test_racer_gt3_comes_through_the_field_cleanly():
    report = summary("racer-gt3", opponents="line", races=96)
    assert report["mean_position"] < 2.5
    assert report["at_fault_contacts_per_lap"] < 0.15


@shipped
@pytest.mark.parametrize("skill", [0.8, 0.5, 0.1])
def test_a_slowed_policy_laps_at_the_pace_of_its_skill(name, skill):
    slowed = summary(f"{name}:skill={skill}")
    assert slowed["mean_lap_s"] / slowed["reference_lap_s"] == pytest.approx(1.01 + 0.15 * (1 - skill), abs=0.02)
    assert slowed["clean_lap_rate"] > 0.9


def test_a_director_slows_a_policy_without_touching_its_car():
    free, held = (
        summary("line:skill=0.2", opponents="racer-gt3", num_cars=4, director=name, races=12, band_off=False)
        for name in ("none", "pure")
    )
    assert held["assist_share"] == 0
    assert held["alone_share"] < 0.5 * free["alone_share"]
