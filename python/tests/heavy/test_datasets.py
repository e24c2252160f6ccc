"""Laps as Minari datasets, and laps and reports as pandas data frames."""

import re

import gymnasium as gym
import minari
import numpy as np
import pytest
from conftest import ring

import hairpin

SHORT = {"episodes": 2, "max_episode_s": 25}
RACE = {"env_id": "hairpin/Race-v0", **SHORT}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


def assert_replays(dataset, env=None):
    """Each episode is what an agent gets from its seed and its actions, bit for bit."""
    env = env or dataset.recover_environment()
    for episode, notes in zip(dataset, dataset.storage.get_episode_metadata(dataset.episode_indices), strict=True):
        observation, info = env.reset(seed=notes["seed"])
        steps = [env.step(action) for action in episode.actions]
        observations, rewards, terminated, truncated, infos = zip(*steps, strict=True)
        np.testing.assert_array_equal(episode.observations, [observation, *observations], strict=True)
        np.testing.assert_equal(
            (episode.rewards, episode.terminations, episode.truncations), (rewards, terminated, truncated)
        )
        assert np.flatnonzero(episode.terminations | episode.truncations).tolist() == [len(episode) - 1]
        assert episode.infos.keys() == info.keys()
        np.testing.assert_array_equal(episode.infos["progress_m"], [each["progress_m"] for each in [info, *infos]])
        assert episode.infos["progress_m"][-1] > 50
        assert all(dataset.action_space.contains(action) for action in episode.actions)


def test_a_dataset_holds_whole_clean_laps_and_loads_by_its_id():
    hairpin.minari.export("line", "hairpin/line-v0", episodes=2, track="copper-bowl")
    assert list(minari.list_local_datasets()) == ["hairpin/line-v0"]
    dataset = minari.load_dataset("hairpin/line-v0")
    assert (dataset.total_episodes, dataset.total_steps) == (2, sum(map(len, dataset)))
    assert [(episode.infos["laps"][-1], episode.infos["last_lap_clean"][-1]) for episode in dataset] == [(1, True)] * 2
    assert_replays(dataset)


@pytest.mark.parametrize(
    ("driver", "options"),
    [
        ("waypoints", {**SHORT, "car": "kart", "track": ["thistle-kart", "generated:1"], "reward_terms": True}),
        ("line:skill=0.7", {**RACE, "step_s": 0.1, "opponents": "catch-up", "grid": "first", "sensor_noise": 0.01}),
        ("line:skill=0.5", {**RACE, "director": "arcade", "extra_actions": ["item", "trick"], "max_episode_s": 60}),
        ("racer-gt3", RACE),
        ("time-trial-gt3:skill=0.3", {**SHORT, "observation": ["sophy"], "step_s": 0.2, "action_delay_s": 1 / 60}),
        (lambda rows: np.tile([0, 3], (len(rows), 1)), {**SHORT, "start": "grid"}),
    ],
)
def test_any_drivers_episodes_replay_in_the_recovered_environment(driver, options):
    assert_replays(hairpin.minari.export(driver, "laps-v0", **options))


def test_a_drivatar_drives_its_own_car(tmp_path):
    laps = hairpin.record_laps("line:skill=0.5", laps=2, car="kart", track="thistle-kart")
    hairpin.Drivatar.fit(laps, name="ada").save(path := tmp_path / "ada.drivatar")
    assert_replays(hairpin.minari.export(path, "ada-v0", track="thistle-kart", **SHORT))


def test_episodes_beyond_one_batch_follow_from_the_seed_alone(monkeypatch):
    monkeypatch.setattr(hairpin.minari, "BATCH", 4)

    def starts(name, **options):
        dataset = hairpin.minari.export("waypoints", name, max_episode_s=0.2, **options)
        return [episode.observations.tobytes() for episode in dataset]

    many, few, others = starts("a-v0", episodes=9), starts("b-v0", episodes=3), starts("c-v0", episodes=3, seed=1)
    assert many[:3] == few
    assert len(set(many + others)) == 12


def test_a_track_with_no_file_is_stored_without_an_environment():
    dataset = hairpin.minari.export("line", "ring-v0", track=ring(60), step_s=0.05, **SHORT)
    assert dataset.env_spec is None
    assert_replays(dataset, gym.make("hairpin/TimeTrial-v0", track=ring(60), step_s=0.05, laps=1, max_episode_s=25))


def broken(rows):
    return np.full((len(rows), 2), np.nan)


@pytest.mark.parametrize(
    ("driver", "name", "options", "message"),
    [
        ("line", "taken-v0", {}, "is already in"),
        ("line", "laps", {}, "like `hairpin/line-v0`"),
        ("line", "../laps-v0", {}, "like `hairpin/line-v0`"),
        ("line", "new/laps-v0", {"episodes": 0}, "`episodes` must be from 1"),
        ("line", "new/laps-v0", {"lap": 2}, "did you mean `laps`?"),
        ("line", "new/laps-v0", {"agents": 2}, "only for multi-agent"),
        ("line:car=kart", "new/laps-v0", {}, "give `car` as an option"),
        ("line", "new/laps-v0", {"laps": 20, "episodes": 1}, "of memory"),
        (broken, "new/laps-v0", {}, "NaN"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing_behind(driver, name, options, message, folder, monkeypatch):
    hairpin.minari.export("waypoints", "taken-v0", episodes=1, max_episode_s=1)
    monkeypatch.setattr(hairpin.minari, "MAX_BYTES", 1_000_000)
    before = {path: path.stat().st_size for path in folder.rglob("*")}
    with pytest.raises(hairpin.HairpinError, match=re.escape(message)):
        hairpin.minari.export(driver, name, **options)
    assert {path: path.stat().st_size for path in folder.rglob("*")} == before


def test_a_lap_converts_to_pandas_and_back():
    lap = hairpin.record_laps("line", laps=1, track="copper-bowl")[0]
    frame = lap.to_pandas()
    assert list(frame) == ["time", "x", "y", "z", "speed", "throttle", "brake"]
    assert hairpin.Lap.from_arrays(**frame).length == pytest.approx(lap.length)
    assert list(hairpin.Lap.from_arrays(**frame[["time", "x", "y", "speed"]]).to_pandas()) == [
        "time",
        "x",
        "y",
        "speed",
    ]
    frame.loc[:, "speed"] = 0.0
    assert lap.speed.min() > 0


def test_a_reports_tables_convert_to_pandas():
    report = hairpin.evaluate(lambda rows: np.tile([0, 1], (len(rows), 1)), opponents="line", races=3, max_episode_s=40)
    assert report.to_pandas()["position"].mean() == pytest.approx(report.to_dict()["mean_position"])
    assert report.to_pandas("classification").groupby("race").size().tolist() == [8] * 3
    incidents, none = (each.to_pandas("incidents") for each in [report, hairpin.evaluate("line", max_episode_s=1)])
    assert (len(incidents), len(none), list(none)) == (len(report.incidents), 0, list(report.incidents[0]))
    with pytest.raises(hairpin.HairpinError, match="unknown table 'laps'"):
        report.to_pandas("laps")
