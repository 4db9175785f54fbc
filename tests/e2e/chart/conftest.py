import pytest
from harness import TOOLCHAIN
from harness.cluster import control_plane


@pytest.fixture(scope="session")
def oldest_cluster(tmp_path_factory):
    """The API server of the oldest Kubernetes that the chart supports."""
    apiserver = TOOLCHAIN / "oldest/bin/kube-apiserver"
    with control_plane(tmp_path_factory.mktemp("oldest"), apiserver=apiserver) as started:
        yield started


@pytest.fixture(params=["cluster", "oldest_cluster"], ids=["newest", "oldest"])
def any_cluster(request):
    return request.getfixturevalue(request.param)
