import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hairpin

# Small enough to train in a second or two.
TINY = {"ppo": {"envs": 64, "horizon": 16, "minibatch": 256}, "net": {"hidden": [16]}, "progress": False}
TINY_FLAGS = ["--set=ppo.envs=64", "--set=ppo.horizon=16", "--set=ppo.minibatch=256", "--set=net.hidden=[16]"]
PROGRAM = [sys.executable, "-m", "hairpin"]
MIDDLING = "line:skill=0.7,apex=0.5,consistency=0.8"

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests against other libraries, in heavy/")


def pytest_ignore_collect(collection_path, config):
    return True if collection_path.name == "heavy" and not config.getoption("--all") else None


def run(*arguments, **options):
    return subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def python(code, *arguments, **options):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def scalars(folder, name):
    return EventAccumulator(str(folder)).Reload().Scalars(name)


def ring(radius, **options):
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    return hairpin.Track.from_arrays(radius * np.c_[np.cos(angles), np.sin(angles)], **options)


def bare(lap, speed=1.0, xy=None, **changes):
    """A lap as another game would give it, at some share of its speed, and perhaps on another path."""
    share, (x, y) = np.broadcast_to(speed, lap.time.shape), (lap.x, lap.y) if xy is None else xy.T
    time = np.r_[0, np.cumsum(np.diff(lap.time) / share[1:])]
    channels = {"time": time, "x": x, "y": y, "speed": lap.speed * share, "throttle": lap.throttle, "brake": lap.brake}
    return hairpin.Lap.from_arrays(**channels | changes)


def dash_packet(seconds):
    """Forza's Dash packet, so many seconds into a drive round a circle that takes 20."""
    data, angle = bytearray(311), 2 * np.pi * seconds / 20
    struct.pack_into("<iI", data, 0, 1, round(1000 * seconds))
    struct.pack_into("<4f", data, 232, 100 * np.cos(angle), 0, 100 * np.sin(angle), 10 * np.pi)
    struct.pack_into("<3fH", data, 288, 20 * (seconds >= 20), seconds % 20, seconds, int(seconds // 20))
    return bytes(data)


def mean_time(laps):
    return np.mean([lap.duration for lap in laps])


def actions(step, count):
    """Mostly forwards, and wandering enough to hit walls."""
    return np.random.default_rng(step).uniform([-0.6, -0.3], [0.6, 1.0], (count, 2)).astype(np.float32)


def rollout(envs, steps=60, seed=0):
    """Everything that a batch shows, as one array."""
    rows = [envs.reset(seed=seed)[0].ravel()] if seed is not None else []
    for step in range(steps):
        rows += [np.ravel(part) for part in envs.step(actions(step, envs.num_envs))[:4]]
    return np.concatenate(rows)


@pytest.fixture(scope="session")
def circuits():
    if "HAIRPIN_REFERENCE_DATA" not in os.environ:
        pytest.skip("HAIRPIN_REFERENCE_DATA is not set, so there are no real circuits to test on")
    return Path(os.environ["HAIRPIN_REFERENCE_DATA"], "circuits")


@pytest.fixture(scope="session")
def telemetry(circuits):
    return circuits.parent / "telemetry"


@pytest.fixture(scope="session")
def laps():
    """A middling driver's, on Larkhill."""
    return hairpin.record_laps(MIDDLING, laps=16)


@pytest.fixture(scope="session")
def ada(laps, tmp_path_factory):
    """The file of their Drivatar."""
    path = tmp_path_factory.mktemp("drivatars") / "ada.drivatar"
    hairpin.Drivatar.fit(laps, name="ada").save(path)
    return path


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of a short run with the shipped config, on the oval."""
    out = tmp_path_factory.mktemp("trained")
    hairpin.train("time-trial-ppo", track="copper-bowl", steps=1_500_000, out=out, progress=False)
    return out


@pytest.fixture(scope="session")
def policy(trained):
    return hairpin.Policy.load(trained / "policy.safetensors")


@pytest.fixture(scope="module")
def browser():
    # Imported here, since that module imports this one.
    from browser import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    from browser import visitor

    with visitor(browser) as context:
        yield context
