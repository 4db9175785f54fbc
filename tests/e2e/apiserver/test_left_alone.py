"""Pods that work without us, and that our usual change would harm."""

import pytest
import yaml
from harness.cluster import at_level
from harness.manifests import CASES
from harness.webhook import Webhook, registered, try_pod

PODS = {
    each["metadata"]["name"]: each
    for each in yaml.safe_load_all((CASES / "left-alone.yaml").read_text())
}


@pytest.fixture(scope="module")
def admit(cluster, tmp_path_factory):
    cluster.ensure_runtime_classes("kata-cc", "gvisor-gpu")
    team = cluster.create_namespace(at_level("auto"))
    with Webhook(tmp_path_factory.mktemp("webhook")) as server, registered(cluster, server):
        yield lambda manifest: try_pod(cluster, team, manifest).json


@pytest.mark.parametrize("name", PODS)
def test_it_is_left_as_it_is(admit, name):
    admitted, written = admit(PODS[name]), PODS[name]
    assert admitted["metadata"].get("annotations") == written["metadata"].get("annotations")
    empty_dirs = [each for each in admitted["spec"].get("volumes", []) if "emptyDir" in each]
    assert empty_dirs == written["spec"].get("volumes", [])


def test_a_pod_with_a_scratch_volume_keeps_joblib_there(admit):
    admitted = admit(yaml.safe_load((CASES / "joblib-scratch.yaml").read_text()))
    annotations = admitted["metadata"]["annotations"]
    assert annotations["shm-injector.io/applied"] == "added shm-injector 1907Mi"
    assert "held at 1907Mi to keep joblib on disk" in annotations["shm-injector.io/reason"]
    assert "env" not in admitted["spec"]["containers"][0]
