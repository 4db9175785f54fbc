import os
import resource
import signal
import stat

import pytest
from harness.manifests import INJECTED, SAMPLE, run

SHARED_WITH_AN_OPT_OUT = b"""kind: List
items:
- {kind: Pod, spec: &spec {containers: [{image: a}]}}
- {kind: Pod, spec: *spec, metadata: {labels: {shm-injector.io/inject: "false"}}}
"""


@pytest.fixture
def manifest(tmp_path):
    path = tmp_path / "workloads.yaml"
    path.write_bytes(SAMPLE)
    return path


def test_the_file_is_swapped_whole_and_keeps_its_mode(manifest):
    manifest.chmod(0o640)
    with manifest.open("rb") as opened_before:
        output, _ = run("inject", "--in-place", manifest)
        assert opened_before.read() == SAMPLE
    assert output == b""
    assert manifest.read_bytes() == INJECTED
    assert stat.S_IMODE(manifest.stat().st_mode) == 0o640
    assert os.listdir(manifest.parent) == [manifest.name]


def test_the_encoding_stays(manifest):
    manifest.write_bytes(SAMPLE.decode().encode("utf-16"))
    run("inject", "--in-place", manifest)
    assert manifest.read_bytes() == INJECTED.decode().encode("utf-16")


def test_a_symbolic_link_stays_one(manifest):
    link = manifest.with_name("link.yaml")
    link.symlink_to(manifest.name)
    run("inject", "--in-place", link, manifest)
    assert link.is_symlink()
    assert manifest.read_bytes() == INJECTED


def test_a_file_that_needs_nothing_is_not_touched(manifest):
    manifest.write_bytes(INJECTED)
    before = manifest.stat()
    run("inject", "--in-place", manifest)
    after = manifest.stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_one_refusal_changes_no_file_and_every_refusal_is_named(manifest):
    shared = manifest.with_name("shared.yaml")
    shared.write_bytes(SHARED_WITH_AN_OPT_OUT)
    _, messages = run("inject", "--all", "--in-place", manifest, shared, "missing.yaml", code=2)
    assert f'{shared}: line 4: the alias "*spec"' in messages
    assert "cannot read missing.yaml" in messages
    assert "no file was changed" in messages
    assert (manifest.read_bytes(), shared.read_bytes()) == (SAMPLE, SHARED_WITH_AN_OPT_OUT)


def test_a_failed_write_changes_no_file_and_leaves_nothing_behind(manifest):
    larger = manifest.with_name("larger.yaml")
    larger.write_bytes(SAMPLE + b"---\n" + SAMPLE)

    def allow_only_the_smaller():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(INJECTED), len(INJECTED)))

    _, messages = run("inject", "-i", manifest, larger, code=2, preexec_fn=allow_only_the_smaller)
    assert f"cannot replace {larger}: File too large" in messages
    assert manifest.read_bytes() == SAMPLE
    assert sorted(os.listdir(manifest.parent)) == [larger.name, manifest.name]
