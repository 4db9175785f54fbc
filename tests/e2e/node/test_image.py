"""The image of the real Dockerfile."""

import json
import os
import tarfile


def test_it_holds_the_binary_and_its_libraries_and_runs_as_a_number(record_property):
    with tarfile.open(os.environ["IMAGE_ARCHIVE"]) as archive:
        (manifest,) = json.load(archive.extractfile("manifest.json"))
        config = json.load(archive.extractfile(manifest["Config"]))["config"]
        (layer,) = manifest["Layers"]
        with tarfile.open(fileobj=archive.extractfile(layer)) as contents:
            files = {member.name: member.size for member in contents if member.isfile()}

    record_property("image", f"{sum(files.values()) / 2**20:.1f} MiB in {len(files)} files")
    assert config["User"] == "65532:65532"
    others = [name for name in files if not name.startswith("opt/shm-injector/lib/")]
    assert others == ["opt/shm-injector/bin/shm-injector"]


def test_it_serves_as_a_user_that_openshift_might_assign(new_release):
    assigned = {"runAsUser": 1000680000, "runAsGroup": 0, "fsGroup": 1000680000}
    new_release.start({"replicaCount": 1, "podSecurityContext": assigned})
    assert new_release.try_pod() == "512Mi"
