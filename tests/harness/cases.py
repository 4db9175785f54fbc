"""Reads the decision's cases in tests/cases, whose fields CONTRIBUTING.md explains."""

import yaml

from harness import ROOT

FILES = sorted((ROOT / "tests/cases").iterdir())


def filled(value, row):
    """Puts the row's values in place of each key or value that is written as $name."""
    if isinstance(value, dict):
        return {filled(key, row): filled(item, row) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, row) for item in value]
    return row.get(value[1:], value) if isinstance(value, str) and value[:1] == "$" else value


def read_cases(file):
    """Yields a case for each row of each entry in the file. An entry with no rows is one case."""
    for written in yaml.safe_load(file.read_text()):
        for row in written.pop("rows", [{}]):
            yield filled(written, row) | {"place": f"{file.name}: {written['name']} {row or ''}"}


def manifest_of(case):
    """The case's pod, with the fields that an API server needs and a case may leave out."""
    spec = dict(case["pod"]["spec"])
    for key in spec.keys() & {"containers", "initContainers"}:
        spec[key] = [{"image": "example.com/app"} | each for each in spec[key]]
    metadata = {"name": "case"} | case["pod"].get("metadata", {})
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
