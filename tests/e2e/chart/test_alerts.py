"""The chart's alert rules, run by Prometheus' own tool over the series in alert-cases.yaml."""

import shutil
import subprocess
from pathlib import Path

import yaml
from harness.helm import only, render
from harness.skipping import require


def test_the_alerts_fire_when_they_should_and_not_before(tmp_path):
    require(shutil.which("promtool"), "promtool is not on PATH")
    values = {"prometheusRule": {"enabled": True}, "monitor": {"enabled": True}}
    rules = only("PrometheusRule", render(values))["spec"]
    # The cases are about when an alert fires, and need not repeat its wording.
    for rule in rules["groups"][0]["rules"]:
        assert rule.pop("annotations").keys() == {"summary", "description"}
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(rules))
    cases = shutil.copy(Path(__file__).parent / "alert-cases.yaml", tmp_path)

    result = subprocess.run(["promtool", "test", "rules", cases], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
