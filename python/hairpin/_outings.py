"""Evaluations in a city and off road, and their reports."""

import functools
import json
import os
from typing import Any

from hairpin import _core
from hairpin._arrays import PathLike, path_of
from hairpin._mind import Mind
from hairpin._options import Options
from hairpin._replay import Replay
from hairpin.errors import InputError


class _Sheet:
    """A report on some episodes."""

    def __init__(self, outings: _core.Outings, /) -> None:
        # The steps are taken from here, so that Ctrl-C is heard between them.
        while (sheet := outings.step()) is None:
            pass
        self._core = sheet

    @functools.cached_property
    def _rows(self) -> list[dict[str, Any]]:
        return list(json.loads(self._core.rows()))

    @property
    def replay(self) -> Replay | None:
        """The first episode or match, to watch."""
        core = self._core.replay()
        return None if core is None else Replay(core)

    def to_dict(self) -> dict[str, Any]:
        """The summary, with the version and the resolved settings: what the command prints with ``--json``."""
        return dict(json.loads(self._core.summary()))

    def save(self, path: PathLike) -> None:
        """Write every figure and row to a ``.json`` file, the rows to a ``.csv`` file, or an ``.html`` page."""
        self._core.save(path_of(path))

    def __repr__(self) -> str:
        return repr(self._core)


class CityReport(_Sheet):
    """How a driver did in a city. Printed, it is a table."""

    @property
    def episodes(self) -> list[dict[str, Any]]:
        """A row for each episode."""
        return self._rows


class CourierReport(_Sheet):
    """How a courier did. Printed, it is a table."""

    @property
    def episodes(self) -> list[dict[str, Any]]:
        """A row for each episode."""
        return self._rows


class SkirmishReport(_Sheet):
    """The results of a skirmish, as the first side had them. Printed, it is a table."""

    @property
    def matches(self) -> list[dict[str, Any]]:
        """A row for each match."""
        return self._rows


def skirmish(first: PathLike | Mind, second: PathLike | Mind, **options: Any) -> SkirmishReport:
    """Pit two hunters' minds of different factions against each other. They swap seats in every other match.

    ``options`` are ``terrain``, ``size`` (of a side), ``matches``, ``seed``, ``max_episode_s``, ``trip_m`` and
    ``threads``.
    """
    for side in (first, second):
        if not isinstance(side, str | os.PathLike | Mind):
            raise InputError(f"a side must be a Mind or its name, not {type(side).__name__}")
    changes = Options(options)
    return SkirmishReport(_core.Outings.skirmish(changes.name(first), changes.name(second), changes.core))
