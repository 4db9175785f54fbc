import pytest
from harness.node import RunningRelease
from harness.node_fixtures import *  # noqa: F403


@pytest.fixture
def new_release(cluster):
    """Not installed yet. Two releases cannot coexist, so a module uses this or `release`."""
    with RunningRelease(cluster) as prepared:
        yield prepared


def pytest_terminal_summary(terminalreporter):
    """Prints what tests measured with `record_property`."""
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    for report in reports:
        for name, value in report.user_properties:
            terminalreporter.write_line(f"{name}: {value}")
