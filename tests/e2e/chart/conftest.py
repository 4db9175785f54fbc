import pytest
from harness import TOOLCHAIN
from harness.cluster import WITH_MUTATING_POLICIES, control_plane
from harness.random_pods import RUNTIME_CLASSES


@pytest.fixture(scope="session")
def oldest_cluster(tmp_path_factory):
    """The API server of the oldest Kubernetes that the chart supports."""
    apiserver = TOOLCHAIN / "oldest/bin/kube-apiserver"
    with control_plane(tmp_path_factory.mktemp("oldest"), apiserver=apiserver) as started:
        yield started


@pytest.fixture(params=["cluster", "oldest_cluster"], ids=["newest", "oldest"])
def any_cluster(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def policy_cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("policies"), *WITH_MUTATING_POLICIES) as started:
        started.ensure_runtime_classes(*RUNTIME_CLASSES)
        yield started
