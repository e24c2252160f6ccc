"""The city from Python and the command line. Its behaviours have their scenario tests in the crates."""

import copy
import json
import os
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import TINY, python, rollout, run, scalars

import hairpin
from hairpin import MoverKind

CITY, PURSUIT = "hairpin/City-v0", "hairpin/Pursuit-v0"
EMPTY = {"density": 0, "pedestrians": 0, "animals": 0}
# The shipped policy trained on none of these.
UNSEEN = ["generated:5000", "generated:5001:left_hand=true", "grid:4x4"]


@pytest.fixture
def maps():
    if "HAIRPIN_REFERENCE_DATA" not in os.environ:
        pytest.skip("HAIRPIN_REFERENCE_DATA is not set, so there are no real maps to test on")
    return Path(os.environ["HAIRPIN_REFERENCE_DATA"], "osm")


def begun(name=CITY, count=1, seed=0, **options):
    envs = gym.make_vec(name, count, **options)
    envs.reset(seed=seed)
    return envs


def printed(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_observation_has_route_lanes_signals_neighbours_and_rays_whatever_the_traffic():
    empty, full = gym.make(CITY, **EMPTY).unwrapped, gym.make(CITY, density=40, num_cars=5).unwrapped
    assert empty.observation_space == full.observation_space
    names = {name.split(":")[0] for name in full.observation_layout}
    assert names >= {"route", "lanes", "signals", "neighbours", "rays"}
    neighbours = next(part for name, part in full.observation_layout.items() if name.startswith("neighbours"))
    assert not empty.reset(seed=0)[0][neighbours].any()
    assert full.reset(seed=0)[0][neighbours].any()


def test_the_bubble_holds_thirty_cars_or_more_and_none_is_far_outside_it():
    envs = gym.make_vec(CITY, 16)
    assert envs.reset(seed=0)[1]["traffic"].mean() >= 30
    state = envs.state()
    apart = np.linalg.norm(state["xyz"] - state["xyz"][:, :1], axis=2)
    assert apart[state["kind"] == MoverKind.AMBIENT].max() < 250


def test_an_origin_and_a_destination_give_a_route_between_them():
    env = gym.make(CITY, city="grid:4x4").unwrapped
    _, info = env.reset(seed=0, options={"origin": [-200, -100], "heading": 0, "destination": [200, 100]})
    route = env.route()[:, :2]
    np.testing.assert_allclose(route[[0, -1]], [[-200, -100], [200, 100]], atol=8)
    assert np.linalg.norm(np.diff(route, axis=0), axis=1).sum() == pytest.approx(info["route_m"], rel=0.03)
    assert 560 < info["route_m"] < 620


def test_the_reward_is_the_weighted_sum_of_its_terms():
    weights = {"progress": 2, "speeding": 7, "lane": 3, "idling": 2, "comfort": 1}
    weights |= dict.fromkeys(["goal", "contact", "at_fault", "off_course", "controls", "right_of_way", "headway"], 5)
    envs = begun(count=8, reward=weights, reward_terms=True)
    for _ in range(100):
        _, rewards, *_, info = envs.step([[0.02, 1]] * 8)
        expected = sum(weight * info["reward_terms"][name] for name, weight in weights.items())
        np.testing.assert_allclose(rewards, expected, atol=1e-3)


@pytest.mark.parametrize(
    "options", [{"mission": "errand", "accidents": True}, {"mission": "flee"}, {"mission": "race"}]
)
def test_threads_and_copies_change_nothing(options):
    one, two = (begun(PURSUIT, 20, threads=threads, max_episode_s=4, **options) for threads in (1, 2))
    np.testing.assert_array_equal(rollout(one, 30), rollout(two, 30))
    np.testing.assert_array_equal(rollout(copy.deepcopy(one), seed=None), rollout(two, seed=None))


def test_a_chase_restores_in_another_process_that_began_with_other_options(tmp_path):
    envs = begun(PURSUIT, 3, city="generated:2", mission="flee", weather="rain", max_episode_s=12)
    rollout(envs, 50, seed=None)
    (tmp_path / "snapshot").write_bytes(envs.snapshot())
    code = """
import sys, pathlib, gymnasium, numpy, hairpin
from conftest import rollout
envs = gymnasium.make_vec("hairpin/Pursuit-v0", 3)
envs.restore(pathlib.Path(sys.argv[1], "snapshot").read_bytes())
numpy.save(pathlib.Path(sys.argv[1], "future"), rollout(envs, 200, seed=None))
"""
    python(code, tmp_path, cwd=Path(__file__).parent)
    np.testing.assert_array_equal(np.load(tmp_path / "future.npy"), rollout(envs, 200, seed=None))


@pytest.mark.parametrize(("key", "name"), [("car", "van.toml"), ("opponents", "idle.toml"), ("fugitive", "idle.toml")])
def test_a_snapshot_finds_its_files_from_another_folder(key, name, tmp_path, monkeypatch):
    (tmp_path / "van.toml").write_text('base = "road"\nmass = 2000')
    (tmp_path / "idle.toml").write_text('include = ["mind:police"]')
    (tmp_path / "lawful").write_text("not a driver")
    monkeypatch.chdir(tmp_path)
    taken = begun(PURSUIT, city="grid:3x3", **EMPTY, **{"opponents": "lawful", key: name})
    monkeypatch.chdir(tmp_path.parent)
    other = begun(PURSUIT, city="grid:3x3")
    other.restore(taken.snapshot())
    np.testing.assert_array_equal(rollout(other, 20, seed=None), rollout(taken, 20, seed=None))


def test_a_city_and_a_circuit_refuse_each_others_snapshots():
    city, circuit = begun(), begun("hairpin/TimeTrial-v0")
    before = city.snapshot()
    for envs, other in [(city, circuit), (circuit, city)]:
        with pytest.raises(ValueError, match="snapshot"):
            envs.restore(other.snapshot())
    assert city.snapshot() == before


def test_configure_applies_from_the_next_reset():
    envs = begun()
    envs.configure(city="grid:3x3", **EMPTY)
    assert envs.step([[0, 0]])[4]["traffic"] > 0
    assert envs.reset()[1]["traffic"] == 0
    with pytest.raises(ValueError, match="`step_s` is fixed"):
        envs.configure(step_s=0.2)


def test_control_shifts_to_another_car_and_the_one_left_behind_drives_on():
    env = gym.make(PURSUIT, mission="race", opponents="none", end_on=[]).unwrapped
    env.reset(seed=1)
    state = env.state()
    other, start = int(state["id"][state["kind"] == MoverKind.AMBIENT][0]), state["xyz"][0, 0]
    env.shift(other)
    assert [env.step([0, -1])[4] for _ in range(100)][-1]["car"] == other
    state = env.state()
    assert np.linalg.norm(state["velocity"][state["id"] == other][0]) < 0.5
    assert np.linalg.norm(state["xyz"][0, 0] - start) > 30
    with pytest.raises(ValueError, match="no car with the id"):
        env.shift(4_000_000)


def test_the_police_say_what_they_do():
    envs, said = begun(PURSUIT, mission="flee", trace=True), []
    for _ in range(20):
        envs.step([[0, 0.5]])
        said += [thought["text"] for thought in envs.trace()]
    assert any("In pursuit" in text for text in said)


def test_a_mind_of_ones_own_drives_in_a_city(tmp_path):
    (tmp_path / "idle.toml").write_text("[trees]\nmain = 'Halt'")
    chase = {"city": "grid:3x3", "mission": "flee", "episodes": 4, **EMPTY}
    assert hairpin.evaluate("active", opponents=str(tmp_path / "idle.toml"), **chase).to_dict()["catch_rate"] == 0
    assert hairpin.evaluate(str(tmp_path / "idle.toml"), **chase).to_dict()["catch_rate"] == 1


def test_several_agents_share_a_chase():
    envs = hairpin.MultiAgentEnv(PURSUIT, num_envs=2, agents=3, num_cars=4)
    envs.reset(seed=0)
    assert envs.state()["kind"][0, :4].tolist() == [MoverKind.POLICE] * 3 + [MoverKind.FUGITIVE]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"city": "nowhere.osm"}, "nowhere.osm"),
        ({"city": "grid:20"}, "columns and rows"),
        ({"densty": 3}, "did you mean `density`"),
        ({"density": -1}, "density"),
        ({"track": "larkhill"}, "`track` is for circuits"),
        ({"mission": "flee", "num_cars": 1}, "at least 2"),
        ({"trip_m": [500, 100]}, "least, most"),
        ({"trip_m": 500}, r"`trip_m`: expected two numbers, \[least, most\], not 500"),
        ({"num_cars": 2, "opponents": "line"}, "city driver"),
        ({"num_cars": 2, "opponents": "mind:racer"}, "a mind for races"),
        ({"num_cars": 2, "opponents": "racer-gt3"}, "not for a city"),
        ({"num_cars": 2, "opponents": "active:ram=2"}, "ram"),
        ({"observation": ["curvature"]}, "curvature"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(CITY, **options)


def test_an_evaluation_repeats_and_is_saved_whole(tmp_path):
    first, second = (hairpin.evaluate("lawful", city=UNSEEN, episodes=6, threads=threads) for threads in (1, 2))
    assert first.episodes == second.episodes
    assert [row["city"] for row in first.episodes] == 2 * UNSEEN
    assert first.to_dict()["goal_rate"] == np.mean([row["goal"] for row in first.episodes]) == 1
    first.save(tmp_path / "report.json")
    saved = json.loads((tmp_path / "report.json").read_text())
    assert (saved["format_version"], saved["rows"]) == (1, first.episodes)
    on_the_command_line = printed("eval", "lawful", *(f"--city={city}" for city in UNSEEN), "--episodes=6")
    assert on_the_command_line["mean_time_s"] == first.to_dict()["mean_time_s"]


def test_a_function_that_only_accelerates_seldom_arrives():
    report = hairpin.evaluate(lambda rows: np.tile([0, 1], (len(rows), 1)), city="generated:1", episodes=16)
    assert report.to_dict()["safe_goal_rate"] < 0.2


@pytest.mark.parametrize("algorithm", ["ppo", "qrsac"])
def test_either_learner_trains_in_a_city(algorithm, tmp_path):
    qrsac = {"envs": 16, "warm_up": 100, "batch": 32, "replay": 5000}
    options = {**TINY, "algorithm": algorithm, "qrsac": qrsac, "selection": {"every": 0}}
    policy = hairpin.train("city-ppo", city="grid:3x3", steps=3000, out=tmp_path, **options)
    assert scalars(tmp_path, "drive/mishaps_per_minute")
    assert len(hairpin.evaluate(policy, city="grid:3x3", episodes=2, max_episode_s=5).episodes) == 2


def test_the_shipped_policy_arrives_without_blame_in_towns_that_it_never_saw():
    assert hairpin.evaluate("city-road", city=UNSEEN, episodes=60).to_dict()["safe_goal_rate"] >= 0.9


def test_the_shipped_policy_arrives_without_blame_on_real_maps(maps):
    cities = [maps / "helsinki.osm.pbf", maps / "seattle_roosevelt.osm", f"{maps / 'leeds.osm'}:left_hand=true"]
    assert hairpin.evaluate("city-road", city=cities, episodes=90).to_dict()["safe_goal_rate"] >= 0.9


def test_city_run_keeps_its_cars_on_the_road_and_repeats():
    first, second = (printed("city", "run", "grid:4x4", "--vehicles=300", "--minutes=4") for _ in range(2))
    assert min(first.pop("vehicle_updates_per_s"), second.pop("vehicle_updates_per_s")) > 0
    assert first == second
    assert (first["collisions"], first["teleports"]) == (0, 0)
    assert first["vehicles"] == pytest.approx(300, rel=0.02)
    assert first["trips_completed"] > 0
    assert 0 < first["longest_wait_s"] < 300


def test_city_info_and_draw(tmp_path):
    info = printed("city", "info", "grid:3x4", "--left-hand")
    assert (info["junctions"], info["signals"], info["side"]) == (12, 8, "left")
    printed("city", "draw", "generated:1", "--out", tmp_path / "town.png")
    assert (tmp_path / "town.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["city", "run", "grid:2x2", "--vehicles=100000"], "vehicles"),
        (["city", "run", "grid:2x2", "--set=wether=rain"], "did you mean `weather`"),
        (["city", "info", __file__], "test_city.py"),
        (["eval", "lawful", "--city=grid:2x2", "--laps=3"], "laps"),
        (["eval", "city-road"], "drives in a city"),
        (["train", "time-trial-ppo", "--city=grid:2x2", "--out=nowhere"], "takes no `city`"),
    ],
)
def test_the_command_line_refuses_bad_input(arguments, message):
    done = run(*arguments)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
