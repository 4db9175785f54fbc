"""How kubectl is run. A script stands in for it, since the real one cannot be made to misbehave."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, eventually
from harness.manifests import run

# It waits for a login plugin, which has a child of its own. All of them ignore the polite signals.
HANGS = """
trap '' INT TERM HUP
echo $$ >starting
sh -c 'sleep 600 & echo $$ $! >>starting; mv starting pids; wait' &
wait
"""


@pytest.fixture
def with_kubectl(tmp_path):
    """Gives the options for a process whose kubectl is this script."""

    def options(script):
        (tmp_path / "kubectl").write_text(f"#!/bin/sh\n{script}")
        (tmp_path / "kubectl").chmod(0o755)
        return {"cwd": tmp_path, "env": os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}}

    return options


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path("/proc", pid, "stat").read_text().split()[2] != "Z"
    return False


@pytest.mark.parametrize("command", [["audit"], ["doctor", "--pod", "train"]], ids=" ".join)
def test_a_hung_kubectl_meets_the_deadline(with_kubectl, tmp_path, command):
    _, messages = run(*command, "--timeout=1s", code=2, **with_kubectl(HANGS))
    assert "kubectl did not finish within 1s; raise --timeout to wait longer" in messages
    pids = (tmp_path / "pids").read_text().split()
    assert len(pids) == 3
    eventually(lambda: not any(map(is_running, pids)), "kubectl's processes to end", timeout=10)


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGKILL), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)],
    ids=["SIGKILL", "SIGTERM", "Ctrl-C"],
)
def test_kubectl_dies_with_us(with_kubectl, tmp_path, send, number):
    with subprocess.Popen(
        [BINARY, "audit", "--timeout=0"],
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **with_kubectl("trap '' INT TERM HUP; echo $$ >starting; mv starting pid; exec sleep 600"),
    ) as audit:
        eventually((tmp_path / "pid").exists, "kubectl to start")
        send(audit.pid, number)
    pid = (tmp_path / "pid").read_text().strip()
    eventually(lambda: not is_running(pid), "kubectl to end", timeout=10)


def test_endless_output_is_refused(with_kubectl):
    _, messages = run("audit", code=2, **with_kubectl("exec cat /dev/zero"))
    assert "kubectl printed more than 256 MiB" in messages


def test_a_login_can_ask_at_the_terminal(with_kubectl, tmp_path):
    asks = 'stty -echo; read user; read password </dev/tty; echo "$user $password" >typed; exit 1'
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"ada\nsecret\n")
    command = ["setsid", "--ctty", "--wait", BINARY, "audit", "--timeout=20s"]
    subprocess.run(command, stdin=terminal, capture_output=True, **with_kubectl(asks))
    os.close(keyboard)
    os.close(terminal)
    assert (tmp_path / "typed").read_text() == "ada secret\n"


def test_a_long_listing_shows_progress_only_on_a_terminal(with_kubectl):
    options = with_kubectl(
        """case $* in *continue=more*) next= ;; *) next=more ;; esac
        echo '{"metadata": {"continue": "'$next'"}, "items": []}'"""
    )
    options["env"]["TERM"] = "xterm"
    screen, terminal = os.openpty()
    subprocess.run([BINARY, "audit", "-A"], stdout=subprocess.DEVNULL, stderr=terminal, **options)
    os.close(terminal)
    assert b"Pods read: 500\x1b[K\r\x1b[K" in os.read(screen, 4096)
    os.close(screen)
    piped = subprocess.run([BINARY, "audit", "-A"], capture_output=True, **options)
    assert b"Pods read" not in piped.stderr
