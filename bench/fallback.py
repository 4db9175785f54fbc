"""What the chart's fallback policy adds to a pod create, while it waits and while it acts."""

from typing import Any

from harness.cluster import at_level
from harness.fallback import Standby

from bench.contenders import POD
from bench.results import Figure
from bench.through_apiserver import Route, median_milliseconds


def measure(cluster: Any, rounds: int) -> list[Figure]:
    outside, inside = cluster.create_namespace(), cluster.create_namespace(at_level("auto"))
    figures = []
    with Standby(cluster) as standby:
        standby.start()
        for state, ready_replicas, size in [("acting", 0, "4Gi"), ("waiting", 1, None)]:
            standby.set_ready_replicas(ready_replicas)
            routes = [Route("outside", outside, POD, None), Route("inside", inside, POD, size)]
            medians = [median_milliseconds(cluster, routes, seed) for seed in range(rounds)]
            added = [each["inside"] - each["outside"] for each in medians]
            figures.append(Figure(f"Added to a create: the fallback policy, {state}", "ms", added))
    return figures
