"""Checks each include under src/ and include/ against the table in docs/architecture.md.

python scripts/check_includes.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Maps a pattern for a library's headers or namespace to the only folder that may use it.
CONFINED = {
    r"<httplib\.h>|\bhttplib::": "net/http",
    r"<yaml-cpp/|\bYAML::": "formats/yaml",
    r"<CLI/|\bCLI::": "cli",
    r"<(spdlog|reproc\+\+)/": "support",
}


def read_table(root: Path) -> dict[str, set[str]]:
    """For each folder, the folders that it may include, itself among them."""
    page = (root / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `(\w+)/` \|[^|]*\|([^|]*)\|", page, re.MULTILINE)
    return {folder: {folder, *re.findall(r"`(\w+)`", uses)} for folder, uses in rows}


def find_faults(root: Path, line: str, place: Path, allowed: set[str]) -> Iterator[str]:
    for pattern, home in CONFINED.items():
        if (found := re.search(pattern, line)) and not place.is_relative_to(home):
            yield f"only src/{home} may use {found[0]}"
    include = re.match(r'\s*#\s*include\s*(["<])(.*)[">]', line)
    if not include:
        return
    header = include[2]
    if header.startswith("shm_injector/") and ".." not in header:
        return
    if ".." not in header and (root / "src" / header).is_file():
        if (folder := Path(header).parts[0]) not in allowed:
            yield f"{place.parts[0]} may not use {folder}; see docs/architecture.md"
    elif include[1] == '"':
        yield f"write {header} with its folder, starting from src/"


def check(root: Path) -> Iterator[str]:
    table = read_table(root)
    places = {file: file.relative_to(root / "src") for file in (root / "src").glob("*/**/*.*")}
    # The public headers are the core's, and must compile without src/.
    places |= dict.fromkeys((root / "include").rglob("*.h"), Path("include"))
    table["include"] = set()
    for file, place in sorted(places.items()):
        if place.parts[0] not in table:
            yield f"src/{place}: docs/architecture.md has no row for this folder"
        elif file.suffix in (".h", ".cpp"):
            for number, line in enumerate(file.read_text().splitlines(), 1):
                for fault in find_faults(root, line, place, table[place.parts[0]]):
                    yield f"{file.relative_to(root)}:{number}: {fault}"


if __name__ == "__main__":
    tree = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1]
    sys.exit("\n".join(check(tree)) or None)
