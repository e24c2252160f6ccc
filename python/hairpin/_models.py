"""Stable-Baselines3's models as drivers. They are known by their methods, so the library is not imported."""

import json
from typing import Any, Protocol

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from hairpin.errors import InputError

# Saved models hold this attribute, so its name stays.
LABEL = "hairpin_interface"


class Model(Protocol):
    """An algorithm or a policy of Stable-Baselines3."""

    observation_space: Any

    def predict(self, observation: Any, state: Any, episode_start: Any, deterministic: bool) -> Any:
        """Give the actions, and any recurrent state."""


def is_model(driver: object) -> bool:
    """Whether it drives by ``predict``. A driver that has ``act`` as well drives by that."""
    return hasattr(driver, "predict") and hasattr(driver, "observation_space") and not hasattr(driver, "act")


def label(space: Box, interface: dict[str, Any]) -> Box:
    """Note on an observation space what its numbers mean. A model keeps and saves the space that it was trained on."""
    setattr(space, LABEL, json.dumps(interface))
    return space


def interface_of(owner: object) -> str | None:
    """The label on the observation space of a model or an environment, if it has one."""
    space = getattr(owner, "single_observation_space", None) or getattr(owner, "observation_space", None)
    if callable(space) and (agents := getattr(owner, "possible_agents", None)):
        space = space(agents[0])
    return getattr(space, LABEL, None)


class ModelDriver:
    """Drives by a model's likeliest actions, through the statistics of any ``VecNormalize`` that it has."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._statistics = getattr(model, "get_vec_normalize_env", lambda: None)()
        self._memory: object = None
        self._fresh: NDArray[np.bool_] | None = None

    def reset(self, mask: NDArray[np.bool_]) -> None:
        """Have a recurrent model forget the rows whose episodes have just begun."""
        self._fresh, self._memory = mask, None if mask.all() else self._memory

    def act(self, observations: Any) -> Any:
        """A row of actions for each row of observations."""
        try:
            inputs = observations if self._statistics is None else self._statistics.normalize_obs(observations)
            actions, self._memory = self._model.predict(inputs, self._memory, self._fresh, deterministic=True)
        except ValueError as error:
            advice = "give the `observation`, and as `wrap` any wrappers, that it was trained with"
            raise InputError(f"the model refused its observations; {advice}. It said: {error}") from error
        self._fresh = None
        return actions
