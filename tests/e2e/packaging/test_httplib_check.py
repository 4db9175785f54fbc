"""Configuring stops at a cpp-httplib that is not as the server expects, and says what differs."""

import subprocess

import pytest
from harness import ROOT, TOOLCHAIN


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("", "", None),
        ('CPPHTTPLIB_VERSION "0.', 'CPPHTTPLIB_VERSION "1.', None),
        ('CPPHTTPLIB_VERSION "0.', 'CPPHTTPLIB_VERSION "0.11.', "have known flaws"),
        ("Server::process_request", "", "the header-only form"),
        ("virtual bool process_and_close", "bool process_and_close", "a virtual process_and_close"),
        ("process_request(Stream &strm,", "process_request(Stream &strm, int n,", "parameters"),
        ("using Headers =", "class Headers; using OldHeaders =", "Headers as a standard container"),
        ("CPPHTTPLIB_LISTEN_BACKLOG", "CPPHTTPLIB_BACKLOG", "the macro CPPHTTPLIB_LISTEN_BACKLOG"),
        ("// -----", "// =====", "two border lines"),
    ],
)
def test_a_changed_header(tmp_path, old, new, fault):
    header = tmp_path / "httplib.h"
    header.write_text((TOOLCHAIN / "build/include/httplib.h").read_text().replace(old, new))
    command = [TOOLCHAIN / "build/bin/cmake", f"-DHTTPLIB_HEADER={header}"]
    command += ["-P", ROOT / "cmake/check_httplib.cmake"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == (fault is not None), result.stderr
    assert fault is None or fault in " ".join(result.stderr.split())
