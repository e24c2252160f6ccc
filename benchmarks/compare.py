"""Hairpin beside its peers, on this machine and in one run. Leave the machine otherwise idle."""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import peers

import hairpin


@contextlib.contextmanager
def cores(count: int) -> Iterator[None]:
    """Confine this thread, and the threads and processes that it starts, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def last_number(*arguments: str) -> float:
    done = subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True)
    return float(done.stdout.split()[-1])


def peer(name: str, threads: int, *arguments: str) -> float:
    with cores(threads):
        return last_number(peers.__file__, name, *arguments)


def steps(track: str, count: int, threads: int) -> float:
    with cores(threads):
        envs = gym.make_vec("hairpin/TimeTrial-v0", count, track=track, threads=threads)
        envs.reset(seed=0)
        return peers.stepping(envs.step, (count, 2))


def car_steps(track: str, **options: Any) -> float:
    with cores(1):
        envs = gym.make_vec("hairpin/Race-v0", 256, track=track, num_cars=16, threads=1, **options)
        envs.reset(seed=0)
        return 16 * peers.stepping(envs.step, (256, 2))


def ppo(track: str) -> float:
    """From the call to its return, so start-up and saving count."""
    samples, settings = 1024 * 32 * 40, {"envs": 1024, "horizon": 32, "epochs": 4, "minibatch": 4096}
    with cores(2):
        start = time.perf_counter()
        hairpin.train(track=track, steps=samples, net={"hidden": [128, 128]}, ppo=settings, threads=2, progress=False)
        return samples / (time.perf_counter() - start)


def qrsac(track: str) -> float:
    """Likewise, and so do the simulation, the warm-up and the closing test."""
    settings = {"envs": 256, "updates": 2, "batch": 256, "warm_up": 0}
    with cores(2), tempfile.TemporaryDirectory() as out:
        flags = [f"--set=qrsac.{key}={value}" for key, value in settings.items()] + ["--set=net.hidden=[256,256]"]
        command = ["-m", "hairpin", "train", "time-trial-qrsac", "--track", track, "--minutes=0.25", "--out", out]
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *command, *flags, "--json"], check=True, capture_output=True)
        return float(json.loads(done.stdout)["updates"] / (time.perf_counter() - start))


def line_seconds(path: Path) -> float:
    with cores(2):
        return 1 / peers.rate(lambda: int(hairpin.Track.load(path).racing_line().lap_time > 0), seconds=0.3)


def bytes_an_env(track: str) -> float:
    """The growth of a fresh process, over 100,000 environments that have been stepped."""
    code = """
import os, sys, gymnasium, hairpin, numpy
size = lambda: int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
before = size()
envs = gymnasium.make_vec("hairpin/TimeTrial-v0", 100_000, track=sys.argv[1])
envs.reset(seed=0)
envs.step(numpy.zeros((100_000, 2)))
print((size() - before) / 100_000)
"""
    return last_number("-c", code, track)


def compare(label: str, ours: Callable[[], float], theirs: Callable[[], float], rounds: int = 9) -> None:
    """The two take turns, so that a change in the machine's pace touches both."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    ratios = sorted(a / b for a, b in pairs)
    first, second = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratio = f"{statistics.median(ratios):.3g} ({ratios[0]:.3g} to {ratios[-1]:.3g})"
    print(
        f"| {label} | {first:,.{0 if first > 99 else 3}f} | {second:,.{0 if second > 99 else 1}f} | {ratio} |",
        flush=True,
    )


def lines(paths: list[Path]) -> None:
    print("| Circuit | Hairpin, s | trajectory-planning-helpers, s | Ratio |\n|---|---|---|---|")
    for path in paths:
        ours, theirs = line_seconds(path), peer("tph", 2, str(path))
        print(f"| {path.stem} | {ours:.3f} | {theirs:.1f} | {ours / theirs:.4f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--track", default="larkhill", help="a closed circuit: a name or a file")
    parser.add_argument("--lines", nargs="+", type=Path, metavar="CSV", help="time only racing lines, on TUM files")
    arguments = parser.parse_args()
    if arguments.lines:
        return lines(arguments.lines)
    track = arguments.track

    print("| Figure | Hairpin | Against | Ratio (range) |\n|---|---|---|---|")
    one_core = lambda: steps(track, 1024, 1)  # noqa: E731
    compare("Steps/s, 1,024 envs, one core, against EnvPool", one_core, lambda: peer("envpool", 1))
    compare("Steps/s, 8,192 envs, two cores, against the first row", lambda: steps(track, 8192, 2), one_core)
    compare("Steps/s, 100,000 envs, one core, against the first row", lambda: steps(track, 100_000, 1), one_core)
    highway = lambda: peer("highway", 1)  # noqa: E731
    compare("Car-steps/s, 256 races of 16, one core, against EnvPool", lambda: car_steps(track), highway)
    compare("The same, with no early end", lambda: car_steps(track, end_on=[]), highway)
    compare("PPO samples/s, two cores, against Stable-Baselines3", lambda: ppo(track), lambda: peer("sb3", 2), 3)
    compare("QR-SAC updates/s, two cores, against sb3-contrib's TQC", lambda: qrsac(track), lambda: peer("tqc", 2), 3)
    with tempfile.TemporaryDirectory() as folder:
        circuit = hairpin.Track.load(track)
        at = circuit.at(np.linspace(0, circuit.length, round(circuit.length / 5), endpoint=False))
        np.savetxt(path := Path(folder, "track.csv"), np.c_[at.xyz[:, :2], at.width_right, at.width_left], "%.6f", ",")
        label = "Seconds for a racing line, against trajectory-planning-helpers"
        compare(label, lambda: line_seconds(path), lambda: peer("tph", 2, str(path)), 3)
    if sys.platform == "linux":
        print(f"| Bytes an env | {bytes_an_env(track):,.0f} | | |")


if __name__ == "__main__":
    main()
