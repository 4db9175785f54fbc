"""Workspaces of Notebooks v2, on their real controller. We see only their Pods."""

import json

import pytest
from harness import eventually
from harness.cluster import OPT_IN
from harness.kubeflow import measured_shm, pods_in, settled_pod
from harness.node import PATIENCE, Pod
from harness.notebooks import APPLY, INJECT, SHM_MOUNT, SIZE, VERBS, ChartWebhook
from harness.upstream import given, install_crds, running

API = "kubeflow.org/v1beta1"


def workspace_kind(name, has_volume):
    """Upstream's samples have a volume of no size."""
    icon = {"url": "https://example.com/icon.png"}

    def options(specs):
        values = [{"id": id, "spawner": {"displayName": id}, "spec": specs[id]} for id in specs]
        return {"spawner": {"default": values[0]["id"]}, "values": values}

    def memory(limit):
        return {"resources": {"limits": {"memory": limit}, "requests": {"memory": "16Mi"}}}

    image = {"image": "localhost/busybox:test", "ports": [{"id": "web", "port": 8888}]}
    template = {
        "volumeMounts": {"home": "/home/jovyan"},
        "ports": [{"id": "web", "defaultDisplayName": "Web", "protocol": "HTTP"}],
        "options": {
            "imageConfig": options({"busybox": image}),
            "podConfig": options({"small": memory("1Gi"), "large": memory("2Gi")}),
        },
    }
    if has_volume:
        template["extraVolumes"] = [{"name": "dshm", "emptyDir": {"medium": "Memory"}}]
        template["extraVolumeMounts"] = [SHM_MOUNT]
    spawner = {"displayName": name, "description": name, "icon": icon, "logo": icon}
    spec = {"spawner": spawner, "podTemplate": template}
    return {"apiVersion": API, "kind": "WorkspaceKind", "metadata": {"name": name}, "spec": spec}


class Workspace:
    def __init__(self, cluster, kind):
        self.cluster, self.kind = cluster, kind
        self.namespace = cluster.create_namespace(OPT_IN)
        self.state = {"paused": False, "size": "small", "annotations": {}}
        self.send()

    def send(self, verb=APPLY, **changes):
        self.state |= changes
        template = {
            "podMetadata": {"annotations": self.state["annotations"]},
            "volumes": {},
            "options": {"imageConfig": "busybox", "podConfig": self.state["size"]},
        }
        spec = {"kind": self.kind, "paused": self.state["paused"], "podTemplate": template}
        manifest = {"apiVersion": API, "kind": "Workspace", "metadata": {"name": "lab"}}
        command = ["kubectl", *verb, "-n", self.namespace, "-f", "-"]
        text = json.dumps(manifest | {"spec": spec})
        # A replace can lose the race against the controller's writes of the status.
        eventually(
            lambda: self.cluster.run(*command, stdin=text, check=False).returncode == 0, verb
        )

    def pod(self):
        def is_current(template):
            limit = template["spec"]["containers"][0]["resources"]["limits"]["memory"]
            return template["metadata"].get("annotations", {}) == self.state["annotations"] and (
                limit == {"small": "1Gi", "large": "2Gi"}[self.state["size"]]
            )

        return settled_pod(self.cluster, self.namespace, lambda t: self._hurry() or is_current(t))

    def shm(self):
        return measured_shm(self.cluster, self.pod())

    def pause(self):
        self.send(paused=True)
        gone = lambda: self._hurry() or not pods_in(self.cluster, self.namespace)  # noqa: E731
        eventually(gone, "the Pod to go", PATIENCE)

    def _hurry(self):
        """A Workspace cannot shorten the 30 s in which busybox ignores SIGTERM."""
        for pod in pods_in(self.cluster, self.namespace):
            if "deletionTimestamp" in pod["metadata"]:
                path = Pod(self.cluster, self.namespace, pod["metadata"]["name"]).path
                body = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
                self.cluster.request("DELETE", path, body)


@pytest.fixture(scope="module")
def webhook(cluster, tmp_path_factory):
    program = given("WORKSPACE_CONTROLLER")
    install_crds(cluster, given("WORKSPACE_CRDS"))
    for name in ("bare", "sample"):
        cluster.call("POST", f"/apis/{API}/workspacekinds", workspace_kind(name, name == "sample"))
    flags = ["--metrics-bind-address=0", "--health-probe-bind-address=0"]
    folder = tmp_path_factory.mktemp("workspaces")
    with (
        running(cluster, folder, program, *flags, ENABLE_WEBHOOKS="false"),
        ChartWebhook(cluster, folder) as server,
    ):
        yield server


@pytest.mark.parametrize(
    ("kind", "size", "doubled"), [("bare", "512Mi", "1Gi"), ("sample", "988Mi", "2008Mi")]
)
def test_the_life_of_a_workspace(cluster, webhook, kind, size, doubled):
    lab = Workspace(cluster, kind)
    assert lab.shm() == size
    uid = lab.pod()["metadata"]["uid"]
    for state in (
        webhook.running_as(config="size: {percent: 20}"),
        webhook.down(),
        webhook.uninstalled(),
    ):
        with state:
            for verb in VERBS:
                lab.send(verb)
            assert lab.pod()["metadata"]["uid"] == uid
    for annotations, expected in [({SIZE: "75%"}, "768Mi"), ({INJECT: "false"}, None), ({}, size)]:
        lab.pause()
        lab.send(annotations=annotations, paused=False)
        assert lab.shm() == expected
    with webhook.down():
        lab.pause()
        lab.send(paused=False)
        assert lab.shm() is None
    Pod(cluster, lab.namespace, lab.pod()["metadata"]["name"]).delete()
    assert lab.shm() == size
    lab.send(size="large")
    assert lab.shm() == doubled


def test_its_own_controller_restarts_a_workspace_whose_annotation_changes(cluster, webhook):
    with webhook.uninstalled():
        lab = Workspace(cluster, "bare")
        uid = lab.pod()["metadata"]["uid"]
        lab.send(annotations={SIZE: "75%"})
        assert lab.pod()["metadata"]["uid"] != uid
