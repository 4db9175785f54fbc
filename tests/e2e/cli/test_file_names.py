"""File names print as they are, unless they could steer a terminal."""

import os

from harness.manifests import SAMPLE, run


def test_columns_stay_aligned_whatever_the_script(tmp_path):
    names = ["abcd.yaml", "训练.yaml", "cafe\u0301.yaml"]  # Each is nine columns wide.
    for name in names:
        (tmp_path / name).write_bytes(SAMPLE)
    table = run("explain", *names, cwd=tmp_path)[0].decode().splitlines()
    rows = [[row.removeprefix(name) for row in table if row.startswith(name)] for name in names]
    assert rows[0] == rows[1] == rows[2] != []


def test_an_error_escapes_controls_and_stray_bytes():
    _, messages = run("inject", os.fsdecode("训\x1b[2J".encode() + b"\xe9"), code=2)
    assert r"cannot read 训\u{1b}[2J\x{e9}: No such file" in messages
