"""The servers that are compared, and the pod that they all get."""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import BINARY, PREVIOUS_BINARY, ROOT, eventually
from harness.certificates import make_pair
from harness.cluster import Cluster
from harness.other_webhook import other_webhook
from harness.webhook import Webhook, try_pod

Json = dict[str, Any]
POD: Json = json.loads((ROOT / "bench/pod.json").read_text())


@dataclass(frozen=True)
class Server:
    name: str
    port: int
    certificate: Path


def capture_review(cluster: Cluster, folder: Path) -> Path:
    """A file of what the real API server sends for the benchmark's pod."""
    bodies: list[bytes] = []
    namespace = cluster.create_namespace({"capture": "on"})
    with other_webhook(cluster, folder, "capture", bodies.append):
        eventually(lambda: try_pod(cluster, namespace, POD) and bodies, "a review")
    review = folder / "review.json"
    review.write_bytes(bodies[0])
    return review


@contextlib.contextmanager
def shm_injector(name: str, folder: Path, binary: Path) -> Iterator[Server]:
    with Webhook(folder / name, binary=binary) as webhook:
        yield Server(name, webhook.port, webhook.pair.certificate)


@contextlib.contextmanager
def go_webhook(folder: Path) -> Iterator[Server]:
    program = ROOT / "build/bench/go-peer"
    settings = {"GOCACHE": str(ROOT / "build/bench/go-cache"), "GOTOOLCHAIN": "local"}
    build = ["go", "build", "-o", program, ROOT / "bench/peers/go/main.go"]
    subprocess.run(build, env=os.environ | settings, check=True)
    pair = make_pair(folder, "go")
    command = [program, pair.certificate, pair.key]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            yield Server("Go webhook", int(process.stdout.readline()), pair.certificate)
        finally:
            process.terminate()


@contextlib.contextmanager
def start_servers(folder: Path) -> Iterator[list[Server]]:
    with (
        shm_injector("shm-injector", folder, BINARY) as ours,
        shm_injector("last release", folder, PREVIOUS_BINARY) as previous,
        go_webhook(folder) as go,
    ):
        yield [ours, previous, go]
