"""How cleanly and how fast `Pilots` drives cars whose physics is not Hairpin's, and what a frame costs."""

import argparse
import itertools
import math
import time
from pathlib import Path
from typing import Any

import games
import numpy as np

import hairpin

# A game, and the `car` that its drivers are told of.
GAMES: dict[str, tuple[type[games.Car], Any]] = {
    "single-track": (games.SingleTrack, None),
    "drift": (games.Drift, None),
    "drift-by-shares": (games.by_shares(games.Drift), None),
    "drift-own-numbers": (games.Drift, games.BMW_NUMBERS),
    "multi-body": (games.MultiBody, None),
    "kinematic": (games.Kinematic, None),
    "arcade": (games.Arcade, None),
    "pursuer": (games.Pursuer, None),
    "point-mass": (games.PointMass, None),
    "single-track-by-target": (games.by_target(games.SingleTrack), None),
}
# Metres from a standing start to where the timed lap begins.
RUN_UP = 300


def lap(game: str, driver: Any, name: str, rate: float) -> tuple[bool, float, float]:
    """Whether a flying lap and its run-up were clean, the least room, and the lap over the `simple` car's reference."""
    (model, car), track = GAMES[game], hairpin.Track.load(name)
    road, pilots = games.Road(Path(name) if name.endswith(".csv") else track), hairpin.Pilots(track, [driver], car=car)
    finish = RUN_UP + len(road.points)
    try:
        (run,) = games.race(pilots, road, [road.put(model, 0)], finish, itertools.repeat(1 / rate))
    except ZeroDivisionError:
        # The multi-body model divides by zero in a spin.
        return False, -math.inf, math.inf
    seconds = run.time_at(finish) - run.time_at(RUN_UP)
    return run.stays_on_course and math.isfinite(seconds), run.room, seconds / track.racing_line(car="simple").lap_time


def frame_cost(cars: int) -> float:
    """Microseconds in a call of `drive` at 60 Hz, from Python, in the middle of the first lap of a race."""
    track = hairpin.Track.load("larkhill")
    road, pilots = games.Road(track), hairpin.Pilots(track, ["line"] * cars, director="pure")
    field, costs = [road.put(games.Kinematic, -9 * place, 2.0 * (-1) ** place) for place in range(cars)], []
    for _ in range(2000):
        states, start = np.array([car.state() for car in field]), time.perf_counter()
        controls = pilots.drive(states, 1 / 60)
        costs.append(time.perf_counter() - start)
        for index, car in enumerate(field):
            car.move(controls, index, 1 / 60)
    return 1e6 * float(np.median(costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="+", help="circuits' names, or files of x, y, right width and left width")
    parser.add_argument("--games", nargs="+", choices=GAMES, default=list(GAMES))
    parser.add_argument("--rate", type=float, default=60, help="frames a second")
    arguments = parser.parse_args()
    ada = hairpin.Drivatar.fit(hairpin.record_laps("line:skill=0.7,apex=0.5", laps=8), name="ada")
    print("| Game | Driver | Clean | Least room, m | Median lap over the reference | Not clean |\n" + "|---" * 6 + "|")
    for game, (label, driver) in itertools.product(arguments.games, [("line:skill=1",) * 2, ("Drivatar", ada)]):
        clean, rooms, paces = zip(*(lap(game, driver, name, arguments.rate) for name in arguments.tracks), strict=True)
        failures = ", ".join(Path(name).stem for name, good in zip(arguments.tracks, clean, strict=True) if not good)
        figures = f"{sum(clean)} of {len(clean)} | {min(rooms):.2f} | {np.median(paces):.2f}"
        print(f"| {game} | {label} | {figures} | {failures} |", flush=True)
    print("; ".join(f"{cars} cars: {frame_cost(cars):.0f} µs a frame" for cars in (1, 8, 20)))


if __name__ == "__main__":
    main()
