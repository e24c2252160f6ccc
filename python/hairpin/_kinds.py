"""Names for the numbers in infos and states."""

import enum


class EndReason(enum.IntEnum):
    """The values of ``info["end_reason"]``."""

    RUNNING = 0
    FINISHED = 1
    TIME_LIMIT = 2
    OFF_COURSE = 3
    WALL = 4
    CONTACT = 5
    STUCK = 6
    WRONG_WAY = 7
    CAUGHT = 8
    ESCAPED = 9
    ROBBED = 10
    WRECKED = 11
    SUNK = 12


class MoverKind(enum.IntEnum):
    """The values of a city's ``state()["kind"]``."""

    NOTHING = -1
    MOTORIST = 0
    RACER = 1
    FUGITIVE = 2
    POLICE = 3
    AMBIENT = 4
    DERAILED = 5
    WRECK = 6
    PARKED = 7
    PEDESTRIAN = 8
    ANIMAL = 9


class RoverKind(enum.IntEnum):
    """The values of ``state()["kind"]`` off road."""

    NOTHING = -1
    COURIER = 0
    TRUCK = 1
    THIEF = 2
    GUNNER = 3
    BOSS = 4
