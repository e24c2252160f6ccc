"""Racing a driver, and reporting how it did."""

import functools
import json
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from gymnasium.vector import VectorEnv

from hairpin import _core
from hairpin._arrays import Doubles, Floats, PathLike, path_of, wrapped
from hairpin._drivatar import Drivatar
from hairpin._envs import Flags, Info, TimeTrialVectorEnv
from hairpin._extras import extra
from hairpin._laps import Lap
from hairpin._mind import Mind
from hairpin._options import Driver, Objects, Options, acting, unseen
from hairpin._outings import CityReport, CourierReport
from hairpin._policy import Policy
from hairpin._ray import cluster_at
from hairpin._replay import Replay
from hairpin.errors import InputError
from hairpin.nav import Terrain

if TYPE_CHECKING:
    import pandas

AnyVectorEnv = VectorEnv[Any, Any, Any]
Rows = list[dict[str, Any]]
Wrapper = Callable[[AnyVectorEnv], AnyVectorEnv]
Terrains = PathLike | Terrain | Sequence[PathLike | Terrain]
# The one table that can be empty.
INCIDENT_COLUMNS = ["race", "time_s", "kind", "car", "other", "at_fault", "s", "closing_speed", "penalty_s"]


class _Comparison(dict[str, dict[str, Any]]):
    """Two reports' differences, by figure."""

    def __init__(self, differences: dict[str, dict[str, Any]], table: str) -> None:
        super().__init__(differences)
        self._table = table

    def __repr__(self) -> str:
        return self._table


class Report:
    """The results of an evaluation. Printed, it is a table."""

    def __init__(self, core: _core.Report, /) -> None:
        self._core = wrapped(core, _core.Report, "hairpin.evaluate")

    @functools.cached_property
    def races(self) -> Rows:
        """A row for each race."""
        return list(json.loads(self._core.races()))

    @functools.cached_property
    def classification(self) -> Rows:
        """A row for each car in each race, in finishing order."""
        return list(json.loads(self._core.classification()))

    @functools.cached_property
    def incidents(self) -> Rows:
        """A row for each thing that the stewards or the arcade logged."""
        return list(json.loads(self._core.incidents()))

    @property
    def replay(self) -> Replay:
        """The first race, to watch."""
        return Replay(self._core.replay())

    def to_dict(self) -> dict[str, Any]:
        """The summary, with the version and the resolved settings: what ``hairpin eval --json`` prints."""
        return dict(json.loads(self._core.summary()))

    def to_pandas(self, table: str = "races") -> "pandas.DataFrame":
        """One of its tables as a data frame: ``races``, ``classification`` or ``incidents``."""
        if table not in ("races", "classification", "incidents"):
            raise InputError(f"unknown table {table!r}; expected one of races, classification, incidents")
        with extra("pandas"):
            import pandas
        rows = getattr(self, table)
        return pandas.DataFrame(rows, columns=None if rows else INCIDENT_COLUMNS)

    def compare(self, other: "Report") -> dict[str, dict[str, Any]]:
        """Each mean and rate less that of another report on the same races: its ``difference`` and ``interval``.

        Printed, the result is a table.
        """
        if not isinstance(other, Report):
            raise InputError(f"a report can be compared with another Report, not a {type(other).__name__}")
        differences, table = self._core.compare(other._core)
        return _Comparison(json.loads(differences), table)

    def save(self, path: PathLike) -> None:
        """Write every figure and row to a ``.json`` file, the races to a ``.csv`` file, or a page to an ``.html`` file.

        Any other path is a folder, for the JSON and every table.
        """
        self._core.save(path_of(path))

    def plot(self, path: PathLike) -> None:
        """Write a PNG image of each group's gap to the driver over the race, against its target."""
        self._core.plot(path_of(path))

    def __repr__(self) -> str:
        return repr(self._core)


@overload
def evaluate(driver: Driver, *, city: PathLike | Sequence[PathLike], **options: Any) -> CityReport: ...
@overload
def evaluate(driver: Driver, *, terrain: Terrains, **options: Any) -> CourierReport: ...
@overload
def evaluate(
    driver: Driver,
    *,
    city: None = None,
    terrain: None = None,
    wrap: Wrapper | Sequence[Wrapper] | None = None,
    ray: str | None = None,
    workers: int | None = None,
    **options: Any,
) -> Report: ...
def evaluate(
    driver: Driver,
    *,
    city: PathLike | Sequence[PathLike] | None = None,
    terrain: Terrains | None = None,
    wrap: Wrapper | Sequence[Wrapper] | None = None,
    ray: str | None = None,
    workers: int | None = None,
    **options: Any,
) -> Report | CityReport | CourierReport:
    """Race a driver, and report.

    ``options`` are an environment's, with ``races`` (the total) and ``seed``. If the director has a band the races are
    run again without it, unless ``band_off=False``. ``wrap`` puts Gymnasium vector wrappers between the races and a
    Python driver or a policy, innermost first. With ``ray``, the address of a Ray cluster, so many ``workers`` there
    share the races.

    With a ``city``, it runs so many ``episodes`` of errands there, or of another ``mission``; and with a
    ``terrain``, of deliveries off road.
    """
    maps = {key: value for key, value in {"city": city, "terrain": terrain}.items() if value is not None}
    if maps:
        if wrap is not None or ray is not None or workers is not None:
            raise InputError("`wrap`, `ray` and `workers` are for circuits, and not for a city or a terrain")
        changes = Options({**unseen(options), **maps})
        if city is not None:
            return CityReport(_core.Outings.city(changes.name(driver), changes.core))
        return CourierReport(_core.Outings.courier(changes.name(driver), changes.core))
    if not (wrap is None or callable(wrap) or isinstance(wrap, Sequence)):
        raise InputError(f"wrap must be a vector wrapper or a list of them, not {type(wrap).__name__}")
    if wrap is not None and ray is not None:
        raise InputError("`wrap` cannot go with `ray`, since a wrapper may depend on the whole batch")
    objects = Objects()
    changes = Options(unseen(options), objects)
    with cluster_at(ray, workers, objects) as cluster:
        if cluster is not None:
            evaluation, job = _core.Evaluation.share(changes.name(driver), changes.core, cluster.workers)
            return Report(evaluation.gather(cluster.run(*job)))
    evaluation, core = _core.Evaluation.begin(changes.name(driver), changes.core, wrap is None)
    while True:
        if wrap is None:
            while not evaluation.step(core):
                pass
        else:
            # Each run has wrappers of its own, so that the second does not begin with what they learnt in the first.
            _drive_wrapped(driver, _Races(evaluation, core), [wrap] if callable(wrap) else wrap)
        if (report := evaluation.close_run(core)) is not None:
            return Report(report)


def record_laps(driver: Driver, *, laps: int = 10, **options: Any) -> list[Lap]:
    """Record a driver's flying laps: so many on each track. ``options`` are an environment's, with ``seed``."""
    changes = Options({**unseen(options), "laps": laps})
    return [Lap(lap) for lap in _core.record_laps(changes.name(driver), changes.core)]


class _Races(TimeTrialVectorEnv):
    """An evaluation's races, as an environment to wrap."""

    def __init__(self, evaluation: _core.Evaluation, core: _core.Env) -> None:
        self._adopt(core, None, reward_terms=True)
        self._describe()
        self._evaluation, self._races, self.over = evaluation, core, False

    def _reset(self, seed: object, options: object) -> None:
        self._evaluation.line_up(self._races)

    def step(self, actions: Any) -> tuple[Floats, Doubles, Flags, Flags, Info]:
        results = super().step(actions)
        self.over = self._evaluation.collect(self._races)
        return results


def _drive_wrapped(driver: Driver, races: _Races, wrappers: Sequence[Wrapper]) -> None:
    if isinstance(driver, str | os.PathLike):
        try:
            driver = Policy.load(driver)
        except InputError as error:
            raise InputError(f"wrap needs a Python driver or a policy with no options, not `{driver}`") from error
    if isinstance(driver, Drivatar | Mind):
        raise InputError(f"wrap needs a Python driver or a policy, not a {type(driver).__name__}")
    envs: AnyVectorEnv = races
    for wrapper in wrappers:
        envs = wrapper(envs)
    act, reset = acting(driver)
    observations, _ = envs.reset()
    if reset is not None:
        reset(np.ones(races.num_envs, bool))
    while not races.over:
        observations, *_ = envs.step(act(observations))
