"""Connections and bodies are capped, and the caps keep memory under the chart's limit."""

import contextlib
import re
from pathlib import Path

import pytest
from harness import eventually
from harness.crowds import GOOD, MIB, crowd
from harness.objects import container, pod, review
from harness.sockets import head, is_closed, plain, read_response, secure
from harness.webhook import Webhook


def test_idle_connections_hold_up_neither_a_request_nor_a_probe(webhook):
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(contextlib.closing(webhook.connect())) for _ in range(300)]
        for connection in idle:
            webhook.answer(GOOD, connection)
        assert webhook.answer(GOOD)["patch"]
        assert webhook.is_ready()
        # Had the request waited for a thread, one of these would have had to end first.
        sockets = [connection.sock for connection in idle]
        assert all(webhook.answer(GOOD, connection)["patch"] for connection in idle)
        assert sockets == [connection.sock for connection in idle]
    eventually(lambda: webhook.metric("open_connections") == 0, "the connections to end")


def test_idle_connections_on_the_ops_port_do_not_lock_a_probe_out(webhook):
    with contextlib.ExitStack() as stack:
        for _ in range(400):
            stack.enter_context(plain(webhook.ops_port))
        assert webhook.is_ready()


def test_at_the_cap_a_connection_that_never_carried_a_review_goes_first(tmp_path):
    with Webhook(tmp_path, "--max-connections", "8") as webhook, contextlib.ExitStack() as stack:
        used = stack.enter_context(contextlib.closing(webhook.connect()))
        webhook.answer(GOOD, used)
        unused = [stack.enter_context(secure(webhook)) for _ in range(20)]
        assert is_closed(unused[0])
        assert webhook.metric("refused_connections_total", reason="evicted") == 13
        assert webhook.metric("open_connections") == 8
        assert webhook.answer(GOOD, used)["patch"]


def test_a_connection_is_refused_only_while_every_other_is_busy(tmp_path):
    with Webhook(tmp_path, "--max-connections", "1") as webhook:

        def is_refused_during_a_request():
            eventually(lambda: webhook.metric("open_connections") == 0, "room")
            with secure(webhook) as busy, contextlib.suppress(OSError):
                busy.sendall(head(len(GOOD)) + GOOD + head(len(GOOD), "Expect: 100-continue"))
                received = b""
                while b"100 Continue\r\n\r\n" not in received:
                    received += busy.recv(65536)
                with plain(webhook.port) as second:
                    is_closed(second)
                busy.sendall(GOOD)
                return read_response(busy)[0] == 200

        # On a busy machine the request can last long enough to count as stalled.
        eventually(is_refused_during_a_request, "a refusal")
        assert webhook.metric("refused_connections_total", reason="too-many") >= 1


def test_large_bodies_past_their_budget_are_asked_to_retry(webhook):
    large = GOOD.ljust(7 * MIB)
    last_step = 64 * 1024

    def is_refused_while_two_arrive():
        with contextlib.ExitStack() as stack:
            holders = [stack.enter_context(secure(webhook)) for _ in range(2)]
            # More than the socket buffers hold, and then more again, so that neither has stalled.
            for part in (head(len(large)) + large[:-last_step], large[-last_step:-1]):
                for holder in holders:
                    holder.sendall(part)
            response = webhook.post(GOOD.ljust(MIB))[0]
            assert webhook.answer(GOOD.ljust(256 * 1024))["patch"]
            for holder in holders:
                holder.sendall(large[-1:])
            statuses = [response.status, *(read_response(holder)[0] for holder in holders)]
            return statuses == [503, 200, 200] and response

    # On a slow machine the server may lag behind the senders, or take one of them for stalled.
    assert eventually(is_refused_while_two_arrive, "a 503").headers["Retry-After"] == "1"
    assert webhook.answer(large)["patch"]


def test_a_large_patch_is_sent_whole(webhook):
    containers = [container(f"c{i}") for i in range(1500)]
    patch = webhook.answer(review(pod(*containers)))["patch"]
    assert sum(step["path"].endswith("/volumeMounts") for step in patch) == 1500


def test_memory_stays_under_200_mib_whatever_arrives(tmp_path):
    with Webhook(tmp_path) as webhook:
        proc = Path(f"/proc/{webhook.process.pid}")
        if re.search("lib[at]san", (proc / "maps").read_text()):
            pytest.skip("the sanitizer's own memory would be counted")
        statuses = crowd(lambda: secure(webhook), lambda: plain(webhook.ops_port))
        peak = int(re.search(r"VmHWM:\s+(\d+)", (proc / "status").read_text())[1]) * 1024
        print(f"peak {peak // MIB} MiB, statuses {dict(statuses)}")
        assert {200} <= set(statuses) <= {200, 503}
        assert peak < 200 * MIB
