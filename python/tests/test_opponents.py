"""Directors, stewards and the arcade, as an agent or a policy meets them."""

import collections

import gymnasium as gym
import numpy as np
import pytest

import hairpin


def stadium():
    straight, angles = np.arange(-400, 400, 5), np.linspace(0, np.pi, 25, endpoint=False)
    half = np.r_[np.c_[straight, np.full(160, -40)], np.c_[400 + 40 * np.sin(angles), -40 * np.cos(angles)]]
    return hairpin.Track.from_arrays(np.r_[half, -half])


def play(wishes, steps=1100, **options):
    """Drive up to each box by what the `arcade` feature shows, with the item and trick actions that `wishes` gives."""
    track, features = stadium(), ["heading", "edges", "yaw_rate", "arcade"]
    options = {"opponents": "none", "director": "arcade", "extra_actions": ["trick", "item"], **options}
    envs = gym.make_vec("hairpin/Race-v0", 4, track=track, observation=features, reward_terms=True, **options)
    core, (rows, _) = envs.unwrapped, envs.reset(seed=0)
    events, rewards = [], np.zeros(4)
    for _ in range(steps):
        state, arcade = core.state(), rows[:, core.observation_layout["arcade"]]
        s, offset, speed = (state[key][:, 0] for key in ("s", "offset", "speed"))
        aside = np.where(arcade[:, 7] > 0, 10 * arcade[:, 8], -offset)
        steer = 7.3 * track.at(s + 5).curvature + (0.8 * aside / speed.clip(8) - rows[:, 0]) * 24 / speed.clip(12)
        wanted = np.where((s % (track.length / 2) < 560), 50, 18)
        actions = np.c_[steer * (arcade[:, 5] == 0), 0.3 * (wanted - speed).clip(-2, 2), wishes(arcade)]
        rows, _, _, _, info = envs.step(actions)
        events += core.events()
        rewards += info["reward_terms"]["trick"]
    return collections.Counter(event["kind"] for event in events), core.state(), rewards


def test_an_agent_collects_and_uses_items_and_lands_tricks_only_by_its_actions():
    director = "arcade:items.first.hazard=0"
    used, state, rewards = play(lambda arcade: np.c_[arcade[:, 5], arcade[:, 0]], director=director)
    assert used["pickup"] >= 12
    assert used["boost"] >= used["pickup"] - 4
    assert used["trick"] >= used["jump"] - 4 > 0
    assert np.array_equal(state["trick_points"][:, 0], 100 * rewards)

    idle, state, rewards = play(lambda arcade: np.zeros((4, 2)), director=director)
    assert (idle["pickup"], idle["boost"], idle["trick"] + idle["trick_failed"], rewards.sum()) == (4, 0, 0, 0)
    assert idle["jump"] > 0
    assert state["item"][:, 0].tolist() == [1] * 4


def test_a_trick_begun_too_late_fails():
    late, state, _ = play(lambda arcade: np.c_[arcade[:, 5], np.zeros(4)], director="arcade:ramps.trick_s=1.5")
    assert (late["trick"], state["trick_points"].sum()) == (0, 0)
    assert late["trick_failed"] > 0


def test_a_policy_is_slowed_to_its_skill_without_touching_its_car(trained):
    def lap(skill):
        driver = f"{trained / 'policy.safetensors'}:skill={skill}"
        report = hairpin.evaluate(driver, track="copper-bowl", races=8).to_dict()
        assert report["clean_lap_rate"] == 1
        return report["mean_lap_s"] / report["reference_lap_s"]

    laps = [lap(skill) for skill in (1, 0.5, 0)]
    assert laps[0] < laps[1] < laps[2]
    assert laps[2] == pytest.approx(1.15, abs=0.02)


@pytest.mark.parametrize("kind", ["policy", "function", "waypoints"])
def test_an_honest_band_holds_back_any_driver(kind, policy):
    rival = {"policy": policy, "function": lambda rows: policy.act(rows), "waypoints": "waypoints"}[kind]
    options = {"track": "copper-bowl", "num_cars": 2, "races": 2, "observation": "compact"}
    director = "catch-up:behind.power=0,ahead.power=0,ahead.skill=10,least_skill=-9"
    report = hairpin.evaluate("line:skill=0,car=road", opponents=rival, director=director, **options).to_dict()
    assert report["assist_share"] == 0
    assert report["finishing_gap_s"] < 3 < 10 < report["band_off"]["finishing_gap_s"]


@pytest.mark.parametrize(("director", "cars"), [("catch-up", 8), ("roles", 4), ("pure:scale=0.3", 16), ("arcade", 8)])
def test_a_directors_name_brings_its_own_field(director, cars):
    for options in ({"opponents": director}, {"director": director}):
        envs = gym.make_vec("hairpin/Race-v0", 2, traffic=3, **options)
        envs.reset(seed=0)
        assert envs.unwrapped.state()["civilian"][0].tolist() == [False] * cars + [True] * 3


def test_events_of_the_step_that_ends_an_episode_survive_its_reset_and_no_more():
    for mode in ("same_step", "next_step"):
        envs = gym.make_vec("hairpin/TimeTrial-v0", 16, end_on="off_course", autoreset_mode=mode)
        envs.reset(seed=0)
        logged = 0
        for _ in range(80):
            terminated = envs.step([[1.0, 0.5]] * 16)[2]
            events = envs.unwrapped.events()
            assert [event["env"] for event in events if event["kind"] == "track_limits"] == list(*terminated.nonzero())
            logged += len(events)
        assert logged > 16
