"""Weights move between PyTorch and policy files, and the example learns."""

import re
import runpy
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from conftest import ring
from torch import nn

import hairpin
from hairpin import Policy

torch.set_num_threads(1)
ENV = gym.make("hairpin/TimeTrial-v0")


def observations(size):
    """Over their whole range, which goes beyond where a policy clips its inputs."""
    return np.float32(np.random.default_rng(0).uniform(-1, 1, (500, size)) * np.linspace(0, 10, 500)[:, None])


def mlp(*middle, inputs=65, outputs=2):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(inputs, 13), *middle, nn.Linear(13, outputs))


class Custom(nn.Module):
    def __init__(self, activation):
        super().__init__()
        self.first, self.last, self.activation = nn.Linear(65, 9, bias=False), nn.Linear(9, 2), activation

    def forward(self, inputs):
        return self.last(self.activation(self.first(inputs)))


@pytest.mark.parametrize("network", [mlp(nn.ReLU()), mlp(nn.Sequential(nn.ReLU(), nn.Dropout())), Custom(torch.relu)])
def test_a_network_acts_the_same_from_a_policy_file(network, tmp_path):
    Policy.from_torch(network, env=ENV).save(tmp_path / "policy.safetensors")
    assert network.training
    inputs = observations(65)
    expected = network.eval()(torch.tensor(inputs)).clamp(-1, 1).detach()
    np.testing.assert_allclose(Policy.load(tmp_path / "policy.safetensors").act(inputs), expected, atol=1e-5)


def test_scaling_and_the_layout_go_into_the_policy():
    envs = gym.make_vec("hairpin/Race-v0", 2, observation=["rays:count=4"], step_s=0.05, extra_actions=["reverse"])
    network, inputs = mlp(nn.ReLU(), inputs=4, outputs=3).double(), observations(4)
    mean, scale = np.array([1, 2, -3, 0]), torch.tensor([0.5, 3, 1, 2])
    policy = Policy.from_torch(network, env=envs, mean=mean, scale=scale)
    expected = network((torch.tensor(inputs - mean) * scale).clamp(-6, 6)).clamp(-1, 1).detach()
    np.testing.assert_allclose(policy.act(inputs), expected, atol=1e-5)
    assert (policy.observation_layout, policy.step_s) == ({"rays": slice(0, 4)}, 0.05)


def test_any_of_the_environments_or_a_policy_gives_the_layout():
    name, network = "hairpin/TimeTrial-v0", mlp(nn.ReLU())
    policy, normalised = Policy.from_torch(network, env=ENV), gym.wrappers.NormalizeObservation(ENV)
    others = [hairpin.sb3.make_vec_env(name), hairpin.pettingzoo.parallel_env(name), hairpin.MultiAgentEnv(name)]
    for env in [policy, normalised, *others]:
        assert Policy.from_torch(network, env=env).observation == policy.observation


def test_a_shipped_policy_goes_to_torch_and_back_unchanged_and_can_be_trained_there():
    policy, random = Policy.load("racer-gt3"), torch.get_rng_state()
    network = policy.to_torch()
    assert torch.equal(torch.get_rng_state(), random)
    inputs = observations(network[1].in_features) / 10
    before = policy.act(inputs)
    np.testing.assert_allclose(network(torch.tensor(inputs)).detach(), before, atol=1e-4)
    np.testing.assert_array_equal(Policy.from_torch(network).act(inputs), before)

    network(torch.tensor(inputs)).square().mean().backward()
    torch.optim.SGD(network.parameters(), 1e-3).step()
    assert np.square(Policy.from_torch(network).act(inputs)).mean() < np.square(before).mean()
    np.testing.assert_array_equal(policy.act(inputs), before)


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (mlp(nn.Tanh()), {}, "cannot hold a Tanh"),
        (mlp(), {}, "computes something else"),
        (mlp(nn.ReLU()).append(nn.ReLU()), {}, "computes something else"),
        (Custom(torch.tanh), {}, "computes something else"),
        (nn.ModuleList([nn.Linear(65, 2)]), {}, "cannot be called"),
        (nn.ReLU(), {}, "has none"),
        (mlp(nn.ReLU(), inputs=64), {}, "takes 64 numbers, but an observation has 65"),
        (mlp(nn.ReLU(), outputs=1), {}, "must give 2 actions"),
        (mlp(nn.ReLU()), {"mean": [0, 0]}, "mean must be one number or 65"),
        (mlp(nn.ReLU()), {"scale": np.inf}, "scale holds NaN or infinity"),
        (mlp(nn.ReLU()), {"env": None}, "`env` must be one of Hairpin's"),
        (mlp(nn.ReLU()).state_dict(), {}, "expected a torch.nn.Module"),
        (nn.Linear(20_000, 20_000, device="meta"), {}, "over the limit"),
    ],
)
def test_a_network_that_a_policy_cannot_hold_is_refused(network, options, message):
    with pytest.raises(hairpin.HairpinError, match=re.escape(message)):
        Policy.from_torch(network, **{"env": ENV, **options})


def test_the_example_learns_to_lap_a_ring(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ring(60).save("ring.csv")
    flags = ["--track=ring.csv", "--steps=200000", "--envs=128", "--minibatch=512", "--width=32"]
    monkeypatch.setattr(sys, "argv", ["ppo.py", *flags])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "ppo.py"), run_name="__main__")
    report = hairpin.evaluate("policy.safetensors", track="ring.csv", races=16)
    assert report.to_dict()["clean_lap_rate"] >= 0.75
    assert "round 1 of" in capsys.readouterr().out
