"""Clusters on which `check` must neither pass in silence nor fail for nothing."""

import contextlib

import pytest
from harness import eventually
from harness.check import NO_MEMORY_VOLUME, check, create_pod, enforce, lines, names
from harness.cluster import OPT_IN, control_plane
from harness.helm import Release
from harness.neighbours import AUTO, Neighbours
from harness.objects import ML, container, pod
from harness.other_webhook import other_webhook
from harness.webhook import REGISTRATIONS, try_pod


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """One with no workload, until the later tests make some."""
    folder = tmp_path_factory.mktemp("control-plane")
    with control_plane(folder, "--enable-aggregator-routing=true") as started:
        enforce(started, "no-memory", [{"expression": NO_MEMORY_VOLUME}])
        yield started


def test_with_no_workload_a_sample_is_tried_in_every_namespace(cluster):
    strict = cluster.create_namespace({"no-memory": "on"})
    (failed,) = lines(check(cluster, "-A", "--auto"), "admission", "failed")
    assert strict in {each["namespace"] for each in failed["workloads"]}


def test_dry_runs_that_are_used_up_leave_it_unchecked(cluster):
    report = check(cluster, "-n", cluster.create_namespace(), "--max-dry-runs=0")
    assert report["result"] == "not-checked"


def test_a_dead_webhook_fails_whatever_refuses_the_probe(cluster):
    team = cluster.create_namespace(OPT_IN)
    limits = {"limits": [{"type": "Container", "min": {"memory": "1Gi"}}]}
    ranges = f"/api/v1/namespaces/{team}/limitranges"
    cluster.call("POST", ranges, {"metadata": {"name": "large"}, "spec": limits})
    with Release(cluster) as release:
        release.install()
        (line,) = lines(check(cluster, "-n", team), "working")
        assert (line["result"], line["cause"]) == ("failed", "no-ready-replica")

        cluster.call("DELETE", release.registration_path)
        (line,) = lines(check(cluster, "-n", team), "working")
        assert (line["result"], line["cause"]) == ("failed", "no-registration")
        release.upgrade()
        assert lines(check(cluster, "-n", team), "working")[0]["cause"] != "no-registration"


def test_replicas_that_cannot_be_listed_are_not_called_missing(cluster, tmp_path):
    """Even if the user may list those of a second release."""
    team = cluster.create_namespace()
    as_user = ["--kubeconfig", cluster.kubeconfig_for(team, tmp_path)]
    account = f"--serviceaccount={team}:default"
    create = ["kubectl", "create", "-n", team]
    for kind, resources in [("role", "pods"), ("clusterrole", "mutatingwebhookconfigurations")]:
        cluster.run(*create, kind, team, "--verb=list", f"--resource={resources}")
        cluster.run(*create, f"{kind}binding", team, f"--{kind}={team}", account)
    with Release(cluster) as release, contextlib.ExitStack() as stack:
        release.install()
        second = release.registration()
        second["metadata"] = {"name": "zzz-second", "labels": second["metadata"]["labels"]}
        for entry in second["webhooks"]:
            entry["clientConfig"]["service"]["namespace"] = team
        cluster.call("POST", REGISTRATIONS, second)
        stack.callback(cluster.call, "DELETE", f"{REGISTRATIONS}/zzz-second")
        (line,) = lines(check(cluster, "-n", team, *as_user), "working")
    assert (line["result"], line["cause"]) == ("not-checked", None)


def test_a_pod_with_match_label_keys_is_judged(cluster):
    team, keys = cluster.create_namespace(), {"labelSelector": {}, "matchLabelKeys": ["job"]}
    spread = keys | {"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    apart = {"requiredDuringSchedulingIgnoredDuringExecution": [keys | {"topologyKey": "zone"}]}
    spec = {"topologySpreadConstraints": [spread], "affinity": {"podAntiAffinity": apart}}
    create_pod(cluster, team, "spread", pod(labels=ML | {"job": "a"}, **spec))
    assert [line["result"] for line in lines(check(cluster, "-n", team), "admission")] == ["passed"]


def test_a_pod_that_a_policy_puts_into_gvisor_is_no_failure(cluster, tmp_path):
    runtime = {"metadata": {"name": "gvisor"}, "handler": "runsc"}
    cluster.call("POST", "/apis/node.k8s.io/v1/runtimeclasses", runtime)
    team = cluster.create_namespace({"no-memory": "on", "sandbox": "on"})
    create_pod(cluster, team, "train")
    assert lines(check(cluster, "-n", team), "admission", "failed")
    patch = [{"op": "add", "path": "/spec/runtimeClassName", "value": "gvisor"}]
    with other_webhook(cluster, tmp_path, "sandbox", lambda _: patch):
        eventually(lambda: "gvisor" in try_pod(cluster, team, pod(labels={})).text, "the policy")
        assert {line["result"] for line in check(cluster, "-n", team)["checks"]} == {
            "passed",
            "skipped",
        }


def test_a_pod_with_a_claim_counts_as_a_gpu_pod(cluster):
    team = cluster.create_namespace()
    claims = [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]
    main = container(resources={"claims": [{"name": "gpu"}]})
    create_pod(cluster, team, "dra", pod(main, resourceClaims=claims))
    with contextlib.ExitStack() as stack:
        neighbours = Neighbours(cluster, stack)
        neighbours.define("ClusterPolicy")
        neighbours.add("ClusterPolicy", "defaults", {"driver": {"upgradePolicy": AUTO}})
        assert names(lines(check(cluster, "-n", team), "gpu-operator", "failed")[0]) == {"dra"}
