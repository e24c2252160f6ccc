"""Laps, and their files."""

import functools
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin import _core
from hairpin._arrays import Doubles, PathLike, numbers, path_of, wrapped
from hairpin._extras import extra
from hairpin.errors import InputError

if TYPE_CHECKING:
    import pandas


class Lap:
    """One lap of a circuit, or one run of a stage. It never changes."""

    name: str
    """Where it came from, such as ``stint.csv, lap 3``."""
    circuit: str | None
    """What its source calls the circuit."""
    driver: str | None
    """What its source calls the driver."""
    duration: float
    """Seconds."""
    length: float
    """Metres driven."""

    def __init__(self, core: _core.Lap, /) -> None:
        self._core = wrapped(core, _core.Lap, "Lap.from_arrays or hairpin.read_laps")
        self.name, self.circuit, self.driver, self.duration, self.length = core.outline()

    @classmethod
    def from_arrays(
        cls,
        *,
        time: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        speed: ArrayLike,
        z: ArrayLike | None = None,
        throttle: ArrayLike | None = None,
        brake: ArrayLike | None = None,
    ) -> "Lap":
        """A lap from seconds, metres east, north and up, and m/s, with any pedals from 0 to 1."""
        count = np.size(numbers("time", time, np.float64))

        def column(name: str, values: ArrayLike) -> Doubles:
            array = numbers(name, values, np.float64)
            if array.shape != (count,):
                raise InputError(f"`{name}` must have shape ({count},), one value for each time, not {array.shape}")
            return array

        channels = [column(*pair) for pair in [("time", time), ("x", x), ("y", y), ("speed", speed)]]
        others = [("z", z), ("throttle", throttle), ("brake", brake)]
        return cls(_core.Lap(channels, [None if values is None else column(name, values) for name, values in others]))

    @functools.cached_property
    def _channels(self) -> dict[str, Any]:
        channels = self._core.channels()
        for values in channels.values():
            if values is not None:
                values.flags.writeable = False
        return channels

    @property
    def time(self) -> Doubles:
        """Seconds, from 0."""
        return np.asarray(self._channels["time"])

    @property
    def x(self) -> Doubles:
        """Metres east."""
        return np.asarray(self._channels["x"])

    @property
    def y(self) -> Doubles:
        """Metres north."""
        return np.asarray(self._channels["y"])

    @property
    def speed(self) -> Doubles:
        """M/s."""
        return np.asarray(self._channels["speed"])

    @property
    def z(self) -> Doubles | None:
        """Metres up, if they were recorded."""
        return self._optional("z")

    @property
    def throttle(self) -> Doubles | None:
        """From 0 to 1, if it was recorded."""
        return self._optional("throttle")

    @property
    def brake(self) -> Doubles | None:
        """From 0 to 1, if it was recorded."""
        return self._optional("brake")

    def to_pandas(self) -> "pandas.DataFrame":
        """A data frame with a row for each sample, and a column for each channel that was recorded."""
        with extra("pandas"):
            import pandas
        return pandas.DataFrame({name: values for name, values in self._channels.items() if values is not None})

    def _optional(self, name: str) -> Doubles | None:
        return None if self._channels[name] is None else np.asarray(self._channels[name])

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            save_laps(path := Path(folder, "one.laps"), [self])
            return _from_file, (path.read_bytes(),)

    def __repr__(self) -> str:
        return f"Lap({self.name!r}, {self.duration:.3f} s, {self.length:.0f} m)"


def read_laps(path: PathLike, *, columns: Mapping[str, str | float] | None = None) -> list[Lap]:
    """The laps in a telemetry file or a folder of them, oldest first.

    ``columns`` names any that are not recognised, as in ``{"speed": "Vel [mph]"}``. A file in a folder that cannot be
    read gives a warning.
    """
    if not (columns is None or isinstance(columns, Mapping)):
        raise InputError(f"columns must be a dict, not {type(columns).__name__}")
    laps, notes = _core.read_laps(path_of(path), {str(key): str(name) for key, name in (columns or {}).items()})
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return [Lap(lap) for lap in laps]


def save_laps(path: PathLike, laps: Lap | Iterable[Lap], *, append: bool = False) -> None:
    """Write a ``.laps`` file, or with ``append`` add to one."""
    _core.save_laps(path_of(path), cores_of(laps), bool(append))


def cores_of(laps: Lap | Iterable[Lap]) -> list[_core.Lap]:
    """One lap or several, as the core takes them."""
    if isinstance(laps, Lap):
        return [laps._core]
    found = list(laps) if isinstance(laps, Iterable) and not isinstance(laps, str) else [laps]
    cores = [lap._core for lap in found if isinstance(lap, Lap)]
    if len(cores) < len(found):
        odd = next(lap for lap in found if not isinstance(lap, Lap))
        raise InputError(f"expected laps, as read_laps gives, not a {type(odd).__name__}")
    return cores


def cores_of_one_driver(laps: Lap | Iterable[Lap]) -> list[_core.Lap]:
    """As :func:`cores_of`, with a warning if their sources name several drivers or cars."""
    cores = cores_of(laps)
    drivers = sorted({driver for core in cores if (driver := Lap(core).driver)})
    if len(drivers) > 1:
        message = f"these laps are of several drivers ({', '.join(drivers)}), and a Drivatar is of one"
        warnings.warn(f"{message}; group them by `lap.driver` for Drivatar.fit_many", stacklevel=3)
    cars = sorted({car for core in cores if (car := core.vehicle())})
    if len(cars) > 1:
        warnings.warn(f"these laps are of several cars ({', '.join(cars)}), and a Drivatar is of one", stacklevel=3)
    return cores


def _from_file(contents: bytes) -> Lap:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "one.laps")).write_bytes(contents)
        return read_laps(path)[0]
