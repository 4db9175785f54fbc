"""Kueue, with its webhooks, admits what we change and what we leave alone."""

import copy
import json
from pathlib import Path

import pytest
from harness import eventually
from harness.cluster import OPT_IN
from harness.kubeflow import pods_in
from harness.node import PATIENCE, Pod
from harness.objects import ML
from harness.samples import BUSYBOX, MEASURE, as_list, load
from harness.upstream import given, install_crds
from harness.upstream_webhooks import certificate_folder, kustomized, running_with_webhooks

API = "kueue.x-k8s.io/v1beta2"
PREBUILT = "kueue.x-k8s.io/prebuilt-workload-name"
PORT = 9445
# Kueue reads the certificate for its metrics from a fixed place, so it gets an /etc of its own.
WITH_OWN_ETC = (
    "mount -t tmpfs tmpfs /etc && mkdir -p /etc/kueue/metrics"
    ' && cp -r "$0" /etc/kueue/metrics/certs && exec "$@"'
)


def upstream(path):
    return Path(given("KUEUE_SOURCE")) / path


@pytest.fixture(scope="module")
def kueue(cluster, tmp_path_factory):
    program, folder = given("KUEUE_CONTROLLER"), tmp_path_factory.mktemp("kueue")
    install_crds(cluster, upstream("config/components/crd/bases"))
    (config,) = load(upstream("config/components/manager/controller_manager_config.yaml"))
    config |= {
        "health": {"healthProbeBindAddress": "0"},
        "metrics": {"bindAddress": "0"},
        "webhook": {"host": "127.0.0.1", "port": PORT, "certDir": str(certificate_folder(folder))},
        "leaderElection": {"leaderElect": False},
        "internalCertManagement": {"enable": False},
        "integrations": {"frameworks": ["batch/job", "pod"]},
        "featureGates": {"VisibilityOnDemand": False},
    }
    (folder / "config.json").write_text(json.dumps(config))
    command = ["unshare", "--mount", "sh", "-c", WITH_OWN_ETC, certificate_folder(folder)]
    command += [program, f"--config={folder}/config.json"]
    webhooks = kustomized(cluster, upstream("config/components/webhook"))
    with running_with_webhooks(cluster, folder, webhooks, PORT, *command, prefix="kueue-"):
        yield


class Queue:
    """A namespace with the queue of Kueue's guide."""

    def __init__(self, cluster, labels):
        self.cluster, self.namespace = cluster, cluster.create_namespace(labels, "queue")
        self.send(
            "apply", load(upstream("site/static/examples/admin/single-clusterqueue-setup.yaml"))
        )

    def send(self, verb, documents, *flags):
        documents = copy.deepcopy(documents)
        for each in documents:
            each["metadata"].pop("namespace", None)
        command = ["kubectl", verb, "--namespace", self.namespace, "--filename=-", *flags]
        return self.cluster.run(*command, stdin=as_list(documents)).stdout

    def outcome(self):
        """The reason for which the one Workload finished."""

        def finished():
            path = f"/apis/{API}/namespaces/{self.namespace}/workloads"
            workloads = self.cluster.call("GET", path)["items"]
            assert len(workloads) <= 1
            conditions = [c for w in workloads for c in w.get("status", {}).get("conditions", [])]
            holding = {c["type"]: c["reason"] for c in conditions if c["status"] == "True"}
            return "Finished" in holding and holding

        holding = eventually(finished, "the Workload to finish", PATIENCE, 1)
        assert holding["Finished"] != "Succeeded" or "Admitted" in holding
        return holding["Finished"]

    def mebibytes(self):
        """What `df` showed in each pod."""
        names = [pod["metadata"]["name"] for pod in pods_in(self.cluster, self.namespace)]
        logs = [Pod(self.cluster, self.namespace, name).logs() for name in names]
        return [int(log.splitlines()[1].split()[1]) // 1024 for log in logs]


@pytest.fixture
def queue(cluster, release, kueue):
    return lambda labels=OPT_IN: Queue(cluster, labels)


def template_of(document):
    return document["spec"]["template"] if document["kind"] == "Job" else document


def runnable(name):
    """A sample that says it is ML, and prints the size of /dev/shm."""
    documents = load(upstream("site/static/examples") / name)
    for template in map(template_of, documents):
        template.setdefault("metadata", {}).setdefault("labels", {}).update(ML)
        (container,) = template["spec"]["containers"]
        container |= {"image": BUSYBOX, "command": ["sh", "-c", MEASURE], "args": []}
        container["resources"]["requests"]["cpu"] = "10m"
        # Its random name would make the pod differ from any Workload.
        template["spec"]["automountServiceAccountToken"] = False
    return documents


def job():
    return runnable("jobs/sample-job.yaml")


def pod_group():
    return runnable("pods-kueue/kueue-pod-group.yaml")


def single_pod():
    return runnable("pods-kueue/kueue-pod.yaml")


def prebuilt(origin, documents, count):
    """A Workload and the objects as `origin` admits them, which is how MultiKueue copies a job."""
    admitted = json.loads(origin.send("create", documents[:1], "--dry-run=server", "--output=json"))
    spec, name = template_of(admitted)["spec"], "sample-group"
    for each in documents:
        template_of(each)["spec"] = copy.deepcopy(spec)
        each["metadata"]["labels"][PREBUILT] = name
        each["metadata"].setdefault("annotations", {})["kueue.x-k8s.io/role-hash"] = "main"
    pod_set = {"name": "main", "count": count, "template": {"spec": spec}}
    workload = {"apiVersion": API, "kind": "Workload", "metadata": {"name": name}}
    return [workload | {"spec": {"queueName": "user-queue", "podSets": [pod_set]}}, *documents]


@pytest.mark.parametrize(("sample", "count"), [(job, 3), (pod_group, 2), (single_pod, 1)])
def test_what_kueue_makes_a_workload_for_gets_the_volume_and_finishes(queue, sample, count):
    ours, control = queue(), queue({})
    for each in (ours, control):
        each.send("create", sample())
    assert (ours.outcome(), ours.mebibytes()) == ("Succeeded", [2048] * count)
    assert (control.outcome(), control.mebibytes()) == ("Succeeded", [64] * count)


@pytest.mark.parametrize(
    ("sample", "count", "size"), [(job, 3, 2048), (pod_group, 2, 2048), (single_pod, 1, 64)]
)
def test_a_prebuilt_workload_finishes_and_only_a_single_pod_goes_without(
    queue, sample, count, size
):
    ours = queue()
    ours.send("create", prebuilt(queue({}), sample(), count))
    assert (ours.outcome(), ours.mebibytes()) == ("Succeeded", [size] * count)


def test_a_single_pod_has_the_volume_if_its_prebuilt_workload_has_it_too(queue):
    ours = queue()
    ours.send("create", prebuilt(queue(), single_pod(), 1))
    assert (ours.outcome(), ours.mebibytes()) == ("Succeeded", [2048])


def test_kueue_would_refuse_a_single_pod_that_we_had_changed(queue):
    without_us = queue({})
    workload, _ = prebuilt(without_us, single_pod(), 1)
    _, changed = prebuilt(queue(), single_pod(), 1)
    without_us.send("create", [workload, changed])
    assert without_us.outcome() == "OutOfSync"
