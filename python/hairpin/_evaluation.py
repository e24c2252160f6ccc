"""Racing a driver, and reporting how it did."""

import copy
import json
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from hairpin import _core
from hairpin._arrays import Doubles, Floats
from hairpin._envs import Flags, Info, TimeTrialVectorEnv
from hairpin._options import Driver, Options, unseen
from hairpin._policy import Policy
from hairpin.errors import InputError

AnyVectorEnv = VectorEnv[Any, Any, Any]
Wrapper = Callable[[AnyVectorEnv], AnyVectorEnv]


class Report:
    """The results of an evaluation. Printed, it is a table."""

    races: list[dict[str, Any]]
    """A row for each race."""

    def __init__(self, summary: dict[str, Any], races: list[dict[str, Any]], text: str) -> None:
        self._summary, self.races, self._text = summary, races, text

    def to_dict(self) -> dict[str, Any]:
        """The summary, with the version and the resolved settings: what ``hairpin eval --json`` prints."""
        return copy.deepcopy(self._summary)

    def __repr__(self) -> str:
        return self._text


def evaluate(driver: Driver, *, wrap: Wrapper | Sequence[Wrapper] | None = None, **options: Any) -> Report:
    """Race a driver, and report.

    ``options`` are an environment's, with ``races`` (the total) and ``seed``. ``wrap`` puts Gymnasium vector wrappers
    between the races and a Python driver or a policy, innermost first.
    """
    if not (wrap is None or callable(wrap) or isinstance(wrap, Sequence)):
        raise InputError(f"wrap must be a vector wrapper or a list of them, not {type(wrap).__name__}")
    changes = Options(unseen(options))
    evaluation, core = _core.Evaluation.begin(changes.name(driver), changes.core, wrap is None)
    if wrap is None:
        while not evaluation.step(core):
            pass
    else:
        _drive_wrapped(driver, _Races(evaluation, core), [wrap] if callable(wrap) else wrap)
    return Report(*json.loads(evaluation.report()))


class _Races(TimeTrialVectorEnv):
    """An evaluation's races, as an environment to wrap."""

    def __init__(self, evaluation: _core.Evaluation, core: _core.Env) -> None:
        self._adopt(core, None, reward_terms=True)
        self._describe()
        self._evaluation, self.over = evaluation, False

    def _reset(self, seed: object, options: object) -> None:
        self._evaluation.line_up(self._core)

    def step(self, actions: Any) -> tuple[Floats, Doubles, Flags, Flags, Info]:
        results = super().step(actions)
        self.over = self._evaluation.collect(self._core)
        return results


def _drive_wrapped(driver: Driver, races: _Races, wrappers: Sequence[Wrapper]) -> None:
    if isinstance(driver, str | os.PathLike):
        if not os.fspath(driver).endswith(".safetensors"):
            raise InputError(f"wrap needs a Python driver or a policy's file with no options, not `{driver}`")
        driver = Policy.load(driver)
    envs: AnyVectorEnv = races
    for wrapper in wrappers:
        envs = wrapper(envs)
    act, reset = getattr(driver, "act", driver), getattr(driver, "reset", None)
    assert callable(act)
    observations, _ = envs.reset()
    if reset is not None:
        reset(np.ones(races.num_envs, bool))
    while not races.over:
        observations, *_ = envs.step(act(observations))
