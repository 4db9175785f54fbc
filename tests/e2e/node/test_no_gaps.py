"""Planned changes miss no pod and fail no request. The five tests create over 10,000 pods."""

import contextlib

import pytest
from harness import eventually
from harness.node import PATIENCE
from harness.traffic import Traffic

PODS_BEFORE, PODS_AFTER = 500, 1500
LARGER = {"config": {"size": {"percent": 75}}, "ports": {"webhook": 10250}}


@pytest.fixture
def without_a_gap(release, record_property, request):
    @contextlib.contextmanager
    def under_traffic():
        with Traffic(release) as traffic:
            traffic.wait_for_more(PODS_BEFORE)
            yield traffic
            traffic.wait_for_more(PODS_AFTER)
        record_property(request.node.name, traffic.summary())
        assert (traffic.failures, traffic.missed, traffic.failed_open) == ([], 0, 0)

    return under_traffic


@contextlib.contextmanager
def replacing(release, replicas):
    """Waits until the body has had these replicas replaced, and each has exited with 0."""
    for replica in replicas:
        # Keeps the pod's status to be read after it has ended.
        release.cluster.patch(replica.path, {"metadata": {"finalizers": ["example.com/test"]}})
    yield
    for replica in replicas:
        replica.wait_for("Succeeded", "Failed")
        status = replica.status()
        release.cluster.patch(replica.path, {"metadata": {"finalizers": None}})
        assert (status["state"]["terminated"]["exitCode"], status["restartCount"]) == (0, 0)
    release.wait_for_rollout()


def test_a_rolling_restart(release, without_a_gap):
    with without_a_gap(), replacing(release, release.replicas()):
        release.kubectl("rollout", "restart", "deployment/shm-injector")


def test_a_deleted_replica(release, without_a_gap):
    with without_a_gap():
        busiest = release.busiest_replica()
        with replacing(release, [busiest]):
            busiest.delete()


def test_an_upgrade_with_a_changed_configuration_and_port(release, without_a_gap):
    with without_a_gap() as traffic, replacing(release, release.replicas()):
        release.upgrade(LARGER)
    assert traffic.sizes.keys() == {"512Mi", "768Mi"}
    assert release.try_pod() == "768Mi"


def test_a_rollback(release, without_a_gap):
    if release.try_pod() != "768Mi":
        release.upgrade(LARGER)
        release.wait_for_rollout()
    with without_a_gap(), replacing(release, release.replicas()):
        release.helm("rollback", "1")
    assert release.try_pod() == "512Mi"


def test_renewals_of_leaf_and_ca(release, without_a_gap):
    lifetimes = {"caLifetime": "60s", "certLifetime": "18s", "caGracePeriod": "6s"}
    # Not an upgrade, whose draining replicas would still issue for the old lifetimes.
    release.uninstall()
    release.start({"certificates": {"selfManaged": lifetimes}})
    served = {replica: [] for replica in release.replicas()}

    def each_has_served_under_three_cas():
        # The API server keeps its connections, so these handshakes stand for its next one.
        for replica, certificates in served.items():
            certificates.append(replica.certificate(release.ca_pem()))
        return all(len({each["issuer"] for each in seen}) >= 3 for seen in served.values())

    with without_a_gap():
        eventually(each_has_served_under_three_cas, "two renewals of the CA", PATIENCE, 0.5)
    for replica, certificates in served.items():
        assert len({each["serialNumber"] for each in certificates}) >= 5
        assert replica.status()["restartCount"] == 0
