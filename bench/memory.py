"""The resident memory of a replica, as the chart runs it. It is read from /proc."""

import contextlib
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.cluster import Cluster
from harness.replicas import LocalRelease

from bench.contenders import Json, capture_review
from bench.direct import apply_load
from bench.results import Figure

CONNECTIONS = 75
NODES = 5_000


def memory_mib(pid: int, field: str = "VmRSS") -> float:
    (kib,) = re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kib) / 1024


def mps_node(number: int) -> Json:
    """A replica keeps only Nodes with MPS. This one has the labels of Node Feature Discovery."""
    labels = {f"feature.node.kubernetes.io/cpu-cpuid.F{i}": "true" for i in range(60)}
    labels |= {"kubernetes.io/hostname": f"node-{number}", "pool": str(number % 20)}
    labels |= {"nvidia.com/mps.capable": "true"}
    images = [{"names": [f"registry.example.com/team/image-{i}@sha256:{i:064}"]} for i in range(50)]
    status = {"allocatable": {"nvidia.com/gpu": "8"}, "images": images}
    return {"metadata": {"name": f"node-{number}", "labels": labels}, "status": status}


def idle_and_busy(release: LocalRelease, review: Path) -> tuple[float, float]:
    """The memory of a new replica in MiB, first idle and then under load."""
    release.start(1, "--watch-nodes")
    with release.replicas.pop() as replica, ThreadPoolExecutor(1) as pool:
        time.sleep(1)
        idle = memory_mib(replica.process.pid)
        load = pool.submit(apply_load, replica.port, review, seconds=4, connections=CONNECTIONS)
        time.sleep(3)
        busy = memory_mib(replica.process.pid)
        load.result()
    return idle, busy


def measure(cluster: Cluster, folder: Path, rounds: int) -> list[Figure]:
    review = capture_review(cluster, folder)
    with contextlib.closing(LocalRelease(cluster, folder)) as release:
        idle, busy = zip(*(idle_and_busy(release, review) for _ in range(rounds)), strict=True)
        with ThreadPoolExecutor(8) as pool:
            nodes = map(mps_node, range(NODES))
            list(pool.map(lambda node: cluster.call("POST", "/api/v1/nodes", node)["kind"], nodes))
        beside_nodes = [idle_and_busy(release, review)[0] for _ in range(rounds)]
    return [
        Figure("Memory, idle", "MiB", idle, at_most=20),
        Figure(f"Memory, {CONNECTIONS} busy connections", "MiB", busy, at_most=32),
        Figure(f"Memory, idle beside {NODES:,} Nodes with MPS", "MiB", beside_nodes, at_most=20),
    ]
