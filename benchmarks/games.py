"""Cars whose physics is not Hairpin's, and a judge of their laps that asks `Pilots` nothing."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from vehiclemodels.init_mb import init_mb
from vehiclemodels.init_std import init_std
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.vehicle_dynamics_mb import vehicle_dynamics_mb
from vehiclemodels.vehicle_dynamics_st import vehicle_dynamics_st
from vehiclemodels.vehicle_dynamics_std import vehicle_dynamics_std

import hairpin

Doubles = NDArray[np.float64]
BMW = parameters_vehicle2()
# The four numbers as they stand in its parameters, with nothing kept in hand.
BMW_NUMBERS = {
    "grip": BMW.tire.p_dy1,
    "acceleration": BMW.longitudinal.a_max,
    "braking": BMW.longitudinal.a_max,
    "top_speed": BMW.longitudinal.v_max,
}
# Those of the default car, in m/s² and m/s, which the simpler games have too.
GRIP, ACCELERATION, BRAKING, TOP_SPEED, WHEELBASE = 9.81, 5.0, 8.0, 50.0, 2.7
TYRES = np.array([complex(along, across) for along in (BMW.a, -BMW.b) for across in (BMW.T_f / 2, -BMW.T_f / 2)])


def within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


class Car:
    """A car of some game. Points and velocities are complex numbers."""

    def __init__(self, place: complex, heading: float) -> None:
        self.place, self.heading, self.velocity, self.yaw_rate = place, heading, 0j, 0.0

    @property
    def facing(self) -> complex:
        return complex(math.cos(self.heading), math.sin(self.heading))

    def state(self) -> list[float]:
        return [self.place.real, self.place.imag, self.heading, self.velocity.real, self.velocity.imag, self.yaw_rate]

    def move(self, controls: Any, index: int, dt: float) -> None:
        raise NotImplementedError

    def to_target(self, controls: Any, index: int) -> complex:
        return complex(*controls.target[index]) - self.place

    def pursuit(self, controls: Any, index: int) -> float:
        """The curvature of the arc through the target."""
        away = self.to_target(controls, index) / self.facing
        return 2 * away.imag / abs(away) ** 2


class PointMass(Car):
    """It pushes straight at the target, as hard as its grip allows."""

    def move(self, controls: Any, index: int, dt: float) -> None:
        away = self.to_target(controls, index)
        speed = abs(self.velocity)
        speed += within(controls.target_speed[index] - speed, -BRAKING * dt, ACCELERATION * dt)
        change = away / abs(away) * speed - self.velocity
        self.velocity += change * min(1.0, GRIP * dt / max(abs(change), 1e-9))
        self.place += self.velocity * dt
        heading = math.atan2(self.velocity.imag, self.velocity.real) if speed > 0.1 else self.heading
        self.heading, self.yaw_rate = heading, math.remainder(heading - self.heading, math.tau) / dt


class Kinematic(Car):
    """A bicycle whose tyres never slip, and which runs wide beyond its grip. It takes the pedals and the steering."""

    lock = 0.6

    def wishes(self, controls: Any, index: int) -> tuple[float, float]:
        """The curvature and the acceleration."""
        engine = controls.throttle[index] * (-ACCELERATION if controls.reverse[index] else ACCELERATION)
        brakes = controls.brake[index] * BRAKING * within(10 * (self.velocity / self.facing).real, -1, 1)
        return math.tan(controls.steer[index] * self.lock) / WHEELBASE, engine - brakes

    def move(self, controls: Any, index: int, dt: float) -> None:
        curvature, acceleration = self.wishes(controls, index)
        speed = min((self.velocity / self.facing).real + acceleration * dt, TOP_SPEED)
        most = GRIP / max(abs(speed), 1.0)
        self.yaw_rate = within(curvature * speed, -most, most)
        self.heading += self.yaw_rate * dt
        self.velocity = speed * self.facing
        self.place += self.velocity * dt


class Pursuer(Kinematic):
    """That bicycle, with a controller of its own for the target and its speed."""

    def wishes(self, controls: Any, index: int) -> tuple[float, float]:
        short = controls.target_speed[index] - (self.velocity / self.facing).real
        return within(self.pursuit(controls, index), -0.25, 0.25), within(2 * short, -BRAKING, ACCELERATION)


class Arcade(Car):
    """The steering sets the yaw rate, and the car drifts until its sideways speed has died away."""

    def move(self, controls: Any, index: int, dt: float) -> None:
        own = self.velocity / self.facing
        push = controls.throttle[index] * ACCELERATION - controls.brake[index] * BRAKING
        self.velocity = complex(max(own.real + push * dt, 0), own.imag * math.exp(-4 * dt)) * self.facing
        self.yaw_rate += (controls.steer[index] * min(0.2 * own.real, 2.0) - self.yaw_rate) * dt / (0.1 + dt)
        self.heading += self.yaw_rate * dt
        self.place += self.velocity * dt


class SingleTrack(Car):
    """commonroad-vehicle-models' BMW 320i, whose wheels turn at 0.4 rad/s. In this model its tyres are linear."""

    dynamics: Any = staticmethod(vehicle_dynamics_st)
    # Euler's method is stable in steps of the speed over this, in m/s².
    stiffness = 600.0
    longest_step = 0.005

    def __init__(self, place: complex, heading: float) -> None:
        super().__init__(place, heading)
        self.numbers = self.start([place.real, place.imag, 0.0, 0.0, heading, 0.0, 0.0])

    def start(self, numbers: list[float]) -> Any:
        return numbers

    def own_velocity(self) -> complex:
        return complex(self.numbers[3] * complex(math.cos(self.numbers[6]), math.sin(self.numbers[6])))

    def wishes(self, controls: Any, index: int) -> tuple[float, float]:
        """The wheels' angle and the acceleration."""
        return controls.steering_angle[index], controls.acceleration[index]

    def move(self, controls: Any, index: int, dt: float) -> None:
        (angle, acceleration), numbers = map(float, self.wishes(controls, index)), self.numbers
        inputs = [(angle - numbers[2]) / dt, acceleration]
        steps = math.ceil(dt / min(max(abs(numbers[3]), 0.5) / self.stiffness, self.longest_step))
        for _ in range(steps):
            rates = self.dynamics(numbers, inputs, BMW)
            numbers = [number + rate * dt / steps for number, rate in zip(numbers, rates, strict=True)]
        self.numbers, self.place, self.heading, self.yaw_rate = numbers, complex(*numbers[:2]), numbers[4], numbers[5]
        self.velocity = self.own_velocity() * self.facing


class Drift(SingleTrack):
    """With Pacejka's tyres, and wheels that lock and spin: it has rear drive, no ABS and no traction control."""

    dynamics = staticmethod(vehicle_dynamics_std)
    stiffness = 8000.0

    def start(self, numbers: list[float]) -> Any:
        return init_std(numbers, BMW)


class MultiBody(Drift):
    """With four wheels and suspension too. The model cannot start from rest."""

    dynamics = staticmethod(vehicle_dynamics_mb)
    stiffness = 5000.0
    longest_step = 0.002

    def start(self, numbers: list[float]) -> Any:
        return init_mb([*numbers[:3], 3.0, *numbers[4:]], BMW)

    def own_velocity(self) -> complex:
        return complex(self.numbers[3], self.numbers[10])


def by_shares(model: type[SingleTrack]) -> type[Car]:
    """The model as a game that takes `steer` and the pedals as shares of its own limits."""

    def wishes(_: SingleTrack, controls: Any, index: int) -> tuple[float, float]:
        pedal = controls.throttle[index] - controls.brake[index]
        return controls.steer[index] * BMW.steering.max, pedal * BMW.longitudinal.a_max

    return type(model.__name__, (model,), {"wishes": wishes})


def by_target(model: type[SingleTrack]) -> type[Car]:
    """The model as a game that takes only the target and its speed."""

    def wishes(car: SingleTrack, controls: Any, index: int) -> tuple[float, float]:
        short = controls.target_speed[index] - abs(car.velocity)
        return math.atan((BMW.a + BMW.b) * car.pursuit(controls, index)), within(2 * short, -7, 3)

    return type(model.__name__, (model,), {"wishes": wishes})


class Road:
    """A centre line and its widths, at points about a metre apart."""

    def __init__(self, track: hairpin.Track | Path) -> None:
        if isinstance(track, Path):
            rows = np.loadtxt(track, delimiter=",")
            rows = np.r_[rows, rows[:1]]
            along = np.r_[0, np.cumsum(np.hypot(*np.diff(rows[:, :2], axis=0).T))]
            x, y, self.right, self.left = CubicSpline(along, rows, bc_type="periodic")(np.arange(0, along[-1])).T
        else:
            stations = track.at(np.linspace(0, track.length, int(track.length), endpoint=False))
            (x, y, _), self.left, self.right = stations.xyz.T, stations.width_left, stations.width_right
        self.points = x + 1j * y
        self.directions = np.gradient(self.points) / np.abs(np.gradient(self.points))
        self._listed: list[complex] = self.points.tolist()

    def put(self, model: type[Car], index: int, offset: float = 0.0) -> Car:
        direction = complex(self.directions[index])
        return model(self._listed[index] + 1j * direction * offset, math.atan2(direction.imag, direction.real))

    def follow(self, index: int, place: complex) -> int:
        """The nearest point to a car that was at `index`, counting on past the end of a lap."""
        points, count = self._listed, len(self._listed)
        for step in (1, -1):
            while abs(points[(index + step) % count] - place) < abs(points[index % count] - place):
                index += step
        return index

    def room(self, indices: NDArray[np.int64], places: NDArray[np.complex128]) -> Doubles:
        """Metres inside the nearer edge, for places that are near some points."""
        near = (indices[:, None] + np.arange(-6, 7)) % len(self.points)
        at = near[np.arange(len(near)), np.abs(self.points[near] - places[:, None]).argmin(axis=1)]
        offset = ((places - self.points[at]) / self.directions[at]).imag
        return np.asarray(np.minimum(self.left[at] - offset, self.right[at] + offset))


@dataclass
class Run:
    """One car's way, a frame at a time."""

    road: Road
    times: Doubles
    indices: NDArray[np.int64]
    places: NDArray[np.complex128]
    facings: NDArray[np.complex128]

    @property
    def room(self) -> float:
        """The least metres from the car's middle to an edge."""
        return float(self.road.room(self.indices, self.places).min())

    @property
    def stays_on_course(self) -> bool:
        """Whether three tyres were never beyond the edges."""
        beyond = [self.road.room(self.indices, self.places + self.facings * tyre) < 0 for tyre in TYRES]
        return bool(np.sum(beyond, axis=0).max() < 3)

    def time_at(self, index: int) -> float:
        """When it first got to a point, or infinity."""
        return float(self.times[np.argmax(self.indices >= index)]) if self.indices.max() >= index else math.inf


def race(
    pilots: hairpin.Pilots,
    road: Road,
    cars: Sequence[Car],
    finish: int,
    frames: Iterable[float] = repeat(1 / 30),
    each_frame: Callable[[float, Any], None] = lambda time, controls: None,
) -> list[Run]:
    """Drives until every car is at the point `finish`, or has had time to get there at 8 m/s."""
    indices = [int(np.abs(road.points - car.place).argmin()) for car in cars]
    indices, time, rows = [index - len(road.points) * (index > len(road.points) - 300) for index in indices], 0.0, []
    deadline = 10 + (finish - min(indices)) / 8
    for dt in frames:
        controls = pilots.drive([car.state() for car in cars], dt)
        each_frame(time, controls)
        for number, car in enumerate(cars):
            car.move(controls, number, dt)
            indices[number] = road.follow(indices[number], car.place)
        time += dt
        rows.append([(time, index, car.place, car.facing) for index, car in zip(indices, cars, strict=True)])
        if min(indices) >= finish or time > deadline:
            break
    return [Run(road, t.real, i.real.astype(int), at, to) for t, i, at, to in np.array(rows).transpose(1, 2, 0)]
