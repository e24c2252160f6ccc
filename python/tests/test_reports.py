"""A report's figures, held to the raw state of the same races and to scipy."""

import collections
import csv
import itertools
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
from conftest import ring
from scipy import stats

import hairpin

OVAL = {"track": "copper-bowl", "laps": 2}
PENALTIES = {"contact": 20, "track_limits": 3}
VERDICTS = ("rear_end", "side_swipe", "corner", "racing_incident")


class Recorder(gym.vector.VectorWrapper):
    """Keeps the raw state after each step, and every event."""

    def reset(self, **options):
        result = super().reset(**options)
        self.states, self.events = [self.unwrapped.state()], []
        return result

    def step(self, actions):
        result = super().step(actions)
        self.states.append(self.unwrapped.state())
        self.events += self.unwrapped.events()
        return result

    def race(self, race):
        """Arrays of (steps, racers), up to the end of a race's first episode."""
        clock = np.array([state["time_s"][race, 0] for state in self.states] + [0])
        states = self.states[: 1 + np.flatnonzero(np.diff(clock) < 0)[0]]
        racers = ~states[0]["civilian"][race]
        return {key: np.array([state[key][race, racers] for state in states]) for key in states[0]}


@pytest.fixture(scope="module")
def recorded(policy):
    """A policy that cannot see rivals, in a banded field with traffic: its report, and each run's recorder."""
    runs = []
    options = {"opponents": "catch-up:ahead.grip=0.05", "num_cars": 6, "traffic": 2, "grid": "random", "races": 12}
    report = hairpin.evaluate(
        policy, wrap=lambda envs: runs.append(Recorder(envs)) or runs[-1], penalties=PENALTIES, **options, **OVAL
    )
    return report, *runs


def distances(race):
    """Metres from the line."""
    length = hairpin.Track.load("copper-bowl").length
    return race["progress_m"] + (race["s"][0] + length / 2) % length - length / 2, length


def test_the_classification_is_every_racer_in_order_of_time_with_penalties(recorded):
    report, run, _ = recorded
    assert any(line["penalty_s"] for line in report.classification)
    for row in report.races:
        lines = [line for line in report.classification if line["race"] == row["race"]]
        end = {key: values[-1] for key, values in run.race(row["race"]).items()}
        totals = np.where(end["finished"], end["race_s"].astype(float) + end["penalty_s"], np.nan)
        ranked = np.sort(totals[end["finished"]])
        assert [line["position"] for line in lines] == [1, 2, 3, 4, 5, 6]
        assert [line["gap_s"] for line in lines if line["finished"]] == pytest.approx(ranked - ranked[0])
        for line in lines:
            for key in ("position", "finished", "contacts", "at_fault_contacts", "track_limits", "penalty_s"):
                assert line[key] == end[key][line["seat"]]
            assert line["group"] == ("rivals" if line["seat"] else None)
        assert (row["first_to_second_s"], row["field_spread_s"]) == pytest.approx((ranked - ranked[0])[[1, -1]])
        assert (row["field_contacts"], row["field_finishers"]) == (end["contacts"].sum(), end["finished"].sum())
        if row["finished"]:
            assert row["finishing_gap_s"] == pytest.approx(totals[0] - np.nanmin(totals[1:]))
    assert report.to_dict()["field_finish_rate"] > 0.8


def test_the_log_holds_the_racers_events_and_accounts_for_every_verdict_and_penalty(recorded):
    report, run, _ = recorded
    happened = {(event["env"], event["time_s"], event["kind"], event["car"]) for event in run.events}
    assert {(row["race"], row["time_s"], row["kind"], row["car"]) for row in report.incidents} <= happened
    for line in report.classification:
        blamed = [row for row in report.incidents if (row["race"], row["at_fault"]) == (line["race"], line["seat"])]
        assert sum(row["penalty_s"] for row in blamed) == line["penalty_s"]
    kinds = ("rear_ends", "side_swipes", "corner_contacts", "racing_incidents")
    assert [sum(row[kind] for kind in kinds) for row in report.races] == [row["contacts"] for row in report.races]
    ours = [row for row in report.incidents if 0 in (row["car"], row["other"]) and row["kind"] in VERDICTS]
    ours = collections.Counter(row["kind"] for row in ours if row["time_s"] <= report.races[row["race"]]["time_s"])
    assert ours.total() > 0
    assert report.to_dict()["verdicts"] == {kind: ours[kind] for kind in VERDICTS}


def test_passes_are_changes_of_order_by_a_cars_length(recorded):
    report, run, _ = recorded
    length = 5.02  # The gt3's.
    for row in report.races:
        race, passes = run.race(row["race"]), collections.Counter()
        covered = distances(race)[0]
        for a, b in itertools.combinations(range(6), 2):
            racing = np.r_[True, ~race["finished"][:-1, [a, b]].any(axis=1)]
            lead = (covered[:, a] - covered[:, b])[racing]
            for change in np.diff(np.sign(lead[abs(lead) > length])):
                passes["rival_passes" if a else "passes_made" if change > 0 else "passes_lost"] += change != 0
        assert all(row[key] == passes[key] for key in ("rival_passes", "passes_made", "passes_lost"))
    assert report.to_dict()["rival_passes"] > 0


def test_gaps_are_the_leads_at_even_shares_of_the_drivers_race(recorded):
    report, run, _ = recorded
    leads = []
    for row in report.races:
        covered, length = distances(run.race(row["race"]))
        furthest, lead = np.maximum.accumulate(covered[:, 0]), covered[:, 1:].mean(axis=1) - covered[:, 0]
        leads.append([np.interp(share * 2 * length, furthest, lead, right=np.nan) for share in (0.25, 0.5, 1)])
    gaps = report.to_dict()["gaps"]
    (group,) = gaps["groups"]
    assert (group["group"], group["cars"], group["target_m"][50], gaps["share"][50]) == ("rivals", 5, 0, 0.5)
    assert [group["lead_m"][mark] for mark in (25, 50, 100)] == pytest.approx(np.nanmean(leads, axis=0), abs=0.05)


def test_each_group_has_its_own_target_and_no_director_has_none():
    gaps = hairpin.evaluate("line", opponents="pure:scale=0.2", races=1, band_off=False, **OVAL).to_dict()["gaps"]
    targets = {group["group"]: [group["target_m"][mark] for mark in (0, 50, 100)] for group in gaps["groups"]}
    assert targets["leaders"] == pytest.approx([100, 50, 0], abs=1)
    assert targets["back"] == pytest.approx([0, -50, -100], abs=1)
    (field,) = hairpin.evaluate("line", opponents="line", races=1, **OVAL).to_dict()["gaps"]["groups"]
    assert (field["group"], field["cars"], field["target_m"]) == ("field", 7, None)


def test_the_bands_effects_are_means_over_each_opponents_own_race(recorded):
    report, run, off = recorded
    for row in report.races:
        race = run.race(row["race"])
        racing = ~race["finished"][:-1, 1:]
        changes = {
            "skill": race["skill_shift"],
            "power": race["tuning"][..., 0] - 1,
            "grip": race["tuning"][..., 1] - 1,
        }
        changes = {name: change[1:, 1:][racing] for name, change in changes.items()}
        for name, change in changes.items():
            expected = change.clip(min=0).mean(), -change.clip(max=0).mean()
            assert (row[f"{name}_given"], row[f"{name}_taken"]) == pytest.approx(expected, abs=1e-5)
        assert row["assist_share"] == pytest.approx(np.mean(changes["power"] != 0), abs=0.01)
    assert report.to_dict()["grip_taken"] > 0
    assert np.array_equal(off.states[0]["pose"], run.states[0]["pose"])
    assert all((state["tuning"] == 1).all() and not state["skill_shift"].any() for state in off.states)


def test_waiting_for_the_field_leaves_the_drivers_own_figures_alone():
    options = {"opponents": "line:skill=0,car=road", "num_cars": 2, "grid": "first", "races": 2, **OVAL}
    waited, hasty = (hairpin.evaluate("line", wait_for_field=wait, **options).races for wait in (True, False))
    for key in ("time_s", "alone_share", "mean_lap_s"):
        assert [row[key] for row in waited] == [row[key] for row in hasty]
    assert (waited[0]["field_finishers"], hasty[0]["field_finishers"]) == (2, 1)
    assert waited[0]["alone_share"] > 0.5
    assert waited[0]["finishing_gap_s"] == -waited[0]["first_to_second_s"]


@pytest.mark.parametrize("kind", ["named", "function", "object", "wrapped"])
def test_band_off_is_the_same_races_with_no_director_for_any_driver(kind, policy):
    class Easing:
        """It lifts after a while, so it drives the same twice only if it is reset."""

        def reset(self, mask):
            self.age = np.where(mask, 0, getattr(self, "age", 0))

        def act(self, observations):
            self.age = self.age + 1
            return policy.act(observations) * np.c_[np.ones(len(self.age)), np.where(self.age > 100, 0.8, 1)]

    driver = {"named": "line:skill=0.3", "function": lambda rows: policy.act(rows)}.get(kind, Easing())
    options = {"num_cars": 4, "races": 3, "grid": "random", "observation": policy.observation, **OVAL}
    options["wrap"] = (lambda envs: envs) if kind == "wrapped" else None
    banded, free = (hairpin.evaluate(driver, opponents=field, **options).to_dict() for field in ("catch-up", "line"))
    differences = banded["band_off"].pop("differences")
    assert banded["band_off"] == {key: free[key] for key in banded["band_off"]}
    assert differences["assist_share"]["difference"] == banded["assist_share"] > 0
    assert free["band_off"] is None


def test_band_off_keeps_the_field_and_the_items_and_can_be_skipped():
    arcade = hairpin.evaluate("line", opponents="arcade", races=2, laps=1).to_dict()
    assert arcade["band_off"]["trick_points"] > 0 == arcade["band_off"]["skill_given"] < arcade["skill_given"]
    pure = hairpin.evaluate("line:skill=0,car=road", opponents="pure", races=1, **OVAL).to_dict()
    assert pure["band_off"]["mean_position"] == 16
    assert hairpin.evaluate("line", opponents="pure", races=1, band_off=False, **OVAL).to_dict()["band_off"] is None


@pytest.mark.parametrize("races", [2, 7, 12, 40])
def test_intervals_and_paired_differences_are_scipys(races):
    options = {"opponents": "line", "num_cars": 3, "grid": "random", "races": races, **OVAL}
    quick, slow = (hairpin.evaluate(f"line:skill={skill}", **options) for skill in (0.9, 0.7))
    intervals, differences = quick.to_dict()["intervals"], quick.compare(slow)
    wilson = stats.binomtest(sum(row["position"] == 1 for row in quick.races), races).proportion_ci(method="wilson")
    assert intervals["win_rate"] == pytest.approx(list(wilson))
    for key in ("mean_lap_s", "finishing_gap_s"):
        ours, theirs = (np.array([row[key] for row in report.races]) for report in (quick, slow))
        for found, expected, mean in (
            (intervals[key], stats.ttest_1samp(ours, 0), ours.mean()),
            (differences[key]["interval"], stats.ttest_rel(ours, theirs), differences[key]["difference"]),
        ):
            assert np.subtract(found, mean) == pytest.approx(np.subtract(expected.confidence_interval(), mean), 1e-5)


def test_the_interval_of_a_difference_in_shares_stays_possible():
    options = {"opponents": "line", "num_cars": 2, "grid": "random", "races": 2, **OVAL}
    quick, slow = (hairpin.evaluate(driver, **options) for driver in ("line:skill=0.75", "waypoints"))
    ours, theirs = ([row["alone_share"] for row in report.races] for report in (quick, slow))
    uncut = stats.ttest_rel(ours, theirs).confidence_interval()
    assert uncut.low < -1
    assert quick.compare(slow)["alone_share"]["interval"] == pytest.approx(np.clip(uncut, -1, 1), abs=1e-4)


def test_a_comparison_prints_as_a_table_of_its_differences():
    quick, slow = (hairpin.evaluate(f"line:skill={skill}", races=2, **OVAL) for skill in (0.9, 0.7))
    differences = pickle.loads(pickle.dumps(quick.compare(slow)))
    headings, *rows = str(differences).splitlines()
    assert headings.split()[:3] == ["line:skill=0.9", "line:skill=0.7", "difference"]
    laps = [f"{report.to_dict()['mean_lap_s']:.2f}" for report in (quick, slow)]
    row = next(row for row in rows if row.startswith("flying lap"))
    assert row.split()[2:8:2] == [*laps, f"{differences['mean_lap_s']['difference']:+.2f}"]


def test_nothing_is_written_under_a_name_that_promises_another_kind_of_file(ada, tmp_path):
    report = hairpin.evaluate("line", opponents="waypoints", num_cars=2, races=1, **OVAL)
    terrain = hairpin.nav.Terrain.from_arrays(np.zeros((9, 9)))
    for write in report.plot, report.replay.save, hairpin.Drivatar.load(ada).plot, terrain.draw:
        with pytest.raises(ValueError, match=r"a\.pdf must end in \.(png|replay)"):
            write(tmp_path / "a.pdf")
    assert not any(tmp_path.iterdir())


def test_one_race_has_no_interval_for_a_mean_and_shows_its_classification():
    report = hairpin.evaluate("line", opponents="waypoints", num_cars=2, races=1, **OVAL)
    assert report.to_dict()["intervals"]["mean_lap_s"] is report.compare(report)["win_rate"]["interval"] is None
    assert "waypoints" in str(report)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"seed": 1}, "`seed`"), ({"races": 3}, "`races`"), ({"laps": 2}, "`laps`"), ({"opponents": "line"}, "not of")],
)
def test_only_reports_of_the_same_races_compare(change, message):
    options = {"track": ring(80), "races": 2, "laps": 1}
    report = hairpin.evaluate("line", **options)
    with pytest.raises(ValueError, match=message):
        report.compare(hairpin.evaluate("line", **{**options, **change}))
    with pytest.raises(ValueError, match="tracks differ"):
        report.compare(hairpin.evaluate("line", **{**options, "track": ring(90)}))


def test_tracks_that_share_a_name_stay_apart_and_none_is_skipped():
    small, large = ring(60, name="ring"), ring(120, name="ring")
    tracks = hairpin.evaluate("line", track=[small, large, small], races=3, laps=1).to_dict()["tracks"]
    assert [(track["track"], track["races"]) for track in tracks] == [("ring", 2), ("ring (2)", 1)]
    with pytest.raises(ValueError, match="`races` is 1, which leaves out some of the 2"):
        hairpin.evaluate("line", track=[small, large], races=1)
    with pytest.raises(ValueError, match="over the limit of 1000000"):
        hairpin.evaluate("line", opponents="pure", races=100_000)


def test_races_that_queue_for_a_place_end_as_if_all_had_run_at_once(tmp_path):
    for threads in (1, 3):
        options = {"track": ["copper-bowl", "thistle-kart"], "car": "kart", "races": 36, "laps": 1}
        hairpin.evaluate("line", opponents="pure", threads=threads, **options).save(tmp_path / f"{threads}.json")
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "3.json").read_bytes()


def test_files_and_pickles_hold_what_the_report_does(recorded, tmp_path):
    report = recorded[0]
    pickle.loads(pickle.dumps(report)).save(tmp_path / "all")
    tables = {name: getattr(report, name) for name in ("races", "classification", "incidents")}
    assert json.loads((tmp_path / "all/report.json").read_text()) == {**report.to_dict(), "tables": tables}
    assert report.to_dict()["format_version"] == 1
    for name, rows in tables.items():
        with (tmp_path / "all" / f"{name}.csv").open(newline="") as file:
            for read, row in zip(csv.DictReader(file), rows, strict=True):
                assert {k: v if isinstance(row[k], str) else json.loads(v or "null") for k, v in read.items()} == row


def test_a_name_that_looks_like_a_formula_stays_text(tmp_path):
    report = hairpin.evaluate("line", track=ring(80, name='=SUM(1,"2")'), races=1, laps=1)
    report.save(tmp_path / "races.CSV")
    with (tmp_path / "races.CSV").open(newline="") as file:
        assert next(csv.DictReader(file))["track"] == '\'=SUM(1,"2")'
    with pytest.raises(ValueError, match="without opponents"):
        report.plot(tmp_path / "gaps.png")
    with pytest.raises(ValueError, match="cannot write"):
        report.save(tmp_path / "races.CSV" / "under")
    assert len(list(tmp_path.iterdir())) == 1
