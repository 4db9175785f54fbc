import os
import resource
import signal
import stat
import struct
import subprocess

import pytest
from harness import BINARY
from harness.manifests import INJECTED, SAMPLE, run
from harness.skipping import require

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
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(INJECTED), len(INJECTED)))

    _, messages = run("inject", "-i", manifest, larger, code=2, preexec_fn=allow_only_the_smaller)
    assert f"cannot replace {larger}: File too large; no file was changed" in messages
    assert manifest.read_bytes() == SAMPLE
    assert sorted(os.listdir(manifest.parent)) == [larger.name, manifest.name]


def acl(named_user):
    """In the kernel's form. The owner and one user may write, and the file's group may not read."""
    owner, user, group, mask, other, nobody = 1, 2, 4, 16, 32, 2**32 - 1
    entries = [(owner, 6, nobody), (user, 6, named_user), (group, 0, nobody)]
    entries += [(mask, 6, nobody), (other, 0, nobody)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)


def access_to(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_mode, status.st_uid, status.st_gid, attributes


@pytest.mark.parametrize("has_acl", [True, False])
def test_the_acl_and_attributes_stay_whatever_the_folder_hands_down(manifest, has_acl):
    os.setxattr(manifest, "user.origin", b"a\0b")
    os.setxattr(manifest, "user.empty", b"")
    if has_acl:
        os.setxattr(manifest, "system.posix_acl_access", acl(named_user=1234))
    os.setxattr(manifest.parent, "system.posix_acl_default", acl(named_user=5678))
    before = access_to(manifest)
    run("inject", "--in-place", manifest)
    assert manifest.read_bytes() == INJECTED
    assert access_to(manifest) == before


def inject_without_privileges(*files):
    """As root with no capabilities, which file permissions treat like any other user."""
    command = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", BINARY, "inject", "-i", *files]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    return result.stderr


def test_a_groups_access_does_not_pass_to_another_group(manifest):
    require(os.geteuid() == 0, "only root can give a file to any group")
    os.chown(manifest, 0, 1234)
    manifest.chmod(0o660)
    assert "cannot keep its group" in inject_without_privileges(manifest)
    assert manifest.read_bytes() == SAMPLE


def test_a_late_failure_names_the_files_that_were_replaced(manifest):
    require(os.geteuid() == 0, "only root can make another user's files")
    sticky = manifest.with_name("sticky")
    sticky.mkdir()
    sticky.chmod(0o1777)
    theirs = sticky / "theirs.yaml"
    theirs.write_bytes(SAMPLE)
    theirs.chmod(0o666)
    for path in (sticky, theirs):
        os.chown(path, 1234, 1234)
    messages = inject_without_privileges(manifest, theirs)
    assert f"{theirs}: Operation not permitted; already replaced: {manifest}\n" in messages
    assert (manifest.read_bytes(), theirs.read_bytes()) == (INJECTED, SAMPLE)
    assert os.listdir(sticky) == [theirs.name]


def test_a_file_that_changed_meanwhile_is_refused(manifest):
    first, slow = manifest.with_name("first.yaml"), manifest.with_name("slow")
    first.write_bytes(SAMPLE)
    os.mkfifo(slow)
    saved = SAMPLE.replace(b"a", b"b", 1)
    command = [BINARY, "inject", "--in-place", first, manifest, slow]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as inject:
        with slow.open("w"):  # This returns once the other two have been read.
            manifest.write_bytes(saved)
        assert f"{manifest}: it changed after it was read; no file was" in inject.stderr.read()
    assert inject.returncode == 2
    assert (first.read_bytes(), manifest.read_bytes()) == (SAMPLE, saved)
    assert len(os.listdir(manifest.parent)) == 3


@pytest.fixture
def many(tmp_path):
    paths = [tmp_path / f"{number}.yaml" for number in range(60)]
    for path in paths:
        path.write_bytes(SAMPLE)
    return paths


def allow_few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))


def test_an_interrupt_waits_until_every_file_is_replaced(many, tmp_path):
    """Most of the new files need a name here, since there are too few descriptors to hold them."""
    command = [BINARY, "inject", "--in-place", *many]
    with subprocess.Popen(command, preexec_fn=allow_few_descriptors) as inject:
        while len(os.listdir(tmp_path)) == len(many) and inject.poll() is None:
            pass
        inject.send_signal(signal.SIGTERM)
    assert sorted(tmp_path.iterdir()) == sorted(many)
    assert {path.read_bytes() for path in many} == {INJECTED}
