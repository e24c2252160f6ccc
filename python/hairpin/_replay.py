"""Races to watch again."""

import html
import json
from typing import Any

from hairpin import _core
from hairpin._arrays import PathLike, path_of, wrapped


class Replay:
    """A race, to watch again. As the last expression of a notebook's cell, it shows the viewer."""

    def __init__(self, core: _core.Replay, /) -> None:
        self._core = wrapped(core, _core.Replay, "Replay.load")

    @classmethod
    def load(cls, path: PathLike) -> "Replay":
        """Read a ``.replay`` file."""
        return cls(_core.Replay.load(path_of(path)))

    def save(self, path: PathLike) -> None:
        """Write a ``.replay`` file; or, to a name that ends in ``.html``, a page that needs nothing else."""
        self._core.save(path_of(path))

    @property
    def duration(self) -> float:
        """The seconds that it lasts."""
        return self._core.duration()

    def trace(self) -> list[dict[str, Any]]:
        """What the cars' minds did, and why: a row for each change, in order."""
        return list(json.loads(self._core.trace()))

    def _repr_html_(self) -> str:
        # The frame keeps the viewer's styles and keys from the notebook, and the notebook from the viewer.
        return (
            '<iframe title="Replay" sandbox="allow-scripts" allow="fullscreen *" '
            f'style="width: 100%; height: 560px; border: 0" srcdoc="{html.escape(self._core.html())}"></iframe>'
        )

    def __repr__(self) -> str:
        return repr(self._core)
