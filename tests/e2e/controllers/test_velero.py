"""Velero's file-system backups of pods that have our volume, and their restores."""

import pytest
from harness import eventually
from harness.cluster import OPT_IN
from harness.node import MIB, PATIENCE, Pod, busybox, ml_pod
from harness.velero import velero

EXCLUDES = "backup.velero.io/backup-volumes-excludes"


@pytest.fixture(scope="module")
def backups(cluster, tmp_path_factory):
    with velero(cluster, tmp_path_factory.mktemp("velero")) as installed:
        yield installed


def start_trainer(cluster, namespace, name, excluded=()):
    """A pod that has written a file to /dev/shm, and one to each of its own volumes."""
    names = ["data", *excluded]
    main = busybox(volumeMounts=[{"name": each, "mountPath": f"/{each}"} for each in names])
    manifest = ml_pod(
        main,
        annotations={EXCLUDES: ",".join(excluded)} if excluded else None,
        volumes=[{"name": each, "emptyDir": {}} for each in names],
    )
    manifest["metadata"]["name"] = name
    pod = Pod.create(cluster, namespace, manifest)
    pod.wait_for("Running")
    pod.shell("echo weights >/data/model && echo batch >/dev/shm/segment")
    return pod


def restore(backups, backup, labels=OPT_IN):
    namespace = backups.cluster.create_namespace(labels)
    backups.restore(backup, namespace)
    pod = Pod(backups.cluster, namespace, "train")
    assert pod.wait_for("Running", "Failed") == "Running"
    assert pod.shell("cat /data/model") == "weights\n"
    return pod


@pytest.fixture(scope="module")
def backup(cluster, backups, release):
    """Its name, and what it copied."""
    namespace = cluster.create_namespace(OPT_IN)
    start_trainer(cluster, namespace, "train", excluded=["cache"])
    return namespace, backups.back_up(namespace)


def test_a_backup_skips_our_volume_and_the_authors_choice(backup):
    assert backup[1] == {("train", "data")}


def test_without_our_annotation_it_copies_shared_memory_and_brings_it_back(
    cluster, backups, release
):
    namespace = cluster.create_namespace(OPT_IN)
    pod = start_trainer(cluster, namespace, "train")
    cluster.patch(pod.path, {"metadata": {"annotations": {EXCLUDES: None}}})
    assert backups.back_up(namespace) == {("train", "data"), ("train", "shm-injector")}
    restored = restore(backups, namespace)
    assert (restored.shm_size(), restored.shell("cat /dev/shm/segment")) == (512 * MIB, "batch\n")


@pytest.mark.parametrize("labels", [OPT_IN, None], ids=["opted-in", "not-opted-in"])
def test_a_restored_pod_starts_with_an_empty_volume_of_its_size(backups, backup, labels):
    pod = restore(backups, backup[0], labels)
    assert (pod.shm_size(), pod.shell("ls /dev/shm")) == (512 * MIB, "")
    stored = pod.get()
    assert stored["metadata"]["annotations"][EXCLUDES] == "cache,shm-injector"
    assert sum("emptyDir" in volume for volume in stored["spec"]["volumes"]) == 3
    (helper,) = stored["spec"]["initContainers"]
    has_ours = any(mount["mountPath"] == "/dev/shm" for mount in helper["volumeMounts"])
    assert (helper["name"], has_ours) == ("restore-wait", bool(labels))


def test_a_pod_from_before_the_webhook_gets_the_volume_when_restored(cluster, backups, release):
    namespace = cluster.create_namespace()
    assert start_trainer(cluster, namespace, "train").shm_size() == 64 * MIB
    assert backups.back_up(namespace) == {("train", "data")}
    pod = restore(backups, namespace)
    assert pod.shm_size() == 512 * MIB
    assert backups.back_up(pod.namespace) == {("train", "data")}


def test_a_restored_pod_follows_todays_settings(backups, backup, release):
    release.upgrade({"config": {"size": {"max": "256Mi"}}})
    release.wait_for_rollout()
    eventually(lambda: all(release.try_pod() == "256Mi" for _ in range(10)), "the size", PATIENCE)
    assert restore(backups, backup[0]).shm_size() == 256 * MIB
