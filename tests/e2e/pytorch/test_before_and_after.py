"""Real PyTorch on a real node, with a default `helm install` and one manifest."""

import pytest
from harness import eventually
from harness.diagnosis import audit, follow
from harness.node import granted_size

WORKLOADS = [("data_loader.py", "loaded 512 images"), ("share_model.py", "shared 128 MB")]


@pytest.mark.parametrize(("script", "success"), WORKLOADS)
def test_it_fails_until_the_namespace_opts_in(release, start_pod, pytorch_pod, script, success):
    manifest = pytorch_pod(f"exec python {script}")
    before = start_pod(release.cluster.create_namespace(), manifest)
    after = start_pod(release.team, manifest)

    assert before.wait_for("Succeeded", "Failed") == "Failed"
    assert "unable to allocate shared memory(shm)" in before.logs()
    assert after.wait_for("Succeeded", "Failed") == "Succeeded", after.logs()
    assert success in after.logs()


def test_an_unlabelled_gpu_pod_fails_at_true_and_passes_at_auto(release, start_pod, pytorch_pod):
    cluster = release.cluster
    cluster.patch("/api/v1/nodes/node/status", {"status": {"capacity": {"nvidia.com/gpu": "2"}}})
    namespace = cluster.create_namespace({"shm-injector.io/enabled": "true"})
    manifest = pytorch_pod("exec python data_loader.py")
    del manifest["metadata"]["labels"]
    manifest["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] = 1

    before = start_pod(namespace, manifest)
    assert before.wait_for("Succeeded", "Failed") == "Failed"
    assert "unable to allocate shared memory(shm)" in before.logs()

    (finding,) = audit("-n", namespace, env=cluster.env)["findings"]
    assert (finding["code"], finding["cause"]) == ("failed", "level-too-low")
    follow(cluster, finding["commands"])
    dry_run = f"/api/v1/namespaces/{namespace}/pods?dryRun=All"
    eventually(lambda: granted_size(cluster.call("POST", dry_run, manifest)), "the new level")
    after = start_pod(namespace, manifest)
    assert after.wait_for("Succeeded", "Failed") == "Succeeded", after.logs()
