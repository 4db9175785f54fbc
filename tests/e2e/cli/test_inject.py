import codecs
import json

import pytest
import yaml
from harness.manifests import INJECTED, SAMPLE, explain, inject, run
from harness.objects import pod, shm_sizes

SAVED_AS = {
    "clean": lambda text: text,
    "bom": lambda text: codecs.BOM_UTF8 + text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "powershell": lambda text: text.decode().replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.decode().encode("utf-16-be"),
    "no-final-newline": lambda text: text.rstrip(b"\n"),
    "empty-documents": lambda text: b"---\n---\n# none\n---\n" + text + b"...\n---\n",
    "comments-above": lambda text: b"\n# title\n\n  # more\n" + text,
}

BOMB = "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(12))


@pytest.mark.parametrize("form", SAVED_AS)
def test_only_the_needed_lines_are_added_however_the_file_was_saved(form):
    save = SAVED_AS[form]
    assert inject(save(SAMPLE)) == save(INJECTED)
    assert inject(save(INJECTED)) == save(INJECTED)


@pytest.mark.parametrize("layout", [{"indent": 4}, {"indent": "\t"}, {}, {"separators": ",:"}])
def test_json_keeps_its_layout(layout):
    original = pod(annotations={"note": "\N{ROCKET}"})
    result = inject(json.dumps(original, **layout).encode())
    assert result.decode() == json.dumps(json.loads(result), **layout)
    assert shm_sizes(json.loads(result)) == {"train": "4Gi"}
    assert json.loads(result)["metadata"] == original["metadata"]


def test_the_webhook_takes_the_result_for_the_authors():
    assert {row["reason"] for row in explain(INJECTED)} == {"author-sized", "up-to-date", "not-ml"}


def test_all_includes_what_nothing_marks():
    manifest = json.dumps(pod(labels=None)).encode()
    unchanged, messages = run("inject", "-", stdin=manifest)
    assert unchanged == manifest
    assert messages == "0 of 1 workload changed; 1 not marked as ML, which --all includes\n"
    assert shm_sizes(json.loads(inject(manifest, "--all"))) == {"train": "4Gi"}


def test_the_configuration_applies_by_namespace(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("mode: report\nnamespaces: [{names: [lab], size: {percent: 25}}]")
    result = inject(json.dumps(pod()).encode(), "--config", config, "-n", "lab")
    assert shm_sizes(json.loads(result)) == {"train": "2Gi"}


def test_check_lists_what_would_change():
    listing, _ = run("inject", "--check", "-", stdin=SAMPLE, code=1)
    lines = listing.decode().splitlines()
    assert " ".join(lines[1].split()).startswith("stdin:7 Pod/plain 4Gi train added 50% of the 8Gi")
    assert lines[-1].startswith("5 of ")
    assert run("inject", "--check", "-", stdin=INJECTED)[0] == b""


@pytest.mark.parametrize("command", ["inject", "explain"])
@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("kind: Pod\nspec:\n\tcontainers: []\n", "line 3: a tab is used for indentation"),
        (
            "kind: Pod\nspec: {}\nspec: {a: b}\n",
            'line 3: duplicate key "spec", first given on line 2',
        ),
        ("kind: Pod\nspec:\n  {{- toYaml .Values.spec }}\n", "line 3: this is an unrendered"),
        (BOMB, "line 7: aliases expand to far more than the size of the file"),
        ('{"kind": "Pod",\n"spec": {', "line 2: not valid YAML"),
    ],
    ids=["tab", "duplicate", "helm", "bomb", "cut-off"],
)
def test_bad_input_gives_file_line_and_cause(tmp_path, command, text, error):
    (tmp_path / "bad.yaml").write_text(text)
    output, messages = run(command, "bad.yaml", code=2, cwd=tmp_path)
    assert output == b""
    assert messages.startswith(f"shm-injector: bad.yaml: {error}")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ([], "FILE is required"),
        (["missing.yaml"], "cannot read missing.yaml: No such file"),
        (["."], "cannot read .: Is a directory"),
        (["--in-place", "-"], "cannot replace standard input"),
        (["--in-place", "--check", "a.yaml"], "excludes"),
        (["--config", "-", "-"], "can be read only once"),
    ],
)
def test_bad_usage(tmp_path, arguments, error):
    assert error in run("inject", *arguments, code=2, cwd=tmp_path)[1]


def test_several_files_become_one_stream(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(pod()))
    (tmp_path / "b.yaml").write_bytes(SAVED_AS["powershell"](SAMPLE.rstrip()))
    mixed, _ = run("inject", "a.json", "b.yaml", "a.json", cwd=tmp_path)
    one, _ = run("inject", "a.json", cwd=tmp_path)
    expected = [json.loads(one), *yaml.safe_load_all(INJECTED), json.loads(one)]
    assert list(yaml.safe_load_all(mixed)) == expected
    assert run("inject", "a.json", "a.json", cwd=tmp_path)[0] == (one + b"\n") * 2


def test_files_that_make_no_valid_stream_are_not_printed(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(pod()) * 2)
    (tmp_path / "b.yaml").write_bytes(SAMPLE)
    output, messages = run("inject", "a.json", "b.yaml", code=2, cwd=tmp_path)
    assert output == b""
    assert "cannot be printed as one stream" in messages


@pytest.mark.parametrize("command", ["inject", "explain"])
def test_help_has_an_example(command):
    _, _, example = run(command, "--help")[0].decode().partition("Example:")
    assert f"shm-injector {command}" in example
