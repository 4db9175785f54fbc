"""Throughput and tail latency straight at each server, over TLS."""

import base64
import contextlib
import http.client
import json
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness.cluster import Cluster

from bench.contenders import Server, capture_review, start_servers
from bench.results import Figure, ratio


@dataclass(frozen=True)
class Load:
    requests: int
    microseconds: int
    p99: int
    errors: int


def apply_load(port: int, review: Path, seconds: int, connections: int = 16) -> Load:
    script = Path(__file__).with_name("load.lua")
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", str(script)]
    command += [f"https://127.0.0.1:{port}/mutate?timeout=3s", "--", str(review)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    load = Load(**json.loads(output.splitlines()[-1]))
    if load.errors:
        raise RuntimeError(f"{load.errors} requests to port {port} failed")
    return load


def check_patch(server: Server, review: Path) -> None:
    """Raises unless the reply gives all three containers of the benchmark's pod 4Gi."""
    tls = ssl.create_default_context(cafile=server.certificate)
    connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=tls)
    with contextlib.closing(connection):
        headers = {"Content-Type": "application/json"}
        connection.request("POST", "/mutate", review.read_bytes(), headers)
        response = json.load(connection.getresponse())["response"]
    values = [step["value"] for step in json.loads(base64.b64decode(response["patch"]))]
    mounts = sum("'mountPath': '/dev/shm'" in str(value) for value in values)
    if values[0]["emptyDir"]["sizeLimit"] not in ("4Gi", "4096Mi") or mounts != 3:
        raise RuntimeError(f"{server.name} gave the wrong patch: {values}")


def measure(cluster: Cluster, folder: Path, rounds: int) -> list[Figure]:
    review = capture_review(cluster, folder)
    with start_servers(folder) as servers:
        loads: dict[str, list[Load]] = {server.name: [] for server in servers}
        for server in servers:
            apply_load(server.port, review, seconds=1)
        # A shared machine changes speed within seconds, so turns that are compared must be short.
        for turn in range(8 * rounds):
            for server in servers[turn % 3 :] + servers[: turn % 3]:
                loads[server.name].append(apply_load(server.port, review, seconds=1))
                check_patch(server, review)

    ours, previous, go = (
        Figure(f"Reviews: {name}", "/s", [1e6 * run.requests / run.microseconds for run in runs])
        for name, runs in loads.items()
    )
    our_tail, _, go_tail = (
        Figure(f"99th percentile: {name}", "ms", [run.p99 / 1000 for run in runs])
        for name, runs in loads.items()
    )
    return [
        *(ours, go),
        ratio("Reviews, ours to the Go webhook's", ours, go, at_least=1.7),
        ratio("Reviews, ours to the last release's", ours, previous, at_least=0.9),
        *(our_tail, go_tail),
        ratio("99th percentile, ours to the Go webhook's", our_tail, go_tail, at_most=0.25),
    ]
