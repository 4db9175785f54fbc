"""Writes the table of values in the chart's README, from the comments in values.yaml.

A key with a comment above it is one value, together with any keys under it. Every other key must be
a group of such keys. A row has the first sentence of the comment, which must stand alone.
With --check it changes nothing, and fails if the table is out of date.
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from render_files import CHART, fill_marked, update

# The values that most admins decide on. Each gets a row, and the README only names the others.
COMMON = re.compile(
    r"image\.repository|config|webhook\.(failurePolicy|namespaceSelector)|installCheck\.gpuOperator"
    r"|certificates\.mode|.*\.enabled"
)


@dataclass
class Key:
    name: str
    value: str = ""
    comment: list[str] = field(default_factory=list)
    children: list["Key"] = field(default_factory=list)

    def default(self) -> str:
        pairs = ", ".join(f"{child.name}: {child.default()}" for child in self.children)
        return self.value or f"{{{pairs}}}"


def read_keys(text: str) -> list[Key]:
    """Reads lines, since a YAML parser would drop the comments. Lists must be in brackets."""
    open_keys = [Key("")]
    comment: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        found = re.fullmatch(r"((?:  )*)([\w./-]+):(?: (.+))?", line)
        if found:
            key = Key(found[2], found[3] or "", comment)
            del open_keys[len(found[1]) // 2 + 1 :]
            open_keys[-1].children.append(key)
            open_keys.append(key)
            comment = []
        elif line.lstrip().startswith("#"):
            comment.append(line.lstrip()[2:])
        elif line:
            sys.exit(
                f"values.yaml:{number}: expected a comment, or a key with its value on one line"
            )
        else:
            comment = []
    return open_keys[0].children


def describe(comment: list[str]) -> str:
    """The first sentence, in which the path of a page becomes a link."""
    text = re.split(r"(?<=\.) ", " ".join(comment))[0]
    return re.sub(r"docs/[\w-]+\.md", r"[\g<0>](../../\g<0>)", text).replace("|", r"\|")


def values_in(keys: list[Key], prefix: str = "") -> Iterator[tuple[str, Key]]:
    for key in keys:
        if key.comment:
            yield prefix + key.name, key
        elif key.children:
            yield from values_in(key.children, f"{prefix}{key.name}.")
        else:
            sys.exit(f"values.yaml: {prefix}{key.name} needs a comment above it")


def main() -> None:
    rows = ["| Value | Default | Meaning |", "|---|---|---|"]
    others = []
    for name, key in values_in(read_keys((CHART / "values.yaml").read_text())):
        if COMMON.fullmatch(name):
            rows.append(f"| `{name}` | `{key.default()}` | {describe(key.comment)} |")
        else:
            others.append(f"`{name}`")
    parts = {"values": "\n".join(rows), "others": textwrap.fill(", ".join(others), 100)}
    update(CHART / "README.md", lambda page: fill_marked(page, parts), "values.yaml")


if __name__ == "__main__":
    main()
