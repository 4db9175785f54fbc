"""Kubeflow's own programs, run beside the node. Environment variables name them and their CRDs."""

import base64
import contextlib
import re
from fractions import Fraction

from harness import eventually
from harness.certificates import make_pair
from harness.cluster import OPT_IN
from harness.node import PATIENCE, Pod
from harness.notebooks import APPLY, STOPPED, Lab
from harness.objects import pod_spec, shm_sizes
from harness.upstream import given, install_crds, running
from harness.webhook import REGISTRATIONS, try_pod

PROFILE = {"app.kubernetes.io/part-of": "kubeflow-profile"}
UNITS = {"": 1, "m": Fraction(1, 1000), "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30}


@contextlib.contextmanager
def notebook_controller(cluster, folder, prefix=""):
    """Runs the controller and its culler. DEV makes the culler ask loopback for the kernels."""
    program = given(f"{prefix}NOTEBOOK_CONTROLLER")
    install_crds(cluster, given(f"{prefix}NOTEBOOK_CRD"))
    flags = ["--metrics-addr=0", "--probe-addr=0", "--qps=200", "--burst=200"]
    with running(cluster, folder, program, *flags, ENABLE_CULLING="true", DEV="true"):
        yield


@contextlib.contextmanager
def pod_default_webhook(cluster, folder):
    program, pair = given("PODDEFAULT_WEBHOOK"), make_pair(folder)
    install_crds(cluster, given("PODDEFAULT_CRD"))
    name = "poddefaults-webhook"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}
    entry = {
        "name": f"{name}.kubeflow.org",
        "clientConfig": {
            "url": "https://127.0.0.1:4443/apply-poddefault",
            "caBundle": base64.b64encode(pair.certificate.read_bytes()).decode(),
        },
        "rules": [rule | {"operations": ["CREATE"]}],
        "namespaceSelector": {"matchLabels": PROFILE},
        "admissionReviewVersions": ["v1beta1", "v1"],
        "sideEffects": "None",
    }
    probe = cluster.create_namespace(PROFILE, prefix="probe")
    cluster.call("POST", REGISTRATIONS, {"metadata": {"name": name}, "webhooks": [entry]})
    try:
        eventually(lambda: try_pod(cluster, probe).status != 201, "the registration")
        flags = [f"--tlsCertFile={pair.certificate}", f"--tlsKeyFile={pair.key}"]
        with running(cluster, folder, program, *flags):
            eventually(lambda: try_pod(cluster, probe).status == 201, "the PodDefault webhook")
            yield
    finally:
        cluster.call("DELETE", f"{REGISTRATIONS}/{name}")


def to_bytes(quantity):
    number, unit = re.fullmatch(r"([0-9.]+)(\D*)", quantity or "0").groups()
    return Fraction(number) * UNITS[unit]


def essence(spec):
    """The parts of a pod spec that the tests change, whatever defaults were filled in."""
    return [
        (volume["name"], to_bytes(volume.get("emptyDir", {}).get("sizeLimit")))
        for volume in spec.get("volumes", [])
    ] + [
        (each.get("volumeMounts", []), to_bytes(each["resources"]["limits"]["memory"]))
        for each in spec["containers"]
    ]


def settled_pod(cluster, namespace, is_current):
    """The running Pod of the namespace's StatefulSet, once no controller has work left on it."""

    def find():
        sets = cluster.call("GET", f"/apis/apps/v1/namespaces/{namespace}/statefulsets")["items"]
        pods = pods_in(cluster, namespace)
        if not sets or not pods or not is_current(sets[0]["spec"]["template"]):
            return None
        status, metadata = sets[0]["status"], pods[0]["metadata"]
        is_settled = (
            status.get("observedGeneration") == sets[0]["metadata"]["generation"]
            and metadata["labels"]["controller-revision-hash"] == status["updateRevision"]
            and "deletionTimestamp" not in metadata
            and pods[0]["status"]["phase"] == "Running"
        )
        return is_settled and pods[0]

    return eventually(find, f"the Pod in {namespace} to run", PATIENCE, 0.2)


def pods_in(cluster, namespace):
    return cluster.call("GET", f"/api/v1/namespaces/{namespace}/pods")["items"]


def measured_shm(cluster, pod):
    """The sizeLimit at /dev/shm, or None, once `df` in the container has confirmed it."""
    ((name, size),) = shm_sizes(pod | {"kind": "Pod"}).items()
    seen = Pod(cluster, pod["metadata"]["namespace"], pod["metadata"]["name"]).shm_size(name)
    mounts = pod["spec"]["containers"][0].get("volumeMounts", [])
    if size or not any(mount["mountPath"] == "/dev/shm" for mount in mounts):
        assert seen == to_bytes(size or "64Mi")
    return size


class RunningLab(Lab):
    """A Notebook whose Pod a real controller makes, and the node runs."""

    def __init__(self, cluster, manifest, verb=APPLY, labels=OPT_IN, beside=()):
        self.beside = beside
        super().__init__(cluster, manifest, verb, labels)

    def prepare(self):
        for each in self.beside:
            self.send(each)

    def pod(self):
        def is_current(template):
            return essence(template["spec"]) == essence(pod_spec(self.get()))

        return settled_pod(self.cluster, self.namespace, is_current)

    def shm(self):
        return measured_shm(self.cluster, self.pod())

    def stop(self):
        self.annotate({STOPPED: "now"})
        self._wait_until_stopped()

    def cull(self):
        """Makes the notebook look idle for years, and leaves the rest to the culler."""
        keys = ["last-activity", "last_activity_check_timestamp"]
        self.annotate({f"notebooks.kubeflow.org/{key}": "2020-01-01T00:00:00Z" for key in keys})
        self._wait_until_stopped()
        assert STOPPED in self.get()["metadata"]["annotations"]

    def delete_pod(self):
        Pod(self.cluster, self.namespace, "lab-0").delete()

    def remove(self):
        self.cluster.request("DELETE", self.path)

    def _wait_until_stopped(self):
        eventually(lambda: not pods_in(self.cluster, self.namespace), "the Pod to go", PATIENCE)
