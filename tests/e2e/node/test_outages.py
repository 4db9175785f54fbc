"""Outages may miss pods, but fail no request and end by themselves. The misses are printed."""

import contextlib

import pytest
from harness import eventually
from harness.helm import HELM_3
from harness.node import PATIENCE, RunningRelease
from harness.traffic import Traffic


@pytest.fixture(scope="module")
def release(cluster):
    """Under Helm 3, whose --force replaces every resource."""
    with RunningRelease(cluster, helm=HELM_3) as installed:
        yield installed.start()


@pytest.fixture
def outage(release, record_property, request):
    @contextlib.contextmanager
    def under_traffic():
        with Traffic(release) as traffic:
            traffic.wait_for_more(500)
            yield traffic
            release.wait_for_rollout()
            traffic.wait_until_none_is_missed()
        record_property(request.node.name, traffic.summary())
        assert traffic.failures == []
        # The alert counts on this.
        assert traffic.failed_open >= traffic.missed

    return under_traffic


def test_a_replica_killed_by_sigkill(release, outage):
    with outage():
        replica = release.busiest_replica()
        replica.kill()

        def is_back():
            status = replica.status()
            return status["restartCount"] == 1 and status["ready"]

        eventually(is_back, "the replica to restart", PATIENCE)


def test_helm_upgrade_with_force(release, outage):
    keys, bundles = release.keys(), release.ca_bundles()
    generation = release.registration()["metadata"]["generation"]
    with outage():
        release.upgrade({}, "--force")
        eventually(lambda: release.ca_bundles() == bundles, "the same caBundle to be back")
        eventually(lambda: release.keys() == keys, "the same keys to be back")
    assert release.registration()["metadata"]["generation"] >= generation + 2, "nothing was wiped"


def test_all_replicas_down(release, outage):
    with outage() as traffic:
        release.kubectl("scale", "deployment/shm-injector", "--replicas=0")
        eventually(lambda: traffic.missed >= 500, "pods to be created unpatched", PATIENCE)
        release.kubectl("scale", "deployment/shm-injector", "--replicas=2")
