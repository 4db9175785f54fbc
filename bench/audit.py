"""The time and peak memory of `audit` on 5,000 and 50,000 pods."""

import copy
import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from harness import BINARY
from harness.cluster import control_plane

from bench.contenders import POD, Json
from bench.results import Figure, ratios

SIZES = (5_000, 50_000)
NAMESPACES = 50
REPLICAS = 10
ML_EVERY = 5
# A child's peak is never under its parent's size, so a small process starts it.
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


def write_listing(path: Path, pods: int) -> None:
    with path.open("w") as listing:
        listing.write('{"apiVersion": "v1", "items": [\n')
        for number in range(pods):
            text = json.dumps(make_pod(number), indent=4).replace("\n", "\n        ")
            listing.write(f"{',' if number else ''}\n        {text}")
        listing.write('], "kind": "List"}\n')


def run_audit(
    flags: list[str], pods: int, env: Mapping[str, str], binary: Path = BINARY
) -> tuple[float, float]:
    """Seconds and peak MiB. They include kubectl's."""
    command = [sys.executable, "-S", "-c", REPORT_PEAK, str(binary), "audit", *flags]
    started = time.monotonic()
    output = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    seconds = time.monotonic() - started
    summary, peak = output.splitlines()[-2:]
    ml = sum(number // REPLICAS % ML_EVERY == 0 for number in range(pods))
    if summary != f"Pods: {pods} live, {ml} ML, {ml} at risk.":
        raise RuntimeError(f"audit gave a wrong answer: {summary}")
    return seconds, int(peak) / 1024


def time_and_memory(
    source: str, flags: list[str], pods: int, env: Mapping[str, str]
) -> list[Figure]:
    seconds, memory = zip(*(run_audit(flags, pods, env) for _ in range(3)), strict=True)
    name = f"audit, {pods:,} pods {source}"
    return [Figure(name, "s", seconds), Figure(f"{name}: peak memory", "MiB", memory)]


def time_plain_kubectl(env: Mapping[str, str]) -> float:
    command = ["kubectl", "get", "pods", "--all-namespaces"]
    started = time.monotonic()
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def beside_plain_kubectl(audit: Figure, pods: int, env: Mapping[str, str]) -> list[Figure]:
    seconds = [time_plain_kubectl(env) for _ in audit.samples]
    plain = Figure(f"kubectl get pods -A, {pods:,} pods", "s", seconds)
    return [
        plain,
        Figure(f"audit over kubectl get pods, {pods:,} pods", "times", ratios(audit, plain)),
    ]


def measure_saved(folder: Path) -> list[Figure]:
    figures = []
    listing = folder / "listing.json"
    for pods in SIZES:
        write_listing(listing, pods)
        source = f"in a file of {listing.stat().st_size // 10**6} MB"
        figures += time_and_memory(source, ["-f", str(listing)], pods, os.environ)
    return figures


def measure_live(folder: Path) -> list[Figure]:
    figures = []
    with control_plane(folder, "--disable-admission-plugins=ServiceAccount,Priority") as cluster:
        for number in range(NAMESPACES):
            cluster.call("POST", "/api/v1/namespaces", {"metadata": {"name": f"team-{number}"}})
        for existing, pods in zip((0, *SIZES), SIZES, strict=False):
            for pod in map(make_pod, range(existing, pods)):
                cluster.call("POST", f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods", pod)
            seconds, memory = time_and_memory("through kubectl", ["-A"], pods, cluster.env)
            figures += [seconds, memory, *beside_plain_kubectl(seconds, pods, cluster.env)]
    return figures
