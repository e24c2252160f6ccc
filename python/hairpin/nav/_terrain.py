"""Ground that never changes."""

import dataclasses
import enum
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin import _core
from hairpin._arrays import Floats, PathLike, finite, path_of, whole
from hairpin.errors import InputError

# In metres. It is far beyond any terrain, and its square fits a 32-bit float.
FURTHEST = 1e9

_Stroke = tuple[Floats, float, int | None]


class Material(enum.IntEnum):
    """What covers the ground."""

    SOIL = 0
    TALL_GRASS = 1
    SCREE = 2
    STONE = 3
    MUD = 4


class Ground(enum.IntEnum):
    """How hard ground is to cross."""

    CLOSED = -1
    EASY = 0
    HARD = 1
    VERY_HARD = 2
    WATER = 3


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Surface:
    """What a wheel or a foot meets at some points, rocks included."""

    height: Floats
    gradient: Floats
    """Metres of rise for each metre east, and north."""
    material: NDArray[np.int8]
    """Each is a :class:`Material`."""
    depth: Floats
    current: Floats
    """The water's velocity, in m/s."""


def metres(name: str, values: ArrayLike, shape: tuple[int, ...] | None = None) -> Floats:
    """Finite numbers of a size that the core can work with, and of any ``shape`` that is asked for."""
    array = finite(name, values)
    if shape is not None and array.shape != shape:
        raise InputError(f"{name} must be {f'of shape {shape}' if shape else 'one number'}, not of shape {array.shape}")
    if np.abs(array).max(initial=0) > FURTHEST:
        raise InputError(f"{name} must be within ±{FURTHEST:.0e}")
    return array.astype(np.float32)


def rows_of(name: str, xy: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
    """Points of shape (..., 2) as rows, and the shape that they made."""
    points = metres(name, xy)
    if points.shape[-1:] != (2,) and points.shape != (0,):
        raise InputError(f"{name} must have the shape (..., 2), not {points.shape}")
    return points.reshape(-1, 2), points.shape[:-1] if points.shape != (0,) else (0,)


def _distance(name: str, value: float) -> float:
    if (distance := float(metres(name, value, ()))) < 0:
        raise InputError(f"{name} must be 0 or more, not {value}")
    return distance


class Terrain:
    """A rectangle of rough ground, whose south-west corner is at (0, 0). docs/terrain.md describes it."""

    def __init__(self, source: str | tuple[Floats, float], strokes: Iterable[_Stroke] = (), /) -> None:
        self._source, self._strokes = source, list(strokes)
        self._core = _core.Terrain.load(source) if isinstance(source, str) else _core.Terrain(*source)
        for stroke in self._strokes:
            self._core.paint(*stroke)

    @classmethod
    def load(cls, name: PathLike) -> "Terrain":
        """``generated:SEED`` or a PNG, with any settings: ``generated:1:relief=130``, ``fuji.png:spacing=30``."""
        return cls(path_of(name))

    @classmethod
    def from_arrays(
        cls,
        height: ArrayLike,
        *,
        spacing: float = 2.0,
        material: ArrayLike = Material.SOIL,
        depth: ArrayLike = 0.0,
        current: ArrayLike = (0.0, 0.0),
    ) -> "Terrain":
        """Ground with no rocks. ``height[row, column]`` is at ``(column * spacing, row * spacing)``: row 0 is south.

        The others are broadcast to it, and ``current`` has a last axis of two.
        """
        heights = metres("height", height)
        if heights.ndim != 2:
            raise InputError(f"height must have the shape (rows, columns), not {heights.shape}")
        samples = np.empty((*heights.shape, 5), np.float32)
        samples[..., 0] = heights
        for name, given, into in [
            ("material", material, samples[..., 1]),
            ("depth", depth, samples[..., 2]),
            ("current", current, samples[..., 3:]),
        ]:
            values = metres(name, given)
            try:
                into[...] = values
            except ValueError:
                raise InputError(f"{name} must fit the shape {into.shape}, not {values.shape}") from None
        if not np.isin(samples[..., 1], list(Material)).all():
            raise InputError(f"each material must be a Material, from 0 to {max(Material):d}")
        return cls((samples, _distance("spacing", spacing)))

    @property
    def size(self) -> tuple[float, float]:
        """Metres from west to east, and from south to north."""
        width, height = self._core.outline()[0]
        return width, height

    @property
    def spacing(self) -> float:
        """Metres between samples."""
        return self._core.outline()[1]

    def height(self, xy: ArrayLike) -> Floats:
        """The height of the ground, rocks aside, at points of shape (..., 2)."""
        points, shape = rows_of("xy", xy)
        return self._core.height(points).reshape(shape)[()]

    def surface(self, xy: ArrayLike) -> Surface:
        """All that physics needs at points of shape (..., 2)."""
        points, shape = rows_of("xy", xy)
        columns = self._core.surface(points)
        return Surface(**{key: values.reshape(shape + values.shape[1:])[()] for key, values in columns.items()})

    def rocks(self, point: ArrayLike, reach: float) -> Floats:
        """The rocks within ``reach`` metres of a point, as rows of x, y, radius and height."""
        return self._core.rocks(metres("the point", point, (2,)).tolist(), _distance("reach", reach))

    def paint(self, xy: ArrayLike, *, radius: float, ground: Ground | None) -> None:
        """Set the class of the ground within ``radius`` of a point or a line of them. None wipes the paint off.

        Meshes and environments that were made before keep the terrain as it was.
        """
        if ground is not None and (not isinstance(ground, int | np.integer) or ground not in list(Ground)[1:]):
            raise InputError(f"ground must be Ground.EASY, HARD, VERY_HARD, WATER or None, not {ground!r}")
        stroke = rows_of("xy", xy)[0], _distance("radius", radius), None if ground is None else int(ground)
        self._core.paint(*stroke)
        self._strokes.append(stroke)

    def draw(self, path: PathLike, *, pixels: int = 1024, trails: Iterable[ArrayLike] = ()) -> None:
        """Write a shaded PNG from above, with so many ``pixels`` along its longer side and each trail as a line."""
        self._core.draw(path_of(path), whole("pixels", pixels), [rows_of("a trail", trail)[0] for trail in trails])

    def __copy__(self) -> "Terrain":
        """It shares the samples until either is painted."""
        twin = object.__new__(Terrain)
        twin._source, twin._strokes, twin._core = self._source, self._strokes.copy(), self._core.copy()
        return twin

    def __deepcopy__(self, memo: object) -> "Terrain":
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return Terrain, (self._source, self._strokes)

    def __repr__(self) -> str:
        return "Terrain({:g} x {:g} m)".format(*self.size)
