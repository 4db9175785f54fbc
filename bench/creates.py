"""The time that each contender, and the chart's fallback policy, adds to the creation of a pod."""

import random
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, eventually
from harness.cluster import Cluster, Reply, at_level
from harness.fallback import Standby
from harness.objects import shm_sizes
from harness.webhook import REGISTRATIONS, registration, try_pod

from bench.contenders import POD, Json, Server, start_servers
from bench.results import Figure, ratio

CREATES_PER_ROUND = 300
NOT_ML_POD: Json = POD | {"metadata": POD["metadata"] | {"labels": {"app": "web"}}}


@dataclass(frozen=True)
class Route:
    """A pod, a namespace in which one contender alone sees it, and the size that it must get."""

    name: str
    namespace: str
    pod: Json
    size: str | None


def register(cluster: Cluster, server: Server) -> str:
    """Registers the server as the chart would. Returns a namespace that it alone serves."""
    selector = {"peer": f"port-{server.port}"}
    ca_bundle = server.certificate.read_bytes()
    entry = registration(selector["peer"], server.port, selector, ca_bundle, timeoutSeconds=3)
    cluster.call("POST", REGISTRATIONS, entry)
    return str(cluster.create_namespace(selector))


def install_cel_policy(cluster: Cluster) -> str:
    cluster.run("kubectl", "apply", "--filename", ROOT / "bench/peers/cel.yaml")
    return str(cluster.create_namespace({"peer": "cel"}))


def size_given(reply: Reply) -> str | None:
    size: str | None = shm_sizes(reply.json)["train"] if reply.status == 201 else reply.text
    return size


def median_milliseconds(cluster: Cluster, routes: list[Route], seed: int) -> dict[str, float]:
    """Each route's median. The routes take turns, one create each, in a new order each turn."""
    times: dict[str, list[float]] = {route.name: [] for route in routes}
    shuffler = random.Random(seed)
    for _ in range(CREATES_PER_ROUND):
        for route in shuffler.sample(routes, len(routes)):
            start = time.perf_counter()
            reply = try_pod(cluster, route.namespace, route.pod)
            times[route.name].append(1000 * (time.perf_counter() - start))
            if size_given(reply) != route.size:
                raise RuntimeError(f"{route.name} gave {size_given(reply)}, not {route.size}")
    return {name: statistics.median(samples) for name, samples in times.items()}


def time_creates(cluster: Cluster, routes: list[Route], rounds: int) -> dict[str, list[float]]:
    """Each route's median in each round."""
    for route in routes:
        eventually(
            lambda r=route: size_given(try_pod(cluster, r.namespace, r.pod)) == r.size, route.name
        )
    medians = [median_milliseconds(cluster, routes, seed) for seed in range(rounds)]
    return {route.name: [each[route.name] for each in medians] for route in routes}


def added(times: dict[str, list[float]], name: str, baseline: str = "none") -> Figure:
    samples = [a - b for a, b in zip(times[name], times[baseline], strict=True)]
    return Figure(f"Added to a create: {name}", "ms", samples)


def measure_contenders(cluster: Cluster, folder: Path, rounds: int) -> list[Figure]:
    with start_servers(folder) as servers:
        routes = [Route(each.name, register(cluster, each), POD, "4Gi") for each in servers]
        outside = cluster.create_namespace()
        routes += [
            Route("CEL policy", install_cel_policy(cluster), POD, "4Gi"),
            Route("shm-injector, not ML", routes[0].namespace, NOT_ML_POD, None),
            Route("none", outside, POD, None),
            Route("none, not ML", outside, NOT_ML_POD, None),
        ]
        times = time_creates(cluster, routes, rounds)
    ours, previous, go, cel = (added(times, route.name) for route in routes[:4])
    return [
        Figure("A create with no mutation", "ms", times["none"]),
        *(ours, cel, go),
        added(times, "shm-injector, not ML", "none, not ML"),
        ratio("Added time, ours to the CEL policy's", ours, cel, at_most=0.85),
        ratio("Added time, ours to the last release's", ours, previous, at_most=1.1),
    ]


def measure_fallback(cluster: Cluster, rounds: int) -> list[Figure]:
    outside, inside = cluster.create_namespace(), cluster.create_namespace(at_level("auto"))
    figures = []
    with Standby(cluster) as standby:
        standby.start()
        for state, ready_replicas, size in [("acting", 0, "4Gi"), ("waiting", 1, None)]:
            standby.set_ready_replicas(ready_replicas)
            name = f"fallback policy, {state}"
            routes = [Route("none", outside, POD, None), Route(name, inside, POD, size)]
            figures.append(added(time_creates(cluster, routes, rounds), name))
    return figures


def measure(cluster: Cluster, folder: Path, rounds: int) -> list[Figure]:
    return measure_contenders(cluster, folder, rounds) + measure_fallback(cluster, rounds)
