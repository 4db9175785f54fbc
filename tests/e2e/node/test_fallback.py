"""With the fallback policy, an outage misses pods only until Kubernetes has noticed it."""

import contextlib
import time

import pytest
from harness import eventually
from harness.diagnosis import run_tool
from harness.fallback import is_marked
from harness.node import MIB, PATIENCE, RunningRelease, busybox, ml_pod
from harness.traffic import Traffic


@pytest.fixture(scope="module")
def release(cluster):
    with RunningRelease(cluster) as installed:
        yield installed.start({"fallback": {"enabled": True}})


def ready_replicas(release):
    path = f"/apis/apps/v1/namespaces/{release.namespace}/deployments/shm-injector"
    return release.cluster.call("GET", path)["status"].get("readyReplicas", 0)


@pytest.fixture
def outage(release, record_property, request):
    """The body begins the outage, and `while_down` is called until it has lasted long enough."""

    @contextlib.contextmanager
    def under_traffic(while_down=lambda: None):
        def holds(condition):
            return lambda: while_down() or condition()

        release.wait_for_rollout()
        with Traffic(release) as traffic:
            traffic.wait_for_more(500)
            yield traffic
            eventually(holds(lambda: ready_replicas(release) == 0), "no ready replica", PATIENCE)
            noticed = time.monotonic()
            eventually(holds(lambda: traffic.by_fallback), "the policy to act", PATIENCE)
            taken_over = time.monotonic()
            eventually(holds(lambda: traffic.by_fallback >= 1000), "more pods", PATIENCE)
            release.kubectl("scale", "deployment/shm-injector", "--replicas=2")
            release.wait_for_rollout()
            traffic.wait_until_none_is_missed()
        late = sum(sent > noticed for sent in traffic.miss_times)
        record_property(
            request.node.name,
            f"{traffic.summary()}, {late} missed after the Deployment showed no ready replica, "
            f"{traffic.by_fallback} sized by the policy",
        )
        assert traffic.failures == []
        assert traffic.sizes.keys() <= {"512Mi", None}
        assert [sent - taken_over for sent in traffic.miss_times if sent > taken_over] == []

    return under_traffic


def test_scaled_to_zero(release, outage):
    with outage():
        release.kubectl("scale", "deployment/shm-injector", "--replicas=0")


def test_every_replica_killed(release, outage):
    release.wait_for_rollout()
    replicas = release.replicas()

    def kill_those_that_run():
        for replica in replicas:
            if "running" in replica.status().get("state", {}):
                replica.kill(check=False)

    with outage(while_down=kill_those_that_run):
        kill_those_that_run()


def test_a_pod_of_the_policy_runs_and_doctor_can_tell(release, start_pod):
    release.kubectl("scale", "deployment/shm-injector", "--replicas=0")
    dry_run = f"/api/v1/namespaces/{release.team}/pods?dryRun=All"
    eventually(lambda: is_marked(release.cluster.call("POST", dry_run, ml_pod())), "the policy")
    env = [{"name": "TMPDIR", "value": "/var/tmp"}]
    pod = start_pod(release.team, ml_pod(busybox(memory="4Gi", env=env)))

    assert pod.shm_size() == 2048 * MIB
    assert pod.shell("echo $JOBLIB_TEMP_FOLDER").strip() == "/var/tmp"
    result = run_tool("doctor", "-n", release.team, "--pod", pod.name, env=release.cluster.env)
    assert result.returncode == 0
    assert "fallback" in result.stdout
