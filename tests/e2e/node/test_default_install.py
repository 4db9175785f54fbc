"""What `helm install` with no values but the image does to pods that really run."""

import json

import pytest
import yaml
from harness import BINARY, ROOT, eventually
from harness.check import check
from harness.node import MIB, busybox, ml_pod
from harness.webhook import install_notebook_crd


def test_two_replicas_serve_under_the_restricted_level(release):
    statuses = [replica.status() for replica in release.replicas()]
    assert [(status["ready"], status["restartCount"]) for status in statuses] == [(True, 0)] * 2


def test_a_namespace_that_has_not_opted_in_keeps_64_mib(release, start_pod):
    assert start_pod(release.cluster.create_namespace(), ml_pod()).shm_size() == 64 * MIB


def test_containers_share_one_volume(release, start_pod):
    stage = busybox("stage", command=["sh", "-c", "echo staged > /dev/shm/from-init"])
    manifest = ml_pod(busybox(), busybox("side", memory="64Mi"), initContainers=[stage])
    pod = start_pod(release.team, manifest)

    pod.shell("echo trained > /dev/shm/from-main")
    assert pod.shell("cat /dev/shm/from-init /dev/shm/from-main", "side") == "staged\ntrained\n"
    assert pod.shm_size("side") == 512 * MIB


@pytest.mark.parametrize(("name", "size"), [("pod", "1.0G"), ("job", "2.0G"), ("override", "3.0G")])
def test_the_examples_get_what_their_comments_say(release, start_pod, name, size):
    text = (ROOT / f"deploy/examples/{name}.yaml").read_text()
    example = yaml.safe_load(text.replace("busybox:1.37", "localhost/busybox:test"))
    manifest = example["spec"].get("template", example)
    manifest["metadata"]["name"] = name
    pod = start_pod(release.team, manifest)

    assert pod.wait_for("Succeeded", "Failed") == "Succeeded"
    assert pod.logs().splitlines()[-1].split()[1] == size


def test_the_pod_of_the_example_notebook_is_patched(release):
    install_notebook_crd(release.cluster)
    example = ROOT / "deploy/examples/notebook.yaml"
    command = [BINARY, "explain", "--cluster", "-n", release.team, "-ojson", example]
    (row,) = json.loads(release.cluster.run(*command).stdout)["workloads"]
    assert (row["reason"], row["size"]) == ("added", "4Gi")


def test_the_type_checker_has_no_warning_about_the_admission_policy(release):
    path = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/zz-shm-injector"

    def status():
        return release.cluster.call("GET", path).get("status")

    assert eventually(status, "the controller to check the policy")["typeChecking"] == {}


def test_the_commands_in_the_notes_prove_the_install(release):
    notes = release.cluster.run(
        "helm", "get", "notes", release.name, "--namespace", release.namespace
    ).stdout
    script = "\n".join(line for line in notes.splitlines() if line.startswith("  "))
    namespace = release.cluster.create_namespace()

    result = release.cluster.run("bash", "-ec", script.replace("my-team", namespace))
    assert result.stdout.endswith("added shm-injector 2Gi\n")
    assert release.cluster.call("GET", f"/api/v1/namespaces/{namespace}/pods")["items"] == []


def test_check_passes(release):
    report = check(release.cluster, "-n", release.team)
    assert {line["result"] for line in report["checks"]} == {"passed"}
