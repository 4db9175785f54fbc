"""Would the cluster still admit the pod?"""

import json
import os
import pty
import subprocess

import pytest
from harness import BINARY, eventually
from harness.check import (
    NO_MEMORY_VOLUME,
    check,
    create_owner,
    create_pod,
    enforce,
    lines,
    names,
)
from harness.cluster import OPT_IN
from harness.diagnosis import follow, run_tool
from harness.objects import ML, container, pod, shm_sizes
from harness.other_webhook import other_webhook
from harness.webhook import Webhook, registered, try_pod

FORBIDDEN = {"no-memory": "on"}


@pytest.fixture(scope="module", autouse=True)
def policies(cluster):
    enforce(cluster, "no-memory", [{"expression": NO_MEMORY_VOLUME, "message": "not in memory"}])
    small = (
        "object.spec.?volumes.orValue([]).all(v, !has(v.emptyDir) || "
        "quantity(v.emptyDir.sizeLimit).isLessThan(quantity('1Gi')))"
    )
    enforce(cluster, "small", [{"expression": small}])


def fill(cluster, namespace):
    """Owners with no pod, and pods that could not be sent again as they are."""
    for kind in ("Deployment", "DaemonSet", "Job", "CronJob"):
        create_owner(cluster, namespace, kind, kind.lower())
    storage = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claims = [{"metadata": {"name": "data"}, "spec": storage}]
    stateful = pod(container(volumeMounts=[{"name": "data", "mountPath": "/data"}]))
    create_owner(
        cluster, namespace, "StatefulSet", "statefulset", stateful, volumeClaimTemplates=claims
    )
    create_pod(
        cluster, namespace, "bare", pod(nodeName="a", priorityClassName="system-node-critical")
    )
    debugger = {"spec": {"ephemeralContainers": [{"name": "debug", "image": "busybox"}]}}
    cluster.patch(f"/api/v1/namespaces/{namespace}/pods/bare/ephemeralcontainers", debugger)
    owner = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "name": "torch", "uid": "1"}
    for name in ("torch-0", "torch-1"):
        create_pod(cluster, namespace, name, ownerReferences=[owner | {"controller": True}])
    create_pod(cluster, namespace, "web", pod(labels={}))
    return {"deployment", "daemonset", "job", "cronjob", "statefulset", "bare", "torch"}


def label(cluster, namespace, labels):
    cluster.patch(f"/api/v1/namespaces/{namespace}", {"metadata": {"labels": labels}})


def stored(cluster, namespace):
    return cluster.call("GET", f"/api/v1/namespaces/{namespace}/pods")["items"]


def test_before_the_install_a_policy_is_found_and_the_commands_cure_it(cluster):
    namespace = cluster.create_namespace(FORBIDDEN)
    owners = fill(cluster, namespace)
    before = stored(cluster, namespace)

    report = check(cluster, "-n", namespace)
    (failed,) = lines(report, "admission")
    assert (failed["result"], names(failed), report["notChecked"]) == ("failed", owners, 0)
    assert "'no-memory' denied request: not in memory" in failed["detail"]
    assert lines(report, "working")[0]["result"] == "skipped"
    assert stored(cluster, namespace) == before

    follow(cluster, failed["commands"])
    (failed,) = lines(check(cluster, "-n", namespace), "admission")
    assert (names(failed), failed["commands"]) == ({"job", "bare", "torch"}, [])


def test_after_the_install_pods_are_tried_truly_without_the_change(cluster, tmp_path):
    with Webhook(tmp_path) as webhook, registered(cluster, webhook):
        outside, inside = cluster.create_namespace(), cluster.create_namespace(OPT_IN)
        for namespace in (outside, inside):
            owners = fill(cluster, namespace)
        assert "shm-injector.io/applied" in stored(cluster, inside)[0]["metadata"]["annotations"]
        (passed,) = lines(check(cluster, "-n", inside), "admission")
        assert (passed["result"], passed["detail"][-3:]) == ("passed", " 7.")

        for namespace in (outside, inside):
            label(cluster, namespace, FORBIDDEN)
            (failed,) = lines(check(cluster, "-n", namespace), "admission")
            assert (failed["result"], names(failed)) == ("failed", owners)


def test_each_refusal_of_a_webhook_goes_to_its_own_pod_and_stays_text(cluster, tmp_path):
    def refuse(request):
        manifest = json.loads(request)["request"]["object"]
        name = manifest["spec"]["containers"][0]["name"]
        if name == "served":
            mount = {"name": "theirs", "mountPath": "/dev/shm"}
            return [
                {"op": "add", "path": "/spec/volumes/-", "value": {"name": "theirs"}},
                {"op": "add", "path": "/spec/containers/0/volumeMounts/-", "value": mount},
            ]
        if name == "always":
            return "never"
        if name.startswith("no") and shm_sizes(manifest)[name]:
            return (
                f"{name}\x1b[2J\nError from server: $(id)" if name == "no-odd" else f"{name}\nhere"
            )
        return None

    namespace = cluster.create_namespace({"denier": "on"})
    for name in ("always", "fine", "no-a", "no-b", "no-odd", "served", "yes"):
        create_owner(cluster, namespace, "Deployment", name, pod(container(name)))
    with other_webhook(cluster, tmp_path, "denier", refuse):
        always = pod(container("always"))
        eventually(lambda: try_pod(cluster, namespace, always).status == 400, "the webhook")
        report = check(cluster, "-n", namespace)
        text = run_tool("check", "-n", namespace, env=cluster.env).stdout

    failed = {names(line).pop(): line["detail"] for line in lines(report, "admission", "failed")}
    assert failed.keys() == {"no-a", "no-b", "no-odd"}
    assert all(f"denied the request: {name}" in detail for name, detail in failed.items())
    assert [names(line) for line in lines(report, result="not-checked")] == [{"always"}]
    assert "\x1b" not in text
    assert text.endswith("Checks: 1 passed, 3 failed, 0 with a warning, 1 not checked.\n")


def test_a_policy_that_goes_by_names_or_labels_sees_the_real_ones(cluster):
    picky = (
        "!object.metadata.name.startsWith('prod-a.') && "
        "object.metadata.?labels.?role.orValue('') != 'worker'"
    )
    enforce(cluster, "picky", [{"expression": f"{picky} || {NO_MEMORY_VOLUME}"}])
    namespace = cluster.create_namespace({"picky": "on"})
    for name in ("prod-a.train", "test"):
        create_pod(cluster, namespace, name)
    owner = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "name": "torch", "uid": "1"}
    for role in ("master", "worker"):
        manifest = pod(labels=ML | {"role": role})
        create_pod(
            cluster,
            namespace,
            f"torch-{role}",
            manifest,
            ownerReferences=[owner | {"controller": True}],
        )
    (failed,) = lines(check(cluster, "-n", namespace), "admission", "failed")
    assert names(failed) == {"prod-a.train", "torch"}


def test_a_namespace_with_no_workload_is_tried_with_a_sample_pod(cluster):
    (passed,) = lines(check(cluster, "-n", cluster.create_namespace()), "admission")
    assert passed["result"] == "passed" and "a sample ML pod is admitted" in passed["detail"]
    (failed,) = lines(check(cluster, "-n", cluster.create_namespace(FORBIDDEN)), "admission")
    assert failed["result"] == "failed" and "not in memory" in failed["detail"]


def test_a_full_quota_is_no_finding_and_hides_no_policy(cluster):
    namespace = cluster.create_namespace({"small": "on"})
    create_owner(cluster, namespace, "Deployment", "large")
    # Its size follows the LimitRange's default, and is then small enough for the policy.
    create_owner(cluster, namespace, "Deployment", "unlimited", pod(container(limit=None)))
    limits = {"limits": [{"type": "Container", "default": {"memory": "512Mi"}}]}
    base, named = f"/api/v1/namespaces/{namespace}", {"metadata": {"name": "a"}}
    cluster.call("POST", f"{base}/limitranges", named | {"spec": limits})
    none = {"pods": "0"}
    cluster.call("POST", f"{base}/resourcequotas", named | {"spec": {"hard": none}})
    cluster.patch(f"{base}/resourcequotas/a/status", {"status": {"hard": none, "used": none}})
    eventually(lambda: "exceeded" in try_pod(cluster, namespace).text, "the quota")

    unchecked, failed = lines(check(cluster, "-n", namespace), "admission")
    assert (failed["result"], names(failed)) == ("failed", {"large"})
    assert (unchecked["result"], names(unchecked)) == ("not-checked", {"unlimited"})
    assert "exceeded quota" in unchecked["detail"]


def test_what_the_bound_leaves_out_is_not_checked_and_a_terminal_shows_progress(cluster):
    namespace = cluster.create_namespace()
    for number in range(25):
        create_pod(cluster, namespace, f"pod-{number}")
    controller, terminal = pty.openpty()
    command = [BINARY, "check", "-n", namespace, "--max-dry-runs=22", "-o", "json"]
    env = cluster.env | {"TERM": "xterm"}
    result = subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=terminal)
    assert result.returncode == 3
    assert b"Pods tried: 20" in os.read(controller, 4096)
    os.close(controller)
    os.close(terminal)

    left_out, passed = lines(json.loads(result.stdout), "admission")
    assert (left_out["result"], len(names(left_out))) == ("not-checked", 3)
    assert passed["detail"].endswith(" 22.")


def test_a_user_who_may_only_list_pods_is_told_each_missing_permission(cluster, tmp_path):
    namespace = cluster.create_namespace(FORBIDDEN)
    create_pod(cluster, namespace, "bare")
    cluster.run("kubectl", "-n", namespace, "create", "role", "a", "--verb=list", "--resource=pods")
    as_user = ["--kubeconfig", cluster.kubeconfig_for(namespace, tmp_path, "--role=a")]

    report = check(cluster, *as_user)
    assert report["notChecked"] == len(report["checks"])
    lacking = {line["check"]: line["permission"] for line in report["checks"]}
    assert all(lacking.values())
    assert lacking["admission"] == lacking["working"] == f"create pods in the namespace {namespace}"

    refused = run_tool("check", "-A", *as_user, env=cluster.env)
    assert (refused.returncode, refused.stdout) == (3, "")
    assert "cannot list resource 'pods'" in refused.stderr


def test_it_cannot_run_in_a_namespace_that_does_not_exist(cluster):
    result = run_tool("check", "-n", "nowhere", env=cluster.env)
    assert (result.returncode, result.stderr) == (
        2,
        'shm-injector: there is no namespace "nowhere"\n',
    )


def test_a_policy_against_an_annotation_of_ours_is_found_in_a_patched_pod(cluster, tmp_path):
    excludes = "'backup.velero.io/backup-volumes-excludes'"
    rule = f"!has(object.metadata.annotations) || !({excludes} in object.metadata.annotations)"
    enforce(cluster, "back-up-all", [{"expression": rule}])
    namespace = cluster.create_namespace(OPT_IN)
    with Webhook(tmp_path) as webhook, registered(cluster, webhook):
        assert shm_sizes(create_pod(cluster, namespace, "patched"))
        label(cluster, namespace, {"back-up-all": "on"})
        eventually(lambda: try_pod(cluster, namespace).status == 422, "the label to count")
        (failed,) = lines(check(cluster, "-n", namespace), "admission")
    assert (failed["result"], names(failed)) == ("failed", {"patched"})
