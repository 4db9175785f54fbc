"""`top` and the monitor, against a kubelet that checks who calls it."""

from types import SimpleNamespace

import pytest
from harness.node import MIB, Pod, RunningRelease
from harness.usage import holding, row_that_agrees_with_df, top

VALUES = {"replicaCount": 1, "config": {"size": {"max": "200Mi"}}}


@pytest.fixture(scope="module")
def release(cluster):
    with RunningRelease(cluster) as installed:
        yield installed.start(VALUES)


@pytest.fixture(scope="module")
def pods(release):
    cluster, team = release.cluster, release.team
    plain = cluster.create_namespace()
    pods = {
        "full": Pod.create(cluster, team, holding(120, memory="256Mi")),
        "roomy": Pod.create(cluster, team, holding(10, memory="256Mi")),
        "unsized": Pod.create(
            cluster, plain, holding(8, volume={"emptyDir": {"medium": "Memory"}})
        ),
        "on_disk": Pod.create(
            cluster, plain, holding(8, volume={"emptyDir": {"sizeLimit": "9Mi"}})
        ),
        "default": Pod.create(cluster, plain, holding(60, memory="256Mi")),
    }
    for pod in pods.values():
        pod.wait_for("Running")
    for name in ("full", "roomy", "unsized"):
        row_that_agrees_with_df(pods[name])
    yield SimpleNamespace(**pods)
    for pod in pods.values():
        pod.delete()


def test_top_sees_unlinked_files_and_suggests_what_size_max_allows(cluster, pods):
    rows = top(cluster, "-A")

    assert list(rows)[0] == pods.full.name
    assert pods.on_disk.name not in rows and pods.default.name not in rows
    full = rows[pods.full.name]
    assert (full["usedBytes"], full["sizeBytes"], full["percent"]) == (120 * MIB, 128 * MIB, 93)
    assert (full["source"], full["memoryLimitBytes"]) == ("kubelet", 256 * MIB)
    assert full["advice"].startswith("Set the annotation shm-injector.io/size: 200Mi")
    assert rows[pods.roomy.name]["suggestion"] is None
    assert rows[pods.unsized.name]["sizeBytes"] == 128 * MIB
    assert top(cluster, "-A", "-l", "shm-injector.io/workload notin (ml)") == {}


def test_exec_also_sees_the_default_size(cluster, pods):
    rows = top(cluster, "--exec", "-n", pods.default.namespace)

    assert list(rows) == [pods.default.name, pods.unsized.name]
    row = rows[pods.default.name]
    assert (row["usedBytes"], row["sizeBytes"], row["volume"]) == (60 * MIB, 64 * MIB, None)
    assert row["suggestion"]["sizeBytes"] == 128 * MIB


def test_a_user_who_may_not_ask_the_kubelet_gets_df(release, pods, tmp_path):
    cluster, team = release.cluster, release.team
    role = ["kubectl", "--namespace", team, "create", "role"]
    cluster.run(*role, "lists", "--verb=get,list", "--resource=pods")
    user = f"--kubeconfig={cluster.kubeconfig_for(team, tmp_path, '--role=lists', '--role=runs')}"
    row = top(cluster, user)[pods.full.name]
    assert row["usedBytes"] is None
    assert "pods/exec" in row["unknown"]

    cluster.run(*role, "runs", "--verb=get,create", "--resource=pods/exec")
    row = top(cluster, user)[pods.full.name]
    assert (row["usedBytes"], row["source"], row["ageSeconds"]) == (120 * MIB, "exec", 0)
    assert "size.max could not be read" in row["advice"]


def test_an_image_without_df_is_unknown(release, start_pod):
    manifest = holding(0, memory="256Mi")
    flags = ["serve", "--cert-secret=none", "--webhook-configuration=none", "--dns-name=none"]
    manifest["spec"]["containers"][0] |= {"image": "localhost/shm-injector:test", "args": flags}
    del manifest["spec"]["containers"][0]["command"]
    pod = start_pod(release.team, manifest)
    row = top(release.cluster, "--exec", "-n", release.team)[pod.name]
    assert (row["usedBytes"], row["unknown"]) == (None, "The image has no df.")
