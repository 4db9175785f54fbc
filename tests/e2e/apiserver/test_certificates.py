"""Replicas make, renew and heal their certificates through a real API server."""

import base64
import contextlib
import datetime
import shutil
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import eventually
from harness.certificates import make_pair
from harness.replicas import LocalRelease
from harness.shifted_clock import shifted_clock
from harness.sockets import plain
from harness.webhook import is_injecting

SHORT_LIVES = ("--cert-lifetime", "9s", "--ca-lifetime", "21s", "--ca-grace-period", "3s")


@pytest.fixture
def release(cluster, tmp_path):
    with contextlib.closing(LocalRelease(cluster, tmp_path)) as made:
        yield made


def test_replicas_that_start_together_agree_on_one_ca(cluster, release):
    # With no Secret they all wait, and its creation wakes them at the same moment.
    cluster.call("DELETE", release.secret)
    replicas = [release.start_replica() for _ in range(4)]
    eventually(lambda: all(r.metric("certificate_secret_missing") for r in replicas), "waiting")
    assert not any(replica.is_ready() for replica in replicas)
    release.create_secret()
    release.start(0)
    data = release.secret_data()
    assert sorted(data) == ["ca.crt", "ca.key", "tls.crt", "tls.key"]
    assert release.ca_bundles() == [data["ca.crt"]] * 2
    assert {release.presented(replica) for replica in replicas} == {data["tls.crt"]}
    assert sum(replica.log.count("made a new CA") for replica in replicas) == 1
    assert is_injecting(cluster, release.name)


def test_a_replica_is_not_ready_until_the_api_server_can_trust_it(cluster, release):
    cluster.call("DELETE", release.registration)
    replica = release.start_replica()
    eventually(lambda: replica.metric("certificate_renewal_failures_total") >= 3, "retries")
    assert replica.ops("/readyz") == (503, "the API server cannot trust us yet\n")
    assert replica.ops("/healthz")[0] == 200
    replica.wait_for_log(f"MutatingWebhookConfiguration {release.name} does not exist")
    release.create_registration()
    release.start(0)
    assert is_injecting(cluster, release.name)


def test_no_pod_is_missed_while_leaf_and_ca_are_renewed_again_and_again(cluster, release):
    release.start(2, *SHORT_LIVES)
    authorities, leaves = set(), set()

    def has_renewed_enough():
        authorities.add(release.secret_data()["ca.crt"])
        # Open connections would hide a bad certificate, so each replica gets a new handshake.
        leaves.update(release.presented(replica) for replica in release.replicas)
        return len(authorities) >= 4

    def create_pods():
        results = []
        while not watching.done():
            results.append(is_injecting(cluster, release.name))
        return results

    with ThreadPoolExecutor(5) as pool:
        watching = pool.submit(eventually, has_renewed_enough, "three new CAs", timeout=180)
        clients = [pool.submit(create_pods) for _ in range(4)]
    watching.result()
    results = [injected for client in clients for injected in client.result()]
    print(f"{len(results)} pods across {len(authorities)} CAs and {len(leaves)} certificates")
    assert results
    assert results.count(False) == 0
    assert len(leaves) > len(authorities)
    assert release.ca_bundles()[0].count("BEGIN CERTIFICATE") <= 3


def garbage(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "damage",
    [
        None,
        {"ca.key": garbage("not a key")},
        {"tls.crt": garbage("-----BEGIN CERTIFICATE-----\nAAAA")},
        {"ca.crt": None, "tls.key": None},
    ],
    ids=["emptied", "corrupt-ca", "corrupt-leaf", "half-gone"],
)
def test_a_damaged_secret_gets_the_keys_in_memory_back(cluster, release, damage):
    release.start()
    before = release.secret_data()
    cluster.patch(release.secret, {"data": damage})
    eventually(lambda: release.secret_data() == before, "the same keys to be back")


def test_secret_and_ca_bundle_wiped_at_once_come_back_the_same(cluster, release):
    release.start()
    before = release.secret_data(), release.ca_bundles()
    cluster.call("PUT", release.secret, {"metadata": {"name": "tls"}})
    bare = release.bare_registration()

    def replace_registration():
        bare["metadata"] = cluster.call("GET", release.registration)["metadata"]
        return cluster.request("PUT", release.registration, bare).status == 200

    eventually(replace_registration, "the registration to be replaced")
    eventually(lambda: (release.secret_data(), release.ca_bundles()) == before, "both to heal")
    eventually(lambda: is_injecting(cluster, release.name), "pods to be patched")


def test_a_deleted_secret_is_never_created_but_is_filled_when_it_is_back(cluster, release):
    release.start(2, "--cert-lifetime", "9s")
    before = release.secret_data()
    cluster.call("DELETE", release.secret)
    for replica in release.replicas:
        eventually(lambda r=replica: r.metric("certificate_secret_missing") == 1, "the metric")
        replica.wait_for_log("helm upgrade restores it")
    first = release.presented(replica)
    eventually(lambda: release.presented(replica) != first, "a renewal from memory")
    assert cluster.request("GET", release.secret).status == 404
    assert replica.is_ready()
    assert is_injecting(cluster, release.name)

    newcomer = release.start_replica("--cert-lifetime", "9s")
    release.create_secret()
    eventually(newcomer.is_ready, "the new replica to be ready")
    assert release.secret_data()["ca.key"] == before["ca.key"]
    assert replica.metric("certificate_secret_missing") == 0


def test_an_outage_of_the_api_server_leaves_replicas_ready_and_renewing(cluster, release):
    release.start(2, "--cert-lifetime", "9s")
    replica, bundle = release.replicas[0], release.ca_bundles()[0]
    cluster.control("stop-apiserver")
    try:
        first = release.presented(replica, bundle)
        eventually(lambda: release.presented(replica, bundle) != first, "a renewal from memory")
        assert replica.metric("certificate_renewal_failures_total") > 0
        assert all(each.is_ready() for each in release.replicas)
    finally:
        cluster.control("start-apiserver")
    cluster.patch(release.secret, {"data": None})
    eventually(lambda: release.secret_data().get("ca.crt") == bundle, "the Secret to heal")
    assert is_injecting(cluster, release.name)


def test_a_rotated_token_is_read_again(cluster, release):
    release.start(1)
    before, old_token = release.secret_data(), (release.account / "token").read_text()
    release.rotate_token()
    eventually(lambda: cluster.request("GET", release.secret, token=old_token).status == 401, "401")
    cluster.patch(release.secret, {"data": None})
    eventually(lambda: release.secret_data() == before, "a write with the new token")


def test_replicas_with_no_keys_replace_a_ca_that_is_lost_for_good(cluster, release):
    release.start(1)
    lost = release.secret_data()["ca.crt"]
    with release.replicas.pop() as old, plain(old.port) as idle:
        # A connection keeps it draining, during which it must no longer write its keys back.
        tls = ssl.create_default_context(cadata=lost)
        with tls.wrap_socket(idle, server_hostname="127.0.0.1"):
            old.process.terminate()
            old.wait_for_log("waiting for connections to end")
            cluster.patch(release.secret, {"data": None})
            release.start(1)
            assert old.process.poll() is None
    assert release.ca_bundles() == [release.secret_data()["ca.crt"]] * 2 != [lost] * 2
    assert is_injecting(cluster, release.name)


def test_missing_permissions_are_named_in_the_log(cluster, release):
    cluster.run("kubectl", "delete", "rolebinding", release.name, "-n", release.name)
    replica = release.start_replica()
    replica.wait_for_log("cannot get resource 'secrets'")
    assert not replica.is_ready()


@pytest.mark.parametrize("days_ahead", [2 / 24, -100], ids=["2 hours ahead", "100 days behind"])
def test_certificates_follow_the_api_servers_clock(cluster, release, tmp_path, days_ahead):
    """The Secret starts with keys that are dated by the replica's clock."""
    release.start(1)
    release.replicas.pop().stop()
    pair, shift = make_pair(tmp_path), -datetime.timedelta(days=days_ahead)
    shutil.copy(pair.certificate, release.account / "ca.crt")
    with shifted_clock(cluster, pair, shift) as port:
        replica = release.start_replica(api_port=port)
        eventually(replica.is_ready, "the replica to be ready")
    (tmp_path / "bundle.pem").write_text(release.ca_bundles()[0])
    presented = ssl.get_server_certificate(("127.0.0.1", replica.port))
    api_time = str(int(time.time() + shift.total_seconds()))
    verify = ["openssl", "verify", "-attime", api_time, "-CAfile", tmp_path / "bundle.pem"]
    subprocess.run(verify, input=presented, text=True, check=True)
    replica.wait_for_log("our clock differs from the API server's")
