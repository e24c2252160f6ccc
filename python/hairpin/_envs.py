"""The environments, as Gymnasium's ``Env`` and ``VectorEnv``."""

import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from hairpin import _starts
from hairpin._arrays import Doubles, Floats, numbers, whole
from hairpin._simulation import CITY, COURIER, PURSUIT, RACE, TIME_TRIAL, Simulation
from hairpin.errors import InputError

Flags = NDArray[np.bool_]
Info = dict[str, Any]


class TimeTrialEnv(Simulation, gymnasium.Env[Floats, ArrayLike]):
    """One car against the clock. docs/environments.md lists the options."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, reward_terms: bool = False, **options: Any) -> None:
        mode = options.get("autoreset_mode", "disabled")
        if not isinstance(mode, AutoresetMode) and mode not in [known.name.lower() for known in AutoresetMode]:
            raise InputError(f"unknown `autoreset_mode` {mode!r}; a single environment never resets itself")
        self._open(1, {**options, "autoreset_mode": "disabled"}, render_mode, reward_terms)
        self.observation_space, self.action_space = self._spaces()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """Start an episode. ``options`` may give its ``track``, ``s``, ``offset`` and ``speed``.

        On a map they are its ``city`` or ``terrain``, ``origin``, ``heading`` and ``destination``.
        """
        self._reset(seed, options or {})
        super().reset(seed=None if seed is None else whole("seed", seed))
        return self._observe()[0], _first(self._core.infos(self._reward_terms))

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        """Drive for one step."""
        entries, observations = numbers("action", action, np.float32), self._blank()
        if entries.shape != self.action_space.shape:
            raise InputError(f"expected an action of shape {self.action_space.shape}, not {entries.shape}")
        reward, terminated, truncated = self._core.step(entries[None], observations)
        info = _first(self._core.infos(self._reward_terms))
        return observations[0], reward.item(), terminated.item(), truncated.item(), info

    def restore(self, snapshot: bytes) -> Floats:
        """Go back to a snapshot, from this process or another, and return the observation there."""
        observation: Floats = self._restore(snapshot)[0]
        return observation

    def render(self) -> Any:
        """The view from above with a dashboard, as an RGB array, if ``render_mode`` asks for one."""
        return self._frame(0) if self.render_mode else None


class TimeTrialVectorEnv(Simulation, VectorEnv[Floats, ArrayLike, NDArray[Any]]):
    """A batch of time trials, stepped together in Rust."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self, num_envs: int = 1, *, render_mode: str | None = None, reward_terms: bool = False, **options: Any
    ) -> None:
        self._open(num_envs, options, render_mode, reward_terms)
        self._describe()

    def _describe(self) -> None:
        self.num_envs, self._everyone = self._count, np.ones(self._count, bool)
        self.metadata["autoreset_mode"] = AutoresetMode[self._autoreset.upper()]
        self.single_observation_space, self.single_action_space = self._spaces()
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @functools.cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """Made when first asked for, since its bounds take nearly as much memory as the simulation."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: _starts.Seed = None, options: Info | None = None) -> tuple[Floats, Info]:
        """Start episodes. A whole ``seed`` gives environment i ``seed + i``.

        ``options`` may give ``track``, ``s``, ``offset`` and ``speed``, each for all or as a list, and ``reset_mask``.
        On a map the first four are ``city`` or ``terrain``, ``origin``, ``heading`` and ``destination``.
        """
        self._reset(seed, options or {})
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        observations, chosen = self._observe(), _starts.mask(self.num_envs, options or {})
        return observations, _masked(self._core.infos(self._reward_terms), chosen)

    def step(self, actions: ArrayLike) -> tuple[Floats, Doubles, Flags, Flags, Info]:
        """Drive every environment for one step."""
        rows, observations = numbers("actions", actions, np.float32), self._blank()
        if rows.shape != self.action_space.shape:
            raise InputError(f"expected actions of shape {self.action_space.shape}, not {rows.shape}")
        rewards, terminated, truncated = self._core.step(rows, observations)
        infos = _masked(self._core.infos(self._reward_terms), self._everyone)
        if self._autoreset == "same_step" and (ended := terminated | truncated).any():
            last_observations, last_infos = self._core.finals(self._reward_terms)
            final = np.full(self.num_envs, None, object)
            for env, observation in zip(np.flatnonzero(ended).tolist(), last_observations, strict=True):
                final[env] = observation
            infos.update(final_obs=final, _final_obs=ended)
            infos.update(final_info=_masked(last_infos, ended), _final_info=ended.copy())
        return observations, rewards, terminated, truncated, infos

    def restore(self, snapshot: bytes) -> Floats:
        """Go back to a snapshot, from this process or another, and return the observations there."""
        return self._restore(snapshot)

    def render(self) -> Any:
        """A view from above for each environment, as RGB arrays, if ``render_mode`` asks for them."""
        return tuple(self._frame(env) for env in range(self.num_envs)) if self.render_mode else None


class RaceEnv(TimeTrialEnv):
    """A race against a field."""

    _env_id = RACE


class RaceVectorEnv(TimeTrialVectorEnv):
    """A batch of races, stepped together in Rust."""

    _env_id = RACE


class CityEnv(TimeTrialEnv):
    """Reach a destination lawfully and safely. docs/city.md lists the options."""

    _env_id = CITY


class CityVectorEnv(TimeTrialVectorEnv):
    """A batch of errands, stepped together in Rust."""

    _env_id = CITY


class PursuitEnv(TimeTrialEnv):
    """Chase, flee, or race between checkpoints, through traffic. docs/pursuit.md has the missions."""

    _env_id = PURSUIT


class PursuitVectorEnv(TimeTrialVectorEnv):
    """A batch of pursuits, stepped together in Rust."""

    _env_id = PURSUIT


class CourierEnv(TimeTrialEnv):
    """Bring cargo over wild country, past those who want it. docs/courier.md lists the options."""

    _env_id = COURIER


class CourierVectorEnv(TimeTrialVectorEnv):
    """A batch of deliveries, stepped together in Rust."""

    _env_id = COURIER


VECTOR_ENVS = {
    TIME_TRIAL: TimeTrialVectorEnv,
    RACE: RaceVectorEnv,
    CITY: CityVectorEnv,
    PURSUIT: PursuitVectorEnv,
    COURIER: CourierVectorEnv,
}


def selected(infos: Info, index: Any) -> Info:
    """A batch's infos, with each array indexed."""
    return {
        key: selected(values, index) if isinstance(values, dict) else values[index] for key, values in infos.items()
    }


def _first(infos: Info) -> Info:
    return {key: _first(values) if isinstance(values, dict) else values.item() for key, values in infos.items()}


def _masked(infos: Info, mask: Flags) -> Info:
    """Gymnasium's form: beside each key a ``_key`` says which environments have it, and the others hold zero."""
    partial = np.count_nonzero(mask) < len(mask)
    for key, values in list(infos.items()):
        if isinstance(values, dict):
            _masked(values, mask)
        elif partial:
            values[~mask] = 0
        infos["_" + key] = mask.copy()
    return infos
