"""Is it working? Each cause is brought about, named, and taken away again."""

import base64
import contextlib
import socket

import pytest
from harness import eventually
from harness.certificates import make_pair
from harness.check import check, create_pod, lines
from harness.cluster import OPT_IN
from harness.diagnosis import follow
from harness.helm import Release, only, render
from harness.objects import container, pod
from harness.other_webhook import other_webhook
from harness.webhook import REGISTRATIONS, Webhook, is_injecting, registered, try_pod


def working(cluster, namespace):
    (line,) = lines(check(cluster, "-n", namespace), "working")
    return line


def replica_of_chart(*values):
    flags = [f"--set-json={value}" for value in values]
    return only("Deployment", render({}, *flags))["spec"]["template"]


@contextlib.contextmanager
def installed(cluster, folder, replica=None):
    """A webhook on loopback, and a ready Pod that stands for it. Yields the registration's path."""
    replica = replica or replica_of_chart()
    annotations = replica["metadata"]["annotations"]
    config = annotations["shm-injector.io/config"]
    with Webhook(folder, config=config) as webhook, registered(cluster, webhook) as name:
        manifest = pod(
            container(),
            labels={"app.kubernetes.io/name": "shm-injector"},
            annotations=annotations,
        )
        namespace = cluster.create_namespace()
        create_pod(cluster, namespace, "replica", manifest)
        path = f"/api/v1/namespaces/{namespace}/pods/replica"
        ready = {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
        cluster.patch(f"{path}/status", ready)
        try:
            yield f"{REGISTRATIONS}/{name}"
        finally:
            cluster.call("DELETE", path)


def break_entry(cluster, path, namespace, client, **fields):
    entries = cluster.call("GET", path)["webhooks"]
    entries[0]["clientConfig"] |= client
    entries[0] |= {"failurePolicy": "Ignore"} | fields
    cluster.patch(path, {"webhooks": entries})
    status = 500 if fields.get("failurePolicy") == "Fail" else 201

    def is_broken():
        reply = try_pod(cluster, namespace)
        return reply.status == status and "shm-injector.io/applied" not in reply.text

    eventually(is_broken, "the change to count")


def test_a_release_with_no_ready_replica(cluster):
    with Release(cluster) as release:
        release.install({"replicaCount": 0})
        line = working(cluster, cluster.create_namespace(OPT_IN))
        assert (line["result"], line["cause"]) == ("failed", "no-ready-replica")
        assert "0 desired" in cluster.run("bash", "-c", line["commands"][0]).stdout


def test_report_mode(cluster, tmp_path):
    namespace = cluster.create_namespace(OPT_IN)
    reporting = 'config.mode="report"'
    with installed(cluster, tmp_path, replica_of_chart(reporting)):
        line = working(cluster, namespace)
    assert (line["result"], line["cause"]) == ("failed", "report-mode")
    with installed(cluster, tmp_path, replica_of_chart(reporting, *line["values"])):
        assert working(cluster, namespace)["result"] == "passed"


def test_a_probe_that_the_webhook_would_leave_alone_shows_nothing(cluster, tmp_path):
    namespace = cluster.create_namespace(OPT_IN | {"a-policy": "on"})
    patch = [{"op": "add", "path": "/spec/hostIPC", "value": True}]
    with (
        installed(cluster, tmp_path),
        other_webhook(cluster, tmp_path, "a-policy", lambda _: patch),
    ):
        eventually(lambda: "hostIPC" in try_pod(cluster, namespace).text, "the policy")
        line = working(cluster, namespace)
    assert (line["result"], line["cause"]) == ("not-checked", None)


def test_the_selector(cluster, tmp_path):
    namespace = cluster.create_namespace({"shm-injector.io/enabled": "True"})
    with installed(cluster, tmp_path):
        assert working(cluster, cluster.create_namespace())["result"] == "not-checked"
        line = working(cluster, namespace)
        assert (line["result"], line["cause"]) == ("failed", "selector")
        follow(cluster, line["commands"])
        eventually(lambda: is_injecting(cluster, namespace), "the label to count")
        assert working(cluster, namespace)["result"] == "passed"


@pytest.fixture
def wrong_ca(tmp_path):
    """What the API server meets when it reaches another server than ours."""
    certificate = make_pair(tmp_path, "other").certificate
    return {"caBundle": base64.b64encode(certificate.read_bytes()).decode()}


def test_the_ca_bundle_and_the_network(cluster, tmp_path, wrong_ca):
    namespace = cluster.create_namespace(OPT_IN)
    with installed(cluster, tmp_path) as path, socket.create_server(("127.0.0.1", 0)) as silent:
        break_entry(cluster, path, namespace, {"caBundle": None})
        assert working(cluster, namespace)["cause"] == "ca-bundle"
        break_entry(cluster, path, namespace, wrong_ca, failurePolicy="Fail")
        assert working(cluster, namespace)["cause"] == "ca-bundle"
        break_entry(cluster, path, namespace, wrong_ca)
        assert working(cluster, namespace)["cause"] == "call-failed"
        url = f"https://127.0.0.1:{silent.getsockname()[1]}/mutate"
        break_entry(cluster, path, namespace, {"url": url}, timeoutSeconds=1)
        assert working(cluster, namespace)["cause"] == "unreachable"
