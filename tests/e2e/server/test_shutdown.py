"""After SIGTERM a connection ends only by `Connection: close` on a response."""

import contextlib
import signal
import subprocess

import pytest
from harness import eventually
from harness.objects import pod, review
from harness.sockets import is_closed, is_listening, secure
from harness.webhook import Webhook


def test_new_connections_are_served_during_the_delay(tmp_path):
    with Webhook(tmp_path, "--drain-delay", "90s") as webhook:
        webhook.process.terminate()
        eventually(lambda: webhook.ops("/readyz") == (503, "shutting down\n"), "unreadiness")
        response, _ = webhook.post(review(pod()))
        assert (response.status, response.headers["Connection"]) == (200, "close")
        assert webhook.ops("/healthz")[0] == 200


def test_an_idle_connection_is_kept_for_its_next_request(tmp_path):
    with Webhook(tmp_path) as webhook, contextlib.closing(webhook.connect()) as idle:
        assert webhook.post(review(pod()), connection=idle)[0].headers["Connection"] is None
        webhook.process.terminate()
        eventually(lambda: not is_listening("127.0.0.1", webhook.port), "the listener to close")
        response, _ = webhook.post(review(pod()), connection=idle)
        assert (response.status, response.headers["Connection"]) == (200, "close")
        assert webhook.process.wait(60) == 0
        assert "connections_cut=0" in webhook.log


def test_a_connection_that_never_ends_is_cut_at_the_timeout(tmp_path):
    with Webhook(tmp_path, "--drain-timeout", "1s") as webhook, secure(webhook) as idle:
        webhook.process.terminate()
        assert is_closed(idle)
        assert webhook.process.wait(60) == 0
        assert "connections_cut=1" in webhook.log


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_right_after_the_start_is_not_lost(tmp_path, stop):
    with Webhook(tmp_path) as webhook:
        webhook.process.send_signal(stop)
        assert webhook.process.wait(60) == 0


@pytest.mark.parametrize(
    ("timeout", "signals"),
    [("1s", [signal.SIGTERM]), ("1h", [signal.SIGTERM, signal.SIGINT])],
    ids=["at the timeout", "on a second signal"],
)
def test_it_exits_though_nothing_reads_the_log(tmp_path, timeout, signals):
    with (
        (tmp_path / "serve.log").open("a") as file,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file) as reader,
        Webhook(tmp_path, "--drain-timeout", timeout, stderr=reader.stdin) as webhook,
        contextlib.closing(webhook.connect()) as connection,
    ):
        reader.send_signal(signal.SIGSTOP)
        try:
            # Escaped, this name makes a line of over 1 KiB, so the pipe fills.
            for _ in range(200):
                webhook.answer(review(pod(), name="\a" * 253), connection)
            for each in signals:
                webhook.process.send_signal(each)
            assert webhook.process.wait(20) == 0
        finally:
            reader.send_signal(signal.SIGCONT)
