"""The time and peak memory of `inject`, on files of several shapes and sizes."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import yaml
from harness import BINARY

from bench.audit import REPORT_PEAK
from bench.results import Figure

USUAL_BYTES = 5 * 10**6
MEMORY_PER_BYTE = 40

DEPLOYMENT = """\
---
# Model server {number}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: model-{number}
spec:
  selector:
    matchLabels: {{app: model-{number}}}
  template:
    metadata:
      labels:
        app: model-{number}
        shm-injector.io/workload: ml
    spec:
      containers:
        - name: serve
          image: "example.com/serve:1.0"
          args: [--model, /models/{number}, --port, "8000"]
          env:
            - name: LOG_LEVEL
              value: info
          resources:
            limits:
              memory: 16Gi  # enough for the largest batch
              nvidia.com/gpu: 1
          volumeMounts:
            - name: models
              mountPath: /models
        - name: metrics
          image: example.com/metrics
      volumes:
        - name: models
          persistentVolumeClaim:
            claimName: models
"""


OBJECT = yaml.safe_load(DEPLOYMENT.format(number=0))
BLOCK_ITEM = yaml.safe_dump([OBJECT])
JSON_ITEM = json.dumps(OBJECT, separators=(",", ":"))
FLOW_ITEM = yaml.safe_dump(OBJECT, default_flow_style=True, width=10**6).strip()
TEMPLATE = yaml.safe_dump(OBJECT["spec"]["template"], default_flow_style=True, width=10**6)

SMALL_POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "train", "labels": {"shm-injector.io/workload": "ml"}},
    "spec": {
        "containers": [{"name": "a", "image": "b", "resources": {"limits": {"memory": "16Gi"}}}]
    },
}

# Each makes a file with that number of workloads.
Shape = Callable[[int], str]
SHAPES: dict[str, Shape] = {
    "many documents": lambda count: "".join(DEPLOYMENT.format(number=n) for n in range(count)),
    "one List in YAML": lambda count: "kind: List\nitems:\n" + BLOCK_ITEM * count,
    "one List in JSON": lambda count: (
        f'{{"kind":"List","items":[{",".join([JSON_ITEM] * count)}]}}'
    ),
    "one List in flow style": lambda count: f"{{kind: List, items: [{f'{FLOW_ITEM},' * count}]}}",
    "one List of small Pods": lambda count: (
        "kind: List\nitems:\n" + yaml.safe_dump([SMALL_POD]) * count
    ),
    "keys of one map": lambda count: (
        "kind: Fleet\nspec:\n" + "".join(f"  model-{n}: {TEMPLATE}" for n in range(count))
    ),
}


def run_inject(manifest: Path, workloads: int, cap: int | None = None) -> tuple[float, float]:
    """Seconds, and peak memory as a multiple of the input. The output must hold every edit."""

    def limit_memory() -> None:
        if cap:
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))

    command = [sys.executable, "-S", "-c", REPORT_PEAK, str(BINARY), "inject", str(manifest)]
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, check=True, preexec_fn=limit_memory)
    seconds = time.perf_counter() - start
    if result.stdout.count(b"8Gi") != workloads:
        raise RuntimeError(f"inject did not size every workload: {result.stderr[-200:]!r}")
    peak_kib = int(result.stdout[-20:].rsplit(b"}", 1)[-1].split()[-1])
    return seconds, peak_kib * 1024 / manifest.stat().st_size


def measure_shape(manifest: Path, name: str, size: int, rounds: int) -> list[Figure]:
    """A file larger than usual runs with its address space capped at the target."""
    workloads = size * 1000 // len(SHAPES[name](1000))
    manifest.write_text(SHAPES[name](workloads))
    cap = size * MEMORY_PER_BYTE if size > USUAL_BYTES else None
    seconds, memory = zip(
        *(run_inject(manifest, workloads, cap) for _ in range(rounds)), strict=True
    )
    title = f"inject, {workloads:,} workloads as {name} ({size // 10**6} MB)"
    return [
        Figure(title, "s", seconds),
        Figure(f"{title}: peak memory", "times the input", memory, at_most=MEMORY_PER_BYTE),
    ]


def measure(folder: Path, rounds: int) -> list[Figure]:
    figures = []
    manifest = folder / "models.yaml"
    for documents in (100, 1_000):
        manifest.write_text(SHAPES["many documents"](documents))
        name = f"inject, {documents:,} documents ({manifest.stat().st_size // 1000} kB)"
        samples = [run_inject(manifest, documents)[0] * 1000 for _ in range(rounds)]
        figures.append(Figure(name, "ms", samples))
    for shape in SHAPES:
        figures += measure_shape(manifest, shape, USUAL_BYTES, min(rounds, 3))
    return figures + measure_shape(manifest, "one List in YAML", 10 * USUAL_BYTES, 1)
