"""Saved input that must lead neither to a false all-clear nor to harmful advice."""

import json
import shlex

import pytest
from harness import ROOT
from harness.diagnosis import advised_lines, audit, doctor, run_tool
from harness.manifests import explain, inject, run

DATA = ROOT / "tests/data"
EMPTY = {"apiVersion": "v1", "kind": "PodList", "metadata": {}, "items": []}


def test_an_owner_stays_an_argument():
    (finding,) = audit("--auto", "-f", DATA / "owner-is-a-flag.json")["findings"]
    words = [word for command in finding["commands"] for word in shlex.split(command)]
    assert words
    assert not [word for word in words if word.startswith("-") and "other" in word]


def test_a_namespace_that_the_listing_lacks_is_refused():
    result = run_tool("audit", "-n", "typo", "-f", DATA / "owner-is-a-flag.json")
    assert (result.returncode, 'no namespace "typo"' in result.stderr) == (2, True)


@pytest.mark.parametrize("lead", ["", "---\n"], ids=["json", "yaml"])
def test_a_first_page_is_not_a_whole_listing(lead):
    assert audit("-", stdin=lead + json.dumps(EMPTY))["result"] == "passed"
    page = EMPTY | {"metadata": {"continue": "more"}}
    assert audit("-", stdin=lead + json.dumps(page))["result"] == "not-checked"


def test_a_saved_error_is_refused():
    result = run_tool("audit", "-", stdin='{"kind": "Status", "message": "etcd is down"}')
    assert (result.returncode, "etcd is down" in result.stderr) == (2, True)


def test_a_path_in_a_start_error_is_no_oom():
    codes = [each["code"] for each in audit("-f", DATA / "start-error.json")["findings"]]
    assert not {"volume-full", "oom-loop", "oom-killed"} & set(codes)


def test_a_log_alone_gets_no_annotation_that_could_shrink_the_volume():
    report = doctor(
        "-", stdin="RuntimeError: DataLoader worker (pid 1) is killed by signal: Bus error"
    )
    assert "shm-injector.io/size" not in json.dumps(report["fixes"])
    assert "use twice what it shows" in report["fixes"][0]["text"]
    assert any("--shm-size" in line for line in advised_lines(report))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_lines_are_counted_in_characters(encoding):
    log = "\ufeff\u010a\u0a0a\U0001f600\n" * 20000 + "Bus error\n"
    assert doctor("-", stdin=log.encode(encoding))["findings"][0]["log"]["line"] == 20001


def test_a_repeated_key_is_refused_only_if_its_values_differ():
    text = (DATA / "manifests/repeated-key.yaml").read_bytes()
    assert [(row["reason"], row["size"]) for row in explain(text, "--auto")] == [("added", "8Gi")]
    assert inject(text, "--auto").count(b"    app: serve\n") == 2
    differing = text.replace(b"app: serve\n", b"app: other\n", 1)
    assert "duplicate key" in run("explain", "-", stdin=differing, code=2)[1]


def test_a_parameter_with_no_value_is_no_all_clear():
    text = b"{kind: Pod, spec: {containers: [{image: a, resources: {limits: {memory: $M}}}]}}"
    run("explain", "--all", "-", stdin=text, code=3)
    run("inject", "--check", "--all", "-", stdin=text, code=3)
