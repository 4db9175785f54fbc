"""Reads the chart's settings.yaml."""

import re
import sys
from dataclasses import dataclass
from typing import Any

import yaml
from render_files import CHART

type Tree = dict[str, Any]

REQUIRED = {"type", "meaning"}
OPTIONAL = {"default", "field", "topLevelOnly", "inPolicy"}


@dataclass(frozen=True)
class Setting:
    key: str
    entry: Tree
    # The entry under "types" in settings.yaml. For a list of words, read_setting makes one.
    type: Tree

    @property
    def group(self) -> str:
        return self.key.rpartition(".")[0]

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def words(self) -> list[str]:
        """The allowed words, or none if the type is not a list of them."""
        return list(self.type["schema"].get("enum", []))

    @property
    def by_namespace(self) -> bool:
        return not self.entry.get("topLevelOnly")


def pascal_case(name: str) -> str:
    return re.sub(r"(?:^|-)(.)", lambda found: found[1].upper(), name)


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda found: "_" + found[0].lower(), name)


def read_setting(key: str, entry: Tree, types: Tree) -> Setting:
    if not re.fullmatch(r"([a-z][a-zA-Z0-9]*\.)?[a-z][a-zA-Z0-9]*", key):
        sys.exit(f"settings.yaml: {key} must be written as someName or as group.someName")
    if not isinstance(entry, dict) or not REQUIRED <= entry.keys() <= REQUIRED | OPTIONAL:
        sys.exit(f"settings.yaml: {key} needs {sorted(REQUIRED)}, and may have {sorted(OPTIONAL)}")
    written = entry["type"]
    if isinstance(written, list):
        if entry.get("default") not in written or not all(isinstance(w, str) for w in written):
            sys.exit(f"settings.yaml: {key} needs a list of words, with its default among them")
        value = ", ".join(f"`{word}`" for word in written)
        enum = pascal_case(key.replace(".", "-"))
        return Setting(key, entry, {"cpp": enum, "schema": {"enum": written}, "value": value})
    if written not in types:
        sys.exit(f"settings.yaml: the type of {key} must be a list of words, or in {list(types)}")
    return Setting(key, entry, types[written])


def read_settings() -> list[Setting]:
    file = yaml.safe_load((CHART / "settings.yaml").read_text())
    return [read_setting(key, entry, file["types"]) for key, entry in file["keys"].items()]
