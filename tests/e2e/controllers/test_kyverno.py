"""Kyverno's sample policies, with its webhook called before ours and after it."""

import re

import pytest
import yaml
from harness import eventually
from harness.check import check, create_owner, lines
from harness.cluster import OPT_IN
from harness.diagnosis import follow
from harness.docs import section
from harness.kyverno import in_force, kyverno, samples, send
from harness.node import MIB, PATIENCE, RunningRelease, busybox, granted_size, ml_pod
from harness.webhook import REGISTRATIONS, try_pod

EVICTABLE = "cluster-autoscaler.kubernetes.io/safe-to-evict"
# Webhooks are called in the order of their registrations' names, so ours is last by default.
ORDERS = {"ours-last": OPT_IN, "ours-first": {"ours-first": "true"}}
POD_SECURITY = {"ClusterPolicy": "pod-security", "ValidatingPolicy": "pod-security-vpol"}
SAFE_TO_EVICT = {"ClusterPolicy": "best-practices", "MutatingPolicy": "best-practices-mpol"}


@pytest.fixture(scope="module", autouse=True)
def controller(cluster, tmp_path_factory):
    with kyverno(cluster, tmp_path_factory.mktemp("kyverno")):
        yield


@pytest.fixture
def installed(cluster):
    with RunningRelease(cluster, checked=True, namespace_labels=None) as release:
        yield release
        cluster.request("DELETE", f"{REGISTRATIONS}/aa-shm-injector")


def namespaces_by_order(release):
    """Registers the release's webhook once more, under a name that comes before Kyverno's."""
    cluster = release.cluster
    (entry,) = (e for e in release.registration()["webhooks"] if e["name"].startswith("pods."))
    entry["namespaceSelector"] = {"matchLabels": ORDERS["ours-first"]}
    early = {"metadata": {"name": "aa-shm-injector"}, "webhooks": [entry]}
    cluster.call("POST", REGISTRATIONS, early)
    found = {order: cluster.create_namespace(labels) for order, labels in ORDERS.items()}
    eventually(lambda: granted_size(admitted(cluster, found["ours-first"])), "the registration")
    return found


def restricted_pod(**spec):
    context = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    user = {"runAsNonRoot": True, "runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}}
    return ml_pod(busybox(securityContext=context), securityContext=user, **spec)


def admitted(cluster, namespace, **spec):
    reply = try_pod(cluster, namespace, restricted_pod(**spec))
    assert reply.status == 201, reply.text
    return reply.json


def is_evictable(pod):
    return pod["metadata"].get("annotations", {}).get(EVICTABLE) == "true"


@pytest.mark.parametrize("kind", POD_SECURITY)
def test_pod_security_admits_the_chart_and_the_changed_pods(cluster, installed, start_pod, kind):
    folder = POD_SECURITY[kind]
    with in_force(cluster, samples(f"{folder}/baseline/*", f"{folder}/restricted/*")):
        for manifest in (ml_pod(), restricted_pod(hostPID=True)):
            eventually(lambda m=manifest: try_pod(cluster, installed.team, m).status >= 400, kind)
        installed.install({"monitor": {"enabled": True}}, "--wait")
        for namespace in namespaces_by_order(installed).values():
            assert start_pod(namespace, restricted_pod()).shm_size() == 512 * MIB
        create_owner(
            cluster,
            installed.team,
            "Deployment",
            "train",
            restricted_pod(restartPolicy="Always"),
            replicas=0,
        )
        for namespace in (installed.team, cluster.create_namespace(OPT_IN)):
            report = check(cluster, "-n", namespace)
            results = {line["check"]: line["result"] for line in report["checks"]}
            assert results == {"admission": "passed", "working": "passed"}, report


def cured(policy):
    """As the manual says, which gives one addition for each kind of policy."""
    text = re.search("```yaml\n(.*?)```", section("side-effects.md", "Kyverno"), re.S)[1]
    additions = yaml.safe_load(text)
    if policy["kind"] == "ClusterPolicy":
        (rule,) = (r for r in policy["spec"]["rules"] if r["name"] == "annotate-empty-dir")
        rule["preconditions"] = additions["preconditions"]
    else:
        policy["spec"]["matchConditions"] += additions["matchConditions"]
    return policy


@pytest.mark.parametrize("kind", SAFE_TO_EVICT)
def test_add_safe_to_evict_marks_our_pods_until_it_is_cured(cluster, installed, start_pod, kind):
    (policy,) = samples(f"{SAFE_TO_EVICT[kind]}/add-safe-to-evict")
    namespaces = namespaces_by_order(installed.start())
    without_us = cluster.create_namespace()
    scratch = [{"name": "scratch", "emptyDir": {}}]

    def marks(namespace, **spec):
        return is_evictable(admitted(cluster, namespace, **spec))

    with in_force(cluster, [policy]):
        eventually(lambda: marks(without_us, volumes=scratch), kind)
        assert not marks(without_us)
        # Kyverno does not ask to be called again for a MutatingPolicy.
        assert {order: marks(namespace) for order, namespace in namespaces.items()} == {
            "ours-last": kind == "ClusterPolicy",
            "ours-first": True,
        }
        pod = start_pod(namespaces["ours-last"], restricted_pod())
        assert is_evictable(cluster.patch(pod.path, {"metadata": {"labels": {"any": "change"}}}))

        send(cluster, ["apply"], [cured(policy)])
        eventually(lambda: not marks(namespaces["ours-first"]), "the cure", PATIENCE, 1)
        for namespace in namespaces.values():
            pod = start_pod(namespace, restricted_pod())
            updated = cluster.patch(pod.path, {"metadata": {"labels": {"any": "change"}}})
            assert (granted_size(updated), is_evictable(updated)) == ("512Mi", False)
            assert marks(namespace, volumes=scratch)
            assert marks(namespace, volumes=[{"name": "host", "hostPath": {"path": "/data"}}])
        # The cure must not trip over a pod or a template that has no volume at all.
        assert not marks(without_us, automountServiceAccountToken=False)
        template = restricted_pod(restartPolicy="Always")
        create_owner(cluster, without_us, "Deployment", "plain", template, replicas=0)


def test_the_samples_about_the_size_of_an_empty_dir_leave_ours_alone(cluster, installed):
    namespaces = namespaces_by_order(installed.start())
    unsized = restricted_pod(volumes=[{"name": "scratch", "emptyDir": {}}])
    unsized["spec"]["containers"][0]["volumeMounts"] = [{"name": "scratch", "mountPath": "/tmp"}]
    for sample, acts in {
        "require-emptydir-requests-limits": lambda reply: reply.status == 400,
        "add-emptydir-sizelimit": lambda reply: '"100Mi"' in reply.text,
    }.items():
        with in_force(cluster, samples(f"other/{sample}")):
            eventually(lambda a=acts: a(try_pod(cluster, installed.team, unsized)), sample)
            for namespace in namespaces.values():
                assert granted_size(admitted(cluster, namespace)) == "512Mi"


def test_check_finds_a_policy_that_forbids_empty_dirs_and_its_cure_works(cluster, installed):
    team = installed.start().team
    rule = {
        "name": "no-empty-dir",
        "match": {"any": [{"resources": {"kinds": ["Pod"], "namespaces": [team]}}]},
        "validate": {
            "failureAction": "Enforce",
            "pattern": {"spec": {"=(volumes)": [{"X(emptyDir)": "null"}]}},
        },
    }
    policy = {
        "apiVersion": "kyverno.io/v1",
        "kind": "ClusterPolicy",
        "metadata": {"name": "no-empty-dir"},
        "spec": {"rules": [rule]},
    }
    with in_force(cluster, [policy]):
        eventually(lambda: try_pod(cluster, team, ml_pod()).status == 400, "the policy")
        path = create_owner(cluster, team, "Deployment", "train", ml_pod(restartPolicy="Always"))
        eventually(lambda: "no-empty-dir" in cluster.request("GET", path).text, "the refusal")
        (line,) = lines(check(cluster, "-n", team), "admission")
        assert (line["result"], "no-empty-dir" in line["detail"]) == ("failed", True)
        follow(cluster, line["commands"])
        eventually(lambda: cluster.call("GET", path)["status"].get("readyReplicas"), "the pod")
        cluster.call("DELETE", path)
