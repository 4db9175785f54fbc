"""The monitor with a real API server, and with kubelets that misbehave as no real one will."""

import re
import subprocess

import pytest
from harness import eventually
from harness.certificates import make_pair
from harness.diagnosis import run_tool
from harness.docs import column
from harness.kubelets import (
    MIB,
    Kubelets,
    answers,
    hangs,
    head,
    pod_figures,
    repeats,
    sends,
    summary,
)
from harness.metrics import sum_series
from harness.monitor import Monitor, used_by_pod
from harness.objects import pod

WHOLE = summary(pod_figures("lost"))
PODS = head() + b'{"node": {}, "pods": [{}'
FAULTY = {
    "cut-off": (sends(lambda: head(len(WHOLE)) + WHOLE[:-9]), "the reply was cut off"),
    "ends-early": (sends(lambda: head() + WHOLE[:-9]), "the JSON is cut off"),
    "html": (answers(lambda: b"<html>"), "not JSON"),
    "bad-name": (answers(lambda: summary(pod_figures('a"} 1\n'))), "not one that Kubernetes"),
    "endless": (repeats(PODS, b',{"a": "' + b"x" * 200_000 + b'"}'), "larger than 64 MiB|within"),
    "huge-pod": (repeats(PODS + b",{", b" " * MIB), "larger than the limit of 256KiB"),
    "claims-a-terabyte": (sends(lambda: head(1 << 40) + WHOLE), "the reply was cut off"),
    "endless-headers": (repeats(b"HTTP/1.1 200 OK\r\n", b"A: b\r\n" * 99), "Failed to read"),
    "long-status": (sends(lambda: head(0, "200 " + "x" * 8_400)), "it is empty"),
    "too-long-status": (sends(lambda: head(0, "200 " + "x" * 32_000)), "Failed to read"),
    "forbidden": (repeats(head(status="403 Forbidden"), b"x" * MIB), "403 Forbidden"),
    "hung": (hangs, "no whole reply within 2s"),
    "slow": (repeats(PODS, b" ", pause=0.2), "no whole reply within 2s"),
}


@pytest.fixture
def kubelets(cluster):
    with Kubelets(cluster) as started:
        yield started


def with_pods(pods):
    """A kubelet that reports whatever the list holds at the time."""
    return answers(lambda: summary(*pods))


def test_a_faulty_kubelet_costs_only_its_own_figures(cluster, kubelets, tmp_path):
    for name, (serve, _) in FAULTY.items():
        kubelets.add(name, serve)
    # The start of a TLS record of 16 KiB, which then trickles.
    kubelets.add("slow-handshake", repeats(b"\x16\x03\x03\x40\x00", b"\0", pause=0.2), tls=False)
    kubelets.add("good", with_pods([pod_figures("kept", 30)]))

    with Monitor(tmp_path, cluster, "--kubelet-timeout=2s", "--log-level=debug") as monitor:
        page = monitor.first_round()
        for name, (_, cause) in FAULTY.items():
            assert re.search(cause, monitor.wait_for_log(f"node={name} cause=(.*)")[1]), name
        monitor.wait_for_log("node=slow-handshake .*no whole reply within 2s")

    assert used_by_pod(page) == {"kept": 30 * MIB}
    assert sum_series(page, "shm_injector_monitor_nodes", state="silent") == len(FAULTY) + 1
    assert sum_series(page, "shm_injector_monitor_kubelet_failures_total", reason="refused") == 1
    subprocess.run(["promtool", "check", "metrics"], input=page, text=True, check=True)
    served = set(re.findall(r"^# TYPE shm_injector_(\w+)", page, re.M))
    assert column("monitoring.md", "The monitor's metrics", "Name") == served


def test_series_follow_their_pods_and_nodes(cluster, kubelets, tmp_path):
    on_disk = pod_figures("on-disk")
    on_disk["volume"][0]["pvcRef"] = {"name": "claim"}
    pods = [
        pod_figures("ours", 1, volume="shm-injector-2"),
        pod_figures("ray", 2, volume="shared-mem"),
        pod_figures("moved", 3, uid="old"),
        pod_figures("unusual", volume="scratch"),
        on_disk,
    ]
    kubelets.add("first", with_pods(pods))
    kubelets.add("second", with_pods([pod_figures("moved", 4, startTime="2030-01-01T00:00:00Z")]))

    with Monitor(tmp_path, cluster, "--interval=1s") as monitor:
        assert used_by_pod(monitor.first_round()) == {"ours": MIB, "ray": 2 * MIB, "moved": 4 * MIB}
        with Monitor(tmp_path / "other", cluster, "--volume-names=x,scr*") as other:
            assert used_by_pod(other.first_round()).keys() == {"ours", "unusual"}
        del pods[1:]
        kubelets.remove("second")
        eventually(lambda: used_by_pod(monitor.page()) == {"ours": MIB}, "the series to end")


def test_certificates_are_verified_and_the_log_says_what_to_do(cluster, kubelets, tmp_path):
    own = make_pair(tmp_path, "kubelet")
    kubelets.add("self-signed", with_pods([pod_figures("train")]), pair=own)

    with Monitor(tmp_path, cluster) as monitor:
        assert used_by_pod(monitor.first_round()) == {}
        monitor.wait_for_log("reason=certificate .*self-signed certificate.*kubeletInsecureTls")
        assert monitor.metric("last_success_timestamp_seconds") == 0
    for flag in ("--kubelet-insecure-tls", f"--kubelet-ca-file={own.certificate}"):
        with Monitor(tmp_path, cluster, flag) as monitor:
            assert used_by_pod(monitor.first_round()) == {"train": 20 * MIB}


def test_a_pod_gets_one_event_that_a_restart_continues(cluster, kubelets, tmp_path):
    team = cluster.create_namespace()
    made = cluster.call("POST", f"/api/v1/namespaces/{team}/pods", pod())["metadata"]
    events = f"/api/v1/namespaces/{team}/events"
    (tmp_path / "config").write_text("size: {max: 120Mi}")
    flags = ("--interval=1s", "--config", tmp_path / "config")
    # The namespace of the first does not exist, so its Event fails in every round.
    pods = [pod_figures("orphan", 99, "absent"), pod_figures("roomy", 79, team)]
    pods.append(pod_figures(made["name"], 80, team, uid=made["uid"]))
    kubelets.add("node", with_pods(pods))

    with Monitor(tmp_path, cluster, *flags, "--no-events") as monitor:
        monitor.first_round()
        monitor.next_round()
    assert cluster.call("GET", events)["items"] == []

    for _ in range(2):
        with Monitor(tmp_path, cluster, *flags) as monitor:
            eventually(lambda: monitor.metric("events_total", outcome="failed") >= 2, "two rounds")
            assert monitor.metric("events_total", outcome="written") >= 1

    (event,) = cluster.call("GET", events)["items"]
    assert event["count"] >= 2
    assert event["message"] == (
        "Volume dshm: /dev/shm is 80% full: 80Mi of 100Mi. Ask the admin of shm-injector to raise "
        "size.max from 120Mi to 200Mi or more. No annotation can go past it. The memory limit must "
        "grow first, to 356Mi, since the processes need memory too. Set the annotation "
        "shm-injector.io/size: 200Mi in the pod's template or Notebook. Once its work is saved, "
        "create the pod again. In a namespace without shm-injector, set the volume's sizeLimit "
        "instead."
    )
    described = cluster.run("kubectl", "describe", "--namespace", team, "pod", made["name"]).stdout
    assert re.search(r"Warning +SharedMemoryNearlyFull .* shm-injector-monitor", described)


def test_it_keeps_its_nodes_while_it_cannot_list_them(cluster, kubelets, tmp_path):
    kubelets.add("node", with_pods([pod_figures("train")]))
    with Monitor(tmp_path, cluster, "--interval=1s") as monitor:
        monitor.first_round()
        (monitor.account / "token").write_text("expired")
        eventually(lambda: monitor.metric("node_list_failures_total"), "a list to fail")
        last_success = monitor.metric("last_success_timestamp_seconds")
        monitor.next_round()
        assert used_by_pod(monitor.page()) == {"train": 20 * MIB}
        assert monitor.metric("last_success_timestamp_seconds") == last_success

        (monitor.account / "token").unlink()
        eventually(lambda: "cannot ask the kubelets" in monitor.log, "a round with no token")
        (monitor.account / "token").write_text(cluster.token)
        eventually(
            lambda: monitor.metric("last_success_timestamp_seconds") > last_success, "a list"
        )


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--interval=0", "--interval must be 1s or more"),
        ("--threshold=0.8", "--threshold"),
        ("--volume-names=/dev/shm", "cannot match the name of a volume"),
        ("--kubelet-ca-file=/dev/null", "--kubelet-ca-file: "),
        ("--no-events", "KUBERNETES_SERVICE_HOST is not set"),
    ],
)
def test_it_refuses_to_start_with_the_cause(flag, cause):
    result = run_tool("monitor", flag, env={})
    assert result.returncode == 2
    assert cause in result.stderr
