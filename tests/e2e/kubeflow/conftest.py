import pytest
from harness.kubeflow import RunningLab, notebook_controller
from harness.node_fixtures import *  # noqa: F403


@pytest.fixture(scope="module", params=["", "ODH_"], ids=["kubeflow", "open-data-hub"])
def controller(request, cluster, tmp_path_factory):
    with notebook_controller(cluster, tmp_path_factory.mktemp("controller"), request.param):
        yield


@pytest.fixture
def running_lab(cluster, controller):
    labs = []

    def make(*arguments, **options):
        labs.append(RunningLab(cluster, *arguments, **options))
        return labs[-1]

    yield make
    for lab in labs:
        lab.remove()
