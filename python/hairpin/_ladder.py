"""Rating drivers against each other."""

import functools
import json
from collections.abc import Mapping, Sequence
from typing import Any

from hairpin import _core
from hairpin._arrays import PathLike, path_of, wrapped
from hairpin._evaluation import Rows
from hairpin._options import Driver, Objects, Options, unseen
from hairpin._ray import cluster_at
from hairpin.errors import InputError


class Ladder:
    """The results of a round robin. Printed, it is a table."""

    ratings: Rows
    """A row for each driver, the best first."""
    pairings: Rows
    """A row for each pair of drivers."""

    def __init__(self, core: _core.Ladder, /) -> None:
        self._core = wrapped(core, _core.Ladder, "hairpin.ladder")
        summary = self.to_dict()
        self.ratings, self.pairings = summary["ratings"], summary["pairings"]

    @functools.cached_property
    def duels(self) -> Rows:
        """A row for each race."""
        return list(json.loads(self._core.duels()))

    def to_dict(self) -> dict[str, Any]:
        """The ratings and pairings, with the version and the settings: what ``hairpin ladder --json`` prints."""
        return dict(json.loads(self._core.summary()))

    def save(self, path: PathLike) -> None:
        """Write a ``.json`` file with everything, a ``.csv`` file of the ratings, or a folder with every table too."""
        self._core.save(path_of(path))

    def __repr__(self) -> str:
        return repr(self._core)


def ladder(
    drivers: Sequence[Driver] | Mapping[str, Driver],
    *,
    ray: str | None = None,
    workers: int | None = None,
    **options: Any,
) -> Ladder:
    """Race each of 2 to 32 drivers against each other, and rate them. A dict gives them names.

    ``options`` are an environment's, with ``seed`` and ``races``: those of each pairing, half from each grid order.
    With ``ray``, the address of a Ray cluster, so many ``workers`` there share the races.
    """
    if isinstance(drivers, str | bytes) or not isinstance(drivers, Sequence | Mapping):
        raise InputError(f"drivers must be a list or a dict of drivers, not {type(drivers).__name__}")
    objects = Objects()
    changes = Options(unseen(options), objects)
    if isinstance(drivers, Mapping):
        entries = [(path_of(label), changes.name(driver)) for label, driver in drivers.items()]
    else:
        entries = [(name, name) for name in map(changes.name, drivers)]
    with cluster_at(ray, workers, objects) as cluster:
        if cluster is not None:
            tournament, job = _core.Tournament.share(entries, changes.core, cluster.workers)
            return Ladder(tournament.gather(cluster.run(*job)))
    tournament = _core.Tournament(entries, changes.core)
    while (result := tournament.step()) is None:
        pass
    return Ladder(result)
