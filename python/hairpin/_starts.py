"""The arguments of ``reset``, as a start for each environment."""

import os
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hairpin import _core
from hairpin._arrays import finite, path_of, whole
from hairpin._track import Track
from hairpin.errors import InputError

Seed = int | Sequence[int | None] | None
Start = tuple[int | None, int | str | _core.Track | None, float | None, float | None, float | None]
Point = tuple[float, float]
MapStart = tuple[int | None, int | str | None, Point | None, float | None, Point | None]


def keys(place: str) -> tuple[str, ...]:
    """The options of ``reset``, in a world whose maps go by this key."""
    own = ("s", "offset", "speed") if place == "track" else ("origin", "heading", "destination")
    return (place, *own, "reset_mask")


def starts(count: int, seed: Seed, options: Mapping[str, Any], *, first: bool) -> list[Start | None]:
    """A start for each environment that is to be reset. Unseeded at ``first``, each gets a seed from the system."""
    seeds = _checked_seeds(count, seed, options, keys("track"), first)
    tracks = [_track(track) for track in _each("track", options.get("track"), count)]
    s, offset, speed = (_numbers(key, options.get(key), count) for key in ("s", "offset", "speed"))
    everyone = zip(seeds, tracks, s, offset, speed, strict=True)
    return [start if chosen else None for start, chosen in zip(everyone, mask(count, options), strict=True)]


def map_starts(place: str, count: int, seed: Seed, options: Mapping[str, Any], *, first: bool) -> list[MapStart | None]:
    """Likewise in a city or on a terrain."""
    seeds = _checked_seeds(count, seed, options, keys(place), first)
    maps = [_named(f"a {place}", name) for name in _each(place, options.get(place), count)]
    origins, destinations = (_points(key, options.get(key), count) for key in ("origin", "destination"))
    headings = _numbers("heading", options.get("heading"), count)
    everyone = zip(seeds, maps, origins, headings, destinations, strict=True)
    return [start if chosen else None for start, chosen in zip(everyone, mask(count, options), strict=True)]


def mask(count: int, options: Mapping[str, Any]) -> NDArray[np.bool_]:
    """Which environments are to be reset."""
    chosen = np.asarray(options.get("reset_mask", np.ones(count, bool)))
    if chosen.shape != (count,) or chosen.dtype != bool:
        raise InputError(f"reset_mask must be {count} booleans, not {chosen.dtype} of shape {chosen.shape}")
    return chosen


def is_list(value: object) -> bool:
    """Whether it has a value for each environment."""
    return isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _each(name: str, value: Any, count: int) -> list[Any]:
    if is_list(value) and len(value) != count:
        raise InputError(f"{name} must be one value or one for each of {count} envs, not {len(value)}")
    return list(value) if is_list(value) else [value] * count


def _checked_seeds(count: int, seed: Seed, options: object, keys: Sequence[str], first: bool) -> list[int | None]:
    if not isinstance(options, Mapping):
        raise InputError(f"reset's options must be a dict, not {type(options).__name__}")
    for key in options:
        if key not in keys:
            raise InputError(f"unknown reset option `{key}`; expected one of {', '.join(keys)}")
    return [secrets.randbits(64) if first and one is None else one for one in _seeds(count, seed)]


def _seeds(count: int, seed: Seed) -> list[int | None]:
    if seed is None or is_list(seed):
        return [None if one is None else whole("seed", one) for one in _each("seed", seed, count)]
    base = whole("seed", seed)
    return [(base + index) % 2**64 for index in range(count)]


def _numbers(name: str, value: Any, count: int) -> list[float | None]:
    values = _each(name, value, count)
    given = finite(name, [0.0 if one is None else one for one in values])
    if given.ndim != 1:
        raise InputError(f"{name} must be one number or one for each env, not shape {given.shape}")
    return [None if one is None else number for one, number in zip(values, given.tolist(), strict=True)]


def _points(name: str, value: Any, count: int) -> list[Point | None]:
    is_one = not is_list(value) or not any(one is None or is_list(one) for one in value)
    points = [
        None if one is None else finite(name, one) for one in ([value] * count if is_one else _each(name, value, count))
    ]
    if any(point is not None and point.shape not in [(2,), (3,)] for point in points):
        raise InputError(f"{name} must be one point (x, y), or one for each env")
    return [None if point is None else (float(point[0]), float(point[1])) for point in points]


def _track(track: Any) -> int | str | _core.Track | None:
    return track._core if isinstance(track, Track) else _named("a track", track)


def _named(what: str, place: Any) -> int | str | None:
    if isinstance(place, str | os.PathLike):
        return path_of(place)
    return None if place is None else whole(f"{what}'s index", place)
