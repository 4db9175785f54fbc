"""The C++ that settings.yaml stands for: the struct Rules, and the table that reads it."""

import json
import re
import sys
import textwrap
from typing import Any

from settings import Setting, pascal_case, snake_case

HEAD = """\
// Generated from charts/shm-injector/settings.yaml by "make manifests". Do not edit.
// clang-format off
#pragma once
"""


def field_of(setting: Setting) -> str:
    return str(setting.entry.get("field", snake_case(setting.name)))


def literal(setting: Setting, value: Any) -> str:
    kind = setting.entry["type"]
    if setting.words:
        return f"{setting.type['cpp']}::k{pascal_case(value)}"
    if kind == "boolean" and isinstance(value, bool):
        return json.dumps(value)
    if kind == "percent" and isinstance(value, int):
        return f"Percent({value})"
    if kind == "size" and (size := re.fullmatch(r"(\d+)([MG]i)", str(value))):
        return f"{size[1]} * k{size[2]}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "{" + json.dumps(value)[1:-1] + "}"
    sys.exit(
        f"settings.yaml: the default of {setting.key} must be of its type, and be empty, a boolean,"
        " a whole percentage, a whole number of Mi or Gi, or a list of strings"
    )


def declaration(setting: Setting) -> str:
    cpp, field = setting.type["cpp"], field_of(setting)
    if "default" not in setting.entry:
        return f"{cpp} {field} = default_{field}();"
    default = setting.entry["default"]
    if default is None:
        return f"std::optional<{cpp}> {field};"
    if default in ([], {}):
        return f"{cpp} {field};"
    return f"{cpp} {field} = {literal(setting, default)};"


def member(setting: Setting) -> str:
    meaning = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", setting.entry["meaning"])
    comment = textwrap.wrap(f"{setting.key}: {meaning}.", 94, break_on_hyphens=False)
    return "".join(f"  /// {line}\n" for line in comment) + f"  {declaration(setting)}\n"


def rules_header(settings: list[Setting]) -> str:
    enums = ""
    # The C++ members of each group's struct. The key "" holds the members of Rules itself.
    members = {"": ""}
    for setting in settings:
        if setting.words:
            names = ", ".join(f"k{pascal_case(word)}" for word in setting.words)
            enums += f"enum class {setting.type['cpp']} : std::uint8_t {{ {names} }};\n"
        if (group := setting.group) not in members:
            members[group] = ""
            members[""] += f"  {pascal_case(group)}Rules {snake_case(group)};\n"
        members[group] += member(setting)
    top = members.pop("")
    groups = "".join(
        f"struct {pascal_case(g)}Rules {{\n{text}}};\n\n" for g, text in members.items()
    )
    return f"""{HEAD}
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shm_injector/label_selector.h"
#include "shm_injector/platforms.h"
#include "shm_injector/quantity.h"

namespace shm_injector {{

{enums}
{groups}\
/// The settings in force in one namespace. Default-constructed, they are the product's defaults.
struct Rules {{
{top}}};

}}  // namespace shm_injector
"""


def row(setting: Setting) -> str:
    if setting.words:
        words = json.dumps(setting.words)[1:-1]
        read = f"static_cast<{setting.type['cpp']}>(value.one_of({{{words}}}))"
    else:
        read = f"read_{snake_case(setting.entry['type'])}(value)"
    path = ".".join(filter(None, ["rules", snake_case(setting.group), field_of(setting)]))
    return (
        f'    {{"{setting.key}", {json.dumps(setting.by_namespace)},\n'
        f"     [](const Setting& value, Rules& rules) {{ {path} = {read}; }}}},\n"
    )


def keys_header(settings: list[Setting]) -> str:
    return f"""{HEAD}
#include <array>
#include <string_view>

#include "formats/config/value_readers.h"
#include "shm_injector/rules.h"

namespace shm_injector {{

struct ConfigKey {{
  std::string_view name;  ///< "mode", or "size.max" for a key in a group.
  bool by_namespace;
  void (*read)(const Setting&, Rules&);
}};

inline constexpr auto kConfigKeys = std::to_array<ConfigKey>({{
{"".join(map(row, settings))}}});

}}  // namespace shm_injector
"""
