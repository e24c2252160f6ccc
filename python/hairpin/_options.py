"""Keyword options, and drivers written in Python, in the form that the core takes."""

import enum
import json
import os
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin import _core
from hairpin._arrays import Floats, PathLike, numbers, path_of
from hairpin._policy import Policy
from hairpin._track import Track
from hairpin.errors import InputError


class Agent(Protocol):
    """A driver with memory. If it has ``reset(mask)``, that is told which rows have begun a new episode."""

    def act(self, observations: Floats, /) -> ArrayLike:
        """Give a row of actions for each row of observations."""


Driver = PathLike | Policy | Agent | Callable[[Floats], ArrayLike]


def adapted(driver: object) -> Callable[[Floats, NDArray[np.bool_]], Floats]:
    """A Python driver as one function of the observations and of which episodes are fresh."""
    act, reset = getattr(driver, "act", driver), getattr(driver, "reset", None)
    if not callable(act):
        raise InputError(f"a driver must be a name, a Policy, a function or have act(), not {type(driver).__name__}")

    def drive(observations: Floats, fresh: NDArray[np.bool_]) -> Floats:
        if reset is not None and fresh.any():
            reset(fresh)
        actions = numbers("a driver's actions", act(observations), np.float32)
        if actions.ndim != 2:
            raise InputError(f"a driver must give a row of actions for each of {len(fresh)} rows, not {actions.shape}")
        return actions

    return drive


class Options:
    """Keyword options. Tracks and drivers that are objects get names, which then stand for them."""

    def __init__(self, options: Mapping[str, object]) -> None:
        self.core = _core.Options()
        self._drivers: dict[int, str] = {}
        for key, value in options.items():
            try:
                text = json.dumps(value, default=self._plain, allow_nan=False)
            except InputError as error:
                raise InputError(f"`{key}`: {error}") from None
            except (TypeError, ValueError, RecursionError) as error:
                raise InputError(f"`{key}` must hold finite numbers, names, lists or dicts: {error}") from None
            self.core.set(key, text)

    def name_driver(self, driver: object) -> str:
        """The name that stands for any kind of driver."""
        if isinstance(driver, str | os.PathLike):
            return path_of(driver)
        if isinstance(driver, Policy):
            return self.core.name_policy(driver._core)
        if id(driver) not in self._drivers:
            name = f"{getattr(driver, '__name__', type(driver).__name__)}#{len(self._drivers)}"
            self._drivers[id(driver)] = self.core.name_driver(name, adapted(driver))
        return self._drivers[id(driver)]

    def _plain(self, value: Any) -> object:
        if isinstance(value, Track):
            return self.core.name_track(value._core)
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, enum.Enum):
            return value.value
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, set | frozenset):
            return sorted(value)
        if isinstance(value, os.PathLike | Policy) or callable(getattr(value, "act", value)):
            return self.name_driver(value)
        raise InputError(f"cannot use a {type(value).__name__}")
