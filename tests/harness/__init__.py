"""What the tests that drive the binary, an API server or a node have in common."""

import os
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = (ROOT / os.environ.get("SHM_INJECTOR", "build/shm-injector")).resolve()
# The last release's tree, which "make test-upgrade" builds.
PREVIOUS = ROOT / "build/previous"
PREVIOUS_BINARY = PREVIOUS / "build/shm-injector"
TOOLCHAIN = Path(os.environ.get("TOOLCHAIN_DIR", ROOT / ".toolchain"))
# scripts/cgroup-v2-guest sets this, since its processor is emulated.
SLOWNESS = int(os.environ.get("TEST_SLOWNESS", "1"))


def eventually(condition, what, timeout=60 * SLOWNESS, interval=0.1):
    """Returns the first truthy value of `condition()`. The timeout only ends a hung test."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(interval * SLOWNESS)
    return value
