"""Frames, replays and the cockpit, off road."""

import json
import math
import os
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from browser import HOSTILE, Cockpit, colours, column, painted, serving
from conftest import run
from playwright.sync_api import expect
from test_courier import COURIER, EASTWARD, SMALL, SMALL_FLAGS, ahead
from test_play import GAMEPAD
from test_replays import assert_refused, opened, scrub, stored, unpacked, watching

import hairpin
from hairpin import nav

FIXTURE = Path(__file__).parent / "fixtures" / "version-3.replay"


def table(rows, **columns):
    """A replay's table of some columns, each a number or an array."""
    steps = {name: np.diff(np.round(100 * np.broadcast_to(it, rows)), prepend=0) for name, it in columns.items()}
    series = {name: {"unit": 0.01, "order": 1, "steps": it.astype(int).tolist()} for name, it in steps.items()}
    return {"rows": rows, "columns": series}


def points_of(sheet):
    north, east = np.divmod(np.arange(sheet["samples"]["rows"]), sheet["counts"][0])
    return sheet["corner"] + sheet["spacing"] * np.c_[east, north]


def first_frame(footage, car, channel):
    return int(np.flatnonzero(column(footage["cars"][car], channel))[0])


def test_a_frame_has_water_where_the_terrain_does():
    north, east = 2.0 * np.mgrid[:201, :201]
    pond = nav.Terrain.from_arrays(0 * east, depth=3.0 * (np.hypot(east - 130, north - 220) < 8))
    env = gym.make(COURIER, terrain=pond, trip_m=SMALL["trip_m"], opponents="none", render_mode="rgb_array")
    env.reset(seed=0, options=EASTWARD)
    frame = env.render()
    rows, columns = np.nonzero((frame == [38, 92, 142]).all(axis=2))
    assert (frame.shape, frame.dtype) == ((480, 640, 3), np.uint8)
    assert (columns.mean(), rows.mean()) == pytest.approx((320 - 20 * 480 / 90, 0.62 * 480 - 30 * 480 / 90), abs=1.5)


def test_a_frame_has_a_hunter_where_the_state_does():
    env = gym.make(COURIER, **SMALL, hunters=1, opponents="mind:trucker", render_mode="rgb_array")
    env.reset(seed=0)
    for _ in range(1000):
        state = {key: values[0] for key, values in env.unwrapped.state().items()}
        if np.hypot(*(away := state["xyz"][1, :2] - state["xyz"][0, :2])) < 30:
            break
        if any(env.step(np.float32([0, 0.25]))[2:4]):
            env.reset()
    cosine, sine = np.cos(state["heading"][0]), np.sin(state["heading"][0])
    forward, left = 480 / 90 * (away @ [[cosine, -sine], [sine, cosine]])
    # Its colour is on the map too, which is at the left.
    rows, columns = np.nonzero((env.render()[:, 140:] == [0xD8, 0x40, 0x2F]).all(axis=2))
    assert (140 + columns.mean(), rows.mean()) == pytest.approx((320 - left, 0.62 * 480 - forward), abs=6)


def test_a_replay_holds_everyone_as_the_environment_had_them(tmp_path):
    options = SMALL | {"max_episode_s": 4}
    report = hairpin.evaluate(ahead, episodes=1, **options)
    footage, env = stored(report.replay, tmp_path)["footage"], gym.make(COURIER, **options)
    env.reset(seed=report.episodes[0]["seed"])
    assert footage["frames"]["rows"] == 41
    for frame in range(1, 41):
        info = env.step(np.float32([0, 0.6]))[4]
        state = {key: values[0] for key, values in env.unwrapped.state().items()}
        filmed = {name: [column(car, name)[frame] for car in footage["cars"]] for name in (*"xyz", "health", "seen")}
        np.testing.assert_allclose(np.transpose([filmed[axis] for axis in "xyz"]), state["xyz"], atol=0.011)
        np.testing.assert_allclose(filmed["health"], state["health"], atol=0.006)
        assert filmed["seen"][0] == info["seen"]
    assert [car["name"] for car in footage["scene"]["cars"][1:4]] == ["trucker 1", "thief 2", "gunner 3"]
    assert {row["car"] for row in report.replay.trace()} == set(range(1, 9))


def test_a_car_leans_with_the_slope_that_it_is_on(tmp_path):
    north, east = 2.0 * np.mgrid[:201, :201]
    ramp = nav.Terrain.from_arrays(0.15 * east - 0.1 * north)
    report = hairpin.evaluate(ahead, terrain=ramp, trip_m=[150, 250], opponents="none", episodes=1, max_episode_s=1)
    (car,) = stored(report.replay, tmp_path)["footage"]["cars"]
    cosine, sine = np.cos(column(car, "heading")), np.sin(column(car, "heading"))
    np.testing.assert_allclose(np.tan(column(car, "pitch")), 0.15 * cosine - 0.1 * sine, atol=0.004)
    np.testing.assert_allclose(np.tan(column(car, "roll")), -0.15 * sine - 0.1 * cosine, atol=0.004)


def test_a_replay_has_the_whole_terrain_coarsely_and_in_full_only_where_anyone_went(tmp_path):
    report = hairpin.evaluate("cheapest", terrain="generated:1", opponents="none", episodes=1, max_episode_s=10)
    footage, terrain = stored(report.replay, tmp_path)["footage"], nav.Terrain.load("generated:1")
    ground, trail = footage["scene"]["offroad"]["ground"], np.transpose([column(footage["cars"][0], it) for it in "xy"])
    for sheet, error in [(ground["overview"], 0.101), *((patch, 0.021) for patch in ground["patches"])]:
        np.testing.assert_allclose(column(sheet["samples"], "height"), terrain.height(points_of(sheet)), atol=error)
    assert points_of(ground["overview"]).max(axis=0).tolist() == [2048, 2048]
    corners = {tuple(patch["corner"]) for patch in ground["patches"]}
    assert {tuple(64 * (point // 64)) for point in trail} <= corners
    assert max(np.abs(trail - corner).max(axis=1).min() for corner in corners) < 4 * 64
    assert (tmp_path / "race.replay").stat().st_size < 150_000


def test_a_replay_is_the_first_episode_in_any_batch(tmp_path):
    alone = hairpin.evaluate("cheapest", episodes=1, threads=1, max_episode_s=8, **SMALL)
    among = hairpin.evaluate("cheapest", episodes=10, threads=2, max_episode_s=8, **SMALL)
    assert stored(alone.replay, tmp_path) == stored(among.replay, tmp_path)
    assert among.replay.duration == pytest.approx(among.episodes[0]["time_s"], abs=1e-3)


def test_a_skirmish_is_filmed_with_every_mind_and_shown_with_its_winner(context, tmp_path):
    flags = ["--size", 2, "--matches", 1, "--replay", tmp_path / "a.replay", "--report", tmp_path / "a.html"]
    report = json.loads(run("skirmish", "mind:red", "mind:blue:armed=false", *SMALL_FLAGS, *flags, "--json").stdout)
    footage = unpacked(tmp_path / "a.replay")["footage"]
    assert (report["wins"], footage["scene"]["offroad"]["sides"]) == (1, ["red", "red", "blue", "blue"])
    assert {event["car"] for event in footage["events"] if event["kind"] == "down"} >= {2, 3}
    assert {int(car) for table in footage["cars"][:2] for car in column(table, "fired_at")} == {0, 3, 4}
    assert {thought["car"] for thought in footage["thoughts"]} == {0, 1, 2, 3}
    assert "Shoot" in run("mind", "trace", tmp_path / "a.replay", "--car", 0).stdout

    (page := context.new_page()).goto((tmp_path / "a.html").as_uri())
    expect(page.locator("h1")).to_have_text("mind:red against mind:blue:armed=false")
    page.locator(".viewer").scroll_into_view_if_needed()
    page.get_by_role("slider", name="Time").press("End")
    expect(page.locator(".outcome")).to_have_text("red wins")
    expect(page.locator(".times")).to_contain_text("0 standing")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda offroad: offroad["roles"].pop(), "roles for 8 of 9 cars"),
        (lambda offroad: offroad["sides"].pop(), "sides for 8 of 9 cars"),
        (lambda offroad: offroad.update(depot=[1e30, 0, 0]), "out of reach"),
        (lambda offroad: offroad["ground"].update(spacing=0), "spacing"),
        (lambda offroad: offroad["ground"].update(size=[1e9, 100]), "size"),
        (lambda offroad: offroad["ground"]["overview"].update(counts=[2**63, 2]), "a sheet of"),
        (lambda offroad: offroad["ground"]["patches"][0].update(corner=[-64, 0]), "outside the terrain"),
        (lambda offroad: offroad["ground"]["rocks"].update(rows=10**12), "over the limit"),
    ],
)
def test_a_bad_replay_is_refused_with_its_cause(spoil, cause, tmp_path):
    file = unpacked(FIXTURE)
    spoil(file["footage"]["scene"]["offroad"])
    assert_refused(file, cause, tmp_path)


def test_watch_shows_a_robbery_of_the_third_version_with_the_minds_of_the_hunters(context):
    footage, page = unpacked(FIXTURE)["footage"], watching(context, FIXTURE)
    scrub(page, 0)
    expect(page.locator(".watch")).to_have_text("Unseen")
    assert colours(routed := painted(page)) > 1000
    page.get_by_role("button", name="Route").click()
    assert (painted(page) != routed).any()
    scrub(page, first_frame(footage, 0, "seen") / 10 + 0.01)
    expect(page.locator(".watch")).to_have_text("Seen")

    theft = next(event for event in footage["events"] if event["kind"] == "theft")
    frame, thief = first_frame(footage, theft["other"], "crates"), footage["scene"]["cars"][theft["other"]]["name"]
    scrub(page, frame / 10 + 0.01)
    expect(page.locator(".feed")).to_contain_text(f"{thief} took a crate")
    expect(page.locator(".times")).to_contain_text(
        f"Damage{100 - 100 * column(footage['cars'][0], 'health')[frame]:.0f}%"
    )
    assert page.locator(".times").inner_text().count("■") == column(footage["cars"][0], "crates")[frame]
    page.locator(".runner", has_text=thief).click()
    expect(page.locator(".watch")).to_have_text("Hunting")
    expect(page.locator(".mind .trace")).to_contain_text("Steal")
    views = "Chase", "Overview", "Bonnet", "Trackside"
    assert len({page.get_by_label("Camera").select_option(view) and painted(page).tobytes() for view in views}) == 4


def staged(page, folder, height, truck):
    """The picture from a courier at (100, 256) who faces east, with a truck at some `x`, on ground of a `height`."""
    file = unpacked(FIXTURE)
    footage, rows = file["footage"], file["footage"]["frames"]["rows"]
    ground = footage["scene"]["offroad"]["ground"]
    east = points_of(ground["overview"])[:, 0]
    ground["overview"]["samples"] = table(len(east), height=height(east))
    ground.update(patches=[], rocks=table(0))
    footage["scene"]["offroad"]["camps"] = []
    places = [100, truck] + [-900] * 7
    footage.update(extras=[], routes=[], cars=[table(rows, x=x, y=256, z=height(x), heading=0) for x in places])
    (folder / "staged.replay").write_text(json.dumps(file))
    page.emulate_media(reduced_motion="reduce")
    opened(page, hairpin.Replay.load(folder / "staged.replay"), folder)
    red, green, blue = painted(page).transpose(2, 0, 1)
    return {"truck": (red > 1.5 * green) & (red > 90), "courier": (red > 1.2 * green) & (green > 2 * blue)}


def test_a_ridge_hides_a_truck_behind_it_and_the_camera_stays_out_of_a_cliff(context, tmp_path):
    page = context.new_page()
    plain = staged(page, tmp_path, lambda x: 0.0 * x, truck=122)
    ridged = staged(page, tmp_path, lambda x: 5.0 * (abs(x - 112) < 3), truck=122)
    # Above the courier, whose own lights are red.
    assert plain["truck"][:27].any()
    assert not ridged["truck"][:27].any()
    backed = staged(page, tmp_path, lambda x: 9.0 * (x < 95), truck=-900)
    assert backed["courier"].sum() > 0.25 * plain["courier"].sum() > 0


@pytest.mark.parametrize("terrain", ["generated:2:size=512", "fuji.png:spacing=30"])
def test_any_terrain_makes_a_report_that_opens_cleanly(context, terrain, tmp_path):
    if ".png" in terrain:
        if "HAIRPIN_REFERENCE_DATA" not in os.environ:
            pytest.skip("HAIRPIN_REFERENCE_DATA is not set, so there is no real heightmap to test on")
        terrain = str(Path(os.environ["HAIRPIN_REFERENCE_DATA"], "pathfinding", "heightmap", terrain))
    report = hairpin.evaluate("cheapest", terrain=terrain, trip_m=[150, 250], episodes=2, max_episode_s=3)
    opened(page := context.new_page(), report, tmp_path)
    expect(page.locator("section", has_text="Figures")).to_contain_text(f"{report.to_dict()['mean_speed']:.2f}")
    page.locator(".viewer").scroll_into_view_if_needed()
    scrub(page, 3)
    expect(page.locator(".outcome")).to_have_text("Out of time")
    assert colours(painted(page)) > 500
    assert not any(word in page.locator("main").inner_html() for word in ("NaN", "undefined", "Infinity"))


def test_a_person_backs_up_and_then_delivers_by_keys_and_opens_the_replay(context, tmp_path):
    flags = ["--terrain=generated:1:size=256,relief=10,cliffs=0,ravines=0,rocks=0,water=false", "--set=trip_m=[50,70]"]
    with serving("play", *flags, "--opponents", "none", "--name", HOSTILE, cwd=tmp_path) as (_, url):
        cockpit = Cockpit(context, url)
        expect(cockpit.page.locator(".sheet")).to_contain_text("Take the crates")
        cockpit.press("Start")
        cockpit.hold("ArrowDown")
        cockpit.until(lambda: cockpit.car()["gear"] < 0 and cockpit.car()["speed"] > 1, seconds=60)
        x, y, _ = depot = cockpit.scene["offroad"]["depot"]

        def act():
            me = cockpit.car()
            error = math.remainder(math.atan2(y - me["y"], x - me["x"]) - me["heading"], math.tau)
            steer = ["ArrowLeft" if error > 0 else "ArrowRight"] * (abs(error) > 0.1)
            cockpit.hold(*steer, *["ArrowUp"] * (me["speed"] < 8 or me["gear"] < 0))

        cockpit.until(lambda: cockpit.frame["phase"] == "finished", act, seconds=120)
        cockpit.hold()
        expect(cockpit.page.locator(".sheet h1")).to_have_text("Delivered")
        with context.expect_page() as replay:
            cockpit.page.get_by_role("link", name="Replay").click()
        expect(replay.value.get_by_label("Car to follow")).to_have_text(HOSTILE)
        replay.value.close()
        start = cockpit.frame["routes"][0]["points"][0]
        cockpit.press("Drive again")
        cockpit.shows("ready")
        assert (cockpit.scene["offroad"]["depot"], cockpit.frame["routes"][0]["points"][0]) != (depot, start)
        cockpit.page.close()


def test_a_gamepad_sets_off_among_hunters_who_move(context, tmp_path):
    context.add_init_script(GAMEPAD % '"standard"')
    with serving("play", *SMALL_FLAGS, "--hunters", 3, cwd=tmp_path) as (_, url):
        cockpit = Cockpit(context, url)
        expect(cockpit.page.locator(".runner")).to_have_count(4)
        cockpit.page.wait_for_timeout(200)
        cockpit.page.evaluate("pad.buttons[7].value = 1")
        cockpit.shows("racing")
        cockpit.page.evaluate("pad.buttons[7].value = 0.25; pad.axes[0] = -0.5")
        cockpit.until(lambda: cockpit.car()["throttle"] == 0.25 and cockpit.car()["steer"] > 0, seconds=30)
        cockpit.until(lambda: cockpit.car(2)["speed"] > 0.5, seconds=30)
        cockpit.page.close()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--terrain", "nowhere.png"], "nowhere.png"),
        (["--hunters", "3"], "--terrain"),
        ([*SMALL_FLAGS, "--hunters", "200"], "`play` can show 199"),
        (["--terrain", "generated:1", "--city", "grid:3x3"], "--city"),
        (["--terrain", "generated:1", "--set", "step_s=0.5"], "`step_s` cannot be set"),
        (["--terrain", "generated:1", "--laps", "2"], "laps"),
        (["--terrain", "generated:1", "--report", "a.html"], "--report is for circuits"),
    ],
)
def test_bad_input_is_refused_before_anyone_drives(flags, cause, tmp_path):
    done = run("play", "--port", 0, *flags, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
