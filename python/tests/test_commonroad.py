"""The physics against another model: the single-track drift model of commonroad-vehicle-models."""

import gymnasium as gym
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from vehiclemodels.init_std import init_std
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.vehicle_dynamics_std import vehicle_dynamics_std

import hairpin

P = parameters_vehicle2()
WHEELBASE = P.a + P.b
STEERING_RATE = 0.4
TIMES = np.arange(1, 181) / 60


def ours(speed, angle, folder):
    """Their model has no drag and no load sensitivity, and one wheel on each axle."""
    tyre = f"{{friction={P.tire.p_dy1}, load_sensitivity=0, stiffness={-P.tire.p_ky1 / P.tire.p_dy1}, sliding=0.85}}"
    (car := folder / "vehicle2.toml").write_text(f"""
        base = "road"
        mass = {P.m}
        yaw_inertia = {P.I_z}
        wheelbase = {WHEELBASE}
        front_weight = {P.b / WHEELBASE}
        centre_height = {P.h_s}
        wheel_radius = {P.R_w}
        wheel_inertia = {P.I_y_w / 2}
        drag_area = 0
        rolling_resistance = 0
        steering_lock = {P.steering.max}
        steering_rate = {STEERING_RATE}
        front_tyre = {tyre}
        rear_tyre = {tyre}
    """)
    runway = hairpin.Track.from_arrays([[x, 0] for x in range(0, 1001, 50)], width=80)
    env = gym.make("hairpin/TimeTrial-v0", track=runway, car=car, step_s=1 / 60).unwrapped
    env.reset(seed=0, options={"s": 100, "offset": -30, "speed": speed})
    states = [(env.step([angle / P.steering.max, 0]), env.state())[1] for _ in TIMES]
    assert not any(state["off_course"].item() for state in states)
    return [np.array([state[key].item() for state in states]) for key in ("yaw_rate", "slip")]


def theirs(speed, angle):
    def change(time, state):
        return vehicle_dynamics_std(list(state), [STEERING_RATE * (time < angle / STEERING_RATE), 0], P)

    start = init_std([0, 0, 0, speed, 0, 0, 0], P)
    return solve_ivp(change, (0, TIMES[-1]), start, t_eval=TIMES, max_step=1e-3, rtol=1e-8, atol=1e-9).y[5:7]


@pytest.mark.parametrize("lateral", [4, 6])
@pytest.mark.parametrize("speed", [20, 30])
def test_a_steering_ramp_gives_their_yaw_rate_and_sideslip(speed, lateral, tmp_path):
    # The car steers neutrally, so this angle gives the lateral acceleration.
    angle = lateral * WHEELBASE / speed**2
    (yaw_rate, sideslip), (their_yaw_rate, their_sideslip) = ours(speed, angle, tmp_path), theirs(speed, angle)
    yaw_error = np.abs(yaw_rate / their_yaw_rate - 1)[TIMES >= 0.2].max()
    sideslip_error = np.abs(sideslip - their_sideslip)[TIMES >= 2].max()
    print(f"{speed} m/s, {lateral} m/s²: yaw rate within {yaw_error:.1%}, sideslip within {sideslip_error:.4f} rad")
    assert their_yaw_rate.max() * speed == pytest.approx(lateral, rel=0.1)
    assert yaw_error < 0.05
    assert sideslip_error < 0.005
