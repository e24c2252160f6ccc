"""Measures Drivatars on real laps and scripted personas. docs/benchmarks.md has the methods and the results."""

import argparse
import csv
import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import hairpin
from hairpin import Drivatar, Lap

Field = Mapping[str, Sequence[Lap]]
Doubles = NDArray[np.float64]

FORMULA_1 = ["f1-2026-bahrain-test/sakhir", "f1-2025-races/melbourne", "f1-2025-races/shanghai"]
# Each is brought to one pace by its `pace`.
STYLES = {
    "plain": "",
    "early braker": "braking=0.2",
    "late apex": "apex=0.8",
    "early apex": "apex=-0.8",
    "narrow": "width=0.4",
    "careful": "cornering=0.4",
    "patient": "throttle=0.4",
    "untidy": "consistency=0.3",
}


def identified(drivatars: Mapping[str, Drivatar], laps: Field) -> float:
    """The share of the laps to which their own driver's Drivatar gives the highest likelihood."""
    named = [(name, lap) for name, own in laps.items() for lap in own]
    return float(
        np.mean([max(drivatars, key=lambda one: drivatars[one].log_likelihood(lap)) == name for name, lap in named])
    )


def halves(field: Field) -> tuple[Field, Field]:
    early = {name: laps[: len(laps) // 2] for name, laps in field.items()}
    return early, {name: laps[len(laps) // 2 :] for name, laps in field.items()}


def profile(lap: Lap, values: Doubles | None) -> Doubles:
    """A channel at 400 even shares of the distance."""
    distance = np.r_[0, np.cumsum(np.diff(lap.time) * (lap.speed[1:] + lap.speed[:-1]) / 2)]
    return np.interp(np.linspace(0, 1, 400), distance / distance[-1], 0 * distance if values is None else values)


def pooled(early: Field, late: Field) -> float:
    """The yardstick: the nearest driver's mean, under the covariance from lap to lap that all share."""
    fitted, tested = (
        [
            np.array([[profile(lap, one) for one in (lap.speed, lap.throttle, lap.brake)] for lap in laps])
            for laps in field.values()
        ]
        for field in (early, late)
    )
    errors = np.concatenate([laps - laps.mean(0) for laps in fitted])
    scale = errors.std(0) + 0.2 * errors.std((0, 2))[:, None]
    rows = (errors / scale).reshape(len(errors), -1)
    covariance = rows.T @ rows / len(rows)
    precision = np.linalg.inv(covariance + np.eye(len(covariance)) * covariance.diagonal().mean())
    away = (np.concatenate(tested)[:, None] - np.stack([laps.mean(0) for laps in fitted])) / scale
    away = away.reshape(*away.shape[:2], -1)
    owners = np.repeat(np.arange(len(tested)), [len(laps) for laps in tested])
    return float(np.mean(((away @ precision) * away).sum(2).argmin(1) == owners))


def within_circuit(label: str, field: Field) -> None:
    early, late = halves(field)
    drivatars = Drivatar.fit_many(early)
    covers = np.array([drivatars[name].coverage(laps) for name, laps in late.items()])
    share, width = np.average(covers, axis=0, weights=[len(laps) for laps in late.values()])
    left_out = sum(len(drivatar.left_out) for drivatar in drivatars.values())
    print(
        f"{label}: {len(field)} drivers, {sum(map(len, late.values()))} later laps, {left_out} left out; identified "
        f"{identified(drivatars, late):.1%}, pooled {pooled(early, late):.1%}; 90% intervals cover {share:.1%}, "
        f"{3.6 * width:.1f} km/h wide"
    )


def across_circuits(label: str, fitted: Field, tested: Field) -> None:
    names = [name for name in fitted if name in tested]
    drivatars, laps = Drivatar.fit_many({name: fitted[name] for name in names}), {name: tested[name] for name in names}
    cover = np.mean([drivatars[name].coverage(own).share for name, own in laps.items()])
    print(
        f"{label}: {len(names)} drivers, identified {identified(drivatars, laps):.1%}; 90% intervals cover {cover:.1%}"
    )


def formula_1_fields(data: Path) -> list[Field]:
    folders = [sorted((data / "telemetry" / folder).glob("*.csv.gz")) for folder in FORMULA_1]
    return [{path.name[:3]: hairpin.read_laps(path) for path in paths} for paths in folders]


def formula_1(data: Path) -> None:
    for folder, field in zip(FORMULA_1, formula_1_fields(data), strict=True):
        within_circuit(folder, field)


def formula_1_across(data: Path) -> None:
    _, melbourne, shanghai = formula_1_fields(data)
    across_circuits("Melbourne to Shanghai", melbourne, shanghai)
    across_circuits("Shanghai to Melbourne", shanghai, melbourne)


def gr86(data: Path) -> None:
    folder = data / "telemetry/gr86-cup-2025"
    circuits: dict[str, dict[str, list[Lap]]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader((folder / "laps.csv").read_text().splitlines()):
        if row["at_pace"] == "1":
            circuits[row["circuit"]][row["car"]] += hairpin.read_laps(folder / row["file"])
    within_circuit("GR86 at Indianapolis", circuits["indianapolis"])
    across_circuits("Indianapolis to Barber", circuits["indianapolis"], circuits["barber"])
    across_circuits("Barber to Indianapolis", circuits["barber"], circuits["indianapolis"])


def mean_time(laps: Sequence[Lap]) -> float:
    return float(np.mean([lap.duration for lap in laps]))


def like_paced(tracks: Sequence[str]) -> dict[str, str]:
    """Each style, with the `pace` at which it is as slow as the slowest."""
    names = {name: f"line:consistency=0.85,{style}".rstrip(",") for name, style in STYLES.items()}
    times = {name: mean_time(hairpin.record_laps(driver, track=tracks, laps=3)) for name, driver in names.items()}
    slowest = max(times.values())
    return {
        name: f"{driver},pace={max(0, 1 - (slowest / times[name] - 1) / 0.1):.2f}" for name, driver in names.items()
    }


def personas(data: Path) -> None:
    tracks = [
        str(data / f"circuits/tumftm/tracks/{name}.csv") for name in ("Monza", "BrandsHatch", "Suzuka", "Spielberg")
    ]
    drivers = like_paced(tracks)
    laps = {
        track: {name: hairpin.record_laps(one, track=track, laps=9, seed=1) for name, one in drivers.items()}
        for track in tracks
    }
    for unseen in tracks:
        seen = {name: [lap for track in tracks if track != unseen for lap in laps[track][name]] for name in drivers}
        times = [mean_time(own) for own in laps[unseen].values()]
        print(f"{Path(unseen).stem}, where the personas lap in {min(times):.1f} to {max(times):.1f} s")
        apart = {name: Drivatar.fit(own, name=name) for name, own in seen.items()}
        for label, drivatars in [("fit_many", Drivatar.fit_many(seen)), ("fit", apart)]:
            driven = {name: hairpin.record_laps(one, track=unseen, laps=9) for name, one in drivatars.items()}
            errors = [mean_time(own) / time - 1 for own, time in zip(driven.values(), times, strict=True)]
            print(
                f"  {label}: personas identified {identified(drivatars, laps[unseen]):.1%}, Drivatars' laps "
                f"{identified(drivatars, driven):.1%}, and {min(errors):+.2%} to {max(errors):+.2%} on their time"
            )


def speed_error(laps: Sequence[Lap], other: Lap) -> float:
    """Mean RMS difference in km/h, at the shift along the lap that suits the first best."""
    ours, theirs = np.array([profile(lap, lap.speed)[:-1] for lap in laps]), profile(other, other.speed)[:-1]
    errors = (np.sqrt(((np.roll(ours, by, 1) - theirs) ** 2).mean(1)).mean() for by in range(len(theirs)))
    return 3.6 * float(min(errors))


def imola(data: Path) -> None:
    laps = [hairpin.read_laps(path)[0] for path in sorted((data / "telemetry/iracing-garage61").glob("imola*"))]
    track, others = (
        data / "circuits/assetto-corsa-gym/imola.csv",
        sorted((data / "circuits/tumftm/tracks").glob("*.csv")),
    )
    scripted = [hairpin.record_laps(f"line:skill={skill / 10}", track=track, laps=6) for skill in range(11)]
    for held, (car, given) in itertools.product(range(3), [(None, None), ("gt3", None), ("gt3", track)]):
        fitted = laps[:held] + laps[held + 1 :]
        me = Drivatar.fit(fitted, car=car, track=given)
        here, abroad = (hairpin.evaluate(me, track=where, races=34).to_dict() for where in (track, others))
        ours = speed_error(hairpin.record_laps(me, track=track, laps=6), laps[held])
        theirs = min(speed_error(one, laps[held]) for one in scripted)
        print(
            f"without lap {held + 1}, car {car}, track {given and given.name}: "
            f"{here['mean_lap_s'] / mean_time(fitted) - 1:+.2%}, {here['clean_lap_rate']:.0%} clean, "
            f"{ours:.1f} km/h RMS against line's {theirs:.1f}; "
            f"elsewhere {abroad['finish_rate']:.0%} finished, {abroad['clean_lap_rate']:.0%} clean"
        )


def altered(lap: Lap, speed: Doubles | float = 1.0, xy: Doubles | None = None) -> Lap:
    """The lap as bare arrays, at some share of its speed, and perhaps on another path."""
    share = np.broadcast_to(speed, lap.time.shape)
    x, y = (lap.x, lap.y) if xy is None else xy.T
    shorter = np.hypot(np.diff(x), np.diff(y)) / np.maximum(np.hypot(np.diff(lap.x), np.diff(lap.y)), 1e-9)
    time = np.r_[0, np.cumsum(np.diff(lap.time) * (1 if xy is None else shorter) / share[1:])]
    return Lap.from_arrays(time=time, x=x, y=y, speed=lap.speed * share, throttle=lap.throttle, brake=lap.brake)


def spoilt(lap: Lap, kind: int) -> Lap:
    """Sped up by a fifth or a twentieth, spun, crawling, or cut across its slowest corner."""
    along, xy = np.linspace(0, 1, len(lap.time)), np.c_[lap.x, lap.y]
    apex, reach = int(np.clip(lap.speed.argmin(), 0.1 * len(xy), 0.9 * len(xy))), len(xy) // 15
    xy[apex - reach : apex + reach] = np.linspace(xy[apex - reach], xy[apex + reach], 2 * reach, endpoint=False)
    spin = 1 - 0.95 * np.exp(-(((along - 0.4) / 0.01) ** 2))
    return [altered(lap, 1.2), altered(lap, 1.05), altered(lap, spin), altered(lap, 0.6), altered(lap, xy=xy)][kind % 5]


def robustness(data: Path) -> None:
    track, random = data / "circuits/tumftm/tracks/BrandsHatch.csv", np.random.default_rng(0)
    simulated = [altered(lap) for lap in hairpin.record_laps("line:skill=0.7", track=track, laps=20)]
    real = hairpin.read_laps(data / "telemetry" / FORMULA_1[0] / "VER.csv.gz")
    for label, laps, car in [
        ("simulated", simulated, None),
        ("simulated, gt3", simulated, "gt3"),
        ("Formula 1", real, None),
    ]:
        clean, moves = Drivatar.fit(laps, car=car), []
        for _ in range(10):
            mixed = list(laps)
            for kind in range(len(laps) // 4):
                mixed.insert(random.integers(len(mixed) + 1), spoilt(laps[random.integers(len(laps))], kind))
            moves.append(Drivatar.fit(mixed, car=car).predict(clean.tracks[0]).lap_time / clean.predict().lap_time - 1)
        print(f"{label}: bad laps move the predicted time by {np.abs(moves).max():.3%} at most")
    me, better = (
        Drivatar.fit(simulated),
        [altered(lap) for lap in hairpin.record_laps("line:skill=0.95", track=track, laps=5)],
    )
    times = [me.predict().lap_time]
    for lap in better:
        me.update([lap])
        times.append(me.predict().lap_time)
    print(f"from {mean_time(simulated):.2f} s to {mean_time(better):.2f} s, it predicts", np.round(times, 2))


def seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def speed(data: Path) -> None:
    recorded = hairpin.record_laps("line:skill=0.7", track=data / "circuits/tumftm/tracks/Monza.csv", laps=200)
    for label, laps in [("with their track and car", recorded), ("as bare arrays", [altered(lap) for lap in recorded])]:
        few, many = (seconds(partial(Drivatar.fit, laps[:count])) for count in (20, 200))
        me = Drivatar.fit(laps[:100])
        update = seconds(partial(me.update, laps[100]))
        print(f"laps {label}: 20 in {few:.2f} s, 200 in {many / few:.1f} times that, an update in {update:.3f} s")


def main() -> None:
    jobs = {job.__name__: job for job in (formula_1, formula_1_across, gr86, personas, imola, robustness, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of reference data")
    parser.add_argument("--only", nargs="+", choices=jobs, default=jobs)
    arguments = parser.parse_args()
    for name in arguments.only:
        jobs[name](arguments.data)


if __name__ == "__main__":
    main()
