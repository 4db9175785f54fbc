"""Runs the benchmark. It prints a table, and writes the same as JSON."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import ROOT
from harness.cluster import WITH_MUTATING_POLICIES, control_plane

from bench import (
    audit,
    check,
    direct,
    fallback,
    footprint,
    image_size,
    inject,
    monitor,
    previous,
    scaling,
    through_apiserver,
)
from bench.contenders import capture_review, start_contenders
from bench.results import Figure, table

PARTS = [
    "direct",
    "apiserver",
    "fallback",
    "previous",
    "nodes",
    "resources",
    "start",
    "scaling",
    "inject",
    "audit",
    "check",
    "monitor",
    "image",
    "soak",
]
# Filling an API server with 50,000 pods takes minutes.
ON_REQUEST = ["audit-live"]


def run(folder: Path, wanted: list[str], rounds: int, soak_seconds: int) -> list[Figure]:
    def scratch(name: str) -> Path:
        (folder / name).mkdir()
        return folder / name

    with control_plane(folder / "cluster", *WITH_MUTATING_POLICIES) as cluster:
        review = folder / "review.json"
        review.write_bytes(capture_review(cluster, folder))
        with start_contenders(folder, review.read_bytes()) as contenders:
            parts: dict[str, Callable[[], list[Figure]]] = {
                "direct": lambda: direct.measure(contenders, review, rounds),
                "apiserver": lambda: through_apiserver.measure(cluster, contenders, rounds),
                "fallback": lambda: fallback.measure(cluster, rounds),
                "previous": lambda: previous.measure_speed(cluster, folder, review, rounds),
                "nodes": lambda: previous.measure_memory(scratch("nodes")),
                "resources": lambda: footprint.measure_resources(cluster, scratch("idle"), review),
                "start": lambda: footprint.measure_start(folder, review),
                "scaling": lambda: scaling.measure(folder, review, rounds),
                "soak": lambda: footprint.measure_soak(
                    cluster, scratch("soak"), review, soak_seconds
                ),
                "image": lambda: image_size.measure(folder),
                "inject": lambda: inject.measure(folder, rounds),
                "audit": lambda: audit.measure_saved(folder),
                "check": lambda: check.measure(folder / "checked-cluster"),
                "monitor": lambda: monitor.measure(cluster, scratch("monitor")),
                "audit-live": lambda: audit.measure_live(folder / "large-cluster"),
            }
            figures = []
            for name in wanted:
                print(f"Measuring: {name}", file=sys.stderr)
                figures += parts[name]()
            return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS + ON_REQUEST, default=PARTS)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--soak-seconds", type=int, default=600)
    parser.add_argument("--json", type=Path, default=ROOT / "build/bench/results.json")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        figures = run(Path(folder), flags.only, flags.rounds, flags.soak_seconds)
    print(table(figures))
    flags.json.write_text(json.dumps([figure.as_json() for figure in figures], indent=1) + "\n")
    print(f"The same as JSON: {flags.json}", file=sys.stderr)


main()
