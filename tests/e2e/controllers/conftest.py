import contextlib

import pytest
from harness.node_fixtures import *  # noqa: F403
from harness.samples import Sample


@pytest.fixture
def sample(cluster, platform, release):
    """`sample(documents, level)` runs on the module's `platform`, until the test ends."""
    with contextlib.ExitStack() as stack:

        def make(documents, level):
            made = Sample(cluster, documents, level)
            stack.callback(made.remove)
            return made

        yield make
