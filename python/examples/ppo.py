"""Proximal policy optimisation (Schulman et al. 2017) in one file, with PyTorch: learn to lap, then race the result.

python ppo.py --track larkhill --out policy.safetensors
"""

import argparse
import dataclasses
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Normal

import hairpin


@dataclasses.dataclass(frozen=True)
class Settings:
    """Each is also a flag."""

    track: str = "larkhill"
    out: str = "policy.safetensors"
    seed: int = 0
    steps: int = 10_000_000  # in all, over every environment
    envs: int = 1024
    horizon: int = 32  # steps of each environment in a round
    epochs: int = 2  # passes over a round's steps
    minibatch: int = 2048
    width: int = 128  # of both hidden layers
    learning_rate: float = 1.5e-3  # it falls to 0 by the end
    discount: float = 0.985
    gae_lambda: float = 0.92
    clip: float = 0.2
    noise: float = 0.4  # the actions' standard deviation at first
    reward_scale: float = 0.01  # a step earns a few metres, and this brings returns near 1
    threads: int = 1  # for PyTorch, and for the environments


class Steps(NamedTuple):
    """Experience, with a row for each step."""

    inputs: Tensor
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor


def mlp(inputs: int, width: int, outputs: int, last_gain: float) -> nn.Sequential:
    """Linear layers with ReLUs between them, which is the form that a policy file holds."""
    layers = [nn.Linear(inputs, width), nn.Linear(width, width), nn.Linear(width, outputs)]
    for layer, gain in zip(layers, [2**0.5, 2**0.5, last_gain], strict=True):
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])


class Agent(nn.Module):  # type: ignore[misc]
    """An actor and a critic, with running statistics of what they observe."""

    def __init__(self, inputs: int, actions: int, settings: Settings) -> None:
        super().__init__()
        self.actor, self.critic = mlp(inputs, settings.width, actions, 0.01), mlp(inputs, settings.width, 1, 1.0)
        self.log_noise = nn.Parameter(torch.full((actions,), settings.noise).log())
        self.batches, self.mean, self.mean_square = 0, np.zeros(inputs), np.zeros(inputs)

    def note(self, observations: Any) -> None:
        self.batches += 1
        self.mean += (observations.mean(axis=0) - self.mean) / self.batches
        self.mean_square += (np.square(observations).mean(axis=0) - self.mean_square) / self.batches

    def scale(self) -> Any:
        # The floor keeps a number that hardly varies from being blown up.
        return 1 / np.sqrt(self.mean_square - self.mean**2 + 1e-4)

    def inputs(self, observations: Any) -> Tensor:
        """Scaled and clipped just as the exported policy will do it."""
        return torch.as_tensor((observations - self.mean) * self.scale(), dtype=torch.float32).clamp(-6, 6)

    def choices(self, inputs: Tensor) -> Any:
        return Normal(self.actor(inputs), self.log_noise.exp(), validate_args=False)

    def value(self, inputs: Tensor) -> Tensor:
        return torch.squeeze(self.critic(inputs), -1)


def collect(agent: Agent, envs: Any, observations: Any, settings: Settings) -> tuple[Steps, Any, float]:
    """Drive for a round. It gives the steps, the observations to go on from, and the mean reward."""
    rows, total = [], 0.0
    for _ in range(settings.horizon):
        agent.note(observations)
        inputs = agent.inputs(observations)
        choices = agent.choices(inputs)
        actions = choices.sample()
        observations, rewards, terminated, truncated, infos = envs.step(actions.numpy())
        total += rewards.mean()
        rewards = torch.as_tensor(rewards * settings.reward_scale, dtype=torch.float32)
        if truncated.any():
            # Only the clock stopped these cars, so they are credited with what they would have gone on to earn.
            rewards[truncated] += settings.discount * agent.value(agent.inputs(np.stack(infos["final_obs"][truncated])))
        goes_on = torch.as_tensor(~(terminated | truncated))
        rows.append((inputs, actions, choices.log_prob(actions).sum(-1), agent.value(inputs), rewards, goes_on))
    inputs, actions, log_probabilities, values, rewards, goes_on = map(torch.stack, zip(*rows, strict=True))

    # Generalised advantage estimation: A(t) = r(t) + discount * (V(t + 1) + lambda * A(t + 1)) - V(t).
    advantages, later = torch.zeros_like(rewards), agent.value(agent.inputs(observations))
    for step in reversed(range(settings.horizon)):
        advantages[step] = rewards[step] + settings.discount * goes_on[step] * later - values[step]
        later = values[step] + settings.gae_lambda * advantages[step]
    columns = inputs, actions, log_probabilities, advantages, advantages + values
    return Steps(*(column.flatten(0, 1) for column in columns)), observations, total / settings.horizon


def improve(agent: Agent, optimiser: torch.optim.Optimizer, steps: Steps, settings: Settings) -> None:
    """Make the better actions likelier, but not by much more than ``clip``."""
    for _ in range(settings.epochs):
        for chosen in torch.randperm(len(steps.inputs)).chunk(max(len(steps.inputs) // settings.minibatch, 1)):
            batch = Steps(*(column[chosen] for column in steps))
            advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
            choices = agent.choices(batch.inputs)
            ratio = (choices.log_prob(batch.actions).sum(-1) - batch.log_probabilities).exp()
            gain = torch.min(ratio * advantages, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
            # Beyond ±1 every action does the same, so nothing else would draw the mean back.
            excess = (choices.mean.abs() - 1).relu().square().mean()
            loss = 0.5 * (agent.value(batch.inputs) - batch.returns).square().mean() - gain.mean() + 0.1 * excess
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 1.0)
            optimiser.step()


def train(settings: Settings) -> hairpin.Policy:
    """Learn to lap from nothing."""
    torch.manual_seed(settings.seed)
    torch.set_num_threads(settings.threads)
    envs = gym.make_vec(
        "hairpin/TimeTrial-v0",
        num_envs=settings.envs,
        track=settings.track,
        max_episode_s=60,
        end_on=["off_course", "wall", "stuck", "wrong_way"],
        autoreset_mode="same_step",
        threads=settings.threads,
    )
    observations, _ = envs.reset(seed=settings.seed * settings.envs)
    agent = Agent(observations.shape[1], 2, settings)
    optimiser = torch.optim.Adam(agent.parameters(), eps=1e-5)

    rounds = max(settings.steps // (settings.envs * settings.horizon), 1)
    for done in range(rounds):
        optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - done / rounds)
        with torch.no_grad():
            steps, observations, reward = collect(agent, envs, observations, settings)
        improve(agent, optimiser, steps, settings)
        if done % 20 == 0:
            print(f"round {done + 1} of {rounds}: {reward:.2f} reward a step", flush=True)
    return hairpin.Policy.from_torch(agent.actor, env=envs, mean=agent.mean, scale=agent.scale())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in dataclasses.asdict(Settings()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default, help=f"({default})")
    settings = Settings(**vars(parser.parse_args()))
    policy = train(settings)
    policy.save(settings.out)
    print(hairpin.evaluate(policy, track=settings.track, races=16))


if __name__ == "__main__":
    main()
