import json
import os
import re
import subprocess

import pytest
from harness import BINARY
from harness.manifests import SAMPLE, explain, inject, run
from harness.objects import notebook, pod

COMPANIONS = "JOBLIB_TEMP_FOLDER=/tmp and the annotation backup.velero.io/backup-volumes-excludes"


def test_the_table_has_a_row_for_each_workload():
    table = run("explain", "-", stdin=SAMPLE)[0].decode()
    rows = [re.split(r" {3,}", line) for line in table.splitlines()]
    assert rows[0] == ["FILE", "WORKLOAD", "SIZE", "CONTAINER", "REASON", "WHY"]
    assert [row[1:5] for row in rows[1:]] == [
        ["Pod/plain", "4Gi", "train", "added"],
        ["Deployment/wide", "614Mi", "serve", "added"],
        ["StatefulSet/uncapped", "10168Mi", "lab", "capped"],
        ["DaemonSet/not-ml", "-", "-", "not-ml"],
        ["Job/listed", "3Gi", "train", "added"],
        ["CronJob/nightly", "16Gi", "train", "added"],
    ]


def test_the_json_form_is_stable():
    assert explain(SAMPLE)[0] == {
        "file": "-",
        "line": 7,
        "kind": "Pod",
        "namespace": None,
        "name": "plain",
        "path": "/spec",
        "changed": True,
        "size": "4Gi",
        "sizeBytes": 4 * 2**30,
        "mainContainer": "train",
        "reason": "added",
        "matched": None,
        "message": '50% of the 8Gi memory limit of container "train"',
        "alsoAdded": COMPANIONS,
        "warnings": [],
        "notes": [],
    }


def test_warnings_follow_the_table_and_text_stays_text():
    manifest = pod(annotations={"shm-injector.io/size": "lots\x1b[2J"})
    manifest["metadata"]["name"] = "a\nb\x1b[2J"
    output, _ = run("explain", "-", stdin=json.dumps(manifest).encode())
    assert b"\x1b" not in output
    _, row, _, heading, warning, *_ = output.decode().splitlines()
    assert r"Pod/a\x0ab" in row
    assert heading.split() == ["warning", "stdin:1"]
    assert warning.lstrip().startswith('shm-injector.io/size "lots')


def test_no_workloads_is_not_an_error():
    assert run("explain", "-", stdin=b"kind: Service") == (b"", "No pod templates found.\n")
    assert explain(b"") == []


def test_a_bad_configuration_names_its_file_and_line(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("size:\n  precent: 80\n")
    _, messages = run("explain", "--config", config, "-", code=2)
    assert f'{config}: line 2: unknown key "precent"' in messages


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour(no_color, coloured):
    screen, terminal = os.openpty()
    try:
        env = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
        subprocess.run([BINARY, "explain", "-"], input=SAMPLE, stdout=terminal, env=env, check=True)
        assert (b"\x1b[" in os.read(screen, 4096)) == coloured
    finally:
        os.close(screen)
        os.close(terminal)


@pytest.mark.parametrize("make", [pod, notebook])
def test_it_shows_the_variable_that_inject_writes_too(make):
    manifest = json.dumps(make()).encode()
    assert explain(manifest)[0]["alsoAdded"] == COMPANIONS
    assert b"adds JOBLIB_TEMP_FOLDER=/tmp" in run("explain", "-", stdin=manifest)[0]
    assert b"JOBLIB_TEMP_FOLDER" in inject(manifest)
