"""The run of the server from which the image's build takes its profile."""

import re
import shutil
import subprocess

from harness import BINARY, ROOT


def train(binary, scripts=ROOT / "scripts"):
    command = [ROOT / "scripts/toolchain", "build", scripts / "train", binary]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_the_training_takes_the_common_paths_of_the_server():
    result = train(BINARY)
    assert result.returncode == 0, result.stderr
    counts = {reason: int(n) for n, reason in re.findall(r"(\d+) +reason=(\S+)", result.stdout)}
    assert counts == {"added": 2000, "not-ml": 1000, "notebook-running": 1000}


def test_a_server_that_cannot_start_fails_the_training_with_its_own_words(tmp_path):
    broken = tmp_path / "broken"
    broken.write_text("#!/bin/sh\necho no loopback here >&2\nexit 2\n")
    broken.chmod(0o755)
    result = train(broken)
    assert result.returncode == 1
    assert "the server did not start" in result.stderr
    assert "no loopback here" in result.stderr


def test_a_refused_review_fails_the_training(tmp_path):
    shutil.copy(ROOT / "scripts/train", tmp_path)
    (tmp_path / "training-reviews.jsonl").write_text("{}\n")
    result = train(BINARY, scripts=tmp_path)
    assert result.returncode == 1
    assert "answered 0 of 4000 reviews" in result.stderr
    assert "AdmissionReview" in result.stderr
