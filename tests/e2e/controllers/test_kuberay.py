"""KubeRay's samples on its real operator, which mounts a /dev/shm of its own."""

from pathlib import Path

import pytest
from harness.samples import DEFAULT, load, reconciles, stand_in_images
from harness.upstream import given, install_crds
from harness.upstream_webhooks import running_with_webhooks

CLUSTERS = "apis/ray.io/v1/rayclusters"
METRICS = "127.0.0.1:8443"


def config(path):
    return Path(given("KUBERAY_SOURCE")) / "ray-operator/config" / path


@pytest.fixture(scope="module")
def platform(cluster, tmp_path_factory):
    command = [given("KUBERAY_OPERATOR"), "--enable-leader-election=false"]
    command += [f"--metrics-addr={METRICS}", "--health-probe-bind-address=0"]
    install_crds(cluster, config("crd/bases"))
    folder, webhooks = tmp_path_factory.mktemp("kuberay"), load(config("webhook/manifests.yaml"))
    with (
        running_with_webhooks(cluster, folder, webhooks, 9443, *command, ENABLE_WEBHOOKS="true"),
        stand_in_images(cluster, folder),
    ):
        yield


def node_type(labels):
    return labels["ray.io/node-type"]


def assert_undisturbed(running):
    def count():
        return reconciles(running.cluster, f"http://{METRICS}/metrics", "raycluster")

    running.assert_undisturbed([CLUSTERS], {CLUSTERS: count})


def test_its_own_volume_at_the_limit_is_kept(sample):
    documents = load(config("samples/ray-cluster.sample.yaml"))
    running, control = sample(documents, "auto"), sample(documents, None)
    assert running.sizes(2, node_type) == control.sizes(2, node_type)
    assert running.sizes(2, node_type) == {
        "head": {"ray-head": "5Gi"},
        "worker": {"wait-gcs-ready": DEFAULT, "ray-worker": "1Gi"},
    }
    assert running.audit() == {}
    assert_undisturbed(running)


def test_the_autoscaler_gets_nothing(sample):
    running = sample(load(config("samples/ray-cluster.autoscaler.yaml")), "auto")
    assert running.sizes(1, node_type) == {"head": {"ray-head": "5Gi", "autoscaler": DEFAULT}}
    assert_undisturbed(running)


def test_the_size_annotation_resizes_its_volume_even_if_it_recreates_changed_pods(sample):
    (ray,) = load(config("samples/ray-cluster.sample.yaml"))
    ray["spec"]["upgradeStrategy"] = {"type": "Recreate"}
    asking = {"annotations": {"shm-injector.io/size": "40%"}}
    ray["spec"]["headGroupSpec"]["template"]["metadata"] = asking
    running = sample([ray], "auto")
    assert running.sizes(2, node_type)["head"] == {"ray-head": "2Gi"}
    assert_undisturbed(running)


def test_a_head_for_which_it_mounts_nothing_gets_our_volume(sample):
    documents = load(config("samples/ray-cluster.autoscaler.yaml"))
    documents[0]["spec"]["headGroupSpec"]["rayStartParams"]["plasma-directory"] = "/tmp"
    running, control = sample(documents, "auto"), sample(documents, None)
    assert running.sizes(1, node_type) == {"head": {"ray-head": "2560Mi", "autoscaler": "2560Mi"}}
    assert control.sizes(1, node_type) == {"head": {"ray-head": DEFAULT, "autoscaler": DEFAULT}}
    assert (running.audit(), list(control.audit())) == ({}, ["default-size"])
    assert_undisturbed(running)


def test_the_cluster_of_a_rayjob_is_treated_alike(sample):
    documents = load(config("samples/ray-job.sample.yaml"))
    (workers,) = documents[0]["spec"]["rayClusterSpec"]["workerGroupSpecs"]
    workers["template"]["metadata"] = {"annotations": {"shm-injector.io/size": "3Gi"}}
    running = sample(documents, "auto")
    sizes = running.sizes(3, lambda labels: labels.get("ray.io/node-type", "submitter"))
    assert (sizes["head"]["ray-head"], sizes["worker"]["ray-worker"]) == ("5Gi", "3Gi")
    # It has Ray's image, and that is enough at this level.
    assert sizes["submitter"] == {"ray-job-submitter": "512Mi"}
