#pragma once

#include <CLI/CLI.hpp>
#include <format>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "cli/cluster_flags.h"
#include "formats/utf8_input.h"
#include "support/input.h"

namespace shm_injector::cli {

/// Declares `flag FILE`, and a lone "-" as short for `flag -`.
inline void add_streamed_input(CLI::App& command, const std::string& flag, std::string& path,
                               const std::string& description) {
  const auto* file = command.add_option(flag, path, description + "; - is standard input")
                         ->type_name("FILE")
                         ->check(must_not_be_empty);
  const auto must_be_lone_dash = [file](const std::string& value) -> std::string {
    if (file->count() > 0) return std::format("{} gives the input already", file->get_name());
    return value == "-" ? "" : std::format("put {} before a file's name", file->get_name());
  };
  command.add_option("input", path, std::format("A lone - is short for {} -", file->get_name()))
      ->type_name("")
      ->check(must_be_lone_dash);
}

/// Feeds a file to a new Reader and returns what it finishes with. Its errors get the file's name.
template <typename Reader>
auto read_with(const std::string& path) {
  try {
    Reader reader;
    read_as_utf8(path, [&](std::string_view block) { reader.feed(block); });
    return std::move(reader).finish();
  } catch (const std::system_error&) {
    throw;  // It names the file already.
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::format("cannot read {}: {}", input_name(path), error.what()));
  }
}

}  // namespace shm_injector::cli
