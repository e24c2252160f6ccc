"""Each option does what it says, and bad input gets a message that names it."""

import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import actions, ring, rollout

import hairpin

ROOT = Path(__file__).parents[2]
TERMS = [
    "progress",
    "off_course",
    "wall",
    "tyre_slip",
    "passing",
    "contact",
    "rear_end",
    "unsporting",
    "overhang",
    "crowding",
]
BASE = {
    "max_episode_s": 60,
    "end_on": [],
    "track": ring(40, width=9),
    "num_cars": 4,
    "opponents": lambda rows: np.tile([0.2, 0.1], (len(rows), 1)),
}
CHANGES = [
    {"track": "generated:5"},
    {"car": "kart"},
    {"car": "gt3:abs=false"},
    {"car": "gt3:traction_control=false"},
    {"num_cars": 2},
    {"opponents": "line:skill=0.1"},
    {"opponents": "line:car=road"},
    {"opponents": "none"},
    {"opponents": "line"},
    {"opponents": "line", "director": "catch-up"},
    *({"opponents": "line", "director": name} for name in ["roles", "pure", "pure:scale=0"]),
    *({"opponents": f"line:{skill}=0.1"} for skill in ["pace", "braking", "consistency"]),
    {"opponents": "waypoints"},
    {"traffic": 2},
    *({"endurance": settings} for settings in [True, {"fuel_laps": 3}, {"tyre_laps": 3}, {"damage": 9}]),
    *({"start": start} for start in ["rolling", "random", "standing"]),
    *({"track": "larkhill", "start": start} for start in ["straight", "corner"]),
    {"track": "larkhill", "start": "corner", "corners": [2]},
    {"grid": "first"},
    {"grid": "random"},
    {"max_episode_s": 5},
    *({"end_on": [ending]} for ending in ["off_course", "wall", "contact", "stuck", "wrong_way"]),
    *({"reward": {term: 7}} for term in TERMS),
    *({"randomise": {what: [0.7, 0.9]}} for what in ["grip", "mass", "power"]),
    {"sensor_noise": 0.01},
    {"observation": ["sophy"]},
    {"step_s": 0.05},
    {"action_delay_s": 0.1},
    {"autoreset_mode": "same_step", "max_episode_s": 5},
]


def race(count=8, **options):
    return gym.make_vec("hairpin/Race-v0", count, **{**BASE, **options})


def test_every_option_changes_some_rollout():
    """Pitfall 11."""
    runs = [rollout(race(128, **change), 500).tobytes() for change in [{}, *CHANGES]]
    assert [change for change, run in zip(CHANGES, runs[1:], strict=True) if runs.count(run) > 1] == []


def test_the_fastest_start_into_a_wall_stays_finite():
    envs = gym.make_vec("hairpin/TimeTrial-v0", 64, car="f1tenth", track="atrium", end_on=[])
    envs.reset(seed=0, options={"speed": 150})
    assert np.isfinite(rollout(envs, seed=None)).all()
    assert np.abs(envs.state()["yaw_rate"]).max() <= 20


@pytest.mark.parametrize(
    ("spelt", "plain"),
    [
        ({"laps": 2.0, "randomise": None}, {"laps": 2}),
        ({"end_on": [hairpin.EndReason.WALL]}, {"end_on": "wall"}),
        ({"car": "gt3:front_tyre.friction=1.2,gears=[9,4]"}, {"car": "gt3:gears=[9, 4],front_tyre={friction=1.2}"}),
    ],
)
def test_other_spellings_mean_the_same(spelt, plain):
    assert np.array_equal(rollout(race(**spelt)), rollout(race(**plain)))


def test_threads_and_spelling_change_nothing():
    expected = rollout(race(40, threads=1, opponents="line", director="catch-up"))
    assert np.array_equal(rollout(race(np.int64(40), threads=3, opponents=("catch-up",))), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lap": 3}, "unknown key `lap`; did you mean `laps`?"),
        ({"reward": {"progres": 1}}, "did you mean `progress`?"),
        ({"reward": {"wall": float("nan")}}, "`reward` must hold finite numbers"),
        ({"reward": [1, 2]}, "`reward` must be a table"),
        ({"reward": lambda info: 1}, "`reward` takes weights"),
        ({"laps": 0}, "`laps` must be from 1"),
        ({"laps": -1}, "`laps`"),
        ({"laps": "three"}, "`laps`"),
        ({"num_cars": 21}, "`num_cars` must be from 1 to 20"),
        ({"num_cars": 20, "track": ring(20)}, "too short for 20 cars"),
        ({"num_cars": 2, "opponents": ["line", "line"]}, "leaves 1 seats"),
        ({"step_s": 0.03}, "`step_s` must be a multiple of 1/60"),
        ({"track": "larkhil"}, "did you mean `larkhill`?"),
        ({"track": "missing.csv"}, "missing.csv"),
        ({"track": "generated:x"}, "generated:x"),
        ({"track": []}, "at least one"),
        ({"track": ["larkhill"] * 2001}, "over the limit"),
        ({"track": "atrium"}, "too little for the gt3"),
        ({"track": object()}, "`track`: cannot use"),
        ({"car": "gt4"}, "expected one of road, gt3"),
        ({"car": "gt3:mass=0"}, "`mass` must be from"),
        ({"opponents": "line:skill=2"}, "`skill` must be from 0 to 1"),
        ({"opponents": "line:skil=1"}, "did you mean `skill`?"),
        ({"director": "catchup"}, "did you mean `catch-up`?"),
        ({"director": "pure:scal=1"}, "did you mean `scale`?"),
        ({"opponents": ["pure", "roles"]}, "name two directors"),
        ({"opponents": "pure", "director": "roles"}, "name two directors"),
        ({"opponents": str(ROOT / "configs/directors/pure.toml")}, "give a director's file as `director`"),
        ({"opponents": "line:aggression=2"}, "`aggression` must be from 0 to 1"),
        ({"opponents": "waypoints:braking=1"}, "only `line` has `braking`"),
        ({"start": "straight"}, "no straight to start at"),
        ({"start": "corner", "corners": [9]}, "`corners` names turn 9"),
        ({"track": "generated:5-2"}, "generated:5-2"),
        ({"traffic": 13}, "`traffic` must be from 0 to 12"),
        ({"traffic": 12}, "too short for 4 cars and `traffic` of 12"),
        ({"penalties": {"contact": -1}}, "`penalties.contact` must be from 0"),
        ({"extra_actions": ["item", "item"]}, "names `item` twice"),
        ({"end_on": ["walls"]}, "did you mean `wall`?"),
        ({"extra_actions": ["fly"]}, "`extra_actions`"),
        ({"randomise": {"grip": 0.9}}, "`0.9`, expected a list of 2 numbers"),
        ({"randomise": {"grip": [1.2, 0.8]}}, "`randomise.grip`"),
        ({"threads": 0}, "`threads`"),
        ({"count": 0}, "`num_envs`"),
        ({"count": 10**12}, "`num_envs`"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=re.escape(message)) as raised:
        race(**options)
    assert isinstance(raised.value, hairpin.HairpinError)


def test_actions_of_any_type_and_layout_mean_the_same():
    plain = actions(0, 8)
    forms = [plain, plain.astype(np.float64), plain.tolist(), np.asfortranarray(plain), plain.repeat(2, 1)[:, ::2]]
    forms += [plain[::-1].copy()[::-1], plain.astype(">f4")]
    envs, results = race(), []
    for form in forms:
        envs.reset(seed=0)
        results.append(envs.step(form)[0].tobytes())
    assert len(set(results)) == 1


def test_a_refused_action_changes_nothing():
    envs = race(2)
    with pytest.raises(hairpin.HairpinError, match="call reset"):
        envs.step([[0, 0]] * 2)
    envs.reset(seed=0)
    before = envs.snapshot()
    for bad, message in [
        ([[0, 0], [0, np.nan]], "env 1: action `pedal` is NaN"),
        ([[np.inf, 0], [0, 0]], "env 0: action `steer` is inf"),
        ([0, 0], r"shape \(2, 2\), not \(2,\)"),
        ([[0], [0, 0]], "array of numbers"),
        ("left", "real numbers"),
        (None, "real numbers"),
    ]:
        with pytest.raises(hairpin.HairpinError, match=message):
            envs.step(bad)
    assert envs.snapshot() == before


def test_reverse_is_an_action_of_its_own():
    env = gym.make("hairpin/TimeTrial-v0", extra_actions=["reverse"], start="grid")
    assert env.unwrapped.action_layout == {"steer": 0, "pedal": 1, "reverse": 2}
    for action, direction in [([0, 1, 1], -1), ([0, -1, 0], 0), ([0, 1, -1], 1)]:
        env.reset(seed=0)
        for _ in range(10):
            info = env.step(np.float32(action))[4]
        assert np.sign(round(info["progress_m"], 2)) == direction


@pytest.mark.parametrize(
    ("world", "options", "unused"),
    [
        ("TimeTrial", {}, ["item", "trick", "pit", "shift"]),
        ("Race", {}, ["item", "trick", "pit", "shift"]),
        ("City", {"city": "grid:3x3"}, ["item", "trick", "pit"]),
        ("Pursuit", {"city": "grid:3x3"}, ["item", "trick", "pit"]),
        ("Courier", {"terrain": "generated:1:size=512", "trip_m": [150, 250]}, ["item", "trick", "pit", "shift"]),
    ],
)
def test_every_world_takes_every_extra_action_and_ignores_those_it_has_no_use_for(world, options, unused):
    def drive(extras, on):
        env = gym.make(f"hairpin/{world}-v0", extra_actions=extras, **options)
        assert list(env.unwrapped.action_layout) == ["steer", "pedal", *extras]
        env.reset(seed=0)
        return [env.step(np.float32([0, 1, *(name in on for name in extras)]))[0].tolist() for _ in range(10)]

    extras = ["shift", "pit", "trick", "item", "reverse"]
    assert drive(extras, unused) == drive([], []) != drive(extras, ["reverse"]) == drive(["reverse"], ["reverse"])


def test_the_reward_is_the_weighted_sum_of_its_terms():
    weights = dict(zip(TERMS, [2, 0.03, 0.05, 7, 1.1, 13, 0.2, 17, 3, 1.7], strict=True))
    envs, seen = race(reward=weights, reward_terms=True), set()
    envs.reset(seed=0)
    for step in range(300):
        _, reward, *_, info = envs.step(actions(step, 8))
        terms = info["reward_terms"]
        np.testing.assert_allclose(reward, sum(weight * terms[name] for name, weight in weights.items()), atol=1e-3)
        seen |= {name for name in weights if terms[name].any()}
    assert seen == set(weights)


def test_overhang_and_crowding_follow_their_definitions():
    length, width = 5.02, 2.04
    envs = race(64, track=ring(500, width=9), num_cars=2, opponents="line:skill=0", start="rolling", reward_terms=True)
    envs.reset(seed=0)
    rows = []
    for step in range(100):
        terms = envs.step(actions(step, 64) * [0.2, 0] + [0, 1])[4]["reward_terms"]
        state = envs.state()
        s, offset, speed = (state[key].T for key in ("s", "offset", "speed"))
        beyond = np.clip((np.abs(offset[0]) + width / 2 - 4.5) / width, 0, 1)
        np.testing.assert_allclose(terms["overhang"], -0.1 * speed[0] * beyond**2, atol=0.02)

        (x, y), (east, north) = state["pose"].T[:2], state["velocity"].T[:2]
        along = 500 * (x * north - y * east) / (x * x + y * y)
        ahead = (s[1] - s[0] + 500 * np.pi) % (1000 * np.pi) - 500 * np.pi
        apart = np.where(ahead > 0, ahead - np.maximum(along[0] - along[1], 0), -2 * ahead) / length
        expected = np.clip(2 - apart, 0, 1) * np.maximum(1 - np.abs(offset[1] - offset[0]) / width / 1.6, 0)
        is_free = ~(state["car_contact"] | state["wall_contact"]).any(axis=1)
        np.testing.assert_allclose(terms["crowding"][is_free], -expected[is_free], atol=0.05)
        rows.append([beyond, expected])
    assert (((np.array(rows) > 0.2) & (np.array(rows) < 0.8)).sum(axis=(0, 2)) > 20).all()


def test_reset_places_each_env_where_it_is_told():
    envs = gym.make_vec("hairpin/TimeTrial-v0", 4, track=["larkhill", "vellano"])
    tracks = [1, "larkhill", "generated:9", ring(80, name="mine")]
    envs.reset(
        seed=0, options={"track": tracks, "s": np.array([5, 50, 500, 20]), "offset": -1.5, "speed": [0, 1, 2, 3]}
    )
    state = envs.state()
    assert [track.name for track in envs.tracks] == ["vellano", "larkhill", "generated:9", "mine"]
    np.testing.assert_allclose(state["s"][:, 0], [5, 50, 500, 20], atol=0.01)
    np.testing.assert_allclose(state["speed"][:, 0], [0, 1, 2, 3], atol=1e-4)
    for track, pose in zip(envs.tracks, state["pose"][:, 0], strict=True):
        assert track.project(pose[:2]).offset == pytest.approx(-1.5, abs=0.01)

    before = envs.snapshot()
    for bad in [{"offset": 99}, {"track": 2}, {"s": [1, 2]}, {"speed": np.nan}, {"sped": 1}, {"reset_mask": [1]}]:
        with pytest.raises(hairpin.HairpinError, match=next(iter(bad))):
            envs.reset(options=bad)
    assert envs.snapshot() == before


def test_configure_applies_from_each_envs_next_reset():
    envs, untouched = (race(2, autoreset_mode="disabled") for _ in range(2))
    envs.reset(seed=0), untouched.reset(seed=0)
    changes = {"track": "vellano", "num_cars": 6, "opponents": "catch-up", "reward": {"progress": 3}}
    envs.configure(**changes)
    assert np.array_equal(rollout(envs, seed=None), rollout(untouched, seed=None))

    envs.reset(options={"reset_mask": np.array([False, True])})
    assert [track.name for track in envs.tracks] == ["track", "vellano"]
    assert envs.state()["present"].sum(axis=1).tolist() == [4, 6]
    assert np.array_equal(rollout(envs), rollout(race(2, autoreset_mode="disabled", **changes)))
    with pytest.raises(hairpin.HairpinError, match="`observation` is fixed"):
        envs.configure(observation=["rays"])


def test_a_batch_mixes_tracks_cars_and_luck():
    envs = gym.make_vec(
        "hairpin/TimeTrial-v0", 200, track=["larkhill", "vellano"], car=["gt3", "kart"], randomise={"mass": [1, 1.1]}
    )
    envs.reset(seed=0)
    state = envs.state()
    heavy = state["tyre_load"][:, 0].sum(axis=1) > 8000
    assert len({(track.name, bool(car)) for track, car in zip(envs.tracks, heavy, strict=True)}) == 4
    assert 1 <= state["tuning"][..., 2].min() < 1.01 < 1.09 < state["tuning"][..., 2].max() <= 1.1


def test_the_observation_keeps_its_shape_whatever_the_field():
    layouts = [race(1, num_cars=cars, track="larkhill").observation_layout for cars in (1, 2, 20)]
    assert layouts[0] == layouts[1] == layouts[2]
    assert 64 <= layouts[0]["rivals"].stop <= 128
