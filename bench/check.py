"""The time and peak memory of `check -A` and `audit -A` on 5,000 pods, beside the last release."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from harness import BINARY, PREVIOUS_BINARY
from harness.check import NO_MEMORY_VOLUME, enforce
from harness.cluster import control_plane

from bench.audit import NAMESPACES, REPLICAS, REPORT_PEAK, make_pod, run_audit
from bench.results import Figure, ratios

OWNERS = 500


def run_check(env: Mapping[str, str], binary: Path) -> tuple[float, float]:
    """Seconds and peak MiB. They include kubectl's."""
    flags = ["check", "--all-namespaces", "--all", "--output=json"]
    command = [sys.executable, "-S", "-c", REPORT_PEAK, str(binary), *flags]
    started = time.monotonic()
    output = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    seconds = time.monotonic() - started
    text, peak = output.rstrip().rsplit("\n", 1)
    report = json.loads(text)
    refused = sum(len(line["workloads"]) for line in report["checks"] if line["result"] == "failed")
    if (refused, report["notChecked"]) != (OWNERS, 0):
        raise RuntimeError(f"check gave a wrong answer: {text[:2000]}")
    return seconds, int(peak) / 1024


def compare(tool: str, run: Callable[[Path], tuple[float, float]], rounds: int) -> list[Figure]:
    """The two releases take turns, so that a slow spell of the machine falls on both."""
    turns = [(*run(BINARY), *run(PREVIOUS_BINARY)) for _ in range(rounds)]
    seconds, memory, previous_seconds, previous_memory = zip(*turns, strict=True)
    name = f"{tool}, {OWNERS * REPLICAS:,} pods of {OWNERS} owners"
    present = Figure(name, "s", seconds, at_most=60)
    previous = Figure(f"{name}: previous", "s", previous_seconds)
    return [
        present,
        previous,
        Figure(f"{name}: present to previous", "", ratios(present, previous), at_most=1),
        Figure(f"{name}: peak memory", "MiB", memory, at_most=100),
        Figure(f"{name}: previous peak memory", "MiB", previous_memory),
    ]


def measure(folder: Path) -> list[Figure]:
    """A policy refuses every changed pod, so that each owner takes both dry runs."""
    with control_plane(folder, "--disable-admission-plugins=Priority") as cluster:
        for number in range(NAMESPACES):
            metadata = {"name": f"team-{number}", "labels": {"no-memory": "on"}}
            cluster.call("POST", "/api/v1/namespaces", {"metadata": metadata})
            account = {
                "metadata": {"name": make_pod(0)["spec"].get("serviceAccountName", "default")}
            }
            cluster.call("POST", f"/api/v1/namespaces/team-{number}/serviceaccounts", account)
        for number in range(OWNERS * REPLICAS):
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
        enforce(cluster, "no-memory", [{"expression": NO_MEMORY_VOLUME}])
        pods = OWNERS * REPLICAS
        audits = compare("audit", lambda binary: run_audit(["-A"], pods, cluster.env, binary), 5)
        return audits + compare("check", lambda binary: run_check(cluster.env, binary), 3)
