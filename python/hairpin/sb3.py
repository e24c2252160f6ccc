"""The native batch as Stable-Baselines3's ``VecEnv``. docs/stable-baselines3.md describes it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin import _core
from hairpin._arrays import Floats, numbers, whole
from hairpin._envs import VECTOR_ENVS, Flags, Info, TimeTrialVectorEnv, selected
from hairpin._extras import extra
from hairpin._simulation import known
from hairpin.errors import InputError

with extra("sb3"):
    from stable_baselines3.common.vec_env import VecEnv

__all__ = ["make_vec_env"]

Indices = int | Iterable[int] | None
TIMED_OUT = "TimeLimit.truncated"
# What the batch offers, that makes sense from outside its steps.
SHARED = ("action_layout", "configure", "events", "observation_layout", "restore", "snapshot", "state", "tracks")


def make_vec_env(env_id: str, num_envs: int = 1, *, seed: int | None = None, **options: Any) -> "_BatchVecEnv":
    """A ``VecEnv`` that is stepped in Rust, and gives what a ``DummyVecEnv`` of single environments would.

    ``options`` are the environment's. With a ``seed``, the first reset gives environment i ``seed + i``.
    """
    for key, advice in [
        ("n_envs", "give `num_envs`"),
        ("env_kwargs", "give the options themselves"),
        ("autoreset_mode", "Stable-Baselines3 always resets in the same step"),
    ]:
        if key in options:
            raise InputError(f"make_vec_env takes no `{key}`; {advice}")
    kind = VECTOR_ENVS[known(env_id)]
    envs = _BatchVecEnv(kind(num_envs, autoreset_mode="same_step", **options))
    if seed is not None:
        envs.seed(whole("seed", seed))
    return envs


class _BatchVecEnv(VecEnv):  # type: ignore[misc]
    """What ``make_vec_env`` gives. It also has the batch's ``configure``, ``state``, ``snapshot`` and the like."""

    def __init__(self, batch: TimeTrialVectorEnv) -> None:
        self._batch, self._actions = batch, np.zeros(0, np.float32)
        super().__init__(batch.num_envs, batch.single_observation_space, batch.single_action_space)
        self.metadata = {key: batch.metadata[key] for key in ("render_modes", "render_fps")}

    def reset(self) -> Floats:
        """Start an episode everywhere, with what ``seed`` and ``set_options`` have been given since the last reset."""
        keys = {key for options in self._options for key in options or {}}
        self._batch._reset(self._seeds, {key: [(options or {}).get(key) for options in self._options] for key in keys})
        self._reset_seeds()
        self._reset_options()
        observations = self._batch._observe()
        self.reset_infos = _core.rows_of(self._batch._core.infos(self._batch._reward_terms), self.num_envs)
        return observations

    def step_async(self, actions: ArrayLike) -> None:
        """Take the next step's actions."""
        rows = numbers("actions", actions, np.float32)
        if rows.shape != self._batch.action_space.shape:
            raise InputError(f"expected actions of shape {self._batch.action_space.shape}, not {rows.shape}")
        self._actions = rows

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[Info]]:
        """Drive every environment for one step, and reset those whose episodes it ends."""
        core, with_terms, observations = self._batch._core, self._batch._reward_terms, self._batch._blank()
        rewards, terminated, truncated = core.step(self._actions, observations)
        infos = _core.rows_of({**core.infos(with_terms), TIMED_OUT: truncated}, self.num_envs)
        dones = terminated | truncated
        if len(ended := np.flatnonzero(dones)):
            last_observations, last_columns = core.finals(with_terms)
            last_infos = _core.rows_of(selected(last_columns, ended), len(ended))
            for env, observation, last in zip(ended.tolist(), last_observations, last_infos, strict=True):
                last[TIMED_OUT], last["terminal_observation"] = infos[env].pop(TIMED_OUT), observation
                self.reset_infos[env], infos[env] = infos[env], last
        return observations, rewards.astype(np.float32), dones, infos

    def close(self) -> None:
        """There is nothing to release."""

    def get_images(self) -> list[Any]:
        """A frame of each environment, if ``render_mode`` asks for them."""
        return list(self._batch.render() or [None] * self.num_envs)

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """An attribute for each of some environments."""
        chosen = self._chosen(indices)
        if attr_name == "tracks":
            tracks = self._batch.tracks
            return [[tracks[env]] for env in chosen]
        name = f"single_{attr_name}" if attr_name in ("observation_space", "action_space") else attr_name
        return [getattr(self._batch, name)] * len(chosen)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        """Refused, since no attribute would reach the simulation."""
        raise InputError(f"cannot set `{attr_name}` on a native batch; change its options with configure()")

    def env_method(self, method_name: str, *arguments: Any, indices: Indices = None, **options: Any) -> list[Any]:
        """Call ``configure`` on all the environments, or ``state``, ``render`` or ``get_wrapper_attr`` on some."""
        chosen = self._chosen(indices)
        if method_name == "configure":
            if len(set(chosen)) < self.num_envs:
                raise InputError("a native batch is configured as a whole, so `indices` cannot choose a part of it")
            self._batch.configure(*arguments, **options)
            return [None] * len(chosen)
        if method_name == "state":
            state = self._batch.state(*arguments, **options)
            return [selected(state, [env]) for env in chosen]
        if method_name == "render":
            return [self._batch._frame(env) if self.render_mode else None for env in chosen]
        if method_name == "get_wrapper_attr":
            return self.get_attr(arguments[0], chosen)
        raise InputError(f"env_method can call configure, state, render or get_wrapper_attr, not `{method_name}`")

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        """Never: there are no single environments to wrap."""
        return [False] * len(self._chosen(indices))

    def _chosen(self, indices: Indices) -> list[int]:
        return [range(self.num_envs)[env] for env in self._get_indices(indices)]

    def __getattr__(self, name: str) -> Any:
        if name in SHARED:
            return getattr(self._batch, name)
        raise AttributeError(f"Hairpin's VecEnv has no attribute {name!r}")
