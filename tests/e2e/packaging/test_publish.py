"""The steps of a release, against a real registry on loopback."""

import json
import os
import re
import shutil
import ssl
import subprocess
import urllib.request

import pytest
import yaml
from harness import ROOT, eventually
from harness.certificates import make_pair
from harness.helm import CHART, HELM_3, HELM_4
from harness.skipping import require

VERSION = yaml.safe_load((CHART / "Chart.yaml").read_text())["version"]


@pytest.fixture
def release(tmp_path):
    """The environment of a release to a new registry, by an owner with a capital in its name."""
    require(shutil.which("docker-registry"), "docker-registry is missing")
    pair = make_pair(tmp_path)
    tls = {"certificate": str(pair.certificate), "key": str(pair.key)}
    settings = {"storage": {"inmemory": {}}, "http": {"addr": "127.0.0.1:0", "tls": tls}}
    (tmp_path / "registry.yml").write_text(yaml.safe_dump({"version": 0.1} | settings))
    (tmp_path / "storage.conf").write_text(
        f'[storage]\ndriver = "vfs"\ngraphroot = "{tmp_path}/images"\nrunroot = "{tmp_path}/run"\n'
    )
    log = tmp_path / "registry.log"
    command = ["docker-registry", "serve", tmp_path / "registry.yml"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            found = eventually(lambda: re.search(r"on (127[\d.:]+)", log.read_text()), "a registry")
            yield os.environ | {
                "REPOSITORY": f"{found[1]}/Owner/name",
                "TAG": f"v{VERSION}",
                "DIST": str(tmp_path / "dist"),
                "HOME": str(tmp_path),
                "NO_PROXY": "127.0.0.1",
                "SSL_CERT_FILE": str(pair.certificate),
                "CONTAINERS_STORAGE_CONF": str(tmp_path / "storage.conf"),
            }
        finally:
            server.terminate()


def run(env, *command):
    return subprocess.check_output(command, env=env, text=True).strip()


@pytest.mark.parametrize("helm", [HELM_3, HELM_4], ids=["helm3", "helm4"])
def test_the_published_chart_needs_no_image_repository(release, helm):
    run(release, ROOT / "scripts/publish", "chart")
    repository = release["REPOSITORY"].lower()
    chart = f"oci://{repository}/charts/shm-injector"
    rendered = run(release, helm, "template", chart, "--version", VERSION, "--kube-version=1.34.0")
    assert set(re.findall(r' image: "(.*)"', rendered)) == {f"{repository}:{VERSION}"}


def test_the_index_joins_the_images_of_both_architectures(release):
    require(shutil.which("buildah") and os.geteuid() == 0, "this needs buildah and root")
    repository = release["REPOSITORY"].lower()
    for architecture in ("amd64", "arm64"):
        container = run(release, "buildah", "from", f"--arch={architecture}", "scratch")
        run(release, "buildah", "config", f"--arch={architecture}", container)
        run(
            release,
            "buildah",
            "commit",
            container,
            f"docker://{repository}:{VERSION}-{architecture}",
        )

    run(release, ROOT / "scripts/publish", "index")

    url = f"https://{repository.replace('/', '/v2/', 1)}/manifests/{VERSION}"
    request = urllib.request.Request(
        url, headers={"Accept": "application/vnd.oci.image.index.v1+json"}
    )
    context = ssl.create_default_context(cafile=release["SSL_CERT_FILE"])
    with urllib.request.urlopen(request, context=context) as reply:
        images = json.load(reply)["manifests"]
    assert [image["platform"]["architecture"] for image in images] == ["amd64", "arm64"]


@pytest.mark.parametrize(
    ("part", "change", "fault"),
    [
        ("chart", {"TAG": "v0.0.1"}, f"needs v{VERSION}"),
        ("chart", {"REPOSITORY": ""}, "set REPOSITORY"),
        ("image", {"PLATFORM": "arm64"}, "must be linux/amd64 or linux/arm64"),
        ("archives", {}, "linux-aarch64.tar.gz: No such file"),
    ],
)
def test_an_incomplete_release_is_refused(release, tmp_path, part, change, fault):
    (tmp_path / "dist").mkdir()
    command = [ROOT / "scripts/publish", part]
    result = subprocess.run(command, env=release | change, capture_output=True, text=True)
    assert result.returncode != 0
    assert fault in result.stderr
