"""The chart's mode certManager, on the real cert-manager."""

import base64

import pytest
from harness import eventually
from harness.cert_manager import cert_manager, create_issuer, renew
from harness.helm import CHART
from harness.node import PATIENCE, RunningRelease
from harness.traffic import Traffic


@pytest.fixture(scope="module", autouse=True)
def controllers(cluster, tmp_path_factory):
    with cert_manager(cluster, tmp_path_factory.mktemp("cert-manager")):
        yield


def served(release):
    """The API server keeps its connections, so these handshakes stand for its next one."""
    return {each.certificate(release.ca_pem())["serialNumber"] for each in release.replicas()}


def renew_leaf(release):
    before = served(release)
    renew(release.cluster, release.namespace, "shm-injector")
    eventually(lambda: not served(release) & before, "the new certificate", PATIENCE, 0.2)


def secret_of(release, name):
    return release.cluster.call("GET", f"/api/v1/namespaces/{release.namespace}/secrets/{name}")


@pytest.mark.parametrize("ca", ["shm-injector-ca", "admins-ca"])
def test_it_issues_injects_and_renews_with_no_pod_missed(cluster, ca, record_property):
    with RunningRelease(cluster, checked=True) as release:
        issuer = create_issuer(release, ca) if ca == "admins-ca" else {}
        release.install(
            {"certificates": {"mode": "certManager", "certManager": {"issuerRef": issuer}}}
        )
        assert release.try_pod() == "512Mi"
        first = secret_of(release, ca)["data"]

        with Traffic(release) as traffic:
            traffic.wait_for_more(500)
            renew_leaf(release)
            renew(cluster, release.namespace, ca)
            renew_leaf(release)
            traffic.wait_for_more(1500)
        record_property(ca, traffic.summary())
        assert (traffic.failures, traffic.missed, traffic.failed_open) == ([], 0, 0)

        second = secret_of(release, ca)["data"]
        assert second["tls.crt"] != first["tls.crt"]
        assert (second["tls.key"] == first["tls.key"]) is (ca == "shm-injector-ca")
        assert base64.b64decode(second["tls.crt"]).decode() in release.ca_pem()
        assert len(set(release.ca_bundles())) == 1
        assert [each.status()["restartCount"] for each in release.replicas()] == [0, 0]

        # Helm 4 applies on the server, where cert-manager now owns the caBundle.
        release.helm("upgrade", CHART, "--reset-then-reuse-values", "--set=config.size.percent=75")
        eventually(lambda: release.try_pod() == "768Mi", "the new replicas", PATIENCE)


def test_an_issuer_that_never_issues_fails_the_install(cluster):
    absent = {"mode": "certManager", "certManager": {"issuerRef": {"name": "absent"}}}
    with RunningRelease(cluster, checked=True) as release:
        values = {"certificates": absent, "installCheck": {"timeoutSeconds": 1}}
        assert "install-check.shm-injector.io" in release.install(values, check=False).stderr
        assert release.try_pod() is None
