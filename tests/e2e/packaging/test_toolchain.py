"""What scripts/toolchain asks the conda client for."""

import os
import subprocess

import pytest
from harness import ROOT


@pytest.mark.parametrize(
    ("processor", "wanted"),
    [("x86_64", "cpp-httplib=0.43.2"), ("aarch64", "cpp-httplib>=0.43.2,<0.52")],
)
def test_only_arm64_may_take_a_newer_cpp_httplib(tmp_path, processor, wanted):
    client = tmp_path / "micromamba"
    # The output of a client is shown only if it fails.
    client.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\nexit 1\n')
    client.chmod(0o755)
    env = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "TOOLCHAIN_DIR": str(tmp_path / "toolchain"),
        "HOSTTYPE": processor,
    }
    command = [ROOT / "scripts/toolchain", "build"]
    asked = subprocess.run(command, env=env, capture_output=True, text=True).stderr.splitlines()
    assert [package for package in asked if "httplib" in package] == [wanted]
