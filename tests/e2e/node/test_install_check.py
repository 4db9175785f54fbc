"""`helm install` and `helm upgrade` fail if the API server cannot call the new replicas."""

import contextlib

from harness.helm import HELM_3, HELM_4
from harness.install_check import FAILED_CALL, REFUSED, firewall, follow_refusal
from harness.neighbours import AUTO, Neighbours
from harness.node import RunningRelease

ONE = {"replicaCount": 1}


def failure_of(action, values, *flags):
    result = action(ONE | values, *flags, check=False)
    assert result.returncode != 0, result.stdout
    return result.stdout + result.stderr


def test_an_install_behind_a_firewall_fails_and_the_next_upgrade_passes(cluster):
    blocked = {"ports": {"webhook": 9443}}
    with RunningRelease(cluster, helm=HELM_3, checked=True) as release:
        with firewall(cluster, 9443):
            assert FAILED_CALL in failure_of(release.install, blocked)
            assert release.try_pod() is None
            release.kubectl("create", "configmap", "not-ours")

        release.upgrade(ONE | blocked, "--wait")
        assert release.try_pod() == "512Mi"
        hooks = "--selector=app.kubernetes.io/name=shm-injector-install-check"
        assert release.kubectl("get", "jobs,configmaps", hooks).stdout == ""


def test_old_replicas_cannot_answer_for_new_ones(cluster):
    with RunningRelease(cluster, helm=HELM_4, checked=True) as release:
        release.install(ONE)
        # This and the check leave the API server with open connections to the old replica.
        assert release.try_pod() == "512Mi"
        with firewall(cluster, 9443):
            assert FAILED_CALL in failure_of(release.upgrade, {"ports": {"webhook": 9443}})

        assert "old replicas still serve" in failure_of(release.upgrade, REFUSED)


def test_an_install_whose_replicas_never_start_fails_with_the_api_server_s_error(cluster):
    with RunningRelease(cluster, checked=True) as release:
        assert FAILED_CALL in failure_of(release.install, REFUSED)


def test_both_helms_print_why_the_gpu_operator_would_stall_and_its_cure_works(cluster):
    with contextlib.ExitStack() as stack:
        release = stack.enter_context(RunningRelease(cluster))
        neighbours = Neighbours(cluster, stack)
        neighbours.define("ClusterPolicy")
        neighbours.add("ClusterPolicy", "policy", {"driver": {"upgradePolicy": AUTO}})
        for helm in (HELM_3, HELM_4):
            release.helm_program = helm
            refusal = failure_of(release.upgrade, {}, "--install")
            assert "will not evict a GPU pod" in refusal
            assert "--set-json driver.upgradePolicy.gpuPodDeletion.deleteEmptyDir=true" in refusal
        assert cluster.request("GET", release.registration_path).status == 404
        follow_refusal(cluster, refusal)
        release.upgrade({"replicaCount": 0}, "--install")
        assert release.registration()
        hooks = "--selector=app.kubernetes.io/name=shm-injector-gpu-operator-check"
        assert release.kubectl("get", "pods,clusterroles,clusterrolebindings", hooks).stdout == ""
