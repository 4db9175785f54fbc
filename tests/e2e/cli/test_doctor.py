"""`doctor` on logs, and on real tmpfs mounts in a mount namespace of its own."""

import gzip
import os
import pty
import subprocess

import pytest
from harness import BINARY
from harness.diagnosis import advised_lines, codes, doctor, run_tool
from harness.skipping import require

CRASH = (
    "trainer-1  | Epoch 1:   4%|▊         | 2/50\r\x1b[31mERROR\x1b[0m: done\n"
    "trainer-1  | ERROR: Unexpected bus error encountered in worker.\n"
    "trainer-1  | RuntimeError: DataLoader worker (pid(s) 41) exited unexpectedly\n"
)
PRIVATE_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]


def with_shm(options, setup="true"):
    """A wrapper that runs a command with a new tmpfs at /dev/shm."""
    script = f'mount -t tmpfs -o {options} tmpfs /dev/shm && {setup} && exec "$@"'
    wrapper = [*PRIVATE_MOUNTS, "sh", "-c", script, "sh"]
    require(subprocess.run([*PRIVATE_MOUNTS, "true"]).returncode == 0, "user namespaces are off")
    return wrapper


def test_it_reports_what_the_kernel_does():
    setup = "head -c 1048576 /dev/zero >/dev/shm/torch_1_2 && ulimit -n 2000 && ulimit -Sn 1500"
    report = doctor(wrapper=with_shm("size=64m,nr_inodes=100", setup))

    expected = {
        "exists": True,
        "writable": True,
        "sizeBytes": 64 << 20,
        "usedBytes": 1 << 20,
        "freeInodes": 98,
        "leftoverFiles": 1,
        "leftoverBytes": 1 << 20,
        "openFiles": 1500,
        "openFilesHard": 2000,
    }
    assert {key: report["observed"][key] for key in expected} == expected
    assert report["verdict"] == "too-small"


@pytest.mark.parametrize(
    ("options", "setup", "verdict", "code"),
    [
        ("size=128m,ro", "true", "not-size", "not-writable"),
        ("size=128m,nr_inodes=2", "touch /dev/shm/a", "not-size", "no-inodes"),
        ("size=128m", "ulimit -n 256", "not-size", "low-open-file-limit"),
        ("size=128m", "mount -t tmpfs tmpfs /dev", "not-size", "missing"),
        ("size=65m", "fallocate -l 64m /dev/shm/a", "too-small", "nearly-full"),
        ("size=0", "touch /dev/shm/nccl-a", "fine", "leftovers"),
    ],
)
def test_each_fault_is_told_apart(options, setup, verdict, code):
    report = doctor(wrapper=with_shm(options, setup))
    assert report["verdict"] == verdict
    assert code in codes(report)


def test_a_compose_log_gets_the_compose_fix():
    report = doctor("--log", "-", stdin=CRASH)
    assert report["verdict"] == "too-small"
    assert codes(report) == ["pytorch-bus-error", "worker-exited"]
    assert report["findings"][0]["log"]["line"] == 2
    assert advised_lines(report) == ["shm_size: 2g"]
    assert report["observed"] is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp437"])
def test_a_log_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "log").write_bytes(CRASH.replace("\n", "\r\n").encode(encoding, "replace"))
    assert doctor("--log", tmp_path / "log") == doctor("-", stdin=CRASH)


def test_a_gpu_out_of_memory_is_not_about_shared_memory():
    report = doctor("-", stdin="torch.OutOfMemoryError: CUDA out of memory.")
    assert (report["verdict"], codes(report)) == ("fine", ["gpu-out-of-memory"])
    assert report["fixes"] == []


def test_the_text_leads_with_kubernetes_and_docker():
    result = run_tool("doctor", "-", stdin="unable to write to file </torch_1_2>")
    assert result.returncode == 1
    rest = result.stdout
    for words in (
        "kubectl label namespace NAMESPACE shm-injector.io/enabled=auto\n",
        "--shm-size=2g",
        "shm_size: 2g",
        "stop and start the notebook",
        "OpenShift",
        "default-shm-size",
        "Apptainer",
        "num_workers=0",
        "/dev/shm is too small.",
    ):
        assert words in rest
        rest = rest[rest.index(words) :]
    assert "\x1b" not in result.stdout


def test_a_terminal_gets_colour():
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    subprocess.run([BINARY, "doctor", "-"], input=b"all is well", stdout=theirs, env=environment)
    assert os.read(ours, 4096).startswith(b"\x1b[32m")
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["--log", "absent.log"], b"", "cannot read absent.log: No such file"),
        (["--log", "."], b"", "cannot read .: Is a directory"),
        (["-"], b"", "cannot read standard input: it is empty"),
        (["-"], gzip.compress(CRASH.encode(), mtime=0), "it is compressed"),
        (["train.log"], b"", "put --log before a file"),
        (["--log", "train.log", "-"], b"", "--log gives the input already"),
        (["--pod", ""], b"", "the value is empty"),
        (["-c", "main"], b"", "requires --pod"),
        (["-o", "yaml"], b"", "yaml not in"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(arguments, stdin, cause):
    result = run_tool("doctor", *arguments, stdin=stdin)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
