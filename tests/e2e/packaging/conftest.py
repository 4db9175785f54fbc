import subprocess

import pytest
from harness import ROOT


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """What `make package` writes."""
    folder = tmp_path_factory.mktemp("dist")
    command = [ROOT / "scripts/toolchain", "build,cluster", ROOT / "scripts/package", folder]
    subprocess.run(command, check=True)
    return folder


@pytest.fixture
def unpacked(dist, tmp_path):
    (archive,) = dist.glob("*.tar.gz")
    subprocess.run(["tar", "-xzf", archive, "-C", tmp_path], check=True)
    return (tmp_path / archive.name.removesuffix(".tar.gz")).rename(tmp_path / "some other place")
