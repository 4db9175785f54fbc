"""What the code, the manual and the chart each state must be the same."""

import json
import re

import pytest
import yaml
from harness import ROOT
from harness.docs import column
from harness.helm import CHART
from harness.manifests import run
from harness.objects import pod, review
from harness.random_pods import RandomPod
from harness.webhook import Webhook


def codes_in(source, enum):
    """From the enum's switch, which the compiler keeps complete."""
    text = (ROOT / "src" / source).read_text()
    return set(re.findall(rf'case {enum}::k\w+:\s+return "([^"]+)"', text))


@pytest.mark.parametrize(
    ("source", "enum", "table"),
    [
        ("core/reason.cpp", "Reason", ("behaviour.md", "Reason codes", "Code")),
        ("advice/coverage.cpp", "MissCause", ("findings.md", "audit", "Cause")),
        ("advice/assessment.cpp", "Condition", ("findings.md", "Conditions", "Code")),
    ],
)
def test_the_manual_has_exactly_the_codes(source, enum, table):
    assert column(*table) == codes_in(source, enum)


def test_the_manual_has_exactly_the_codes_of_audit():
    text = "".join(path.read_text() for path in (ROOT / "src/tools/audit").glob("*.cpp"))
    places = re.findall(
        r'(?:\b(?:add|report)\(\s*|\.code = )((?:\w+ \? "[\w-]+" : )?"[\w-]+")', text
    )
    own = set(re.findall(r'"([\w-]+)"', " ".join(places)))
    documented = column("findings.md", "audit", "Code")
    assert documented - codes_in("advice/assessment.cpp", "Condition") == own


def test_the_manual_and_the_alerts_name_the_metrics_that_are_served(tmp_path):
    with Webhook(tmp_path) as webhook:
        webhook.answer(review(pod()))
        served = set(re.findall(r"^# TYPE shm_injector_(\w+)", webhook.ops("/metrics")[1], re.M))
    assert column("monitoring.md", "The webhook's metrics", "Name") == served
    alerts = (CHART / "templates/prometheusrule.yaml").read_text()
    # The monitor's own test compares that table with what it serves.
    served |= column("monitoring.md", "The monitor's metrics", "Name")
    assert set() < set(re.findall(r"shm_injector_(\w+)", alerts)) <= served


def test_the_chart_and_the_dashboard_have_the_threshold_of_the_code():
    sources = (*(ROOT / "src").rglob("*.h"), *(ROOT / "include").rglob("*.h"))
    code = "".join(path.read_text() for path in sources)
    (percent,) = map(int, re.findall(r"kNearlyFullPercent = (\d+)", code))
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    assert values["monitor"]["thresholdPercent"] == percent
    dashboard = (CHART / "dashboard.json").read_text()
    assert set(re.findall(r"\b0\.\d+", dashboard)) == {str(percent / 100)}
    assert set(re.findall(r"(\d+)%", dashboard)) - {"100"} == {str(percent)}


def test_the_stated_defaults_decide_as_no_configuration_does(tmp_path):
    stated = tmp_path / "defaults.yaml"
    page = (ROOT / "docs/configuration.md").read_text()
    stated.write_text(re.search(r"generated: defaults -->\n```yaml\n(.*?)```", page, re.S)[1])
    pods = "\n---\n".join(json.dumps(RandomPod(seed).pod()) for seed in range(300)).encode()
    explain = ["explain", "--output=json", "-"]
    assert run(*explain, "--config", stated, stdin=pods) == run(*explain, stdin=pods)
