"""A real Ray cluster of two nodes, which speaks to nothing beyond this machine's loopback."""

import contextlib

import psutil
import pytest

NODE = {"num_cpus": 2, "object_store_memory": 200 << 20}


@contextlib.contextmanager
def two_nodes(home):
    if [name for name, link in psutil.net_if_stats().items() if link.isup] != ["lo"]:
        pytest.skip("Ray is started only where the network is loopback alone; use scripts/isolated")
    # With this file there, the head node does not ask the clouds' metadata services which of them it is on.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        # Despite its name, this is what keeps a node on loopback, on any system.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        # Even with reporting off, a head node reports that it is off. With no address, nothing is sent.
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_USAGE_STATS_REPORT_URL", "")
        # Workers otherwise give way to everything else on a busy machine.
        patch.setenv("RAY_worker_niceness", "0")
        patch.setenv("OMP_NUM_THREADS", "1")
        from ray.cluster_utils import Cluster

        cluster = Cluster(initialize_head=True, head_node_args=NODE | {"include_dashboard": False})
        try:
            cluster.add_node(**NODE)
            yield cluster
        finally:
            cluster.shutdown()
