"""The last release, running, is upgraded and rolled back as docs/upgrading.md says."""

import os
import subprocess

import pytest
from harness import PREVIOUS, PREVIOUS_BINARY, ROOT, eventually
from harness.helm import CHART, HELM_3, HELM_4, IMAGE
from harness.node import PATIENCE, RunningRelease
from harness.traffic import Traffic

OLD_CHART = PREVIOUS / "charts/shm-injector"


@pytest.fixture(scope="module", autouse=True)
def old_image(cluster, tmp_path_factory):
    archive = tmp_path_factory.mktemp("image") / "previous.tar"
    env = os.environ | {"SHM_INJECTOR": str(PREVIOUS_BINARY), "IMAGE_TAG": "previous"}
    subprocess.run([ROOT / "scripts/offline-image", archive], env=env, check=True)
    cluster.run(ROOT / "scripts/one-node-cluster", "load", archive)


@pytest.mark.parametrize("helm", [HELM_3, HELM_4], ids=["helm3", "helm4"])
def test_no_pod_is_missed(cluster, helm):
    with RunningRelease(cluster, helm=helm, checked=True) as release:
        old = {"image": IMAGE["image"] | {"tag": "previous"}, "config": {"size": {"percent": 25}}}
        release.install(old, "--wait", chart=OLD_CHART)
        eventually(release.try_pod, "the API server to call the webhook", PATIENCE)
        keys = release.keys()
        refused = release.helm("upgrade", CHART, "--reuse-values", check=False)
        assert "--reset-then-reuse-values" in refused.stderr

        def replace_replicas(traffic, port, *command):
            before = release.replicas()
            release.helm(*command)
            release.wait_for_rollout()
            for replica in before:
                eventually(
                    lambda r=replica: cluster.request("GET", r.path).status == 404,
                    "its end",
                    PATIENCE,
                )
            traffic.wait_for_more(1000)
            assert [each.address("webhook")[1] for each in release.replicas()] == [port] * 2

        with Traffic(release) as traffic:
            traffic.wait_for_more(500)
            upgrade = ["upgrade", CHART, "--reset-then-reuse-values", "--set=image.tag=test"]
            replace_replicas(traffic, 443, *upgrade)
            replace_replicas(traffic, 10250, "rollback")
        print(traffic.summary())
        assert (traffic.failures, traffic.failed_open) == ([], 0)
        assert traffic.sizes.keys() == {"256Mi"}
        assert release.keys() == keys
