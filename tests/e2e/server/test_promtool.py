"""A live /metrics, checked by Prometheus' own tool."""

import shutil
import subprocess

from harness.objects import pod, review
from harness.skipping import require
from harness.webhook import Webhook


def test_promtool_finds_no_fault_in_the_metrics(tmp_path):
    require(shutil.which("promtool"), "promtool is not on PATH")
    with Webhook(tmp_path) as webhook:
        webhook.answer(review(pod()))
        webhook.answer(review(pod(labels={})))
        webhook.post(b"not JSON")
        _, metrics = webhook.ops("/metrics")
    assert "shm_injector_requests_total{" in metrics

    command = ["promtool", "check", "metrics"]
    result = subprocess.run(command, input=metrics, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
