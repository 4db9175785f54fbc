"""Runs `inject` and `explain`, and holds a sample with the text that `inject` must make of it."""

import json
import subprocess

from harness import BINARY, ROOT

SAMPLE = (ROOT / "tests/data/manifests/workloads.yaml").read_bytes()
CASES = ROOT / "tests/data/manifests/cases"
INJECTED = (ROOT / "tests/data/manifests/workloads.injected.yaml").read_bytes()


def run(*arguments, stdin=b"", code=0, **options):
    """Standard output as bytes and standard error as text, once the exit code is as expected."""
    result = subprocess.run([BINARY, *arguments], input=stdin, capture_output=True, **options)
    assert result.returncode == code, result.stderr.decode()
    return result.stdout, result.stderr.decode()


def inject(manifest, *flags):
    return run("inject", *flags, "-", stdin=manifest)[0]


def explain(manifest, *flags):
    return json.loads(run("explain", "-o", "json", *flags, "-", stdin=manifest)[0])["workloads"]
