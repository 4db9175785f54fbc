"""`top` when nodes misbehave. A proxy stands in for them; tests/e2e/node has a real one."""

import json

import pytest
from harness.api_proxy import faulty_kubeconfig, reply, status, trickle
from harness.diagnosis import run_tool
from harness.kubelets import MIB, pod_figures, summary
from harness.objects import container, pod


def pod_on(node, name):
    mounts = [{"name": "dshm", "mountPath": "/dev/shm"}]
    volumes = [{"name": "dshm", "emptyDir": {"medium": "Memory", "sizeLimit": "100Mi"}}]
    made = pod(container(limit="128Mi", volumeMounts=mounts), volumes=volumes, nodeName=node)
    return made | {"metadata": {"name": name, "namespace": "team", "uid": f"uid-{name}"}}


@pytest.fixture
def calls():
    return []


@pytest.fixture
def top(cluster, calls):
    cluster.request("POST", "/api/v1/namespaces", {"metadata": {"name": "team"}})
    pods = [pod_on("good", name) for name in ("empty", "full", "new", "replaced")]
    pods += [pod_on(node, f"on-{node}") for node in ("hung", "cut", "gone")] + [
        pod_on("", "queued")
    ]
    figures = [pod_figures("empty", 0), pod_figures("full", 80), pod_figures("replaced", uid="old")]
    faults = {
        "/pods": reply(200, json.dumps({"metadata": {}, "items": pods})),
        "/nodes/good/": reply(200, summary(*figures).decode()),
        "/nodes/cut/": reply(200, summary(pod_figures("on-cut"))[:-5].decode()),
        "/nodes/gone/": status(503, "no route to host"),
        "/nodes/hung/": trickle,
    }

    def fault_for(_, path):
        calls.append(path)
        return next((fault for part, fault in faults.items() if part in path), None)

    def run(*flags):
        with faulty_kubeconfig(cluster, fault_for) as kubeconfig:
            result = run_tool("top", "-n", "team", "--node-timeout=3s", kubeconfig, *flags)
        assert result.returncode == 1, result.stderr
        return result.stdout

    return run


def test_what_gives_no_figure_is_unknown_and_costs_nothing_else(top, calls):
    report = json.loads(top("-o", "json"))

    assert report["version"] == 1
    full, empty, *others = report["pods"]
    assert (full["name"], full["usedBytes"], full["sizeBytes"]) == ("full", 80 * MIB, 100 * MIB)
    assert (empty["name"], empty["usedBytes"], empty["advice"]) == ("empty", 0, None)
    reasons = {
        "new": "The kubelet has no figure",
        "on-cut": "cut off",
        "on-gone": "no route to host",
        "on-hung": "no whole reply within 3s",
        "queued": "not on a node yet",
        "replaced": "The kubelet has no figure",
    }
    assert [row["name"] for row in others] == list(reasons)
    for row in others:
        assert (row["usedBytes"], row["percent"]) == (None, None)
        assert reasons[row["name"]] in row["unknown"]
    assert sum("/nodes/good/" in path for path in calls) == 1


def test_the_table_says_what_must_grow_and_why_a_pod_is_unknown(top):
    table, notes = top().split("\n\n")
    head, full, _, new, *_ = (line.split() for line in table.splitlines())
    assert head[:4] == ["NAME", "USED", "SIZE", "USE%"]
    assert full[:5] == ["full", "80Mi", "100Mi", "80%", "128Mi"]
    assert " ".join(full[6:]) == "200Mi, with a higher memory limit"
    assert new[:4] == ["new", "unknown", "-", "-"]
    words = " ".join(notes.split())
    assert words.startswith("failed full Cure: The memory limit must grow first, to 264Mi")
    assert "not checked new and replaced The kubelet has no figure" in words
