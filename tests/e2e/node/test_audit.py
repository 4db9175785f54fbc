"""`audit` on workloads that really run: follow what it prints, and nothing is lost."""

import time

import pytest
from harness import eventually
from harness.cluster import OPT_IN
from harness.diagnosis import audit, follow
from harness.manifests import CASES
from harness.node import MIB, PATIENCE, Pod, RunningRelease, busybox, ml_pod
from harness.objects import ML, shm_sizes
from harness.webhook import try_pod

SIZE = "shm-injector.io/size"
APPS = ["Deployment", "StatefulSet", "DaemonSet"]
# Pods with the labels that these platforms give them.
BARE = {
    "plain": {},
    "spark": {"spark-role": "driver"},
    "hub": {"component": "singleuser-server"},
    "queued": {"kueue.x-k8s.io/managed": "true"},
}


@pytest.fixture(scope="module")
def outage(cluster):
    """A release with no replica, and a namespace in which outage.yaml was applied meanwhile."""
    with RunningRelease(cluster) as release:
        release.install({"replicaCount": 0})
        time.sleep(1.05)  # The API server's timestamps have no fractions.
        apply(cluster, release.team, "outage.yaml")
        Pod(cluster, release.team, "crashed").wait_for("Failed")
        eventually(lambda: len(running(cluster, release.team)) == 2, "both pods", PATIENCE, 0.5)
        release.upgrade()
        release.wait_for_rollout()
        eventually(release.try_pod, "the API server to call the webhook", PATIENCE)
        yield release


@pytest.fixture
def namespace(cluster, outage):
    name = cluster.create_namespace()
    yield name
    cluster.call("DELETE", f"/api/v1/namespaces/{name}")


def apply(cluster, namespace, case):
    cluster.run("kubectl", "apply", "--namespace", namespace, "--filename", CASES / case)


def running(cluster, namespace):
    pods = cluster.call("GET", f"/api/v1/namespaces/{namespace}/pods")["items"]
    return {
        pod["metadata"]["name"]: pod
        for pod in pods
        if pod["status"]["phase"] == "Running" and "deletionTimestamp" not in pod["metadata"]
    }


def findings_in(cluster, namespace):
    return {f["owner"]["name"]: f for f in audit("-n", namespace, env=cluster.env)["findings"]}


def opt_in(cluster, namespace):
    cluster.patch(f"/api/v1/namespaces/{namespace}", {"metadata": {"labels": OPT_IN}})


def test_after_an_outage_it_lists_the_victim_and_does_not_fail_the_job(cluster, outage):
    findings = findings_in(cluster, outage.team)
    assert {name: (f["code"], f["cause"], f["victim"]) for name, f in findings.items()} == {
        "crashed": ("failed", "call-failed", "failed"),
        "finetune": ("default-size", "call-failed", None),
        "serve": ("default-size", "call-failed", None),
    }
    follow(cluster, [command for finding in findings.values() for command in finding["commands"]])
    eventually(lambda: "serve" not in findings_in(cluster, outage.team), "a rollout", PATIENCE, 1)
    job = cluster.call("GET", f"/apis/batch/v1/namespaces/{outage.team}/jobs/finetune")
    assert (job["status"]["active"], job["status"].get("failed")) == (1, None)
    cluster.call("DELETE", f"/api/v1/namespaces/{outage.team}")


def owner_of(kind, suffix=""):
    """The collection and the manifest of an owner of one pod."""
    name = kind.lower() + suffix
    template = ml_pod(restartPolicy="Never" if kind == "Job" else "Always")
    template["metadata"] = {"labels": ML | {"app": name}}
    selector = {"selector": {"matchLabels": {"app": name}}}
    spec = {"template": template} | ({"backoffLimit": 0} if kind == "Job" else selector)
    group = "batch" if kind == "Job" else "apps"
    return f"/apis/{group}/v1/namespaces/{{}}/{kind.lower()}s", {
        "metadata": {"name": name},
        "spec": spec,
    }


def bare_pod(name, suffix=""):
    metadata = {"name": name + suffix, "labels": ML | BARE[name]}
    return "/api/v1/namespaces/{}/pods", ml_pod() | {"metadata": metadata}


def test_following_it_gives_each_kind_of_owner_the_size_and_loses_nothing(cluster, namespace):
    def create(path, manifest):
        return cluster.call("POST", path.format(namespace), manifest)

    def wait_for_pods(count):
        eventually(lambda: len(running(cluster, namespace)) == count, "the pods", PATIENCE, 0.5)
        return running(cluster, namespace)

    for kind in [*APPS, "ReplicaSet", "Job"]:
        create(*owner_of(kind))
    driver = {name: create(*bare_pod(name)) for name in BARE}["spark"]["metadata"]
    owner = {"apiVersion": "v1", "kind": "Pod", "name": driver["name"], "uid": driver["uid"]}
    config_maps = f"/api/v1/namespaces/{namespace}/configmaps"
    create(config_maps, {"metadata": {"name": "application", "ownerReferences": [owner]}})
    before = wait_for_pods(9)
    files = set(cluster.folder.iterdir())

    findings = findings_in(cluster, namespace)
    follow(cluster, [command for finding in findings.values() for command in finding["commands"]])
    by_hand = findings.keys() - {kind.lower() for kind in APPS}
    eventually(lambda: findings_in(cluster, namespace).keys() == by_hand, "rollouts", PATIENCE, 1)

    after = wait_for_pods(9)
    untouched = [name for owner in by_hand for name in findings[owner]["pods"]]
    assert len(untouched) == 6
    for name in untouched:
        assert after[name]["metadata"]["uid"] == before[name]["metadata"]["uid"]
    assert cluster.request("GET", f"{config_maps}/application").status == 200
    assert set(cluster.folder.iterdir()) == files

    # What the words say: submit it again.
    for kind in ["ReplicaSet", "Job"]:
        create(*owner_of(kind, "-again"))
    for name in BARE:
        create(*bare_pod(name, "-again"))
    for name in wait_for_pods(15).keys() - set(untouched):
        assert Pod(cluster, namespace, name).shm_size() == 512 * MIB


def test_a_stateful_set_is_not_restarted_into_a_refusal(cluster, namespace):
    path, manifest = owner_of("StatefulSet")
    cluster.call("POST", path.format(namespace), manifest)
    eventually(lambda: running(cluster, namespace), "its pod", PATIENCE, 0.5)
    enforce = "pod-security.kubernetes.io/enforce=restricted"
    cluster.run("kubectl", "label", "namespace", namespace, enforce)

    finding = findings_in(cluster, namespace)["statefulset"]
    assert "Pod Security" in finding["advice"]
    assert [command.split()[1] for command in finding["commands"]] == ["label"]


def test_it_tells_of_a_lowered_size_and_of_a_label_that_does_nothing(cluster, namespace):
    opt_in(cluster, namespace)
    for case in ("limitrange.yaml", "label-on-deployment.yaml"):
        apply(cluster, namespace, case)
    eventually(lambda: len(findings_in(cluster, namespace)) == 2, "both notes", PATIENCE, 1)

    findings = findings_in(cluster, namespace)
    assert findings["train"]["detail"] == (
        "8Gi was asked for and 478Mi given, the most that is safe under the 512Mi memory limit of "
        'container "train", which a LimitRange set.'
    )
    assert findings["train"]["advice"].startswith("The memory limit must grow first, to 8448Mi")
    assert findings["toplabel"]["advice"] == "Move it to the labels of the pod template."


def test_a_pod_that_was_resized_in_place_is_no_failed_call(cluster, namespace):
    opt_in(cluster, namespace)
    apply(cluster, namespace, "resize.yaml")
    pod = Pod(cluster, namespace, "resize")
    pod.wait_for("Running")
    patch = {"spec": {"containers": [busybox(memory="400Mi")]}}
    cluster.call(
        "PATCH", f"{pod.path}/resize", patch, content_type="application/strategic-merge-patch+json"
    )

    finding = findings_in(cluster, namespace)["resize"]
    assert (finding["code"], finding["cause"], finding["commands"]) == (
        "over-limit",
        "changed-since",
        [],
    )


def test_the_setting_that_it_offers_raises_a_hard_coded_size(cluster, outage, namespace, start_pod):
    mount = {"name": "dshm", "mountPath": "/dev/shm"}
    volume = {"name": "dshm", "emptyDir": {"medium": "Memory", "sizeLimit": "96Mi"}}
    hard_coded = ml_pod(busybox(volumeMounts=[mount]), volumes=[volume])
    by_label = hard_coded | {"metadata": hard_coded["metadata"] | {"labels": {SIZE: "200Mi"}}}

    def holds_128_mib(manifest):
        write = "dd if=/dev/zero of=/dev/shm/batch bs=1M count=128 2>/dev/null && echo written"
        return "written" in start_pod(namespace, manifest).shell(f"{write}; true")

    opt_in(cluster, namespace)
    eventually(lambda: shm_sizes(try_pod(cluster, namespace).json)["train"], "the label to count")
    assert not holds_128_mib(hard_coded)
    (finding,) = findings_in(cluster, namespace).values()
    assert holds_128_mib(by_label)

    outage.upgrade({}, *(f"--set-json={value}" for value in finding["values"]))
    outage.wait_for_rollout()

    def is_raised():
        return shm_sizes(try_pod(cluster, namespace, hard_coded).json) == {"main": "512Mi"}

    eventually(is_raised, "the new replicas to be called", PATIENCE)
    assert holds_128_mib(hard_coded)
