"""What each part of the `sophy` regime is worth: a short run without it, and then races from last on the grid."""

import argparse
import tempfile
from typing import Any

import hairpin

NO_CONTACT = dict.fromkeys(["contact", "rear_end", "unsporting", "crowding"], 0)
OTHER_SCENARIOS = ["alone", "one_rival", "two_rivals", "three_rivals", "grid_start", "slipstream", "corner"]
CHANGES: dict[str, dict[str, Any]] = {
    "None": {},
    "No passing term": {"reward": {"passing": 0}},
    "No `contact`, `rear_end`, `unsporting` or `crowding`": {"reward": NO_CONTACT},
    "No mixed scenarios: `seven_rivals` alone": {"scenarios": {name: {"share": 0} for name in OTHER_SCENARIOS}},
    "One-step returns": {"qrsac": {"n_steps": 1}},
}


def measure(change: dict[str, Any], track: str, steps: int) -> str:
    with tempfile.TemporaryDirectory() as out:
        policy = hairpin.train(
            "sophy", track=track, steps=steps, selection={"every": 0}, out=out, progress=False, **change
        )
    report = hairpin.evaluate(policy, opponents="line", track=track, num_cars=8, grid="last", races=100).to_dict()
    racing = f"{report['mean_position']:.2f} | {report['at_fault_contacts_per_lap']:.2f} | {report['finish_rate']:.0%}"
    return f"{racing} | {report['mean_lap_s'] / report['reference_lap_s'] - 1:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track")
    parser.add_argument("--steps", type=int, default=4_000_000)
    arguments = parser.parse_args()
    print("| Change | Mean position | At-fault contacts a lap | Finished | Over the reference |\n|---|---|---|---|---|")
    for label, change in CHANGES.items():
        print(f"| {label} | {measure(change, arguments.track, arguments.steps)} |", flush=True)


if __name__ == "__main__":
    main()
