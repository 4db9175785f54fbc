"""What scripts/toolchain installs, with the real conda client."""

import json
import os
import shutil
import subprocess

from harness import ROOT, TOOLCHAIN


def test_arm64_gets_the_same_cpp_httplib_and_its_own_libraries(tmp_path):
    (tmp_path / "scripts/environments").mkdir(parents=True)
    script = shutil.copy(ROOT / "scripts/toolchain", tmp_path / "scripts")
    lines = (ROOT / "environment.yml").read_text().splitlines()
    wanted = [line for line in lines if "cpp-httplib" in line or "openssl" in line]
    (tmp_path / "scripts/environments/http.yml").write_text("\n".join(wanted) + "\n")
    env = os.environ | {"CONDA_SUBDIR": "linux-aarch64", "TOOLCHAIN_DIR": str(tmp_path)}
    subprocess.run([script, "http"], env=env, check=True)

    header = "include/httplib.h"
    assert (tmp_path / "http" / header).read_text() == (TOOLCHAIN / "build" / header).read_text()
    records = [json.loads(path.read_text()) for path in tmp_path.glob("http/conda-meta/*.json")]
    built_for = {record["name"]: record["subdir"] for record in records}
    assert built_for.pop("cpp-httplib") == "linux-64"
    assert built_for["openssl"] == "linux-aarch64"
    assert "linux-64" not in built_for.values()
