"""One round of the monitor over 1,000 simulated kubelets, a tenth of which hang."""

import os
import re
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import eventually
from harness.cluster import Cluster
from harness.kubelets import Kubelets, answers, hangs, pod_figures, summary
from harness.monitor import Monitor, used_by_pod

from bench.results import Figure

NODES = 1_000
PODS = 50
HUNG_EVERY = 10
ROUNDS = 3
SCRAPERS = 2


def add_kubelets(kubelets: Kubelets) -> None:
    """Every pod has a volume to export, which is the worst case."""
    pods = (
        pod_figures(f"training-job-NODE-worker-{number}", uid=f"{number:08}-NODE-{'0' * 22}")
        for number in range(PODS)
    )
    template: bytes = summary(*pods)
    for number in range(NODES):
        serve = answers(lambda name=b"%04d" % number: template.replace(b"NODE", name))
        kubelets.add(f"node-{number:04}", serve if number % HUNG_EVERY else hangs)


def measure(cluster: Cluster, folder: Path) -> list[Figure]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    hung = NODES // HUNG_EVERY
    seconds = []
    with Kubelets(cluster) as kubelets, ThreadPoolExecutor(SCRAPERS) as scrapers:
        add_kubelets(kubelets)
        # Back to back, so that each round's figures are collected beside those of the last.
        with Monitor(folder, cluster, "--interval=1s") as monitor:
            for number in range(1, ROUNDS + 1):

                def has_ended(rounds: int = number) -> bool:
                    list(scrapers.map(lambda _: monitor.page(), range(SCRAPERS)))
                    return bool(monitor.log.count("reason=timeout") >= rounds)

                eventually(has_ended, "a round", timeout=600, interval=2)
                seconds.append(monitor.metric("round_duration_seconds"))
                if (found := len(used_by_pod(monitor.page()))) != (NODES - hung) * PODS:
                    raise RuntimeError(f"the monitor exported {found} volumes: {monitor.log}")
            started = time.monotonic()
            page_bytes = len(monitor.page())
            scrape_seconds = time.monotonic() - started
            process = Path("/proc", str(monitor.process.pid))
            (peak,) = re.findall(r"VmHWM:\s+(\d+)", (process / "status").read_text())
            ticks = sum(map(int, (process / "stat").read_text().split()[13:15]))
    name = f"monitor, {NODES:,} kubelets with {PODS} pods each and {hung} hung"
    return [
        Figure(f"{name}: a round", "s", seconds, at_most=60),
        Figure(f"{name}: peak memory", "MiB", [int(peak) / 1024], at_most=128),
        Figure(
            f"{name}: CPU for a round and its scrapes",
            "s",
            [ticks / os.sysconf("SC_CLK_TCK") / ROUNDS],
        ),
        Figure(f"{name}: a scrape of {page_bytes / 10**6:.0f} MB", "s", [scrape_seconds]),
    ]
