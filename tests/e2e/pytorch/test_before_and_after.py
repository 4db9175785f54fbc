"""Real PyTorch on a real node, with a default `helm install` and one manifest."""

import pytest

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
