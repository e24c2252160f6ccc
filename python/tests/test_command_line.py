"""The `hairpin` program."""

import json
import os
import platform

import numpy as np
import pytest
from conftest import run

import hairpin

PNG = b"\x89PNG"


def result(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_demo_trains_races_and_draws_and_keeps_earlier_demos(tmp_path):
    for folder in ("demo", "demo-2"):
        output = result("demo", "--minutes=0.02", "--track=copper-bowl", cwd=tmp_path)
        assert output["train"]["env_steps"] > 0
        assert output["race"]["settings"]["director"] == "catch-up"
        assert output["drivatar"]["mean_lap_s"] == pytest.approx(output["drivatar"]["persona_lap_s"], rel=0.01)
        assert (tmp_path / "runs" / folder / "lap.png").read_bytes().startswith(PNG)
        assert '"replay":"H4sI' in (tmp_path / output["report"]).read_text(encoding="utf-8")


def test_eval_prints_what_python_reports_at_the_lowest_simd_level_too():
    flags = ["--opponents=catch-up", "--track=generated:1", "--car=rally", "--num-cars=3", "--races=2", "--laps=2"]
    lowest = {"HAIRPIN_SIMD": "sse2"} if platform.machine() == "x86_64" else {}
    printed = result("eval", "line:skill=0.7", *flags, "--grid=random", "--seed=5", env={**os.environ, **lowest})
    options = {"opponents": "catch-up", "track": "generated:1", "car": "rally", "num_cars": 3, "races": 2, "laps": 2}
    assert printed == hairpin.evaluate("line:skill=0.7", grid="random", seed=5, **options).to_dict()


def test_eval_versus_another_driver_gives_the_differences_that_python_does():
    flags = ["--opponents=catch-up", "--track=copper-bowl", "--num-cars=3", "--races=2", "--laps=1"]
    options = {"opponents": "catch-up", "track": "copper-bowl", "num_cars": 3, "races": 2, "laps": 1}
    first, second = hairpin.evaluate("line", **options), hairpin.evaluate("waypoints", band_off=False, **options)
    versus = {**second.to_dict(), "differences": first.compare(second)}
    assert result("eval", "line", "--versus=waypoints", *flags) == {**first.to_dict(), "versus": versus}
    assert run("eval", "line", "--versus=waypoints", *flags).stdout == f"{first}\n\n{first.compare(second)}\n"


def test_eval_and_ladder_write_the_files_that_python_does(tmp_path):
    flags = ["--track=copper-bowl", "--races=2", "--laps=1", "--start=rolling", "--traffic=2", "--out=program"]
    result("eval", "line", "--opponents=roles", "--skip-band-off", "--plot=program/gaps.png", *flags, cwd=tmp_path)
    result("ladder", "line", "waypoints", *flags, cwd=tmp_path)
    options = {"track": "copper-bowl", "races": 2, "laps": 1, "start": "rolling", "traffic": 2}
    report = hairpin.evaluate("line", opponents="roles", band_off=False, **options)
    report.save(tmp_path / "python")
    report.plot(tmp_path / "python/gaps.png")
    hairpin.ladder(["line", "waypoints"], **options).save(tmp_path / "python")
    ours, theirs = ({p.name: p.read_bytes() for p in (tmp_path / name).iterdir()} for name in ("program", "python"))
    assert ours == theirs
    assert len(ours) == 9
    assert ours["gaps.png"].startswith(PNG)


def test_track_commands_agree_with_each_other(tmp_path):
    made = result("track", "generate", "--seed=8", "--out", tmp_path / "eight.csv")
    assert made == result("track", "info", "generated:8")
    assert made["segments"] == result("track", "info", tmp_path / "eight.csv")["segments"]
    line = result("track", "line", tmp_path / "eight.csv", "--car=kart", "--out", tmp_path / "line.csv")
    x, y, _, _, speed = np.loadtxt(tmp_path / "line.csv", delimiter=",").T
    assert (np.hypot(np.diff(x), np.diff(y)) / speed[1:]).sum() == pytest.approx(line["lap_time_s"], rel=0.01)
    result("track", "draw", "generated:8", "--line", "--out", tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(PNG)
    assert [track["name"] for track in result("track", "info")["tracks"]] == hairpin.Track.built_in()


def test_bench_reports_every_figure():
    figures = result("bench", "--seconds=0")
    assert all(figures[key] > 0 for key in ("time_trial_steps_per_s", "race_car_steps_per_s", "ppo_samples_per_s"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", "lime"], "did you mean `line`?"),
        (["eval", "broken.csv"], "broken.csv: not a Hairpin policy"),
        (["eval", "line", "--races=0"], "`races`"),
        (["eval", "line", "--grid=middle"], "`grid`"),
        # The driver is bad too, so these show that a path is refused before anything is raced.
        (["eval", "lime", "--out=broken.csv/results"], "cannot write broken.csv"),
        (["eval", "lime", "--plot=."], "it is a folder"),
        (["ladder", "lime", "line", "--out=broken.csv/ladder.json"], "cannot write broken.csv"),
        (["eval", "line", "--plot=new/gaps.png", "--out=new"], "there are none"),
        (["eval", "line", "--report=races.csv"], "must end in .html"),
        (["eval", "line", "--plot=gaps.pdf"], "must end in .png"),
        (["eval", "line", "--replay=race.mp4"], "must end in .replay or .html"),
        (["city", "run", "grid:2x2", "--replay=traffic.mp4"], "must end in .replay or .html"),
        (["track", "draw", "larkhill", "--out=track.svg"], "must end in .png"),
        (["eval", "line", "--versus=lime"], "did you mean `line`?"),
        (["ladder", "line"], "from 2 to 32"),
        (["track", "info", "broken.csv"], "broken.csv, line 3"),
        (["train", "time-trial-po", "--out=run"], "did you mean `time-trial-ppo`?"),
        (["train", "broken.toml", "--out=run"], "broken.toml: `env`: unknown key `lap`"),
        (["train", "time-trial-ppo", "--out=run", "--minutes=nan"], "finite"),
        (["train", "time-trial-ppo", "--out=run", "--set=ppo.epochs"], "KEY=VALUE"),
        (["train", "time-trial-ppo", "--out=run", "--set=net.hidden=[99999999]"], "`net.hidden`"),
        (["train", "time-trial-ppo", "--out=run", "--resume"], "no checkpoint"),
        (["train", "time-trial-ppo", "--out=broken.csv"], "cannot write broken.csv"),
    ],
)
def test_bad_input_exits_with_2_and_a_message_and_writes_nothing(tmp_path, arguments, message):
    (tmp_path / "broken.csv").write_text("x,y\n0,0\n50,oops\n50,50\n0,50\n")
    (tmp_path / "broken.toml").write_text("[env]\nlap = 3\n")
    done = run(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(list(tmp_path.iterdir())) == 2
