"""Laps from arrays, files, the simulator and Forza's packets."""

import json
import pickle
import socket
import subprocess
import time

import numpy as np
import pytest
from conftest import MIDDLING, PROGRAM, dash_packet, mean_time, run

import hairpin
from hairpin import Lap

CHANNELS = {"time": np.arange(20.0), "x": 10 * np.arange(20.0), "y": np.zeros(20), "speed": np.full(20, 10.0)}


def test_a_lap_from_arrays_has_its_duration_and_length_and_drops_repeated_times():
    lap = Lap.from_arrays(**{name: np.repeat(values, 2) + 5 * (name == "time") for name, values in CHANNELS.items()})
    assert (lap.duration, lap.length, len(lap.time), lap.time[0], lap.throttle) == (19, 190, 20, 0, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": np.zeros(19)}, "`x` must have shape"),
        ({"y": np.full(20, np.nan)}, "`y` is NaN at sample 0"),
        ({"time": -np.arange(20.0)}, "goes back at sample 1"),
        ({"throttle": np.full(20, 100)}, "from 0 to 1"),
        ({"speed": ["fast"] * 20}, "real numbers"),
    ],
)
def test_bad_arrays_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        Lap.from_arrays(**CHANNELS | change)


def test_recorded_laps_are_the_flying_laps_that_an_evaluation_times(laps):
    report = hairpin.evaluate(MIDDLING, races=6, laps=4, start="grid").to_dict()
    assert len(laps) == 16
    assert mean_time(laps) == pytest.approx(report["mean_lap_s"], rel=1e-3)
    assert np.hypot(np.diff(laps[0].x), np.diff(laps[0].y)).sum() == pytest.approx(laps[0].length, rel=5e-3)


def test_a_recording_follows_its_seed_at_any_thread_count_and_gives_laps_of_each_track():
    def times(**options):
        laps = hairpin.record_laps("line:skill=0.5", track=["copper-bowl", "raven-pass"], laps=2, **options)
        return [(lap.circuit, lap.duration) for lap in laps]

    assert times(threads=1) == times(threads=2) != times(seed=1)
    assert [name for name, _ in times()] == ["copper-bowl"] * 2 + ["raven-pass"] * 2


def test_a_driver_that_makes_no_lap_is_an_error():
    with pytest.raises(ValueError, match="did not complete"):
        hairpin.record_laps(lambda rows: np.zeros((len(rows), 2)), laps=1, max_episode_s=5)


def test_saved_appended_and_pickled_laps_fit_the_same_drivatar(laps, tmp_path):
    hairpin.save_laps(tmp_path / "me.laps", laps[:2])
    hairpin.save_laps(tmp_path / "me.laps", laps[2], append=True)
    copies = [laps[:3], hairpin.read_laps(tmp_path), pickle.loads(pickle.dumps(laps[:3]))]
    assert len({pickle.dumps(hairpin.Drivatar.fit(copy)) for copy in copies}) == 1


@pytest.mark.parametrize("wrapping", ["```json\n@\n```\n", "// Lap 3\n@", "# Lap 3\n\n/* of\n4 */ @"])
def test_json_is_found_behind_comments_and_in_a_code_fence(wrapping, tmp_path):
    text = json.dumps({name: values.tolist() for name, values in CHANNELS.items()})
    (tmp_path / "lap.txt").write_text(wrapping.replace("@", text))
    assert [lap.length for lap in hairpin.read_laps(tmp_path / "lap.txt")] == [190]
    (tmp_path / "lap.txt").write_text(wrapping.replace("@", text.replace(":", "=")))
    line = 1 + wrapping.split("@")[0].count("\n")
    with pytest.raises(ValueError, match=f"not valid JSON: .* line {line} "):
        hairpin.read_laps(tmp_path / "lap.txt")


def test_record_listens_on_loopback_and_saves_each_lap(tmp_path):
    command = [*PROGRAM, "record", "--port=0", "--laps=2", "--seconds=60", "--out", tmp_path / "me.laps", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as recorder:
        host, port = recorder.stderr.readline().split()[2].split(":")
        assert host == "127.0.0.1"
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as game:
            for step in range(420):
                game.sendto(dash_packet(step / 10 + 0.01), (host, int(port)))
                time.sleep(0.001)
        assert json.loads(recorder.communicate(timeout=90)[0])["laps"] == 2
    assert [lap.duration for lap in hairpin.read_laps(tmp_path / "me.laps")] == pytest.approx([20, 20], abs=0.02)


def test_record_takes_a_driver_in_the_simulator_and_spares_a_file_that_is_not_laps(tmp_path):
    flags = ["--driver=line", "--track=copper-bowl", "--laps=2"]
    assert [run("record", *flags, cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    assert len(hairpin.read_laps(tmp_path / "recording.laps")) == 4
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert run("record", *flags, "--out", notes).returncode == 2
    assert notes.read_text() == "mine"
