"""Memory, idle CPU, start-up and the soak. Read from /proc, so Linux only."""

import contextlib
import http.client
import re
import ssl
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import BINARY
from harness.certificates import make_pair
from harness.replicas import LocalRelease

from bench.contenders import Server
from bench.direct import apply_load
from bench.results import Figure

IDLE_SECONDS = 10


def memory_mib(pid: int, field: str = "VmRSS") -> float:
    found = re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


def cpu_seconds(pid: int) -> float:
    """Of the threads alive now, to the nanosecond. /proc/PID/stat counts only in ticks."""
    files = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(file.read_text().split()[0]) for file in files) / 1e9


def memory_under_load(replica: Any, review: Path) -> float:
    with ThreadPoolExecutor(1) as pool:
        load = pool.submit(apply_load, replica.port, review, seconds=4, connections=75)
        time.sleep(3)
        memory = memory_mib(replica.process.pid)
    if load.result().errors:
        raise RuntimeError(f"{load.result().errors} requests failed")
    return memory


def idle_cpu_percent(replica: Any, ca_bundle: str) -> float:
    tls = ssl.create_default_context(cadata=ca_bundle)
    with contextlib.ExitStack() as stack:
        for _ in range(75):
            connection = http.client.HTTPSConnection("127.0.0.1", replica.port, context=tls)
            stack.enter_context(contextlib.closing(connection)).connect()
        time.sleep(1)
        before = cpu_seconds(replica.process.pid)
        time.sleep(IDLE_SECONDS)
        return 100 * (cpu_seconds(replica.process.pid) - before) / IDLE_SECONDS


def measure_resources(cluster: Any, folder: Path, review: Path) -> list[Figure]:
    """With self-made certificates, as the chart runs it. A new process for each sample."""
    samples = []
    with contextlib.closing(LocalRelease(cluster, folder)) as release:
        for _ in range(3):
            release.start(1, "--watch-nodes")
            with release.replicas.pop() as replica:
                pid = replica.process.pid
                idle, own = memory_mib(pid), memory_mib(pid, "RssAnon")
                cpu = idle_cpu_percent(replica, release.ca_bundles()[0])
                samples.append((idle, own, memory_under_load(replica, review), cpu))
    idles, owns, busy, cpus = zip(*samples, strict=True)
    return [
        Figure("Resident memory, idle", "MiB", idles, at_most=20),
        Figure("Of that, not backed by files", "MiB", owns),
        Figure("Resident memory, 75 busy connections", "MiB", busy, at_most=32),
        Figure("CPU, 75 idle connections", "% of a core", cpus, at_most=0.5),
    ]


def measure_start(folder: Path, review: Path) -> list[Figure]:
    pair = make_pair(folder, "start")
    command = [BINARY, "serve", "--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0"]
    samples = []
    for _ in range(15):
        start = time.perf_counter()
        with subprocess.Popen(command + pair.flags, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            found = (re.search(r"listening webhook=\S+:(\d+)", line) for line in process.stderr)
            port = next(int(match[1]) for match in found if match)
            Server("shm-injector", port, pair.certificate).check_patch(review.read_bytes())
            samples.append(1000 * (time.perf_counter() - start))
            process.kill()
    return [Figure("Start to first answer", "ms", samples, at_most=100)]


def measure_soak(cluster: Any, folder: Path, review: Path, seconds: int) -> list[Figure]:
    """Full load with new connections every 10 s, and certificates renewed all the while."""
    loads, memory = [], []
    with contextlib.closing(LocalRelease(cluster, folder)) as release:
        release.start(1, "--cert-lifetime", "30s", "--ca-lifetime", "2m", "--ca-grace-period", "9s")
        replica = release.replicas[0]
        for _ in range(max(seconds // 10, 4)):
            loads.append(apply_load(replica.port, review, seconds=10))
            # Pages of files come and go as the kernel sees fit, which could hide a leak.
            memory.append(memory_mib(replica.process.pid, "RssAnon"))
            replica.clear_log()
        patched = replica.metric("requests_total", outcome="patched")
    requests, quarter = sum(load.requests for load in loads), len(memory) // 4
    errors = sum(load.errors for load in loads) + max(requests - patched, 0)
    growth = statistics.median(memory[-quarter:]) - statistics.median(memory[:quarter])
    return [
        Figure(f"Soak of {10 * len(loads)} s: requests", "", [requests]),
        Figure("Soak: errors", "", [errors], at_most=0),
        Figure("Soak: memory not backed by files", "MiB", memory),
        Figure("Soak: growth from first quarter to last", "MiB", [growth], at_most=0.5),
    ]
