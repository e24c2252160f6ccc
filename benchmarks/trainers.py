"""Other people's trainers on Hairpin: what the adapters cost, and whether their PPO learns to lap."""

import argparse
import functools
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from peers import free_envs
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import hairpin

HORIZON = 32
# Environments; the hidden layers' width, epochs and the minibatch. The third has SB3's own defaults for those three.
SHAPES = [(1024, 128, 4, 4096), (1024, 64, 4, 4096), (16, 64, 10, 64), (1024, 256, 10, 4096)]


def alternately(works: Sequence[Callable[[], object]], turns: int) -> list[list[float]]:
    """The processor seconds that each piece of work takes in each turn, after one to warm up."""
    seconds: list[list[float]] = [[] for _ in works]
    for turn in range(turns + 1):
        for work, taken in list(zip(works, seconds, strict=True))[:: 1 if turn % 2 else -1]:
            start = time.process_time()
            work()
            taken.append(time.process_time() - start)
    return [taken[1:] for taken in seconds]


def ratio(ours: list[float], theirs: list[float]) -> str:
    """The median over the turns, and its quartiles."""
    low, middle, high = statistics.quantiles(np.divide(ours, theirs).tolist(), method="inclusive")
    return f"{middle:.3f} ({low:.3f} to {high:.3f})"


class Stopwatch:
    """Passes everything on to an object, and notes the processor seconds of each of its steps."""

    def __init__(self, inner: Any) -> None:
        self.inner, self.seconds = inner, list[float]()

    def step(self, *arguments: Any) -> Any:
        start, results = time.process_time(), self.inner.step(*arguments)
        self.seconds.append(time.process_time() - start)
        return results

    def by_turn(self) -> Any:
        return np.reshape(self.seconds, (-1, HORIZON)).sum(axis=1)[1:]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)


def sb3_cost(arguments: argparse.Namespace) -> None:
    """SB3's PPO on Hairpin against the same on an environment that is free.

    The ratio holds all that differs: the adapter, the simulation, and SB3's own work on other numbers and on episodes
    that end. The last two columns are the time spent inside the first two, over SB3's time on the free environment.
    """
    print("| Envs | Network | Epochs | Minibatch | µs a sample, free | On Hairpin | Ratio | Adapter | Simulation |")
    print("|---|---|---|---|---|---|---|---|---|")
    for count, width, epochs, minibatch in SHAPES:
        ours = hairpin.sb3.make_vec_env("hairpin/TimeTrial-v0", count, track=arguments.track, threads=1)
        options: dict[str, Any] = {"n_steps": HORIZON, "batch_size": minibatch, "n_epochs": epochs, "device": "cpu"}
        options["policy_kwargs"] = {"net_arch": [width, width]}
        models = [PPO("MlpPolicy", envs, **options) for envs in [free_envs(count), ours]]
        batch: Any = ours._batch
        models[1].env = whole = Stopwatch(ours)
        batch._core = core = Stopwatch(batch._core)
        rounds = [functools.partial(model.learn, count * HORIZON, reset_num_timesteps=False) for model in models]
        free, real = alternately(rounds, arguments.turns)
        cells = [f"{1e6 * statistics.median(taken) / (count * HORIZON):.1f}" for taken in (free, real)]
        cells += [ratio(taken, free) for taken in (real, whole.by_turn() - core.by_turn(), core.by_turn())]
        print(f"| {count} | 2 x {width} | {epochs} | {minibatch} | {' | '.join(cells)} |", flush=True)


def sb3_laps(arguments: argparse.Namespace) -> None:
    """Train as docs/stable-baselines3.md does, and judge the model."""
    mishaps = ["off_course", "wall", "stuck", "wrong_way"]
    envs = hairpin.sb3.make_vec_env(
        "hairpin/TimeTrial-v0", 512, track=arguments.track, max_episode_s=60, end_on=mishaps, threads=1
    )
    model = PPO(
        "MlpPolicy",
        VecNormalize(VecMonitor(envs), gamma=0.985),
        n_steps=32,
        batch_size=2048,
        n_epochs=3,
        gamma=0.985,
        learning_rate=lambda left: 1.5e-3 * max(left, 0),
        policy_kwargs={"log_std_init": -1},
        seed=0,
        device="cpu",
    )
    start = time.process_time()
    model.learn(arguments.steps)
    print(f"{model.num_timesteps:,} steps in {time.process_time() - start:.0f} s of processor time")
    print(hairpin.evaluate(model, track=arguments.track, races=100))


def self_play(arguments: argparse.Namespace) -> None:
    """Agent-steps a second in races of eight agents, against as many time trials with the same observation."""
    races, agents, steps = 128, 8, 200
    options: dict[str, Any] = {"track": arguments.track, "observation": ["compact_race"], "threads": 1}
    options |= {"start": "random", "end_on": ["wall", "stuck", "wrong_way"]}
    multi = hairpin.MultiAgentEnv("hairpin/Race-v0", races, agents=agents, on_crash="respawn", **options)
    lone = gym.make_vec("hairpin/TimeTrial-v0", races * agents, **options)
    multi.reset(seed=0), lone.reset(seed=0)
    actions = np.random.default_rng(0).uniform(-1, 1, (steps, races, agents, 2)).astype(np.float32)

    def drive(envs: Any, batches: Any) -> None:
        for batch in batches:
            envs.step(batch)

    works = [lambda: drive(multi, actions), lambda: drive(lone, actions.reshape(steps, -1, 2))]
    ours, theirs = alternately(works, arguments.turns)
    rates = [steps * races * agents / statistics.median(taken) for taken in (ours, theirs)]
    print(f"{rates[0]:,.0f} agent-steps/s against {rates[1]:,.0f} time-trial steps/s: {ratio(theirs, ours)}")


def main() -> None:
    jobs = {"sb3-cost": sb3_cost, "sb3-laps": sb3_laps, "self-play": self_play}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--track", default="larkhill")
    parser.add_argument("--turns", type=int, default=15, help="of each side of a ratio")
    parser.add_argument("--steps", type=int, default=5_000_000, help="of training")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    jobs[arguments.job](arguments)


if __name__ == "__main__":
    main()
