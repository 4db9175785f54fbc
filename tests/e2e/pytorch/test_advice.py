"""A DataLoader fills its 512Mi under a limit of 1Gi, and needs memory of its own too."""

import pytest
from harness.advice import advice_of, by_doctor, by_monitor, by_top, followed
from harness.diagnosis import codes, doctor_pod
from harness.node import RunningRelease

# Its batches take about 850 MiB in all.
LOADER = "exec python deep_loader.py 11 {}"


@pytest.fixture(scope="module")
def release(cluster):
    with RunningRelease(cluster) as installed:
        yield installed.start({"monitor": {"enabled": True, "intervalSeconds": 1}})


def test_each_tools_advice_lets_it_complete(release, start_pod, pytorch_pod):
    manifest = pytorch_pod(LOADER.format(15), memory="1Gi")
    at_work = start_pod(release.team, pytorch_pod(LOADER.format(3600), memory="1Gi"))
    texts = advice_of([by_doctor, by_top, by_monitor], at_work, "shm-injector.io/size: 1Gi")
    crashed = start_pod(release.team, manifest)
    assert crashed.wait_for("Succeeded", "Failed") == "Failed"
    for text in [*texts, by_doctor(crashed)]:
        cured = start_pod(release.team, followed(manifest, text))
        assert cured.wait_for("Succeeded", "Failed") == "Succeeded", text


def test_a_volume_at_the_ceiling_brings_an_oom_kill_that_doctor_explains(
    release, start_pod, pytorch_pod
):
    manifest = pytorch_pod(LOADER.format(15), memory="1Gi")
    manifest["metadata"]["annotations"] = {"shm-injector.io/size": "988Mi"}
    killed = start_pod(release.team, manifest)
    assert killed.wait_for("Succeeded", "Failed") == "Failed"
    report = doctor_pod(killed)
    assert report["verdict"] != "fine" and "oom-killed" in codes(report)
    cured = start_pod(release.team, followed(manifest, by_doctor(killed)))
    assert cured.wait_for("Succeeded", "Failed") == "Succeeded", cured.logs()
