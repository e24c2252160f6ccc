"""Replays and reports: their files, and their pages in a real browser."""

import gzip
import json
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from browser import HOSTILE, column, painted, serving, visitor
from conftest import run
from playwright.sync_api import expect

import hairpin

FIXTURE = Path(__file__).parent / "fixtures" / "version-1.replay"


@pytest.fixture
def page(browser):
    with visitor(browser, (1200, 760)) as context:
        yield context.new_page()


@pytest.fixture(scope="module")
def report():
    return hairpin.evaluate("racer-gt3", opponents="roles", num_cars=16, races=2, laps=3)


def unpacked(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def stored(replay, folder):
    replay.save(folder / "race.replay")
    return unpacked(folder / "race.replay")


def assert_refused(file, cause, folder):
    (folder / "bad.replay").write_bytes(gzip.compress(json.dumps(file).encode()))
    with pytest.raises(ValueError, match=f"bad.replay: .*{cause}"):
        hairpin.Replay.load(folder / "bad.replay")


def watching(context, path):
    """A page with a replay, paused, as `hairpin watch` serves it."""
    (page := context.new_page()).set_viewport_size({"width": 1200, "height": 720})
    with serving("watch", path) as (_, url):
        page.goto(url)
        page.get_by_role("button", name="Pause").click()
    return page


def opened(page, thing, folder):
    thing.save(folder / "page.html")
    page.goto((folder / "page.html").as_uri())
    expect(page.locator("canvas.world")).to_be_visible()


def scrub(page, seconds):
    script = "(slider, seconds) => { slider.value = seconds; slider.dispatchEvent(new Event('input')); }"
    page.get_by_role("slider", name="Time").evaluate(script, seconds)
    expect(page.locator(".clock")).to_contain_text(f"{int(seconds // 60)}:{seconds % 60:04.1f} /")


def test_a_replay_holds_the_poses_controls_and_observations_of_the_race(tmp_path):
    policy, seen = hairpin.Policy.load("racer-gt3"), []

    class Spy(gym.vector.VectorWrapper):
        def step(self, actions):
            results = super().step(actions)
            seen.append((self.unwrapped.state(), results[0][0], actions[0]))
            return results

    report = hairpin.evaluate(policy, wrap=Spy, opponents="line", num_cars=4, traffic=2, races=1, laps=1)
    footage = stored(report.replay, tmp_path)["footage"]
    states, observations, actions = zip(*seen, strict=True)
    np.testing.assert_allclose(column(footage["frames"], "time"), 0.1 * np.arange(len(seen) + 1), atol=1e-9)
    assert [car["mind"] for car in footage["scene"]["cars"]] == ["policy"] + ["script"] * 3 + ["civilian"] * 2
    for seat, table in enumerate(footage["cars"]):
        pose = np.array([state["pose"][0, seat] for state in states])
        np.testing.assert_allclose(np.c_[column(table, "x"), column(table, "y")][1:], pose[:, :2], atol=0.011)
        assert np.abs(np.sin((column(table, "heading")[1:] - pose[:, -1]) / 2)).max() < 0.0011
    own, (steer, pedal) = footage["cars"][0], np.transpose(actions)
    np.testing.assert_allclose(column(own, "steer")[1:], steer, atol=0.0101)
    np.testing.assert_allclose((column(own, "throttle") - column(own, "brake"))[1:], pedal, atol=0.0251)
    forward = np.array(observations)[:, policy.observation_layout["velocity"].start]
    np.testing.assert_allclose(column(footage["observation"], "velocity.0")[1:], forward, atol=0.016)


def test_a_replay_is_the_first_race_of_its_report_at_any_thread_count(report, tmp_path):
    footage = stored(report.replay, tmp_path)["footage"]
    for car in (car for car in report.classification if car["race"] == 0):
        last = {name: column(footage["cars"][car["seat"]], name)[-1] for name in ("position", "lap_began", "best_lap")}
        assert last == pytest.approx(
            {"position": car["position"], "lap_began": car["time_s"], "best_lap": car["best_lap_s"]}, abs=1e-3
        )
    logged = [(row["time_s"], row["kind"], row["car"]) for row in report.incidents if row["race"] == 0]
    assert [(event["time_s"], event["kind"], event["car"]) for event in footage["events"]] == logged != []
    alone = hairpin.evaluate("racer-gt3", opponents="roles", num_cars=16, races=1, laps=3, threads=1, band_off=False)
    assert stored(alone.replay, tmp_path)["footage"] == footage
    assert stored(pickle.loads(pickle.dumps(report)).replay, tmp_path)["footage"] == footage


def test_three_laps_of_sixteen_cars_make_a_page_under_three_megabytes(report, tmp_path):
    report.replay.save(tmp_path / "replay.html")
    assert report.replay.duration > 3 * report.to_dict()["reference_lap_s"]
    assert (tmp_path / "replay.html").stat().st_size < 3e6


def test_a_race_too_long_for_a_replay_is_cut_and_still_opens(tmp_path):
    report = hairpin.evaluate("line", track="copper-bowl", opponents="line", num_cars=20, traffic=4, laps=100, races=1)
    assert stored(report.replay, tmp_path)["footage"]["is_cut"]
    assert 1200 < hairpin.Replay.load(tmp_path / "race.replay").duration < report.races[0]["time_s"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.update(version=4), "version 4, from a newer Hairpin"),
        (lambda file: file.update(format="policy"), "not a replay"),
        (lambda file: file["footage"]["cars"].pop(), "tables for 2 of 3 cars"),
        (lambda file: file["footage"]["cars"][0].update(rows=10**12), "over the limit"),
        (lambda file: file["footage"]["scene"]["roads"][0].update(step=0), "step"),
        (lambda file: file["footage"]["events"][0].update(car=3), "names a car"),
        (lambda file: file["footage"]["frames"]["columns"].clear(), "times do not rise"),
    ],
)
def test_a_bad_replay_is_refused_with_its_cause(spoil, cause, tmp_path):
    file = unpacked(FIXTURE)
    spoil(file)
    assert_refused(file, cause, tmp_path)


def test_a_torn_or_foreign_file_is_refused_and_an_unpacked_one_is_read(tmp_path):
    for contents, cause in [
        (FIXTURE.read_bytes()[:-100], "cut short"),
        (b"", "not a replay"),
        (b"x,y", "not a replay"),
    ]:
        (tmp_path / "a.replay").write_bytes(contents)
        done = run("watch", tmp_path / "a.replay", "--out", tmp_path / "a.html")
        assert (done.returncode, cause in done.stderr, (tmp_path / "a.html").exists()) == (2, True, False)
    (tmp_path / "a.replay").write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    assert hairpin.Replay.load(tmp_path / "a.replay").duration == hairpin.Replay.load(FIXTURE).duration


def test_watch_plays_a_replay_of_the_first_version(page):
    with serving("watch", FIXTURE) as (_, url):
        page.goto(url)
        expect(page.locator(".clock")).not_to_contain_text("0:00.")
        page.keyboard.press(" ")
        scrub(page, hairpin.Replay.load(FIXTURE).duration // 0.1 / 10)
        expect(page.locator(".runner.home")).to_have_count(2)
        assert len(np.unique(painted(page).reshape(-1, 3), axis=0)) > 200


def test_the_viewer_shows_a_minds_plan_reasons_and_radio_as_text(page, tmp_path):
    mind = tmp_path / "mind.toml"
    call = HOSTILE.replace("{", "").replace("}", "")
    mind.write_text(f"include = ['mind:strategist']\npackages.greet = {{ once = true, say = {json.dumps(call)} }}")
    options = {"track": "thistle-kart", "car": "kart", "laps": 6, "races": 1, "endurance": {"fuel_laps": 4}}
    report = hairpin.evaluate(mind, opponents="line", num_cars=2, **options)
    opened(page, report.replay, tmp_path)
    page.get_by_role("button", name="Pause").click()
    scrub(page, 1)
    expect(page.locator(".mind .running")).to_contain_text("goal finish")
    expect(page.locator(".mind .trace")).to_contain_text("its priority is has_pits (1)")
    expect(page.locator(".feed")).to_contain_text(call)
    stop = next(row["time_s"] for row in report.incidents if (row["kind"], row["car"]) == ("pit_stop", 0))
    scrub(page, round(stop) + 1)
    expect(page.locator(".mind .running")).to_contain_text("Pit")
    expect(page.locator(".flags")).to_contain_text("Pit lane")
    page.locator(".mind .trace button", has_text="Box, box").click()
    expect(page.locator(".flags")).not_to_contain_text("Pit lane")
    page.get_by_label("Car to follow").select_option(index=1)
    expect(page.locator(".mind")).to_contain_text("This driver has none")


def test_the_viewer_follows_any_car_and_shows_its_controls_senses_verdicts_and_target(page, report, tmp_path):
    footage = stored(report.replay, tmp_path)["footage"]
    opened(page, report.replay, tmp_path)
    page.get_by_role("button", name="Pause").click()
    scrub(page, 100)
    plain = painted(page)
    page.get_by_role("button", name="Senses").click()
    expect(page.locator(".senses")).to_contain_text("racing line")
    assert (painted(page) != plain).any()

    page.locator(".runner").nth(9).click()
    page.get_by_role("button", name="Line", exact=True).click()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".clock")).to_contain_text("1:45.0 /")
    page.keyboard.press("ArrowLeft")
    now = {name: column(footage["cars"][9], name)[1000] for name in ("speed", "position", "throttle", "target")}
    expect(page.locator(".speed")).to_have_text(f"{3.6 * now['speed']:.0f}")
    expect(page.locator(".position b")).to_have_text(f"{now['position']:.0f}")
    expect(page.locator(".dash")).to_have_css("--throttle", f"{now['throttle']:.2f}")
    expect(page.locator(".side")).to_contain_text(f"{abs(now['target']):.0f} m")
    pictures = [
        page.get_by_label("Camera").select_option(view) and painted(page).tobytes()
        for view in ("Overview", "Bonnet", "Trackside")
    ]
    assert len(set(pictures)) == 3

    contact = next(event for event in footage["events"] if event["kind"] == "rear_end")
    page.get_by_label("Car to follow").select_option(index=contact["car"])
    scrub(page, round(contact["time_s"] + 0.2, 1))
    expect(page.locator(".feed")).to_contain_text("ran into")
    expect(page.locator(".side .guilty").last).to_contain_text("Rear-end")


def test_a_report_has_its_figures_charts_incidents_band_and_replay(page, tmp_path):
    flags = ["--opponents", "pure", "--races", 4, "--laps", 2, "--report", tmp_path / "report.html", "--json"]
    summary = json.loads(run("eval", "racer-gt3", *flags).stdout)
    page.goto((tmp_path / "report.html").as_uri())
    low, high = summary["intervals"]["mean_position"]
    expect(page.locator(".tile").nth(1)).to_have_text(f"Position{summary['mean_position']:.2f}{low:.2f} to {high:.2f}")
    for title in (
        "Positions",
        "Gaps",
        "Each group against its target",
        "Speed against the reference",
        "The pull on each group",
    ):
        curve = page.locator("section", has=page.get_by_role("heading", name=title, exact=True)).locator(".curve").first
        assert curve.get_attribute("d").count("L") > 50
    expect(page.locator("section", has_text="What the band did")).to_contain_text("band's effect")
    expect(page.get_by_role("heading", name="Incidents")).to_be_visible()
    page.locator(".chart.picks svg").first.click()
    expect(page.get_by_role("button", name="Pause")).to_be_in_viewport()
    expect(page.locator(".clock")).to_contain_text("1:")


@pytest.mark.parametrize(
    "options",
    [
        {"track": "raven-pass", "car": "rally"},
        {"track": "atrium", "car": "f1tenth", "opponents": "line"},
        {"track": ["twin-loops", "vellano"], "car": "formula", "opponents": "arcade", "traffic": 3, "start": "random"},
        {
            "track": "thistle-kart",
            "car": "kart",
            "opponents": "catch-up",
            "step_s": 2,
            "observation": ["sophy", "rays"],
        },
        {"max_episode_s": 0.1},
    ],
    ids=["stage", "model", "arcade", "parked", "instant"],
)
def test_any_race_makes_a_report_that_opens_cleanly(page, options, tmp_path):
    driver = (lambda observations: np.zeros((len(observations), 2))) if "observation" in options else "line"
    report = hairpin.evaluate(driver, races=2, laps=1, **options)
    opened(page, report, tmp_path)
    page.locator(".viewer").scroll_into_view_if_needed()
    for name in "Senses", "Line":
        page.get_by_role("button", name=name, exact=True).click()
    for share in 0.3, 1:
        scrub(page, round(share * report.replay.duration, 1))
        assert len(np.unique(painted(page).reshape(-1, 3), axis=0)) > 100
    assert not any(word in page.locator("main").inner_html() for word in ("NaN", "undefined", "Infinity"))


def test_names_stay_text_in_a_report_and_in_a_notebook(page, laps, tmp_path):
    name = f"</script></title>{HOSTILE}"
    track = hairpin.Track.from_arrays(hairpin.Track.load("copper-bowl").centre[:, :2], name=name)
    report = hairpin.evaluate(hairpin.Drivatar.fit(laps, name=name), track=track, opponents="line", races=1, laps=1)
    opened(page, report, tmp_path)
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    assert page.title().startswith(name)

    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{report.replay._repr_html_()}', encoding="utf-8")
    page.goto((tmp_path / "cell.html").as_uri())
    viewer = page.frame_locator("iframe")
    expect(viewer.locator(".tower header .name")).to_have_text(name)
    viewer.get_by_role("button", name="Play").click()
    expect(viewer.locator(".clock")).not_to_contain_text("0:00.")
