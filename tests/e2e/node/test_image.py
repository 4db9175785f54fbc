"""The image of the real Dockerfile."""

import json
import os
import platform
import subprocess
import tarfile

from harness.inventory import linked_libraries, scan, versions


def test_it_holds_the_binary_and_its_libraries_and_runs_as_a_number(record_property):
    with tarfile.open(os.environ["IMAGE_ARCHIVE"]) as archive:
        (manifest,) = json.load(archive.extractfile("manifest.json"))
        config = json.load(archive.extractfile(manifest["Config"]))["config"]
        (layer,) = manifest["Layers"]
        with tarfile.open(fileobj=archive.extractfile(layer)) as contents:
            files = {member.name: member.size for member in contents if member.isfile()}

    record_property("image", f"{sum(files.values()) / 2**20:.1f} MiB in {len(files)} files")
    assert config["User"] == "65532:65532"
    share = "opt/shm-injector/share/shm-injector/"
    others = {name for name in files if not name.startswith(("opt/shm-injector/lib/", share))}
    assert others == {"etc/os-release", "opt/shm-injector/bin/shm-injector"}
    assert files[f"{share}sbom.cdx.json"] and files[f"{share}licenses/glibc/COPYING.LIB"]


def test_a_plain_scan_finds_every_library_and_the_glibc_of_the_build_machine():
    found = scan(f"docker-archive:{os.environ['IMAGE_ARCHIVE']}")
    assert versions(found).items() >= linked_libraries().items()

    query = ["dpkg-query", "--show", "--showformat=${Version}", "libc-bin"]
    assert found["glibc"]["version"] == subprocess.check_output(query, text=True)
    distribution = platform.freedesktop_os_release()
    assert found["glibc"]["purl"].endswith("?distro={ID}-{VERSION_ID}".format(**distribution))


def test_it_serves_as_a_user_that_openshift_might_assign(new_release):
    assigned = {"runAsUser": 1000680000, "runAsGroup": 0, "fsGroup": 1000680000}
    new_release.start({"replicaCount": 1, "podSecurityContext": assigned})
    assert new_release.try_pod() == "512Mi"
