"""Runs other projects' programs beside the node. Environment variables name them."""

import contextlib
import os
import subprocess

import pytest

from harness import eventually


def given(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set; docs/testing.md explains it")
    return os.environ[variable]


def install_crds(cluster, path):
    cluster.run("kubectl", "apply", "--server-side", "--force-conflicts", "--filename", path)
    # `kubectl wait` fails at once for a CRD that has no status yet, so it is retried.
    wait = ["kubectl", "wait", "--for=condition=Established", "--filename", path]
    eventually(lambda: cluster.run(*wait, check=False).returncode == 0, "the CRDs")


@contextlib.contextmanager
def running(cluster, folder, program, *flags, **env):
    with (folder / f"{os.path.basename(program)}.log").open("a") as log:
        process = subprocess.Popen([program, *flags], env=cluster.env | env, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.kill()
        process.wait()
