"""The chart and its users' workloads under the real Argo CD and Flux, which heal any drift."""

import contextlib
import re
import shutil
import uuid
from pathlib import Path

import pytest
import yaml
from harness import eventually
from harness.argo_cd import Application, argo_cd
from harness.cert_manager import cert_manager, renew
from harness.cluster import OPT_IN
from harness.diagnosis import follow
from harness.flux import flux
from harness.helm import CHART, IMAGE
from harness.install_check import FAILED_CALL, REFUSED, firewall
from harness.kubeflow import measured_shm, notebook_controller
from harness.node import PATIENCE, RunningRelease, busybox, running_pod
from harness.notebooks import from_the_form, plain
from harness.objects import ML
from harness.upstream import given, install_crds

SHORT_LIVES = {"caLifetime": "90s", "certLifetime": "30s", "caGracePeriod": "9s"}
EXTRAS = {name: {"enabled": True} for name in ("fallback", "monitor", "networkPolicy")}
SERVER_SIDE_DIFF = {
    "argocd.argoproj.io/compare-options": "ServerSideDiff=true,IncludeMutationWebhook=true"
}


@pytest.fixture(scope="module", params=[argo_cd, flux], ids=["argo-cd", "flux"])
def tool(request, cluster, tmp_path_factory):
    with request.param(cluster, tmp_path_factory.mktemp("gitops")) as make:
        yield make


@pytest.fixture
def release(cluster):
    """Only its namespaces exist, until the tool installs it."""
    with RunningRelease(cluster) as prepared:
        yield prepared


@pytest.fixture
def manage(tool, release):
    with contextlib.ExitStack() as stack:

        def make(name=release.name, namespace=release.namespace):
            managed = tool(name, namespace)
            stack.callback(managed.remove)
            return managed

        yield make


def deploy_and_settle(managed, chart, values):
    assert managed.deploy(chart, values) is None
    with contextlib.suppress(AssertionError):
        eventually(lambda: not managed.faults(), "it to settle", interval=3)
    assert managed.faults() == []


def stays_settled_until(managed, condition):
    """The tool finds no fault, and does nothing."""
    before = managed.actions()

    def is_over():
        is_last = condition()
        assert (managed.faults(), managed.actions()) == ([], before)
        return is_last

    eventually(is_over, "the end of the watch", PATIENCE, 5)


def stays_settled_through_a_new_ca(managed, release):
    first = release.keys()["ca.crt"]
    stays_settled_until(managed, lambda: release.keys()["ca.crt"] != first)
    assert release.try_pod()


def next_version(folder):
    chart = shutil.copytree(CHART, folder / "next")
    about = yaml.safe_load((chart / "Chart.yaml").read_text())
    (chart / "Chart.yaml").write_text(yaml.safe_dump(about | {"version": "99.0.0"}))
    return chart


def chart_of(folder, manifest):
    chart = folder / uuid.uuid4().hex
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: workload, version: 1.0.0}")
    (chart / "templates/workload.yaml").write_text(yaml.safe_dump(manifest))
    return chart


def test_the_chart_stays_settled_through_renewals_and_an_upgrade(manage, release, tmp_path):
    values, managed = IMAGE | {"certificates": {"selfManaged": SHORT_LIVES}}, manage()
    deploy_and_settle(managed, CHART, values)
    assert release.try_pod() == "512Mi"
    stays_settled_through_a_new_ca(managed, release)

    larger = values | EXTRAS | {"config": {"size": {"percent": 75}}}
    deploy_and_settle(managed, next_version(tmp_path), larger)
    eventually(lambda: release.try_pod() == "768Mi", "the new replicas", PATIENCE)
    stays_settled_through_a_new_ca(managed, release)

    # Real drift is healed, and that keeps what the replicas wrote.
    before = managed.actions()
    edit = [{"op": "replace", "path": "/webhooks/0/timeoutSeconds", "value": 9}]
    json_patch = "application/json-patch+json"
    release.cluster.call("PATCH", release.registration_path, edit, content_type=json_patch)
    eventually(lambda: not managed.faults() and managed.actions() != before, "it", PATIENCE, 2)
    assert release.registration()["webhooks"][0]["timeoutSeconds"] == 3
    assert all(release.ca_bundles())


def test_the_anchor_of_the_fallback_policy_is_not_pruned(manage, release, tmp_path):
    def policies():
        kinds = "mutatingadmissionpolicies,mutatingadmissionpolicybindings"
        return release.kubectl("get", kinds, "--output=name").stdout.split()

    values, managed, before = IMAGE | {"replicaCount": 0}, manage(), policies()
    deploy_and_settle(managed, CHART, values | {"fallback": {"enabled": True}})
    deploy_and_settle(managed, next_version(tmp_path), values)
    assert ["anchor" in name for name in policies() if name not in before] == [True, True]


def test_it_stays_settled_with_cert_manager(cluster, manage, release, tmp_path):
    with cert_manager(cluster, tmp_path):
        managed = manage()
        deploy_and_settle(managed, CHART, IMAGE | {"certificates": {"mode": "certManager"}})
        first = release.ca_pem()
        for name in ("shm-injector-ca", "shm-injector"):
            renew(cluster, release.namespace, name)
        stays_settled_until(managed, lambda: release.ca_pem() != first)
        assert release.try_pod() == "512Mi"


def test_an_install_behind_a_firewall_fails_and_a_retry_passes(cluster, manage, release):
    managed = manage()
    with firewall(cluster, 9443):
        assert FAILED_CALL in managed.deploy(CHART, IMAGE | {"ports": {"webhook": 9443}})
        assert release.try_pod() is None
    assert managed.retry() is None
    assert release.try_pod() == "512Mi"


@pytest.mark.parametrize("tool", [flux], ids=["flux"], indirect=True)
def test_a_hook_that_fails_does_not_crash_the_controller(manage, release):
    managed, one = manage(), IMAGE | {"replicaCount": 1}
    # Otherwise Flux would find that the new replica is unready before the hook does.
    managed.options = {"upgrade": {"disableWait": True}}
    assert managed.deploy(CHART, one) is None
    assert "shm-injector-install-check" in managed.deploy(CHART, one | REFUSED)
    assert release.try_pod() == "512Mi"


def deployment():
    spec = {"containers": [busybox()], "terminationGracePeriodSeconds": 0}
    template = {"metadata": {"labels": ML}, "spec": spec}
    spec = {"selector": {"matchLabels": ML}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": spec}


def test_managed_workloads_get_their_size_and_show_no_drift(cluster, manage, release, tmp_path):
    def is_settled(manifest, size="512Mi", annotations=None):
        namespace = cluster.create_namespace(OPT_IN)
        managed = manage("workload", namespace)
        managed.annotations = annotations or {}
        assert managed.deploy(chart_of(tmp_path, manifest), {}) is None
        pod, before = running_pod(cluster, namespace), managed.actions()
        assert measured_shm(cluster, pod) == size
        faults = [managed.faults() for _ in range(3)]
        assert running_pod(cluster, namespace)["metadata"]["uid"] == pod["metadata"]["uid"]
        return (faults[-1], managed.actions()) == ([], before)

    release.start()
    with notebook_controller(cluster, tmp_path):
        assert is_settled(deployment())
        assert is_settled(plain())
        assert is_settled(from_the_form("1Gi"), "988Mi")

        # Only a Notebook that asks gets our volume in its own spec.
        asking = plain(labels=ML)
        if isinstance(manage("probe"), Application):
            assert not is_settled(asking)
        assert is_settled(asking, annotations=SERVER_SIDE_DIFF)


def test_a_stalling_gpu_operator_stops_the_install_until_it_is_cured(cluster, manage, release):
    source = Path(given("GPU_OPERATOR_SOURCE")) / "config"
    crd = source / "crd/bases/nvidia.com_clusterpolicies.yaml"
    sample = ["kubectl", "apply", "--filename", source / "samples/v1_clusterpolicy.yaml"]
    install_crds(cluster, crd)
    try:
        cluster.run(*sample)
        managed = manage()
        refusal = managed.deploy(CHART, IMAGE)
        assert cluster.request("GET", release.registration_path).status == 404
        if not isinstance(managed, Application):
            assert "shm-injector-gpu-operator-check" in refusal
            refusal = release.kubectl("logs", "shm-injector-gpu-operator-check").stdout
        assert "will not evict a GPU pod" in refusal
        follow(cluster, re.findall("kubectl patch .*", refusal))
        assert managed.retry() is None
        assert release.try_pod() == "512Mi"

        # Neither the sync of an installed webhook is held up, nor an install with the override.
        cluster.run(*sample)
        assert managed.retry() is None
        managed.remove()
        release.uninstall()
        assert cluster.request("GET", release.registration_path).status == 404
        assert manage().deploy(CHART, IMAGE | {"installCheck": {"gpuOperator": False}}) is None
    finally:
        cluster.run("kubectl", "delete", "--filename", crd)
