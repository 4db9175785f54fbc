"""Installs that differ from the default."""

import base64
import subprocess

from harness import eventually
from harness.certificates import make_pair
from harness.node import PATIENCE, RunningRelease, ml_pod


def issue_secret(authority, name, serial):
    """The data of a TLS Secret."""
    folder = authority.key.parent
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa", "-subj", "/CN=webhook"]
    command += ["-CA", authority.certificate, "-CAkey", authority.key, "-set_serial", serial]
    command += ["-addext", f"subjectAltName={name}", "-addext", "basicConstraints=CA:false"]
    command += ["-keyout", "tls.key", "-out", "tls.crt"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return {
        file.name: base64.b64encode(file.read_bytes()).decode() for file in folder.glob("tls.*")
    }


def test_a_supplied_secret_is_reloaded_through_the_kubelet(new_release, tmp_path):
    release, authority = new_release, make_pair(tmp_path, "ca")
    ca = authority.certificate.read_text()
    secrets = f"/api/v1/namespaces/{release.namespace}/secrets"
    name = f"DNS:shm-injector.{release.namespace}.svc"
    first, second = (issue_secret(authority, name, serial) for serial in ("1", "2"))
    release.cluster.call("POST", secrets, {"metadata": {"name": "own"}, "data": first})
    supplied = {"mode": "secret", "secret": {"name": "own", "caBundle": ca}}
    (replica,) = release.start({"replicaCount": 1, "certificates": supplied}).replicas()

    release.cluster.patch(f"{secrets}/own", {"data": {"tls.crt": second["tls.crt"]}})
    eventually(lambda: "does not match" in replica.logs(), "the mismatch in the log", PATIENCE, 1)
    assert replica.certificate(ca)["serialNumber"] == "01"

    release.cluster.patch(f"{secrets}/own", {"data": second})
    eventually(lambda: replica.certificate(ca)["serialNumber"] == "02", "a reload", PATIENCE, 1)
    assert release.try_pod() == "512Mi"
    assert replica.status()["restartCount"] == 0


def test_the_host_network_serves_beside_the_kubelet_and_rolls_on_a_full_cluster(cluster):
    values = {"replicaCount": 1, "hostNetwork": {"enabled": True}}
    with RunningRelease(cluster, namespace_labels=None) as release:
        # An idle connection would hold the only node's ports for 90 s.
        values |= {"server": {"drainDelaySeconds": 0, "drainTimeoutSeconds": 1}}
        (replica,) = release.start(values).replicas()
        assert replica.address("webhook") == (replica.get()["status"]["hostIP"], 10271)

        release.upgrade(values | {"config": {"size": {"percent": 25}}})
        release.wait_for_rollout()
        eventually(lambda: release.try_pod() == "256Mi", "the new replica to be called")


def test_failure_policy_fail_refuses_pods_in_an_outage_and_can_come_back(new_release):
    release = new_release
    values = {"webhook": {"failurePolicy": "Fail"}, "replicaCount": 0}
    release.install(values)
    path = f"/api/v1/namespaces/{release.team}/pods?dryRun=All"

    def create():
        return release.cluster.request("POST", path, ml_pod())

    eventually(lambda: "pods.shm-injector.io" in create().text, "pods to be refused")
    assert create().status == 500

    # Its own namespace is excluded even if someone labels it.
    release.kubectl("label", "namespace", release.namespace, "shm-injector.io/enabled=true")
    release.upgrade(values | {"replicaCount": 1})
    eventually(lambda: create().status == 201, "pods to be admitted", PATIENCE)
    assert release.try_pod() == "512Mi"
