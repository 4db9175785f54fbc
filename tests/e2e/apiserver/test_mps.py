"""The webhook and the tools learn from real Node objects where MPS shares the GPUs."""

import contextlib

import pytest
from harness import eventually
from harness.check import create_pod, gpu_pod
from harness.diagnosis import audit
from harness.objects import ML, container, pod, shm_sizes
from harness.replicas import LocalRelease
from harness.webhook import try_pod

NODES = "/api/v1/nodes"
CAPABLE = {"nvidia.com/mps.capable": "true"}
SHARED = "nvidia.com/gpu.shared"


@pytest.fixture
def add_node(cluster):
    names = []

    def add(name, labels, resource="nvidia.com/gpu", **spec):
        status = {"allocatable": {resource: 4}}
        node = {"metadata": {"name": name, "labels": labels}, "spec": spec, "status": status}
        names.append(cluster.call("POST", NODES, node)["metadata"]["name"])

    yield add
    for name in names:
        cluster.request("DELETE", f"{NODES}/{name}")


@pytest.fixture
def release(cluster, tmp_path):
    with contextlib.closing(LocalRelease(cluster, tmp_path)) as local:
        yield local


def start(release):
    release.start(1, "--watch-nodes")
    eventually(lambda: is_patched(release, pod()), "the API server to call the webhook")


def is_patched(release, manifest):
    manifest["metadata"]["labels"] = ML
    reply = try_pod(release.cluster, release.name, manifest)
    assert reply.status == 201, reply.text
    return shm_sizes(reply.json)["train"] is not None


def test_only_a_pod_that_could_land_on_an_mps_node_is_left_alone(release, add_node):
    add_node("plain", {"pool": "b"})
    add_node("mps", CAPABLE | {"pool": "a"})
    taint = {"key": "team", "value": "a", "effect": "NoSchedule"}
    add_node("renamed", {"nvidia.com/gpu.sharing-strategy": "mps"}, SHARED, taints=[taint])
    start(release)
    tolerant = [{"key": "team", "operator": "Exists"}]
    for manifest in (gpu_pod(), gpu_pod(nodeName="mps"), gpu_pod(SHARED, tolerations=tolerant)):
        assert not is_patched(release, manifest), manifest
    for manifest in (
        gpu_pod(nodeSelector={"pool": "b"}),
        gpu_pod(nodeName="plain"),
        gpu_pod(SHARED),
        pod(container(resources={"limits": {"nvidia.com/gpu": 2}})),
        pod(nodeName="mps"),
    ):
        assert is_patched(release, manifest), manifest
    assert release.replicas[0].metric("requests_total", reason="mps") == 3


def test_it_follows_nodes_that_come_change_and_go(cluster, release, add_node):
    def wait_until(patched):
        eventually(lambda: is_patched(release, gpu_pod()) == patched, "the node's change")

    start(release)
    assert is_patched(release, gpu_pod())
    add_node("late", CAPABLE)
    wait_until(patched=False)
    cluster.patch(f"{NODES}/late", {"metadata": {"labels": None}})
    wait_until(patched=True)

    cluster.control("stop-apiserver")
    cluster.control("start-apiserver")
    cluster.patch(f"{NODES}/late", {"metadata": {"labels": CAPABLE}})
    eventually(lambda: is_patched(release, pod()), "the API server to call the webhook")
    wait_until(patched=False)
    cluster.call("DELETE", f"{NODES}/late")
    wait_until(patched=True)


def test_audit_takes_such_a_pod_for_no_risk(cluster, add_node):
    add_node("mps", CAPABLE | {"pool": "a"})
    team = cluster.create_namespace()
    create_pod(cluster, team, "on-mps", gpu_pod(nodeName="mps"))
    create_pod(cluster, team, "waiting", gpu_pod())
    create_pod(cluster, team, "kept-away", gpu_pod(nodeName="b", nodeSelector={"pool": "b"}))
    create_pod(cluster, team, "elsewhere", gpu_pod(nodeName="b"))
    findings = audit("-n", team, "--auto", env=cluster.env)["findings"]
    assert {each["owner"]["name"]: each["code"] for each in findings} == {
        "elsewhere": "mps-node",
        "kept-away": "default-size",
    }
