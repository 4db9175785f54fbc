"""Real PyTorch fails in two ways that look alike. `doctor` tells them apart, and its fixes work."""

import shlex

import pytest
import yaml
from harness import eventually
from harness.diagnosis import advised_lines, codes, doctor, doctor_pod, follow
from harness.node import PATIENCE

LOW_LIMIT = "ulimit -Sn 256"


def crash(start_pod, namespace, manifest):
    """The pod stays after its job has failed, so that it can be examined."""
    manifest["spec"]["containers"][0]["command"][-1] += "; echo exit=$?; exec sleep 3600"
    pod = start_pod(namespace, manifest)
    eventually(lambda: "exit=" in pod.logs(), "the job to end", PATIENCE, 1)
    assert "exit=1" in pod.logs()
    return pod


def assert_passes(pod, words):
    assert pod.wait_for("Succeeded", "Failed") == "Succeeded", pod.logs()
    assert words in pod.logs()


def test_a_small_shm(release, start_pod, pytorch_pod):
    namespace = release.cluster.create_namespace()

    def unlabelled():
        manifest = pytorch_pod("python share_model.py")
        manifest["metadata"] = {"generateName": "train-"}
        return manifest

    pod = crash(start_pod, namespace, unlabelled())
    from_log, from_inside = doctor("-", stdin=pod.logs()), doctor_pod(pod)
    assert (from_log["verdict"], codes(from_log)) == ("too-small", ["pytorch-no-space"])
    assert (from_inside["verdict"], from_inside["pod"]["specOnly"]) == ("too-small", None)
    assert codes(from_inside)[:2] == ["pytorch-no-space", "small"]

    opt_in, metadata, volume = (
        fix["lines"] for fix in from_inside["fixes"] if fix["remedy"] == "enlarge"
    )
    by_hand, spec = unlabelled(), yaml.safe_load("\n".join(volume))
    by_hand["spec"]["volumes"] += spec["volumes"]
    by_hand["spec"]["containers"][0]["volumeMounts"] += spec["containers"][0]["volumeMounts"]
    assert_passes(start_pod(namespace, by_hand), "shared 128 MB")

    follow(release.cluster, opt_in)
    marked = unlabelled()
    marked["metadata"] |= yaml.safe_load("\n".join(metadata))["metadata"]
    assert_passes(start_pod(namespace, marked), "shared 128 MB")


@pytest.mark.parametrize("remedy", ["ulimit -n", "torch.multiprocessing"])
def test_a_low_open_file_limit(release, start_pod, pytorch_pod, remedy):
    pod = crash(start_pod, release.team, pytorch_pod(f"{LOW_LIMIT}; python many_tensors.py"))
    from_log, from_inside = doctor("-", stdin=pod.logs()), doctor_pod(pod)
    assert (from_log["verdict"], codes(from_log)) == ("not-size", ["too-many-open-files"])
    assert from_inside["verdict"] == "not-size"
    assert codes(from_inside) == ["too-many-open-files", "low-open-file-limit"]

    (line,) = (line for line in advised_lines(from_log) if line.startswith(remedy))
    if remedy == "ulimit -n":
        fixed = f"{line}; python many_tensors.py"
    else:
        fixed = "python -c " + shlex.quote(f"import torch; {line}; import many_tensors")
    assert_passes(start_pod(release.team, pytorch_pod(f"{LOW_LIMIT}; {fixed}")), "1000 tensors")
