"""Twins: one manifest, run in a plain namespace and in one that has opted in."""

import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from harness import eventually
from harness.cluster import at_level
from harness.node import PATIENCE, Pod

# The exit code after an OOM kill. The reason "OOMKilled" is not reliable when a child is killed.
KILLED = 128 + signal.SIGKILL
# Some pods take 4 GiB.
PODS_AT_ONCE = 4


@dataclass(frozen=True)
class Ending:
    """The highest exit code among a pod's containers, and its log or some words of it."""

    code: int
    log: str = ""


@dataclass(frozen=True)
class Twin:
    name: str
    manifest: dict
    plain: Ending
    opted_in: Ending
    level: str = "auto"
    is_harm: bool = False
    is_patched: bool = True


def cured(name, manifest, error, says, **options):
    return Twin(name, manifest, Ending(1, error), Ending(0, says), **options)


def unchanged(name, manifest, says, **options):
    return Twin(name, manifest, Ending(0, says), Ending(0, says), **options)


def known_harm(name, manifest, says, instead):
    return Twin(name, manifest, Ending(0, says), instead, is_harm=True)


def _final_states(pod):
    """How the containers ended, or [] while one may still succeed. Two restarts count as an end."""
    status = pod.get()["status"]
    containers = status.get("initContainerStatuses", []) + status.get("containerStatuses", [])
    if status["phase"] in ("Succeeded", "Failed"):
        return [each["state"]["terminated"] for each in containers if "terminated" in each["state"]]
    return [each["lastState"]["terminated"] for each in containers if each["restartCount"] >= 2]


def run_to_end(cluster, namespace, manifest):
    """Gives the pod's Ending, and whether the webhook changed the pod."""
    pod = Pod.create(cluster, namespace, manifest)
    try:
        states = eventually(lambda: _final_states(pod), f"{pod.name} to end", PATIENCE, 0.3)
        ended = pod.get()
        was_changed = "shm-injector.io/applied" in ended["metadata"].get("annotations", {})
        if ended["status"].get("reason") == "Evicted":
            return Ending(KILLED, ended["status"]["message"]), was_changed
        log = pod.kubectl("logs", "--all-containers")
        return Ending(max(state["exitCode"] for state in states), log), was_changed
    finally:
        pod.delete()


class TwinRuns:
    """Runs both pods of each twin, several at a time, and returns when all have ended."""

    def __init__(self, cluster, twins, config_maps=()):
        namespaces = {level: cluster.create_namespace(at_level(level)) for level in ("auto", "all")}
        namespaces["plain"] = cluster.create_namespace()
        for namespace in namespaces.values():
            for config_map in config_maps:
                cluster.call("POST", f"/api/v1/namespaces/{namespace}/configmaps", config_map)
        with ThreadPoolExecutor(PODS_AT_ONCE) as pool:
            self._runs = {
                twin.name: [
                    pool.submit(run_to_end, cluster, namespaces[side], twin.manifest)
                    for side in ("plain", twin.level)
                ]
                for twin in twins
            }

    def check(self, twin):
        sides = zip(self._runs[twin.name], (twin.plain, twin.opted_in), (False, True), strict=True)
        for run, expected, is_opted_in in sides:
            ending, was_changed = run.result()
            report = f"The {'opted-in' if is_opted_in else 'plain'} pod's log:\n{ending.log}"
            assert ending.code == expected.code, f"Exit code {ending.code}. {report}"
            assert expected.log in ending.log, f"No {expected.log!r}. {report}"
            assert was_changed == (is_opted_in and twin.is_patched)
