"""Starts our server and the peers, and gives them all the same review."""

import base64
import contextlib
import http.client
import json
import os
import ssl
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, eventually
from harness.certificates import make_pair
from harness.objects import review
from harness.other_webhook import other_webhook
from harness.webhook import Webhook, try_pod

Json = dict[str, Any]
FLOOR: Path = ROOT / "build/profiled/bench/floor"
POD: Json = json.loads((ROOT / "bench/pod.json").read_text())
NOT_ML_POD: Json = POD | {"metadata": POD["metadata"] | {"labels": {"app": "web"}}}


@dataclass(frozen=True)
class Server:
    name: str
    port: int
    certificate: Path

    def connect(self) -> http.client.HTTPSConnection:
        tls = ssl.create_default_context(cafile=self.certificate)
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=tls)

    def post(self, body: bytes) -> bytes:
        with contextlib.closing(self.connect()) as connection:
            connection.request("POST", "/mutate", body, {"Content-Type": "application/json"})
            return connection.getresponse().read()

    def check_patch(self, body: bytes) -> None:
        """Raises unless the reply gives all three containers of the benchmark's Pod 4Gi."""
        response = json.loads(self.post(body))["response"]
        values = [step["value"] for step in json.loads(base64.b64decode(response["patch"]))]
        mounts = sum("'mountPath': '/dev/shm'" in str(value) for value in values)
        if values[0]["emptyDir"]["sizeLimit"] not in ("4Gi", "4096Mi") or mounts != 3:
            raise RuntimeError(f"{self.name} gave the wrong patch: {values}")


def capture_review(cluster: Any, folder: Path) -> bytes:
    """What the real API server sends for the benchmark's Pod."""
    bodies: list[bytes] = []
    namespace = cluster.create_namespace({"capture": "on"})
    with other_webhook(cluster, folder, "capture", bodies.append):
        eventually(lambda: try_pod(cluster, namespace, POD) and bodies, "a review")
    return bodies[0]


@contextlib.contextmanager
def peer(name: str, folder: Path, program: Path, *arguments: Path) -> Iterator[Server]:
    pair = make_pair(folder, name.replace(" ", "-"))
    command = [program, pair.certificate, pair.key, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            yield Server(name, int(process.stdout.readline()), pair.certificate)
        finally:
            process.terminate()


def build_go_peer() -> Path:
    program: Path = ROOT / "build/bench/go-peer"
    settings = {"GOCACHE": str(ROOT / "build/bench/go-cache"), "GOTOOLCHAIN": "local"}
    command = ["go", "build", "-o", program, ROOT / "bench/peers/go/main.go"]
    subprocess.run(command, env=os.environ | settings, check=True)
    return program


@dataclass(frozen=True)
class Contenders:
    ours: Server
    floor: Server
    floor_without_patch: Server
    go: Server


@contextlib.contextmanager
def start_contenders(folder: Path, body: bytes) -> Iterator[Contenders]:
    with contextlib.ExitStack() as stack:
        webhook = stack.enter_context(Webhook(folder / "ours"))
        ours = Server("shm-injector", webhook.port, webhook.pair.certificate)

        def floor(name: str, request: bytes) -> Server:
            """It gives the very reply that we give to that request."""
            reply = folder / f"{name}.json"
            reply.write_bytes(ours.post(request))
            return stack.enter_context(peer(name, folder, FLOOR, reply))

        yield Contenders(
            ours=ours,
            floor=floor("floor", body),
            floor_without_patch=floor("bare floor", json.dumps(review(NOT_ML_POD)).encode()),
            go=stack.enter_context(peer("Go", folder, build_go_peer())),
        )
