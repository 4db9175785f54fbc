"""Writes what platforms.json says into the chart's schema and into docs/platforms.md.

With --check it changes nothing, and fails if either is out of date.
"""

import json
import re
import sys
import textwrap
from collections.abc import Iterable
from typing import Any

from render_files import CHART, ROOT, fill_marked, update

DATA = json.loads((CHART / "platforms.json").read_text())
PLATFORMS: list[dict[str, Any]] = DATA["platforms"]
REQUIRED = {"name", "title", "level", "labels"}
OPTIONAL = {"notebooks", "kinds", "helpers", "ownHelpers", "shm", "recreate", "edit"}
OPTIONAL |= {"needsContainer", "variants"}


def check_entries() -> None:
    """Checks each platform's entry, since the binary would treat a misspelt key as absent."""
    for entry in PLATFORMS:
        faults = [f"the key {key} is unknown" for key in entry.keys() - REQUIRED - OPTIONAL]
        faults += [f"the key {key} is missing" for key in REQUIRED - entry.keys()]
        if entry.get("level") not in ("true", "auto", "named"):
            faults.append("level must be true, auto or named")
        if ("recreate" in entry) != ("edit" in entry):
            faults.append("recreate and edit go together")
        if any("!" in labels.split(",")[0] for labels in entry.get("labels", [])):
            faults.append("each selector must start with a label that the pod has")
        if faults:
            sys.exit(f"platforms.json: {entry.get('name')}: {'; '.join(faults)}")


def code(words: Iterable[str], separator: str = ", ") -> str:
    return separator.join(f"`{word}`" for word in words)


def paragraph(words: Iterable[str]) -> str:
    return textwrap.fill(code(words), 100, break_long_words=False, break_on_hyphens=False)


def platforms_at(level: str) -> str:
    return "\n".join(
        f"- **{entry['title']}** (`{entry['name']}`): {code(entry['labels'], '; ')}"
        for entry in PLATFORMS
        if entry["level"] == level
    )


def render_page(page: str) -> str:
    helpers = DATA["helpers"] + [name for entry in PLATFORMS for name in entry.get("helpers", [])]
    parts = {level: platforms_at(level) for level in ("true", "auto", "named")}
    parts["helpers"] = paragraph(helpers)
    for group in ("accelerators", "images"):
        parts |= {f"{group}.{key}": paragraph(words) for key, words in DATA[group].items()}
    return fill_marked(page, parts)


def render_schema(schema: str) -> str:
    names = ", ".join(json.dumps(entry["name"]) for entry in PLATFORMS)
    lines = textwrap.indent(textwrap.fill(names, 94, break_on_hyphens=False), " " * 6)
    return re.sub(r'("preset": \{"enum": \[)[^\]]*', rf"\1\n{lines}\n    ", schema)


def main() -> None:
    check_entries()
    update(ROOT / "docs/platforms.md", render_page, source="platforms.json")
    update(CHART / "values.schema.json", render_schema, source="platforms.json")


if __name__ == "__main__":
    main()
