#include "support/input.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <format>
#include <memory>
#include <system_error>

namespace shm_injector {

void read_in_blocks(const std::string& path, const std::function<void(std::string_view)>& take) {
  const auto failure = [&] {
    return std::system_error(errno, std::generic_category(), "cannot read " + input_name(path));
  };
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  if (!file) throw failure();

  std::array<char, 65536> block{};
  while (const auto count = std::fread(block.data(), 1, block.size(), file.get())) {
    take({block.data(), count});
  }
  if (std::ferror(file.get()) != 0) throw failure();
}

std::string read_input(const std::string& path, std::size_t max_mebibytes) {
  std::string contents;
  read_in_blocks(path, [&](std::string_view block) {
    if (contents.size() + block.size() > max_mebibytes << 20U) {
      throw std::system_error(
          std::make_error_code(std::errc::file_too_large),
          std::format("cannot read {} past the limit of {} MiB", input_name(path), max_mebibytes));
    }
    contents += block;
  });
  return contents;
}

std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : printable_path(path);
}

std::string printable_path(std::string_view path) {
  const std::string quoted = std::format("{:?}", path);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace shm_injector
