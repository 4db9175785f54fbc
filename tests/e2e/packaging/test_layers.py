"""The lint that keeps each folder to what docs/architecture.md lets it use."""

import shutil
import subprocess
import sys

import pytest
from harness import ROOT


@pytest.mark.parametrize(
    ("file", "line", "fault"),
    [
        ("src/core/decide.cpp", "", None),
        ("src/core/decide.cpp", '#include "support/log.h"', "core may not use support"),
        ("src/net/tls/issue.h", "#include <cluster/kubectl.h>", "net may not use cluster"),
        ("src/tools/audit/risks.h", '#include "webhook/review.h"', "tools may not use webhook"),
        ("src/core/decide.cpp", '#include "annotate.h"', "write annotate.h with its folder"),
        ("src/core/decide.cpp", '#include "core/../cli/commands.h"', "with its folder"),
        ("src/webhook/service.cpp", "httplib::Request request;", "only src/net/http may use"),
        ("include/shm_injector/text.h", '#include "core/annotate.h"', "include may not use core"),
    ],
)
def test_a_wrong_include_fails(tmp_path, file, line, fault):
    for folder in ("docs", "include", "src"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / file).write_text(f"{line}\n")
    command = [sys.executable, ROOT / "scripts/check_includes.py", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == (fault is not None), result.stderr
    assert fault is None or (result.stderr.startswith(f"{file}:1: ") and fault in result.stderr)
