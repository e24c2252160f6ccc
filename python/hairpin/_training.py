"""Training a policy."""

import tempfile
from typing import Any

from hairpin import _core
from hairpin._arrays import PathLike, path_of
from hairpin._options import Options, unseen
from hairpin._policy import Policy
from hairpin.errors import InputError


def train(
    config: PathLike = "time-trial-ppo",
    *,
    out: PathLike | None = None,
    resume: bool = False,
    progress: bool = True,
    **options: Any,
) -> Policy:
    """Train a policy from a config's name or TOML file.

    The folder ``out`` gets the policy, a checkpoint, the resolved config and TensorBoard events; without one,
    nothing is kept. Ctrl-C saves, and then raises ``KeyboardInterrupt``. With ``resume`` the run in ``out`` goes on
    under its saved config, to the end of its budget or for ``minutes`` more.

    ``options`` change the config (``minutes=3``, ``seed=0``, ``ppo={"epochs": 4}``) or its environment
    (``track=``, ``car=``, ``reward=`` and the rest).
    """
    changes = Options({**unseen(options), "resume": bool(resume)}).core
    if out is not None:
        return Policy(_core.train(path_of(config), path_of(out), changes, bool(progress)))
    if resume:
        raise InputError("resume needs the run's folder as `out`")
    with tempfile.TemporaryDirectory() as folder:
        return Policy(_core.train(path_of(config), folder, changes, bool(progress)))
