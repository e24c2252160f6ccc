"""Tracks and their racing lines."""

import dataclasses
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin import _core
from hairpin._arrays import Doubles, PathLike, finite, numbers, path_of, single, wrapped
from hairpin.errors import InputError


class Segment(NamedTuple):
    """A stretch of track with one character, between two values of ``s``."""

    name: str
    kind: str
    """straight, kink, sweeper, hairpin or chicane."""
    start: float
    end: float


class Place(NamedTuple):
    """Metres along the centre line, and to its left."""

    s: Doubles
    offset: Doubles


class BrakingPoint(NamedTuple):
    """Where braking starts and at what speed, and the slowest point that it leads to."""

    s: float
    speed: float
    apex_s: float
    apex_speed: float


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Stations:
    """The track at some values of ``s``. Widths and walls are measured from the centre line."""

    xyz: Doubles
    heading: Doubles
    curvature: Doubles
    width_left: Doubles
    width_right: Doubles
    slope: Doubles
    banking: Doubles
    wall_left: Doubles
    wall_right: Doubles


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class RacingLine:
    """The fastest way round for one car. Each array has an entry for each point, at most 2 m apart."""

    xy: Doubles = dataclasses.field(repr=False)
    s: Doubles = dataclasses.field(repr=False)
    offset: Doubles = dataclasses.field(repr=False)
    speed: Doubles = dataclasses.field(repr=False)
    braking_points: list[BrakingPoint] = dataclasses.field(repr=False)
    lap_time: float
    length: float


class Track:
    """A circuit or an open stage: a smooth centre line with widths, elevation and banking. It never changes."""

    def __init__(self, core: _core.Track, /) -> None:
        self._core = wrapped(core, _core.Track, "Track.load or Track.from_arrays")
        self._name, self._length, self._closed, self._step, self._stations = core.outline()

    @classmethod
    def load(cls, name: PathLike, *, width: float | None = None, closed: bool | None = None) -> "Track":
        """A built-in track, ``generated:SEED``, or a file.

        ``width`` is used where a file gives none (12 m by default). ``closed`` overrides the guess at whether its
        ends join.
        """
        options = [f"width={single('width', width)!r}"] if width is not None else []
        options += [f"closed={str(bool(closed)).lower()}"] if closed is not None else []
        return cls(_core.Track.load(path_of(name) + (":" + ",".join(options) if options else "")))

    @classmethod
    def from_arrays(
        cls,
        centre: ArrayLike,
        *,
        width: ArrayLike | None = None,
        width_left: ArrayLike | None = None,
        width_right: ArrayLike | None = None,
        banking: ArrayLike | None = None,
        closed: bool | None = None,
        name: str = "track",
    ) -> "Track":
        """A track through points of shape (N, 2) or (N, 3).

        Give the whole ``width`` (12 m by default), or the width to each side. Each is a number or has one for each
        point, and so does ``banking``.
        """
        points = numbers("centre", centre, np.float64)
        if points.ndim != 2 or points.shape[1] not in (2, 3):
            raise InputError(f"centre must have shape (N, 2) or (N, 3), not {points.shape}")

        def column(name: str, values: ArrayLike | None) -> Doubles | None:
            array = None if values is None else numbers(name, values, np.float64)
            if array is not None and array.shape not in ((), (len(points),)):
                raise InputError(f"{name} must be one number or {len(points)}, not shape {array.shape}")
            return None if array is None else np.broadcast_to(array, len(points))

        left, right = column("width_left", width_left), column("width_right", width_right)
        if (whole := column("width", width)) is not None:
            if left is not None or right is not None:
                raise InputError("give width, or width_left and width_right, but not both")
            left = right = whole / 2
        columns = (points[:, 2] if points.shape[1] == 3 else None, left, right, column("banking", banking))
        return cls(_core.Track.from_arrays(str(name), points[:, :2], columns, None if closed is None else bool(closed)))

    @staticmethod
    def built_in() -> list[str]:
        """The names of the built-in tracks."""
        return _core.Track.built_in()

    def save(self, path: PathLike) -> None:
        """Write it as CSV, which ``load`` reads back as the same track."""
        self._core.save(path_of(path))

    @property
    def name(self) -> str:
        """What reports call it."""
        return self._name

    @property
    def length(self) -> float:
        """Metres along the centre line, as on a map."""
        return self._length

    @property
    def closed(self) -> bool:
        """True for a circuit, and false for an open stage."""
        return self._closed

    @property
    def centre(self) -> Doubles:
        """The centre line as (N, 3) points, evenly spaced and at most about a metre apart."""
        return self.at(np.arange(self._stations) * self._step).xyz

    @property
    def segments(self) -> list[Segment]:
        """Its straights and corners, in order."""
        return [Segment(*segment) for segment in self._core.segments()]

    def at(self, s: ArrayLike) -> Stations:
        """The track at ``s``, which may have any shape. It wraps on a circuit, and stops at a stage's ends."""
        distances = finite("s", s)
        columns = self._core.at(distances.ravel())
        return Stations(**{key: values.reshape(distances.shape + values.shape[1:]) for key, values in columns.items()})

    def project(self, xy: ArrayLike) -> Place:
        """``s`` and ``offset`` of the nearest place to each point of shape (..., 2). A third column is ignored."""
        points = finite("xy", xy)
        if points.shape[-1:] not in ((2,), (3,)):
            raise InputError(f"xy must have shape (..., 2), not {points.shape}")
        columns = self._core.project(points[..., :2].reshape(-1, 2))
        return Place(columns["s"].reshape(points.shape[:-1]), columns["offset"].reshape(points.shape[:-1]))

    def racing_line(self, *, car: PathLike = "gt3", margin: float | None = None) -> RacingLine:
        """The line with the least lap time that keeps ``margin`` metres from the edges.

        The default margin gives the reference lap: 0.7 m for the gt3, and in proportion to width for other cars.
        """
        line = self._core.racing_line(path_of(car), None if margin is None else single("margin", margin))
        return RacingLine(**{**line, "braking_points": [BrakingPoint(*point) for point in line["braking_points"]]})

    def __deepcopy__(self, memo: object) -> "Track":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "track.csv"))
            return _from_bytes, (path.read_bytes(),)

    def __repr__(self) -> str:
        return f"Track({self.name!r}, {'a circuit' if self.closed else 'a stage'} of {self.length:.0f} m)"


def _from_bytes(contents: bytes) -> Track:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "track.csv")).write_bytes(contents)
        return Track.load(path)
