"""NVIDIA's GPU Operator, from its own chart, on a node that only claims to have a GPU."""

import contextlib
import itertools
import json
import uuid
from pathlib import Path

from harness import eventually
from harness.node import NODE, PATIENCE, busybox
from harness.other_webhook import other_webhook
from harness.upstream import given, install_crds, running

STATE = "nvidia.com/gpu-driver-upgrade-state"
FEATURES = {
    "pci-10de.present": "true",
    "kernel-version.full": "6.8.0",
    "system-os_release.ID": "ubuntu",
    "system-os_release.VERSION_ID": "24.04",
}
# Parts that a driver upgrade does not involve. The validator stays on, as the operator needs it.
UNUSED = ["nfd", "toolkit", "devicePlugin", "dcgmExporter", "gfd", "migManager"]
# The operator reads its manifests from /opt, as in its image, so it gets a private /opt.
AS_IN_ITS_IMAGE = """
exec 3<"$0" && cd "$1" && mount -t tmpfs tmpfs /opt
cp -r assets /opt/gpu-operator && cp -r manifests /opt/gpu-operator/
exec /proc/self/fd/3 --metrics-bind-address=0 --health-probe-bind-address=0
"""


def stand_in(request):
    """Makes a pod sleep in busybox, with no access to the node. It still names its image."""
    spec = json.loads(request)["request"]["object"]["spec"]
    image = {"name": "STANDS_FOR", "value": spec["containers"][0]["image"]}
    fields = {
        "containers": [busybox(env=[image])],
        "initContainers": [],
        "volumes": [],
        "hostPID": False,
        "runtimeClassName": None,
        "terminationGracePeriodSeconds": 1,
    }
    return [{"op": "add", "path": f"/spec/{key}", "value": value} for key, value in fields.items()]


class GpuOperator:
    def __init__(self, cluster):
        self.cluster = cluster
        self.chart = Path(given("GPU_OPERATOR_SOURCE")) / "deployments/gpu-operator"
        # Pod Security refuses a privileged pod that the stand-in has missed.
        labels = {"stand-in": "on", "pod-security.kubernetes.io/enforce": "baseline"}
        self.namespace = cluster.create_namespace(labels, prefix="gpu-operator")
        self.versions = (f"600.{minor}.1" for minor in itertools.count())
        self.version = next(self.versions)

    def helm(self, action, *arguments):
        self.cluster.run("helm", action, "gpu-operator", *arguments, "-n", self.namespace)

    def install(self, *flags):
        values = [f"--set={part}.enabled=false" for part in UNUSED]
        values += ["--set=operator.upgradeCRD=false", f"--set=driver.version={self.version}"]
        self.helm("install", self.chart, "--skip-crds", *values, *flags)

    def set(self, *flags):
        self.helm("upgrade", self.chart, "--reuse-values", *flags)

    def release_driver(self):
        self.version = next(self.versions)
        self.set(f"--set=driver.version={self.version}")

    def release_driver_by_hand(self):
        """Sets a new driver version without Helm, which would undo a test's patch of the object."""
        self.version = next(self.versions)
        spec = {"version": self.version}
        path = "/apis/nvidia.com/v1alpha1/nvidiadrivers/default"
        if self.cluster.request("GET", path).status == 404:
            path, spec = "/apis/nvidia.com/v1/clusterpolicies/cluster-policy", {"driver": spec}
        self.cluster.patch(path, {"spec": spec})

    def node(self):
        return self.cluster.call("GET", NODE)

    def state(self):
        return self.node()["metadata"]["labels"].get(STATE)

    def wake(self):
        """Changes a node label, since the operator would otherwise look again only in two minutes.

        The label has no other effect unless its value is "true".
        """
        label = {"nvidia.com/gpu-driver-upgrade.skip": uuid.uuid4().hex}
        self.cluster.patch(NODE, {"metadata": {"labels": label}})

    def has_new_driver(self):
        selector = "labelSelector=app.kubernetes.io/component=nvidia-driver"
        pods = self.cluster.call("GET", f"/api/v1/namespaces/{self.namespace}/pods?{selector}")
        images = [pod["spec"]["containers"][0]["env"][0]["value"] for pod in pods["items"]]
        return [self.version in image for image in images] == [True]

    def outcome(self):
        """The state in which the node's upgrade ends."""

        def ended():
            self.wake()
            is_new, state = self.has_new_driver(), self.state()
            return (state == "upgrade-failed" or (state == "upgrade-done" and is_new)) and state

        return eventually(ended, "the driver's upgrade to end", PATIENCE, 2)


def claim_gpu(cluster):
    labels = {f"feature.node.kubernetes.io/{key}": value for key, value in FEATURES.items()}
    cluster.patch(NODE, {"metadata": {"labels": labels}})
    cluster.patch(f"{NODE}/status", {"status": {"capacity": {"nvidia.com/gpu": "8"}}})


def restore_node(cluster):
    metadata = cluster.call("GET", NODE)["metadata"]
    theirs = ("nvidia.com/", "feature.node.kubernetes.io/")
    cleared = {
        part: {key: None for key in metadata[part] if key.startswith(theirs)}
        for part in ("labels", "annotations")
    }
    cluster.patch(NODE, {"metadata": cleared, "spec": {"unschedulable": None}})
    cluster.patch(f"{NODE}/status", {"status": {"capacity": {"nvidia.com/gpu": None}}})


@contextlib.contextmanager
def gpu_operator(cluster, folder, *helm_flags):
    """Yields once the first driver runs."""
    program, operator = given("GPU_OPERATOR"), GpuOperator(cluster)
    command = ["unshare", "--mount", "sh", "-ec", AS_IN_ITS_IMAGE, program]
    crds = operator.chart / "crds"
    with contextlib.ExitStack() as stack:
        install_crds(cluster, crds)
        stack.callback(cluster.run, "kubectl", "delete", "--filename", crds)
        stack.enter_context(other_webhook(cluster, folder, "stand-in", stand_in))
        stack.callback(restore_node, cluster)
        claim_gpu(cluster)
        source = given("GPU_OPERATOR_SOURCE")
        stack.enter_context(
            running(cluster, folder, *command, source, OPERATOR_NAMESPACE=operator.namespace)
        )
        stack.callback(operator.helm, "uninstall", "--ignore-not-found", "--no-hooks", "--wait")
        operator.install(*helm_flags)
        assert operator.outcome() == "upgrade-done"
        yield operator
