"""Notebooks through a real API server: what is stored, and which updates wait for the webhook."""

import json

import pytest
from harness import eventually
from harness.cluster import OPT_IN
from harness.manifests import inject
from harness.notebooks import (
    INJECT,
    SERVER_SIDE,
    SIZE,
    STOPPED,
    ChartWebhook,
    Lab,
    from_the_form,
    plain,
)
from harness.objects import ML, container, notebook, pod, pod_spec, shm_sizes
from harness.other_webhook import other_webhook
from harness.webhook import install_notebook_crd, try_pod


@pytest.fixture(scope="module", autouse=True)
def webhook(cluster, tmp_path_factory):
    install_notebook_crd(cluster)
    with ChartWebhook(cluster, tmp_path_factory.mktemp("webhook")) as server:
        yield server


@pytest.mark.parametrize("version", ["v1", "v1beta1", "v1alpha1"])
def test_each_version_is_patched(cluster, version):
    created = Lab(cluster, plain(labels=ML) | {"apiVersion": f"kubeflow.org/{version}"}).created
    assert shm_sizes(created) == {"lab": "512Mi"}
    applied = created["metadata"]["annotations"]["shm-injector.io/applied"]
    assert applied == "added shm-injector 512Mi"


def test_a_notebook_older_than_the_opt_in_waits_for_its_next_stop(cluster):
    lab = Lab(cluster, plain(annotations={SIZE: "75%"}), labels=None)
    cluster.patch(f"/api/v1/namespaces/{lab.namespace}", {"metadata": {"labels": OPT_IN}})
    active = lab.annotate({"notebooks.kubeflow.org/last-activity": "now"}).json
    assert active["metadata"]["generation"] == 1
    assert shm_sizes(lab.annotate({STOPPED: "now"}).json) == {"lab": "768Mi"}
    lab.annotate({STOPPED: None, SIZE: None})
    assert lab.shm() == "512Mi"


def test_a_notebook_that_cannot_be_read_is_allowed_as_it_is(cluster):
    manifest = notebook(container("lab", "1e1.5"), annotations={SIZE: "1Gi"})
    assert Lab(cluster, manifest).created["spec"] == manifest["spec"]


def test_a_notebook_that_asks_conflicts_with_a_second_field_manager(cluster):
    def apply_as_two_managers(manifest, *flags):
        lab = Lab(cluster, manifest, ["apply", "--server-side", "--field-manager=first"])
        return lab.send(manifest, ["apply", "--server-side", "--field-manager=second", *flags])

    asking = plain(labels=ML)
    with pytest.raises(AssertionError, match=r"(?s)conflict.*containers"):
        apply_as_two_managers(asking)
    assert apply_as_two_managers(asking, "--force-conflicts")["metadata"]["generation"] == 1
    injected = json.loads(inject(json.dumps(asking).encode()))
    assert apply_as_two_managers(injected)["metadata"]["generation"] == 1


def test_the_guard_is_not_called_while_the_webhook_answers(cluster, webhook):
    lab = Lab(cluster, plain(labels=ML), SERVER_SIDE)
    before = webhook.server.metric("requests_total")
    lab.send(plain(labels=ML), SERVER_SIDE)
    assert webhook.server.metric("requests_total") == before + 1


@pytest.mark.parametrize("make", [plain, from_the_form])
def test_an_outage_refuses_no_update_that_keeps_our_change(cluster, webhook, make):
    lab = Lab(cluster, make(labels=ML))
    ours = shm_sizes(lab.created)

    def edit(change):
        spec = pod_spec(lab.get())
        change(spec)
        lab.patch({"spec": {"template": {"spec": spec}}})

    with webhook.down():
        lab.patch({"status": {"readyReplicas": 1}}, "/status")
        lab.annotate({"notebooks.kubeflow.org/last-activity": "now"})
        lab.patch({"metadata": {"finalizers": ["example.com/keep"], "labels": {"team": "a"}}})
        edit(lambda spec: spec["containers"][0].update(image="example.com/other"))
        edit(lambda spec: spec["containers"].append(container("side")))
        edit(lambda spec: spec["volumes"].insert(0, {"name": "more", "emptyDir": {}}))
        assert shm_sizes(lab.get()) == ours | {"side": None}
        cluster.call("DELETE", lab.path)
        lab.send(make(labels=ML), SERVER_SIDE)
        lab.patch({"metadata": {"finalizers": None}})
    assert cluster.request("GET", lab.path).status == 404


def test_an_outage_refuses_no_update_that_stops_or_starts(cluster, webhook):
    stopped = plain(labels=ML, annotations={STOPPED: "now"})
    running, halted = Lab(cluster, plain(labels=ML)), Lab(cluster, stopped)
    with webhook.down():
        assert shm_sizes(running.send(stopped)) == {"lab": None}
        assert shm_sizes(halted.send(plain(labels=ML))) == {"lab": None}


def test_an_outage_lets_the_culler_write_a_size_in_other_words(cluster, webhook):
    lab = Lab(cluster, from_the_form(annotations={SIZE: "256Mi"}, size="0.5Gi"))
    lab.annotate({SIZE: None})
    lab.stop_and_start()
    assert shm_sizes(lab.get()) == {"lab": "0.5Gi"}
    with webhook.down():
        lab.patch({"spec": from_the_form(size="512Mi")["spec"]})
        assert lab.attempt(from_the_form(size="1Gi")).returncode == 1


def test_an_outage_refuses_no_update_of_a_notebook_with_no_spec(cluster, webhook):
    empty = {key: value for key, value in plain().items() if key != "spec"}
    lab = Lab(cluster, empty)
    with webhook.down():
        assert lab.send(plain())["spec"] == plain()["spec"]


def test_the_pod_keeps_the_volume_that_an_earlier_webhook_supplies(cluster, tmp_path):
    """As the PodDefault webhook does, which refuses a Pod that has ours already."""
    volume = {"name": "theirs", "emptyDir": {"medium": "Memory", "sizeLimit": "256Mi"}}
    mount = {"name": "theirs", "mountPath": "/dev/shm"}
    patch = [
        {"op": "add", "path": "/spec/volumes/-", "value": volume},
        {"op": "add", "path": "/spec/containers/0/volumeMounts/-", "value": mount},
    ]
    probe = {"metadata": {"name": "probe"}, "spec": pod_spec(plain())}

    def supply(request):
        return "conflict on mount path /dev/shm" if b"/dev/shm" in request else patch

    with other_webhook(cluster, tmp_path, "poddefaults", supply):
        lab = Lab(cluster, plain(), labels=OPT_IN | {"poddefaults": "on"})
        path = f"/api/v1/namespaces/{lab.namespace}/pods?dryRun=All"
        eventually(lambda: "theirs" in cluster.request("POST", path, probe).text, "the webhook")
        assert lab.shm() == "256Mi"


def test_a_workspace_s_pod_follows_its_present_keys(cluster):
    """The controller of Notebooks v2 copies them anew, and we never see the Workspace."""
    path = f"/api/v1/namespaces/{cluster.create_namespace(OPT_IN)}/pods?dryRun=All"
    labels = {"notebooks.kubeflow.org/workspace-name": "lab"}
    for annotations, size in [
        ({}, "1192Mi"),
        ({SIZE: "256Mi"}, "256Mi"),
        ({INJECT: "false"}, None),
    ]:
        metadata = {"name": "ws-lab-0", "labels": labels, "annotations": annotations}
        pod = cluster.call("POST", path, {"metadata": metadata, "spec": pod_spec(from_the_form())})
        assert shm_sizes(pod) == {"lab": size}


@pytest.mark.parametrize(
    "labels",
    [
        {"notebooks.kubeflow.org/workspace-name": "lab"},
        {"notebook-name": "lab", "opendatahub.io/workbenches": "true"},
    ],
    ids=["workspace", "workbench"],
)
def test_the_pods_of_the_other_controllers_get_the_volume_and_follow_their_keys(cluster, labels):
    team = cluster.create_namespace(OPT_IN)

    def size(annotations):
        return shm_sizes(try_pod(cluster, team, pod(labels=labels, annotations=annotations)).json)

    assert size(None) == {"train": "4Gi"}
    assert size({"shm-injector.io/size": "75%"}) == {"train": "6Gi"}
    assert size({"shm-injector.io/inject": "false"}) == {"train": None}
