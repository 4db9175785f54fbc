"""The tools behind the real kubectl, with login plugins that misbehave."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, eventually
from harness.api_proxy import faulty_kubeconfig, reply
from harness.manifests import run

# It has a child of its own, and both ignore the polite signals.
HANGS = """
trap '' INT TERM HUP
sleep 600 &
echo $PPID $$ $! >starting; mv starting pids; wait
"""


@pytest.fixture
def with_login(cluster, tmp_path):
    """Gives the flag for a kubeconfig whose login plugin is this script."""
    with contextlib.ExitStack() as stack:

        def flag(script):
            plugin = {
                "apiVersion": "client.authentication.k8s.io/v1",
                "command": "sh",
                "args": ["-c", f"cd {tmp_path}; {script}"],
                "interactiveMode": "IfAvailable",
            }
            return stack.enter_context(
                faulty_kubeconfig(cluster, lambda *_: None, {"exec": plugin})
            )

        yield flag


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path("/proc", pid, "stat").read_text().split()[2] != "Z"
    return False


def test_a_hung_login_meets_the_deadline(with_login, tmp_path):
    _, messages = run("audit", "-A", "--timeout=5s", with_login(HANGS), code=3)
    assert "there was no whole reply within 5s" in messages
    pids = (tmp_path / "pids").read_text().split()
    eventually(lambda: not any(map(is_running, pids)), "kubectl's processes to end", timeout=10)


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGKILL), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)],
    ids=["SIGKILL", "SIGTERM", "Ctrl-C"],
)
def test_kubectl_dies_with_us_and_leaves_no_socket(with_login, tmp_path, send, number):
    (tmp_path / "tmp").mkdir()
    with subprocess.Popen(
        [BINARY, "audit", "-A", "--timeout=0", with_login(HANGS)],
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as audit:
        eventually((tmp_path / "pids").exists, "the login to start")
        assert os.listdir(tmp_path / "tmp") == []
        send(audit.pid, number)
    kubectl, *plugin = (tmp_path / "pids").read_text().split()
    eventually(lambda: not is_running(kubectl), "kubectl to end", timeout=10)
    for pid in plugin:
        os.kill(int(pid), signal.SIGKILL)


def test_a_login_can_ask_at_the_terminal(with_login, cluster, tmp_path):
    credential = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential"}
    answer = json.dumps(credential | {"status": {"token": "any"}})
    asks = f"""read user; read word </dev/tty; echo "$user $word" >typed; echo '{answer}'"""
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"ada\nsecret\n")
    command = ["setsid", "--ctty", "--wait", BINARY, "audit", "-n", cluster.create_namespace()]
    result = subprocess.run([*command, with_login(asks)], stdin=terminal, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    assert (result.returncode, (tmp_path / "typed").read_text()) == (0, "ada secret\n")


def test_a_long_listing_shows_progress_only_on_a_terminal(cluster):
    item = {"metadata": {"name": "a"}, "spec": {"containers": []}}
    many = reply(200, json.dumps({"metadata": {}, "items": [item] * 500}))
    screen, terminal = os.openpty()
    with faulty_kubeconfig(cluster, lambda _, path: "/pods" in path and many) as kubeconfig:
        command = [BINARY, "audit", "-n", cluster.create_namespace(), kubeconfig]
        env = os.environ | {"TERM": "xterm"}
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env)
        piped = subprocess.run(command, capture_output=True, env=env)
    os.close(terminal)
    assert b"Reading pods: 500\x1b[K\r\x1b[K" in os.read(screen, 4096)
    os.close(screen)
    assert b"Reading pods" not in piped.stderr
