"""Writes what settings.yaml says into the C++, the chart's schema and docs/configuration.md.

With --check it changes nothing, and fails if any of them is out of date.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from render_files import CHART, ROOT, fill_marked, update
from settings import Tree, read_settings
from settings_cpp import keys_header, rules_header

SETTINGS = read_settings()
NAMES = {"type": "array", "minItems": 1, "items": {"type": "string", "pattern": "^[a-z0-9*?-]+$"}}


def or_null(schema: Tree) -> Tree:
    if "enum" in schema:
        return schema | {"enum": [*schema["enum"], None]}
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return schema | {"type": [*types, "null"]}


def closed(properties: Tree) -> Tree:
    return {"type": "object", "additionalProperties": False, "properties": properties}


def grouped(schemas: Tree) -> Tree:
    """Builds the schema of a nested object from the schemas of dotted keys such as size.max."""
    top: Tree = {}
    for key, schema in schemas.items():
        group, _, name = key.rpartition(".")
        parent = top.setdefault(group, or_null(closed({})))["properties"] if group else top
        parent[name] = schema
    return closed(top)


def config_schema() -> Tree:
    overrides = {
        each.key: {
            "$ref": "#/properties/config/properties/" + each.key.replace(".", "/properties/")
        }
        for each in SETTINGS
        if each.by_namespace
    }
    override = grouped({"names": NAMES} | overrides) | {"required": ["names"]}
    schemas = {each.key: each.type["schema"] for each in SETTINGS}
    schemas["namespaces"] = {"type": "array", "items": override}
    return grouped({key: or_null(schema) for key, schema in schemas.items()})


def as_json(value: Any, indent: str) -> str:
    """Formats a value as JSON, on one line if it fits, like the rest of the schema."""
    line, inner = json.dumps(value), indent + "  "
    if len(inner + line) <= 100 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        items = ",\n".join(inner + as_json(item, inner) for item in value)
        return f"[\n{items}\n{indent}]"
    pairs = ",\n".join(f"{inner}{json.dumps(key)}: {as_json(value[key], inner)}" for key in value)
    return f"{{\n{pairs}\n{indent}}}"


def render_schema(schema: str) -> str:
    text = f'    "config": {as_json(config_schema(), "    ")}'
    return re.sub(r'(?ms)^    "config": \{$.*?^    \}', lambda _: text, schema)


def defaults() -> str:
    groups: dict[str, str] = {}
    for each in SETTINGS:
        if "default" in each.entry:
            pair = {each.name: each.entry["default"]}
            line = yaml.safe_dump(pair, default_flow_style=True, width=1000).strip()[1:-1]
            if each.group:
                groups[each.group] = groups.get(each.group, f"{each.group}:") + f"\n  {line}"
            else:
                groups[each.key] = line
    return "\n".join(["```yaml", *groups.values(), "namespaces: []", "```"])


def table() -> str:
    rows = [f"| `{s.key}` | {s.type['value']} | {s.entry['meaning']} |" for s in SETTINGS]
    rows.append(
        "| `namespaces` | List of overrides | [Settings by namespace](#settings-by-namespace) |"
    )
    return "\n".join(["| Key | Value | Meaning |", "|---|---|---|", *rows])


def render_page(page: str) -> str:
    fixed = ", ".join(f"`{each.key}`" for each in SETTINGS if not each.by_namespace)
    top_level = f"These keys can be set only at the top level: {fixed}."
    return fill_marked(page, {"defaults": defaults(), "keys": table(), "top-level": top_level})


def main() -> None:
    files: dict[Path, Callable[[str], str]] = {
        ROOT / "include/shm_injector/rules.h": lambda _: rules_header(SETTINGS),
        ROOT / "src/formats/config/keys.h": lambda _: keys_header(SETTINGS),
        CHART / "values.schema.json": render_schema,
        ROOT / "docs/configuration.md": render_page,
    }
    for file, render in files.items():
        update(file, render, source="settings.yaml")


if __name__ == "__main__":
    main()
