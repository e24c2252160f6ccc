"""A city's frames, replays and cockpit."""

import json
import math
import os
import signal
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from browser import HOSTILE, Cockpit, colours, column, painted, serving
from conftest import posix, run
from playwright.sync_api import expect
from test_replays import assert_refused, opened, scrub, stored, unpacked, watching

import hairpin
from hairpin import MoverKind

FIXTURE = Path(__file__).parent / "fixtures" / "version-2.replay"
RANGE_M = 250


def movers_in(footage, frame):
    """Everyone in one frame, by id."""
    present = (extra for extra in footage["extras"] if 0 <= frame - extra["first"] < extra["table"]["rows"])
    names = "x", "y", "speed", "kind"
    return {it["id"]: {name: column(it["table"], name)[frame - it["first"]] for name in names} for it in present}


def apart(one, other):
    return math.hypot(one["x"] - other["x"], one["y"] - other["y"])


def test_a_frame_has_the_fugitive_where_the_state_does():
    env = gym.make("hairpin/Pursuit-v0", city="grid:3x3", render_mode="rgb_array")
    env.reset(seed=0)
    frame, state = env.render(), {key: values[0] for key, values in env.unwrapped.state().items()}
    (away,) = state["xyz"][state["kind"] == MoverKind.FUGITIVE, :2] - state["xyz"][0, :2]
    cosine, sine = np.cos(state["heading"][0]), np.sin(state["heading"][0])
    ahead, left = 480 / 70 * (away @ [[cosine, -sine], [sine, cosine]])
    # Its colour is on the map too, which is in the lower left corner.
    rows, columns = np.nonzero((frame[:330] == [0xFF, 0x3B, 0x6B]).all(axis=2))
    assert (frame.shape, frame.dtype) == ((480, 640, 3), np.uint8)
    assert (columns.mean(), rows.mean()) == pytest.approx((320 - left, 0.68 * 480 - ahead), abs=4)


def test_a_replay_holds_everyone_nearby_as_the_environment_had_them(tmp_path):
    options, action = {"city": "generated:1", "max_episode_s": 6, "end_on": []}, np.float32([0, 0.2])
    report = hairpin.evaluate(lambda seen: np.tile(action, (len(seen), 1)), episodes=1, **options)
    footage, env = stored(report.replay, tmp_path)["footage"], gym.make("hairpin/City-v0", **options)
    env.reset(seed=report.episodes[0]["seed"])
    np.testing.assert_allclose(column(footage["frames"], "time"), 0.1 * np.arange(61), atol=1e-9)
    for frame in range(1, 61):
        info = env.step(action)[4]
        assert column(footage["cars"][0], "route_m")[frame] == pytest.approx(info["route_m"], abs=2)
    state, filmed = {key: values[0] for key, values in env.unwrapped.state().items()}, movers_in(footage, 60)
    near = np.flatnonzero(np.hypot(*(state["xyz"] - state["xyz"][0]).T[:2]) < RANGE_M)
    assert set(filmed) == set(state["id"][near])
    assert {MoverKind.AMBIENT, MoverKind.PEDESTRIAN} < set(state["kind"][near])
    for index in near:
        x, y, _, kind = filmed[state["id"][index]].values()
        assert (x, y, kind) == pytest.approx((*state["xyz"][index, :2], state["kind"][index]), abs=0.011)


def test_a_replay_is_the_first_episode_in_any_batch_and_has_the_minds_of_the_police(tmp_path):
    options = {"city": "grid:3x3", "mission": "flee", "max_episode_s": 8}
    alone = hairpin.evaluate("active", episodes=1, threads=1, **options)
    among = hairpin.evaluate("active", episodes=10, threads=2, **options)
    assert stored(alone.replay, tmp_path) == stored(among.replay, tmp_path)
    assert among.replay.duration == pytest.approx(among.episodes[0]["time_s"], abs=1e-3)
    assert {row["car"] for row in among.replay.trace()} == {1, 2, 3, 4}


def test_traffic_on_its_own_is_filmed_from_one_of_its_cars_and_runs_as_it_would_unfilmed(tmp_path):
    command = ["city", "run", "grid:3x3", "--minutes", 0.5, "--json"]
    plain, filmed = (json.loads(run(*command, *more).stdout) for more in ([], ["--replay", tmp_path / "a.replay"]))
    assert filmed["mean_speed"] == plain["mean_speed"]
    assert hairpin.Replay.load(tmp_path / "a.replay").duration == pytest.approx(30)
    footage = unpacked(tmp_path / "a.replay")["footage"]
    for frame in 0, 150, 300:
        rider = {name: column(footage["cars"][0], name)[frame] for name in ("x", "y", "car")}
        assert apart(rider, movers_in(footage, frame)[rider["car"]]) < 0.03


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda footage: footage["scene"]["city"]["roles"].pop(), "roles for 2 of 3 cars"),
        (lambda footage: footage["scene"]["city"]["streets"][0].update(lanes=[]), "lanes"),
        (lambda footage: footage["scene"]["city"]["streets"][0].update(path=[]), "under two points"),
        (lambda footage: footage["scene"]["city"]["junctions"][0].update(outline=[]), "under three points"),
        (lambda footage: footage["extras"][0].update(first=10**6), "frames that it does not have"),
        (lambda footage: footage["extras"][0]["table"].update(rows=10**12), "over the limit"),
        (lambda footage: footage["routes"][0].update(car=3), "a car that is not in it"),
    ],
)
def test_a_bad_replay_is_refused_with_its_cause(spoil, cause, tmp_path):
    file = unpacked(FIXTURE)
    spoil(file["footage"])
    assert_refused(file, cause, tmp_path)


def test_watch_shows_a_chase_of_the_second_version_with_the_minds_of_the_police(context):
    footage, page = unpacked(FIXTURE)["footage"], watching(context, FIXTURE)
    scrub(page, 2)
    fugitive, police = ({name: column(table, name)[20] for name in table["columns"]} for table in footage["cars"][:2])
    expect(page.locator(".wanted .on")).to_have_count(round(fugitive["wanted"]))
    expect(page.locator(".runner .gap").nth(1)).to_have_text(f"{apart(fugitive, police):.0f} m")
    expect(page.locator(".feed")).to_contain_text("In pursuit")
    assert colours(painted(page)) > 200

    page.locator(".runner").nth(1).click()
    expect(page.locator(".speed")).to_have_text(f"{3.6 * police['speed']:.0f}")
    expect(page.locator(".mind .running")).to_contain_text("Chase")
    expect(page.locator(".mind .trace")).to_contain_text("tells its mates")
    routed = painted(page)
    page.get_by_role("button", name="Route").click()
    assert (painted(page) != routed).any()
    page.locator("canvas.world").click(position={"x": 499, "y": 252})  # an oncoming van
    speeds = {f"{3.6 * it['speed']:.0f}" for it in movers_in(footage, 20).values() if it["kind"] == MoverKind.AMBIENT}
    expect(page.locator(".speed")).not_to_have_text(f"{3.6 * police['speed']:.0f}")
    assert page.locator(".speed").inner_text() in speeds
    views = "Overview", "Bonnet", "Trackside"
    assert len({page.get_by_label("Camera").select_option(view) and painted(page).tobytes() for view in views}) == 3


@pytest.mark.parametrize(
    ("city", "mission"), [("generated:2", "errand"), ("grid:3x3", "race"), ("perth_roundabout.osm", "chase")]
)
def test_any_mission_makes_a_report_that_opens_cleanly(context, city, mission, tmp_path):
    if city.endswith(".osm"):
        if "HAIRPIN_REFERENCE_DATA" not in os.environ:
            pytest.skip("HAIRPIN_REFERENCE_DATA is not set, so there are no real maps to test on")
        city = Path(os.environ["HAIRPIN_REFERENCE_DATA"], "osm", city)
    report = hairpin.evaluate("active", city=city, mission=mission, left_hand=True, episodes=2, max_episode_s=5)
    opened(page := context.new_page(), report, tmp_path)
    expect(page.locator("section", has_text="Figures")).to_contain_text(f"{report.to_dict()['mean_speed']:.2f}")
    page.locator(".viewer").scroll_into_view_if_needed()
    scrub(page, round(report.replay.duration, 1))
    expect(page.locator(".outcome")).not_to_be_empty()
    assert colours(painted(page)) > 100
    assert not any(word in page.locator("main").inner_html() for word in ("NaN", "undefined", "Infinity"))


def shift(cockpit):
    """Starts, and shifts into the nearest car."""
    cockpit.press("Start")
    cockpit.shows("racing")
    cockpit.page.keyboard.press("f")
    cockpit.until(lambda: cockpit.car()["car"] != 0, seconds=30)


def test_a_person_runs_an_errand_by_keys_and_opens_its_replay(context, tmp_path):
    flags = ["--city", "grid:3x3", "--left-hand", "--set=trip_m=[40,60]", "--set=density=0", "--name", HOSTILE]
    with serving("play", *flags, cwd=tmp_path) as (_, url):
        cockpit = Cockpit(context, url)
        expect(cockpit.page.locator(".sheet")).to_contain_text("drive on the left")
        cockpit.page.keyboard.press("ArrowUp")

        def act():
            me, (route,) = cockpit.car(), cockpit.frame["routes"]
            points = np.array(route["points"])[::-1, :2]
            to_go = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
            x, y = (np.interp(me["route_m"] - 7, to_go, axis) for axis in points.T)
            error = math.remainder(math.atan2(y - me["y"], x - me["x"]) - me["heading"], math.tau)
            steer = ["ArrowLeft" if error > 0 else "ArrowRight"] * (abs(error) > 0.1)
            cockpit.hold(*steer, *["ArrowUp"] * (me["speed"] < 6))

        cockpit.until(lambda: cockpit.frame["phase"] == "finished", act, seconds=120)
        cockpit.hold()
        expect(cockpit.page.locator(".sheet")).to_contain_text("Arrived")
        with context.expect_page() as replay:
            cockpit.page.get_by_role("link", name="Replay").click()
        expect(replay.value.get_by_label("Car to follow")).to_have_text(HOSTILE)
        replay.value.close()
        goals = cockpit.frame["routes"][0]["goals"]
        cockpit.press("Drive again")
        cockpit.shows("ready")
        assert cockpit.frame["routes"][0]["goals"] != goals
        cockpit.page.close()


def test_on_an_errand_the_car_that_is_left_merges_into_the_traffic_and_the_goal_goes_along(context, tmp_path):
    with serving("play", "--city", "grid:3x3", cwd=tmp_path) as (_, url):
        cockpit = Cockpit(context, url)
        start, goals = cockpit.car(), cockpit.frame["routes"][0]["goals"]
        shift(cockpit)
        left = min((movers := cockpit.movers()), key=lambda name: apart(movers[name], start))
        assert left != cockpit.car()["car"]
        cockpit.until(lambda: cockpit.movers()[left]["kind"] == MoverKind.AMBIENT, seconds=60)
        assert cockpit.frame["routes"][0]["goals"] == goals
        cockpit.page.close()


@posix
def test_in_a_race_the_car_that_is_left_races_on_and_the_replay_is_kept(context, tmp_path):
    with serving("play", "--city", "grid:3x3", "--mission", "race", "--json", cwd=tmp_path) as (process, url):
        cockpit = Cockpit(context, url)
        start = cockpit.car()
        shift(cockpit)
        taken = cockpit.car()["car"]
        cockpit.hold("ArrowUp")
        cockpit.until(lambda: cockpit.car()["throttle"] > 0.5, seconds=30)
        cockpit.hold()
        cockpit.until(lambda: cockpit.frame["time"] > 10, seconds=120)
        assert apart(cockpit.movers()[0], start) > 30
        cockpit.page.keyboard.press("r")
        cockpit.until(lambda: cockpit.car()["car"] == 0, seconds=30)
        # The cockpit shows a shift at once, but the replay has it only from the next step.
        shifted = cockpit.frame["time"]
        cockpit.until(lambda: cockpit.frame["time"] > shifted + 0.3, seconds=30)
        cockpit.page.close()
        process.send_signal(signal.SIGINT)
        (path,) = json.loads(process.communicate()[0])["replays"]
    footage = unpacked(tmp_path / path)["footage"]
    assert set(column(footage["cars"][0], "car")) == {0, taken}
    assert [event["car"] for event in footage["events"] if event["kind"] == "shift"] == [0, 0]
    assert "respawn" not in [event["kind"] for event in footage["events"] if event["car"] == 0]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--city", "nowhere.osm"], "nowhere.osm"),
        (["--mission", "flee"], "--city"),
        (["--city", "grid:3x3", "--mission", "stroll"], "stroll"),
        (["--city", "grid:3x3", "--set", "step_s=0.5"], "`step_s` cannot be set"),
        (["--city", "grid:3x3", "--report", "a.html"], "--report is for circuits"),
    ],
)
def test_bad_input_is_refused_before_anyone_drives(flags, cause, tmp_path):
    done = run("play", "--port", 0, *flags, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
