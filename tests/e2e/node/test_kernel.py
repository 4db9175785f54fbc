"""What the kernel and the kubelet do with the volume. This runs on both versions of cgroups.

An emulated node is slow, so these tests need no chart, no controller and no scheduler.
"""

import json
from types import SimpleNamespace

import pytest
from harness import eventually
from harness.cluster import OPT_IN
from harness.diagnosis import doctor_pod
from harness.node import IS_CGROUP_V2, MIB, PATIENCE, Pod, busybox, ml_pod
from harness.usage import row_that_agrees_with_df
from harness.webhook import Webhook, registered

NO_SPACE = "No space left on device"


def shell(script, **fields):
    return busybox(memory="256Mi", command=["sh", "-c", script], **fields)


def bound_pod(main, **spec):
    """A token's volume would wait for a controller."""
    return ml_pod(main, nodeName="node", automountServiceAccountToken=False, **spec)


def with_volume(script, path, empty_dir, **spec):
    main = shell(script, volumeMounts=[{"name": "own", "mountPath": path}])
    return bound_pod(main, volumes=[{"name": "own", "emptyDir": empty_dir}], **spec)


@pytest.fixture(scope="module")
def team(cluster, tmp_path_factory):
    with Webhook(tmp_path_factory.mktemp("webhook")) as server, registered(cluster, server):
        yield cluster.create_namespace(OPT_IN, prefix="team")


@pytest.fixture(scope="module")
def pods(cluster, team):
    """They start side by side, to save time."""
    plain = cluster.create_namespace()
    fill = "dd if=/dev/zero of=/dev/shm/fill bs=4k"
    # Files in /dev/shm outlive their container, and stay charged to its pod.
    fill_and_die = f"if [ -e /dev/shm/fill ]; then echo restarted; exec sleep 3600; fi; exec {fill}"
    unsized = with_volume(fill_and_die, "/dev/shm", {"medium": "Memory"}, restartPolicy="Always")
    greedy_child = "dd if=/dev/zero of=/dev/null bs=400M count=1; echo survived; exec sleep 3600"
    doctor = busybox(memory="256Mi", image="localhost/shm-injector:test", args=["doctor", "-ojson"])
    pods = {
        "full": Pod.create(cluster, team, bound_pod(shell(f"{fill}; exec sleep 3600"))),
        "capped": Pod.create(cluster, team, unsized),
        "unsized": Pod.create(cluster, plain, unsized),
        "greedy": Pod.create(cluster, team, bound_pod(shell(greedy_child))),
        "doctor": Pod.create(cluster, team, bound_pod(doctor)),
    }
    for pod in pods.values():
        pod.wait_for("Running", "Succeeded", "Failed")
    yield SimpleNamespace(**pods)
    for pod in pods.values():
        pod.delete()


def wait_for_log(pod, words):
    eventually(lambda: words in pod.logs(), f"{words!r} in the log of {pod.name}", PATIENCE, 1)


def test_the_size_is_in_force(pods):
    wait_for_log(pods.full, NO_SPACE)
    assert pods.full.shm_size() == 128 * MIB
    assert int(pods.full.shell("stat -c %s /dev/shm/fill")) == 128 * MIB


def test_a_full_volume_is_no_reason_to_evict(pods, start_pod):
    wait_for_log(pods.full, NO_SPACE)
    assert row_that_agrees_with_df(pods.full)["percent"] == 100
    # The eviction of this one shows that the kubelet has since gone through every pod's volumes.
    overfill = "dd if=/dev/zero of=/disk/fill bs=1M count=2; exec sleep 3600"
    on_disk = start_pod(pods.full.namespace, with_volume(overfill, "/disk", {"sizeLimit": "1Mi"}))
    on_disk.wait_for("Failed")

    assert on_disk.get()["status"]["reason"] == "Evicted"
    assert pods.full.get()["status"]["phase"] == "Running"
    assert "running" in pods.full.status()["state"]


def test_a_container_restarts_with_its_volume_full_to_the_ceiling(pods):
    def is_running_again():
        status = pods.capped.status()
        return status["restartCount"] == 1 and "running" in status["state"]

    eventually(is_running_again, "the restart", PATIENCE, 1)
    wait_for_log(pods.capped, "restarted")
    assert int(pods.capped.shell("stat -c %s /dev/shm/fill")) == 223 * MIB
    assert NO_SPACE in pods.capped.logs(previous=True)


def test_a_full_volume_with_no_size_stops_the_container_from_starting(pods):
    eventually(lambda: "StartError" in json.dumps(pods.unsized.status()), "a failure", PATIENCE, 1)
    assert not pods.unsized.status()["ready"]
    assert doctor_pod(pods.unsized)["findings"][0]["code"] == "volume-full"


def test_doctor_reads_the_cgroup_through_a_shell(pods):
    wait_for_log(pods.full, NO_SPACE)
    seen = doctor_pod(pods.full)["observed"]
    assert (seen["memoryLimitBytes"], seen["usedBytes"]) == (256 * MIB, 128 * MIB)
    assert seen["oomKills"] == 0
    assert 0 < seen["processMemoryBytes"] < 2 * MIB


def test_doctor_reads_the_cgroup_from_inside(pods):
    pods.doctor.wait_for("Succeeded", "Failed")
    seen = json.loads(pods.doctor.logs())["observed"]
    assert (seen["memoryLimitBytes"], seen["sizeBytes"]) == (256 * MIB, 128 * MIB)
    assert seen["oomKills"] == 0
    assert 0 < seen["processMemoryBytes"] < 16 * MIB


def test_an_oom_kill_takes_the_whole_container_on_v2_and_one_process_on_v1(pods):
    if IS_CGROUP_V2:
        pods.greedy.wait_for("Failed")
        assert pods.greedy.status()["state"]["terminated"]["exitCode"] == 137
        assert pods.greedy.logs() == ""
    else:
        wait_for_log(pods.greedy, "survived")
        assert doctor_pod(pods.greedy)["observed"]["oomKills"] == 1
    assert doctor_pod(pods.greedy)["verdict"] == "shm-or-oom"
