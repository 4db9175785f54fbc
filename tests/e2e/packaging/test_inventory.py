"""The archive says which libraries it holds, in forms that the real syft reads."""

import re
import subprocess

from harness import ROOT, TOOLCHAIN
from harness.inventory import cpes, linked_libraries, scan, versions

SHARE = "share/shm-injector"


def test_a_plain_scan_finds_every_library_that_the_build_links(unpacked):
    found = scan(f"dir:{unpacked}")
    assert versions(found).items() >= linked_libraries().items()
    assert f"openssl:openssl:{found['openssl']['version']}" in cpes(found["openssl"])
    # The archive uses the glibc of the machine that it runs on.
    assert not {"glibc", "catch2", "cmake"} & found.keys()


def test_the_versions_are_those_in_the_code_itself(unpacked):
    found = versions(scan(f"dir:{unpacked}"))
    binary = unpacked / "bin/shm-injector"
    header = (TOOLCHAIN / "build/include/httplib.h").read_text()
    assert f'CPPHTTPLIB_VERSION "{found["cpp-httplib"]}"' in header
    assert f"OpenSSL {found['openssl']} ".encode() in (unpacked / "lib/libcrypto.so.3").read_bytes()
    assert (
        found["shm-injector"] in subprocess.check_output([binary, "--version"], text=True).split()
    )


def test_the_sbom_agrees_with_the_scan_and_has_the_names_of_the_vulnerability_database(unpacked):
    listed = scan(f"file:{unpacked / SHARE}/sbom.cdx.json", "--select-catalogers=+sbom-cataloger")
    assert versions(listed) == versions(scan(f"dir:{unpacked}"))
    version = listed["cpp-httplib"]["version"]
    assert f"yhirose:cpp-httplib:{version}" in cpes(listed["cpp-httplib"])
    assert f"cpp-httplib_project:cpp-httplib:{version}" in cpes(listed["cpp-httplib"])
    assert listed["cpp-httplib"]["purl"].startswith(f"pkg:conda/cpp-httplib@{version}?")


def test_each_library_has_its_licence_text(unpacked):
    texts = {
        folder.name: "".join(path.read_text() for path in folder.iterdir())
        for folder in (unpacked / SHARE / "licenses").iterdir()
    }
    assert texts.keys() == scan(f"dir:{unpacked}").keys() - {"shm-injector"}
    assert all("warrant" in text.lower() for text in texts.values())
    assert "Apache License" in texts["openssl"]
    assert "END OF TERMS AND CONDITIONS" in texts["libstdcxx"]
    assert "GCC RUNTIME LIBRARY EXCEPTION" in texts["libstdcxx"]


def test_it_names_no_path_or_host_of_the_build_machine(unpacked):
    private = re.compile(f"{re.escape(str(ROOT))}|{re.escape(str(TOOLCHAIN))}|://".encode())
    for path in [unpacked / SHARE / "sbom.cdx.json", *(unpacked / SHARE / "packages").iterdir()]:
        assert not private.search(path.read_bytes()), path


def test_a_library_of_unknown_origin_stops_the_build(unpacked):
    (unpacked / "lib/libstray.so.1").touch()
    command = [ROOT / "scripts/toolchain", "build", ROOT / "scripts/inventory", unpacked]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "no package of the toolchain holds libstray.so.1" in result.stderr
