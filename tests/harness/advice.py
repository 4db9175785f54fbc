"""What each tool advises for a pod on the real node, and a way to apply that advice."""

import copy
import re

from harness import eventually
from harness.diagnosis import audit, doctor_pod
from harness.node import PATIENCE
from harness.usage import top


def by_doctor(pod):
    report = doctor_pod(pod)
    return " ".join([f["cause"] for f in report["findings"]] + [f["text"] for f in report["fixes"]])


def by_top(pod):
    return top(pod.cluster, "-n", pod.namespace)[pod.name]["advice"]


def by_audit(pod):
    findings = audit("-n", pod.namespace, env=pod.cluster.env)["findings"]
    return " ".join(f"{f['detail']} {f['advice']}" for f in findings if pod.name in f["pods"])


def by_monitor(pod):
    path = f"/api/v1/namespaces/{pod.namespace}/events?fieldSelector=involvedObject.name={pod.name}"
    events = pod.cluster.call("GET", path)["items"]
    return " ".join(f"{e['reason']}: {e['message']}" for e in events if "Shared" in e["reason"])


def advice_of(tools, pod, words):
    """Waits until each tool's advice for the pod contains `words`, and returns the texts."""

    def says(tool):
        text = tool(pod) or ""
        return words in text and text

    return [
        eventually(lambda tool=tool: says(tool), f"{words!r} {tool.__name__}", PATIENCE, 1)
        for tool in tools
    ]


def followed(manifest, advice):
    """A copy of the pod or template, with the size and the memory limit that the advice names."""
    changed = copy.deepcopy(manifest)
    if size := re.search(r"Set the annotation shm-injector.io/size: (\w+)", advice):
        changed["metadata"]["annotations"] = {"shm-injector.io/size": size[1]}
    setting = (
        r"limit must grow first, to|(?:set|[Rr]aise) the memory limit to|this one's memory limit of"
    )
    if limit := re.search(rf"(?:{setting}) (\w+)", advice):
        changed["spec"]["containers"][0]["resources"]["limits"]["memory"] = limit[1]
    return changed
