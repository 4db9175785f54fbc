"""Pods that hold shared memory on the real node, and what `top` says of them."""

import json

from harness import eventually
from harness.diagnosis import run_tool
from harness.metrics import sum_series
from harness.monitor import scrape
from harness.node import PATIENCE, busybox, ml_pod


def holding(mebibytes, memory="128Mi", volume=None, name="dshm"):
    """An ML pod that holds an unlinked file in /dev/shm, as PyTorch does."""
    script = f"""
        exec 3>/dev/shm/held; rm /dev/shm/held
        dd if=/dev/zero bs=1M count={mebibytes} >&3; exec sleep 3600
    """
    main = busybox(memory=memory, command=["sh", "-c", script])
    if volume is None:
        return ml_pod(main)
    mounts = {"volumeMounts": [{"name": name, "mountPath": "/dev/shm"}]}
    return ml_pod(main | mounts, volumes=[{"name": name} | volume])


def df(pod):
    """The bytes used, and the size."""
    _, size, used, *_ = pod.shell("df -Pk /dev/shm").splitlines()[1].split()
    return int(used) * 1024, int(size) * 1024


def top(cluster, *flags):
    """The rows of `top` by pod name, in the order that it printed them."""
    result = run_tool("top", "-o", "json", *flags, env=cluster.env)
    assert result.stdout, result.stderr
    return {row["name"]: row for row in json.loads(result.stdout)["pods"]}


def row_that_agrees_with_df(pod):
    def agrees():
        row = top(pod.cluster, "-n", pod.namespace)[pod.name]
        return row["usedBytes"] and (row["usedBytes"], row["sizeBytes"]) == df(pod) and row

    return eventually(agrees, f"top to agree with df in {pod.name}", PATIENCE, 1)


def monitor_of(release):
    """The monitor's pod, once there is only one and it runs."""
    release.kubectl(
        "rollout", "status", "deployment/shm-injector-monitor", f"--timeout={PATIENCE}s"
    )
    (monitor,) = (each for each in release.replicas() if "-monitor-" in each.name)
    return monitor


def wait_for_metric_to_agree_with_df(monitor, pod):
    def agrees():
        page = scrape(*monitor.address("ops"))
        figures = tuple(
            sum_series(page, f"shm_injector_volume_{name}_bytes", pod=pod.name)
            for name in ("used", "size")
        )
        return figures[0] and figures == df(pod)

    eventually(agrees, f"the metrics to agree with df in {pod.name}", PATIENCE, 1)
