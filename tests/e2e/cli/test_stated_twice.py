"""What the code, the manual and the chart each state must be the same."""

import json
import re

import pytest
from harness import ROOT
from harness.docs import column
from harness.helm import CHART
from harness.manifests import run
from harness.objects import pod, review
from harness.webhook import Webhook

SCHEMA = json.loads((CHART / "values.schema.json").read_text())


def codes_in(source, enum):
    """From the enum's switch, which the compiler keeps complete."""
    text = (ROOT / "src" / source).read_text()
    return set(re.findall(rf'case {enum}::k\w+:\s+return "([^"]+)"', text))


@pytest.mark.parametrize(
    ("source", "enum", "table"),
    [
        ("core/reason.cpp", "Reason", ("behaviour.md", "Reason codes", "Code")),
        ("tools/audit/risks.cpp", "Code", ("audit.md", "Findings", "Code")),
        ("tools/audit/reach.cpp", "Cause", ("audit.md", "Findings", "Cause")),
    ],
)
def test_the_manual_has_exactly_the_codes(source, enum, table):
    assert column(*table) == codes_in(source, enum)


def test_the_manual_and_the_alerts_name_the_metrics_that_are_served(tmp_path):
    with Webhook(tmp_path) as webhook:
        webhook.answer(review(pod()))
        served = set(re.findall(r"^# TYPE shm_injector_(\w+)", webhook.ops("/metrics")[1], re.M))
    assert column("server.md", "Metrics", "Name") == served
    alerts = (CHART / "templates/prometheusrule.yaml").read_text()
    # The monitor's own test compares that table with what it serves.
    served |= column("usage.md", "Metrics", "Name")
    assert set() < set(re.findall(r"shm_injector_(\w+)", alerts)) <= served


def keys_of_binary(*path):
    """As it lists them when it refuses an unknown key there."""
    config = {"no-such-key": 1}
    for step in reversed(path):
        config = {step: [config] if step == "namespaces" else config}
    example = ROOT / "deploy/examples/pod.yaml"
    _, error = run("explain", "--config=-", example, stdin=json.dumps(config).encode(), code=2)
    return set(re.search(r"\(valid: (.*)\)", error)[1].split(", "))


def keys_of_schema(*path):
    schema = SCHEMA["properties"]["config"]
    for step in path:
        schema = schema["properties"][step]
        schema = schema.get("items", schema)
        if "$ref" in schema:
            schema = SCHEMA["definitions"][schema["$ref"].rpartition("/")[2]]
    return set(schema["properties"])


@pytest.mark.parametrize("path", [(), ("size",), ("match",), ("namespaces",)], ids=str)
def test_the_schema_has_exactly_the_configuration_keys(path):
    assert keys_of_schema(*path) == keys_of_binary(*path)


def test_the_manual_has_exactly_the_configuration_keys():
    groups = {"size", "match"}
    nested = {f"{group}.{key}" for group in groups for key in keys_of_binary(group)}
    assert column("configuration.md", "Keys", "Key") == (keys_of_binary() - groups) | nested
