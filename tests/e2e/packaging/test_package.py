"""What `make package` writes, used away from the checkout."""

import re
import shutil
import subprocess
from pathlib import Path

from harness import ROOT, TOOLCHAIN
from harness.helm import Release
from harness.objects import pod, review
from harness.skipping import require
from harness.webhook import Webhook


def test_the_binary_loads_only_glibc_from_outside_the_archive(unpacked, tmp_path):
    with Webhook(tmp_path, binary=unpacked / "bin/shm-injector", env={}) as webhook:
        assert webhook.answer(review(pod()))["patch"]
        maps = Path(f"/proc/{webhook.process.pid}/maps").read_text()
    libraries = {Path(path) for path in re.findall(r" (/.*\.so[.\d]*)$", maps, re.MULTILINE)}
    inside = {library for library in libraries if library.is_relative_to(unpacked)}

    assert inside == set((unpacked / "lib").iterdir())
    for library in libraries - inside:
        assert re.match(r"ld-|lib(c|m|dl|rt|pthread|resolv)[.-]", library.name)
        assert not library.is_relative_to(TOOLCHAIN)


def test_it_serves_with_the_toolchain_and_the_checkout_gone(unpacked, tmp_path):
    unshare = [shutil.which("unshare") or "false", "--map-root-user", "--mount"]
    require(subprocess.run([*unshare, "true"]).returncode == 0, "no mount namespace can be made")
    hidden = tmp_path / "hidden"
    hidden.write_text(f"""#!/bin/sh
        exec {" ".join(unshare)} sh -ec '
            mount -t tmpfs none "{TOOLCHAIN}"; mount -t tmpfs none "{ROOT}"; cd /
            exec "{unpacked}/bin/shm-injector" "$@"' sh "$@"
    """)
    hidden.chmod(0o755)

    with Webhook(tmp_path, binary=hidden, env={"PATH": "/usr/bin:/bin"}) as webhook:
        assert not Path(f"/proc/{webhook.process.pid}/root{TOOLCHAIN}/build").exists()
        assert webhook.answer(review(pod()))["patch"]


def test_it_is_a_kubectl_plugin(unpacked):
    command = [shutil.which("kubectl"), "shm", "--help"]
    assert "audit" in subprocess.check_output(command, env={"PATH": unpacked / "bin"}, text=True)


def test_the_packaged_chart_installs(dist, cluster):
    (chart,) = dist.glob("*.tgz")
    with Release(cluster) as release:
        release.install(chart=chart)
        assert release.registration()["webhooks"][0]["name"] == "pods.shm-injector.io"
