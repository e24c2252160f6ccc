"""Drivatars and personas in races."""

import json
import os
import platform

import gymnasium as gym
import numpy as np
import pytest
from conftest import TINY, bare, mean_time, rollout, run

import hairpin
from hairpin import Drivatar

RACES = {"track": "generated:1-3", "opponents": "line"}


def summary(driver, **options):
    return hairpin.evaluate(driver, band_off=False, **options).to_dict()


def test_its_laps_never_repeat_and_keep_its_owners_pace(laps, ada):
    driven = hairpin.record_laps(ada, laps=30)
    assert len({lap.speed[:100].tobytes() for lap in driven}) == 30
    assert mean_time(driven) == pytest.approx(mean_time(laps), rel=5e-3)


def test_skill_sets_its_pace_and_keeps_its_style(ada):
    plain = Drivatar.fit(hairpin.record_laps("line:skill=0.7,consistency=0.8", laps=6))
    for skill in (0.2, 0.5, 0.9):
        ours, theirs = (summary(f"{driver}:skill={skill}", races=4)["mean_lap_s"] for driver in (ada, "line"))
        assert ours == pytest.approx(theirs, rel=0.015)
        lap = hairpin.record_laps(f"{ada}:skill={skill}", track="generated:1", laps=1)[0]
        assert Drivatar.load(ada).log_likelihood(lap) > plain.log_likelihood(lap)


def test_a_field_of_drivatars_races_cleanly_under_a_director_with_no_help(ada):
    report = hairpin.evaluate("line:skill=0.5", opponents=ada, director="pure", races=2, band_off=False)
    assert report.to_dict()["assist_share"] == 0
    assert all(car["finished"] for car in report.classification)
    assert np.mean([car["at_fault_contacts"] for car in report.classification]) < 0.3


def test_it_repeats_its_owners_contact_only_against_friends(tmp_path):
    laps = hairpin.record_laps("line:skill=0.85,aggression=1", laps=9, **RACES)
    me = Drivatar.fit(laps, name="ada", friends=["ben"])
    me.save(path := tmp_path / "ada.drivatar")
    for name in ("ben", "cy"):
        Drivatar.fit(laps, name=name).save(tmp_path / f"{name}.drivatar")
    assert me.traits["contacts_per_minute"] > 0.2

    def faults(driver, opponents):
        return summary(driver, races=12, **RACES | {"opponents": opponents})["at_fault_contacts_per_lap"]

    assert max(faults(me, "line"), faults(me, f"{tmp_path}/cy.drivatar:skill=0.6")) < 0.06
    assert min(faults(f"{path}:friend=true", "line"), faults(me, f"{tmp_path}/ben.drivatar:skill=0.6")) > 0.15


@pytest.mark.parametrize(
    ("habit", "trait", "sign"), [("following=0.8", "following_s", 1), ("passing=0", "passing", -1)]
)
def test_traits_are_learnt_and_shown_on_track(habit, trait, sign):
    def fitted(driver):
        return Drivatar.fit(hairpin.record_laps(driver, laps=18, **RACES))

    plain, odd = fitted("line:skill=0.95"), fitted(f"line:skill=0.95,{habit}")
    for ours, theirs in [(odd, plain), (fitted(odd), fitted(plain))]:
        assert (ours.traits[trait] / theirs.traits[trait]) ** sign > 1.5


def test_a_snapshot_of_a_race_with_drivatars_replays_at_another_thread_count(ada):
    def make(threads):
        opponents = [Drivatar.load(ada), f"{ada}:skill=0.9"]
        return gym.make_vec("hairpin/Race-v0", 20, opponents=opponents, num_cars=4, threads=threads)

    first, second = make(1), make(2)
    rollout(first)
    second.unwrapped.restore(first.unwrapped.snapshot())
    assert np.array_equal(rollout(first, seed=None), rollout(second, seed=None))


def test_it_drives_the_same_at_the_lowest_simd_level(ada):
    lowest = {"HAIRPIN_SIMD": "sse2"} if platform.machine() == "x86_64" else {}
    done = run("eval", ada, "--track=vellano", "--races=2", "--json", env={**os.environ, **lowest})
    assert json.loads(done.stdout) == hairpin.evaluate(ada, track="vellano", races=2).to_dict()


def test_it_takes_a_seat_on_a_ladder_and_in_a_league(ada, tmp_path):
    ratings = hairpin.ladder([ada, "line", "waypoints"], races=2, laps=1).to_dict()["ratings"]
    assert [rating["driver"] for rating in ratings] == ["line", str(ada), "waypoints"]
    league = {"drivers": [Drivatar.load(ada)], "frozen": 0}
    hairpin.train(opponents="line", num_cars=3, league=league, steps=2048, out=tmp_path, **TINY)
    assert "ada#" in (tmp_path / "config.toml").read_text()


def test_its_file_names_its_car_and_its_circuits(tmp_path):
    laps = hairpin.record_laps("line", car="kart", track=["copper-bowl", "thistle-kart"], laps=1)
    Drivatar.fit(laps).save(path := tmp_path / "kart.drivatar")
    assert [hairpin.Track.load(f"{path}{which}").name for which in ("", ":circuit=2")] == [
        "thistle-kart",
        "copper-bowl",
    ]

    def cars(driver, **options):
        report = hairpin.evaluate(driver, track="copper-bowl", races=1, laps=1, num_cars=2, **options)
        return [car["car"] for car in sorted(report.classification, key=lambda car: car["seat"])]

    assert cars(path, opponents="line") == cars("line", opponents="line", car=path) == ["kart", "kart"]
    assert cars(path, opponents="line", car="gt3") == cars("line", opponents=path) == ["gt3", "gt3"]
    assert cars("line", opponents=f"{path}:car=own") == ["gt3", "kart"]


@pytest.mark.parametrize("style", ["apex=1", "apex=-1", "width=0", "cornering=0", "throttle=0"])
def test_each_persona_costs_time_and_stays_clean(style):
    report = summary(f"line:{style}", track="generated:1-4", races=4)
    assert report["clean_lap_rate"] == 1
    assert 1.02 < report["mean_lap_s"] / report["reference_lap_s"] < 1.25


@pytest.mark.parametrize(
    ("name", "message"),
    [("line:apex=2", "from -1 to 1"), ("line:friend=true", "only a Drivatar"), ("{}:apex=1", "only `line`")],
)
def test_an_option_that_does_not_fit_is_refused(ada, name, message):
    with pytest.raises(ValueError, match=message):
        hairpin.evaluate(name.format(ada))


def test_a_beginner_with_no_clean_lap_gets_a_drivatar_without_the_mistakes():
    policy, steps = hairpin.Policy.load("time-trial-gt3"), iter(range(10**9))

    def beginner(observations):
        # Every 40 seconds it stops dead, and wanders off the road as it sets off again.
        actions, moment = policy.act(observations), next(steps) % 400
        if 300 <= moment < 340:
            actions[:, 1] = -1
        elif 340 <= moment < 364:
            actions[:] = [0.3, 0.3]
        return actions

    laps = hairpin.record_laps(beginner, observation=policy.observation, laps=2)
    drivatar = hairpin.Drivatar.fit(laps, name="ben")
    alone = hairpin.evaluate(drivatar, races=2, laps=2).to_dict()
    assert alone["clean_lap_rate"] == 1
    assert alone["reference_lap_s"] < alone["mean_lap_s"] < min(lap.duration for lap in laps)
    with pytest.raises(ValueError, match="no lap is fit to learn from"):
        hairpin.Drivatar.fit([bare(lap) for lap in laps])
