"""Driver upgrades by NVIDIA's GPU Operator, with GPU pods that have our volume."""

import time

import pytest
from harness.check import check, create_owner, lines
from harness.cluster import at_level
from harness.diagnosis import follow
from harness.gpu_operator import gpu_operator
from harness.install_check import follow_refusal
from harness.node import RunningRelease, busybox, granted_size, ml_pod, running_pod

DRIVERS = {"ClusterPolicy": [], "NVIDIADriver": ["--set=driver.nvidiaDriverCRD.enabled=true"]}


class Team:
    """Deployments in a namespace at the level auto."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.namespace = cluster.create_namespace(at_level("auto"))

    def deploy(self, name, gpus, labels=None):
        main = busybox()
        if gpus:
            main["resources"]["limits"]["nvidia.com/gpu"] = gpus
        manifest = ml_pod(main, restartPolicy="Always")
        manifest["metadata"]["labels"] = manifest["metadata"]["labels"] | (labels or {})
        create_owner(self.cluster, self.namespace, "Deployment", name, manifest)
        return running_pod(self.cluster, self.namespace, f"app={name}")

    def still_runs(self, pod):
        now = running_pod(self.cluster, self.namespace, f"app={pod['metadata']['labels']['app']}")
        return now["metadata"]["uid"] == pod["metadata"]["uid"]

    def finding(self):
        (line,) = lines(check(self.cluster, "-n", self.namespace), "gpu-operator")
        return line


@pytest.fixture
def team(cluster):
    made = Team(cluster)
    yield made
    cluster.run("kubectl", "delete", "deployments,pods", "--all", "-n", made.namespace)


@pytest.fixture(params=DRIVERS)
def operator(cluster, tmp_path, request):
    with gpu_operator(cluster, tmp_path, *DRIVERS[request.param]) as installed:
        yield installed


def test_our_volume_stalls_an_upgrade_until_the_cure_is_followed(cluster, operator, team):
    with RunningRelease(cluster) as release:
        release.start({"installCheck": {"enabled": False, "gpuOperator": False}})
        bystander = team.deploy("no-gpu", 0)
        opted_out = team.deploy("opted-out", 1, {"shm-injector.io/inject": "false"})
        assert (granted_size(bystander), granted_size(opted_out)) == ("512Mi", None)
        assert team.finding()["result"] == "warning"
        operator.release_driver()
        assert operator.outcome() == "upgrade-done"
        assert not team.still_runs(opted_out)

        trainer = team.deploy("trainer", 1)
        assert granted_size(trainer) == "512Mi"
        operator.release_driver()
        assert operator.outcome() == "upgrade-failed"
        assert operator.node()["spec"]["unschedulable"]
        assert team.still_runs(trainer)

        finding = team.finding()
        assert finding["result"] == "failed"
        operator.set(*(f"--set-json={value}" for value in finding["values"]))
        assert team.finding()["result"] == "passed"
        for _ in range(5):
            operator.wake()
            time.sleep(2)
            assert operator.state() == "upgrade-failed"

        follow(cluster, finding["commands"][-1:])
        assert operator.outcome() == "upgrade-done"
        assert not team.still_runs(trainer)
        assert team.still_runs(bystander)


def test_the_patch_in_the_charts_refusal_prevents_the_stall(cluster, operator, team):
    with RunningRelease(cluster) as release:
        refusal = release.install(check=False).stderr
        assert "would stall" in refusal
        follow_refusal(cluster, refusal)
        release.uninstall()
        release.start()
        trainer = team.deploy("trainer", 1)
        assert granted_size(trainer) == "512Mi"
        operator.release_driver_by_hand()
        assert operator.outcome() == "upgrade-done"
        assert not team.still_runs(trainer)


def test_a_drain_that_deletes_empty_dirs_needs_no_cure(cluster, tmp_path, team):
    drain = ["enable=true", "deleteEmptyDir=true", "podSelector=app=trainer"]
    flags = [f"--set=driver.upgradePolicy.drain.{setting}" for setting in drain]
    with gpu_operator(cluster, tmp_path, *flags) as operator, RunningRelease(cluster) as release:
        release.start()
        trainer = team.deploy("trainer", 1)
        assert (granted_size(trainer), team.finding()["result"]) == ("512Mi", "passed")
        operator.release_driver()
        assert operator.outcome() == "upgrade-done"
        assert not team.still_runs(trainer)
