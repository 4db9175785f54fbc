"""Pods that run real programs, mounted from the node so that no gigabyte image is needed."""

from pathlib import Path

from harness import TOOLCHAIN
from harness.node import busybox, ml_pod
from harness.skipping import require


def require_environment(name, target):
    require((TOOLCHAIN / name).exists(), f'"make {target}" installs {name}, which is missing')


def program_pod(environment, workloads, script, memory="2Gi", env=(), disks=(), **fields):
    """An ML pod that runs a shell script in `workloads`, with a toolchain environment on PATH.

    Each path in `disks` gets an emptyDir on disk, and `fields` go into the container.
    """
    prefix = TOOLCHAIN / environment
    libraries = [path for path in (Path("/lib"), Path("/lib64")) if path.exists()]
    sources = {
        str(path): {"hostPath": {"path": str(path)}} for path in (prefix, workloads, *libraries)
    }
    sources |= {path: {"emptyDir": {}} for path in disks}
    volumes, mounts = [], []
    for index, (path, source) in enumerate(sources.items()):
        name = f"folder-{index}"
        volumes.append({"name": name} | source)
        mounts.append({"name": name, "mountPath": path, "readOnly": path not in disks})
    main = busybox(
        memory=memory,
        command=["sh", "-c", script],
        workingDir=str(workloads),
        env=[{"name": "PATH", "value": f"{prefix}/bin:/bin"}, *env],
        volumeMounts=mounts,
    )
    return ml_pod(main | fields, volumes=volumes)
