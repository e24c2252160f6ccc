"""How often a policy uses the tow, and passes on a straight or in a corner, on fixed drills against one rival."""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np

import hairpin

CAR_LENGTH = 5.02
# The start, the rival, and the lead in car lengths that counts as success. The policy starts 2.2 lengths behind.
DRILLS = {
    "Tow": ("straight", "line:skill=1", -1.0),
    "Pass on a straight": ("straight", "line:skill=0.6", 0.0),
    "Pass in a corner": ("corner", "line:skill=0.6", 0.0),
}


def distance_to_go(track: hairpin.Track, s: float, start: str) -> float:
    """From the rival's start to the end of its straight, or to ten lengths past its corner."""
    corners = [part for part in track.segments if part.kind not in ("straight", "kink")]
    site = s + (29 * CAR_LENGTH if start == "corner" else 0)
    corner = min(corners, key=lambda part: (part.start - site) % track.length)
    to_corner = (corner.start - s) % track.length
    return to_corner + (corner.end - corner.start + 10 * CAR_LENGTH if start == "corner" else 0)


def success_rate(policy: hairpin.Policy, tracks: list[str], name: str, count: int) -> float:
    """A drill fails on any contact that is the policy's fault, and on going off course."""
    start, rival, wanted = DRILLS[name]
    options: dict[str, Any] = {"observation": policy.observation, "step_s": policy.step_s, "autoreset_mode": "disabled"}
    envs: Any = gym.make_vec(
        "hairpin/Race-v0", count, track=tracks, num_cars=2, opponents=rival, start=start, **options
    )
    observations, _ = envs.reset(seed=0)
    goals = np.array([distance_to_go(*pair, start) for pair in zip(envs.tracks, envs.state()["s"][:, 1], strict=True)])
    going, won, towed = np.ones(count, bool), np.zeros(count, bool), np.zeros(count, bool)
    for _ in range(round(60 / policy.step_s)):
        observations, *_ = envs.step(policy.act(observations))
        state = envs.state()
        mine, theirs = state["progress_m"].T
        towed |= state["slipstream"][:, 0] > 0.5
        going &= (state["at_fault_contacts"][:, 0] == 0) & ~state["off_course"][:, 0]
        ending = going & (theirs >= goals)
        won |= ending & ((mine - theirs) / CAR_LENGTH - 2.2 > wanted) & (towed | (name != "Tow"))
        going &= ~ending
    return float(won.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="+", help="shipped names, or files")
    parser.add_argument("--tracks", nargs="+", default=["generated:1000-1019"])
    parser.add_argument("--count", type=int, default=1000, help="drills of each kind")
    arguments = parser.parse_args()
    print("| Policy |", " | ".join(DRILLS), "|\n|---|---|---|---|")
    for name in arguments.policies:
        policy = hairpin.Policy.load(name)
        rates = [success_rate(policy, arguments.tracks, drill, arguments.count) for drill in DRILLS]
        print(f"| {name} |", " | ".join(f"{rate:.0%}" for rate in rates), "|", flush=True)


if __name__ == "__main__":
    main()
