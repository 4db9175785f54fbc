"""What a newcomer runs first."""

import os
import shutil
import subprocess

from harness import ROOT


def test_the_demo_shows_each_case_and_leaves_nothing_behind(tmp_path):
    kubeconfig = tmp_path / "kubeconfig"
    kubeconfig.write_text("not even YAML: {")
    env = os.environ | {
        "HOME": str(tmp_path),
        "TMPDIR": str(tmp_path),
        "KUBECONFIG": str(kubeconfig),
    }
    result = subprocess.run([ROOT / "scripts/demo"], env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    after = [line.split()[-1] for line in result.stdout.splitlines() if "after:" in line]
    assert after == ["1Gi", "4Gi", "3Gi", "12Gi"]
    assert "Pod/too-early" in result.stdout
    assert list(tmp_path.iterdir()) == [kubeconfig]
    assert kubeconfig.read_text() == "not even YAML: {"


def test_with_no_conda_client_it_says_how_to_get_one(tmp_path):
    for program in ("bash", "cat", "dirname", "mkdir", "rm", "sed"):
        (tmp_path / program).symlink_to(shutil.which(program))
    env = {"PATH": str(tmp_path), "TOOLCHAIN_DIR": str(tmp_path / "toolchain")}
    command = [ROOT / "scripts/toolchain", "build"]
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    assert result.returncode == 2
    assert "Get micromamba" in result.stderr
