"""An administrator's mistakes leave the webhook serving."""

from harness import eventually
from harness.node import PATIENCE

SECRET_MISSING = "certificate_secret_missing"


def test_a_deleted_secret_is_reported_and_helm_upgrade_restores_it(release):
    keys, replicas = release.keys(), release.replicas()
    release.cluster.call("DELETE", release.secret_path)

    for replica in replicas:
        eventually(lambda each=replica: each.metric(SECRET_MISSING) == 1, "the metric to rise")
        eventually(lambda each=replica: "helm upgrade" in each.logs(), "the remedy in the log")
        assert replica.status()["ready"]
    assert release.try_pod() == "512Mi"
    assert release.cluster.request("GET", release.secret_path).status == 404

    release.upgrade()
    eventually(lambda: release.keys() == keys, "the same keys to be back")
    eventually(lambda: not any(each.metric(SECRET_MISSING) for each in replicas), "it to fall")


def test_a_bad_configuration_leaves_the_old_pods_serving_even_if_they_restart(release):
    old = release.replicas()
    # The schema lets this through, and the binary does not.
    release.upgrade({"config": {"size": {"percent": 75, "min": "2Gi", "max": "1Gi"}}})

    def refusal():
        new = [each for each in release.replicas() if each.name not in {pod.name for pod in old}]
        return new and new[0].status().get("lastState", {}).get("terminated")

    ended = eventually(refusal, "the new pod to refuse its configuration", PATIENCE)
    assert ended["exitCode"] == 2
    assert "size.min" in ended["message"]
    assert release.try_pod() == "512Mi"

    for replica in old:
        replica.kill()

    def are_back():
        statuses = [replica.status() for replica in old]
        return all(status["restartCount"] == 1 and status["ready"] for status in statuses)

    eventually(are_back, "the old pods to restart", PATIENCE)
    assert eventually(release.try_pod, "the old pods to be called again") == "512Mi"
