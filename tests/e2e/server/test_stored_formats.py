"""What earlier versions stored still means the same. The Secret has a unit test."""

import json

import pytest
from harness import ROOT
from harness.diagnosis import audit
from harness.manifests import explain
from harness.objects import review

STORED = ROOT / "tests/data/format-1"


def cases(name):
    return json.loads((STORED / name).read_text())


@pytest.mark.parametrize("case", cases("decisions.json"), ids=lambda case: case["shows"])
def test_the_configuration_gives_the_same_decisions(case):
    (row,) = explain(json.dumps(case["pod"]).encode(), "--config", STORED / "config.yaml")
    # The setting still gives the ceiling, which has since risen.
    assert [row["reason"], row["size"]] == [
        {"7372Mi": "8128Mi"}.get(x, x) for x in case["decision"]
    ]
    assert any("report mode" in note for note in row["notes"]) == (case["shows"] == "mode")


@pytest.mark.parametrize("case", cases("applied.json"), ids=lambda case: case["verb"])
def test_the_applied_annotation_still_marks_our_size(webhook, case):
    untouched = review(case["stored"], operation="UPDATE", oldObject=case["stored"])
    assert "/spec" not in json.dumps(webhook.answer(untouched).get("patch"))
    applied_again = review(case["written"], operation="UPDATE", oldObject=case["stored"])
    assert case["size"] in json.dumps(webhook.answer(applied_again)["patch"][0])


@pytest.mark.parametrize("case", cases("0.2.0/decisions.json"), ids=lambda case: case["shows"])
def test_the_later_keys_give_the_same_decisions(case):
    (row,) = explain(json.dumps(case["pod"]).encode(), "--config", STORED / "0.2.0/config.yaml")
    assert [row["reason"], row["size"]] == case["decision"]


@pytest.mark.parametrize("case", cases("0.3.0/decisions.json"), ids=lambda case: case["shows"])
def test_the_keys_of_0_3_0_give_the_same_decisions(case):
    (row,) = explain(json.dumps(case["pod"]).encode(), "--config", STORED / "0.3.0/config.yaml")
    assert [row["reason"], row["size"], row["alsoAdded"]] == case["decision"]


def test_the_size_that_waits_in_a_notebook_still_applies_when_it_stops(webhook):
    running, stopped = (cases("0.2.0/manifest-size-notebook.json") for _ in range(2))
    untouched = review(running, operation="UPDATE", oldObject=running)
    assert "/spec" not in json.dumps(webhook.answer(untouched))
    stopped["metadata"]["annotations"]["kubeflow-resource-stopped"] = "now"
    patch = webhook.answer(review(stopped, operation="UPDATE", oldObject=running))["patch"]
    assert (patch[0]["path"].rpartition("/")[2], patch[0]["value"]) == ("sizeLimit", "1Gi")


def test_a_pod_of_the_fallback_policy_is_still_known_and_needs_nothing(webhook):
    assert "/spec" not in json.dumps(webhook.answer(review(cases("0.2.0/fallback-pod.json"))))
    report = audit("-f", STORED / "0.2.0/fallback-pod.json")
    assert (report["fallbackPods"], report["findings"]) == (1, [])
