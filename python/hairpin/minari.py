"""A driver's laps as a Minari dataset, for offline learning. docs/datasets.md describes it."""

import dataclasses
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from hairpin import _core
from hairpin._arrays import whole
from hairpin._envs import Info, selected
from hairpin._extras import extra
from hairpin._options import Driver, Objects, Options, unseen
from hairpin._simulation import RACE, TIME_TRIAL, Simulation, known
from hairpin.errors import InputError

with extra("minari"):
    # Minari's storage needs these two, but would import them only once it had something to write.
    import h5py  # noqa: F401
    import minari
    import PIL  # noqa: F401
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

__all__ = ["export"]

MAX_EPISODES = 100_000
# Episodes are driven so many at a time, or fewer if their observations would have more than so many numbers a step.
BATCH, BATCH_NUMBERS = 64, 8192
# What the episodes under way may take in memory, and about what a step takes besides its observations.
MAX_BYTES, STEP_BYTES = 2_000_000_000, 4000


def export(
    driver: Driver,
    dataset_id: str,
    *,
    env_id: str = "hairpin/TimeTrial-v0",
    episodes: int = 10,
    seed: int = 0,
    **options: Any,
) -> minari.MinariDataset:
    """Drive some episodes, and store them as a new local dataset, whole or not at all.

    ``options`` are the environment's. A time trial is one lap unless ``laps`` says otherwise, and ``step_s`` is the
    driver's own. Each episode's seed and actions replay it in ``dataset.recover_environment()``.
    """
    namespace, _ = _place(dataset_id)
    if not 1 <= whole("episodes", episodes) <= MAX_EPISODES:
        raise InputError(f"`episodes` must be from 1 to {MAX_EPISODES}, not {episodes}")
    # Hashed, so that datasets with seeds 0 and 1 share no episode. HDF5 holds 63 bits.
    seeds = (np.random.SeedSequence(whole("seed", seed)).generate_state(episodes, np.uint64) >> 1).tolist()
    if known(env_id) not in (TIME_TRIAL, RACE):
        raise InputError(f"datasets are recorded on circuits, and not in {env_id}")
    options = options if env_id == RACE else {"laps": 1, **options}
    size = _Demonstration(env_id, 1, driver, options)._size
    envs = _Demonstration(env_id, min(episodes, BATCH, max(BATCH_NUMBERS // size, 1)), driver, options)

    # Minari does not look in a folder whose name begins with a dot.
    with tempfile.TemporaryDirectory(prefix=".", dir=get_dataset_path()) as folder:
        (draft := Path(folder, "dataset")).mkdir()
        storage = MinariStorage.new(draft / "data", *envs._spaces(), envs.env_spec())
        description = f"Laps driven by {envs.driver} in Hairpin {_core.VERSION}, with seed {seed}."
        names = {"dataset_id": dataset_id, "algorithm_name": envs.driver, "description": description}
        storage.update_metadata({**names, "minari_version": minari.__version__})
        for first in range(0, episodes, envs._count):
            storage.update_episodes(envs.episodes(seeds[first : first + envs._count]))
        if namespace is not None and namespace not in list_local_namespaces():
            create_namespace(namespace)
        draft.rename(_place(dataset_id)[1])
    return minari.load_dataset(dataset_id)


def _place(dataset_id: str) -> tuple[str | None, Path]:
    """The namespace and the folder of a dataset that does not exist yet."""
    try:
        namespace = parse_dataset_id(dataset_id)[0]
    except (TypeError, ValueError):
        raise InputError(f"a dataset's id is like `hairpin/line-v0` or `line-v0`, not {dataset_id!r}") from None
    if (folder := get_dataset_path(dataset_id)).exists():
        raise InputError(f"the dataset `{dataset_id}` is already in {folder}; choose another id, or delete it")
    return namespace, folder


class _Demonstration(Simulation):
    """A batch in which a driver chooses the actions."""

    metadata: dict[str, Any] = {}  # noqa: RUF012

    def __init__(self, env_id: str, count: int, driver: Driver, options: dict[str, Any]) -> None:
        self._env_id, self._objects = env_id, Objects()
        changes = Options(unseen(options), self._objects)
        self.driver = changes.name(driver)
        core = _core.Env.demonstration(env_id == RACE, count, self.driver, changes.core)
        self._adopt(core, None, options.get("reward_terms", False))

    def env_spec(self) -> EnvSpec | None:
        """How to make the environment again, unless it has a track or an opponent that has no name or file."""
        options = json.loads(self._circuit("options").options())
        if any(name in self._objects.named for name in options["track"] + options["car"] + options["opponents"]):
            return None
        del options["autoreset_mode"], options["threads"]
        return dataclasses.replace(gymnasium.spec(self._env_id), kwargs={**options, "reward_terms": self._reward_terms})

    def episodes(self, seeds: list[int]) -> Iterator[EpisodeBuffer]:
        """Drive an episode for each seed, side by side."""
        self._reset(seeds + seeds[:1] * (self._count - len(seeds)), {})
        observations, infos, steps = [self._observe()], [self._core.infos(self._reward_terms)], []
        lengths, idle = np.zeros(self._count, int), np.zeros((self._count, len(self.action_layout)), np.float32)
        while not lengths.all():
            if len(observations) * (2 * observations[0].nbytes + STEP_BYTES) > MAX_BYTES:
                raise InputError("the episodes need over 2 GB of memory; lower `laps` or `max_episode_s`")
            observations.append(self._blank())
            rewards, terminated, truncated = self._core.step(idle, observations[-1])
            steps.append((self._circuit("actions_taken").actions_taken(), rewards, terminated, truncated))
            infos.append(self._core.infos(self._reward_terms))
            lengths[(lengths == 0) & (terminated | truncated)] = len(steps)

        seen, reports = np.stack(observations), _stacked(infos)
        columns: list[NDArray[Any]] = [np.stack(column) for column in zip(*steps, strict=True)]
        for env, (seed, length) in enumerate(zip(seeds, lengths, strict=False)):
            names = "actions", "rewards", "terminations", "truncations"
            taken: Info = {name: column[:length, env] for name, column in zip(names, columns, strict=True)}
            taken.update(observations=seen[: length + 1, env], infos=selected(reports, np.s_[: length + 1, env]))
            yield EpisodeBuffer(seed=seed, **taken)


def _stacked(infos: list[Info]) -> Info:
    columns = {key: [info[key] for info in infos] for key in infos[0]}
    return {key: _stacked(rows) if isinstance(rows[0], dict) else np.stack(rows) for key, rows in columns.items()}
