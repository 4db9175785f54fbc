"""What syft finds in an archive or an image, and what it ought to find."""

import json
import os
import subprocess

from harness import ROOT, TOOLCHAIN

BUILD_TOOLS = TOOLCHAIN / "build"
# Maps CMake's name of a package to conda's, where they differ by more than case.
CONDA_NAMES = {"httplib": "cpp-httplib", "reproc++": "reproc-cpp"}


def scan(source, *flags):
    """syft's packages, by name."""
    command = [TOOLCHAIN / "release/bin/syft", "scan", source, "--output=json", *flags]
    env = os.environ | {"SYFT_CHECK_FOR_APP_UPDATE": "false"}
    found = json.loads(subprocess.check_output(command, env=env))["artifacts"]
    return {package["name"]: package for package in found}


def versions(packages):
    return {name: package["version"] for name, package in packages.items()}


def cpes(package):
    return {entry["cpe"].rstrip(":*").removeprefix("cpe:2.3:a:") for entry in package["cpes"]}


def linked_libraries():
    """The installed version of each package that CMake looks for, and of those they bring."""
    names = {"fmt", "libgcc", "libstdcxx"}
    for line in (ROOT / "CMakeLists.txt").read_text().splitlines():
        if line.startswith("find_package(") and "Threads" not in line:
            name = line.removeprefix("find_package(").split()[0].lower()
            names.add(CONDA_NAMES.get(name, name))
    records = (path.name.rsplit("-", 2) for path in BUILD_TOOLS.glob("conda-meta/*.json"))
    installed = {name: version for name, version, _ in records}
    return {name: installed[name] for name in names}
