"""Moving weights between a policy and a PyTorch network."""

import copy
import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hairpin import _core
from hairpin._arrays import Floats, finite, layout_of, numbers
from hairpin._extras import extra
from hairpin._models import interface_of
from hairpin._policy import Policy
from hairpin.errors import InputError

with extra("torch"):
    import torch
    from torch import nn

# As many as fit in the largest policy file.
MAX_WEIGHTS = 250_000_000
FORM = "a policy is Linear layers with a ReLU between each two"


class Scaling(nn.Module):  # type: ignore[misc]
    """What a policy does to an observation before its first layer. It remembers the policy's layout."""

    mean: torch.Tensor
    scale: torch.Tensor

    def __init__(self, interface: str, mean: Floats, scale: Floats) -> None:
        super().__init__()
        self.interface = interface
        self.register_buffer("mean", torch.tensor(mean))
        self.register_buffer("scale", torch.tensor(scale))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return ((observations - self.mean) * self.scale).clamp(-_core.INPUT_LIMIT, _core.INPUT_LIMIT)


def network_of(policy: _core.Policy) -> nn.Sequential:
    """A policy's scaling, its layers and the clipping of its actions."""
    (mean, scale), *layers = policy.arrays()
    modules: list[nn.Module] = [Scaling(policy.interface(), mean, scale)]
    for weight, bias in layers:
        # Drawing first weights would move on the caller's random numbers.
        linear = nn.Linear(len(weight) // len(bias), len(bias), device="meta")
        linear.weight = nn.Parameter(torch.from_numpy(weight.reshape(len(bias), -1)))
        linear.bias = nn.Parameter(torch.from_numpy(bias))
        modules += [linear, nn.ReLU()]
    return nn.Sequential(*modules[:-1], nn.Hardtanh())


def policy_of(network: nn.Module, env: object, mean: ArrayLike | None, scale: ArrayLike | None) -> _core.Policy:
    """The policy that acts as a network does."""
    if not isinstance(network, nn.Module):
        raise InputError(f"expected a torch.nn.Module, not a {type(network).__name__}")
    if (count := sum(weights.numel() for weights in network.parameters())) > MAX_WEIGHTS:
        raise InputError(f"the network has {count:,} weights, over the limit of {MAX_WEIGHTS:,}")
    network = copy.deepcopy(network).to("cpu", torch.float64).eval()
    own = next((module for module in network.modules() if isinstance(module, Scaling)), None)
    interface, linears = _interface(env, own), _linears(network)
    size = max(place.stop for place in layout_of(json.loads(interface)).values())
    if linears[0].in_features != size:
        raise InputError(f"the network takes {linears[0].in_features} numbers, but an observation has {size}")
    layers = [_arrays(f"layer {index}", linear) for index, linear in enumerate(linears)]

    if own is not None:
        if mean is not None or scale is not None:
            raise InputError("a network from to_torch has its own `mean` and `scale`")
        scaling = [_vector("mean", own.mean, size), _vector("scale", own.scale, size)]
    elif mean is None and scale is None:
        # Observations reach ±10 and a policy clips its inputs at ±6. Halving them and doubling the weights is exact.
        scaling, layers[0][0] = [_vector("mean", 0, size), _vector("scale", 0.5, size)], 2 * layers[0][0]
    else:
        scaling = [
            _vector("mean", 0 if mean is None else mean, size),
            _vector("scale", 1 if scale is None else scale, size),
        ]
    policy = _core.Policy.from_arrays(interface, scaling, layers)
    _check_chain(network, ([] if own is None else [own]), linears)
    return policy


def _interface(env: object, own: Scaling | None) -> str:
    if env is None and own is not None:
        return own.interface
    interface = env._core.interface() if isinstance(env, Policy) else interface_of(env)
    interface = interface or interface_of(getattr(env, "unwrapped", None))
    if interface is None:
        raise InputError(f"`env` must be one of Hairpin's environments or a Policy, not {type(env).__name__}")
    return interface


def _linears(network: nn.Module) -> list[nn.Linear]:
    harmless = nn.Linear | nn.ReLU | nn.Hardtanh | nn.Identity | nn.Flatten | nn.Dropout | Scaling
    for module in network.modules():
        if not (isinstance(module, harmless) or list(module.children())):
            raise InputError(f"{FORM}, so it cannot hold a {type(module).__name__}")
    if linears := [module for module in network.modules() if isinstance(module, nn.Linear)]:
        return linears
    raise InputError(f"{FORM}, and the network has none")


def _arrays(name: str, linear: nn.Linear) -> list[Floats]:
    bias = 0 if linear.bias is None else linear.bias
    weight = _vector(f"{name}'s weight", linear.weight.flatten(), linear.weight.numel())
    return [weight, _vector(f"{name}'s bias", bias, linear.out_features)]


def _vector(name: str, values: ArrayLike | torch.Tensor, size: int) -> Floats:
    plain = values.detach().to("cpu", torch.float64).numpy() if isinstance(values, torch.Tensor) else values
    array = finite(name, numbers(name, plain, np.float32))
    if array.shape not in [(), (size,)]:
        raise InputError(f"{name} must be one number or {size}, not shape {array.shape}")
    return np.full(size, array, np.float32)


def _check_chain(network: nn.Module, scaling: Sequence[Scaling], linears: Sequence[nn.Linear]) -> None:
    """A ``forward`` can do anything with its layers, so the network is tried against what the policy will do."""
    chain = nn.Sequential(*scaling, *[module for linear in linears for module in (linear, nn.ReLU())][:-1])
    noise = np.random.default_rng(0).uniform(-1, 1, (256, linears[0].in_features))
    inputs = torch.from_numpy(noise * np.geomspace(0.01, _core.OBSERVATION_BOUND, len(noise))[:, None])
    with torch.no_grad():
        try:
            theirs, ours = network(inputs), chain(inputs).clamp(-1, 1)
        except (RuntimeError, TypeError, NotImplementedError) as error:
            raise InputError(f"the network cannot be called with a batch of observations: {error}") from error
    if not (
        isinstance(theirs, torch.Tensor) and theirs.shape == ours.shape and ours.allclose(theirs.clamp(-1, 1), 0, 1e-9)
    ):
        raise InputError(f"{FORM} and nothing after the last, but the network computes something else")
