"""`audit` on saved listings."""

import json

import pytest
import yaml
from harness.diagnosis import audit, run_tool
from harness.objects import pod


def named(name, namespace, manifest):
    metadata = {"name": name, "namespace": namespace, "labels": manifest["metadata"]["labels"]}
    return manifest | {"metadata": metadata}


NAMESPACE = {
    "apiVersion": "v1",
    "kind": "Namespace",
    "metadata": {"name": "vision", "labels": {"shm-injector.io/enabled": "True"}},
}
LISTING = {
    "apiVersion": "v1",
    "items": [named("train", "vision", pod()), named("web", "shop", pod(labels={})), NAMESPACE],
    "kind": "List",
}
SAVED = json.dumps(LISTING, indent=4)


def test_the_json_form():
    assert audit("-f", "-", stdin=SAVED) == {
        "version": 1,
        "result": "failed",
        "unchecked": [],
        "basis": "assumed",
        "configurationKnown": False,
        "webhooks": [],
        "caveats": ["The listing has no MutatingWebhookConfigurations."],
        "pods": 2,
        "mlPods": 1,
        "podsAtRisk": 1,
        "unmatchedPods": 0,
        "victims": 0,
        "fallbackPods": 0,
        "findings": [
            {
                "namespace": "vision",
                "owner": {"kind": "Pod", "name": "train"},
                "pods": ["train"],
                "level": "risk",
                "code": "default-size",
                "cause": "label-near-miss",
                "victim": None,
                "detail": 'Container "train" has the default 64Mi of /dev/shm: the namespace has '
                "the label shm-injector.io/enabled=True, but only the exact label "
                "shm-injector.io/enabled=true counts.",
                "current": "64Mi",
                "size": "4Gi",
                "advice": "Install shm-injector, unless that is done. Opt the namespace in. Before "
                'you do, "shm-injector check -n vision" tells whether that is safe. Once its work '
                "is saved, create the pod again in the way that it was first made.",
                "values": [],
                "commands": [
                    "kubectl label namespace vision shm-injector.io/enabled=true --overwrite",
                ],
            }
        ],
    }


def test_the_table():
    result = run_tool("audit", "-", stdin=SAVED)
    lines = result.stdout.splitlines()
    assert " ".join(lines[1].split()) == (
        "vision Pod/train 1 risk default-size label-near-miss 64Mi 4Gi"
    )
    assert lines[-1] == "Pods: 2 live, 1 ML, 1 at risk."
    assert "Judged by the default configuration" in result.stderr
    assert "\x1b" not in result.stdout
    assert result.returncode == 1


def test_a_namespace_narrows_a_listing():
    report = audit("-n", "shop", "-", stdin=SAVED)
    assert (report["pods"], report["findings"]) == (1, [])


def test_none_at_risk_is_not_the_last_word_if_the_configuration_was_not_read(tmp_path):
    assert "could not be read" in run_tool("audit", "-n", "shop", "-", stdin=SAVED).stdout
    (tmp_path / "config.yaml").write_text("")
    known = run_tool("audit", "-n", "shop", "--config", tmp_path / "config.yaml", "-", stdin=SAVED)
    assert known.stdout == "Pods: 1 live, 0 ML, 0 at risk.\n"


def test_a_configuration_makes_it_a_preview(tmp_path):
    (tmp_path / "config.yaml").write_text("size: {percent: 75}\nmatch: {all: true}")
    report = audit("--config", tmp_path / "config.yaml", "-", stdin=SAVED)
    assert report["basis"] == "config"
    assert [(f["cause"], f["size"]) for f in report["findings"]] == [("preview", "6Gi")] * 2


@pytest.mark.parametrize("text", [SAVED, yaml.safe_dump(LISTING)], ids=["json", "yaml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_listing_saved_on_windows_reads_the_same(tmp_path, text, encoding):
    (tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert audit("-f", tmp_path / "saved") == audit("-", stdin=SAVED)


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["-f", "absent.json"], "", "cannot read absent.json: No such file"),
        (["-"], "", "it holds no listing"),
        (["-"], SAVED[:-20], "the JSON is cut off"),
        (["pods.json"], "", "put --filename before a file"),
        (["-n", "a", "-A"], "", "excludes"),
        (["-n", ""], "", "the value is empty"),
        (["-A"], "", "kubectl is not on PATH"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(tmp_path, arguments, stdin, cause):
    result = run_tool("audit", *arguments, stdin=stdin, env={"PATH": str(tmp_path)})
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
