"""KServe's samples on its real controller and pod webhook, in its Standard mode."""

import json
from pathlib import Path

import pytest
from harness import eventually
from harness.node import PATIENCE
from harness.samples import DEFAULT, as_list, everywhere, load, reconciles, stand_in_images
from harness.upstream import given, install_crds
from harness.upstream_webhooks import kustomized, running_with_webhooks

SERVICES = "apis/serving.kserve.io/v1beta1/inferenceservices"
DEPLOYMENTS = "apis/apps/v1/deployments"
METRICS = "127.0.0.1:8444"
SKLEARN = "v1beta1/sklearn/v1/sklearn.yaml"


def upstream(path):
    return Path(given("KSERVE_SOURCE")) / path


def stock(name):
    return load(upstream("docs/samples") / name)


def apply(cluster, documents):
    cluster.run("kubectl", "apply", "--filename=-", stdin=as_list(documents))


@pytest.fixture(scope="module")
def platform(cluster, tmp_path_factory):
    command = [given("KSERVE_CONTROLLER"), f"--metrics-addr={METRICS}", "--health-probe-addr=0"]
    for pattern in ("serving.*.yaml", "clusterstoragecontainer/serving.*.yaml"):
        for path in upstream("config/crd/full").glob(pattern):
            install_crds(cluster, path)
    (settings,) = load(upstream("config/configmap/inferenceservice.yaml"))
    settings["data"]["deploy"] = json.dumps({"defaultDeploymentMode": "Standard"})
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kserve"}}
    apply(cluster, [namespace, settings])
    folder = tmp_path_factory.mktemp("kserve")
    webhooks = load(upstream("config/webhook/manifests.yaml"))
    with (
        running_with_webhooks(cluster, folder, webhooks, 9444, *command, "--webhook-port=9444"),
        stand_in_images(cluster, folder),
    ):
        for name in ("runtimes", "storagecontainers"):
            apply(cluster, kustomized(cluster, upstream("config") / name))
        yield


def component(labels):
    return labels["component"]


def assert_undisturbed(running):
    def count():
        return reconciles(running.cluster, f"http://{METRICS}/metrics", "inferenceservice")

    owned = [SERVICES, DEPLOYMENTS, "apis/apps/v1/replicasets"]
    running.assert_undisturbed(owned, {DEPLOYMENTS: count})


@pytest.mark.parametrize(
    ("name", "size", "others"),
    [
        (SKLEARN, "1Gi", []),
        ("logger/basic/sklearn-logging.yaml", "1Gi", ["agent"]),
        ("v1beta1/transformer/collocation/collocation.yaml", "512Mi", ["transformer-container"]),
    ],
)
def test_every_container_shares_half_of_the_model_servers_limit(sample, name, size, others):
    names = {"predictor": ["storage-initializer", "kserve-container", *others]}
    running, control = sample(stock(name), "true"), sample(stock(name), None)
    assert running.sizes(1, component) == everywhere(size, names)
    assert control.sizes(1, component) == everywhere(DEFAULT, names)
    assert_undisturbed(running)


def test_the_size_does_not_follow_an_agent_that_has_more_memory(sample):
    (service,) = stock("logger/basic/sklearn-logging.yaml")
    memory = {"memory": "512Mi"}
    service["spec"]["predictor"]["sklearn"]["resources"] = {"limits": memory, "requests": memory}
    sizes = sample([service], "true").sizes(1, component)
    assert sizes["predictor"]["kserve-container"] == sizes["predictor"]["agent"] == "256Mi"


def test_a_model_in_an_image_does_not_change_the_size(sample):
    (service,) = stock(SKLEARN)
    service["spec"]["predictor"]["sklearn"]["storageUri"] = "oci://localhost/busybox:test"
    running = sample([service], "true")
    names = {"predictor": ["modelcar-init", "kserve-container", "modelcar"]}
    assert running.sizes(1, component) == everywhere("1Gi", names)
    assert_undisturbed(running)


def test_a_transformer_gets_a_volume_of_its_own(sample):
    running = sample(
        stock("v1beta1/transformer/torchserve_image_transformer/transformer.yaml"), "true"
    )
    assert running.sizes(2, component) == {
        "predictor": {"storage-initializer": "1Gi", "kserve-container": "1Gi"},
        "transformer": {"kserve-container": "1Gi"},
    }
    assert_undisturbed(running)


def test_the_unsized_volume_of_the_hugging_face_runtime_is_capped(sample):
    (service,) = stock("storage/hf/hf_isvc.yaml")
    del service["spec"]["predictor"]["model"]["resources"]  # A GPU and 24Gi. The runtime has 2Gi.
    account = {"name": service["spec"]["predictor"]["serviceAccountName"]}
    documents = [{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account}, service]
    running, control = sample(documents, "true"), sample(documents, None)
    assert running.sizes(1, component)["predictor"]["kserve-container"] == "2008Mi"
    assert control.sizes(1, component)["predictor"]["kserve-container"] == "2Gi"
    assert (running.audit(), list(control.audit())) == ({}, ["uncapped"])
    assert_undisturbed(running)


def test_a_restart_of_the_deployment_is_undone_and_an_annotation_renews_the_pod(sample):
    running = sample(stock(SKLEARN), None)
    assert running.sizes(1, component)["predictor"]["kserve-container"] == DEFAULT
    running.opt_in("true")
    advice = running.audit()["default-size"]
    assert "adding an annotation; the controller undoes a change to the Deployment" in advice

    running.kubectl("rollout", "restart", "deployment")
    eventually(lambda: "restartedAt" not in str(running.items(DEPLOYMENTS)), "KServe", PATIENCE, 1)

    running.kubectl("annotate", "inferenceservice", "--all", "example.com/renewed=1")
    eventually(lambda: "example.com/renewed" in str(running.pods()), "a new pod", PATIENCE, 1)
    assert running.sizes(1, component)["predictor"]["kserve-container"] == "1Gi"
    assert running.audit() == {}


def test_the_size_annotation_of_a_service_reaches_its_pod(sample):
    (service,) = stock(SKLEARN)
    service["metadata"]["annotations"] = {"shm-injector.io/size": "75%"}
    running = sample([service], "true")
    assert running.sizes(1, component)["predictor"]["kserve-container"] == "1536Mi"
    assert_undisturbed(running)
