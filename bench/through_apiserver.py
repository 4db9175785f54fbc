"""What each contender adds to a pod create, and whether a burst misses any."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from harness import ROOT, eventually
from harness.objects import shm_sizes
from harness.webhook import REGISTRATIONS, registration, try_pod

from bench.contenders import NOT_ML_POD, POD, Contenders, Json, Server
from bench.results import Figure, ratios

CREATES_PER_ROUND = 300


@dataclass(frozen=True)
class Route:
    """A Pod, and a namespace in which one contender alone sees it."""

    name: str
    namespace: str
    pod: Json
    size: str | None


def register(cluster: Any, server: Server) -> str:
    """As the chart does. Returns a namespace that this server alone serves."""
    selector = {"peer": f"port-{server.port}"}
    ca_bundle = server.certificate.read_bytes()
    entry = registration(selector["peer"], server.port, selector, ca_bundle, timeoutSeconds=3)
    cluster.call("POST", REGISTRATIONS, entry)
    return str(cluster.create_namespace(selector))


def install_policy(cluster: Any, name: str) -> str:
    cluster.run("kubectl", "apply", "--filename", ROOT / f"bench/peers/{name}.yaml")
    return str(cluster.create_namespace({"peer": name}))


def size_given(reply: Any) -> str | None:
    size: str | None = shm_sizes(reply.json)["train"] if reply.status == 201 else reply.text
    return size


def median_milliseconds(cluster: Any, routes: list[Route], seed: int) -> dict[str, float]:
    """Interleaved one create at a time, in a new order each turn."""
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


def wait_until_served(cluster: Any, routes: list[Route]) -> None:
    for route in routes:
        eventually(
            lambda r=route: size_given(try_pod(cluster, r.namespace, r.pod)) == r.size, route.name
        )


def measure_latency(cluster: Any, routes: list[Route], rounds: int) -> list[Figure]:
    wait_until_served(cluster, routes)
    medians = [median_milliseconds(cluster, routes, seed) for seed in range(rounds)]

    def added(name: str, baseline: str = "none") -> Figure:
        return Figure(f"Added to a create: {name}", "ms", [m[name] - m[baseline] for m in medians])

    ours, patch, apply = added("shm-injector"), added("CEL JSONPatch"), added("CEL apply")
    faster = min(patch, apply, key=lambda figure: figure.median)
    not_ml, floor = (added(f"{name}, not ML", "none, not ML") for name in ("shm-injector", "floor"))
    return [
        Figure("A create with no mutation", "ms", [m["none"] for m in medians]),
        *(ours, added("floor"), added("Go"), patch, apply),
        Figure("Added, ours to the faster CEL's", "", ratios(ours, faster), at_most=0.85),
        *(not_ml, floor),
        Figure("Added when not ML, ours to the floor's", "", ratios(not_ml, floor), at_most=1.1),
    ]


def measure_burst(cluster: Any, namespace: str) -> list[Figure]:
    def create(_: int) -> str | None:
        return size_given(cluster.request("POST", f"/api/v1/namespaces/{namespace}/pods", POD))

    start = time.perf_counter()
    with ThreadPoolExecutor(64) as pool:
        missed = sum(size != "4Gi" for size in pool.map(create, range(2000)))
    return [
        Figure("Burst of 2,000 creates from 64 clients", "s", [time.perf_counter() - start]),
        Figure("Missed or failed in the burst", "", [missed], at_most=0),
    ]


def measure(cluster: Any, contenders: Contenders, rounds: int) -> list[Figure]:
    ours, none = register(cluster, contenders.ours), cluster.create_namespace()
    routes = [
        Route("none", none, POD, None),
        Route("shm-injector", ours, POD, "4Gi"),
        Route("floor", register(cluster, contenders.floor), POD, "4Gi"),
        Route("Go", register(cluster, contenders.go), POD, "4Gi"),
        Route("CEL JSONPatch", install_policy(cluster, "cel-patch"), POD, "4Gi"),
        Route("CEL apply", install_policy(cluster, "cel-apply"), POD, "4Gi"),
        Route("none, not ML", none, NOT_ML_POD, None),
        Route("shm-injector, not ML", ours, NOT_ML_POD, None),
        Route("floor, not ML", register(cluster, contenders.floor_without_patch), NOT_ML_POD, None),
    ]
    return measure_latency(cluster, routes, rounds) + measure_burst(cluster, ours)
