"""A PodDefault that supplies /dev/shm, through Kubeflow's own webhook."""

import json

import pytest
from harness import BINARY, PREVIOUS_BINARY, eventually
from harness.cluster import OPT_IN
from harness.kubeflow import PROFILE, pod_default_webhook, pods_in
from harness.notebooks import SHM_MOUNT, SIZE, ChartWebhook, plain
from harness.objects import ML

WANTS_IT = {"add-shm": "true"}


@pytest.fixture(scope="module")
def webhook(cluster, tmp_path_factory):
    with (
        pod_default_webhook(cluster, tmp_path_factory.mktemp("poddefaults")),
        ChartWebhook(cluster, tmp_path_factory.mktemp("webhook")) as server,
    ):
        yield server


@pytest.fixture
def new_lab(running_lab, webhook):
    def make(manifest, size="256Mi"):
        empty_dir = {"medium": "Memory"} | ({"sizeLimit": size} if size else {})
        pod_default = {
            "apiVersion": "kubeflow.org/v1alpha1",
            "kind": "PodDefault",
            "metadata": {"name": "add-shm"},
            "spec": {
                "selector": {"matchLabels": WANTS_IT},
                "volumes": [{"name": "dshm", "emptyDir": empty_dir}],
                "volumeMounts": [SHM_MOUNT],
            },
        }
        return running_lab(manifest, labels=OPT_IN | PROFILE, beside=[pod_default])

    return make


def refusal_of(lab):
    def find():
        path = f"/api/v1/namespaces/{lab.namespace}/events?fieldSelector=reason=FailedCreate"
        return [event["message"] for event in lab.cluster.call("GET", path)["items"]]

    message = eventually(find, "the Pod to be refused")[0]
    assert not pods_in(lab.cluster, lab.namespace)
    return message


@pytest.mark.parametrize(("size", "with_us"), [("256Mi", "256Mi"), (None, "988Mi")])
def test_a_notebook_starts_with_us_as_it_does_without(new_lab, webhook, size, with_us):
    with webhook.down():
        assert new_lab(plain(labels=WANTS_IT), size).shm() == size
    assert new_lab(plain(labels=WANTS_IT), size).shm() == with_us


def test_one_that_release_0_3_0_kept_from_starting_starts_after_a_stop(new_lab, webhook):
    with webhook.running_as(binary=PREVIOUS_BINARY):
        lab = new_lab(plain(labels=WANTS_IT))
        assert "conflict on mount path /dev/shm" in refusal_of(lab)
    lab.stop_and_start()
    assert lab.shm() == "256Mi"


@pytest.mark.parametrize(
    "keys", [{"labels": ML}, {"annotations": {SIZE: "75%"}}], ids=["label", "size"]
)
def test_the_tools_name_the_conflict_of_one_that_asks_and_their_cure_works(new_lab, keys):
    manifest = plain("1Gi", keys.get("labels", {}) | WANTS_IT, keys.get("annotations"))
    lab = new_lab(manifest)
    run = lab.cluster.run
    doctor = run(BINARY, "doctor", "--log", "-", stdin=refusal_of(lab), check=False)
    command = [BINARY, "explain", "--cluster", "-n", lab.namespace, "-"]
    explain = run(*command, stdin=json.dumps(manifest), check=False)
    for result in (doctor, explain):
        words = " ".join(result.stdout.split())
        assert result.returncode == 1
        assert "PodDefault" in words
        assert f"remove shm-injector.io/workload and {SIZE}" in words
    lab.send(plain(labels=WANTS_IT))
    lab.stop_and_start()
    assert lab.shm() == "256Mi"
