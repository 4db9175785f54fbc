"""The binary as a plugin of the real kubectl, and on top of it."""

import json
import os
import subprocess

import pytest
from harness import BINARY
from harness.objects import pod


@pytest.fixture
def kubectl_shm(cluster, tmp_path):
    """Its default kubeconfig has no cluster, so only a flag leads to one."""
    (tmp_path / "kubectl-shm").symlink_to(BINARY)
    nowhere = {"server": "https://127.0.0.1", "certificate-authority": str(tmp_path / "absent")}
    config = json.loads(cluster.kubeconfig.read_text())
    config["clusters"][0]["cluster"] = nowhere
    (tmp_path / "default").write_text(json.dumps(config))
    env = cluster.env | {
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "KUBECONFIG": str(tmp_path / "default"),
    }

    def run(*arguments):
        command = ["kubectl", "shm", *arguments]
        return subprocess.run(command, input="", env=env, capture_output=True, text=True)

    return run


@pytest.fixture
def team(cluster):
    namespace = cluster.create_namespace()
    manifest = pod()
    manifest["metadata"]["name"] = "train"
    cluster.call("POST", f"/api/v1/namespaces/{namespace}/pods", manifest)
    return namespace


@pytest.mark.parametrize("command", ["audit", "doctor"])
def test_help_has_the_plugins_name_and_an_example(kubectl_shm, command):
    result = kubectl_shm(command, "--help")
    assert result.returncode == 0
    assert f"kubectl shm {command}" in result.stdout
    assert "Example:" in result.stdout


def test_the_context_gives_the_namespace_and_the_login(kubectl_shm, cluster, team, tmp_path):
    credential = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "kind": "ExecCredential",
        "status": {"token": cluster.token},
    }
    login = {
        "apiVersion": credential["apiVersion"],
        "command": "sh",
        "args": ["-c", 'echo "Sign in, please" >&2; echo "$0"', json.dumps(credential)],
        "interactiveMode": "Never",
    }
    config = json.loads(cluster.kubeconfig.read_text())
    config["users"].append({"name": "person", "user": {"exec": login}})
    context = {"cluster": "local", "user": "person", "namespace": team}
    config["contexts"].append({"name": "my $lab", "context": context})
    (tmp_path / "my config").write_text(json.dumps(config))

    result = kubectl_shm(
        "audit", "--kubeconfig", tmp_path / "my config", "--context", "my $lab", "-o", "json"
    )

    assert result.returncode == 1, result.stderr
    assert "Sign in, please" in result.stderr
    (finding,) = json.loads(result.stdout)["findings"]
    assert (finding["namespace"], finding["pods"]) == (team, ["train"])
    assert all("'--context=my $lab'" in command for command in finding["commands"])


def test_doctor_reads_the_spec_of_a_pod_that_does_not_run(kubectl_shm, cluster, team):
    result = kubectl_shm("doctor", "--kubeconfig", cluster.kubeconfig, "--pod", "train", "-n", team)
    assert result.returncode == 1
    for words in ("not checked", "does not have a host", "64Mi", f"label namespace {team}"):
        assert words in " ".join(result.stdout.split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit", "--context", "absent"], "absent"),
        (["audit", "-n", "absent"], 'there is no namespace "absent"'),
        (["doctor", "--pod", "absent"], "pods 'absent' not found"),
    ],
)
def test_a_wrong_name_is_bad_input(kubectl_shm, cluster, arguments, cause):
    result = kubectl_shm(*arguments, "--kubeconfig", cluster.kubeconfig)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
