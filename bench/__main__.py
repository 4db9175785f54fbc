"""Runs the benchmark, and prints its figures as a table."""

import argparse
import sys
import tempfile
from pathlib import Path

from harness.cluster import WITH_MUTATING_POLICIES, control_plane

from bench import creates, direct, memory, monitor, tools
from bench.results import Figure, table

PARTS = {
    "creates": creates.measure,
    "direct": direct.measure,
    "memory": memory.measure,
    "tools": tools.measure,
    "monitor": monitor.measure,
}


def run(part: str, rounds: int) -> list[Figure]:
    """Each part has a cluster of its own, so that none is slowed by what another left there."""
    print(f"Measuring: {part}", file=sys.stderr)
    with (
        tempfile.TemporaryDirectory() as folder,
        control_plane(Path(folder, "cluster"), *WITH_MUTATING_POLICIES) as cluster,
    ):
        return PARTS[part](cluster, Path(folder), rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    flags = parser.parse_args()
    print(table([figure for part in flags.only for figure in run(part, flags.rounds)]))


main()
