"""What a rollout costs on Ray, and from that how many workers one learner can use. See docs/benchmarks.md."""

import argparse
import statistics
import tempfile

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hairpin

# Rounds to run, and those at the start that are left out, while the replay tables fill and the caches warm.
ROUNDS, SETTLING = 16, 4
STEPS = {"time-trial-ppo": 32_768, "racer-gt3": 32_768, "time-trial-qrsac": 16_384, "sophy": 16_384}


def measure(config: str, address: str) -> str:
    with tempfile.TemporaryDirectory() as out:
        steps, untested = ROUNDS * STEPS[config], {"every": 0}
        hairpin.train(
            config, steps=steps, selection=untested, threads=1, out=out, ray=address, workers=1, progress=False
        )
        events = EventAccumulator(out).Reload()
    logged = {
        name: [event.value for event in events.Scalars(f"workers/{name}")][SETTLING:]
        for name in ("megabytes", "driving_s", "round_s", "waiting_s")
    }
    megabytes, driving = statistics.median(logged["megabytes"]), statistics.median(logged["driving_s"])
    learning = statistics.median(
        whole - idle for whole, idle in zip(logged["round_s"], logged["waiting_s"], strict=True)
    )
    return f"| `{config}` | {megabytes:.1f} | {driving:.3f} | {learning:.3f} | {driving / learning:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="of a Ray cluster")
    address = parser.parse_args().address
    print("| Config | Rollout, MB | Driving it, s | Learning from it, s | Workers to keep up |\n|---|---|---|---|---|")
    for config in STEPS:
        print(measure(config, address), flush=True)


if __name__ == "__main__":
    main()
