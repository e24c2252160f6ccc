"""Any driver can take any seat, and reports say what happened."""

import gymnasium as gym
import numpy as np
import pytest
from conftest import rollout

import hairpin

OVAL = {"track": "copper-bowl", "races": 3, "laps": 2}


def test_a_policy_drives_the_same_as_an_object_a_file_a_function_or_wrapped(policy, trained):
    expected = hairpin.evaluate(policy, **OVAL).races
    assert expected[0]["finished"]
    assert hairpin.evaluate(trained / "policy.safetensors", **OVAL).races == expected
    assert hairpin.evaluate(lambda rows: policy.act(rows).tolist(), **OVAL).races == expected

    def double(envs):
        return gym.wrappers.vector.TransformObservation(envs, lambda rows: 2 * rows)

    assert hairpin.evaluate(lambda rows: policy.act(rows / 2), wrap=double, **OVAL).races == expected


def test_a_time_trial_policy_takes_any_seat_in_a_race(policy):
    assert hairpin.evaluate(policy, opponents="line:skill=0,car=road", grid="first", **OVAL).to_dict()["win_rate"] == 1
    options = {"track": "copper-bowl", "opponents": policy, "num_cars": 2, "end_on": []}
    ends = []
    for step_s in (0.05, 0.25):
        envs = gym.make_vec("hairpin/Race-v0", 2, step_s=step_s, observation=["rays"], **options)
        envs.reset(seed=0)
        for _ in range(round(10 / step_s)):
            envs.step([[0, -1]] * 2)
        ends.append(envs.state()["progress_m"][:, 1])
    assert np.array_equal(*ends)
    assert ends[0].min() > 100


def test_another_layout_is_a_clear_error(policy):
    with pytest.raises(ValueError, match="observation layouts differ"):
        hairpin.evaluate(policy, observation=["rays"])
    with pytest.raises(ValueError, match="observation layouts differ"):
        hairpin.evaluate(policy, observation=["curvature", "road", "car"], wrap=lambda envs: envs)
    with pytest.raises(ValueError, match="65 numbers"):
        policy.act(np.zeros(101))


def test_a_driver_with_memory_is_called_once_a_batch_and_told_of_resets():
    class Counter:
        def __init__(self):
            self.ages = []

        def reset(self, mask):
            self.age = np.where(mask, 0, getattr(self, "age", 0))

        def act(self, observations):
            self.age = self.age + 1
            self.ages.append(self.age)
            return np.zeros((len(observations), 2))

    driver = Counter()
    rollout(
        gym.make_vec("hairpin/Race-v0", 5, opponents=driver, num_cars=4, max_episode_s=0.3, autoreset_mode="same_step"),
        7,
    )
    assert np.array_equal(driver.ages, np.repeat([[1], [2], [3], [1], [2], [3], [1]], 15, axis=1))


@pytest.mark.parametrize(
    ("driver", "error", "message"),
    [
        (lambda rows: 1 / 0, ZeroDivisionError, "division"),
        (lambda rows: np.zeros((1, 2)), hairpin.HairpinError, "shape"),
        (lambda rows: np.full((len(rows), 2), np.nan), hairpin.HairpinError, "NaN"),
        (7, hairpin.HairpinError, "a driver must be"),
    ],
)
def test_a_failing_driver_raises(driver, error, message):
    with pytest.raises(error, match=message):
        hairpin.evaluate(driver, **OVAL)


def test_a_parked_car_finishes_nothing_and_has_no_clean_laps():
    report = hairpin.evaluate(lambda rows: np.zeros((len(rows), 2)), opponents="line", max_episode_s=20, **OVAL)
    summary = report.to_dict()
    assert [summary[key] for key in ("finish_rate", "win_rate", "clean_lap_rate", "mean_position")] == [0, 0, 0, 8]
    assert summary["best_lap_s"] is summary["mean_lap_s"] is None
    assert 0.5 < summary["alone_share"] < 1


def test_a_driver_is_still_called_once_a_step_while_envs_follow_different_settings():
    calls = []
    envs = gym.make_vec("hairpin/Race-v0", 2, opponents=lambda rows: calls.append(1) or np.zeros((len(rows), 2)))
    envs.reset(options={"track": ["vellano", "copper-bowl"]})
    envs.step([[0, 0]] * 2)
    assert len(calls) == 1


def test_only_a_whole_stage_is_timed():
    whole, part = (
        hairpin.evaluate("line", track="raven-pass", races=2, **start) for start in ({}, {"start": "random"})
    )
    assert 1 < whole.to_dict()["mean_lap_s"] / whole.to_dict()["reference_lap_s"] < 1.02
    assert part.to_dict()["mean_lap_s"] is part.to_dict()["best_lap_s"] is None


def test_reports_follow_the_seed_and_not_the_threads():
    def times(seed, threads):
        report = hairpin.evaluate(
            "line", track=["larkhill", "raven-pass"], races=6, laps=1, opponents="line", seed=seed, threads=threads
        )
        assert [race["track"] for race in report.races] == ["larkhill", "raven-pass"] * 3
        return [race["time_s"] for race in report.races]

    assert times(0, 1) == times(0, 2)
    assert not set(times(0, 1)) & set(times(1, 1))


def test_the_band_keeps_a_slow_player_company_and_is_on_the_record():
    free, banded = (
        hairpin.evaluate("line:skill=0.2", opponents=field, races=4).to_dict() for field in ("line", "catch-up")
    )
    assert free["assist_share"] == 0 < banded["assist_share"]
    assert banded["alone_share"] < free["alone_share"] - 0.2
    assert (banded["version"], banded["settings"]["num_cars"]) == (hairpin.__version__, 8)
    assert (banded["settings"]["director"], banded["settings"]["reward"]["wall"]) == ("catch-up", 0.01)
