"""The time and peak memory of `audit -A` and `check -A`, beside the last release."""

import copy
import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import BINARY, PREVIOUS_BINARY
from harness.check import NO_MEMORY_VOLUME, enforce
from harness.cluster import Cluster

from bench.contenders import POD, Json
from bench.results import Figure, ratio

NAMESPACES = 50
OWNERS = 500
REPLICAS = 10
PODS = OWNERS * REPLICAS
ML_EVERY = 5
# A child's peak memory is never below its parent's size, so this small process starts the tool.
REPORT_PEAK = """
import os, sys
print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)
"""


def make_pod(number: int) -> Json:
    """One of a Deployment's replicas. Every fifth Deployment is ML, and still at 64Mi."""
    owner = number // REPLICAS
    pod = copy.deepcopy(POD)
    labels = {"app": f"app-{owner}", "pod-template-hash": "5d8f7c"}
    if owner % ML_EVERY == 0:
        labels["shm-injector.io/workload"] = "ml"
    reference = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"app-{owner}-5d8f7c"}
    pod["metadata"] = {
        "name": f"app-{owner}-5d8f7c-{number}",
        "namespace": f"team-{owner % NAMESPACES}",
        "labels": labels,
        "annotations": pod["metadata"].get("annotations", {}),
        "ownerReferences": [reference | {"uid": str(owner), "controller": True}],
    }
    return pod


def fill(cluster: Cluster) -> None:
    """A policy refuses every changed pod, so that `check` takes two dry runs for each owner."""

    def create(number: int) -> None:
        pod = make_pod(number)
        within = f"namespaces/{pod['metadata']['namespace']}"
        cluster.call("POST", f"/api/v1/{within}/pods", pod)
        if number % REPLICAS == 0:
            labels = pod["metadata"]["labels"]
            template = {
                "metadata": {"labels": labels},
                "spec": pod["spec"] | {"restartPolicy": "Always"},
            }
            spec = {"selector": {"matchLabels": labels}, "template": template}
            deployment = {"metadata": {"name": labels["app"]}, "spec": spec}
            cluster.call("POST", f"/apis/apps/v1/{within}/deployments", deployment)

    for number in range(NAMESPACES):
        metadata = {"name": f"team-{number}", "labels": {"no-memory": "on"}}
        cluster.call("POST", "/api/v1/namespaces", {"metadata": metadata})
        account = {"metadata": {"name": "default"}}
        cluster.call("POST", f"/api/v1/namespaces/team-{number}/serviceaccounts", account)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(create, range(PODS)))
    enforce(cluster, "no-memory", [{"expression": NO_MEMORY_VOLUME}])


def audit_is_right(output: str) -> bool:
    ml = PODS // ML_EVERY
    return output.endswith(f"Pods: {PODS} live, {ml} ML, {ml} at risk.")


def check_is_right(output: str) -> bool:
    report = json.loads(output)
    refused = sum(len(line["workloads"]) for line in report["checks"] if line["result"] == "failed")
    return (refused, report["notChecked"]) == (OWNERS, 0)


def run(
    cluster: Cluster, command: list[str], is_right: Callable[[str], bool]
) -> tuple[float, float]:
    """Seconds and peak MiB, which include those of the kubectl that a tool calls."""
    measured = [sys.executable, "-S", "-c", REPORT_PEAK, *command]
    started = time.monotonic()
    result = cluster.run(*measured)
    seconds = time.monotonic() - started
    output, _, peak = result.stdout.rstrip().rpartition("\n")
    if not is_right(output):
        raise RuntimeError(f"{command} gave a wrong answer: {output[-2000:]}{result.stderr}")
    return seconds, int(peak) / 1024


def compare(
    cluster: Cluster, words: list[str], is_right: Callable[[str], bool], rounds: int
) -> list[Figure]:
    """The two releases take turns, so that a slow spell of the machine falls on both."""
    releases = (BINARY, PREVIOUS_BINARY)
    turns = [
        [run(cluster, [str(each), *words], is_right) for each in releases] for _ in range(rounds)
    ]
    name = f"{words[0]} -A"
    ours = Figure(f"{name}, {PODS:,} pods", "s", [turn[0][0] for turn in turns], at_most=60)
    previous = Figure(f"{name}, last release", "s", [turn[1][0] for turn in turns])
    return [
        ours,
        Figure(f"{name}: peak memory", "MiB", [turn[0][1] for turn in turns], at_most=100),
        ratio(f"{name}: time, ours to the last release's", ours, previous, at_most=1),
    ]


def measure(cluster: Cluster, _folder: Path, rounds: int) -> list[Figure]:
    fill(cluster)
    return [
        *compare(cluster, ["audit", "-A"], audit_is_right, rounds),
        # The rate limit on dry runs sets the time of `check`, so one round is enough.
        *compare(cluster, ["check", "-A", "--all", "--output=json"], check_is_right, 1),
    ]
