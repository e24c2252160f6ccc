"""The learner on a GPU beside the CPU: whether it learns the same, how fast, and whether the result laps."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

SMALL = ["net.hidden=[48,32]", "ppo.envs=32", "ppo.horizon=16", "ppo.minibatch=128", "ppo.learning_rate=1e-3"]
SMALL += ["qrsac.envs=16", "qrsac.updates=1", "qrsac.batch=64", "qrsac.warm_up=1600", "qrsac.learning_rate=1e-3"]
SIZES = {
    "PPO, 2x128": ("time-trial-ppo", []),
    "PPO, 4x1024, minibatches of 8,192": ("time-trial-ppo", ["net.hidden=[1024,1024,1024,1024]", "ppo.minibatch=8192"]),
    "QR-SAC, 2x256, batches of 256": ("time-trial-qrsac", []),
    "QR-SAC, 4x2048, batches of 1,024": (
        "time-trial-qrsac",
        ["net.hidden=[2048,2048,2048,2048]", "qrsac.batch=1024", "qrsac.learning_rate=1e-4"],
    ),
}


class Program:
    """A build of the ``hairpin`` program, which keeps its runs in a folder."""

    def __init__(self, path: str, folder: str) -> None:
        self.path, self.folder = path, folder

    def run(self, *arguments: str) -> Any:
        return json.loads(subprocess.run([self.path, *arguments, "--json"], check=True, stdout=subprocess.PIPE).stdout)

    def train(self, config: str, device: str, *settings: str) -> Any:
        flags = [f"--set={setting}" for setting in [f"device={device}", "selection.every=0", *settings]]
        return self.run("train", config, "--out", tempfile.mkdtemp(dir=self.folder), *flags)

    def weights(self, config: str, device: str, *settings: str) -> np.ndarray:
        tensors = load_file(self.train(config, device, *SMALL, *settings)["policy"])
        return np.concatenate([tensors[name].ravel() for name in sorted(tensors) if "weight" in name])


def agreement(program: Program, devices: list[str]) -> None:
    """Batches of one shard draw the same random numbers on any device, so the runs differ only by rounding."""
    print("| Config | Device | Weights' distance from the CPU's, as a share of how far those moved |\n|---|---|---|")
    for config, steps in [("time-trial-ppo", "steps=1024"), ("time-trial-qrsac", "steps=2048")]:
        cpu = program.weights(config, "cpu", steps)
        moved = cpu - program.weights(config, "cpu", steps, "ppo.learning_rate=0", "qrsac.learning_rate=0")
        for device in devices:
            apart = program.weights(config, device, steps) - cpu
            print(f"| {config} | {device} | {np.linalg.norm(apart) / np.linalg.norm(moved):.1e} |", flush=True)


def speed(program: Program, devices: list[str]) -> None:
    """A short run is taken from a long one, which leaves out the time that kernels take to compile."""

    def rate(config: str, device: str, settings: list[str]) -> str:
        short, long = (program.train(config, device, *settings, "qrsac.warm_up=0", f"minutes={m}") for m in [0.05, 0.3])
        return f"{(long['updates'] - short['updates']) / (long['seconds'] - short['seconds']):.1f}"

    print(f"| Updates a second | cpu | {' | '.join(devices)} |\n|---|---|{'---|' * len(devices)}")
    for label, (config, settings) in SIZES.items():
        print(f"| {label} | {' | '.join(rate(config, device, settings) for device in ['cpu', *devices])} |", flush=True)


def laps(program: Program, devices: list[str]) -> None:
    print("| Device | Over the reference after 5 M steps of PPO | Clean laps |\n|---|---|---|")
    for device in ["cpu", *devices]:
        report = program.run("eval", program.train("time-trial-ppo", device, "steps=5000000")["policy"], "--races=100")
        over = report["mean_lap_s"] / report["reference_lap_s"] - 1
        print(f"| {device} | {over:.1%} | {report['clean_lap_rate']:.0%} |", flush=True)


def main() -> None:
    parts = {"agreement": agreement, "speed": speed, "laps": laps}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="`hairpin`, built with the devices' features")
    parser.add_argument("devices", nargs="+", help="wgpu, cuda or both")
    parser.add_argument("--part", action="append", choices=parts, help="all of them, unless some are named")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.part or parts:
            parts[part](Program(str(arguments.program.resolve()), folder), arguments.devices)


if __name__ == "__main__":
    main()
