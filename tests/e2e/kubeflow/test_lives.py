"""The lives of notebooks again, on the real controllers and the real node."""

import pytest
from e2e.apiserver.test_notebook_lives import *  # noqa: F403
from harness import PREVIOUS_BINARY


@pytest.fixture
def new_lab(running_lab, webhook):
    return running_lab


@pytest.fixture
def old_lab(new_lab, webhook):
    """Makes a Notebook that release 0.3.0 itself has patched, and then upgrades."""

    def make(manifest):
        with webhook.running_as(binary=PREVIOUS_BINARY):
            lab = new_lab(manifest)
            uid = lab.uid()
        lab.annotate({"example.com/upgraded": "yes"})
        assert lab.uid() == uid
        return lab

    return make
