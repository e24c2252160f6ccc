"""Shortest paths on maps that never change."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin import _core
from hairpin._arrays import Doubles, PathLike, finite, path_of, wrapped
from hairpin._core import Path
from hairpin.errors import InputError


class Grid:
    """Cells that are open or blocked. A cell is ``(column, row)``, and a file's first row is row 0."""

    def __init__(self, core: _core.Grid, /) -> None:
        self._core = wrapped(core, _core.Grid, "Grid.load or Grid.from_array")

    @classmethod
    def load(cls, path: PathLike) -> "Grid":
        """Read a Moving AI ``.map`` file."""
        return cls(_core.Grid.load(path_of(path)))

    @classmethod
    def from_array(cls, is_open: ArrayLike) -> "Grid":
        """From an array (rows, columns) that is true, or not 0, where a cell is open."""
        cells = finite("the grid", is_open)
        if cells.ndim != 2:
            raise InputError(f"the grid must have the shape (rows, columns), not {cells.shape}")
        return cls(_core.Grid(cells != 0))

    def to_array(self) -> NDArray[np.bool_]:
        """Whether each cell is open, as an array (rows, columns)."""
        return self._core.open()

    def shortest_path(self, start: ArrayLike, goal: ArrayLike) -> Path | None:
        """The shortest path by straight and diagonal steps that cut no corner, or None if there is none."""
        return self._core.shortest_path(start, goal)

    def __reduce__(self) -> tuple[Any, ...]:
        return Grid.from_array, (self.to_array(),)

    def __repr__(self) -> str:
        rows, columns = self.to_array().shape
        return f"Grid({columns}x{rows})"


class NavMesh:
    """Convex polygons on a plane. Any number of threads may search one at once."""

    def __init__(self, core: _core.NavMesh, /) -> None:
        self._core = wrapped(core, _core.NavMesh, "NavMesh.load, from_arrays or from_grid")

    @classmethod
    def load(cls, path: PathLike) -> "NavMesh":
        """Read a Polyanya ``.mesh`` file or a Moving AI ``.map`` file."""
        return cls(_core.NavMesh.load(path_of(path)))

    @classmethod
    def from_arrays(cls, vertices: ArrayLike, polygons: Iterable[ArrayLike]) -> "NavMesh":
        """From vertices (N, 2), and convex polygons as lists of their indices. Two that share a side are joined."""
        points = finite("vertices", vertices)
        if points.ndim != 2 or points.shape[1] != 2:
            raise InputError(f"vertices must have the shape (N, 2), not {points.shape}")
        try:
            faces: list[Any] = polygons.tolist() if isinstance(polygons, np.ndarray) else list(polygons)
            return cls(_core.NavMesh(points, faces))
        except (TypeError, OverflowError):
            raise InputError("polygons must be lists of whole numbers, 0 or more, that index the vertices") from None

    @classmethod
    def from_grid(cls, grid: Grid | ArrayLike) -> "NavMesh":
        """The open cells of a grid or an array. Cell (x, y) is the square from there to (x + 1, y + 1)."""
        return cls(_core.NavMesh.from_grid((grid if isinstance(grid, Grid) else Grid.from_array(grid))._core))

    @property
    def polygons(self) -> list[Doubles]:
        """Each polygon's vertices (N, 2), anticlockwise."""
        return self._core.polygons()

    def contains(self, point: ArrayLike) -> bool:
        """Whether a path may start or end at a point."""
        return self._core.contains(point)

    def shortest_path(self, start: ArrayLike, goal: ArrayLike) -> Path | None:
        """The shortest path at any angle, or None if nothing joins the two points. One off the mesh is an error."""
        return self._core.shortest_path(start, goal)

    def __repr__(self) -> str:
        return f"NavMesh({len(self._core)} polygons)"
