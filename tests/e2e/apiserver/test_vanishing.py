"""What was there at one call may be gone at the next, and the tool still reports."""

import json

import pytest
from harness.api_proxy import faulty_kubeconfig, reply
from harness.check import create_pod
from harness.diagnosis import run_tool


@pytest.mark.parametrize("command", ["top --exec", "audit", "doctor --pod train"])
def test_a_namespace_that_goes_once_its_pod_was_read(cluster, command):
    team = cluster.create_namespace()
    create_pod(cluster, team, "train")
    path = f"/api/v1/namespaces/{team}"

    def vanish(_, asked):
        if not asked.startswith(f"{path}/pods") or cluster.request("GET", path).status == 404:
            return None
        answer = cluster.request("GET", asked)
        cluster.call("DELETE", f"{path}/pods")
        cluster.call("DELETE", path)
        cluster.call("PUT", f"{path}/finalize", {"metadata": {"name": team}, "spec": {}})
        return reply(answer.status, answer.text)

    with faulty_kubeconfig(cluster, vanish) as kubeconfig:
        result = run_tool(*command.split(), "-n", team, "-ojson", kubeconfig, env=cluster.env)

    assert cluster.request("GET", path).status == 404
    assert result.returncode != 2, result.stderr
    assert team in json.dumps(json.loads(result.stdout))
