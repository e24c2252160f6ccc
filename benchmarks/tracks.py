"""The shapes of generated circuits beside those of real ones. See docs/tracks.md."""

import argparse
import itertools

import numpy as np

import hairpin

# A corner turns by this much, at under this radius. A straight is over this long.
LEAST_TURN, WIDEST_RADIUS, SHORTEST_STRAIGHT = np.radians(15), 500, 40


def shape(track: hairpin.Track) -> dict[str, list[float]]:
    """Each measure's values on one circuit, from a station every metre."""
    stations = track.at(np.arange(int(track.length), dtype=float))
    sides = np.sign(stations.curvature) * (np.abs(stations.curvature) > 1 / WIDEST_RADIUS)
    # Beginning at a change of side keeps the stretch across the start line whole.
    first = int(np.flatnonzero(np.diff(sides))[0]) + 1
    radii, straights = [], []
    for side, stretch in itertools.groupby(np.roll(np.arange(len(sides)), -first), sides.item):
        curvature = np.abs(stations.curvature[list(stretch)])
        if side and curvature.sum() >= LEAST_TURN:
            radii.append(1 / curvature.max())
        elif not side and len(curvature) > SHORTEST_STRAIGHT:
            straights.append(float(len(curvature)))
    return {
        "Tightest radius of a corner, m": radii,
        "Corners per km": [1000 * len(radii) / track.length],
        "Straight, m": straights,
        "Longest straight, m": [max(straights)],
        "Width, m": list(stations.width_left + stations.width_right),
    }


def spread(shapes: list[dict[str, list[float]]], measure: str) -> str:
    values = np.percentile([value for shape in shapes for value in shape[measure]], [5, 50, 95])
    return " / ".join(f"{value:,.{int(values[-1] < 20)}f}" for value in values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="+", help="the real circuits")
    names = [[f"generated:{seed}" for seed in range(100)], parser.parse_args().tracks]
    generated, real = ([shape(hairpin.Track.load(name)) for name in group] for group in names)
    print("| | Generated | Real |\n|---|---|---|")
    for measure in real[0]:
        print(f"| {measure} | {spread(generated, measure)} | {spread(real, measure)} |")


if __name__ == "__main__":
    main()
