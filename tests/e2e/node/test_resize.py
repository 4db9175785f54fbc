"""An in-place resize may draw a warning, and nothing else."""

from harness import eventually
from harness.node import MIB, PATIENCE, busybox, ml_pod

STRICT = {"webhook": {"failurePolicy": "Fail"}, "replicaCount": 1}


def resize(pod, limit, query=""):
    patch = {"spec": {"containers": [{"name": "main", "resources": {"limits": {"memory": limit}}}]}}
    merge = "application/strategic-merge-patch+json"
    reply = pod.cluster.request("PATCH", f"{pod.path}/resize{query}", patch, content_type=merge)
    assert reply.status == 200, reply.text
    return reply.warnings


def test_a_limit_that_is_too_low_warns_and_is_never_refused(new_release, start_pod):
    release = new_release
    release.install(STRICT)
    release.wait_for_rollout()

    pods = f"/api/v1/namespaces/{release.team}/pods?dryRun=All"
    eventually(lambda: release.cluster.request("POST", pods, ml_pod()).status == 201, "the webhook")
    pod = start_pod(release.team, ml_pod(busybox(memory="1Gi"), restartPolicy="Always"))
    eventually(lambda: resize(pod, "300Mi", "?dryRun=All"), "the API server to call the webhook")
    (replica,) = release.replicas()
    count = r'requests_total\{[^}]*"resize-too-low"\}'
    before = replica.metric(count)

    assert resize(pod, "600Mi") == []
    assert replica.metric(count) == before
    resize(pod, "300Mi", "?dryRun=All")
    assert replica.metric(count) == before + 1
    (warning,) = resize(pod, "300Mi")
    assert "stays at 512Mi" in warning and "use 547Mi or more" in warning
    # The API server calls again if the kubelet writes the pod's status during a real resize.
    calls = replica.metric(count)
    assert calls > before + 1
    eventually(lambda: replica.logs().count("reason=resize-too-low") == calls, "the log lines")
    eventually(
        lambda: pod.status()["resources"]["limits"]["memory"] == "300Mi", "the kubelet", PATIENCE
    )
    assert pod.shm_size() == 512 * MIB
    assert resize(pod, "547Mi") == []

    release.upgrade(STRICT | {"replicaCount": 0})
    replica.kill(check=False)
    eventually(lambda: release.cluster.request("POST", pods, ml_pod()).status == 500, "the outage")
    assert resize(pod, "200Mi") == []
