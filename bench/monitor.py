"""One round of the monitor over 1,000 simulated kubelets, a tenth of which hang."""

import os
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import eventually
from harness.cluster import Cluster
from harness.kubelets import Kubelets, answers, hangs, pod_figures, summary
from harness.monitor import Monitor, used_by_pod

from bench.memory import memory_mib
from bench.results import Figure

NODES = 1_000
PODS = 50
HUNG_EVERY = 10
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


def measure(cluster: Cluster, folder: Path, rounds: int) -> list[Figure]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    hung = NODES // HUNG_EVERY
    seconds = []
    with Kubelets(cluster) as kubelets, ThreadPoolExecutor(SCRAPERS) as scrapers:
        add_kubelets(kubelets)
        # Rounds run back to back, so the monitor holds one round's figures as it collects the next.
        with Monitor(folder, cluster, "--interval=1s") as monitor:
            for number in range(1, rounds + 1):

                def has_ended(wanted: int = number) -> bool:
                    list(scrapers.map(lambda _: monitor.page(), range(SCRAPERS)))
                    return bool(monitor.log.count("reason=timeout") >= wanted)

                eventually(has_ended, "a round", timeout=600, interval=2)
                seconds.append(monitor.metric("round_duration_seconds"))
                if (found := len(used_by_pod(monitor.page()))) != (NODES - hung) * PODS:
                    raise RuntimeError(f"the monitor exported {found} volumes: {monitor.log}")
            page_bytes = len(monitor.page())
            peak = memory_mib(monitor.process.pid, "VmHWM")
            ticks = sum(
                map(int, Path(f"/proc/{monitor.process.pid}/stat").read_text().split()[13:15])
            )
    cpu = ticks / os.sysconf("SC_CLK_TCK") / rounds
    return [
        Figure(f"Monitor: a round over {NODES:,} kubelets", "s", seconds, at_most=60),
        Figure("Monitor: peak memory", "MiB", [peak], at_most=128),
        Figure("Monitor: CPU for a round and its scrapes", "s", [cpu]),
        Figure("Monitor: size of a scrape", "MB", [page_bytes / 10**6]),
    ]
