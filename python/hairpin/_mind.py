"""Minds with leaves written in Python, and trying a mind out alone."""

import dataclasses
import json
import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np

from hairpin import _core
from hairpin._arrays import PathLike, path_of, whole
from hairpin.errors import InputError

Entry = float | str
Status = Literal["running", "success", "failure"]
_STATUSES = ("running", "success", "failure")
_LARGEST = float(np.finfo(np.float32).max)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Call:
    """What a leaf is given. What it puts in ``blackboard``, ``outputs`` and ``scratch`` is kept, in snapshots too."""

    car: int
    """The seat of the car whose mind this is."""
    phase: Literal["start", "update", "stop"]
    """``update`` follows an answer of ``running``. ``stop`` says that it is being halted, and needs no answer."""
    time: float
    """Seconds since the start of the race."""
    elapsed: float
    """Seconds since the leaf began."""
    target: int | None
    """The seat that a package has aimed it at."""
    ports: Mapping[str, Entry]
    """What the file gives it."""
    senses: Mapping[str, float]
    """What the car knows."""
    blackboard: dict[str, Entry]
    """The entries that the file declares."""
    outputs: dict[str, Entry]
    """Values for the ports that the file gave as ``{entry}``."""
    scratch: list[float]
    """Four numbers that last from its start to its end."""


Leaf = Callable[[Call], Status | bool | None]


def _entry(name: str, value: object) -> Entry:
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Real | np.bool_) and math.fabs(value) <= _LARGEST:
        return float(value)
    raise InputError(f"`{name}` must be text or a finite number, not {value!r}")


def _adapted(name: str, leaf: Leaf, names: list[str]) -> Callable[..., Any]:
    """A leaf as the core calls it. ``names`` are those of its world's senses."""
    if not callable(leaf):
        raise InputError(f"the leaf `{name}` must be a function, not {type(leaf).__name__}")

    def act(moment: tuple[Any, ...], data: tuple[Any, ...]) -> tuple[Any, ...]:
        ports, before, sensed, scratch = data
        when = dict(zip(("car", "phase", "time", "elapsed", "target"), moment, strict=True))
        senses = dict(zip(names, sensed, strict=True))
        call = Call(**when, ports=ports, senses=senses, blackboard=dict(before), outputs={}, scratch=list(scratch))
        answer: object = leaf(call)
        if call.phase == "stop" or answer is None or isinstance(answer, bool | np.bool_):
            answer = "success" if call.phase == "stop" or answer is None or answer else "failure"
        if not isinstance(answer, str) or answer not in _STATUSES:
            raise InputError(f"the leaf `{name}` must give True, False, None or one of {_STATUSES}, not {answer!r}")
        kept = [_entry("scratch", number) for number in call.scratch]
        if len(kept) != len(scratch) or any(isinstance(number, str) for number in kept):
            raise InputError(f"the leaf `{name}` must leave {len(scratch)} numbers in `scratch`, not {call.scratch!r}")
        outputs = [(key, _entry(key, value)) for key, value in call.outputs.items()]
        entries = [(key, _entry(key, value)) for key, value in call.blackboard.items() if value is not before.get(key)]
        return _STATUSES.index(answer), kept, outputs, entries

    return act


class Rehearsal:
    """One mind on its own, with you for its world. Each verb runs until it is halted."""

    def __init__(self, core: _core.Rehearsal, /) -> None:
        self._core = core

    def think(self, **senses: float) -> list[dict[str, Any]]:
        """Set some senses, which keep their values, and think once. Gives a row for each change, with its ``why``."""
        for name, value in senses.items():
            if isinstance(_entry(name, value), str):
                raise InputError(f"`{name}` must be a number, not {value!r}")
        return list(json.loads(self._core.think({name: float(value) for name, value in senses.items()})))

    @property
    def status(self) -> str | None:
        """What the main tree said last: ``running``, ``success`` or ``failure``."""
        return self._core.status()

    @property
    def running(self) -> str:
        """An outline of what is running just now."""
        return "\n".join("  " * depth + text for depth, text in self._core.running())

    @property
    def blackboard(self) -> dict[str, Entry]:
        """A copy of its entries."""
        return self._core.blackboard()


class Mind:
    """A mind's files, read and checked. It is a driver wherever a name is."""

    def __init__(self, name: str, leaves: Mapping[str, Leaf], sources: Mapping[str, str], world: str, /) -> None:
        self._name, self._leaves, self._world = name, dict(leaves), world
        senses: list[str] = []
        adapted = {key: _adapted(key, leaf, senses) for key, leaf in leaves.items()}
        self._core = _core.Mind(name, adapted, dict(sources), self._world)
        senses.extend(self._core.senses())

    @classmethod
    def load(
        cls, name: PathLike, *, leaves: Mapping[str, Leaf] | None = None, city: bool = False, offroad: bool = False
    ) -> "Mind":
        """Read a TOML or XML file or a built-in mind, with any options, as in ``"mind:strategist:skill=0.8"``.

        ``leaves`` are functions for the file to name. Each takes a :class:`Call`, and gives ``"running"``,
        ``"success"`` (or True, or None) or ``"failure"`` (or False). With ``city``, it has a city's senses and verbs,
        and with ``offroad`` a hunter's.
        """
        leaves = {} if leaves is None else leaves
        if not isinstance(leaves, Mapping) or not all(isinstance(key, str) for key in leaves):
            raise InputError("`leaves` must be a dict from names to functions")
        if city and offroad:
            raise InputError("a mind is for one world; give `city` or `offroad`, and not both")
        return cls(path_of(name), leaves, {}, "city" if city else "offroad" if offroad else "")

    def rehearse(self, *, seed: int = 0) -> Rehearsal:
        """Start it on its own, with every sense at 0."""
        return Rehearsal(self._core.rehearse(whole("`seed`", seed)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Mind, (self._name, self._leaves, self._core.sources(), self._world)

    def __repr__(self) -> str:
        return repr(self._core)
