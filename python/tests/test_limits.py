"""Past a limit that the docs state, the refusal names it."""

import re
import sys

import gymnasium as gym
import numpy as np
import pytest

import hairpin
from hairpin import nav

ANGLES = np.linspace(0, 2 * np.pi, 400, endpoint=False)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES)]


def refused(message):
    return pytest.raises(hairpin.HairpinError, match=re.escape(message))


def envs(world, num_envs=1, **options):
    return gym.make_vec(f"hairpin/{world}-v0", num_envs, **options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")
@pytest.mark.parametrize(
    ("name", "megabytes", "read"),
    [
        ("track.csv", 128, hairpin.Track.load),
        ("stint.csv", 512, hairpin.read_laps),
        ("ada.drivatar", 1, hairpin.Drivatar.load),
        ("policy.safetensors", 1024, hairpin.Policy.load),
        ("race.replay", 64, hairpin.Replay.load),
        ("config.toml", 1, hairpin.train),
        ("car.toml", 1, lambda path: envs("Race", car=path)),
        ("director.toml", 1, lambda path: envs("Race", director=path)),
        ("tree.xml", 2, lambda path: envs("Race", opponents=path)),
        ("town.osm", 512, lambda path: envs("City", city=path)),
        ("arena.mesh", 128, nav.NavMesh.load),
        ("hills.png", 128, nav.Terrain.load),
    ],
)
def test_a_file_that_is_a_byte_too_large(name, megabytes, read, tmp_path):
    with (tmp_path / name).open("wb") as file:
        file.truncate(megabytes * 2**20 + 1)
    with refused(f"over the limit of {megabytes} MB"):
        read(tmp_path / name)
    (tmp_path / name).unlink()


def test_a_table_of_too_many_rows_is_refused_before_they_are_split(tmp_path):
    # Splitting would stop at the row with a cell too many.
    (tmp_path / "log.csv").write_text("t,x,y\n" + "1,2,3\n" * 1000 + "1,2,3,4\n" + "1\n" * 4_999_000)
    with refused("over the limit of 5000000 rows"):
        hairpin.read_laps(tmp_path / "log.csv")


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (np.zeros((2_000_001, 2)), {}, "2 to 2000000 points"),
        (80_000 * CIRCLE, {}, "limit of 500000 m"),
        (1000 * CIRCLE, {"width": 201}, "0.1 to 200 m wide"),
        (1000 * CIRCLE + 1e8, {}, "within 1e8 m"),
        (np.c_[100 * CIRCLE, 150 * CIRCLE[:, 0]], {}, "the slope is"),
        (np.random.default_rng(0).uniform(2, 2.3, 1000).cumsum(), {"closed": False}, "2000 m in a square of 50 m"),
    ],
)
def test_a_track(points, options, message):
    """A list of angles is a scribble, to and fro across a field."""
    points = 200 * np.c_[np.cos(points), np.sin(points)] if points.ndim == 1 else points
    with refused(message):
        hairpin.Track.from_arrays(points, **options)


@pytest.mark.parametrize(
    ("world", "options", "message"),
    [
        ("TimeTrial", {"num_envs": 2**20 + 1}, "1 to 1048576"),
        ("TimeTrial", {"track": [f"generated:{seed}" for seed in range(2001)]}, "limit of 2000"),
        ("Race", {"num_envs": 300_000, "num_cars": 20}, "limit of 4194304"),
        ("Race", {"num_cars": 21}, "1 to 20"),
        ("Race", {"traffic": 13}, "0 to 12"),
        ("Race", {"laps": 1001}, "1 to 1000"),
        ("Race", {"max_episode_s": 86_401}, "to 86400"),
        ("Race", {"step_s": 10.1}, "up to 10 s"),
        ("Race", {"action_delay_s": 1.1}, "0 to 1,"),
        ("Race", {"observation": ["rays:count=361"]}, "1 to 360"),
        ("Race", {"observation": ["rays:range=1001"]}, "to 1000"),
        ("Race", {"endurance": {"refuel_s": 601}}, "0 to 600"),
        ("City", {"city": "generated:1-257"}, "1 to 256"),
        ("City", {"city": "grid:3x3", "observation": ["route:count=65"]}, "1 to 64"),
        ("City", {"city": "grid:3x3", "observation": ["neighbours:count=33"]}, "1 to 32"),
        ("Pursuit", {"num_cars": 17}, "1 to 16"),
        ("Courier", {"terrain": "generated:1-257"}, "1 to 256"),
        ("Courier", {"hunters": 2001}, "0 to 2000"),
        ("Courier", {"crates": 17}, "1 to 16"),
    ],
)
def test_an_environment(world, options, message):
    with refused(message):
        envs(world, **options)


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        ("time-trial-ppo", {"net": {"hidden": [4097]}}, "1 to 4096"),
        ("time-trial-ppo", {"net": {"hidden": [8] * 9}}, "1 to 8 widths"),
        ("time-trial-qrsac", {"qrsac": {"replay": 500_000_000}}, "the limit is 16"),
        ("sophy", {"league": {"size": 33}}, "1 to 32"),
        ("sophy", {"selection": {"races": 2001}}, "1 to 2000"),
        ("sophy", {"scenarios": {f"s{number}": {"share": 1} for number in range(65)}}, "limit of 64"),
    ],
)
def test_a_run(config, options, message):
    with refused(message):
        hairpin.train(config, steps=1, progress=False, **options)


def test_laps_and_drivatars(laps):
    def lap(radius, count):
        time = np.linspace(0, 2 * np.pi * radius / 30, count)
        x, y = radius * np.cos(30 * time / radius), radius * np.sin(30 * time / radius)
        return hairpin.Lap.from_arrays(time=time, x=x, y=y, speed=np.full(count, 30))

    for count in (9, 2_000_001):
        with refused("10 to 2000000 samples"):
            lap(100, count)
    with refused("100 km long at most"):
        hairpin.Drivatar.fit([lap(16_000, 5000)])
    with refused("100 friends at most"):
        hairpin.Drivatar.fit(laps, friends=[f"friend {number}" for number in range(101)])
    with refused("1 to 100 characters"):
        hairpin.Drivatar.fit(laps, name="x" * 101)
