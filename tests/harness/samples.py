"""Runs a platform's own samples on the node, and reads what their containers find at /dev/shm.

The samples are applied as they are. A last webhook then turns each container into a busybox that
prints `df`, so that the containers which a controller or its webhook adds can run too.
"""

import contextlib
import json
import ssl
import urllib.request
from pathlib import Path

import yaml

from harness import eventually
from harness.cluster import at_level
from harness.diagnosis import audit
from harness.kubeflow import pods_in
from harness.metrics import sum_series
from harness.node import PATIENCE, ml_pod
from harness.other_webhook import other_webhook

STAND_IN = "zz-stand-in"
BUSYBOX = "localhost/busybox:test"
MEASURE = "df -Pk /dev/shm"
STAY = "trap exit TERM; sleep 3600 & wait"
DEFAULT = "64Mi"


def load(path):
    return [document for document in yaml.safe_load_all(Path(path).read_text()) if document]


def as_list(documents):
    """The documents as a JSON List. kubectl would read some PyYAML strings, like y, as booleans."""
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": documents})


def _as_busybox(container, finishes):
    kept = {key: value for key, value in container.items() if not key.endswith("Probe")}
    resources = kept.setdefault("resources", {})
    requests = resources.setdefault("requests", {})
    requests["cpu"] = "1m"
    if "memory" in resources.get("limits", {}):
        requests["memory"] = "1Mi"
    if kept.get("securityContext", {}).get("runAsNonRoot"):
        kept["securityContext"].setdefault("runAsUser", 1000)
    script = MEASURE if finishes else f"{MEASURE}; {STAY}"
    return kept | {"image": BUSYBOX, "imagePullPolicy": "Never", "command": ["sh", "-c", script]}


def _stand_in_patch(request):
    spec = json.loads(request)["request"]["object"]["spec"]
    return [
        {
            "op": "replace",
            "path": f"/spec/{field}/{index}",
            "value": _as_busybox(each, field != "containers" or "initializer" in each["name"]),
        }
        for field in ("initContainers", "containers")
        for index, each in enumerate(spec.get(field, []))
    ]


@contextlib.contextmanager
def stand_in_images(cluster, folder):
    with other_webhook(cluster, folder, STAND_IN, _stand_in_patch):
        path = f"/api/v1/namespaces/{cluster.create_namespace({STAND_IN: 'on'})}/pods?dryRun=All"
        eventually(lambda: MEASURE in cluster.request("POST", path, ml_pod()).text, "the stand-in")
        yield


def reconciles(cluster, url, controller):
    """How many times the controller has finished its work on an object without an error."""
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {cluster.token}"})
    # JobSet serves its metrics only over TLS, with a certificate that it makes for itself.
    unverified = ssl.create_default_context()
    unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
    direct = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=unverified)
    )
    with direct.open(request, timeout=PATIENCE) as reply:
        text = reply.read().decode()
    return sum(
        sum_series(text, "controller_runtime_reconcile_total", controller=controller, result=result)
        for result in ("success", "requeue_after")
    )


class Sample:
    """Objects in a namespace of their own, which has opted in at `level` unless that is None."""

    def __init__(self, cluster, documents, level):
        self.cluster = cluster
        labels = {STAND_IN: "on"} | (at_level(level) if level else {})
        self.namespace = cluster.create_namespace(labels, "sample")
        self.apply(documents)

    def kubectl(self, *arguments, stdin=None):
        command = ["kubectl", "--namespace", self.namespace, *arguments]
        return self.cluster.run(*command, stdin=stdin).stdout

    def apply(self, documents):
        self.kubectl("apply", "--filename=-", stdin=as_list(documents))

    def opt_in(self, level):
        labels = {"metadata": {"labels": at_level(level)}}
        self.cluster.patch(f"/api/v1/namespaces/{self.namespace}", labels)

    def remove(self):
        self.cluster.call("DELETE", f"/api/v1/namespaces/{self.namespace}")

    def pods(self):
        return pods_in(self.cluster, self.namespace)

    def items(self, collection):
        """The namespace's objects in a collection, such as "apis/batch/v1/jobs"."""
        return self.cluster.call("GET", self._path(collection))["items"]

    def sizes(self, count, role):
        """Waits for `count` pods to start. Maps `role(labels)` to each container's `df` size."""

        def started():
            pods = self.pods()
            phases = [pod["status"]["phase"] in ("Running", "Succeeded") for pod in pods]
            return phases == [True] * count and pods

        found = {}
        for pod in eventually(started, f"{count} pods in {self.namespace}", PATIENCE, 1):
            containers = pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
            sizes = {each["name"]: self.measured(pod, each["name"]) for each in containers}
            assert found.setdefault(role(pod["metadata"]["labels"]), sizes) == sizes
        return found

    def measured(self, pod, container):
        path = f"{self._path('api/v1/pods')}/{pod['metadata']['name']}/log?container={container}"

        def line():
            lines = self.cluster.request("GET", path).text.splitlines()
            return next((each for each in lines if each.endswith(" /dev/shm")), None)

        amount, units = int(eventually(line, "df", PATIENCE, 0.5).split()[1]), ["Ki", "Mi", "Gi"]
        while amount % 1024 == 0 and units[1:]:
            amount, units = amount // 1024, units[1:]
        return f"{amount}{units[0]}"

    def audit(self):
        """Maps the code of each finding that is a risk to its advice."""
        findings = audit("--auto", "-n", self.namespace, env=self.cluster.env)["findings"]
        return {each["code"]: each["advice"] for each in findings if each["level"] != "note"}

    def assert_undisturbed(self, collections, nudges):
        """Nothing is replaced, changed or restarted, however often the controllers look.

        `nudges` maps a collection to a function that counts its controller's reconciles.
        """

        def state():
            return {
                (collection, item["metadata"]["uid"]): (
                    item["metadata"].get("generation"),
                    item["metadata"].get("deletionTimestamp"),
                    [s["restartCount"] for s in item["status"].get("containerStatuses", [])],
                )
                for collection in ["api/v1/pods", *collections]
                for item in self.items(collection)
            }

        before = state()
        for number in range(3):
            for collection, count in nudges.items():
                self._nudge(collection, count, number)
        assert state() == before

    def _nudge(self, collection, count, number):
        earlier = count()
        for item in self.items(collection):
            path = f"{self._path(collection)}/{item['metadata']['name']}"
            self.cluster.patch(path, {"metadata": {"labels": {"nudge": str(number)}}})
        eventually(lambda: count() > earlier, f"a reconcile for {collection}", PATIENCE, 0.5)

    def _path(self, collection):
        group, _, plural = collection.rpartition("/")
        return f"/{group}/namespaces/{self.namespace}/{plural}"


def everywhere(size, sizes):
    return {role: dict.fromkeys(containers, size) for role, containers in sizes.items()}
