"""The ``pixels`` feature as an image, for convolutional networks."""

import dataclasses
import math
from typing import Any, overload

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from hairpin._arrays import Floats
from hairpin._core import OBSERVATION_BOUND
from hairpin._simulation import Simulation
from hairpin.errors import InputError

AnyEnv = gymnasium.Env[Any, Any]
AnyVectorEnv = VectorEnv[Any, Any, Any]


@overload
def as_images(env: AnyEnv) -> AnyEnv: ...
@overload
def as_images(env: AnyVectorEnv) -> AnyVectorEnv: ...
def as_images(env: AnyEnv | AnyVectorEnv) -> AnyEnv | AnyVectorEnv:
    """Wrap an environment or a batch that observes ``pixels``, to give them as uint8 of shape (height, width, 1).

    With other features too, an observation is a dict of ``pixels`` and ``state``, which holds the others in order.
    """
    core = getattr(env, "unwrapped", env)
    if not isinstance(core, Simulation):
        raise InputError(f"as_images needs one of Hairpin's environments, not a {type(core).__name__}")
    features = (part["feature"].partition(":") for part in core._interface["observation"])
    options = {name: options for name, _, options in features}.get("pixels")
    if options is None:
        raise InputError('as_images needs an environment that observes them: pass observation=["pixels"]')
    given = env.single_observation_space if isinstance(env, VectorEnv) else env.observation_space
    if given != core._spaces()[0]:
        raise InputError(f"as_images must come before any wrapper that changes the observations; they are {given}")

    sides = dict(option.split("=") for option in options.split(","))
    split = _Split(core.observation_layout["pixels"], (int(sides["height"]), int(sides["width"]), 1))
    space = split.space(core._size)
    if not isinstance(env, VectorEnv):
        return gymnasium.wrappers.TransformObservation(env, split, space)
    if env.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
        raise InputError("as_images needs next-step or disabled resets, as Gymnasium's observation wrappers do")
    images: AnyVectorEnv = gymnasium.wrappers.vector.TransformObservation(env, split)
    images.single_observation_space, images.observation_space = space, batch_space(space, env.num_envs)
    return images


@dataclasses.dataclass(frozen=True)
class _Split:
    """Takes the image out of one observation, or out of each of a batch."""

    place: slice
    shape: tuple[int, int, int]

    def __call__(self, observations: Floats) -> Any:
        shades = observations[..., self.place] * np.float32(255)
        # Sensor noise takes shades out of range.
        image = np.rint(shades.clip(0, 255, out=shades), out=shades).astype(np.uint8)
        image = image.reshape(*observations.shape[:-1], *self.shape)
        state = np.concatenate([observations[..., : self.place.start], observations[..., self.place.stop :]], axis=-1)
        return {"pixels": image, "state": state} if state.shape[-1] else image

    def space(self, size: int) -> Space[Any]:
        """What it makes of an observation of so many numbers."""
        image, others = Box(0, 255, self.shape, np.uint8), size - math.prod(self.shape)
        return Dict(pixels=image, state=Box(-OBSERVATION_BOUND, OBSERVATION_BOUND, (others,))) if others else image
