"""Notebooks through a real API server. A new generation is what would restart one."""

import json

import pytest
from harness.cluster import OPT_IN
from harness.manifests import inject
from harness.objects import container, notebook, pod_spec, shm_sizes
from harness.webhook import Webhook, install_notebook_crd, registered

STOPPED = "kubeflow-resource-stopped"
SIZE = "shm-injector.io/size"
DATA = {"name": "data", "emptyDir": {}}
DATA_MOUNT = {"name": "data", "mountPath": "/data"}


@pytest.fixture(scope="module", autouse=True)
def webhook(cluster, tmp_path_factory):
    install_notebook_crd(cluster)
    with (
        Webhook(tmp_path_factory.mktemp("webhook")) as server,
        registered(cluster, server, failurePolicy="Fail"),
    ):
        yield server


class Lab:
    """One Notebook in a namespace of its own."""

    def __init__(self, cluster, labels=OPT_IN):
        self.cluster = cluster
        self.namespace = cluster.create_namespace(labels)
        self.path = f"/apis/kubeflow.org/v1/namespaces/{self.namespace}/notebooks/lab"

    def apply(self, manifest, *verb):
        command = ["kubectl", *(verb or ["apply"]), "-n", self.namespace, "-f", "-", "-o", "json"]
        return json.loads(self.cluster.run(*command, stdin=json.dumps(manifest)).stdout)

    def annotate(self, annotations):
        patch = {"metadata": {"annotations": annotations}}
        return self.cluster.request("PATCH", self.path, patch, "application/merge-patch+json")


@pytest.mark.parametrize("version", ["v1", "v1beta1", "v1alpha1"])
def test_each_version_is_patched(cluster, version):
    created = Lab(cluster).apply(notebook(version=version))
    assert shm_sizes(created) == {"lab": "4Gi"}
    assert created["metadata"]["annotations"]["shm-injector.io/applied"] == "added shm-injector 4Gi"


def from_the_web_form():
    mounts = [{"name": "dshm", "mountPath": "/dev/shm"}]
    volumes = [{"name": "dshm", "emptyDir": {"medium": "Memory"}}]
    return notebook(container("lab", "1.2Gi", volumeMounts=mounts), volumes=volumes)


@pytest.mark.parametrize(
    "verb", [["apply"], ["apply", "--server-side", "--force-conflicts"], ["replace"]], ids=" ".join
)
@pytest.mark.parametrize(
    ("manifest", "size"),
    [
        (notebook(), "4Gi"),
        (notebook(container("lab", volumeMounts=[DATA_MOUNT]), volumes=[DATA]), "4Gi"),
        (from_the_web_form(), "1192Mi"),
    ],
    ids=["bare", "with-volumes", "web-form"],
)
def test_applying_the_manifest_again_restarts_nothing(cluster, manifest, size, verb):
    lab = Lab(cluster)
    created = lab.apply(manifest)
    again = lab.apply(manifest, *verb)
    assert shm_sizes(again) == {"lab": size}
    assert again["metadata"]["generation"] == 1
    for key in ("shm-injector.io/applied", "shm-injector.io/reason"):
        assert again["metadata"]["annotations"][key] == created["metadata"]["annotations"][key]


def test_a_notebook_older_than_the_opt_in_waits_for_its_next_stop(cluster):
    lab = Lab(cluster, labels=None)
    lab.apply(notebook())
    cluster.patch(f"/api/v1/namespaces/{lab.namespace}", {"metadata": {"labels": OPT_IN}})
    culled = lab.annotate({"notebooks.kubeflow.org/last-activity": "now"}).json
    assert culled["metadata"]["generation"] == 1
    assert shm_sizes(lab.annotate({STOPPED: "now"}).json) == {"lab": "4Gi"}


def test_a_new_size_annotation_waits_for_the_next_stop_and_says_so(cluster):
    lab = Lab(cluster)
    lab.apply(notebook())
    reply = lab.annotate({SIZE: "75%"})
    assert reply.json["metadata"]["generation"] == 1
    assert "applies at the next stop and start" in reply.warnings[0]
    assert shm_sizes(lab.annotate({STOPPED: "now"}).json) == {"lab": "6Gi"}
    assert shm_sizes(lab.annotate({STOPPED: None, SIZE: None}).json) == {"lab": "4Gi"}


def test_a_new_limit_resizes_at_once(cluster):
    lab = Lab(cluster)
    lab.apply(notebook())
    updated = lab.apply(notebook(container("lab", "16Gi")))
    assert shm_sizes(updated) == {"lab": "8Gi"}
    assert len(pod_spec(updated)["volumes"]) == 1


def test_a_notebook_that_cannot_be_read_is_allowed_as_it_is(cluster):
    manifest = notebook(container("lab", "1e1.5"))
    assert Lab(cluster).apply(manifest)["spec"] == manifest["spec"]


def test_a_second_field_manager_conflicts_unless_the_manifest_has_the_volume(cluster):
    def apply_as_two_managers(manifest, *flags):
        lab = Lab(cluster)
        lab.apply(manifest, "apply", "--server-side", "--field-manager=first")
        return lab.apply(manifest, "apply", "--server-side", "--field-manager=second", *flags)

    with pytest.raises(AssertionError, match=r"conflict.*containers"):
        apply_as_two_managers(notebook())
    assert apply_as_two_managers(notebook(), "--force-conflicts")["metadata"]["generation"] == 1
    injected = json.loads(inject(json.dumps(notebook()).encode()))
    assert apply_as_two_managers(injected)["metadata"]["generation"] == 1
