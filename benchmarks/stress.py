"""Long runs, which must keep their memory flat and their numbers finite; and each job at ten times its usual size."""

import argparse
import contextlib
import functools
import http.client
import json
import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import psutil

import hairpin

MB = 2**20
TRACKS = [f"generated:{seed}" for seed in range(8)]
ENDURANCE = {"track": TRACKS, "num_cars": 8, "director": "pure", "endurance": True, "laps": 10}
# The environment, its count, its options, the policy that drives it (or else random actions), and millions of steps.
SOAKS: dict[str, tuple[str, int, dict[str, Any], str | None, float]] = {
    "time-trial": ("TimeTrial", 1024, {"track": TRACKS}, None, 100),
    "time-trial-policy": ("TimeTrial", 1024, {"track": TRACKS}, "time-trial-gt3", 100),
    "race": ("Race", 128, ENDURANCE, "racer-gt3", 15),
    "city": ("City", 32, {}, "city-road", 6),
    "pursuit": ("Pursuit", 32, {}, None, 4),
    "courier": ("Courier", 64, {}, "courier-rally", 6),
}
# Sets a job up, at a size and in a folder, and gives the part that is measured.
Job = Callable[[int, Path], Callable[[], object]]


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """Works in a new process, whose memory owes nothing to earlier work."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def arrays(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        for part in value.values():
            yield from arrays(part)
    elif value.dtype.kind == "f":
        yield value


def soak(name: str) -> str:
    world, count, options, driver, millions = SOAKS[name]
    policy = hairpin.Policy.load(driver) if driver else None
    fitting: dict[str, Any] = {"observation": policy.observation} if policy else {}
    envs: Any = gym.make_vec(f"hairpin/{world}-v0", count, threads=1, reward_terms=True, **options, **fitting)
    observations, random = envs.reset(seed=0)[0], np.random.default_rng(0)
    resident, episodes, start = [], 0, time.process_time()
    for _ in range(10):
        for _ in range(int(millions * 1e5 / count) + 1):
            actions = policy.act(observations) if policy else 2 * random.random(envs.action_space.shape, np.float32) - 1
            observations, rewards, terminated, truncated, info = envs.step(actions)
            episodes += int((terminated | truncated).sum())
            if not all(np.isfinite(values).all() for values in [observations, rewards, *arrays(info)]):
                raise SystemExit(f"{name} gave a number that is not finite")
        resident.append(psutil.Process().memory_info().rss / MB)
    memory = " | ".join(f"{resident[tenth]:.1f}" for tenth in (0, 4, 9))
    return f"| {name} | {millions:g} M | {episodes:,} | {time.process_time() - start:.0f} | {memory} |"


def winding(km: int, points: int) -> Any:
    """A circuit of about this length, with as many corners in each kilometre at any length."""
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    radius = km * 1000 / 6.8 + 60 * np.sin(km * angles) + 30 * np.sin((2 * km + 3) * angles)
    return radius[:, None] * np.c_[np.cos(angles), np.sin(angles)]


def steady_lap(km: int, speed: float) -> hairpin.Lap:
    x, y = winding(km, 400 * km).T
    along = np.r_[0, np.hypot(np.diff(x), np.diff(y)).cumsum()]
    return hairpin.Lap.from_arrays(time=along / speed, x=x, y=y, speed=np.full_like(x, speed))


def drive(world: str, count: int, steps: int, **options: Any) -> Any:
    envs = gym.make_vec(f"hairpin/{world}-v0", count, threads=1, **options)
    envs.reset(seed=0)
    for _ in range(steps):
        envs.step(np.tile(np.array([0, 0.5], np.float32), (count, 1)))
    return envs.unwrapped


def scribble(points: int, _: Path) -> Callable[[], object]:
    """Strokes of 350 m, to and fro across one small field."""
    angles = np.random.default_rng(0).uniform(2, 2.3, points).cumsum()

    def load() -> None:
        with contextlib.suppress(hairpin.HairpinError):
            hairpin.Track.from_arrays(200 * np.c_[np.cos(angles), np.sin(angles)], closed=False)

    return load


def log(laps: int, folder: Path) -> Callable[[], object]:
    """At 60 Hz, and with nothing but the path to cut laps by."""
    rows = np.c_[np.arange(6000 * laps) / 60, np.tile(winding(5, 6000), (laps, 1))]
    np.savetxt(folder / "log.csv", rows, "%.3f", ",", header="time,x,y", comments="")
    return lambda: hairpin.read_laps(folder / "log.csv")


def fit(laps: list[hairpin.Lap]) -> Callable[[], object]:
    return lambda: hairpin.Drivatar.fit(laps).summary()


def replay(laps: int, folder: Path) -> Callable[[], object]:
    flags = ["--opponents=line", "--races=1", f"--laps={laps}", f"--replay={folder / 'race.replay'}"]
    command = [sys.executable, "-m", "hairpin", "eval", "line", "--set=threads=1", *flags]
    subprocess.run(command, check=True, capture_output=True)
    return lambda: hairpin.Replay.load(folder / "race.replay").save(folder / "race.html")


def snapshot(count: int, _: Path) -> Callable[[], object]:
    core = drive("Race", count, 1, num_cars=8)
    return lambda: core.restore(core.snapshot())


def garage(players: int, folder: Path) -> Callable[[], object]:
    """Each player joins, pushes a Drivatar and draws a field."""
    hairpin.Drivatar.fit(hairpin.record_laps("line", track="thistle-kart", car="kart", laps=6)).save(folder / "a")
    flags = ["--port=0", f"--database={folder / 'garage'}", f"--max-players={players}", f"--joins-per-hour={players}"]
    server = subprocess.Popen([sys.executable, "-m", "hairpin", "serve", *flags], stderr=subprocess.PIPE, text=True)
    assert server.stderr
    connection = http.client.HTTPConnection(server.stderr.readline().split("http://")[1].strip())

    def call(route: str, body: bytes | None, token: str = "") -> Any:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        connection.request("POST" if body else "GET", f"/v1/{route}", body, headers)
        answer = json.load(connection.getresponse())
        assert "error" not in answer, answer
        return answer

    def play() -> None:
        for number in range(players):
            token = call("players", json.dumps({"name": f"p{number}"}).encode())["token"]
            call(f"drivatars/p{number}/kart", (folder / "a").read_bytes(), token)
            call("field?size=7", None, token)

    return play


def town(junctions: int, folder: Path) -> Callable[[], object]:
    """An OpenStreetMap file of a square of streets."""
    side = round(junctions**0.5)
    numbers = 1 + np.arange(side * side).reshape(side, side)
    places = [(number, 50 + row / 1000, 8 + column / 700) for (row, column), number in np.ndenumerate(numbers)]
    nodes = "".join(f'<node id="{number}" lat="{lat:.6f}" lon="{lon:.6f}"/>\n' for number, lat, lon in places)
    streets = ["".join(f'<nd ref="{number}"/>' for number in street) for street in [*numbers, *numbers.T]]
    kind = '<tag k="highway" v="residential"/>'
    ways = "".join(f'<way id="{number}">{street}{kind}</way>\n' for number, street in enumerate(streets, 1))
    (folder / "town.osm").write_text(f'<?xml version="1.0"?>\n<osm version="0.6">\n{nodes}{ways}</osm>\n')
    return lambda: drive("City", 8, 100, city=folder / "town.osm")


def terrain(square_km: int, _: Path) -> Callable[[], object]:
    return lambda: drive("Courier", 8, 100, terrain=f"generated:1:size={round(1000 * square_km**0.5)}")


def whole(work: Callable[[int], object]) -> Job:
    """A job with nothing to set up."""
    return lambda size, _: functools.partial(work, size)


# Each job, and its usual size.
JOBS: dict[str, tuple[Job, int]] = {
    "track-km": (
        whole(lambda km: drive("TimeTrial", 8, 100, track=hairpin.Track.from_arrays(winding(km, 400 * km)))),
        7,
    ),
    "track-points": (whole(lambda points: hairpin.Track.from_arrays(winding(5, points))), 100_000),
    "scribble-points": (scribble, 100),
    "tracks": (whole(lambda count: drive("TimeTrial", 256, 100, track=[f"generated:{n}" for n in range(count)])), 10),
    "envs": (whole(lambda count: drive("TimeTrial", count, 200)), 4096),
    "log-laps": (log, 30),
    "fit-laps": (lambda count, _: fit(hairpin.record_laps("line:skill=0.7", laps=count, threads=1)), 30),
    "fit-km": (lambda km, _: fit([steady_lap(km, speed) for speed in (30, 30.2, 30.1)]), 7),
    "races": (whole(lambda races: hairpin.evaluate("line", opponents="line", races=races, laps=1, threads=1)), 100),
    "replay-laps": (replay, 3),
    "snapshot-envs": (snapshot, 1024),
    "garage-players": (garage, 100),
    "map-junctions": (town, 400),
    "terrain-km2": (terrain, 4),
}


def peak(process: psutil.Process) -> int:
    """The most memory that it has held since `clear_refs`, in bytes."""
    return 1024 * int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])


def measure(name: str, size: int) -> tuple[float, float]:
    """The processor's seconds, and the megabytes added at the peak: the server's, if the job starts one."""
    with tempfile.TemporaryDirectory() as folder:
        work, servers = JOBS[name][0](size, Path(folder)), psutil.Process().children()
        try:
            process = servers[0] if servers else psutil.Process()
            Path(f"/proc/{process.pid}/clear_refs").write_text("5")
            seconds, resident = sum(process.cpu_times()[:2]), peak(process)
            work()
            return sum(process.cpu_times()[:2]) - seconds, (peak(process) - resident) / MB
        finally:
            for server in servers:
                server.kill()


def scaling(name: str) -> str:
    usual = JOBS[name][1]
    (seconds, memory), (more_seconds, more_memory) = (apart(measure, name, size) for size in (usual, 10 * usual))
    times = f"{seconds:.2f} | {more_seconds:.2f} | {more_seconds / max(seconds, 0.01):.1f}"
    return f"| {name} | {usual:,} | {times} | {memory:.0f} | {more_memory:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("soak").add_argument("--parts", nargs="+", choices=SOAKS, default=SOAKS)
    commands.add_parser("scaling", help="needs Linux").add_argument("--parts", nargs="+", choices=JOBS, default=JOBS)
    arguments = parser.parse_args()
    if arguments.command == "soak":
        print("| Soak | Steps | Episodes | Seconds | MB after a tenth | Half | All |\n|---|---|---|---|---|---|---|")
    else:
        print("| Size of | Usual | Seconds | At ten times | Ratio | MB | At ten times |\n|---|---|---|---|---|---|---|")
    for name in arguments.parts:
        print(apart(soak, name) if arguments.command == "soak" else scaling(name), flush=True)


if __name__ == "__main__":
    main()
