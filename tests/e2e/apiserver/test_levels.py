"""The namespace's label picks the route, and `explain --cluster` sees what the cluster does."""

import json

import pytest
from harness.cluster import at_level
from harness.diagnosis import run_tool
from harness.manifests import CASES
from harness.objects import container, notebook, pod, shm_sizes
from harness.webhook import Webhook, install_notebook_crd, registered, try_pod

CONFIG = """
namespaces:
  - {names: ["small-*"], size: {percent: 25}}
  - {names: ["trial-*"], mode: report}
"""
PODS = {
    "labelled": pod(),
    "known image": pod(container(image="mirror.example.com:5000/vllm/vllm-openai:v1"), labels={}),
    "web": pod(labels={}),
    "opted out": pod(labels={"shm-injector.io/inject": "false"}),
    "excluded": pod(hostIPC=True),
}


@pytest.fixture(scope="module")
def webhook(cluster, tmp_path_factory):
    install_notebook_crd(cluster)
    with (
        Webhook(tmp_path_factory.mktemp("webhook"), config=CONFIG) as server,
        registered(cluster, server),
    ):
        yield server


@pytest.mark.parametrize(("level", "count"), [("true", 1), ("auto", 2), ("all", 3)])
@pytest.mark.parametrize(("prefix", "size"), [("team", "4Gi"), ("small", "2Gi"), ("trial", None)])
def test_each_level_takes_its_pods_in_one_call(cluster, webhook, level, count, prefix, size):
    namespace = cluster.create_namespace(at_level(level), prefix)
    calls = webhook.metric("requests_total")
    sizes = [shm_sizes(try_pod(cluster, namespace, each).json)["train"] for each in PODS.values()]
    assert sizes == [size] * count + [None] * (len(PODS) - count)
    assert webhook.metric("requests_total") - calls == len(PODS)


def test_the_log_says_what_made_a_pod_ml_and_nothing_of_its_image(cluster, webhook):
    try_pod(cluster, cluster.create_namespace(at_level("auto")), PODS["known image"])
    webhook.wait_for_log("reason=added size=4Gi matched=image:vllm ")
    assert "mirror.example.com" not in webhook.log


@pytest.fixture
def explain_as_editor(cluster, webhook, tmp_path):
    """`explain --cluster` in a new namespace, by a user who has only the role `edit` there."""

    def prepare(labels, prefix="team"):
        namespace = cluster.create_namespace(labels, prefix)
        # No controller runs here to gather `edit` from its parts.
        roles = [f"--clusterrole=system:aggregate-to-{part}" for part in ("edit", "view")]
        rule = [
            "--verb=create",
            "--resource=notebooks.kubeflow.org",
        ]  # Kubeflow adds this to `edit`.
        cluster.run("kubectl", "create", "role", "notebooks", *rule, "--namespace", namespace)
        kubeconfig = cluster.kubeconfig_for(namespace, tmp_path, *roles, "--role=notebooks")

        def explain(manifest, code=0):
            text = manifest if isinstance(manifest, str) else json.dumps(manifest)
            flags = ["--cluster", "--kubeconfig", kubeconfig, "-o", "json", "-"]
            result = run_tool("explain", *flags, stdin=text, env=cluster.env)
            assert result.returncode == code, result.stderr
            assert cluster.call("GET", f"/api/v1/namespaces/{namespace}/pods")["items"] == []
            return json.loads(result.stdout)["workloads"][0]

        return namespace, explain

    return prepare


def test_explain_sees_the_live_configuration_and_level(explain_as_editor):
    namespace, explain = explain_as_editor(at_level("auto"), "small")
    row = explain(PODS["known image"])
    assert (row["namespace"], row["reason"], row["size"]) == (namespace, "added", "2Gi")
    assert row["message"] == '25% of the 8Gi memory limit of container "train"'
    assert explain(PODS["web"])["reason"] == "not-ml"
    assert explain(notebook())["size"] == "2Gi"
    assert explain((CASES / "argo-workflow.yaml").read_text())["size"] == "4Gi"


def test_explain_sees_a_limit_range(cluster, explain_as_editor):
    namespace, explain = explain_as_editor(at_level("true"))
    limit_range, _, deployment = (CASES / "limitrange.yaml").read_text().split("---")
    cluster.run("kubectl", "create", "-n", namespace, "-f", "-", stdin=limit_range)
    row = explain(deployment)
    assert row["size"] == "478Mi"
    assert "was lowered to 478Mi" in row["warnings"][0]
    assert row["notes"] == ['a LimitRange gives container "train" a memory limit of 512Mi']


@pytest.mark.parametrize(
    ("labels", "prefix", "cause"),
    [({}, "team", "has not opted in"), (at_level("true"), "trial", "only reports")],
)
def test_explain_does_not_promise_what_the_cluster_does_not_do(
    explain_as_editor, labels, prefix, cause
):
    row = explain_as_editor(labels, prefix)[1](pod())
    assert (row["reason"], row["changed"], row["size"]) == ("not-patched", False, None)
    assert cause in row["message"]


def test_explain_says_why_the_cluster_refuses_a_pod(explain_as_editor):
    _, explain = explain_as_editor({"pod-security.kubernetes.io/enforce": "restricted"})
    row = explain(pod(), code=1)
    assert row["reason"] == "dry-run-refused"
    assert "violates PodSecurity" in row["message"]


def test_explain_says_why_the_cluster_refuses_a_notebook(explain_as_editor):
    _, explain = explain_as_editor(at_level("true"))
    row = explain(notebook(container("lab", volumeMounts=[{"name": "no-path"}])), code=1)
    assert row["reason"] == "dry-run-refused"
    assert "Notebook" in row["message"] and "mountPath: Required value" in row["message"]


def test_explain_gives_a_stateful_set_its_claims(explain_as_editor):
    template = pod(container(volumeMounts=[{"name": "data", "mountPath": "/data"}]))
    spec = {
        "template": {key: template[key] for key in ("metadata", "spec")},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}}],
    }
    _, explain = explain_as_editor(at_level("true"))
    assert explain({"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": spec})["size"] == "4Gi"
