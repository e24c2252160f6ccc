"""What a single environment and a batch have in common."""

import copy
import json
import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from hairpin import _core, _starts
from hairpin._arrays import Floats, layout_of, whole
from hairpin._core import CityEnv, CourierEnv, Env
from hairpin._models import label
from hairpin._options import Objects, Options
from hairpin._track import Track
from hairpin.errors import InputError

# Tracks and drivers given as objects are kept, so that a copy can restore the episodes that are still using them.
KEPT_OBJECTS = 256
FRAME_WIDTH, FRAME_HEIGHT = 640, 480
TIME_TRIAL, RACE, CITY, PURSUIT, COURIER = ENV_IDS = tuple(
    f"hairpin/{name}-v0" for name in ("TimeTrial", "Race", "City", "Pursuit", "Courier")
)
# The option that names each one's maps.
PLACES = {TIME_TRIAL: "track", RACE: "track", CITY: "city", PURSUIT: "city", COURIER: "terrain"}

Core = Env | CityEnv | CourierEnv


def known(env_id: str) -> str:
    """An environment's name, if it is one."""
    if env_id not in ENV_IDS:
        raise InputError(f"unknown environment {env_id!r}; expected one of {', '.join(ENV_IDS)}")
    return env_id


def _kept(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options to make a copy from. Their terrains stay as they are now, whatever is painted later."""
    return {key: copy.deepcopy(value) if key == "terrain" else value for key, value in options.items()}


class Simulation:
    """A batch of worlds in the core. A single environment is a batch of one."""

    render_mode: str | None
    metadata: dict[str, Any]
    _core: "Core"
    _env_id = TIME_TRIAL
    _is_multi_agent = False
    _agents = 1

    def _open(self, num_envs: int, options: Mapping[str, Any], render_mode: str | None, reward_terms: bool) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
        if "agents" in options and not self._is_multi_agent:
            raise InputError("`agents` needs hairpin.MultiAgentEnv or hairpin.pettingzoo.parallel_env")
        self._options, self._objects = _kept(options), Objects()
        core = self._make(whole("num_envs", num_envs), Options(options, self._objects))
        self._adopt(core, render_mode, reward_terms)

    def _make(self, num_envs: int, options: Options) -> Core:
        if self._env_id in (CITY, PURSUIT):
            return CityEnv(self._env_id == PURSUIT, num_envs, options.core)
        if self._env_id == COURIER:
            return CourierEnv(num_envs, options.core)
        return Env(self._env_id == RACE, num_envs, options.core)

    def _circuit(self, name: str) -> Env:
        if not isinstance(self._core, Env):
            raise AttributeError(f"`{name}` is for circuits, and {self._env_id} has none")
        return self._core

    def _city(self, name: str) -> CityEnv:
        if not isinstance(self._core, CityEnv):
            raise AttributeError(f"`{name}` is for cities, and {self._env_id} has none")
        return self._core

    def _adopt(self, core: Core, render_mode: str | None, reward_terms: bool) -> None:
        self._core, self.render_mode, self._reward_terms, self._started = core, render_mode, bool(reward_terms), False
        self._count, self._agents, self._interface, self._autoreset = json.loads(core.describe())
        self._size = sum(part["size"] for part in self._interface["observation"])
        self.metadata = {**self.metadata, "render_fps": _core.TICKS_PER_SECOND / self._interface["step_ticks"]}

    @property
    def observation_layout(self) -> dict[str, slice]:
        """Where each feature lies in an observation."""
        return layout_of(self._interface)

    @property
    def action_layout(self) -> dict[str, int]:
        """The index of each entry of an action."""
        return {name: index for index, name in enumerate(self._interface["actions"])}

    @property
    def tracks(self) -> list[Track]:
        """The track that each environment is on."""
        return [Track(self._circuit("tracks").track(env)) for env in range(self._count)]

    def state(self, *, final: bool = False) -> dict[str, NDArray[Any]]:
        """The raw state as arrays of shape (envs, cars, ...), with the agents first.

        With ``final``, an environment that the last step ended and reset is shown as it was at the end.
        """
        return self._core.state(bool(final))

    def events(self) -> list[dict[str, Any]]:
        """What the stewards and the arcade logged during the latest step: a row for each event, with its ``env``."""
        return [{"env": env, **event} for env, event in json.loads(self._circuit("events").events())]

    def trace(self) -> list[dict[str, Any]]:
        """What the minds did during the latest step, and why: a row for each change. It needs ``trace=True``."""
        return [{"env": env, **thought} for env, thought in json.loads(self._core.trace())]

    def route(self, *, env: int = 0, agent: int = 0) -> Floats:
        """In a city, points (N, 3) along the rest of an agent's route, about two metres apart.

        Off road they are along the cheapest way to the depot; or, with a hunter's place in ``state()``, along its path.
        """
        if isinstance(self._core, Env):
            raise AttributeError(f"`route` is for cities and terrains, and {self._env_id} has none")
        return self._core.route(whole("env", env), whole("agent", agent))

    def shift(self, car: int, *, env: int = 0, agent: int = 0) -> Floats:
        """In a city, move an agent's control to the car with this ``id`` in ``state()``. Gives its new observation."""
        env, agent = whole("env", env), whole("agent", agent)
        self._city("shift").shift(env, agent, min(whole("car", car), 2**32 - 1))
        observation: Floats = self._observe()[env * self._agents + agent]
        return observation

    def configure(self, **options: Any) -> None:
        """Change options, for a curriculum. Each environment takes them up at its next reset."""
        self._core.configure(Options(options, self._objects).core)
        self._objects.forget_all_but(KEPT_OBJECTS)
        for key, value in _kept(options).items():
            old = self._options.get(key)
            self._options[key] = {**old, **value} if isinstance(old, Mapping) and isinstance(value, Mapping) else value

    def snapshot(self) -> bytes:
        """The whole state of every environment, options included."""
        return self._core.snapshot()

    def _restore(self, snapshot: bytes) -> Floats:
        if not isinstance(snapshot, bytes | bytearray | memoryview):
            raise InputError(f"a snapshot is bytes, not {type(snapshot).__name__}")
        self._core.restore(bytes(snapshot))
        self._started = True
        return self._observe()

    def _spaces(self) -> tuple[Space[Any], Space[Any]]:
        bound, actions = _core.OBSERVATION_BOUND, len(self._interface["actions"])
        observations = label(Box(-bound, bound, (self._size,), np.float32), self._interface)
        return observations, Box(-1.0, 1.0, (actions,), np.float32)

    def _reset(self, seed: _starts.Seed, options: Mapping[str, Any]) -> None:
        if not options and not _starts.is_list(seed):
            fresh = None if self._started else secrets.randbits(64)
            self._core.reset_all(fresh if seed is None else whole("seed", seed))
        elif not isinstance(self._core, Env):
            self._core.reset(
                _starts.map_starts(PLACES[self._env_id], self._count, seed, options, first=not self._started)
            )
        else:
            self._core.reset(_starts.starts(self._count, seed, options, first=not self._started))
            tracks = options.get("track")
            listed = np.ravel(np.array(tracks, object))
            for track in dict.fromkeys(track for track in listed if isinstance(track, Track)):
                Options({}, self._objects).name(track)
            self._objects.forget_all_but(KEPT_OBJECTS)
        self._started = True

    def _blank(self) -> Floats:
        return np.empty((self._count * self._agents, self._size), np.float32)

    def _observe(self) -> Floats:
        self._core.observe(observations := self._blank())
        return observations

    def _frame(self, env: int) -> NDArray[np.uint8]:
        return self._core.render(env, (FRAME_WIDTH, FRAME_HEIGHT)).reshape(FRAME_HEIGHT, FRAME_WIDTH, 3)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_core": self.snapshot() if self._started else None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        options = Options(self._options, self._objects)
        for thing in list(self._objects.named.values()):
            options.name(thing)
        self._core = self._make(self._count, options)
        if state["_core"] is not None:
            self._core.restore(state["_core"])
