"""`audit` against a real API server and the real webhook."""

import contextlib
import json
import time

import pytest
from harness import eventually
from harness.cluster import OPT_IN, control_plane
from harness.diagnosis import audit, codes, follow, run_tool
from harness.objects import container, pod, shm_sizes
from harness.webhook import Webhook, is_injecting, registered

CONFIG = "size: {percent: 75}\n"
MOUNT = [{"name": "shm", "mountPath": "/dev/shm"}]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """One of its own, since an audit sees every registration."""
    with control_plane(tmp_path_factory.mktemp("control-plane")) as started:
        yield started


@pytest.fixture
def install(cluster, tmp_path):
    """Starts and registers the webhook, with a ready Pod that carries its configuration."""
    with contextlib.ExitStack() as stack:

        def start(config=CONFIG):
            webhook = stack.enter_context(Webhook(tmp_path, config=config))
            stack.enter_context(registered(cluster, webhook))
            labels = {"app.kubernetes.io/name": "shm-injector"}
            manifest = pod(labels=labels, annotations={"shm-injector.io/config": config})
            path = path_of(create(cluster, cluster.create_namespace(), manifest))
            stack.callback(cluster.call, "DELETE", path)
            ready = {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
            cluster.patch(f"{path}/status", ready)
            return webhook

        yield start


def create(cluster, namespace, manifest=None):
    return cluster.call("POST", f"/api/v1/namespaces/{namespace}/pods", manifest or pod())


def path_of(created):
    return "/api/v1/namespaces/{namespace}/pods/{name}".format(**created["metadata"])


def next_second():
    """The API server's timestamps have no fractions."""
    time.sleep(1.05)


def with_volume(size, *others, limit="8Gi", **options):
    volume = {"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": size}}
    return pod(container(limit=limit, volumeMounts=MOUNT), *others, volumes=[volume], **options)


def only_finding(cluster, namespace, *flags):
    (finding,) = audit("-n", namespace, *flags, env=cluster.env)["findings"]
    return finding


def assert_the_fix_works(cluster, created, cause):
    namespace = created["metadata"]["namespace"]
    finding = only_finding(cluster, namespace)
    assert (finding["code"], finding["cause"], finding["size"]) == ("default-size", cause, "6Gi")
    follow(cluster, finding["commands"])
    assert cluster.call("GET", path_of(created)) == created
    assert "create the pod again" in finding["advice"]
    eventually(lambda: is_injecting(cluster, namespace), "the label to count")
    cluster.call("DELETE", path_of(created))
    assert shm_sizes(create(cluster, namespace)) == {"train": "6Gi"}
    assert audit("-n", namespace, env=cluster.env)["findings"] == []


@pytest.mark.parametrize(
    ("labels", "cause"),
    [({}, "not-opted-in"), ({"shm-injector.io/enabled": "True"}, "label-near-miss")],
)
def test_a_namespace_outside_the_selector(cluster, install, labels, cause):
    install()
    assert_the_fix_works(cluster, create(cluster, cluster.create_namespace(labels)), cause)


def test_a_pod_older_than_the_webhook(cluster, install):
    created = create(cluster, cluster.create_namespace(OPT_IN))
    next_second()
    install()
    assert_the_fix_works(cluster, created, "older-than-webhook")


def test_a_pod_older_than_the_opt_in(cluster, install):
    install()
    namespace = cluster.create_namespace()
    created = create(cluster, namespace)
    next_second()
    cluster.run("kubectl", "label", "namespace", namespace, "shm-injector.io/enabled=true")
    assert_the_fix_works(cluster, created, "older-than-opt-in")


def test_a_later_label_does_not_make_a_pod_older_than_the_opt_in(cluster, install):
    webhook = install()
    namespace = cluster.create_namespace()
    cluster.run("kubectl", "label", "namespace", namespace, "shm-injector.io/enabled=true")
    webhook.stop()
    next_second()
    create(cluster, namespace)
    next_second()
    cluster.run("kubectl", "label", "namespace", namespace, "team=vision")
    assert only_finding(cluster, namespace)["cause"] == "unknown"


def test_a_failed_call(cluster, install):
    webhook = install()
    namespace = cluster.create_namespace(OPT_IN)
    next_second()
    create(cluster, namespace)
    webhook.stop()
    missed = create(cluster, namespace)

    finding = only_finding(cluster, namespace)
    assert (finding["cause"], finding["pods"]) == ("call-failed", [missed["metadata"]["name"]])


def test_it_is_a_preview_before_the_install_or_with_a_file(cluster, install, tmp_path):
    namespace = cluster.create_namespace()
    create(cluster, namespace)
    finding = only_finding(cluster, namespace)
    assert (finding["cause"], finding["size"]) == ("not-installed", "4Gi")

    install()
    (tmp_path / "trial.yaml").write_text("size: {percent: 25}")
    finding = only_finding(cluster, namespace, "--config", tmp_path / "trial.yaml")
    assert (finding["cause"], finding["size"]) == ("preview", "2Gi")


def test_a_user_who_may_only_list_pods_is_told_what_was_assumed(cluster, install, tmp_path):
    install()
    namespace = cluster.create_namespace()
    create(cluster, namespace)
    cluster.run("kubectl", "-n", namespace, "create", "role", "a", "--verb=list", "--resource=pods")
    as_user = ["--kubeconfig", cluster.kubeconfig_for(namespace, tmp_path, "--role=a")]

    report = audit("-n", namespace, *as_user, env=cluster.env)
    assert report["basis"] == "assumed"
    assert [(f["cause"], f["size"]) for f in report["findings"]] == [("unknown", "4Gi")]
    assert {"you lack the permission" in caveat for caveat in report["caveats"]} == {True}

    refused = run_tool("audit", "-A", *as_user, env=cluster.env)
    assert (refused.returncode, refused.stdout) == (3, "")
    assert "forbidden" in refused.stderr


def test_it_promises_the_sizes_that_the_server_gives(cluster, install):
    install()
    gpus = {"name": "train", "image": "train", "resources": {"limits": {"nvidia.com/gpu": 4}}}
    manifests = [
        pod(),
        pod(gpus),
        pod(container(limit="1.2Gi")),
        pod(container(limit=None)),
        pod(container(limit="64Mi")),
        pod(container("istio-proxy", "16Gi"), container(limit="12G")),
        pod(annotations={"shm-injector.io/size": "16Gi"}),
        pod(annotations={"shm-injector.io/size": "lots"}),
        pod(annotations={"shm-injector.io/inject": "false"}),
        pod(labels={"notebook-name": "lab"}),
        pod(labels={}),
        pod(hostIPC=True),
        with_volume(None),
        with_volume("4Gi"),
    ]
    outside, inside = cluster.create_namespace(), cluster.create_namespace(OPT_IN)
    given = {}
    for manifest in manifests:
        missed = create(cluster, outside, manifest)
        size = shm_sizes(create(cluster, inside, manifest))["train"]
        if size != shm_sizes(missed)["train"]:
            given[missed["metadata"]["name"]] = size

    findings = audit("-n", outside, env=cluster.env)["findings"]
    assert {finding["pods"][0]: finding["size"] for finding in findings} == given
    assert len(given) == 9
    assert codes(audit("-n", inside, env=cluster.env)) == ["lowered"]


@pytest.mark.parametrize(
    ("code", "manifest"),
    [
        ("uncapped", with_volume(None, limit=None)),
        ("over-limit", with_volume("8Gi")),
        ("unaligned", with_volume("4100M")),
        ("partly-mounted", with_volume("4Gi", container("side", "1Gi"))),
        ("far-below", with_volume("256Mi")),
        (
            "unmatched-accelerator",
            pod(container(resources={"limits": {"nvidia.com/gpu": 1}}), labels={"app": "llm"}),
        ),
    ],
)
def test_the_commands_cure_a_deployment_and_leave_a_bare_pod_alone(
    cluster, install, code, manifest
):
    install()
    namespace = cluster.create_namespace(OPT_IN)
    labels = manifest["metadata"]["labels"]
    deployments = f"/apis/apps/v1/namespaces/{namespace}/deployments"
    template = {"metadata": {"labels": labels}, "spec": manifest["spec"]}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    cluster.call("POST", deployments, {"metadata": {"name": "app"}, "spec": spec})
    # There is no controller here to make the Deployment's pod.
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "app-5d", "uid": "1"}
    metadata = {
        "name": "app-5d-a",
        "labels": labels | {"pod-template-hash": "5d"},
        "ownerReferences": [owner | {"controller": True}],
    }
    owned = create(cluster, namespace, manifest | {"metadata": metadata})
    bare = create(cluster, namespace, manifest)

    findings = audit("-n", namespace, env=cluster.env)["findings"]
    assert [(f["owner"]["kind"], f["code"]) for f in findings] == [
        ("Deployment", code),
        ("Pod", code),
    ]
    for finding in findings:
        follow(cluster, finding["commands"])
    assert cluster.call("GET", path_of(bare)) == bare
    for gone in (owned, bare):
        cluster.call("DELETE", path_of(gone))
    template = cluster.call("GET", f"{deployments}/app")["spec"]["template"]
    template["metadata"]["name"] = "successor"
    successor = create(cluster, namespace, template)

    assert set(shm_sizes(successor).values()) == {findings[0]["size"]}
    report = audit("-n", namespace, env=cluster.env)
    assert (report["mlPods"], report["findings"]) == (1, [])


def test_every_page_is_read_and_a_saved_listing_agrees(cluster, install):
    install()
    namespace = cluster.create_namespace()
    for _ in range(520):
        create(cluster, namespace)

    live = audit("-A", env=cluster.env)
    assert sum(finding["namespace"] == namespace for finding in live["findings"]) == 520
    kinds = "pods,namespaces,mutatingwebhookconfigurations"
    for form in ("json", "yaml"):
        saved = cluster.run("kubectl", "get", kinds, "-A", "--show-managed-fields", "-o", form)
        assert audit("-", stdin=saved.stdout) == live


def test_top_goes_by_the_installed_rules(cluster, install):
    namespace = cluster.create_namespace(OPT_IN)
    create(cluster, namespace, pod(labels={"team": "vision"}))

    def listed():
        result = run_tool("top", "-n", namespace, "--exec", "-o", "json", env=cluster.env)
        return len(json.loads(result.stdout)["pods"])

    assert listed() == 0
    install("match: {selectors: [{matchLabels: {team: vision}}]}")
    assert listed() == 1
