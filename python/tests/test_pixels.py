"""The `pixels` feature, against the track's own geometry, and wherever an observation goes."""

import os
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import actions, python, ring, rollout
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import FlattenObservation

import hairpin

BEYOND, CAR, GRAVEL, GRASS, KERB, ROAD = range(6)
SIZES = {"gt3": (5.02, 2.04), "kart": (1.85, 1.38), "f1tenth": (0.58, 0.31), "rally": (4.1, 1.87)}


def fifths(observation, width, height):
    shades = np.rint(5 * observation)
    np.testing.assert_array_equal(observation, shades / np.float32(5))
    return shades.astype(int).reshape(height, width)


def places(pose, width, height, reach):
    """East and north of each pixel's centre, as the docs define them."""
    x, y, heading = pose
    rows, columns = np.mgrid[:height, :width] + 0.5
    forward, left = np.array([0.75 * height - rows, width / 2 - columns]) * reach / (0.75 * height)
    return x + 1j * y + (forward + 1j * left) * np.exp(1j * heading)


def verges(track, folder):
    """The width of the kerb and the shade of the run-off, on the left and the right of each station."""
    track.save(folder / "track.csv")
    table = np.loadtxt(folder / "track.csv", delimiter=",")
    shades = np.array([KERB, KERB, GRASS, GRAVEL])[table[:, [14, 11]].astype(int)]
    return np.stack([table[:, [12, 9]], shades], axis=-1)


def ground(track, verge, points):
    """Each point's shade, from the nearest place on the centre line."""
    s, offset = track.project(np.stack([points.real, points.imag], axis=-1))
    at, is_left, step = track.at(s), offset > 0, track.length / (len(verge) - (not track.closed))
    kerb, runoff = np.moveaxis(verge[(s / step).astype(int) % len(verge), (~is_left).astype(int)], -1, 0)
    edge, wall = np.where(is_left, [at.width_left, at.wall_left], [at.width_right, at.wall_right])
    has_ended = (not track.closed) & ((s <= 0) | (s >= track.length))
    return np.select(
        [has_ended, abs(offset) < edge, abs(offset) < edge + kerb, abs(offset) < wall],
        [BEYOND, ROAD, KERB, runoff],
        BEYOND,
    )


def under_cars(poses, car, points):
    own = (points[..., None] - (poses[:, 0] + 1j * poses[:, 1])) * np.exp(-1j * poses[:, 2])
    return ((abs(own.real) < SIZES[car][0] / 2) & (abs(own.imag) < SIZES[car][1] / 2)).any(axis=-1)


@pytest.mark.parametrize(
    ("track", "car", "width", "height", "reach"),
    [
        ("larkhill", "gt3", 64, 64, 60),
        ("harbour-street", "gt3", 96, 50, 45),
        ("rough:3", "gt3", 41, 128, 120),
        ("raven-pass", "rally", 84, 84, 60),
        ("thistle-kart", "kart", 84, 84, 40),
        ("atrium", "f1tenth", 84, 84, 8),
    ],
)
def test_each_pixel_shows_what_is_at_its_place(track, car, width, height, reach, tmp_path):
    feature = f"pixels:width={width},height={height},range={reach}"
    envs = gym.make_vec("hairpin/Race-v0", 43, track=track, car=car, start="random", observation=[feature], end_on=[])
    envs.reset(seed=0)
    for step in range(15):
        observations = envs.step(actions(step, 43))[0]
    track, state, seen = envs.tracks[0], envs.state(), set()
    verge = verges(track, tmp_path)
    for observation, poses, present in zip(observations, state["pose"], state["present"], strict=True):
        image, points = fifths(observation, width, height), places(poses[0], width, height, reach)
        expected = np.where(under_cars(poses[present], car, points), CAR, ground(track, verge, points))
        # A few differ, since outlines run straight between stations, and the centre line curves.
        assert (image != expected).mean() < 0.0015
        seen.update(image.ravel())
    assert seen >= {BEYOND, CAR, GRASS, KERB, ROAD}


def test_both_roads_of_a_crossover_show():
    track = hairpin.Track.load("twin-loops")
    s = np.arange(0, track.length, 0.5)
    centre = track.at(s).xyz[:, :2] @ [1, 1j]
    crossing = s[np.argmax(abs(track.project(track.at(s).xyz[:, :2] + 0.7).s - s) % (track.length - 9) > 9)]
    envs = gym.make_vec("hairpin/TimeTrial-v0", 1, track=track, observation=["pixels"])
    image = fifths(envs.reset(seed=0, options={"s": crossing - 20})[0], 64, 64)
    is_near = abs(places(envs.state()["pose"][0, 0], 64, 64, 60)[..., None] - centre) < 4.5
    assert np.ptp(s[is_near.any(axis=(0, 1))]) > 500
    assert set(image[is_near.any(axis=-1)]) == {ROAD, CAR}


def test_a_car_smaller_than_a_pixel_still_shows():
    envs = gym.make_vec(
        "hairpin/Race-v0", 20, car="f1tenth", track=ring(100), num_cars=2, start="random", observation=["pixels"]
    )
    for observation, poses in zip(envs.reset(seed=0)[0], envs.state()["pose"], strict=True):
        cars = places(poses[0], 64, 64, 60)[fifths(observation, 64, 64) == CAR]
        apart = abs(cars[:, None] - poses[:, :2] @ [1, 1j])
        assert apart.min(axis=0).max() < 0.89 > apart.min(axis=1).max()


def test_other_features_are_the_same_on_either_side_of_an_image():
    def observe(*features):
        envs = gym.make_vec("hairpin/Race-v0", 13, observation=features, start="random")
        observations = envs.reset(seed=0)[0]
        return {name: observations[:, place].tolist() for name, place in envs.observation_layout.items()}

    image = "pixels:width=9,height=11"
    assert observe("car", image, "rivals", "yaw_rate") == observe("car", "rivals") | observe(image)


def test_the_bits_are_the_same_on_any_threads_and_simd_level(tmp_path):
    options = {"observation": ["velocity", "pixels:width=33"], "start": "random", "track": ["twin-loops", "raven-pass"]}
    code = f"""
import sys, gymnasium, numpy, hairpin
from conftest import rollout
numpy.save(sys.argv[1], rollout(gymnasium.make_vec("hairpin/Race-v0", 37, threads=3, **{options}), 20))
"""
    python(code, tmp_path / "other.npy", cwd=Path(__file__).parent, env={**os.environ, "HAIRPIN_SIMD": "sse2"})
    ours = rollout(gym.make_vec("hairpin/Race-v0", 37, threads=1, **options), 20)
    assert ours.tobytes() == np.load(tmp_path / "other.npy").tobytes()


def test_a_final_observation_is_what_the_lone_environment_saw_last():
    options = {"observation": ["pixels"], "max_episode_s": 1, "end_on": []}
    envs, env = (
        gym.make_vec("hairpin/TimeTrial-v0", 3, autoreset_mode="same_step", **options),
        gym.make("hairpin/TimeTrial-v0", **options),
    )
    envs.reset(seed=0)
    env.reset(seed=2)
    for _ in range(10):
        (observations, *_, info), last = envs.step([[0, 1]] * 3), env.step([0, 1])[0]
    np.testing.assert_array_equal(info["final_obs"][2], last)
    np.testing.assert_array_equal(observations[2], env.reset()[0])


def test_an_opponent_sees_from_its_own_seat():
    shown = []

    def opponent(observations):
        shown.append(observations.copy())
        return np.zeros((len(observations), 2))

    envs = gym.make_vec("hairpin/Race-v0", 1, opponents=opponent, num_cars=2, observation=["pixels:range=20"])
    envs.reset(seed=0)
    poses = envs.state()["pose"][0]
    envs.step([[0, 0]])
    cars = under_cars(poses, "gt3", places(poses[1], 64, 64, 20))
    np.testing.assert_array_equal(fifths(shown[0], 64, 64) == CAR, cars)


def test_a_policy_learns_from_pixels_alone_and_takes_any_seat():
    options = {
        "track": "copper-bowl",
        "ppo": {"envs": 128, "minibatch": 512},
        "net": {"hidden": [32]},
        "progress": False,
    }
    policy = hairpin.train(observation=["pixels:width=16,height=16,range=40"], steps=600_000, **options)
    assert policy.observation == ["pixels:width=16,height=16,range=40.0"]
    report = hairpin.evaluate(policy, opponents=policy, num_cars=2, track="copper-bowl", races=2, laps=1)
    assert report.to_dict()["field_finish_rate"] == 1


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ("pixels:width=7", "`width`.* 8 to 256"),
        ("pixels:height=257", "`height`.* 8 to 256"),
        ("pixels:range=0", "`range`"),
        ("pixels:with=32", "did you mean `width`"),
    ],
)
def test_bad_options_are_named(feature, message):
    with pytest.raises(hairpin.HairpinError, match=message):
        gym.make("hairpin/TimeTrial-v0", observation=[feature])


def test_images_that_would_not_fit_in_memory_are_refused():
    large = {"observation": ["pixels:width=256,height=256"]}
    with pytest.raises(hairpin.HairpinError, match="limit of 4 GB"):
        gym.make_vec("hairpin/TimeTrial-v0", 20_000, **large)
    with pytest.raises(hairpin.HairpinError, match="19000 observations of 65536"):
        gym.make_vec("hairpin/Race-v0", 1000, opponents=lambda rows: rows[:, :2], num_cars=20, **large)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_as_images_gives_bytes_that_a_convolutional_network_takes():
    flat = gym.make("hairpin/Race-v0", observation=["pixels:width=48,height=40"])
    env = pickle.loads(pickle.dumps(hairpin.as_images(flat)))
    assert env.observation_space == gym.spaces.Box(0, 255, (40, 48, 1), np.uint8)
    np.testing.assert_array_equal(env.reset(seed=0)[0][..., 0], 51 * fifths(flat.reset(seed=0)[0], 48, 40))
    check_env(env, skip_render_check=True)


def test_as_images_puts_other_features_beside_the_image_in_a_batch_as_alone():
    options = {"observation": ["velocity", "pixels:width=20", "yaw_rate"], "sensor_noise": 0.05}
    envs = hairpin.as_images(gym.make_vec("hairpin/TimeTrial-v0", 3, **options))
    lone = gym.make_vec("hairpin/TimeTrial-v0", 3, "sync", wrappers=[hairpin.as_images], **options)
    flat = gym.make_vec("hairpin/TimeTrial-v0", 3, **options).reset(seed=0)[0]
    assert (envs.observation_space, envs.single_observation_space) == (
        lone.observation_space,
        lone.single_observation_space,
    )
    for observations in (envs.reset(seed=0)[0], lone.reset(seed=0)[0]):
        assert observations in envs.observation_space
        np.testing.assert_array_equal(observations["state"], flat[:, [0, 1, 2, -1]])
        np.testing.assert_allclose(observations["pixels"].reshape(3, -1), 255 * flat[:, 3:-1].clip(0, 1), atol=0.501)


def test_a_driver_of_images_can_be_evaluated():
    def driver(seen):
        """Steers for the middle of the road some way ahead, at 25 m/s."""
        road = seen["pixels"][:, 32:40, :, 0] == 255
        left = (road * (31.5 - np.arange(64))).sum(axis=(1, 2)) / road.sum(axis=(1, 2)).clip(1)
        return np.c_[0.03 * left, (25 - 50 * seen["state"][:, 0]).clip(-1, 0.5)]

    options = {"track": "copper-bowl", "observation": ["pixels", "velocity"], "races": 2, "laps": 1}
    assert hairpin.evaluate(driver, wrap=hairpin.as_images, **options).to_dict()["clean_lap_rate"] == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gym.make("CartPole-v1"), "not a CartPoleEnv"),
        (lambda: gym.make("hairpin/Race-v0"), r'observation=\["pixels"\]'),
        (lambda: FlattenObservation(hairpin.as_images(gym.make("hairpin/Race-v0", observation=["pixels"]))), "before"),
        (lambda: gym.make_vec("hairpin/Race-v0", observation=["pixels"], autoreset_mode="same_step"), "next-step"),
    ],
)
def test_as_images_says_what_it_cannot_wrap(make, message):
    with pytest.raises(hairpin.HairpinError, match=message):
        hairpin.as_images(make())
