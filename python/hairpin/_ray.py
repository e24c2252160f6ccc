"""Workers on a Ray cluster. Ray only carries bytes: both ends of each job are in the core."""

import contextlib
import logging
import operator
import socket
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from hairpin import _core
from hairpin._extras import extra
from hairpin._options import Objects, Options
from hairpin.errors import HairpinError, InputError

MAX_WORKERS = 4096
# With fewer environments than this, a worker spends more time on its orders than on driving.
FEWEST_ENVS = 64
# How often one rollout or portion is tried again, each time on a new worker.
RETRIES = 5
PATIENCE_S = 10
_LOG = logging.getLogger("hairpin")


class _Worker:
    """An actor. It gets its job by a call, since an error in a constructor would reach the learner only as a death."""

    def prepare(self, job: str, objects: Objects, number: int, count: int) -> None:
        self._worker = _core.Worker(job, _named(objects), number, count)

    def drive(self, order: bytes) -> bytes:
        return self._worker.drive(order)


def _run_portion(job: str, portion: str, objects: Objects) -> str:
    return _core.run_portion(job, portion, _named(objects))


def _named(objects: Objects) -> _core.Options:
    options = Options({}, objects)
    for thing in list(objects.named.values()):
        options.name(thing)
    return options.core


class Cluster:
    """One job's use of a cluster. ``objects`` holds the tracks and drivers that its options were given."""

    def __init__(self, ray: Any, workers: int | None, objects: Objects) -> None:
        self._ray, self._wanted, self._objects = ray, workers, objects
        self._actors: dict[int, Any] = {}
        self._tasks: list[Any] = []
        self._order: Any = None
        self._cpus = int(ray.cluster_resources().get("CPU", 0))
        if self._cpus < 1:
            raise HairpinError("the Ray cluster has no CPUs to give")
        self.workers = workers or self._cpus

    def hire(self, job: str, most: int) -> None:
        """Start a run's workers, for ``most`` environments."""
        count = self._wanted or max(1, min(self._cpus - 1, most // FEWEST_ENVS))
        if count > most:
            raise InputError(f"`workers` is {count}, but the run has only {most} `envs` to share between them")
        self._job, self._count = (self._ray.put(job), self._put_objects()), count
        self._pending = [self._start(number) for number in range(count)]
        self.receive()

    def send(self, order: bytes) -> None:
        """Give every worker an order."""
        self._order = self._ray.put(order)
        self._pending = [self._actors[number].drive.remote(self._order) for number in range(self._count)]

    def receive(self) -> list[Any]:
        """Wait for each worker's rollout."""
        return [self._collect(number) for number in range(self._count)]

    def run(self, job: str, portions: Sequence[str]) -> list[Any]:
        """Run each portion of an evaluation or a ladder."""
        task = self._ray.remote(max_retries=RETRIES, scheduling_strategy="SPREAD")(_run_portion)
        shared, objects = self._ray.put(job), self._put_objects()
        self._tasks = [task.remote(shared, portion, objects) for portion in portions]
        try:
            results, self._tasks = self._get(self._tasks), []
        except self._ray.exceptions.RayError as error:
            raise HairpinError(f"a Ray task could not be finished: {error}") from error
        return list(results)

    def dismiss(self) -> None:
        """End whatever is still at work."""
        for actor in self._actors.values():
            self._ray.kill(actor)
        for task in self._tasks:
            self._ray.cancel(task, force=True)

    def _start(self, number: int) -> Any:
        if number in self._actors:
            self._ray.kill(self._actors[number])
        # It holds no CPU for good, so that a lost node's workers always find room on the others.
        self._actors[number] = self._ray.remote(scheduling_strategy="SPREAD")(_Worker).remote()
        return self._actors[number].prepare.remote(*self._job, number, self._count)

    def _collect(self, number: int) -> Any:
        # Ray's own retries would all be spent on a lost node, before it is known to be dead.
        for attempt in range(RETRIES + 1):
            try:
                if attempt == 0:
                    return self._get(self._pending[number])
                self._get(self._start(number))
                return self._order and self._get(self._actors[number].drive.remote(self._order))
            except self._ray.exceptions.RayError as error:
                cause = error
                _LOG.warning("Ray worker %d was lost (%s)", number, type(error).__name__)
        raise HairpinError(f"a Ray worker could not be kept going: {cause}") from cause

    def _put_objects(self) -> Any:
        try:
            return self._ray.put(self._objects)
        except TypeError as error:
            raise InputError(f"a driver cannot be pickled for Ray: {error.__cause__ or error}") from error

    def _get(self, references: Any) -> Any:
        try:
            return self._ray.get(references)
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from error


@contextlib.contextmanager
def cluster_at(address: str | None, workers: int | None, objects: Objects) -> Iterator[Cluster | None]:
    """The cluster at an address, if one is given. A connection that the caller has made already is used, and kept."""
    if address is None:
        if workers is not None:
            raise InputError("`workers` needs a cluster's address as `ray`")
        yield None
        return
    if not isinstance(address, str) or not address.strip():
        raise InputError(f'`ray` must be an address such as "auto" or "10.0.0.1:6379", not {address!r}')
    if workers is not None and not (hasattr(workers, "__index__") and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"`workers` must be a whole number from 1 to {MAX_WORKERS}, not {workers!r}")
    with _connection(address) as ray:
        cluster = Cluster(ray, workers and operator.index(workers), objects)
        try:
            yield cluster
        finally:
            cluster.dismiss()


@contextlib.contextmanager
def _connection(address: str) -> Iterator[Any]:
    with extra("ray"):
        import ray
    if ray.is_initialized():
        yield ray
        return
    # A cluster that Ray starts by itself listens on the network, and asks cloud metadata services where it is.
    if address == "local":
        raise InputError("Hairpin joins a Ray cluster and never starts one; call ray.init() first, or use `ray start`")
    try:
        # Ray would go on trying a wrong address for many minutes.
        if (place := urlsplit(address if "//" in address else f"//{address}")).port is not None:
            socket.create_connection((place.hostname, place.port), PATIENCE_S).close()
        ray.init(address)
    except (OSError, ValueError) as error:
        raise HairpinError(f"cannot reach a Ray cluster at `{address}`: {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()
