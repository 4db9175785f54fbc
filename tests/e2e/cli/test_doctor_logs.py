"""`doctor` gives each log in tests/data/logs the verdict and the advice of its row."""

import csv
import re

import pytest
from harness import ROOT
from harness.diagnosis import advised_lines, doctor

LOGS = ROOT / "tests/data/logs"
ROWS = list(csv.DictReader((LOGS / "expected.tsv").read_text().splitlines(), delimiter="\t"))
SIZE = re.compile(r"\b(\d+)(Gi|Mi|g|m)\b")
DESTRUCTIVE = re.compile(r"\b(rm|delete|replace|restart|kill|prune|down|up)\b")


def mebibytes(text):
    return [int(number) << (10 * (unit[0] in "Gg")) for number, unit in SIZE.findall(text)]


def test_every_log_has_a_row():
    files = [path.name for path in LOGS.iterdir() if path.suffix in (".log", ".ipynb")]
    assert sorted(files) == sorted(row["file"] for row in ROWS)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_a_log_gets_its_verdict_and_advice(row):
    report = doctor("--log", LOGS / row["file"])
    remedies = {fix["remedy"] for fix in report["fixes"]}

    assert report["verdict"] == row["verdict"]
    assert not DESTRUCTIVE.search("\n".join(advised_lines(report)))
    if row["verdict"] in ("too-small", "not-size"):
        assert ("enlarge" in remedies) == (row["verdict"] == "too-small")
    if row["verdict"] == "fine":
        assert remedies == set()
    if row["advise more than"]:
        advice = " ".join([*advised_lines(report), *(fix["text"] for fix in report["fixes"])])
        assert min(mebibytes(advice)) > mebibytes(row["advise more than"])[0]
    if row["advise"]:
        assert row["advise"] in remedies
    assert row["never advise"] not in remedies


def test_the_size_limit_of_a_disk_is_not_taken_for_that_of_shm():
    report = doctor("--log", LOGS / "shown-describe-size-limit.log")
    assert max(mebibytes(" ".join(advised_lines(report)))) < 100 << 10
