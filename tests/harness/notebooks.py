"""Notebooks as their users handle them, and a webhook that can be taken away."""

import base64
import contextlib
import json
import uuid

from harness import BINARY, eventually
from harness.certificates import make_pair
from harness.cluster import OPT_IN
from harness.helm import only, render
from harness.node import busybox
from harness.objects import notebook, pod_spec, shm_sizes
from harness.webhook import REGISTRATIONS, Webhook, is_injecting

STOPPED = "kubeflow-resource-stopped"
SIZE = "shm-injector.io/size"
INJECT = "shm-injector.io/inject"
APPLY = ["apply"]
SERVER_SIDE = ["apply", "--server-side", "--force-conflicts"]
VERBS = [APPLY, SERVER_SIDE, ["replace"]]
SHM_MOUNT = {"name": "dshm", "mountPath": "/dev/shm"}


def plain(limit="1Gi", labels=None, annotations=None):
    """A manifest as people keep it in Git."""
    main = busybox("lab", limit, volumeMounts=[{"name": "data", "mountPath": "/data"}])
    volumes = [{"name": "data", "emptyDir": {}}]
    manifest = notebook(
        main, annotations=annotations, volumes=volumes, terminationGracePeriodSeconds=0
    )
    manifest["metadata"] |= {"labels": labels} if labels else {}
    return manifest


def from_the_form(limit="1.2Gi", labels=None, annotations=None, size=None):
    """What Kubeflow's form sends by default, with its empty lists and its volume of no size."""
    labels = {"app": "lab"} | (labels or {})
    annotations = {"notebooks.kubeflow.org/server-type": "jupyter"} | (annotations or {})
    manifest = plain(limit, labels, annotations) | {"apiVersion": "kubeflow.org/v1beta1"}
    spec = pod_spec(manifest)
    spec["tolerations"], spec["containers"][0]["env"] = [], []
    empty_dir = {"medium": "Memory"} | ({"sizeLimit": size} if size else {})
    spec["volumes"].insert(0, {"name": "dshm", "emptyDir": empty_dir})
    spec["containers"][0]["volumeMounts"].insert(0, SHM_MOUNT)
    return manifest


class ChartWebhook:
    """A server process behind the chart's own registration."""

    def __init__(self, cluster, folder, values=None, kubernetes="1.34.0"):
        self.cluster, self.folder = cluster, folder
        self.pair = make_pair(folder)
        self.server = Webhook(folder, *self.pair.flags)
        self.probe = cluster.create_namespace(OPT_IN, prefix="probe")
        registration = only("MutatingWebhookConfiguration", render(values, kubernetes=kubernetes))
        registration["metadata"]["name"] += f"-{uuid.uuid4().hex[:8]}"
        for entry in registration["webhooks"]:
            path = entry["clientConfig"]["service"]["path"]
            entry["timeoutSeconds"] = 30
            entry["clientConfig"] = {
                "url": f"https://127.0.0.1:{self.server.port}{path}",
                "caBundle": base64.b64encode(self.pair.certificate.read_bytes()).decode(),
            }
        self.registration = registration

    def __enter__(self):
        self.cluster.call("POST", REGISTRATIONS, self.registration)
        self._wait_for(injecting=True)
        return self

    def __exit__(self, *_):
        self._unregister()
        self.server.stop()

    def restart(self, binary=BINARY, config=None):
        self.server.stop()
        flags = [*self.pair.flags, "--listen", f"127.0.0.1:{self.server.port}"]
        self.server = Webhook(self.folder, *flags, binary=binary, config=config)
        eventually(self.server.is_ready, "the server to be ready")

    @contextlib.contextmanager
    def running_as(self, **options):
        self.restart(**options)
        try:
            yield
        finally:
            self.restart()

    @contextlib.contextmanager
    def down(self):
        self.server.stop()
        try:
            yield
        finally:
            self.restart()

    @contextlib.contextmanager
    def uninstalled(self):
        self._unregister()
        try:
            self._wait_for(injecting=False)
            yield
        finally:
            self.__enter__()

    def _unregister(self):
        self.cluster.call("DELETE", f"{REGISTRATIONS}/{self.registration['metadata']['name']}")

    def _wait_for(self, injecting):
        eventually(lambda: is_injecting(self.cluster, self.probe) == injecting, "the registration")


class Lab:
    """One Notebook in a namespace of its own, with no controller.

    Its Pod is a dry run of what Kubeflow would send: the labels and annotations that the Notebook
    was created with, and its present spec. tests/e2e/kubeflow checks that with real controllers.
    """

    def __init__(self, cluster, manifest, verb=APPLY, labels=OPT_IN):
        self.cluster = cluster
        self.namespace = cluster.create_namespace(labels)
        self.path = f"/apis/kubeflow.org/v1/namespaces/{self.namespace}/notebooks/lab"
        self._pod = None
        self.prepare()
        self.created = self.send(manifest, verb)

    def prepare(self):
        """A subclass creates here whatever the namespace needs before the Notebook."""

    def get(self):
        return self.cluster.call("GET", self.path)

    def attempt(self, manifest, verb=APPLY):
        command = ["kubectl", *verb, "-n", self.namespace, "-f", "-", "-o", "json"]
        while True:
            result = self.cluster.run(*command, stdin=json.dumps(manifest), check=False)
            if "the object has been modified" not in result.stderr:
                return result

    def send(self, manifest, verb=APPLY):
        result = self.attempt(manifest, verb)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def patch(self, body, subresource=""):
        path = self.path + subresource
        reply = self.cluster.request("PATCH", path, body, "application/merge-patch+json")
        assert reply.status == 200, reply.text
        return reply

    def annotate(self, annotations):
        return self.patch({"metadata": {"annotations": annotations}})

    def stop(self):
        self.annotate({STOPPED: "now"})
        self.delete_pod()

    def start(self):
        self.annotate({STOPPED: None})

    def stop_and_start(self):
        self.stop()
        self.start()

    def cull(self):
        self.stop()

    def delete_pod(self):
        self._pod = None

    def pod(self):
        live = self.get()
        if self._pod is None or self._spec != live["spec"]:
            inherited = self.created["metadata"]
            metadata = {
                "name": "lab-0",
                "labels": inherited.get("labels", {}) | {"notebook-name": "lab"},
                "annotations": {
                    key: value
                    for key, value in inherited.get("annotations", {}).items()
                    if "kubectl" not in key and "notebook" not in key
                },
            }
            path = f"/api/v1/namespaces/{self.namespace}/pods?dryRun=All"
            body = {"metadata": metadata, "spec": pod_spec(live)}
            self._pod, self._spec = self.cluster.call("POST", path, body), live["spec"]
        return self._pod

    def uid(self):
        return self.pod()["metadata"]["uid"]

    def shm(self):
        """The sizeLimit that the Pod has at /dev/shm, or None."""
        return shm_sizes(self.pod())["lab"]

    def volumes(self):
        """The names of the volumes in the Notebook's own spec."""
        return [volume["name"] for volume in pod_spec(self.get()).get("volumes", [])]
