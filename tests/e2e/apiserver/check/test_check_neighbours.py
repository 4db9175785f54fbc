"""Neighbours, as `check` and the chart judge them."""

import contextlib
import re
from pathlib import Path

import pytest
import yaml
from harness import ROOT
from harness.check import check, create_owner, create_pod, gpu_pod, lines, names
from harness.cluster import OPT_IN
from harness.diagnosis import follow
from harness.docs import column, section
from harness.install_check import gpu_operator_hook
from harness.neighbours import AUTO, CRDS, DELETES, KINDS, PARTS, UPSTREAM, Neighbours
from harness.objects import pod
from harness.webhook import REGISTRATIONS, Webhook, registered


@pytest.fixture(scope="module")
def crds(cluster):
    """They are shared, since the API server delays each object of a CRD that is seconds old."""
    with contextlib.ExitStack() as stack:
        for kind in KINDS:
            Neighbours(cluster, stack).define(kind, UPSTREAM)
        yield


@pytest.fixture
def neighbours(cluster, crds):
    with contextlib.ExitStack() as stack:
        yield Neighbours(cluster, stack)


@pytest.fixture
def team(cluster):
    namespace = cluster.create_namespace()
    create_owner(cluster, namespace, "Deployment", "gpu", gpu_pod())
    create_owner(cluster, namespace, "Deployment", "cpu")
    scratch = [{"name": "scratch", "emptyDir": {}}]
    create_owner(cluster, namespace, "Deployment", "blocks-already", gpu_pod(volumes=scratch))
    return namespace


def by_object(report):
    """The lines about an object of a neighbour, by the object's name."""
    found = ((re.search(r"/(.*)\)$", line["title"]), line) for line in report["checks"])
    return {name[1]: line for name, line in found if name}


def outcomes(report):
    return {name: (line["check"], line["result"]) for name, line in by_object(report).items()}


def profiles(**arguments):
    evictor = [{"name": "DefaultEvictor", "args": arguments}] if arguments else []
    profile = {"name": "default", "pluginConfig": evictor}
    return {"apiVersion": "descheduler/v1alpha2", "profiles": [profile]}


def test_the_documented_role_leaves_nothing_unchecked(cluster, neighbours, tmp_path):
    neighbours.descheduler("CronJob", "descheduler", profiles(evictLocalStoragePods=True))
    role = yaml.safe_load(
        re.search("```yaml\n(.*?)```", section("tools.md", "Permissions"), re.S)[1]
    )
    rbac = "/apis/rbac.authorization.k8s.io/v1"
    neighbours.keep(f"{rbac}/clusterroles", role)
    binding = {
        "metadata": {"name": "check"},
        "roleRef": {"kind": "ClusterRole", "name": role["metadata"]["name"]},
        "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": neighbours.home}],
    }
    neighbours.keep(f"{rbac}/clusterrolebindings", binding)
    team = cluster.create_namespace(OPT_IN)
    create_pod(cluster, team, "train")
    carrier = pod(
        labels={"app.kubernetes.io/name": "shm-injector"},
        annotations={"shm-injector.io/config": "{}"},
    )
    create_pod(cluster, neighbours.home, "replica", carrier)
    neighbours.remove_later(f"/api/v1/namespaces/{neighbours.home}/pods/replica")

    as_user = ["--kubeconfig", cluster.kubeconfig_for(neighbours.home, tmp_path)]
    with Webhook(tmp_path) as webhook, registered(cluster, webhook):
        report = check(cluster, "-n", team, *as_user)
        everywhere = check(cluster, "-A", *as_user)
    assert {line["check"]: line["result"] for line in report["checks"]} == {
        "descheduler": "passed",
        "admission": "passed",
        "working": "passed",
    }
    assert [line["permission"] for line in everywhere["checks"] if line["permission"]] == []


@pytest.fixture(scope="module")
def hook(cluster, crds, tmp_path_factory):
    with gpu_operator_hook(cluster, tmp_path_factory.mktemp("account")) as run:
        yield run


OLD_DRIVER = {"driverType": "gpu", "image": "driver"}
NEW_DRIVER = OLD_DRIVER | {"default": False}
DELEGATES = {"useNvidiaDriverCRD": True, "upgradePolicy": AUTO}
EVICTS = AUTO | {"podDeletion": DELETES}
IDLE = {"env": [{"name": "ENABLE_GPU_POD_EVICTION", "value": "false"}]}
ODD = {"env": [{"name": "NOTE", "value": "it's $(here)"}]}
SANDBOX = {"sandboxWorkloads": {"enabled": True}}
# A ClusterPolicy's spec, an NVIDIADriver's, and what the cure must change.
OPERATORS = {
    "defaults": ({"driver": {"upgradePolicy": AUTO}}, None, "podDeletion"),
    "evicts": ({"driver": {"upgradePolicy": EVICTS}}, None, None),
    "drains": (
        {"driver": {"upgradePolicy": AUTO | {"drain": DELETES | {"enable": True}}}},
        None,
        None,
    ),
    "no-driver": ({"driver": {"enabled": False, "upgradePolicy": AUTO}}, None, None),
    "by-hand": ({"driver": {"manager": ODD}}, None, "DRAIN_DELETE"),
    "evicts-nothing": ({"driver": {"manager": IDLE}}, None, None),
    "sandboxed": ({"driver": {"upgradePolicy": EVICTS}} | SANDBOX, None, "DRAIN_DELETE"),
    "new-driver": ({"driver": DELEGATES | {"upgradePolicy": EVICTS}}, NEW_DRIVER, "nvidiadrivers"),
    "old-driver": ({"driver": DELEGATES}, OLD_DRIVER, "clusterpolicies"),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_an_install_is_refused_until_the_gpu_operator_is_cured(cluster, neighbours, hook, name):
    policy, driver, changes = OPERATORS[name]
    if UPSTREAM and driver == OLD_DRIVER:
        pytest.skip("upstream's CRD is of the newer kind")
    neighbours.add("ClusterPolicy", "policy", {part: {} for part in PARTS.split()} | policy)
    if driver:
        neighbours.add("NVIDIADriver", "driver", driver)
    verdict = hook()
    cures = re.findall("kubectl patch .*", verdict.stdout)
    assert [changes in cure for cure in cures] == ([True] if changes else []), verdict.stdout
    assert verdict.returncode == len(cures)
    follow(cluster, cures)
    assert hook().returncode == 0


def test_the_refusal_names_its_override_and_spares_an_upgrade(cluster, neighbours, hook):
    neighbours.add("NVIDIADriver", "driver", NEW_DRIVER)
    assert "--set installCheck.gpuOperator=false" in hook().stdout
    neighbours.keep(REGISTRATIONS, {"metadata": {"name": "zz-shm-injector"}})
    assert hook().returncode == 0


@pytest.mark.skipif(bool(UPSTREAM), reason="upstream's schema refuses this object")
def test_an_install_is_refused_if_the_settings_cannot_be_read(neighbours, hook):
    neighbours.add("ClusterPolicy", "list", {"driver": []})
    verdict = hook()
    assert verdict.returncode == 3
    assert "--set installCheck.gpuOperator=false" in verdict.stdout


def test_the_cure_retries_the_nodes_on_which_an_upgrade_has_failed(cluster, neighbours, team):
    state = "nvidia.com/gpu-driver-upgrade-state"
    for name in ("upgrade-failed", "upgrade-done"):
        neighbours.keep("/api/v1/nodes", {"metadata": {"name": name, "labels": {state: name}}})
    neighbours.add("NVIDIADriver", "driver", NEW_DRIVER)
    (line,) = lines(check(cluster, "-n", team, "--auto"), "gpu-operator")
    assert line["commands"][-1] in section("side-effects.md", "Neighbours")
    follow(cluster, line["commands"])
    nodes = cluster.call("GET", f"/api/v1/nodes?labelSelector={state}")["items"]
    assert {node["metadata"]["name"]: node["metadata"]["labels"][state] for node in nodes} == {
        "upgrade-failed": "upgrade-required",
        "upgrade-done": "upgrade-done",
    }


def test_each_operator_is_judged_by_its_settings_and_cured_by_its_patch(cluster, neighbours, team):
    rest = {part: {} for part in PARTS.split()}
    odd = {"name": "NOTE", "value": "it's $(here) \x1b"}
    idle = [{"name": f"ENABLE_{n}", "value": "false"} for n in ("GPU_POD_EVICTION", "AUTO_DRAIN")]
    for name, driver in {
        "defaults": {"upgradePolicy": AUTO},
        "drain-off": {"upgradePolicy": AUTO | {"drain": DELETES}},
        "drains": {"upgradePolicy": AUTO | {"drain": DELETES | {"enable": True}}},
        "no-policy": {"manager": {"env": [odd]}},
        "evicts-nothing": {"manager": {"env": idle}},
        "no-driver": {"enabled": False, "upgradePolicy": AUTO},
        "delegates": {"useNvidiaDriverCRD": True, "upgradePolicy": AUTO},
    }.items():
        neighbours.add("ClusterPolicy", name, rest | {"driver": driver})
    driver = {"default": False, "driverType": "gpu", "image": "driver"}
    neighbours.add("NVIDIADriver", "driver", driver)
    neighbours.add("NVIDIADriver", "by-hand", driver | {"upgradePolicy": {"autoUpgrade": False}})
    ofed = {"image": "a", "repository": "a", "version": "1"}
    nics = {"nic": {"drain": {}}, "nic-no-drain": {}, "nic-few": {"drain": {"podSelector": "a=b"}}}
    for name, drain in nics.items():
        policy = AUTO | drain
        neighbours.add("NicClusterPolicy", name, {"ofedDriver": ofed | {"upgradePolicy": policy}})
    neighbours.add(
        "NicNodePolicy", "nic-node", {"ofedDriver": {"upgradePolicy": AUTO | {"drain": {}}}}
    )
    neighbours.descheduler("Deployment", "openshift", profiles(), "descheduler-rhel9@sha256:0")
    neighbours.descheduler("Deployment", "plain", profiles())
    neighbours.descheduler("CronJob", "protective", profiles(podProtections={}))
    neighbours.descheduler("CronJob", "old", {"apiVersion": "descheduler/v1alpha1"})
    neighbours.run("Deployment", "scaler-26", "registry.k8s.io/cluster-autoscaler:v1.26.2")
    neighbours.run("Deployment", "scaler-30", "registry.k8s.io/cluster-autoscaler:v1.30.0")
    expected = {
        "defaults": ("gpu-operator", "failed"),
        "drain-off": ("gpu-operator", "failed"),
        "drains": ("gpu-operator", "passed"),
        "driver": ("gpu-operator", "failed"),
        "no-policy": ("gpu-driver-manager", "failed"),
        "by-hand": ("gpu-driver-manager", "failed"),
        "evicts-nothing": ("gpu-driver-manager", "passed"),
        "nic": ("network-operator", "failed"),
        "nic-no-drain": ("network-operator", "passed"),
        "nic-few": ("network-operator", "warning"),
        "nic-node": ("network-operator", "failed"),
        "openshift": ("descheduler", "warning"),
        "plain": ("descheduler", "warning"),
        "protective": ("descheduler", "warning"),
        "old": ("descheduler", "warning"),
        "scaler-26": ("cluster-autoscaler", "warning"),
        "scaler-30": ("cluster-autoscaler", "passed"),
    }
    if UPSTREAM:
        sample = yaml.safe_load((Path(UPSTREAM) / "v1_clusterpolicy.yaml").read_text())
        neighbours.add("ClusterPolicy", "sample", sample["spec"])
        expected["sample"] = ("gpu-operator", "failed")

    report = check(cluster, "-n", team, "--auto")
    assert outcomes(report) == expected
    assert names(by_object(report)["defaults"]) == {"gpu"}
    assert names(by_object(report)["nic"]) == {"gpu", "cpu"}
    assert outcomes(check(cluster, "-n", team))["defaults"] == ("gpu-operator", "warning")

    follow(cluster, [command for line in report["checks"] for command in line["commands"]])
    cured = check(cluster, "-n", team, "--auto")
    assert outcomes(cured).keys() == expected.keys()
    assert [name for name, line in by_object(cured).items() if line["advice"]] == ["scaler-26"]
    assert (cured["failed"], cured["warnings"]) == (0, 1)
    policy = cluster.call("GET", "/apis/nvidia.com/v1/clusterpolicies/no-policy")
    assert policy["spec"]["driver"]["manager"]["env"][0] == odd


@pytest.mark.skipif(bool(UPSTREAM), reason="upstream's schemas refuse these objects")
def test_an_unknown_version_or_shape_is_not_checked(cluster, neighbours, team):
    path = f"{CRDS}/nicclusterpolicies.mellanox.com"
    versions = cluster.call("GET", path)["spec"]["versions"]
    renamed = [versions[0] | {"served": False}, versions[0] | {"name": "v9", "storage": False}]
    cluster.patch(path, {"spec": {"versions": renamed}})
    neighbours.add("ClusterPolicy", "list", {"driver": []})
    neighbours.add("ClusterPolicy", "text", {"driver": {"upgradePolicy": {"autoUpgrade": "yes"}}})
    neighbours.descheduler("Deployment", "future", {"apiVersion": "descheduler/v9"})
    neighbours.descheduler("Deployment", "scalar", "words")
    neighbours.run("Deployment", "scaler", "example.com/cluster-autoscaler:latest")

    report = check(cluster, "-n", team, "--auto")
    assert {line["result"] for line in by_object(report).values()} == {"not-checked"}
    assert by_object(report).keys() == {"list", "text", "future", "scalar", "scaler"}
    assert "as v9" in lines(report, "network-operator", "not-checked")[0]["detail"]
    cluster.patch(path, {"spec": {"versions": versions}})


def test_the_manual_has_exactly_the_neighbours_and_the_causes():
    folder = ROOT / "src/tools/check"
    codes = re.findall(r'\.code = "(.*)"', (folder / "known_neighbours.cpp").read_text())
    assert column("side-effects.md", "Neighbours", "Check") == {*codes, "admission"}
    causes = re.findall(
        r'(?:failure\(\s*|cause = )"([a-z-]+)"', (folder / "working.cpp").read_text()
    )
    assert column("findings.md", "check", "Cause") == set(causes)
