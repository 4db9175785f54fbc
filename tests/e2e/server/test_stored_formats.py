"""What version 0.1.0 stored still means the same. The Secret has a unit test."""

import json

import pytest
from harness import ROOT
from harness.manifests import explain
from harness.objects import review

STORED = ROOT / "tests/data/format-1"


def cases(name):
    return json.loads((STORED / name).read_text())


@pytest.mark.parametrize("case", cases("decisions.json"), ids=lambda case: case["shows"])
def test_the_configuration_gives_the_same_decisions(case):
    (row,) = explain(json.dumps(case["pod"]).encode(), "--config", STORED / "config.yaml")
    assert [row["reason"], row["size"]] == case["decision"]
    assert any("report mode" in note for note in row["notes"]) == (case["shows"] == "mode")


@pytest.mark.parametrize("case", cases("applied.json"), ids=lambda case: case["verb"])
def test_the_applied_annotation_still_marks_our_size(webhook, case):
    assert "patch" not in webhook.answer(review(case["stored"]))
    applied_again = review(case["written"], operation="UPDATE", oldObject=case["stored"])
    assert case["size"] in json.dumps(webhook.answer(applied_again)["patch"][0])
