"""Connections and bodies are capped, and the caps keep memory under the chart's limit."""

import contextlib
import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import eventually
from harness.objects import container, pod, review
from harness.sockets import head, is_closed, plain, read_response, secure
from harness.webhook import Webhook

MIB = 1024 * 1024
GOOD = json.dumps(review(pod())).encode()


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
        for _ in range(300):
            stack.enter_context(plain(webhook.ops_port))
        assert webhook.is_ready()


def test_connections_past_the_cap_are_closed_and_counted(tmp_path):
    with Webhook(tmp_path, "--max-connections", "3") as webhook:
        with secure(webhook), secure(webhook), secure(webhook), plain(webhook.port) as fourth:
            assert is_closed(fourth)
            assert webhook.metric("refused_connections_total", reason="too-many") == 1
            assert webhook.metric("open_connections") == 3
        eventually(lambda: webhook.metric("open_connections") == 0, "room")
        assert webhook.answer(GOOD)["patch"]


def test_large_bodies_past_their_budget_are_asked_to_retry(webhook):
    large = GOOD.ljust(7 * MIB)
    with contextlib.ExitStack() as stack:
        holders = [stack.enter_context(secure(webhook)) for _ in range(2)]
        for holder in holders:
            # More than the socket buffers hold, so that the server must have begun to read.
            holder.sendall(head(len(large)) + large[:-1])
        response = eventually(
            lambda: (reply := webhook.post(GOOD.ljust(MIB))[0]).status == 503 and reply, "a 503"
        )
        assert response.headers["Retry-After"] == "1"
        assert webhook.answer(GOOD.ljust(256 * 1024))["patch"]
        for holder in holders:
            holder.sendall(large[-1:])
            assert read_response(holder)[0] == 200
    assert webhook.answer(large)["patch"]


def test_a_large_patch_is_sent_whole(webhook):
    containers = [container(f"c{i}") for i in range(1500)]
    patch = webhook.answer(review(pod(*containers)))["patch"]
    assert sum(step["path"].endswith("/volumeMounts") for step in patch) == 1500


def densest(size):
    """A valid review that takes the most memory to parse."""
    return GOOD[:-1] + b', "x": [' + b"1," * ((size - len(GOOD)) // 2 - 10) + b"1]}"


def test_memory_stays_under_the_charts_limit_whatever_arrives(tmp_path):
    with Webhook(tmp_path) as webhook, contextlib.ExitStack() as stack:
        proc = Path(f"/proc/{webhook.process.pid}")
        if "libasan" in (proc / "maps").read_text():
            pytest.skip("the sanitizer's own memory would be counted")
        padding = [f"X-{i}: {'x' * 70}" for i in range(90)]
        for size in [256 * 1024] * 60 + [32 * 1024] * 340:
            stack.enter_context(secure(webhook)).sendall(head(size, *padding) + b" " * (size - 1))
        for _ in range(380):
            stack.enter_context(plain(webhook.ops_port)).sendall(head(0, *padding)[:-2])
        bodies = [densest(7 * MIB)] * 100 + [densest(256 * 1024)] * 20
        with ThreadPoolExecutor(100) as pool:
            statuses = Counter(pool.map(lambda body: webhook.post(body)[0].status, bodies))
        peak = int(re.search(r"VmHWM:\s+(\d+)", (proc / "status").read_text())[1]) * 1024
        print(f"peak {peak // MIB} MiB, statuses {dict(statuses)}")
        assert set(statuses) <= {200, 503}
        assert statuses[200] > 0
        assert peak < 256 * MIB
