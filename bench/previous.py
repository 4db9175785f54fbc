"""This code beside the last release. Both are built without a profile."""

import contextlib
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import PREVIOUS_BINARY, ROOT, eventually
from harness.cluster import control_plane
from harness.replicas import LocalRelease
from harness.webhook import Webhook

from bench.contenders import POD, Json, Server
from bench.direct import apply_load
from bench.footprint import memory_mib
from bench.results import Figure, ratios
from bench.through_apiserver import Route, median_milliseconds, register, wait_until_served

UNPROFILED: Path = ROOT / "build/shm-injector"
NODES = 5000


@contextlib.contextmanager
def serving(name: str, folder: Path, binary: Path) -> Iterator[Server]:
    with Webhook(folder / name, binary=binary) as webhook:
        yield Server(name, webhook.port, webhook.pair.certificate)


def measure_speed(cluster: Any, folder: Path, review: Path, rounds: int) -> list[Figure]:
    with (
        serving("present", folder, UNPROFILED) as present,
        serving("previous", folder, PREVIOUS_BINARY) as previous,
    ):
        servers = [present, previous]
        rates: dict[str, list[float]] = {server.name: [] for server in servers}
        for turn in range(4 * rounds):
            for server in servers[:: 1 if turn % 2 else -1]:
                load = apply_load(server.port, review, seconds=1)
                server.check_patch(review.read_bytes())
                rates[server.name].append(1e6 * load.requests / load.microseconds)
        routes = [Route(each.name, register(cluster, each), POD, "4Gi") for each in servers]
        routes.append(Route("none", cluster.create_namespace(), POD, None))
        wait_until_served(cluster, routes)
        medians = [median_milliseconds(cluster, routes, seed) for seed in range(rounds)]
    rate = [Figure(f"Direct rate: {name}", "/s", samples) for name, samples in rates.items()]
    added = [
        Figure(f"Added to a create: {name}", "ms", [m[name] - m["none"] for m in medians])
        for name in rates
    ]
    return [
        *rate,
        Figure("Direct rate, present to previous", "", ratios(*rate), at_least=0.9),
        *added,
        Figure("Added time, present to previous", "", ratios(*added), at_most=1.1),
    ]


def node(number: int) -> Json:
    """It has as many labels as Node Feature Discovery gives, and a list of images."""
    labels = {f"feature.node.kubernetes.io/cpu-cpuid.F{i}": "true" for i in range(60)}
    labels |= {"kubernetes.io/hostname": f"node-{number}", "pool": str(number % 20)}
    labels |= {"nvidia.com/mps.capable": "false"}
    images = [{"names": [f"registry.example.com/team/image-{i}@sha256:{i:064}"]} for i in range(50)]
    status = {"allocatable": {"nvidia.com/gpu": "8"}, "images": images}
    return {"metadata": {"name": f"node-{number}", "labels": labels}, "status": status}


def measure_memory(folder: Path) -> list[Figure]:
    with (
        control_plane(folder / "cluster") as cluster,
        contextlib.closing(LocalRelease(cluster, folder)) as release,
        ThreadPoolExecutor(8) as pool,
    ):

        def idle(name: str, binary: Path, *flags: str, at_most: int | None = 20) -> Figure:
            samples = []
            for _ in range(3):
                release.start_replica(*flags, binary=binary)
                with release.replicas.pop() as replica:
                    eventually(replica.is_ready, "the replica to be ready")
                    time.sleep(1)
                    samples.append(memory_mib(replica.process.pid))
            return Figure(f"Idle memory, {NODES:,} Nodes: {name}", "MiB", samples, at_most=at_most)

        def create(number: int) -> None:
            cluster.call("POST", "/api/v1/nodes", node(number))

        def share(number: int) -> None:
            labels = {"nvidia.com/mps.capable": "true"}
            cluster.patch(f"/api/v1/nodes/node-{number}", {"metadata": {"labels": labels}})

        list(pool.map(create, range(NODES)))
        figures = [idle("previous", PREVIOUS_BINARY, at_most=None)]
        figures.append(idle("present, none with MPS", UNPROFILED, "--watch-nodes"))
        list(pool.map(share, range(NODES)))
        return [*figures, idle("present, all with MPS", UNPROFILED, "--watch-nodes")]
