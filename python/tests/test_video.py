"""Frames work with Gymnasium's own wrappers, and show what is in the race."""

import gymnasium as gym
import numpy as np
import pytest
from conftest import actions, ring
from moviepy import VideoFileClip

import hairpin

# The part of a frame that the dashboard leaves clear.
MIDDLE = np.s_[100:350, 170:470]


def make(name="hairpin/Race-v0", **options):
    return gym.make(name, render_mode="rgb_array", **options)


def assert_film_shows(folder, frames, fps):
    (path,) = folder.glob("*.mp4")
    with VideoFileClip(path) as clip:
        assert clip.fps == fps
        film = np.array(list(clip.iter_frames()), float)
    # moviepy rounds the duration to a hundredth of a second, which can cost the last frame.
    assert len(frames) - 1 <= len(film) <= len(frames)
    for index in (0, len(film) - 1):
        errors = [abs(film[index] - frame).mean() for frame in frames]
        assert np.argmin(errors) == index
        assert errors[index] < 6


@pytest.mark.parametrize(("step_s", "fps"), [(0.1, 10), (1 / 30, 30)])
def test_record_video_films_an_episode_in_real_time(step_s, fps, tmp_path):
    env = make(step_s=step_s, start="random", max_episode_s=12 * step_s)
    env = gym.wrappers.RecordVideo(env, tmp_path / "videos")
    env.reset(seed=0)
    frames, truncated = [env.render()], False
    while not truncated:
        truncated = env.step([0, 1])[3]
        frames.append(env.render())
    env.close()
    assert_film_shows(tmp_path / "videos", frames, fps)


@pytest.mark.skipif(not hasattr(gym.wrappers.vector, "RecordVideo"), reason="this Gymnasium cannot film a batch")
def test_record_video_films_a_batch_side_by_side(tmp_path):
    envs = gym.make_vec("hairpin/TimeTrial-v0", 2, render_mode="rgb_array")
    envs = gym.wrappers.vector.RecordVideo(envs, tmp_path / "videos", video_aspect_ratio=(8, 3))
    envs.reset(seed=0)
    frames = [np.hstack(envs.render())]
    for step in range(8):
        envs.step(actions(step, 2))
        frames.append(np.hstack(envs.render()))
    envs.close()
    assert_film_shows(tmp_path / "videos", frames, 10)


def test_frames_can_be_observed_and_collected():
    observed, collected = (
        gym.wrappers.AddRenderObservation(make()),
        gym.make("hairpin/Race-v0", render_mode="rgb_array_list"),
    )
    frames = [observed.reset(seed=1)[0]] + [observed.step([0, 1])[0] for _ in range(3)]
    collected.reset(seed=1)
    for _ in range(3):
        collected.step([0, 1])
    assert all(frame in observed.observation_space for frame in frames)
    np.testing.assert_array_equal(collected.render(), frames)


@pytest.mark.parametrize("car", ["road", "gt3", "formula", "kart", "f1tenth", "rally"])
def test_braking_shows_at_the_back_of_the_car(car):
    def red_behind(pedal):
        env = make("hairpin/TimeTrial-v0", car=car, track="atrium" if car == "f1tenth" else ring(2000, width=7))
        env.reset(seed=0, options={"s": 5, "offset": 0, "speed": 1})
        env.step([0, pedal])
        red, green, _ = np.moveaxis(env.render()[340:370, 305:335], -1, 0)
        return np.count_nonzero((red > 220) & (green < 80))

    assert red_behind(-1) > red_behind(1) == 0


def test_a_car_that_has_finished_a_stage_is_not_drawn():
    stage = hairpin.Track.from_arrays([[0, 0], [150, 0], [300, 0]], closed=False)
    envs = gym.make_vec("hairpin/Race-v0", 1, track=stage, num_cars=2, end_on=[], render_mode="rgb_array")
    envs.reset(seed=0, options={"s": 265, "offset": -3, "speed": 0})

    def blue():
        red, _, blue = np.moveaxis(envs.render()[0][:350, 250:390].astype(int), -1, 0)
        return np.count_nonzero(blue - red > 150)

    while envs.state()["present"][0, 1]:
        assert blue() > 100
        envs.step([[0, -1]])
    assert blue() == 0


def test_the_arcades_boxes_and_ramps_are_drawn_where_they_act():
    envs = gym.make_vec(
        "hairpin/Race-v0", 1, opponents="arcade", num_cars=2, observation=["arcade"], render_mode="rgb_array"
    )
    plain = gym.make_vec("hairpin/Race-v0", 1, num_cars=2, render_mode="rgb_array")
    seen = set()
    for s in range(0, 3990, 10):
        start = {"s": s, "offset": 0, "speed": 0}
        ahead = 200 * (1 - envs.reset(seed=0, options=start)[0][0, [7, 11]])
        if (is_close := (ahead > 12) & (ahead < 22)).any():
            plain.reset(seed=0, options=start)
            assert np.count_nonzero((envs.render()[0] != plain.render()[0])[MIDDLE].any(axis=-1)) > 300
            seen.update(np.flatnonzero(is_close))
    assert seen == {0, 1}
