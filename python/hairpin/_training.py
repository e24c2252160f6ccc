"""Training a policy."""

import contextlib
import tempfile
from typing import Any

from hairpin import _core
from hairpin._arrays import PathLike, path_of
from hairpin._options import Objects, Options, unseen
from hairpin._policy import Policy
from hairpin._ray import cluster_at
from hairpin.errors import InputError


def train(
    config: PathLike = "time-trial-ppo",
    *,
    out: PathLike | None = None,
    resume: bool = False,
    progress: bool = True,
    ray: str | None = None,
    workers: int | None = None,
    **options: Any,
) -> Policy:
    """Train a policy from a config's name or TOML file.

    The folder ``out`` gets the policy, a checkpoint, the resolved config and TensorBoard events; without one,
    nothing is kept. Ctrl-C saves, and then raises ``KeyboardInterrupt``. With ``resume`` the run in ``out`` goes on
    under its saved config, to the end of its budget or for ``minutes`` more.

    ``options`` change the config (``minutes=3``, ``seed=0``, ``ppo={"epochs": 4}``) or its environment
    (``track=``, ``car=``, ``reward=`` and the rest).

    With ``ray``, the address of a Ray cluster, so many ``workers`` there drive the environments for the learner here.
    """
    if resume and out is None:
        raise InputError("resume needs the run's folder as `out`")
    objects = Objects()
    changes = Options({**unseen(options), "resume": bool(resume)}, objects).core
    place = tempfile.TemporaryDirectory() if out is None else contextlib.nullcontext(path_of(out))
    with place as folder, cluster_at(ray, workers, objects) as cluster:
        return Policy(_core.train(path_of(config), folder, changes, bool(progress), cluster))
