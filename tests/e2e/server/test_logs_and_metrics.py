"""Every decision is recorded, and what users wrote stays text or stays out."""

import contextlib
import json
import re
import signal
import subprocess
import time

import pytest
from harness import eventually
from harness.objects import container, notebook, pod, review
from harness.webhook import Webhook

HOSTILE = 'a"b\nlevel=error \x1b[31m{} %s \u2028'


def test_a_decision_is_one_line_with_its_reason_and_none_of_the_contents(webhook):
    secretive = container("private-name", env=[{"name": "TOKEN", "value": "private-value"}])
    request = review(pod(secretive, annotations={"shm-injector.io/size": "private"}), dryRun=True)
    webhook.answer(request)
    webhook.wait_for_log(request["request"]["uid"])
    assert webhook.log.splitlines()[-1].endswith(
        " info decided kind=Pod operation=CREATE namespace=team name=train- outcome=patched"
        f" reason=added size=4Gi dry_run=true uid={request['request']['uid']}"
    )
    assert "private" not in webhook.log


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_users_text_cannot_forge_a_line_a_field_or_a_series(tmp_path, log_format):
    with Webhook(tmp_path, "--log-format", log_format) as webhook:
        before = len(webhook.log.splitlines())
        obj = pod(container(HOSTILE), annotations={"shm-injector.io/size": HOSTILE})
        answer = webhook.answer(review(obj, namespace=HOSTILE, name=HOSTILE, uid=HOSTILE))
        webhook.answer(review(obj | {"kind": HOSTILE}, operation=HOSTILE))
        assert answer["uid"] == HOSTILE
        reason = answer["patch"][-1]["value"]
        eventually(lambda: webhook.log.count("decided") == 2, "both decisions")
        lines = webhook.log.splitlines()[before:]
        assert len(lines) == 2
        assert all(t.isascii() and t.isprintable() for t in [reason, *answer["warnings"], *lines])
        if log_format == "json":
            assert [json.loads(line)["level"] for line in lines] == ["info", "info"]
            assert json.loads(lines[0])["reason"] == "added"
        assert "level" not in webhook.ops("/metrics")[1]


def answer_many(webhook, count, **request):
    with contextlib.closing(webhook.connect()) as connection:
        return [webhook.answer(review(pod(), **request), connection) for _ in range(count)]


def test_every_decision_is_written_in_order_by_the_time_the_server_exits(tmp_path):
    with Webhook(tmp_path) as webhook:
        answers = answer_many(webhook, 1000)
    assert re.findall(r"uid=(\S+)", webhook.log) == [answer["uid"] for answer in answers]
    assert " stopped " in webhook.log.splitlines()[-1]


def test_a_stalled_reader_of_the_log_costs_counted_lines_and_no_pods(tmp_path):
    with (
        (tmp_path / "serve.log").open("a") as file,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file) as reader,
        Webhook(tmp_path, stderr=reader.stdin) as webhook,
    ):
        reader.send_signal(signal.SIGSTOP)
        try:
            # Escaped, this name makes a line of over 1 KiB.
            answers = answer_many(webhook, 2500, name="\a" * 253)
        finally:
            reader.send_signal(signal.SIGCONT)
        assert all("patch" in answer for answer in answers)
        webhook.wait_for_log("dropped log lines")
    dropped = sum(map(int, re.findall(r"not being read lines=(\d+)", webhook.log)))
    assert webhook.log.count(" decided ") + dropped == len(answers)


def test_metrics_count_what_happened(tmp_path):
    with Webhook(tmp_path) as webhook:
        for request in [pod(), pod(), pod(labels={}), notebook(container(limit="2Gi"))]:
            webhook.answer(review(request))
        webhook.answer(review(pod(), dryRun=True))
        webhook.post(b"{")
        metric = webhook.metric
        assert metric("requests_total", kind="Pod", outcome="patched", reason="added") == 3
        assert metric("requests_total", kind="Pod", outcome="unchanged", reason="not-ml") == 1
        assert metric("requests_total", kind="Notebook") == 1
        assert metric("requests_total", outcome="refused", reason="bad-review") == 1
        assert metric("request_duration_seconds_count") == 5
        assert metric("granted_size_bytes_sum") == 8 * 2**30
        expiry = metric("certificate_expiry_timestamp_seconds", certificate="leaf")
        assert round((expiry - time.time()) / 86400) == 30
        assert metric("ready") == metric("build_info") == 1
