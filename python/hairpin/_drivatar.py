"""Bayesian models of how players drive."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hairpin import _core
from hairpin._arrays import Doubles, PathLike, path_of, single, wrapped
from hairpin._laps import Lap, cores_of, cores_of_one_driver
from hairpin._track import Track
from hairpin.errors import InputError

Laps = Lap | Iterable[Lap]
AnyTrack = Track | PathLike


class Coverage(NamedTuple):
    """The share of some laps' speeds that lay inside the predictive intervals, and their mean width in m/s."""

    share: float
    mean_width: float


class LeftOut(NamedTuple):
    """A lap that was not learnt from. ``number`` counts all that the Drivatar has been given, from 0."""

    number: int
    lap: str
    reason: str


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """A driver's next lap, about a metre at a time. Deviations include both its variety and the model's doubt."""

    s: Doubles = dataclasses.field(repr=False)
    xy: Doubles = dataclasses.field(repr=False)
    offset: Doubles = dataclasses.field(repr=False)
    offset_std: Doubles = dataclasses.field(repr=False)
    speed: Doubles = dataclasses.field(repr=False)
    speed_std: Doubles = dataclasses.field(repr=False)
    throttle: Doubles = dataclasses.field(repr=False)
    brake: Doubles = dataclasses.field(repr=False)
    lap_time: float


class Drivatar:
    """A model of how one person drives, which can take any seat. Printed, it is a table for each of its circuits."""

    def __init__(self, core: _core.Drivatar, /) -> None:
        self._core = wrapped(core, _core.Drivatar, "Drivatar.load or Drivatar.fit")

    @classmethod
    def fit(
        cls,
        laps: Laps,
        *,
        name: str = "player",
        track: AnyTrack | None = None,
        car: PathLike | None = None,
        friends: Iterable[str] = (),
    ) -> "Drivatar":
        """Fit a player's laps, oldest first. Without ``track`` or ``car``, both come from the laps.

        ``friends`` are the names of the Drivatars against which it repeats the player's contact habits.
        """
        return cls.fit_many({_name(name): laps}, track=track, car=car, friends=friends)[_name(name)]

    @classmethod
    def fit_many(
        cls,
        drivers: Mapping[str, Laps],
        *,
        track: AnyTrack | None = None,
        car: PathLike | None = None,
        friends: Iterable[str] = (),
    ) -> dict[str, "Drivatar"]:
        """Fit several players, by name. Those who share a car share a population prior."""
        if not isinstance(drivers, Mapping):
            raise InputError(f"drivers must be a dict of names and laps, not {type(drivers).__name__}")
        listed = [
            _name(friend)
            for friend in (friends if isinstance(friends, Iterable) and not isinstance(friends, str) else [friends])
        ]
        laps = [(_name(name), cores_of_one_driver(laps)) for name, laps in drivers.items()]
        cores = _core.Drivatar.fit_many(laps, _track(track), None if car is None else path_of(car), listed)
        return {name: cls(core) for name, core in zip(drivers, cores, strict=True)}

    @classmethod
    def load(cls, path: PathLike) -> "Drivatar":
        """Read a ``.drivatar`` file."""
        return cls(_core.Drivatar.load(path_of(path)))

    def save(self, path: PathLike) -> None:
        """Write it, whole or not at all."""
        self._core.save(path_of(path))

    def update(self, laps: Laps, *, track: AnyTrack | None = None) -> list[LeftOut]:
        """Learn from more laps, and give those that were left out."""
        self._core, left_out = self._core.updated(cores_of_one_driver(laps), _track(track))
        return [LeftOut(*lap.values()) for lap in json.loads(left_out)]

    def log_likelihood(self, lap: Lap, *, track: AnyTrack | None = None) -> float:
        """The log of the density that it gives to a lap. It can be compared between Drivatars, on any circuit.

        On one that it has not driven, a line means nothing without the ``track``. A simulated lap brings its own.
        """
        return self._core.log_likelihood(cores_of([lap])[0], _track(track))

    def coverage(self, laps: Laps, *, level: float = 0.9) -> Coverage:
        """How well its central intervals hold some laps' speeds."""
        return Coverage(*self._core.coverage(cores_of(laps), single("level", level)))

    def predict(self, track: AnyTrack | None = None, *, car: PathLike | None = None) -> Prediction:
        """Its next lap of any track, or of its latest, in its own car or another."""
        return Prediction(**self._core.predict(self._on(track), None if car is None else path_of(car)))

    def summary(self, track: AnyTrack | None = None) -> dict[str, Any]:
        """Its figures in each segment of a track, or of each of its own: what ``drivatar show --json`` prints."""
        return dict(json.loads(self._core.summary(_track(track))))

    def plot(self, path: PathLike, *, track: AnyTrack | None = None, against: "Drivatar | None" = None) -> None:
        """Write a PNG image of its line, its speed and the time that it loses to another, or to the reference lap."""
        if not (against is None or isinstance(against, Drivatar)):
            raise InputError(f"against must be a Drivatar, not a {type(against).__name__}")
        self._core.plot(path_of(path), self._on(track), against._core if against else None)

    @property
    def name(self) -> str:
        """Its owner's name."""
        return str(self._outline()["name"])

    @property
    def car(self) -> str:
        """Its car's name, which begins with ``estimated`` if the laps did not say."""
        return str(self._outline()["car"])

    @property
    def tracks(self) -> list[Track]:
        """The circuits that it has driven, the latest first."""
        return [Track(track) for track in self._core.tracks()]

    @property
    def traits(self) -> dict[str, float]:
        """How it treats other cars: ``following_s``, ``passing``, ``contacts_per_minute`` and ``evidence_s``."""
        return dict(self._outline()["traits"])

    @property
    def left_out(self) -> list[LeftOut]:
        """The last hundred laps that it did not learn from, each with the reason."""
        return [LeftOut(*lap.values()) for lap in self._outline()["left_out"]]

    def _outline(self) -> dict[str, Any]:
        return dict(json.loads(self._core.outline()))

    def _on(self, track: AnyTrack | None) -> _core.Track:
        return _track(track) or self._core.tracks()[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._core.to_bytes(),)

    def __str__(self) -> str:
        return str(self._core)

    def __repr__(self) -> str:
        return repr(self._core)


def _name(name: object) -> str:
    if not isinstance(name, str):
        raise InputError(f"a name must be text, not {type(name).__name__}")
    return name.encode(errors="replace").decode()


def _track(track: AnyTrack | None) -> _core.Track | None:
    return None if track is None else (track if isinstance(track, Track) else Track.load(track))._core


def _from_bytes(contents: bytes) -> Drivatar:
    return Drivatar(_core.Drivatar.from_bytes(contents))
