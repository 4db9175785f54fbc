"""Notebooks on the real controllers, with a default `helm install`."""

from harness import ROOT, eventually
from harness.node import PATIENCE, Pod, RunningRelease
from harness.notebooks import plain
from harness.objects import ML, notebook, pod_spec
from harness.programs import program_pod, require_environment


def test_a_data_loader_dies_without_us_and_completes_with_us(cluster, running_lab):
    require_environment("pytorch", "test-kubeflow")
    script = 'python data_loader.py; echo "exit $?"; exec sleep 3600'
    spec = program_pod("pytorch", ROOT / "tests/e2e/pytorch/workloads", script)["spec"]
    manifest = notebook(volumes=spec["volumes"], terminationGracePeriodSeconds=0)
    pod_spec(manifest)["containers"] = [spec["containers"][0] | {"name": "lab"}]

    def output(lab):
        pod = Pod(cluster, lab.namespace, lab.pod()["metadata"]["name"])
        return eventually(lambda: "exit " in (log := pod.logs()) and log, "the loader", PATIENCE)

    lab = running_lab(manifest)
    assert "unable to allocate shared memory(shm)" in output(lab)
    uid = lab.uid()
    with RunningRelease(cluster) as release:
        release.start()
        lab.send(manifest)
        assert lab.uid() == uid
        lab.stop_and_start()
        assert "loaded 512 images\nexit 0" in output(lab)


def test_a_rollout_an_outage_and_an_uninstall_restart_nothing(cluster, running_lab):
    with RunningRelease(cluster) as release:
        release.start()
        unasked, asking = running_lab(plain()), running_lab(plain(labels=ML))
        uids = unasked.uid(), asking.uid()

        release.upgrade({"config": {"size": {"percent": 25}}})

        def apply_until_rolled_out():
            unasked.send(plain())
            asking.attempt(plain(labels=ML))
            return release.try_pod() == "256Mi"

        eventually(apply_until_rolled_out, "the new configuration", PATIENCE)
        release.wait_for_rollout()
        release.kubectl("scale", "deployment/shm-injector", "--replicas=0")
        eventually(lambda: release.try_pod() is None, "the outage", PATIENCE)
        unasked.send(plain())
        eventually(lambda: asking.attempt(plain(labels=ML)).returncode, "a refusal", PATIENCE)
    unasked.send(plain())
    assert (unasked.uid(), asking.uid()) == uids

    # The one case that we cannot prevent, and docs/notebooks.md warns of.
    eventually(lambda: asking.attempt(plain(labels=ML)).returncode == 0, "the guard to go")
    assert asking.uid() != uids[1]
