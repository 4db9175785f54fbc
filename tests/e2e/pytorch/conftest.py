from pathlib import Path

import pytest
from harness import TOOLCHAIN
from harness.node import busybox, ml_pod
from harness.node_fixtures import *  # noqa: F403
from harness.skipping import require


@pytest.fixture(scope="session")
def pytorch_pod():
    """`pytorch_pod(script)` is an ML pod that runs a shell script with PyTorch's `python` on PATH.

    PyTorch, the C library and the scripts in ./workloads come from the node, to save an image of
    a gigabyte. The scripts are in the working directory.
    """
    environment = TOOLCHAIN / "pytorch"
    require(environment.exists(), '"make test-pytorch" installs PyTorch, which is missing')
    workloads = Path(__file__).parent / "workloads"
    folders = [
        path for path in (environment, workloads, Path("/lib"), Path("/lib64")) if path.exists()
    ]
    paths = {f"host-{index}": str(folder) for index, folder in enumerate(folders)}

    def manifest(script, memory="2Gi"):
        main = busybox(
            memory=memory,
            command=["sh", "-c", script],
            workingDir=str(workloads),
            env=[{"name": "PATH", "value": f"{environment}/bin:/bin"}],
            volumeMounts=[
                {"name": name, "mountPath": path, "readOnly": True} for name, path in paths.items()
            ],
        )
        volumes = [{"name": name, "hostPath": {"path": path}} for name, path in paths.items()]
        return ml_pod(main, volumes=volumes)

    return manifest
