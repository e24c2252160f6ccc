"""Trained drivers."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin import _core
from hairpin._arrays import Floats, PathLike, layout_of, numbers, path_of, wrapped
from hairpin.errors import InputError

if TYPE_CHECKING:
    import torch


class Policy:
    """A trained driver. It carries the layout of the observations that it was trained on."""

    def __init__(self, core: _core.Policy, /) -> None:
        self._core = wrapped(core, _core.Policy, "Policy.load or hairpin.train")
        self._interface: dict[str, Any] = json.loads(core.interface())

    @classmethod
    def load(cls, path: PathLike) -> "Policy":
        """Read a policy's ``.safetensors`` file, or take a shipped one: ``time-trial-gt3`` or ``racer-gt3``."""
        return cls(_core.Policy.load(path_of(path)))

    @classmethod
    def from_torch(
        cls,
        network: "torch.nn.Module",
        *,
        env: object = None,
        mean: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> "Policy":
        """Copy a network of ``Linear`` layers with a ReLU between each two. Its outputs are clipped to ±1.

        ``env`` is the environment that it was made for, or a policy with the same layout; a network from ``to_torch``
        needs none. With ``mean`` or ``scale``, its input is ``(observation - mean) * scale``, clipped to ±6.
        """
        from hairpin import _torch

        return cls(_torch.policy_of(network, env, mean, scale))

    def to_torch(self) -> "torch.nn.Sequential":
        """A copy as a trainable network, from raw observations to clipped actions."""
        from hairpin import _torch

        return _torch.network_of(self._core)

    def save(self, path: PathLike) -> None:
        """Write it, whole or not at all."""
        self._core.save(path_of(path))

    def act(self, observations: ArrayLike) -> Floats:
        """The action for one observation, or for each of a batch."""
        array = numbers("observations", observations, np.float32)
        if array.ndim == 0 or array.shape[-1] == 0:
            raise InputError(f"expected an observation or a batch of them, not shape {array.shape}")
        actions = self._core.act(array.reshape(-1, array.shape[-1]))
        return actions.reshape(*array.shape[:-1], actions.shape[1])

    @property
    def observation(self) -> list[str]:
        """Its features with their options, to pass as an environment's ``observation``."""
        return [part["feature"] for part in self._interface["observation"]]

    @property
    def observation_layout(self) -> dict[str, slice]:
        """Where each feature lies in an observation."""
        return layout_of(self._interface)

    @property
    def step_s(self) -> float:
        """Seconds between its decisions."""
        return float(self._interface["step_ticks"] / _core.TICKS_PER_SECOND)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._core.to_bytes(),)

    def __repr__(self) -> str:
        return repr(self._core)


def _from_bytes(contents: bytes) -> Policy:
    return Policy(_core.Policy.from_bytes(contents))
