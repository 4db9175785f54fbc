"""Files in /dev/shm outlive their container, and stay charged to its pod."""

from harness import eventually
from harness.node import MIB, PATIENCE, busybox, ml_pod


def filling_pod():
    """Has the uncapped volume of Kubeflow's form. Its first run fills it and dies."""
    script = """
        if [ -e /dev/shm/leak ]; then echo restarted; exec sleep 3600; fi
        exec dd if=/dev/zero of=/dev/shm/leak bs=4k
    """
    mounts = [{"name": "dshm", "mountPath": "/dev/shm"}]
    return ml_pod(
        busybox(memory="256Mi", command=["sh", "-c", script], volumeMounts=mounts),
        volumes=[{"name": "dshm", "emptyDir": {"medium": "Memory"}}],
        restartPolicy="Always",
    )


def test_a_container_that_fills_a_capped_volume_restarts(release, start_pod):
    pod = start_pod(release.team, filling_pod())

    def is_running_again():
        status = pod.status()
        return status["restartCount"] == 1 and "running" in status["state"]

    eventually(is_running_again, "the restart", PATIENCE)
    assert pod.shm_size() == 230 * MIB
    assert int(pod.shell("stat -c %s /dev/shm/leak")) == 230 * MIB
    assert "No space left on device" in pod.logs("--previous")
    assert pod.logs() == "restarted\n"


def test_without_the_cap_it_cannot_start_again(release, start_pod):
    pod = start_pod(release.cluster.create_namespace(), filling_pod())

    def failed_to_start():
        status = pod.status()
        ends = [status[key].get("terminated", {}) for key in ("state", "lastState")]
        return any(end.get("reason") == "StartError" for end in ends)

    eventually(failed_to_start, "a start to fail", PATIENCE)
    assert not pod.status()["ready"]
