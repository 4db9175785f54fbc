"""Input past a stated limit is refused, with the limit in the message."""

import subprocess

import pytest
from harness import BINARY
from harness.manifests import SAMPLE, run

ENDLESS_ITEM = """printf '{"items": [\\n{"a": ['; yes '"0123456789",'"""


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("yes 'a: b'", "inject -", "standard input past the limit of 64 MiB"),
        ("true", "explain /dev/zero", "/dev/zero past the limit of 64 MiB"),
        ("yes '#'", "explain --config=- /dev/null", "standard input past the limit of 1 MiB"),
        ("yes -- '- a'", "audit -", "larger than 256 MiB, the limit for anything but JSON"),
        (ENDLESS_ITEM, "audit -", "line 2: the object that starts here is larger than the limit"),
    ],
    ids=["manifest", "device", "configuration", "YAML listing", "item of a listing"],
)
def test_endless_input_is_refused(source, arguments, message):
    with subprocess.Popen(["sh", "-c", source], stdout=subprocess.PIPE) as endless:
        command = [BINARY, *arguments.split()]
        result = subprocess.run(command, stdin=endless.stdout, capture_output=True, text=True)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_configuration_may_reach_its_limit(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("#" * 2**20)
    run("explain", "--config", config, "-", stdin=SAMPLE)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (b'{"a": [', "line 1: the file holds too many small values; the memory limit for this"),
        (b"a:\n  {b: [", "line 2: the brackets that open here hold too many values"),
    ],
    ids=["tree", "tokens"],
)
def test_values_that_would_take_too_much_memory_are_refused(start, message):
    assert message in run("inject", "-", stdin=start + b"1," * 10**6 + b"1]}", code=2)[1]


def test_punctuation_within_a_string_is_not_counted_as_values():
    manifest = b"kind: ConfigMap\ndata:\n  table.csv: |\n" + b"    1,2,3,4,5,6,7,8,9\n" * 60_000
    assert run("inject", "-", stdin=manifest)[0] == manifest
