"""A vectorised racing environment: train driving policies, and race them.

Importing this registers ``hairpin/TimeTrial-v0``, ``Race-v0``, ``City-v0``, ``Pursuit-v0`` and ``Courier-v0`` with
Gymnasium.
"""

import importlib
from typing import TYPE_CHECKING

import gymnasium

from hairpin import nav
from hairpin._core import VERSION as _VERSION
from hairpin._drivatar import Drivatar
from hairpin._evaluation import Report, evaluate, record_laps
from hairpin._images import as_images
from hairpin._kinds import EndReason, MoverKind, RoverKind
from hairpin._ladder import Ladder, ladder
from hairpin._laps import Lap, read_laps, save_laps
from hairpin._mind import Call, Mind
from hairpin._multi_agent import MultiAgentEnv
from hairpin._outings import CityReport, CourierReport, SkirmishReport, skirmish
from hairpin._pilots import Pilots
from hairpin._policy import Policy
from hairpin._replay import Replay
from hairpin._track import RacingLine, Track
from hairpin._training import train
from hairpin.errors import HairpinError

__version__ = _VERSION
__all__ = [
    "Call",
    "CityReport",
    "CourierReport",
    "Drivatar",
    "EndReason",
    "HairpinError",
    "Ladder",
    "Lap",
    "Mind",
    "MoverKind",
    "MultiAgentEnv",
    "Pilots",
    "Policy",
    "RacingLine",
    "Replay",
    "Report",
    "RoverKind",
    "SkirmishReport",
    "Track",
    "as_images",
    "evaluate",
    "ladder",
    "nav",
    "read_laps",
    "record_laps",
    "save_laps",
    "skirmish",
    "train",
]

if TYPE_CHECKING:
    from hairpin import minari as minari
    from hairpin import pettingzoo as pettingzoo
    from hairpin import sb3 as sb3
else:

    def __getattr__(name):
        """The modules that need another library are imported when they are first used."""
        if name in ("minari", "pettingzoo", "sb3"):
            return importlib.import_module(f"hairpin.{name}")
        raise AttributeError(f"module 'hairpin' has no attribute {name!r}")


for _name in ("TimeTrial", "Race", "City", "Pursuit", "Courier"):
    gymnasium.register(
        f"hairpin/{_name}-v0",
        entry_point=f"hairpin._envs:{_name}Env",
        vector_entry_point=f"hairpin._envs:{_name}VectorEnv",
    )
