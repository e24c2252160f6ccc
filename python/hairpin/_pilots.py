"""Drivers for another game's cars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin import _core
from hairpin._arrays import Doubles, Floats, PathLike, numbers, whole
from hairpin._options import Driver, Options
from hairpin._track import Track
from hairpin.errors import InputError

States = ArrayLike | Mapping[str, ArrayLike] | Sequence[ArrayLike | Mapping[str, ArrayLike] | None]

# The columns of the core's table of states.
_HEADING, _VELOCITY, _YAW_RATE, _HAS_YAW_RATE, _ACTION, _PRESENT, _COLUMNS = 2, slice(3, 5), 5, 6, slice(7, 9), 9, 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Controls:
    """What the drivers ask for. Each array has an entry for each car, in the order of the drivers."""

    steer: Doubles
    """From -1, full right, to 1, full left."""
    throttle: Doubles
    """From 0 to 1."""
    brake: Doubles
    """From 0 to 1."""
    reverse: NDArray[np.bool_]
    """Whether the throttle is to drive backwards."""
    steering_angle: Doubles
    """``steer`` as the front wheels' angle, in radians."""
    acceleration: Doubles
    """The pedals as m/s² forward."""
    target: Doubles
    """(cars, 2): x and y of a point to make for."""
    target_speed: Doubles
    """The m/s to have as soon as may be. It is negative to back away."""
    power: Doubles
    """The director's multiplier on the car's power, for the game to apply."""
    grip: Doubles
    """Likewise on its grip."""


class Pilots:
    """Drivers for cars whose physics is your own. docs/pilots.md explains the options.

    ``drivers`` has one for each car, and ``"player"`` for each that the game drives. ``car`` is any car's name, or a
    dict of ``grip``, ``acceleration``, ``braking`` and ``top_speed``. It describes your game's car, so its default is a
    modest road car, and not the ``gt3``.
    """

    def __init__(
        self,
        track: Track | PathLike,
        drivers: Driver | Sequence[Driver] = "line",
        *,
        director: PathLike | None = None,
        car: PathLike | Mapping[str, float] | None = None,
        laps: int | None = None,
        reserve: float | None = None,
        seed: int = 0,
        observation: str | Sequence[str] | None = None,
        step_s: float | None = None,
    ) -> None:
        if isinstance(car, Mapping):
            car = "simple" + (":" if car else "") + ",".join(f"{key}={value}" for key, value in car.items())
        self._seed = whole("`seed`", seed)
        given: dict[str, object] = {
            "director": director,
            "car": car,
            "laps": laps,
            "reserve": reserve,
            "seed": self._seed,
            "observation": observation,
            "step_s": step_s,
        }
        options = Options({key: value for key, value in given.items() if value is not None})
        listed = drivers if isinstance(drivers, Sequence) and not isinstance(drivers, str) else [drivers]
        names = [options.name("player" if driver is None else driver) for driver in listed]
        self._core = _core.Pilots((track if isinstance(track, Track) else Track.load(track))._core, names, options.core)

    def drive(self, states: States, dt: float) -> Controls:
        """The controls for each car, given how each is moving ``dt`` seconds after the last call.

        ``states`` has a row for each car: ``x, y, heading, vx, vy, yaw_rate``, or the same without ``yaw_rate``, or
        ``x, y, heading, speed``. It may also be a dict of such columns, or a list with a row, a dict or ``None`` for
        each car.
        """
        seconds = numbers("`dt`", dt, np.float64)
        if seconds.ndim != 0:
            raise InputError(f"`dt` must be one number, not shape {seconds.shape}")
        return Controls(**self._core.drive(_table(states), float(seconds)))

    def observe(self) -> Floats:
        """A policy's input for each car, as the latest call to ``drive`` found it."""
        return self._core.observe()

    def reset(self, *, seed: int | None = None) -> None:
        """Begin another race, with the same seed or a new one."""
        self._seed = self._seed if seed is None else whole("`seed`", seed)
        self._core.reset(self._seed)


def _table(states: Any) -> Doubles:
    """Any form of states, as the core takes them."""
    if isinstance(states, Mapping):
        return _from_columns(states)
    if isinstance(states, list | tuple) and any(car is None or isinstance(car, Mapping) for car in states):
        return np.concatenate([np.zeros((1, _COLUMNS)) if car is None else _table(car) for car in states])
    rows = np.atleast_2d(numbers("`states`", states, np.float64))
    if rows.ndim != 2 or rows.shape[1] not in (4, 5, 6):
        raise InputError(
            "`states` must have a row for each car, of x, y, heading and then speed, or vx and vy, or those and "
            f"yaw_rate; not shape {rows.shape}"
        )
    table = np.zeros((len(rows), _COLUMNS))
    table[:, : rows.shape[1]], table[:, _HAS_YAW_RATE], table[:, _PRESENT] = rows, rows.shape[1] == 6, 1
    if rows.shape[1] == 4:
        table[:, _VELOCITY] = _along(rows[:, _HEADING], rows[:, 3])
    return table


def _from_columns(states: Mapping[str, ArrayLike]) -> Doubles:
    def column(key: str, widths: Sequence[int] = (1,)) -> Doubles:
        values = numbers(f"`{key}`", states[key], np.float64)
        width = 1 if widths == (1,) or values.ndim == 0 else values.shape[-1]
        if width not in widths or (cars and values.size != cars * width):
            count = " or ".join(map(str, widths))
            raise InputError(f"`{key}` must have {count} for each of {cars or 'the'} cars, not shape {values.shape}")
        return values.reshape(-1, width)

    def has(*keys: str) -> bool:
        return all(key in states for key in keys)

    cars = 0
    if not (has("pose") or has("x", "y", "heading")) or not (has("velocity") or has("vx", "vy") or has("speed")):
        raise InputError(
            "`states` needs `pose` or `x`, `y` and `heading`; and `velocity`, or `vx` and `vy`, or `speed`. "
            f"It has {list(states)}"
        )
    cars = len(column("pose", (3,)) if has("pose") else column("x"))
    table = np.zeros((cars, _COLUMNS))
    table[:, :3] = column("pose", (3,)) if has("pose") else np.hstack([column(key) for key in ("x", "y", "heading")])
    if has("velocity"):
        table[:, _VELOCITY] = column("velocity", (2, 3))[:, :2]
    elif has("vx", "vy"):
        table[:, _VELOCITY] = np.hstack([column("vx"), column("vy")])
    else:
        course = table[:, _HEADING] + (column("slip")[:, 0] if has("slip") else 0)
        table[:, _VELOCITY] = _along(course, column("speed")[:, 0])
    if has("yaw_rate"):
        table[:, _YAW_RATE], table[:, _HAS_YAW_RATE] = column("yaw_rate")[:, 0], 1
    if has("action"):
        table[:, _ACTION] = column("action", (2,))
    table[:, _PRESENT] = column("present")[:, 0] if has("present") else 1
    return table


def _along(course: Doubles, speed: Doubles) -> Doubles:
    # The core names whichever number is not finite.
    with np.errstate(invalid="ignore"):
        return np.stack([speed * np.cos(course), speed * np.sin(course)], axis=1)
